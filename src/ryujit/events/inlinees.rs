//! The tree of a compilation's inlinees, and which of them each stretch of code came from.
//!
//! This is the runtime's "rich debug info": the payload of a private event, and no contract.

use std::sync::Arc;

use super::cursor::Cursor;
use crate::dotnet::Release;
use crate::metadata::Token;

/// An index into [`InlineTree::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct InlineeId(pub u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct InlineTree {
    /// The compiled method, then its inlinees in the order that they were inlined: a parent before
    /// its children, and those in the order of their calls. Empty if the runtime gave no tree.
    pub nodes: Vec<Inlinee>,
    /// By native offset. Code of a small inlinee is often counted to its caller.
    pub mappings: Vec<Mapping>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Inlinee {
    /// `None` for the compiled method.
    pub parent: Option<InlineeId>,
    /// The runtime's handle.
    pub method_id: u64,
    /// As reflection spells it.
    pub class: String,
    pub name: String,
    pub definition: Option<Definition>,
    /// Where the parent's IL calls it. .NET 10 does not say.
    pub call_offset: Option<u32>,
}

/// A row of metadata, with the simple name of the assembly that has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Definition {
    pub assembly: Arc<str>,
    pub token: Token,
}

/// The code from `native_offset` on is that of a statement of `inlinee`. Of the mappings at one
/// offset, all but the last are for statements without code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mapping {
    pub native_offset: u32,
    pub inlinee: InlineeId,
    /// In the inlinee's own IL.
    pub il_offset: u32,
}

/// From the event's joined chunks; `None` unless they hold a tree. Other events name the nodes.
pub(crate) fn decode(bytes: &[u8], release: Release) -> Option<InlineTree> {
    let mut cursor = Cursor::new(bytes);
    let node_count = cursor.u32()?;
    let mapping_count = cursor.u32()?;
    let mut nodes = Vec::new();
    let mut links = Vec::new();
    for index in 0..node_count {
        let method_id = cursor.u64()?;
        // .NET 10 leaves the field uninitialised.
        let is_trusted = index > 0 && release < Release::Net10;
        let call_offset = Some(cursor.u32()?).filter(|&it| is_trusted && is_il_offset(it));
        nodes.push(Inlinee { method_id, call_offset, ..Inlinee::default() });
        links.push(Links { child: cursor.u32()? as usize, sibling: cursor.u32()? as usize });
    }
    set_parents(&mut nodes, &links)?;

    let mut mappings = Vec::new();
    for _ in 0..mapping_count {
        let il_offset = cursor.u32()?;
        let inlinee = InlineeId(cursor.u32().filter(|&it| it < node_count)?);
        let native_offset = cursor.u32()?;
        let _source_flags = cursor.u8()?;
        if is_il_offset(il_offset) {
            mappings.push(Mapping { native_offset, inlinee, il_offset });
        }
    }
    mappings.sort_by_key(|it| it.native_offset);
    Some(InlineTree { nodes, mappings })
}

/// Negative offsets stand for the prolog, an epilog, and no IL at all.
pub(super) fn is_il_offset(offset: u32) -> bool {
    offset as i32 >= 0
}

/// A node's last child, and its previous sibling. Zero is none.
struct Links {
    child: usize,
    sibling: usize,
}

/// Fails unless each node but the first has one parent, which comes before it.
fn set_parents(nodes: &mut [Inlinee], links: &[Links]) -> Option<()> {
    for parent in 0..nodes.len() {
        let mut child = links[parent].child;
        while child != 0 {
            let node = nodes.get_mut(child).filter(|it| child > parent && it.parent.is_none())?;
            node.parent = Some(InlineeId(parent as u32));
            child = links[child].sibling;
        }
    }
    nodes.get(1..)?.iter().all(|it| it.parent.is_some()).then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Nodes are a call's offset, a child and a sibling; mappings an IL offset, a node and a
    /// native offset.
    fn encode(nodes: &[[u32; 3]], mappings: &[[u32; 3]]) -> Vec<u8> {
        let mut bytes = [nodes.len(), mappings.len()].map(|it| (it as u32).to_le_bytes()).concat();
        for node in nodes {
            bytes.extend(0x7F00_u64.to_le_bytes());
            bytes.extend(node.map(u32::to_le_bytes).concat());
        }
        for mapping in mappings {
            bytes.extend(mapping.map(u32::to_le_bytes).concat());
            bytes.push(2);
        }
        bytes
    }

    fn sample() -> Vec<u8> {
        encode(&[[!0, 3, 0], [4, 2, 0], [1, 0, 0], [9, 0, 1]], &[[7, 3, 20], [5, 0, 8], [0, 2, 8]])
    }

    #[test]
    fn parents_follow_from_children_and_siblings() {
        let tree = decode(&sample(), Release::Net9).unwrap();
        let nodes: Vec<_> =
            tree.nodes.iter().map(|it| (it.parent.map(|id| id.0), it.call_offset)).collect();
        assert_eq!(
            nodes,
            [(None, None), (Some(0), Some(4)), (Some(1), Some(1)), (Some(0), Some(9))]
        );
        let mappings: Vec<_> =
            tree.mappings.iter().map(|it| (it.native_offset, it.inlinee.0, it.il_offset)).collect();
        assert_eq!(mappings, [(8, 0, 5), (8, 2, 0), (20, 3, 7)]);
    }

    #[test]
    fn the_call_offsets_of_dotnet_10_are_not_believed() {
        let tree = decode(&sample(), Release::Net10).unwrap();
        assert!(tree.nodes.iter().all(|it| it.call_offset.is_none()));
    }

    #[test]
    fn what_is_no_tree_is_refused() {
        let cycle = encode(&[[0, 1, 0], [0, 0, 1]], &[]);
        let orphan = encode(&[[0, 0, 0], [0, 0, 0]], &[]);
        let outside = encode(&[[0, 5, 0]], &[]);
        let stray_mapping = encode(&[[0, 0, 0]], &[[0, 1, 0]]);
        let cut = sample()[..90].to_vec();
        for bytes in [cycle, orphan, outside, stray_mapping, cut, encode(&[], &[]), vec![0xFF; 64]]
        {
            assert_eq!(decode(&bytes, Release::Net8), None);
        }
    }
}
