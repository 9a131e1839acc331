//! What the instructions of x64 and x86 do.

mod fallback;
mod float;
mod integer;
mod lanes;
mod masks;
mod moves;
mod shuffles;
mod vector;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::build::{self, constant, load, unknown};
use super::{
    Effect, Effects, Expr, Instruction, Memory, Operand, Ordering, Register, parse, table,
};
use crate::target::Isa;
use crate::target::convention::Reg;

const RAX: Reg = Reg(0);
const RCX: Reg = Reg(1);
const RDX: Reg = Reg(2);
const RBX: Reg = Reg(3);
const RSP: Reg = Reg(4);
const RBP: Reg = Reg(5);
const RSI: Reg = Reg(6);
const RDI: Reg = Reg(7);

/// Gives `None` for operands that it does not expect.
type Rule = fn(X64) -> Option<Effects>;

pub(super) static RULES: LazyLock<FxHashMap<String, Rule>> = LazyLock::new(|| {
    table::by_mnemonic(&[
        integer::RULES,
        moves::RULES,
        float::RULES,
        vector::RULES,
        masks::RULES,
        shuffles::RULES,
    ])
});

pub(super) fn effects(isa: Isa, instruction: &Instruction) -> Effects {
    let mut it =
        X64 { isa, mnemonic: &instruction.mnemonic, operands: &instruction.operands, prefix: "" };
    if let (true, [Operand::Keyword(prefixed), rest @ ..]) =
        (parse::is_prefix(it.mnemonic), it.operands)
    {
        it = X64 { isa, mnemonic: prefixed, operands: rest, prefix: it.mnemonic };
    }
    let modelled = RULES.get(it.mnemonic).and_then(|rule| rule(it));
    let modelled = modelled.filter(|effects| effects.iter().all(Effect::is_well_sized));
    let mut effects = modelled.unwrap_or_else(|| it.fallback());
    if it.prefix == "lock" {
        effects.push(Effect::Order(Ordering::Atomic));
    }
    effects
}

/// The instruction that is being modelled.
#[derive(Clone, Copy)]
pub(super) struct X64<'a> {
    isa: Isa,
    prefix: &'a str,
    mnemonic: &'a str,
    operands: &'a [Operand],
}

impl<'a> X64<'a> {
    fn pointer_bytes(self) -> u8 {
        if self.isa == Isa::X86 { 4 } else { 8 }
    }

    fn takes(self, count: usize) -> Option<Self> {
        (self.operands.len() == count).then_some(self)
    }

    fn fixed(self, id: Reg, bytes: u8) -> Register {
        Register::of(self.isa, id, bytes)
    }

    fn read_fixed(self, id: Reg, bytes: u8) -> Expr {
        Expr::Register(self.fixed(id, bytes))
    }

    fn register(self, position: usize) -> Option<Register> {
        self.operands.get(position)?.register()
    }

    fn memory(self, position: usize) -> Option<&'a Memory> {
        match self.operands.get(position)? {
            Operand::Memory(memory) => Some(memory),
            _ => None,
        }
    }

    fn immediate(self, position: usize) -> Option<i64> {
        match self.operands.get(position)? {
            Operand::Immediate(value) => Some(*value),
            _ => None,
        }
    }

    fn address(self, memory: &Memory) -> Expr {
        build::address(self.isa, memory, self.pointer_bytes())
    }

    /// Whether two operands are one register.
    fn are_same(self, first: usize, second: usize) -> bool {
        self.register(first).is_some() && self.register(first) == self.register(second)
    }

    /// An operand's size, if it shows one.
    fn size(self, position: usize) -> Option<u8> {
        match self.operands.get(position)? {
            Operand::Memory(memory) => memory.bytes,
            operand => Some(operand.register()?.bytes),
        }
    }

    /// The same for an integer. On x86 `gword` and `bword`, which are parsed as eight bytes, are four.
    fn integer_size(self, position: usize) -> Option<u8> {
        match self.size(position)? {
            8 => Some(self.pointer_bytes()),
            bytes => Some(bytes).filter(|&bytes| bytes < 8),
        }
    }

    /// The size that an integer instruction works in. Some printers give it only by a register.
    fn width(self) -> Option<u8> {
        let are_integers =
            self.operands.iter().filter_map(Operand::register).all(|it| it.id.is_integer());
        self.integer_size(0).or(self.integer_size(1)).filter(|_| are_integers)
    }

    /// The low `bytes` of a register operand.
    fn narrowed(self, register: Register, bytes: u8) -> Option<Register> {
        (bytes <= register.bytes).then(|| self.fixed(register.id, bytes))
    }

    /// An operand's low `bytes`. The size of a memory operand is the instruction's to say, as RyuJIT
    /// often prints that of the register beside it.
    fn read(self, position: usize, bytes: u8) -> Option<Expr> {
        Some(match self.operands.get(position)? {
            Operand::Register(register) => Expr::Register(self.narrowed(*register, bytes)?),
            Operand::Immediate(value) if bytes <= 8 => constant(bytes, *value),
            Operand::Memory(memory) if memory.broadcast.is_none() => {
                load(bytes, self.address(memory))
            }
            Operand::Label(label) => Expr::Label(*label),
            Operand::Symbol(_) => unknown(bytes),
            _ => return None,
        })
    }

    /// Gives a value to an operand that has no mask.
    fn write(self, position: usize, value: Expr) -> Option<Effect> {
        match self.operands.get(position)? {
            Operand::Register(register) if register.id.is_integer() => {
                Some(Effect::Set(*register, value))
            }
            Operand::Register(register) => {
                Some(Effect::Set(self.narrowed(*register, value.size())?, value))
            }
            Operand::Memory(memory) if memory.mask.is_none() => {
                Some(Effect::Store { address: self.address(memory), value })
            }
            _ => None,
        }
    }

    /// The effects of an instruction that only writes its first operand.
    fn gives(self, value: Expr) -> Option<Effects> {
        Some(smallvec::smallvec![self.write(0, value)?])
    }

    /// The same for one that sets the flags too.
    fn gives_with(self, value: Expr, flags: Effect) -> Option<Effects> {
        Some(smallvec::smallvec![self.write(0, value)?, flags])
    }

    /// The position of the first of `count` sources of a vector or float operation. In the older
    /// encoding that is the destination. RyuJIT prints some of the newer that way too.
    fn first_source(self, count: usize) -> Option<usize> {
        let first = self.operands.len().checked_sub(count)?;
        (first <= usize::from(self.mnemonic.starts_with('v'))).then_some(first)
    }
}
