//! Intrinsics of the built-in core library. Those of an installed one are tested with .NET.

use super::*;

#[test]
fn interlocked_operations_are_instructions_at_both_levels() {
    let il = ".method static int32 F(int32& count) {
        ldarg.0 call int32 System.Threading.Interlocked::Increment(int32&) pop
        call void System.Threading.Interlocked::MemoryBarrier()
        ldarg.0 ldc.i4.1 ldc.i4.2 call int32 System.Threading.Interlocked::CompareExchange(int32&, int32, int32) ret }";
    for opt in [Opt::Min, Opt::Full] {
        assert_explained(
            &listing_with(il, &options(Target::X64, opt)),
            &[("lock xadd", "atomic add"), ("lock or", "barrier"), ("lock cmpxchg", "compare")],
        );
        assert_explained(
            &listing_with(il, &options(Target::Arm64, opt)),
            &[("ldaxr", "atomic add"), ("stlxr", ""), ("cbnz", "try again"), ("dmb", "barrier")],
        );
    }
}

#[test]
fn a_volatile_read_is_not_shared_with_the_one_before() {
    let read = "ldarg.0 call int32 System.Threading.Volatile::Read(int32&)";
    let listing = optimised(&format!(".method static int32 F(int32&) {{ {read} {read} sub ret }}"));
    assert_eq!(commented_lines(&listing).iter().filter(|it| it.contains("ptr [rdi]")).count(), 2);
}

#[test]
fn the_default_comparer_of_a_primitive_is_fetched_only_if_it_is_kept() {
    let class = "class System.Collections.Generic.EqualityComparer`1";
    let compare = |between| {
        optimised(&format!(
            ".field static object kept
            .method static bool F(int32 a, int32 b) {{
                call {class}<!0> {class}<int32>::get_Default() {between} ldarg a ldarg b
                callvirt instance bool {class}<int32>::Equals(!0, !0) ret }}"
        ))
    };
    let listing = compare("");
    assert!(has_instruction(&listing, "cmp edi, esi") && !has_instruction(&listing, "call"));
    assert!(!has_instruction(&compare("dup stsfld object kept"), "sete"));
}

#[test]
fn a_thread_static_has_no_constant_address() {
    let listing = optimised(
        ".class C { .field static int32 nesting
            .custom instance void System.ThreadStaticAttribute::.ctor() = (01 00 00 00)
            .method static int32 F() { ldsfld int32 C::nesting ret } }",
    );
    assert_explained(&listing, &[("call", "this thread's address of C:nesting")]);
    assert!(commented_lines(&listing).iter().all(|line| !line.contains("null check")));
}

#[test]
fn a_reference_assemblys_bodies_are_not_believed() {
    let listing = optimised(
        ".assembly surface {
            .custom instance void System.Runtime.CompilerServices.ReferenceAssemblyAttribute::.ctor() = (01 00 00 00) }
        .method static int32 Described() { ldnull throw }
        .method static int32 F() { call int32 Described() ldc.i4.7 add ret }",
    );
    assert!(has_instruction(&listing, "add eax, 7"));
}

#[test]
fn the_bounds_of_a_constant_dimension_are_read_from_the_array() {
    let il = |dimension: &str, getter: &str| {
        format!(
            ".method static int32 F(int32[,] a, int32 n) {{
                ldarg a {dimension} callvirt instance int32 [mscorlib]System.Array::{getter}(int32) ret }}"
        )
    };
    for (getter, offsets) in [
        ("GetLength", &["0x14"][..]),
        ("GetLowerBound", &["0x1C"]),
        ("GetUpperBound", &["0x14", "0x1C"]),
    ] {
        let listing = optimised(&il("ldc.i4.1", getter));
        let code = commented_lines(&listing).join("\n");
        assert!(
            listing.verdicts.is_empty() && offsets.iter().all(|it| code.contains(it)),
            "{code}"
        );
    }
    for dimension in ["ldc.i4.2", "ldarg n"] {
        decides(&il(dimension, "GetLength"), &["System.Array:GetLength"]);
    }
}
