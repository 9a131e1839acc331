//! Real listings. The dialects are tested through the binary.

use std::path::{Path, PathBuf};

use super::listings_in;
use crate::asm::Operand;

fn listings_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(listings_under(&path));
        } else if path.extension().is_some_and(|it| it == "asm") {
            files.push(path);
        }
    }
    files
}

/// By layout alone: indented by spaces, and neither a remark nor data.
fn is_instruction(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or(";");
    line.starts_with("       ")
        && !first.starts_with(';')
        && !["db", "dw", "dd", "dq"].contains(&first)
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn no_real_instruction_is_lost_and_every_operand_is_typed() {
    let shared = PathBuf::from(std::env::var_os("JITVIEW_SHARED").expect("JITVIEW_SHARED is set"));
    let files = ["listings", "platform-listings"].map(|it| listings_under(&shared.join(it)));
    assert!(files.iter().all(|it| !it.is_empty()));
    let mut faults = Vec::new();
    let mut count = 0;
    for file in files.concat() {
        let text = std::fs::read_to_string(&file).unwrap();
        let lines: Vec<_> = text.lines().collect();
        let is_mixed = file.file_name().unwrap().to_string_lossy().contains("mixed");
        let mut is_kept = vec![false; lines.len()];
        let mut fault = |what: &str, line: usize| {
            faults.push(format!("{}:{}: {what}: {}", file.display(), line + 1, lines[line]));
        };
        for found in listings_in(&text) {
            for (it, position) in found.listing.instructions.iter().zip(&found.positions) {
                count += 1;
                is_kept[position.line] = true;
                if !is_mixed && found.doubt.is_none() && it.asm.operands.contains(&Operand::Unknown)
                {
                    fault("not typed", position.line);
                }
            }
        }
        for (number, line) in lines.iter().enumerate() {
            // Mixing leaves shreds of lines, so there only a line that starts well counts.
            let starts_well = line.get(7..).is_some_and(|it| it.starts_with(char::is_lowercase))
                && line.split_whitespace().next().unwrap().chars().all(char::is_alphanumeric)
                && !line.contains(';');
            if is_instruction(line) && (starts_well || !is_mixed) && !is_kept[number] {
                fault("lost", number);
            }
        }
    }
    println!("{count} instructions");
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(40)].join("\n")
    );
}

#[test]
fn a_listing_from_a_web_page_may_have_non_breaking_spaces() {
    let text = include_str!("../../../tests/golden/real/real-frames.asm");
    let read = |text: &str| -> Vec<_> {
        let listings = listings_in(text).into_iter().map(|it| it.listing);
        listings.map(|it| (it.name, it.size, it.instructions.len())).collect()
    };
    assert!(!read(text).is_empty());
    assert_eq!(read(&text.replace(' ', "\u{A0}")), read(text));
}
