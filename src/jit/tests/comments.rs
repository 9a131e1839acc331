//! Each kind of comment lands on the instruction that it is about.

use super::*;

const TYPES: &str = "
    .class interface IShape { .method public abstract virtual instance int32 Area() {} }
    .class value Triple { .field int64 X .field int64 Y .field int64 Z }
    .class Animal {
        .field int32 Legs .field class Animal Friend
        .method instance void .ctor() noinlining { ret }
        .method public newslot virtual instance int32 Speak() { ldc.i4.1 ret }
    }
    .class Lazy { .field static int32 Count .method static void .cctor() { ret } }
    .method static void Keep(void*) noinlining { ret }
    .method static pinvokeimpl(\"libc\" as \"abs\") int32 Abs(int32) preservesig {}";

#[track_caller]
fn explained(method: &str, expected: &[(&str, &str)]) {
    assert_explained(&optimised(&format!("{TYPES} .method static {method}")), expected);
}

#[test]
fn each_load_of_a_dispatch() {
    explained(
        "int32 F(class Animal a) noinlining { ldarg a callvirt instance int32 Animal::Speak() ret }",
        &[
            ("mov rax, qword ptr [rdi]", "implicit null check of a"),
            ("mov rax, qword ptr [rax+0x40]", "load vtable chunk 0"),
            ("call [rax+0x20]Animal:Speak():int:this", "virtual call to Animal:Speak"),
        ],
    );
    explained(
        "int32 F(class IShape s) noinlining { ldarg s callvirt instance int32 IShape::Area() ret }",
        &[("mov r11", "dispatch cell for IShape:Area"), ("call [r11]", "interface call")],
    );
    explained(
        "void F(class System.Action d) noinlining { ldarg d callvirt instance void System.Action::Invoke() ret }",
        &[("mov rdi, gword ptr [rax+0x08]", "_target"), ("call [rax+0x18]", "delegate call")],
    );
}

#[test]
fn checks_and_their_throw_blocks() {
    explained(
        "int32 F(int32[] a, int32 i) { ldarg a ldarg i ldelem.i4 ldarg i add.ovf ret }",
        &[
            ("cmp esi, dword ptr [rdi+0x08]", "bounds check: i < a.Length"),
            ("jae", "IndexOutOfRangeException"),
            ("add", "checked addition of int"),
            ("jo", "OverflowException"),
            ("call CORINFO_HELP_RNGCHKFAIL", "throw IndexOutOfRangeException"),
            ("call CORINFO_HELP_OVERFLOW", "throw OverflowException"),
        ],
    );
    explained(
        "int32& F(class Animal a) { ldarg a ldflda int32 Animal::Legs ret }",
        &[
            ("cmp byte  ptr [rdi], dil", "null check of a"),
            ("lea rax, bword ptr [rdi+0x10]", "field Animal:Legs at +0x10"),
        ],
    );
}

#[test]
fn objects_strings_and_statics() {
    explained(
        "object F(class Animal a) {
            ldarg a newobj instance void Animal::.ctor() stfld class Animal Animal::Friend
            ldsfld int32 Lazy::Count box int32 castclass IShape pop ldstr \"a\\tb\" ret }",
        &[
            ("mov rdi, 0x7F", "MethodTable of Animal"),
            ("call CORINFO_HELP_NEWSFAST", "allocate Animal"),
            ("call CORINFO_HELP_ASSIGN_REF", "write barrier"),
            ("mov", "has the static constructor of Lazy run?"),
            ("mov", "address of the static Lazy:Count"),
            ("call CORINFO_HELP_NEWSFAST", "box int"),
            ("call CORINFO_HELP_CHKCASTINTERFACE", "cast to IShape"),
            ("mov rax, 0x7F", "'a\\tb'"),
        ],
    );
}

#[test]
fn zeroing_names_its_locals_and_suits_their_size() {
    let with_locals =
        |locals: &str, uses: &str| format!("void F() {{ .locals init ({locals}) {uses} ret }}");
    let keep = |name: &str| format!("ldloca {name} call void Keep(void*) ");
    explained(
        &with_locals("int64 n", &keep("n")),
        &[("xor eax, eax", "prepare to zero V00 n"), ("mov qword", "zero V00 n")],
    );
    explained(
        &with_locals("valuetype Triple a, valuetype Triple b", &(keep("a") + &keep("b"))),
        &[
            ("vxorps xmm8", "V00 a and V01 b"),
            ("vmovdqu ymmword", "zero V00 a and V01 b"),
            ("vmovdqu xmmword", "zero V00 a"),
        ],
    );
    explained(
        &format!(
            "{} .class explicit value Page {{ .size 8192 }}",
            with_locals("valuetype Page p", &keep("p"))
        ),
        &[
            ("call CORINFO_HELP_STACK_PROBE", "probe the stack"),
            ("mov rax", "zeroing loop"),
            ("jne", "go round again"),
        ],
    );
}

#[test]
fn every_step_of_a_pinvoke_belongs_to_the_call() {
    let listing = optimised(&format!(
        "{TYPES} .method static int32 F(int32 x) {{ ldarg x call int32 Abs(int32) ret }}"
    ));
    let fields = [
        "m_pCallSiteSP",
        "m_pCalleeSavedFP",
        "m_Datum =",
        "m_pCallerReturnAddress =",
        "Thread.m_pFrame = the",
    ];
    assert_explained(&listing, &fields.map(|field| ("mov qword ptr", field)));
    assert_explained(
        &listing,
        &[
            ("mov byte ", "m_fPreemptiveGCDisabled = 0"),
            ("call [", "native call to abs in libc"),
            ("mov byte ", "m_fPreemptiveGCDisabled = 1"),
            ("cmp", "g_TrapReturningThreads"),
            ("mov qword", "Thread.m_pFrame = InlinedCallFrame.m_Next"),
        ],
    );
    let mode_switches = listing.instructions.iter().filter(|it| it.spelling.starts_with("byte "));
    assert_eq!(mode_switches.map(|it| it.il_offset).collect::<Vec<_>>(), [Some(4); 2]);
}

#[test]
fn a_pinvoke_under_a_catch_goes_through_its_stub() {
    explained(
        "void F() { .try { ldc.i4.1 call int32 Abs(int32) pop leave Done } catch object { pop leave Done } Done: ret }",
        &[
            ("call [", "P/Invoke through an IL stub"),
            ("push rax", "funclet: catch System.Object"),
            ("lea rax", "address to resume at"),
        ],
    );
}

#[test]
fn a_float_that_lives_across_a_call_is_spilled_by_name() {
    explained(
        "float64 F(float64 x) { ldc.i4.0 conv.u call void Keep(void*) ldarg x ret }",
        &[("vmovsd qword ptr [rsp", "spill V00 x"), ("vmovsd xmm0", "reload V00 x")],
    );
}

#[test]
fn stack_operands_name_their_locals() {
    let il = ".method static int32 F(int32 x) { .locals (int32 twice) ldarg x ldarg x add stloc twice ldloc twice ret }";
    let listing = listing_with(il, &options(Target::X64, Opt::Min));
    assert_explained(
        &listing,
        &[("mov eax, dword ptr [rbp-", "eax = x"), ("mov dword ptr [rbp-", "twice = x * 2")],
    );
}

#[test]
fn user_comments_stack_and_reach_the_code_even_from_a_folded_node() {
    let il = ".method static int32 F(int32 x) {
        nop //! before
        ldarg x
        ldc.i4 77 //! the constant
        //! first
        //! second
        xor
        ret }";
    for opt in [Opt::Min, Opt::Full] {
        let listing = listing_with(il, &options(Target::X64, opt));
        for label in ["first ; second", "the constant"] {
            assert_explained(&listing, &[("xor", label)]);
        }
        assert_explained(&listing, &[("", "before")]);
        let xor = listing.nodes.iter().find(|node| node.op == "XOR").unwrap();
        assert_eq!(
            xor.comments.iter().map(|comment| comment.text()).collect::<Vec<_>>(),
            ["first", "second"]
        );
    }
}

#[test]
fn a_volatile_access_has_a_barrier_only_where_memory_is_weakly_ordered() {
    let il = ".method static void F(int32& from, int32& to) { ldarg to ldarg from volatile. ldind.i4 volatile. stind.i4 ret }";
    let arm64 = listing_with(il, &options(Target::Arm64, Opt::Full));
    assert_explained(&arm64, &[("ldar w0", "volatile read"), ("stlr w0", "volatile write")]);
    let unaligned = il.replace("volatile.", "unaligned. 1 volatile.");
    let expected = [
        ("ldr w0", ""),
        ("dmb ishld", "volatile read"),
        ("dmb ish ", "volatile write"),
        ("str w0", ""),
    ];
    assert_explained(&listing_with(&unaligned, &options(Target::Arm64, Opt::Full)), &expected);
    assert!(commented_lines(&optimised(il)).iter().all(|line| !line.contains("volatile")));
}

#[test]
fn a_sealed_class_needs_one_comparison() {
    explained(
        "string F(object o) { ldarg o isinst string ret }",
        &[
            ("test", "null stays null"),
            ("cmp qword ptr [", "type test for System.String"),
            ("xor", "the result is null"),
        ],
    );
    explained(
        "string F(object o) { ldarg o castclass string ret }",
        &[
            ("cmp qword ptr [", "cast to System.String"),
            ("call CORINFO_HELP_CHKCASTCLASS", "throw InvalidCastException"),
        ],
    );
    explained(
        "object F(object o) { ldarg o isinst Animal ret }",
        &[("call CORINFO_HELP_ISINSTANCEOFCLASS", "type test for Animal")],
    );
}

#[test]
fn rounding_is_one_instruction() {
    for (name, x64, label, arm64) in [
        ("Floor", 9, "round down", "frintm"),
        ("Ceiling", 10, "round up", "frintp"),
        ("Truncate", 11, "round toward zero", "frintz"),
        ("Round", 4, "round to nearest", "frintn"),
    ] {
        let method = format!(
            "float64 F(float64 x) {{ ldarg x call float64 System.Math::{name}(float64) ret }}"
        );
        explained(&method, &[(&format!("vroundsd xmm0, xmm0, xmm0, {x64}"), label)]);
        let options = options(Target::Arm64, Opt::Full);
        assert!(has_instruction(
            &listing_with(&format!(".method static {method}"), &options),
            arm64
        ));
    }
}

#[test]
fn an_index_is_widened_only_if_its_upper_half_may_be_set() {
    let is_widened = |index: &str| {
        let listing = optimised(&format!(
            ".method static int32 F(int32[] a, int32 i, int64 wide) {{ ldarg a {index} ldelem.i4 ret }}"
        ));
        commented_lines(&listing).iter().any(|line| line.contains("widen the index"))
    };
    assert!(is_widened("ldarg i") && is_widened("ldarg wide conv.i4"));
    assert!(!is_widened("ldarg i ldc.i4.1 add"));
}

#[test]
fn unboxing_calls_the_helper_only_for_another_type() {
    explained(
        "int32 F(object o) { ldarg o unbox.any int32 ret }",
        &[("cmp qword ptr", "unbox int"), ("ret", ""), ("call CORINFO_HELP_UNBOX", "not exactly")],
    );
}

#[test]
fn rotations_and_bit_counts_are_single_instructions_where_the_target_has_them() {
    let count = |name| format!("call int32 System.Numerics.BitOperations::{name}(uint32)");
    for (body, x64, arm64) in [
        ("ldc.i4.5 shl ldarg x ldc.i4 27 shr.un or".into(), "rol", "ror"),
        ("ldarg x ldc.i4 31 and shl".into(), "shlx", "lsl"),
        (count("LeadingZeroCount"), "lzcnt", "clz"),
        (count("TrailingZeroCount"), "tzcnt", "rbit clz"),
        (count("PopCount"), "popcnt", "cnt addv"),
    ] {
        for (target, expected) in [(Target::X64, x64), (Target::Arm64, arm64)] {
            let il = format!(".method static int32 F(uint32 x) {{ ldarg x {body} ret }}");
            let listing = listing_with(&il, &options(target, Opt::Full));
            let mut work: Vec<_> =
                listing.instructions.iter().map(|it| &*it.asm.mnemonic).collect();
            work.retain(|name| !["mov", "fmov", "stp", "ldp", "ret"].contains(name));
            assert_eq!(work.join(" "), expected);
            let mut comments = listing.instructions.iter().flat_map(|it| &it.comments);
            assert!(comments.all(|it| it.kind() != crate::listing::CommentKind::Cast));
        }
    }
}
