//! The names of what code calls.

use std::sync::Arc;

use crate::types::MethodId;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Referent {
    /// Without `CORINFO_HELP_`.
    Helper(Arc<str>),
    Method(Arc<MethodName>),
}

pub(crate) const HELPER_PREFIX: &str = "CORINFO_HELP_";

/// A method as a listing names it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MethodName {
    /// ``System.Collections.Generic.List`1[int]:Add(int):this``
    pub full: Arc<str>,
    /// With its namespace and without type arguments: ``System.Collections.Generic.List`1``.
    pub class: Arc<str>,
    /// Without type arguments.
    pub name: Arc<str>,
    pub parameter_count: usize,
    pub result: Option<Scalar>,
    pub has_this: bool,
    /// If its compiler knows which method it is.
    pub id: Option<MethodId>,
}

/// What a name shows of how a result is held. It does not tell a class from a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Void,
    /// Of at most 32 bits.
    Int,
    Long,
    Pointer,
    Float,
    Double,
}
