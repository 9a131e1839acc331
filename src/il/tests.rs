//! The line between valid, dubious and invalid IL.

use std::sync::Arc;

use super::{Body, Flaw, Invalid, analyze};
use crate::ilasm::tests::image;
use crate::metadata::Table;
use crate::types::{Def, NoReferences, Types, builtin_core};

const DECLARATIONS: &str = "
    .class abstract A {
        .field static int32 count
        .method instance void .ctor() { ret }
        .method abstract virtual instance void V() {}
        .method static void Take(object) { ret }
        .method static void Count(int32) { ret }
    }
    .class value Pair`2<T, U> {}";

/// The analysis of the method `F`.
fn analysis(text: &str) -> Result<Body, Invalid> {
    let types = Types::new(Arc::new(image(text)), builtin_core(), Box::new(NoReferences));
    let image = types.image(Types::MAIN);
    let token = image.tokens(Table::MethodDef).find(|&it| image.is_named(it, "F")).unwrap();
    analyze(&types, types.default_instance(Def { module: Types::MAIN, token }))
}

/// The first error or else warning of a method with this body, or nothing.
fn verdict(body: &str) -> String {
    let text =
        format!("{DECLARATIONS} .method static void F(int32, int64, int32&) {{ {body} ret }}");
    match analysis(&text) {
        Err(invalid) => format!("error: {}", invalid.errors[0].flaw),
        Ok(body) => {
            body.warnings.first().map(|it| format!("warning: {}", it.flaw)).unwrap_or_default()
        }
    }
}

#[test]
fn a_missing_reference_is_told_from_other_flaws() {
    let is_missing = |body: &str| {
        let invalid = analysis(&format!(".method static void F() {{ {body} ret }}")).unwrap_err();
        invalid.errors[0].flaw.is_missing_reference()
    };
    assert!(is_missing(".locals (valuetype [Elsewhere]Point)"));
    assert!(is_missing("sizeof [Elsewhere]Point pop"));
    assert!(!is_missing("pop"));
}

#[test]
fn a_runtime_async_method_returns_the_result_of_its_task() {
    let first_flaw = |task: &str, body: &str| {
        let (kind, name) = task.split_once(' ').unwrap();
        let task = format!("{kind} [System.Runtime]System.Threading.Tasks.{name}");
        let outcome = analysis(&format!(".method static {task} F() async {{ {body} ret }}"));
        outcome.err().map(|invalid| invalid.errors[0].flaw.clone())
    };
    assert_eq!(first_flaw("class Task", ""), None);
    assert_eq!(first_flaw("valuetype ValueTask", ""), None);
    assert_eq!(first_flaw("class Task`1<float64>", "ldc.r8 1.0"), None);
    assert_eq!(first_flaw("valuetype ValueTask`1<int32>", "ldc.i4.1"), None);
    assert!(matches!(first_flaw("class Task", "ldnull"), Some(Flaw::LeftOnStack { .. })));
    assert!(matches!(first_flaw("class Task`1<int32>", ""), Some(Flaw::Underflow { .. })));
}

#[test]
fn what_dotnet_refuses_is_an_error() {
    for (body, reason) in [
        (
            "ldarg.0 call void A::Take(object)",
            "as an argument of A:Take(System.Object), found int32; box it",
        ),
        ("ldnull call void A::Count(int32)", "expected int32 as an argument"),
        (
            "call instance void A::.ctor()",
            "the stack is empty, and A:.ctor():this needs 1, `this` included",
        ),
        ("ldarg.3", "there is no argument 3: the last is argument 2"),
        ("volatile. nop", "volatile. must stand before"),
        ("unaligned. 1 ldsfld int32 A::count pop", "unaligned. must stand before"),
        ("ldnull constrained. A call void A::Take(object)", "static method that is not virtual"),
        ("newobj instance void A::.ctor() pop", "A is abstract"),
        ("ldftn instance void A::V() pop", "needs ldvirtftn"),
        ("ldarg.2 box int32& pop", "cannot be put on the heap"),
        ("sizeof void pop", "void is not a type that a value can have"),
        ("sizeof valuetype Pair`2<int32> pop", "is 2, not 1"),
        ("ldnull castclass !!0 pop", "no generic parameter !!0"),
        (
            ".try { leave E } filter { .try { leave M } fault { endfault } M: endfilter } { leave E } E:",
            "a filter cannot hold",
        ),
        (
            ".try { leave E } filter { pop ldc.i4.0 endfilter nop } { leave E } E:",
            "must be the last",
        ),
    ] {
        let verdict = verdict(body);
        assert!(verdict.starts_with("error") && verdict.contains(reason), "{body}: {verdict}");
    }
}

#[test]
fn mixed_integers_are_only_a_warning() {
    for body in ["ldarg.0 ldarg.1 add pop", "ldarg.1 call void A::Count(int32)", "ldarg.0 starg 2"]
    {
        assert!(verdict(body).starts_with("warning"), "{body}");
    }
}

#[test]
fn code_that_is_never_reached_is_not_judged() {
    assert_eq!(verdict("ret add ldloc.3 .emitbyte 0xA6"), "");
}
