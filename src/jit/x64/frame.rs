//! x64 frames: prologs, epilogs and funclets.
//!
//! From high addresses to low: stack arguments, return address, saved `rbp` (where `rbp` points),
//! other saved registers, locals, padding, outgoing arguments (where `rsp` points).
//!
//! Windows adds three things. Each area of arguments begins with the shadow space. Vector registers
//! are saved above the locals, at a multiple of 16. With `localloc`, `rbp` points just above the
//! outgoing arguments.

use iced_x86::Code::*;
use iced_x86::Register;

use super::assembler::{ADD, Arg, Assembler, SUB, memory, register};
use super::expand::Cc;
use super::print::register_name;
use crate::il::{ClauseId, RegionKind};
use crate::jit::emit::Marks;
use crate::jit::frame::{Frame, PAGE, Place};
use crate::jit::ir::Ty;
use crate::jit::machine::CallSite;
use crate::listing::comment::{
    EpilogStep, HandlerNote, PrologStep, SystemNote, ZeroingMethod, ZeroingNote,
};
use crate::target::convention::x64::{R11, RAX, RBP, RSP};
use crate::target::convention::{Reg, RegSet};
use crate::target::{FrameInfo, Helper};

const BYTES_PER_TURN: u32 = 48;
/// From the caller's stack pointer.
const SAVED_FRAME_POINTER: i32 = -16;

fn wide(reg: Reg) -> Arg {
    Arg::Reg(register(reg, Ty::Long))
}

fn name(reg: Reg) -> &'static str {
    register_name(register(reg, Ty::Long))
}

/// The vector registers that a frame saves, and the integer ones.
fn saved_registers(frame: &Frame) -> (RegSet, RegSet) {
    let integers = RegSet::span(Reg(0), Reg(31));
    (frame.saved.without(integers), frame.saved.intersection(integers))
}

#[derive(Clone, Copy)]
pub(super) struct Geometry {
    has_frame_pointer: bool,
    /// The bytes of saved registers, `rbp` among them.
    pushed: u32,
    /// The bytes below them.
    allocated: u32,
    /// Of those, the saved vector registers and what aligns them.
    vectors: u32,
    locals: u32,
    outgoing: u32,
    /// Where `rbp` points, from the caller's stack pointer.
    frame_pointer: i32,
}

impl Geometry {
    pub fn of(frame: &Frame) -> Geometry {
        let has_frame_pointer = frame.frame_pointer.is_some();
        let (vectors, integers) = saved_registers(frame);
        let pushed = 8 * (integers.iter().count() as u32 + u32::from(has_frame_pointer));
        let vectors = match vectors.iter().count() as u32 {
            0 => 0,
            count => 16 * count + (8 + pushed) % 16,
        };
        let outgoing =
            frame.outgoing_bytes.next_multiple_of(if frame.has_local_alloc { 16 } else { 8 });
        let needed = vectors + frame.locals_bytes + outgoing;
        let must_align = frame.makes_calls || frame.has_local_alloc || vectors > 0;
        let allocated = needed + if must_align { (8 + pushed + needed) % 16 } else { 0 };
        let frame_pointer = match frame.convention.frame_pointer_reach {
            Some(reach) if frame.has_local_alloc => {
                outgoing.min(reach) as i32 - (allocated + pushed + 8) as i32
            }
            _ => SAVED_FRAME_POINTER,
        };
        let locals = frame.locals_bytes;
        Geometry { has_frame_pointer, pushed, allocated, vectors, locals, outgoing, frame_pointer }
    }

    /// From `rsp` to the caller's stack pointer.
    fn total(&self) -> i32 {
        (self.allocated + self.pushed + 8) as i32
    }

    pub fn locate(&self, place: Place) -> (Reg, i32) {
        match place {
            Place::Outgoing(offset) => (RSP, offset),
            Place::Incoming(offset) => self.reach(offset),
            Place::Locals(offset) => {
                self.reach(offset - (8 + self.pushed + self.vectors + self.locals) as i32)
            }
        }
    }

    /// How the body reaches what lies at an offset from the caller's stack pointer.
    fn reach(&self, from_caller: i32) -> (Reg, i32) {
        if self.has_frame_pointer {
            (RBP, from_caller - self.frame_pointer)
        } else {
            (RSP, from_caller + self.total())
        }
    }

    /// Where each of these vector registers is saved, from the caller's stack pointer.
    fn vector_slots(&self, saved: RegSet) -> impl Iterator<Item = (Reg, i32)> + use<> {
        let top = -((8 + self.pushed).next_multiple_of(16) as i32);
        saved.iter().zip((1..).map(move |slot| top - 16 * slot))
    }

    /// A funclet has no locals of its own, but makes calls as its method does.
    fn funclet_bytes(&self) -> u32 {
        self.outgoing.next_multiple_of(16) + 8
    }
}

impl Assembler<'_, '_, '_> {
    pub(super) fn prolog(&mut self) {
        let (frame, geometry) = (self.emitter.frame, self.geometry);
        let (vectors, integers) = saved_registers(frame);
        let mut integers: Vec<_> = integers.iter().collect();
        integers.reverse();
        let pushes =
            geometry.has_frame_pointer.then_some(RBP).into_iter().chain(integers.iter().copied());
        let pushed = pushes.zip((2..).map(|slot| -8 * slot));
        let saved = pushed.chain(geometry.vector_slots(vectors)).collect();
        let (base, caller_sp) = if frame.has_local_alloc {
            (RBP, -geometry.frame_pointer)
        } else {
            (RSP, geometry.total())
        };
        self.emitter.begin_frame(
            None,
            FrameInfo { code: 0..0, base, caller_sp, return_address: -8, saved },
        );
        if geometry.has_frame_pointer {
            self.emitter.begin_step(&"SAVE_FP");
            self.emitter.note(|_| PrologStep::SaveFramePointer);
            self.push(RBP);
        }
        for reg in integers {
            self.begin_saving(reg);
            self.push(reg);
        }
        self.allocate(geometry.allocated, geometry.locals, 16 * vectors.iter().count() as u32);
        if frame.has_pinvoke {
            self.emitter.begin_step(&"VZEROUPPER");
            self.emitter.note(|_| PrologStep::ClearUpperVectors);
            self.emit(VEX_Vzeroupper, &[]);
        }
        for (reg, offset) in geometry.vector_slots(vectors) {
            self.begin_saving(reg);
            let slot = memory(RSP, None, offset + geometry.total());
            self.emit(VEX_Vmovaps_xmmm128_xmm, &[slot, wide(reg)]);
        }
        if geometry.has_frame_pointer {
            self.set_frame_pointer();
        }
        self.zero_locals();
    }

    fn begin_saving(&mut self, reg: Reg) {
        let frame = self.emitter.frame;
        self.emitter.begin_step(&"SAVE_REG");
        self.emitter.note(|emitter| PrologStep::SaveRegisters {
            registers: vec![name(reg)],
            holders: emitter.holders(&[reg]),
            for_pinvoke: frame.has_pinvoke && reg.is_integer(),
        });
        if let Some(note) = SystemNote::of_saving(reg, frame.convention) {
            self.emitter.note(|_| note);
        }
    }

    fn set_frame_pointer(&mut self) {
        let distance = self.geometry.total() + self.geometry.frame_pointer;
        self.emitter.begin_step(&"SET_FP");
        if self.geometry.frame_pointer == SAVED_FRAME_POINTER {
            let reason = self.emitter.frame.frame_pointer;
            self.emitter.note(|_| PrologStep::SetFramePointer { register: "rbp", reason });
        } else {
            self.emitter.note(|_| SystemNote::LowFramePointer { distance: distance as u32 });
        }
        match distance {
            0 => self.copy(Ty::Long, RBP, RSP),
            _ => self.emit(Lea_r64_m, &[wide(RBP), memory(RSP, None, distance)]),
        }
    }

    /// Of the bytes, `saved` are for vector registers.
    fn allocate(&mut self, bytes: u32, locals: u32, saved: u32) {
        if bytes == 0 {
            return;
        }
        let outgoing = self.geometry.outgoing;
        self.emitter.begin_step(&"ALLOC_FRAME");
        if bytes == 8 {
            self.emitter.note(|_| PrologStep::AllocateByPush { for_local: locals + outgoing > 0 });
            return self.push(RAX);
        }
        if bytes >= PAGE {
            self.emitter.note(|_| PrologStep::ProbeLimit { bytes });
            self.emit(Lea_r64_m, &[wide(R11), memory(RSP, None, -(bytes as i32))]);
            self.emitter.note(|_| PrologStep::Probe);
            self.call_helper(Helper::StackProbe);
        }
        self.emitter.note(|_| match saved {
            0 => PrologStep::Allocate { bytes, locals, outgoing },
            _ => PrologStep::AllocateWithSaves { bytes, saved, locals, outgoing },
        });
        if outgoing > 0 && self.emitter.frame.convention.is_positional {
            self.emitter.note(|_| SystemNote::ShadowSpace);
        }
        if bytes >= PAGE {
            self.copy(Ty::Long, RSP, R11);
        } else {
            self.alu(&SUB, Ty::Long, wide(RSP), Arg::Imm(bytes as i32));
        }
    }

    fn zero_locals(&mut self) {
        let bytes = self.emitter.frame.zeroed_bytes;
        let Some(method) = self.emitter.frame.zeroing_method(ZeroingMethod::IntegerStores) else {
            return;
        };
        self.emitter.begin_step(&"ZERO_INIT");
        self.emitter.note(|emitter| emitter.zeroing_plan(method));
        let vector = self.emitter.frame.convention.spare_vector();
        self.zero(if method == ZeroingMethod::IntegerStores { RAX } else { vector });
        let (base, start) = self.geometry.locate(Place::Locals(0));
        let (half, whole) = (wide(vector), Arg::Reg(Register::YMM0 + u32::from(vector.number())));
        let mut done = 0;
        if method == ZeroingMethod::Loop {
            done = bytes - bytes % BYTES_PER_TURN;
            self.emitter.note(|_| ZeroingNote::LoopStart { bytes: done });
            self.constant(Ty::Long, RAX, -i64::from(done));
            let again = self.emitter.new_label();
            self.emitter.bind(again);
            for offset in (0..BYTES_PER_TURN).step_by(16) {
                self.emitter.note(|_| ZeroingNote::Store { locals: Vec::new(), bytes: 16 });
                self.emit(
                    VEX_Vmovdqu_xmmm128_xmm,
                    &[memory(base, Some((RAX, 1)), start + (done + offset) as i32), half],
                );
            }
            self.emitter.note(|_| ZeroingNote::LoopStep);
            self.alu(&ADD, Ty::Long, wide(RAX), Arg::Imm(BYTES_PER_TURN as i32));
            self.emitter.note(|_| ZeroingNote::LoopTest);
            self.emitter.jump(Cc::NotEqual as u32, again);
        }
        while done < bytes {
            let (size, code, source) = match bytes - done {
                _ if method == ZeroingMethod::IntegerStores => (8, Mov_rm64_r64, wide(RAX)),
                32.. => (32, VEX_Vmovdqu_ymmm256_ymm, whole),
                16.. => (16, VEX_Vmovdqu_xmmm128_xmm, half),
                _ => (8, VEX_Vmovq_xmmm64_xmm, half),
            };
            self.emitter.note(|emitter| emitter.zeroing_store(done..done + size));
            self.emit(code, &[memory(base, None, start + done as i32), source]);
            done += size;
        }
    }

    fn free(&mut self, bytes: u32) {
        if bytes > 0 {
            self.emitter.begin_step(&"FREE_FRAME");
            self.emitter.note(|_| EpilogStep::Free { bytes });
            self.alu(&ADD, Ty::Long, wide(RSP), Arg::Imm(bytes as i32));
        }
    }

    fn begin_restoring(&mut self, reg: Reg) {
        self.emitter.begin_step(&"RESTORE_REG");
        self.emitter.note(|_| EpilogStep::RestoreRegisters { registers: vec![name(reg)] });
    }

    pub(super) fn epilog(&mut self, results: RegSet, tail: Option<CallSite>) {
        let geometry = self.geometry;
        let (vectors, integers) = saved_registers(self.emitter.frame);
        let has_local_alloc = self.emitter.frame.has_local_alloc;
        for (reg, offset) in geometry.vector_slots(vectors) {
            let (base, offset) = if has_local_alloc {
                geometry.reach(offset)
            } else {
                (RSP, offset + geometry.total())
            };
            self.begin_restoring(reg);
            self.emit(VEX_Vmovaps_xmm_xmmm128, &[wide(reg), memory(base, None, offset)]);
        }
        if has_local_alloc {
            let (_, last_pushed) = geometry.reach(-8 - geometry.pushed as i32);
            self.emitter.begin_step(&"FREE_FRAME");
            self.emitter.note(|_| EpilogStep::FreeFromFramePointer);
            self.emit(Lea_r64_m, &[wide(RSP), memory(RBP, None, last_pushed)]);
        } else {
            self.free(geometry.allocated);
        }
        for reg in integers.iter() {
            self.begin_restoring(reg);
            self.pop(reg);
        }
        if geometry.has_frame_pointer {
            self.emitter.begin_step(&"RESTORE_FP");
            self.emitter.note(|_| EpilogStep::RestoreFramePointer);
            self.pop(RBP);
        }
        if let Some(site) = tail {
            self.emitter.begin_step(&"TAIL_JUMP");
            self.emitter.mark(Marks::TAIL_CALL);
            return self.transfer(site, Jmp_rm64);
        }
        self.emitter.begin_step(&"RET");
        self.emitter.note(|emitter| emitter.return_note(results));
        self.emit(Retnq, &[]);
    }

    pub(super) fn funclet_prolog(&mut self, clause: ClauseId, kind: RegionKind) {
        let bytes = self.geometry.funclet_bytes();
        let info = FrameInfo {
            code: 0..0,
            base: RSP,
            caller_sp: bytes as i32 + 8,
            return_address: -8,
            saved: Vec::new(),
        };
        self.emitter.begin_frame(Some((clause, kind)), info);
        self.emitter.note(|emitter| emitter.funclet_note(clause, kind));
        self.allocate(bytes, 0, 0);
    }

    pub(super) fn funclet_epilog(&mut self, clause: ClauseId, kind: RegionKind) {
        self.free(self.geometry.funclet_bytes());
        self.emitter.begin_step(&"RET");
        self.emitter.note(|emitter| HandlerNote::Return(emitter.funclet_kind(clause, kind)));
        self.emit(Retnq, &[]);
    }
}
