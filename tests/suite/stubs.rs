//! `dump --show stubs`, for both targets from any host.

use serde_json::Value;

use crate::support::{in_checkout, jitview, stdout_of};

fn dump(sample: &str, options: &[&str]) -> String {
    let file = in_checkout(&format!("samples/{sample}.il"));
    stdout_of(
        jitview().arg("dump").arg(file).args(["--show", "stubs", "--os", "linux"]).args(options),
    )
}

/// The labels and instructions, with single spaces.
fn code_of(sample: &str, method: &str, target: &str) -> String {
    let text = dump(sample, &["-m", method, "--target", target, "--comments", "off"]);
    let code = text.lines().filter(|line| line.starts_with(' ') || line.ends_with(':'));
    code.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

#[test]
fn a_delegate_closed_over_a_static_method_swaps_on_x64() {
    let swap = "\
ThisPtrRetBufPrecode:
mov r10, qword ptr [reloc @SecretParam]
jmp qword ptr [reloc @Target]
ThisPtrRetBufPrecodeWorker:
mov r10, qword ptr [r10]
mov r11, rsi
mov rsi, rdi
mov rdi, r11
jmp r10
FixupPrecode:
jmp qword ptr [reloc @Target]
FirstCall:
mov r10, qword ptr [reloc @MethodDesc]
jmp qword ptr [reloc @PrecodeFixupThunk]
";
    for method in ["Main", "Use"] {
        let code = code_of("retbuf-delegate", method, "x64");
        assert!(code.ends_with(swap), "{code}");
    }
    let text = dump("retbuf-delegate", &["-m", "Main", "--target", "x64"]);
    let slot = text.lines().rfind(|line| line.starts_with("MethodDesc")).unwrap();
    assert!(slot.ends_with("; RetBuf:Measure(System.String):Triple"), "{text}");
}

#[test]
fn arm64_has_no_swap_and_says_why() {
    let text = dump("retbuf-delegate", &["--target", "arm64"]);
    assert!(text.contains("ARM64 needs no ThisPtrRetBufPrecode") && !text.contains("Worker"));
    let fixup = "\
FixupPrecode:
ldr x11, [Target]
br x11
FirstCall:
ldr x12, [MethodDesc]
ldr x11, [PrecodeFixupThunk]
br x11
";
    assert_eq!(code_of("retbuf-delegate", "Use", "arm64"), fixup.repeat(2));
}

#[test]
fn each_kind_of_call_has_its_stub_and_each_instruction_a_comment() {
    for target in ["x64", "arm64"] {
        for (sample, group) in [("dispatch", "DispatchStub"), ("pinvoke", "PInvokeImportPrecode")] {
            let json = dump(sample, &["--target", target, "--format", "json"]);
            let json: Value = serde_json::from_str(&json).unwrap();
            let all = |value: &Value, name: &str| value[name].as_array().unwrap().clone();
            let stubs = all(&json, "methods").into_iter().flat_map(|it| all(&it, "stubs"));
            let instructions: Vec<_> = stubs.flat_map(|it| all(&it, "instructions")).collect();
            assert!(instructions.iter().any(|it| it["group"] == group), "{sample} {target}");
            assert!(instructions.iter().all(|it| it["comments"][0]["kind"] == "stub"));
        }
    }
}
