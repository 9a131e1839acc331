//! Encodes single instructions with iced, always choosing the shortest form.

use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, Register};

use super::common;
use super::frame::Geometry;
use crate::jit::emit::{Data, Emitter, Fixup, Marks, Referent};
use crate::jit::frame::Place;
use crate::jit::ir::Ty;
use crate::jit::machine::{Address, Base, Label, Operand};
use crate::target::convention::Reg;
use crate::target::convention::x64::RAX;
use crate::target::{Helper, RelocationKind, Symbol};

pub(super) struct Assembler<'e, 'g, 'a> {
    pub emitter: &'e mut Emitter<'g, 'a>,
    pub geometry: Geometry,
    encoder: Encoder,
    /// What the next instruction's rip-relative operand stands for.
    relative: Option<Relative>,
}

#[derive(Clone, Copy)]
pub(super) enum Relative {
    Symbol(Symbol),
    Local(Referent),
}

/// The part of a register that holds a `ty`.
pub(super) fn register(reg: Reg, ty: Ty) -> Register {
    let number = u32::from(reg.number());
    match ty.scalar_size() {
        _ if reg.is_vector() => Register::XMM0 + number,
        // iced numbers ah to bh between bl and spl.
        1 => Register::AL + if number < 4 { number } else { number + 4 },
        2 => Register::AX + number,
        4 => Register::EAX + number,
        _ => Register::RAX + number,
    }
}

/// One of an instruction's 32-bit and 64-bit forms, or its single and double ones.
pub(super) fn sized(ty: Ty, [narrow, wide]: [Code; 2]) -> Code {
    if ty.scalar_size() == 8 { wide } else { narrow }
}

/// The encodings of one of the classic two-operand instructions.
pub(super) struct Alu {
    register_first: [Code; 2],
    memory_first: [Code; 2],
    short_immediate: [Code; 2],
    immediate: [Code; 2],
    /// One byte shorter than `immediate`, for `eax` alone.
    accumulator: [Code; 2],
}

macro_rules! alu {
    ($($name:ident: $($narrow:ident $wide:ident),*;)*) => {$(
        pub(super) const $name: Alu = {
            let [register_first, memory_first, short_immediate, immediate, accumulator] = [$([Code::$narrow, Code::$wide]),*];
            Alu { register_first, memory_first, short_immediate, immediate, accumulator }
        };
    )*};
}

alu! {
    ADD: Add_r32_rm32 Add_r64_rm64, Add_rm32_r32 Add_rm64_r64, Add_rm32_imm8 Add_rm64_imm8,
        Add_rm32_imm32 Add_rm64_imm32, Add_EAX_imm32 Add_RAX_imm32;
    SUB: Sub_r32_rm32 Sub_r64_rm64, Sub_rm32_r32 Sub_rm64_r64, Sub_rm32_imm8 Sub_rm64_imm8,
        Sub_rm32_imm32 Sub_rm64_imm32, Sub_EAX_imm32 Sub_RAX_imm32;
    AND: And_r32_rm32 And_r64_rm64, And_rm32_r32 And_rm64_r64, And_rm32_imm8 And_rm64_imm8,
        And_rm32_imm32 And_rm64_imm32, And_EAX_imm32 And_RAX_imm32;
    OR: Or_r32_rm32 Or_r64_rm64, Or_rm32_r32 Or_rm64_r64, Or_rm32_imm8 Or_rm64_imm8,
        Or_rm32_imm32 Or_rm64_imm32, Or_EAX_imm32 Or_RAX_imm32;
    XOR: Xor_r32_rm32 Xor_r64_rm64, Xor_rm32_r32 Xor_rm64_r64, Xor_rm32_imm8 Xor_rm64_imm8,
        Xor_rm32_imm32 Xor_rm64_imm32, Xor_EAX_imm32 Xor_RAX_imm32;
    CMP: Cmp_r32_rm32 Cmp_r64_rm64, Cmp_rm32_r32 Cmp_rm64_r64, Cmp_rm32_imm8 Cmp_rm64_imm8,
        Cmp_rm32_imm32 Cmp_rm64_imm32, Cmp_EAX_imm32 Cmp_RAX_imm32;
    TEST: Test_rm32_r32 Test_rm64_r64, Test_rm32_r32 Test_rm64_r64, Test_rm32_imm32 Test_rm64_imm32,
        Test_rm32_imm32 Test_rm64_imm32, Test_EAX_imm32 Test_RAX_imm32;
}

/// An operand as iced takes it.
#[derive(Clone, Copy)]
pub(super) enum Arg {
    Reg(Register),
    Imm(i32),
    Mem(MemoryOperand),
}

pub(super) fn memory(base: Reg, index: Option<(Reg, u8)>, offset: i32) -> Arg {
    let (index, scale) =
        index.map_or((Register::None, 1), |(index, scale)| (register(index, Ty::Long), scale));
    // A displacement size of one lets the encoder choose between one byte and four.
    let size = u32::from(offset != 0);
    Arg::Mem(MemoryOperand::new(
        register(base, Ty::Long),
        index,
        scale.into(),
        offset.into(),
        size,
        false,
        Register::None,
    ))
}

fn build(code: Code, operands: &[Arg]) -> Result<Instruction, IcedError> {
    use Arg::*;
    match *operands {
        [] => Ok(Instruction::with(code)),
        [Reg(a)] => Instruction::with1(code, a),
        [Imm(a)] => Instruction::with1(code, a),
        [Mem(a)] => Instruction::with1(code, a),
        [Reg(a), Reg(b)] => Instruction::with2(code, a, b),
        [Reg(a), Imm(b)] => Instruction::with2(code, a, b),
        [Reg(a), Mem(b)] => Instruction::with2(code, a, b),
        [Mem(a), Reg(b)] => Instruction::with2(code, a, b),
        [Mem(a), Imm(b)] => Instruction::with2(code, a, b),
        [Reg(a), Reg(b), Reg(c)] => Instruction::with3(code, a, b, c),
        [Reg(a), Reg(b), Imm(c)] => Instruction::with3(code, a, b, c),
        [Reg(a), Reg(b), Mem(c)] => Instruction::with3(code, a, b, c),
        [Reg(a), Reg(b), Reg(c), Imm(d)] => Instruction::with4(code, a, b, c, d),
        _ => unreachable!("{code:?} has no form with these operands"),
    }
}

impl<'e, 'g, 'a> Assembler<'e, 'g, 'a> {
    pub fn new(emitter: &'e mut Emitter<'g, 'a>) -> Self {
        Assembler {
            geometry: Geometry::of(emitter.frame),
            emitter,
            encoder: Encoder::new(64),
            relative: None,
        }
    }

    pub fn emit(&mut self, code: Code, operands: &[Arg]) {
        self.encode(build(code, operands));
    }

    pub fn emit_locked(&mut self, code: Code, operands: &[Arg]) {
        self.encode(build(code, operands).map(|mut instruction| {
            instruction.set_has_lock_prefix(true);
            instruction
        }));
    }

    fn encode(&mut self, instruction: Result<Instruction, IcedError>) {
        let length = instruction.and_then(|instruction| self.encoder.encode(&instruction, 0));
        let length =
            length.unwrap_or_else(|error| panic!("an x64 instruction cannot be encoded: {error}"));
        let mut bytes = self.encoder.take_buffer();
        if let Some(relative) = self.relative.take() {
            let at = self.encoder.get_constant_offsets().displacement_offset();
            bytes[at..at + 4].fill(0);
            let (kind, at) =
                (RelocationKind::Relative32 { trailing: (length - at - 4) as u8 }, at as u8);
            match relative {
                Relative::Symbol(symbol) => self.emitter.fix(Fixup::Symbol { at, kind, symbol }),
                Relative::Local(target) => self.emitter.refer(at, target),
            }
        }
        self.emitter.instruction(&bytes);
        bytes.clear();
        self.encoder.set_buffer(bytes);
    }

    pub fn rip_relative(&mut self, target: Relative) -> Arg {
        self.relative = Some(target);
        Arg::Mem(MemoryOperand::with_base_displ(Register::RIP, 0))
    }

    pub fn data(&mut self, item: Data) -> Arg {
        let item = self.emitter.data(item);
        self.rip_relative(Relative::Local(item))
    }

    /// For the next instruction, which reads or writes a `ty` there.
    pub fn address(&mut self, address: Address, ty: Ty) -> Arg {
        self.emitter.touches(&address, ty);
        let (base, start) = match address.base {
            Base::Reg(base) => (base.reg(), 0),
            Base::Slot(slot) => self.geometry.locate(self.emitter.frame.place(slot)),
            Base::Outgoing => self.geometry.locate(Place::Outgoing(0)),
            Base::Incoming => self.geometry.locate(Place::Incoming(0)),
            Base::Symbol(symbol) => return self.rip_relative(Relative::Symbol(symbol)),
            Base::Constant(bits) if ty == Ty::Float => return self.data(Data::Float(bits as u32)),
            Base::Constant(bits) => return self.data(Data::Double(bits)),
        };
        memory(
            base,
            address.index.map(|(index, scale)| (index.reg(), scale)),
            start + address.offset,
        )
    }

    pub fn operand(&mut self, operand: Operand, ty: Ty) -> Arg {
        match operand {
            Operand::Reg(value) => Arg::Reg(register(value.reg(), ty)),
            Operand::Imm(value) => Arg::Imm(value),
            Operand::Mem(address) => self.address(address, ty),
            Operand::Shifted(..) => unreachable!("no instruction shifts its operand"),
        }
    }

    pub fn alu(&mut self, alu: &Alu, ty: Ty, first: Arg, second: Arg) {
        let is_accumulator = matches!(first, Arg::Reg(reg) if reg == register(RAX, ty));
        let codes = match (first, second) {
            (_, Arg::Imm(value))
                if i8::try_from(value).is_ok() && alu.short_immediate != alu.immediate =>
            {
                alu.short_immediate
            }
            (_, Arg::Imm(_)) if is_accumulator => alu.accumulator,
            (_, Arg::Imm(_)) => alu.immediate,
            (Arg::Mem(_), _) => alu.memory_first,
            _ => alu.register_first,
        };
        self.emit(sized(ty, codes), &[first, second]);
    }

    pub fn copy(&mut self, ty: Ty, dst: Reg, src: Reg) {
        if dst == src {
            return;
        }
        let code = match (dst.is_vector(), src.is_vector()) {
            (false, false) => {
                return self
                    .emitter
                    .instruction(common::copy(ty.scalar_size() == 8, dst, src).bytes());
            }
            // Only the first operand may be a high register in the two-byte VEX prefix.
            (true, true) if src.number() >= 8 && dst.number() < 8 => Code::VEX_Vmovaps_xmmm128_xmm,
            (true, true) => Code::VEX_Vmovaps_xmm_xmmm128,
            (true, false) => sized(ty, [Code::VEX_Vmovd_xmm_rm32, Code::VEX_Vmovq_xmm_rm64]),
            (false, true) => sized(ty, [Code::VEX_Vmovd_rm32_xmm, Code::VEX_Vmovq_rm64_xmm]),
        };
        let ty = ty.widened();
        self.emit(code, &[Arg::Reg(register(dst, ty)), Arg::Reg(register(src, ty))]);
    }

    /// A copy that only prepares for a two-address instruction.
    pub fn set_up(&mut self, ty: Ty, dst: Reg, src: Reg) {
        if dst != src {
            self.emitter.mark(Marks::SETUP);
            self.copy(ty, dst, src);
        }
    }

    pub fn zero(&mut self, reg: Reg) {
        let operand = Arg::Reg(register(reg, Ty::Int));
        match reg.is_vector() {
            true => self.emit(Code::VEX_Vxorps_xmm_xmm_xmmm128, &[operand; 3]),
            false => self.alu(&XOR, Ty::Int, operand, operand),
        }
    }

    /// Writing the lower half of a register clears the upper, so the 32-bit form serves widely.
    pub fn constant(&mut self, ty: Ty, dst: Reg, value: i64) {
        let wide = register(dst, Ty::Long);
        match i32::try_from(value) {
            Ok(0) => self.zero(dst),
            _ if !ty.is_wide() || u32::try_from(value).is_ok() => {
                self.emit(
                    Code::Mov_r32_imm32,
                    &[Arg::Reg(register(dst, Ty::Int)), Arg::Imm(value as i32)],
                );
            }
            Ok(value) => self.emit(Code::Mov_rm64_imm32, &[Arg::Reg(wide), Arg::Imm(value)]),
            Err(_) => self.encode(Instruction::with2(Code::Mov_r64_imm64, wide, value)),
        }
    }

    pub fn load_symbol(&mut self, dst: Reg, symbol: Symbol) {
        self.emitter.fix(Fixup::Symbol { at: 2, kind: RelocationKind::Absolute64, symbol });
        self.emitter.instruction(&common::load_absolute(dst));
    }

    pub fn push(&mut self, reg: Reg) {
        self.emitter.instruction(common::push(reg).bytes());
    }

    pub fn pop(&mut self, reg: Reg) {
        self.emitter.instruction(common::pop(reg).bytes());
    }

    pub fn call_helper(&mut self, helper: Helper) {
        let kind = RelocationKind::Relative32 { trailing: 0 };
        self.emitter.fix(Fixup::Symbol { at: 1, kind, symbol: Symbol::Helper(helper) });
        self.emitter.instruction(&common::CALL_RELATIVE);
    }

    pub fn call_cell(&mut self, symbol: Symbol) {
        let kind = RelocationKind::Relative32 { trailing: 0 };
        self.emitter.fix(Fixup::Symbol { at: 2, kind, symbol });
        self.emitter.instruction(&common::CALL_CELL);
    }

    pub fn call_label(&mut self, label: Label) {
        self.emitter.refer(1, Referent::Label(label));
        self.emitter.instruction(&common::CALL_RELATIVE);
    }
}
