//! The Rust functions behind the core library's `InternalCall` methods.
//!
//! All have one signature, over 64-bit slots, and none calls managed code except to run a static
//! constructor. The caller keeps the arguments alive. One that cannot throw or allocate is a
//! *leaf*, and is a C function as well.

/// A [`Host`] from a closure with typed parameters. Its body may use `?`.
macro_rules! host {
    (|$runtime:tt $(, $name:ident: $ty:ty)*| $body:expr) => {
        super::Host::new(|runtime, _slots| {
            let mut _slots = _slots.iter().copied();
            $(
                let slot = _slots.next().unwrap_or(0);
                // SAFETY: the closure is called only as a `HostFunction`, and its parameters are
                // those that the core library declares.
                let $name: $ty = unsafe { super::Argument::from_slot(runtime, slot) }?;
            )*
            let $runtime = runtime;
            super::Outcome::into_slot($body, runtime)
        })
    };
}

/// The same for a leaf. Its result must not be narrower than 32 bits, as C would not widen it.
macro_rules! leaf {
    (|$($name:ident: $ty:ty),*| -> $result:ty { $($body:tt)* }) => {{
        unsafe extern "C" fn leaf($($name: $ty),*) -> $result {
            $($body)*
        }
        // SAFETY: the arguments are the core library's, as when compiled code calls the leaf.
        let host = host!(|_ $(, $name: $ty)*| unsafe { leaf($($name),*) });
        super::Host { leaf: Some(leaf as *const ()), ..host }
    }};
}

mod arrays;
mod collation;
mod interop;
mod number_format;
mod numbers;
mod pointers;
mod reflection;
mod system;
mod text;

use std::marker::PhantomData;

use super::memory::Plain;
use super::{Address, Fault, MethodTable, Object, Runtime, Table, Thrown};
use crate::target::object::BOX_VALUE;
use crate::types::{MethodId, Types};

pub(crate) use number_format::format_float;

/// Takes a slot for each argument, `this` first, of which only the type's own bytes count. A float
/// is its bits. An integer result of 32 bits or fewer is widened as the evaluation stack would,
/// and then sign-extended.
///
/// # Safety
/// The slots hold values of the types that the core library declares.
pub(crate) type HostFunction = unsafe fn(&Runtime, &[u64]) -> Result<u64, Thrown>;

pub(super) const MAX_HOST_ARGUMENTS: usize = 6;

#[derive(Clone, Copy)]
pub(crate) struct Host {
    pub function: HostFunction,
    /// Compiled code can call this as it would the method, without a switch of stacks.
    pub leaf: Option<*const ()>,
}

impl Host {
    fn new(function: HostFunction) -> Host {
        Host { function, leaf: None }
    }
}

pub(crate) fn host_function(types: &Types, id: MethodId) -> Option<Host> {
    let method = types.method(id);
    let (_, class) = types.core_name(method.owner).filter(|_| method.is_internal_call())?;
    let (name, params) = (&*method.name, &types.signature(id).params);
    let first = params.first().and_then(|&ty| types.as_primitive(ty));
    text::find(class, name, first)
        .or_else(|| numbers::find(class, name, first))
        .or_else(|| arrays::find(class, name))
        .or_else(|| reflection::find(class, name))
        .or_else(|| pointers::find(class, name))
        .or_else(|| interop::find(class, name))
        .or_else(|| system::find(class, name))
}

trait Argument: Sized {
    /// # Safety
    /// The slot holds a value of the managed type that this one stands for.
    unsafe fn from_slot(runtime: &Runtime, slot: u64) -> Result<Self, Thrown>;
}

trait Outcome {
    fn into_slot(self, runtime: &Runtime) -> Result<u64, Thrown>;
}

macro_rules! plain_values {
    ($($ty:ty: |$slot:ident| $from:expr, |$value:ident| $into:expr;)*) => {$(
        impl Argument for $ty {
            unsafe fn from_slot(_: &Runtime, $slot: u64) -> Result<Self, Thrown> {
                Ok($from)
            }
        }

        impl Outcome for $ty {
            fn into_slot(self, _: &Runtime) -> Result<u64, Thrown> {
                let $value = self;
                Ok($into)
            }
        }
    )*};
}

plain_values! {
    bool: |slot| slot as u8 != 0, |value| value.into();
    u16: |slot| slot as u16, |value| value.into();
    i32: |slot| slot as i32, |value| value as u64;
    i64: |slot| slot as i64, |value| value as u64;
    u64: |slot| slot, |value| value;
    usize: |slot| slot as usize, |value| value as u64;
    f32: |slot| f32::from_bits(slot as u32), |value| value.to_bits().into();
    f64: |slot| f64::from_bits(slot), |value| value.to_bits();
    Address: |slot| Address(slot as usize), |value| value.0 as u64;
}

impl Argument for Option<Object> {
    unsafe fn from_slot(_: &Runtime, slot: u64) -> Result<Self, Thrown> {
        // SAFETY: the caller's promise.
        Ok(unsafe { Object::at(Address(slot as usize)) })
    }
}

impl Outcome for Option<Object> {
    fn into_slot(self, _: &Runtime) -> Result<u64, Thrown> {
        Ok(self.map_or(0, |object| object.address().0 as u64))
    }
}

impl Argument for Object {
    unsafe fn from_slot(runtime: &Runtime, slot: u64) -> Result<Self, Thrown> {
        // SAFETY: the caller's promise.
        let object = unsafe { Object::at(Address(slot as usize)) };
        object.ok_or_else(|| runtime.fault(Fault::NullReference))
    }
}

/// From a type handle.
impl Argument for Table {
    unsafe fn from_slot(runtime: &Runtime, slot: u64) -> Result<Self, Thrown> {
        if slot == 0 {
            return Err(runtime.fault(Fault::NullReference));
        }
        // SAFETY: the caller's promise.
        Ok(unsafe { MethodTable::at(slot as usize) })
    }
}

/// An `out` parameter.
struct Out<T>(Address, PhantomData<T>);

impl<T: Plain> Out<T> {
    fn set(self, value: T) {
        // SAFETY: only `from_slot` makes one, from a byref to a `T`.
        unsafe { self.0.for_storing(size_of::<T>()).write(value) }
    }
}

impl<T> Argument for Out<T> {
    unsafe fn from_slot(_: &Runtime, slot: u64) -> Result<Self, Thrown> {
        Ok(Out(Address(slot as usize), PhantomData))
    }
}

/// From a `System.Type`, and to one.
struct Type(Table);

impl Argument for Type {
    unsafe fn from_slot(runtime: &Runtime, slot: u64) -> Result<Self, Thrown> {
        // SAFETY: the caller's promise, and a Type's one field is its handle.
        unsafe {
            let handle = Object::from_slot(runtime, slot)?.number(BOX_VALUE);
            Table::from_slot(runtime, handle).map(Type)
        }
    }
}

impl Argument for Option<Type> {
    unsafe fn from_slot(runtime: &Runtime, slot: u64) -> Result<Self, Thrown> {
        // SAFETY: the caller's promise.
        (slot != 0).then(|| unsafe { Type::from_slot(runtime, slot) }).transpose()
    }
}

impl Outcome for Option<Type> {
    fn into_slot(self, runtime: &Runtime) -> Result<u64, Thrown> {
        self.map(|Type(table)| runtime.type_object(table)).into_slot(runtime)
    }
}

impl Outcome for () {
    fn into_slot(self, _: &Runtime) -> Result<u64, Thrown> {
        Ok(0)
    }
}

impl Outcome for Object {
    fn into_slot(self, runtime: &Runtime) -> Result<u64, Thrown> {
        Some(self).into_slot(runtime)
    }
}

impl Outcome for Option<String> {
    fn into_slot(self, runtime: &Runtime) -> Result<u64, Thrown> {
        self.map(|text| runtime.string_from(&text)).transpose()?.into_slot(runtime)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metadata;
    use crate::types::{Def, NoReferences, builtin_core};

    #[test]
    fn every_internal_call_has_an_implementation() {
        let types = Types::new(builtin_core(), builtin_core(), Box::new(NoReferences));
        let module = types.core_module();
        let tokens = types.image(module).tokens(metadata::Table::MethodDef);
        let internal: Vec<_> = tokens
            .map(|token| types.default_instance(Def { module, token }))
            .filter(|&method| types.method(method).is_internal_call())
            .collect();
        assert!(internal.len() > 50);
        for method in internal {
            let found = host_function(&types, method).is_some()
                || crate::il::has_body(&types, method)
                || crate::runtime::string_factory(&types, method).is_some();
            let fits = types.argument_types(method).len() <= MAX_HOST_ARGUMENTS;
            assert!(found && fits, "{}", types.method_name(method));
        }
    }
}
