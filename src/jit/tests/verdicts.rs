//! Each optimisation happens where it may, stays away where it may not, and says which.

use super::*;

/// Sums `a[i]` over a loop with this start, test and step.
fn counted_loop(start: &str, test: &str, step: &str) -> String {
    format!(
        ".method static int32 F(int32[] a, int32[] b, int32 n) {{ .locals init (int32 i, int32 sum)
            {start} stloc i br Test
            Body: ldloc sum ldarg a ldloc i ldelem.i4 add stloc sum ldloc i {step} stloc i
            Test: ldloc i {test} Body
            ldloc sum ret }}"
    )
}

const LENGTH: &str = "ldarg a ldlen conv.i4";

#[test]
fn a_bounds_check_goes_in_loops_that_stay_in_range() {
    for (start, test, step, proof) in [
        ("ldc.i4.0", &format!("{LENGTH} blt")[..], "ldc.i4.1 add", "only grows"),
        ("ldc.i4.1", &format!("{LENGTH} ldc.i4.1 sub ble"), "ldc.i4.2 add", "only grows"),
        (&format!("{LENGTH} ldc.i4.1 sub"), "ldc.i4.0 bge", "ldc.i4.1 sub", "only falls"),
        ("ldarg n", &format!("{LENGTH} blt.un"), "ldarg n add", "already been compared"),
    ] {
        let listing = decides(
            &counted_loop(start, test, step),
            &[&format!("bounds check removed: a[i] ... {proof}"), "loop inverted"],
        );
        assert!(!has_instruction(&listing, "call CORINFO_HELP_RNGCHKFAIL"));
    }
}

#[test]
fn a_bounds_check_stays_in_loops_that_may_not() {
    for (start, test, step, reason) in [
        ("ldc.i4.0", "ldarg n blt", "ldc.i4 57 add", "below this length"),
        ("ldc.i4.0", "ldarg n blt.un", "ldc.i4.1 add", "below this length"),
        ("ldc.i4.0", &format!("{LENGTH} ble")[..], "ldc.i4.1 add", "below this length"),
        ("ldc.i4.0", &format!("{LENGTH} blt"), "ldc.i4 0x7FFFFF00 add", "not negative"),
        ("ldc.i4.0", &format!("{LENGTH} blt"), "ldc.i4.1 sub", "not negative"),
        (LENGTH, "ldc.i4.0 bge", "ldc.i4.1 sub", "below this length"),
    ] {
        let listing = decides(
            &counted_loop(start, test, step),
            &[&format!("bounds check kept: a[i] ... {reason}")],
        );
        assert!(has_instruction(&listing, "call CORINFO_HELP_RNGCHKFAIL"));
    }
}

#[test]
fn a_counted_loop_is_cloned_and_only_the_fallback_checks() {
    for (start, test) in [
        ("ldc.i4.0", "ldarg n blt"),
        ("ldarg n", "ldc.i4 100 ble"),
        ("ldc.i4.0", "ldarg b ldlen conv.i4 blt"),
    ] {
        let il = counted_loop(start, test, "ldc.i4.1 add");
        let listing = decides(&il, &["loop cloned ... a[i]"]);
        let text = listing.to_text(&[Section::Asm], CommentLevel::Short);
        let (fast, checked) = text.rsplit_once("checked copy").unwrap();
        assert!(!fast.contains("jae") && checked.contains("jae"), "{text}");
        assert!(fast.contains("fast copy") && !text.contains("bounds check kept"), "{text}");
    }
}

const COUNTER: &str = ".class interface abstract I { .method abstract virtual instance int32 Add(int32) {} }
    .class value sealed S implements I { .field int32 low .field int32 high .field int64 wide
        .method public virtual instance int32 Add(int32 n) { ldarg.0 ldfld int32 S::high ldarg n add ret } }
    .method static valuetype S Make() noinlining { .locals init (valuetype S s) ldloc s ret }";

#[test]
fn a_structs_own_method_is_called_without_a_box() {
    let il = |between: &str| {
        format!(
            "{COUNTER} .method static int32 F(valuetype S s, int32 n) {{
                ldarg s box S {between} ldarg n callvirt instance int32 I::Add(int32) ret }}"
        )
    };
    let listing = decides(&il(""), &["box of S removed ... own method", "inlined S:Add"]);
    assert!(!has_instruction(&listing, "call"));
    assert!(has_instruction(&optimised(&il("dup pop")), "call CORINFO_HELP_NEWSFAST"));
}

#[test]
fn a_returned_structs_fields_never_touch_the_frame() {
    let il = format!(
        "{COUNTER} .method static int64 F() {{ .locals init (valuetype S s) call valuetype S Make() stloc s
            ldloca s ldfld int32 S::high conv.i8 ldloca s ldfld int64 S::wide add ret }}"
    );
    for target in [Target::X64, Target::Arm64] {
        let listing = listing_with(&il, &options(target, Opt::Full));
        let lines = commented_lines(&listing);
        let uses_frame = |line: &String| ["[rbp", "[rsp", "[fp"].iter().any(|it| line.contains(it));
        assert!(!lines.iter().any(uses_frame), "{lines:#?}");
    }
}

#[test]
fn floats_that_share_a_register_read_as_bits_and_as_fields() {
    let il =
        ".class value sealed sequential P { .field float32 X .field float32 Y .field float32 Z }
        .method static void Take(valuetype P p) noinlining { ret }
        .method static valuetype P Make() noinlining { .locals init (valuetype P p) ldloc p ret }
        .method static float32 F(float32 x, float32 y) { .locals init (valuetype P p)
            ldloca p ldarg x stfld float32 P::X ldloca p ldarg y stfld float32 P::Y
            ldloc p call void Take(valuetype P) call valuetype P Make() stloc p
            ldloca p ldfld float32 P::X ldloca p ldfld float32 P::Y add ret }";
    let listing = optimised(il);
    assert_explained(&listing, &[("shl", "(ulong)bits(y) << 32"), ("shr", ".Y")]);
    assert!(commented_lines(&listing).iter().all(|line| !line.contains("0..16")));
}

#[test]
fn arm64_shifts_an_operand_and_copies_in_pairs() {
    let il = ".class value sealed sequential S { .size 32 .field int64 first }
        .method static int32 F(valuetype S& to, valuetype S& from, int32 a, int32 b) {
            ldarg to ldarg from cpobj S ldarg a ldarg b ldc.i4.5 shr.un xor ret }";
    let listing = listing_with(il, &options(Target::Arm64, Opt::Full));
    assert_explained(&listing, &[("ldp q", "from"), ("stp q", "to"), ("eor w0, w2, w3", "LSR #5")]);
}

#[test]
fn a_constant_index_is_checked_against_what_is_known_of_the_length() {
    let il = ".method static int32 F() { ldc.i4.3 newarr int32 dup ldc.i4.2 ldelem.i4 pop ldc.i4.3 ldelem.i4 ret }";
    decides(il, &["removed ... [2] ... known to be larger", "kept ... [3]"]);
}

const POINT: &str = ".class value Point { .field int32 X .field int32 Y
        .method instance int32 Sum() { ldarg.0 ldfld int32 Point::X ldarg.0 ldfld int32 Point::Y add ret } }
    .method static void Keep(void*) noinlining { ret }";

#[test]
fn a_struct_is_promoted_unless_its_address_escapes() {
    let method = |escape: &str| {
        format!(
            "{POINT} .method static int32 F(int32 x) {{ .locals init (valuetype Point p)
                ldloca p ldarg x stfld int32 Point::Y {escape} ldloca p call instance int32 Point::Sum() ret }}"
        )
    };
    let promoted = decides(&method(""), &["struct V01 p promoted"]);
    assert_eq!(
        promoted.instructions.iter().map(|it| &*it.asm.mnemonic).collect::<Vec<_>>(),
        ["mov", "ret"]
    );
    decides(
        &method("ldloca p call void Keep(void*)"),
        &["V01 p not promoted ... address is taken"],
    );
}

#[test]
fn a_local_in_memory_says_why() {
    let il = format!(
        "{POINT} .method static int32 F(int32 x, int32 y) {{
            .try {{ ldarga x call void Keep(void*) leave Done }} catch object {{ pop leave Done }} Done: ldarg y ret }}"
    );
    decides(
        &il,
        &[
            "V00 x stays in memory ... address is taken",
            "V01 y stays in memory ... exception handler",
        ],
    );
}

#[test]
fn a_load_is_shared_only_while_nothing_is_stored() {
    let twice = |between: &str| {
        let il = format!(
            ".class C {{ .field int32 N }} .method static int32 F(class C c, int32& other) {{
                ldarg c ldfld int32 C::N {between} ldarg c ldfld int32 C::N mul ret }}"
        );
        commented_lines(&optimised(&il)).iter().filter(|line| line.contains("[rdi+0x08]")).count()
    };
    assert_eq!([twice(""), twice("ldarg other ldc.i4.0 stind.i4")], [1, 2]);
}

#[test]
fn an_invariant_product_leaves_the_loop() {
    let listing = decides(
        &counted_loop("ldc.i4.0", "ldarg n ldarg n mul blt", "ldc.i4.1 add"),
        &["loop inverted"],
    );
    let back_edge = listing.instructions.iter().rfind(|it| it.asm.mnemonic == "jl").unwrap();
    assert!(
        listing
            .instructions
            .iter()
            .all(|it| it.asm.mnemonic != "imul" || it.group < back_edge.targets[0])
    );
    decides(
        &counted_loop("ldc.i4.0", "ldarg n blt", "ldarg n ldarg n mul add"),
        &["the MUL hoisted out of the loop"],
    );
}

#[test]
fn a_call_on_a_new_object_is_direct_and_needs_no_null_check() {
    let il = ".class Base { .method public newslot virtual instance int32 M() { ldc.i4.1 ret } }
        .class Derived extends Base { .method instance void .ctor() { ret }
            .method public virtual instance int32 M() { ldc.i4.2 ret } }
        .method static int32 F() { newobj instance void Derived::.ctor() callvirt instance int32 Base::M() ret }";
    let listing = decides(
        il,
        &[
            "devirtualised to Derived:M",
            "inlined Derived:M",
            "null check removed ... just allocated",
        ],
    );
    assert!(has_instruction(&listing, "mov eax, 2"));
}

#[test]
fn a_choice_of_two_values_is_a_conditional_move() {
    let il = ".method static int32 F(int32 a, int32 b) { ldarg a ldarg b bgt A ldarg b ret A: ldarg a ret }";
    assert_explained(&decides(il, &["conditional move"]), &[("cmov", "conditional move")]);
}

#[test]
fn a_constant_divisor_needs_no_division() {
    for divide in ["div", "rem", "div.un", "rem.un"] {
        let listing = decides(
            &format!(".method static int64 F(int64 x) {{ ldarg x ldc.i8 10 {divide} ret }}"),
            &["division by 10"],
        );
        assert!(!has_instruction(&listing, "idiv") && !has_instruction(&listing, "div"));
    }
}

#[test]
fn a_last_call_is_a_jump_unless_the_frame_is_needed() {
    let method = |argument: &str| {
        optimised(&format!(
            "{POINT} .method static void F(void* p) {{ {argument} p call void Keep(void*) ret }}"
        ))
    };
    assert!(has_instruction(&method("ldarg"), "tail.jmp"));
    assert!(!has_instruction(&method("ldarga"), "tail.jmp"));
}

#[test]
fn a_method_may_decline_to_be_optimised() {
    let listing = optimised(".method static int32 F(int32 x) nooptimization { ldarg x ret }");
    assert!(
        listing.header[0].ends_with("(MinOpts)") && listing.locals[0].home.starts_with("[rbp-")
    );
}

const TYPE_OF: &str =
    "call class System.Type System.Type::GetTypeFromHandle(valuetype System.RuntimeTypeHandle)";
const SAME_TYPE: &str = "call bool System.Type::op_Equality(class System.Type, class System.Type)";

#[test]
fn questions_about_known_types_are_answered_at_compile_time() {
    let asking = |question: &str| {
        optimised(&format!(".method static bool F(class System.Type t) {{ {question} ret }}"))
    };
    let is_value = "call instance bool System.Type::get_IsValueType()";
    for (question, answer) in [
        (format!("ldtoken int32 {TYPE_OF} ldtoken int32 {TYPE_OF} {SAME_TYPE}"), "mov eax, 1"),
        (format!("ldtoken int32 {TYPE_OF} ldtoken uint32 {TYPE_OF} {SAME_TYPE}"), "xor eax, eax"),
        (format!("ldtoken int32 {TYPE_OF} {is_value}"), "mov eax, 1"),
        (format!("ldtoken int32* {TYPE_OF} {is_value}"), "xor eax, eax"),
        (format!("ldarg t ldtoken int32 {TYPE_OF} {SAME_TYPE}"), "sete"),
        // Either may turn out to be a forwarder to the other.
        (format!("ldtoken [A]C {TYPE_OF} ldtoken [B]C {TYPE_OF} {SAME_TYPE}"), "sete"),
    ] {
        let listing = asking(&question);
        assert!(has_instruction(&listing, answer), "{question}: {:#?}", commented_lines(&listing));
    }
    assert_explained(
        &asking(&format!("ldtoken string {TYPE_OF} ldarg t {SAME_TYPE}")),
        &[("mov", "typeof(System.String)")],
    );
}

#[test]
fn a_string_or_a_span_loses_its_checks_as_an_array_does() {
    let span = "valuetype System.Span`1<char>";
    for (ty, this, element) in [
        ("string", "ldarg s", "call instance char string::get_Chars(int32)".into()),
        (span, "ldarga s", format!("call instance !0& {span}::get_Item(int32) ldind.u2")),
    ] {
        let length = format!("{this} call instance int32 {ty}::get_Length()");
        let il = format!(
            ".method static int32 F({ty} s) {{ .locals init (int32 i, int32 sum) br Test
                Body: {this} ldloc i {element} {this} ldloc i ldc.i4.1 add {element} mul stloc sum
                    ldloc i ldc.i4.1 add stloc i
                Test: ldloc i {length} ldc.i4.1 sub blt Body
                {length} brfalse Done {this} {length} ldc.i4.1 sub {element} stloc sum
                Done: ldloc sum ret }}"
        );
        let listing = decides(&il, &["removed: s[i]", "removed: s[i + 1]"]);
        assert!(!has_instruction(&listing, "call"), "{:#?}", commented_lines(&listing));
    }
}

#[test]
fn the_element_before_the_counter_needs_a_loop_that_starts_at_one() {
    for (start, verdict) in
        [("ldc.i4.1", "removed: a[i - 1]"), ("ldc.i4.0", "kept: a[i - 1] ... not negative")]
    {
        let il = counted_loop(start, &format!("{LENGTH} blt"), "ldc.i4.1 add");
        decides(&il.replace("ldloc i ldelem", "ldloc i ldc.i4.1 sub ldelem"), &[verdict]);
    }
}

#[test]
fn a_literal_has_a_known_length() {
    for (mask, verdict) in [(3, "bounds check removed"), (4, "bounds check kept")] {
        let element =
            format!("ldarg n ldc.i4 {mask} and call instance char string::get_Chars(int32)");
        decides(
            &format!(".method static char F(int32 n) {{ ldstr \"ACGT\" {element} ret }}"),
            &[verdict],
        );
    }
}

#[test]
fn a_struct_argument_stays_in_its_registers() {
    let il = ".class value Pair { .field object Key .field int32 Value }
        .method static int32 F(valuetype Pair p) { ldarg p ldfld int32 Pair::Value ret }";
    let listing = decides(il, &["V00 p promoted"]);
    assert!(has_instruction(&listing, "mov eax, esi") && listing.instructions.len() == 2);
}

#[test]
fn a_finally_that_inlining_empties_is_removed() {
    let il = |dispose: &str| {
        format!(
            ".method static void Dispose() {dispose} {{ ret }}
            .method static void F() {{ .try {{ leave Done }} finally {{ call void Dispose() endfinally }} Done: ret }}"
        )
    };
    assert_eq!(decides(&il(""), &["empty handler removed"]).instructions.len(), 1);
    assert!(has_instruction(&optimised(&il("noinlining")), "call"));
}

#[test]
fn an_inlined_predicate_branches_without_keeping_its_answer() {
    let listing = optimised(
        ".method static void Mark() noinlining { ret }
        .method static bool IsSmall(int32 x) { ldarg x ldc.i4.0 blt No ldarg x ldc.i4 9 clt ret No: ldc.i4.0 ret }
        .method static void F(int32 x) { ldarg x call bool IsSmall(int32) brfalse Done call void Mark() Done: ret }",
    );
    assert!(!["set", "cmov", "xor"].iter().any(|start| has_instruction(&listing, start)));
}

#[test]
fn an_array_that_is_not_empty_has_a_first_element() {
    for test in ["brfalse", "ldc.i4.0 cgt.un brfalse"] {
        let il = format!(
            ".method static int32 F(int32[] a) {{ ldarg a ldlen {test} Empty ldarg a ldc.i4.0 ldelem.i4 ret Empty: ldc.i4.0 ret }}"
        );
        decides(&il, &["bounds check removed: a[0]"]);
    }
}

#[test]
fn a_call_is_direct_if_its_receiver_was_declared_with_a_sealed_class() {
    let il = |sealed: &str, setup: &str| {
        format!(
            ".class Base {{ .method public newslot virtual instance int32 M() {{ ldc.i4.1 ret }} }}
            .class {sealed} Derived extends Base {{ .field class Derived Next
                .method public virtual instance int32 M() {{ ldc.i4.2 ret }} }}
            .method static int32 Ask(class Base b) {{ ldarg b callvirt instance int32 Base::M() ret }}
            .method static int32 F(class Derived d, class Base other) {{ .locals init (class Base b)
                {setup} ldloc b call int32 Ask(class Base) ret }}"
        )
    };
    for setup in ["ldarg d stloc b", "ldarg d ldfld class Derived Derived::Next stloc b"] {
        decides(&il("sealed", setup), &["devirtualised to Derived:M ... sealed"]);
        assert!(has_instruction(&optimised(&il("", setup)), "tail.jmp [rax"));
    }
    for change in ["ldarg other stloc b", "ldloca b ldarg other stind.ref"] {
        let listing = optimised(&il("sealed", &format!("ldarg d stloc b {change}")));
        assert!(listing.verdicts.iter().all(|it| !it.comment.text().contains("devirtualised")));
    }
}

#[test]
fn a_box_that_is_only_asked_about_is_not_allocated() {
    for (question, reason) in [
        ("ldnull ceq", "null"),
        ("isinst E unbox.any E", "unboxed again"),
        ("isinst string brtrue Yes ldc.i4.0 ret Yes: ldc.i4.1", "type is tested"),
        ("ldc.i4.2 box E call instance bool System.Enum::HasFlag(class System.Enum)", "HasFlag"),
    ] {
        let il = format!(
            ".class sealed E extends System.Enum {{ .field specialname rtspecialname int32 value__ }}
            .method static int32 F(valuetype E e) {{ ldarg e box E {question} ret }}"
        );
        assert!(!has_instruction(
            &decides(&il, &[&format!("box of E removed ... {reason}")]),
            "call"
        ));
    }
}

#[test]
fn a_test_that_an_earlier_one_implies_goes_with_what_it_guarded() {
    let il = |second: &str| {
        format!(
            ".method static void Rare() noinlining {{ ret }}
            .method static void F(int32 x) noinlining {{ ldarg x ldc.i4 10 ble Done
                ldarg x {second} Done call void Rare() Done: ret }}"
        )
    };
    for second in ["ldc.i4 10 bgt", "ldc.i4 11 bge.un", "ldc.i4 3 bne.un", "ldc.i4.m1 blt.un"] {
        let listing = decides(&il(second), &["branch removed"]);
        assert!(listing.verdicts.iter().all(|it| !it.comment.text().contains("not inlined")));
    }
    for second in ["ldc.i4 11 bgt", "ldc.i4 11 bne.un", "ldc.i4 50 bne.un"] {
        decides(&il(second), &["not inlined: <Module>:Rare"]);
    }
}

#[test]
fn a_length_is_divided_without_regard_to_sign() {
    let il = |value: &str| {
        format!(".method static int32 F(int32[] a, int32 n) {{ {value} ldc.i4.4 rem ret }}")
    };
    assert!(!has_instruction(&optimised(&il(LENGTH)), "sar"));
    assert!(has_instruction(&optimised(&il("ldarg n")), "sar"));
}

#[test]
fn a_float_is_divided_by_multiplying_only_where_that_is_exact() {
    for (ty, divisor, is_exact) in [
        ("float64", "ldc.r8 4", true),
        ("float32", "ldc.r4 -0.125", true),
        ("float64", "ldc.r8 10", false),
        ("float64", "ldc.r8 0", false),
        ("float32", "ldc.r4 float32(0x7F000000)", false),
    ] {
        let listing =
            optimised(&format!(".method static {ty} F({ty} x) {{ ldarg x {divisor} div ret }}"));
        assert_eq!(has_instruction(&listing, "vmul"), is_exact, "{divisor}");
        assert_eq!(has_instruction(&listing, "vdiv"), !is_exact, "{divisor}");
    }
}
