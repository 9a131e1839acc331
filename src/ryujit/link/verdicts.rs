//! What RyuJIT decided about each call and each array access.

use std::ops::RangeInclusive;

use super::Linker;
use crate::il::Op;
use crate::listing::Comment;
use crate::listing::comment::{AccessVerdict, CheckNote, Name, ObservedNote, Thrown};
use crate::ryujit::bridge::Inlining;
use crate::types::MethodId;

impl Linker<'_> {
    /// Each with the IL offset that it is about, if that is known.
    pub(super) fn verdicts(&self) -> Vec<(Option<u32>, Comment)> {
        let mut verdicts = self.inlining_verdicts();
        verdicts.extend(self.access_verdicts());
        verdicts.sort_by_key(|&(offset, _)| offset.unwrap_or(u32::MAX));
        verdicts
    }

    /// An event has no IL offset. It is placed if every call of that name had the same verdict.
    fn inlining_verdicts(&self) -> Vec<(Option<u32>, Comment)> {
        let events = &self.compiled.events.inlining;
        let note = |event: &Inlining, method: Name| -> Comment {
            match &event.refusal {
                None => ObservedNote::Inlined { method }.into(),
                Some(reason) => {
                    ObservedNote::NotInlined { method, reason: reason.as_str().into() }.into()
                }
            }
        };
        let mut groups = std::collections::BTreeMap::<_, Vec<&Inlining>>::new();
        events.iter().for_each(|it| groups.entry((&it.class, &it.name)).or_default().push(it));
        let mut verdicts = Vec::new();
        for ((class, name), group) in groups {
            let sites: Vec<_> =
                self.calls().filter(|&(_, method)| self.is_named(method, class, name)).collect();
            if (1..=group.len()).contains(&sites.len())
                && group.iter().all(|it| it.refusal == group[0].refusal)
            {
                let place = |(index, method): (usize, MethodId)| {
                    (
                        Some(self.body.instructions[index].offset),
                        note(group[0], self.types.method_name(method).clone()),
                    )
                };
                verdicts.extend(sites.into_iter().map(place));
            } else {
                let method = format!("{class}:{name}");
                verdicts.extend(group.iter().map(|it| (None, note(it, method.as_str().into()))));
            }
        }
        verdicts.dedup();
        verdicts
    }

    fn is_named(&self, method: MethodId, class: &str, name: &str) -> bool {
        let method = self.types.method(method);
        *method.name == *name
            && self
                .types
                .def(method.owner)
                .is_some_and(|it| class.split('[').next() == Some(&self.types.definition_name(it)))
    }

    fn access_verdicts(&self) -> Vec<(Option<u32>, Comment)> {
        let checks: Vec<_> =
            (0..self.reported.len()).filter(|&at| self.is_bounds_check(at)).collect();
        let loops = self.loops();
        let mut verdicts = Vec::new();
        for (number, statement) in self.statements.iter().enumerate() {
            let accesses: Vec<_> =
                statement.clone().filter(|&it| self.is_array_access(it)).collect();
            if accesses.is_empty() {
                continue;
            }
            let verdict = self.access_verdict(number, accesses.len(), &checks, &loops);
            let note = |index: usize| {
                let il = &self.body.instructions[index];
                (Some(il.offset), ObservedNote::ArrayAccess(verdict).into())
            };
            verdicts.extend(accesses.into_iter().map(note));
        }
        verdicts
    }

    fn access_verdict(
        &self,
        statement: usize,
        accesses: usize,
        checks: &[usize],
        loops: &[RangeInclusive<usize>],
    ) -> AccessVerdict {
        let may_throw = |at| self.reading.helper(at) == Some("RNGCHKFAIL");
        if checks.is_empty() && !(0..self.reported.len()).any(may_throw) {
            return AccessVerdict::Unchecked;
        }
        if self.compiled.method.is_unoptimised() {
            return AccessVerdict::Checked;
        }
        // The statement's code, by the innermost loop that it lies in: two loops are two copies.
        let innermost = |at: usize| {
            (0..loops.len())
                .filter(|&it| loops[it].contains(&at))
                .min_by_key(|&it| loops[it].end() - loops[it].start())
        };
        let mut copies = std::collections::BTreeMap::<_, usize>::new();
        for at in (0..self.reported.len()).filter(|&at| self.reported[at] == Some(statement)) {
            *copies.entry(innermost(at)).or_default() +=
                usize::from(checks.binary_search(&at).is_ok());
        }
        if copies.len() > 1 {
            copies.retain(|in_loop, checks| in_loop.is_some() || *checks > 0);
        }
        let Some((&fewest, &most)) = copies.values().min().zip(copies.values().max()) else {
            return AccessVerdict::Unknown;
        };
        let has_other_checks = self.statements[statement]
            .clone()
            .any(|it| self.op(it).method().is_some() && !self.matched.contains(&Some(it)));
        match (fewest, most) {
            (_, 0) => AccessVerdict::LikelyUnchecked,
            _ if has_other_checks => AccessVerdict::Unknown,
            (0, _) if copies.keys().all(Option::is_some) => AccessVerdict::SlowCopyOnly,
            (0, _) => AccessVerdict::Unknown,
            _ if fewest >= accesses => AccessVerdict::Checked,
            _ => AccessVerdict::Some { checks: fewest as u32, accesses: accesses as u32 },
        }
    }

    fn is_array_access(&self, index: usize) -> bool {
        let is_element_op = matches!(
            self.op(index),
            Op::LoadElement(_) | Op::StoreElement(_) | Op::ElementAddress(_)
        );
        is_element_op && self.body.instructions[index].stack.is_some()
    }

    /// A branch to the throw block, or a helper that checks the index itself.
    fn is_bounds_check(&self, at: usize) -> bool {
        matches!(
            self.reading.notes[at].first(),
            Some(Comment::Check(CheckNote::JumpToThrow(Thrown::IndexOutOfRange)))
        ) || matches!(self.reading.helper(at), Some("ARRADDR_ST" | "LDELEMA_REF"))
    }

    /// From each backward branch's target to the branch.
    fn loops(&self) -> Vec<RangeInclusive<usize>> {
        let branches = self
            .reading
            .code
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_conditional_jump() || it.is_jump());
        let spans = branches.filter_map(|(at, it)| {
            Some(self.compiled.method.groups[self.reading.flow.target(it)?].start..=at)
        });
        spans.filter(|it| !it.is_empty()).collect()
    }
}
