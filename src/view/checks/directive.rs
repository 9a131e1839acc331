//! The part of a check before its colon: which target it is for, and where it must match.

use super::pattern::Pattern;
use crate::diagnostic::{Diagnostic, likely_word};
use crate::target::{System, Target};

const PREFIXES: [(&str, Option<Target>); 3] =
    [("CHECK", None), ("X64", Some(Target::X64)), ("ARM64", Some(Target::Arm64))];

const SYSTEMS: [(&str, System); 3] =
    [("-LINUX", System::Linux), ("-WINDOWS", System::Windows), ("-OSX", System::MacOs)];

/// Each suffix with its kind, and whether it must match a whole line.
const SUFFIXES: [(&str, Kind, bool); 7] = [
    ("", Kind::Later, false),
    ("-NEXT", Kind::NextLine, false),
    ("-SAME", Kind::SameLine, false),
    ("-NOT", Kind::Not, false),
    ("-DAG", Kind::AnyOrder, false),
    ("-FULL-LINE", Kind::Later, true),
    ("-FULL-LINE-NEXT", Kind::NextLine, true),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Later,
    NextLine,
    SameLine,
    Not,
    AnyOrder,
}

pub(crate) struct Check {
    pub(super) kind: Kind,
    pub(super) pattern: Pattern,
    /// `None` for every target.
    target: Option<Target>,
    /// `None` for every system.
    system: Option<System>,
}

/// The target, the suffixes and the pattern.
fn split(comment: &str) -> Option<(Option<Target>, &str, &str)> {
    let (head, pattern) = comment.trim_start().split_once(':')?;
    let (target, suffixes) =
        PREFIXES.iter().find_map(|&(prefix, target)| Some((target, head.strip_prefix(prefix)?)))?;
    let is_suffix = suffixes.starts_with('-') && !suffixes.contains(char::is_whitespace);
    (suffixes.is_empty() || is_suffix).then_some((target, suffixes, pattern))
}

/// Whether a comment, without its slashes, is meant as a check, well-formed or not.
pub(crate) fn is_check(comment: &str) -> bool {
    split(comment).is_some()
}

impl Check {
    pub fn parse(comment: &str) -> Result<Check, Box<Diagnostic>> {
        let (target, suffixes, pattern) =
            split(comment).ok_or_else(|| Diagnostic::error("not a check"))?;
        let named = SYSTEMS
            .iter()
            .find_map(|&(name, system)| Some((suffixes.strip_prefix(name)?, Some(system))));
        let (suffix, system) = named.unwrap_or((suffixes, None));
        let Some(&(_, kind, is_full_line)) = SUFFIXES.iter().find(|known| known.0 == suffix) else {
            let known = SUFFIXES[1..].iter().map(|known| known.0);
            let likely = if suffix == "-NEXT-FULL-LINE" {
                Some("-FULL-LINE-NEXT")
            } else {
                likely_word(suffix, known.clone())
            };
            let note = likely.map_or_else(
                || format!("the suffixes are {}", known.collect::<Vec<_>>().join(", ")),
                |likely| format!("did you mean `{likely}`?"),
            );
            return Err(Diagnostic::error(format!("a check has no suffix `{suffix}`"))
                .with_note(note)
                .into());
        };
        let pattern = Pattern::parse(pattern, is_full_line)
            .map_err(|error| Diagnostic::error(error.to_string()))?;
        Ok(Check { kind, pattern, target, system })
    }

    pub fn applies_to(&self, target: Target, system: System) -> bool {
        self.system.is_none_or(|own| own == system) && self.target.is_none_or(|own| own == target)
    }
}
