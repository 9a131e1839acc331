//! Decides which bounds checks cannot fail.
//!
//! What the dominating branches prove is noted at the check. What a loop's counter does is known
//! only when the whole loop has been numbered, so the decision waits for the end of the walk.
//!
//! Nothing is known of a span's length, yet a proof that an index is below it may take it to be zero
//! or more: the check is unsigned, so it takes a negative length for a huge one, and passes.

use super::table::{Meaning, Table, Value};
use crate::il::{Condition, Relation};
use crate::jit::ir::{BlockId, Graph, Op, Ty};
use crate::listing::comment::{CheckNote, Name, OptNote};
use crate::listing::{Comment, NodeId};

/// How many values a proof by induction may visit.
const MAX_PROOF_SIZE: usize = 32;

pub(super) struct Check {
    block: BlockId,
    node: NodeId,
    index: Value,
    length: Value,
    /// Proofs of the whole check, that the index is below the length, and that it is not negative.
    whole: Option<&'static str>,
    is_below: bool,
    is_non_negative: bool,
    neighbour: Option<Neighbour>,
}

/// An index that is `base + step`, where that sum, taken without wrapping round, is known to be
/// below the length. If it is not negative either, then it does not wrap.
struct Neighbour {
    base: Value,
    step: i64,
    is_non_negative: bool,
}

impl Neighbour {
    fn here(table: &Table, index: Value, length: Value) -> Option<Neighbour> {
        let (Meaning::Offset(base, step) | Meaning::WrappingOffset(base, step)) =
            table[index].meaning
        else {
            return None;
        };
        let limits = table.relations(base).filter_map(|(condition, limit)| match condition {
            Condition { relation: Relation::Lt, unsigned: false } => Some((limit, -1)),
            Condition { relation: Relation::Le, unsigned: false } => Some((limit, 0)),
            _ => None,
        });
        let is_below = limits.chain([(base, 0)]).any(|(limit, slack)| {
            distance_from(table, limit, length).is_some_and(|distance| distance + slack + step < 0)
        });
        let least = || if base == length { table.least_length(base) } else { table.range(base).0 };
        is_below.then(|| Neighbour { base, step, is_non_negative: least() + step >= 0 })
    }

    fn is_in_range(&self, table: &Table) -> bool {
        self.is_non_negative || is_at_least(table, self.base, -self.step)
    }
}

impl Check {
    pub fn here(table: &Table, block: BlockId, node: NodeId, index: Value, length: Value) -> Check {
        let (less, at_most) = (Condition::signed(Relation::Lt), Condition::signed(Relation::Le));
        let ((least, most), shortest) = (table.range(index), table.least_length(length));
        let whole = if table.knows(Condition::unsigned(Relation::Lt), index, length) {
            Some("the same index has already been compared with the same length")
        } else if least >= 0 && most < shortest {
            Some("the index is never negative, and the length is known to be larger")
        } else {
            (table[index].meaning == Meaning::RemainderOf(length))
                .then_some("the index is a remainder by the length")
        };
        let within_length = |limit| {
            limit == length
                || table.knows(at_most, limit, length)
                || descends_from(table, limit, length)
        };
        let is_below = table.relations(index).any(|(condition, limit)| {
            condition == less && within_length(limit)
                || condition == at_most && descends_from(table, limit, length)
        });
        Check {
            block,
            node,
            index,
            length,
            whole,
            is_below: is_below || most < shortest,
            is_non_negative: least >= 0,
            neighbour: Neighbour::here(table, index, length),
        }
    }
}

/// The constant that the value is more than the length by.
fn distance_from(table: &Table, value: Value, length: Value) -> Option<i64> {
    match table[value].meaning {
        Meaning::Offset(base, distance) | Meaning::WrappingOffset(base, distance @ ..0)
            if base == length =>
        {
            Some(distance)
        }
        _ => (value == length).then_some(0),
    }
}

fn descends_from(table: &Table, value: Value, length: Value) -> bool {
    matches!(distance_from(table, value, length), Some(..0))
}

/// Whether a property holds for a value: `step` says so, or names what else must have it. A value
/// that is met again is assumed to, which is induction over the turns of a loop.
fn by_induction(start: Value, step: impl Fn(Value) -> Option<Vec<Value>>) -> bool {
    let (mut seen, mut next) = (vec![start], 0);
    while let Some(&value) = seen.get(next) {
        let Some(needed) = step(value).filter(|_| seen.len() <= MAX_PROOF_SIZE) else {
            return false;
        };
        for value in needed {
            if !seen.contains(&value) {
                seen.push(value);
            }
        }
        next += 1;
    }
    true
}

fn is_at_least(table: &Table, index: Value, least: i64) -> bool {
    by_induction(index, |value| match &table[value].meaning {
        Meaning::Length | Meaning::UpTo(_) if least <= 0 => Some(Vec::new()),
        Meaning::Constant(Op::Int(constant)) if least <= *constant => Some(Vec::new()),
        Meaning::Offset(base, 0..) => Some(vec![*base]),
        Meaning::Phi(number) => Some(table.phi_inputs(*number)),
        _ => None,
    })
}

fn always_below(table: &Table, index: Value, length: Value) -> bool {
    by_induction(index, |value| match &table[value].meaning {
        _ if descends_from(table, value, length) => Some(Vec::new()),
        Meaning::Offset(base, ..=0) => Some(vec![*base]),
        Meaning::Phi(number) => Some(table.phi_inputs(*number)),
        _ => None,
    })
}

/// What a check guards: `values[i]`.
pub(in crate::jit::opt) fn checked_access(graph: &Graph, check: NodeId) -> Name {
    let (index, length) = (graph.operand(check, 0), graph.operand(check, 1));
    let known = graph.notes.iter().flat_map(|notes| notes.comments.get(&check)).flatten().find_map(
        |comment| match comment {
            Comment::Check(CheckNote::Bounds { index, array }) => {
                Some((index.clone(), array.clone()))
            }
            _ => None,
        },
    );
    let (index, array) = known.unwrap_or((graph.describe(index), graph.describe(length)));
    format!("{}[{}]", array.as_deref().unwrap_or("..."), index.as_deref().unwrap_or("...")).into()
}

pub(super) fn remove_checks(graph: &mut Graph, table: &Table, checks: Vec<Check>) {
    let mut blocks = Vec::new();
    for Check { block, node, index, length, whole, is_below, is_non_negative, neighbour } in checks
    {
        let [index_node, length_node] = [0, 1].map(|operand| graph.operand(node, operand));
        let is_int = graph[index_node].ty.widened() == Ty::Int;
        let lower = is_int && (is_non_negative || is_at_least(table, index, 0));
        let upper = is_int && (is_below || always_below(table, index, length));
        let neighbour = neighbour.filter(|_| is_int);
        let proof = match (whole.filter(|_| is_int), lower, upper) {
            (Some(proof), ..) => Ok(proof),
            (None, true, true) if !is_non_negative => Ok(
                "the index starts at zero or above and only grows, and a test keeps it below the length",
            ),
            (None, true, true) if !is_below => Ok(
                "the index starts below the length and only falls, and a test keeps it from going negative",
            ),
            (None, true, true) => {
                Ok("tests on the way here keep the index between zero and the length")
            }
            _ if neighbour.as_ref().is_some_and(|it| it.is_in_range(table)) => Ok(
                "the index is a value plus or minus a constant, and what is known of that value leaves room for the constant",
            ),
            _ if neighbour.is_some() => Err("nothing shows that the index is not negative"),
            (None, true, false) => {
                Err("nothing on the way here shows that the index is below this length")
            }
            (None, false, true) => Err("nothing shows that the index is not negative"),
            (None, false, false) => Err("nothing on the way here limits the index"),
        };
        match proof {
            Ok(proof) if graph.is_pure(index_node) => {
                graph.verdict(node, |graph| OptNote::BoundsCheckRemoved {
                    access: checked_access(graph, node),
                    proof,
                });
                retire(graph, node, length_node);
                blocks.push(block);
            }
            Ok(_) => {}
            Err(reason) => graph.notes.iter_mut().for_each(|notes| {
                notes.kept_checks.entry(node).or_insert(reason);
            }),
        }
    }
    blocks.dedup();
    for block in blocks {
        let mut statements = std::mem::take(&mut graph[block].statements);
        statements.retain(|&root| graph[root].op != Op::Nothing);
        graph[block].statements = statements;
    }
}

/// Reading the length may be what throws for a null array, and that has to stay.
fn retire(graph: &mut Graph, check: NodeId, length: NodeId) {
    const REASON: &str = "the index is known to be in range";
    if graph.is_pure(length) {
        graph.discard(check, REASON, None);
        graph[check].op = Op::Nothing;
        return;
    }
    graph.discard(graph.operand(check, 0), REASON, Some(check));
    graph.notes.iter_mut().for_each(|notes| _ = notes.comments.remove(&check));
    let temp = graph.temp(Ty::Int, "takes a length that is read only as a null check");
    (graph[check].op, graph[check].ty) = (Op::StoreLclVar(temp), Ty::Int);
    graph[check].operands.remove(0);
    graph.summarise(check);
}

pub(in crate::jit::opt) fn report_kept_checks(graph: &mut Graph) {
    let Some(notes) = &graph.notes else { return };
    let checks = graph.statements().filter(|&root| graph[root].op == Op::BoundsCheck);
    let kept: Vec<_> =
        checks.filter_map(|check| Some((check, *notes.kept_checks.get(&check)?))).collect();
    for (check, reason) in kept {
        graph.verdict(check, |graph| OptNote::BoundsCheckKept {
            access: checked_access(graph, check),
            reason,
        });
    }
}
