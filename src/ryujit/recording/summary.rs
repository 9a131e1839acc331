//! Where a recording's time went.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::format::{Process, Run, Version};

pub(crate) struct Hotspot<'a> {
    pub name: &'a str,
    /// Of the version with most samples. `None` if it has no listing in the recording.
    pub tier: Option<&'a str>,
    /// In all its versions.
    pub samples: u64,
    pub seconds: f64,
}

impl Version {
    pub fn name(&self) -> &str {
        self.title.rsplit_once(" (").map_or(&self.title, |it| it.0)
    }

    pub fn tier(&self) -> &str {
        self.title.rsplit_once(" (").map_or("", |it| it.1.trim_end_matches(')'))
    }

    pub fn sample_count(&self) -> u64 {
        self.samples.iter().map(|it| u64::from(it.1)).sum()
    }
}

impl Process {
    pub fn sample_count(&self) -> u64 {
        let elsewhere = self.elsewhere.iter().map(|it| it.samples);
        self.versions
            .iter()
            .map(Version::sample_count)
            .chain(elsewhere)
            .fold(0, u64::saturating_add)
    }
}

impl Run {
    pub fn sample_count(&self) -> u64 {
        self.processes.iter().map(Process::sample_count).fold(0, u64::saturating_add)
    }

    /// Hottest first.
    pub fn hotspots(&self) -> Vec<Hotspot<'_>> {
        let mut parts = Vec::new();
        for process in &self.processes {
            let Some(sampling) = &process.sampling else { continue };
            let part = |name, tier, samples| Hotspot {
                name,
                tier,
                samples,
                seconds: samples as f64 / f64::from(sampling.hertz),
            };
            let versions = process.versions.iter();
            parts.extend(versions.map(|it| part(it.name(), Some(it.tier()), it.sample_count())));
            parts.extend(process.elsewhere.iter().map(|it| part(&it.name, None, it.samples)));
        }
        parts.retain(|it| it.samples > 0);
        parts.sort_by_key(|it| Reverse(it.samples));
        let mut by_name = FxHashMap::<&str, Hotspot>::default();
        for part in parts {
            let whole =
                by_name.entry(part.name).or_insert(Hotspot { samples: 0, seconds: 0.0, ..part });
            whole.samples += part.samples;
            whole.seconds += part.seconds;
        }
        let mut all: Vec<_> = by_name.into_values().collect();
        all.sort_by_key(|it| (Reverse(it.samples), it.name));
        all
    }
}
