//! The facts behind prolog and funclet comments, which every back end needs alike.

use std::ops::Range;

use super::Emitter;
use crate::il::{ClauseId, HandlerKind, RegionKind};
use crate::jit::ir::Ty;
use crate::jit::machine::{Holder, VReg};
use crate::listing::comment::{
    EpilogStep, Funclet, HandlerNote, Name, ZeroingMethod, ZeroingNote, ZeroingReason,
};
use crate::target::convention::{Reg, RegSet};

impl Emitter<'_, '_> {
    /// The values that the allocator put in these registers.
    pub fn holders(&self, registers: &[Reg]) -> Vec<Name> {
        let values = (VReg::FIRST as u32..).map(VReg).zip(&self.code.values);
        let held = values.filter(|(value, _)| {
            self.allocation.register(*value).is_some_and(|reg| registers.contains(&reg))
        });
        let (mut names, mut has_unnamed) = (Vec::new(), false);
        for (_, value) in held {
            match value.holder {
                Holder::Local(local) => names.push(self.graph.local_name(local)),
                Holder::Node(_) => has_unnamed = true,
            }
        }
        names.extend(has_unnamed.then(|| "a partial result".into()));
        names
    }

    fn zeroed_locals(&self, bytes: Range<u32>) -> impl Iterator<Item = Holder> {
        self.frame.zeroed_within(self.code, bytes).map(|slot| self.code.slot(slot).holder)
    }

    pub fn zeroing_plan(&self, method: ZeroingMethod) -> ZeroingNote {
        let bytes = self.frame.zeroed_bytes;
        let is_declared =
            |holder| matches!(holder, Holder::Local(local) if self.graph[local].starts_zero);
        let (declared, count) =
            self.zeroed_locals(0..bytes).fold((0, 0), |(declared, count), holder| {
                (declared + usize::from(is_declared(holder)), count + 1)
            });
        let reason = match declared {
            0 => ZeroingReason::References,
            _ if declared == count => ZeroingReason::LocalsInit,
            _ => ZeroingReason::Both,
        };
        let locals = self.zeroed_locals(0..bytes).map(|holder| holder.name(self.graph)).collect();
        ZeroingNote::Frame { locals, bytes, reason: Some(reason), method }
    }

    pub fn zeroing_store(&self, bytes: Range<u32>) -> ZeroingNote {
        let locals =
            self.zeroed_locals(bytes.clone()).map(|holder| holder.name(self.graph)).collect();
        ZeroingNote::Store { locals, bytes: bytes.end - bytes.start }
    }

    pub fn funclet_kind(&self, clause: ClauseId, part: RegionKind) -> Funclet {
        match (part, self.graph.body.regions[clause].kind) {
            (RegionKind::Filter, _) => Funclet::Filter,
            (_, HandlerKind::Catch(ty)) => Funclet::Catch(Some(self.graph.types.name(ty).clone())),
            (_, HandlerKind::Filter(_)) => Funclet::Catch(None),
            (_, HandlerKind::Finally) => Funclet::Finally,
            (_, HandlerKind::Fault) => Funclet::Fault,
        }
    }

    pub fn funclet_note(&self, clause: ClauseId, part: RegionKind) -> HandlerNote {
        let body = self.graph.body;
        let protected = &body.regions[clause].protected;
        let last = &body.instructions[protected.end.index() - 1];
        HandlerNote::Funclet {
            kind: self.funclet_kind(clause, part),
            protected: Some((body[protected.start].start, last.offset)),
        }
    }

    pub fn return_note(&self, results: RegSet) -> EpilogStep {
        let ty = Ty::of(self.graph.types, self.graph.body.result);
        let ty = if ty.is_aggregate() { Ty::Long } else { ty };
        EpilogStep::Return {
            result: results.iter().map(|reg| self.backend.register_name(reg, ty)).collect(),
        }
    }
}
