//! What each block is for, and so where a jump leads and what a group is called.

use super::blocks::{BlockId, Entrance, LoopId};
use super::code::Code;
use super::roles::{CallKind, CheckKind, HelperKind, Roles, loop_after};
use crate::asm::Control;
use crate::listing::comment::Name;
use crate::listing::{Caption, Destination, Failure, GroupId, LoopCopy, Part, Seldom, Stage};

pub(super) struct Structure<'a> {
    code: &'a Code<'a>,
    roles: &'a Roles,
    /// By block: whether every way on from it ends in a throw.
    throws: Vec<bool>,
    /// By block: why it runs only now and then.
    seldom: Vec<Option<Seldom>>,
    /// By loop: its block with the lowest address, and which copy of a cloned loop it is, or is in.
    tops: Vec<BlockId>,
    copies: Vec<Option<LoopCopy>>,
}

impl<'a> Structure<'a> {
    pub fn of(code: &'a Code<'a>, roles: &'a Roles) -> Self {
        let blocks = &code.blocks;
        let mut tops: Vec<_> = blocks.loops.iter().map(|it| it.blocks[0]).collect();
        for (inner, it) in blocks.loops.iter().enumerate() {
            if let Some(LoopId(outer)) = it.parent {
                tops[outer as usize] = tops[outer as usize].min(tops[inner]);
            }
        }
        let mut copies = vec![None; blocks.loops.len()];
        for clone in &roles.clones {
            copies[clone.fast.0 as usize] = Some(LoopCopy::Fast);
            copies[clone.checked.0 as usize] = Some(LoopCopy::Checked);
        }
        for (inner, it) in blocks.loops.iter().enumerate().rev() {
            copies[inner] = copies[inner].or(it.parent.and_then(|outer| copies[outer.0 as usize]));
        }
        let mut seldom = vec![None; blocks.len()];
        for check in roles.checks.values() {
            let why = match check.kind {
                _ if check.is_guard() => Seldom::GuardMiss,
                CheckKind::Class { .. } | CheckKind::StaticInit { .. } => Seldom::SlowPath,
                _ => continue,
            };
            let is_only_way = |&block: &BlockId| blocks[block].predecessors.len() == 1;
            check
                .failure
                .filter(is_only_way)
                .into_iter()
                .for_each(|it| seldom[it.index()] = Some(why));
        }
        Structure { code, roles, throws: throwing_blocks(code), seldom, tops, copies }
    }

    pub fn throws(&self, at: usize) -> bool {
        self.throws[self.code.blocks.holding(at).index()]
    }

    pub fn depth(&self, at: usize) -> u32 {
        let blocks = &self.code.blocks;
        blocks[blocks.holding(at)].innermost_loop.map_or(0, |id| blocks[id].depth)
    }

    fn copy_of(&self, block: BlockId) -> Option<LoopCopy> {
        self.copies[self.code.blocks[block].innermost_loop?.0 as usize]
    }

    pub fn seldom(&self, at: usize) -> Option<Seldom> {
        let block = self.code.blocks.holding(at);
        // A failed test of a class is a slow path only if it leads to the helper for that test.
        let is_helper = matches!(
            self.roles.calls.get(&at),
            Some(CallKind::Helper(HelperKind::Cast | HelperKind::TypeTest | HelperKind::Unbox))
        );
        let own = self.seldom[block.index()].filter(|&it| it != Seldom::SlowPath || is_helper);
        own.or((self.copy_of(block) == Some(LoopCopy::Checked)).then_some(Seldom::CheckedCopy))
    }

    fn label(&self, group: GroupId) -> Name {
        self.code.listing.groups[group.index()].name.as_str().into()
    }

    /// Where a jump or a branch leads when it is taken.
    pub fn destination(&self, at: usize) -> Destination {
        let code = self.code;
        let blocks = &code.blocks;
        let Some(&group) = code.instructions[at].targets.first() else {
            let label = code.asm(at).label().map(|it| format!("IG{:02}", it.0).into());
            return label.map_or(Destination::Unknown, Destination::Label);
        };
        let Some(to) = blocks.starting(group) else { return Destination::Label(self.label(group)) };
        let from = blocks.holding(at);
        if self.throws[to.index()] && !self.throws[from.index()] {
            return Destination::Throw(self.failure(to));
        }
        if let Some(clone) = self.roles.clones.iter().find(|it| it.tests.contains(&from)) {
            if to == clone.fallback {
                return Destination::CheckedCopy;
            } else if !clone.tests.contains(&to) {
                return Destination::FastCopy;
            }
        }
        match self.roles.checks.get(&at) {
            Some(check) if check.is_guard() && check.fails_if_taken => {
                Destination::Miss(self.label(group))
            }
            Some(check) if check.is_guard() => Destination::Hit(self.label(group)),
            Some(check)
                if matches!(check.kind, CheckKind::StaticInit { .. }) && check.fails_if_taken =>
            {
                Destination::StaticConstructor
            }
            _ => self
                .among_loops(at, from, to)
                .unwrap_or_else(|| Destination::Label(self.label(group))),
        }
    }

    fn among_loops(&self, at: usize, from: BlockId, to: BlockId) -> Option<Destination> {
        let blocks = &self.code.blocks;
        let own = blocks[from].innermost_loop;
        let shared = blocks.loops_around(from).find(|&id| blocks.is_in(to, id));
        if let Some(id) = shared
            .filter(|&id| to <= from && (to == self.tops[id.0 as usize] || to == blocks[id].header))
        {
            return Some(Destination::Repeat { is_outer: Some(id) != own });
        }
        if own.is_some() && shared != own {
            return Some(Destination::LeaveLoop);
        }
        if blocks[to].innermost_loop != shared {
            return Some(Destination::EnterLoop);
        }
        // It skips a loop if the other way leads straight into one that comes out here.
        let [_, passed] = self.code.ways_from(at);
        let skipped = loop_after(self.code, passed.filter(|_| self.code.asm(at).is_branch())?, 4)?;
        let comes_out = blocks[to].predecessors.iter().any(|&it| blocks.is_in(it, skipped));
        (comes_out
            && to > from
            && !blocks.is_in(from, skipped)
            && self.is_straight(passed?, skipped))
        .then_some(Destination::SkipLoop)
    }

    /// Whether nothing but set-up and a clone's tests lies between a block and a loop.
    fn is_straight(&self, start: BlockId, id: LoopId) -> bool {
        let blocks = &self.code.blocks;
        let before =
            std::iter::successors(Some(start), |&it| blocks[it].successors.first().copied());
        before.take(6).take_while(|&it| !blocks.is_in(it, id)).all(|block| {
            let is_test = self.roles.clones.iter().any(|it| it.tests.contains(&block));
            let has_call = blocks[block].span.clone().any(|at| self.code.asm(at).is_call());
            (blocks[block].successors.len() == 1 || is_test) && !has_call
        })
    }

    fn failure(&self, block: BlockId) -> Failure {
        let Some(call) = self.code.first_call_in(block) else { return Failure::Unknown };
        let is_last =
            self.code.instructions.get(call + 1).is_none_or(|it| it.asm.control() == Control::Trap);
        match (self.roles.helper(call), self.code.method(call)) {
            (Some(HelperKind::Fail(thrown)), _) => Failure::Check(thrown),
            (_, Some(method)) if is_last => Failure::Through(method.name.clone()),
            _ => Failure::Unknown,
        }
    }

    /// By group. One that only goes on with what came before it has none.
    pub fn captions(&self) -> Vec<Option<Caption>> {
        let code = self.code;
        let mut captions = vec![None; code.listing.groups.len()];
        let mut last = None;
        let mut begun = vec![false; code.blocks.loops.len()];
        let first_exit = code.all().find(|&at| self.roles.parts[at] == Part::Epilog);
        for at in code
            .all()
            .filter(|&at| at == 0 || code.instructions[at - 1].group != code.instructions[at].group)
        {
            let block = code.blocks.holding(at);
            let in_loop = code.blocks[block].innermost_loop;
            let mut caption = self.caption(at, block, first_exit);
            let what = Some((caption.clone(), in_loop));
            if std::mem::replace(&mut last, what.clone()) == what && caption != Caption::Throw {
                continue;
            }
            if let (Caption::Loop { is_resumed, .. }, Some(id)) = (&mut caption, in_loop) {
                *is_resumed = std::mem::replace(&mut begun[id.0 as usize], true);
            }
            // A fragment's first lines may be anything.
            if at > 0 || code.listing.traits.starts_with_prolog {
                captions[code.instructions[at].group.index()] = Some(caption);
            }
        }
        captions
    }

    fn caption(&self, at: usize, block: BlockId, first_exit: Option<usize>) -> Caption {
        let code = self.code;
        let funclet = self.roles.funclet_of(at).map(|index| &self.roles.funclets[index]);

        let is_test =
            |block: BlockId| self.roles.clones.iter().find(|it| it.tests.contains(&block));
        match (self.roles.parts[at], funclet) {
            (Part::Prolog, Some((_, kind))) => return Caption::Handler(kind.clone()),
            (Part::Prolog, None) if code.is_at(Stage::Osr) => return Caption::OsrEntry,
            (Part::Prolog, None) => return Caption::Prolog,
            (Part::Epilog, _) => return Caption::Epilog,
            (Part::Body, _) => {}
        }
        if let Some(clone) = is_test(block) {
            Caption::CloneTests { for_class: clone.for_class }
        } else if self.throws[block.index()]
            && code.blocks[block].entrance != Some(Entrance::Method)
            && at > code.flow.prolog_length
        {
            Caption::Throw
        } else if self.seldom[block.index()] == Some(Seldom::GuardMiss) {
            Caption::GuardMiss
        } else if code.blocks[block].innermost_loop.is_some() {
            Caption::Loop { depth: self.depth(at), copy: self.copy_of(block), is_resumed: false }
        } else if code.blocks[block].entrance == Some(Entrance::Resumption)
            && code.blocks[block].predecessors.is_empty()
        {
            Caption::Resumption
        } else if let Some((_, kind)) = funclet {
            Caption::Handler(kind.clone())
        } else if first_exit.is_some_and(|exit| exit < at && self.rejoins_before(block, exit)) {
            Caption::Cold
        } else {
            Caption::Body
        }
    }

    /// Whether a block that lies after a return only jumps back to the code before that.
    fn rejoins_before(&self, block: BlockId, exit: usize) -> bool {
        let blocks = &self.code.blocks;
        let goes_back =
            |&to: &BlockId| blocks[to].span.start < exit && blocks[to].innermost_loop.is_none();
        let has_call = blocks[block].span.clone().any(|at| self.roles.helper(at).is_some());
        let has_profile = self.code.is_at(Stage::Tier1) || self.code.is_at(Stage::Osr);
        matches!(blocks[block].successors[..], [to] if goes_back(&to)) && (has_call || has_profile)
    }
}

fn throwing_blocks(code: &Code) -> Vec<bool> {
    let blocks = &code.blocks;
    let mut throws = vec![false; blocks.len()];
    for &block in blocks.order.iter().rev() {
        let last = code.last_of(block);
        let successors = &blocks[block].successors;
        throws[block.index()] = if successors.is_empty() {
            let is_cut = code.instructions.get(last + 1).is_none_or(|next| next.follows_gap);
            let is_helper = code
                .helper(last)
                .is_some_and(|it| !is_cut || it.contains("THROW") || it == "RNGCHKFAIL");
            code.asm(last).control() == Control::Trap || is_helper && code.asm(last).is_call()
        } else {
            successors.iter().all(|it| throws[it.index()])
        };
    }
    // The trap after a throw is a block of its own, and the cookie's failure is no throw.
    for block in blocks.ids().filter(|&it| code.helper(code.last_of(it)) == Some("FAIL_FAST")) {
        throws[block.index()] = false;
    }
    throws
}
