//! Folds address arithmetic into address modes.

use super::{Contained, Lowering};
use crate::jit::ir::{Arith, Cast, Flags, Op, Ty};
use crate::jit::machine::{Address, Base, Home, Inst, Operand, VReg};
use crate::listing::NodeId;
use crate::listing::comment::{CheckNote, ConversionStep, ObjectNote};
use crate::target::object;
use crate::types::Storage;

/// Offsets stay below this, so that adding a frame's or a struct's size cannot overflow.
const MAX_OFFSET: i64 = 1 << 28;

impl Lowering<'_, '_> {
    /// Whether the node reads memory to get its value.
    pub(super) fn is_in_memory(&self, node: NodeId) -> bool {
        match self.graph[node].op {
            Op::LclVar(local) => matches!(self.home(local), Home::Slot(_)),
            _ if self.is_field_of_result(node) => false,
            op => matches!(op, Op::LclFld(..) | Op::Ind | Op::ArrLength),
        }
    }

    /// The type of the memory that a load or a store touches.
    pub(super) fn memory_type(&self, node: NodeId) -> Ty {
        match self.graph[node].op {
            Op::LclVar(local) | Op::StoreLclVar(local) => self.graph[local].ty,
            _ => self.graph[node].ty,
        }
    }

    /// The memory that a load or a store touches.
    pub(super) fn place(&mut self, node: NodeId) -> Address {
        let offset = match self.graph[node].op {
            Op::LclVar(local) | Op::StoreLclVar(local) => return self.slot_of(local),
            Op::LclFld(local, offset) | Op::StoreLclFld(local, offset) => {
                return self.slot_of(local).plus(offset as i32);
            }
            Op::ArrLength => object::ARRAY_LENGTH,
            _ => 0,
        };
        let mut pointer = self.graph.operand(node, 0);
        let address = self.address(pointer).plus(offset);
        if self.graph[node].flags.contains(Flags::NON_FAULTING) {
            // It may rely on an access that its user's instruction has moved after it.
            return Address { may_fault: matches!(address.base, Base::Reg(_)), ..address };
        }
        while let Op::FieldAddr(..) = self.graph[pointer].op {
            pointer = self.graph.operand(pointer, 0);
        }
        // A sum may fault too, but it is no pointer that anybody checks.
        if !matches!(self.graph[pointer].op, Op::Binary(_)) {
            self.graph
                .note(node, |graph| CheckNote::ImplicitNull { subject: graph.describe(pointer) });
        }
        address.faulting()
    }

    /// Where the node's value points.
    pub(super) fn address(&mut self, node: NodeId) -> Address {
        if let Some(ty) = self.as_unbox(node) {
            return self.on(node, |this| this.unbox(node, ty));
        }
        let folds = match self.graph[node].op {
            Op::LclAddr(..) | Op::FieldAddr(..) | Op::IndexAddr(_) => true,
            op => op == Op::Binary(Arith::Add),
        };
        if !folds {
            return Address::at(self.value(node), 0);
        }
        self.contain(node, Contained::AddressMode);
        self.on(node, |this| this.address_mode(node))
    }

    /// Whether a sum has a scaled part, which one `lea` or shifted add takes in with it.
    pub(super) fn is_scaled_sum(&self, node: NodeId) -> bool {
        self.graph[node].ty.is_wide() && self.scale_of(self.graph.operand(node, 1)).is_some()
    }

    fn scale_of(&self, node: NodeId) -> Option<u8> {
        let constant = || self.graph.as_int(self.graph.operand(node, 1));
        match self.graph[node].op {
            Op::Binary(Arith::Mul) => {
                constant().filter(|scale| matches!(scale, 2 | 4 | 8)).map(|scale| scale as u8)
            }
            Op::Binary(Arith::Lsh) => {
                constant().filter(|shift| (1..=3).contains(shift)).map(|shift| 1 << shift)
            }
            _ => None,
        }
    }

    pub(super) fn address_mode(&mut self, node: NodeId) -> Address {
        let operand = |index| self.graph.operand(node, index);
        match self.graph[node].op {
            Op::LclAddr(local, offset) => self.displaced(self.slot_of(local), offset.into()),
            Op::FieldAddr(_, offset) => {
                let base = self.address(operand(0));
                self.displaced(base, offset.into())
            }
            Op::IndexAddr(size) => self.element(operand(0), operand(1), size),
            _ => self.sum(operand(0), operand(1)),
        }
    }

    fn displaced(&mut self, address: Address, distance: i64) -> Address {
        if i64::from(address.offset).saturating_add(distance).saturating_abs() < MAX_OFFSET {
            return address.plus(distance as i32);
        }
        let distance = self.constant(Ty::Long, distance);
        self.indexed(address, distance, 1)
    }

    fn indexed(&mut self, mut address: Address, index: VReg, scale: u8) -> Address {
        if address.index.is_some() || !matches!(address.base, Base::Reg(_)) {
            let base = self.fresh(Ty::ByRef);
            self.load_address(Ty::ByRef, base, address);
            address = Address::at(base, 0);
        }
        Address { index: Some((index, scale)), ..address }
    }

    fn sum(&mut self, left: NodeId, right: NodeId) -> Address {
        let base = self.address(left);
        if let Some(distance) = self.immediate(right) {
            self.contain(right, Contained::AddressMode);
            return self.displaced(base, distance.into());
        }
        let Some(scale) = self.scale_of(right) else {
            let index = self.wide_index(right);
            return self.indexed(base, index, 1);
        };
        self.contain(right, Contained::AddressMode);
        self.contain(self.graph.operand(right, 1), Contained::AddressMode);
        let index = self.wide_index(self.graph.operand(right, 0));
        self.indexed(base, index, scale)
    }

    fn wide_index(&mut self, node: NodeId) -> VReg {
        if let Op::Cast(Cast { from_unsigned: true, checked: false, .. }) = self.graph[node].op
            && self.graph[node].ty.is_wide()
            && self.is_zero_extended(self.graph.operand(node, 0))
        {
            self.contain(node, Contained::AddressMode);
            return self.value(self.graph.operand(node, 0));
        }
        self.value(node)
    }

    /// Whether an int32's register can serve as a 64-bit index as it is.
    fn is_zero_extended(&self, node: NodeId) -> bool {
        self.optimise
            && match self.graph.as_local(node) {
                Some(local) => self.usage.is_zero_extended.get(local.index()) == Some(&true),
                None => self.graph.clears_upper_half(node),
            }
    }

    fn element(&mut self, array: NodeId, index: NodeId, size: u32) -> Address {
        let elements = Address::at(self.value(array), object::ARRAY_ELEMENTS);
        if let Some(constant) = self.immediate(index) {
            self.contain(index, Contained::AddressMode);
            return self.displaced(elements, i64::from(constant) * i64::from(size));
        }
        let mut wide = self.value(index);
        if !self.graph[index].ty.is_wide() && !self.is_zero_extended(index) {
            let (src, dst) = (wide, self.fresh(Ty::Long));
            let widen = Inst::Convert { from: Storage::U32, to: Storage::U64, dst, src };
            self.explained(widen, |_| ObjectNote::Conversion(ConversionStep::Index));
            wide = dst;
        }
        let scale = 1 << size.trailing_zeros().min(3);
        let scaled = match size / scale {
            1 => wide,
            factor => self.calculate(Arith::Mul, Ty::Long, wide, Operand::Imm(factor as i32)),
        };
        self.indexed(elements, scaled, scale as u8)
    }
}
