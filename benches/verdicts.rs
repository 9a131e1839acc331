//! How often RyuJIT's code contradicts the built-in compiler's verdicts, on seeded methods of the
//! framework: `cargo bench --bench verdicts`.
//!
//! It needs `DOTNET_ROOT`. `JITVIEW_SEED` chooses other methods, and `-- list` prints each case.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::Path;

use serde::Deserialize;
use support::framework::{choose_methods, dump};

/// How many methods are taken from each.
const ASSEMBLIES: [(&str, usize); 5] = [
    ("System.Private.CoreLib", 1500),
    ("System.Text.Json", 500),
    ("System.Text.RegularExpressions", 400),
    ("System.Net.Http", 400),
    ("System.Collections", 200),
];

#[derive(Deserialize)]
struct Method {
    name: String,
    instructions: Vec<Instruction>,
    verdicts: Vec<Verdict>,
}

#[derive(Deserialize)]
struct Instruction {
    text: String,
    group: String,
}

#[derive(Deserialize)]
struct Verdict {
    text: String,
}

impl Method {
    fn verdicts_on(&self, start: &str) -> impl Iterator<Item = &str> {
        self.verdicts.iter().filter_map(move |it| it.text.strip_prefix(start))
    }

    fn callees(&self) -> BTreeSet<String> {
        let calls = self.instructions.iter().filter_map(|it| {
            let (mnemonic, operand) = it.text.split_once(' ')?;
            let name = &operand[operand.find('[').map_or(0, |it| it + 1)..];
            let name = name
                .split_once(']')
                .filter(|it| !it.0.contains([':', '[']))
                .map_or(name, |it| it.1);
            matches!(mnemonic, "call" | "jmp" | "tail.jmp").then(|| bare(name))
        });
        calls.collect()
    }

    /// The jumps to a block that throws IndexOutOfRangeException.
    fn bounds_checks(&self) -> usize {
        let throws = self.instructions.iter().filter(|it| it.text.ends_with("RNGCHKFAIL"));
        let jumps_to = |throw: &Instruction| {
            let is_jump =
                |it: &&Instruction| it.text.starts_with('j') && it.text.ends_with(&throw.group);
            self.instructions.iter().filter(is_jump).count()
        };
        throws.map(jumps_to).sum()
    }
}

/// `Class:Method` and the number of parameters. RyuJIT shares generic code, so its names have other
/// type arguments.
fn bare(name: &str) -> String {
    let mut depth = 0;
    let outside_brackets = name.chars().filter(|&it| {
        depth += i32::from(it == '[') - i32::from(it == ']');
        depth == 0 && it != ']'
    });
    let name: String = outside_brackets.collect();
    let (name, rest) = name.split_once('(').unwrap_or((&name, ""));
    let parameters = rest.split(')').next().unwrap_or_default().split_terminator(',').count();
    format!("{name}/{parameters}")
}

/// A callee that is inlined at one call and not at another is left out.
fn contradictions(ours: &Method, real: &Method) -> Vec<String> {
    let [inlined, called]: [BTreeSet<_>; 2] =
        ["inlined ", "not inlined: "].map(|it| ours.verdicts_on(it).map(bare).collect());
    let really_called = real.callees();
    let really_inlined: BTreeSet<_> = real.verdicts_on("inlined ").map(bare).collect();
    let is_left = |name: &&String| really_called.contains(*name) && !really_inlined.contains(*name);
    let is_gone = |name: &&String| !really_called.contains(*name) && really_inlined.contains(*name);
    let left = inlined.difference(&called).filter(is_left).map(|it| format!("RyuJIT calls {it}"));
    let gone = called.difference(&inlined).filter(is_gone).map(|it| format!("RyuJIT inlines {it}"));
    left.chain(gone).collect()
}

fn compiled(file: &Path, names: &[String], compiler: &str) -> BTreeMap<String, Method> {
    let methods: Vec<Method> = dump(file, names, &["--compiler", compiler]);
    let with_code = methods.into_iter().filter(|it| !it.instructions.is_empty());
    with_code.map(|it| (it.name.clone(), it)).collect()
}

fn main() {
    let seed = env::var("JITVIEW_SEED").map_or(1, |it| it.parse().unwrap());
    let lists = env::args().any(|it| it == "list");
    let (mut methods, mut contradicted, mut kept, mut gone) = (0, 0, 0, 0);
    for (file, names) in choose_methods(&ASSEMBLIES, &mut fastrand::Rng::with_seed(seed)) {
        let real = compiled(&file, &names, "ryujit");
        for (name, ours) in compiled(&file, &names, "builtin") {
            let Some(real) = real.get(&name) else { continue };
            let mut cases = contradictions(&ours, real);
            methods += 1;
            contradicted += usize::from(!cases.is_empty());
            let own_checks = ours.verdicts_on("bounds check kept").count();
            let surplus = own_checks.saturating_sub(real.bounds_checks());
            kept += own_checks;
            gone += surplus;
            cases.extend(
                (surplus > 0).then(|| format!("{surplus} of {own_checks} checks are gone")),
            );
            cases.iter().filter(|_| lists).for_each(|it| println!("{name} | {it}"));
        }
    }
    let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole as f64;
    println!(
        "{contradicted} of {methods} methods have an inlining verdict that RyuJIT contradicts: {:.1}%",
        percent(contradicted, methods)
    );
    println!("{gone} of {kept} kept bounds checks are gone there: {:.1}%", percent(gone, kept));
}
