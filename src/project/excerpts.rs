//! The source text of a method and of its inlinees.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Project;
use crate::listing::{Excerpt, Listing, SourceLine, SourceText};
use crate::types::{MethodId, Types};

/// Statements further apart than this, as a constructor's and its fields' may be, are shown apart.
const LONGEST_GAP: u32 = 24;
/// How far above its first statement a method's signature is looked for.
const SIGNATURE_REACH: u32 = 8;

impl Project {
    /// `types` are those that the listing's inlinees belong to.
    pub(super) fn source_text(
        &self,
        method: MethodId,
        types: &Types,
        listing: &Listing,
    ) -> SourceText {
        let mut text =
            SourceText { is_il: self.opened.source_map().is_some(), ..SourceText::default() };
        add_all(&mut text.excerpts, self.excerpts_of(method, &listing.sources));
        let mut known = FxHashMap::<MethodId, Arc<[SourceLine]>>::default();
        for inlinee in &listing.inlinees {
            let Some(own) = inlinee.method.and_then(|it| self.own_method(types, it)) else {
                text.of_inlinees.push(Arc::default());
                continue;
            };
            let lines = known.entry(own).or_insert_with(|| {
                let lines = self.source_lines(own);
                let name = Some(inlinee.short_name.clone());
                let excerpts = self.excerpts_of(own, &lines).into_iter();
                add_all(
                    &mut text.excerpts,
                    excerpts.map(|it| Excerpt { inlinee: name.clone(), ..it }),
                );
                lines.into()
            });
            text.of_inlinees.push(lines.clone());
        }
        text
    }

    /// The input's own declaration of a method of `types`, which may be the second core's.
    pub(super) fn own_method(&self, types: &Types, method: MethodId) -> Option<MethodId> {
        let def = types.method(method).def()?;
        // Only a build has more than the main module, and it has no second core.
        self.own_modules.contains(&def.module).then(|| MethodId(self.key_for(def).0))
    }

    fn excerpts_of(&self, method: MethodId, statements: &[SourceLine]) -> Vec<Excerpt> {
        if let Some((map, source)) = self.opened.source_map().zip(self.source_of(method)) {
            let start = map.sources.location(source.span.start);
            // A line may end in CR, LF or both.
            let text = map.sources.lines_of(&source.span).replace("\r\n", "\n");
            return vec![Excerpt {
                file: start.file.to_string_lossy().into(),
                first_line: start.line,
                lines: text.split(['\r', '\n']).map(untabbed).collect(),
                inlinee: None,
            }];
        }
        let Some((symbols, image, token)) = self.symbols_of(method) else {
            return Vec::new();
        };
        let name = &self.types.method(method).name;
        let mut excerpts = Vec::new();
        for document in symbols.documents_of(image, token) {
            let file: Arc<str> = document.path.to_string_lossy().into();
            for run in runs(statements, &file) {
                let run = with_surroundings(run, &document.lines, name);
                let lines = document.lines.get(*run.start() as usize - 1..*run.end() as usize);
                excerpts.extend(lines.map(|lines| Excerpt {
                    file: file.clone(),
                    first_line: *run.start(),
                    lines: lines.iter().map(|it| untabbed(it)).collect(),
                    inlinee: None,
                }));
            }
        }
        excerpts
    }
}

fn untabbed(line: &str) -> String {
    line.trim_end().replace('\t', "    ")
}

/// Leaves out the lines that are there already, as a local function's are in its method's.
fn add_all(all: &mut Vec<Excerpt>, more: impl IntoIterator<Item = Excerpt>) {
    for mut excerpt in more {
        let file = excerpt.file.clone();
        let is_new = |line: u32| {
            let has = |it: &Excerpt| {
                (it.first_line..it.first_line + it.lines.len() as u32).contains(&line)
            };
            !all.iter().any(|it| it.file == file && has(it))
        };
        let numbers = (excerpt.first_line..).take(excerpt.lines.len());
        let known = numbers.clone().take_while(|&it| !is_new(it)).count();
        let new = numbers.skip(known).take_while(|&it| is_new(it)).count();
        excerpt.first_line += known as u32;
        excerpt.lines = excerpt.lines.drain(known..known + new).collect();
        all.extend((new > 0).then_some(excerpt));
    }
}

/// The runs of lines that a file's statements take.
fn runs(statements: &[SourceLine], file: &str) -> Vec<RangeInclusive<u32>> {
    let extent = |it: &SourceLine| {
        let (_, first) = it.place.as_ref().filter(|(own, _)| **own == *file)?;
        Some((*first, it.last_line.max(*first)))
    };
    let mut extents: Vec<_> = statements.iter().filter_map(extent).collect();
    extents.sort_unstable();
    let mut runs: Vec<RangeInclusive<u32>> = Vec::new();
    for (first, last) in extents {
        match runs.last_mut() {
            Some(run) if first <= run.end().saturating_add(LONGEST_GAP) => {
                *run = *run.start()..=last.max(*run.end());
            }
            _ => runs.push(first..=last),
        }
    }
    runs
}

/// A release build has no statement for a method's signature or for its braces.
fn with_surroundings(
    run: RangeInclusive<u32>,
    lines: &[String],
    name: &str,
) -> RangeInclusive<u32> {
    let line = |number: u32| lines.get(number as usize - 1).map(String::as_str);
    let indent = |text: &str| text.len() - text.trim_start().len();
    let has_name =
        |text: &str| ["(", "<", " ("].iter().any(|it| text.contains(&[name, it].concat()));
    // A line that ends a statement or a block is another member's, unless the run starts on it.
    let is_own = |&number: &u32| {
        number == *run.start()
            || line(number).is_some_and(|it| !it.trim_end().ends_with([';', '}']))
    };
    let above = (run.start().saturating_sub(SIGNATURE_REACH).max(1)..=*run.start()).rev();
    let signatures = above.take_while(is_own).filter(|&it| line(it).is_some_and(has_name));
    let first = signatures.last().unwrap_or(*run.start());

    let margin = line(first).map_or(0, indent);
    let closes =
        |&number: &u32| line(number).is_some_and(|it| it.trim() == "}" && indent(it) >= margin);
    let last = (run.end().saturating_add(1)..u32::MAX).take_while(closes).last();
    first..=last.unwrap_or(*run.end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_takes_in_its_signature_and_braces_but_no_other_member() {
        let text = "class C\n{\n  int A() => Sum(1);\n  int Sum(int n)\n  {\n    if (n > 0)\n    {\n      n++;\n    }\n  }\n}";
        let lines: Vec<_> = text.lines().map(String::from).collect();
        assert_eq!(with_surroundings(6..=8, &lines, "Sum"), 4..=10);
        assert_eq!(with_surroundings(3..=3, &lines, "A"), 3..=3);
        assert_eq!(with_surroundings(40..=41, &lines, "A"), 40..=41);
    }
}
