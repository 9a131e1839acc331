//! Where a convention puts a call's arguments and result.
//!
//! Whoever supplies an integer narrower than 32 bits in a register, as argument or as result,
//! widens it to 32.

use smallvec::{SmallVec, smallvec};

use super::convention::{Convention, Reg};
use super::structs::{Part, Parts, StructRule};
use crate::types::{MethodId, Storage, TypeId, Types};

/// Part of a value, in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub reg: Reg,
    pub offset: u32,
    pub size: u32,
}

pub(crate) type Pieces = SmallVec<[Piece; 4]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    Registers(Pieces),
    /// At this offset from the caller's stack pointer.
    Stack(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Passing {
    pub location: Location,
    /// What is there is the address of a copy, which the callee may change.
    pub by_reference: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Returning {
    /// No pieces for `void`.
    Registers(Pieces),
    /// The caller passes the address for the result in this register.
    Buffer(Reg),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CallLayout {
    pub arguments: Vec<Passing>,
    pub result: Returning,
    /// The hidden argument of shared generic code: see [`Types::generic_context`].
    pub generic_context: Option<Reg>,
    /// A multiple of eight. It includes any shadow space.
    pub stack_bytes: u32,
}

/// What a call passes besides its declared arguments and a return buffer.
#[derive(Clone, Copy)]
struct Hidden {
    has_this: bool,
    has_context: bool,
}

/// The registers of each kind that are still free.
struct Free {
    integers: &'static [Reg],
    floats: &'static [Reg],
    /// Whether taking a register of one kind uses up one of the other too.
    is_positional: bool,
}

impl Free {
    fn take_one(&mut self, is_float: bool) -> Option<Reg> {
        let (kind, other) = if is_float {
            (&mut self.floats, &mut self.integers)
        } else {
            (&mut self.integers, &mut self.floats)
        };
        if self.is_positional {
            other.split_off_first();
        }
        kind.split_off_first().copied()
    }

    fn take_hidden(&mut self) -> Reg {
        self.take_one(false).expect("at most three arguments come before the declared ones")
    }

    /// Registers for all the parts, or for none.
    fn take(&mut self, parts: &[Part]) -> Option<Pieces> {
        let floats = parts.iter().filter(|part| part.is_float).count();
        if floats > self.floats.len() || parts.len() - floats > self.integers.len() {
            return None;
        }
        let piece = |&Part { is_float, offset, size }| {
            self.take_one(is_float).map(|reg| Piece { reg, offset, size })
        };
        parts.iter().map(piece).collect()
    }
}

impl Convention {
    /// A call without a generic context, as all of the built-in compiler's are. `arguments` begins
    /// with `this` if there is one.
    pub fn lay_out(
        &self,
        types: &Types,
        has_this: bool,
        arguments: &[TypeId],
        result: TypeId,
    ) -> CallLayout {
        self.lay_out_call(types, Hidden { has_this, has_context: false }, arguments, result)
    }

    /// How a method is entered as RyuJIT compiles it, which may be as shared generic code.
    pub fn lay_out_as_ryujit(&self, types: &Types, method: MethodId) -> CallLayout {
        let signature = types.signature(method);
        let has_context = types.generic_context(method).is_some_and(|it| it.is_hidden_argument());
        let hidden = Hidden { has_this: signature.has_this, has_context };
        self.lay_out_call(types, hidden, &types.argument_types(method), signature.result)
    }

    /// The order is `this`, the return buffer, the generic context, and the declared arguments.
    fn lay_out_call(
        &self,
        types: &Types,
        hidden: Hidden,
        arguments: &[TypeId],
        result: TypeId,
    ) -> CallLayout {
        let (integers, floats) = (self.integer_arguments, self.float_arguments);
        let mut free = Free { integers, floats, is_positional: self.is_positional };
        let mut stack_bytes = self.shadow_bytes();
        let mut passings = Vec::with_capacity(arguments.len());
        let (this, declared) = arguments.split_at(arguments.len().min(hidden.has_this.into()));
        for &ty in this {
            passings.push(self.pass(types, ty, &mut free, &mut stack_bytes));
        }
        let mut results = Free {
            integers: self.integer_results,
            floats: self.float_results,
            is_positional: false,
        };
        let result = match self.parts(types, result).and_then(|parts| results.take(&parts)) {
            Some(pieces) => Returning::Registers(pieces),
            None => Returning::Buffer(self.return_buffer.unwrap_or_else(|| free.take_hidden())),
        };
        let generic_context = hidden.has_context.then(|| free.take_hidden());
        for &ty in declared {
            passings.push(self.pass(types, ty, &mut free, &mut stack_bytes));
        }
        let stack_bytes = aligned(stack_bytes, 8);
        CallLayout { arguments: passings, result, generic_context, stack_bytes }
    }

    /// Places the next argument.
    fn pass(&self, types: &Types, ty: TypeId, free: &mut Free, stack_bytes: &mut u32) -> Passing {
        let storage = types.storage(ty);
        // Nearly every argument is a scalar that finds a register.
        if let Some(size @ 1..) = storage.size()
            && let Some(reg) = free.take_one(storage.is_float())
        {
            let pieces = Pieces::from_slice(&[Piece { reg, offset: 0, size }]);
            return Passing { location: Location::Registers(pieces), by_reference: false };
        }
        let mut parts = self.parts(types, ty);
        let by_reference = parts.is_none() && self.structs != StructRule::SystemV;
        if by_reference {
            parts = self.parts(types, types.object());
        }
        if let Some(pieces) = parts.as_ref().and_then(|parts| free.take(parts)) {
            return Passing { location: Location::Registers(pieces), by_reference };
        }
        // AAPCS64 never goes back for a register that it has had to skip.
        match parts.as_ref().filter(|_| self.structs == StructRule::Aapcs64) {
            Some(parts) if parts[0].is_float => free.floats = &[],
            Some(_) => free.integers = &[],
            None => {}
        }
        // Unlike C, .NET aligns nothing here to more than eight bytes, not even `Int128`.
        let alignment = match parts.as_deref().filter(|_| self.packs_stack_arguments) {
            // A struct that would have gone in integer registers still takes whole words.
            Some([first, ..]) if first.is_float || storage != Storage::Struct => first.size.min(8),
            _ => 8,
        };
        let offset = aligned(*stack_bytes, alignment);
        let size = if by_reference { 8 } else { aligned(types.size_of(ty), alignment) };
        *stack_bytes = offset.saturating_add(size);
        Passing { location: Location::Stack(offset), by_reference }
    }

    /// How a value splits over registers, or `None` if it does not go in them.
    fn parts(&self, types: &Types, ty: TypeId) -> Option<Parts> {
        match types.storage(ty) {
            Storage::Void => Some(Parts::new()),
            Storage::Struct => self.structs.split(types, ty),
            scalar => {
                let size = types.size_of(ty);
                Some(smallvec![Part { is_float: scalar.is_float(), offset: 0, size }])
            }
        }
    }
}

/// A signature may ask for more stack than there is. Whoever makes the frame refuses it.
fn aligned(bytes: u32, alignment: u32) -> u32 {
    bytes.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}
