//! Terminators: jumps, switches, returns, the ends of funclets, and the shared throw blocks.

use super::Lowering;
use super::calls::Destination;
use crate::il::{ClauseId, Condition, Relation};
use crate::jit::ir::{Arith, BlockId, Exit, Op, Origin, Ty};
use crate::jit::machine::{
    Address, Anchor, CallSite, CallTarget, Code, Inst, Label, LabelInfo, Operand, StepId, TableId,
    Test,
};
use crate::listing::comment::{CallNote, CheckNote, EpilogStep, HandlerNote, SystemNote, Thrown};
use crate::listing::{Comment, NodeId};
use crate::target::Helper;
use crate::target::convention::{RegSet, Returning};
use crate::types::Storage;

impl Lowering<'_, '_> {
    fn label_of(&self, block: BlockId) -> Label {
        self.block_labels[block.index()]
    }

    fn go_to(&mut self, block: BlockId) {
        if self.next_block != Some(block) {
            self.emit(Inst::Jump(self.label_of(block)));
        }
    }

    pub(super) fn terminator(&mut self, node: NodeId) {
        match self.graph[self.block].exit.clone() {
            Exit::Goto(target) => self.go_to(target),
            Exit::Branch { taken, otherwise } => {
                let test = self.test(self.graph.operand(node, 0));
                let (test, taken, otherwise) = match self.next_block == Some(taken) {
                    true => (test.negated(), otherwise, taken),
                    false => (test, taken, otherwise),
                };
                self.emit(Inst::Branch { test, target: self.label_of(taken) });
                self.go_to(otherwise);
            }
            Exit::Switch { cases, default } => {
                self.switch(self.graph.operand(node, 0), &cases, default)
            }
            Exit::Return if self.graph[node].op == Op::Return => self.ret(node),
            Exit::Return => self.tail_call(node),
            Exit::Throw => {
                self.call(node, Destination::Unused);
                self.explained(Inst::Trap, |_| CallNote::Unreachable);
            }
            Exit::CallFinally { clause, next } => {
                self.call_finally(clause);
                self.go_to(next);
            }
            Exit::CatchReturn(resume) => {
                let (dst, label) = (self.convention.integer_results[0], self.label_of(resume));
                self.explained(Inst::LoadLabel { dst: dst.into(), label }, |_| {
                    HandlerNote::ResumeAddress
                });
                self.funclet_epilog(RegSet::of(&[dst]));
            }
            Exit::FuncletReturn => {
                let mut results = RegSet::EMPTY;
                if let Some(&verdict) = self.graph[node].operands.first() {
                    let dst = self.convention.integer_results[0];
                    self.value_into(verdict, dst.into());
                    self.graph.note(node, |_| HandlerNote::FilterVerdict);
                    results.insert(dst);
                }
                self.funclet_epilog(results);
            }
        }
    }

    fn call_finally(&mut self, clause: ClauseId) {
        let label = self.handler_labels[&clause];
        let site =
            CallSite { target: CallTarget::Finally(label), method: None, arguments: RegSet::EMPTY };
        self.code.makes_calls = true;
        let call =
            Inst::Call { site, results: RegSet::EMPTY, clobbers: RegSet::ALL, native_return: None };
        self.explained(call, |_| HandlerNote::CallFinally);
    }

    fn switch(&mut self, operand: NodeId, cases: &[BlockId], default: BlockId) {
        let (ty, mut index) = (self.graph[operand].ty.widened(), self.value(operand));
        let count = cases.len() as u32;
        let test = self.compare(
            Condition::unsigned(Relation::Ge),
            ty,
            Operand::Reg(index),
            Operand::Imm(count as i32),
        );
        self.explained(Inst::Branch { test, target: self.label_of(default) }, |_| {
            CheckNote::SwitchRange { cases: count }
        });
        if !ty.is_wide() {
            let src = std::mem::replace(&mut index, self.fresh(Ty::Long));
            self.emit(Inst::Convert { from: Storage::U32, to: Storage::U64, dst: index, src });
        }
        let table = TableId(self.code.tables.len() as u32);
        self.code.tables.push(cases.iter().map(|&case| self.label_of(case)).collect());
        let [entries, distance, base] = [(); 3].map(|()| self.fresh(Ty::Long));
        self.explained(Inst::LoadTable { dst: entries, table }, |_| CheckNote::SwitchTable);
        let address = Address { index: Some((index, 4)), ..Address::at(entries, 0) };
        self.emit(Inst::Load { ty: Ty::Int, dst: distance, address });
        self.emit(Inst::LoadLabel { dst: base, label: Code::TABLE_BASE });
        let target = self.calculate(Arith::Add, Ty::Long, distance, Operand::Reg(base));
        self.emit(Inst::JumpRegister { target, table });
    }

    fn ret(&mut self, node: NodeId) {
        let mut results = RegSet::EMPTY;
        let value = self.graph[node].operands.first().copied();
        match (value, self.own_layout.result.clone()) {
            (Some(value), Returning::Buffer(_)) => {
                let result = self.evaluate(value);
                let (buffer, _) =
                    self.read_local(self.return_buffer.expect("the prolog keeps the buffer"));
                self.write_struct(result, Address::at(buffer, 0));
                self.check_gs_cookie();
                if self.convention.return_buffer.is_none() {
                    let dst = self.convention.integer_results[0];
                    let note: Comment = if self.convention.is_positional {
                        SystemNote::ReturnBuffer.into()
                    } else {
                        EpilogStep::ReturnBuffer.into()
                    };
                    self.explained(
                        Inst::Move { ty: Ty::ByRef, dst: dst.into(), src: buffer },
                        |_| note,
                    );
                    results.insert(dst);
                }
            }
            (Some(value), Returning::Registers(pieces)) => {
                let argument = self.evaluate(value);
                self.check_gs_cookie();
                results = self.put_in_registers(argument, &pieces, |_, _, _| {});
            }
            (None, _) => self.check_gs_cookie(),
        }
        self.epilog(results, None);
    }

    pub(super) fn epilog(&mut self, results: RegSet, tail: Option<CallSite>) -> StepId {
        self.closing_step(&"EPILOG", Inst::Epilog { results, tail })
    }

    fn funclet_epilog(&mut self, results: RegSet) {
        let (clause, kind) =
            self.graph.funclet_of(self.block).expect("only a funclet ends this way");
        self.closing_step(&"FUNCLET_EPILOG", Inst::FuncletEpilog { results, clause, kind });
    }

    fn closing_step(&mut self, name: &'static &'static str, inst: Inst) -> StepId {
        // The steps of a call that gave the result have left their own origin.
        self.graph.origin = self.graph[self.node].origin;
        let node = self.step_node(name);
        self.graph[self.block].statements.push(node);
        self.on(node, |this| this.emit(inst))
    }

    pub(super) fn funclet_prolog(&mut self) -> Option<NodeId> {
        let (clause, kind) = self.graph[self.block].handles?;
        self.graph.origin = Origin::default();
        let node = self.step_node(&"FUNCLET_PROLOG");
        let step = self.on(node, |this| this.emit(Inst::FuncletProlog(clause, kind)));
        if self.graph.body.regions[clause].kind.catches() {
            let register =
                self.backend.register_name(self.convention.integer_arguments[0], Ty::Ref);
            self.note(step, Anchor::Last, |_| HandlerNote::Exception { register });
        }
        Some(node)
    }

    pub(super) fn throw_if(&mut self, test: Test, thrown: Thrown) -> StepId {
        let target = self.throw_label(thrown);
        let step = self.emit(Inst::Branch { test, target });
        self.note(step, Anchor::Last, |_| CheckNote::JumpToThrow(thrown));
        step
    }

    /// Checks share a throw block only within a region, so that the same handlers apply.
    pub(super) fn throw_label(&mut self, thrown: Thrown) -> Label {
        /// Searching further back would not be linear.
        const RECALLED: usize = 256;
        let region = self.graph[self.block].region;
        let known = self
            .throw_blocks
            .iter()
            .rev()
            .take(RECALLED)
            .find(|block| (block.0, block.1) == (thrown, region));
        known.map(|block| block.2).unwrap_or_else(|| {
            let label = self.new_label(LabelInfo { weight: 0.0, region, never_returns: true });
            self.throw_blocks.push((thrown, region, label));
            label
        })
    }

    pub(super) fn emit_throw_blocks(&mut self) {
        self.graph.origin = Origin::default();
        for (thrown, region, label) in std::mem::take(&mut self.throw_blocks) {
            let (name, helper) = match thrown {
                Thrown::IndexOutOfRange => (&"SCK_RNGCHK_FAIL", Helper::RangeCheckFail),
                Thrown::Overflow => (&"SCK_OVERFLOW", Helper::Overflow),
                Thrown::DivideByZero => (&"SCK_DIV_BY_ZERO", Helper::DivideByZero),
            };
            let block = self.graph.add_block(region);
            self.node = self.step_node(name);
            self.graph[block].statements.push(self.node);
            self.graph[block].weight = 0.0;
            self.graph.order.push(block);
            self.emit(Inst::Label(label));
            let call = self.call_helper(helper, &[]);
            self.note(call, Anchor::Main, |_| CheckNote::ThrowBlock(thrown));
            self.explained(Inst::Trap, |_| CallNote::Unreachable);
        }
    }
}
