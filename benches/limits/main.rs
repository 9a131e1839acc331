//! What hostile input costs: the time and memory of `dump`, under a cap of 2 GB and 10 seconds.
//!
//! Arguments choose shapes by a part of their names, or are options for `dump`. Needs Linux.

mod readers;
#[path = "../../tests/suite/hostile/shapes.rs"]
mod shapes;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use readers::READERS;
use shapes::{ACCEPTED, REFUSED};

const SECONDS_FOR_A_SHAPE: u32 = 10;
/// These files have thousands of real methods, and each is explained.
const SECONDS_FOR_A_READER: u32 = 60;

struct Cost {
    status: Option<i32>,
    seconds: f64,
    megabytes: f64,
    message: String,
}

fn dump_il(folder: &Path, text: &str, options: &[String]) -> Cost {
    std::fs::write(folder.join("input.il"), text).unwrap();
    dump(folder, "input.il", SECONDS_FOR_A_SHAPE, options)
}

fn dump(folder: &Path, file: &str, seconds: u32, options: &[String]) -> Cost {
    let script = r#"ulimit -v 2097152; exec env time -q -o memory -f %M timeout "$@" $OPTIONS"#;
    let mut command = Command::new("sh");
    command
        .args([
            "-c",
            script,
            "sh",
            &seconds.to_string(),
            env!("CARGO_BIN_EXE_jitview"),
            "dump",
            file,
        ])
        .env("OPTIONS", options.join(" "));
    let start = Instant::now();
    let output = command.current_dir(folder).stdout(Stdio::null()).output().unwrap();
    let seconds = start.elapsed().as_secs_f64();
    let memory = std::fs::read_to_string(folder.join("memory")).expect("GNU time is installed");
    Cost {
        status: output.status.code(),
        seconds,
        megabytes: memory.trim().parse::<f64>().unwrap() / 1024.0,
        message: String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().into(),
    }
}

fn main() {
    let words = std::env::args().skip(1).filter(|word| word != "--bench");
    let (options, parts): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with("--"));
    let is_chosen = |name: &str| parts.is_empty() || parts.iter().any(|part| name.contains(part));
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    for (shape, words) in REFUSED.iter().filter(|(shape, _)| is_chosen(shape.name)) {
        let Cost { status, seconds, megabytes, message } =
            dump_il(scratch, &(shape.text)(shape.size), &options);
        let verdict =
            if status == Some(1) && message.contains(words) { "refused" } else { "FAILED" };
        println!(
            "{:>9} {:46} {seconds:5.2} s {megabytes:5.0} MB  {verdict}: {message:.100}",
            shape.size, shape.name
        );
    }
    for shape in ACCEPTED.iter().filter(|shape| is_chosen(shape.name)) {
        compare(shape.name, shape.size, |size| dump_il(scratch, &(shape.text)(size), &options));
    }
    for reader in READERS.iter().filter(|reader| is_chosen(reader.name)) {
        compare(reader.name, reader.size, |size| {
            dump(scratch, (reader.write)(scratch, size), SECONDS_FOR_A_READER, &options)
        });
    }
}

/// Prints the cost at a size, beside that at a tenth of it.
fn compare(name: &str, size: usize, cost: impl Fn(usize) -> Cost) {
    let [tenth, whole] = [size.div_ceil(10), size].map(cost);
    println!(
        "{:>9} {:46} {:5.2} s {:5.0} MB  {:4.1} and {:4.1} times a tenth's{}",
        size,
        name,
        whole.seconds,
        whole.megabytes,
        whole.seconds / tenth.seconds,
        whole.megabytes / tenth.megabytes,
        match whole.status {
            Some(0) => String::new(),
            status => format!("  FAILED with {status:?}: {:.100}", whole.message),
        }
    );
}
