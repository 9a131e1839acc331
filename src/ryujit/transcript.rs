//! Text that holds RyuJIT listings, explained: as the same text with comments, or as listings.

use rustc_hash::FxHashMap;

use super::annotate::{self, Notes};
use super::parse::{self, Isa, Method};
use crate::diagnostic::{Diagnostic, Location, Severity};
use crate::listing::{
    CommentLevel, Compiler, Group, GroupId, Instruction, Listing, Opt, Page, Target,
};

const MIN_COMMENT_COLUMN: usize = 40;
const MAX_COMMENT_COLUMN: usize = 78;

pub(crate) struct Transcript<'a> {
    text: &'a str,
    methods: Vec<(Method, Notes)>,
}

impl<'a> Transcript<'a> {
    pub fn read(text: &'a str) -> Self {
        let explained = parse::methods(text).into_iter().map(|method| {
            let notes = annotate::explain(&method);
            (method, notes)
        });
        Transcript { text, methods: explained.collect() }
    }

    /// Whether text that might be IL is a listing instead.
    pub fn is_listing(text: &str) -> bool {
        let starts = |prefix| text.lines().any(|line| line.starts_with(prefix));
        (starts("; Assembly listing for method") || starts("G_M")) && !text.contains(".method")
    }

    pub fn is_empty(&self) -> bool {
        self.methods.is_empty()
    }

    /// One for each run of methods whose lines are mixed.
    pub fn warnings(&self, file: &std::path::Path) -> Vec<Diagnostic> {
        let runs = self.methods.chunk_by(|a, b| a.0.is_interleaved == b.0.is_interleaved);
        let mixed = runs.map(|run| &run[0].0).filter(|first| first.is_interleaved);
        let warn = |first: &Method| {
            Diagnostic {
            location: Some(Location { file: file.into(), line: first.line as u32 + 1, column: 1 }),
            ..Diagnostic::new(Severity::Warning, "the listings from here are interleaved, so they are left unexplained")
                .with_note("two threads compiled at once; narrow DOTNET_JitDisasm, or set DOTNET_TieredCompilation=0")
        }
        };
        mixed.map(warn).collect()
    }

    /// Every line of the text, with comments after and under the instructions.
    pub fn to_text(&self, level: CommentLevel) -> String {
        let lines: Vec<_> = self.text.split_inclusive('\n').collect();
        let mut page = Page::new(level);
        let mut copied = 0;
        for (method, notes) in &self.methods {
            let code = |at: &parse::Instruction| lines[at.line].trim_end_matches(['\r', '\n']);
            let widths = method.code.iter().map(|it| code(it).trim_end().len() + 2);
            let column =
                widths.filter(|&it| it <= MAX_COMMENT_COLUMN).fold(MIN_COMMENT_COLUMN, usize::max);
            for (instruction, comments) in method.code.iter().zip(notes) {
                if !comments.is_empty() && level != CommentLevel::Off {
                    let end = instruction.line + usize::from(instruction.shares_line);
                    lines[copied..end].iter().for_each(|line| page.verbatim(line));
                    let spaced = match instruction.shares_line {
                        true => format!(";   {:8} {}", instruction.mnemonic, instruction.text),
                        false => code(instruction).replace('\t', " "),
                    };
                    page.end_line();
                    page.commented(&spaced, comments, target(method).comment_marker(), column);
                    copied = instruction.line + 1;
                }
            }
        }
        lines[copied..].iter().for_each(|line| page.verbatim(line));
        page.into_text()
    }

    pub fn into_listings(self) -> impl Iterator<Item = Listing> {
        self.methods.into_iter().map(|(method, notes)| listing(&method, notes))
    }
}

fn target(method: &Method) -> Target {
    if method.isa == Isa::Arm64 { Target::Arm64 } else { Target::X64 }
}

/// A listing with machine code only.
pub(super) fn listing(method: &Method, notes: Notes) -> Listing {
    let target = target(method);
    let ids: FxHashMap<_, _> =
        (0..).zip(&method.groups).map(|(id, it)| (it.number, GroupId(id))).collect();
    let cases = method.switch_cases();
    let instructions = method.code.iter().zip(notes).map(|(it, comments)| {
        let is_switch = it.is_jump() && it.register(0).is_some() && it.is(&["jmp", "br"]);
        let labels = if is_switch { cases.clone() } else { it.label().into_iter().collect() };
        let mut bytes = it.bytes.clone();
        if target == Target::Arm64 {
            bytes.chunks_mut(4).for_each(<[u8]>::reverse);
        }
        Instruction {
            offset: it.offset,
            bytes,
            mnemonic: it.mnemonic.clone(),
            operands: match it.remark.as_str() {
                "" => it.text.clone(),
                remark => format!("{} {} {remark}", it.text, target.comment_marker()),
            },
            group: GroupId(it.group as u32),
            comments,
            targets: labels.iter().filter_map(|&number| ids.get(&Some(number)).copied()).collect(),
            ..Instruction::default()
        }
    });
    let groups = method.groups.iter().map(|it| Group {
        name: it.number.map_or("code".into(), |number| format!("IG{number:02}")),
        label: if it.number.is_some() { it.label.clone() } else { "code".into() },
        offset: it.offset,
    });
    let mut header = method.header.clone();
    if method.is_interleaved {
        header.push(
            "another thread's listing is mixed with this one, so it is left unexplained".into(),
        );
    }
    Listing {
        name: match method.name.as_str() {
            "" => format!("fragment at line {}", method.line + 1),
            name => name.into(),
        },
        compiler: Compiler::RyuJit,
        target,
        foreign_target: (method.isa == Isa::X86).then_some("x86"),
        opt: if method.is_unoptimised() { Opt::Min } else { Opt::Full },
        header,
        groups: groups.collect(),
        instructions: instructions.collect(),
        data: method.data.clone(),
        footer: method.footer.clone(),
        ..Listing::default()
    }
}

impl Method {
    pub(super) fn is_unoptimised(&self) -> bool {
        ["Tier0", "MinOpts"].iter().any(|it| self.tier().contains(it))
            || ["Tier-0", "MinOpts code", "with minopt", "debuggable code"]
                .iter()
                .any(|it| self.header_says(it))
    }

    /// The groups that the jump tables lead to.
    pub(super) fn switch_cases(&self) -> Vec<u32> {
        let mut cases: Vec<_> = self
            .data
            .iter()
            .filter_map(|line| line.split_whitespace().find_map(parse::label))
            .collect();
        cases.sort_unstable();
        cases.dedup();
        cases
    }
}
