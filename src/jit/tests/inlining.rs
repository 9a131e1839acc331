//! What is inlined, what is not, and the reason that is given.

use super::*;

#[test]
fn inlining_gives_its_reason_either_way() {
    let il = ".method static int32 Small(int32 x) { ldarg x ldc.i4.1 add ret }
        .method static void Marked() noinlining { ret }
        .method static void Handles() { .try { leave Done } finally { endfinally } Done: ret }
        .method static void Broken() aggressiveinlining { pop ret }
        .method static void Throws() { ldnull throw }
        .method static int32 F(int32 x) {
            call void Marked() call void Handles() call void Broken()
            ldarg x brtrue Fine call void Throws()
            Fine: ldarg x call int32 Small(int32) call int32 F(int32) ret }";
    let expected = [
        "inlined <Module>:Small ... no larger than a call",
        "not inlined: <Module>:Marked ... NoInlining",
        "not inlined: <Module>:Handles ... exception handlers",
        "not inlined: <Module>:Broken ... invalid",
        "not inlined: <Module>:Throws ... never returns",
    ];
    let listing = decides(il, &expected);
    assert!(
        listing
            .nodes
            .iter()
            .any(|node| node.op == "ADD"
                && node.inlinee.as_deref() == Some("<Module>:Small(int):int"))
    );
}

#[test]
fn nothing_is_inlined_behind_a_branch_that_constants_rule_out() {
    let il = ".method static bool IsOn() { ldc.i4.0 ret } .method static int32 Rare() { ldc.i4.7 ret }
        .method static int32 F() { call bool IsOn() brfalse Off call int32 Rare() ret Off: ldc.i4.1 ret }";
    let listing = decides(il, &["inlined <Module>:IsOn"]);
    assert!(listing.verdicts.iter().all(|verdict| !verdict.comment.text().contains("Rare")));
}

#[test]
fn a_throwing_path_of_an_inlined_method_is_cold_even_in_a_loop() {
    let il = ".method static object Failure(int32 x) { ldarg x ldc.i4 1000 mul box int32 ret }
        .method static void Require(int32 x) aggressiveinlining { ldarg x brtrue Fine ldarg x call object Failure(int32) throw Fine: ret }
        .method static void F(int32 n) { Again: ldarg n call void Require(int32) ldarg n brtrue Again ret }";
    decides(il, &["inlined <Module>:Require", "not inlined: <Module>:Failure ... ends in a throw"]);
}

/// Too long to be inlined at every call.
const MIX: &str = ".method static int32 Mix(int32 a, int32 b) {
    ldarg.0 ldarg.1 xor ldarg.1 xor ldarg.1 xor ldarg.1 xor ldarg.1 xor ldarg.1 xor ldarg.1 add
    ldarg.1 add ldarg.1 add ldarg.1 add ret }";

#[test]
fn a_call_is_inlined_if_it_is_worth_the_callees_size() {
    let caller = |body: &str| format!("{MIX} .method static void F(int32 n) {{ {body} ret }}");
    let call = "call int32 Mix(int32, int32)";
    decides(
        &caller(&format!("ldarg n ldarg n {call} pop")),
        &["not inlined: <Module>:Mix ... put at 35.1 bytes, and this call is worth only 14.9"],
    );
    decides(
        &caller(&format!("ldarg n ldc.i4.7 {call} pop")),
        &["inlined <Module>:Mix ... most of all since the callee works with constants"],
    );
    decides(
        &caller(&format!("Again: ldarg n ldarg n {call} brtrue Again")),
        &["not inlined: <Module>:Mix ... worth only 34.5"],
    );
}

#[test]
fn a_method_is_inlined_into_itself_once() {
    let il = ".method static int32 F(int32 n) {
        ldarg.0 brtrue.s More ldc.i4.0 ret  More: ldarg.0 ldc.i4.1 sub call int32 F(int32) neg ret }";
    let listing = decides(il, &["inlined <Module>:F", "not inlined: <Module>:F ... recursive"]);
    assert_eq!(listing.inlinees.len(), 1);
}

#[test]
fn where_a_call_stands_may_rule_it_out() {
    let callees = ".field static int32 count
        .method static void Count() { ldsfld int32 count ldc.i4.1 add stsfld int32 count ret }
        .method static void Pin(int32& x) { .locals (int32& pinned) ldarg.0 stloc.0 ret }";
    let caller = |body: &str| format!("{callees} .method static void F(int32& x) {{ {body} }}");
    let guarded = ".try { ldarg.0 call void Pin(int32&) leave Done }
        catch [mscorlib]System.Object { pop call void Count() leave Done } Done: ret";
    decides(
        &caller(guarded),
        &["not inlined: <Module>:Pin ... pins", "not inlined: <Module>:Count ... catch"],
    );
    decides(&caller("call void Count() ldnull throw"), &["not inlined: <Module>:Count ... throw"]);
    decides(&caller("ldarg.0 call void Pin(int32&) ret"), &["inlined <Module>:Pin"]);
}
