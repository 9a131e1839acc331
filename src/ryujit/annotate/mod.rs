//! Explains a real listing in the built-in compiler's words, saying only what the text proves.
//!
//! `flow` follows values through registers and the frame. Each other file recognises one family of
//! sequences. They run from the most certain to the least, and an instruction that one has
//! explained is left alone by the next.

mod calls;
mod checks;
mod effects;
mod epilog;
mod flow;
mod pinvoke;
mod prolog;

use effects::Abi;
use flow::Flow;
pub(super) use flow::Origin;

use super::parse::{Instruction, Method};
use crate::listing::Comment;
use crate::target::convention::Reg;

/// The comments of each instruction.
pub(super) type Notes = Vec<Vec<Comment>>;

pub(super) fn explain(method: &Method) -> Notes {
    match method.is_interleaved {
        true => vec![Vec::new(); method.code.len()],
        false => Reading::of(method).notes,
    }
}

/// A method with all that has been worked out about it.
pub(super) struct Reading<'a> {
    pub method: &'a Method,
    pub code: &'a [Instruction],
    pub abi: Abi,
    pub flow: Flow<'a>,
    pub notes: Notes,
    /// The index of the first instruction of the first funclet, or the code's length.
    funclets_start: usize,
}

impl<'a> Reading<'a> {
    pub fn of(method: &'a Method) -> Self {
        let (abi, code) = (Abi::of(method), &method.code[..]);
        let (flow, notes) = (Flow::new(method, abi), vec![Vec::new(); code.len()]);
        let mut reading = Reading { method, code, abi, flow, notes, funclets_start: code.len() };
        reading.explain_prologs();
        reading.explain_epilogs();
        reading.explain_pinvokes();
        reading.explain_checks();
        reading.explain_calls();
        reading
    }

    /// Explains an instruction, unless it is explained already.
    pub fn note(&mut self, at: usize, comment: impl Into<Comment>) {
        if self.notes[at].is_empty() {
            self.notes[at].push(comment.into());
        }
    }

    /// The helper that a call goes to, without `CORINFO_HELP_`.
    pub fn helper(&self, at: usize) -> Option<&'a str> {
        self.flow.callee(at)?.strip_prefix("CORINFO_HELP_")
    }

    /// The few instructions before `at` in its group, nearest first.
    pub fn preceding(&self, at: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (code, start) = (self.code, self.method.groups[self.code[at].group].start);
        (start..at).rev().take_while(move |&it| !code[it + 1].follows_gap).take(24)
    }

    /// The few instructions that run straight after `at`, up to and including a call or a branch.
    fn following(&self, at: usize) -> impl Iterator<Item = usize> + use<'a> {
        let code = self.code;
        let goes_on = move |it: &Instruction| {
            it.falls_through() && !it.is_call() && !it.is_conditional_jump()
        };
        (at + 1..code.len())
            .take_while(move |&it| {
                !code[it].follows_gap && (it == at + 1 || goes_on(&code[it - 1]))
            })
            .take(24)
    }

    /// The instruction that sets a register for the one at `at`. For a constant, its first part.
    pub fn setter(&self, at: usize, register: Reg) -> Option<usize> {
        let mut since_call = self.preceding(at).take_while(|&it| !self.code[it].is_call());
        since_call.find(|&it| {
            self.code[it].registers_written(self.abi.isa).contains(register)
                && !self.code[it].is(&["movk"])
        })
    }

    /// The first call of the group that a branch goes to, if nothing can lead past it.
    fn call_at_target(&self, branch: &Instruction) -> Option<usize> {
        self.first_call_from(self.method.groups[self.flow.target(branch)?].start)
    }

    fn first_call_from(&self, start: usize) -> Option<usize> {
        self.following(start.checked_sub(1)?).find(|&it| self.code[it].is_call())
    }

    /// The comparison that a conditional branch tests, or else the arithmetic just before it.
    pub fn flag_setter(&self, branch: usize) -> Option<usize> {
        self.preceding(branch).find(|&it| {
            !self.code[it].is_copy() && !self.code[it].is(&["lea", "movzx", "movsx", "movsxd"])
        })
    }
}
