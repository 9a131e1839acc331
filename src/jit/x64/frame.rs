//! x64 frames: prologs, epilogs and funclets.
//!
//! From high addresses to low: stack arguments, return address, saved `rbp` (where `rbp` points),
//! other saved registers, locals, padding, outgoing arguments (where `rsp` points).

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
use crate::listing::comment::{EpilogStep, HandlerNote, PrologStep, ZeroingMethod, ZeroingNote};
use crate::target::convention::x64::{R11, RAX, RBP, RSP};
use crate::target::convention::{Reg, RegSet};
use crate::target::{FrameInfo, Helper};

const BYTES_PER_TURN: u32 = 48;
/// Not used for arguments, so free in the prolog.
const ZERO_VECTOR: Reg = Reg::vector(8);

fn wide(reg: Reg) -> Arg {
    Arg::Reg(register(reg, Ty::Long))
}

fn name(reg: Reg) -> &'static str {
    register_name(register(reg, Ty::Long))
}

#[derive(Clone, Copy)]
pub(super) struct Geometry {
    has_frame_pointer: bool,
    /// The bytes of saved registers, `rbp` among them.
    pushed: u32,
    /// The bytes below them.
    allocated: u32,
    locals: u32,
    outgoing: u32,
}

impl Geometry {
    pub fn of(frame: &Frame) -> Geometry {
        let has_frame_pointer = frame.frame_pointer.is_some();
        let pushed = 8 * (frame.saved.iter().count() as u32 + u32::from(has_frame_pointer));
        let outgoing =
            frame.outgoing_bytes.next_multiple_of(if frame.has_local_alloc { 16 } else { 8 });
        let needed = frame.locals_bytes + outgoing;
        let must_align = frame.makes_calls || frame.has_local_alloc;
        let padding = if must_align { (8 + pushed + needed) % 16 } else { 0 };
        Geometry {
            has_frame_pointer,
            pushed,
            allocated: needed + padding,
            locals: frame.locals_bytes,
            outgoing,
        }
    }

    /// From `rsp` to the caller's stack pointer.
    fn total(&self) -> i32 {
        (self.allocated + self.pushed + 8) as i32
    }

    pub fn locate(&self, place: Place) -> (Reg, i32) {
        let from_caller = match place {
            Place::Outgoing(offset) => return (RSP, offset),
            Place::Incoming(offset) => offset,
            Place::Locals(offset) => offset - (8 + self.pushed + self.locals) as i32,
        };
        if self.has_frame_pointer {
            (RBP, from_caller + 16)
        } else {
            (RSP, from_caller + self.total())
        }
    }

    /// A funclet has no locals of its own, but makes calls as its method does.
    fn funclet_bytes(&self) -> u32 {
        self.outgoing.next_multiple_of(16) + 8
    }
}

impl Assembler<'_, '_, '_> {
    /// In the order in which they are pushed.
    fn saved_registers(&self) -> Vec<Reg> {
        let mut saved: Vec<_> = self.emitter.frame.saved.iter().collect();
        saved.reverse();
        saved
    }

    pub(super) fn prolog(&mut self) {
        let (frame, geometry, saved) = (self.emitter.frame, self.geometry, self.saved_registers());
        let pushes =
            geometry.has_frame_pointer.then_some(RBP).into_iter().chain(saved.iter().copied());
        let (base, caller_sp) =
            if frame.has_local_alloc { (RBP, 16) } else { (RSP, geometry.total()) };
        let slots = pushes.zip((2..).map(|slot| -8 * slot)).collect();
        self.emitter.begin_frame(
            None,
            FrameInfo { code: 0..0, base, caller_sp, return_address: -8, saved: slots },
        );
        if geometry.has_frame_pointer {
            self.emitter.begin_step(&"SAVE_FP");
            self.emitter.note(|_| PrologStep::SaveFramePointer);
            self.push(RBP);
        }
        for reg in saved {
            self.emitter.begin_step(&"SAVE_REG");
            self.emitter.note(|emitter| PrologStep::SaveRegisters {
                registers: vec![name(reg)],
                holders: emitter.holders(&[reg]),
                for_pinvoke: frame.has_pinvoke,
            });
            self.push(reg);
        }
        self.allocate(geometry.allocated, geometry.locals);
        if frame.has_pinvoke {
            self.emitter.begin_step(&"VZEROUPPER");
            self.emitter.note(|_| PrologStep::ClearUpperVectors);
            self.emit(VEX_Vzeroupper, &[]);
        }
        if geometry.has_frame_pointer {
            self.emitter.begin_step(&"SET_FP");
            self.emitter.note(|_| PrologStep::SetFramePointer {
                register: "rbp",
                reason: frame.frame_pointer,
            });
            match geometry.total() - 16 {
                0 => self.copy(Ty::Long, RBP, RSP),
                distance => self.emit(Lea_r64_m, &[wide(RBP), memory(RSP, None, distance)]),
            }
        }
        self.zero_locals();
    }

    fn allocate(&mut self, bytes: u32, locals: u32) {
        if bytes == 0 {
            return;
        }
        let outgoing = self.geometry.outgoing;
        let allocation = PrologStep::Allocate { bytes, locals, outgoing };
        self.emitter.begin_step(&"ALLOC_FRAME");
        if bytes == 8 {
            self.emitter.note(|_| PrologStep::AllocateByPush { for_local: locals + outgoing > 0 });
            self.push(RAX);
        } else if bytes < PAGE {
            self.emitter.note(|_| allocation);
            self.alu(&SUB, Ty::Long, wide(RSP), Arg::Imm(bytes as i32));
        } else {
            self.emitter.note(|_| PrologStep::ProbeLimit { bytes });
            self.emit(Lea_r64_m, &[wide(R11), memory(RSP, None, -(bytes as i32))]);
            self.emitter.note(|_| PrologStep::Probe);
            self.call_helper(Helper::StackProbe);
            self.emitter.note(|_| allocation);
            self.copy(Ty::Long, RSP, R11);
        }
    }

    fn zero_locals(&mut self) {
        let bytes = self.emitter.frame.zeroed_bytes;
        let Some(method) = self.emitter.frame.zeroing_method(ZeroingMethod::IntegerStores) else {
            return;
        };
        self.emitter.begin_step(&"ZERO_INIT");
        self.emitter.note(|emitter| emitter.zeroing_plan(method));
        self.zero(if method == ZeroingMethod::IntegerStores { RAX } else { ZERO_VECTOR });
        let (base, start) = self.geometry.locate(Place::Locals(0));
        let (half, whole) = (Arg::Reg(register(ZERO_VECTOR, Ty::Simd16)), Arg::Reg(Register::YMM8));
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

    pub(super) fn epilog(&mut self, results: RegSet, tail: Option<CallSite>) {
        let geometry = self.geometry;
        if self.emitter.frame.has_local_alloc {
            self.emitter.begin_step(&"FREE_FRAME");
            self.emitter.note(|_| EpilogStep::FreeFromFramePointer);
            self.emit(Lea_r64_m, &[wide(RSP), memory(RBP, None, 8 - geometry.pushed as i32)]);
        } else {
            self.free(geometry.allocated);
        }
        for reg in self.emitter.frame.saved.iter() {
            self.emitter.begin_step(&"RESTORE_REG");
            self.emitter.note(|_| EpilogStep::RestoreRegisters { registers: vec![name(reg)] });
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
        self.emitter.note(|emitter| emitter.return_note(&super::X64, results));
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
        self.allocate(bytes, 0);
    }

    pub(super) fn funclet_epilog(&mut self, clause: ClauseId, kind: RegionKind) {
        self.free(self.geometry.funclet_bytes());
        self.emitter.begin_step(&"RET");
        self.emitter.note(|emitter| HandlerNote::Return(emitter.funclet_kind(clause, kind)));
        self.emit(Retnq, &[]);
    }
}
