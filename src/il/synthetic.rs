//! Bodies that are in no image: array accessors, intrinsics, and the runtime's stubs.
//!
//! They go through the same analysis as any IL, so both engines and the inliner get them free.

use super::{
    BinaryOp, Body, Conversion, Handle, InstrId, Instruction, Invalid, Local, Op, Prefixes,
    Regions, Stacks, Var, flow, intrinsics,
};
use crate::metadata::Primitive;
use crate::types::object;
use crate::types::{ArrayAccessor, MethodId, MethodSource, Storage, TypeId, TypeKind, Types};

pub(crate) struct BodyBuilder<'a> {
    types: &'a Types,
    method: MethodId,
    locals: Vec<Local>,
    instructions: Vec<Instruction>,
    /// Until `finish`, branch targets index this table.
    labels: Vec<InstrId>,
}

impl<'a> BodyBuilder<'a> {
    pub fn new(types: &'a Types, method: MethodId) -> Self {
        let (locals, instructions, labels) = Default::default();
        BodyBuilder { types, method, locals, instructions, labels }
    }

    /// A new local, which starts as zero.
    pub fn local(&mut self, ty: TypeId) -> Var {
        self.locals.push(Local { ty, pinned: false });
        Var::Local(self.locals.len() as u16 - 1)
    }

    /// A branch target, to be placed with [`Self::bind`].
    pub fn label(&mut self) -> InstrId {
        self.labels.push(InstrId(0));
        InstrId(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: InstrId) {
        self.labels[label.index()] = InstrId(self.instructions.len() as u32);
    }

    pub fn emit(&mut self, ops: impl IntoIterator<Item = Op>) -> &mut Self {
        for op in ops {
            self.emit_prefixed(Prefixes::default(), op);
        }
        self
    }

    pub fn emit_prefixed(&mut self, prefixes: Prefixes, op: Op) -> &mut Self {
        let offset = self.instructions.len() as u32;
        self.instructions.push(Instruction::new(offset, offset, op, prefixes));
        self
    }

    pub fn finish(mut self) -> Result<Body, Invalid> {
        for instruction in &mut self.instructions {
            for target in instruction.op.targets_mut() {
                *target = self.labels[target.index()];
            }
        }
        let body = Body {
            method: self.method,
            args: self.types.argument_types(self.method),
            init_locals: !self.locals.is_empty(),
            locals: self.locals,
            result: self.types.signature(self.method).result,
            max_stack: u32::MAX,
            code_size: self.instructions.len() as u32,
            instructions: self.instructions,
            regions: Regions::default(),
            stacks: Stacks::default(),
            warnings: Vec::new(),
        };
        flow::run(self.types, body)
    }
}

/// The body that replaces or supplies this method's own, if it has one.
pub(super) fn body_of(types: &Types, method: MethodId) -> Option<BodyBuilder<'_>> {
    let mut builder = BodyBuilder::new(types, method);
    match types.method(method).source {
        MethodSource::Array(accessor) => array_accessor(&mut builder, accessor)?,
        _ => intrinsics::bodies::emit(&mut builder, types, method)?,
    }
    builder.emit([Op::Return]);
    Some(builder)
}

pub(super) fn arg(index: usize) -> Op {
    Op::Load(Var::Arg(index as u16))
}

pub(super) fn convert(to: Storage) -> Op {
    Op::Convert(Conversion { to, checked: false, from_unsigned: false })
}

pub(super) const ADD: Op = Op::Binary(BinaryOp::Add);
pub(super) const SUB: Op = Op::Binary(BinaryOp::Sub);
pub(super) const MUL: Op = Op::Binary(BinaryOp::Mul);

fn array_accessor(builder: &mut BodyBuilder, accessor: ArrayAccessor) -> Option<()> {
    let types = builder.types;
    let array = types.method(builder.method).owner;
    let element = types.element(array)?;
    let rank = match *types.kind(array) {
        TypeKind::Array { rank, .. } => rank as usize,
        _ => 1,
    };
    let is_reference = types.storage(element) == Storage::Ref;
    let checker = |name| types.methods_named(types.core_type("System", "Array"), name).next();
    let (vector_access, check, access) = match accessor {
        ArrayAccessor::Get => {
            (vec![Op::LoadElement(element)], vec![], vec![Op::LoadIndirect(element)])
        }
        ArrayAccessor::Set => {
            let value = arg(rank + 1);
            let check = match is_reference {
                true => vec![arg(0), value.clone(), Op::call(checker("CheckStore")?)],
                false => vec![],
            };
            (
                vec![value.clone(), Op::StoreElement(element)],
                check,
                vec![value, Op::StoreIndirect(element)],
            )
        }
        ArrayAccessor::Address => {
            let check = match is_reference {
                true => vec![
                    arg(0),
                    Op::Token(Handle::Type(element)),
                    Op::call(checker("CheckElementType")?),
                ],
                false => vec![],
            };
            (vec![Op::ElementAddress(element)], check, vec![])
        }
        ArrayAccessor::Constructor { .. } => return None,
    };
    if rank == 1 {
        // An array of rank one whose lower bound is zero is a vector, whatever its static type.
        let bounded = builder.label();
        builder.emit([
            arg(0),
            Op::IsInstance(types.vector_of(element)),
            Op::BranchIf(false, bounded),
        ]);
        builder.emit([arg(0), arg(1)]).emit(vector_access).emit([Op::Return]).bind(bounded);
    }
    let int32 = types.primitive(Primitive::Int32);
    let start = [arg(0), Op::Reinterpret(types.byref_to(element))];
    let header = |slot: usize| {
        let offset = object::ARRAY_ELEMENTS + 4 * slot as i32;
        start.clone().into_iter().chain([Op::Int32(offset), ADD, Op::LoadIndirect(int32)])
    };
    let (index, flat) = (builder.local(int32), builder.local(int32));
    for dimension in 0..rank {
        builder
            .emit([arg(dimension + 1)])
            .emit(header(rank + dimension))
            .emit([SUB, Op::Store(index)]);
        builder.emit([Op::Load(index)]).emit(header(dimension)).emit([Op::CheckBounds]);
        if dimension == 0 {
            builder.emit([Op::Load(index), Op::Store(flat)]);
        } else {
            builder.emit([Op::Load(flat)]).emit(header(dimension));
            builder.emit([MUL, Op::Load(index), ADD, Op::Store(flat)]);
        }
    }
    builder.emit(check).emit(start.clone());
    builder.emit([Op::Load(flat), convert(Storage::NativeUInt), Op::SizeOf(element), MUL, ADD]);
    builder.emit([Op::Int32(object::array_elements(rank as u32)), ADD]).emit(access);
    Some(())
}
