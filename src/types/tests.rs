//! Layouts, default instances and shared code. The sizes and offsets for x64 are .NET 10's.

use std::sync::Arc;

use super::sharing::GenericContext;
use super::*;
use crate::ilasm::tests::image;
use crate::metadata::Table;

/// Types over a core library that has little but the vectors. Each line of `structs` is a struct:
/// its layout and name, a colon, and its fields' types with any directives, between semicolons.
pub(crate) fn with_structs(structs: &str) -> Types {
    const CORE: &str = "
        System.Void:
        System.Byte: uint8
        System.Int16: int16
        System.Int32: int32
        System.Int64: int64
        System.Single: float32
        System.Double: float64
        sequential System.Int128: int64; int64
        sequential System.Numerics.Vector`1<T>: int64; int64
        sequential System.Runtime.Intrinsics.Vector64`1<T>: int64
        sequential System.Runtime.Intrinsics.Vector128`1<T>: V64<!T>; V64<!T>
        sequential System.Runtime.Intrinsics.Vector256`1<T>: V128<!T>; V128<!T>";
    let mut text =
        ".class System.Object {} .class System.ValueType extends System.Object {}".to_owned();
    for (name, members) in CORE.lines().chain(structs.lines()).filter_map(|it| it.split_once(':')) {
        text += &format!("\n.class sealed {name} extends System.ValueType {{");
        for (index, member) in members.split(';').map(str::trim).enumerate() {
            if member.is_empty() || member.starts_with('.') {
                text += &format!(" {member}");
            } else {
                text += &format!(" .field {member} f{index}");
            }
        }
        text += " }";
    }
    text = text.replace("V<", "valuetype System.Numerics.Vector`1<");
    for bits in [64, 128, 256] {
        let name = format!("valuetype System.Runtime.Intrinsics.Vector{bits}`1<");
        text = text.replace(&format!("V{bits}<"), &name);
    }
    over_builtin_core(&text)
}

fn over_builtin_core(text: &str) -> Types {
    Types::new(Arc::new(image(text)), builtin_core(), Box::new(NoReferences))
}

pub(crate) fn type_named(types: &Types, name: &str) -> TypeId {
    types.named(types.find_type(Types::MAIN, None, "", name).unwrap(), &[])
}

fn method_named(types: &Types, name: &str) -> Def {
    let image = types.image(Types::MAIN);
    let token = image.tokens(Table::MethodDef).find(|&it| image.is_named(it, name)).unwrap();
    Def { module: Types::MAIN, token }
}

/// The size, then each field's offset.
fn shape(types: &Types, name: &str) -> Vec<u32> {
    let layout = types.layout(type_named(types, name));
    let offsets = layout.fields.iter().map(|&field| types.field_offset(field));
    std::iter::once(layout.size).chain(offsets).collect()
}

#[test]
fn an_automatic_struct_grows_to_a_power_of_two_or_to_whole_words() {
    let types = with_structs(
        "auto Three: uint8; uint8; uint8
        auto Twelve: int32; int32; int32
        sequential Holder: valuetype Three; uint8
        sequential WithObject: uint8; object; int32; .pack 1",
    );
    assert_eq!(shape(&types, "Three"), [4, 0, 1, 2]);
    assert_eq!(shape(&types, "Twelve"), [16, 0, 4, 8]);
    assert_eq!(shape(&types, "Holder"), [8, 0, 4]);
    assert_eq!(shape(&types, "WithObject"), [16, 12, 0, 8]);
}

#[test]
fn wide_types_are_aligned_for_the_vector_unit() {
    let types = with_structs(
        "sequential Big: uint8; valuetype System.Int128
        sequential Packed: uint8; valuetype System.Int128; .pack 4
        sequential Wide: uint8; V256<int32>
        sequential Variable: V<int32>; uint8",
    );
    for (unit, wide, variable) in [
        (VectorUnit::Avx2, [64, 0, 32], [40, 0, 32]),
        (VectorUnit::Neon, [48, 0, 16], [24, 0, 16]),
        (VectorUnit::Avx512, [64, 0, 32], [72, 0, 64]),
        (VectorUnit::Avx2, [64, 0, 32], [40, 0, 32]),
    ] {
        types.lay_out_for(unit);
        assert_eq!(shape(&types, "Big"), [32, 0, 16]);
        assert_eq!(shape(&types, "Packed"), [20, 0, 4]);
        assert_eq!(shape(&types, "Wide"), wide, "{unit:?}");
        assert_eq!(shape(&types, "Variable"), variable, "{unit:?}");
    }
}

const GENERICS: &str = "
    .class interface abstract IShape {}
    .class interface abstract IUnused {}
    .class interface abstract ISource`1<T> {}
    .class abstract Outline implements IShape {}
    .class Circle implements IShape {}
    .class Square implements IShape { .method public instance void .ctor() { ret } }
    .class value sealed Dot implements IShape, class ISource`1<string> {}
    .class abstract Tree`2<(class Tree`2<!A, !B>) A, (class ISource`1<!A>) B> {
        .method static void InTree() { ret } }
    .class Oak extends class Tree`2<Oak, Acorn> {}
    .class Acorn implements class ISource`1<Oak> {}
    .class abstract Loop`2<(class Loop`2<!A, !B>) A, (class Loop`2<!A, !B>) B> {
        .method static void InLoop() { ret } }
    .class C {
        .method static void Free<T, class U>() { ret }
        .method static void Any<(IShape) T>() { ret }
        .method static void Made<class .ctor (IShape) T>() { ret }
        .method static void Value<valuetype (IShape) T>() { ret }
        .method static void Linked<T, valuetype (class ISource`1<!!T>) S>() { ret }
        .method static void Itself<(IUnused) T>() { ret }
        .method static void Nothing<T, valuetype (IUnused) U>() { ret }
    }";

#[test]
fn a_default_instance_meets_its_constraints_or_says_which_it_does_not() {
    let types = over_builtin_core(GENERICS);
    for (method, expected, expected_unmet) in [
        ("Free", "C:Free[int,System.Object]()", &[][..]),
        ("Any", "C:Any[Circle]()", &[]),
        ("Made", "C:Made[Square]()", &[]),
        ("Value", "C:Value[Dot]()", &[]),
        ("Linked", "C:Linked[System.String,Dot]()", &[]),
        ("InTree", "Tree`2[Oak,Acorn]:InTree()", &[]),
        ("Itself", "C:Itself[IUnused]()", &[]),
        ("Nothing", "C:Nothing[int,System.Object]()", &["U"]),
        ("InLoop", "Loop`2[System.Object,System.Object]:InLoop()", &["A", "B"]),
    ] {
        let instance = types.default_instance(method_named(&types, method));
        let unmet: Vec<_> = types.unmet_constraints(instance).iter().map(|it| it.name).collect();
        assert_eq!(&**types.method_name(instance), expected);
        assert_eq!(unmet, expected_unmet, "{expected}");
    }
}

#[test]
fn shared_code_has_a_generic_context() {
    let types = over_builtin_core(
        ".class C`1<T> {
            .method instance void Instance() { ret }
            .method static void Static() { ret }
            .method instance void Generic<U>() { ret } }
        .class value sealed S`1<T> { .method instance void OfStruct() { ret } }",
    );
    let int = types.primitive(Primitive::Int32);
    let object = types.object();
    let context = |name, of_type, of_method: &[TypeId]| {
        types.generic_context(types.instance(method_named(&types, name), &[of_type], of_method))
    };
    assert_eq!(context("Static", int, &[]), None);
    assert_eq!(context("Instance", object, &[]), Some(GenericContext::This));
    assert_eq!(context("Static", object, &[]), Some(GenericContext::MethodTable));
    assert_eq!(context("OfStruct", object, &[]), Some(GenericContext::MethodTable));
    assert_eq!(context("Generic", object, &[int]), Some(GenericContext::MethodDesc));
}
