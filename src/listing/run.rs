//! What a run showed of one version of a method: its heat, its profile, and what its addresses are.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{InlineeId, Listing};
use crate::types::FieldId;

#[derive(Clone, Debug, Default)]
pub(crate) struct Run {
    /// `None` if nothing was sampled.
    pub heat: Option<Heat>,
    /// How often the block at each IL offset ran in instrumented code, if that is known. Rising.
    pub counts: Vec<(u32, Option<u64>)>,
    pub sites: Vec<Site>,
    /// If the program was run for this method's final code, why it never had that.
    pub why_not_hot: Option<String>,
    pub pointees: FxHashMap<u64, Pointee>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Heat {
    /// By instruction. A slow instruction's samples often fall on the one after it.
    pub samples: Vec<u32>,
    pub sum: u64,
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
    /// An instruction's and the next one's.
    pub fn around(&self, instruction: usize) -> u64 {
        self.samples.iter().skip(instruction).take(2).copied().map(u64::from).sum()
    }
}

impl Run {
    /// Of the block that holds an IL offset.
    pub fn count_at(&self, il_offset: u32) -> Option<u64> {
        self.counts[..self.counts.partition_point(|it| it.0 <= il_offset)].last()?.1
    }
}

impl Listing {
    pub(crate) fn heat(&self) -> Option<&Heat> {
        self.run.as_ref()?.heat.as_ref()
    }

    /// By inlinee, with those of all that was inlined into it. Empty if nothing was sampled.
    pub(crate) fn samples_of_inlinees(&self) -> Vec<u64> {
        let Some(heat) = self.heat() else { return Vec::new() };
        let mut sums = vec![0; self.inlinees.len()];
        for (instruction, &samples) in self.instructions.iter().zip(&heat.samples) {
            if let Some(id) = instruction.inlinee {
                sums[id.index()] += u64::from(samples);
            }
        }
        for (index, inlinee) in self.inlinees.iter().enumerate().rev() {
            if let Some(parent) = inlinee.parent {
                sums[parent.index()] += sums[index];
            }
        }
        sums
    }

    pub(crate) fn pointee(&self, address: u64) -> Option<&Pointee> {
        self.run.as_ref()?.pointees.get(&address)
    }
}
