//! Comparisons, branches, counted loops, and the ways out of exception regions.

use super::Lowerer;
use super::stack::{Family, Place, Value};
use crate::il::{
    BinaryOp, Body, ClauseId, Condition, Conversion, InstrId, Op, RegionKind, Relation, StackType,
    Var,
};
use crate::interp::code::FrameLayout;
use crate::interp::ir::Ir::{self, *};
use crate::types::Storage;

/// A block, by its first instruction; or, counting on past those, a detour.
#[derive(Clone, Copy)]
struct Label(usize);

pub(super) struct Jumps {
    /// The word at which each label is.
    pub labels: Vec<u32>,
    /// The word of a target operand, that of its opcode, and where it leads.
    uses: Vec<(usize, usize, Label)>,
    /// Code for the edges on which float32 values must widen: their slots, and the real target.
    detours: Vec<(Vec<u32>, InstrId)>,
}

impl Jumps {
    pub fn new(body: &Body) -> Jumps {
        Jumps { labels: vec![0; body.instructions.len()], uses: Vec::new(), detours: Vec::new() }
    }
}

/// The relation that holds with the operands exchanged.
fn mirrored(relation: Relation) -> Relation {
    use Relation::*;
    [Eq, Ne, Gt, Ge, Le, Lt][relation as usize]
}

fn negated(Condition { relation, unsigned }: Condition, is_float: bool) -> Condition {
    use Relation::*;
    Condition {
        relation: [Ne, Eq, Ge, Gt, Lt, Le][relation as usize],
        unsigned: unsigned != is_float,
    }
}

/// Turns `>` and `>=` around, for which there are opcodes only with an immediate.
fn ascending(relation: Relation, left: u32, right: u32) -> (Relation, [u32; 2]) {
    match relation {
        Relation::Gt | Relation::Ge => (mirrored(relation), [right, left]),
        _ => (relation, [left, right]),
    }
}

fn branch_opcode(relation: Relation, unsigned: bool, family: Family) -> Ir {
    let opcodes = match (relation, unsigned) {
        (Relation::Eq, _) => [beq_i4, beq_i8, beq_r4, beq_r8, beq_o],
        (Relation::Ne, _) => [bne_i4, bne_i8, bne_un_r4, bne_un_r8, bne_o],
        (Relation::Lt, false) => [blt_i4, blt_i8, blt_r4, blt_r8, blt_i8],
        (Relation::Lt, true) => [blt_un_i4, blt_un_i8, blt_un_r4, blt_un_r8, blt_un_i8],
        (_, false) => [ble_i4, ble_i8, ble_r4, ble_r8, ble_i8],
        (_, true) => [ble_un_i4, ble_un_i8, ble_un_r4, ble_un_r8, ble_un_i8],
    };
    opcodes[family as usize]
}

/// For 32 and for 64 bits.
fn immediate_branch_opcodes(relation: Relation, unsigned: bool) -> [Ir; 2] {
    match (relation, unsigned) {
        (Relation::Eq, _) => [beq_i4_nk, beq_i8_nk],
        (Relation::Ne, _) => [bne_i4_nk, bne_i8_nk],
        (Relation::Lt, false) => [blt_i4_nk, blt_i8_nk],
        (Relation::Le, false) => [ble_i4_nk, ble_i8_nk],
        (Relation::Ge, false) => [bge_i4_nk, bge_i8_nk],
        (Relation::Gt, false) => [bgt_i4_nk, bgt_i8_nk],
        (Relation::Lt, true) => [blt_un_i4_nk, blt_un_i8_nk],
        (Relation::Le, true) => [ble_un_i4_nk, ble_un_i8_nk],
        (Relation::Ge, true) => [bge_un_i4_nk, bge_un_i8_nk],
        (Relation::Gt, true) => [bgt_un_i4_nk, bgt_un_i8_nk],
    }
}

impl Lowerer<'_> {
    pub(super) fn begin_block(&mut self, start: InstrId, falls_in: bool) {
        if falls_in {
            self.settle_all();
            self.widen(&self.widened_toward(start));
        }
        self.jumps.labels[start.index()] = self.words.len() as u32;
        self.last_result = None;
        self.stack.clear();
        for ty in self.body.stack_before(start) {
            self.push_typed(ty, Place::Stack(self.top()));
        }
    }

    /// The homes of the float32 values that are float64 where they join others at `target`.
    fn widened_toward(&self, target: InstrId) -> Vec<u32> {
        let pairs = self.stack.iter().zip(self.body.stack_before(target));
        let widened = pairs.filter(|&(value, joined)| {
            (value.ty, joined) == (StackType::Float32, StackType::Float64)
        });
        widened.map(|(value, _)| value.home).collect()
    }

    fn widen(&mut self, slots: &[u32]) {
        slots.iter().for_each(|&slot| self.emit(conv_r8_r4, &[slot, slot]));
    }

    /// Adds a target operand for the instruction that begins at `opcode`. The stack is settled.
    fn add_target(&mut self, opcode: usize, word: usize, target: InstrId) {
        let (mut label, widened) = (Label(target.index()), self.widened_toward(target));
        if !widened.is_empty() {
            label = Label(self.body.instructions.len() + self.jumps.detours.len());
            self.jumps.detours.push((widened, target));
        }
        self.jumps.uses.push((word, opcode, label));
    }

    /// Emits an instruction whose last operand is a target.
    fn jump(&mut self, opcode: Ir, operands: &[u32], target: InstrId) {
        self.settle_all();
        let start = self.words.len();
        self.emit(opcode, &[operands, &[0]].concat());
        self.add_target(start, self.words.len() - 1, target);
    }

    pub(super) fn link_jumps(&mut self) {
        self.stack.clear();
        for (slots, target) in std::mem::take(&mut self.jumps.detours) {
            self.jumps.labels.push(self.words.len() as u32);
            self.widen(&slots);
            self.jump(br, &[], target);
        }
        for &(word, opcode, Label(label)) in &self.jumps.uses {
            self.words[word] = self.jumps.labels[label].wrapping_sub(opcode as u32).wrapping_mul(4);
        }
    }

    pub(super) fn branch(&mut self, target: InstrId) {
        // As after either arm of `return c ? a : b`. For a debugger each IL instruction is a step.
        if self.body[target].op == Op::Return && !self.has_steps() {
            return self.ret();
        }
        self.jump(br, &[], target);
    }

    pub(super) fn branch_if(&mut self, when: bool, target: InstrId) {
        let value = self.pop();
        let opcodes = match Family::of(value.ty) {
            Family::I4 => [brfalse_i4, brtrue_i4],
            Family::O => [brfalse_o, brtrue_o],
            _ => [brfalse_i8, brtrue_i8],
        };
        let slot = self.slot(value);
        self.jump(opcodes[usize::from(when)], &[slot], target);
    }

    pub(super) fn branch_compare(&mut self, condition: Condition, target: InstrId) {
        let operands = self.pop_pair(|value| condition.unsigned && !value.is_literal);
        self.branch_on(condition, operands, target);
    }

    fn branch_on(
        &mut self,
        condition: Condition,
        operands: (Value, Value, Family),
        target: InstrId,
    ) {
        let (Condition { mut relation, unsigned }, (mut left, mut right, family)) =
            (condition, operands);
        if left.immediate().is_some() {
            (left, right, relation) = (right, left, mirrored(relation));
        }
        let first = self.slot(left);
        match right.immediate().filter(|_| !right.ty.is_float()) {
            Some(constant) => {
                let opcode =
                    immediate_branch_opcodes(relation, unsigned)[usize::from(family != Family::I4)];
                self.jump(opcode, &[first, constant as u32], target);
            }
            None => {
                let (relation, slots) = ascending(relation, first, self.slot(right));
                self.jump(branch_opcode(relation, unsigned, family), &slots, target);
            }
        }
    }

    pub(super) fn compare(&mut self, condition: Condition) {
        let (left, right, family) = self.pop_pair(|_| false);
        if let Some(&Op::BranchIf(when, target)) = self.following().next() {
            self.next = self.next.next();
            let condition = if when { condition } else { negated(condition, left.ty.is_float()) };
            return self.branch_on(condition, (left, right, family), target);
        }
        let (relation, slots) = ascending(condition.relation, self.slot(left), self.slot(right));
        let opcodes = match (relation, condition.unsigned) {
            (Relation::Eq, _) => [ceq_i4, ceq_i8, ceq_r4, ceq_r8, ceq_o],
            (_, false) => [clt_i4, clt_i8, clt_r4, clt_r8, clt_i8],
            (_, true) => [clt_un_i4, clt_un_i8, clt_un_r4, clt_un_r8, clt_un_o],
        };
        self.produce(opcodes[family as usize], &slots);
        self.note_fit(Storage::U8);
    }

    pub(super) fn switch(&mut self, targets: &[InstrId]) {
        let [case] = self.pop_slots();
        self.settle_all();
        let start = self.words.len();
        self.emit(switch, &[case, targets.len() as u32]);
        for &target in targets {
            self.words.push(0);
            self.add_target(start, self.words.len() - 1, target);
        }
    }

    /// Fuses `i++` with the `i < limit` after it. That test is a branch target, so it is lowered
    /// too: the loop is entered through it, and left through it.
    pub(super) fn counted_loop(&mut self, counter: Var) -> bool {
        const LESS: Condition = Condition { relation: Relation::Lt, unsigned: false };
        let increment = [Op::Int32(1), Op::Binary(BinaryOp::Add), Op::Store(counter)];
        if !self.stack.is_empty() || !self.following().take(3).eq(&increment) {
            return false;
        }
        if !self.is_in_segment_to_a_branch(InstrId(self.at.0 + 4)) {
            return false;
        }
        let test: Vec<_> =
            self.body.instructions[self.at.index() + 4..].iter().take(6).map(|at| &at.op).collect();
        let plain = |var, storage| {
            self.plain_variable(var).filter(|&(_, held)| held == storage).map(|(slot, _)| slot)
        };
        let (opcode, limit, branch) = match test[..] {
            [first, ..] if *first != Op::Load(counter) => return false,
            [_, &Op::Int32(limit), ..] => (for_i4_nk, Some(limit as u32), &test[2..]),
            [
                _,
                &Op::Load(array),
                Op::Length,
                Op::Convert(Conversion { to: Storage::I32, .. }),
                ..,
            ] => (for_len_i4, plain(array, Storage::Ref), &test[4..]),
            [_, &Op::Load(limit), ..] => (for_i4, plain(limit, Storage::I32), &test[2..]),
            _ => return false,
        };
        let (&[&Op::BranchCompare(LESS, target), ..]
        | &[&Op::Compare(LESS), &Op::BranchIf(true, target), ..]) = branch
        else {
            return false;
        };
        let Some((counter, limit)) = plain(counter, Storage::I32).zip(limit) else { return false };
        self.jump(opcode, &[counter, limit], target);
        self.next = InstrId(self.at.0 + 4);
        true
    }

    pub(super) fn leave(&mut self, target: InstrId) {
        self.stack.clear();
        for clause in self.body.regions.finallys_run(self.instruction().region, target) {
            self.jump(
                call_cont,
                &[self.layout.clause(clause)],
                self.body.regions[clause].handler.start,
            );
        }
        self.jump(br, &[], target);
    }

    /// The innermost handler around this instruction that catches, or that does not.
    fn handler(&self, catches: bool) -> ClauseId {
        let regions = &self.body.regions;
        let mut handlers =
            regions.outward(self.instruction().region).filter(|r| r.kind == RegionKind::Handler);
        let found = handlers.find(|region| regions[region.clause].kind.catches() == catches);
        found.expect("the analysis refuses a misplaced rethrow or endfinally").clause
    }

    pub(super) fn rethrow(&mut self) {
        self.emit(
            rethrow,
            &[self.layout.clause(self.handler(true)) + FrameLayout::CLAUSE_EXCEPTION],
        );
    }

    pub(super) fn end_finally(&mut self) {
        let clause = self.handler(false);
        self.emit(br_cont, &[self.layout.clause(clause), clause.0]);
    }
}
