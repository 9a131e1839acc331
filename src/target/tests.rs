//! Where structs go under each convention.

use super::convention::{AAPCS64, Convention, Location, SYSTEM_V};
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
