//! What each instruction takes from the stack and leaves on it, and when that is wrong.
//!
//! The line between error and warning is .NET's, not the verifier's: what RyuJIT compiles to
//! something meaningful is at most a warning.

mod calls;
mod complaints;
mod placement;

use std::sync::Arc;

use super::{
    BinaryOp, Body, Call, Flaw, Handle, InstrId, Instruction, Op, Opcode, Prefixes, Stack,
    StackType, Var,
};
use crate::metadata::{CallingConvention, Primitive};
use crate::types::{FieldId, MethodId, MethodSource, Signature, Storage, TypeId, Types};

use StackType::{ByRef, Float32, Float64, Int32, Int64, NativeInt, Null, Object, Struct};

type Outcome<T = ()> = Result<T, Flaw>;

/// Whether a value of this type can be held.
pub(super) fn check_value_type(types: &Types, ty: TypeId) -> Outcome {
    match types.storage(ty) {
        Storage::Void => Err(Flaw::VoidValue),
        _ => Ok(types.check(ty)?),
    }
}

pub(super) struct Effect<'a> {
    types: &'a Types,
    body: &'a Body,
    at: InstrId,
    instruction: &'a Instruction,
    stack: Stack,
    warning: Option<Flaw>,
}

impl<'a> Effect<'a> {
    pub fn new(types: &'a Types, body: &'a Body, at: InstrId) -> Self {
        let instruction = &body[at];
        let stack = instruction.stack.unwrap_or(Stack::EMPTY);
        Effect { types, body, at, instruction, stack, warning: None }
    }

    /// The stack without what was popped, and any warning.
    pub fn finish(self) -> (Stack, Option<Flaw>) {
        (self.stack, self.warning)
    }

    /// Pops the operands and gives the result's type.
    pub fn apply(&mut self) -> Outcome<Option<StackType>> {
        if self.instruction.prefixes != Prefixes::default() {
            self.check_prefixes()?;
        }
        let types = self.types;
        let system = |name| Struct(types.core_type("System", name));
        let pushed = match self.instruction.op {
            Op::Load(var) => StackType::of(types, self.var(var)?),
            Op::AddressOf(var) => ByRef(self.var(var)?),
            Op::Int32(_) => Int32,
            Op::SizeOf(ty) => self.value(ty).map(|_| Int32)?,
            Op::Int64(_) => Int64,
            Op::Float32(_) => Float32,
            Op::Float64(_) => Float64,
            Op::Null => Null,
            Op::String(_) => Object(types.primitive(Primitive::String)),
            Op::Dup => {
                let before = self.stack;
                let top = self.pop()?;
                self.stack = before;
                top
            }
            Op::Binary(op) => self.binary(op)?,
            Op::Negate => {
                self.pop_where("a number", |ty| !ty.is_struct() && !ty.is_object())?.arithmetic()
            }
            Op::Not => self.pop_word("an integer")?.arithmetic(),
            Op::Compare(_) => self.compare().map(|()| Int32)?,
            Op::Convert(conversion) => {
                self.pop_where("a number", |ty| !ty.is_struct())?;
                StackType::of_number(conversion.to).unwrap_or(NativeInt)
            }
            Op::CheckFinite => self.pop_where("a float", StackType::is_float)?,
            Op::Call(ref call) => return self.call(call),
            Op::CallIndirect(ref signature) => {
                self.pop_word("a function pointer")?;
                self.arguments(signature)?;
                if signature.has_this {
                    self.pop_word("a receiver")?;
                }
                return self.result(signature);
            }
            Op::NewObject(constructor) => self.new_object(constructor)?,
            Op::FunctionPointer(method)
                if types.method(method).is_abstract()
                    && self.instruction.prefixes.constrained.is_none() =>
            {
                return Err(Flaw::AbstractMethod {
                    method: self.method_name(method),
                    needs: Opcode::Ldvirtftn,
                });
            }
            Op::FunctionPointer(_) => NativeInt,
            Op::VirtualFunctionPointer(method) if !types.signature(method).has_this => {
                return Err(Flaw::StaticMethod {
                    opcode: Opcode::Ldvirtftn,
                    method: self.method_name(method),
                });
            }
            Op::Box(ty) | Op::NewArray(ty)
                if types.storage(ty) == Storage::ByRef
                    || types.as_primitive(ty) == Some(Primitive::TypedReference) =>
            {
                return Err(Flaw::NotForTheHeap(types.il_name(ty).clone()));
            }
            Op::VirtualFunctionPointer(_) => self.pop_object().map(|_| NativeInt)?,
            Op::LoadIndirect(ty) => match self.pop_word("an address")? {
                ByRef(pointee) => self.refined(ty, Some(pointee))?,
                _ => self.value(ty)?,
            },
            Op::LocalAlloc => self.local_alloc()?,
            Op::LoadField(field) => {
                self.pop_where("an object, an address or a struct", |ty| !ty.is_float())?;
                self.value(self.field(field)?)?
            }
            Op::FieldAddress(field) => {
                self.pop_word("an object or an address").and(self.field(field).map(ByRef))?
            }
            Op::LoadStatic(field) => self.value(self.static_field(field)?)?,
            Op::StaticAddress(field) => ByRef(self.static_field(field)?),
            Op::NewArray(element) => {
                self.pop_word("a length")?;
                check_value_type(types, element)?;
                Object(types.vector_of(element))
            }
            Op::Length => self.pop_object().map(|_| NativeInt)?,
            Op::LoadElement(ty) => {
                let element = self.array_element()?;
                self.refined(ty, element)?
            }
            Op::ElementAddress(ty) => self.array_element().map(|_| ByRef(ty))?,
            Op::Box(ty) => {
                self.pop_into(ty).map(|()| Object(types.nullable_value(ty).unwrap_or(ty)))?
            }
            Op::Unbox(ty) => self.pop_object().map(|_| ByRef(ty))?,
            Op::UnboxAny(ty) => self.pop_object().and(self.value(ty))?,
            Op::Cast(ty) | Op::IsInstance(ty) => {
                self.pop_object().map(|_| Object(types.nullable_value(ty).unwrap_or(ty)))?
            }
            Op::Token(Handle::Type(_)) => system("RuntimeTypeHandle"),
            Op::Token(Handle::Method(_)) => system("RuntimeMethodHandle"),
            Op::Token(Handle::Field(_)) => system("RuntimeFieldHandle"),
            Op::MakeTypedRef(_) => self.pop_word("an address").map(|_| system("TypedReference"))?,
            Op::TypedRefValue(ty) => self.pop_typed_reference().map(|()| ByRef(ty))?,
            Op::TypedRefType => self.pop_typed_reference().map(|()| system("RuntimeTypeHandle"))?,
            Op::ArgList
                if types.signature(self.body.method).convention == CallingConvention::Vararg =>
            {
                system("RuntimeArgumentHandle")
            }
            Op::ArgList => return Err(Flaw::ArgListWithoutVarargs),
            Op::Reinterpret(ty) => self.pop_word("an address").and(self.value(ty))?,
            _ => return self.apply_statement().map(|()| None),
        };
        Ok(Some(pushed))
    }

    /// The instructions that push nothing.
    fn apply_statement(&mut self) -> Outcome {
        match self.instruction.op {
            Op::Store(var) => self.pop_into(self.var(var)?),
            Op::Pop => self.pop().map(drop),
            Op::BranchIf(..) => self.pop_word("an integer, an address or an object").map(drop),
            Op::BranchCompare(..) => self.compare(),
            Op::Switch(_) => self.pop_where("an integer", StackType::is_integer).map(drop),
            Op::Leave(_) => {
                self.stack = Stack::EMPTY;
                Ok(())
            }
            Op::Return => self.ret(),
            Op::Throw => self.pop_object().map(drop),
            Op::Rethrow | Op::EndFinally | Op::EndFilter => self.handler_exit(),
            Op::Jmp(method) => self.jmp(method),
            Op::StoreIndirect(ty) => {
                self.pop_into(ty).and_then(|()| self.pop_words(&["an address"]))
            }
            Op::InitObject(_) => self.pop_words(&["an address"]),
            Op::CopyObject(_) => self.pop_words(&["an address", "an address"]),
            Op::CopyBlock => self.pop_words(&["a size", "an address", "an address"]),
            Op::InitBlock => self.pop_words(&["a size", "a byte", "an address"]),
            Op::CheckBounds => self.pop_words(&["a length", "an index"]),
            Op::StoreField(field) => {
                self.pop_into(self.field(field)?)?;
                self.pop_words(&["an object or an address"])
            }
            Op::StoreStatic(field) => self.pop_into(self.static_field(field)?),
            Op::StoreElement(ty) => self.pop_into(ty).and_then(|()| self.array_element().map(drop)),
            Op::Invalid(ref flaw) => Err(Flaw::clone(flaw)),
            _ => Ok(()),
        }
    }

    fn name(&self, ty: StackType) -> Arc<str> {
        ty.name(self.types)
    }

    fn method_name(&self, method: MethodId) -> Arc<str> {
        self.types.method_name(method).clone()
    }

    fn pop(&mut self) -> Outcome<StackType> {
        let (top, below) = self.body.stacks.pop(self.stack).ok_or_else(|| self.underflow())?;
        self.stack = below;
        Ok(top)
    }

    fn pop_where(
        &mut self,
        expected: &'static str,
        accepts: impl Fn(StackType) -> bool,
    ) -> Outcome<StackType> {
        match self.pop()? {
            ty if accepts(ty) => Ok(ty),
            ty => Err(Flaw::WrongOperand { expected, found: self.name(ty) }),
        }
    }

    fn pop_word(&mut self, expected: &'static str) -> Outcome<StackType> {
        self.pop_where(expected, StackType::is_word)
    }

    fn pop_words(&mut self, top_down: &[&'static str]) -> Outcome {
        top_down.iter().try_for_each(|expected| self.pop_word(expected).map(drop))
    }

    fn pop_object(&mut self) -> Outcome<StackType> {
        let ty = self.pop_where("an object", |ty| ty.is_word() && ty != Int32)?;
        if !ty.is_object() {
            self.warning = Some(Flaw::UsedAsObject(self.name(ty)));
        }
        Ok(ty)
    }

    fn pop_typed_reference(&mut self) -> Outcome {
        let expected = Struct(self.types.primitive(Primitive::TypedReference));
        self.pop_where("a typedref", |ty| ty == expected).map(drop)
    }

    /// Pops a value that is about to be stored in a variable of type `destination`.
    fn pop_into(&mut self, destination: TypeId) -> Outcome {
        let (value, wanted) = (self.pop()?, self.value(destination)?);
        let mismatch = || self.mismatch(value, destination);
        let is_argument =
            matches!(self.instruction.op, Op::Call(_) | Op::CallIndirect(_) | Op::NewObject(_));
        match (value, wanted) {
            (Struct(a), Struct(b)) if a == b => {}
            (Struct(a), Struct(b)) if self.types.size_of(a) == self.types.size_of(b) => {
                self.warning = Some(mismatch());
            }
            (Float32 | Float64, Float32 | Float64) => {}
            _ if !value.is_word() || !wanted.is_word() => return Err(mismatch()),
            (Object(_), Int32 | Int64 | NativeInt) if self.instruction.op == Op::Return => {
                return Err(mismatch());
            }
            (Object(_) | Null, Int32 | Int64 | NativeInt)
            | (Int32 | Int64 | NativeInt | ByRef(_), Object(_))
                if is_argument =>
            {
                return Err(mismatch());
            }
            (Null, _) => {}
            (Int32, ByRef(_)) | (ByRef(_), Int32) => self.warning = Some(mismatch()),
            (Int64, Int32) | (Int32, Int64) => self.warning = Some(mismatch()),
            _ if value.is_object() != wanted.is_object() => self.warning = Some(mismatch()),
            _ => {}
        }
        Ok(())
    }

    fn value(&self, ty: TypeId) -> Outcome<StackType> {
        check_value_type(self.types, ty).map(|()| StackType::of(self.types, ty))
    }

    /// The `.ref` loads say only `object`; the array or the byref may say more.
    fn refined(&self, ty: TypeId, held: Option<TypeId>) -> Outcome<StackType> {
        let is_reference = |&held: &TypeId| self.types.storage(held) == Storage::Ref;
        self.value(held.filter(is_reference).filter(|_| ty == self.types.object()).unwrap_or(ty))
    }

    fn var(&self, var: Var) -> Outcome<TypeId> {
        let count = match var {
            Var::Arg(_) => self.body.args.len(),
            Var::Local(_) => self.body.locals.len(),
        };
        match self.body.var_type(var) {
            Some(ty) => Ok(ty),
            None => Err(Flaw::NoSuchVariable { var, count }),
        }
    }

    fn field(&self, id: FieldId) -> Outcome<TypeId> {
        let field = self.types.field(id);
        if field.is_literal() {
            return Err(Flaw::LiteralField(self.types.field_name(id).clone()));
        }
        if !field.is_static() {
            self.types.check_layout(field.owner)?;
        }
        check_value_type(self.types, field.ty).map(|()| field.ty)
    }

    fn static_field(&self, id: FieldId) -> Outcome<TypeId> {
        let field = self.types.field(id);
        if !field.is_static() && field.def.is_some() {
            return Err(Flaw::InstanceField(self.types.field_name(id).clone()));
        }
        self.field(id)
    }

    /// Pops an index and an array, and gives the element type if it is known.
    fn array_element(&mut self) -> Outcome<Option<TypeId>> {
        self.pop_where("an index", StackType::is_integer)?;
        Ok(match self.pop_object()? {
            Object(array) => self.types.element(array),
            _ => None,
        })
    }

    fn binary(&mut self, op: BinaryOp) -> Outcome<StackType> {
        use BinaryOp::*;
        let (right, left) = (self.pop()?, self.pop()?);
        if left.is_float() && right.is_float() {
            return match op {
                Add | Sub | Mul | Div | Rem => Ok(if left == right { left } else { Float64 }),
                _ => Err(Flaw::NotIntegers(self.name(left), self.name(right))),
            };
        }
        if !left.is_word() || !right.is_word() {
            return Err(Flaw::CannotCombine(self.name(left), self.name(right)));
        }
        if left.is_object() || right.is_object() {
            self.warning = Some(Flaw::ArithmeticOnObject(self.name(left), self.name(right)));
        } else if !op.is_shift() && matches!((left, right), (Int32, Int64) | (Int64, Int32)) {
            self.warning = Some(Flaw::MixedWidths(self.name(left), self.name(right)));
        }
        Ok(match (op, left, right) {
            _ if op.is_shift() => left.arithmetic(),
            (Sub | SubChecked { .. }, ByRef(_), ByRef(_)) => NativeInt,
            (Add | AddChecked { .. } | Sub | SubChecked { .. }, ByRef(_), _) => left,
            (Add | AddChecked { .. }, _, ByRef(_)) => right,
            (_, Int32, Int32) => Int32,
            (_, Int64, _) | (_, _, Int64) => Int64,
            _ => NativeInt,
        })
    }

    fn compare(&mut self) -> Outcome {
        let (right, left) = (self.pop()?, self.pop()?);
        let mixed = || Flaw::MixedComparison(self.name(left), self.name(right));
        match (left, right) {
            (Float32 | Float64, Float32 | Float64) => {}
            _ if !left.is_word() || !right.is_word() => return Err(mixed()),
            (Object(_), Int32 | Int64 | NativeInt) | (Int32 | Int64 | NativeInt, Object(_)) => {
                self.warning = Some(mixed());
            }
            _ => {}
        }
        Ok(())
    }
}

impl StackType {
    /// The type of a calculation on one value of this type.
    fn arithmetic(self) -> StackType {
        if self.is_integer() || self.is_float() { self } else { NativeInt }
    }
}
