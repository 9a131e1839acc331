//! How native code ends where no table describes the frame that faulted.
#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

use crate::support::{Folder, run};

const FAULTS: &str = r#".assembly extern mscorlib {}
.assembly faults {}
.class sealed sequential Big extends [mscorlib]System.ValueType { .pack 8 .size 100000 }
.method static pinvokeimpl("libc" cdecl) int32 strlen(native int) preservesig {}
.method static int32 Prolog() noinlining {
    .locals init (valuetype Big big)
    ldloca big call int32 Prolog() stind.i4 ldloca big ldind.i4 ret
}
.method static int32 Localloc() noinlining { ldc.i4 100000000 localloc ldind.i4 ret }
.method static int32 Library() noinlining { ldc.i4 0x10000 conv.u call int32 strlen(native int) ret }
.method static int32 Pointer() noinlining { ldc.i4 0x10000 conv.u calli int32() neg ret }
.method static int32 Overrun() noinlining { ldc.i4 16 localloc ldc.i4.m1 ldc.i4 64 initblk ldc.i4.0 ret }
.method static int32 Start(int32 which) {
    ldarg which switch (prolog, stack, library, pointer)
    call int32 Overrun() neg ret
  prolog: call int32 Prolog() neg ret
  stack: call int32 Localloc() neg ret
  library: call int32 Library() neg ret
  pointer: call int32 Pointer() neg ret
}"#;

#[test]
fn a_fault_anywhere_names_its_cause_its_method_and_the_caller() {
    let folder = Folder::with(&[("a.il", FAULTS)]);
    let endings = [
        ("Prolog", "Stack overflow"),
        ("Localloc", "Stack overflow"),
        ("Library", "no memory may be used at 0x10000"),
        ("Pointer", "no memory may be used at 0x10000"),
    ];
    for (which, (method, cause)) in endings.into_iter().enumerate() {
        let options = ["--engine", "jit", "-m", "Start", "--", &which.to_string()];
        let outcome = run(folder.jitview().args(["run", "a.il"]).args(options));
        let lines: Vec<_> = outcome.stderr.lines().collect();
        assert_eq!(outcome.status, Some(134), "{outcome:?}");
        assert!(lines[0].contains(cause) && lines[1].contains(method), "{outcome:?}");
        assert!(lines[lines.len() - 1].contains(":Start("), "{outcome:?}");
    }
}

#[test]
fn overrunning_a_localloc_buffer_ends_the_program_before_it_returns() {
    let options = ["run", "a.il", "--engine", "jit", "-m", "Start", "--", "9"];
    let outcome = run(Folder::with(&[("a.il", FAULTS)]).jitview().args(options));
    assert!(outcome.status == Some(134) && outcome.stderr.contains("GS cookie"), "{outcome:?}");
}
