//! Constants, written as what they are used for.

use super::{Named, Namer, Want};
use crate::asm::{Lane, LaneKind};
use crate::explain::flow::sign_extended;
use crate::explain::source::{short_type, static_name};
use crate::listing::comment::Name;
use crate::listing::{Pointee, Runtime, Term};
use crate::metadata::Primitive;
use crate::target::Symbol;
use crate::types::{MethodId, Storage, TypeId, Types};

/// An enum with more members than this is not searched for a name.
const MAX_MEMBERS: usize = 300;

impl Namer<'_> {
    pub(super) fn constant(&self, bits: u64, bytes: u8, want: Want) -> Named {
        if let Some(named) = self.study.statics.symbol_at(bits).and_then(|it| self.symbol(it)) {
            return named;
        }
        if let Some(named) = self.study.code.listing.pointee(bits).and_then(|it| self.pointee(it)) {
            return named;
        }
        if bytes > 8 || matches!(want, Want::Lanes(_)) {
            let mut all = bits.to_le_bytes().to_vec();
            all.resize(bytes.into(), 0);
            return self.decoded(&all, want);
        }
        let term = match (want, self.types()) {
            (Want::Type(ty), Some(types)) => {
                return Named::typed(typed(types, bits, bytes, ty), ty);
            }
            (Want::Float, _) => float(bits, bytes),
            (Want::Bits, _) if bits > 9 && sign_extended(bits, bytes) != -1 => Term::Bits(bits),
            (Want::Unsigned, _) => number(bits.into(), bits),
            _ => number(sign_extended(bits, bytes).into(), bits),
        };
        Named::untyped(term)
    }

    /// Bytes of the method's data, or of a vector register.
    pub(super) fn decoded(&self, bytes: &[u8], want: Want) -> Named {
        let lane = match want {
            Want::Lanes(lane) if usize::from(lane.bytes) < bytes.len() && lane.bytes <= 8 => lane,
            Want::Lanes(lane) if bytes.len() <= 8 => return Named::untyped(lane_term(bytes, lane)),
            _ if bytes.len() <= 8 => {
                return self.constant(little_endian(bytes), bytes.len() as u8, want);
            }
            _ if bytes.iter().all(|&it| it == 0) => return Named::untyped(Term::Integer(0)),
            // Nothing says what the lanes are, so they are the shortest pattern that repeats.
            _ => {
                let repeats = |&size: &usize| bytes.chunks(size).all(|it| it == &bytes[..size]);
                let size = [1, 2, 4].into_iter().find(repeats).unwrap_or(8);
                let lanes = bytes.chunks(size).map(|it| Term::Bits(little_endian(it)));
                return Named::untyped(vector(lanes.collect()));
            }
        };
        Named::untyped(vector(
            bytes.chunks(lane.bytes.max(1).into()).map(|it| lane_term(it, lane)).collect(),
        ))
    }

    /// What a recording says is at an address that has no symbol.
    fn pointee(&self, pointee: &Pointee) -> Option<Named> {
        let thing = match pointee {
            Pointee::MethodTable(class) => Runtime::MethodTable(Some(class.clone())),
            Pointee::MethodDesc(method) => Runtime::MethodDesc(method.clone()),
            Pointee::EntryPoint(method) => Runtime::EntryPoint(Some(method.clone())),
            Pointee::Literal(text) => {
                let text = Term::Text(text.clone());
                return Some(Named::typed(text, self.types()?.primitive(Primitive::String)));
            }
            Pointee::Object { field, .. } => {
                let (types, field) = self.types().zip(*field)?;
                let name = Term::Static(static_name(types, field));
                return Some(Named::typed(name, types.field(field).ty));
            }
        };
        Some(Named::untyped(Term::Runtime(thing)))
    }

    fn symbol(&self, symbol: Symbol) -> Option<Named> {
        let types = self.types()?;
        let name = |method: MethodId| types.method(method).name.clone();
        let thing = match symbol {
            Symbol::String(literal) => {
                let units = types.image(literal.module).user_string(literal.token)?;
                let text = Term::Text(String::from_utf16_lossy(&units).into());
                return Some(Named::typed(text, types.primitive(Primitive::String)));
            }
            Symbol::Static(field) => {
                let address = Term::Static(static_name(types, field)).address();
                return Some(Named::typed(address, types.byref_to(types.field(field).ty)));
            }
            Symbol::InitFlag(ty) => {
                let flag = Term::Runtime(Runtime::InitFlag(Some(short_type(types, ty))));
                return Some(Named::untyped(flag.address()));
            }
            Symbol::TrapReturningThreads => {
                return Some(Named::untyped(Term::Runtime(Runtime::TrapFlag).address()));
            }
            Symbol::Type(ty) => Runtime::MethodTable(Some(short_type(types, ty))),
            Symbol::TypeObject(ty) => Runtime::TypeObject(short_type(types, ty)),
            Symbol::Method(method) => Runtime::MethodDesc(name(method)),
            Symbol::Field(field) => Runtime::FieldDesc(static_name(types, field)),
            Symbol::EntryPoint(method) => Runtime::EntryPoint(Some(name(method))),
            Symbol::CallCell(method) | Symbol::NativeCell(method) => {
                Runtime::Cell(Some(name(method)))
            }
            Symbol::InterfaceCell(method) => Runtime::DispatchCell(Some(name(method))),
            Symbol::Helper(helper) => Runtime::EntryPoint(Some(helper.name().into())),
            Symbol::GsCookie => Runtime::GsCookie,
            _ => return None,
        };
        Some(Named::untyped(Term::Runtime(thing)))
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// In decimal if it is small or round, since then the source most likely has it so.
fn number(value: i128, bits: u64) -> Term {
    let is_round = value % 1000 == 0 || (value + 1) % 1000 == 0;
    let is_small = value.abs() < 1_000_000
        && !(value >= 0xFFF && (value & (value + 1) == 0 || value % 0x1000 == 0));
    if is_small || is_round { Term::Integer(value) } else { Term::Bits(bits) }
}

fn float(bits: u64, bytes: u8) -> Term {
    let is_single = bytes == 4;
    let value = if is_single { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
    Term::Float { value, is_single }
}

fn lane_term(bytes: &[u8], lane: Lane) -> Term {
    let bits = little_endian(bytes);
    let signed = sign_extended(bits, bytes.len() as u8);
    match lane.kind {
        LaneKind::Float if bytes.len() >= 4 => float(bits, bytes.len() as u8),
        LaneKind::Signed => number(signed.into(), bits),
        LaneKind::Integer if signed == -1 || signed < 0 && bytes.len() > 2 => {
            number(signed.into(), bits)
        }
        _ => number(bits.into(), bits),
    }
}

fn vector(mut lanes: Vec<Term>) -> Term {
    if lanes.len() > 1 && lanes.iter().all(|it| *it == lanes[0]) {
        return Term::EveryLane(Box::new(lanes.swap_remove(0)));
    }
    Term::Lanes(lanes)
}

fn typed(types: &Types, bits: u64, bytes: u8, ty: TypeId) -> Term {
    let storage = types.storage(ty);
    let size = storage.size().map_or(bytes, |size| bytes.min(size as u8));
    match (storage, types.as_primitive(ty)) {
        (Storage::Ref | Storage::ByRef, _) if bits == 0 => Term::Null,
        (Storage::Struct, _) if bits == 0 => Term::Default,
        (Storage::Ref | Storage::ByRef | Storage::Struct, _) => Term::Bits(bits),
        (Storage::F32 | Storage::F64, _) => float(bits, size),
        (_, Some(Primitive::Boolean)) if bits <= 1 => Term::Bool(bits == 1),
        (_, Some(Primitive::Char)) if bits <= 0xFFFF => Term::Char(bits as u16),
        _ => match enum_member(types, ty, bits, size) {
            Some(name) => Term::Static(name),
            None if storage.is_unsigned() => number(bits.into(), bits),
            None => number(sign_extended(bits, bytes).into(), bits),
        },
    }
}

fn enum_member(types: &Types, ty: TypeId, bits: u64, bytes: u8) -> Option<Name> {
    let wanted = &bits.to_le_bytes()[..usize::from(bytes.min(8))];
    let has_value = |&field: &_| {
        let def = types.field(field).def;
        def.and_then(|it| types.image(it.module).constant(it.token)) == Some(wanted)
    };
    let members = types.is_enum(ty).then(|| types.fields(ty).take(MAX_MEMBERS))?;
    crate::explain::only(members.filter(has_value)).map(|field| static_name(types, field))
}
