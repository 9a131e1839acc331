//! `run`: what programs compute, how they start, and how they end.

use std::fs;
use std::path::Path;

use crate::support::{
    Folder, Outcome, check_each, dotnet, files_under, in_checkout, jitview, run, shared, stdout_of,
};

/// The options for each way of running a program.
pub const ENGINES: &[&[&str]] = &[
    &["--engine", "interp"],
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    &["--engine", "jit", "--verify", "--opt", "min"],
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    &["--engine", "jit", "--verify", "--opt", "full"],
];

/// IL that leaves a value of the type, with `|` between instructions, and what .NET 10 prints for
/// it. `a` is an int32 local, `b` an int8 and `n` a native int.
const EXPRESSIONS: &[(&str, &str, &str)] = &[
    ("ldc.r8 300|conv.u1", "int32", "44"),
    ("ldc.r8 1e30|conv.i1", "int32", "-1"),
    ("ldc.r8 -5|conv.u4", "int32", "0"),
    ("ldc.r4 0|dup|div|conv.i8", "int64", "0"),
    ("ldc.r8 4294967295.9|conv.ovf.u4", "int32", "-1"),
    ("ldc.r8 2147483648|conv.ovf.i4", "int32", "Overflow"),
    ("ldc.i4.m1|conv.ovf.i8.un", "int64", "4294967295"),
    ("ldc.i4.m1|conv.ovf.u8", "int64", "Overflow"),
    ("ldc.i8 0x8000008000000001|conv.r.un|conv.r4|conv.r8", "float64", "9.223373136366404E+18"),
    ("ldc.r4 16777216|ldc.r4 1|add|conv.r8", "float64", "16777216"),
    ("ldc.r8 1|ldc.r8 0|div|ckfinite", "float64", "Overflow"),
    ("ldc.i4.1|ldc.i4 33|shl", "int32", "2"),
    (
        "ldc.i4 -7|stloc a|ldloc a|ldc.i4.4|div|ldc.i4 100|mul|ldloc a|ldc.i4.4|rem|add",
        "int32",
        "-103",
    ),
    ("ldc.i4 -7|stloc a|ldloc a|ldc.i4.4|div.un", "int32", "1073741822"),
    ("ldc.i4 0x80000000|ldc.i4.m1|rem", "int32", "Overflow"),
    ("ldc.i8 1|ldc.i8 0|div.un", "int64", "DivideByZero"),
    ("ldc.i4 0x7FFFFFFF|ldc.i4.1|add|conv.i8", "int64", "-2147483648"),
    ("ldc.i4.m1|stloc a|ldloc a|ldloc n|add|conv.i8", "int64", "-1"),
    ("ldc.i4.m1|stloc a|ldloc a|ldloc n|add.ovf.un|conv.i8", "int64", "4294967295"),
    ("ldc.i4 200|stloc b|ldloc b", "int32", "-56"),
    ("ldloca b|ldc.i4 255|stind.i1|ldloc b", "int32", "-1"),
    ("ldc.i4.5|stloc a|ldloc a|ldc.i4.1|stloc a|ldloc a|sub", "int32", "4"),
    ("ldloc a|ldloca a|ldc.i4.3|stind.i4|ldloc a|sub", "int32", "-3"),
    ("ldc.r4 0.5|ldloc a|brfalse join|pop|ldc.r8 2|join: conv.r8", "float64", "0.5"),
    ("ldc.i4.1|ldc.r8 0|dup|div|dup|clt|brfalse nan|neg|nan: nop", "int32", "1"),
    ("ldc.i4.m1|newarr int32|ldlen|conv.i4", "int32", "Overflow"),
    ("ldc.i4.2|newarr int32|ldc.i4.m1|ldelem.i4", "int32", "IndexOutOfRange"),
    ("ldloc n|ldind.i4", "int32", "NullReference"),
    ("ldloca a|mkrefany int32|refanyval int64|ldind.i8", "int64", "InvalidCast"),
    ("ldc.i4.0|localloc|conv.i8", "int64", "0"),
];

/// A program with a method for each expression, and its output.
fn expression_program() -> (String, String) {
    let (mut program, mut calls, mut output) = (String::new(), String::new(), String::new());
    for (index, (code, ty, result)) in EXPRESSIONS.iter().enumerate() {
        let code = code.replace('|', "\n");
        program += &format!(
            ".method static {ty} E{index}() noinlining {{ .locals init (int32 a, int8 b, native int n)\n{code}\nret }}\n"
        );
        calls += &format!(
            ".try {{ call {ty} E{index}() call void [mscorlib]System.Console::WriteLine({ty}) leave L{index} }}
            catch [mscorlib]System.Exception {{
                callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType()
                call void [mscorlib]System.Console::WriteLine(object) leave L{index} }}
            L{index}: nop\n"
        );
        let is_exception = result.starts_with(char::is_alphabetic);
        output += &if is_exception {
            format!("System.{result}Exception\n")
        } else {
            format!("{result}\n")
        };
    }
    let head = ".assembly extern mscorlib {}\n.assembly expressions {}\n";
    (format!("{head}{program}.method static void Main() {{ .entrypoint\n{calls}ret }}"), output)
}

/// The output of each engine, which must be the same.
fn output_of(file: &Path, words: &[&str]) -> String {
    let output = |engine: &&[&str]| {
        stdout_of(jitview().arg("run").arg(file).args(*engine).arg("--").args(words))
    };
    let outputs: Vec<_> = ENGINES.iter().map(output).collect();
    assert!(outputs.iter().all(|output| *output == outputs[0]), "{outputs:#?}");
    outputs[0].clone()
}

fn recorded(file: &Path) -> String {
    fs::read_to_string(file.with_extension("out")).unwrap()
}

fn output_on_dotnet(file: &Path) -> String {
    let assembly = Folder::with(&[]);
    stdout_of(assembly.jitview().arg("assemble").arg(file).args(["-o", "a.dll"]));
    stdout_of(
        dotnet().arg(assembly.path("a.dll")).env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"),
    )
}

fn run_text(il: &str, options: &[&str]) -> Outcome {
    run(Folder::with(&[("a.il", il)]).jitview().args(["run", "a.il"]).args(options))
}

#[test]
fn expressions_have_the_values_of_dotnet_fused_or_not() {
    let (program, output) = expression_program();
    for options in ENGINES.iter().chain([&&["--trace"][..]]) {
        assert_eq!(run_text(&program, options).stdout, output, "{options:?}");
    }
}

#[test]
#[cfg(unix)]
fn programs_print_their_recorded_output() {
    for file in files_under(&in_checkout("tests/programs"), "il") {
        assert_eq!(output_of(&file, &[]), recorded(&file), "{}", file.display());
    }
}

#[test]
#[ignore = "needs DOTNET_ROOT"]
fn dotnet_prints_the_recorded_output_too() {
    let (program, output) = expression_program();
    assert_eq!(output_on_dotnet(&Folder::with(&[("a.il", &program)]).path("a.il")), output);
    for file in files_under(&in_checkout("tests/programs"), "il") {
        assert_eq!(output_on_dotnet(&file), recorded(&file), "{}", file.display());
    }
}

#[test]
#[ignore = "needs DOTNET_ROOT"]
fn csharp_programs_print_what_dotnet_prints() {
    check_each(&files_under(&in_checkout("tests/programs"), "cs"), |file| {
        let (theirs, ours) = (output_on_dotnet(file), output_of(file, &[]));
        let difference = similar::TextDiff::from_lines(&theirs, &ours).unified_diff().to_string();
        difference.is_empty().then_some(()).ok_or(difference)
    });
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn every_conformance_program_exits_with_100() {
    let files =
        ["conformance", "dialects/reported"].map(|folder| files_under(&shared(folder), "il"));
    check_each(&files.concat(), |file| {
        ENGINES.iter().try_for_each(|engine| {
            let outcome = run(jitview().arg("run").arg(file).args(*engine));
            (outcome.status == Some(100))
                .then_some(())
                .ok_or(format!("{engine:?}: {:?} {}", outcome.status, outcome.stderr))
        })
    });
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn the_cases_and_the_kernels_print_their_recorded_output() {
    for file in
        [files_under(&shared("programs"), "il"), files_under(&shared("kernels"), "il")].concat()
    {
        assert_eq!(output_of(&file, &["2"]), recorded(&file), "{}", file.display());
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs JITVIEW_SHARED"]
fn trees_stays_under_100_megabytes() {
    let mut command = jitview();
    command.arg("run").arg(shared("kernels/Trees.il")).args(["--", "200"]);
    let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    let mut peak_kilobytes = 0;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status
            .split("VmHWM:")
            .nth(1)
            .and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        peak_kilobytes = peak.unwrap_or(peak_kilobytes);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(child.wait().unwrap().success());
    assert!((1..100_000).contains(&peak_kilobytes), "{peak_kilobytes} kB");
}

#[test]
#[cfg(target_os = "linux")]
fn a_deep_stack_keeps_old_values_also_under_a_cap_on_address_space() {
    // Each value is a read of the local, which changes after it: 0 + 1 + ... + 299, modulo 256.
    let program = format!(
        ".method static int32 Main() {{ .entrypoint .maxstack 400 .locals init (int32) {} {} ret }}",
        "ldloc.0 ldloc.0 ldc.i4.1 add stloc.0\n".repeat(300),
        "add\n".repeat(299)
    );
    let folder = Folder::with(&[("a.il", &program)]);
    for engine in ENGINES {
        let mut command = std::process::Command::new("sh");
        command
            .args(["-c", r#"ulimit -v 2097152 && exec "$@""#, "sh"])
            .arg(jitview().get_program());
        let outcome = run(command.arg("run").args(*engine).arg(folder.path("a.il")));
        assert_eq!(outcome.status, Some(299 * 300 / 2 % 256), "{engine:?}: {}", outcome.stderr);
    }
}

const METHODS: &str = ".class C {
  .method static int32 Divide(int32 a, int32 b) {
    ldarg.0
    ldarg.1
    div
    ret
  }
  .method static int32 Main(string[] words) {
    .entrypoint
    ldc.i4 42
    ldarg.0 ldlen conv.i4
    call int32 C::Divide(int32, int32)
    ret
  }
  .method static string[][] Echo(string[][] rows) { ldarg.0 ret }
  .method static float64 Half(float64& x, bool b, char c) { ldarg.0 ldind.r8 ldc.r8 2 div ret }
  .method static void Forever() { call void C::Forever() ret }
  .method static int32 Wild() { ldc.i4 0x10000 conv.u ldind.i4 ret }
  .method static void Hoard() {
    ldnull
  more:
    .locals init (object list)
    stloc list
    ldc.i4 500 newarr object dup ldc.i4.0 ldloc list stelem.ref
    br more
  }
  .method static void Spawn() {
    ldnull newobj instance void [mscorlib]System.Threading.Thread::.ctor(class [mscorlib]System.Threading.ThreadStart)
    pop ret
  }
}";

#[test]
fn the_entry_point_gets_the_words_and_gives_the_status() {
    assert_eq!(run_text(METHODS, &["--", "a", "b c"]).status, Some(21));
}

#[test]
fn one_method_takes_typed_arguments_and_prints_its_result() {
    let result = |options: &[&str]| run_text(METHODS, options).stdout;
    assert_eq!(result(&["-m", "Divide", "--", "-9", "0x2"]), "-4\n");
    assert_eq!(result(&["-m", "Half", "--", "1e3", "true", "x"]), "500\n");
    assert_eq!(
        result(&["-m", "Echo", "--", r#"[[a, "b,c"], [], null]"#]),
        "[[\"a\", \"b,c\"], [], null]\n"
    );
}

#[test]
fn a_wrong_start_is_refused_with_the_reason() {
    for (options, reason) in [
        (&["-m", "Divide", "--", "1"][..], "takes 2 arguments, and was given 1"),
        (&["-m", "Divide", "--", "1", "4000000000"], "`4000000000` is not a value of type int32"),
        (&["-m", "H*"], "matches 2 methods"),
    ] {
        let outcome = run_text(METHODS, options);
        assert!(outcome.status == Some(1) && outcome.stderr.contains(reason), "{outcome:?}");
    }
}

#[test]
fn an_unhandled_exception_prints_its_trace_with_source_lines() {
    let outcome = run_text(METHODS, &[]);
    assert_eq!(outcome.status, Some(134));
    assert_eq!(
        outcome.stderr,
        "Unhandled exception. System.DivideByZeroException: Attempted to divide by zero.
   at C:Divide(int,int):int IL_0002 in a.il:line 5
   at C:Main(System.String[]):int IL_0008 in a.il:line 12\n"
    );
}

#[test]
#[cfg(unix)]
fn each_fatal_ending_names_its_cause_and_the_method() {
    for (method, cause) in [
        ("Forever", "Stack overflow"),
        ("Wild", "AccessViolationException"),
        ("Hoard", "limited to 8 MB; --heap-limit raises that"),
        ("Spawn", "jitview does not run threads"),
    ] {
        for engine in ENGINES {
            let Outcome { status, stderr, .. } =
                run_text(METHODS, &[engine, &["--heap-limit", "8", "-m", method][..]].concat());
            let names_method = stderr.contains(&format!("at C:{method}("));
            assert!(status == Some(134) && stderr.contains(cause) && names_method, "{stderr}");
            assert!(stderr.lines().count() < 10, "{stderr}");
        }
    }
}

#[test]
fn a_trace_shows_each_instruction_with_the_stack_before_it() {
    let outcome = run_text(METHODS, &["--trace", "-m", "Divide", "--", "6", "3"]);
    let lines: Vec<_> = outcome
        .stderr
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(
        lines,
        [
            "C:Divide(int,int):int",
            "IL_0000: ldarg.0 // a []",
            "IL_0001: ldarg.1 // b [int32 6]",
            "IL_0002: div [int32 6 | int32 3]",
            "IL_0003: ret [int32 2]"
        ]
    );
    assert_eq!(outcome.stdout, "2\n");
}

#[test]
fn the_ir_fuses_a_counted_loop_and_keeps_il_offsets() {
    let il = ".method static int64 Sum(int32[] values) {
        .locals init (int64 sum, int32 i)
        br.s test
    body: ldloc.0 ldarg.0 ldloc.1 ldelem.i4 conv.i8 ldc.i8 3 mul add stloc.0
        ldloc.1 ldc.i4.1 add stloc.1
    test: ldloc.1 ldarg.0 ldlen conv.i4 clt brtrue.s body
        ldloc.0 ret
    }";
    let folder = Folder::with(&[("a.il", il)]);
    assert_eq!(
        stdout_of(folder.jitview().args(["dump", "a.il", "--show", "ir"]))
            .split_once('\n')
            .unwrap()
            .1,
        "\
prolog   IR_0000:  zero_32         loc0
IL_0000  IR_0002:  br              IR_0020
IL_0005  IR_0004:  ldelem_i4       s1, arg0, loc1
IL_0010  IR_0008:  mul_i8_nk       s1, s1, 3
IL_0011  IR_0012:  add_i8          loc0, loc0, s1
IL_0013  IR_0016:  for_len_i4      loc1, arg0, IR_0004
IL_0019  IR_0020:  ldlen           s1, arg0
IL_001b  IR_0023:  blt_i4          loc1, s1, IR_0004
IL_0020  IR_0027:  ret_i8          loc0
"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_callback_serves_c_and_an_exception_that_leaves_it_ends_the_run() {
    let il = r#"
.method static pinvokeimpl("libc") void qsort(void*, native uint, native uint, native int) {}
.method static int32 Compare(int32* a, int32* b) {
  .custom instance void [System.Runtime]System.Runtime.InteropServices.UnmanagedCallersOnlyAttribute::.ctor()
  ldc.i4 60 ldarg.0 ldind.i4 div  ldc.i4 60 ldarg.1 ldind.i4 div  sub ret
}
.method static int32 First(int32 a, int32 b) {
  .locals init (int32* items)
  ldc.i4.8 localloc stloc.0  ldloc.0 ldarg.0 stind.i4  ldloc.0 ldc.i4.4 add ldarg.1 stind.i4
  .try {
    ldloc.0 ldc.i4.2 conv.u ldc.i4.4 conv.u ldftn int32 Compare(int32*, int32*)
    call void qsort(void*, native uint, native uint, native int)
    leave done
  } catch [System.Runtime]System.Object { pop leave done }
  done: ldloc.0 ldind.i4 ret
}"#;
    for engine in ENGINES {
        let first = |a| run_text(il, &[engine, &["-m", "First", "--", a, "6"][..]].concat());
        assert_eq!(first("2").stdout, "6\n", "{engine:?}");
        let Outcome { status, stderr, .. } = first("0");
        let is_unhandled = stderr.starts_with("Unhandled exception. System.DivideByZeroException");
        assert!(status == Some(134) && is_unhandled, "{engine:?}: {stderr}");
    }
}
