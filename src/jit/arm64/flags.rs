//! Comparisons, and the branches that can do without one.

use super::assembler::Assembler;
use super::encode::{self, Cond, ZR, float, integer, word};
use crate::il::{Condition, Relation};
use crate::jit::machine::{Label, Operand, Test, TestKind};
use crate::target::convention::Reg;

impl Assembler<'_, '_, '_> {
    pub(super) fn branch(&mut self, test: Test, target: Label) {
        let word = test_and_branch(test).unwrap_or_else(|| self.test(test).branch());
        self.emitter.jump(word, target);
    }

    /// Sets the flags, with instructions that belong to the test's own node.
    pub(super) fn test(&mut self, test: Test) -> Cond {
        let (ty, left) = (test.ty, left_of(test));
        let user = self.emitter.owner(test.node);
        let direct = match (test.kind, test.right) {
            (TestKind::Bits { .. }, Operand::Imm(mask)) => {
                encode::test_immediate(ty, left, mask.into())
            }
            (_, Operand::Imm(value)) => encode::sub_immediate(ty, ZR, left, value.into(), true),
            _ => None,
        };
        let right = if direct.is_some() { ZR } else { self.in_register(ty, test.right) };
        self.emit(direct.unwrap_or_else(|| match test.kind {
            _ if ty.is_float() => float!(ty; fcmp left, right),
            TestKind::Bits { .. } => integer!(ty; tst left, right),
            _ => integer!(ty; cmp left, right),
        }));
        let condition = match test.kind {
            TestKind::Compare(condition) if ty.is_float() => {
                if let (Relation::Eq, true) | (Relation::Ne, false) =
                    (condition.relation, condition.unsigned)
                {
                    // No one condition covers both, so a NaN is made to look like "equal".
                    self.emit(float!(ty; fccmp left, right; 0b0100, vc));
                }
                float_condition(condition)
            }
            TestKind::Compare(condition) => integer_condition(condition),
            TestKind::Bits { any: true } => Cond::Ne,
            TestKind::Bits { any: false } => Cond::Eq,
            TestKind::Unordered => Cond::Vs,
        };
        self.emitter.owner(user);
        condition
    }
}

fn left_of(test: Test) -> Reg {
    let Operand::Reg(left) = test.left else { unreachable!("a test's first operand is loaded") };
    left.reg()
}

/// The one instruction that tests for zero, or one bit, and branches.
fn test_and_branch(test: Test) -> Option<u32> {
    let (ty, value, Operand::Imm(constant)) = (test.ty, left_of(test), test.right) else {
        return None;
    };
    let (mask, sign) = (encode::bits_of(ty, constant.into()), if ty.is_wide() { 63 } else { 31 });
    let (bit, is_set) = match test.kind {
        TestKind::Bits { any } if mask.is_power_of_two() => (mask.trailing_zeros(), any),
        TestKind::Compare(condition) if constant == 0 => match integer_condition(condition) {
            Cond::Eq | Cond::Ls => return Some(integer!(ty; cbz value; 0)),
            Cond::Ne | Cond::Hi => return Some(integer!(ty; cbnz value; 0)),
            Cond::Lt => (sign, true),
            Cond::Ge => (sign, false),
            _ => return None,
        },
        _ => return None,
    };
    Some(if is_set { word!(tbnz X(value), bit, 0) } else { word!(tbz X(value), bit, 0) })
}

fn integer_condition(Condition { relation, unsigned }: Condition) -> Cond {
    let [signed_form, unsigned_form] = match relation {
        Relation::Eq => [Cond::Eq; 2],
        Relation::Ne => [Cond::Ne; 2],
        Relation::Lt => [Cond::Lt, Cond::Lo],
        Relation::Le => [Cond::Le, Cond::Ls],
        Relation::Ge => [Cond::Ge, Cond::Hs],
        Relation::Gt => [Cond::Gt, Cond::Hi],
    };
    if unsigned { unsigned_form } else { signed_form }
}

/// With a NaN, `fcmp` says both "less" in the signed sense and "higher" in the unsigned one.
fn float_condition(Condition { relation, unsigned: or_unordered }: Condition) -> Cond {
    let is_less = matches!(relation, Relation::Lt | Relation::Le);
    integer_condition(Condition { relation, unsigned: is_less != or_unordered })
}
