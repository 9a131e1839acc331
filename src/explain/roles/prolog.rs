//! Prologs of methods and of funclets.

use std::ops::Range;

use super::{Roles, zeroing};
use crate::asm::Register;
use crate::explain::blocks::Entrance;
use crate::explain::code::Code;
use crate::explain::flow::{Anchor, Kind};
use crate::listing::comment::{FramePointerReason, Funclet, ObservedNote, PrologStep};
use crate::listing::{Comment, Part, Stage};
use crate::target::convention::{Reg, x64};
use crate::target::{Isa, System};

pub(super) fn recognise(code: &Code, roles: &mut Roles) {
    roles.funclets = funclets(code);
    let prolog = 0..code.flow.prolog_length;
    roles.parts[prolog.clone()].fill(Part::Prolog);
    zeroing::recognise_probes(code, prolog.clone(), roles);
    zeroing::recognise(code, prolog.clone(), roles);
    let mut frame = Frame {
        code,
        has_funclets: !roles.funclets.is_empty(),
        has_pinvoke: code.all().any(|at| code.helper(at) == Some("INIT_PINVOKE_FRAME")),
        in_funclet: false,
    };
    for at in prolog {
        match frame.step(at).or_else(|| frame.other_move(at)) {
            Some(step) => roles.step(at, step),
            None if roles.steps[at].is_none() => frame.recognise_homing(at, roles),
            None => {}
        }
    }
    frame.in_funclet = true;
    for (prolog, _) in roles.funclets.clone() {
        roles.parts[prolog.clone()].fill(Part::Prolog);
        prolog.for_each(|at| frame.step(at).into_iter().for_each(|step| roles.step(at, step)));
    }
}

/// Each funclet's prolog: a group that opens a frame, and that no branch leads to.
fn funclets(code: &Code) -> Vec<(Range<usize>, Funclet)> {
    let calls = code.instructions.iter().filter(|it| it.asm.is_call());
    let mut called: Vec<_> = calls.flat_map(|it| &it.targets).copied().collect();
    called.sort_unstable();
    let mut funclets = Vec::new();
    for block in code.blocks.ids().skip(1).map(|id| &code.blocks[id]) {
        let start = block.span.start;
        let first = &code.instructions[start];
        let is_labelled = code.instructions[start - 1].group != first.group && !first.follows_gap;
        let is_called = called.binary_search(&first.group).is_ok();
        let is_apart = block.entrance == Some(Entrance::Elsewhere)
            && block.predecessors.is_empty()
            && code.isa() != Isa::X86;
        if is_labelled && (is_called || is_apart) && opens_frame(code, start) {
            let kind = if is_called { Funclet::Finally } else { Funclet::Unknown };
            funclets.push((block.span.clone(), kind));
        }
    }
    funclets
}

fn opens_frame(code: &Code, at: usize) -> bool {
    code.asm(at).is(&["push", "stp", "sub"]) && code.step(at).sets(code.platform.stack_pointer())
}

struct Frame<'a> {
    code: &'a Code<'a>,
    has_funclets: bool,
    has_pinvoke: bool,
    in_funclet: bool,
}

impl Frame<'_> {
    /// Saving registers, taking stack, and setting the frame pointer.
    fn step(&self, at: usize) -> Option<Comment> {
        let code = self.code;
        let it = code.asm(at);
        if it.is(&["vzeroupper"]) {
            return Some(PrologStep::ClearUpperVectors.into());
        }
        let register = it.registers().next()?;
        let is_stack = register.id == code.platform.stack_pointer();
        let is_frame = Some(register.id) == code.flow.frame_pointer;
        let is_store = code.step(at).store().is_some() && code.slot_accessed(at).is_some();
        let is_osr = code.is_at(Stage::Osr) && !self.in_funclet;
        let is_frame_link = it.memory().is_some_and(|memory| {
            memory.displacement == 0 && memory.base.is_some_and(|base| base.id == x64::RBP)
        });
        let step = match it.mnemonic.as_str() {
            "mov" if is_osr && at == 0 && register.id == x64::RAX && is_frame_link => {
                return Some(ObservedNote::OsrCallersFrame.into());
            }
            "push" if is_osr && register.id == x64::RAX && at <= 1 => {
                return Some(ObservedNote::OsrEntry.into());
            }
            "push" if register.id == x64::RAX => self.allocation_by_push(),
            "push" if is_frame => PrologStep::SaveFramePointer,
            "stp" if is_frame && is_store => {
                let moved = it.memory().filter(|memory| memory.writes_back);
                let allocates = moved.map_or(0, |it| it.displacement.unsigned_abs() as u32);
                PrologStep::SaveFrameRecord { allocates }
            }
            "sub" if is_stack => {
                let bytes = it.immediate()?.try_into().ok()?;
                // x86 keeps the stack aligned to 4 only, and all that it takes is for locals.
                let locals = if code.isa() == Isa::X86 { bytes } else { 0 };
                PrologStep::Allocate { bytes, locals, outgoing: 0 }
            }
            _ if is_frame && !is_store && self.in_funclet => {
                return Some(ObservedNote::ParentFrame.into());
            }
            _ if is_frame && !is_store => return self.frame_pointer_step(at, register),
            _ if is_store && (is_stack || is_frame) => {
                return Some(ObservedNote::StorePspSym.into());
            }
            _ if is_store && self.saves_callers_value(at, register.id) => {
                PrologStep::SaveRegisters {
                    registers: it.registers().map(|it| it.name).collect(),
                    holders: Vec::new(),
                    for_pinvoke: self.has_pinvoke
                        && !self.in_funclet
                        && register.id.is_integer()
                        && code.isa() == Isa::X64,
                }
            }
            _ if is_osr && !is_store && code.slot_accessed(at).is_some() => {
                return Some(ObservedNote::OsrLoad.into());
            }
            _ => return None,
        };
        Some(step.into())
    }

    fn allocation_by_push(&self) -> PrologStep {
        let code = self.code;
        if code.isa() == Isa::X86 {
            return PrologStep::Allocate { bytes: 4, locals: 4, outgoing: 0 };
        }
        let is_used = |at: usize| {
            let made = code.step(at).set().filter(|(to, _)| !code.is_frame_register(to.id));
            let slot = code.slot_accessed(at).or(made.and_then(|(_, it)| code.values().slot(it)));
            let above = slot.zip(code.flow.stack_base).and_then(|(slot, base)| slot.above(base));
            above.is_some_and(|bytes| (0..8).contains(&bytes))
        };
        let mut body = code.flow.prolog_length..code.instructions.len();
        PrologStep::AllocateByPush { for_local: !self.in_funclet && body.any(is_used) }
    }

    fn frame_pointer_step(&self, at: usize, register: Register) -> Option<Comment> {
        let code = self.code;
        code.values().slot(code.step(at).set()?.1)?;
        let reason = match code.isa() {
            Isa::Arm64 => Some(FramePointerReason::Always),
            _ if self.has_pinvoke => Some(FramePointerReason::PInvoke),
            _ if self.has_funclets => Some(FramePointerReason::Handlers),
            _ => (!code.is_optimised()).then_some(FramePointerReason::Unoptimised),
        };
        // Only on Unix is it sure to point at the saved register.
        let is_unix = code.platform.system.is_some_and(|it| it != System::Windows);
        if code.isa() != Isa::X64 || is_unix || code.asm(at).is(&["mov"]) && at == 1 {
            return Some(PrologStep::SetFramePointer { register: register.name, reason }.into());
        }
        Some(ObservedNote::FrameBase { register: register.name }.into())
    }

    /// On Unix, rsi, rdi, xmm6 and xmm7 are arguments, which are stored but never pushed.
    fn saves_callers_value(&self, at: usize, register: Reg) -> bool {
        let code = self.code;
        let is_unchanged =
            self.in_funclet || code.values().maker(code.flow.value(at, register)).is_none();
        let is_saving = code.asm(at).is(&["push", "movaps", "vmovaps"]) || code.isa() == Isa::Arm64;
        let is_sure = code.platform.preserved().contains(register);
        is_unchanged
            && (is_sure || is_saving && code.platform.may_be_callee_saved().contains(register))
    }

    /// A move that is neither part of the frame nor the homing of an argument in a register.
    fn other_move(&self, at: usize) -> Option<Comment> {
        let code = self.code;
        let values = code.values();
        if let Some(store) = code.step(at).store() {
            return values.slot(store.value).map(|_| ObservedNote::StorePspSym.into());
        }
        let loaded = code.step(at).loads.first().filter(|_| code.is_move(at))?;
        let slot = values.slot(loaded.address)?;
        let is_incoming = slot.anchor == Anchor::Entry && slot.offset >= 0;
        (is_incoming && values.maker(loaded.value) == Some(at))
            .then(|| ObservedNote::StackArgument.into())
    }

    fn recognise_homing(&self, at: usize, roles: &mut Roles) {
        let code = self.code;
        let step = code.step(at);
        let moved = step.store().map(|it| it.value).or(step.set().map(|(_, value)| value));
        if let Some(value) = moved.filter(|_| code.is_move(at) && step.loads.is_empty())
            && let Kind::Entry(register) = code.values()[code.values().root(value, 1)].kind
            && !code.platform.preserved().contains(register)
        {
            roles.homings.insert(at, value);
        }
    }
}
