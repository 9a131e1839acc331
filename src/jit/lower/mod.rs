//! Lowering: walks the trees once and chooses the steps for each node, whatever the target.
//!
//! A node whose work fits inside its user's instruction (a constant, an address, a load) is
//! *contained* and gets no step. Every step is stamped with the node that it serves.

mod addresses;
mod atomics;
mod calls;
mod casts;
mod control;
mod conversions;
mod division;
mod entry;
mod field_lists;
mod memory;
mod pinvoke;
mod results;
mod tail_calls;
mod values;

use rustc_hash::FxHashMap;

use super::backend::{Backend, Traits};
use super::ir::{BlockId, ByNode, Graph, LocalId, Op, StepName, Ty};
use super::locals::Usage;
use super::machine::{
    Address, Anchor, Base, Code, Holder, Home, Inst, Label, LabelInfo, Slot, SlotKind, Step,
    StepId, VReg, Value,
};
use crate::il::{ClauseId, RegionId, RegionKind};
use crate::listing::comment::{InMemory, Thrown};
use crate::listing::{Comment, NodeId, Opt};
use crate::target::convention::{CallLayout, Convention};

/// How a node is served without an instruction of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Contained {
    Immediate,
    AddressMode,
    MemoryOperand,
    ReadModifyWrite,
    BitTest,
    ShiftedOperand,
    StructSource,
}

/// What lowering found out about the nodes, for the listing.
#[derive(Default)]
pub(super) struct Fates {
    pub contained: ByNode<Contained>,
    pub registers: ByNode<VReg>,
}

pub(super) fn lower(
    graph: &mut Graph,
    backend: &'static dyn Backend,
    usage: &Usage,
    opt: Opt,
) -> (Code, Fates) {
    let (traits, blocks) = (backend.traits(), graph.blocks.len());
    let mut lowering = Lowering {
        own_layout: graph.own_layout(traits.convention),
        block: graph.order[0],
        has_handlers: graph.has_handlers(),
        graph,
        usage,
        backend,
        traits,
        convention: traits.convention,
        optimise: opt == Opt::Full,
        code: Code::default(),
        fates: Fates::default(),
        node: NodeId(0),
        next_block: None,
        block_labels: Vec::with_capacity(blocks),
        handler_labels: FxHashMap::default(),
        cold: Vec::new(),
        throw_blocks: Vec::new(),
        result_pieces: Vec::new(),
        return_buffer: None,
        gs_cookie: None,
        pinvoke: None,
    };
    lowering.code.steps.reserve(lowering.graph.nodes.len() + 8);
    lowering.code.values.reserve(lowering.graph.nodes.len() / 2);
    lowering.code.labels.reserve(lowering.graph.blocks.len() + 4);
    if lowering.graph.notes.is_some() {
        lowering.code.notes.reserve(lowering.graph.nodes.len() / 3);
    }
    lowering.method();
    (lowering.code, lowering.fates)
}

struct Lowering<'g, 'a> {
    graph: &'g mut Graph<'a>,
    usage: &'g Usage,
    has_handlers: bool,
    backend: &'static dyn Backend,
    traits: &'static Traits,
    convention: &'static Convention,
    optimise: bool,
    /// How this method receives its arguments and gives its result.
    own_layout: CallLayout,
    code: Code,
    fates: Fates,

    /// Owns the steps that are being made.
    node: NodeId,
    block: BlockId,
    /// The block that this one falls into.
    next_block: Option<BlockId>,
    block_labels: Vec<Label>,
    handler_labels: FxHashMap<ClauseId, Label>,
    /// Rarely run steps, which go after the rest of the body or funclet.
    cold: Vec<Step>,
    throw_blocks: Vec<(Thrown, Option<RegionId>, Label)>,
    /// Of the latest call whose result stays in registers.
    result_pieces: Vec<results::ResultPiece>,

    return_buffer: Option<LocalId>,
    gs_cookie: Option<LocalId>,
    pinvoke: Option<pinvoke::Transition>,
}

impl Lowering<'_, '_> {
    fn method(&mut self) {
        let table_base = self.label();
        debug_assert_eq!(table_base, Code::TABLE_BASE);
        for index in 0..self.graph.blocks.len() {
            let super::ir::Block { weight, region, .. } = self.graph.blocks[index];
            let label = self.new_label(LabelInfo { weight, region, never_returns: false });
            self.block_labels.push(label);
            if let Some((clause, RegionKind::Handler)) = self.graph.blocks[index].handles {
                self.handler_labels.insert(clause, label);
            }
        }
        let mut preamble = self.prolog();
        self.emit(Inst::Label(table_base));
        preamble.extend(self.pinvoke_prolog());
        let room = Vec::with_capacity(self.graph.order.len());
        let order = std::mem::replace(&mut self.graph.order, room);

        for (index, &block) in order.iter().enumerate() {
            let in_same_funclet =
                |&next: &BlockId| self.graph.funclet_of(next) == self.graph.funclet_of(block);
            self.next_block = order.get(index + 1).copied().filter(in_same_funclet);
            let continues = self.next_block.is_some();
            self.lower_block(block, std::mem::take(&mut preamble));
            if !continues {
                self.code.steps.append(&mut self.cold);
                self.emit_throw_blocks();
            }
        }
        self.choose_frame_pointer();
    }

    /// `shown_first` are nodes that belong at the top of the block, and already have their steps.
    fn lower_block(&mut self, block: BlockId, mut shown_first: Vec<NodeId>) {
        self.block = block;
        self.graph.order.push(block);
        self.emit(Inst::Label(self.block_labels[block.index()]));
        shown_first.extend(self.funclet_prolog());
        let mut statements = std::mem::take(&mut self.graph[block].statements);
        for (index, &statement) in statements.iter().enumerate() {
            self.node = statement;
            self.graph.origin = self.graph[statement].origin;
            if index + 1 == statements.len() {
                self.terminator(statement);
            } else {
                self.statement(statement);
            }
        }
        // An epilog's node was added to the block meanwhile.
        statements.append(&mut self.graph[block].statements);
        if !shown_first.is_empty() {
            statements.splice(0..0, shown_first);
        }
        self.graph[block].statements = statements;
    }

    fn statement(&mut self, node: NodeId) {
        match self.graph[node].op {
            Op::StoreLclVar(local) | Op::StoreLclFld(local, _) => self.store_local(node, local),
            Op::StoreInd => self.store_indirect(node),
            Op::NullCheck => self.null_check(node),
            Op::BoundsCheck => self.bounds_check(node),
            Op::InitClass(class) => self.init_class(class),
            Op::Barrier(kind) => self.barrier(kind),
            Op::Call(_) => self.call(node, calls::Destination::Unused),
            _ => _ = self.value(node),
        }
    }

    fn emit(&mut self, inst: Inst) -> StepId {
        let step = self.code.step(inst, self.node);
        self.code.steps.push(step);
        step.id
    }

    /// Emits a step with a comment.
    fn explained<C: Into<Comment>>(
        &mut self,
        inst: Inst,
        make: impl FnOnce(&Graph) -> C,
    ) -> StepId {
        let step = self.emit(inst);
        self.note(step, Anchor::Main, make);
        step
    }

    fn note<C: Into<Comment>>(
        &mut self,
        step: StepId,
        anchor: Anchor,
        make: impl FnOnce(&Graph) -> C,
    ) {
        if self.graph.notes.is_some() {
            self.code.notes.push((step, anchor, make(self.graph).into()));
        }
    }

    /// Runs `work` with the steps going to `node`.
    fn on<T>(&mut self, node: NodeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.node, node);
        let result = work(self);
        self.node = outer;
        result
    }

    /// Runs `work` under a new child of the current node.
    fn child<T>(&mut self, name: &'static StepName, work: impl FnOnce(&mut Self) -> T) -> T {
        self.graph.origin = self.graph[self.node].origin;
        let child = self.step_node(name);
        self.graph[self.node].operands.push(child);
        self.on(child, work)
    }

    fn step_node(&mut self, name: &'static StepName) -> NodeId {
        self.graph.step(name, Ty::Void, &[])
    }

    fn contain(&mut self, node: NodeId, how: Contained) {
        if self.graph.notes.is_some() {
            self.fates.contained.insert(node, how);
        }
    }

    fn fresh(&mut self, ty: Ty) -> VReg {
        self.code.new_register(Value {
            ty: ty.widened(),
            holder: Holder::Node(self.node),
            is_reload: false,
        })
    }

    fn new_label(&mut self, info: LabelInfo) -> Label {
        self.code.labels.push(info);
        Label(self.code.labels.len() as u32 - 1)
    }

    /// For a place inside the current block.
    fn label(&mut self) -> Label {
        let super::ir::Block { weight, region, .. } = self.graph[self.block];
        self.new_label(LabelInfo { weight, region, never_returns: false })
    }

    /// Puts the steps that `work` makes out of line, and gives their label.
    fn out_of_line(&mut self, never_returns: bool, work: impl FnOnce(&mut Self)) -> Label {
        let label = self.new_label(LabelInfo {
            weight: 0.0,
            region: self.graph[self.block].region,
            never_returns,
        });
        std::mem::swap(&mut self.code.steps, &mut self.cold);
        self.emit(Inst::Label(label));
        work(self);
        std::mem::swap(&mut self.code.steps, &mut self.cold);
        label
    }

    fn home(&self, local: LocalId) -> Home {
        self.code.homes[local.index()]
    }

    /// The start of a local that lives in memory.
    fn slot_of(&self, local: LocalId) -> Address {
        let pointer = self.graph[local].reached_through.map(|it| self.home(it));
        match (self.home(local), pointer) {
            (Home::Slot(slot), _) => Address::of(Base::Slot(slot)),
            (_, Some(Home::Register(pointer))) => Address::at(pointer, 0),
            (home, _) => unreachable!("{local:?} is used as memory, but its home is {home:?}"),
        }
    }

    /// A local that lowering itself needs. `in_memory` is why it may not have a register.
    fn add_temp(&mut self, ty: Ty, purpose: &'static str, in_memory: Option<InMemory>) -> LocalId {
        let local = self.graph.temp(ty, purpose);
        self.graph[local].in_memory = in_memory;
        self.give_home(local, SlotKind::Plain);
        local
    }

    fn give_home(&mut self, local: LocalId, kind: SlotKind) {
        let (ty, holder) = (self.graph[local].ty, Holder::Local(local));
        let home = match self.graph[local].in_memory {
            Some(reason) => Home::Slot(self.code.new_slot(Slot {
                size: ty.size(self.graph.types),
                holder,
                reason,
                kind,
            })),
            None => Home::Register(self.code.new_register(Value {
                ty: ty.widened(),
                holder,
                is_reload: false,
            })),
        };
        self.code.homes.resize(self.graph.locals.len(), Home::Unused);
        self.code.homes[local.index()] = home;
    }

    /// For a temporary that is set in the prolog and needed anywhere.
    fn memory_unless_optimised(&self) -> Option<InMemory> {
        match self.optimise {
            true => self.has_handlers.then_some(InMemory::Handler),
            false => Some(InMemory::Unoptimised),
        }
    }

    /// A register that holds the local, which the caller must not change.
    fn read_local(&mut self, local: LocalId) -> (VReg, Option<StepId>) {
        match self.home(local) {
            Home::Register(register) => (register, None),
            _ => {
                let (ty, address) = (self.graph[local].ty, self.slot_of(local));
                let dst = self.fresh(ty);
                (dst, Some(self.emit(Inst::Load { ty, dst, address })))
            }
        }
    }

    fn write_local(&mut self, local: LocalId, src: VReg) -> StepId {
        let ty = self.graph[local].ty;
        match self.home(local) {
            Home::Register(dst) => self.emit(Inst::Move { ty: ty.widened(), dst, src }),
            _ => self.emit(Inst::Store {
                ty,
                address: self.slot_of(local),
                src: super::machine::Operand::Reg(src),
            }),
        }
    }
}
