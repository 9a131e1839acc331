//! Adds the loads and stores for values that live in the frame, always or across a call.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::assign::Assignment;
use crate::jit::backend::Backend;
use crate::jit::ir::{Arith, Graph};
use crate::jit::machine::{
    Access, Address, Anchor, Base, Code, Holder, Home, Inst, Operand, Slot, SlotId, SlotKind, Step,
    VReg, Value,
};
use crate::listing::NodeId;
use crate::listing::comment::{InMemory, Name, StorageNote};

impl Holder {
    pub(in crate::jit) fn name(self, graph: &Graph) -> Name {
        match self {
            Holder::Local(local) => graph.local_name(local),
            Holder::Node(node) => format!("t{} ({})", node.0, graph.op_name(node)).into(),
        }
    }
}

fn new_slot(code: &mut Code, register: VReg, reason: InMemory, kind: SlotKind) -> SlotId {
    let Value { ty, holder, .. } = *code.value(register);
    code.new_slot(Slot { size: ty.scalar_size(), holder, reason, kind })
}

struct Rewriter<'a> {
    graph: &'a Graph<'a>,
    code: &'a mut Code,
    /// By virtual register.
    slots: Vec<Option<SlotId>>,
}

pub(super) fn to_frame(
    graph: &Graph,
    code: &mut Code,
    spills: &[(VReg, InMemory)],
    memory_operands: bool,
) {
    let mut slots = vec![None; VReg::FIRST + code.values.len()];
    for &(register, reason) in spills {
        let slot = new_slot(code, register, reason, SlotKind::Plain);
        if let Holder::Local(local) = code.value(register).holder {
            code.homes[local.index()] = Home::Slot(slot);
        }
        slots[register.index()] = Some(slot);
    }
    let mut steps = std::mem::take(&mut code.steps);
    code.steps.reserve(steps.len() + steps.len() / 2);
    let mut rewriter = Rewriter { graph, code, slots };
    for step in &mut steps {
        let mut names_spilled = false;
        step.inst.visit(|register, _| names_spilled |= rewriter.slots[register.index()].is_some());
        match step.inst {
            Inst::Move { dst, src, .. } if dst == src => {}
            _ if names_spilled => {
                rewriter.fold(step, memory_operands);
                rewriter.surround(*step);
            }
            _ => rewriter.code.steps.push(*step),
        }
    }
}

impl Rewriter<'_> {
    fn address(&self, register: VReg) -> Option<Address> {
        self.slots[register.index()].map(|slot| Address::of(Base::Slot(slot)))
    }

    fn note(&mut self, step: &Step, register: VReg, is_store: bool) {
        if let Some(slot) = self.slots[register.index()].filter(|_| self.graph.notes.is_some()) {
            let Slot { holder, reason, .. } = *self.code.slot(slot);
            let value = holder.name(self.graph);
            let note = if is_store {
                StorageNote::Spill { value, reason }
            } else {
                StorageNote::Reload { value }
            };
            self.code.notes.push((step.id, Anchor::Last, note.into()));
        }
    }

    /// Lets the step itself reach the frame where it can.
    fn fold(&mut self, step: &mut Step, memory_operands: bool) {
        let in_memory = |operand: Operand| match operand {
            Operand::Reg(register) if memory_operands => self.address(register).map(Operand::Mem),
            _ => None,
        };
        match &mut step.inst {
            &mut Inst::Move { ty, dst, src } => {
                // The value's own type decides how much of the slot is written.
                if let Some(address) = self
                    .address(dst)
                    .filter(|_| self.code.value(dst).ty.scalar_size() == ty.scalar_size())
                {
                    let ty = if src.physical().is_some() { ty } else { self.code.value(src).ty };
                    if ty.scalar_size() <= 8 || self.code.value(dst).ty == ty {
                        step.inst = Inst::Store { ty, address, src: Operand::Reg(src) };
                        self.note(step, dst, true);
                    }
                } else if let Some(address) = self.address(src) {
                    step.inst = Inst::Load { ty, dst, address };
                    self.note(step, src, false);
                }
            }
            Inst::Binary {
                op: Arith::Add | Arith::Sub | Arith::And | Arith::Or | Arith::Xor,
                right,
                ..
            } => {
                *right = in_memory(*right).unwrap_or(*right);
            }
            Inst::Branch { test, .. } | Inst::Set { test, .. } if !test.ty.is_float() => {
                match (test.left, test.right) {
                    (Operand::Mem(_), _) | (_, Operand::Mem(_)) => {}
                    (left, Operand::Imm(_)) => test.left = in_memory(left).unwrap_or(left),
                    (_, right)
                        if matches!(test.kind, crate::jit::machine::TestKind::Compare(_)) =>
                    {
                        test.right = in_memory(right).unwrap_or(right);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn surround(&mut self, mut step: Step) {
        let mut carriers = SmallVec::<[(VReg, VReg); 4]>::new();
        let mut stored = None;
        let node = step.node;
        step.inst.visit(|register, access| {
            let spilled = *register;
            let Some(address) = self.address(spilled) else { return };
            let ty = self.code.value(spilled).ty;
            let known =
                carriers.iter().find(|carrier| carrier.0 == spilled).map(|carrier| carrier.1);
            *register = known.unwrap_or_else(|| {
                let dst = self.code.new_register(Value {
                    ty,
                    holder: Holder::Node(node),
                    is_reload: true,
                });
                if access != Access::Def {
                    self.add(Inst::Load { ty, dst, address }, node, spilled, false);
                }
                carriers.push((spilled, dst));
                dst
            });
            if access == Access::Def {
                stored = Some((Inst::Store { ty, address, src: Operand::Reg(*register) }, spilled));
            }
        });
        self.code.steps.push(step);
        if let Some((store, spilled)) = stored {
            self.add(store, node, spilled, true);
        }
    }

    fn add(&mut self, inst: Inst, node: NodeId, spilled: VReg, is_store: bool) {
        let step = self.code.step(inst, node);
        self.code.steps.push(step);
        self.note(&step, spilled, is_store);
    }
}

pub(super) fn round_calls(
    graph: &Graph,
    code: &mut Code,
    backend: &dyn Backend,
    assignment: &Assignment,
) {
    if assignment.saves.is_empty() {
        return;
    }
    let mut saves = assignment.saves.clone();
    saves.sort_unstable();
    let mut at_calls = saves.chunk_by(|a, b| a.0 == b.0).peekable();
    let mut slots = FxHashMap::default();
    let room = Vec::with_capacity(code.steps.len() + 2 * assignment.saves.len());
    for (index, call) in std::mem::replace(&mut code.steps, room).into_iter().enumerate() {
        let saved = at_calls.next_if(|saved| saved[0].0 == index).unwrap_or_default();
        let mut transfer = |code: &mut Code, register: VReg, is_save: bool| {
            let Value { ty, holder, .. } = *code.value(register);
            let slot = *slots
                .entry(register)
                .or_insert_with(|| new_slot(code, register, InMemory::AcrossCalls, SlotKind::Save));
            let address = Address::of(Base::Slot(slot));
            let inst = match is_save {
                true => Inst::Store { ty, address, src: Operand::Reg(register) },
                false => Inst::Load { ty, dst: register, address },
            };
            let step = code.step(inst, call.node);
            code.steps.push(step);
            if let Some(reg) =
                assignment.registers[register.index()].filter(|_| graph.notes.is_some())
            {
                let (value, register) = (holder.name(graph), backend.register_name(reg, ty));
                let note = match is_save {
                    true => StorageNote::SaveAcrossCall { value, register },
                    false => StorageNote::RestoreAfterCall { value },
                };
                code.notes.push((step.id, Anchor::Last, note.into()));
            }
        };
        saved.iter().for_each(|&(_, register)| transfer(code, register, true));
        code.steps.push(call);
        saved.iter().for_each(|&(_, register)| transfer(code, register, false));
    }
}
