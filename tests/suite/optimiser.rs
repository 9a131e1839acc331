//! Optimised code gives what the plain operation gives, at the values where it is likeliest not to.

use std::fmt::Write;

use crate::support::{Folder, run};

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
#[cfg(target_os = "linux")]
fn division_by_a_constant_is_exact_at_the_edges() {
    let folder = Folder::with(&[("divide.il", &division_program())]);
    let outcome = run(folder.jitview().args(["run", "--engine", "jit", "divide.il"]));
    assert_eq!(outcome.status, Some(100), "{}", outcome.stderr);
}
