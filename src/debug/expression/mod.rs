//! The expressions of conditions and of new values: a small part of C#, with no calls.
//!
//! Names and types are settled when the text is read, against the declared types of one method. What
//! is left to evaluate is loads and arithmetic, so a condition is cheap and runs none of the
//! program's code.

mod evaluate;
mod lex;
mod parse;

use std::sync::Arc;

use super::scope::Scope;
use crate::il::Var;
use crate::listing::MethodKey;
use crate::project::Project;
use crate::types::{FieldId, Storage, TypeId, Types};

pub(super) use evaluate::{Evaluator, Scalar};

/// Why some text is not an expression, or an expression has no value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Mistake {
    #[error("it is longer than {} characters", parse::MAX_LENGTH)]
    TooLong,
    #[error("`{0}` is not a number")]
    Number(String),
    #[error("a quote is not closed")]
    OpenQuote,
    #[error("`\\{0}` is not an escape")]
    Escape(char),
    #[error("single quotes hold one character; text goes in double quotes")]
    Character,
    #[error("`=` would assign; `==` compares")]
    Assignment,
    #[error("a method cannot be called here, since none of the program's code is run")]
    Call,
    #[error("expected {wanted}, but found {found}")]
    Syntax { wanted: &'static str, found: String },
    #[error("nothing here is named `{name}`{}", suggestion(.nearest))]
    Name { name: String, nearest: Option<String> },
    #[error("{ty} has no field `{name}`{}", suggestion(.nearest))]
    Field { ty: Arc<str>, name: String, nearest: Option<String> },
    #[error("{0} has no elements")]
    NoElements(Arc<str>),
    #[error("{0} is a struct; name one of its fields")]
    Struct(Arc<str>),
    #[error("`{operator}` cannot take {operands}")]
    Operands { operator: &'static str, operands: String },
    #[error("expected {wanted}, but it is {found}")]
    Sort { wanted: &'static str, found: &'static str },
    #[error("{value} is not a value of type {ty}")]
    Unfit { value: String, ty: Arc<str> },
    #[error("it goes through a null reference")]
    Null,
    #[error("there is no element {0}")]
    Index(String),
    #[error("it divides by zero")]
    DivideByZero,
    #[error("it reads native memory")]
    Unreadable,
}

fn suggestion(nearest: &Option<String>) -> String {
    nearest.as_ref().map_or_else(String::new, |name| format!("; did you mean `{name}`?"))
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// What an expression gives.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Bool,
    Integer,
    Float,
    Text,
    Object,
}

/// A variable, a field or an element, with its declared type.
struct Location {
    ty: TypeId,
    route: Route,
}

enum Route {
    Variable(Var),
    Static(FieldId),
    /// Of a struct, or of the object that a reference leads to.
    Field(Box<Location>, FieldId),
    /// What a byref or a pointer leads to.
    Target(Box<Location>),
    Element(Box<Location>, Vec<Term>),
}

enum Term {
    Constant(Scalar),
    Hits,
    Load(Location, Storage),
    Length(Location),
    Not(Box<Term>),
    /// With the sort of its operands, if they have the same.
    Binary(Operator, Option<Sort>, Box<(Term, Term)>),
}

pub(super) struct Expression {
    terms: Vec<Term>,
    pub counts_hits: bool,
}

/// Whether some text is a condition for a breakpoint in this method.
pub(crate) fn check_condition(
    project: &Project,
    key: MethodKey,
    text: &str,
) -> Result<(), Mistake> {
    let analysed = project.analyze(key);
    let (types, method): (&Types, _) = (analysed.types, analysed.method);
    let Some(body) = analysed.body() else { return Ok(()) };
    let scope = Scope::new(types, body, project.annotations(method));
    let is_generic = !types.method(method).arguments.is_empty()
        || !types.type_arguments(types.method(method).owner).is_empty();
    match Expression::condition(types, &scope, text) {
        // Other type arguments may give it a meaning.
        Err(
            Mistake::Field { .. }
            | Mistake::NoElements(_)
            | Mistake::Struct(_)
            | Mistake::Operands { .. }
            | Mistake::Sort { .. },
        ) if is_generic => Ok(()),
        outcome => outcome.map(drop),
    }
}
