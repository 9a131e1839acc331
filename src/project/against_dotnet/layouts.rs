//! Sizes and field offsets.

use std::fs;

use super::random_types::RandomTypes;
use super::{assemble, assert_none, dotnet, open, probe, random};
use crate::metadata::{Image, Token};
use crate::project::Input;
use crate::types::{Def, Types};

/// A type's token, its size, and the token and offset of each field that it declares.
type Report = (u32, u32, Vec<(u32, u32)>);

fn difference(types: &Types, report: &Report) -> Option<String> {
    const OBJECT_HEADER: u32 = 8;
    const SMALLEST_OBJECT: u32 = 24;
    let (token, real_size, fields) = report;
    let ty = types.named(Def { module: Types::MAIN, token: Token(*token) }, &[]);
    let size = if types.is_value_type(ty) {
        types.size_of(ty)
    } else {
        (OBJECT_HEADER + types.layout(ty).size).next_multiple_of(8).max(SMALLEST_OBJECT)
    };
    let offset = |&(token, _): &(u32, u32)| types.field_offset(types.field_of(ty, Token(token)));
    let offsets: Vec<_> = fields.iter().map(offset).collect();
    let real_offsets: Vec<_> = fields.iter().map(|&(_, offset)| offset).collect();
    let name = types.name(ty);
    (size != *real_size || offsets != real_offsets)
        .then(|| format!("{name}: {size} {offsets:?}, in .NET {real_size} {real_offsets:?}"))
}

#[test]
#[ignore = "needs .NET"]
fn the_framework_is_laid_out_as_in_dotnet() {
    let mut paths = Vec::new();
    for entry in fs::read_dir(&dotnet().framework).unwrap() {
        let path = entry.unwrap().path();
        if path.extension() == Some("dll".as_ref())
            && Image::parse(fs::read(&path).unwrap()).is_ok()
        {
            paths.push(path);
        }
    }
    let (reports, unit) = probe::<Report>("layouts", &paths, &[]);
    let mut differences = Vec::new();
    for (path, reports) in paths.iter().zip(&reports) {
        let project = open(&Input::File(path.clone()));
        project.types.lay_out_for(unit);
        differences.extend(reports.iter().filter_map(|it| difference(&project.types, it)));
    }
    let count: usize = reports.iter().map(Vec::len).sum();
    println!("{count} types of {} assemblies", paths.len());
    assert!(count > 10_000, "only {count} types");
    assert_none(&differences);
}

#[test]
#[ignore = "needs .NET"]
fn random_types_are_laid_out_as_in_dotnet() {
    let mut random_types = RandomTypes::new(random());
    // .NET refuses a few, where an explicit class inherits an odd size and holds references.
    for _ in 0..2200 {
        random_types.add_any();
    }
    let folder = tempfile::tempdir().unwrap();
    let (project, path) = assemble(random_types.text(), folder.path());
    // Each width of `Vector<T>` that this processor has. The one project serves them all.
    for bits in ["128", "256", "512"] {
        let settings =
            [("DOTNET_MaxVectorTBitWidth", bits), ("DOTNET_PreferredVectorBitWidth", bits)];
        let (reports, unit) = probe::<Report>("layouts", std::slice::from_ref(&path), &settings);
        println!("{} types for {unit:?}", reports[0].len());
        assert!(reports[0].len() >= 2000, ".NET refused too many");
        project.types.lay_out_for(unit);
        let explained = |report| {
            let difference = difference(&project.types, report)?;
            let name = project.opened.image.name_of(Token(report.0));
            Some(format!("{difference}\n{}", random_types.declaration(name)))
        };
        assert_none(&reports[0].iter().filter_map(explained).collect::<Vec<_>>());
    }
}
