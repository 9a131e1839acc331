//! The evaluation stack during lowering: where each value is, and getting it where it must be.

use super::{Lowerer, MAX_FRAME_SIZE, halves};
use crate::il::StackType;
use crate::interp::code::stack_size;
use crate::interp::ir::Ir;
use crate::types::{Storage, TypeId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    /// In its home or, after `dup`, in that of a value below it.
    Stack(u32),
    /// In a variable or a field of one, until something may change that.
    Variable { slot: u32, is_exposed: bool },
    /// A float is its bits.
    Constant(i64),
    /// The value is the address of this slot.
    Address(u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub ty: StackType,
    pub home: u32,
    pub place: Place,
    /// An integer type whose range is known to hold it.
    pub fits: Option<Storage>,
    /// Whether an `ldc` pushed it, which a few of RyuJIT's widenings depend on.
    pub is_literal: bool,
}

impl Value {
    pub fn at_home(ty: StackType, home: u32) -> Value {
        Value { ty, home, place: Place::Stack(home), fits: None, is_literal: false }
    }

    /// As the immediate of an integer instruction.
    pub fn immediate(self) -> Option<i32> {
        match self.place {
            Place::Constant(bits) => i32::try_from(bits).ok(),
            _ => None,
        }
    }
}

/// The suffix of an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Family {
    I4,
    I8,
    R4,
    R8,
    O,
    Vt,
}

impl Family {
    pub fn of(ty: StackType) -> Family {
        match ty {
            StackType::Int32 => Family::I4,
            StackType::Int64 | StackType::NativeInt | StackType::ByRef(_) => Family::I8,
            StackType::Float32 => Family::R4,
            StackType::Float64 => Family::R8,
            StackType::Null | StackType::Object(_) => Family::O,
            StackType::Struct(_) => Family::Vt,
        }
    }
}

/// The instruction that reads a small integer or an int32 from the frame, and widens it.
pub(super) fn widening(storage: Storage) -> Option<Ir> {
    Some(match storage {
        Storage::I8 => Ir::conv_i1,
        Storage::U8 => Ir::conv_u1,
        Storage::I16 => Ir::conv_i2,
        Storage::U16 => Ir::conv_u2,
        Storage::I32 | Storage::U32 => Ir::conv_i4,
        _ => return None,
    })
}

impl Lowerer<'_> {
    /// The home of the next value to be pushed.
    pub(super) fn top(&self) -> u32 {
        let end = |value: &Value| value.home + stack_size(self.types, value.ty);
        self.stack.last().map_or(self.layout.stack, end).min(MAX_FRAME_SIZE)
    }

    pub(super) fn reserve(&mut self, end: u32) {
        self.frame_size = self.frame_size.max(end);
    }

    pub(super) fn push_typed(&mut self, ty: StackType, place: Place) -> &mut Value {
        let (home, depth) = (self.top(), self.stack.len());
        self.reserve(home + stack_size(self.types, ty));
        self.settled = self.settled.min(depth);
        self.stack.push(Value { place, ..Value::at_home(ty, home) });
        &mut self.stack[depth]
    }

    /// Pushes what the IL instruction pushes.
    pub(super) fn push_at(&mut self, place: Place) -> &mut Value {
        self.push_typed(self.instruction().pushed.unwrap_or(StackType::NativeInt), place)
    }

    /// The same, when it is in its home.
    pub(super) fn push_result(&mut self) -> &mut Value {
        self.push_at(Place::Stack(self.top()))
    }

    /// The same, when it has the bits of another value.
    pub(super) fn push_as(&mut self, value: Value) {
        let pushed = self.push_at(value.place);
        (pushed.fits, pushed.is_literal) = (value.fits, value.is_literal);
    }

    /// Notes that the top of the stack came from a variable of this kind.
    pub(super) fn note_fit(&mut self, storage: Storage) {
        if let Some(top) = self.stack.last_mut().filter(|_| widening(storage).is_some()) {
            top.fits = Some(if storage == Storage::U32 { Storage::I32 } else { storage });
        }
    }

    pub(super) fn pop(&mut self) -> Value {
        self.stack.pop().expect("the analysis refuses a stack underflow")
    }

    /// The slots of the top values, the deepest first.
    pub(super) fn pop_slots<const COUNT: usize>(&mut self) -> [u32; COUNT] {
        let values = self.stack.split_off(self.stack.len() - COUNT);
        std::array::from_fn(|index| self.slot(values[index]))
    }

    /// A slot that holds the value, which is its home if none does yet.
    pub(super) fn slot(&mut self, value: Value) -> u32 {
        match value.place {
            Place::Stack(slot) | Place::Variable { slot, .. } => slot,
            Place::Constant(_) | Place::Address(_) => {
                self.copy_to(value.home, value);
                value.home
            }
        }
    }

    /// Writes the whole slot, except for a float32 and a struct.
    pub(super) fn copy_to(&mut self, to: u32, value: Value) {
        match (value.place, Family::of(value.ty)) {
            (Place::Stack(from) | Place::Variable { slot: from, .. }, _) if from == to => {}
            (Place::Stack(from) | Place::Variable { slot: from, .. }, family) => match value.ty {
                StackType::Struct(ty) => self.emit(Ir::mov_vt, &[to, from, self.types.size_of(ty)]),
                _ => {
                    let moves = [Ir::mov_i4, Ir::mov_i8, Ir::mov_r4, Ir::mov_r8, Ir::mov_o];
                    self.emit(moves[family as usize], &[to, from]);
                }
            },
            (Place::Address(slot), _) => self.emit(Ir::lea, &[to, slot]),
            (Place::Constant(0), Family::O) => self.emit(Ir::ldnull, &[to]),
            (Place::Constant(bits), Family::I4) => self.emit(Ir::ldc_i4, &[to, bits as u32]),
            (Place::Constant(bits), Family::R4) => self.emit(Ir::ldc_r4, &[to, bits as u32]),
            (Place::Constant(bits), family) => {
                let [low, high] = halves(bits as u64);
                self.emit(
                    if family == Family::R8 { Ir::ldc_r8 } else { Ir::ldc_i8 },
                    &[to, low, high],
                );
            }
        }
    }

    /// The same for a value that was popped: if the last instruction made it, that now writes `to`.
    pub(super) fn move_to(&mut self, to: u32, value: Value) {
        match self.last_result.filter(|&word| self.words[word] == value.home) {
            Some(word) if value.place == Place::Stack(value.home) => {
                self.words[word] = to;
                self.last_result = None;
            }
            _ => self.copy_to(to, value),
        }
    }

    /// Puts the values that `is_due` chooses in their homes.
    pub(super) fn settle(&mut self, is_due: impl Fn(Place) -> bool) {
        for depth in self.settled..self.stack.len() {
            let value = self.stack[depth];
            if is_due(value.place) {
                self.copy_to(value.home, value);
                self.stack[depth].place = Place::Stack(value.home);
            }
        }
    }

    pub(super) fn settle_all(&mut self) {
        self.settle(|_| true);
    }

    /// Before anything that may write to memory.
    pub(super) fn settle_exposed(&mut self) {
        self.settle(|place| matches!(place, Place::Variable { is_exposed: true, .. }));
    }

    /// Applies a one-operand instruction to a value, into its home.
    pub(super) fn transform(&mut self, opcode: Ir, value: Value, ty: StackType) -> Value {
        let source = self.slot(value);
        self.emit(opcode, &[value.home, source]);
        Value::at_home(ty, value.home)
    }

    /// The value as it would be after a store to a variable of this type.
    pub(super) fn coerce(&mut self, value: Value, ty: TypeId) -> Value {
        match (value.ty, self.types.storage(ty)) {
            (StackType::Struct(_), _) => value,
            (_, storage) => self.coerce_to(value, storage),
        }
    }

    pub(super) fn coerce_to(&mut self, value: Value, storage: Storage) -> Value {
        let storage = if storage == Storage::U32 { Storage::I32 } else { storage };
        let constant = |ty, bits| Value { ty, place: Place::Constant(bits), ..value };
        match (value.ty, storage, value.place) {
            (StackType::Float32, Storage::F64, Place::Constant(bits)) => constant(
                StackType::Float64,
                f64::from(f32::from_bits(bits as u32)).to_bits() as i64,
            ),
            (StackType::Float32, Storage::F64, _) => {
                self.transform(Ir::conv_r8_r4, value, StackType::Float64)
            }
            (StackType::Float64, Storage::F32, _) => {
                self.transform(Ir::conv_r4_r8, value, StackType::Float32)
            }
            _ => {
                let Some(narrowing) = widening(storage) else { return value };
                let holds = |bits: i128| storage.range().contains(&bits);
                let known = value.fits.or((value.ty == StackType::Int32).then_some(Storage::I32));
                let fits = match value.place {
                    Place::Constant(bits) => holds(bits.into()),
                    _ => known.is_some_and(|known| {
                        holds(*known.range().start()) && holds(*known.range().end())
                    }),
                };
                match fits {
                    true => Value { ty: StackType::Int32, ..value },
                    false => Value {
                        fits: Some(storage),
                        ..self.transform(narrowing, value, StackType::Int32)
                    },
                }
            }
        }
    }

    /// An int32 as a 64-bit number, taken as unsigned. Any other value as it is.
    pub(super) fn zero_extend(&mut self, value: Value) -> Value {
        let ty = StackType::Int64;
        match value.place {
            _ if value.ty != StackType::Int32 => value,
            _ if value.fits.is_some_and(Storage::is_unsigned) => Value { ty, ..value },
            Place::Constant(bits) => {
                Value { ty, place: Place::Constant((bits as u32).into()), ..value }
            }
            _ => self.transform(Ir::conv_i8_u4, value, ty),
        }
    }
}
