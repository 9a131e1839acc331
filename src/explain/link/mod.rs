//! Joins what RyuJIT made to the IL that it was made from.
//!
//! RyuJIT reports only which statement each stretch of code belongs to, and in optimised code only
//! roughly. An instruction gets a link of its own if its reading is that of just one IL instruction,
//! and such a link is marked as inferred.

mod locals;
mod matching;
mod verdicts;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::locals::table as locals;
pub(super) use self::matching::Matches;

use super::source::{Il, StatementId};
use crate::il::InstrId;
use crate::listing::{Comment, Instruction, LinkBasis, Listing, Node, NodeId, Part};

/// The nodes that IL instructions made.
struct Nodes {
    by_offset: FxHashMap<u32, Vec<usize>>,
    /// By statement: its last root.
    roots: Vec<Option<NodeId>>,
}

impl Nodes {
    fn of(nodes: &[Node], il: &Il) -> Nodes {
        let mut found =
            Nodes { by_offset: FxHashMap::default(), roots: vec![None; il.statement_count()] };
        for (index, node) in nodes.iter().enumerate() {
            let Some(offset) = node.il_offset else { continue };
            found.by_offset.entry(offset).or_default().push(index);
            if let Some(statement) = il.statement_at(offset).filter(|_| node.parent.is_none()) {
                found.roots[statement.0 as usize] = Some(node.id);
            }
        }
        found
    }

    /// The check or the call that an IL instruction made, or else its highest node that is no
    /// temporary. It is an index into `nodes`.
    fn best(&self, nodes: &[Node], il_offset: u32, is_check: bool) -> Option<usize> {
        let rank = |&index: &usize| {
            let op = nodes[index].op;
            (
                (op == "BOUNDS_CHECK") != is_check,
                op != "CALL",
                op.ends_with("LCL_VAR"),
                op == "ARR_LENGTH",
            )
        };
        self.by_offset.get(&il_offset)?.iter().copied().min_by_key(rank)
    }
}

/// Sets each instruction's link, and adds the verdicts and the user's comments.
pub(super) fn apply(listing: &mut Listing, il: &Il, matches: &Matches, has_comments: bool) {
    let nodes = Nodes::of(&listing.nodes, il);
    let statements = statements_of(listing, il, matches);
    for (at, instruction) in listing.instructions.iter_mut().enumerate() {
        let statement = statements[at];
        let root = statement.and_then(|it| nodes.roots[it.0 as usize]);
        instruction.il_offset = statement.map(|it| il.start_of(it));
        instruction.node = root;
        instruction.link =
            if statement.is_some() { LinkBasis::Reported } else { LinkBasis::Recorded };
        if let Some(found) = matches.of_instruction(at) {
            let offset = il.body[found.il].offset;
            instruction.il_offset = Some(offset);
            instruction.node = nodes
                .best(&listing.nodes, offset, found.is_check)
                .map(|it| listing.nodes[it].id)
                .or(root);
            instruction.link = LinkBasis::Inferred;
        }
    }
    let has_code: FxHashSet<_> = listing.instructions.iter().filter_map(|it| it.node).collect();
    for node in listing.nodes.iter_mut().filter(|it| !has_code.contains(&it.id)) {
        let reason = match node.parent {
            Some(_) => "no instruction reads as just this node, and RyuJIT reports only statements",
            None => {
                "RyuJIT reports no other code for this statement: it may be merged with another"
            }
        };
        node.no_code = Some(reason.into());
    }
    if has_comments {
        add_user_comments(listing, il, matches, &nodes, &statements);
        verdicts::add(listing, il, matches, &nodes);
    }
}

/// By instruction. RyuJIT may lose a statement's start, and count its code to the one before. Where
/// an instruction reads as part of such a statement, so does the rest of that stretch.
fn statements_of(listing: &Listing, il: &Il, matches: &Matches) -> Vec<Option<StatementId>> {
    let code = &listing.instructions;
    let reported =
        |it: &Instruction| il.statement_at(it.il_offset.filter(|_| it.part == Part::Body)?);
    let with_code: FxHashSet<_> = code.iter().filter_map(reported).collect();
    let mut statements = Vec::with_capacity(code.len());
    for stretch in code.chunk_by(|a, b| a.group == b.group && reported(a) == reported(b)) {
        let mut current = reported(&stretch[0]);
        for _ in stretch {
            let found = matches.of_instruction(statements.len()).map(|it| il.statement_of(it.il));
            let is_lost = |it: &StatementId| {
                !with_code.contains(it) && current.is_some_and(|now| it.0 == now.0 + 1)
            };
            current = found.filter(is_lost).or(current);
            statements.push(current);
        }
    }
    statements
}

/// What the user wrote must show somewhere: on its own instruction, on its statement's first, or
/// failing those on the next statement that has code.
fn add_user_comments(
    listing: &mut Listing,
    il: &Il,
    matches: &Matches,
    nodes: &Nodes,
    statements: &[Option<StatementId>],
) {
    for (offset, text) in il.notes {
        let comment = Comment::User(text.clone());
        let id = InstrId(il.body.instructions.partition_point(|it| it.offset < *offset) as u32);
        let statement = il.statement_at(*offset);
        let later = (0..statements.len())
            .filter(|&at| statements[at] >= statement)
            .min_by_key(|&at| statements[at]);
        if let Some(at) =
            matches.instructions_of(id).last().or(later).or(statements.len().checked_sub(1))
        {
            listing.instructions[at].comments.insert(0, comment.clone());
        }
        if let Some(node) = nodes.best(&listing.nodes, *offset, false) {
            listing.nodes[node].comments.push(comment);
        }
    }
}
