//! Loads, stores, atomics and barriers.

use smallvec::smallvec;

use super::{Arm64, Rule};
use crate::asm::build::{address, constant, equal, load, select, unknown};
use crate::asm::{Effect, Effects, Expr, Memory, Operand, Ordering};
use crate::target::Isa;

pub(super) const RULES: &[(&str, Rule)] = &[
    ("ld(r|ur|xr)(|b|h)", |it| it.load(1, it.access_bytes(0)?, false)),
    ("ld(r|ur)s(b|h|w)", |it| it.load(1, it.access_bytes(0)?, true)),
    ("ld(ar|apr|apur|axr)(|b|h)", |it| {
        ordered(it.load(1, it.access_bytes(0)?, false), Ordering::Acquire)
    }),
    ("ldp ldnp", |it| it.load(2, it.size(0)?, false)),
    ("ldpsw", |it| it.load(2, 4, true)),
    ("st(r|ur)(|b|h)", |it| it.store(1, it.access_bytes(0)?)),
    ("stl(r|ur)(|b|h)", |it| ordered(it.store(1, it.access_bytes(0)?), Ordering::Release)),
    ("stp stnp", |it| it.store(2, it.size(0)?)),
    ("stxr(|b|h)", |it| it.store_exclusive()),
    ("stlxr(|b|h)", |it| ordered(it.store_exclusive(), Ordering::Release)),
    ("swp(|a|l|al)(|b|h)", |it| it.atomic(|_, operand| operand)),
    ("ldadd(|a|l|al)(|b|h) stadd(|l)(|b|h)", |it| it.atomic(|old, operand| old + operand)),
    ("ldset(|a|l|al)(|b|h)", |it| it.atomic(|old, operand| old | operand)),
    ("ldclr(|a|l|al)(|b|h)", |it| it.atomic(|old, operand| old & !operand)),
    ("cas(|a|l|al)(|b|h)", |it| it.compare_and_swap()),
    ("dmb dsb", |it| {
        let is_of_loads = matches!(it.operands, [Operand::Keyword(kind)] if kind.ends_with("ld"));
        Some(smallvec![Effect::Order(if is_of_loads { Ordering::Acquire } else { Ordering::Full })])
    }),
    ("prfm", |it| Some(smallvec![Effect::Touch { address: it.access(1)?.0, may_fault: false }])),
    ("dc", |it| match it.operands {
        [Operand::Keyword(kind), _] if &**kind == "zva" => it.zero_block(1),
        _ => None,
    }),
    ("dczva", |it| it.zero_block(0)),
];

fn ordered(effects: Option<Effects>, ordering: Ordering) -> Option<Effects> {
    let mut effects = effects?;
    effects.push(Effect::Order(ordering));
    Some(effects)
}

impl<'a> Arm64<'a> {
    /// With its position.
    pub(super) fn memory(self) -> Option<(usize, &'a Memory)> {
        self.operands.iter().enumerate().find_map(|(position, operand)| match operand {
            Operand::Memory(memory) => Some((position, memory)),
            _ => None,
        })
    }

    /// By the mnemonic's last letter, or else by a register.
    fn access_bytes(self, position: usize) -> Option<u8> {
        match self.mnemonic.chars().last()? {
            'b' => Some(1),
            'h' => Some(2),
            'w' => Some(4),
            _ => self.size(position),
        }
    }

    /// The address that the last operands give, and the change to its base.
    pub(super) fn access(self, position: usize) -> Option<(Expr, Option<Effect>)> {
        let (memory, after) = match self.operands.get(position..)? {
            [Operand::Memory(memory), after @ ..] => (memory, after),
            [_] => return Some((self.read(position, 8)?, None)),
            _ => return None,
        };
        let place = address(Isa::Arm64, memory, 8);
        let moved = match after {
            [] if memory.writes_back => place.clone(),
            [] => return Some((place, None)),
            [_] => place.clone() + self.read(position + 1, 8)?,
            _ => return None,
        };
        Some((place, Some(Effect::Set(memory.base?, moved))))
    }

    fn load(self, count: usize, bytes: u8, signed: bool) -> Option<Effects> {
        let (address, write_back) = self.access(count)?;
        let mut effects = Effects::new();
        for position in 0..count {
            let value = load(bytes, address.clone().offset(position as i64 * i64::from(bytes)));
            effects.extend(self.write(position, value.extend(self.size(position)?, signed))?);
        }
        if effects.is_empty() {
            effects.push(Effect::Touch { address, may_fault: true });
        }
        effects.extend(write_back);
        Some(effects)
    }

    fn store(self, count: usize, bytes: u8) -> Option<Effects> {
        let (address, write_back) = self.access(count)?;
        let mut effects = Effects::new();
        for position in 0..count {
            let address = address.clone().offset(position as i64 * i64::from(bytes));
            effects.push(Effect::Store { address, value: self.read(position, bytes)? });
        }
        effects.extend(write_back);
        Some(effects)
    }

    /// RyuJIT uses it only on processors whose block has 64 bytes.
    fn zero_block(self, position: usize) -> Option<Effects> {
        let to = self.read(position, 8)? & constant(8, -64);
        Some(smallvec![Effect::Fill { to, value: constant(1, 0), count: constant(8, 64) }])
    }

    /// As if it succeeds. Code that finds from the status that it did not tries again.
    fn store_exclusive(self) -> Option<Effects> {
        let value = self.read(1, self.access_bytes(1)?)?;
        let mut effects: Effects = smallvec![Effect::Store { address: self.access(2)?.0, value }];
        effects.extend(self.gives(unknown(self.size(0)?))?);
        Some(effects)
    }

    fn atomic(self, combine: fn(Expr, Expr) -> Expr) -> Option<Effects> {
        let keeps_old = !self.mnemonic.starts_with("st");
        let bytes = self.access_bytes(0)?;
        let (address, _) = self.access(1 + usize::from(keeps_old))?;
        let old = load(bytes, address.clone());
        let value = combine(old.clone(), self.read(0, bytes)?);
        let mut effects: Effects = smallvec![Effect::Store { address, value }];
        if keeps_old {
            effects.extend(self.write(1, old.extend(self.size(1)?, false))?);
        }
        ordered(Some(effects), Ordering::Atomic)
    }

    fn compare_and_swap(self) -> Option<Effects> {
        let bytes = self.access_bytes(0)?;
        let (address, _) = self.access(2)?;
        let old = load(bytes, address.clone());
        let is_expected = equal(old.clone(), self.read(0, bytes)?);
        let value = select(is_expected, self.read(1, bytes)?, old.clone());
        let mut effects: Effects = smallvec![Effect::Store { address, value }];
        effects.extend(self.gives(old.extend(self.size(0)?, false))?);
        ordered(Some(effects), Ordering::Atomic)
    }
}
