//! How much of the code is explained, and how well: `cargo bench --bench readings`.
//!
//! It needs `JITVIEW_SHARED`, and `DOTNET_ROOT` with an SDK. `JITVIEW_SEED` chooses other methods.
//! With `-- sample` it prints 300 readings of RyuJIT's code instead, to be read for faults.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod support;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use fancy_regex::Regex;
use serde::Deserialize;
use support::framework::{choose_methods, dump, methods_from};
use support::{best_of, folder_from, jitview, output_of};

/// How many methods are taken from each.
const ASSEMBLIES: [(&str, usize); 4] = [
    ("System.Private.CoreLib", 500),
    ("System.Text.Json", 200),
    ("System.Text.RegularExpressions", 150),
    ("System.Net.Http", 150),
];
const COMPILERS: [(&str, &[&str]); 4] = [
    ("built-in x64", &["--target", "x64"]),
    ("built-in ARM64", &["--target", "arm64"]),
    ("RyuJIT FullOpts", RYUJIT),
    ("RyuJIT Tier-0", &["--compiler", "ryujit", "--opt", "min"]),
];
const RYUJIT: &[&str] = &["--compiler", "ryujit"];

#[derive(Deserialize)]
struct Method {
    name: String,
    groups: Vec<Group>,
    instructions: Vec<Instruction>,
}

#[derive(Deserialize)]
struct Group {
    name: String,
    caption: Option<String>,
}

#[derive(Deserialize)]
struct Instruction {
    text: String,
    group: String,
    part: String,
    reading: Option<String>,
    comments: Vec<Comment>,
}

#[derive(Deserialize)]
struct Comment {
    kind: String,
}

impl Method {
    fn body(&self) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().filter(|it| it.part == "body")
    }

    /// A group without a caption goes on with the one before it.
    fn in_loops(&self) -> impl Iterator<Item = &Instruction> {
        let mut is_loop = false;
        let groups = self.groups.iter().filter(|group| {
            if let Some(caption) = &group.caption {
                is_loop = caption.starts_with("loop") || caption.starts_with("inner loop");
            }
            is_loop
        });
        let names: Vec<_> = groups.map(|it| &it.name).collect();
        self.body().filter(move |it| names.contains(&&it.group))
    }
}

fn main() {
    let seed = env::var("JITVIEW_SEED").map_or(1, |it| it.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let chosen = choose_methods(&ASSEMBLIES, &mut random);
    let framework = |options: &[&str]| -> Vec<Method> {
        chosen.iter().flat_map(|(file, names)| dump(file, names, options)).collect()
    };
    if env::args().any(|it| it == "sample") {
        return print_sample(&framework(RYUJIT), &mut random);
    }
    let shared = folder_from("JITVIEW_SHARED");
    println!(
        "{:44}{:>13}{:>8}{:>14}{:>15}",
        "", "instructions", "read", "no register", "most comments"
    );
    for (compiler, options) in COMPILERS {
        let methods = framework(options);
        report(&format!("framework, {compiler}"), methods.iter().flat_map(Method::body));
    }
    let own_kernels = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/kernels");
    let kernels = [files(&shared.join("kernels"), "cs"), files(&own_kernels, "cs")].concat();
    for (compiler, options) in COMPILERS {
        let methods: Vec<Method> =
            kernels.iter().flat_map(|file| dump(file, &[], options)).collect();
        report(&format!("kernels, {compiler}"), methods.iter().flat_map(Method::body));
        report("  in their loops", methods.iter().flat_map(Method::in_loops));
    }
    for platform in ["linux-x64", "linux-arm64", "windows-x64"] {
        let mut listings = files(&shared.join("platform-listings").join(platform), "asm");
        // Its methods are not whole.
        listings.retain(|it| !it.ends_with("threads-mixed.asm"));
        let annotated = |file| methods_from(jitview().arg("annotate").arg(file));
        let methods: Vec<Method> = listings.iter().flat_map(annotated).collect();
        report(&format!("listings without IL, {platform}"), methods.iter().flat_map(Method::body));
    }
    scaling();
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).unwrap().flatten().map(|it| it.path());
    let mut files: Vec<_> =
        all.filter(|it| it.extension().is_some_and(|it| it == extension)).collect();
    files.sort();
    files
}

fn report<'a>(what: &str, instructions: impl Iterator<Item = &'a Instruction>) {
    let instructions: Vec<_> = instructions.collect();
    let readings: Vec<_> = instructions.iter().filter_map(|it| it.reading.as_deref()).collect();
    let named = readings.iter().filter(|it| !names_a_register(it)).count();
    let own = |it: &&Instruction| it.comments.iter().filter(|it| it.kind != "user").count();
    let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole as f64;
    println!(
        "{what:44}{:13}{:7.1}%{:13.1}%{:15}",
        instructions.len(),
        percent(readings.len(), instructions.len()),
        percent(named, readings.len()),
        instructions.iter().map(own).max().unwrap_or(0),
    );
}

/// Other than as its destination. A variable that is called like a register counts as one.
fn names_a_register(reading: &str) -> bool {
    static DESTINATION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(\([^()]*\)|\w+|\[\w+([-+]0x\w+)?\]) = ").unwrap());
    static REGISTER: LazyLock<Regex> = LazyLock::new(|| {
        let x64 = r"[re][a-d]x|[a-d]l|[re][sd]i|[sd]il|[re][sb]p|r\d+[dwb]?|[xyz]mm\d+|k[0-7]";
        let arm64 = r"[xwvqdsbh]\d+|[xw]ip[01]|fp|lr|sp";
        Regex::new(&format!(r"(?<![\w.])({x64}|{arm64})\b")).unwrap()
    });
    reading.split("; ").any(|it| REGISTER.is_match(&DESTINATION.replace(it, "")).unwrap())
}

fn print_sample(methods: &[Method], random: &mut fastrand::Rng) {
    let all = methods.iter().flat_map(|method| method.body().map(move |it| (method, it)));
    for (method, it) in random.choose_multiple(all.filter(|(_, it)| it.reading.is_some()), 300) {
        println!("{} | {} | {}", method.name, it.text, it.reading.as_deref().unwrap_or_default());
    }
}

/// A listing needs no compiling, so its time is nearly all explaining.
fn scaling() {
    let folder = tempfile::tempdir().unwrap();
    let (source, listing) = (folder.path().join("long.il"), folder.path().join("long.asm"));
    let dump = |file: &Path, comments: &str| {
        output_of(jitview().arg("dump").arg(file).args(["--show", "asm", "--comments", comments]))
    };
    let [short, long] = [200, 2000].map(|loops| {
        fs::write(&source, support::long_method(loops)).unwrap();
        fs::write(&listing, dump(&source, "off")).unwrap();
        [&source, &listing].map(|file| best_of(3, || dump(file, "short")))
    });
    for (index, what) in ["IL", "a listing"].into_iter().enumerate() {
        let (short, long) = (short[index], long[index]);
        let ratio = long / short;
        println!(
            "{what}: 200 loops {short:.0} ms, 2,000 loops {long:.0} ms, {ratio:.1} times as long"
        );
    }
}
