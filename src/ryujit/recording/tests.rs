//! The file, the names and the counts, without a runtime.

use super::format::*;
use super::names::Names;
use super::{BadRecording, counts};
use crate::il;
use crate::types::{Def, Types};

fn sample() -> Recording {
    let version = Version {
        title: "C:M() (Tier1)".into(),
        listing: Some((0, 4)),
        method: Some(0),
        samples: vec![(0, 3)],
        ..Version::default()
    };
    let process = Process {
        listings: "listings/1.asm".into(),
        methods: vec![Method::default()],
        versions: vec![version],
        addresses: vec![Address { address: 1 << 46, meaning: Meaning::EntryPoint { method: 0 } }],
        ..Process::default()
    };
    Recording {
        files: [(process.listings.clone(), b"text".into())].into(),
        run: Run { processes: vec![process], ..Run::default() },
    }
}

#[test]
fn a_file_gives_what_was_written_or_an_error() {
    let whole = sample().to_bytes().unwrap();
    assert_eq!(Recording::from_bytes(&whole).unwrap(), sample());
    for at in 0..whole.len() {
        assert!(matches!(Recording::from_bytes(&whole[..at]), Err(BadRecording::CutShort)), "{at}");
        let mut damaged = whole.clone();
        damaged[at] ^= 0x41;
        assert!(Recording::from_bytes(&damaged).ok().is_none_or(|it| it == sample()), "{at}");
    }
}

#[test]
fn a_later_format_is_refused_but_later_fields_are_passed_over() {
    let later = Recording::from_bytes(&sample().to_bytes_as(VERSION + 1).unwrap());
    assert!(matches!(later, Err(BadRecording::Newer { version, .. }) if version == VERSION + 1));

    let json =
        r#"{"new": 1, "processes": [{"addresses": [{"address": 8, "kind": "new", "of": 2}]}]}"#;
    let run: Run = serde_json::from_str(json).unwrap();
    assert_eq!(run.processes[0].addresses, [Address { address: 8, meaning: Meaning::Unknown }]);
}

#[test]
fn an_index_that_leads_nowhere_is_damage() {
    let changes: [fn(&mut Version); 4] = [
        |it| it.method = Some(1),
        |it| it.listing = Some((2, 5)),
        |it| it.inlinees.push(Inlinee { method: 0, parent: Some(0), il_offset: None }),
        |it| it.inlined_code.push((0, Some(0), 0)),
    ];
    for change in changes {
        let mut recording = sample();
        change(&mut recording.run.processes[0].versions[0]);
        let read = Recording::from_bytes(&recording.to_bytes().unwrap());
        assert!(matches!(read, Err(BadRecording::Damaged { .. })), "{read:?}");
    }
}

fn assembled(text: &str) -> Types {
    let image = crate::metadata::Image::parse(crate::ryujit::bridge::assemble(text)).unwrap();
    Types::new(image.into(), crate::types::builtin_core(), Box::new(crate::types::NoReferences))
}

#[test]
fn types_are_found_by_reflections_names() {
    let types = assembled(".class N.Box`1<T> { .class nested public '<>c'<T> {} }");
    let process = Process::default();
    let names = Names::new(&types, &process);
    for (given, wanted) in [
        ("System.Int32[][,]", "int[][,]"),
        ("N.Box`1+<>c[N.Box`1[System.Byte*[]]][]", "N.Box`1+<>c[N.Box`1[byte*[]]][]"),
    ] {
        assert_eq!(&*names.class_title(given), wanted);
    }
    for unknown in ["N.Box`1", "N.Box`1[Absent]", "System.Int32]", "", &"N.Box`1[".repeat(9000)] {
        assert_eq!(names.class(unknown), None);
    }
}

/// Each counted edge is two IL offsets and a count.
fn block_counts(code: &str, edges: &[(u32, u32, u64)]) -> Vec<(u32, u64)> {
    let types = assembled(&format!(".method static void M(int32 n) {{ {code} }}"));
    let token = crate::metadata::Token(0x0600_0001);
    let body = il::analyze(&types, types.open_method(Def { module: Types::MAIN, token })).unwrap();
    let edges =
        edges.iter().map(|&(from, to, count)| Edge { from: Some(from), to: Some(to), count });
    let blocks =
        counts::of_blocks(&Profile { edges: edges.collect(), ..Profile::default() }, &body);
    blocks.into_iter().filter_map(|(offset, count)| Some((offset, count?))).collect()
}

#[test]
fn every_block_is_counted_from_a_few_edges() {
    let branch_in_loop =
        "br.s Test  Body: ldarg.0 brfalse.s Test  nop  Test: ldarg.0 brtrue.s Body  ret";
    assert_eq!(
        block_counts(branch_in_loop, &[(2, 6, 70), (5, 6, 30), (9, 0, 10)]),
        [(0, 10), (2, 100), (5, 30), (6, 110), (9, 10)]
    );
    // RyuJIT does not count the throw, and an edge that the IL lacks spoils all.
    let throwing = "ldarg.0 brtrue.s Fine  ldnull throw  Fine: ret";
    assert_eq!(block_counts(throwing, &[(5, 0, 8)]), [(0, 8), (5, 8)]);
    assert_eq!(block_counts(throwing, &[(5, 0, 8), (0, 4, 1)]), []);
    let guarded = ".try { leave.s End } finally { endfinally }  End: ret";
    assert_eq!(block_counts(guarded, &[(2, 2, 6), (3, 0, 5)]), [(0, 5), (2, 6), (3, 5)]);
}
