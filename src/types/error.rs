//! Why a type or a member cannot be used.

use std::sync::Arc;

use super::layout::MAX_REFERENCES;
use super::resolve::MAX_OVERLOADS;
use super::{MAX_NESTING, MAX_TYPE_WEIGHT};
use crate::metadata::{MetadataError, Token, is_core_library_name};

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub(crate) enum TypeError {
    /// The only one that another reference would mend.
    #[error("the layout of {name} is unknown: {}", missing_assembly_advice(assembly))]
    UnknownValueType { name: Arc<str>, assembly: Arc<str> },
    #[error(transparent)]
    Metadata(#[from] MetadataError),
    #[error("token {token:?} does not name {expected}")]
    WrongToken { token: Token, expected: &'static str },
    #[error("a type reference is nested in itself")]
    NestedInItself,
    #[error("a signature names a type by another signature")]
    SignatureInSignature,
    #[error("the number of type arguments for {name} is {arity}, not {given}")]
    WrongArity { name: Arc<str>, arity: usize, given: usize },
    #[error("an array must have 1 to 32 dimensions")]
    WrongRank,
    #[error("no generic parameter {0} is in scope")]
    UnboundParameter(Arc<str>),
    #[error("a generic type is made of over {MAX_TYPE_WEIGHT} types")]
    TooComplex,
    #[error("{class} has more than {MAX_OVERLOADS} overloads of {method}")]
    TooManyOverloads { class: Arc<str>, method: Arc<str> },
    #[error("{0} contains or extends itself, or nests more than {MAX_NESTING} deep")]
    ContainsItself(Arc<str>),
    #[error("{0} is larger than 128 MB")]
    TooLarge(Arc<str>),
    #[error("{0} holds more than {MAX_REFERENCES} references")]
    TooManyReferences(Arc<str>),
}

fn missing_assembly_advice(assembly: &str) -> String {
    match assembly {
        "" => "pass the assembly that defines it with -r".into(),
        _ if is_core_library_name(assembly) => {
            "the core library lacks it; use an installed .NET's, or pass its assembly with -r"
                .into()
        }
        _ if assembly.starts_with("System.") => format!(
            "jitview's own core library lacks it; to view the method, install .NET or pass \
            {assembly}.dll with -r"
        ),
        _ => format!("pass {assembly}.dll with -r"),
    }
}
