//! Any bytes as what a runtime sends or keeps. Each function panics only for a bug in a reader.

use super::{homes, inlinees, profile, trace};
use crate::dotnet::Release;
use crate::listing::Target;

const RELEASES: [Release; 2] = [Release::Net8, Release::Net10];

pub(crate) fn events(bytes: &[u8]) {
    let release = Some(RELEASES[bytes.len() % 2]);
    let whole = trace::read(bytes, release).compilations;
    assert!(whole.iter().all(|it| it.map.is_sorted()));

    #[cfg(any(target_os = "linux", windows))]
    {
        let mut journal = super::journal::Journal::new(release);
        bytes.chunks(bytes.len() % 500 + 50).for_each(|it| journal.read(it));
        assert_eq!(journal.compiler.compilations().len(), whole.len());
    }
}

pub(crate) fn debug_info(bytes: &[u8]) {
    for (release, target) in RELEASES.into_iter().zip([Target::X64, Target::Arm64]) {
        let homes = homes::decode(bytes, release, target, 2);
        assert!(homes.iter().all(|it| it.range.start <= it.range.end));
        let tree = inlinees::decode(bytes, release).unwrap_or_default();
        assert!(tree.mappings.iter().all(|it| (it.inlinee.0 as usize) < tree.nodes.len()));
    }
    profile::in_event(bytes);
    profile::in_memory(bytes, bytes.len() / 2);
}
