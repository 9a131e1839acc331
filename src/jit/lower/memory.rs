//! Stores, write barriers, struct copies, and the checks that guard memory.

use smallvec::SmallVec;

use super::calls::Destination;
use super::{Contained, Lowering};
use crate::il::{Condition, Relation};
use crate::jit::ir::{Arith, Flags, LocalId, Node, Op, Ty};
use crate::jit::machine::{
    Address, Anchor, Base, CallSite, CallTarget, Holder, Home, Inst, Manner, Operand, StepId, Test,
    TestKind, VReg,
};
use crate::listing::NodeId;
use crate::listing::comment::{CheckNote, HandleKind, ObjectNote, Thrown};
use crate::target::convention::RegSet;
use crate::target::{Helper, Symbol};
use crate::types::{Storage, TypeId};

/// A larger struct is copied or zeroed by a helper.
const MAX_UNROLLED_BYTES: u32 = 128;
/// A struct with more references goes to the heap through one bulk helper.
const MAX_SEPARATE_BARRIERS: usize = 3;

/// The offsets and types of the widest moves that cover `range`.
fn chunks(range: std::ops::Range<u32>) -> impl Iterator<Item = (i32, Ty)> {
    let widest = move |offset: u32| {
        let types = [Ty::Simd16, Ty::Long, Ty::Int, Ty::UShort, Ty::UByte];
        types.into_iter().find(|ty| offset + ty.scalar_size() <= range.end).map(|ty| (offset, ty))
    };
    let all = std::iter::successors(widest(range.start), move |&(offset, ty)| {
        widest(offset + ty.scalar_size())
    });
    all.map(|(offset, ty)| (offset as i32, ty))
}

impl Lowering<'_, '_> {
    pub(super) fn store_local(&mut self, node: NodeId, local: LocalId) {
        let value = self.graph.operand(node, 0);
        match self.home(local) {
            _ if self.graph[local].is_in_result_registers => {
                self.on(value, |this| this.call(value, Destination::Pieces(local)));
            }
            Home::Register(dst) if self.register_local(value).is_none() => {
                self.value_into(value, dst)
            }
            Home::Register(_) => {
                let src = self.value(value);
                self.write_local(local, src);
            }
            _ => self.store_to_memory(node, value, None),
        }
    }

    pub(super) fn store_indirect(&mut self, node: NodeId) {
        let [address, value] = [0, 1].map(|index| self.graph.operand(node, index));
        let barrier = self.barrier_for(node, address, value);
        self.store_to_memory(node, value, barrier);
    }

    fn barrier_for(&mut self, node: NodeId, mut address: NodeId, value: NodeId) -> Option<Helper> {
        let needed = match self.graph[node].ty {
            Ty::Struct(ty) => self.graph.types.gc_slots(ty).iter().any(|slot| !slot.is_byref),
            ty => ty == Ty::Ref,
        };
        let because = match self.graph[value].op {
            _ if !needed => return None,
            Op::Int(_) => "null points at nothing",
            Op::Handle(Symbol::String(_)) => "a string literal is never collected",
            Op::Handle(Symbol::TypeObject(_)) => "a type's object is never collected",
            _ => loop {
                match self.graph[address].op {
                    Op::LclAddr(..) => break "the slot is on the stack",
                    Op::IndexAddr(_) => return Some(Helper::AssignRef),
                    Op::FieldAddr(..) | Op::Binary(Arith::Add) => {
                        address = self.graph.operand(address, 0)
                    }
                    _ if self.graph[address].ty == Ty::Ref => return Some(Helper::AssignRef),
                    _ => return Some(Helper::CheckedAssignRef),
                }
            },
        };
        self.graph.note(node, |_| ObjectNote::NoBarrier { because });
        None
    }

    fn store_to_memory(&mut self, node: NodeId, value: NodeId, barrier: Option<Helper>) {
        let ty = self.memory_type(node);
        if barrier.is_none() && self.update_in_place(node, value) {
            return;
        }
        let address = self.place(node);
        match (self.graph[value].op, barrier) {
            (Op::Call(_), _) if ty.is_aggregate() => {
                self.on(value, |this| this.call(value, Destination::Memory(address)));
            }
            (Op::Int(_), _) if ty.is_aggregate() => {
                self.contain(value, Contained::Immediate);
                self.zero_block(address, ty.size(self.graph.types));
            }
            _ if ty.is_aggregate() => {
                let source = self.struct_source(value);
                match (ty, barrier) {
                    (Ty::Struct(ty), Some(_))
                        if self.is_in_union(node) || self.is_in_union(value) =>
                    {
                        self.copy_in_bulk(address, source, ty)
                    }
                    (Ty::Struct(ty), Some(barrier)) => {
                        self.copy_with_barriers(address, source, ty, barrier)
                    }
                    _ => _ = self.copy_block(address, source, ty.size(self.graph.types)),
                }
            }
            (_, Some(barrier)) => {
                let src = self.value(value);
                self.fence(node);
                self.write_barrier(address, src, barrier);
            }
            (Op::Float(0), None) => {
                self.contain(value, Contained::Immediate);
                let ty = if ty == Ty::Float { Ty::Int } else { Ty::Long };
                let src = Operand::Imm(0);
                self.access(node, address, |address| Inst::Store { ty, address, src });
            }
            (_, None) => {
                let src = self.register_or_immediate(self.without_narrowing(value, ty));
                self.access(node, address, |address| Inst::Store { ty, address, src });
            }
        }
    }

    /// Emits the load or the store that `make` gives, with whatever `volatile.` asks of it.
    pub(super) fn access(&mut self, node: NodeId, at: Address, make: impl FnOnce(Address) -> Inst) {
        if !self.needs_ordering(node) {
            self.emit(make(at));
            return;
        }
        let Node { op, ty, flags, .. } = self.graph[node];
        let after_load = op == Op::Ind;
        // The instructions that order by themselves take only aligned integers.
        if !ty.in_vector_register() && !flags.contains(Flags::UNALIGNED) {
            let ordered = make(Address { manner: Manner::Ordered, ..at });
            self.explained(ordered, |_| ObjectNote::Fence { after_load });
        } else if after_load {
            self.emit(make(at));
            self.fence(node);
        } else {
            self.fence(node);
            self.emit(make(at));
        }
    }

    fn needs_ordering(&self, access: NodeId) -> bool {
        self.traits.weak_memory && self.graph[access].flags.contains(Flags::VOLATILE)
    }

    /// What a plain `volatile.` load needs after it, or a store before it.
    fn fence(&mut self, access: NodeId) {
        if self.needs_ordering(access) {
            let after_load = self.graph[access].op == Op::Ind;
            self.explained(Inst::Fence { after_load }, |_| ObjectNote::Fence { after_load });
        }
    }

    /// A small store drops the upper bits by itself.
    fn without_narrowing(&self, value: NodeId, stored: Ty) -> NodeId {
        match self.graph[value].op {
            Op::Cast(cast)
                if !cast.checked
                    && stored.is_small()
                    && cast.to.size() >= Some(stored.scalar_size())
                    && self.graph[self.graph.operand(value, 0)].ty.widened() == Ty::Int =>
            {
                self.graph.operand(value, 0)
            }
            _ => value,
        }
    }

    pub(super) fn struct_source(&mut self, value: NodeId) -> Address {
        self.contain(value, Contained::StructSource);
        self.on(value, |this| this.place(value))
    }

    /// `x = x op y` as one instruction on memory.
    fn update_in_place(&mut self, store: NodeId, value: NodeId) -> bool {
        let ty = self.memory_type(store);
        let Op::Binary(op @ (Arith::Add | Arith::Sub | Arith::And | Arith::Or | Arith::Xor)) =
            self.graph[value].op
        else {
            return false;
        };
        let [load, change] = [0, 1].map(|index| self.graph.operand(value, index));
        let same_place = match (self.graph[store].op, self.graph[load].op) {
            (Op::StoreLclVar(a), Op::LclVar(b)) => a == b,
            (Op::StoreLclFld(a, at), Op::LclFld(b, from)) => (a, at) == (b, from),
            (Op::StoreInd, Op::Ind) => {
                self.same_pure_tree(self.graph.operand(store, 0), self.graph.operand(load, 0))
            }
            _ => false,
        };
        let flags = self.graph[store].flags;
        if !self.optimise
            || !same_place
            || !matches!(ty, Ty::Int | Ty::Long)
            || !self.can_be_memory_operand(load, ty)
            || flags.contains(Flags::VOLATILE)
            || self.graph[change].flags.intersects(Flags::SIDE_EFFECTS)
        {
            return false;
        }
        // The one instruction has to fault if either access could.
        if !self.graph[load].flags.contains(Flags::NON_FAULTING) {
            self.graph[store].flags -= Flags::NON_FAULTING;
        }
        if let Some(mut notes) = self.graph.notes.take() {
            self.graph.walk(load, &mut |node, _| {
                notes.comments.remove(&node);
                self.fates.contained.insert(node, Contained::ReadModifyWrite);
            });
            self.graph.notes = Some(notes);
        }
        self.contain(value, Contained::ReadModifyWrite);
        let (address, src) = (self.place(store), self.register_or_immediate(change));
        self.emit(Inst::Update { op, ty, address, src });
        true
    }

    fn same_pure_tree(&self, a: NodeId, b: NodeId) -> bool {
        !self.graph[a].flags.intersects(Flags::SIDE_EFFECTS) && self.graph.same_tree(a, b)
    }

    fn write_barrier(&mut self, address: Address, src: VReg, helper: Helper) {
        let [slot, reference] = self.convention.barrier_arguments;
        let lea = match address.as_register() {
            Some(src) => Inst::Move { ty: Ty::ByRef, dst: slot.into(), src },
            None => Inst::Lea {
                ty: Ty::ByRef,
                dst: slot.into(),
                address: Address { may_fault: false, ..address },
            },
        };
        self.explained(lea, |_| ObjectNote::BarrierSlot);
        self.explained(Inst::Move { ty: Ty::Ref, dst: reference.into(), src }, |_| {
            ObjectNote::BarrierValue
        });
        let site = CallSite {
            target: CallTarget::Helper(helper),
            method: None,
            arguments: RegSet::of(&[slot, reference]),
        };
        let call = Inst::Call {
            site,
            results: RegSet::EMPTY,
            clobbers: self.convention.barrier_clobbers,
            native_return: None,
        };
        self.explained(call, |_| ObjectNote::Barrier {
            checked: helper == Helper::CheckedAssignRef,
        });
    }

    fn address_in_register(&mut self, address: Address) -> VReg {
        address.as_register().unwrap_or_else(|| {
            let dst = self.fresh(Ty::ByRef);
            self.load_address(Ty::ByRef, dst, address);
            dst
        })
    }

    /// A helper cannot tell a null pointer with an offset from a bad one, so that faults here.
    fn checked_pointer(&mut self, address: Address) -> VReg {
        if address.may_fault {
            self.emit(Inst::NullCheck(address));
        }
        self.address_in_register(address)
    }

    /// Gives the first step.
    pub(super) fn copy_block(&mut self, to: Address, from: Address, size: u32) -> StepId {
        if size > MAX_UNROLLED_BYTES {
            let [from, to] = [from, to].map(|address| self.checked_pointer(address));
            let size = self.constant(Ty::Long, size.into());
            return self.call_helper_explained(Helper::MemCopy, &[to, from, size]);
        }
        let first = self.code.steps.len();
        self.copy_range(to, from, 0..size);
        self.code.steps[first].id
    }

    fn copy_range(&mut self, to: Address, from: Address, range: std::ops::Range<u32>) {
        // All of the source is read first if a store could change it, as in a union, or if that
        // lets neighbouring loads, and then stores, go in pairs.
        let reads_first = self.traits.paired_accesses || self.may_overlap(to, from);
        let [to, from] = [to, from].map(Address::pairable);
        let mut stores = SmallVec::<[_; 4]>::new();
        for (offset, ty) in chunks(range) {
            let dst = self.fresh(ty);
            self.emit(Inst::Load { ty, dst, address: from.plus(offset) });
            let store = Inst::Store { ty, address: to.plus(offset), src: Operand::Reg(dst) };
            if reads_first {
                stores.push(store);
            } else {
                self.emit(store);
            }
        }
        stores.into_iter().for_each(|store| _ = self.emit(store));
    }

    fn may_overlap(&self, a: Address, b: Address) -> bool {
        match (a.base, b.base) {
            (Base::Reg(_), Base::Reg(_)) => true,
            (Base::Slot(a), Base::Slot(b)) => a == b,
            (Base::Reg(_), Base::Slot(slot)) | (Base::Slot(slot), Base::Reg(_)) => {
                matches!(self.code.slot(slot).holder, Holder::Local(it) if self.graph[it].address_taken)
            }
            _ => false,
        }
    }

    /// Whether an access reaches its struct through a type whose fields may overlap.
    fn is_in_union(&self, access: NodeId) -> bool {
        let types = self.graph.types;
        let mut node = access;
        loop {
            match self.graph[node].op {
                Op::FieldAddr(field, _) if types.has_explicit_layout(types.field(field).owner) => {
                    return true;
                }
                Op::Ind | Op::StoreInd if node == access => {}
                Op::FieldAddr(..) => {}
                _ => return false,
            }
            node = self.graph.operand(node, 0);
        }
    }

    fn copy_with_barriers(&mut self, to: Address, from: Address, ty: TypeId, barrier: Helper) {
        let (size, slots) = (self.graph.types.size_of(ty), self.graph.types.gc_slots(ty));
        if size > MAX_UNROLLED_BYTES || slots.len() > MAX_SEPARATE_BARRIERS {
            return self.copy_in_bulk(to, from, ty);
        }
        let mut copied = 0;
        for slot in slots.iter().filter(|slot| !slot.is_byref) {
            self.copy_range(to, from, copied..slot.offset);
            let dst = self.fresh(Ty::Ref);
            self.emit(Inst::Load { ty: Ty::Ref, dst, address: from.plus(slot.offset as i32) });
            self.write_barrier(to.plus(slot.offset as i32), dst, barrier);
            copied = slot.offset + 8;
        }
        self.copy_range(to, from, copied..size);
    }

    /// The two sides may overlap.
    fn copy_in_bulk(&mut self, to: Address, from: Address, ty: TypeId) {
        let [from, to] = [from, to].map(|address| self.checked_pointer(address));
        let size = self.constant(Ty::Long, self.graph.types.size_of(ty).into());
        let call = self.call_helper(Helper::BulkWriteBarrier, &[to, from, size]);
        self.note(call, Anchor::Main, |graph| ObjectNote::BulkBarrier {
            ty: graph.types.name(ty).clone(),
        });
    }

    fn zero_block(&mut self, to: Address, size: u32) {
        if size > MAX_UNROLLED_BYTES {
            let arguments = [self.checked_pointer(to), self.constant(Ty::Long, size.into())];
            self.call_helper_explained(Helper::MemZero, &arguments);
            return;
        }
        let vector = (size >= 16).then(|| self.constant(Ty::Simd16, 0));
        for (offset, ty) in chunks(0..size) {
            let src = vector.filter(|_| ty == Ty::Simd16).map_or(Operand::Imm(0), Operand::Reg);
            self.emit(Inst::Store { ty, address: to.pairable().plus(offset), src });
        }
    }

    pub(super) fn null_check(&mut self, node: NodeId) {
        let pointer = self.graph.operand(node, 0);
        let address = self.address(pointer).faulting();
        self.graph.note(node, |graph| CheckNote::ExplicitNull { subject: graph.describe(pointer) });
        self.emit(Inst::NullCheck(address));
    }

    pub(super) fn bounds_check(&mut self, node: NodeId) {
        let [index, length] = [0, 1].map(|operand| self.graph.operand(node, operand));
        let out_of_range = Condition::unsigned(Relation::Ge);
        let test = if self.graph[index].ty.is_wide() {
            let (index, src, dst) = (self.value(index), self.value(length), self.fresh(Ty::Long));
            self.on(length, |this| {
                this.emit(Inst::Convert { from: Storage::U32, to: Storage::U64, dst, src })
            });
            self.compare(out_of_range, Ty::Long, Operand::Reg(index), Operand::Reg(dst))
        } else {
            self.compare_nodes(out_of_range, index, length)
        };
        self.throw_if(test, Thrown::IndexOutOfRange);
    }

    /// Tests bits of a flag in memory, which a target without memory operands must load first.
    pub(super) fn flag_operand(&mut self, ty: Ty, address: Address) -> (Operand, Ty) {
        if self.traits.memory_operands {
            return (Operand::Mem(address), ty);
        }
        let dst = self.fresh(ty);
        self.emit(Inst::Load { ty, dst, address });
        (Operand::Reg(dst), Ty::Int)
    }

    pub(super) fn symbol(&mut self, symbol: Symbol) -> (VReg, StepId) {
        let dst = self.fresh(Ty::Long);
        (dst, self.emit(Inst::LoadSymbol { dst, symbol }))
    }

    pub(super) fn init_class(&mut self, class: TypeId) {
        let name = move |graph: &crate::jit::ir::Graph| graph.types.name(class).clone();
        let done = self.label();
        let run = self.out_of_line(false, |this| {
            let (handle, step) = this.symbol(Symbol::Type(class));
            this.note(step, Anchor::Main, |graph| ObjectNote::Handle {
                kind: HandleKind::Type,
                name: name(graph),
            });
            let call = this.call_helper(Helper::InitClass, &[handle]);
            this.note(call, Anchor::Main, |graph| ObjectNote::InitCall { class: name(graph) });
            this.emit(Inst::Jump(done));
        });
        let (flag, step) = self.symbol(Symbol::InitFlag(class));
        self.note(step, Anchor::Main, |graph| ObjectNote::InitCheck {
            class: name(graph),
            before_field_init: graph.types.is_before_field_init(class),
        });
        let (left, ty) = self.flag_operand(Ty::UByte, Address::of(Base::Reg(flag)));
        let test = Test {
            kind: TestKind::Bits { any: false },
            ty,
            left,
            right: Operand::Imm(1),
            node: self.node,
        };
        self.emit(Inst::Branch { test, target: run });
        self.emit(Inst::Label(done));
    }
}
