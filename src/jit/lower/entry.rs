//! The method's entry: a home for each local, zeroing, and moving the arguments home.

use smallvec::smallvec;

use super::Lowering;
use super::calls::piece_type;
use crate::il::{Condition, Relation};
use crate::jit::ir::{Callee, Exit, LocalId, Origin, Ty};
use crate::jit::machine::{Address, Anchor, Base, Home, Inst, Operand, SlotKind, StepId, VReg};
use crate::listing::NodeId;
use crate::listing::comment::{
    CallNote, EpilogStep, FramePointerReason, InMemory, PrologStep, SystemNote, ZeroingNote,
    ZeroingReason,
};
use crate::target::convention::{Location, Passing, Piece, Reg, Returning};
use crate::target::{Helper, Symbol};

/// With more calls than this, RyuJIT gives a method a frame pointer.
const FEW_CALLS: usize = 2;

impl Lowering<'_, '_> {
    /// Gives the prolog's node.
    pub(super) fn prolog(&mut self) -> Vec<NodeId> {
        let usage = self.usage;
        self.graph.origin = Origin::default();
        self.node = self.step_node(&"PROLOG");
        self.emit(Inst::Prolog);
        let locals = self.graph.local_ids();
        let arguments = self.graph.local_ids().filter(|&id| self.graph[id].is_argument());
        let passings = self.own_layout.arguments.iter().cloned();
        let mut arguments: Vec<_> =
            passings.zip(arguments).map(|(passing, id)| (id, passing)).collect();
        arguments.extend(self.graph.local_ids().filter_map(|id| self.arriving_field(id)));
        self.code.homes = vec![Home::Unused; self.graph.locals.len()];
        let (mut zeroed_registers, mut in_place) = (Vec::new(), Vec::new());
        for id in locals {
            let is_temp = matches!(self.graph[id].role, crate::jit::ir::Role::Temp(_));
            if usage.references[id.index()] == 0 && (self.optimise || is_temp) {
                continue;
            }
            let passing = arguments
                .binary_search_by_key(&id, |argument| argument.0)
                .ok()
                .map(|at| &arguments[at].1);
            if passing.is_some_and(|it| it.by_reference) && self.can_use_in_place(id) {
                in_place.push(id);
                continue;
            }
            let must_zero = passing.is_none() && self.must_zero(id, usage.read_first[id.index()]);
            let kind = match passing {
                Some(&Passing { location: Location::Stack(offset), by_reference: false }) => {
                    SlotKind::Incoming(offset)
                }
                Some(Passing { location: Location::Registers(pieces), by_reference: false }) => {
                    self.slot_for_argument_in(pieces[0].reg)
                }
                _ if must_zero => SlotKind::Zeroed,
                _ => SlotKind::Plain,
            };
            self.give_home(id, kind);
            zeroed_registers
                .extend((must_zero && self.graph[id].in_memory.is_none()).then_some(id));
        }
        self.home_return_buffer();
        let mut copies = Vec::new();
        for (id, passing) in arguments {
            if in_place.contains(&id) {
                self.home_address(id, passing.location);
            } else if self.home(id) != Home::Unused && usage.read_first[id.index()] {
                copies.extend(self.home_argument(id, &passing).map(|pointer| (id, pointer)));
            }
        }
        // Last, since copying a large struct is a call.
        for (id, pointer) in copies {
            self.child(&"HOME_ARG", |this| {
                let size = this.graph[id].ty.size(this.graph.types);
                let first = this.code.steps.len();
                this.copy_block(this.slot_of(id), Address::at(pointer, 0), size);
                for index in first..this.code.steps.len() {
                    let step = this.code.steps[index].id;
                    this.note(step, Anchor::Main, |graph| PrologStep::CopyArgument {
                        argument: graph.local_name(id),
                    });
                }
            });
        }
        zeroed_registers.into_iter().for_each(|id| self.zero_register(id));
        self.store_gs_cookie();
        vec![self.node]
    }

    /// On Windows x64 most structs come by address, so copying each would distort its listings.
    /// The pointer needs a register, and the struct the padding that a local has.
    fn can_use_in_place(&self, id: LocalId) -> bool {
        self.convention.is_positional
            && self.memory_unless_optimised().is_none()
            && self.graph[id].ty.size(self.graph.types).is_multiple_of(8)
    }

    fn home_address(&mut self, id: LocalId, location: Location) {
        let pointer = self.add_temp(Ty::ByRef, "points at the caller's copy of a struct", None);
        self.graph[pointer].name = self.graph[id].name.as_ref().map(|it| format!("&{it}").into());
        self.graph[id].reached_through = Some(pointer);
        self.home_argument(pointer, &Passing { location, by_reference: false });
    }

    fn slot_for_argument_in(&self, register: Reg) -> SlotKind {
        self.convention.shadow_slot(register).map_or(SlotKind::Plain, SlotKind::Incoming)
    }

    /// A field that has a register to itself on entry is as good as an argument.
    fn arriving_field(&self, id: LocalId) -> Option<(LocalId, Passing)> {
        let (reg, size) = (self.graph[id].arrives_in?, self.graph[id].ty.scalar_size());
        let location = Location::Registers(smallvec![Piece { reg, offset: 0, size }]);
        Some((id, Passing { location, by_reference: false }))
    }

    /// A reference in the frame is zeroed even if it is written first: RyuJIT reports such a slot
    /// to the collector for the whole method.
    fn must_zero(&self, id: LocalId, read_first: bool) -> bool {
        let local = &self.graph[id];
        let has_references = local.ty.has_references(self.graph.types);
        read_first && (local.starts_zero || has_references)
            || has_references && local.in_memory.is_some()
    }

    fn zero_register(&mut self, id: LocalId) {
        let Home::Register(dst) = self.home(id) else { return };
        let (ty, declared) = (self.graph[id].ty.widened(), self.graph[id].starts_zero);
        let reason = if declared { ZeroingReason::LocalsInit } else { ZeroingReason::References };
        self.child(&"ZERO_INIT", |this| {
            this.explained(Inst::Const { ty, dst, value: 0 }, |graph| ZeroingNote::Register {
                local: graph.local_name(id),
                reason,
            })
        });
    }

    fn home_return_buffer(&mut self) {
        let Returning::Buffer(register) = self.own_layout.result else { return };
        let buffer = self.graph.temp(Ty::ByRef, "points at the caller's return buffer");
        self.graph[buffer].in_memory = self.memory_unless_optimised();
        self.give_home(buffer, self.slot_for_argument_in(register));
        self.graph[buffer].name = self.graph.notes.is_some().then(|| "RetBuf".into());
        self.return_buffer = Some(buffer);
        self.child(&"HOME_ARG", |this| {
            let step = this.write_local(buffer, register.into());
            this.note_homing(step, buffer, register, Ty::ByRef);
        });
    }

    fn note_homing(&mut self, step: StepId, id: LocalId, from: Reg, ty: Ty) {
        let (from, to_frame) =
            (self.backend.register_name(from, ty), self.graph[id].in_memory.is_some());
        self.note(step, Anchor::Main, |graph| PrologStep::HomeArgument {
            argument: Some(graph.local_name(id)),
            from,
            to_frame,
        });
        if to_frame && self.convention.is_positional {
            self.note(step, Anchor::Main, |_| SystemNote::ShadowSlot);
        }
    }

    /// For a struct that comes by reference, gives the register that points at it.
    fn home_argument(&mut self, id: LocalId, passing: &Passing) -> Option<VReg> {
        let ty = self.graph[id].ty;
        let direct = match self.home(id) {
            Home::Register(register) => Some(register),
            _ => None,
        };
        if direct.is_none()
            && !passing.by_reference
            && matches!(passing.location, Location::Stack(_))
        {
            return None;
        }
        self.child(&"HOME_ARG", |this| {
            let pointer = passing.by_reference.then(|| this.fresh(Ty::ByRef));
            match (&passing.location, pointer) {
                (&Location::Stack(offset), _) => {
                    let (ty, address) = (
                        pointer.map_or(ty, |_| Ty::ByRef),
                        Address::of(Base::Incoming).plus(offset as i32),
                    );
                    let load = Inst::Load { ty, dst: pointer.or(direct)?, address };
                    let step = this.explained(load, |graph| PrologStep::LoadStackArgument {
                        argument: graph.local_name(id),
                    });
                    this.note_stack_slot(step, offset, ty);
                }
                (Location::Registers(pieces), Some(dst)) => {
                    let copy = Inst::Move { ty: Ty::ByRef, dst, src: pieces[0].reg.into() };
                    this.explained(copy, |graph| PrologStep::CopyArgument {
                        argument: graph.local_name(id),
                    });
                }
                (Location::Registers(pieces), None) if ty.is_aggregate() => {
                    for piece in pieces {
                        let part = piece_type(this.graph.types, ty, piece);
                        let address = this.slot_of(id).plus(piece.offset as i32);
                        let step = this.emit(Inst::Store {
                            ty: part,
                            address,
                            src: Operand::Reg(piece.reg.into()),
                        });
                        this.note_homing(step, id, piece.reg, part);
                    }
                }
                (Location::Registers(pieces), None) => {
                    let step = this.write_local(id, pieces[0].reg.into());
                    this.note_homing(step, id, pieces[0].reg, ty.widened());
                }
            }
            pointer
        })
    }

    fn store_gs_cookie(&mut self) {
        if !self.graph.body.uses_local_alloc() {
            return;
        }
        self.code.has_local_alloc = true;
        let cookie = self.graph.temp(Ty::Long, "guards the return address against buffer overruns");
        self.graph[cookie].in_memory = Some(InMemory::Required);
        self.graph[cookie].name = Some("GsCookie".into());
        self.give_home(cookie, SlotKind::GsCookie);
        self.gs_cookie = Some(cookie);
        self.child(&"GS_COOKIE", |this| {
            let (value, load) = this.symbol(Symbol::GsCookie);
            this.note(load, Anchor::Main, |_| PrologStep::LoadGsCookie);
            let store = this.write_local(cookie, value);
            this.note(store, Anchor::Main, |_| PrologStep::StoreGsCookie);
        });
    }

    pub(super) fn check_gs_cookie(&mut self) {
        let Some(cookie) = self.gs_cookie else { return };
        self.child(&"GS_CHECK", |this| {
            let target = this.out_of_line(true, |this| {
                let call = this.call_helper(Helper::FailFast, &[]);
                this.note(call, Anchor::Main, |_| EpilogStep::GsCookieFailure);
                this.explained(Inst::Trap, |_| CallNote::Unreachable);
            });
            let (expected, load) = this.symbol(Symbol::GsCookie);
            this.note(load, Anchor::Main, |_| EpilogStep::LoadGsCookie);
            let (stored, _) = this.flag_operand(Ty::Long, this.slot_of(cookie));
            if let (Operand::Reg(_), Some(&load)) = (stored, this.code.steps.last()) {
                this.note(load.id, Anchor::Main, |_| EpilogStep::LoadStoredGsCookie);
            }
            let test = this.compare(
                Condition::signed(Relation::Ne),
                Ty::Long,
                stored,
                Operand::Reg(expected),
            );
            let step = this.explained(Inst::Branch { test, target }, |_| EpilogStep::CheckGsCookie);
            this.note(step, Anchor::Last, |_| EpilogStep::GsCookieChanged);
        });
    }

    pub(super) fn choose_frame_pointer(&mut self) {
        let graph = &*self.graph;
        let mut position = vec![usize::MAX; graph.blocks.len()];
        let mut has_loop = false;
        for (index, &block) in graph.order.iter().enumerate() {
            position[block.index()] = index;
            let in_loop = graph[block].weight > 1.0 && graph[block].exit != Exit::Return;
            has_loop |= in_loop
                && graph[block].exit.successors().any(|next| position[next.index()] <= index);
        }
        let is_user_call =
            |inst: &Inst| matches!(inst, Inst::Call { site, .. } if site.method.is_some());
        let calls = self.code.steps.iter().filter(|step| is_user_call(&step.inst)).count();
        let reasons = [
            (self.has_handlers, FramePointerReason::Handlers),
            (self.code.has_local_alloc, FramePointerReason::LocalAlloc),
            (self.code.has_pinvoke, FramePointerReason::PInvoke),
            (self.code.frame_pointer.is_some(), FramePointerReason::TailCall),
            (self.traits.always_has_frame_pointer, FramePointerReason::Always),
            (!self.optimise, FramePointerReason::Unoptimised),
            (has_loop && self.convention.chains_frames, FramePointerReason::Loop),
            (calls > FEW_CALLS && self.convention.chains_frames, FramePointerReason::ManyCalls),
        ];
        self.code.frame_pointer =
            reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason));
    }

    pub(super) fn is_native_transition(&self, callee: Callee) -> bool {
        match callee {
            Callee::PInvoke(method) => {
                !self.graph.types.method_has_attribute(method, "SuppressGCTransitionAttribute")
            }
            other => other == Callee::NativePointer,
        }
    }
}
