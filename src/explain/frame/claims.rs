//! What each stretch of a frame holds.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Geometry;
use super::layout::Layout;
use crate::asm::Register;
use crate::explain::code::Code;
use crate::explain::flow::{Kind, Slot};
use crate::explain::naming::Study;
use crate::listing::comment::{ObservedNote, PrologStep};
use crate::listing::{
    AccessKind, Action, Comment, FrameAccess, FrameSlot, Holds, Part, Reading, Runtime, Stage, Term,
};
use crate::target::convention::arm64::LR;
use crate::target::{Isa, System};

const SHADOW_BYTES: i32 = 32;

struct Claims<'a> {
    study: &'a Study<'a>,
    code: &'a Code<'a>,
    geometry: &'a Geometry<'a>,
    is_funclet: bool,
    bottom: i32,
    /// Each with its instruction, in address order.
    accesses: &'a [(usize, FrameAccess)],
    layout: Layout,
}

pub(super) fn slots(
    study: &Study,
    geometry: &Geometry,
    frame: u32,
    accesses: &[(usize, FrameAccess)],
    readings: &[Option<Reading>],
) -> Vec<FrameSlot> {
    let mut claims = Claims {
        study,
        code: study.code,
        geometry,
        is_funclet: frame > 0,
        bottom: geometry.frames[frame as usize].bottom,
        accesses,
        layout: Layout::default(),
    };
    claims.linkage();
    claims.runtime_slots();
    if frame == 0 {
        claims.reported_slots();
    }
    claims.outgoing_arguments();
    claims.accessed_slots(readings);
    claims.gaps();
    claims.layout.into_slots()
}

impl Claims<'_> {
    fn word(&self) -> i32 {
        self.code.isa().word().into()
    }

    fn has_shadow_space(&self) -> bool {
        self.code.isa() == Isa::X64 && self.code.platform.system == Some(System::Windows)
    }

    fn is_osr(&self) -> bool {
        self.code.is_at(Stage::Osr) && !self.is_funclet
    }

    fn part(&self, at: usize) -> Part {
        self.study.roles.parts[at]
    }

    /// The return address and the saved registers.
    fn linkage(&mut self) {
        let code = self.code;
        // What an OSR method finds there is only to keep the stack aligned.
        if code.isa() != Isa::Arm64 && !self.is_osr() {
            self.layout.claim(0..self.word(), Holds::ReturnAddress);
        }
        let mut writes =
            self.accesses.iter().filter(|(_, it)| it.kind == AccessKind::Writes).peekable();
        while let Some(&&(at, _)) = writes.peek() {
            let is_save = matches!(
                self.study.roles.steps[at],
                Some(Comment::Prolog(
                    PrologStep::SaveRegisters { .. }
                        | PrologStep::SaveFramePointer
                        | PrologStep::SaveFrameRecord { .. }
                ))
            );
            let is_osr_link = self.study.roles.steps[at] == Some(ObservedNote::OsrEntry.into());
            // A pair is stored in the order of its registers.
            let mut registers = code.asm(at).registers();
            while let Some(&(_, access)) = writes.next_if(|(it, _)| *it == at) {
                let Some(Register { id, name, .. }) = registers.next() else { continue };
                let holds = match id {
                    _ if is_osr_link => Holds::Saved("rbp"),
                    _ if !is_save => continue,
                    LR if code.isa() == Isa::Arm64 => Holds::ReturnAddress,
                    _ => Holds::Saved(name),
                };
                self.layout.claim(access.bytes(), holds);
            }
        }
    }

    /// The GS cookie, the InlinedCallFrame's fields and the like.
    fn runtime_slots(&mut self) {
        let roles = self.study.roles;
        for &(at, access) in self.accesses.iter().filter(|(_, it)| it.size > 1) {
            let is_psp_sym = roles.steps[at] == Some(ObservedNote::StorePspSym.into());
            let name = roles.places.get(&at).cloned();
            if let Some(name) = name.or(is_psp_sym.then_some(Term::Runtime(Runtime::PspSym))) {
                self.layout.claim(access.bytes(), Holds::Named(name));
            }
        }
        for (&slot, name) in roles.slot_names.iter().filter(|_| !self.is_funclet) {
            let Some(offset) = self.geometry.in_methods_frame(slot) else { continue };
            let size = if *name == Runtime::PatchpointCounter { 4 } else { self.word() };
            let name = Term::Runtime(name.clone());
            self.layout.claim(offset..offset.saturating_add(size), Holds::Named(name));
        }
    }

    /// The built-in compiler's own layout, and the homes of variables under either compiler.
    fn reported_slots(&mut self) {
        let flow = &self.code.flow;
        let bytes_at = |slot: Slot, size: u32| {
            let offset = self.geometry.in_methods_frame(slot)?;
            Some(offset..offset.saturating_add_unsigned(size))
        };
        let variables = self.study.variables_in_frame();
        let names: FxHashMap<Slot, &Term> =
            variables.iter().map(|it| (it.slot, &it.name)).collect();
        let mut claims = Vec::new();
        for reported in &self.code.listing.reported_slots {
            let is_stack = reported.base == self.code.platform.stack_pointer();
            let Some(base) = (if is_stack { flow.stack_base } else { flow.frame_base }) else {
                continue;
            };
            let slot = base.plus(reported.offset.into());
            let name = names.get(&slot).map(|&it| it.clone());
            let holds = match &reported.holds {
                Holds::Spill(_) => Holds::Spill(name),
                Holds::Incoming(_) => Holds::Incoming(name),
                Holds::Temporary(_) if name.is_some() => name.map_or(Holds::Unnamed, Holds::Named),
                other => other.clone(),
            };
            claims.extend(bytes_at(slot, reported.size).map(|bytes| (bytes, holds)));
        }
        for variable in &variables {
            let Some(bytes) = bytes_at(variable.slot, variable.bytes) else { continue };
            let name = variable.name.clone();
            let is_passed = bytes.start >= self.first_incoming() && !self.is_osr();
            let holds = if is_passed { Holds::Incoming(Some(name)) } else { Holds::Named(name) };
            claims.push((bytes, holds));
        }
        claims.into_iter().for_each(|(bytes, holds)| self.layout.claim(bytes, holds));
    }

    /// Where the first argument would be that the caller put on the stack.
    fn first_incoming(&self) -> i32 {
        let return_address = if self.code.isa() == Isa::Arm64 { 0 } else { self.word() };
        return_address + if self.has_shadow_space() { SHADOW_BYTES } else { 0 }
    }

    /// They lie at the very bottom, and only the body writes them, from the stack pointer, and
    /// nothing reads them. A pinned local is also never read, but the prolog zeroes it.
    fn outgoing_arguments(&mut self) {
        let code = self.code;
        let mut top = self.bottom;
        // A funclet has it if its method does.
        let makes_calls = || code.all().any(|at| code.asm(at).is_call());
        if self.has_shadow_space() && self.bottom <= -SHADOW_BYTES && makes_calls() {
            top += SHADOW_BYTES;
            self.layout.claim(self.bottom..top, Holds::Shadow);
        }
        let is_passing = |&(at, access): &(usize, FrameAccess)| {
            let base = code.asm(at).memory().and_then(|it| it.base);
            access.kind == AccessKind::Writes
                && self.part(at) == Part::Body
                && base.is_some_and(|it| it.id == code.platform.stack_pointer())
        };
        let others = self.accesses.iter().filter(|it| !is_passing(it));
        let limit = others.map(|(_, it)| it.offset).filter(|&it| it >= top).min().unwrap_or(0);
        let mut passed: Vec<_> = self.accesses.iter().filter(|it| is_passing(it)).collect();
        passed.sort_by_key(|(_, it)| it.offset);
        for (_, access) in passed {
            if access.offset < self.bottom || access.offset > top || access.bytes().end > limit {
                continue;
            }
            let size = access.size.next_multiple_of(self.word() as u32);
            let end = access.offset.saturating_add_unsigned(size).min(limit);
            self.layout.claim(access.offset..end, Holds::Outgoing);
            top = top.max(end);
        }
    }

    /// Narrow accesses come first, since a wide one may copy or zero several things.
    fn accessed_slots(&mut self, readings: &[Option<Reading>]) {
        let stored_variables = self.stored_variables(readings);
        let mut accesses: Vec<_> = self.accesses.to_vec();
        accesses.retain(|&(at, access)| {
            // `push rax` only makes room.
            let is_allocation =
                self.part(at) != Part::Body && self.code.asm(at).is(&["push", "pop"]);
            access.offset >= self.bottom && !is_allocation
        });
        accesses.sort_by_key(|&(at, it)| {
            let is_homing = self.study.roles.homings.contains_key(&at);
            (it.kind != AccessKind::TakesAddress, !is_homing, self.part(at) != Part::Body, it.size)
        });
        let exposed: Vec<_> =
            accesses.extract_if(.., |(_, it)| it.kind == AccessKind::TakesAddress).collect();
        for (at, access) in accesses {
            let holds = match self.homed_register(at) {
                Some(register) => Holds::Homed(register),
                None if access.offset >= 0 => self.above_entry(access.offset),
                None => match stored_variables.get(&access.offset) {
                    Some(Some(variable)) => Holds::Spill(Some(variable.clone())),
                    _ => Holds::Unnamed,
                },
            };
            self.layout.claim(access.bytes(), holds);
        }
        for (_, access) in exposed {
            let is_above = access.offset >= 0;
            let holds = if is_above { self.above_entry(access.offset) } else { Holds::Exposed };
            self.layout.claim(access.bytes(), holds);
        }
    }

    fn above_entry(&self, offset: i32) -> Holds {
        match offset {
            _ if self.is_osr() => Holds::Tier0,
            _ if offset < self.first_incoming() => Holds::Shadow,
            _ => Holds::Incoming(None),
        }
    }

    fn homed_register(&self, at: usize) -> Option<&'static str> {
        let values = self.code.values();
        let value = *self.study.roles.homings.get(&at)?;
        let Kind::Entry(register) = values[values.root(value, 1)].kind else { return None };
        let is_alone = self.code.step(at).stores().count() == 1;
        is_alone.then(|| Register::of(self.code.isa(), register, values[value].bytes).name)
    }

    /// By offset: the variable that optimised code stores there, if it never stores anything else.
    fn stored_variables(&self, readings: &[Option<Reading>]) -> FxHashMap<i32, Option<Term>> {
        let mut stored = FxHashMap::default();
        for &(at, access) in self.accesses.iter().filter(|_| self.code.is_optimised()) {
            let variable = match readings[at].as_ref().map(|it| &it.actions[..]) {
                _ if access.kind == AccessKind::Reads || self.part(at) != Part::Body => continue,
                Some([Action::Assign { value: value @ Term::Variable(_), .. }])
                    if !self
                        .code
                        .slot_accessed(at)
                        .is_some_and(|it| self.code.flow.is_exposed(it)) =>
                {
                    Some(value.clone())
                }
                _ => None,
            };
            let known = stored.entry(access.offset).or_insert_with(|| variable.clone());
            known.take_if(|it| Some(&*it) != variable.as_ref());
        }
        stored
    }

    fn gaps(&mut self) {
        let is_laid_out = !self.code.listing.reported_slots.is_empty();
        let addresses = self.accesses.iter().filter(|(_, it)| it.kind == AccessKind::TakesAddress);
        let lowest_address = addresses.map(|(_, it)| it.offset).min();
        // The caller's shadow space is there whether or not the method uses it.
        let has_shadow = self.has_shadow_space() && !self.is_funclet && !self.is_osr();
        let least_top = if has_shadow { self.first_incoming() } else { 0 };
        let whole: Range<i32> = self.bottom..self.layout.top().unwrap_or(0).max(least_top);
        for gap in self.layout.gaps(whole) {
            let below = self.layout.ending_at(gap.start);
            let is_linkage =
                |it: Option<&Holds>| matches!(it, Some(Holds::Saved(_) | Holds::ReturnAddress));
            let is_at_end = is_linkage(self.layout.starting_at(gap.end))
                || gap.end == 0
                || matches!(below, None | Some(Holds::Outgoing | Holds::Shadow));
            let is_linkage = is_linkage(below);
            let holds = match below {
                Some(Holds::Exposed) => {
                    self.layout.extend_over(gap);
                    continue;
                }
                Some(Holds::Incoming(_)) if gap.len() < 8 => Holds::Padding,
                _ if gap.start >= 0 => {
                    let first = self.first_incoming().clamp(gap.start, gap.end);
                    self.layout.claim(gap.start..first, self.above_entry(gap.start));
                    self.above_entry(first)
                }
                _ if is_laid_out => Holds::Padding,
                _ if lowest_address.is_some_and(|it| it < gap.start) && !is_linkage => {
                    Holds::Unseen
                }
                // A word among the locals may be one whose uses are gone. Alignment takes less than
                // two, and whole words only at either end of the locals.
                _ if gap.len() < 8 || gap.len() < 16 && is_at_end => Holds::Padding,
                _ => Holds::Unseen,
            };
            self.layout.claim(gap, holds);
        }
    }
}
