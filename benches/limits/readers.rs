//! Inputs other than IL, of any size. Each writes its files to a folder, and names the one to open.

use std::fs::{self, File};
use std::io::{self, Cursor, Write};
use std::path::Path;

use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

pub struct Reader {
    pub name: &'static str,
    /// Ten times the size of a large real one.
    pub size: usize,
    pub write: fn(&Path, usize) -> &'static str,
}

pub const READERS: [Reader; 3] = [
    Reader { name: "methods in a listing", size: 10_000, write: listing },
    Reader { name: "versions in a recording", size: 30_000, write: recording },
    Reader { name: "packages in a .deps.json", size: 10_000, write: dependencies },
];

fn listing(folder: &Path, methods: usize) -> &'static str {
    let text = include_str!("../../tests/golden/real/real-tiers.asm");
    let copies = methods / text.matches("; Assembly listing").count();
    fs::write(folder.join("input.asm"), text.repeat(copies)).unwrap();
    "input.asm"
}

/// Each copy of a real run's versions is of other methods, by name.
fn recording(folder: &Path, versions: usize) -> &'static str {
    let original = Cursor::new(include_bytes!("../../tests/recordings/version-1.jitrec"));
    let mut original = ZipArchive::new(original).unwrap();
    let mut copy = ZipWriter::new(File::create(folder.join("input.jitrec")).unwrap());
    for index in 0..original.len() {
        let mut member = original.by_index(index).unwrap();
        let name = member.name().unwrap().into_owned();
        copy.start_file(&name, SimpleFileOptions::default()).unwrap();
        if name != "run.json" {
            io::copy(&mut member, &mut copy).unwrap();
            continue;
        }
        let mut run: Value = serde_json::from_reader(member).unwrap();
        let all = run["processes"][0]["versions"].as_array_mut().unwrap();
        let renamed = |(mut version, number): (Value, usize)| {
            let title = version["title"].as_str().unwrap();
            version["title"] = format!("N{}.{title}", number / all.len()).into();
            version
        };
        *all = all.iter().cloned().cycle().zip(0..versions).map(renamed).collect();
        copy.write_all(run.to_string().as_bytes()).unwrap();
    }
    copy.finish().unwrap();
    "input.jitrec"
}

/// The method needs the last package, so the file is read.
fn dependencies(folder: &Path, packages: usize) -> &'static str {
    let each = |entry: fn(usize) -> Value| -> Value {
        (0..packages).map(|it| (format!("P{it}/1.0"), entry(it))).collect()
    };
    let listed = json!({
        "targets": {"net": each(|it| json!({"runtime": {format!("lib/P{it}.dll"): {}}}))},
        "libraries": each(|it| json!({"type": "package", "path": format!("p{it}/1.0")})),
    });
    fs::write(folder.join("user.deps.json"), listed.to_string()).unwrap();
    let text = format!(".method static void F() {{ call void [P{}]C::M() ret }}", packages - 1);
    fs::write(folder.join("user.il"), text).unwrap();
    "user.il"
}
