//! What users of the library may ask of a listing, and do to it.

use rustc_hash::FxHashMap;

use super::{Comment, Listing, NodeId};

/// One node of a listing's trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeSummary<'a> {
    /// Names it within its listing.
    pub id: NodeId,
    /// RyuJIT's name for the operator, without `GT_`: `ADD`, `STORE_LCL_VAR`.
    pub op: &'a str,
    /// The node that uses its value. `None` for a statement.
    pub parent: Option<NodeId>,
    /// The IL instruction that it came from. `None` for a prolog's nodes and their like.
    pub il_offset: Option<u32>,
}

impl Listing {
    /// The method's name as JitDisasm spells it: `Cases:PInvoke(int):int`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Why the method has no machine code, if it has none.
    pub fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    /// The nodes block by block, each parent before its operands.
    pub fn nodes(&self) -> impl Iterator<Item = NodeSummary<'_>> {
        self.nodes.iter().map(|node| NodeSummary {
            id: node.id,
            op: node.op,
            parent: node.parent,
            il_offset: node.il_offset,
        })
    }

    /// Adds a comment to a node. Its first line is the label; any further lines explain.
    ///
    /// It shows on the node's first instruction or, if the node has none, on that of its nearest
    /// ancestor with one. Returns false, and does nothing, if this listing has no such node.
    pub fn attach_comment(&mut self, node: NodeId, text: impl Into<String>) -> bool {
        let Some(target) = self.nodes.iter_mut().find(|candidate| candidate.id == node) else {
            return false;
        };
        let comment = Comment::User(text.into());
        target.comments.push(comment.clone());
        let parents: FxHashMap<_, _> =
            self.nodes.iter().map(|node| (node.id, node.parent)).collect();
        let lineage: Vec<_> = std::iter::successors(Some(node), |id| *parents.get(id)?).collect();
        let first_of = |&id| self.instructions.iter().position(|it| it.node == Some(id));
        // A store may have no code anywhere above it, as its operand went straight to the register.
        let is_below = |owner| {
            std::iter::successors(owner, |id| *parents.get(id)?)
                .any(|id| Some(&id) == lineage.last())
        };
        let last_below = || self.instructions.iter().rposition(|it| is_below(it.node));
        if let Some(index) = lineage.iter().find_map(first_of).or_else(last_below) {
            self.instructions[index].comments.push(comment);
        }
        true
    }
}
