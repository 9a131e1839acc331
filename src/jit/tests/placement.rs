//! A verdict stands beside code of its own node, or only in the list.

use super::*;

/// The instructions that carry a label with this text.
fn carriers(listing: &Listing, label: &str) -> Vec<String> {
    commented_lines(listing).into_iter().filter(|line| line.contains(label)).collect()
}

#[track_caller]
fn assert_only_listed(listing: &Listing, label: &str) {
    assert!(listing.verdicts.iter().any(|verdict| verdict.comment.text().contains(label)));
    assert_eq!(carriers(listing, label), [""; 0]);
}

#[test]
fn what_was_inlined_is_not_announced_on_a_call_that_it_left() {
    let listing = optimised(
        ".method static void Log() noinlining { ret }
        .method static int32 Twice(int32) { ldarg.0 ldarg.0 add ret }
        .method static int32 Both(int32) aggressiveinlining { call void Log() ldarg.0 call int32 Twice(int32) ret }
        .method static int32 F(int32) { ldarg.0 call int32 Both(int32) ret }",
    );
    assert_only_listed(&listing, "inlined <Module>:Twice");
    assert_only_listed(&listing, "inlined <Module>:Both");
    assert_explained(
        &listing,
        &[("call", "not inlined: <Module>:Log"), ("", "from <Module>:Twice")],
    );
}

#[test]
fn a_removed_class_check_is_not_announced_on_the_one_that_stays() {
    let listing = optimised(
        ".class beforefieldinit Limits { .field static int32 Low .field static int32 High
            .method static specialname rtspecialname void .cctor() { ret }
            .method static int32 Width() { ldsfld int32 Limits::High ldsfld int32 Limits::Low sub ret } }
        .method static int32 F() { call int32 Limits::Width() ret }",
    );
    assert_only_listed(&listing, "no second check");
}

#[test]
fn a_tail_calls_verdict_is_on_its_jump() {
    let il = ".method static int32 Far(int32) noinlining { ldarg.0 ret }
        .method static int32 F(int32) { ldarg.0 ldc.i4.3 mul call int32 Far(int32) ret }";
    for (target, jump) in [(Target::X64, "tail.jmp"), (Target::Arm64, "br")] {
        let found = carriers(&listing_with(il, &options(target, Opt::Full)), "not inlined");
        assert!(matches!(&found[..], [line] if line.starts_with(jump)), "{found:?}");
    }
}

const LINK: &str = ".class value Size { .field int32 Bytes
        .method instance int32 Get() { ldarg.0 ldfld int32 Size::Bytes ret } }
    .class Link { .field class Link Next .field valuetype Size Size
        .method instance int32 Get() { ldarg.0 ldflda valuetype Size Link::Size call instance int32 Size::Get() ret }
        .method instance int32 One() { ldc.i4.1 ret } }";

#[test]
fn the_next_load_takes_the_place_of_a_null_check() {
    let through = |getter| {
        optimised(&format!(
            "{LINK} .method static int32 F(class Link link) {{
                ldarg.0 ldfld class Link Link::Next callvirt instance int32 Link::{getter}() ret }}"
        ))
    };
    let listing = through("Get");
    assert!(!has_instruction(&listing, "cmp"));
    assert_explained(&listing, &[("mov eax", "implicit null check of link.Next")]);
    assert_only_listed(&listing, "null check removed");
    assert_explained(&through("One"), &[("cmp", "null check of link.Next")]);
}

#[test]
fn a_store_takes_the_place_of_a_null_check_past_a_read_that_cannot_fault() {
    let listing = optimised(
        ".class C { .field int32[] Items .field int32 Size
            .method instance void Fit(int32[] a) { ldarg.0 ldarg a ldlen conv.i4 stfld int32 C::Size ret } }
        .method static void F(class C c, int32[] a) { ldarg a brfalse Done
            ldarg c ldarg a callvirt instance void C::Fit(int32[]) Done: ret }",
    );
    assert!(!has_instruction(&listing, "cmp"));
    assert_explained(&listing, &[("mov dword", "implicit null check of c")]);
}

#[test]
fn a_removed_bounds_check_is_announced_on_its_own_element() {
    let listing = optimised(
        ".method static int32 F(int32[] a, int32[] b, int32 i) {
            ldarg a ldarg i ldelem.i4 brfalse No
            ldarg b ldarg i ldc.i4.1 stelem.i4 ldarg a ldarg i ldelem.i4 ret No: ldc.i4.0 ret }",
    );
    let found = carriers(&listing, "bounds check removed: a[i]");
    assert!(
        matches!(&found[..], [line] if line.starts_with("mov eax, dword ptr [rdi")),
        "{found:?}"
    );
}
