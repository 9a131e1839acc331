//! Lowering analysed IL to the IR, in one pass.
//!
//! Each entry of the evaluation stack has a home slot, but a variable or a constant is only noted
//! there and not copied ([`stack`]), so most instructions name their operands where they already
//! are, and a result that is next stored goes straight to its variable. At the edge of a block,
//! and of a segment when [`recording`], every entry is in its home.

mod arithmetic;
mod branches;
mod calls;
mod intrinsics;
mod memory;
mod objects;
mod recording;
mod stack;
mod trivial;

use std::cell::Cell;

use super::code::{Code, FrameLayout};
use super::ir::{Ir, Operand};
use super::runs;
use crate::il::{Body, InstrId, Instruction, Op};
use crate::runtime::{Fault, HostFunction, NativeCall, module_initializers};
use crate::target::Symbol;
use crate::types::{MethodId, TypeId, Types};
pub(super) use recording::Recording;
use stack::{Place, Value};

/// No stack holds a larger frame, so sizes stop here and never overflow.
const MAX_FRAME_SIZE: u32 = 1 << 30;
/// Deeper values go to their homes, so that a store or a call need not search the whole stack.
const MAX_PENDING: usize = 128;

/// Gives the addresses that go into the code.
pub(super) trait Linker {
    fn address(&self, symbol: Symbol) -> u64;
    /// A C function that leads to the method.
    fn callback(&self, method: MethodId) -> u64;
    fn is_initialized(&self, ty: TypeId) -> bool;
}

struct Lowerer<'a> {
    types: &'a Types,
    linker: &'a dyn Linker,
    body: &'a Body,
    layout: FrameLayout,
    recording: Recording,
    segments: recording::Segments,
    /// The slots, rising, of the variables that memory accesses may reach.
    exposed: Vec<u32>,
    /// The instruction being lowered, and the next to be, which is further on after fusing.
    at: InstrId,
    next: InstrId,
    stack: Vec<Value>,
    /// The values below this depth are in their homes.
    settled: usize,
    words: Vec<u32>,
    frame_size: u32,
    /// The word that names the last instruction's result, while that may still be redirected.
    last_result: Option<usize>,
    positions: Vec<(u32, InstrId)>,
    jumps: branches::Jumps,
    native_calls: Vec<NativeCall>,
}

/// Whether a method makes steps, as those of the core library and stubs do not.
pub(super) fn is_users(types: &Types, method: MethodId) -> bool {
    types.method(method).def().is_some_and(|def| {
        def.module != types.core_module() && types.image(def.module).method_rva(def.token) != 0
    })
}

pub(super) fn lower(
    types: &Types,
    linker: &dyn Linker,
    body: Box<Body>,
    recording: Recording,
) -> Code {
    let layout = lay_out_frame(types, &body);
    let mut lowerer = Lowerer {
        types,
        linker,
        body: &body,
        recording,
        segments: recording::Segments::default(),
        exposed: memory::exposed_variables(&body, &layout),
        at: InstrId(0),
        next: InstrId(0),
        stack: Vec::new(),
        settled: 0,
        words: Vec::with_capacity(3 * body.instructions.len()),
        frame_size: layout.stack,
        layout,
        last_result: None,
        positions: Vec::new(),
        jumps: branches::Jumps::new(&body),
        native_calls: Vec::new(),
    };
    let has_steps = lowerer.has_steps();
    if has_steps {
        lowerer.lower_stepwise_copy();
    }
    let start = lowerer.words.len() as u32;
    lowerer.prolog();
    let prolog = start..lowerer.words.len() as u32;
    lowerer.instructions();
    lowerer.lower_loop_entries();
    lowerer.link_jumps();
    runs::join(&mut lowerer.words);
    let Lowerer { words, frame_size, layout, positions, native_calls, jumps, segments, .. } =
        lowerer;
    // The slack is for `zero_32`, and for the result of a host function that has none.
    let (frame_size, body) = (frame_size + 32, Some(body));
    Code {
        words: cells(&words),
        frame_size,
        layout,
        body,
        positions,
        native_calls,
        prolog,
        labels: jumps.labels,
        failure: None,
        steps: has_steps.then_some(segments.steps),
    }
}

/// For when a host function is reached through a pointer or a vtable.
pub(super) fn host_method(
    types: &Types,
    method: MethodId,
    function: HostFunction,
    recording: Recording,
) -> Code {
    let (count, [low, high]) =
        (types.argument_types(method).len() as u32, halves(function as usize as u64));
    let mut words = vec![Ir::call_host.word(), 0, method.0, count, low, high];
    if recording != Recording::Off {
        words.push(Ir::save_library_exit.word());
    }
    words.push(Ir::ret_void.word());
    Code { words: cells(&words), frame_size: 8 * count + FrameLayout::MIN_SIZE, ..Code::default() }
}

pub(super) fn failing_method(fault: Fault, message: String) -> Code {
    let (words, failure) = (cells(&[Ir::fail.word()]), Some((fault, message)));
    Code { words, failure, frame_size: FrameLayout::MIN_SIZE, ..Code::default() }
}

fn cells(words: &[u32]) -> Box<[Cell<u32>]> {
    words.iter().copied().map(Cell::new).collect()
}

fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

fn lay_out_frame(types: &Types, body: &Body) -> FrameLayout {
    let mut size = 0;
    let mut take = |bytes: u32| {
        let end = MAX_FRAME_SIZE.min(size + bytes.next_multiple_of(8));
        std::mem::replace(&mut size, end)
    };
    let arguments = body.args.iter().map(|&ty| take(types.size_of(ty))).collect();
    let locals = body.locals.iter().map(|local| take(types.size_of(local.ty))).collect();
    let parent = take(8);
    let localloc_mark = body.reachable().any(|(_, at)| at.op == Op::LocalAlloc).then(|| take(8));
    let clauses = take(FrameLayout::CLAUSE_SIZE * body.regions.clauses.len() as u32);
    let stack = size.max(FrameLayout::MIN_SIZE);
    FrameLayout { arguments, locals, parent, localloc_mark, clauses, stack }
}

impl<'a> Lowerer<'a> {
    fn instruction(&self) -> &'a Instruction {
        &self.body[self.at]
    }

    fn emit(&mut self, opcode: Ir, operands: &[u32]) {
        debug_assert_eq!(opcode.words(), 1 + operands.len(), "{opcode:?}");
        if self.recording != Recording::Off {
            self.save_before(opcode, operands);
        }
        let has_result = opcode.operands().first() == Some(&Operand::Result);
        self.last_result = has_result.then_some(self.words.len() + 1);
        self.words.push(opcode.word());
        self.words.extend(operands);
    }

    /// Emits an instruction whose last operand is a symbol.
    fn emit_linked(&mut self, opcode: Ir, operands: &[u32], symbol: Symbol) {
        self.emit(opcode, &[operands, &halves(self.linker.address(symbol))].concat());
    }

    /// Emits an instruction whose result is what the IL instruction pushes.
    fn produce(&mut self, opcode: Ir, sources: &[u32]) {
        self.emit(opcode, &[&[self.top()], sources].concat());
        self.push_result();
    }

    fn produce_linked(&mut self, opcode: Ir, sources: &[u32], symbol: Symbol) {
        self.produce(opcode, &[sources, &halves(self.linker.address(symbol))].concat());
    }

    /// The next instructions that may be fused with this one: the rest of its block.
    fn following(&self) -> impl Iterator<Item = &'a Op> + use<'a> {
        let rest = &self.body.instructions[self.at.next().index()..self.fusing_end()];
        rest.iter().take_while(|next| !next.starts_block).map(|next| &next.op)
    }

    fn prolog(&mut self) {
        self.stack.clear();
        if let Some(mark) = self.layout.localloc_mark {
            self.emit(Ir::mark_localloc, &[mark]);
        }
        if let Some(&first) = self.layout.locals.first() {
            match self.layout.parent - first {
                size @ ..=96 if self.layout.localloc_mark.is_none() => {
                    (0..size.max(1))
                        .step_by(32)
                        .for_each(|at| self.emit(Ir::zero_32, &[first + at]));
                }
                size => self.emit(Ir::zero_vt, &[first, size]),
            }
        }
        for module in module_initializers(self.types, self.body) {
            self.initialize_class(module);
        }
        if self.entry_initializes_class() {
            self.initialize_class(self.types.method(self.body.method).owner);
        }
    }

    fn instructions(&mut self) {
        let mut falls_in = false;
        self.next = InstrId(0);
        for (id, instruction) in self.body.reachable() {
            if id < self.next {
                continue;
            }
            if instruction.starts_block {
                self.begin_block(id, falls_in);
            }
            (self.at, self.next) = (id, id.next());
            self.settled = self.settled.min(self.stack.len().saturating_sub(2));
            if self.stack.len() > self.settled + MAX_PENDING {
                self.settle_all();
                self.settled = self.stack.len() - MAX_PENDING / 2;
            } else if self.has_steps() && self.must_settle() {
                self.settle_all();
            }
            self.positions.push((self.words.len() as u32, id));
            if self.has_steps() {
                self.begin_step();
            }
            self.lower_instruction(&instruction.op);
            falls_in = instruction.op.falls_through();
        }
    }

    fn lower_instruction(&mut self, op: &'a Op) {
        let types = self.types;
        match *op {
            Op::Nop | Op::Break => {}
            Op::Load(var) if self.counted_loop(var) => {}
            Op::Load(var) => self.load_variable(var),
            Op::Store(var) => self.store_variable(var),
            Op::AddressOf(var) => self.variable_address(var),
            Op::Int32(value) => self.push_constant(value.into()),
            Op::Int64(value) => self.push_constant(value),
            Op::Float32(value) => self.push_constant(value.to_bits().into()),
            Op::Float64(value) => self.push_constant(value.to_bits() as i64),
            Op::Null => self.push_constant(0),
            Op::SizeOf(ty) => self.push_constant(types.size_of(ty).into()),
            Op::String(def) => self.produce_linked(Ir::ldstr, &[], Symbol::String(def)),
            Op::Dup => {
                let value = self.pop();
                self.stack.push(value);
                self.push_as(value);
            }
            Op::Pop => drop(self.pop()),
            Op::Reinterpret(_) => {
                let value = self.pop();
                self.push_as(value);
            }

            Op::Binary(op) => self.binary(op),
            Op::Negate => self.unary([Ir::neg_i4, Ir::neg_i8, Ir::neg_r4, Ir::neg_r8]),
            Op::Not => self.unary([Ir::not_i4, Ir::not_i8, Ir::not_i4, Ir::not_i8]),
            Op::CheckFinite => {
                self.unary([Ir::mov_i4, Ir::mov_i8, Ir::ckfinite_r4, Ir::ckfinite_r8])
            }
            Op::Convert(conversion) => self.convert(conversion),
            Op::Compare(condition) => self.compare(condition),

            Op::Branch(target) => self.branch(target),
            Op::BranchIf(when, target) => self.branch_if(when, target),
            Op::BranchCompare(condition, target) => self.branch_compare(condition, target),
            Op::Switch(ref targets) => self.switch(targets),
            Op::Leave(target) => self.leave(target),
            Op::Throw => self.consume::<1>(Ir::throw),
            Op::EndFilter => self.consume::<1>(Ir::endfilter),
            Op::Rethrow => self.rethrow(),
            Op::EndFinally => self.end_finally(),

            Op::Call(ref call) => self.call(call),
            Op::CallIndirect(ref signature) => self.call_indirect(signature),
            Op::NewObject(constructor) => self.new_object(constructor),
            Op::Jmp(method) => self.jmp(method),
            Op::Return => self.ret(),
            Op::FunctionPointer(method) => self.function_pointer(method),
            Op::VirtualFunctionPointer(method) => {
                let [object] = self.pop_slots();
                self.produce(Ir::ldvirtftn, &[object, method.0]);
            }

            Op::LoadIndirect(ty) => self.load_through(0, ty),
            Op::StoreIndirect(ty) => self.store_through(0, ty),
            Op::InitObject(ty) => self.init_object(ty),
            Op::CopyObject(ty) => self.copy_object(ty),
            Op::CopyBlock => self.block_operation(Ir::cpblk),
            Op::InitBlock => self.block_operation(Ir::initblk),
            Op::LocalAlloc => {
                let [size] = self.pop_slots();
                self.produce(Ir::localloc, &[size]);
            }
            Op::LoadField(field) | Op::LoadStatic(field) => self.load_field(field),
            Op::StoreField(field) | Op::StoreStatic(field) => self.store_field(field),
            Op::FieldAddress(field) | Op::StaticAddress(field) => self.field_address(field),

            Op::NewArray(element) => self.apply_with_type(Ir::newarr, types.vector_of(element)),
            Op::Length => self.length(),
            Op::LoadElement(ty) => self.load_element(ty),
            Op::StoreElement(ty) => self.store_element(ty),
            Op::ElementAddress(ty) => self.element_address(ty),
            Op::CheckBounds => self.consume::<2>(Ir::check_bounds),

            Op::Box(ty) => self.box_value(ty),
            Op::Unbox(ty) => self.apply_with_type(Ir::unbox, ty),
            Op::UnboxAny(ty) => self.unbox_any(ty),
            Op::Cast(ty) => self.apply_with_type(Ir::castclass, ty),
            Op::IsInstance(ty) => self.apply_with_type(Ir::isinst, ty),
            Op::Token(handle) => self.token(handle),
            Op::MakeTypedRef(ty) => self.make_typed_reference(ty),
            Op::TypedRefValue(ty) => self.apply_with_type(Ir::refanyval, ty),
            Op::TypedRefType => self.typed_reference_type(),
            // Neither is in a method that runs: it is vararg, or invalid.
            Op::ArgList => self.produce(Ir::ldnull, &[]),
            Op::Invalid(_) => {}
        }
    }

    /// Emits an instruction that takes its operands from the stack and pushes nothing.
    fn consume<const COUNT: usize>(&mut self, opcode: Ir) {
        let slots = self.pop_slots::<COUNT>();
        self.emit(opcode, &slots);
    }

    fn push_constant(&mut self, bits: i64) {
        self.push_at(Place::Constant(bits)).is_literal = true;
    }
}
