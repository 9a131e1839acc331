//! Applies effects to a state.

use super::intrinsics;
use super::state::{self, FLAGS, INTEGERS, MEMORY, MEMORY_ADDRESS, SIGNAL, SIZE, TAKEN, word};
use crate::asm::Condition::{self, *};
use crate::asm::evaluate::float;
use crate::asm::flags::holds_on_arm64;
use crate::asm::{Effect, Expr, Op, Relation};
use crate::target::Isa;

const CONDITIONS: [Condition; 16] = [
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
    Negative,
    NotNegative,
    Overflow,
    NoOverflow,
    Parity,
    NoParity,
];

#[derive(Debug, thiserror::Error)]
pub enum Difference {
    #[error("signal {0}")]
    Signal(u64),
    #[error("at offset {offset} the model has {model:#x} and the processor {actual:#x}")]
    Bytes { offset: usize, model: u64, actual: u64 },
    #[error("{0:?} is not as modelled")]
    Condition(Condition),
}

pub struct Model {
    isa: Isa,
    state: Vec<u8>,
    /// The bytes of the state of which the model says nothing.
    unknown: Vec<std::ops::Range<usize>>,
    /// Where floats were computed, with the size of each. One NaN is as good as another there.
    floats: Vec<(std::ops::Range<usize>, u8)>,
    conditions: [Option<bool>; 16],
    /// Whether each instruction's main effect had a value.
    pub has_value: bool,
}

/// What [`Expr::Result`] and [`Expr::Input`] stand for.
#[derive(Default)]
struct Scope {
    result: Option<Vec<u8>>,
    inputs: Vec<Vec<u8>>,
}

pub fn bits(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    let count = bytes.len().min(8);
    word[..count].copy_from_slice(&bytes[..count]);
    u64::from_le_bytes(word)
}

fn holds(isa: Isa, condition: Condition, flags: u64) -> Option<bool> {
    if isa == Isa::Arm64 {
        return holds_on_arm64(condition, (flags >> 28) as u8);
    }
    let bit = |number: u8| (flags >> number & 1) as u8;
    match condition {
        Parity => Some(bit(2) == 1),
        NoParity => Some(bit(2) == 0),
        // The two differ only in the sense of the carry.
        _ => holds_on_arm64(condition, bit(7) << 3 | bit(6) << 2 | (1 - bit(0)) << 1 | bit(11)),
    }
}

/// The size of the floats that an expression's arithmetic makes.
fn computed_float(expr: &Expr) -> Option<u8> {
    let Expr::Apply { op, bytes, operands } = expr else { return None };
    match op {
        Op::Float(_) | Op::ResizeFloat => Some(*bytes),
        Op::Intrinsic(it) if it.result_lane().is_float() => Some(it.result_lane().bytes),
        _ => operands.iter().find_map(computed_float),
    }
}

impl Model {
    pub fn new(isa: Isa, state: &[u8]) -> Model {
        let flags = word(state, FLAGS);
        let conditions = CONDITIONS.map(|condition| holds(isa, condition, flags));
        Model {
            isa,
            state: state.to_vec(),
            unknown: Vec::new(),
            floats: Vec::new(),
            conditions,
            has_value: true,
        }
    }

    pub fn step(&mut self, effects: &[Effect]) {
        let mut scope = Scope::default();
        let mut writes = Vec::new();
        let mut conditions = self.conditions;
        for effect in effects {
            let value = |expr| self.value(expr, &scope);
            let number = |expr| bits(&value(expr).expect("a count has a value")) as usize;
            match effect {
                Effect::Set(register, expr) => {
                    let start = state::offset_of(register.id);
                    let end = start + if register.id.is_vector() { 64 } else { 8 };
                    let mut new = value(expr);
                    let result = new.clone();
                    if let Some(new) =
                        new.as_mut().filter(|_| register.id.is_integer() && register.bytes == 4)
                    {
                        new.resize(8, 0);
                    }
                    writes.push((start..end, new, computed_float(expr)));
                    scope.result = scope.result.or(result.filter(|_| writes.len() == 1));
                }
                Effect::Store { address, value: expr } => {
                    let start = self.place(address, &scope).expect("an address has a value");
                    let new = value(expr);
                    let end = SIZE.min(start + usize::from(expr.size()));
                    writes.push((start..end, new.clone(), computed_float(expr)));
                    scope.result = scope.result.or(new.filter(|_| writes.len() == 1));
                }
                Effect::Copy { to, from, bytes } => {
                    let to = self.place(to, &scope).unwrap();
                    let from = self.place(from, &scope).unwrap();
                    writes.push((to..to + number(bytes), self.read(from, number(bytes)), None));
                }
                Effect::Fill { to, value: element, count } => {
                    let to = self.place(to, &scope).unwrap();
                    let new = value(element).unwrap().repeat(number(count));
                    writes.push((to..to + new.len(), Some(new), None));
                }
                Effect::Test(truth) => writes.push((TAKEN..TAKEN + 1, value(truth), None)),
                Effect::Flags(flags, inputs) => {
                    let inputs: Option<Vec<_>> = inputs.iter().map(value).collect();
                    let inputs = Scope { result: None, inputs: inputs.unwrap_or_default() };
                    conditions = CONDITIONS.map(|condition| {
                        let meaning =
                            flags.condition(condition, inputs.inputs.first()?.len() as u8)?;
                        Some(self.value(&meaning, &inputs).expect("a condition has a value") == [1])
                    });
                }
                Effect::Touch { address, .. } => assert!(self.place(address, &scope).is_some()),
                Effect::Target(_) | Effect::Order(_) => {}
            }
        }
        self.conditions = conditions;
        self.has_value &= writes.first().is_none_or(|(_, value, _)| value.is_some());
        for (place, value, float) in writes {
            let value = value.unwrap_or_default();
            let end = place.start + value.len();
            self.state[place.start..end].copy_from_slice(&value);
            self.unknown.retain(|range| range.start < place.start || range.end > place.end);
            self.unknown.extend((end < place.end).then_some(end..place.end));
            self.floats.extend(float.map(|bytes| (place.start..end, bytes)));
        }
    }

    pub fn compare(&mut self, actual: &[u8]) -> Result<(), Difference> {
        match word(actual, SIGNAL) {
            0 => {}
            signal if signal == libc::SIGFPE as u64 && !self.has_value => return Ok(()),
            signal => return Err(Difference::Signal(signal)),
        }
        for range in self.unknown.iter().cloned().chain(std::iter::once(FLAGS..INTEGERS)) {
            self.state[range.clone()].copy_from_slice(&actual[range]);
        }
        if self.state != actual {
            for (range, bytes) in &self.floats {
                let is_nan = |lane: &[u8]| float((bits(lane), *bytes)).is_some_and(f64::is_nan);
                let own = self.state[range.clone()].chunks_mut(usize::from(*bytes));
                for (own, actual) in own.zip(actual[range.clone()].chunks(usize::from(*bytes))) {
                    if is_nan(own) && is_nan(actual) {
                        own.copy_from_slice(actual);
                    }
                }
            }
            let mut offsets = (0..SIZE).step_by(8);
            if let Some(offset) = offsets.find(|&it| word(&self.state, it) != word(actual, it)) {
                let model = word(&self.state, offset);
                return Err(Difference::Bytes { offset, model, actual: word(actual, offset) });
            }
        }
        let flags = word(actual, FLAGS);
        for (condition, own) in CONDITIONS.into_iter().zip(self.conditions) {
            if own.is_some() && holds(self.isa, condition, flags).is_some_and(|it| own != Some(it))
            {
                return Err(Difference::Condition(condition));
            }
        }
        Ok(())
    }

    fn place(&self, address: &Expr, scope: &Scope) -> Option<usize> {
        let offset = bits(&self.value(address, scope)?).wrapping_sub(MEMORY_ADDRESS) as usize;
        assert!(offset < SIZE - MEMORY, "{address:?} is outside the memory");
        Some(MEMORY + offset)
    }

    fn read(&self, start: usize, count: usize) -> Option<Vec<u8>> {
        let is_unknown = self.unknown.iter().any(|it| it.start < start + count && start < it.end);
        (!is_unknown).then(|| self.state[start..start + count].to_vec())
    }

    fn value(&self, expr: &Expr, scope: &Scope) -> Option<Vec<u8>> {
        let sized = |bits: u64, bytes: u8| {
            let mut value = bits.to_le_bytes().to_vec();
            value.resize(bytes.into(), 0);
            value
        };
        let (op, bytes, operands) = match expr {
            Expr::Constant { bytes, bits } => return Some(sized(*bits, *bytes)),
            Expr::Register(it) => return self.read(state::offset_of(it.id), it.bytes.into()),
            Expr::Load { bytes, address } => {
                return self.read(self.place(address, scope)?, usize::from(*bytes));
            }
            Expr::Condition(condition) => {
                return Some(vec![self.conditions[*condition as usize]?.into()]);
            }
            Expr::Result => return scope.result.clone(),
            Expr::Input(number) => return Some(scope.inputs[usize::from(*number)].clone()),
            Expr::Data(_) | Expr::Label(_) | Expr::Apply { op: Op::Unknown, .. } => return None,
            Expr::Apply { op, bytes, operands } => (*op, *bytes, operands),
        };
        let mut values = Vec::new();
        for operand in operands {
            values.push(self.value(operand, scope)?);
        }
        let each_byte = |combine: fn(u8, u8) -> u8| {
            Some(
                values[0]
                    .iter()
                    .zip(values.last()?)
                    .map(|(&left, &right)| combine(left, right))
                    .collect(),
            )
        };
        match op {
            Op::Intrinsic(intrinsic) => intrinsics::evaluate(intrinsic, bytes, &values),
            _ if values[0].len() <= 8 => {
                let operands: Vec<_> = values.iter().map(|it| (bits(it), it.len() as u8)).collect();
                Some(sized(op.evaluate(bytes, &operands)?, bytes))
            }
            Op::And => each_byte(|left, right| left & right),
            Op::Or => each_byte(|left, right| left | right),
            Op::Xor => each_byte(|left, right| left ^ right),
            Op::Not => each_byte(|only, _| !only),
            Op::Compare(Relation::Equal, _) => Some(vec![(values[0] == values[1]).into()]),
            Op::Compare(Relation::NotEqual, _) => Some(vec![(values[0] != values[1]).into()]),
            _ => panic!("{op:?} takes no vectors"),
        }
    }
}
