//! A value as the expression that made it.

use super::fields::{part_of, unwrapped};
use super::idioms::Idiom;
use super::{Named, Namer, Want};
use crate::asm::{Checked, FloatOp, Op};
use crate::explain::blocks::BlockId;
use crate::explain::flow::{Access, Kind, ValueId};
use crate::explain::roles::Meaning;
use crate::listing::comment::Funclet;
use crate::listing::{Binary, Runtime, Term, Unary};
use crate::metadata::Primitive;
use crate::target::Isa;
use crate::types::{Storage, TypeId};

/// The C# name of an integer.
pub(super) fn integer_type(bytes: u8, is_signed: bool) -> (&'static str, Primitive) {
    match (bytes, is_signed) {
        (1, true) => ("sbyte", Primitive::SByte),
        (1, false) => ("byte", Primitive::Byte),
        (2, true) => ("short", Primitive::Int16),
        (2, false) => ("ushort", Primitive::UInt16),
        (4, true) => ("int", Primitive::Int32),
        (4, false) => ("uint", Primitive::UInt32),
        (_, true) => ("long", Primitive::Int64),
        (_, false) => ("ulong", Primitive::UInt64),
    }
}

fn float_type(bytes: u8) -> (&'static str, Primitive) {
    if bytes == 4 { ("float", Primitive::Single) } else { ("double", Primitive::Double) }
}

impl Namer<'_> {
    /// What a value's use shows it to be.
    pub(super) fn meaning(&self, value: ValueId) -> Option<Named> {
        let values = self.values();
        let origin = values.origin(value);
        let counts_down = |join| self.study.inductions.get(&join).is_some_and(|it| it.counts_down);
        if counts_down(origin) || self.is_count_down(origin) {
            return Some(Named::untyped(Term::Runtime(Runtime::TurnsLeft)));
        }
        let names = &self.study.roles.slot_names;
        let mut stored =
            self.scope.slots.iter().filter(|it| !names.is_empty() && it.value == value);
        if let Some(name) = stored.find_map(|it| names.get(&it.slot)) {
            return Some(Named::untyped(Term::Runtime(name.clone())));
        }
        let meaning = self.study.roles.meanings.get(&origin)?;
        let owner = |it| self.deeper(|| self.name(it, Want::Number)).map(|it| it.term);
        let term = match meaning {
            // The compiler may know the constant's own name.
            _ if values
                .constant(value)
                .is_some_and(|it| self.study.statics.symbol_at(it).is_some()) =>
            {
                return None;
            }
            Meaning::Thing(Runtime::InitFlag(None)) => {
                Term::Runtime(Runtime::InitFlag(self.class_of_flag(value)))
            }
            Meaning::Thing(thing) => Term::Runtime(thing.clone()),
            Meaning::Of(what, of) => Term::Of(*what, Box::new(owner(*of)?)),
            Meaning::Field(of, name) => owner(*of)?.member(*name),
            Meaning::ResultOf(call) => return self.deeper(|| self.call(*call)),
        };
        Some(Named::untyped(term))
    }

    /// Whether it is the next value of what a loop counts down.
    pub fn is_count_down(&self, value: ValueId) -> bool {
        let Some((_, &[before, _])) = self.values().operation(value) else { return false };
        let induction = self.study.inductions.get(&self.values().origin(before));
        induction.is_some_and(|it| it.counts_down && it.next == value)
    }

    pub(super) fn expand(&self, value: ValueId, want: Want) -> Option<Named> {
        let values = self.values();
        let bytes = values[value].bytes;
        if let Some(idiom) = self.study.idioms.results.get(&value) {
            return self.deeper(|| self.idiom(*idiom, bytes));
        }
        self.deeper(|| match &values[value].kind {
            &Kind::Constant(bits) => Some(self.constant(bits, bytes, want)),
            Kind::Stack(_) | Kind::Data(_) => self.address(value),
            Kind::Label(label) => {
                let group =
                    self.study.code.listing.groups.iter().find(|it| it.number == Some(*label))?;
                Some(Named::untyped(Term::Runtime(Runtime::Label(group.name.as_str().into()))))
            }
            &Kind::Load { address, memory } => self.loaded(Access { address, value }, memory, want),
            Kind::Apply(op, operands) => self.applied(value, *op, operands, want),
            &Kind::Widened(inner) => self.name(inner, want),
            &Kind::Result(register) => self.call_result(values.maker(value)?, register),
            Kind::Join(_) if self.study.inductions.contains_key(&value) => self.sum(value),
            &Kind::Join(block) => self.choice(value, block, want),
            Kind::Incoming(_) => {
                let funclet = &self.study.roles.funclets[self.study.roles.funclet_of(self.at)?].1;
                (*funclet != Funclet::Finally)
                    .then(|| Named::untyped(Term::Runtime(Runtime::Exception)))
            }
            Kind::Opaque if bytes == 1 => Some(Named::untyped(Term::Runtime(Runtime::Flags))),
            Kind::Opaque | Kind::Entry(_) | Kind::Flags(..) | Kind::Write { .. } => None,
        })
    }

    /// The bytes of a value that was loaded from the method's data.
    pub(super) fn data_of(&self, value: ValueId) -> Option<&[u8]> {
        let values = self.values();
        let Kind::Load { address, .. } = values[value].kind else { return None };
        let Kind::Data(offset) = values[address].kind else { return None };
        self.study.code.listing.data.item(offset)?.bytes.get(..values[value].bytes.into())
    }

    fn loaded(&self, load: Access, memory: ValueId, want: Want) -> Option<Named> {
        let values = self.values();
        let bytes = values[load.value].bytes;
        if let Some(data) = self.data_of(load.value) {
            // RyuJIT keeps no scalar but a float there.
            return Some(self.decoded(
                data,
                if want == Want::Number && bytes <= 8 { Want::Float } else { want },
            ));
        }
        let is_own = self.is_made_here(load.value);
        if let Some(place) = self.study.roles.places.get(&self.at).filter(|_| is_own) {
            return Some(Named::untyped(place.clone()));
        }
        let place = self.place(load.address, Some(bytes))?;
        let is_stale = match values.slot(load.address) {
            _ if is_own || place.never_changes => false,
            Some(slot) => {
                !self.scope.slots.iter().any(|it| it.slot == slot && it.value == load.value)
            }
            None => self.may_have_changed(load, memory),
        };
        let named = place.named;
        Some(if is_stale {
            Named { ty: named.own_type(), term: Term::Old(Box::new(named.term)) }
        } else {
            named
        })
    }

    /// A value as an operand of arithmetic, where a struct with one field is that field.
    pub(super) fn scalar(&self, value: ValueId, want: Want) -> Option<Named> {
        let named = self.name(value, want)?;
        let is_place = !matches!(named.term, Term::Register(_) | Term::Slot { .. });
        Some(match self.types().filter(|_| is_place) {
            Some(types) => unwrapped(types, named),
            None => named,
        })
    }

    /// An operation on integers that is given a float works on its bits, and not on its value.
    pub(super) fn as_integer(&self, named: Named) -> Named {
        let primitive = match self.storage(&named) {
            Some(Storage::F32) => Primitive::UInt32,
            Some(Storage::F64) => Primitive::UInt64,
            _ => return named,
        };
        self.of_type(Term::function("bits", vec![named.term]), primitive)
    }

    /// The same as `scalar`, where it does not matter that it was widened: as an index, say.
    pub(super) fn unwidened(&self, value: ValueId) -> Option<Named> {
        match self.values().operation(value) {
            Some((Op::Extend { .. }, &[inner]))
                if self.values()[inner].bytes >= 4 && self.variable(value).is_none() =>
            {
                let named = self.scalar(inner, Want::Number).filter(|it| it.term.registers() == 0);
                named.or_else(|| self.scalar(value, Want::Number))
            }
            _ => self.scalar(value, Want::Number),
        }
    }

    pub(super) fn storage(&self, named: &Named) -> Option<Storage> {
        Some(self.types()?.storage(named.own_type()?))
    }

    pub(super) fn is_integer(&self, named: &Named) -> bool {
        let is_pointer = |ty| self.types().is_some_and(|types| types.underlying(ty).is_none());
        self.storage(named).is_some_and(|it| !it.is_float())
            && !named.own_type().is_some_and(is_pointer)
    }

    pub(super) fn of_type(&self, term: Term, primitive: Primitive) -> Named {
        Named { term, ty: self.types().map(|types| types.primitive(primitive)) }
    }

    fn cast(&self, named: Named, (name, primitive): (&'static str, Primitive)) -> Named {
        self.of_type(Term::Cast(name.into(), Box::new(named.term)), primitive)
    }

    /// With a cast if the operation takes it with another sign than its type has. With no type, it
    /// is taken as signed.
    pub(super) fn with_sign(&self, named: Named, bytes: u8, is_signed: bool) -> Named {
        let named = self.as_integer(named);
        let is_never_negative =
            matches!(named.term, Term::Integer(0..) | Term::Bits(_) | Term::Char(_))
                || named.term.measured().is_some();
        let fits = match self.storage(&named) {
            _ if is_never_negative => true,
            Some(_) if !self.is_integer(&named) => true,
            Some(storage) if storage.is_unsigned() => {
                !is_signed || storage.size() < Some(bytes.into())
            }
            _ => is_signed,
        };
        if fits { named } else { self.cast(named, integer_type(bytes, is_signed)) }
    }

    fn applied(&self, value: ValueId, op: Op, operands: &[ValueId], want: Want) -> Option<Named> {
        let values = self.values();
        let bytes = values[value].bytes;
        let number = |position: usize| self.scalar(*operands.get(position)?, Want::Number);
        let function = |name: &str| {
            let arguments = (0..operands.len()).map(|position| Some(number(position)?.term));
            Some(Named::untyped(Term::function(name, arguments.collect::<Option<_>>()?)))
        };
        match op {
            _ if self.is_relocation(value) => {
                Some(Named::untyped(Term::Runtime(Runtime::Relocation)))
            }
            Op::Add | Op::Sub | Op::Neg => self.sum(value),
            Op::Mul | Op::ShiftLeft if self.is_scaling(value) => self.sum(value),
            Op::Mul => Some(binary(Binary::Multiply, self.as_wide(operands[0])?, number(1)?)),
            Op::ShiftLeft => Some(binary(
                Binary::ShiftLeft,
                self.as_wide(operands[0])?,
                self.count(operands[1])?,
            )),
            Op::ShiftRight { signed } => self.shift_right(operands, bytes, signed),
            Op::Div { signed } | Op::Rem { signed } => {
                let [left, right] =
                    [number(0)?, number(1)?].map(|it| self.with_sign(it, bytes, signed));
                Some(binary(
                    if op == (Op::Div { signed }) { Binary::Divide } else { Binary::Remainder },
                    left,
                    right,
                ))
            }
            Op::And | Op::Or | Op::Xor => self.bitwise(op, operands, want),
            Op::Not => {
                let inner = self.scalar(operands[0], Want::Bits)?;
                Some(Named {
                    ty: inner.own_type(),
                    term: Term::Unary(Unary::Complement, Box::new(inner.term)),
                })
            }
            Op::Extend { signed } => self.extended(value, operands[0], signed, want),
            Op::Truncate => self.truncated(operands[0], bytes, want),
            Op::Compare(relation, domain) => {
                self.comparison(relation, domain, operands[0], operands[1])
            }
            Op::Overflows { of, signed } => {
                let op = match of {
                    Checked::Add => Binary::Add,
                    Checked::Sub => Binary::Subtract,
                    Checked::Mul => Binary::Multiply,
                };
                let left = self.with_sign(number(0)?, values[operands[0]].bytes, signed);
                let operation = Box::new(binary(op, left, number(1)?).term);
                Some(
                    self.of_type(
                        Term::Overflows { operation, is_negated: false },
                        Primitive::Boolean,
                    ),
                )
            }
            Op::Select => self.selection(
                self.name(operands[0], Want::Number)?.term,
                operands[1],
                operands[2],
                want,
            ),
            Op::Float(op) => self.float(op, operands),
            Op::FloatFromInteger { signed } => {
                let integer = self.with_sign(number(0)?, values[operands[0]].bytes, signed);
                Some(self.cast(integer, float_type(bytes)))
            }
            Op::IntegerFromFloat { signed, .. } => {
                Some(self.cast(self.scalar(operands[0], Want::Float)?, integer_type(bytes, signed)))
            }
            Op::ResizeFloat => {
                Some(self.cast(self.scalar(operands[0], Want::Float)?, float_type(bytes)))
            }
            Op::MulHigh { .. } => function("MultiplyHigh"),
            Op::RotateLeft => function("RotateLeft"),
            Op::RotateRight => function("RotateRight"),
            Op::PopCount => function("PopCount"),
            Op::LeadingZeros => function("LeadingZeroCount"),
            Op::TrailingZeros => function("TrailingZeroCount"),
            Op::ReverseBytes => function("ReverseEndianness"),
            Op::ReverseBits => function("ReverseBits"),
            Op::Insert { shift, bits } => {
                let range = [shift, bits].map(|it| Term::Integer(it.into()));
                let arguments = [number(0)?.term, number(1)?.term].into_iter().chain(range);
                Some(Named::untyped(Term::function("InsertBits", arguments.collect())))
            }
            Op::Intrinsic(intrinsic) => self.intrinsic(intrinsic, operands, want),
            Op::Unknown => None,
        }
    }

    /// Precompiled ARM64 code makes an address from two parts that the listing does not give.
    pub(super) fn is_relocation(&self, value: ValueId) -> bool {
        let is_part = |it| matches!(self.values().operation(it), Some((Op::Unknown, [])));
        let is_whole =
            matches!(self.values().operation(value), Some((Op::Add, &[_, low])) if is_part(low));
        self.study.code.isa() == Isa::Arm64 && (is_part(value) || is_whole)
    }

    /// With its widening spelled out, for an operation that would otherwise seem to overflow.
    fn as_wide(&self, value: ValueId) -> Option<Named> {
        let named = self.as_integer(self.scalar(value, Want::Number)?);
        let is_widened = self.values()[value].bytes == 8
            && self.storage(&named).is_some_and(|it| it.size() < Some(8));
        let is_signed = !self.storage(&named).is_some_and(Storage::is_unsigned);
        Some(if is_widened { self.cast(named, integer_type(8, is_signed)) } else { named })
    }

    /// Of a shift, which uses only its low bits.
    fn count(&self, value: ValueId) -> Option<Named> {
        let values = self.values();
        match values.operation(value) {
            Some((Op::Truncate, &[whole])) if self.variable(value).is_none() => {
                self.variable_within(whole).or_else(|| self.scalar(whole, Want::Number))
            }
            _ => self.scalar(value, Want::Number),
        }
    }

    fn shift_right(&self, operands: &[ValueId], bytes: u8, is_signed: bool) -> Option<Named> {
        let left = self.as_integer(self.scalar(operands[0], Want::Bits)?);
        // The upper field of a struct in a register.
        let is_struct =
            matches!(left.term, Term::Bytes { .. }) || self.storage(&left) == Some(Storage::Struct);
        if let Some((types, bits)) = self.types().zip(self.values().constant(operands[1]))
            && is_struct
            && bits % 8 == 0
            && bits / 8 < bytes.into()
        {
            let offset = bits as u32 / 8;
            return Some(part_of(types, left, offset, Some(u32::from(bytes) - offset)).named);
        }
        let is_unsigned = self.storage(&left).is_some_and(Storage::is_unsigned);
        let op =
            if is_signed || is_unsigned { Binary::ShiftRight } else { Binary::ShiftRightUnsigned };
        let left = if is_signed { self.with_sign(left, bytes, true) } else { left };
        Some(binary(op, left, self.count(operands[1])?))
    }

    /// A constant mask already says which bits are looked at, so the low part of an integer is the whole.
    pub fn under_mask(&self, named: Named, value: ValueId, mask: &Term) -> Named {
        let values = self.values();
        if values[value].bytes >= 4 || !matches!(mask, Term::Bits(_) | Term::Integer(0..)) {
            return named;
        }
        let is_of_integer = self.types().zip(named.ty).is_some_and(|(types, ty)| {
            types.underlying(ty).is_some() && !types.storage(ty).is_float()
        });
        match named.term {
            Term::Cast(_, whole) if matches!(values.operation(value), Some((Op::Truncate, _))) => {
                Named::untyped(*whole)
            }
            Term::Bytes { of, offset: 0, .. } if is_of_integer => Named::untyped(*of),
            _ => named,
        }
    }

    fn bitwise(&self, op: Op, operands: &[ValueId], want: Want) -> Option<Named> {
        let values = self.values();
        if values.origin(operands[0]) == values.origin(operands[1]) && op != Op::Xor {
            return self.name(operands[0], want);
        }
        let lane = (values[operands[0]].bytes > 8).then(|| self.lane_of(operands[0])).flatten();
        let want = if matches!(want, Want::Lanes(_)) {
            want
        } else {
            lane.map_or(Want::Bits, Want::Lanes)
        };
        let mut left = self.scalar(operands[0], want)?;
        let right = self.scalar(operands[1], want)?;
        if op == Op::And {
            left = self.under_mask(left, operands[0], &right.term);
        }
        // A float's sign is cleared or flipped by a mask.
        let is_float = self.storage(&left).is_some_and(Storage::is_float)
            || matches!(values[operands[0]].kind, Kind::Widened(inner) if values[inner].bytes <= 8 && values[operands[0]].bytes == 16);
        let mask = if let Term::EveryLane(lane) = &right.term { &**lane } else { &right.term };
        let ty = left.own_type();
        let is_truth =
            |it: &Named| values[operands[0]].bytes == 1 && super::conditions::is_test(&it.term);
        let op = match (op, mask) {
            (Op::And, Term::Bits(0x7FFF_FFFF | 0x7FFF_FFFF_FFFF_FFFF)) if is_float => {
                return Some(Named { term: Term::function("Math.Abs", vec![left.term]), ty });
            }
            (Op::Xor, Term::Bits(0x8000_0000 | 0x8000_0000_0000_0000)) if is_float => {
                return Some(Named { term: Term::Unary(Unary::Negate, Box::new(left.term)), ty });
            }
            (Op::And, _) if is_truth(&left) && is_truth(&right) => Binary::AndAlso,
            (Op::Or, _) if is_truth(&left) && is_truth(&right) => Binary::OrElse,
            (Op::And, _) => Binary::And,
            (Op::Or, _) => Binary::Or,
            _ => Binary::Xor,
        };
        if values[operands[0]].bytes > 8 {
            return Some(binary(op, left, right));
        }
        Some(binary(op, self.as_integer(left), self.as_integer(right)))
    }

    /// C# widens without a word, so a widening shows only where it is all that an instruction does,
    /// or where it takes a number with another sign than its type has.
    fn extended(
        &self,
        value: ValueId,
        inner: ValueId,
        is_signed: bool,
        want: Want,
    ) -> Option<Named> {
        let values = self.values();
        let (from, to) = (values[inner].bytes, values[value].bytes);
        if let Some(bits) = values.constant(value).filter(|_| self.variable(inner).is_none()) {
            return Some(self.constant(bits, to, want));
        }
        let named = self.made_or_named(inner, if to > 8 { Want::Number } else { want })?;
        if to > 8
            || super::conditions::is_test(&named.term)
            || self.storage(&named) == Some(Storage::Struct)
        {
            return Some(named);
        }
        let named = match named.term {
            // `(byte)x` is already the cast that an unsigned widening would add.
            Term::Cast(_, narrowed)
                if matches!(values.operation(inner), Some((Op::Truncate, _))) =>
            {
                self.cast(Named::untyped(*narrowed), integer_type(from, is_signed))
            }
            Term::Register(_) if from >= 4 && !is_signed => {
                return self.holder(value).map(Named::untyped).or(Some(named));
            }
            _ if from < 4 && named.own_type().is_none() => {
                self.cast(named, integer_type(from, is_signed))
            }
            _ => self.with_sign(named, from, is_signed),
        };
        let is_whole_point =
            self.depth.get() == 1 && from == 4 && is_signed && self.is_made_here(value);
        Some(if is_whole_point { self.cast(named, integer_type(to, true)) } else { named })
    }

    fn truncated(&self, whole: ValueId, bytes: u8, want: Want) -> Option<Named> {
        let values = self.values();
        if let Some(bits) = values.constant(whole) {
            return Some(self.constant(
                bits & u64::MAX >> (64 - 8 * u32::from(bytes.min(8))),
                bytes,
                want,
            ));
        }
        if let Kind::Load { address, memory } = values[whole].kind
            && let Kind::Data(_) = values[address].kind
        {
            let item = self.loaded(Access { address, value: whole }, memory, want);
            return item.filter(|it| matches!(it.term, Term::EveryLane(_)));
        }
        let named = self.variable_within(whole).or_else(|| self.name(whole, want))?;
        let is_unsized = !matches!(values[whole].kind, Kind::Apply(..) | Kind::Load { .. });
        let size = match named.term {
            Term::Bytes { count, .. } if count < bytes.into() => Some(count),
            _ => self.types().zip(named.own_type()).map(|(types, ty)| types.size_of(ty)),
        };
        match self.types() {
            // The register has a name of its own at this size.
            _ if matches!(named.term, Term::Register(_) | Term::Slot { .. }) => None,
            _ if size.is_some_and(|size| size <= bytes.into())
                || super::conditions::is_test(&named.term) =>
            {
                Some(named)
            }
            Some(types)
                if self.storage(&named) == Some(Storage::Struct)
                    || matches!(named.term, Term::Bytes { .. }) =>
            {
                Some(part_of(types, named, 0, Some(bytes.into())).named)
            }
            _ if is_unsized && size.is_none() => Some(named),
            _ if values[whole].bytes > 8 => {
                let name = if bytes > 8 { "GetLower" } else { "ToScalar" };
                Some(Named::untyped(Term::function(name, vec![named.term])))
            }
            _ => Some(self.cast(named, integer_type(bytes, bytes == 4))),
        }
    }

    fn selection(&self, test: Term, yes: ValueId, no: ValueId, want: Want) -> Option<Named> {
        // A constant is written as the other arm's type has it.
        let is_constant = |it| self.values().constant(it).is_some();
        let typed =
            [yes, no].into_iter().find(|&it| !is_constant(it)).and_then(|it| self.name(it, want));
        let ty = typed.and_then(|it| it.own_type());
        let want = ty.map_or(want, Want::Type);
        let arms = [self.name(yes, want)?, self.name(no, want)?];
        let ty = arms[0].own_type().filter(|&it| arms[1].own_type() == Some(it));
        let [yes, no] = arms.map(|it| it.term);
        Some(Named { term: Term::Select(Box::new([test, yes, no])), ty })
    }

    /// A join of the two sides of one branch.
    fn choice(&self, join: ValueId, block: BlockId, want: Want) -> Option<Named> {
        let code = self.study.code;
        let &[first, second] = self.values().inputs(join) else { return None };
        // The blocks that only one way leads to, from an input's up to the one that branches.
        let way = |from: BlockId| {
            let above = |&it: &BlockId| match code.blocks[it].predecessors[..] {
                [only] if code.blocks[it].successors.len() == 1 => Some(only),
                _ => None,
            };
            let blocks: Vec<_> = [block]
                .into_iter()
                .chain(std::iter::successors(Some(from), above).take(4))
                .collect();
            (blocks[blocks.len() - 1], blocks[blocks.len() - 2])
        };
        let ((fork, first_step), (other_fork, _)) = (way(first.0), way(second.0));
        if fork != other_fork || code.blocks.is_back_edge(fork, block) {
            return None;
        }
        let branch = code.last_of(fork);
        let test = self.name(code.step(branch).test()?, Want::Number)?.term;
        let is_first_taken = code.ways_from(branch)[0] == Some(first_step);
        let (taken, passed) =
            if is_first_taken { (first.1, second.1) } else { (second.1, first.1) };
        self.selection(test, taken, passed, want).filter(|it| it.term.registers() == 0)
    }

    fn float(&self, op: FloatOp, operands: &[ValueId]) -> Option<Named> {
        let first = self.scalar(operands[0], Want::Float)?;
        let op = match op {
            FloatOp::Add => Binary::Add,
            FloatOp::Sub => Binary::Subtract,
            FloatOp::Mul => Binary::Multiply,
            FloatOp::Div => Binary::Divide,
            FloatOp::Neg => {
                return Some(Named {
                    ty: first.ty,
                    term: Term::Unary(Unary::Negate, Box::new(first.term)),
                });
            }
            FloatOp::Abs => {
                return Some(Named {
                    ty: first.ty,
                    term: Term::function("Math.Abs", vec![first.term]),
                });
            }
            FloatOp::Sqrt => {
                return Some(Named {
                    ty: first.ty,
                    term: Term::function("Math.Sqrt", vec![first.term]),
                });
            }
        };
        let term = Term::binary(op, first.term, self.scalar(*operands.get(1)?, Want::Float)?.term);
        Some(self.of_type(term, float_type(self.values()[operands[0]].bytes).1))
    }

    fn idiom(&self, idiom: Idiom, bytes: u8) -> Option<Named> {
        match idiom {
            Idiom::Division { dividend, divisor, is_signed, is_remainder } => {
                let left = self.scalar(dividend, Want::Number)?;
                let left = self.with_sign(left, self.values()[dividend].bytes, is_signed);
                let op = if is_remainder { Binary::Remainder } else { Binary::Divide };
                Some(binary(op, left, Named::untyped(Term::Integer(divisor.into()))))
            }
            Idiom::Cast(float) => {
                Some(self.cast(self.scalar(float, Want::Float)?, integer_type(bytes, true)))
            }
        }
    }

    /// The type of the arithmetic on a value of this type: small integers become ints.
    pub(super) fn promoted(&self, ty: Option<TypeId>) -> Option<TypeId> {
        let types = self.types()?;
        let primitive = types.underlying(ty?)?;
        Some(types.primitive(if types.size_of(ty?) < 4 { Primitive::Int32 } else { primitive }))
    }

    /// The value that a sequence leads to, if this is one of its steps.
    pub fn goal_of(&self, value: ValueId) -> Option<Term> {
        let goal = *self.study.idioms.steps.get(&self.values().origin(value))?;
        let named = self.expand(goal, Want::Number)?;
        Some(named.term)
    }
}

/// It has its left operand's type, for want of better.
fn binary(op: Binary, left: Named, right: Named) -> Named {
    let is_flags = matches!(op, Binary::And | Binary::Or | Binary::Xor) && left.ty != right.ty;
    let ty = left
        .own_type()
        .filter(|_| !is_flags || !matches!(right.term, Term::Bits(_) | Term::Integer(_)));
    Named { ty, term: Term::binary(op, left.term, right.term) }
}
