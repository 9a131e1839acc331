//! What a run showed of one version of a method: its heat, its profile, and what its addresses are.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{InlineeId, Listing};
use crate::types::FieldId;

#[derive(Clone, Debug, Default)]
pub(crate) struct Run {
    /// `None` if nothing was sampled.
    pub heat: Option<Heat>,
    /// How often the block at each IL offset ran in instrumented code, where that is sure. Rising.
    pub counts: Vec<(u32, u64)>,
    pub sites: Vec<Site>,
    pub pointees: FxHashMap<u64, Pointee>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Heat {
    /// By instruction. A slow instruction's samples often fall on the one after it.
    pub samples: Vec<u32>,
    /// Of the whole recording.
    pub total: u64,
}

/// A call or a cast, and the runtime's samples of what came there.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Site {
    /// `None` if it is in the listing's own method.
    pub inlinee: Option<InlineeId>,
    pub il_offset: u32,
    pub samples: u32,
    /// Classes, or a delegate's methods, with their samples. The commonest is first.
    pub seen: Vec<(Arc<str>, u32)>,
}

/// So many of a site's samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Share {
    pub part: u32,
    pub whole: u32,
}

/// What is at an address.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pointee {
    MethodTable(Arc<str>),
    MethodDesc(Arc<str>),
    EntryPoint(Arc<str>),
    Literal(Arc<str>),
    /// An object that never moves, and the `static readonly` field that holds it, if that is sure.
    Object {
        class: Arc<str>,
        field: Option<FieldId>,
    },
}

impl Site {
    pub fn share_of(&self, name: &str) -> Option<Share> {
        let &(_, part) = self.seen.iter().find(|it| &*it.0 == name)?;
        Some(Share { part, whole: self.samples })
    }
}

impl Heat {
    /// In this version.
    pub fn sum(&self) -> u64 {
        self.samples.iter().copied().map(u64::from).sum()
    }
}

impl Listing {
    pub(crate) fn heat(&self) -> Option<&Heat> {
        self.run.as_ref()?.heat.as_ref()
    }

    pub(crate) fn pointee(&self, address: u64) -> Option<&Pointee> {
        self.run.as_ref()?.pointees.get(&address)
    }
}
