//! Moves, the stack, strings, atomics and control.

use smallvec::smallvec;

use super::{RAX, RBP, RCX, RDI, RDX, RSI, RSP, Rule, X64};
use crate::asm::build::{self, comparison, constant, equal, flags, load, select, unary};
use crate::asm::{Anchor, Carry, Condition, Effect, Effects, Expr, Flags, Op, Operand, Ordering};

/// The mnemonics that end in each condition.
macro_rules! conditional {
    ($stem:literal) => {
        concat!($stem, "(|n)(e|z|l|le|g|ge|b|c|be|a|ae|s|o|p) ", $stem, "(pe|po)")
    };
}

pub(super) const RULES: &[(&str, Rule)] = &[
    ("mov movabs movnti", |it| it.takes(2)?.gives(it.read(1, it.width()?)?)),
    ("movzx", |it| it.widen(it.integer_size(1)?, false)),
    ("movsx", |it| it.widen(it.integer_size(1)?, true)),
    ("movsxd", |it| it.widen(4, true)),
    ("movbe", |it| it.takes(2)?.gives(unary(Op::ReverseBytes, it.read(1, it.width()?)?))),
    ("cwde", |it| it.widen_accumulator(2)),
    ("cdqe", |it| it.widen_accumulator(4)),
    ("cdq", |it| it.spread_sign(4)),
    ("cqo", |it| it.spread_sign(8)),
    ("lea", |it| it.load_address()),
    (conditional!("cmov"), |it| {
        let bytes = it.takes(2)?.width()?;
        it.gives(select(it.condition("cmov")?, it.read(1, bytes)?, it.read(0, bytes)?))
    }),
    (conditional!("set"), |it| {
        // RyuJIT may print a wider register than the byte that is written.
        let truth = it.takes(1)?.condition("set")?;
        match it.register(0) {
            Some(register) => Some(smallvec![Effect::Set(it.fixed(register.id, 1), truth)]),
            None => it.gives(truth),
        }
    }),
    ("push", |it| it.push()),
    ("pop", |it| it.pop()),
    ("leave", |it| it.leave()),
    ("movs(b|w|q)", |it| it.string()),
    ("stos(b|w|d|q)", |it| it.string()),
    ("xchg", |it| it.exchange()),
    ("xadd", |it| it.exchange_and_add()),
    ("cmpxchg", |it| it.compare_and_exchange()),
    ("lock", |_| Some(smallvec![Effect::Order(Ordering::Atomic)])),
    ("mfence", |_| Some(smallvec![Effect::Order(Ordering::Full)])),
    ("lfence", |_| Some(smallvec![Effect::Order(Ordering::Acquire)])),
    ("sfence", |_| Some(smallvec![Effect::Order(Ordering::Release)])),
    ("prefetch(t0|t1|t2|nta|w)", |it| {
        Some(smallvec![Effect::Touch { address: it.address(it.memory(0)?), may_fault: false }])
    }),
    (conditional!("j"), |it| Some(smallvec![Effect::Test(it.condition("j")?)])),
    ("call jmp tail.jmp rex.jmp", |it| it.transfer()),
    ("ret int3 ud2 nop align vzeroupper pause endbr64", |_| Some(Effects::new())),
];

impl X64<'_> {
    fn condition(self, stem: &str) -> Option<Expr> {
        Condition::of_x64(self.mnemonic.strip_prefix(stem)?).map(Expr::Condition)
    }

    fn widen(self, from: u8, signed: bool) -> Option<Effects> {
        self.takes(2)?.gives(self.read(1, from)?.extend(self.integer_size(0)?, signed))
    }

    fn widen_accumulator(self, from: u8) -> Option<Effects> {
        let value = self.read_fixed(RAX, from).extend(2 * from, true);
        Some(smallvec![Effect::Set(self.fixed(RAX, 2 * from), value)])
    }

    fn spread_sign(self, bytes: u8) -> Option<Effects> {
        let sign =
            self.read_fixed(RAX, bytes).shifted(Op::ShiftRight { signed: true }, 8 * bytes - 1);
        Some(smallvec![Effect::Set(self.fixed(RDX, bytes), sign)])
    }

    fn load_address(self) -> Option<Effects> {
        let bytes = self.takes(2)?.integer_size(0)?;
        match &self.operands[1] {
            Operand::Memory(memory) => self.gives(build::address(self.isa, memory, bytes)),
            _ => self.gives(self.read(1, bytes)?),
        }
    }

    fn push(self) -> Option<Effects> {
        let bytes = self.pointer_bytes();
        let address = self.read_fixed(RSP, bytes).offset(-i64::from(bytes));
        let store =
            Effect::Store { address: address.clone(), value: self.takes(1)?.read(0, bytes)? };
        Some(smallvec![store, Effect::Set(self.fixed(RSP, bytes), address)])
    }

    fn pop(self) -> Option<Effects> {
        let bytes = self.pointer_bytes();
        let register = self.takes(1)?.register(0).filter(|register| register.id != RSP)?;
        let top = self.read_fixed(RSP, bytes);
        Some(smallvec![
            Effect::Set(register, load(bytes, top.clone())),
            Effect::Set(self.fixed(RSP, bytes), top.offset(bytes.into())),
        ])
    }

    fn leave(self) -> Option<Effects> {
        let bytes = self.pointer_bytes();
        let frame = self.read_fixed(RBP, bytes);
        Some(smallvec![
            Effect::Set(self.fixed(RBP, bytes), load(bytes, frame.clone())),
            Effect::Set(self.fixed(RSP, bytes), frame.offset(bytes.into())),
        ])
    }

    /// `movs` and `stos`, which step upward: the calling conventions keep the direction flag clear.
    pub(super) fn string(self) -> Option<Effects> {
        let pointer = self.pointer_bytes();
        let element: u8 = 1 << "bwdq".find(self.mnemonic.chars().last()?)?;
        let is_copy = self.mnemonic.starts_with("movs");
        let is_repeated = self.prefix == "rep";
        let to = self.read_fixed(RDI, pointer);
        let from = self.read_fixed(RSI, pointer);
        let count = self.read_fixed(RCX, pointer);
        let bytes = match element {
            _ if !is_repeated => constant(pointer, element.into()),
            1 => count.clone(),
            _ => count.clone() * constant(pointer, element.into()),
        };
        let value =
            if is_copy { load(element, from.clone()) } else { self.read_fixed(RAX, element) };

        let mut effects: Effects = smallvec![if !is_repeated {
            Effect::Store { address: to.clone(), value }
        } else if is_copy {
            Effect::Copy { to: to.clone(), from: from.clone(), bytes: bytes.clone() }
        } else {
            Effect::Fill { to: to.clone(), value, count }
        }];
        effects.push(Effect::Set(self.fixed(RDI, pointer), to + bytes.clone()));
        if is_copy {
            effects.push(Effect::Set(self.fixed(RSI, pointer), from + bytes));
        }
        if is_repeated {
            effects.push(Effect::Set(self.fixed(RCX, pointer), constant(pointer, 0)));
        }
        Some(effects)
    }

    fn exchange(self) -> Option<Effects> {
        let bytes = self.takes(2)?.width()?;
        // Disassemblers print the nop of two bytes as `xchg ax,ax`.
        if bytes == 2 && self.are_same(0, 1) {
            return Some(smallvec![]);
        }
        let mut effects: Effects =
            smallvec![self.write(0, self.read(1, bytes)?)?, self.write(1, self.read(0, bytes)?)?];
        if self.memory(0).or(self.memory(1)).is_some() {
            effects.push(Effect::Order(Ordering::Atomic));
        }
        Some(effects)
    }

    fn exchange_and_add(self) -> Option<Effects> {
        let bytes = self.takes(2)?.width().filter(|_| !self.are_same(0, 1))?;
        let old = self.read(0, bytes)?;
        let addend = self.read(1, bytes)?;
        Some(smallvec![
            self.write(0, old.clone() + addend.clone())?,
            self.write(1, old.clone())?,
            flags(Flags::Add(Carry::Below), [old, addend, Expr::Result]),
        ])
    }

    fn compare_and_exchange(self) -> Option<Effects> {
        self.takes(2)?.memory(0)?;
        let bytes = self.width()?;
        let old = self.read(0, bytes)?;
        let expected = self.read_fixed(RAX, bytes);
        let new = select(equal(old.clone(), expected.clone()), self.read(1, bytes)?, old.clone());
        Some(smallvec![
            self.write(0, new)?,
            Effect::Set(self.fixed(RAX, bytes), old.clone()),
            comparison(expected, old),
        ])
    }

    fn transfer(self) -> Option<Effects> {
        let is_computed = match self.operands.first() {
            Some(Operand::Memory(memory)) => !matches!(memory.anchor, Anchor::Cell(_)),
            Some(Operand::Register(_) | Operand::Immediate(_)) => true,
            _ => false,
        };
        if !is_computed {
            return Some(Effects::new());
        }
        Some(smallvec![Effect::Target(self.read(0, self.pointer_bytes())?)])
    }
}
