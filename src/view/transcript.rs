//! Text that holds listings, printed again with comments.

use super::text::Page;
use crate::listing::CommentLevel;
use crate::ryujit::Found;

const MIN_COMMENT_COLUMN: usize = 40;
const MAX_COMMENT_COLUMN: usize = 78;

/// Every line of `text`, with comments after and under the instructions that were found in it.
pub(crate) fn annotated(text: &str, found: &[Found], level: CommentLevel) -> String {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let code = |line: usize| lines[line].trim_end_matches(['\r', '\n']);
    let mut page = Page::new(level);
    let mut copied = 0;
    for Found { listing, positions, .. } in found {
        let widths = positions.iter().map(|it| code(it.line).trim_end().len() + 2);
        let column =
            widths.filter(|&it| it <= MAX_COMMENT_COLUMN).fold(MIN_COMMENT_COLUMN, usize::max);
        for (instruction, position) in listing.instructions.iter().zip(positions) {
            if instruction.comments.is_empty() && instruction.reading.is_none()
                || level == CommentLevel::Off
            {
                continue;
            }
            let end = position.line + usize::from(position.shares_line);
            lines[copied..end].iter().for_each(|line| page.verbatim(line));
            let spaced = if position.shares_line {
                format!(";   {:8} {}", instruction.asm.mnemonic, instruction.spelling)
            } else {
                code(position.line).replace('\t', " ")
            };
            page.end_line();
            let marker = listing.target().comment_marker();
            page.commented(
                &spaced,
                instruction.reading.as_ref(),
                &instruction.comments,
                marker,
                column,
            );
            copied = position.line + 1;
        }
    }
    lines[copied..].iter().for_each(|line| page.verbatim(line));
    page.into_text()
}
