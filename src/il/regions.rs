//! Try blocks, handlers and filters as a tree, and the rules for entering and leaving them.

use std::cmp::Reverse;
use std::fmt;
use std::ops::Range;

use super::{Flaw, InstrId, Instruction, Opcode};
use crate::types::TypeId;

/// How deeply exception regions may nest.
const MAX_REGION_DEPTH: usize = 1000;

/// An index into [`Regions::clauses`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ClauseId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RegionId(pub u32);

#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub kind: HandlerKind,
    pub protected: Range<InstrId>,
    pub handler: Range<InstrId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HandlerKind {
    Catch(TypeId),
    /// The filter runs from this instruction up to the handler.
    Filter(InstrId),
    Finally,
    Fault,
}

impl HandlerKind {
    /// Whether the handler receives the exception, and ends it.
    pub fn catches(self) -> bool {
        matches!(self, HandlerKind::Catch(_) | HandlerKind::Filter(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RegionKind {
    Try,
    Handler,
    Filter,
}

/// A region's kind, with the kinds of handler told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RegionRole {
    Try,
    Filter,
    Catch,
    Finally,
    Fault,
}

impl RegionRole {
    /// The instruction that properly ends such a region.
    pub fn way_out(self) -> Opcode {
        match self {
            RegionRole::Try | RegionRole::Catch => Opcode::Leave,
            RegionRole::Filter => Opcode::Endfilter,
            RegionRole::Finally | RegionRole::Fault => Opcode::Endfinally,
        }
    }
}

impl fmt::Display for RegionRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            RegionRole::Try => "a try block",
            RegionRole::Filter => "a filter",
            RegionRole::Catch => "a catch handler",
            RegionRole::Finally => "a finally handler",
            RegionRole::Fault => "a fault handler",
        })
    }
}

/// Clauses that protect the same instructions each have a try region, the first one innermost.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub kind: RegionKind,
    pub clause: ClauseId,
    pub range: Range<InstrId>,
    pub parent: Option<RegionId>,
}

#[derive(Debug, Default)]
pub(crate) struct Regions {
    /// In the order that an exception tries them.
    pub clauses: Vec<Clause>,
    regions: Vec<Region>,
}

impl std::ops::Index<RegionId> for Regions {
    type Output = Region;

    fn index(&self, id: RegionId) -> &Region {
        &self.regions[id.0 as usize]
    }
}

impl std::ops::Index<ClauseId> for Regions {
    type Output = Clause;

    fn index(&self, id: ClauseId) -> &Clause {
        &self.clauses[id.0 as usize]
    }
}

impl Regions {
    /// Nests the clauses and tells each instruction its region. Fails with the place and reason.
    pub(super) fn build(
        clauses: Vec<Clause>,
        instructions: &mut [Instruction],
    ) -> Result<Regions, (InstrId, Flaw)> {
        let mut regions = Vec::new();
        for (id, clause) in (0..).map(ClauseId).zip(&clauses) {
            let mut add =
                |kind, range| regions.push(Region { kind, clause: id, range, parent: None });
            add(RegionKind::Try, clause.protected.clone());
            add(RegionKind::Handler, clause.handler.clone());
            let mut handling = clause.handler.clone();
            if let HandlerKind::Filter(start) = clause.kind {
                add(RegionKind::Filter, start..clause.handler.start);
                handling.start = start;
            }
            if clause.protected.start < handling.end && handling.start < clause.protected.end {
                return Err((handling.start, Flaw::HandlerOverlapsTry));
            }
        }
        regions.sort_by_key(|region| {
            let Region { range, kind, clause, .. } = region;
            (range.start, Reverse(range.end), *kind == RegionKind::Try, Reverse(*clause))
        });
        if let Some(empty) = regions.iter().find(|region| region.range.is_empty()) {
            return Err((empty.range.start, Flaw::EmptyRegion));
        }
        let (mut open, mut next) = (Vec::<usize>::new(), 0);
        for (at, instruction) in (0..).map(InstrId).zip(instructions) {
            while open.pop_if(|&mut region| regions[region].range.end == at).is_some() {
                instruction.starts_block = true;
            }
            while regions.get(next).is_some_and(|region| region.range.start == at) {
                if open
                    .last()
                    .is_some_and(|&outer| regions[outer].range.end < regions[next].range.end)
                {
                    return Err((at, Flaw::RegionsOverlap));
                }
                if open.len() == MAX_REGION_DEPTH {
                    return Err((at, Flaw::RegionsTooDeep(MAX_REGION_DEPTH)));
                }
                if open.last().is_some_and(|&outer| regions[outer].kind == RegionKind::Filter) {
                    return Err((at, Flaw::TryInFilter));
                }
                regions[next].parent = open.last().map(|&outer| RegionId(outer as u32));
                instruction.starts_block = true;
                open.push(next);
                next += 1;
            }
            instruction.region = open.last().map(|&inner| RegionId(inner as u32));
        }
        Ok(Regions { clauses, regions })
    }

    /// A region and those around it, innermost first.
    pub fn outward(&self, region: Option<RegionId>) -> impl Iterator<Item = &Region> + Clone {
        std::iter::successors(region.map(|id| &self[id]), |region| {
            region.parent.map(|id| &self[id])
        })
    }

    /// The regions that a jump from inside `region` to `target` leaves, innermost first.
    pub fn exited(
        &self,
        region: Option<RegionId>,
        target: InstrId,
    ) -> impl Iterator<Item = &Region> {
        self.outward(region).take_while(move |region| !region.range.contains(&target))
    }

    /// The finally clauses that a `leave` runs, in order.
    pub fn finallys_run(
        &self,
        region: Option<RegionId>,
        target: InstrId,
    ) -> impl Iterator<Item = ClauseId> {
        let tries = self.exited(region, target).filter(|region| region.kind == RegionKind::Try);
        tries
            .map(|region| region.clause)
            .filter(|&clause| self[clause].kind == HandlerKind::Finally)
    }

    /// The nearest handler or filter around a region, itself included.
    pub fn enclosing_handler(&self, region: Option<RegionId>) -> Option<&Region> {
        self.outward(region).find(|region| region.kind != RegionKind::Try)
    }

    pub(super) fn role(&self, region: &Region) -> RegionRole {
        match (region.kind, self[region.clause].kind) {
            (RegionKind::Try, _) => RegionRole::Try,
            (RegionKind::Filter, _) => RegionRole::Filter,
            (_, HandlerKind::Finally) => RegionRole::Finally,
            (_, HandlerKind::Fault) => RegionRole::Fault,
            _ => RegionRole::Catch,
        }
    }

    /// Whether control may pass from one instruction to another.
    pub(super) fn check_transfer(
        &self,
        (source, source_region): (InstrId, Option<RegionId>),
        (target, target_region): (InstrId, Option<RegionId>),
        is_leave: bool,
    ) -> Result<(), Flaw> {
        for region in self.exited(source_region, target) {
            let role = self.role(region);
            if !is_leave || role.way_out() != Opcode::Leave {
                return Err(Flaw::PassesOutOf(role));
            }
        }
        // A catch may leave to anywhere in the try block that it handles.
        let handled = |entered: &Region| {
            self.exited(source_region, target)
                .any(|exited| self[exited.clause].protected == entered.range)
        };
        for region in self.exited(target_region, source) {
            if region.kind != RegionKind::Try {
                return Err(Flaw::PassesInto(self.role(region)));
            }
            if region.range.start != target && !handled(region) {
                return Err(Flaw::PassesIntoMiddleOfTry);
            }
        }
        Ok(())
    }
}
