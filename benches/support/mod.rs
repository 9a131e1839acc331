//! Running and timing other programs, for the benchmarks that compare jitview with them.

pub mod framework;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

pub fn jitview() -> Command {
    Command::new(env!("CARGO_BIN_EXE_jitview"))
}

pub fn folder_from(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("set {variable}")).into()
}

/// Runs an assembly on .NET, with RyuJIT optimising every method at once.
pub fn dotnet(assembly: &Path) -> Command {
    let framework = r#"{"name":"Microsoft.NETCore.App","version":"10.0.0"}"#;
    let settings = format!(r#"{{"runtimeOptions":{{"framework":{framework}}}}}"#);
    fs::write(assembly.with_extension("runtimeconfig.json"), settings).unwrap();
    let mut command = Command::new(folder_from("DOTNET_ROOT").join("dotnet"));
    command.env("DOTNET_TieredCompilation", "0").arg(assembly);
    command
}

/// Builds IL or C# with Mono's tools, into an assembly that every runtime here can load.
pub fn build(source: &Path, assembly: &Path) {
    let mut compiler = match source.extension().is_some_and(|extension| extension == "cs") {
        true => Command::new("mcs"),
        false => Command::new("ilasm"),
    };
    let option = if compiler.get_program() == "mcs" { "-out" } else { "-output" };
    output_of(compiler.arg(format!("{option}:{}", assembly.display())).arg(source));
}

pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

/// The least time that `work` takes over several runs, in milliseconds.
pub fn best_of<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    let timed = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..runs).map(timed).fold(f64::INFINITY, f64::min)
}

/// Loops over arrays, calls and branches, `parts` times over, each with a local of its own.
pub fn long_method(parts: usize) -> String {
    let mut text = ".method static int32 Leaf(int32) noinlining { ldarg.0 ret }
        .method static int32 Long(int32[] a, int32 n) { .locals init (int32 sum"
        .to_owned();
    (0..parts).for_each(|part| write!(text, ", int32 i{part}").unwrap());
    text += ")\n";
    for p in 0..parts {
        writeln!(
            text,
            "ldc.i4.0 stloc i{p} br Test{p}
            Body{p}: ldloc sum ldarg a ldloc i{p} ldelem.i4 ldc.i4 {p} mul add stloc sum
                ldloc i{p} ldc.i4.1 add stloc i{p}
            Test{p}: ldloc i{p} ldarg n blt Body{p}
                ldloc sum brfalse Skip{p} ldloc sum call int32 Leaf(int32) stloc sum
            Skip{p}:"
        )
        .unwrap();
    }
    text + "ldloc sum ret }"
}
