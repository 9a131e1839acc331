//! ARM64's conventions, held against the code that clang makes for the same C signatures.
//!
//! Each C function returns one field of one argument, so its first instruction says where that is.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use fastrand::Rng;

use super::convention::{Convention, Location, Passing, Reg, Returning};
use super::{System, Target};
use crate::types::tests::{type_named, with_structs};
use crate::types::{TypeId, Types};

const SIGNATURES: usize = 1000;
const STRUCTS: usize = 60;
/// In IL and in C.
const NUMBERS: [(&str, &str); 6] = [
    ("uint8", "unsigned char"),
    ("int16", "short"),
    ("int32", "int"),
    ("int64", "long long"),
    ("float32", "float"),
    ("float64", "double"),
];

#[derive(Clone)]
struct CType {
    name: String,
    id: TypeId,
    /// How each number in it is spelt after the argument's name, its type and its offset.
    fields: Vec<(String, &'static str, u32)>,
}

/// The numbers and then some structs, with the C that declares those.
fn random_types(rng: &mut Rng) -> (Types, Vec<CType>, String) {
    let (mut il, mut c, mut all_fields) = (String::new(), String::new(), Vec::new());
    for index in 0..STRUCTS {
        // Half are of one type, so that many are aggregates of floats.
        let common = rng.bool().then(|| rng.usize(..NUMBERS.len()));
        let mut number = || NUMBERS[common.unwrap_or_else(|| rng.usize(..NUMBERS.len()))];
        let fields: Vec<_> = (0..=index % 5).map(|_| number()).collect();
        let in_il: Vec<_> = fields.iter().map(|it| it.0).collect();
        writeln!(il, "sequential S{index}: {}", in_il.join("; ")).unwrap();
        let in_c: String = (0..).zip(&fields).map(|(at, it)| format!("{} f{at}; ", it.1)).collect();
        writeln!(c, "typedef struct {{ {in_c}}} S{index};").unwrap();
        all_fields.push(fields);
    }
    let in_il: Vec<_> = NUMBERS.iter().map(|it| it.0).collect();
    write!(il, "sequential Numbers: {}", in_il.join("; ")).unwrap();

    let types = with_structs(&il);
    let fields_of = |name: &str| types.layout(type_named(&types, name)).fields.clone();
    let mut all = Vec::new();
    for (&field, (_, name)) in fields_of("Numbers").iter().zip(NUMBERS) {
        let fields = vec![(String::new(), name, 0)];
        all.push(CType { name: name.into(), id: types.field(field).ty, fields });
    }
    for (index, declared) in all_fields.iter().enumerate() {
        let name = format!("S{index}");
        let mut fields = Vec::new();
        for (at, &field) in fields_of(&name).iter().enumerate() {
            fields.push((format!(".f{at}"), declared[at].1, types.field_offset(field)));
        }
        all.push(CType { id: type_named(&types, &name), name, fields });
    }
    (types, all, c)
}

/// The instructions of each function, in order.
fn compile(triple: &str, source: &str) -> Vec<Vec<String>> {
    let mut clang = Command::new("clang-14");
    clang.args(["-target", triple, "-O1", "-S", "-x", "c", "-o", "-", "-"]);
    let clang = clang.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut clang = clang.expect("this test needs clang-14");
    clang.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = clang.wait_with_output().unwrap();
    assert!(output.status.success());
    let mut functions = Vec::<Vec<String>>::new();
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        if line.trim_start_matches('_').starts_with("probe") {
            functions.push(Vec::new());
        } else if line.starts_with('\t') && line[1..].starts_with(char::is_alphabetic) {
            functions.last_mut().unwrap().push(line.trim().into());
        }
    }
    functions
}

#[derive(Debug, PartialEq)]
enum Source {
    Register(Reg),
    Through(Reg),
    Stack(u32),
}

fn register(name: &str) -> Option<Reg> {
    let (file, number) = name.split('.').next()?.split_at_checked(1)?;
    let number = number.parse().ok()?;
    Some(if "wx".contains(file) { Reg(number) } else { Reg::vector(number) })
}

/// What the first instruction reads. If that is `ret`, the result is already in its place.
fn source_of(instruction: &str, is_float: bool) -> Source {
    let words: Vec<_> = instruction.split(['\t', ' ', ',', '[', ']', '#']).collect();
    let words: Vec<_> = words.into_iter().filter(|it| !it.is_empty()).collect();
    match words[..] {
        ["ret"] => Source::Register(if is_float { Reg::vector(0) } else { Reg(0) }),
        [_, _, "sp"] => Source::Stack(0),
        [_, _, "sp", offset] => Source::Stack(offset.parse().unwrap()),
        [_, _, base, ..] if instruction.contains('[') => Source::Through(register(base).unwrap()),
        [_, _, from, ..] => Source::Register(register(from).unwrap()),
        _ => panic!("{instruction}"),
    }
}

fn is_expected(source: &Source, passing: &Passing, field: u32) -> bool {
    match (&passing.location, passing.by_reference) {
        (Location::Registers(pieces), true) => *source == Source::Through(pieces[0].reg),
        (Location::Registers(pieces), false) => {
            let piece = pieces.iter().rfind(|it| it.offset <= field).unwrap();
            *source == Source::Register(piece.reg)
        }
        (&Location::Stack(offset), true) => *source == Source::Stack(offset),
        // It may load the field's whole word, and shift that.
        (&Location::Stack(offset), false) => {
            [field, field / 8 * 8].iter().any(|start| *source == Source::Stack(offset + start))
        }
    }
}

fn check(system: System, triple: &str) {
    let mut rng = Rng::with_seed(1);
    let (types, all, mut source) = random_types(&mut rng);
    let convention = Convention::of(Target::Arm64, system);
    let (mut questions, mut has_buffers) = (Vec::new(), Vec::new());
    let mut results = String::new();
    for _ in 0..SIGNATURES {
        let count = rng.usize(6..=24);
        let mut any = || {
            let choices = if rng.u32(..3) == 0 { all.len() } else { NUMBERS.len() };
            &all[rng.usize(..choices)]
        };
        let (result, parameters) = (any(), (0..count).map(|_| any()).collect::<Vec<_>>());
        let ids: Vec<_> = parameters.iter().map(|it| it.id).collect();
        let layout = convention.lay_out(&types, false, &ids, result.id);
        let list = (0..).zip(&parameters).map(|(at, it)| format!("{} a{at}", it.name));
        let list = list.collect::<Vec<_>>().join(", ");
        // Where the last is depends on all that come before it.
        for at in [rng.usize(..count), count - 2, count - 1] {
            let fields = &parameters[at].fields;
            let (path, ty, offset) = &fields[rng.usize(..fields.len())];
            let function =
                format!("{ty} probe{}({list}) {{ return a{at}{path}; }}", questions.len());
            writeln!(source, "{function}").unwrap();
            let is_float = ["float", "double"].contains(ty);
            questions.push((function, layout.arguments[at].clone(), *offset, is_float));
        }
        let (name, number) = (&result.name, has_buffers.len());
        writeln!(results, "{name} probe_result{number}(void) {{ return ({name}) {{0}}; }}")
            .unwrap();
        has_buffers.push(matches!(layout.result, Returning::Buffer(Reg(8))));
    }
    let functions = compile(triple, &(source + &results));
    assert_eq!(functions.len(), questions.len() + SIGNATURES);
    for ((function, passing, offset, is_float), code) in questions.iter().zip(&functions) {
        let found = source_of(&code[0], *is_float);
        assert!(is_expected(&found, passing, *offset), "{function}\n{passing:?}\n{code:?}");
    }
    for (&has_buffer, code) in has_buffers.iter().zip(&functions[questions.len()..]) {
        assert_eq!(code.iter().any(|it| it.contains("[x8")), has_buffer, "{code:?}");
    }
    let is_packed = |it: &Passing| matches!(it.location, Location::Stack(at) if at % 8 != 0);
    let packed = questions.iter().filter(|it| is_packed(&it.1)).count();
    println!("{triple}: {} arguments, of which {packed} share a word", questions.len());
    assert_eq!(packed > 100, system == System::MacOs);
}

#[test]
#[ignore = "needs clang"]
fn arm64_arguments_are_where_clang_looks_for_them() {
    check(System::MacOs, "arm64-apple-macos11");
    check(System::Windows, "aarch64-pc-windows-msvc");
}
