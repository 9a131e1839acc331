//! Calling conventions as data, and where each puts a call's arguments and result.
//!
//! Whoever supplies an integer narrower than 32 bits, as argument or as result, widens it to 32.

use smallvec::{SmallVec, smallvec};

use super::Target;
use super::structs::{Part, Parts, StructRule};
use crate::types::{MethodId, Storage, TypeId, Types, VectorUnit};

/// A machine register: 0 to 31 are integer registers, by their encoding, and 32 to 63 vector.
/// From 64 come the masks of AVX-512 and the predicates of SVE, which only listings have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Reg(pub u8);

impl Reg {
    pub const COUNT: usize = 80;

    pub const fn vector(number: u8) -> Reg {
        Reg(32 + number)
    }

    pub const fn mask(number: u8) -> Reg {
        Reg(64 + number)
    }

    pub const fn is_integer(self) -> bool {
        self.0 < 32
    }

    pub const fn is_vector(self) -> bool {
        self.0 / 32 == 1
    }

    /// Its encoding within its own register file.
    pub const fn number(self) -> u8 {
        self.0 % 32
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);
    pub const ALL: RegSet = RegSet(u64::MAX);

    pub const fn of(regs: &[Reg]) -> RegSet {
        match regs {
            [] => RegSet::EMPTY,
            [first, rest @ ..] => RegSet(1 << first.0 | RegSet::of(rest).0),
        }
    }

    /// Both ends included.
    pub const fn span(first: Reg, last: Reg) -> RegSet {
        RegSet(u64::MAX >> (63 - last.0) & u64::MAX << first.0)
    }

    pub const fn union(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }

    pub const fn without(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }

    pub const fn intersection(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }

    pub const fn contains(self, reg: Reg) -> bool {
        reg.0 < 64 && self.0 >> reg.0 & 1 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn insert(&mut self, reg: Reg) {
        self.0 |= 1 << reg.0;
    }

    /// By rising number.
    pub fn iter(self) -> impl Iterator<Item = Reg> + Clone {
        let without_lowest = |&bits: &u64| Some(bits & bits.wrapping_sub(1));
        let remaining = std::iter::successors(Some(self.0), without_lowest);
        remaining.take_while(|&bits| bits != 0).map(|bits| Reg(bits.trailing_zeros() as u8))
    }
}

#[derive(Debug)]
pub(crate) struct Convention {
    pub integer_arguments: &'static [Reg],
    pub float_arguments: &'static [Reg],
    pub integer_results: &'static [Reg],
    pub float_results: &'static [Reg],
    /// The return buffer's own register. Without one it is an argument after `this`, and comes
    /// back as the result.
    pub return_buffer: Option<Reg>,
    pub callee_saved: RegSet,
    pub stack_pointer: Reg,
    pub frame_pointer: Reg,
    pub interface_cell: Reg,
    /// The write barrier takes the slot's address and the reference here.
    pub barrier_arguments: [Reg; 2],
    /// The only registers that the write barrier may change.
    pub barrier_clobbers: RegSet,
    /// For [`super::Helper::DispatchTailCall`]: the target, and the size of the stack arguments.
    pub tail_call_arguments: [Reg; 2],
    /// What the built-in compiler lays types out for.
    pub vector_unit: VectorUnit,
    structs: StructRule,
}

pub(crate) mod x64 {
    use super::Reg;

    pub const RAX: Reg = Reg(0);
    pub const RCX: Reg = Reg(1);
    pub const RDX: Reg = Reg(2);
    pub const RBX: Reg = Reg(3);
    pub const RSP: Reg = Reg(4);
    pub const RBP: Reg = Reg(5);
    pub const RSI: Reg = Reg(6);
    pub const RDI: Reg = Reg(7);
    pub const R11: Reg = Reg(11);
}

pub(crate) mod arm64 {
    use super::Reg;

    pub const FP: Reg = Reg(29);
    pub const LR: Reg = Reg(30);
    pub const SP: Reg = Reg(31);
}

const FIRST_VECTORS: [Reg; 8] =
    [Reg(32), Reg(33), Reg(34), Reg(35), Reg(36), Reg(37), Reg(38), Reg(39)];

pub(crate) static SYSTEM_V: Convention = {
    use x64::*;
    Convention {
        integer_arguments: &[RDI, RSI, RDX, RCX, Reg(8), Reg(9)],
        float_arguments: &FIRST_VECTORS,
        integer_results: &[RAX, RDX],
        float_results: FIRST_VECTORS.split_at(2).0,
        return_buffer: None,
        callee_saved: RegSet::of(&[RBX, RBP]).union(RegSet::span(Reg(12), Reg(15))),
        stack_pointer: RSP,
        frame_pointer: RBP,
        interface_cell: R11,
        barrier_arguments: [RDI, RSI],
        barrier_clobbers: RegSet::of(&[RAX, RCX, RDX, RSI, RDI]).union(RegSet::span(Reg(8), R11)),
        tail_call_arguments: [RAX, Reg(10)],
        vector_unit: VectorUnit::Avx2,
        structs: StructRule::SystemV,
    }
};

pub(crate) static AAPCS64: Convention = Convention {
    integer_arguments: &[Reg(0), Reg(1), Reg(2), Reg(3), Reg(4), Reg(5), Reg(6), Reg(7)],
    float_arguments: &FIRST_VECTORS,
    integer_results: &[Reg(0), Reg(1)],
    float_results: FIRST_VECTORS.split_at(4).0,
    return_buffer: Some(Reg(8)),
    callee_saved: RegSet::span(Reg(19), arm64::FP)
        .union(RegSet::span(Reg::vector(8), Reg::vector(15))),
    stack_pointer: arm64::SP,
    frame_pointer: arm64::FP,
    interface_cell: Reg(11),
    barrier_arguments: [Reg(14), Reg(15)],
    barrier_clobbers: RegSet::of(&[Reg(12), Reg(14), Reg(15), Reg(16), Reg(17), arm64::LR]),
    tail_call_arguments: [Reg(9), Reg(10)],
    vector_unit: VectorUnit::Neon,
    structs: StructRule::Aapcs64,
};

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
    /// A multiple of eight.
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
}

impl Free {
    /// For a hidden argument. At most three come before the declared ones, so there is a register.
    fn take_hidden(&mut self) -> Reg {
        let reg = self.integers[0];
        self.integers = &self.integers[1..];
        reg
    }

    /// Registers for all the parts, or for none.
    fn take(&mut self, parts: &[Part]) -> Option<Pieces> {
        let floats = parts.iter().filter(|part| part.is_float).count();
        if floats > self.floats.len() || parts.len() - floats > self.integers.len() {
            return None;
        }
        let piece = |&Part { is_float, offset, size }| {
            let kind = if is_float { &mut self.floats } else { &mut self.integers };
            kind.split_off_first().map(|&reg| Piece { reg, offset, size })
        };
        parts.iter().map(piece).collect()
    }
}

impl Convention {
    pub fn of(target: Target) -> &'static Convention {
        match target {
            Target::X64 => &SYSTEM_V,
            Target::Arm64 => &AAPCS64,
        }
    }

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
        let mut free = Free { integers: self.integer_arguments, floats: self.float_arguments };
        let mut stack_bytes = 0;
        let mut passings = Vec::with_capacity(arguments.len());
        let (this, declared) = arguments.split_at(arguments.len().min(hidden.has_this.into()));
        for &ty in this {
            passings.push(self.pass(types, ty, &mut free, &mut stack_bytes));
        }
        let mut results = Free { integers: self.integer_results, floats: self.float_results };
        let result = match self.parts(types, result).and_then(|parts| results.take(&parts)) {
            Some(pieces) => Returning::Registers(pieces),
            None => Returning::Buffer(self.return_buffer.unwrap_or_else(|| free.take_hidden())),
        };
        let generic_context = hidden.has_context.then(|| free.take_hidden());
        for &ty in declared {
            passings.push(self.pass(types, ty, &mut free, &mut stack_bytes));
        }
        CallLayout { arguments: passings, result, generic_context, stack_bytes }
    }

    /// Places the next argument.
    fn pass(&self, types: &Types, ty: TypeId, free: &mut Free, stack_bytes: &mut u32) -> Passing {
        let storage = types.storage(ty);
        let kind = if storage.is_float() { &mut free.floats } else { &mut free.integers };
        // Nearly every argument is a scalar that finds a register.
        if let Some(size @ 1..) = storage.size()
            && let Some(&reg) = kind.split_off_first()
        {
            let pieces = Pieces::from_slice(&[Piece { reg, offset: 0, size }]);
            return Passing { location: Location::Registers(pieces), by_reference: false };
        }
        let mut parts = self.parts(types, ty);
        let by_reference = parts.is_none() && self.structs == StructRule::Aapcs64;
        if by_reference {
            parts = self.parts(types, types.object());
        }
        if let Some(pieces) = parts.as_ref().and_then(|parts| free.take(parts)) {
            return Passing { location: Location::Registers(pieces), by_reference };
        }
        // AAPCS64 never goes back for a register that it has had to skip.
        match parts.filter(|_| self.structs == StructRule::Aapcs64) {
            Some(parts) if parts[0].is_float => free.floats = &[],
            Some(_) => free.integers = &[],
            None => {}
        }
        // Unlike C, .NET aligns nothing here to more than eight bytes, not even `Int128`.
        let offset = *stack_bytes;
        let size = if by_reference { 8 } else { types.size_of(ty).next_multiple_of(8) };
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
