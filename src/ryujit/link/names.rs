//! Names for arguments, fields, strings and types.
//!
//! A literal or a type is named by its address, which the driver reports. A field is named by the
//! type of the value that it is reached from, followed from an argument, a call or an allocation.

use rustc_hash::FxHashMap;

use super::{Linker, only};
use crate::il::Op;
use crate::listing::comment::{
    CheckNote, HandleKind, InMemory, Name, ObjectNote, ObservedNote, PInvokeStep, PrologStep,
    StorageNote,
};
use crate::listing::{Comment, Target};
use crate::ryujit::annotate::Origin;
use crate::ryujit::bridge::Constant;
use crate::ryujit::parse::{Instruction, Isa};
use crate::target::convention::{Convention, Location, Reg};
use crate::types::{FieldId, TypeId, TypeKind};

const OBJECT_HEADER: i64 = 8;
const FIRST_ELEMENT: i64 = 0x10;

#[derive(Clone)]
struct Value {
    ty: TypeId,
    name: Option<Name>,
}

type Values = FxHashMap<Origin, Value>;

impl Linker<'_> {
    pub(super) fn add_names(&mut self) {
        let mut values = self.arguments();
        self.name_homes(&values);
        for at in 0..self.matched.len() {
            self.name_constant(at);
            let result = self.name_call(at).or_else(|| self.name_access(at, &values));
            values.extend(result.map(|value| (Origin::Made(at as u32), value)));
            self.name_check(at, &values);
            self.name_static(at);
        }
    }

    /// Those that arrive whole in a register.
    fn arguments(&self) -> Values {
        let (types, body) = (self.types, self.body);
        if cfg!(windows) {
            return Values::default();
        }
        let layout = Convention::of(Target::default()).lay_out_as_ryujit(types, body.method);
        let value =
            |(index, (passing, &ty)): (usize, (&crate::target::convention::Passing, &TypeId))| {
                let Location::Registers(pieces) = &passing.location else { return None };
                let name = types
                    .argument_name(body.method, index)
                    .map_or_else(|| format!("arg{index}").into(), Name::from);
                Some((
                    Origin::Entry(only(pieces.iter()).filter(|_| !passing.by_reference)?.reg),
                    Value { ty, name: Some(name) },
                ))
            };
        layout.arguments.iter().zip(&body.args).enumerate().filter_map(value).collect()
    }

    fn value<'v>(&self, at: usize, register: Reg, values: &'v Values) -> Option<&'v Value> {
        values.get(&self.reading.flow.origin(at, register))
    }

    /// In unoptimised code, the slot that the prolog stores an argument in is that argument for good.
    fn name_homes(&mut self, values: &Values) {
        let mut homes = FxHashMap::default();
        for (at, it) in self.reading.code.iter().enumerate() {
            let slot = it.memory().and_then(|it| self.reading.abi.slot(it));
            let from = it.stored_register().or(it.register(1)).filter(|_| it.is_copy());
            let name = from.and_then(|it| self.value(at, it.id, values)?.name.clone());
            if let Some(Comment::Prolog(PrologStep::HomeArgument { argument, .. })) =
                self.reading.notes[at].first_mut()
            {
                let Some(name) = name else { continue };
                *argument = name.clone();
                homes.extend(slot.map(|slot| (slot, name)));
            } else if let Some(local) =
                slot.and_then(|it| homes.get(&it)).filter(|_| self.compiled.method.is_unoptimised())
            {
                self.reading.note(
                    at,
                    StorageNote::Local {
                        local: local.clone(),
                        offset: 0,
                        reason: InMemory::Unoptimised,
                    },
                );
            }
        }
    }

    /// What the constant that an instruction loads, or on ARM64 begins, stands for.
    fn constant(&self, at: usize) -> Option<Constant> {
        let (first, rest) = self.reading.code[at..].split_first()?;
        let parts = rest.iter().take_while(|it| it.is(&["movk"]) && first.is(&["movz"]));
        let shifted = |it: &Instruction| {
            let shift =
                it.text.split_once("LSL #").and_then(|(_, bits)| bits.parse().ok()).unwrap_or(0);
            (it.immediate().unwrap_or(0) as u64).checked_shl(shift).unwrap_or(0)
        };
        let address = parts.fold(shifted(first), |value, part| value | shifted(part));
        self.compiled
            .constants
            .iter()
            .find(|&&(known, _)| known == address)
            .map(|&(_, meaning)| meaning)
    }

    fn name_constant(&mut self, at: usize) {
        let note = match self.constant(at) {
            None => return,
            Some(Constant::Type(ty)) => {
                ObjectNote::Handle { kind: HandleKind::Type, name: self.types.name(ty).clone() }
            }
            Some(Constant::Literal(def)) => {
                self.matched[at] = only(
                    (0..self.body.instructions.len()).filter(|&it| *self.op(it) == Op::String(def)),
                );
                let units = self.types.image(def.module).user_string(def.token).unwrap_or_default();
                ObjectNote::String { text: String::from_utf16_lossy(&units).into() }
            }
        };
        self.reading.notes[at] = vec![note.into()];
    }

    /// Also gives what the call returns.
    fn name_call(&mut self, at: usize) -> Option<Value> {
        let types = self.types;
        if let Some(index) = self.matched[at].filter(|_| self.reading.code[at].is_call()) {
            let method = self.op(index).method()?;
            if let Some((Comment::PInvoke(PInvokeStep::Call { import }), row)) =
                self.reading.notes[at].first_mut().zip(types.pinvoke(method))
            {
                *import = Some((row.library.into(), row.entry_point.into()));
            }
            let result = types.signature(method).result;
            return (!types.is_value_type(result)).then_some(Value { ty: result, name: None });
        }
        let Constant::Type(ty) = self.constant(self.reading.type_argument(at)?.0)? else {
            return None;
        };
        let (helper, name) = (self.reading.helper(at)?, types.name(ty).clone());
        let (note, is_own): (_, fn(&Op) -> bool) = match helper {
            "UNBOX" => {
                (ObjectNote::Unbox { ty: name }, |it| matches!(it, Op::Unbox(_) | Op::UnboxAny(_)))
            }
            _ if helper.starts_with("NEWARR") => {
                (ObjectNote::NewArray { array: name }, |it| matches!(it, Op::NewArray(_)))
            }
            _ if helper.starts_with("CHKCAST") => {
                (ObjectNote::Cast { ty: name, throws: true }, |it| matches!(it, Op::Cast(_)))
            }
            _ if helper.starts_with("ISINST") => {
                (ObjectNote::Cast { ty: name, throws: false }, |it| matches!(it, Op::IsInstance(_)))
            }
            _ if types.is_value_type(ty) => {
                (ObjectNote::Box { ty: name }, |it| matches!(it, Op::Box(_)))
            }
            _ => (ObjectNote::NewObject { class: name, bytes: None }, |it| {
                matches!(it, Op::NewObject(_))
            }),
        };
        self.reading.notes[at] = vec![note.into()];
        let is_of_type = |op: &Op| match *op {
            Op::NewObject(constructor) => types.method(constructor).owner == ty,
            Op::NewArray(element) => types.vector_of(element) == ty,
            Op::Box(it) | Op::Unbox(it) | Op::UnboxAny(it) | Op::Cast(it) | Op::IsInstance(it) => {
                it == ty
            }
            _ => false,
        };
        self.matched[at] = self.only_in_statement(at, |op| is_own(op) && is_of_type(op));
        (!types.is_value_type(ty)).then_some(Value { ty, name: None })
    }

    /// How many bytes an instruction reads or writes. `None` if it only forms an address.
    fn access_size(&self, it: &Instruction) -> Option<u32> {
        let bytes = match it.mnemonic.as_str() {
            "lea" | "ldp" | "stp" => return None,
            _ if self.reading.abi.isa != Isa::Arm64 => it.memory()?.bytes?,
            "ldrb" | "ldrsb" | "strb" => 1,
            "ldrh" | "ldrsh" | "strh" => 2,
            "ldrsw" => 4,
            _ => it.register(0)?.bytes,
        };
        Some(bytes.into())
    }

    /// Also gives the value, if it loads a field.
    fn name_access(&mut self, at: usize, values: &Values) -> Option<Value> {
        let (types, it) = (self.types, &self.reading.code[at]);
        let memory = it.memory().filter(|_| !it.is_call() && !it.is_jump())?;
        let (owner, size) = (self.value(at, memory.base?, values)?.ty, self.access_size(it));
        let is_string = types.is_system(owner, "String");
        let element =
            if let TypeKind::Vector(element) = types.kind(owner) { Some(*element) } else { None };
        let (note, value) = match (memory.index, memory.displacement) {
            _ if matches!(
                self.reading.notes[at].first(),
                Some(Comment::Check(CheckNote::ExplicitNull { .. }))
            ) =>
            {
                return None;
            }
            (None, OBJECT_HEADER) if size == Some(4) && (is_string || element.is_some()) => {
                self.matched[at] = self
                    .only_in_statement(at, |op| *op == Op::Length)
                    .filter(|_| self.reading.notes[at].is_empty() && !is_string);
                (ObjectNote::Length { of_string: is_string }, None)
            }
            (Some(_), FIRST_ELEMENT)
                if element.is_some_and(|it| types.size_of(it) == memory.scale) =>
            {
                let is_access = |op: &Op| {
                    matches!(op, Op::LoadElement(_) | Op::StoreElement(_) | Op::ElementAddress(_))
                };
                self.matched[at] = self.only_in_statement(at, is_access);
                (ObjectNote::Element { size: memory.scale }, None)
            }
            (None, offset) if !is_string => {
                let (field, in_object) = self.field_at(owner, offset, size)?;
                self.matched[at] = self.only_in_statement(at, |op| op.field() == Some(field));
                let value = Value {
                    ty: types.field(field).ty,
                    name: Some(types.field(field).name.clone()),
                };
                let is_load = it.is(&["mov", "ldr"]) && it.bytes_written().is_none();
                (
                    ObjectNote::Field {
                        field: types.field_name(field).clone(),
                        offset: offset as i32,
                        in_object,
                    },
                    is_load.then_some(value),
                )
            }
            _ => return None,
        };
        if !matches!(self.reading.notes[at].first(), Some(Comment::Check(CheckNote::Bounds { .. })))
        {
            self.reading.notes[at].push(note.into());
        }
        value
    }

    /// The one field that has this place and size, and whether it is in an object.
    fn field_at(&self, pointer: TypeId, offset: i64, size: Option<u32>) -> Option<(FieldId, bool)> {
        let types = self.types;
        let (owner, in_object) = match *types.kind(pointer) {
            TypeKind::ByRef(pointee)
                if types.is_value_type(pointee) && types.underlying(pointee).is_none() =>
            {
                (pointee, false)
            }
            TypeKind::Named { .. } if !types.is_value_type(pointer) => (pointer, true),
            _ => return None,
        };
        // The built-in core library's classes are not laid out as the installed one's.
        let is_built_in = |ty| {
            types.has_builtin_core()
                && types.core_name(ty).is_some()
                && ty != types.object()
                && !types.is_system(ty, "ValueType")
        };
        if types.check_layout(owner).is_err() || types.ancestry(owner).any(is_built_in) {
            return None;
        }
        let fields = types.layout(owner).fields.iter().copied();
        let field = only(fields.filter(|&it| i64::from(types.field_offset(it)) == offset))?;
        size.map_or(in_object, |it| it == types.size_of(types.field(field).ty))
            .then_some((field, in_object))
    }

    fn name_check(&mut self, at: usize, values: &Values) {
        let it = &self.reading.code[at];
        let name = |at, register| self.value(at, register, values)?.name.clone();
        let base = it.memory().and_then(|it| it.base);
        let named = match self.reading.notes[at].first() {
            Some(Comment::Check(CheckNote::ExplicitNull { .. })) => {
                CheckNote::ExplicitNull { subject: base.and_then(|it| name(at, it)) }
            }
            // The other branches have the operands the other way round.
            Some(Comment::Check(CheckNote::Bounds { .. }))
                if self.reading.code.get(at + 1).is_some_and(|it| it.is(&["jae", "bhs"])) =>
            {
                let length = it.register(1).map_or(it.memory().map(|it| (at, it)), |it| {
                    self.reading.flow.load_of(at, it.id)
                });
                let array = length
                    .filter(|(_, it)| it.displacement == OBJECT_HEADER)
                    .and_then(|(at, it)| self.value(at, it.base?, values));
                let has_length = |it: &&Value| {
                    matches!(self.types.kind(it.ty), TypeKind::Vector(_))
                        || self.types.is_system(it.ty, "String")
                };
                CheckNote::Bounds {
                    index: it.register(0).and_then(|it| name(at, it.id)),
                    array: array.filter(has_length).and_then(|it| it.name.clone()),
                }
            }
            _ => return,
        };
        self.reading.notes[at][0] = named.into();
    }

    /// The runtime gives a static's address only to code that has run its constructor, so this goes
    /// by the statement: one static field, no calls, and an access of that size to a fixed address.
    fn name_static(&mut self, at: usize) -> Option<()> {
        let (it, statement) = (&self.reading.code[at], self.statements[self.reported[at]?].clone());
        let memory = it.memory().filter(|it| it.index.is_none() && it.data.is_none())?;
        let is_fixed = memory.base.is_none_or(|base| {
            let maker = self.reading.flow.maker(at, base);
            memory.displacement == 0
                && maker.is_some_and(|(made, it)| {
                    it.is(&["mov", "movz"])
                        && it.immediate().is_some()
                        && self.reading.notes[made].is_empty()
                })
        });
        let ops = || statement.clone().map(|it| self.op(it));
        let mut statics =
            ops().filter_map(Op::field).filter(|&it| self.types.field(it).is_static());
        let field = statics.next().filter(|&first| {
            is_fixed && statics.all(|it| it == first) && ops().all(|it| it.method().is_none())
        })?;
        if self.access_size(it) == Some(self.types.size_of(self.types.field(field).ty)) {
            self.reading.note(
                at,
                ObservedNote::LikelyStatic { field: self.types.field_name(field).clone() },
            );
        }
        Some(())
    }
}
