//! A side table that most nodes are in.

use crate::listing::NodeId;

pub(in crate::jit) struct ByNode<T>(Vec<Option<T>>);

impl<T> Default for ByNode<T> {
    fn default() -> Self {
        ByNode(Vec::new())
    }
}

impl<T: Copy> ByNode<T> {
    pub fn get(&self, node: NodeId) -> Option<T> {
        *self.0.get(node.0 as usize)?
    }

    pub fn insert(&mut self, node: NodeId, item: T) {
        const SMALLEST: usize = 64;
        let index = node.0 as usize;
        if index >= self.0.len() {
            self.0.resize((index + index / 2).max(SMALLEST), None);
        }
        self.0[index] = Some(item);
    }
}
