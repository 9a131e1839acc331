//! A value that is one of two: a conditional move, or the join of a branch's two sides.

use super::{Named, Namer, Want};
use crate::explain::blocks::BlockId;
use crate::explain::flow::ValueId;
use crate::listing::Term;

impl Namer<'_> {
    pub(super) fn selection(
        &self,
        test: Term,
        yes: ValueId,
        no: ValueId,
        want: Want,
    ) -> Option<Named> {
        // A constant is written as the other arm's type has it.
        let is_constant = |it| self.values().constant(it).is_some();
        let typed =
            [yes, no].into_iter().find(|&it| !is_constant(it)).and_then(|it| self.name(it, want));
        let ty = typed.and_then(|it| it.own_type());
        let want = ty.map_or(want, Want::Type);
        let arms = [self.name(yes, want)?, self.name(no, want)?];
        let ty = arms[0].own_type().filter(|&it| arms[1].own_type() == Some(it));
        let [yes, no] = arms.map(|it| it.term);
        Some(Named { term: Term::Select(Box::new([test, yes, no])), ty })
    }

    /// A join of the two sides of one branch.
    pub(super) fn choice(&self, join: ValueId, block: BlockId, want: Want) -> Option<Named> {
        let code = self.study.code;
        let &[first, second] = self.values().inputs(join) else { return None };
        // The blocks that only one way leads to, from an input's up to the one that branches.
        let way = |from: BlockId| {
            let above = |&it: &BlockId| match code.blocks[it].predecessors[..] {
                [only] if code.blocks[it].successors.len() == 1 => Some(only),
                _ => None,
            };
            let blocks: Vec<_> = [block]
                .into_iter()
                .chain(std::iter::successors(Some(from), above).take(4))
                .collect();
            (blocks[blocks.len() - 1], blocks[blocks.len() - 2])
        };
        let ((fork, first_step), (other_fork, _)) = (way(first.0), way(second.0));
        if fork != other_fork || code.blocks.is_back_edge(fork, block) {
            return None;
        }
        let branch = code.last_of(fork);
        let test = self.name(code.step(branch).test()?, Want::Number)?.term;
        let is_first_taken = code.ways_from(branch)[0] == Some(first_step);
        let (taken, passed) =
            if is_first_taken { (first.1, second.1) } else { (second.1, first.1) };
        self.selection(test, taken, passed, want).filter(|it| it.term.registers() == 0)
    }
}
