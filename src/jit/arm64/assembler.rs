//! Moves, constants and addresses: the operands that may take more than one instruction.

use rustc_hash::FxHashMap;

use super::encode::{self, Mode, ZR, float, integer, word};
use super::geometry::Geometry;
use super::relative;
use crate::jit::emit::{Data, Emitter, Fixup, Marks, Referent};
use crate::jit::frame::Place;
use crate::jit::ir::Ty;
use crate::jit::machine::{Address, Base, Inst, Operand, StepId};
use crate::listing::comment::{CommentKind, OperandNote, OperandStep};
use crate::target::convention::Reg;
use crate::target::convention::arm64::SP;
use crate::target::{RelocationKind, Symbol};

/// Holds an operand that does not fit its instruction.
pub(super) const VALUE_SCRATCH: Reg = Reg(16);
/// Holds an address, or an offset, that does not.
pub(super) const ADDRESS_SCRATCH: Reg = Reg(17);

/// No step takes more than eight instructions, so up to here `adr` reaches the whole method.
const MOST_NEAR_STEPS: usize = 30_000;

pub(super) struct Assembler<'e, 'g, 'a> {
    pub emitter: &'e mut Emitter<'g, 'a>,
    pub geometry: Geometry,
    /// The steps of the sequences in which every instruction is explained.
    sequences: FxHashMap<StepId, CommentKind>,
    /// The kind of the current step's sequence, if it is in one.
    pub sequence: Option<CommentKind>,
}

impl<'e, 'g, 'a> Assembler<'e, 'g, 'a> {
    pub fn new(emitter: &'e mut Emitter<'g, 'a>) -> Self {
        use CommentKind::*;
        let kinds = emitter.code.notes.iter().map(|(step, _, comment)| (*step, comment.kind()));
        let sequences =
            kinds.filter(|(_, kind)| matches!(kind, Prolog | Epilog | Zeroing | Pinvoke)).collect();
        Assembler { geometry: Geometry::of(emitter.frame), emitter, sequences, sequence: None }
    }

    pub fn next_inst(&mut self) -> Option<Inst> {
        let inst = *self.emitter.next_inst()?;
        self.sequence = self.sequences.get(&self.emitter.step()).copied();
        Some(inst)
    }

    pub fn emit(&mut self, word: u32) {
        self.emitter.instruction(&word.to_le_bytes());
    }

    /// The next instruction only serves another one. The step's own comments pass it by.
    pub fn aside(&mut self, step: OperandStep) {
        self.emitter.mark(Marks::SETUP);
        if let Some(kind) = self.sequence {
            self.emitter.note(|_| OperandNote { kind, step });
        }
    }

    pub fn copy(&mut self, ty: Ty, dst: Reg, src: Reg) {
        if dst == src {
            return;
        }
        self.emit(match (dst.is_vector(), src.is_vector(), ty.scalar_size()) {
            (false, false, _) if src == SP || dst == SP => word!(add XSP(dst), XSP(src), 0),
            (false, false, _) => integer!(ty; mov dst, src),
            (true, true, 16) => word!(mov V(dst).B16, V(src).B16),
            (true, true, _) => float!(ty; fmov dst, src),
            (true, false, 8) => word!(fmov D(dst), X(src)),
            (true, false, _) => word!(fmov S(dst), W(src)),
            (false, true, 8) => word!(fmov X(dst), D(src)),
            (false, true, _) => word!(fmov W(dst), S(src)),
        });
    }

    pub fn constant(&mut self, ty: Ty, dst: Reg, value: i64) {
        if dst.is_vector() {
            return self.float_constant(ty, dst, value as u64);
        }
        for (index, word) in encode::constant(ty, dst, value).into_iter().enumerate() {
            if index > 0 {
                self.aside(OperandStep::MoreBits);
            }
            self.emit(word);
        }
    }

    fn float_constant(&mut self, ty: Ty, dst: Reg, bits: u64) {
        if bits == 0 {
            return self.emit(word!(movi V(dst).B16, 0));
        }
        if let Some(word) = encode::float_immediate(ty, dst, bits) {
            return self.emit(word);
        }
        if self.is_huge() {
            self.scratch_constant(Ty::Long, VALUE_SCRATCH, bits as i64);
            return self.copy(ty, dst, VALUE_SCRATCH);
        }
        let item = if ty == Ty::Float { Data::Float(bits as u32) } else { Data::Double(bits) };
        let item = self.emitter.data(item);
        self.emitter.refer(0, item);
        self.emit(float!(ty; ldr dst; 0));
    }

    /// A constant that another instruction of the step will use.
    fn scratch_constant(&mut self, ty: Ty, dst: Reg, value: i64) {
        for (index, word) in encode::constant(ty, dst, value).into_iter().enumerate() {
            self.aside(if index > 0 {
                OperandStep::MoreBits
            } else {
                OperandStep::Constant(value)
            });
            self.emit(word);
        }
    }

    /// For an instruction that reads register 31 as zero.
    pub fn in_register(&mut self, ty: Ty, operand: Operand) -> Reg {
        match operand {
            Operand::Reg(value) if value.reg() == SP => {
                self.aside(OperandStep::StackPointer);
                self.copy(Ty::Long, VALUE_SCRATCH, SP);
            }
            Operand::Reg(value) => return value.reg(),
            Operand::Imm(0) => return ZR,
            Operand::Imm(value) => self.scratch_constant(ty, VALUE_SCRATCH, value.into()),
            Operand::Mem(_) => unreachable!("only loads and stores reach memory"),
            Operand::Shifted(..) => unreachable!("an instruction that takes one shifts it itself"),
        }
        VALUE_SCRATCH
    }

    /// The `movz` takes whatever was said about the next instruction.
    pub fn load_symbol(&mut self, dst: Reg, symbol: Symbol) {
        self.emitter.fix(Fixup::Symbol { at: 0, kind: RelocationKind::MoveWide48, symbol });
        self.emit(word!(movz X(dst), 0));
        for shift in [16, 32] {
            self.aside(OperandStep::MoreBits);
            self.emit(word!(movk X(dst), 0, LSL shift));
        }
    }

    fn is_huge(&self) -> bool {
        self.emitter.code.steps.len() > MOST_NEAR_STEPS
    }

    /// The address of a label or a data item.
    pub fn load_referent(&mut self, dst: Reg, target: Referent) {
        match relative::far_address(dst, 0).filter(|_| self.is_huge()) {
            Some(bytes) => {
                self.emitter.refer(relative::FAR_FIELD, target);
                self.emitter.instruction(&bytes);
            }
            None => {
                self.emitter.refer(0, target);
                self.emit(word!(adr X(dst), 0));
            }
        }
    }

    /// Gives the instruction that completes `dst = base + offset`. Either may be `sp`.
    pub fn displaced(&mut self, dst: Reg, base: Reg, offset: i32) -> u32 {
        encode::add_immediate(Ty::Long, dst, base, offset.into(), false).unwrap_or_else(|| {
            self.scratch_constant(Ty::Long, ADDRESS_SCRATCH, offset.unsigned_abs().into());
            match offset < 0 {
                true => word!(sub XSP(dst), XSP(base), X(ADDRESS_SCRATCH), UXTX 0),
                false => word!(add XSP(dst), XSP(base), X(ADDRESS_SCRATCH), UXTX 0),
            }
        })
    }

    /// A register that holds `base + offset`.
    fn displaced_base(&mut self, base: Reg, offset: i32) -> Reg {
        if offset == 0 {
            return base;
        }
        let word = self.displaced(ADDRESS_SCRATCH, base, offset);
        self.partial_address(word)
    }

    fn partial_address(&mut self, word: u32) -> Reg {
        self.aside(OperandStep::PartialAddress);
        self.emit(word);
        ADDRESS_SCRATCH
    }

    /// Leaves the index aside. `None` if the base has yet to be put in a register.
    pub fn base_and_offset(&self, address: Address) -> Option<(Reg, i32)> {
        let (base, start) = match address.base {
            Base::Reg(base) => (base.reg(), 0),
            Base::Slot(slot) => self.geometry.locate(self.emitter.frame.place(slot)),
            Base::Outgoing => self.geometry.locate(Place::Outgoing(0)),
            Base::Incoming => self.geometry.locate(Place::Incoming(0)),
            Base::Symbol(_) => return None,
            Base::Constant(_) => unreachable!("a constant is no memory operand here"),
        };
        Some((base, start + address.offset))
    }

    /// The base and the offset, and the index with its shift.
    fn resolve(&mut self, address: Address) -> (Reg, i32, Option<(Reg, u32)>) {
        if let Base::Symbol(symbol) = address.base {
            self.aside(OperandStep::Global);
            self.load_symbol(ADDRESS_SCRATCH, symbol);
        }
        let (base, offset) =
            self.base_and_offset(address).unwrap_or((ADDRESS_SCRATCH, address.offset));
        let index = address.index.map(|(index, scale)| (index.reg(), scale.trailing_zeros()));
        (base, offset, index)
    }

    pub fn load_address(&mut self, ty: Ty, dst: Reg, address: Address) {
        let word = match self.resolve(address) {
            (base, offset, None) => self.displaced(dst, base, offset),
            (base, offset, Some((index, shift))) => {
                let base = self.displaced_base(base, offset);
                word!(add X(dst), X(base), X(index), LSL shift)
            }
        };
        self.emitter.touches(&address, ty);
        self.emit(word);
    }

    /// For a next instruction that takes neither an offset nor an index.
    pub fn whole_address(&mut self, ty: Ty, address: Address) -> Reg {
        let (base, offset, index) = self.resolve(address);
        let mut base = self.displaced_base(base, offset);
        if let Some((index, shift)) = index {
            base =
                self.partial_address(word!(add X(ADDRESS_SCRATCH), X(base), X(index), LSL shift));
        }
        self.emitter.touches(&address, ty);
        base
    }

    /// For the next instruction, which reads or writes a `ty` there.
    pub fn mode(&mut self, ty: Ty, address: Address) -> Mode {
        let mode = match self.resolve(address) {
            (base, offset, None) => Mode::offset(ty, base, offset).unwrap_or_else(|| {
                self.scratch_constant(Ty::Long, ADDRESS_SCRATCH, offset.into());
                Mode::Indexed(base, ADDRESS_SCRATCH, 0)
            }),
            (base, offset, Some((index, shift)))
                if shift == 0 || 1 << shift == ty.scalar_size() =>
            {
                Mode::Indexed(self.displaced_base(base, offset), index, shift)
            }
            (base, offset, Some((index, shift))) => {
                let near = Mode::offset(ty, ADDRESS_SCRATCH, offset);
                let base = self.displaced_base(base, if near.is_some() { 0 } else { offset });
                let sum = word!(add X(ADDRESS_SCRATCH), X(base), X(index), LSL shift);
                let sum = self.partial_address(sum);
                near.unwrap_or(Mode::Scaled(sum, 0))
            }
        };
        self.emitter.touches(&address, ty);
        mode
    }

    pub fn load(&mut self, ty: Ty, dst: Reg, address: Address) {
        let mode = self.mode(ty, address);
        self.emit(encode::load(ty, dst, mode));
    }
}
