//! From an address to what is there: a variable, a field, an element, or something of the runtime's.

use rustc_hash::FxHashSet;

use super::fields::{Part, part_of, part_of_object};
use super::induction::Measure;
use super::linear::Linear;
use super::{Named, Namer, Want};
use crate::asm::Op;
use crate::explain::code::Code;
use crate::explain::flow::{Kind, Slot, ValueId};
use crate::explain::roles::{CheckKind, Roles};
use crate::explain::source::{short_type, static_name};
use crate::listing::{Belonging, Runtime, Term};
use crate::metadata::Primitive;
use crate::target::Symbol;
use crate::target::object::{
    ARRAY_ELEMENTS, ARRAY_LENGTH, BOX_VALUE, STRING_CHARS, array_elements,
};
use crate::types::{FieldId, GenericContext, Storage, TypeId, TypeKind, Types};

/// Where a MethodTable points at its dictionaries, in a release runtime.
const PER_INSTANCE_INFO: i64 = 0x30;

pub(in crate::explain) struct Place {
    pub named: Named,
    pub reached: Option<Reached>,
    pub never_changes: bool,
}

/// The sort of thing that an address leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::explain) enum Reached {
    Variable,
    Field {
        field: FieldId,
        offset: i64,
        in_object: bool,
    },
    Static(FieldId),
    Length {
        of_string: bool,
    },
    /// Of an array, which has this size.
    Element(u32),
}

impl Place {
    fn plain(term: Term) -> Place {
        Place { named: Named::untyped(term), reached: None, never_changes: false }
    }

    fn fixed(named: Named) -> Place {
        Place { named, reached: None, never_changes: true }
    }

    fn of_part(part: Part, reached: Option<Reached>) -> Place {
        Place { named: part.named, reached, never_changes: part.is_read_only }
    }
}

/// An address without its base: what is added to that, and how many bytes are wanted there.
struct Rest {
    sum: Linear,
    bytes: Option<u32>,
}

impl Rest {
    /// Its constant, if that is all there is to it.
    fn offset(&self) -> Option<i64> {
        self.sum.terms.is_empty().then_some(self.sum.constant)
    }

    fn is(&self, offset: i32, bytes: u32) -> bool {
        self.offset() == Some(offset.into()) && self.bytes == Some(bytes)
    }
}

impl Namer<'_> {
    /// A pointer, as the address of what it points at.
    pub(super) fn address(&self, address: ValueId) -> Option<Named> {
        let place = self.place(address, None)?.named;
        let ty = place.own_type().zip(self.types()).map(|(ty, types)| types.byref_to(ty));
        Some(Named { term: place.term.address(), ty })
    }

    /// Without a size, it is the largest thing that starts at the address.
    pub fn place(&self, address: ValueId, bytes: Option<u8>) -> Option<Place> {
        self.block(address, bytes.map(u32::from))
    }

    /// The same, for more bytes than one register holds.
    pub fn block(&self, address: ValueId, bytes: Option<u32>) -> Option<Place> {
        let values = self.values();
        match values[address].kind {
            Kind::Stack(slot) => return self.in_frame(slot, bytes),
            Kind::Data(offset) => return Some(self.in_data(offset)),
            _ => {}
        }
        // When its own address is asked for, a value must be taken apart, whatever its name.
        let is_whole =
            bytes.is_some() && !self.is_made_here(address) && self.variable(address).is_some();
        let resolve = |reach| {
            let is_opaque = bytes.is_some()
                && reach != super::linear::Reach::Deep
                && !self.is_made_here(address);
            let sum = if is_whole || is_opaque {
                Linear { terms: smallvec::smallvec![(Measure::Value(address), 1)], constant: 0 }
            } else {
                self.linear(address, reach, true)
            };
            if bytes.is_none() && sum.terms.iter().any(|&(it, _)| it == Measure::Value(address)) {
                return None;
            }
            self.resolve(sum, bytes)
        };
        self.best_of(address, resolve, |it| &it.named.term)
    }

    fn in_frame(&self, slot: Slot, bytes: Option<u32>) -> Option<Place> {
        if let Some(name) = self.study.roles.slot_names.get(&slot) {
            return Some(Place::plain(Term::Runtime(name.clone())));
        }
        let fits = |&(home, offset): &(&super::homes::SlotHome, u32)| {
            offset.saturating_add(bytes.unwrap_or(1)) <= home.piece.bytes.next_multiple_of(8)
        };
        let Some(((home, offset), types)) =
            self.study.homes.in_slot(slot).filter(fits).zip(self.types())
        else {
            return Some(Place::plain(self.slot_term(slot)?));
        };
        // A small variable's slot is read and written as an int, and a struct's as whole words.
        let bytes = bytes.map(|it| it.min(home.piece.bytes - offset));
        let named = if home.piece.is_address {
            self.piece(home.piece, 8)?
        } else {
            part_of(types, self.whole(home.piece.variable)?, home.piece.offset + offset, bytes)
                .named
        };
        Some(Place { named, reached: Some(Reached::Variable), never_changes: false })
    }

    fn in_data(&self, offset: u32) -> Place {
        let is_table =
            self.study.code.listing.data.item(offset).is_some_and(|it| !it.cases.is_empty());
        let name = if is_table {
            Term::Runtime(Runtime::JumpTable)
        } else {
            Term::Static(format!("RWD{offset:02}").into())
        };
        Place::fixed(Named::untyped(name))
    }

    fn resolve(&self, mut sum: Linear, bytes: Option<u32>) -> Option<Place> {
        let whole = sum.clone();
        let raw = || Some(Place::plain(Term::Memory(Box::new(self.spell(&whole, 8, true)?.term))));
        let Some((position, value, base)) = self.base_of(&sum) else {
            return if sum.terms.is_empty() {
                self.at_fixed(sum.constant as u64, bytes).or_else(raw)
            } else {
                raw()
            };
        };
        sum.terms.remove(position);
        let rest = Rest { sum, bytes };
        let fixed = self.values().constant(value).zip(rest.offset());
        let inferred =
            rest.offset().and_then(|offset| self.study.statics.inferred_at(Some(value), offset));
        fixed
            .and_then(|(address, offset)| self.at_fixed(address.wrapping_add_signed(offset), bytes))
            .or_else(|| self.in_static(inferred?, 0, bytes))
            .or_else(|| self.in_typed(self.types()?, value, &base, &rest))
            .or_else(|| self.in_runtime(&base.term, &rest))
            .or_else(|| self.in_shape(value, &base.term, &rest))
            .or_else(raw)
    }

    /// The term of a sum that the others count from: a pointer by its type, or else the first.
    fn base_of(&self, sum: &Linear) -> Option<(usize, ValueId, Named)> {
        let mut first = None;
        for (position, &(measure, factor)) in sum.terms.iter().enumerate() {
            let (Measure::Value(value), 1) = (measure, factor) else { continue };
            let Some(named) = self.scalar(value, Want::Number) else { continue };
            let value = self.values().origin(value);
            if named.own_type().is_some() && !self.is_integer(&named)
                || self.study.arrays.contains(&value)
            {
                return Some((position, value, named));
            }
            first.get_or_insert((position, value, named));
        }
        first
    }

    fn at_fixed(&self, address: u64, bytes: Option<u32>) -> Option<Place> {
        if let Some(field) = self.study.statics.inferred_at(None, address as i64) {
            return self.in_static(field, 0, bytes);
        }
        match self.study.statics.symbol_below(address)? {
            (Symbol::Static(field), offset) => {
                self.in_static(field, offset.try_into().ok()?, bytes)
            }
            (Symbol::InitFlag(_) | Symbol::TrapReturningThreads, 0) => {
                Some(Place::plain(self.constant(address, 8, Want::Number).term.pointee()))
            }
            _ => None,
        }
    }

    fn in_static(&self, field: FieldId, offset: u32, bytes: Option<u32>) -> Option<Place> {
        let types = self.types()?;
        let ty = types.field(field).ty;
        let part = part_of(
            types,
            Named::typed(Term::Static(static_name(types, field)), ty),
            offset,
            bytes,
        );
        let mut place = Place::of_part(part, Some(Reached::Static(field)));
        place.never_changes |=
            types.field(field).flags & crate::metadata::flags::field::INIT_ONLY != 0;
        (offset.checked_add(bytes.unwrap_or(1))? <= types.size_of(ty)).then_some(place)
    }

    fn in_typed(&self, types: &Types, value: ValueId, base: &Named, rest: &Rest) -> Option<Place> {
        let declared = base.own_type();
        if let Some(TypeKind::ByRef(pointee) | TypeKind::Pointer(pointee)) =
            declared.map(|it| types.kind(it))
        {
            return self.through_pointer(types, &base.term, *pointee, rest);
        }
        let declared = declared.filter(|&it| types.storage(it) == Storage::Ref);
        let tested = self.scope.class_of(value).filter(|&it| Some(it) != declared);
        if rest.is(0, 8) && declared.or(tested).is_some() {
            return Some(Place::fixed(Named::untyped(Term::Of(
                Belonging::MethodTable,
                Box::new(base.term.clone()),
            ))));
        }
        let as_declared =
            declared.and_then(|ty| self.in_object(types, base.term.clone(), ty, rest));
        as_declared.or_else(|| {
            let class = tested?;
            if types.is_value_type(class) {
                let contents =
                    Named::typed(Term::Of(Belonging::Contents, Box::new(base.term.clone())), class);
                let offset = u32::try_from(rest.offset()? - i64::from(BOX_VALUE)).ok()?;
                return Some(Place::of_part(part_of(types, contents, offset, rest.bytes), None));
            }
            self.in_object(
                types,
                Term::Cast(short_type(types, class), Box::new(base.term.clone())),
                class,
                rest,
            )
        })
    }

    fn in_object(&self, types: &Types, object: Term, class: TypeId, rest: &Rest) -> Option<Place> {
        let is_string = types.is_system(class, "String");
        let int = |term| Place::fixed(self.of_type(term, Primitive::Int32));
        if rest.is(ARRAY_LENGTH, 4)
            && (is_string || types.element(class).is_some() || types.is_system(class, "Array"))
        {
            return Some(Place {
                reached: Some(Reached::Length { of_string: is_string }),
                ..int(object.member("Length"))
            });
        }
        match *types.kind(class) {
            _ if is_string => {
                let char = self.element(
                    types,
                    object,
                    types.primitive(Primitive::Char),
                    STRING_CHARS,
                    rest,
                )?;
                Some(Place { never_changes: true, reached: None, ..char })
            }
            TypeKind::Vector(element) => self.element(types, object, element, ARRAY_ELEMENTS, rest),
            TypeKind::Array { element, rank } => {
                // The lengths come first, then the lower bounds, and then the elements row by row.
                let is_bound = |number: &u32| rest.is(ARRAY_ELEMENTS + 4 * *number as i32, 4);
                let Some(number) = (0..2 * rank).find(is_bound) else {
                    let flat = self.element(
                        types,
                        object.member("Elements"),
                        element,
                        array_elements(rank),
                        rest,
                    )?;
                    return Some(Place { reached: None, ..flat });
                };
                let name = if number < rank { "GetLength" } else { "GetLowerBound" };
                let arguments = Some(vec![Term::Integer((number % rank).into())]);
                Some(int(Term::Call {
                    receiver: Some(Box::new(object)),
                    name: name.into(),
                    arguments,
                }))
            }
            _ => {
                // The built-in core library's classes are not laid out as the installed one's.
                let is_built_in = |ty| types.core_name(ty).is_some() && ty != types.object();
                let is_real = self.study.code.listing.compiler == crate::listing::Compiler::RyuJit;
                if is_real && types.has_builtin_core() && types.ancestry(class).any(is_built_in) {
                    return None;
                }
                let offset = rest.offset()?;
                let part =
                    part_of_object(types, object, class, offset.try_into().ok()?, rest.bytes)?;
                let reached =
                    part.field.map(|field| Reached::Field { field, offset, in_object: true });
                Some(Place::of_part(part, reached))
            }
        }
    }

    fn through_pointer(
        &self,
        types: &Types,
        pointer: &Term,
        pointee: TypeId,
        rest: &Rest,
    ) -> Option<Place> {
        if let Term::Member(span, name) = pointer
            && &**name == "_reference"
        {
            let element = self.element(types, (**span).clone(), pointee, 0, rest)?;
            return Some(Place { reached: None, ..element });
        }
        let size = types.size_of(pointee);
        let within = rest.offset().and_then(|it| u32::try_from(it).ok());
        match within.filter(|it| {
            it.saturating_add(rest.bytes.unwrap_or(1))
                <= size.next_multiple_of(if size > 8 { 8 } else { 1 })
        }) {
            Some(offset) => {
                let part = part_of(
                    types,
                    Named::typed(pointer.clone().pointee(), pointee),
                    offset,
                    rest.bytes,
                );
                let reached = part.field.map(|field| Reached::Field {
                    field,
                    offset: offset.into(),
                    in_object: false,
                });
                // Through a pointer, even a read-only field changes when its whole struct is replaced.
                Some(Place { never_changes: false, ..Place::of_part(part, reached) })
            }
            None => {
                let element = self.element(
                    types,
                    Term::Pointee(Box::new(pointer.clone())),
                    pointee,
                    0,
                    rest,
                )?;
                Some(Place { reached: None, ..element })
            }
        }
    }

    /// The index and the offset in the element, if every step of the address is a whole element.
    fn index(&self, size: u32, start: i32, rest: &Rest) -> Option<(Term, u32)> {
        let size = i64::from(size);
        let mut index = rest.sum.clone();
        for (_, factor) in &mut index.terms {
            *factor = (factor.checked_rem(size)? == 0).then(|| *factor / size)?;
        }
        let offset = rest.sum.constant.checked_sub(start.into())?;
        index.constant = offset.checked_div_euclid(size)?;
        if index.terms.is_empty() && offset < 0 && start > 0 {
            return None;
        }
        Some((self.spell(&index, 8, true)?.term, offset.rem_euclid(size) as u32))
    }

    fn element(
        &self,
        types: &Types,
        collection: Term,
        ty: TypeId,
        start: i32,
        rest: &Rest,
    ) -> Option<Place> {
        let size = types.size_of(ty);
        let (index, offset) = self.index(size, start, rest)?;
        let element = Named::typed(Term::Element(Box::new(collection), vec![index]), ty);
        let part = part_of(types, element, offset, rest.bytes);
        Some(Place { never_changes: false, ..Place::of_part(part, Some(Reached::Element(size))) })
    }

    /// The structures through which shared generic code finds its types.
    fn in_runtime(&self, base: &Term, rest: &Rest) -> Option<Place> {
        let context = self.study.il.and_then(|il| il.types.generic_context(il.body.method));
        let offset = rest.offset().filter(|_| rest.bytes == Some(8));
        let thing = match (base, context) {
            (Term::AddressOf(table), _) if **table == Term::Runtime(Runtime::JumpTable) => {
                let (index, _) = self.index(rest.bytes?, 0, rest)?;
                return Some(Place::fixed(Named::untyped(Term::Element(
                    table.clone(),
                    vec![index],
                ))));
            }
            (Term::Runtime(Runtime::GenericContext), Some(GenericContext::MethodDesc))
                if offset? >= 0x10 =>
            {
                Runtime::Dictionary
            }
            (
                Term::Runtime(Runtime::GenericContext) | Term::Of(Belonging::MethodTable, _),
                Some(_),
            ) if offset? == PER_INSTANCE_INFO => Runtime::Dictionaries,
            (Term::Runtime(Runtime::Dictionaries), _) if offset? >= 0 => Runtime::Dictionary,
            (Term::Runtime(Runtime::Dictionary), _) => {
                Runtime::DictionaryEntry(u32::try_from(offset? / 8).ok())
            }
            _ => return None,
        };
        Some(Place::fixed(Named::untyped(Term::Runtime(thing))))
    }

    fn in_shape(&self, value: ValueId, base: &Term, rest: &Rest) -> Option<Place> {
        if !self.study.arrays.contains(&value) {
            return None;
        }
        let word = self.study.code.word() as i32;
        if rest.is(word, 4) {
            return Some(Place::fixed(Named::untyped(Term::Of(
                Belonging::Length,
                Box::new(base.clone()),
            ))));
        }
        // With no type, only a scale that is the access's own size shows the element's.
        let &[(_, scale)] = &rest.sum.terms[..] else { return None };
        let size = rest.bytes.or(scale.try_into().ok()).filter(|&it| i64::from(it) == scale)?;
        let (index, 0) = self.index(size, 2 * word, rest)? else { return None };
        Some(Place::plain(Term::Element(Box::new(base.clone()), vec![index])))
    }
}

/// The values whose length some bounds check reads, and that are indexed past an array's header.
pub(super) fn arrays_by_shape(code: &Code, roles: &Roles) -> FxHashSet<ValueId> {
    let values = code.values();
    let measured = roles.checks.values().filter_map(|check| match check.kind {
        CheckKind::Bounds { length, .. } => {
            values.loaded_from(length).filter(|&(_, at)| at == code.word())
        }
        _ => None,
    });
    let measured: FxHashSet<_> = measured.map(|(array, _)| array).collect();
    let mut arrays = FxHashSet::default();
    for sum in values.ids().filter(|_| !measured.is_empty()) {
        let Some((Op::Add, &[left, right])) = values.operation(sum) else { continue };
        // x64 adds the index and then the header's size; ARM64 does it the other way round.
        if values.signed_constant(right) == Some(2 * code.word()) {
            let indexed =
                values.operation(left).filter(|(op, _)| *op == Op::Add).map(|(_, both)| both[0]);
            let array = indexed.or((code.isa() == crate::target::Isa::Arm64).then_some(left));
            arrays.extend(array.map(|it| values.origin(it)).filter(|it| measured.contains(it)));
        }
    }
    arrays
}
