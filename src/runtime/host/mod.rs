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
            $(let $name: $ty = super::Argument::from_slot(runtime, _slots.next().unwrap_or(0))?;)*
            let $runtime = runtime;
            super::Outcome::into_slot($body, runtime)
        })
    };
}

/// The same for a leaf. Its result must not be narrower than 32 bits, as C would not widen it.
macro_rules! leaf {
    (|$($name:ident: $ty:ty),*| -> $result:ty { $($body:tt)* }) => {{
        extern "C" fn leaf($($name: $ty),*) -> $result {
            $($body)*
        }
        super::Host { leaf: Some(leaf as *const ()), ..host!(|_ $(, $name: $ty)*| leaf($($name),*)) }
    }};
}

mod arrays;
mod collation;
mod number_format;
mod numbers;
mod reflection;
mod system;
mod text;

use super::{Address, Fault, MethodTable, Object, Runtime, Table, Thrown};
use crate::types::{MethodId, Types};

pub(crate) use number_format::format_float;

/// Takes a slot for each argument, `this` first, of which only the type's own bytes count. A float
/// is its bits. An integer result of 32 bits or fewer is widened as the evaluation stack would,
/// and then sign-extended.
pub(crate) type HostFunction = fn(&Runtime, &[u64]) -> Result<u64, Thrown>;

/// So many fit in registers on every target.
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
        .or_else(|| system::find(class, name))
}

trait Argument: Sized {
    fn from_slot(runtime: &Runtime, slot: u64) -> Result<Self, Thrown>;
}

trait Outcome {
    fn into_slot(self, runtime: &Runtime) -> Result<u64, Thrown>;
}

macro_rules! plain_values {
    ($($ty:ty: |$slot:ident| $from:expr, |$value:ident| $into:expr;)*) => {$(
        impl Argument for $ty {
            fn from_slot(_: &Runtime, $slot: u64) -> Result<Self, Thrown> {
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
    Option<Object>: |slot| Object::at(Address(slot as usize)), |value| value.map_or(0, |object| object.address().0 as u64);
}

impl Argument for Object {
    fn from_slot(runtime: &Runtime, slot: u64) -> Result<Self, Thrown> {
        Object::at(Address(slot as usize)).ok_or_else(|| runtime.fault(Fault::NullReference))
    }
}

/// From a type handle.
impl Argument for Table {
    fn from_slot(runtime: &Runtime, slot: u64) -> Result<Self, Thrown> {
        Object::from_slot(runtime, slot).map(|_| MethodTable::at(slot as usize))
    }
}

/// From a `System.Type`, and to one.
struct Type(Table);

impl Argument for Type {
    fn from_slot(runtime: &Runtime, slot: u64) -> Result<Self, Thrown> {
        Table::from_slot(runtime, Object::from_slot(runtime, slot)?.value().read()).map(Type)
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
