//! Where System V arguments and results go. `Probe.cs` says how it finds out.

use std::fmt::Write;

use super::random_types::RandomTypes;
use super::{assemble, assert_none, open, probe, random};
use crate::Section;
use crate::listing::{CommentLevel, Compiler};
use crate::metadata::Token;
use crate::project::{Input, ViewOptions};
use crate::target::convention::{Location, Piece, Reg, Returning, SYSTEM_V};
use crate::types::{Def, MethodId, Storage, TypeId, Types};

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

fn callee(types: &mut RandomTypes, number: usize) -> String {
    let has_this = types.one_in(4);
    let result = parameter(types);
    let parameters: Vec<_> = (0..types.rng.usize(1..=12)).map(|_| parameter(types)).collect();
    let mut body = String::new();
    for (index, ty) in (0u32..).zip(&parameters) {
        let argument = index + u32::from(has_this);
        writeln!(
            body,
            "ldsfld uint8[] Callees::Seen  ldc.i4 {}  ldelema uint8  ldarga {argument}
            sizeof {ty}  call void Callees::Copy(uint8&, uint8&, int32)",
            index * SEEN_BYTES
        )
        .unwrap();
    }
    format!(
        ".method public {} {result} M{number}({}) {{ .locals init ({result} result)
        {body}
        ldloca result  ldsfld uint8[] Callees::Result  ldc.i4.0  ldelema uint8
        sizeof {result}  call void Callees::Copy(uint8&, uint8&, int32)  ldloc result  ret }}\n",
        if has_this { "instance" } else { "static" },
        parameters.join(", ")
    )
}

/// The low byte of what the probe passes in a register.
fn marker(reg: Reg) -> u8 {
    match SYSTEM_V.integer_arguments.iter().position(|&it| it == reg) {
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
fn misplaced(types: &Types, method: MethodId, report: &Report) -> Option<(TypeId, String)> {
    let layout = SYSTEM_V.lay_out_as_ryujit(types, method);
    let declared = layout.arguments.iter().skip(usize::from(types.signature(method).has_this));
    for (index, (passing, seen)) in
        declared.zip(report.seen.chunks(SEEN_BYTES as usize)).enumerate()
    {
        let is_there = match &passing.location {
            Location::Registers(pieces) => {
                comparable(pieces).all(|piece| seen[piece.offset as usize] == marker(piece.reg))
            }
            Location::Stack(offset) => {
                offset / 8 >= STACK_WORDS || u32::from(seen[0]) == 32 + offset / 8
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
            let found = match SYSTEM_V.integer_results.iter().position(|&it| it == piece.reg) {
                Some(number) => report.integer_results[number],
                None => report.float_results[usize::from(piece.reg.number())],
            };
            u32::from(found) == piece.offset + 1
        }),
    };
    let result = types.signature(method).result;
    (!is_there).then(|| (result, format!("the result is not in {:?}", layout.result)))
}

#[test]
#[ignore = "needs .NET"]
fn random_signatures_are_passed_as_ryujit_passes_them() {
    let mut random_types = RandomTypes::new(random());
    let methods: String = (0..SIGNATURES).map(|it| callee(&mut random_types, it)).collect();
    let text = format!(
        "{} .class public Callees {{
        .field public static uint8[] Seen  .field public static uint8[] Result
        .method assembly static void Copy(uint8& to, uint8& from, int32 size) {{
            ldarg to  ldarg from  ldarg size  ldc.i4 {SEEN_BYTES}
            call int32 [System.Runtime]System.Math::Min(int32, int32)  cpblk  ret }}
        {methods} }}",
        random_types.text()
    );
    let folder = tempfile::tempdir().unwrap();
    let (project, path) = assemble(text, folder.path());
    let (reports, unit) = probe::<Report>("calls", &[path], &[]);
    assert_eq!(reports[0].len(), SIGNATURES);

    let types = &project.types;
    types.lay_out_for(unit);
    let mut differences = Vec::new();
    let mut structs_in_registers = 0;
    for report in &reports[0] {
        let method =
            types.default_instance(Def { module: Types::MAIN, token: Token(report.token) });
        if let Some((ty, complaint)) = misplaced(types, method, report) {
            let name = types.name(ty);
            differences.push(format!("{name}: {complaint}\n{}", random_types.declaration(name)));
        }
        let layout = SYSTEM_V.lay_out_as_ryujit(types, method);
        for (ty, passing) in types.argument_types(method).into_iter().zip(layout.arguments) {
            let is_in_registers = matches!(passing.location, Location::Registers(_));
            structs_in_registers +=
                usize::from(is_in_registers && types.storage(ty) == Storage::Struct);
        }
    }
    println!("{SIGNATURES} signatures, with {structs_in_registers} structs in registers");
    assert!(structs_in_registers > SIGNATURES);
    assert_none(&differences);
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
        let layout = SYSTEM_V.lay_out_as_ryujit(&project.types, project.method_id(key));
        let Location::Registers(pieces) = &layout.arguments.last().unwrap().location else {
            panic!("{layout:?}")
        };
        let register = ["edi", "esi", "edx"][usize::from(marker(pieces[0].reg)) - 1];
        let code = project.listing(key, &options).to_text(&[Section::Asm], CommentLevel::Off);
        assert!(code.contains(&format!("eax, {register}")), "{register}\n{code}");
    }
}
