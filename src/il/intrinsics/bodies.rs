//! The IL that replaces an intrinsic's own: what C# cannot say, or says in a way that hides a bounds
//! check from the optimiser.

use super::Intrinsic;
use crate::il::synthetic::{ADD, MUL, SUB, arg, convert};
use crate::il::{BodyBuilder, Condition, Op, Prefixes, Relation, Var};
use crate::metadata::Primitive;
use crate::types::object;
use crate::types::{FieldId, MethodId, Storage, TypeId, TypeKind, Types};

/// Emits all but the `ret`. `None` if the method keeps its own body.
pub(in crate::il) fn emit(builder: &mut BodyBuilder, types: &Types, id: MethodId) -> Option<()> {
    let volatile = Prefixes { volatile: true, ..Prefixes::default() };
    let signature = types.signature(id);
    match Intrinsic::of(types, id)? {
        Intrinsic::VolatileRead => {
            builder.emit([arg(0)]).emit_prefixed(volatile, Op::LoadIndirect(signature.result))
        }
        Intrinsic::VolatileWrite => {
            let store = Op::StoreIndirect(*signature.params.get(1)?);
            builder.emit([arg(0), arg(1)]).emit_prefixed(volatile, store)
        }
        other => builder.emit(plain(types, id, other)?),
    };
    Some(())
}

fn plain(types: &Types, id: MethodId, intrinsic: Intrinsic) -> Option<Vec<Op>> {
    use Intrinsic::*;
    let method = types.method(id);
    let signature = types.signature(id);
    let result = Op::Reinterpret(signature.result);
    let first = method.arguments.first().copied();
    let compare =
        |relation| Op::Compare(Condition { relation, unsigned: relation != Relation::Eq });
    let native = || convert(Storage::NativeInt);
    let byte_ref = || Op::Reinterpret(types.byref_to(types.primitive(Primitive::Byte)));
    Some(match intrinsic {
        Reinterpret => vec![arg(0), result],
        AddElements => vec![arg(0), arg(1), native(), Op::SizeOf(first?), MUL, ADD],
        SubtractElements => vec![arg(0), arg(1), native(), Op::SizeOf(first?), MUL, SUB],
        AddBytes => vec![arg(0), arg(1), ADD],
        SubtractBytes => vec![arg(0), arg(1), SUB],
        ByteOffset => vec![arg(1), arg(0), SUB],
        SizeOf => vec![Op::SizeOf(first?)],
        CompareAddresses(relation) => vec![arg(0), arg(1), compare(relation)],
        NullRef => vec![Op::Int32(0), native(), result],
        IsNullRef => vec![arg(0), Op::Int32(0), native(), compare(Relation::Eq)],
        Read => vec![arg(0), Op::LoadIndirect(first?)],
        Write => vec![arg(0), arg(1), Op::StoreIndirect(first?)],
        Copy => vec![arg(0), arg(1), Op::CopyObject(first?)],
        CopyBlock => vec![arg(0), arg(1), arg(2), Op::CopyBlock],
        InitBlock => vec![arg(0), arg(1), arg(2), Op::InitBlock],
        SkipInit => vec![],
        Unbox => vec![arg(0), Op::Unbox(first?)],

        HasReferences => vec![Op::Int32((!types.gc_slots(first?).is_empty()).into())],
        IsBitwiseEquatable => vec![Op::Int32(is_bitwise_equatable(types, first?).into())],
        EnumEquals if types.is_enum(first?) => vec![arg(0), arg(1), compare(Relation::Eq)],
        EnumCompareTo => {
            let integer = types.primitive(types.underlying(first?)?);
            let mut overloads = types.methods_named(integer, "CompareTo");
            let typed = overloads.find(|&it| types.signature(it).params == [integer])?;
            vec![Op::AddressOf(Var::Arg(0)), arg(1), Op::call(typed)]
        }
        MethodTable => vec![arg(0), byte_ref(), Op::LoadIndirect(signature.result)],
        ArrayData if matches!(types.kind(*signature.params.first()?), TypeKind::Vector(_)) => {
            let null_check = [arg(0), Op::Length, Op::Pop];
            let address = [arg(0), byte_ref(), Op::Int32(object::ARRAY_ELEMENTS), ADD, result];
            null_check.into_iter().chain(address).collect()
        }

        StringChar => {
            let length = instance_fields(types, method.owner).next()?;
            let check = [arg(1), arg(0), Op::LoadField(length), Op::CheckBounds];
            let character =
                [arg(0), byte_ref(), arg(1), convert(Storage::NativeUInt), Op::Int32(2), MUL, ADD];
            let load = [Op::Int32(object::STRING_CHARS), ADD, Op::LoadIndirect(signature.result)];
            check.into_iter().chain(character).chain(load).collect()
        }
        SpanItem => {
            let mut fields = instance_fields(types, method.owner);
            let start = Op::LoadField(fields.next()?);
            let length = Op::LoadField(fields.next()?);
            let size = Op::SizeOf(*types.type_arguments(method.owner).first()?);
            let check = [arg(1), arg(0), length, Op::CheckBounds];
            let address = [arg(0), start, arg(1), convert(Storage::NativeUInt), size, MUL, ADD];
            check.into_iter().chain(address).collect()
        }

        MultiplyAdd => vec![arg(0), arg(1), MUL, arg(2), ADD],
        _ => return None,
    })
}

fn instance_fields(types: &Types, owner: TypeId) -> impl Iterator<Item = FieldId> {
    types.fields(owner).filter(|&field| !types.field(field).is_static())
}

/// "No" is always safe: it only keeps a caller from its fast path. The runtime also says yes for
/// some structs that have no `Equals` of their own.
fn is_bitwise_equatable(types: &Types, ty: TypeId) -> bool {
    let is_integer = !matches!(types.storage(ty), Storage::Ref | Storage::Struct)
        && !types.storage(ty).is_float();
    is_integer && types.underlying(ty).is_some()
        || types.core_name(ty) == Some(("System.Text", "Rune"))
}
