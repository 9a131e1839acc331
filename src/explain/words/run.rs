//! What a run showed: counts, samples of classes, and heat.

use std::fmt;

use crate::listing::{Heat, IlLine, Listing, Share, Site};

/// More classes than this at one call are summed.
const MAX_SEEN: usize = 4;

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} samples", self.part, self.whole)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = &self.seen[..self.seen.len().min(MAX_SEEN)];
        let mut parts: Vec<_> =
            named.iter().map(|(name, count)| format!("{name} ×{count}")).collect();
        let others = named.iter().fold(self.samples, |left, it| left.saturating_sub(it.1));
        parts.extend((others > 0).then(|| format!("others ×{others}")));
        write!(f, "seen in {} samples: {}", self.samples, parts.join(", "))
    }
}

fn runs(count: u64) -> String {
    match count {
        0 => "never ran".into(),
        1 => "ran once".into(),
        _ => format!("ran {} times", grouped(count)),
    }
}

fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

impl Heat {
    /// Of the version's samples, in at most four columns. Empty for none.
    pub(crate) fn percent(&self, samples: u64) -> String {
        match samples as f64 * 100.0 / self.sum as f64 {
            _ if samples == 0 => String::new(),
            ..1.0 => "<1%".into(),
            percent => format!("{percent:.0}%"),
        }
    }
}

impl Listing {
    /// For the header.
    pub(crate) fn run_notices(&self) -> Vec<String> {
        let mut notices = Vec::new();
        if let Some(heat) = self.heat() {
            notices.push(match heat.sum {
                0 => "no samples fell in this version".into(),
                sum => format!(
                    "{} of the recording's {} samples; a sample may belong to the instruction before",
                    grouped(sum),
                    grouped(heat.total)
                ),
            });
        }
        if self.run.as_ref().is_some_and(|it| !it.counts.is_empty() || !it.sites.is_empty()) {
            notices.push("the profile is of the time that the method ran instrumented".into());
        }
        if let Some(reason) = self.run.as_ref().and_then(|it| it.why_not_hot.as_ref()) {
            notices.push(format!("it did not reach Tier-1: {reason}"));
            notices
                .push("that takes 30 to 60 calls that are not inlined, and time to compile".into());
        }
        notices
    }

    /// What the profile says of one IL instruction of the method's own.
    fn profile_at(&self, offset: u32) -> Vec<String> {
        let Some(run) = &self.run else { return Vec::new() };
        let block = run.counts.binary_search_by_key(&offset, |it| it.0).ok();
        let count = block.and_then(|it| run.counts[it].1);
        let sites = run.sites.iter().filter(|it| it.inlinee.is_none() && it.il_offset == offset);
        count.map(runs).into_iter().chain(sites.map(Site::to_string)).collect()
    }

    /// Puts it above the instructions that it is about.
    pub(crate) fn add_profile_to_il(&mut self) {
        let mut lines = Vec::new();
        for line in std::mem::take(&mut self.il) {
            if let Some(offset) = line.instruction.as_ref().map(|it| it.offset) {
                let heading = |text| IlLine {
                    depth: line.depth,
                    text: format!("// {text}"),
                    is_heading: true,
                    instruction: None,
                };
                lines.extend(self.profile_at(offset).into_iter().map(heading));
            }
            lines.push(line);
        }
        self.il = lines;
    }

    /// What the profile says of a line of the method's own source: its busiest block, and its calls.
    pub(crate) fn profile_of_line(&self, file: &str, line: u32) -> Option<String> {
        let run = self.run.as_ref()?;
        let is_here =
            |offset| self.source_at(offset).is_some_and(|it| (&*it.0, it.1) == (file, line));
        let statements = self.sources.iter().map(|it| it.il_offset).filter(|&it| is_here(it));
        let most = statements.filter_map(|it| run.count_at(it)).max();
        let sites = run.sites.iter().filter(|it| it.inlinee.is_none() && is_here(it.il_offset));
        let parts: Vec<_> = most.map(runs).into_iter().chain(sites.map(Site::to_string)).collect();
        (!parts.is_empty()).then(|| parts.join("; "))
    }
}
