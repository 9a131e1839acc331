//! Prologs of methods and of funclets, with the zeroing of locals and the GS cookie.

use std::ops::Range;

use super::flow::Slot;
use super::{Origin, Reading};
use crate::listing::Comment;
use crate::listing::comment::{
    EpilogStep, FramePointerReason, Funclet, HandlerNote, ObservedNote, PrologStep, ZeroingMethod,
    ZeroingNote,
};
use crate::ryujit::parse::{Instruction, Isa, Operand};
use crate::target::convention::{Reg, arm64, x64};

impl Reading<'_> {
    pub(super) fn explain_prologs(&mut self) {
        let Some(first) = self.method.groups.first() else { return };
        let funclets = self.funclets();
        self.funclets_start = funclets.first().map_or(self.code.len(), |(span, _)| span.start);
        let whole = self.without_gap(self.method.span(0));
        let prolog = match first.number {
            Some(1) => whole,
            // Without a label, only the steps that no body has are sure to be the prolog's.
            None if self.code.first().is_some_and(|it| self.opens_frame(it)) => {
                0..whole.take_while(|&at| self.frame_step(at, false).is_some()).count()
            }
            _ => 0..0,
        };
        self.explain_gs_cookie(prolog.clone());
        self.explain_probes(prolog.clone());
        self.explain_zeroing(prolog.clone());
        for at in prolog {
            let step = self.frame_step(at, false).or_else(|| self.homing(at));
            step.into_iter().for_each(|step| self.note(at, step));
        }
        for (span, kind) in funclets {
            for at in span.clone() {
                self.frame_step(at, true).into_iter().for_each(|step| self.note(at, step));
            }
            self.notes[span.start].insert(0, HandlerNote::Funclet { kind, protected: None }.into());
        }
    }

    fn without_gap(&self, span: Range<usize>) -> Range<usize> {
        span.start..span.clone().skip(1).find(|&at| self.code[at].follows_gap).unwrap_or(span.end)
    }

    fn opens_frame(&self, instruction: &Instruction) -> bool {
        let first = instruction.register(0).map(|it| it.id);
        match instruction.mnemonic.as_str() {
            "push" => first == Some(x64::RBP) || first.is_some() && self.abi.isa == Isa::X64,
            "stp" => {
                instruction.memory().is_some_and(|it| it.base == Some(arm64::SP) && it.writes_back)
            }
            "sub" => first == Some(self.abi.stack_pointer) && instruction.immediate().is_some(),
            _ => false,
        }
    }

    /// Each funclet's prolog: a group that opens a frame, and that no branch leads to.
    fn funclets(&self) -> Vec<(Range<usize>, Funclet)> {
        let mut uses = vec![(false, false); self.method.groups.len()];
        for (instruction, target) in
            self.code.iter().filter_map(|it| Some((it, self.flow.target(it)?)))
        {
            *if instruction.is_call() { &mut uses[target].0 } else { &mut uses[target].1 } = true;
        }
        let cases = self.method.switch_cases();
        let funclet = |(group, (is_called, is_jumped_to)): (usize, (bool, bool))| {
            let span = self.without_gap(self.method.span(group));
            let first = self.code[span.clone()]
                .first()
                .filter(|it| self.opens_frame(it) && !it.follows_gap)?;
            let is_fallen_into = self.code[span.start.checked_sub(1)?].falls_through();
            let is_case =
                self.method.groups[first.group].number.is_some_and(|it| cases.contains(&it));
            let kind = if is_called { Funclet::Finally } else { Funclet::Unknown };
            (is_called || !is_fallen_into && !is_jumped_to && !is_case && self.abi.isa != Isa::X86)
                .then_some((span, kind))
        };
        uses.into_iter().enumerate().filter_map(funclet).collect()
    }

    /// Saving registers, taking stack, and setting the frame pointer.
    fn frame_step(&self, at: usize, in_funclet: bool) -> Option<Comment> {
        let (it, abi) = (&self.code[at], &self.abi);
        if it.is(&["vzeroupper"]) {
            return Some(PrologStep::ClearUpperVectors.into());
        }
        let register = it.registers().next()?;
        let (is_stack, is_frame) =
            (register.id == abi.stack_pointer, Some(register.id) == abi.frame_pointer);
        let is_osr = self.method.tier().contains("OSR") || self.method.header_says("OSR variant");
        let memory = it.memory().filter(|it| abi.slot(it).is_some());
        let allocates = memory
            .filter(|it| it.writes_back)
            .map_or(0, |it| it.displacement.unsigned_abs() as u32);
        let is_store = it.is(&["push"]) || memory.is_some() && it.bytes_written().is_some();
        let step = match it.mnemonic.as_str() {
            "push" if register.id == x64::RAX && is_osr && !in_funclet => {
                return Some(ObservedNote::OsrEntry.into());
            }
            "push" if register.id == x64::RAX && abi.isa == Isa::X86 => {
                PrologStep::Allocate { bytes: 4, locals: 4, outgoing: 0 }
            }
            "push" if register.id == x64::RAX => {
                let is_used = |it: &Instruction| {
                    it.memory().and_then(|it| abi.slot(it)).is_some_and(|(base, offset)| {
                        if base == abi.stack_pointer { offset < 8 } else { offset < 0 }
                    })
                };
                PrologStep::AllocateByPush {
                    for_local: !in_funclet && self.code.iter().any(is_used),
                }
            }
            "push" if is_frame => PrologStep::SaveFramePointer,
            "stp" if is_frame && is_store => PrologStep::SaveFrameRecord { allocates },
            "sub" if is_stack => {
                let bytes = it.immediate()?.try_into().ok()?;
                // x86 keeps the stack aligned to 4 only, and all that it takes is for locals.
                PrologStep::Allocate {
                    bytes,
                    locals: if abi.isa == Isa::X86 { bytes } else { 0 },
                    outgoing: 0,
                }
            }
            _ if is_frame && !is_store && in_funclet => {
                return Some(ObservedNote::ParentFrame.into());
            }
            _ if is_frame && it.source_base() == Some(abi.stack_pointer) => {
                let reason = match abi.isa {
                    Isa::Arm64 => Some(FramePointerReason::Always),
                    _ if self.has_pinvoke() => Some(FramePointerReason::PInvoke),
                    _ if self.funclets_start < self.code.len() => {
                        Some(FramePointerReason::Handlers)
                    }
                    _ => self.method.is_unoptimised().then_some(FramePointerReason::Unoptimised),
                };
                // Only on Unix is it sure to point at the saved register.
                let is_chained = abi.isa != Isa::X64
                    || abi.arguments.is_some_and(|it| it[0] == x64::RDI)
                    || it.is(&["mov"]) && at == 1;
                match is_chained {
                    true => PrologStep::SetFramePointer { register: register.name, reason },
                    false => {
                        return Some(ObservedNote::FrameBase { register: register.name }.into());
                    }
                }
            }
            _ if is_store && (is_stack || is_frame) => {
                return Some(ObservedNote::StorePspSym.into());
            }
            _ if is_store && self.saves_callers_value(at, register.id, in_funclet) => {
                PrologStep::SaveRegisters {
                    registers: it.registers().map(|it| it.name).collect(),
                    holders: Vec::new(),
                    for_pinvoke: !in_funclet
                        && !register.id.is_vector()
                        && abi.isa == Isa::X64
                        && self.has_pinvoke(),
                }
            }
            _ if is_osr && !is_store && memory.is_some() && !in_funclet => {
                return Some(ObservedNote::OsrLoad.into());
            }
            _ => return None,
        };
        Some(step.into())
    }

    /// On Unix, rsi, rdi, xmm6 and xmm7 are arguments, which are stored but never pushed.
    fn saves_callers_value(&self, at: usize, register: Reg, in_funclet: bool) -> bool {
        let (it, abi) = (&self.code[at], &self.abi);
        let is_unchanged = in_funclet || !matches!(self.flow.origin(at, register), Origin::Made(_));
        let is_windows_vector = abi.isa == Isa::X64
            && it.mnemonic.ends_with("movaps")
            && register.is_vector()
            && !self.method.header_says("Unix");
        let is_saved = it.is(&["push"])
            || abi.preserved.contains(register)
            || register == arm64::LR
            || is_windows_vector;
        is_unchanged && is_saved && abi.may_be_callee_saved(register)
    }

    pub(super) fn has_pinvoke(&self) -> bool {
        self.code.iter().any(|it| {
            it.text.contains("INIT_PINVOKE_FRAME") || it.remark.contains("INIT_PINVOKE_FRAME")
        })
    }

    /// Moving an argument to where the method keeps it.
    fn homing(&self, at: usize) -> Option<Comment> {
        let it = &self.code[at];
        let argument = "an argument".into();
        let to_frame = it.bytes_written().is_some();
        let from = if to_frame { it.registers().next() } else { it.register(1) };
        if let Some(from) = from.filter(|_| it.is_copy() || it.is(&["stp"])) {
            let is_argument = matches!(self.flow.origin(at, from.id), Origin::Entry(it) if !self.abi.preserved.contains(it));
            if !is_argument
                && to_frame
                && self.flow.maker(at, from.id).is_some_and(|(_, it)| {
                    it.source_base() == Some(self.abi.stack_pointer)
                        || it.is(&["add"]) && it.source_base() == Some(arm64::FP)
                })
            {
                return Some(ObservedNote::StorePspSym.into());
            }
            return is_argument
                .then(|| PrologStep::HomeArgument { argument, from: from.name, to_frame }.into());
        }
        let is_incoming =
            self.abi.slot(it.memory()?)?.1 > 0 && self.flow.reloaded(at) == Origin::Unknown;
        let is_load = !to_frame && (it.is_copy() || it.is(&["movzx", "movsx"]));
        (is_incoming && is_load).then(|| ObservedNote::StackArgument.into())
    }

    fn explain_probes(&mut self, prolog: Range<usize>) {
        for at in prolog.clone() {
            let it = &self.code[at];
            if it.is(&["ldr"]) && matches!(it.operands[0], Operand::Zero(_))
                || it.is(&["test"]) && it.memory().is_some()
            {
                self.note(at, PrologStep::Probe);
            }
            if self.helper(at) != Some("STACK_PROBE") {
                continue;
            }
            self.note(at, PrologStep::Probe);
            let limit = self
                .preceding(at)
                .next()
                .and_then(|it| Some((it, self.abi.slot_addressed(&self.code[it])?)));
            let Some((limit, (_, offset))) = limit else { continue };
            let bytes = offset.unsigned_abs() as u32;
            self.note(limit, PrologStep::ProbeLimit { bytes });
            if prolog.contains(&(at + 1))
                && self.code[at + 1].register(0).is_some_and(|it| it.id == self.abi.stack_pointer)
            {
                self.note(at + 1, PrologStep::Allocate { bytes, locals: 0, outgoing: 0 });
            }
        }
    }

    fn stores_zero(&self, at: usize) -> bool {
        let it = &self.code[at];
        let is_zero = |operand: &Operand| match operand {
            Operand::Register(register) => {
                self.flow.maker(at, register.id).is_some_and(|(_, it)| makes_zero(it))
            }
            Operand::Memory(_) | Operand::Zero(_) => true,
            Operand::Immediate(value) => *value == 0 || self.abi.isa == Isa::Arm64,
            _ => false,
        };
        it.memory().is_some() && it.bytes_written().is_some() && it.operands.iter().all(is_zero)
    }

    fn explain_zeroing(&mut self, prolog: Range<usize>) {
        let code = self.code;
        let stores: Vec<_> = prolog.clone().filter(|&at| self.stores_zero(at)).collect();
        let size = |at: usize| code[at].bytes_written().unwrap_or(0) as u32;
        let back_edge = prolog
            .clone()
            .rfind(|&at| code[at].is_conditional_jump())
            .filter(|&at| stores.first().is_some_and(|&it| it < at));
        if let Some(branch) = back_edge {
            self.note(branch, ZeroingNote::LoopTest);
            self.note(branch - 1, ZeroingNote::LoopStep);
            let counter =
                code[branch - 1].register(0).and_then(|it| self.setter(branch - 1, it.id));
            match counter.map(|at| (at, code[at].immediate())) {
                Some((at, Some(bytes))) if self.abi.isa != Isa::Arm64 => {
                    self.note(at, ZeroingNote::LoopStart { bytes: bytes.unsigned_abs() as u32 })
                }
                Some((at, _)) => self.note(at, ObservedNote::ZeroingSetup),
                None => {}
            }
        }
        for &at in &stores {
            self.note(at, ZeroingNote::Store { locals: Vec::new(), bytes: size(at) });
            let base = code[at]
                .memory()
                .and_then(|it| it.base)
                .filter(|&it| !self.abi.is_frame_register(it));
            if let Some((setup, _)) = base.and_then(|it| self.flow.maker(at, it)) {
                self.note(setup, ObservedNote::ZeroingSetup);
            }
        }
        for at in prolog.filter(|&at| makes_zero(&code[at])) {
            let Some(register) = code[at].register(0) else { continue };
            let uses_it = |&store: &usize| {
                code[store]
                    .registers()
                    .any(|it| self.flow.origin(store, it.id) == Origin::Made(at as u32))
            };
            let own: Vec<_> = stores.iter().copied().filter(uses_it).collect();
            let bytes = covered(
                own.iter().filter_map(|&it| Some((code[it].memory()?.displacement, size(it)))),
            );
            let method = if register.id.is_vector() {
                ZeroingMethod::VectorStores
            } else {
                ZeroingMethod::IntegerStores
            };
            let comment: Comment = match own.first() {
                None => ObservedNote::ZeroRegister { register: register.name }.into(),
                Some(&first) if back_edge.is_some_and(|it| first < it) => {
                    ObservedNote::ZeroingSetup.into()
                }
                Some(_) => {
                    ZeroingNote::Frame { locals: Vec::new(), bytes, reason: None, method }.into()
                }
            };
            self.note(at, comment);
        }
    }

    /// The cookie's slot is the one that is compared just before each call of `FAIL_FAST`.
    fn explain_gs_cookie(&mut self, prolog: Range<usize>) {
        let code = self.code;
        let slot_of = |at: usize| code[at].memory().and_then(|it| self.abi.slot(it));
        let mut notes: Vec<(usize, Comment)> = Vec::new();
        let mut cookie: Option<Slot> = None;
        for call in (0..code.len()).filter(|&at| self.helper(at) == Some("FAIL_FAST")) {
            let Some(branch) = self.preceding(call).take(6).find(|&at| code[at].is(&["je", "beq"]))
            else {
                continue;
            };
            let Some(compare) = self.flag_setter(branch).filter(|&at| code[at].is(&["cmp"])) else {
                continue;
            };
            let loads: Vec<_> =
                code[compare].registers().filter_map(|it| self.setter(compare, it.id)).collect();
            let Some(slot) = loads.iter().chain([&compare]).find_map(|&at| slot_of(at)) else {
                continue;
            };
            cookie = Some(slot);
            notes.extend(
                loads
                    .iter()
                    .filter(|&&at| slot_of(at).is_none())
                    .map(|&at| (at, EpilogStep::LoadGsCookie.into())),
            );
            notes.extend([
                (compare, EpilogStep::CheckGsCookie.into()),
                (branch, ObservedNote::GsCookieIntact.into()),
                (call, EpilogStep::GsCookieFailure.into()),
            ]);
        }
        if let Some(store) = prolog.rev().find(|&at| cookie.is_some() && slot_of(at) == cookie) {
            notes.push((store, PrologStep::StoreGsCookie.into()));
            let load = code[store].stored_register().and_then(|it| self.setter(store, it.id));
            notes.extend(load.map(|at| (at, PrologStep::LoadGsCookie.into())));
        }
        notes.into_iter().for_each(|(at, comment)| self.note(at, comment));
    }
}

fn makes_zero(it: &Instruction) -> bool {
    let mut registers = it.registers();
    let is_self_xor = it.mnemonic.contains("xor")
        && it.operands.len() > 1
        && it.operands.len() == it.registers().count()
        && registers.next().is_some_and(|first| registers.all(|it| it.id == first.id));
    is_self_xor
        || it.is(&["movi"]) && it.immediate() == Some(0)
        || it.is(&["mov"]) && matches!(it.operands.get(1), Some(Operand::Zero(_)))
}

/// How many bytes the stores cover. The last of a run may overlap the one before.
fn covered(stores: impl Iterator<Item = (i64, u32)>) -> u32 {
    let mut stores: Vec<_> = stores.collect();
    stores.sort_unstable();
    let count = |(total, reached): (i64, i64), &(start, size): &(i64, u32)| {
        let end = start + i64::from(size);
        (total + (end - start.max(reached)).max(0), end.max(reached))
    };
    stores.iter().fold((0, i64::MIN), count).0 as u32
}
