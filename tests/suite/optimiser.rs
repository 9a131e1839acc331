//! Optimised code gives what the plain operation gives, at the values where it is likeliest not to.

use std::fmt::Write;

use crate::support::{Folder, run};

#[track_caller]
fn assert_exits_with_100(program: &str) {
    let folder = Folder::with(&[("program.il", program)]);
    for engine in ["interp", "jit"] {
        let outcome = run(folder.jitview().args(["run", "--engine", engine, "program.il"]));
        assert_eq!(outcome.status, Some(100), "{engine}: {}", outcome.stderr);
    }
}

/// Each division by a constant beside the same division by an argument, which is a real one.
fn division_program() -> String {
    let (mut methods, mut checks) = (String::new(), String::new());
    for (ty, constant, most) in
        [("int32", "ldc.i4", i64::from(i32::MAX)), ("int64", "ldc.i8", i64::MAX)]
    {
        for op in ["div", "rem", "div.un", "rem.un"] {
            let plain = format!("{ty} 'plain {op}'({ty}, {ty})");
            writeln!(methods, ".method static {plain} noinlining {{ ldarg.0 ldarg.1 {op} ret }}")
                .unwrap();
            for divisor in
                [2, 3, 5, 6, 7, 8, 10, 641, 1 << 20, (1 << 30) + 1, most / 2 + 1, most - 1, most]
            {
                let check = format!("void 'check {op} {divisor}'({ty})");
                let compare = format!(
                    "ldarg.0 {constant} {divisor} {op} ldarg.0 {constant} {divisor} call {plain}"
                );
                let method = format!(
                    ".method static {check} noinlining {{ {compare} beq Same ldnull throw Same: ret }}\n"
                );
                if !methods.contains(&method) {
                    methods += &method;
                }
                let last_multiple = most / divisor * divisor;
                for dividend in [0, 1, divisor - 1, divisor, last_multiple - 1, last_multiple, most]
                {
                    for signed in [dividend, -dividend, -dividend - 1] {
                        writeln!(checks, "{constant} {signed} call {check}").unwrap();
                    }
                }
            }
        }
    }
    format!(
        "{methods} .method static int32 Main() nooptimization {{ .entrypoint {checks} ldc.i4 100 ret }}"
    )
}

#[test]
fn division_by_a_constant_is_exact_at_the_edges() {
    assert_exits_with_100(&division_program());
}

#[test]
fn a_caught_exception_gives_back_the_registers_that_the_dropped_frames_saved() {
    assert_exits_with_100(
        ".method static int32 Id(int32) noinlining { ldarg.0 ret }
        .method static void Throws(int32 a, int32 b) noinlining {
            ldarg a call int32 Id(int32) ldarg b call int32 Id(int32) add ldarg a add
            brfalse Done ldnull throw Done: ret }
        .method static void Catches() noinlining {
            .try { ldc.i4.1 ldc.i4.2 call void Throws(int32, int32) leave Done }
            catch object { pop leave Done } Done: ret }
        .method static int32 Main() { .entrypoint
            ldc.i4 60 call int32 Id(int32) ldc.i4 40 call int32 Id(int32)
            call void Catches() add ret }",
    );
}

#[test]
fn the_first_field_of_a_new_struct_is_stored_without_the_rest() {
    assert_exits_with_100(
        ".class value Pair { .field int64 A .field int64 B
            .method instance void .ctor(int64, int64) {
                ldarg.0 ldarg.1 stfld int64 Pair::A ldarg.0 ldarg.2 stfld int64 Pair::B ret } }
        .method static int32 Main() { .entrypoint .locals init (valuetype Pair p)
            ldloca p ldc.i8 99 stfld int64 Pair::B
            ldloca p ldc.i8 1 ldc.i8 2 newobj instance void Pair::.ctor(int64, int64)
            ldfld int64 Pair::A stfld int64 Pair::A
            ldloc p ldfld int64 Pair::A ldloc p ldfld int64 Pair::B add conv.i4 ret }",
    );
}
