//! P/Invoke: finding the native function, and the IL stub that marshals for it.

use libloading::Library;

use super::stubs::argument;
use super::{Fault, Runtime};
use crate::il::{BodyBuilder, Condition, Conversion, Op, Relation};
use crate::metadata::{CallingConvention, Primitive};
use crate::types::{MethodId, Signature, Storage, TypeId, TypeKind};

const CHAR_SET_MASK: u16 = 0x06;
const CHAR_SET_UNICODE: u16 = 0x04;

/// The exception that a call throws, and its message.
type Refusal = (Fault, String);

fn convert(to: Storage) -> Op {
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
        let flags = types.pinvoke(method).map_or(0, |row| row.flags);
        let is_utf16 = flags & CHAR_SET_MASK == CHAR_SET_UNICODE;
        let helper = |name| {
            Op::call(self.core_method("System.Runtime.InteropServices", "StubHelpers", name))
        };
        let is_true =
            [Op::Int32(0), Op::Compare(Condition { relation: Relation::Gt, unsigned: true })];
        let (pointer, int32) =
            (types.primitive(Primitive::IntPtr), types.primitive(Primitive::Int32));
        let refuse = |ty| {
            let (ty, method) = (types.il_name(ty), types.method_name(method));
            (Fault::NotSupported, format!("jitview cannot marshal {ty}, which {method} needs."))
        };
        let mut builder = BodyBuilder::new(types, method);
        let (mut params, mut kept) = (Vec::new(), Vec::new());
        for (index, &ty) in signature.params.iter().enumerate() {
            builder.emit([argument(index)]);
            let (conversion, native) = match (types.as_primitive(ty), types.kind(ty)) {
                (Some(Primitive::Boolean), _) => (is_true.to_vec(), int32),
                (Some(Primitive::String), _) if is_utf16 => (vec![helper("StringData")], pointer),
                (Some(Primitive::String), _) => {
                    let bytes = builder.local(types.vector_of(types.primitive(Primitive::Byte)));
                    kept.push(Op::Load(bytes));
                    let ops =
                        [helper("ToUtf8"), Op::Store(bytes), Op::Load(bytes), helper("ArrayData")];
                    (ops.to_vec(), pointer)
                }
                (_, &TypeKind::Vector(element)) if self.is_blittable(element) => {
                    (vec![helper("ArrayData")], pointer)
                }
                (_, &TypeKind::ByRef(pointee)) if self.is_blittable(pointee) => (vec![], ty),
                _ if self.is_blittable(ty) => (vec![], ty),
                _ => return Err(refuse(ty)),
            };
            builder.emit(conversion);
            params.push(native);
            kept.extend((types.storage(ty) == Storage::Ref).then(|| argument(index)));
        }
        let (conversion, result) = match types.as_primitive(signature.result) {
            Some(Primitive::Boolean) => (is_true.to_vec(), int32),
            Some(Primitive::String) => {
                (vec![helper(if is_utf16 { "TakeUtf16" } else { "TakeUtf8" })], pointer)
            }
            _ if self.is_blittable(signature.result) => (vec![], signature.result),
            _ => return Err(refuse(signature.result)),
        };
        let native =
            Signature { has_this: false, convention: CallingConvention::Cdecl, result, params };
        builder
            .emit([Op::Int64(self.native_function(method)? as i64), convert(Storage::NativeInt)]);
        builder.emit([Op::CallIndirect(Box::new(native))]).emit(conversion);
        for object in kept {
            builder.emit([object, Op::call(self.core_method("System", "GC", "KeepAlive"))]);
        }
        builder.emit([Op::Return]);
        Ok(builder)
    }

    fn is_blittable(&self, ty: TypeId) -> bool {
        self.types.check(ty).is_ok() && self.types.gc_slots(ty).is_empty()
    }
}
