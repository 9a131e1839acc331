//! Collects a back end's instructions as descriptors, each stamped with its node.
//!
//! The back end only encodes. Labels, groups, data, ownership and comments are kept here, and
//! [`link`] then sizes the jumps and makes the bytes and tables.

mod explain;
mod link;

use super::CompileError;
use super::backend::Backend;
use super::frame::Frame;
use super::ir::{Graph, StepName, Ty};
use super::machine::{Address, Base, Code, Inst, Label, SlotId, StepId, TableId};
use super::regalloc::Allocation;
use crate::il::{ClauseId, RegionId, RegionKind};
use crate::listing::{Comment, NodeId};
use crate::target::{FrameInfo, RelocationKind, Symbol};
use crate::types::MethodId;

pub(super) use link::Linked;

/// A clause's handler, or its filter.
type FuncletId = (ClauseId, RegionKind);

/// One machine instruction, before it has an address.
#[derive(Clone, Copy, Debug)]
pub(super) struct Descriptor {
    /// Where its bytes are among the emitter's.
    start: u32,
    length: u8,
    pub node: NodeId,
    pub step: StepId,
    pub fixup: Fixup,
    pub marks: Marks,
    /// The type of what it reads or writes in memory, or computes the address of.
    pub memory_type: Ty,
    /// The frame slot that it touches, and the offset in that slot.
    pub slot: Option<(SlotId, i32)>,
    pub callee: Option<MethodId>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Marks: u8 {
        /// Only brings an operand into place for the instruction that does the step's work.
        const SETUP = 1;
        const MEMORY = 1 << 1;
        const MAY_FAULT = 1 << 2;
        const CALL = 1 << 3;
        const TAIL_CALL = 1 << 4;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fixup {
    None,
    /// `at` is the offset of the field in the instruction.
    Symbol {
        at: u8,
        kind: RelocationKind,
        symbol: Symbol,
    },
    Relative {
        at: u8,
        target: Referent,
    },
    /// `kind` is the back end's own code for the condition.
    Jump {
        kind: u32,
        target: Label,
        long: bool,
    },
    /// An indirect jump, which may reach any of the table's labels.
    Switch(TableId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Referent {
    Label(Label),
    Data(usize),
}

/// An item of the data section.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Data {
    Float(u32),
    Double(u64),
    /// Sixteen bytes: these eight, twice.
    Mask(u64),
    Table(TableId),
}

pub(super) struct Emitter<'g, 'a> {
    pub graph: &'g mut Graph<'a>,
    pub code: &'g Code,
    pub frame: &'g Frame,
    allocation: &'g Allocation,
    backend: &'g dyn Backend,
    descriptors: Vec<Descriptor>,
    /// The descriptors' bytes, in the order that they were encoded.
    bytes: Vec<u8>,
    /// What the next descriptor will be stamped with.
    next: Descriptor,
    position: usize,
    /// The prolog or epilog node that new steps go under, and how many it has been given.
    parent: (NodeId, usize),
    /// By label: the index of the descriptor that it stands before.
    labels: Vec<usize>,
    /// Descriptor indexes at which a group begins even though no jump leads there.
    group_starts: Vec<usize>,
    regions: Vec<(usize, Option<RegionId>)>,
    frames: Vec<(usize, Option<FuncletId>, FrameInfo)>,
    data: Vec<Data>,
    /// Comments by descriptor index. Stays empty when comments are off.
    notes: Vec<(usize, Comment)>,
}

pub(super) fn emit(
    graph: &mut Graph,
    code: &Code,
    frame: &Frame,
    allocation: &Allocation,
    backend: &dyn Backend,
) -> Result<Linked, CompileError> {
    let mut emitter = Emitter {
        graph,
        code,
        frame,
        allocation,
        backend,
        descriptors: Vec::with_capacity(code.steps.len() + 24),
        bytes: Vec::with_capacity(8 * code.steps.len() + 32),
        next: Descriptor::blank(NodeId(0), StepId(0)),
        position: 0,
        parent: (NodeId(0), 0),
        labels: vec![usize::MAX; code.labels.len()],
        group_starts: Vec::with_capacity(code.labels.len()),
        regions: Vec::with_capacity(code.labels.len()),
        frames: Vec::new(),
        data: Vec::new(),
        notes: Vec::new(),
    };
    backend.emit(&mut emitter);
    link::link(emitter, backend)
}

impl Descriptor {
    pub fn blank(node: NodeId, step: StepId) -> Descriptor {
        let (start, length, slot, callee) = Default::default();
        Descriptor {
            start,
            length,
            node,
            step,
            fixup: Fixup::None,
            marks: Marks::empty(),
            memory_type: Ty::Void,
            slot,
            callee,
        }
    }
}

impl<'g> Emitter<'g, '_> {
    /// The next step to expand. Labels are dealt with here.
    pub fn next_inst(&mut self) -> Option<&'g Inst> {
        let previous = self.position.checked_sub(1).map(|index| &self.code.steps[index].inst);
        match previous {
            Some(&Inst::Call { native_return: Some(label), .. }) => self.bind(label),
            Some(Inst::FuncletProlog(..)) => self.start_group(),
            _ => {}
        }
        loop {
            let step = self.code.steps.get(self.position)?;
            self.position += 1;
            self.next = Descriptor::blank(step.node, step.id);
            self.parent = (step.node, 0);
            match &step.inst {
                &Inst::Label(label) => {
                    self.bind(label);
                    self.regions.push((self.descriptors.len(), self.code.label(label).region));
                    let after_jump = self
                        .descriptors
                        .last()
                        .is_some_and(|last| matches!(last.fixup, Fixup::Jump { .. }));
                    if after_jump || label == Code::TABLE_BASE {
                        self.start_group();
                    }
                }
                &Inst::Jump(target) if self.comes_next(target) => {}
                inst @ (Inst::Epilog { .. }
                | Inst::FuncletEpilog { .. }
                | Inst::FuncletProlog(..)) => {
                    self.start_group();
                    return Some(inst);
                }
                inst => return Some(inst),
            }
        }
    }

    /// The step after the current one.
    pub fn peek(&self) -> Option<&'g Inst> {
        self.code.steps.get(self.position).map(|step| &step.inst)
    }

    /// Passes over that step, whose work the current one has done.
    pub fn skip(&mut self) {
        self.position += 1;
    }

    /// Whether no instruction stands before the label: a block between may have had only copies,
    /// which allocation has made needless.
    fn comes_next(&self, target: Label) -> bool {
        let later = self.code.steps[self.position..].iter().map(|step| &step.inst);
        let mut silent = later.take_while(|inst| match inst {
            Inst::Move { dst, src, .. } => dst == src,
            inst => matches!(inst, Inst::Label(_)),
        });
        silent.any(|inst| matches!(*inst, Inst::Label(label) if label == target))
    }

    pub fn step(&self) -> StepId {
        self.next.step
    }

    fn start_group(&mut self) {
        self.group_starts.push(self.descriptors.len());
    }

    /// A label for a jump within one step's expansion.
    pub fn new_label(&mut self) -> Label {
        self.labels.push(usize::MAX);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.descriptors.len();
    }

    /// Adds an instruction, with whatever was said about it since the last one.
    #[inline]
    pub fn instruction(&mut self, bytes: &[u8]) {
        let (start, length) = (self.bytes.len() as u32, bytes.len() as u8);
        self.bytes.extend_from_slice(bytes);
        self.descriptors.push(Descriptor { start, length, ..self.next });
        self.next = Descriptor::blank(self.next.node, self.next.step);
    }

    /// Adds a jump, whose bytes [`Backend::encode_jump`] gives once the distance is known.
    pub fn jump(&mut self, kind: u32, target: Label) {
        self.next.fixup = Fixup::Jump { kind, target, long: false };
        self.instruction(&[]);
    }

    /// The next instruction belongs to this node. Gives the one that it replaces.
    pub fn owner(&mut self, node: NodeId) -> NodeId {
        std::mem::replace(&mut self.next.node, node)
    }

    /// From here on, instructions belong to a new child of the current prolog or epilog.
    pub fn begin_step(&mut self, name: &'static StepName) {
        let (parent, count) = self.parent;
        self.graph.origin = self.graph[parent].origin;
        let child = self.graph.step(name, Ty::Void, &[]);
        self.graph[parent].operands.insert(count, child);
        self.parent.1 += 1;
        self.next.node = child;
    }

    /// Puts a comment on the next instruction.
    pub fn note<C: Into<Comment>>(&mut self, make: impl FnOnce(&Self) -> C) {
        if self.graph.notes.is_some() {
            let comment = make(self).into();
            self.notes.push((self.descriptors.len(), comment));
        }
    }

    pub fn mark(&mut self, marks: Marks) {
        self.next.marks |= marks;
    }

    pub fn fix(&mut self, fixup: Fixup) {
        self.next.fixup = fixup;
    }

    /// The next instruction holds, at this offset in it, the distance to a label or a data item.
    pub fn refer(&mut self, at: u8, target: Referent) {
        self.fix(Fixup::Relative { at, target });
    }

    pub fn calls(&mut self, method: Option<MethodId>) {
        self.next.callee = method;
        self.mark(Marks::CALL);
    }

    /// The next instruction reads or writes a `ty` there, or computes that address.
    pub fn touches(&mut self, address: &Address, ty: Ty) {
        self.next.memory_type = ty;
        self.next.marks |=
            if address.may_fault { Marks::MEMORY | Marks::MAY_FAULT } else { Marks::MEMORY };
        if let Base::Slot(slot) = address.base {
            self.next.slot = Some((slot, address.offset));
        }
    }

    pub fn data(&mut self, item: Data) -> Referent {
        /// Only so many of the latest items are searched for an equal one, to stay linear.
        const SHARED: usize = 64;
        let known =
            self.data.iter().enumerate().rev().take(SHARED).find(|(_, known)| **known == item);
        Referent::Data(known.map(|(index, _)| index).unwrap_or_else(|| {
            self.data.push(item);
            self.data.len() - 1
        }))
    }

    /// The body or a funclet begins with the next instruction. `info.code` is filled in later.
    pub fn begin_frame(&mut self, funclet: Option<FuncletId>, info: FrameInfo) {
        self.frames.push((self.descriptors.len(), funclet, info));
    }
}
