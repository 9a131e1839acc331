//! Interlocked operations and memory barriers.

use super::Lowering;
use crate::il::intrinsics::{Atomic, Barrier};
use crate::jit::ir::Ty;
use crate::jit::machine::{Anchor, Inst, VReg};
use crate::listing::NodeId;
use crate::listing::comment::{ObjectNote, ThreadNote};

impl Lowering<'_, '_> {
    /// Gives a register of its own, since an operand is still read after the result is written.
    pub(super) fn atomic(&mut self, node: NodeId, op: Atomic, bytes: u8) -> VReg {
        let ty = match bytes {
            1 => Ty::UByte,
            2 => Ty::UShort,
            _ => self.graph[node].ty,
        };
        let pointer = self.value(self.graph.operand(node, 0));
        let value = self.value(self.graph.operand(node, 1));
        let comparand = self.graph[node].operands.get(2).copied().map(|it| self.value(it));
        let dst = self.fresh(ty);
        let step = self.emit(Inst::Atomic { op, ty, dst, pointer, value, comparand });
        self.note(step, Anchor::Main, |_| {
            ObjectNote::Thread(match op {
                Atomic::Exchange => ThreadNote::Exchange,
                Atomic::Add => ThreadNote::Add,
                Atomic::CompareExchange => ThreadNote::CompareExchange,
            })
        });
        if self.traits.weak_memory {
            let fence = Inst::Fence { after_load: false };
            self.explained(fence, |_| ObjectNote::Thread(ThreadNote::FullBarrier));
        }
        dst
    }

    /// x64 lets only a load pass an earlier store, so only a full barrier costs it anything.
    pub(super) fn barrier(&mut self, kind: Barrier) {
        if kind == Barrier::Full || self.traits.weak_memory {
            let after_load = kind == Barrier::Read;
            self.explained(Inst::Fence { after_load }, |_| {
                ObjectNote::Thread(match kind {
                    Barrier::Read => ThreadNote::ReadBarrier,
                    Barrier::Full | Barrier::Write => ThreadNote::FullBarrier,
                })
            });
        }
    }
}
