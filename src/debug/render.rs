//! Putting a snapshot into words. Reads only the copy, and runs no managed code.

use super::snapshot::Snapshot;
use super::{Call, Value, View};
use crate::il::{StackType, Var};
use crate::interp::Activation;
use crate::metadata::Primitive;
use crate::project::Project;
use crate::runtime::{Address, Runtime, Table, format_float};
use crate::target::object::{ARRAY_LENGTH, BOX_VALUE};
use crate::types::{MethodId, Storage, TypeId, TypeKind, Types};

/// The most fields or elements that one value lists, and that its one line names.
const MAX_FIELDS: usize = 64;
const FIELDS_IN_LINE: usize = 8;
/// Stands for what was not copied, or does not fit.
const MORE: &str = "…";

/// The name of a method's generic definition, or its own.
pub(super) fn definition_name(types: &Types, method: MethodId) -> &str {
    types.method_name(types.method(method).def().map_or(method, |def| types.open_method(def)))
}

pub(super) struct Renderer<'a, 'r> {
    pub project: &'a Project,
    pub runtime: &'a Runtime<'r>,
    pub snapshot: &'a Snapshot,
}

impl Renderer<'_, '_> {
    pub fn view(&self, first_step: u64) -> View {
        let Snapshot { step, output_bytes, ref frames, omitted, .. } = *self.snapshot;
        let calls: Vec<_> = (0..frames.len()).map(|index| self.call(index)).collect();
        View { step, first_step, depth: calls.len() + omitted, calls, output_bytes }
    }

    /// `index` counts from the innermost.
    fn call(&self, index: usize) -> Call {
        let types = self.runtime.types;
        let frame = &self.snapshot.frames[index];
        let method = frame.method();
        let is_running = index == 0 && self.snapshot.is_running;
        let mut call = Call {
            method: types.method_name(method).to_string(),
            definition: definition_name(types, method).to_owned(),
            il_offset: frame.instruction.map_or(0, |at| frame.body[at].offset),
            stack: if is_running { self.stack(frame) } else { Vec::new() },
            ..Call::default()
        };
        if index >= self.snapshot.frames_with_variables {
            return call;
        }
        let variable = |var, ty, name: Option<&str>, fallback: String| {
            let name = name.filter(|name| !name.is_empty()).map_or(fallback, str::to_owned);
            self.value(name, ty, frame.address_of(var), self.snapshot.depth)
        };
        for (index, &ty) in frame.body.args.iter().enumerate() {
            let name = types.argument_name(method, index);
            call.arguments.push(variable(Var::Arg(index as u16), ty, name, format!("A_{index}")));
        }
        let names = self.project.annotations(method).local_names;
        for (index, local) in frame.body.locals.iter().enumerate() {
            let name = names.get(index).and_then(Option::as_deref);
            let var = Var::Local(index as u16);
            call.locals.push(variable(var, local.ty, name, format!("V_{index}")));
        }
        call
    }

    pub fn stack(&self, frame: &Activation) -> Vec<Value> {
        let types = self.runtime.types;
        let entry = |(entry, home): (StackType, Address)| {
            let ty = match entry {
                StackType::Int32 => types.primitive(Primitive::Int32),
                StackType::Int64 => types.primitive(Primitive::Int64),
                StackType::NativeInt => types.primitive(Primitive::IntPtr),
                StackType::Float32 => types.primitive(Primitive::Single),
                StackType::Float64 => types.primitive(Primitive::Double),
                StackType::Null | StackType::Object(_) => types.object(),
                StackType::ByRef(pointee) => types.byref_to(pointee),
                StackType::Struct(ty) => ty,
            };
            let value = self.value(String::new(), ty, home, self.snapshot.depth);
            Value { ty: entry.name(types).to_string(), ..value }
        };
        frame.stack(types).into_iter().map(entry).collect()
    }

    /// Up to eight bytes, zero-extended.
    fn bits(&self, address: Address, size: usize) -> Option<u64> {
        Some(
            self.snapshot
                .read(address, size)?
                .iter()
                .rev()
                .fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        )
    }

    /// `depth` is how many more pointers may be followed.
    fn value(&self, name: String, ty: TypeId, address: Address, depth: usize) -> Value {
        let (text, fields) = self.contents(ty, address, depth).unwrap_or((MORE.into(), Vec::new()));
        Value { name, ty: self.runtime.types.il_name(ty).to_string(), text, fields }
    }

    fn contents(&self, ty: TypeId, address: Address, depth: usize) -> Option<(String, Vec<Value>)> {
        let (types, storage) = (self.runtime.types, self.runtime.types.storage(ty));
        let Some(size) = storage.size() else { return Some(self.record(ty, address, depth)) };
        let bits = self.bits(address, size as usize)?;
        let text = match (storage, types.kind(ty)) {
            (Storage::Ref | Storage::ByRef, _) if bits == 0 => "null".into(),
            (Storage::Ref, _) => return self.object(Address(bits as usize), depth),
            (_, &TypeKind::ByRef(pointee)) => {
                let (text, fields) =
                    self.contents(pointee, Address(bits as usize), depth.checked_sub(1)?)?;
                return Some((format!("&{text}"), fields));
            }
            (_, TypeKind::Pointer(_) | TypeKind::FunctionPointer) => format!("{bits:#x}"),
            (Storage::F32, _) => format_float(f32::from_bits(bits as u32).into(), true, "")?,
            (Storage::F64, _) => format_float(f64::from_bits(bits), false, "")?,
            _ => self.integer(ty, bits, size),
        };
        Some((text, Vec::new()))
    }

    fn integer(&self, ty: TypeId, bits: u64, size: u32) -> String {
        let (types, unused) = (self.runtime.types, 64 - 8 * size.max(1));
        let number: i128 = if types.storage(ty).is_unsigned() {
            bits.into()
        } else {
            ((bits << unused) as i64 >> unused).into()
        };
        let members = if types.is_enum(ty) { self.runtime.enum_members(ty) } else { Vec::new() };
        match (types.as_primitive(ty), members.iter().find(|&&(value, _)| value == number as u64)) {
            (Some(Primitive::Boolean), _) if bits < 2 => (bits == 1).to_string(),
            (Some(Primitive::Char), _) => {
                char::from_u32(bits as u32).map_or(format!("'\\u{bits:04x}'"), |c| format!("{c:?}"))
            }
            // A native int this large is most likely an address.
            (Some(Primitive::IntPtr | Primitive::UIntPtr), _) if number > u32::MAX.into() => {
                format!("{bits:#x}")
            }
            (_, Some((_, name))) => format!("{name} ({number})"),
            _ => number.to_string(),
        }
    }

    fn object(&self, address: Address, depth: usize) -> Option<(String, Vec<Value>)> {
        let types = self.runtime.types;
        let table = self.snapshot.type_of(address)?;
        let length = self.bits(address.plus(ARRAY_LENGTH as usize), 4).unwrap_or(0) as usize;
        match (table.element, depth.checked_sub(1)) {
            (None, _) if table.component_size != 0 => {
                Some((self.string(table, address, length), Vec::new()))
            }
            (_, None) => Some((format!("{} {{{MORE}}}", types.il_name(table.ty)), Vec::new())),
            (Some(element), Some(depth)) => {
                let at = |index| {
                    address.plus(table.base_size as usize + index * element.class.value_size)
                };
                let copied = (0..length.min(MAX_FIELDS))
                    .take_while(|&index| self.snapshot.read(at(index), 1).is_some());
                let elements: Vec<_> = copied
                    .map(|index| self.value(format!("[{index}]"), element.ty, at(index), depth))
                    .collect();
                Some((format!("[{}]", one_line(&elements, length, brief)), elements))
            }
            (None, Some(depth)) if table.class.is_value_type => {
                self.contents(table.ty, address.plus(BOX_VALUE as usize), depth)
            }
            (None, Some(depth)) => Some(self.record(table.ty, address, depth)),
        }
    }

    fn string(&self, table: Table, address: Address, length: usize) -> String {
        let unit = |index: usize| self.bits(address.plus(table.base_size as usize + 2 * index), 2);
        let units: Vec<_> = (0..length).map_while(unit).map(|unit| unit as u16).collect();
        format!(
            "{:?}{}",
            String::from_utf16_lossy(&units),
            if units.len() < length { MORE } else { "" }
        )
    }

    /// A struct, or an object with fields.
    fn record(&self, ty: TypeId, address: Address, depth: usize) -> (String, Vec<Value>) {
        let (types, all) = (self.runtime.types, &self.runtime.types.layout(ty).fields);
        let field = |&id| {
            let field = types.field(id);
            self.value(
                field.name.to_string(),
                field.ty,
                address.plus(types.field_offset(id) as usize),
                depth,
            )
        };
        let fields: Vec<_> = all.iter().take(MAX_FIELDS).map(field).collect();
        let text = match one_line(&fields, all.len(), |field| {
            format!("{} = {}", field.name, brief(field))
        }) {
            line if line.is_empty() => format!("{} {{}}", types.il_name(ty)),
            line => format!("{} {{ {line} }}", types.il_name(ty)),
        };
        (text, fields)
    }
}

fn one_line(values: &[Value], total: usize, spell: impl Fn(&Value) -> String) -> String {
    let mut parts: Vec<_> = values.iter().take(FIELDS_IN_LINE).map(spell).collect();
    if parts.len() < total {
        parts.push(format!("{MORE} {} more", total - parts.len()));
    }
    parts.join(", ")
}

/// A value within another's line.
fn brief(value: &Value) -> String {
    const LONGEST: usize = 40;
    match value.text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}{MORE}", &value.text[..end]),
        None => value.text.clone(),
    }
}
