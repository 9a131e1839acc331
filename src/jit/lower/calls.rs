//! Calls: evaluating arguments, putting them where the convention says, and reaching the target.

use smallvec::SmallVec;

use super::Lowering;
use crate::jit::ir::{Call, Callee, Graph, LocalId, Op, Ty};
use crate::jit::machine::{
    Address, Anchor, Base, CallSite, CallTarget, Inst, Operand, StepId, VReg,
};
use crate::listing::NodeId;
use crate::listing::comment::{CallNote, CheckNote, InMemory, Name, SystemNote};
use crate::target::convention::{CallLayout, Location, Passing, Piece, Reg, RegSet, Returning};
use crate::target::{Helper, Symbol, object};
use crate::types::{MethodId, Types};

#[derive(Clone, Copy)]
pub(super) enum Destination {
    Unused,
    Register(VReg),
    /// A whole local, so it is padded to eight bytes.
    Memory(Address),
    /// Registers that stand for the parts of this struct, until its fields are read.
    Pieces(LocalId),
}

/// An evaluated argument or return value that has yet to be put in its place.
#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub ty: Ty,
    pub source: Source,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Register(VReg),
    /// A leaf whose value cannot change meanwhile, so it is made right in its place.
    Late(NodeId),
    /// A struct, which can be read in whole registers' widths.
    Memory(Address),
    /// A promoted struct: its field list.
    Fields(NodeId),
}

type Arguments = SmallVec<[Argument; 4]>;

/// A call whose operands are evaluated.
pub(super) struct Prepared {
    pub node: NodeId,
    pub call: Call,
    pub layout: CallLayout,
    pub arguments: Arguments,
    /// The function pointer of an indirect call.
    pub pointer: Option<VReg>,
}

/// The type in which a part of a struct travels. It may be wider than the part.
pub(super) fn piece_type(types: &Types, whole: Ty, piece: &Piece) -> Ty {
    let Ty::Struct(ty) = whole else { return whole.widened() };
    let reference = types.gc_slots(ty).iter().find(|slot| slot.offset == piece.offset);
    match (piece.reg.is_vector(), piece.size, reference) {
        (true, ..=4, _) => Ty::Float,
        (true, 16, _) => Ty::Simd16,
        (true, ..) => Ty::Double,
        (_, _, Some(slot)) if slot.is_byref => Ty::ByRef,
        (_, _, Some(_)) => Ty::Ref,
        (_, 1, _) => Ty::UByte,
        (_, 2, _) => Ty::UShort,
        (_, 3 | 4, _) => Ty::Int,
        _ => Ty::Long,
    }
}

fn method_name(graph: &Graph, method: MethodId) -> Name {
    graph.types.method_name(method).clone()
}

impl Lowering<'_, '_> {
    fn volatile(&self) -> RegSet {
        RegSet::ALL.without(self.convention.callee_saved)
    }

    pub(super) fn emit_call(&mut self, site: CallSite, results: RegSet) -> StepId {
        self.code.makes_calls = true;
        self.emit(Inst::Call { site, results, clobbers: self.volatile(), native_return: None })
    }

    /// For helpers that lowering itself brings in. Any result is in the first result register.
    pub(super) fn call_helper(&mut self, helper: Helper, values: &[VReg]) -> StepId {
        let mut arguments = RegSet::EMPTY;
        for (&src, &dst) in values.iter().zip(self.convention.integer_arguments) {
            self.emit(Inst::Move { ty: Ty::Long, dst: dst.into(), src });
            arguments.insert(dst);
        }
        let site = CallSite { target: CallTarget::Helper(helper), method: None, arguments };
        self.emit_call(site, RegSet::of(&self.convention.integer_results[..1]))
    }

    pub(super) fn call_helper_explained(&mut self, helper: Helper, values: &[VReg]) -> StepId {
        let step = self.call_helper(helper, values);
        self.note(step, Anchor::Main, |_| CallNote::helper(helper.name()));
        step
    }

    pub(super) fn evaluate(&mut self, node: NodeId) -> Argument {
        let ty = self.graph[node].ty.widened();
        let is_steady_load =
            matches!(self.graph[node].op, Op::LclVar(local) if !self.graph[local].address_taken);
        let source = if self.graph[node].op == Op::FieldList {
            Source::Fields(node)
        } else if ty.is_aggregate() {
            let address = self.struct_source(node);
            let size = ty.size(self.graph.types);
            let padded = matches!(self.graph[node].op, Op::LclVar(_))
                || matches!(size % 8, 0 | 1 | 2 | 4)
                || size > 32;
            Source::Memory(if padded {
                address
            } else {
                self.copy_to_temp(Argument { ty, source: Source::Memory(address) })
            })
        } else if self.graph[node].op.is_constant() || is_steady_load && self.is_in_memory(node) {
            Source::Late(node)
        } else {
            Source::Register(self.value(node))
        };
        Argument { ty, source }
    }

    pub(super) fn copy_to_temp(&mut self, argument: Argument) -> Address {
        let temp = self.add_temp(
            argument.ty,
            "holds a copy of a struct that is passed",
            Some(InMemory::Struct),
        );
        let to = self.slot_of(temp);
        self.write_struct(argument, to);
        to
    }

    /// Gives the first step.
    pub(super) fn write_struct(&mut self, argument: Argument, to: Address) -> StepId {
        let first = self.code.steps.len();
        match argument.source {
            Source::Memory(from) => {
                return self.copy_block(to, from, argument.ty.size(self.graph.types));
            }
            Source::Fields(list) => self.on(list, |this| this.store_fields(list, to)),
            Source::Register(_) | Source::Late(_) => {
                unreachable!("a struct is not held in one register")
            }
        }
        self.code.steps[first].id
    }

    pub(super) fn in_register(&mut self, argument: Argument) -> VReg {
        match argument.source {
            Source::Register(register) => register,
            Source::Late(node) | Source::Fields(node) => self.value(node),
            Source::Memory(address) => {
                let dst = self.fresh(Ty::ByRef);
                self.load_address(Ty::ByRef, dst, address);
                dst
            }
        }
    }

    /// Calls `each` with the step that fills each register.
    pub(super) fn put_in_registers(
        &mut self,
        argument: Argument,
        pieces: &[Piece],
        mut each: impl FnMut(&mut Self, StepId, &'static str),
    ) -> RegSet {
        let mut filled = RegSet::EMPTY;
        for piece in pieces {
            let (ty, dst) = (piece_type(self.graph.types, argument.ty, piece), piece.reg.into());
            match argument.source {
                Source::Register(src) => _ = self.emit(Inst::Move { ty, dst, src }),
                Source::Late(node) => self.value_into(node, dst),
                Source::Fields(list) => self.on(list, |this| this.pack_fields(list, piece)),
                Source::Memory(address) => {
                    self.emit(Inst::Load { ty, dst, address: address.plus(piece.offset as i32) });
                }
            }
            let step = self.code.steps[self.code.steps.len() - 1].id;
            each(self, step, self.backend.register_name(piece.reg, ty.widened()));
            filled.insert(piece.reg);
        }
        filled
    }

    pub(super) fn prepare(&mut self, node: NodeId) -> Prepared {
        let types = self.graph.types;
        let call = self.graph.as_call(node).expect("only calls are prepared").clone();
        let has_pointer = call.callee.takes_address();
        let count = self.graph[node].operands.len() - usize::from(has_pointer);
        let (mut arguments, mut shapes) = (Arguments::new(), SmallVec::<[_; 8]>::new());
        for index in 0..count {
            let argument = self.evaluate(self.graph.operand(node, index));
            arguments.push(argument);
            shapes.push(call.declared(index, argument.ty).for_convention(types));
        }
        let pointer = has_pointer.then(|| self.value(self.graph.operand(node, count)));
        let layout = self.convention.lay_out(
            types,
            call.has_this,
            &shapes,
            self.graph[node].ty.for_convention(types),
        );
        // As in RyuJIT's LIR, a node above each argument owns the move to its place.
        for (index, passing) in layout.arguments.iter().enumerate() {
            let name = if matches!(passing.location, Location::Stack(_)) {
                &"PUTARG_STK"
            } else {
                &"PUTARG_REG"
            };
            let wrapper =
                self.graph.step(name, arguments[index].ty, &[self.graph.operand(node, index)]);
            self.graph[wrapper].origin = self.graph[node].origin;
            self.graph[node].operands[index] = wrapper;
        }
        Prepared { node, call, layout, arguments, pointer }
    }

    fn note_argument(
        &mut self,
        step: StepId,
        call: &Call,
        index: usize,
        register: Option<&'static str>,
    ) {
        let Some(method) = call.callee.method() else { return };
        self.note(step, Anchor::Main, |graph| {
            let name = graph.types.argument_name(method, index);
            CallNote::Argument {
                name: name.map_or_else(|| format!("argument {index}").into(), Name::from),
                register,
            }
        });
    }

    /// Replaces each struct that goes by reference with the address of a copy from `make_copy`.
    pub(super) fn copy_by_reference(
        &mut self,
        prepared: &mut Prepared,
        mut make_copy: impl FnMut(&mut Self, Argument) -> Address,
    ) {
        for (index, passing) in prepared.layout.arguments.iter().enumerate() {
            let argument @ Argument { ty, .. } = prepared.arguments[index];
            if passing.by_reference {
                let pointer = self.on(self.graph.operand(prepared.node, index), |this| {
                    let first = this.code.steps.len();
                    let source = Source::Memory(make_copy(this, argument));
                    let step = this.code.steps[first].id;
                    this.note_struct_copy(step, ty, true);
                    if this.convention.is_positional {
                        this.note(step, Anchor::Main, |graph| SystemNote::OddSize {
                            bytes: ty.size(graph.types),
                        });
                    }
                    this.in_register(Argument { ty, source })
                });
                prepared.arguments[index] =
                    Argument { ty: Ty::ByRef, source: Source::Register(pointer) };
            }
        }
    }

    fn note_struct_copy(&mut self, step: StepId, ty: Ty, by_reference: bool) {
        let (Ty::Struct(ty), target) = (ty, self.traits.target) else { return };
        self.note(step, Anchor::Main, |graph| CallNote::StructCopy {
            ty: graph.types.name(ty).clone(),
            bytes: graph.types.size_of(ty),
            target,
            by_reference,
        });
    }

    pub(super) fn put_on_stack(&mut self, prepared: &Prepared, area: Base) {
        for (index, passing) in prepared.layout.arguments.iter().enumerate() {
            let Location::Stack(offset) = passing.location else { continue };
            let (Argument { ty, source }, address) =
                (prepared.arguments[index], Address::of(area).plus(offset as i32));
            self.on(self.graph.operand(prepared.node, index), |this| {
                let src = match source {
                    Source::Memory(_) | Source::Fields(_) => {
                        let step = this.write_struct(Argument { ty, source }, address);
                        return this.note_struct_copy(step, ty, false);
                    }
                    Source::Register(register) => Operand::Reg(register),
                    Source::Late(node) => this.register_or_immediate(node),
                };
                let is_packed = this.convention.packs_stack_arguments;
                let ty = if is_packed { prepared.call.declared(index, ty) } else { ty };
                let step = this.emit(Inst::Store { ty, address, src });
                this.note_argument(step, &prepared.call, index, None);
                this.note_stack_slot(step, offset, ty);
            });
        }
    }

    /// Says why a number is where it is among the stack arguments, if Linux would differ.
    pub(super) fn note_stack_slot(&mut self, step: StepId, offset: u32, ty: Ty) {
        if self.convention.is_positional && offset == self.convention.shadow_bytes() {
            self.note(step, Anchor::Main, |_| SystemNote::AboveShadowSpace);
        } else if self.convention.packs_stack_arguments && ty.scalar_size() < 8 {
            self.note(step, Anchor::Main, |_| SystemNote::Packed { bytes: ty.scalar_size() });
        }
    }

    /// Says why an argument passes over a free register of its own kind, if it does.
    fn note_position(&mut self, step: StepId, register: Reg, earlier: RegSet) {
        let Some(slot) = self.convention.shadow_slot(register) else { return };
        if earlier.iter().any(|it| it.is_vector() != register.is_vector()) {
            self.note(step, Anchor::Main, |_| SystemNote::ByPosition { position: slot / 8 });
        }
    }

    /// Fills the argument registers and loads whatever the dispatch needs. With `fixed`, a
    /// register that the target depends on is that one, which an epilog leaves alone.
    pub(super) fn aim(
        &mut self,
        prepared: &Prepared,
        buffer: Option<Address>,
        fixed: Option<Reg>,
    ) -> CallSite {
        let call = &prepared.call;
        let scratch = |this: &mut Self, ty| fixed.map_or_else(|| this.fresh(ty), VReg::from);
        let delegate = matches!(call.callee, Callee::Delegate(_)).then(|| {
            self.on(self.graph.operand(prepared.node, 0), |this| {
                this.in_register(prepared.arguments[0])
            })
        });
        let mut arguments = RegSet::EMPTY;
        if let (Returning::Buffer(register), Some(address), Ty::Struct(ty)) =
            (&prepared.layout.result, buffer, self.graph[prepared.node].ty)
        {
            self.load_address(Ty::ByRef, (*register).into(), address);
            let step = self.code.steps[self.code.steps.len() - 1].id;
            self.note(step, Anchor::Main, |graph| CallNote::ReturnBuffer {
                ty: graph.types.name(ty).clone(),
                bytes: graph.types.size_of(ty),
            });
            arguments.insert(*register);
        }
        for (index, passing) in
            prepared.layout.arguments.iter().enumerate().skip(delegate.iter().len())
        {
            let Passing { location: Location::Registers(pieces), .. } = passing else { continue };
            let filled = self.on(self.graph.operand(prepared.node, index), |this| {
                this.put_in_registers(prepared.arguments[index], pieces, |this, step, register| {
                    this.note_argument(step, call, index, Some(register));
                    this.note_position(step, pieces[0].reg, arguments);
                })
            });
            arguments = arguments.union(filled);
        }
        let this = self.convention.integer_arguments[0];
        let subject =
            |graph: &Graph| graph.describe(graph.operand(graph.operand(prepared.node, 0), 0));
        if call.null_check {
            self.explained(Inst::NullCheck(Address::at(this, 0).faulting()), |graph| {
                CheckNote::ExplicitNull { subject: subject(graph) }
            });
        }
        let target = match (call.callee, delegate, prepared.pointer) {
            (_, Some(delegate), _) => {
                let address = Address::at(delegate, object::DELEGATE_TARGET).faulting();
                let holder = fixed.map_or(delegate, VReg::from);
                self.emit(Inst::Move { ty: Ty::Ref, dst: holder, src: delegate });
                let address = Address { base: Base::Reg(holder), ..address };
                let step = self
                    .explained(Inst::Load { ty: Ty::Ref, dst: this.into(), address }, |_| {
                        CallNote::DelegateTarget
                    });
                self.note(step, Anchor::Main, |graph| CheckNote::ImplicitNull {
                    subject: subject(graph),
                });
                arguments.insert(this);
                CallTarget::Cell(Address::at(holder, object::DELEGATE_METHOD_PTR))
            }
            (Callee::Virtual { slot, .. }, ..) => {
                let (chunk_offset, slot_offset) = object::vtable_offsets(slot);
                let (table, chunk) = (scratch(self, Ty::Long), scratch(self, Ty::Long));
                let load = Inst::Load {
                    ty: Ty::Long,
                    dst: table,
                    address: Address::at(this, 0).faulting(),
                };
                let step = self.explained(load, |_| CallNote::LoadMethodTable);
                self.note(step, Anchor::Main, |graph| CheckNote::ImplicitNull {
                    subject: subject(graph),
                });
                let load = Inst::Load {
                    ty: Ty::Long,
                    dst: chunk,
                    address: Address::at(table, chunk_offset),
                };
                self.explained(load, |_| CallNote::LoadChunk { slot });
                CallTarget::Cell(Address::at(chunk, slot_offset))
            }
            (Callee::Interface(method), ..) => {
                let cell = self.convention.interface_cell;
                let load =
                    Inst::LoadSymbol { dst: cell.into(), symbol: Symbol::InterfaceCell(method) };
                let step = self.explained(load, |graph| CallNote::InterfaceCell {
                    method: method_name(graph, method),
                });
                if self.traits.names_calls_in_comments {
                    self.note(step, Anchor::Main, |graph| CallNote::CodeFor {
                        method: method_name(graph, method),
                    });
                }
                arguments.insert(cell);
                CallTarget::Cell(Address::at(cell, 0))
            }
            (_, _, Some(src)) => {
                let dst = fixed.map_or(src, VReg::from);
                self.emit(Inst::Move { ty: Ty::Long, dst, src });
                CallTarget::Register(dst)
            }
            (Callee::Helper(helper), ..) => CallTarget::Helper(helper),
            (Callee::PInvoke(method), ..) => {
                CallTarget::Cell(Address::of(Base::Symbol(Symbol::NativeCell(method))))
            }
            (Callee::Direct(method), ..) => {
                CallTarget::Cell(Address::of(Base::Symbol(Symbol::CallCell(method))))
            }
            (callee, ..) => unreachable!("{callee:?} lacks its operand"),
        };
        CallSite { target, method: call.callee.method(), arguments }
    }

    /// Says on the call's own instruction what it reaches.
    pub(super) fn note_target(&mut self, step: StepId, node: NodeId, callee: Callee) {
        if self.graph.notes.is_none() {
            return;
        }
        let name = |method| method_name(self.graph, method);
        let has_own_comment =
            self.graph.notes.iter().any(|notes| notes.comments.contains_key(&node));
        let note = match callee {
            Callee::Direct(method) if self.graph.types.method(method).is_unresolved() => {
                CallNote::Unresolved { method: name(method) }
            }
            Callee::Direct(_) | Callee::PInvoke(_) => CallNote::Direct,
            Callee::Virtual { method, slot } => {
                CallNote::Virtual { method: name(method), slot: Some(slot) }
            }
            Callee::Interface(method) => CallNote::Interface { method: name(method) },
            Callee::Delegate(method) => CallNote::Delegate { method: name(method) },
            Callee::Pointer(Some(method)) => CallNote::GenericVirtual { method: name(method) },
            Callee::Pointer(None) | Callee::NativePointer => CallNote::Indirect,
            Callee::Helper(_) if has_own_comment => return,
            Callee::Helper(helper) => CallNote::helper(helper.name()),
        };
        let load = match callee {
            _ if self.traits.memory_operands => None,
            Callee::Virtual { method, slot } => {
                Some(CallNote::LoadSlot { method: name(method), slot })
            }
            Callee::Interface(_) => Some(CallNote::LoadStub),
            Callee::Delegate(_) => Some(CallNote::DelegateMethod),
            _ => None,
        };
        load.into_iter().for_each(|load| self.note(step, Anchor::BeforeLast, |_| load));
        if let Some(method) = callee.method().filter(|_| self.traits.names_calls_in_comments) {
            self.note(step, Anchor::Last, |graph| CallNote::CodeFor {
                method: method_name(graph, method),
            });
        }
        self.note(step, Anchor::Last, |_| note);
    }

    pub(super) fn result_registers(&self, layout: &CallLayout) -> RegSet {
        let mut results = RegSet::EMPTY;
        match &layout.result {
            Returning::Registers(pieces) => {
                pieces.iter().for_each(|piece| results.insert(piece.reg))
            }
            Returning::Buffer(_) if self.convention.return_buffer.is_none() => {
                results.insert(self.convention.integer_results[0]);
            }
            Returning::Buffer(_) => {}
        }
        results
    }

    /// Everything up to the call itself.
    pub(super) fn set_up(
        &mut self,
        prepared: &mut Prepared,
        buffer: Option<Address>,
        fixed: Option<Reg>,
    ) -> CallSite {
        self.copy_by_reference(prepared, Self::copy_to_temp);
        self.code.outgoing_bytes = self.code.outgoing_bytes.max(prepared.layout.stack_bytes);
        self.put_on_stack(prepared, Base::Outgoing);
        self.aim(prepared, buffer, fixed)
    }

    pub(super) fn call(&mut self, node: NodeId, destination: Destination) {
        let mut prepared = self.prepare(node);
        let (ty, callee) = (self.graph[node].ty, prepared.call.callee);
        let buffer = match (destination, &prepared.layout.result) {
            (Destination::Memory(address), _) => Some(address),
            (_, Returning::Buffer(_)) => {
                let temp =
                    self.add_temp(ty, "receives a result that is not used", Some(InMemory::Struct));
                Some(self.slot_of(temp))
            }
            _ => None,
        };
        let switches_mode = self.is_native_transition(callee);
        if !switches_mode && matches!(callee, Callee::PInvoke(_)) {
            self.poll_for_gc();
        }
        let site = self.set_up(&mut prepared, buffer, None);
        let results = self.result_registers(&prepared.layout);
        if switches_mode {
            return self.native_call(site, results, |this| {
                this.take_result(&prepared.layout, ty, destination)
            });
        }
        let step = self.emit_call(site, results);
        self.note_target(step, node, callee);
        self.take_result(&prepared.layout, ty, destination);
    }
}
