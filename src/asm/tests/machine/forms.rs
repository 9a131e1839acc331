//! Reads the files of forms.
//!
//! A line is one or more instructions, with `;` between them. `(a|b)` makes a form of each choice.
//! A line `$a,$b = 1,2 3,4` defines names that vary together: a line that has either of them is
//! taken once for each row. Where GNU as spells a form otherwise, that spelling follows `=>`.
//! A line that begins with `!` lists mnemonics that cannot be run alone, and one that begins with
//! `?` is a form that is not modelled, for which the fallback must be safe.

use crate::asm::table::expand;
use crate::target::Isa;

pub struct Form {
    pub modelled: String,
    pub assembled: String,
    pub expects_fallback: bool,
}

fn lines(isa: Isa) -> impl Iterator<Item = &'static str> {
    let text = if isa == Isa::Arm64 { include_str!("arm64.txt") } else { include_str!("x64.txt") };
    text.lines().filter(|line| !line.is_empty() && !line.starts_with("//"))
}

pub fn not_run(isa: Isa) -> Vec<&'static str> {
    lines(isa).filter_map(|line| line.strip_prefix('!')).flat_map(str::split_whitespace).collect()
}

pub fn all(isa: Isa) -> Vec<Form> {
    let mut families = Vec::new();
    let mut forms = Vec::new();
    for line in lines(isa).filter(|line| !line.starts_with('!')) {
        if let Some((names, rows)) = line.split_once(" = ") {
            families.push((names.split(',').collect::<Vec<_>>(), rows));
            continue;
        }
        let mut variants = vec![line.trim_start_matches("? ").to_owned()];
        for (names, rows) in
            families.iter().filter(|it| it.0.iter().any(|name| line.contains(name)))
        {
            let filled = |variant: &String, row: &str| {
                let values = names.iter().zip(row.split(','));
                values.fold(variant.clone(), |text, (name, value)| text.replace(name, value))
            };
            variants = rows
                .split(' ')
                .flat_map(|row| variants.iter().map(move |it| filled(it, row)))
                .collect();
        }
        for variant in variants {
            let (modelled, assembled) = variant.split_once(" => ").unwrap_or((&variant, &variant));
            let (modelled, assembled) = (expand(modelled), expand(assembled));
            assert_eq!(modelled.len(), assembled.len(), "{line}");
            for (modelled, assembled) in modelled.into_iter().zip(assembled) {
                forms.push(Form { modelled, assembled, expects_fallback: line.starts_with('?') });
            }
        }
    }
    forms
}
