//! Arithmetic, comparisons and conversions, with .NET's rules for operands of mixed types.

use super::Importer;
use crate::il::{self, BinaryOp, Condition, Conversion};
use crate::jit::ir::{Arith, Cast, Graph, Op, Ty};
use crate::listing::NodeId;
use crate::target::Helper;
use crate::types::Storage;

impl Graph<'_> {
    /// An unchecked conversion.
    pub(in crate::jit) fn cast(&mut self, value: NodeId, to: Ty, from_unsigned: bool) -> NodeId {
        self.add(
            Op::Cast(Cast { to: to.storage(), from_unsigned, checked: false }),
            to.widened(),
            &[value],
        )
    }

    /// Converts a value as a store to a variable of type `to` does.
    pub(in crate::jit) fn coerce(&mut self, value: NodeId, to: Ty) -> NodeId {
        let from = self[value].ty.widened();
        let unchanged = match to {
            _ if to.is_small() => from == Ty::Int && self.fits(value, to),
            _ => from == to || from.is_wide() && to.is_wide() || to.is_aggregate(),
        };
        match self[value].op {
            _ if unchanged => value,
            Op::Int(constant) => self.retype_constant(value, Op::Int(to.wrap(constant)), to),
            _ => self.cast(value, to, false),
        }
    }

    fn retype_constant(&mut self, constant: NodeId, op: Op, ty: Ty) -> NodeId {
        let node = &mut self[constant];
        (node.op, node.ty) = (op, ty.widened());
        constant
    }

    /// Whether an `Int` is sure to be in the range of a small type.
    pub(in crate::jit) fn fits(&self, value: NodeId, small: Ty) -> bool {
        let within = |ty| {
            ty == small
                || ty == Ty::UByte && small != Ty::Byte
                || ty == Ty::Byte && small == Ty::Short
        };
        match self[value].op {
            Op::Int(constant) => small.wrap(constant) == constant,
            Op::Compare(_) => true,
            Op::Cast(cast) => within(Ty::of_storage(cast.to)),
            Op::LclVar(local) => within(self[local].ty),
            _ => within(self[value].ty),
        }
    }
}

impl Importer<'_, '_> {
    pub(super) fn coerce(&mut self, value: NodeId, to: Ty) -> NodeId {
        self.graph.coerce(value, to)
    }

    fn result_type(&self) -> Ty {
        self.current().pushed.map_or(Ty::Void, Ty::of_stack)
    }

    /// Pops two operands and brings the narrower up to the other's type.
    fn pop_pair(&mut self, zero_extend: bool) -> [NodeId; 2] {
        let (right, left) = (self.pop(), self.pop());
        let types = [left, right].map(|node| self.graph[node].ty.widened());
        let common = match types {
            [a, b] if a == b => return [left, right],
            [a, _] if a.is_float() => Ty::Double,
            _ => Ty::Long,
        };
        [left, right].map(|node| match self.graph[node].ty.widened() {
            Ty::Int if zero_extend => self.graph.cast(node, Ty::Long, true),
            _ => self.coerce(node, common),
        })
    }

    pub(super) fn binary(&mut self, op: BinaryOp) {
        let ty = self.result_type();
        let checked = |op, unsigned| Op::Checked { op, unsigned };
        let node_op = match op {
            BinaryOp::Add => Op::Binary(Arith::Add),
            BinaryOp::Sub => Op::Binary(Arith::Sub),
            BinaryOp::Mul => Op::Binary(Arith::Mul),
            BinaryOp::Div => Op::Binary(Arith::Div),
            BinaryOp::DivUnsigned => Op::Binary(Arith::UDiv),
            BinaryOp::Rem => Op::Binary(Arith::Mod),
            BinaryOp::RemUnsigned => Op::Binary(Arith::UMod),
            BinaryOp::And => Op::Binary(Arith::And),
            BinaryOp::Or => Op::Binary(Arith::Or),
            BinaryOp::Xor => Op::Binary(Arith::Xor),
            BinaryOp::ShiftLeft => Op::Binary(Arith::Lsh),
            BinaryOp::ShiftRight => Op::Binary(Arith::Rsh),
            BinaryOp::ShiftRightUnsigned => Op::Binary(Arith::Rsz),
            BinaryOp::AddChecked { unsigned } => checked(Arith::Add, unsigned),
            BinaryOp::SubChecked { unsigned } => checked(Arith::Sub, unsigned),
            BinaryOp::MulChecked { unsigned } => checked(Arith::Mul, unsigned),
        };
        let operands = match op.is_shift() {
            true => {
                let count = self.pop_as(Ty::Int);
                [self.pop(), count]
            }
            false => self.pop_pair(matches!(node_op, Op::Checked { unsigned: true, .. })),
        };
        let node = match (op, ty) {
            (BinaryOp::Rem, Ty::Float) => self.helper(Helper::FloatRemainder, ty, &operands),
            (BinaryOp::Rem, Ty::Double) => self.helper(Helper::DoubleRemainder, ty, &operands),
            _ => self.graph.add(node_op, ty, &operands),
        };
        self.push(node);
    }

    pub(super) fn unary(&mut self, op: Op) {
        let operand = self.pop();
        let node = self.graph.add(op, self.result_type(), &[operand]);
        self.push(node);
    }

    /// An unsigned branch zero-extends an int32 that meets a native int, unless it is a constant.
    pub(super) fn comparison(&mut self, condition: Condition, zero_extend: bool) -> NodeId {
        let top_two = &self.stack[self.stack.len() - 2..];
        let is_int_constant =
            |&node: &NodeId| self.graph[node].ty == Ty::Int && self.graph.as_int(node).is_some();
        let operands = self.pop_pair(zero_extend && !top_two.iter().any(is_int_constant));
        self.graph.add(Op::Compare(condition), Ty::Int, &operands)
    }

    pub(super) fn convert(&mut self, conversion: Conversion) {
        let Conversion { mut to, checked, from_unsigned } = conversion;
        let value = self.pop();
        let from = self.graph[value].ty.widened();
        // `conv.r.un` and then `conv.r4` round once, not by way of a double.
        let to_single = Conversion { to: Storage::F32, checked: false, from_unsigned: false };
        if to == Storage::F64 && from_unsigned && self.peek() == Some(&il::Op::Convert(to_single)) {
            to = Storage::F32;
        }
        let to = match to {
            Storage::NativeInt => Storage::I64,
            Storage::NativeUInt => Storage::U64,
            other => other,
        };
        let target = Ty::of_storage(to);
        let node = match from.is_float() {
            true if target.is_float() => self.coerce(value, target),
            true => self.float_to_integer(value, to, checked),
            false if checked || target.is_float() => self.graph.add(
                Op::Cast(Cast { to, from_unsigned, checked }),
                target.widened(),
                &[value],
            ),
            false => self.integer_to_integer(value, to),
        };
        self.push(node);
    }

    fn integer_to_integer(&mut self, value: NodeId, to: Storage) -> NodeId {
        let (from, target) = (self.graph[value].ty.widened(), Ty::of_storage(to));
        match self.graph[value].op {
            Op::Cast(Cast { to: Storage::I64, checked: false, .. })
                if target == Ty::Int && self.graph[self.graph.operand(value, 0)].ty == Ty::Int =>
            {
                let narrow = self.graph.operand(value, 0);
                self.graph.replace(value, narrow, "widening and then narrowing changes nothing")
            }
            Op::Int(constant) if from == Ty::Int && to == Storage::U64 => {
                self.graph.retype_constant(value, Op::Int((constant as u32).into()), target)
            }
            _ if from == Ty::Int && to == Storage::U64 => self.graph.cast(value, target, true),
            // The result is a number, which the collector no longer tracks.
            _ if from.is_gc() && target == Ty::Long && !self.graph[value].op.is_constant() => {
                self.graph.cast(value, target, false)
            }
            _ => self.coerce(value, target),
        }
    }

    /// A small type is reached by way of int32.
    fn float_to_integer(&mut self, value: NodeId, to: Storage, checked: bool) -> NodeId {
        let target = Ty::of_storage(to);
        let wide = if target.is_small() { Storage::I32 } else { to };
        let cast = |to| Op::Cast(Cast { to, from_unsigned: false, checked });
        let converted = if checked {
            let helper = match wide {
                Storage::I32 => Helper::DoubleToIntChecked,
                Storage::U32 => Helper::DoubleToUIntChecked,
                Storage::I64 => Helper::DoubleToLongChecked,
                _ => Helper::DoubleToULongChecked,
            };
            let double = self.coerce(value, Ty::Double);
            self.helper(helper, target.widened(), &[double])
        } else {
            self.graph.add(cast(wide), target.widened(), &[value])
        };
        if target.is_small() { self.graph.add(cast(to), Ty::Int, &[converted]) } else { converted }
    }
}
