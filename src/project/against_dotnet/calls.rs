//! Where x64 arguments and results go. `Probe.cs` says how it finds out.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::random_types::RandomTypes;
use super::{assemble, assert_none, dotnet, open, probe_on, random};
use crate::Section;
use crate::asm::Register;
use crate::listing::{CommentLevel, Compiler};
use crate::metadata::Token;
use crate::project::{Input, LoadOptions, Project, ViewOptions};
use crate::target::Isa;
use crate::target::convention::{Convention, Location, Piece, Reg, Returning, WINDOWS_X64};
use crate::types::{Def, MethodId, Storage, TypeId, TypeKind, Types};

const SIGNATURES: usize = 2000;
/// How much of each argument its method copies to `Seen`.
const SEEN_BYTES: u32 = 32;
const STACK_WORDS: u32 = 64;

#[derive(serde::Deserialize)]
struct Report {
    token: u32,
    seen: Vec<u8>,
    integer_results: [u8; 2],
    float_results: [u8; 2],
    buffers: [u8; 6],
}

/// Mostly what is small enough for registers.
fn parameter(types: &mut RandomTypes) -> String {
    match types.rng.u32(..4) {
        0 => types.number().il,
        1 => types.field_type().il,
        _ => types.add_struct(3).il,
    }
}

fn random_callee(types: &mut RandomTypes, number: usize) -> String {
    let has_this = types.one_in(4);
    let result = parameter(types);
    let parameters: Vec<_> = (0..types.rng.usize(1..=12)).map(|_| parameter(types)).collect();
    callee(number, has_this, &parameters, &result)
}

fn callee(number: usize, has_this: bool, parameters: &[String], result: &str) -> String {
    let mut body = String::new();
    for (index, ty) in (0u32..).zip(parameters) {
        let argument = index + u32::from(has_this);
        writeln!(
            body,
            "ldsfld uint8[] Callees::Seen  ldc.i4 {}  ldelema uint8  ldarga {argument}
            sizeof {ty}  call void Callees::Copy(uint8&, uint8&, int32)",
            index * SEEN_BYTES
        )
        .unwrap();
    }
    if result != "void" {
        writeln!(
            body,
            ".locals init ({result} result)
            ldloca result  ldsfld uint8[] Callees::Result  ldc.i4.0  ldelema uint8
            sizeof {result}  call void Callees::Copy(uint8&, uint8&, int32)  ldloc result"
        )
        .unwrap();
    }
    let kind = if has_this { "instance" } else { "static" };
    format!(
        ".method public {kind} {result} M{number}({}) {{ {body} ret }}\n",
        parameters.join(", ")
    )
}

fn class_of_callees(methods: &str) -> String {
    format!(
        ".class public Callees {{
        .field public static uint8[] Seen  .field public static uint8[] Result
        .method assembly static void Copy(uint8& to, uint8& from, int32 size) {{
            ldarg to  ldarg from  ldarg size  ldc.i4 {SEEN_BYTES}
            call int32 [System.Runtime]System.Math::Min(int32, int32)  cpblk  ret }}
        {methods} }}"
    )
}

/// The low byte of what the probe passes in a register.
fn marker(convention: &Convention, reg: Reg) -> u8 {
    match convention.integer_arguments.iter().position(|&it| it == reg) {
        Some(number) => 1 + number as u8,
        None => 16 + reg.number(),
    }
}

/// RyuJIT 10 cannot move a piece of a vector register that is neither a float nor a double, as
/// comes of a declared size: it takes the integer register with the same number.
fn comparable(pieces: &[Piece]) -> impl Iterator<Item = &Piece> {
    pieces.iter().filter(|piece| !piece.reg.is_vector() || matches!(piece.size, 4 | 8))
}

/// The first argument or result that is not where the convention says.
fn misplaced(
    convention: &Convention,
    types: &Types,
    method: MethodId,
    report: &Report,
) -> Option<(TypeId, String)> {
    let marker = |reg| marker(convention, reg);
    let layout = convention.lay_out_as_ryujit(types, method);
    let declared = layout.arguments.iter().skip(usize::from(types.signature(method).has_this));
    for (index, (passing, seen)) in
        declared.zip(report.seen.chunks(SEEN_BYTES as usize)).enumerate()
    {
        let through_pointer = if passing.by_reference { 128 } else { 0 };
        let is_there = match &passing.location {
            Location::Registers(pieces) => comparable(pieces)
                .all(|piece| seen[piece.offset as usize] == through_pointer + marker(piece.reg)),
            Location::Stack(offset) => {
                offset / 8 >= STACK_WORDS || seen[0] == through_pointer + 32 + (offset / 8) as u8
            }
        };
        if !is_there {
            let ty = types.signature(method).params[index];
            return Some((ty, format!("argument {index} is not in {passing:?}: {seen:?}")));
        }
    }
    let is_there = match &layout.result {
        Returning::Buffer(reg) => report.buffers[usize::from(marker(*reg) - 1)] == 1,
        Returning::Registers(pieces) => comparable(pieces).all(|piece| {
            let found = match convention.integer_results.iter().position(|&it| it == piece.reg) {
                Some(number) => report.integer_results[number],
                None => report.float_results[usize::from(piece.reg.number())],
            };
            u32::from(found) == piece.offset + 1
        }),
    };
    let result = types.signature(method).result;
    (!is_there).then(|| (result, format!("the result is not in {:?}", layout.result)))
}

/// A runtime to ask, and the convention that it is expected to follow.
struct Oracle {
    command: Command,
    convention: &'static Convention,
}

impl Oracle {
    fn installed() -> Oracle {
        Oracle { command: Command::new(dotnet().host()), convention: Convention::host() }
    }

    fn under_wine() -> Oracle {
        let host = env::var_os("JITVIEW_WINDOWS_DOTNET");
        let mut command = Command::new("wine");
        command.arg(host.expect("this test needs JITVIEW_WINDOWS_DOTNET: see .ci/windows"));
        command.env_remove("DOTNET_ROOT");
        Oracle { command, convention: &WINDOWS_X64 }
    }

    /// Fails unless it agrees on each of so many methods. Gives how many structs go in registers.
    fn check(
        self,
        project: &Project,
        path: PathBuf,
        count: usize,
        declaration: impl Fn(&str) -> String,
    ) -> usize {
        let (reports, unit) = probe_on::<Report>(self.command, "calls", &[path], &[]);
        assert_eq!(reports[0].len(), count);
        let types = &project.types;
        types.lay_out_for(unit);
        let mut differences = Vec::new();
        let mut structs_in_registers = 0;
        for report in &reports[0] {
            let method =
                types.default_instance(Def { module: Types::MAIN, token: Token(report.token) });
            if let Some((ty, complaint)) = misplaced(self.convention, types, method, report) {
                let name = types.name(ty);
                differences.push(format!("{name}: {complaint}\n{}", declaration(name)));
            }
            let layout = self.convention.lay_out_as_ryujit(types, method);
            for (ty, passing) in types.argument_types(method).into_iter().zip(layout.arguments) {
                let is_in_registers =
                    matches!(passing.location, Location::Registers(_)) && !passing.by_reference;
                structs_in_registers +=
                    usize::from(is_in_registers && types.storage(ty) == Storage::Struct);
            }
        }
        println!("{count} signatures, with {structs_in_registers} structs in registers");
        assert_none(&differences);
        structs_in_registers
    }

    fn check_random_signatures(self) {
        let mut types = RandomTypes::new(random());
        let methods: String = (0..SIGNATURES).map(|it| random_callee(&mut types, it)).collect();
        let folder = tempfile::tempdir().unwrap();
        let (project, path) = assemble(types.text() + &class_of_callees(&methods), folder.path());
        let least = if self.convention.is_positional { SIGNATURES / 4 } else { SIGNATURES };
        let in_registers =
            self.check(&project, path, SIGNATURES, |name| types.declaration(name).into());
        assert!(in_registers > least);
    }
}

#[test]
#[ignore = "needs .NET"]
fn random_signatures_are_passed_as_ryujit_passes_them() {
    Oracle::installed().check_random_signatures();
}

#[test]
#[ignore = "needs .NET, and another for Windows under Wine"]
fn random_signatures_are_passed_as_ryujit_passes_them_under_wine() {
    Oracle::under_wine().check_random_signatures();
}

#[test]
#[ignore = "needs JITVIEW_SHARED, .NET, and another for Windows under Wine"]
fn the_signatures_of_kinds_are_passed_as_ryujit_passes_them_under_wine() {
    let shared = env::var_os("JITVIEW_SHARED").expect("this test needs JITVIEW_SHARED");
    let kinds = open(&Input::File(Path::new(&shared).join("programs/Kinds.cs")));
    let types = &kinds.types;
    // Every kind of pointer is passed as any other is, and so is every class.
    let spelt = |&ty: &TypeId| match types.kind(ty) {
        TypeKind::ByRef(_) | TypeKind::Pointer(_) | TypeKind::FunctionPointer => {
            "native int".into()
        }
        _ if !types.is_value_type(ty) => "object".into(),
        _ if types.is_simd(ty) => {
            format!("valuetype [System.Runtime.Intrinsics]{}", types.il_name(ty))
        }
        _ => types.il_name(ty).to_string(),
    };
    let mut methods = Vec::new();
    for key in kinds.keys() {
        let signature = types.signature(kinds.method_id(key));
        let parameters: Vec<_> = signature.params.iter().map(spelt).collect();
        methods.push(callee(
            methods.len(),
            signature.has_this,
            &parameters,
            &spelt(&signature.result),
        ));
    }

    let folder = tempfile::tempdir().unwrap();
    let [reference, path] = ["Kinds.dll", "Callees.dll"].map(|name| folder.path().join(name));
    fs::write(&reference, kinds.opened.image.bytes()).unwrap();
    let text = ".assembly extern System.Runtime {} .assembly extern System.Runtime.Intrinsics {}
        .assembly extern Kinds {} .assembly Callees {}"
        .to_owned()
        + &class_of_callees(&methods.concat());
    let options = LoadOptions {
        references: vec![reference],
        core: Some(super::Core::Installed),
        ..LoadOptions::default()
    };
    let project =
        Project::load(&Input::Text { name: "Callees.il".into(), text }, &options).unwrap();
    assert_eq!(project.diagnostics().iter().find(|it| it.is_error()), None);
    fs::write(&path, project.opened.image.bytes()).unwrap();
    Oracle::under_wine().check(&project, path, methods.len(), |_| String::new());
}

/// Instantiating stubs hide the generic context from the probe, so this reads listings.
#[test]
#[ignore = "needs .NET"]
fn arguments_come_after_the_generic_context_where_there_is_one() {
    let members = "
        .method public static int32 Static(int32 n) { ldarg n ret }
        .method public instance int32 Instance(int32 n) { ldarg n ret }
        .method public instance int32 Generic<U>(int32 n) { ldarg n ret }";
    let text = format!(
        ".assembly extern System.Runtime {{}} .assembly Shared {{}}
        .class public Class`1<T> {{ {members} }}
        .class public sealed Struct`1<T> extends [System.Runtime]System.ValueType {{ {members} }}
        .class public interface abstract Face`1<T> {{ {members} }}"
    );
    let project = open(&Input::Text { name: "Shared.il".into(), text });
    let options = ViewOptions { compiler: Compiler::RyuJit, ..ViewOptions::default() };
    let mut keys = Vec::new();
    for class in ["Class", "Struct", "Face"] {
        for argument in ["int", "string", "Struct<int>", "Struct<string>"] {
            for method in ["Static", "Instance", "Generic<int>", "Generic<int[]>"] {
                keys.push(project.find(&format!("{class}<{argument}>:{method}"))[0]);
            }
        }
    }
    project.expect(&keys, &options).unwrap();
    for key in keys {
        let layout = Convention::host().lay_out_as_ryujit(&project.types, project.method_id(key));
        let Location::Registers(pieces) = &layout.arguments.last().unwrap().location else {
            panic!("{layout:?}")
        };
        let register = Register::of(Isa::X64, pieces[0].reg, 4).name;
        let code = project.listing(key, &options).to_text(&[Section::Asm], CommentLevel::Off);
        assert!(code.contains(&format!("eax, {register}")), "{register}\n{code}");
    }
}
