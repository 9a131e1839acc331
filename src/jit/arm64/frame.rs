//! ARM64 prologs, epilogs and funclets. An epilog undoes its prolog's actions, last first.

use super::assembler::Assembler;
use super::encode::{self, Cond, Mode, ZR, word};
use super::geometry::{Action, Area, Geometry};
use super::print::register_name;
use crate::il::{ClauseId, RegionKind};
use crate::jit::frame::{PAGE, Place};
use crate::jit::ir::Ty;
use crate::jit::machine::CallSite;
use crate::listing::comment::{
    CommentKind, EpilogStep, HandlerNote, PrologStep, ZeroingMethod, ZeroingNote,
};
use crate::target::convention::arm64::{FP, SP};
use crate::target::convention::{Reg, RegSet};

/// A frame of more pages is probed by a loop.
const FEW_PAGES: u32 = 2;
const BYTES_PER_TURN: u32 = 64;
/// Not used for arguments, so free in the prolog.
const CURSOR: Reg = Reg(9);
const LIMIT: Reg = Reg(10);
const ZERO_VECTOR: Reg = Reg::vector(16);

/// The store that saves one or two registers, or the load that restores them.
macro_rules! transfer {
    ($pair:ident $single:ident, $first:expr, $second:expr, $($address:tt)*) => {
        match ($first.is_vector(), $second) {
            (false, Some(second)) => word!($pair X($first), X(second), $($address)*),
            (true, Some(second)) => word!($pair D($first), D(second), $($address)*),
            (false, None) => word!($single X($first), $($address)*),
            (true, None) => word!($single D($first), $($address)*),
        }
    };
}

fn names(first: Reg, second: Option<Reg>) -> Vec<&'static str> {
    [first].into_iter().chain(second).map(|reg| register_name(reg, Ty::Long)).collect()
}

fn allocation(Area { bytes, saved, locals, outgoing }: Area) -> PrologStep {
    PrologStep::AllocateWithSaves { bytes, saved, locals, outgoing }
}

impl Assembler<'_, '_, '_> {
    pub(super) fn prolog(&mut self) {
        let geometry = self.geometry.clone();
        self.emitter.begin_frame(None, geometry.unwinding(self.emitter.frame.has_local_alloc));
        self.build(&geometry);
        self.zero_locals();
    }

    pub(super) fn funclet_prolog(&mut self, clause: ClauseId, kind: RegionKind) {
        let geometry = self.geometry.funclet();
        self.emitter.begin_frame(Some((clause, kind)), geometry.unwinding(false));
        self.emitter.note(|emitter| emitter.funclet_note(clause, kind));
        self.build(&geometry);
    }

    fn build(&mut self, geometry: &Geometry) {
        self.sequence = Some(CommentKind::Prolog);
        self.probe(geometry.total);
        for &action in &geometry.actions {
            let word = match action {
                Action::Allocate(area) => {
                    self.emitter.begin_step(&"ALLOC_FRAME");
                    let word = self.displaced(SP, SP, -(area.bytes as i32));
                    self.emitter.note(|_| allocation(area));
                    word
                }
                Action::Save { first, second, offset, allocates } => {
                    self.explain_save(first, second, allocates);
                    match allocates.map(|area| area.bytes as i32) {
                        Some(bytes) => transfer!(stp str, first, second, [sp, -bytes]!),
                        None => transfer!(stp str, first, second, [sp, offset as _]),
                    }
                }
                Action::SetFramePointer(offset) => {
                    self.emitter.begin_step(&"SET_FP");
                    self.emitter.note(|emitter| PrologStep::SetFramePointer {
                        register: "fp",
                        reason: emitter.frame.frame_pointer,
                    });
                    self.displaced(FP, SP, offset as i32)
                }
            };
            self.emit(word);
        }
    }

    fn explain_save(&mut self, first: Reg, second: Option<Reg>, allocates: Option<Area>) {
        self.emitter.begin_step(if first == FP { &"SAVE_FP" } else { &"SAVE_REG" });
        let only_record = allocates.filter(|area| first == FP && area.bytes == 16);
        self.emitter.note(|emitter| match first {
            FP => {
                PrologStep::SaveFrameRecord { allocates: only_record.map_or(0, |area| area.bytes) }
            }
            _ => PrologStep::SaveRegisters {
                registers: names(first, second),
                holders: emitter.holders(&[first, second.unwrap_or(first)]),
                for_pinvoke: emitter.frame.has_pinvoke && !first.is_vector(),
            },
        });
        if let (Some(area), None) = (allocates, only_record) {
            self.emitter.note(|_| allocation(area));
        }
    }

    /// Reads from each page that the frame will cover, before the stack pointer moves.
    fn probe(&mut self, bytes: u32) {
        let pages = bytes / PAGE;
        if pages == 0 {
            return;
        }
        self.emitter.begin_step(&"PROBE");
        let is_loop = pages > FEW_PAGES;
        if is_loop {
            self.emitter.note(|_| PrologStep::ProbeLimit { bytes });
            self.constant(Ty::Long, LIMIT, -i64::from(bytes));
        }
        let again = self.emitter.new_label();
        for distance in (1..=if is_loop { 1 } else { pages }).map(|page| page * PAGE) {
            self.emitter.note(|_| PrologStep::ProbeDistance { bytes: distance });
            self.constant(Ty::Long, CURSOR, -i64::from(distance));
            self.emitter.bind(again);
            self.emitter.note(|_| PrologStep::Probe);
            self.emit(encode::load(Ty::Int, ZR, Mode::Indexed(SP, CURSOR, 0)));
        }
        if is_loop {
            self.emitter.note(|_| PrologStep::ProbeNextPage);
            self.emit(word!(sub XSP(CURSOR), XSP(CURSOR), 1, LSL 12));
            self.emitter.note(|_| PrologStep::ProbeTest);
            self.emit(word!(cmp X(CURSOR), X(LIMIT)));
            self.emitter.note(|_| PrologStep::ProbeAgain);
            self.emitter.jump(Cond::Ge.branch(), again);
        }
    }

    fn zero_locals(&mut self) {
        let bytes = self.emitter.frame.zeroed_bytes;
        let Some(method) = self.emitter.frame.zeroing_method(ZeroingMethod::ZeroRegister) else {
            return;
        };
        self.sequence = Some(CommentKind::Zeroing);
        self.emitter.begin_step(&"ZERO_INIT");
        if method != ZeroingMethod::ZeroRegister {
            self.emitter.note(|emitter| emitter.zeroing_plan(method));
            self.constant(Ty::Simd16, ZERO_VECTOR, 0);
        }
        let (mut base, mut offset) = self.geometry.locate(Place::Locals(0));
        if method == ZeroingMethod::Loop || offset < -256 {
            let word = self.displaced(CURSOR, base, offset);
            self.emitter.note(|_| ZeroingNote::Start);
            self.emit(word);
            (base, offset) = (CURSOR, 0);
        }
        let mut done = if method == ZeroingMethod::Loop { self.zeroing_loop(bytes) } else { 0 };
        while done < bytes {
            let (size, word) = match bytes - done {
                32.. => (32, word!(stp Q(ZERO_VECTOR), Q(ZERO_VECTOR), [XSP(base), offset])),
                16.. => (16, word!(stp xzr, xzr, [XSP(base), offset])),
                _ if offset < 0 => (8, word!(stur xzr, [XSP(base), offset])),
                _ => (8, word!(str xzr, [XSP(base), offset as u32])),
            };
            self.emitter.note(|emitter| match method {
                ZeroingMethod::ZeroRegister => emitter.zeroing_plan(method),
                _ => emitter.zeroing_store(done..done + size),
            });
            self.emit(word);
            (done, offset) = (done + size, offset + size as i32);
        }
    }

    /// Gives the number of bytes that it zeroes, and leaves the cursor after them.
    fn zeroing_loop(&mut self, bytes: u32) -> u32 {
        let (bytes, again) = (bytes - bytes % BYTES_PER_TURN, self.emitter.new_label());
        self.emitter.note(|_| ZeroingNote::LoopStart { bytes });
        self.constant(Ty::Long, LIMIT, bytes.into());
        self.emitter.bind(again);
        for _ in 0..BYTES_PER_TURN / 32 {
            self.emitter.note(|_| ZeroingNote::Store { locals: Vec::new(), bytes: 32 });
            self.emit(word!(stp Q(ZERO_VECTOR), Q(ZERO_VECTOR), [XSP(CURSOR)], 32));
        }
        self.emitter.note(|_| ZeroingNote::LoopStep);
        self.emit(word!(subs X(LIMIT), XSP(LIMIT), BYTES_PER_TURN));
        self.emitter.note(|_| ZeroingNote::LoopTest);
        self.emitter.jump(Cond::Ne.branch(), again);
        bytes
    }

    pub(super) fn epilog(&mut self, results: RegSet, tail: Option<CallSite>) {
        let mut actions = self.geometry.actions.clone();
        while self.emitter.frame.has_local_alloc
            && let Some(action) = actions.pop()
        {
            if let Action::SetFramePointer(offset) = action {
                self.emitter.begin_step(&"FREE_FRAME");
                self.emitter.note(|_| EpilogStep::FreeFromFramePointer);
                let word = self.displaced(SP, FP, -(offset as i32));
                self.emit(word);
                break;
            }
        }
        self.take_down(&actions);
        if let Some(site) = tail {
            self.emitter.begin_step(&"TAIL_JUMP");
            return self.transfer(site, true);
        }
        self.emitter.begin_step(&"RET");
        self.emitter.note(|emitter| emitter.return_note(results));
        self.emit(word!(ret));
    }

    pub(super) fn funclet_epilog(&mut self, clause: ClauseId, kind: RegionKind) {
        self.take_down(&self.geometry.funclet().actions);
        self.emitter.begin_step(&"RET");
        self.emitter.note(|emitter| HandlerNote::Return(emitter.funclet_kind(clause, kind)));
        self.emit(word!(ret));
    }

    fn take_down(&mut self, actions: &[Action]) {
        self.sequence = Some(CommentKind::Epilog);
        for &action in actions.iter().rev() {
            let word = match action {
                Action::SetFramePointer(_) => continue,
                Action::Allocate(Area { bytes, .. }) => {
                    self.emitter.begin_step(&"FREE_FRAME");
                    let word = self.displaced(SP, SP, bytes as i32);
                    self.emitter.note(|_| EpilogStep::Free { bytes });
                    word
                }
                Action::Save { first, second, offset, allocates } => {
                    let frees = allocates.map_or(0, |area| area.bytes);
                    self.explain_restore(first, second, frees);
                    match frees {
                        0 => transfer!(ldp ldr, first, second, [sp, offset as _]),
                        _ => transfer!(ldp ldr, first, second, [sp], frees as i32),
                    }
                }
            };
            self.emit(word);
        }
    }

    fn explain_restore(&mut self, first: Reg, second: Option<Reg>, frees: u32) {
        if first == FP {
            self.emitter.begin_step(&"RESTORE_FP");
            return self.emitter.note(|_| EpilogStep::RestoreFrameRecord { frees });
        }
        self.emitter.begin_step(&"RESTORE_REG");
        self.emitter.note(|_| EpilogStep::RestoreRegisters { registers: names(first, second) });
        if frees > 0 {
            self.emitter.note(|_| EpilogStep::Free { bytes: frees });
        }
    }
}
