//! P/Invoke: finding the native function, and the IL stub that marshals for it.

use libloading::Library;

use super::exceptions::Refusal;
use super::native_layout::native;
use super::stubs::argument;
use super::{Fault, Runtime};
use crate::il::{BodyBuilder, Condition, Conversion, Op, Relation};
use crate::metadata::{CallingConvention, Primitive};
use crate::types::{MethodId, Signature, Storage, TypeId, TypeKind};

const CHAR_SET_MASK: u16 = 0x06;
const CHAR_SET_UNICODE: u16 = 0x04;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Same,
    Bool,
    /// A pointer to the first element.
    Array,
    Utf8,
    Utf16,
    /// A C function that invokes it.
    Delegate,
}

pub(super) fn convert(to: Storage) -> Op {
    Op::Convert(Conversion { to, checked: false, from_unsigned: false })
}

/// Tries the name as .NET does: with the platform's suffix and prefix, and without.
fn open_library(name: &str) -> Result<Library, libloading::Error> {
    use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
    // glibc's libc.so and libm.so are linker scripts.
    let name = match name {
        "libc" | "c" if cfg!(target_env = "gnu") => "libc.so.6",
        "libm" | "m" if cfg!(target_env = "gnu") => "libm.so.6",
        name => name,
    };
    // SAFETY: loading runs the library's initialisers, as the running program asked.
    let open = |file: &str| unsafe { Library::new(file) };
    let decorated = [format!("{name}{DLL_SUFFIX}"), format!("{DLL_PREFIX}{name}{DLL_SUFFIX}")];
    open(name).or_else(|error| decorated.iter().find_map(|file| open(file).ok()).ok_or(error))
}

impl Runtime<'_> {
    /// Loads the library, for good, and finds the function behind a P/Invoke method.
    pub fn native_function(&self, method: MethodId) -> Result<usize, Refusal> {
        let import = self.types.pinvoke(method);
        let (library, entry_point) = import.map_or(("", ""), |row| (row.library, row.entry_point));
        let name =
            if entry_point.is_empty() { &self.types.method(method).name } else { entry_point };
        if !self.engine.can_call_native_code() {
            let message = format!(
                "Code for another system cannot call '{name}' in '{library}' here: leave out --os."
            );
            return Err((Fault::NotSupported, message));
        }
        let loaded = open_library(library).map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            (Fault::DllNotFound, format!("Unable to load shared library '{library}': {cause}"))
        })?;
        // SAFETY: the symbol is only taken as an address.
        let symbol = unsafe { Box::leak(Box::new(loaded)).get::<*const u8>(name) };
        symbol.map(|address| *address as usize).map_err(|_| {
            let message = format!(
                "Unable to find an entry point named '{name}' in shared library '{library}'."
            );
            (Fault::EntryPointNotFound, message)
        })
    }

    /// Converts the arguments, makes an unmanaged `calli`, and converts the result.
    pub(super) fn pinvoke_stub(&self, method: MethodId) -> Result<BodyBuilder<'_>, Refusal> {
        let (types, signature) = (self.types, self.types.signature(method));
        let helper = |name| {
            Op::call(self.core_method("System.Runtime.InteropServices", "StubHelpers", name))
        };
        let is_true =
            [Op::Int32(0), Op::Compare(Condition { relation: Relation::Gt, unsigned: true })];
        let mut builder = BodyBuilder::new(types, method);
        let (mut params, mut kept) = (Vec::new(), Vec::new());
        for (index, &ty) in signature.params.iter().enumerate() {
            let (form, native) = self.native_form(method, index + 1, ty)?;
            builder.emit([argument(index)]).emit(match form {
                Form::Same => vec![],
                Form::Bool => is_true.to_vec(),
                Form::Array => vec![helper("ArrayData")],
                Form::Utf16 => vec![helper("StringData")],
                Form::Utf8 => vec![helper("ToUtf8")],
                Form::Delegate => vec![helper("FunctionPointer")],
            });
            if form == Form::Utf8 {
                let bytes = builder.local(types.vector_of(types.primitive(Primitive::Byte)));
                builder.emit([Op::Store(bytes), Op::Load(bytes), helper("ArrayData")]);
                kept.push(Op::Load(bytes));
            }
            kept.extend(matches!(form, Form::Array | Form::Utf16).then(|| argument(index)));
            params.push(native);
        }
        let (form, result) = self.native_form(method, 0, signature.result)?;
        let native =
            Signature { has_this: false, convention: CallingConvention::Cdecl, result, params };
        builder
            .emit([Op::Int64(self.native_function(method)? as i64), convert(Storage::NativeInt)]);
        builder.emit([Op::CallIndirect(Box::new(native))]).emit(match form {
            Form::Same | Form::Array | Form::Delegate => vec![],
            Form::Bool => is_true.to_vec(),
            Form::Utf16 => vec![helper("TakeUtf16")],
            Form::Utf8 => vec![helper("TakeUtf8")],
        });
        for object in kept {
            builder.emit([object, Op::call(self.core_method("System", "GC", "KeepAlive"))]);
        }
        builder.emit([Op::Return]);
        Ok(builder)
    }

    /// How a parameter, counted from 1, or else the result crosses over, and its type in C.
    fn native_form(
        &self,
        method: MethodId,
        sequence: usize,
        ty: TypeId,
    ) -> Result<(Form, TypeId), Refusal> {
        let types = self.types;
        let declared = types
            .method(method)
            .def()
            .and_then(|def| types.image(def.module).native_type(def.token, sequence as u32));
        let is_unicode =
            types.pinvoke(method).is_some_and(|row| row.flags & CHAR_SET_MASK == CHAR_SET_UNICODE);
        let is_blittable = |ty| types.is_blittable(ty, is_unicode);
        let [pointer, byte, int32] =
            [Primitive::IntPtr, Primitive::Byte, Primitive::Int32].map(|it| types.primitive(it));
        Ok(match (types.as_primitive(ty), types.kind(ty), declared) {
            (Some(Primitive::Boolean), _, Some(native::I1 | native::U1)) => (Form::Bool, byte),
            (Some(Primitive::Boolean), ..) => (Form::Bool, int32),
            (Some(Primitive::Char), _, Some(native::I2 | native::U2)) => (Form::Same, ty),
            (Some(Primitive::Char), ..) if !is_unicode => (Form::Same, byte),
            (Some(Primitive::String), _, Some(native::LPWSTR)) => (Form::Utf16, pointer),
            (Some(Primitive::String), _, None) if is_unicode => (Form::Utf16, pointer),
            (Some(Primitive::String), _, None | Some(native::LPSTR | native::LPUTF8STR)) => {
                (Form::Utf8, pointer)
            }
            (_, &TypeKind::Vector(element), _) if sequence != 0 && is_blittable(element) => {
                (Form::Array, pointer)
            }
            (_, &TypeKind::ByRef(pointee), _) if is_blittable(pointee) => (Form::Same, ty),
            _ if sequence != 0 && types.is_delegate(ty) => (Form::Delegate, pointer),
            _ if is_blittable(ty) => (Form::Same, ty),
            _ => {
                let (ty, method) = (types.il_name(ty), types.method_name(method));
                return Err((
                    Fault::NotSupported,
                    format!("jitview cannot marshal {ty}, which {method} needs."),
                ));
            }
        })
    }
}
