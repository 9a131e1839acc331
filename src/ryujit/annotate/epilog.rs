//! Epilogs, read backwards from each return and tail call.

use super::Reading;
use crate::listing::Comment;
use crate::listing::comment::{CallNote, EpilogStep, Funclet, HandlerNote, ObservedNote};
use crate::ryujit::parse::Isa;
use crate::target::convention::{Reg, x64};

impl Reading<'_> {
    pub(super) fn explain_epilogs(&mut self) {
        let mut funclet = None;
        for (at, it) in self.code.iter().enumerate() {
            if let Some(Comment::Handler(HandlerNote::Funclet { kind, .. })) =
                self.notes[at].first()
            {
                funclet = Some(kind.clone());
            }
            if !it.is(&["ret"]) && (!it.is_jump() || it.label().is_some()) {
                continue;
            }
            let steps: Vec<_> =
                self.preceding(at).map_while(|at| Some((at, self.epilog_step(at)?))).collect();
            let is_tail_call = it.is(&["tail.jmp", "rex.jmp", "br_tail"])
                || !steps.is_empty()
                || self.flow.callee(at).is_some();
            let last: Comment = match &funclet {
                _ if it.is_jump() && !is_tail_call => continue,
                _ if it.is_jump() => ObservedNote::TailCall.into(),
                Some(kind) => HandlerNote::Return(kind.clone()).into(),
                None => EpilogStep::Return { result: self.result_register().into_iter().collect() }
                    .into(),
            };
            self.note(at, last);
            let start = steps.last().map_or(at, |&(first, _)| first);
            steps.into_iter().for_each(|(at, step)| self.note(at, step));
            let before = start.checked_sub(1).map(|it| (it, &self.code[it]));
            if let Some((before, address)) = before.filter(|_| funclet.is_some())
                && address.label().is_some()
                && address.is(&["lea", "adr"])
                && address.register(0).is_some_and(|it| it.id == Reg(0))
            {
                self.note(before, HandlerNote::ResumeAddress);
                self.name_catch(before);
            }
        }
        for at in 1..self.code.len() {
            let (previous, it) = (&self.code[at - 1], &self.code[at]);
            if previous.is_call()
                && !it.follows_gap
                && (it.is(&["int3", "bkpt"]) || it.mnemonic.starts_with("brk"))
            {
                self.note(at, CallNote::Unreachable);
            }
        }
    }

    /// Only a catch returns an address.
    fn name_catch(&mut self, inside: usize) {
        let mut firsts = self.notes[self.funclets_start.min(inside)..inside]
            .iter_mut()
            .rev()
            .filter_map(|it| it.first_mut());
        let kind = firsts.find_map(|it| {
            if let Comment::Handler(HandlerNote::Funclet { kind, .. }) = it {
                Some(kind)
            } else {
                None
            }
        });
        kind.into_iter().for_each(|kind| *kind = Funclet::Catch(None));
    }

    fn epilog_step(&self, at: usize) -> Option<Comment> {
        let (it, abi) = (&self.code[at], &self.abi);
        if it.is(&["vzeroupper"]) {
            return Some(ObservedNote::ClearUpperVectorsOnExit.into());
        }
        let register = it.register(0)?.id;
        let is_frame = Some(register) == abi.frame_pointer;
        let is_from_stack = it.memory().is_some_and(|it| abi.slot(it).is_some());
        let restores = || EpilogStep::RestoreRegisters {
            registers: it.registers().map(|it| it.name).collect(),
        };
        // Windows restores its vector registers first, in a group that holds only the epilog.
        let is_windows_vector = it.mnemonic.ends_with("movaps")
            && is_from_stack
            && abi.may_be_callee_saved(register)
            && !self.method.header_says("Unix");
        let step = match it.mnemonic.as_str() {
            "pop" if is_frame => EpilogStep::RestoreFramePointer,
            "pop" if abi.isa == Isa::X86 && register == x64::RCX => EpilogStep::Free { bytes: 4 },
            "pop" if abi.may_be_callee_saved(register) => restores(),
            "ldp" if is_frame => {
                EpilogStep::RestoreFrameRecord { frees: it.immediate().map_or(0, |it| it as u32) }
            }
            "ldp" | "ldr"
                if it.memory()?.base == Some(abi.stack_pointer)
                    && abi.may_be_callee_saved(register) =>
            {
                restores()
            }
            "add" if register == abi.stack_pointer => {
                EpilogStep::Free { bytes: it.immediate()?.try_into().ok()? }
            }
            _ if register == abi.stack_pointer && it.source_base() == Some(abi.frame_pointer?) => {
                return Some(ObservedNote::FreeFromFramePointer.into());
            }
            _ if is_windows_vector => restores(),
            _ => return None,
        };
        Some(step.into())
    }

    /// A name does not say whether its type is a class or a struct, so only some results are known.
    fn result_register(&self) -> Option<&'static str> {
        let (_, result) = self.method.name.rsplit_once("):")?;
        let column = match result.trim_end_matches(":this") {
            "bool" | "byte" | "sbyte" | "ubyte" | "char" | "short" | "ushort" | "int" | "uint" => 0,
            "long" | "ulong" => 1,
            "nint" | "nuint" | "ptr" | "byref" | "System.String" | "System.Object"
            | "System.__Canon" => 2,
            "float" => 3,
            "double" => 4,
            other => other.ends_with("[]").then_some(2)?,
        };
        let names = match self.abi.isa {
            Isa::X64 => ["eax", "rax", "rax", "xmm0", "xmm0"],
            Isa::X86 => ["eax", "edx:eax", "eax", "st(0)", "st(0)"],
            Isa::Arm64 => ["w0", "x0", "x0", "s0", "d0"],
        };
        Some(names[column])
    }
}
