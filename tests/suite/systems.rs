//! `--os`: the code that each system's conventions give, what is said of it, and running it.

use crate::support::{Folder, Outcome, in_checkout, jitview, run, stdout_of};

const PROGRAM: &str = include_str!("systems.il");
const OUTPUT: &str = "1234\n-46\n21\n12\n7\n5\n";

fn jitview_on_program(arguments: &str) -> Outcome {
    let folder = Folder::with(&[("a.il", PROGRAM)]);
    run(folder.jitview().args(arguments.split(' ')).arg("a.il"))
}

/// With single spaces.
fn listing(options: &str) -> String {
    let outcome = jitview_on_program(&format!("dump --show asm {options}"));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    outcome.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_system_runs_its_own_checks() {
    for (options, passed) in [
        ("--target x64 --os windows", "passed on windows x64"),
        ("--target x64 --os linux", "passed on x64"),
        ("--target arm64 --os macos", "passed on macos arm64"),
        ("--target arm64 --os windows", "passed on windows arm64"),
    ] {
        let outcome = jitview_on_program(&format!("check {options}"));
        assert_eq!(outcome.status, Some(0), "{options}\n{}", outcome.stderr);
        assert!(outcome.stdout.contains(passed), "{}", outcome.stdout);
    }
}

#[test]
fn the_comments_say_what_is_the_systems_doing() {
    for (options, said) in [
        ("-m Main", "the lowest 32 are shadow space"),
        ("-m Main", "position 2 chooses the register"),
        ("-m Main", "above the shadow space"),
        ("-m Main", "passed by address"),
        ("-m Mixed --opt min", "in the shadow space"),
        ("-m Keeps", "callee-saved on Windows"),
        ("-m Swap", "used where the caller put it"),
        ("-m Buffer", "at most 240 bytes above rsp"),
    ] {
        let on = |os| listing(&format!("{options} --target x64 --os {os}")).replace(" ; ", " ");
        assert!(on("windows").contains(said), "{said}");
        assert!(!on("linux").contains(said) && !on("macos").contains(said), "{said}");
    }
    assert!(listing("-m Main --target arm64 --os macos").contains("packed in 2 bytes"));
    assert!(!listing("-m Main --target arm64 --os linux").contains("packed"));
}

#[test]
fn the_header_and_the_json_name_the_system_and_the_default_is_the_hosts() {
    for (os, words) in [("linux", "on Unix"), ("windows", "on Windows"), ("macos", "on Apple")] {
        assert!(listing(&format!("-m Swap --os {os}")).contains(words));
        let json = listing(&format!("-m Swap --format json --os {os}"));
        assert!(json.contains(&format!("\"os\":\"{os}\"")), "{json}");
    }
    assert_eq!(listing("-m Main"), listing(&format!("-m Main --os {}", std::env::consts::OS)));
}

#[test]
fn the_stubs_use_the_systems_registers() {
    let options = ["--show", "stubs", "--target", "x64", "--os", "windows"];
    let stubs = |sample| stdout_of(jitview().arg("dump").arg(in_checkout(sample)).args(options));
    assert!(stubs("samples/dispatch.il").contains("rax, qword ptr [rcx]"));
    let swapping = stubs("samples/retbuf-delegate.il");
    assert!(swapping.contains("rdx, rcx") && !swapping.contains("rdi"), "{swapping}");
}

#[test]
fn the_interpreter_gives_the_programs_output() {
    assert_eq!(jitview_on_program("run").stdout.replace('\r', ""), OUTPUT);
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod executed {
    use std::fs;

    use super::*;
    use crate::support::{check_each, files_under, jitview_under_qemu, shared};

    const LEVELS: [&str; 2] = ["min", "full"];
    const AS_ON_WINDOWS: [&str; 7] =
        ["run", "--engine", "jit", "--verify", "--os", "windows", "--opt"];

    #[test]
    fn the_program_runs_under_each_convention() {
        for options in ["linux --opt min", "linux", "windows --opt min", "windows"] {
            let outcome = jitview_on_program(&format!("run --engine jit --verify --os {options}"));
            assert_eq!(outcome.stdout, OUTPUT, "{options}: {}", outcome.stderr);
        }
    }

    #[test]
    fn code_for_windows_refuses_to_call_this_systems_libraries() {
        let text = r#".method static pinvokeimpl("libc" cdecl) int32 abs(int32) preservesig {}
            .method static int32 Main() { .entrypoint ldc.i4.m1 call int32 abs(int32) ret }"#;
        let folder = Folder::with(&[("a.il", text)]);
        let outcome = run(folder.jitview().args(AS_ON_WINDOWS).args(["full", "a.il"]));
        assert!(outcome.stderr.contains("leave out --os"), "{outcome:?}");
    }

    #[test]
    fn exceptions_and_collections_work_in_code_for_windows() {
        for name in ["exceptions", "collector"] {
            let file = in_checkout(&format!("tests/programs/{name}.il"));
            let recorded = fs::read_to_string(file.with_extension("out")).unwrap();
            for opt in LEVELS {
                assert_eq!(stdout_of(jitview().args(AS_ON_WINDOWS).arg(opt).arg(&file)), recorded);
            }
        }
    }

    #[test]
    #[ignore = "needs JITVIEW_SHARED"]
    fn every_conformance_program_exits_with_100_as_code_for_windows() {
        check_each(&files_under(&shared("conformance"), "il"), |file| {
            LEVELS.into_iter().try_for_each(|opt| {
                let outcome = run(jitview().args(AS_ON_WINDOWS).arg(opt).arg(file));
                (outcome.status == Some(100)).then_some(()).ok_or(format!("{opt}: {outcome:?}"))
            })
        });
    }

    #[test]
    #[ignore = "needs qemu and JITVIEW_ARM64"]
    fn code_for_apple_runs_under_qemu() {
        let folder = Folder::with(&[("a.il", PROGRAM)]);
        for opt in LEVELS {
            let options = ["run", "--engine", "jit", "--verify", "--os", "macos", "--opt", opt];
            assert_eq!(
                stdout_of(jitview_under_qemu().args(options).arg(folder.path("a.il"))),
                OUTPUT
            );
        }
    }
}
