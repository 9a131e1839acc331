//! The several compilations of one method, and choosing among them.

use std::sync::Arc;

use super::Project;
use crate::listing::{Compiler, Listing, MethodKey, Stage, Tier};
use crate::target::Platform;

/// What tells one compilation from every other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Version {
    /// Its name and signature.
    pub method: Arc<str>,
    pub compiler: Compiler,
    /// `None` if its listing does not say.
    pub tier: Option<Tier>,
    pub platform: Platform,
    /// Among its method's compilations, from 1.
    pub place: u32,
}

impl Version {
    pub(super) fn of(listing: &Listing, place: u32) -> Version {
        Version {
            method: listing.name.as_str().into(),
            compiler: listing.compiler,
            tier: listing.tier.clone(),
            platform: listing.platform,
            place,
        }
    }

    pub fn tier_title(&self) -> Option<&str> {
        self.tier.as_ref().map(|it| &*it.title)
    }
}

/// What is known of a key's code without making its listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Versions {
    pub own: Version,
    /// In bytes, if the listing says.
    pub size: Option<u32>,
    /// The chosen versions of its method, in the order that they were compiled in.
    pub all: Arc<[MethodKey]>,
    /// Whether a list of methods has a row for it. In a recording the hottest chosen version, or
    /// else the last, stands for all.
    pub is_leading: bool,
    /// In a recording with samples.
    pub time: Option<Time>,
}

/// In samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Time {
    /// In all of the method's versions.
    pub of_method: u64,
    pub of_recording: u64,
}

/// Which of a method's versions to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TierChoice {
    Tier0,
    Instrumented,
    Osr,
    Tier1,
    Last,
    All,
}

impl TierChoice {
    /// Any tier may be a method's last.
    pub fn admits(self, tier: Option<&Tier>) -> bool {
        let is_plain = |stage| tier.is_some_and(|it| it.stage == stage && !it.is_instrumented);
        match self {
            TierChoice::Tier0 => is_plain(Stage::Tier0),
            TierChoice::Instrumented => tier.is_some_and(|it| it.is_instrumented),
            TierChoice::Osr => tier.is_some_and(|it| it.stage == Stage::Osr),
            TierChoice::Tier1 => is_plain(Stage::Tier1),
            TierChoice::Last | TierChoice::All => true,
        }
    }
}

impl Project {
    /// `None` if the code is compiled on request, and so has no versions but what options make.
    pub(crate) fn versions(&self, key: MethodKey) -> Option<&Versions> {
        self.listings().map(|it| it.versions(key))
    }
}
