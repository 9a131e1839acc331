//! A listing's code with its blocks and its data flow, and the questions that every pass asks of it.

use std::ops::Range;
use std::sync::Arc;

use super::blocks::{BlockId, Blocks};
use super::flow::{Flow, Kind, Slot, Step, ValueId, Values};
use crate::asm;
use crate::listing::{Instruction, Listing, MethodName, Opt, Referent, Stage};
use crate::target::convention::Reg;
use crate::target::{Isa, Platform};

/// How far a sequence of instructions is followed.
const NEARBY: usize = 24;

pub(super) struct Code<'a> {
    pub listing: &'a Listing,
    pub instructions: &'a [Instruction],
    pub platform: Platform,
    pub blocks: Blocks,
    pub flow: Flow,
}

impl<'a> Code<'a> {
    pub fn of(listing: &'a Listing) -> Self {
        let blocks = Blocks::of(listing);
        let flow = Flow::of(listing, &blocks);
        Code {
            listing,
            instructions: &listing.instructions,
            platform: listing.platform,
            blocks,
            flow,
        }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.instructions.len()
    }

    pub fn asm(&self, at: usize) -> &'a asm::Instruction {
        &self.instructions[at].asm
    }

    pub fn step(&self, at: usize) -> &Step {
        &self.flow.steps[at]
    }

    pub fn values(&self) -> &Values {
        &self.flow.values
    }

    pub fn isa(&self) -> Isa {
        self.platform.isa
    }

    /// The size of a pointer.
    pub fn word(&self) -> i64 {
        self.isa().word().into()
    }

    pub fn is_optimised(&self) -> bool {
        self.listing.opt == Opt::Full
    }

    pub fn is_at(&self, stage: Stage) -> bool {
        self.listing.tier.as_ref().is_some_and(|tier| tier.stage == stage)
    }

    pub fn is_frame_register(&self, register: Reg) -> bool {
        register == self.platform.stack_pointer() || Some(register) == self.flow.frame_pointer
    }

    /// The helper that a call goes to, without `CORINFO_HELP_`.
    pub fn helper(&self, at: usize) -> Option<&str> {
        self.step(at).helper()
    }

    /// The method that a call or a jump names.
    pub fn method(&self, at: usize) -> Option<&Arc<MethodName>> {
        match &self.step(at).callee {
            Some(Referent::Method(method)) => Some(method),
            _ => None,
        }
    }

    /// What a call has in one of the integer argument registers.
    pub fn argument(&self, call: usize, position: usize) -> Option<ValueId> {
        let register = *self.platform.integer_arguments().get(position)?;
        Some(self.flow.value(call, register)).filter(|&it| it != ValueId::NONE)
    }

    /// What a call leaves in the first result register.
    pub fn result_of(&self, call: usize) -> Option<ValueId> {
        self.step(call).results.first().map(|&(_, value)| value)
    }

    /// The slot that an instruction stores to or else loads from.
    pub fn slot_accessed(&self, at: usize) -> Option<Slot> {
        self.values().slot(self.step(at).access()?.address)
    }

    /// Whether it does nothing but move a value, to or from memory or between registers.
    pub fn is_move(&self, at: usize) -> bool {
        let step = self.step(at);
        let value = step.store().map(|it| it.value).or(step.set().map(|(_, value)| value));
        let is_computed = |value: ValueId| {
            let origin = &self.values()[self.values().root(value, 1)];
            matches!(origin.kind, Kind::Apply(..)) && origin.maker == Some(at as u32)
        };
        !self.asm(at).is_call()
            && step.flags().is_none()
            && value.is_some_and(|it| !is_computed(it))
    }

    /// The few instructions before `at` in its group, nearest first.
    pub fn preceding(&self, at: usize) -> impl Iterator<Item = usize> + use<'a> {
        let code = self.instructions;
        let is_joined =
            move |&it: &usize| code[it].group == code[at].group && !code[it + 1].follows_gap;
        (0..at).rev().take_while(is_joined).take(NEARBY)
    }

    /// The few instructions that run straight from `start`, up to and including a call or a jump.
    pub fn run_from(&self, start: usize) -> impl Iterator<Item = usize> + use<'a> {
        let code = self.instructions;
        let is_joined = move |&it: &usize| {
            !code[it].follows_gap
                && (it == start || code[it - 1].asm.control() == asm::Control::Next)
        };
        (start..code.len()).take_while(is_joined).take(NEARBY)
    }

    /// The call that such a run ends in.
    pub fn first_call_from(&self, start: usize) -> Option<usize> {
        self.run_from(start).find(|&it| self.asm(it).is_call())
    }

    pub fn first_call_in(&self, block: BlockId) -> Option<usize> {
        self.first_call_from(self.blocks[block].span.start)
    }

    /// The instruction that sets a register for the one at `at`. For a constant, its first part.
    pub fn setter(&self, at: usize, register: Reg) -> Option<usize> {
        let mut since_call = self.preceding(at).take_while(|&it| !self.asm(it).is_call());
        since_call.find(|&it| self.step(it).sets(register) && !self.asm(it).is(&["movk"]))
    }

    /// The instruction whose flags a branch tests.
    pub fn flag_setter(&self, branch: usize) -> Option<usize> {
        self.asm(branch).branch_condition()?;
        self.values().maker(self.flow.flags(branch))
    }

    /// Where a branch leads if it is taken, and if it is not.
    pub fn ways_from(&self, branch: usize) -> [Option<BlockId>; 2] {
        let taken = self.instructions[branch].targets.first();
        let is_whole = self.instructions.get(branch + 1).is_some_and(|next| !next.follows_gap);
        let passed = self.blocks.next(self.blocks.holding(branch)).filter(|_| is_whole);
        [taken.and_then(|&group| self.blocks.starting(group)), passed]
    }

    pub fn last_of(&self, block: BlockId) -> usize {
        self.blocks[block].span.end - 1
    }
}
