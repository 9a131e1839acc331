//! Turns validated IL into trees by running it on a stack of nodes instead of values.
//!
//! A tree waits on the stack until an instruction uses it, so a statement made meanwhile runs
//! before it. Whenever that could be seen, the waiting trees are first stored to temporaries.

mod arithmetic;
mod boxes;
mod calls;
mod comparers;
mod control;
mod intrinsics;
mod memory;
mod objects;
mod stack;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::ir::{BlockId, Exit, Graph, JumpKind, LocalId, Op, Role, Ty};
use crate::il::{self, Body, InstrId, Instruction, RegionId, Var};
use crate::listing::comment::{InMemory, ObjectNote};
use crate::listing::{NodeId, Opt};
use crate::metadata::CallingConvention;
use crate::target::{Helper, Symbol};
use crate::types::{MethodId, Types};

/// Imports the graph's own method. `local_names` are the source's names for its IL locals.
pub(super) fn import(graph: &mut Graph, opt: Opt, local_names: &[Option<String>]) {
    let (types, body) = (graph.types, graph.body);
    let signature = types.signature(body.method);
    let named = graph.notes.is_some();
    let mut variables = Variables::with_capacity(body.args.len() + body.locals.len());
    for (index, &ty) in body.args.iter().enumerate() {
        let role =
            if index == 0 && signature.has_this { Role::This } else { Role::Arg(index as u16) };
        let local = graph.add_local(Ty::of(types, ty), role);
        graph[local].name =
            named.then(|| types.argument_name(body.method, index)).flatten().map(Into::into);
        variables.push(Variable::Local(local));
    }
    for (index, declared) in body.locals.iter().enumerate() {
        let local = graph.add_local(Ty::of(types, declared.ty), Role::Loc(index as u16));
        graph[local].name = local_names.get(index).and_then(Option::as_deref).map(Into::into);
        graph[local].starts_zero = body.init_locals;
        graph[local].in_memory = declared.pinned.then_some(InMemory::Pinned);
        variables.push(Variable::Local(local));
    }
    if signature.convention == CallingConvention::Vararg {
        graph.add_local(Ty::Long, Role::VarargCookie);
    }
    let entry = graph.add_block(None);
    graph.order = Importer::new(graph, body, opt, variables, entry, None).run().into_vec();
}

/// Imports a callee in place of a call, beginning in `entry`. Gives its blocks in order.
pub(super) fn import_inlinee(
    graph: &mut Graph,
    body: &Body,
    variables: Variables,
    entry: BlockId,
    site: InlineSite,
) -> SmallVec<[BlockId; 4]> {
    Importer::new(graph, body, Opt::Full, variables, entry, Some(site)).run()
}

pub(super) type Variables = SmallVec<[Variable; 8]>;

/// What an IL argument or local stands for.
#[derive(Clone, Copy)]
pub(super) enum Variable {
    Local(LocalId),
    /// An inlinee's argument that is never changed: each use is a copy of this node.
    Leaf(NodeId),
}

#[derive(Clone, Copy)]
pub(super) struct InlineSite {
    pub result: Option<LocalId>,
    /// Where a `ret` goes. `None` for a body without branches, whose block is left open.
    pub continuation: Option<BlockId>,
    pub region: Option<RegionId>,
}

struct Importer<'g, 'a> {
    graph: &'g mut Graph<'a>,
    types: &'a Types,
    body: &'g Body,
    optimise: bool,
    /// The arguments, then the locals.
    variables: Variables,
    inline: Option<InlineSite>,

    at: InstrId,
    /// How many of the next instructions the current one has done the work of.
    skipped: u8,
    /// Whether the receiver of a coming `HasFlag` was left unboxed.
    has_unboxed_flags: bool,
    /// The struct's own method, if the receiver of the next call was left unboxed.
    unboxed_callee: Option<MethodId>,
    /// The coming calls on a default comparer that was never fetched, the next one last.
    without_comparer: Vec<InstrId>,
    block: BlockId,
    /// Whether the current block has its terminator.
    closed: bool,
    stack: Vec<NodeId>,
    /// The stack below this depth has no effects.
    settled: usize,

    /// By instruction. Empty until the first branch.
    blocks: Vec<Option<BlockId>>,
    placed: SmallVec<[BlockId; 4]>,
    /// The temporaries that carry the stack from block to block, by depth and type.
    slots: FxHashMap<(usize, Ty), LocalId>,
}

impl<'g, 'a> Importer<'g, 'a> {
    fn new(
        graph: &'g mut Graph<'a>,
        body: &'g Body,
        opt: Opt,
        variables: Variables,
        entry: BlockId,
        inline: Option<InlineSite>,
    ) -> Self {
        Importer {
            types: graph.types,
            graph,
            body,
            optimise: opt == Opt::Full,
            variables,
            inline,
            at: InstrId(0),
            skipped: 0,
            has_unboxed_flags: false,
            unboxed_callee: None,
            without_comparer: Vec::new(),
            block: entry,
            closed: false,
            stack: Vec::with_capacity(8),
            settled: 0,
            blocks: Vec::new(),
            placed: smallvec![entry],
            slots: FxHashMap::default(),
        }
    }

    fn run(&mut self) -> SmallVec<[BlockId; 4]> {
        let body = self.body;
        let mut is_target: SmallVec<[_; 64]> = smallvec![false; body.instructions.len()];
        for (_, instruction) in body.reachable() {
            instruction.op.targets().iter().for_each(|target| is_target[target.index()] = true);
            if let il::Op::AddressOf(var) = instruction.op
                && let Variable::Local(local) = self.variable(var)
            {
                self.graph[local].address_taken = true;
            }
        }
        self.check_own_class();
        for (id, instruction) in body.reachable() {
            self.at = id;
            if instruction.starts_block {
                self.start_block(is_target[id.index()]);
            }
            if self.skipped > 0 {
                self.skipped -= 1;
            } else if !self.closed {
                self.stamp(instruction.offset);
                self.instruction(instruction);
            }
            if self.inline.is_none() {
                let end = body
                    .instructions
                    .get(id.next().index())
                    .map_or(body.code_size, |next| next.start);
                self.graph[self.block].il.get_or_insert(instruction.start..end).end = end;
            }
        }
        std::mem::take(&mut self.placed)
    }

    fn stamp(&mut self, offset: u32) {
        if self.inline.is_none() {
            self.graph.origin.il_offset = Some(offset);
        } else {
            self.graph.origin.inlinee_offset = offset;
        }
    }

    fn current(&self) -> &'g Instruction {
        &self.body[self.at]
    }

    /// The next instructions, as far as nothing else leads to them. They take what the current one
    /// leaves, so they say nothing of a value that it makes on the way, such as a receiver's box.
    fn upcoming(&self) -> impl Iterator<Item = &'g il::Op> + use<'g> {
        let rest = self.body.instructions[self.at.next().index()..].iter();
        rest.take_while(|next| !next.starts_block).map(|next| &next.op)
    }

    fn peek(&self) -> Option<&'g il::Op> {
        self.upcoming().next()
    }

    /// The type that the analysis found for the value `depth` places below the top.
    fn stack_type(&self, depth: usize) -> Option<il::StackType> {
        self.body.stacks.top_down(self.current().stack?).nth(depth)
    }

    fn variable(&self, var: Var) -> Variable {
        match var {
            Var::Arg(index) => self.variables[usize::from(index)],
            Var::Local(index) => self.variables[self.body.args.len() + usize::from(index)],
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        use il::Op as Il;
        match instruction.op {
            Il::Nop | Il::Reinterpret(_) | Il::Invalid(_) => {}
            Il::Break => {
                let call = self.helper(Helper::UserBreakpoint, Ty::Void, &[]);
                self.append(call);
            }
            Il::Load(var) => self.load_variable(var),
            Il::Store(var) => self.store_variable(var),
            Il::AddressOf(var) => self.variable_address(var),
            Il::Int32(value) => self.push_with(|graph| graph.int(Ty::Int, value.into())),
            Il::Int64(value) => self.push_with(|graph| graph.int(Ty::Long, value)),
            Il::Float32(value) => self.push_with(|graph| graph.float(Ty::Float, value.into())),
            Il::Float64(value) => self.push_with(|graph| graph.float(Ty::Double, value)),
            Il::Null => self.push_with(|graph| graph.int(Ty::Ref, 0)),
            Il::SizeOf(ty) => {
                self.push_with(|graph| graph.int(Ty::Int, graph.types.size_of(ty).into()))
            }
            Il::String(literal) => self.push_with(|graph| {
                let node = graph.add(Op::Handle(Symbol::String(literal)), Ty::Ref, &[]);
                graph.note(node, |graph| {
                    let units = graph.types.image(literal.module).user_string(literal.token);
                    ObjectNote::String {
                        text: String::from_utf16_lossy(&units.unwrap_or_default()).into(),
                    }
                })
            }),
            Il::Dup => self.dup(),
            Il::Pop => self.pop_unused(),

            Il::Binary(op) => self.binary(op),
            Il::Negate => self.unary(Op::Neg),
            Il::Not => self.unary(Op::Not),
            Il::CheckFinite => self.unary(Op::CkFinite),
            Il::Compare(condition) => {
                let comparison = self.comparison(condition, false);
                self.push(comparison);
            }
            Il::Convert(conversion) => self.convert(conversion),

            Il::Branch(target) => self.jump(target, JumpKind::Always),
            Il::BranchIf(when, target) => self.branch_if(when, target),
            Il::BranchCompare(condition, target) => {
                let comparison = self.comparison(condition, condition.unsigned);
                self.branch(comparison, target);
            }
            Il::Switch(ref targets) => self.switch(targets),
            Il::Leave(target) => self.leave(target),
            Il::Return => self.ret(),
            Il::Throw | Il::Rethrow => self.throw(instruction.op == Il::Rethrow),
            Il::EndFinally => self.end_funclet(false),
            Il::EndFilter => self.end_funclet(true),

            Il::Call(ref call) => self.call(call),
            Il::CallIndirect(ref signature) => self.call_indirect(signature),
            Il::NewObject(constructor) => self.new_object(constructor),
            Il::Jmp(method) => self.jmp(method),
            Il::FunctionPointer(method) => self.function_pointer(method),
            Il::VirtualFunctionPointer(method) => self.virtual_function_pointer(method),

            Il::LoadIndirect(ty) => self.load_indirect(ty),
            Il::StoreIndirect(ty) => self.store_indirect(ty),
            Il::InitObject(ty) => self.init_object(ty),
            Il::CopyObject(ty) => {
                self.load_indirect(ty);
                self.store_indirect(ty);
            }
            Il::CopyBlock => self.block_operation(Helper::MemCopy),
            Il::InitBlock => self.block_operation(Helper::MemSet),
            Il::LocalAlloc => self.local_alloc(),
            Il::LoadField(field) => self.load_field(field),
            Il::StoreField(field) => self.store_field(field),
            Il::FieldAddress(field) => self.field_address(field),
            Il::LoadStatic(field) => self.load_static(field),
            Il::StoreStatic(field) => self.store_static(field),
            Il::StaticAddress(field) => {
                let address = self.static_address(field);
                self.push(address);
            }

            Il::NewArray(element) => self.new_array(element),
            Il::Length => self.length(),
            Il::LoadElement(element) => self.load_element(element),
            Il::StoreElement(element) => self.store_element(element),
            Il::ElementAddress(element) => self.element_address(element),
            Il::CheckBounds => self.check_bounds(),

            Il::Box(ty) if !self.types.is_value_type(ty) || self.avoid_box(ty) => {}
            Il::Box(ty) => self.box_value(ty),
            Il::Unbox(ty) => self.unbox(ty),
            Il::UnboxAny(ty) if self.types.is_value_type(ty) => {
                self.unbox(ty);
                self.load_indirect(ty);
            }
            Il::UnboxAny(ty) | Il::Cast(ty) => self.cast(ty, true),
            Il::IsInstance(ty) => self.cast(ty, false),
            Il::Token(handle) => self.token(handle),
            Il::MakeTypedRef(ty) => self.make_typed_ref(ty),
            Il::TypedRefValue(ty) => self.typed_ref_value(ty),
            Il::TypedRefType => self.typed_ref_type(),
            Il::ArgList => self.arg_list(),
        }
    }

    fn close(&mut self, terminator: NodeId, exit: Exit) {
        self.append(terminator);
        self.graph[self.block].exit = exit;
        self.closed = true;
    }
}
