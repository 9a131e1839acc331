//! Spells small trees as the source might, for comments.

use super::{Arith, BlockId, Graph, Op, Role};
use crate::listing::NodeId;
use crate::listing::comment::Name;
use crate::target::Symbol;

impl Graph<'_> {
    /// What to call a node's value in a comment, if there is a short way.
    pub fn describe(&self, id: NodeId) -> Option<Name> {
        const LONGEST: usize = 32;
        let part = |node, index| self.describe(self.operand(node, index));
        let name: Name = match self[id].op {
            Op::LclVar(local) => self.short_name(local),
            Op::Int(value) => value.to_string().into(),
            Op::ArrLength => format!("{}.Length", part(id, 0)?).into(),
            Op::Ind => {
                let address = self.operand(id, 0);
                match self[address].op {
                    Op::IndexAddr(_) => {
                        format!("{}[{}]", part(address, 0)?, part(address, 1)?).into()
                    }
                    Op::FieldAddr(field, _) => {
                        format!("{}.{}", part(address, 0)?, self.types.field(field).name).into()
                    }
                    Op::Handle(Symbol::Static(field)) => self.types.field(field).name.clone(),
                    _ => return None,
                }
            }
            _ => return None,
        };
        (name.len() <= LONGEST).then_some(name)
    }

    /// An index such as `i + 1` has just been put in a temporary, near the end of `block`.
    pub fn describe_index(&self, index: NodeId, block: BlockId) -> Option<Name> {
        const RECENT: usize = 4;
        let temp = self.as_local(index).filter(|&it| matches!(self[it].role, Role::Temp(_)));
        let mut recent = self[block].statements.iter().rev().take(RECENT);
        let store = temp.and_then(|temp| recent.find(|&&it| self[it].op == Op::StoreLclVar(temp)));
        let spelled = store.and_then(|&store| self.describe_operation(self.operand(store, 0)));
        spelled.or_else(|| self.describe(index))
    }

    fn describe_operation(&self, id: NodeId) -> Option<Name> {
        let sign = match self[id].op {
            Op::Binary(Arith::Add) => '+',
            Op::Binary(Arith::Sub) => '-',
            Op::Binary(Arith::Mul) => '*',
            Op::Binary(Arith::Mod | Arith::UMod) => '%',
            Op::Binary(Arith::And) => '&',
            _ => return self.describe(id),
        };
        let [left, right] = [0, 1].map(|index| self.describe(self.operand(id, index)));
        Some(format!("{} {sign} {}", left?, right?).into())
    }

    /// What to call the array, string or span that a bounds check's length belongs to.
    pub fn describe_measured(&self, length: NodeId) -> Option<Name> {
        match self[length].op {
            Op::ArrLength => self.describe(self.operand(length, 0)),
            Op::LclFld(span, _) => Some(self.short_name(span)),
            Op::Ind => {
                let field = self.operand(length, 0);
                let Op::FieldAddr(..) = self[field].op else { return None };
                match self[self.operand(field, 0)].op {
                    Op::LclAddr(span, 0) => Some(self.short_name(span)),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
