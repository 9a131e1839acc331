//! Compares the machine code of two listings, leaving out what changes from run to run: addresses
//! and the numbers of labels.

use std::fmt::Write;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use similar::{Algorithm, ChangeTag};

use crate::listing::{Comment, CommentKind, Compiler, GroupId, Instruction, Listing};
use crate::printable::printable;

const CONTEXT: usize = 3;
/// After this long the comparison settles for a coarser answer.
const PATIENCE: Duration = Duration::from_secs(1);
const ADDRESS: &str = "<address>";

impl Listing {
    /// The lines that differ, with a few around them. `None` if the code is the same.
    pub(crate) fn difference(&self, new: &Listing) -> Option<String> {
        // With the IL, a comment says what an address stands for, and that must be the same.
        let by_meaning = !self.il.is_empty() && !new.il.is_empty() && self.compiler == new.compiler;
        let sides = |numbered| [self, new].map(|it| it.comparable(by_meaning, numbered));
        // One more label would renumber all the rest, so numbers are used only as a last resort.
        let [old, new] = [false, true].into_iter().map(sides).find(|[old, new]| old != new)?;
        let deadline = Some(Instant::now() + PATIENCE);
        let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
        let mut text = String::new();
        for hunk in similar::group_diff_ops(steps, CONTEXT) {
            writeln!(text, "@@ line {} @@", hunk[0].new_range().start + 1).ok();
            for change in hunk.iter().flat_map(|step| step.iter_changes(&old, &new)) {
                let sign = match change.tag() {
                    ChangeTag::Equal => ' ',
                    ChangeTag::Delete => '-',
                    ChangeTag::Insert => '+',
                };
                writeln!(text, "{sign}{}", printable(&change.value())).ok();
            }
        }
        Some(text)
    }

    fn comparable(&self, by_meaning: bool, numbered: bool) -> Vec<String> {
        let mut targets: Vec<_> =
            self.instructions.iter().flat_map(|it| &it.targets).copied().collect();
        targets.sort_unstable();
        targets.dedup();
        let name = |rank: usize| if numbered { format!("L{}", rank + 1) } else { "L".into() };
        let label = |id: &GroupId| self.groups.get(id.0 as usize).map_or("", |it| &it.label);
        let names: FxHashMap<_, _> =
            targets.iter().enumerate().map(|(rank, id)| (label(id), name(rank))).collect();
        let plain = |text: &str, masks: bool| {
            let is_boundary = |it: char| !it.is_ascii_alphanumeric() && it != '_';
            let pieces = text.split_inclusive(is_boundary).map(|piece| {
                let word = piece.trim_end_matches(is_boundary);
                let shown = match word {
                    _ if word.starts_with("G_M") => names.get(word).map_or("L", String::as_str),
                    _ if masks && word.starts_with("0x") && word.len() > 6 => ADDRESS,
                    _ => word,
                };
                format!("{shown}{}", &piece[word.len()..])
            });
            pieces
                .collect::<String>()
                .replace("SHORT ", "")
                .replace(&format!("reloc {ADDRESS}"), "reloc")
        };

        let (mut lines, mut pending) = (Vec::new(), targets.iter().enumerate().peekable());
        let mut is_in_address = false;
        for (at, it) in self.instructions.iter().enumerate() {
            while let Some((rank, _)) = pending.next_if(|&(_, &id)| id <= it.group) {
                lines.push(format!("{}:", name(rank)));
            }
            is_in_address &= it.asm.mnemonic == "movk";
            if is_in_address || it.asm.mnemonic == "align" {
                continue;
            }
            let meaning = it.comments.iter().find(|it| names_address(it)).map(Comment::text);
            let value = constant(&self.instructions[at..]);
            let is_address = it.spelling.contains("reloc")
                || value.is_some_and(|value| {
                    meaning.is_some() && value > 0xFFFF
                        || self.compiler == Compiler::RyuJit && looks_like_address(value)
                });
            let mut line = match it
                .spelling
                .split_once(',')
                .filter(|_| is_address && it.asm.mnemonic == "movz")
            {
                Some((register, _)) => {
                    is_in_address = true;
                    format!("    {:8} {register}, {ADDRESS}", "mov")
                }
                None => format!("    {:8} {}", it.asm.mnemonic, plain(&it.spelling, is_address)),
            };
            if let Some(meaning) = meaning.filter(|_| by_meaning && is_address) {
                write!(line, "  ; {}", meaning.lines().next().unwrap_or_default()).ok();
            }
            lines.push(line.trim_end().to_owned());
        }
        // A jump table's numbers follow from its labels.
        let data = self
            .data
            .lines
            .iter()
            .map(|line| plain(line.find("G_M").map_or(line.trim(), |at| &line[at..]), false));
        lines.extend(data.map(|line| format!("    {line}")));
        lines.extend(self.error.iter().map(|error| format!("no code: {error}")));
        lines
    }
}

fn names_address(comment: &Comment) -> bool {
    use crate::listing::comment::{CallNote, EpilogStep, PrologStep};
    use CommentKind::*;
    matches!(comment.kind(), Handle | String | Static | Pinvoke)
        || matches!(
            comment,
            Comment::Call(CallNote::CodeFor { .. } | CallNote::InterfaceCell { .. })
                | Comment::Prolog(PrologStep::LoadGsCookie | PrologStep::StoreGsCookie)
                | Comment::Epilog(EpilogStep::LoadGsCookie | EpilogStep::CheckGsCookie)
        )
}

/// The largest hexadecimal number in the first instruction, with any parts that `movk` adds to it.
fn constant(code: &[Instruction]) -> Option<u64> {
    let value = |it: &Instruction| {
        let words = it.spelling.split(|it: char| !it.is_ascii_alphanumeric());
        let hex =
            words.filter_map(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok()).max();
        let number =
            hex.or_else(|| it.spelling.split('#').nth(1)?.split(' ').next()?.parse().ok())?;
        number.checked_shl(
            it.spelling
                .split_once("LSL #")
                .and_then(|(_, bits)| bits.get(..2)?.parse().ok())
                .unwrap_or(0),
        )
    };
    let parts = code[1..]
        .iter()
        .take_while(|it| code[0].asm.mnemonic == "movz" && it.asm.mnemonic == "movk");
    Some(parts.filter_map(value).fold(value(&code[0])?, |whole, part| whole | part))
}

/// In the range where systems map memory, and not the regular pattern of a mask or of packed text.
fn looks_like_address(value: u64) -> bool {
    let digits = (0..12).fold(0u16, |seen, place| seen | 1 << (value >> (4 * place) & 0xF));
    let is_text = value & 0xFF00_FF00_FF00 == 0;
    value == 0xD1FF_AB1E
        || (1 << 32..1 << 48).contains(&value) && digits.count_ones() > 3 && !is_text
}
