//! Constant folding and algebra, one node at a time.
//!
//! A rule keeps the type, only ever simplifies, drops no side effect, and leaves a reason.

use crate::il::{Condition, Relation};
use crate::jit::ir::{Arith, Cast, Flags, Function, Graph, Op, Ty};
use crate::listing::NodeId;
use crate::types::Storage;

const CONSTANT: &str = "its operands are constants, so it was worked out at compile time";
const IDENTITY: &str = "it would not change its operand";

/// The bits of a constant of this type, as an unsigned number.
pub(super) fn unsigned(ty: Ty, value: i64) -> u64 {
    if ty.is_wide() { value as u64 } else { (value as u32).into() }
}

pub(super) fn holds(condition: Condition, ty: Ty, left: i64, right: i64) -> bool {
    let order = if condition.unsigned {
        unsigned(ty, left).cmp(&unsigned(ty, right))
    } else {
        left.cmp(&right)
    };
    in_order(condition.relation, order)
}

fn in_order(relation: Relation, order: std::cmp::Ordering) -> bool {
    match relation {
        Relation::Eq => order.is_eq(),
        Relation::Ne => order.is_ne(),
        Relation::Lt => order.is_lt(),
        Relation::Le => order.is_le(),
        Relation::Ge => order.is_ge(),
        Relation::Gt => order.is_gt(),
    }
}

/// `None` if it would throw.
fn integer(op: Arith, ty: Ty, a: i64, b: i64) -> Option<i64> {
    let (bits, shift) = (|value| unsigned(ty, value), (b as u32) % (8 * ty.scalar_size()));
    Some(match op {
        Arith::Add => a.wrapping_add(b),
        Arith::Sub => a.wrapping_sub(b),
        Arith::Mul => a.wrapping_mul(b),
        Arith::Div | Arith::Mod if b == -1 => return None,
        Arith::Div => a.checked_div(b)?,
        Arith::Mod => a.checked_rem(b)?,
        Arith::UDiv => bits(a).checked_div(bits(b))? as i64,
        Arith::UMod => bits(a).checked_rem(bits(b))? as i64,
        Arith::And => a & b,
        Arith::Or => a | b,
        Arith::Xor => a ^ b,
        Arith::Lsh => a << shift,
        Arith::Rsh => a >> shift,
        Arith::Rsz => (bits(a) >> shift) as i64,
        Arith::Rol if ty.is_wide() => a.rotate_left(shift),
        Arith::Rol => (a as i32).rotate_left(shift).into(),
        Arith::MulHi | Arith::UMulHi => return None,
    })
}

/// Only what is exact for a float as well, and the same on every processor.
fn intrinsic(function: Function, value: f64) -> Option<f64> {
    match function {
        Function::Abs => Some(value.abs()),
        _ if value.is_nan() => None,
        Function::Floor => Some(value.floor()),
        Function::Ceiling => Some(value.ceil()),
        Function::Truncate => Some(value.trunc()),
        Function::Round => Some(value.round_ties_even()),
        _ => None,
    }
}

fn count_bits(function: Function, ty: Ty, value: i64) -> Option<i64> {
    let (bits, width) = (unsigned(ty, value), 8 * ty.scalar_size());
    Some(i64::from(match function {
        Function::PopCount => bits.count_ones(),
        Function::LeadingZeroCount => bits.leading_zeros() - (u64::BITS - width),
        Function::TrailingZeroCount => bits.trailing_zeros().min(width),
        _ => return None,
    }))
}

/// The value that `bits` stand for in an integer of this storage.
fn exact(storage: Storage, bits: i64) -> i128 {
    let ty = Ty::of_storage(storage);
    if storage.is_unsigned() && !ty.is_small() {
        unsigned(ty, bits).into()
    } else {
        ty.wrap(bits).into()
    }
}

fn with_sign(ty: Ty, is_unsigned: bool) -> Storage {
    match (ty.is_wide(), is_unsigned) {
        (false, false) => Storage::I32,
        (false, true) => Storage::U32,
        (true, false) => Storage::I64,
        (true, true) => Storage::U64,
    }
}

impl Graph<'_> {
    fn as_float(&self, id: NodeId) -> Option<f64> {
        match self[id].op {
            Op::Float(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// The node itself, changed or not, or one that stands for it. Its operands are folded.
    pub(super) fn fold(&mut self, id: NodeId) -> NodeId {
        let (op, ty) = (self[id].op, self[id].ty);
        let constant = match (op, &self[id].operands[..]) {
            (Op::Binary(op), &[left, right]) if ty.is_float() => {
                let constant = self.float_arithmetic(op, ty, left, right);
                if constant.is_none() && op == Arith::Div {
                    self.multiply_by_reciprocal(id);
                }
                constant
            }
            (Op::Binary(op), &[left, right]) => match self.as_int(left).zip(self.as_int(right)) {
                Some((a, b)) => integer(op, ty, a, b).map(Op::Int),
                None => return self.simplify_integer(id, op),
            },
            (Op::Checked { op, unsigned }, &[left, right]) => {
                self.as_int(left).zip(self.as_int(right)).and_then(|(a, b)| {
                    let storage = with_sign(ty, unsigned);
                    let (a, b) = (exact(storage, a), exact(storage, b));
                    let result = if op == Arith::Mul {
                        a.checked_mul(b)?
                    } else if op == Arith::Add {
                        a + b
                    } else {
                        a - b
                    };
                    (exact(storage, result as i64) == result).then_some(Op::Int(result as i64))
                })
            }
            (Op::Neg, &[value]) if ty.is_float() => {
                self.as_float(value).map(|value| Op::Float((-value).to_bits()))
            }
            (Op::Neg, &[value]) => self.as_int(value).map(|value| Op::Int(value.wrapping_neg())),
            (Op::Not, &[value]) => self.as_int(value).map(|value| Op::Int(!value)),
            (Op::Intrinsic(function), &[value]) if !ty.is_float() => {
                self.as_int(value).and_then(|value| count_bits(function, ty, value)).map(Op::Int)
            }
            (Op::Intrinsic(function), &[value]) => self
                .as_float(value)
                .and_then(|value| intrinsic(function, value))
                .map(|result| Op::Float(result.to_bits())),
            (Op::Cast(cast), &[value]) => match self.cast_constant(cast, value) {
                None => return self.simplify_cast(id, cast, value),
                constant => constant,
            },
            (Op::Compare(condition), &[left, right]) => {
                match self.compare_constants(condition, left, right) {
                    None => return self.simplify_comparison(id, condition),
                    Some(outcome) => Some(Op::Int(outcome.into())),
                }
            }
            (Op::FieldAddr(_, offset), &[base]) => match self[base].op {
                Op::LclAddr(local, start) => Some(Op::LclAddr(local, start.saturating_add(offset))),
                _ => None,
            },
            _ => None,
        };
        constant.map_or(id, |constant| self.make_constant(id, constant, CONSTANT))
    }

    /// The node keeps its id, and so its place in the IL.
    pub(super) fn make_constant(
        &mut self,
        id: NodeId,
        constant: Op,
        reason: &'static str,
    ) -> NodeId {
        for operand in std::mem::take(&mut self[id].operands) {
            self.discard(operand, reason, Some(id));
        }
        let node = &mut self[id];
        node.ty = node.ty.widened();
        node.op =
            if let Op::Int(value) = constant { Op::Int(node.ty.wrap(value)) } else { constant };
        (node.flags, node.height) = (Flags::empty(), 1);
        id
    }

    fn float_arithmetic(&self, op: Arith, ty: Ty, left: NodeId, right: NodeId) -> Option<Op> {
        let (a, b) = (self.as_float(left)?, self.as_float(right)?);
        // A double holds any sum, product or quotient of floats closely enough to round again.
        let result = match op {
            Arith::Add => a + b,
            Arith::Sub => a - b,
            Arith::Mul => a * b,
            _ => a / b,
        };
        // Which NaN an operation gives depends on the processor.
        (!result.is_nan()).then(|| {
            Op::Float(if ty == Ty::Float { f64::from(result as f32) } else { result }.to_bits())
        })
    }

    /// Only for a power of two, whose reciprocal is exact.
    fn multiply_by_reciprocal(&mut self, division: NodeId) {
        const FRACTION: u64 = (1 << 52) - 1;
        let right = self.operand(division, 1);
        let Some(divisor) = self.as_float(right) else { return };
        let reciprocal = 1.0 / divisor;
        let is_normal = match self[division].ty {
            Ty::Float => (reciprocal as f32).is_normal(),
            _ => reciprocal.is_normal(),
        };
        if divisor.to_bits() & FRACTION == 0 && is_normal {
            self[division].op = Op::Binary(Arith::Mul);
            self[right].op = Op::Float(reciprocal.to_bits());
        }
    }

    fn cast_constant(&self, cast: Cast, value: NodeId) -> Option<Op> {
        if let Some(float) = self.as_float(value) {
            return Some(match cast.to {
                Storage::F32 => Op::Float(f64::from(float as f32).to_bits()),
                Storage::F64 => Op::Float(float.to_bits()),
                Storage::I32 => Op::Int((float as i32).into()),
                Storage::U32 => Op::Int((float as u32).into()),
                Storage::I64 => Op::Int(float as i64),
                _ => Op::Int(float as u64 as i64),
            });
        }
        let number = exact(with_sign(self[value].ty, cast.from_unsigned), self.as_int(value)?);
        match cast.to {
            Storage::F32 => Some(Op::Float(f64::from(number as f32).to_bits())),
            Storage::F64 => Some(Op::Float((number as f64).to_bits())),
            to => Some(exact(to, number as i64))
                .filter(|&kept| kept == number || !cast.checked)
                .map(|kept| Op::Int(kept as i64)),
        }
    }

    fn compare_constants(&self, condition: Condition, left: NodeId, right: NodeId) -> Option<bool> {
        if let Some((a, b)) = self.as_float(left).zip(self.as_float(right)) {
            return Some(
                a.partial_cmp(&b)
                    .map_or(condition.unsigned, |order| in_order(condition.relation, order)),
            );
        }
        Some(holds(condition, self[left].ty, self.as_int(left)?, self.as_int(right)?))
    }

    fn keep_operand(&mut self, id: NodeId, kept: NodeId, reason: &'static str) -> NodeId {
        for dropped in self[id].operands.clone().into_iter().filter(|&operand| operand != kept) {
            self.discard(dropped, reason, Some(kept));
        }
        self.replace(id, kept, reason)
    }

    fn simplify_integer(&mut self, id: NodeId, op: Arith) -> NodeId {
        if op.is_commutative() && self.as_int(self.operand(id, 0)).is_some() {
            self[id].operands.swap(0, 1);
        }
        let (ty, left, right) = (self[id].ty, self.operand(id, 0), self.operand(id, 1));
        let Some(constant) = self.as_int(right) else {
            match op {
                Arith::Or | Arith::Xor => self.recognise_rotation(id),
                _ if op.is_shift() => self.unmask_count(id),
                _ => {}
            }
            return id;
        };
        let bits = unsigned(ty, constant);
        let (new_op, new_constant) = match (op, constant, self[left].op) {
            (
                Arith::Add
                | Arith::Sub
                | Arith::Or
                | Arith::Xor
                | Arith::Lsh
                | Arith::Rsh
                | Arith::Rsz,
                0,
                _,
            )
            | (Arith::Mul | Arith::Div | Arith::UDiv, 1, _)
            | (Arith::And, -1, _)
                if self[left].ty.widened() == ty =>
            {
                return self.keep_operand(id, left, IDENTITY);
            }
            (Arith::Mul | Arith::And, 0, _) | (Arith::Mod | Arith::UMod, 1, _)
                if self.is_pure(left) =>
            {
                return self.make_constant(
                    id,
                    Op::Int(0),
                    "the result is zero whatever the operand",
                );
            }
            (Arith::Add, 0.., Op::LclAddr(local, start)) if constant <= i32::MAX.into() => {
                return self.make_constant(
                    id,
                    Op::LclAddr(local, start.saturating_add(constant as u32)),
                    CONSTANT,
                );
            }
            (Arith::Add, _, Op::Binary(Arith::Add))
                if self.as_int(self.operand(left, 1)).is_some() =>
            {
                let (inner, earlier) =
                    (self.operand(left, 0), self.as_int(self.operand(left, 1)).unwrap_or(0));
                self[id].operands[0] =
                    self.keep_operand(left, inner, "its constant was added to the next one");
                (Arith::Add, constant.wrapping_add(earlier))
            }
            (Arith::Sub, ..) => (Arith::Add, constant.wrapping_neg()),
            (Arith::Mul, 2.., _) if bits.is_power_of_two() => {
                (Arith::Lsh, bits.trailing_zeros().into())
            }
            (Arith::UDiv, ..) if bits.is_power_of_two() => {
                (Arith::Rsz, bits.trailing_zeros().into())
            }
            (Arith::UMod, ..) if bits.is_power_of_two() => (Arith::And, constant.wrapping_sub(1)),
            _ => (op, constant),
        };
        self[id].op = Op::Binary(new_op);
        self[right].op = Op::Int(self[right].ty.wrap(new_constant));
        if new_op.is_division()
            && constant != 0
            && (constant != -1 || matches!(op, Arith::UDiv | Arith::UMod))
        {
            self[id].flags |= Flags::NON_FAULTING;
        }
        self.summarise(id);
        id
    }

    /// C# masks each count, as both processors do by themselves.
    fn unmask_count(&mut self, shift: NodeId) {
        let (count, used) =
            (self.operand(shift, 1), i64::from(8 * self[shift].ty.scalar_size() - 1));
        if self[count].op == Op::Binary(Arith::And)
            && self.as_int(self.operand(count, 1)).is_some_and(|mask| mask & used == used)
        {
            const REASON: &str = "the shift instruction uses only those bits of its count anyway";
            self[shift].operands[1] = self.keep_operand(count, self.operand(count, 0), REASON);
            self.summarise(shift);
        }
    }

    /// `x << n | x >>> (width - n)`, in either order, for a constant `n`.
    fn recognise_rotation(&mut self, id: NodeId) {
        const REASON: &str = "the two shifts together are one rotation";
        let width = i64::from(8 * self[id].ty.scalar_size());
        let shifted_by = |op| {
            let shift = *self[id].operands.iter().find(|&&it| self[it].op == Op::Binary(op))?;
            let count = self.as_int(self.operand(shift, 1)).filter(|n| (1..width).contains(n))?;
            Some((shift, self.as_local(self.operand(shift, 0))?, count))
        };
        if let Some((up, local, left)) = shifted_by(Arith::Lsh)
            && let Some((down, same, right)) = shifted_by(Arith::Rsz)
            && (local, left + right) == (same, width)
        {
            self[id].op = Op::Binary(Arith::Rol);
            self[id].operands = std::mem::take(&mut self[up].operands);
            [up, down].into_iter().for_each(|shift| self.discard(shift, REASON, Some(id)));
            self.summarise(id);
        }
    }

    fn simplify_cast(&mut self, id: NodeId, cast: Cast, value: NodeId) -> NodeId {
        let (from, to) = (self[value].ty.widened(), Ty::of_storage(cast.to));
        if to.is_small() && from == Ty::Int && self.fits(value, to) && !cast.from_unsigned
            || from == to && !cast.checked
        {
            return self.replace(id, value, IDENTITY);
        }
        match self[value].op {
            Op::Cast(Cast { checked: false, .. })
                if !cast.checked
                    && to == Ty::Int
                    && from == Ty::Long
                    && self[self.operand(value, 0)].ty.widened() == Ty::Int =>
            {
                let narrow = self.operand(value, 0);
                self.replace(value, narrow, "widening and then narrowing changes nothing");
                self.replace(id, narrow, "widening and then narrowing changes nothing")
            }
            _ => id,
        }
    }

    fn simplify_comparison(&mut self, id: NodeId, mut condition: Condition) -> NodeId {
        if self.as_int(self.operand(id, 0)).is_some() {
            self[id].operands.swap(0, 1);
            condition = condition.swapped();
        }
        let (left, right) = (self.operand(id, 0), self.operand(id, 1));
        if self.as_int(right) == Some(0) && condition == Condition::unsigned(Relation::Gt) {
            condition = Condition::signed(Relation::Ne);
        }
        self[id].op = Op::Compare(condition);
        if self.as_int(right) != Some(0)
            || !matches!(condition.relation, Relation::Eq | Relation::Ne)
        {
            return id;
        }
        match self[left].op {
            Op::Compare(inner) => {
                if condition.relation == Relation::Eq {
                    let of_floats = self[self.operand(left, 0)].ty.is_float();
                    self[left].op = Op::Compare(inner.negated(of_floats));
                }
                return self.keep_operand(id, left, "its operand is a comparison already");
            }
            // Whether a remainder is zero does not depend on its sign.
            Op::Binary(Arith::Mod) => {
                let divisor = self.operand(left, 1);
                if let Some(power) =
                    self.as_int(divisor).filter(|&divisor| divisor > 0 && divisor.count_ones() == 1)
                {
                    self[left].op = Op::Binary(Arith::And);
                    self[divisor].op = Op::Int(power - 1);
                }
            }
            _ => {}
        }
        id
    }
}
