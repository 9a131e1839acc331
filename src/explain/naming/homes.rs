//! The homes that a compiler reports, arranged by instruction and by slot.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::temporaries::{self, Sighting};

use crate::explain::code::Code;
use crate::explain::flow::{Anchor, Slot};
use crate::explain::source::Il;
use crate::il::Var;
use crate::listing::{Base, Compiler, Home, Place, Stage, Variable};
use crate::target::Isa;
use crate::target::convention::{CallLayout, Location, Reg, Returning};
use crate::types::{MethodId, TypeId};

const MAX_TEMPORARIES: usize = 2000;

/// What one register or slot holds of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::explain) struct Piece {
    pub variable: Variable,
    pub offset: u32,
    pub bytes: u32,
    /// Whether it holds the variable's address instead.
    pub is_address: bool,
}

pub(super) struct SlotHome {
    pub slot: Slot,
    pub piece: Piece,
    /// The instructions before which the slot is up to date. It is the variable's throughout.
    current: Vec<Range<usize>>,
}

impl SlotHome {
    /// What so many bytes from an offset in the slot hold.
    pub fn part(&self, offset: u32, bytes: u8) -> Piece {
        let bytes = (self.piece.bytes - offset).min(bytes.into());
        Piece { offset: self.piece.offset + offset, bytes, ..self.piece }
    }

    pub fn is_current(&self, at: usize) -> bool {
        let started = &self.current[..self.current.partition_point(|it| it.start <= at)];
        started.last().is_some_and(|it| at < it.end)
    }
}

#[derive(Default)]
pub(in crate::explain) struct Homes {
    /// The arguments, by the calling convention.
    pub(super) on_entry: Vec<(Reg, Piece)>,
    /// Before each instruction, and after the last.
    in_registers: Vec<SmallVec<[(Reg, Piece); 2]>>,
    /// By slot.
    pub(super) in_slots: Vec<SlotHome>,
    in_frame: FxHashSet<Variable>,
    /// The type of each [`Variable::Temporary`].
    pub(super) temporaries: Vec<TypeId>,
}

/// Where a call of this method has its arguments, under the compiler that made the code.
pub(in crate::explain) fn layout_of(code: &Code, il: &Il, method: MethodId) -> Option<CallLayout> {
    let convention = code.platform.convention()?;
    let types = il.types;
    let signature = types.signature(method);
    Some(match code.listing.compiler {
        Compiler::RyuJit => convention.lay_out_as_ryujit(types, method),
        Compiler::Builtin => convention.lay_out(
            types,
            signature.has_this,
            &types.argument_types(method),
            signature.result,
        ),
    })
}

impl Homes {
    pub fn of(code: &Code, il: &Il, callees: &FxHashMap<usize, MethodId>) -> Homes {
        let in_registers = vec![SmallVec::new(); code.instructions.len() + 1];
        let mut homes = Homes { in_registers, ..Homes::default() };
        let layout = layout_of(code, il, il.body.method);
        if let Some(layout) = layout.as_ref().filter(|_| !code.is_at(Stage::Osr)) {
            homes.add_arguments(code, il, layout);
        }
        // For a struct that comes by address, RyuJIT reports where the address is, without saying so.
        let comes_by_address = |home: &Home| match (home.variable, &layout) {
            (Variable::Il(Var::Arg(index)), Some(layout)) if home.field.is_none() => {
                code.listing.compiler == Compiler::RyuJit
                    && layout.arguments.get(usize::from(index)).is_some_and(|it| it.by_reference)
            }
            _ => false,
        };
        for home in &code.listing.homes {
            let is_by_address = home.is_by_address || comes_by_address(home);
            homes.add(code, il, &Home { is_by_address, ..home.clone() });
        }
        homes.in_slots.sort_by_key(|it| (it.slot, it.current[0].start));
        homes.in_slots.dedup_by(|later, first| {
            let is_same = later.slot == first.slot && later.piece == first.piece;
            if is_same {
                first.current.append(&mut later.current);
            }
            is_same
        });
        homes.in_frame = homes.in_slots.iter().map(|it| it.piece.variable).collect();
        let mut seen: Vec<_> = callees
            .iter()
            .flat_map(|(&at, &callee)| temporaries::seen_at(code, il, at, callee))
            .collect();
        // A variable before a temporary, and a struct before its first field.
        seen.sort_by_key(|it| {
            (it.var.is_none(), std::cmp::Reverse(il.types.size_of(it.ty)), it.slot, it.ty)
        });
        seen.iter().take(MAX_TEMPORARIES).for_each(|it| homes.add_sighting(code, il, it));
        homes
    }

    fn add_sighting(&mut self, code: &Code, il: &Il, seen: &Sighting) {
        let bytes = il.types.size_of(seen.ty);
        let position = self.in_slots.partition_point(|it| it.slot < seen.slot);
        let reaches_next = self
            .in_slots
            .get(position)
            .and_then(|next| next.slot.above(seen.slot))
            .is_some_and(|gap| gap < bytes.into());
        if bytes == 0 || reaches_next || self.in_slot(seen.slot).is_some() {
            return;
        }
        let known = seen.var.map(Variable::Il).filter(|it| !self.in_frame.contains(it));
        let variable = known.unwrap_or_else(|| {
            self.temporaries.push(seen.ty);
            Variable::Temporary(self.temporaries.len() as u32 - 1)
        });
        let piece = Piece { variable, offset: 0, bytes, is_address: false };
        self.in_frame.insert(variable);
        self.in_slots.insert(
            position,
            SlotHome { slot: seen.slot, piece, current: std::iter::once(code.all()).collect() },
        );
    }

    pub(super) fn has_slot(&self, variable: Variable) -> bool {
        self.in_frame.contains(&variable)
    }

    pub fn in_registers(&self, at: usize) -> &[(Reg, Piece)] {
        self.in_registers.get(at).map_or(&[], |homes| homes)
    }

    /// The variable whose slot has this byte, and the byte's offset from the slot.
    pub(super) fn in_slot(&self, slot: Slot) -> Option<(&SlotHome, u32)> {
        let below = &self.in_slots[..self.in_slots.partition_point(|it| it.slot <= slot)];
        let home = below.last()?;
        let offset = u32::try_from(slot.above(home.slot)?).ok()?;
        (offset < home.piece.bytes).then_some((home, offset))
    }

    fn add_arguments(&mut self, code: &Code, il: &Il, layout: &CallLayout) {
        let hidden = |variable| Piece { variable, offset: 0, bytes: 8, is_address: false };
        if let Returning::Buffer(register) = layout.result {
            self.on_entry.push((register, hidden(Variable::ReturnBuffer)));
        }
        self.on_entry
            .extend(layout.generic_context.map(|it| (it, hidden(Variable::GenericContext))));
        for ((index, passing), &ty) in (0..).zip(&layout.arguments).zip(&il.body.args) {
            let is_address = passing.by_reference;
            let bytes = if is_address { 8 } else { il.types.size_of(ty) };
            let whole =
                Piece { variable: Variable::Il(Var::Arg(index)), offset: 0, bytes, is_address };
            match &passing.location {
                Location::Registers(pieces) => self.on_entry.extend(
                    pieces
                        .iter()
                        .map(|it| (it.reg, Piece { offset: it.offset, bytes: it.size, ..whole })),
                ),
                Location::Stack(offset) => {
                    // On x64 the return address lies under them.
                    let start = if code.isa() == Isa::Arm64 { 0 } else { code.word() };
                    let slot = Slot { anchor: Anchor::Entry, offset: start + i64::from(*offset) };
                    let never_changes =
                        il.variable(Var::Arg(index)).is_some_and(|it| it.changes.is_empty());
                    let end = if never_changes {
                        code.instructions.len()
                    } else {
                        code.flow.prolog_length
                    };
                    self.in_slots.push(SlotHome {
                        slot,
                        piece: whole,
                        current: std::iter::once(0..end).collect(),
                    });
                }
            }
        }
    }

    fn add(&mut self, code: &Code, il: &Il, home: &Home) {
        let whole = match home.variable {
            _ if home.is_by_address => Some(8),
            Variable::Il(var) => il.variable(var).map(|it| il.types.size_of(it.ty)),
            Variable::Inlined(_) => il.inlined(home.variable).map(|it| il.types.size_of(it.ty)),
            _ => Some(8),
        };
        let Some(whole) = whole else { return };
        let size = home.field.map_or(whole, |(_, bytes)| bytes);
        let offset = home.field.map_or(0, |(offset, _)| offset);
        let piece =
            Piece { variable: home.variable, offset, bytes: size, is_address: home.is_by_address };
        let index = |offset| {
            code.instructions.partition_point(|it| it.offset.is_some_and(|it| it < offset))
        };
        let range = index(home.range.start)..index(home.range.end);
        let mut hold = |register, piece| {
            for homes in self.in_registers[range.start..range.end.max(range.start)].iter_mut() {
                homes.push((register, piece));
            }
        };
        match home.place {
            Place::Register(register) if register.is_integer() => {
                hold(register, Piece { bytes: size.min(8), ..piece });
            }
            Place::Register(register) => hold(register, piece),
            Place::Registers(first, second) => {
                hold(first, Piece { bytes: size.min(8), ..piece });
                hold(second, Piece { offset: 8, bytes: size.saturating_sub(8), ..piece });
            }
            Place::Slot { base, offset } => {
                let start = match base {
                    Base::Register(it) if Some(it) == code.flow.frame_pointer => {
                        code.flow.frame_base
                    }
                    Base::Register(it) if it != code.platform.stack_pointer() => None,
                    Base::Register(_) | Base::StackAfterProlog => code.flow.stack_base,
                    Base::StackOnEntry => Some(Slot { anchor: Anchor::Entry, offset: 0 }),
                };
                let home = start.map(|it| SlotHome {
                    slot: it.plus(offset.into()),
                    piece,
                    current: vec![range],
                });
                self.in_slots.extend(home);
            }
        }
    }
}
