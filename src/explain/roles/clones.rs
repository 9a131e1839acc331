//! Cloned loops: a fast copy, a copy that keeps its checks, and the tests that choose between them.
//!
//! ```text
//! test 1 --fails--> +
//! test 2 --fails--> + -> checked copy
//!   |
//! fast copy
//! ```
//!
//! An `if` with a loop on each side looks the same. What tells a clone is that the tests look at
//! the very array or object that the one loop checks and the other does not.

use super::checks::comparison;
use super::{CheckKind, Roles};
use crate::explain::blocks::{BlockId, LoopId};
use crate::explain::code::Code;
use crate::explain::flow::ValueId;
use crate::explain::only;

/// How many blocks may lie between the tests and either loop.
const REACH: usize = 5;
const MAX_TESTS: usize = 16;

#[derive(Debug)]
pub(in crate::explain) struct ClonedLoop {
    pub fast: LoopId,
    pub checked: LoopId,
    /// The blocks that end in the tests.
    pub tests: Vec<BlockId>,
    /// Where a test that fails leads.
    pub fallback: BlockId,
    /// Whether it saves a guard, rather than bounds checks.
    pub for_class: bool,
}

/// What a check looks at: an array or an object, or else a bare length.
#[derive(Clone, Copy, PartialEq)]
struct Subject {
    value: ValueId,
    is_guard: bool,
}

pub(super) fn recognise(code: &Code, roles: &mut Roles) {
    let mut subjects = vec![Vec::new(); code.blocks.loops.len()];
    for (&branch, check) in &roles.checks {
        let subject = match check.kind {
            CheckKind::Bounds { length, .. } => {
                Subject { value: owner(code, length), is_guard: false }
            }
            CheckKind::Class { object, guess: Some(_), .. } => {
                Subject { value: object, is_guard: true }
            }
            _ => continue,
        };
        for id in code.blocks.loops_around(code.blocks.holding(branch)).take(4) {
            subjects[id.0 as usize].push(subject);
        }
    }
    for checked in code.blocks.loop_ids().filter(|id| !subjects[id.0 as usize].is_empty()) {
        let mut entry = Some(code.blocks[checked].header);
        for _ in 0..REACH {
            let Some(fallback) = entry else { break };
            if let Some(clone) = clone_at(code, fallback, checked, &subjects) {
                roles.clones.push(clone);
                break;
            }
            let before = code.blocks[fallback].predecessors.iter();
            entry = only(before.copied().filter(|&it| !code.blocks.is_in(it, checked)));
        }
    }
}

/// What a length or a MethodTable was loaded from, or else the value itself.
fn owner(code: &Code, value: ValueId) -> ValueId {
    let values = code.values();
    let loaded = values
        .loaded_from(value)
        .filter(|&(it, offset)| offset <= code.word() && values.slot(it).is_none());
    loaded.map_or(values.origin(value), |(owner, _)| owner)
}

fn clone_at(
    code: &Code,
    fallback: BlockId,
    checked: LoopId,
    subjects: &[Vec<Subject>],
) -> Option<ClonedLoop> {
    let blocks = &code.blocks;
    let outside =
        blocks[fallback].predecessors.iter().copied().filter(|&it| !blocks.is_in(it, checked));
    let tests: Vec<_> = outside.collect();
    if tests.len() > MAX_TESTS || !tests.iter().all(|&it| code.asm(code.last_of(it)).is_branch()) {
        return None;
    }
    let last = *tests.iter().max_by_key(|&&it| blocks[it].rank)?;
    let onward = blocks[last].successors.iter().copied().find(|&it| it != fallback)?;
    let fast = loop_after(code, onward, REACH)
        .filter(|&it| it != checked && blocks[it].parent == blocks[checked].parent)?;
    let count =
        |id: LoopId, subject| subjects[id.0 as usize].iter().filter(|&&it| it == subject).count();
    let is_tested = |subject: &&Subject| {
        let mut compared = tests.iter().filter_map(|&it| comparison(code, code.last_of(it), true));
        compared.any(|(_, _, left, right)| {
            [left, right].iter().any(|&it| owner(code, it) == subject.value)
        })
    };
    let mut tested = subjects[checked.0 as usize].iter().take(32).filter(is_tested);
    let saved = tested.find(|&&subject| count(fast, subject) < count(checked, subject))?;
    Some(ClonedLoop { fast, checked, tests, fallback, for_class: saved.is_guard })
}

/// The loop that begins at a block or soon after it.
pub(in crate::explain) fn loop_after(code: &Code, block: BlockId, reach: usize) -> Option<LoopId> {
    let blocks = &code.blocks;
    let own = blocks[block].innermost_loop.filter(|&id| blocks[id].header == block);
    let mut onward =
        blocks[block].successors.iter().take(2).filter(|&&to| !blocks.is_back_edge(block, to));
    own.or_else(|| onward.find_map(|&next| loop_after(code, next, reach.checked_sub(1)?)))
}
