//! What `diff` prints: text, JSON, or Markdown for a pull request.

use std::io::{self, Write};

use serde::Serialize;

use super::{Hunk, LineKind};
use crate::listing::Listing;
use crate::printable::{printable, printable_json};
use crate::view::JSON_SCHEMA;
use crate::view::markdown::{block, code_span};

#[derive(Default, Serialize)]
pub(crate) struct Report {
    changed: usize,
    added: usize,
    removed: usize,
    same: usize,
    old_size: i64,
    new_size: i64,
    /// Those that differ.
    methods: Vec<Change>,
}

/// A method, as one input or both have it.
#[derive(Serialize)]
pub(crate) struct Change {
    pub name: String,
    /// Whether its name alone does not tell which version it is.
    #[serde(skip)]
    pub has_versions: bool,
    pub old: Option<Side>,
    pub new: Option<Side>,
    pub hunks: Vec<Hunk>,
}

#[derive(Serialize)]
pub(crate) struct Side {
    tier: Option<String>,
    size: Option<u32>,
}

impl Side {
    pub fn of(listing: &Listing) -> Side {
        Side { tier: listing.tier.as_ref().map(|it| it.title.to_string()), size: listing.size }
    }
}

impl Change {
    /// `None` for a side that lacks the method.
    fn sizes(&self) -> [Option<i64>; 2] {
        [&self.old, &self.new].map(|side| side.as_ref().map(|it| it.size.map_or(0, i64::from)))
    }

    fn growth(&self) -> i64 {
        let [old, new] = self.sizes();
        new.unwrap_or(0) - old.unwrap_or(0)
    }

    fn size_columns(&self) -> [String; 2] {
        self.sizes().map(|size| size.map_or("-".into(), |it| it.to_string()))
    }

    fn title(&self, side: Option<&Side>) -> String {
        let side = side.or(self.new.as_ref()).or(self.old.as_ref());
        match side.and_then(|it| it.tier.as_ref()).filter(|_| self.has_versions) {
            Some(tier) => printable(&format!("{} ({tier})", self.name)).into_owned(),
            None => printable(&self.name).into_owned(),
        }
    }

    fn unified(&self) -> String {
        let mut text = String::new();
        for hunk in &self.hunks {
            let mut heading = format!("@@ line {} @@", hunk.line);
            if let Some(source) = &hunk.source {
                let file = source.file.rsplit(['/', '\\']).next().unwrap_or_default();
                heading += &format!(" {file}:{}", source.line);
                heading.extend(source.text.iter().flat_map(|text| [": ", text]));
            }
            text.extend([&printable(&heading), "\n"]);
            for line in &hunk.lines {
                let sign = match line.kind {
                    LineKind::Same => " ",
                    LineKind::Removed => "-",
                    LineKind::Added => "+",
                };
                text.extend([sign, &printable(&line.text), "\n"]);
            }
        }
        text
    }
}

impl Report {
    pub fn add(&mut self, change: Change) {
        let [old, new] = change.sizes();
        self.old_size += old.unwrap_or(0);
        self.new_size += new.unwrap_or(0);
        match (old, new) {
            (None, _) => self.added += 1,
            (_, None) => self.removed += 1,
            _ if change.hunks.is_empty() => return self.same += 1,
            _ => self.changed += 1,
        }
        self.methods.push(change);
    }

    pub fn has_differences(&self) -> bool {
        !self.methods.is_empty()
    }

    pub fn keep_only_sizes(&mut self) {
        self.methods.iter_mut().for_each(|it| it.hunks.clear());
    }

    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        for change in self.with_hunks() {
            writeln!(out, "--- {}", change.title(change.old.as_ref()))?;
            writeln!(out, "+++ {}\n{}", change.title(None), change.unified())?;
        }
        if self.has_differences() {
            writeln!(out, "{:>7} {:>7} {:>7}  method", "old", "new", "bytes")?;
        }
        for change in self.by_growth() {
            let [old, new] = change.size_columns();
            writeln!(out, "{old:>7} {new:>7} {:>+7}  {}", change.growth(), change.title(None))?;
        }
        writeln!(out, "{}", self.summary())
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Document<'a> {
            schema: u32,
            #[serde(flatten)]
            report: &'a Report,
        }
        let json = serde_json::to_string_pretty(&Document { schema: JSON_SCHEMA, report: self })?;
        writeln!(out, "{}", printable_json(json))
    }

    /// All that comes from the input is inside a code span or a fence, where nothing is markup.
    pub fn write_markdown(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "**{}**", self.summary())?;
        if self.has_differences() {
            writeln!(out, "\n| Old | New | Bytes | Method |\n|--:|--:|--:|---|")?;
        }
        for change in self.by_growth() {
            let [old, new] = change.size_columns();
            // A bar ends a cell even inside a span, and renderers disagree on `\\|`.
            let name = change.title(None).replace(r"\|", r"\u{5c}|").replace('|', r"\|");
            writeln!(out, "| {old} | {new} | {:+} | {} |", change.growth(), code_span(&name))?;
        }
        for change in self.with_hunks() {
            let title = code_span(&change.title(None));
            write!(out, "\n### {title}\n\n{}", block("diff", &change.unified()))?;
        }
        Ok(())
    }

    fn with_hunks(&self) -> impl Iterator<Item = &Change> {
        self.methods.iter().filter(|it| !it.hunks.is_empty())
    }

    fn by_growth(&self) -> Vec<&Change> {
        let mut changes: Vec<_> = self.methods.iter().collect();
        changes.sort_by_key(|it| -it.growth());
        changes
    }

    fn summary(&self) -> String {
        let Report { changed, added, removed, same, old_size, new_size, .. } = self;
        format!(
            "{changed} changed, {added} added, {removed} removed, {same} the same; \
            {old_size} -> {new_size} bytes ({:+})",
            new_size - old_size
        )
    }
}
