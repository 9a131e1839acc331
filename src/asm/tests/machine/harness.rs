//! Assembles forms with GNU as, and runs them.

use std::fmt::Write;
use std::fs::{self, File};
use std::process::Command;

use tempfile::TempDir;

use super::forms::Form;
use super::state::{FLAGS, FORM, INTEGERS, MASKS, TAKEN, VECTORS};
use crate::target::Isa;

pub struct Harness {
    isa: Isa,
    folder: TempDir,
}

impl Harness {
    pub fn build(isa: Isa, forms: &[Form]) -> Harness {
        let harness = Harness { isa, folder: TempDir::new().unwrap() };
        let source = if isa == Isa::Arm64 { arm64(forms) } else { x64(forms) };
        fs::write(harness.folder.path().join("forms.s"), source).unwrap();
        fs::write(harness.folder.path().join("driver.c"), include_str!("driver.c")).unwrap();
        let arguments =
            ["-static", "-no-pie", "-Wl,-z,noexecstack", "driver.c", "forms.s", "-o", "driver"];
        harness.finish(harness.tool("gcc").args(arguments));
        harness
    }

    /// From states to the states that their forms leave.
    pub fn run(&self, states: &[u8]) -> Vec<u8> {
        let path = |name| self.folder.path().join(name);
        fs::write(path("before"), states).unwrap();
        let mut command = Command::new(path("driver"));
        if self.isa == Isa::Arm64 {
            command = Command::new("qemu-aarch64");
            command.args(["-cpu", "max"]).arg(path("driver"));
        }
        command.stdin(File::open(path("before")).unwrap());
        self.finish(command.stdout(File::create(path("after")).unwrap()));
        fs::read(path("after")).unwrap()
    }

    /// Of ARM64: the encoding of each form's last instruction.
    pub fn encodings(&self) -> Vec<u8> {
        self.finish(self.tool("objcopy").args(["-O", "binary", "-j", "lasts", "driver", "lasts"]));
        fs::read(self.folder.path().join("lasts")).unwrap()
    }

    fn tool(&self, name: &str) -> Command {
        Command::new(
            [if self.isa == Isa::Arm64 { "aarch64-linux-gnu-" } else { "" }, name].concat(),
        )
    }

    fn finish(&self, command: &mut Command) {
        let output = command.current_dir(self.folder.path()).output();
        let output = output.unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{command:?}: {}\n{errors}", output.status);
    }
}

/// Each form falls through to `done` or jumps by way of `9f` to `taken`.
fn bodies(forms: &[Form], jump: &str) -> String {
    let mut text = String::new();
    for (number, form) in forms.iter().enumerate() {
        writeln!(text, "form{number}: {}; {jump} done; 9: {jump} taken", form.assembled).unwrap();
    }
    text += ".data\n.balign 8\nsaved: .zero 16\nforms:\n";
    (0..forms.len()).for_each(|number| writeln!(text, ".quad form{number}").unwrap());
    text
}

fn x64(forms: &[Form]) -> String {
    let has_avx512 = is_x86_feature_detected!("avx512bw");
    let mut places = Vec::new();
    for (number, name) in
        ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8"].iter().enumerate()
    {
        places.push(("mov", name.to_string(), INTEGERS + 8 * number));
    }
    for number in 0..4 {
        let class = if has_avx512 { 'z' } else { 'y' };
        places.push(("vmovups", format!("{class}mm{number}"), VECTORS + 64 * number));
        places.extend(has_avx512.then(|| ("kmovq", format!("k{number}"), MASKS + 8 * number)));
    }
    let mut loads = String::new();
    let mut stores = String::new();
    for (mnemonic, name, offset) in places {
        writeln!(loads, "{mnemonic} {name}, [rip+state+{offset}]").unwrap();
        writeln!(stores, "{mnemonic} [rip+state+{offset}], {name}").unwrap();
    }
    format!(
        ".intel_syntax noprefix
        .globl run_form
        run_form: push rbx; push rbp; mov [rip+saved], rsp
        mov r11, [rip+state+{FORM}]; push [rip+state+{FLAGS}]; popfq
        {loads}
        jmp [forms+8*r11]
        taken: mov byte ptr [rip+state+{TAKEN}], 1
        done: {stores}
        mov rsp, [rip+saved]; pushfq; pop [rip+state+{FLAGS}]
        vzeroupper; pop rbp; pop rbx; ret
        {}",
        bodies(forms, "jmp")
    )
}

fn arm64(forms: &[Form]) -> String {
    let transfer = |mnemonic| {
        let integers = (0..8).map(|it| format!("{mnemonic} x{it}, [x15, {}]\n", INTEGERS + 8 * it));
        let vectors = (0..4).map(|it| format!("{mnemonic} q{it}, [x15, {}]\n", VECTORS + 64 * it));
        integers.chain(vectors).collect::<String>()
    };
    let stack = INTEGERS + 8 * 31;
    let lasts: String = forms
        .iter()
        .map(|it| format!("{}\n9:\n", it.assembled.rsplit(';').next().unwrap()))
        .collect();
    format!(
        ".arch armv8.4-a+crypto+sve
        .globl run_form
        run_form: adrp x15, state; add x15, x15, :lo12:state; mov x14, sp
        ldr x9, [x15, {FLAGS}]; msr nzcv, x9; ldr x9, [x15, {stack}]; mov sp, x9
        {}
        adrp x9, forms; add x9, x9, :lo12:forms
        ldr x10, [x15, {FORM}]; ldr x9, [x9, x10, lsl 3]; br x9
        taken: mov x9, 1; str x9, [x15, {TAKEN}]
        done: {}
        mrs x9, nzcv; str x9, [x15, {FLAGS}]; mov x9, sp; str x9, [x15, {stack}]
        mov sp, x14; ret
        {}
        .section lasts, \"ax\"
        {lasts}",
        transfer("ldr"),
        transfer("str"),
        bodies(forms, "b")
    )
}
