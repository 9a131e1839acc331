//! Where structs go under each convention.

use super::convention::{AAPCS64, APPLE_ARM64, Convention, Location, SYSTEM_V, WINDOWS_X64};
use crate::metadata::Primitive;
use crate::types::tests::{type_named, with_structs};

const STRUCTS: &str = "
    sequential Empty:
    sequential Floats: float32; float32; float32
    sequential Buffer: float32; .size 16
    sequential Mixed: float64; int32
    sequential AfterEmpty: valuetype Empty; float64
    sequential Misaligned: uint8; int32; .pack 1
    explicit Gap: [8] float64
    explicit Union: [0] float32; [0] int32
    sequential Big: valuetype System.Int128
    sequential Short: V64<float32>
    sequential Long: V128<float32>
    sequential Unlike: V64<float32>; float64
    sequential Four: V256<int32>; V128<uint8>; V<float32>
    sequential Five: V256<int32>; V256<int32>; V128<int32>";

/// `i` or `v` and the size for each register.
fn passing(convention: &Convention, name: &str) -> String {
    let types = with_structs(STRUCTS);
    types.lay_out_for(convention.vector_unit);
    let void = types.primitive(Primitive::Void);
    let layout = convention.lay_out(&types, false, &[type_named(&types, name)], void);
    match &layout.arguments[0].location {
        _ if layout.arguments[0].by_reference => "by reference".into(),
        Location::Stack(_) => "stack".into(),
        Location::Registers(pieces) => {
            let file = |is_vector| if is_vector { 'v' } else { 'i' };
            let spelt = pieces.iter().map(|it| format!("{}{}", file(it.reg.is_vector()), it.size));
            spelt.collect::<Vec<_>>().join(" ")
        }
    }
}

#[test]
fn structs_are_split_by_what_they_hold() {
    for (name, system_v, aapcs64) in [
        ("Empty", "i1", "i1"),
        ("Floats", "v8 v4", "v4 v4 v4"),
        ("Buffer", "v8 v8", "v4 v4 v4 v4"),
        ("Mixed", "v8 i8", "i8 i8"),
        ("AfterEmpty", "i8 v8", "i8 i8"),
        ("Misaligned", "stack", "i5"),
        ("Gap", "i8 v8", "i8 i8"),
        ("Union", "i4", "i4"),
        ("Big", "i8 i8", "i8 i8"),
        ("Short", "stack", "v8"),
        ("Long", "stack", "v16"),
        ("Unlike", "stack", "i8 i8"),
        ("Four", "stack", "v16 v16 v16 v16"),
        ("Five", "stack", "by reference"),
    ] {
        assert_eq!(passing(&SYSTEM_V, name), system_v, "{name}");
        assert_eq!(passing(&AAPCS64, name), aapcs64, "{name}");
    }
}

#[test]
fn windows_passes_a_struct_as_an_integer_or_by_reference() {
    for (name, expected) in [("Empty", "i1"), ("Union", "i4"), ("Short", "i8")] {
        assert_eq!(passing(&WINDOWS_X64, name), expected, "{name}");
    }
    for name in ["Misaligned", "Floats", "Mixed", "Long"] {
        assert_eq!(passing(&WINDOWS_X64, name), "by reference", "{name}");
    }
}

/// Each argument's first register, by number, or its offset; and the bytes of stack.
fn places(convention: &Convention, arguments: &[Primitive]) -> String {
    let types = with_structs(STRUCTS);
    let arguments: Vec<_> = arguments.iter().map(|&it| types.primitive(it)).collect();
    let layout = convention.lay_out(&types, false, &arguments, types.primitive(Primitive::Void));
    let spelt = layout.arguments.iter().map(|it| match &it.location {
        Location::Registers(pieces) if pieces[0].reg.is_vector() => {
            format!("v{} ", pieces[0].reg.number())
        }
        Location::Registers(pieces) => format!("r{} ", pieces[0].reg.number()),
        Location::Stack(offset) => format!("+{offset} "),
    });
    format!("{}in {}", spelt.collect::<String>(), layout.stack_bytes)
}

#[test]
fn windows_goes_by_position_and_leaves_shadow_space() {
    use Primitive::{Double, Int32};
    assert_eq!(places(&WINDOWS_X64, &[]), "in 32");
    let mixed = [Int32, Double, Int32, Double, Double, Int32];
    assert_eq!(places(&WINDOWS_X64, &mixed), "r1 v1 r8 v3 +32 +40 in 48");
    assert_eq!(places(&SYSTEM_V, &mixed), "r7 v0 r6 v1 v2 r2 in 0");
}

#[test]
fn apple_packs_numbers_on_the_stack() {
    use Primitive::{Byte, Int16, Int32, Int64};
    let arguments = [&[Int64; 8][..], &[Byte, Int16, Byte, Int32, Int64, Byte]].concat();
    assert!(places(&APPLE_ARM64, &arguments).ends_with("r7 +0 +2 +4 +8 +16 +24 in 32"));
    assert!(places(&AAPCS64, &arguments).ends_with("r7 +0 +8 +16 +24 +32 +40 in 48"));
}
