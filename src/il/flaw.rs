//! All that can be wrong or dubious in a method's IL, and the words for each.

use std::fmt;
use std::sync::Arc;

use super::regions::RegionRole;
use super::{MAX_INSTRUCTIONS, Opcode, Var};
use crate::metadata::MetadataError;
use crate::types::TypeError;

type Name = Arc<str>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Flaw {
    // The method as a whole.
    #[error("no assembly defines the method")]
    Undefined,
    #[error("the method has no body")]
    NoBody,
    #[error("the method has no instructions; it needs at least a ret")]
    NoInstructions,
    #[error("the method is too long: the limit is {MAX_INSTRUCTIONS} instructions")]
    TooLong,
    #[error(
        "the method is too large: with the stack values that it carries from block to block \
        and the regions that it leaves, it passes the limit of {MAX_INSTRUCTIONS} instructions"
    )]
    TooLarge,

    // An instruction's bytes, and what they name.
    #[error(transparent)]
    Type(#[from] TypeError),
    #[error("0x{0:02X} is not an opcode")]
    UnknownOpcode(u16),
    #[error("the method ends inside the operand of {}", .0.name())]
    TruncatedOperand(Opcode),
    #[error("the branch target lies outside the method")]
    TargetOutside,
    #[error("the branch target IL_{0:04x} is in the middle of an instruction")]
    TargetInsideInstruction(u32),
    #[error("there is no generic parameter {0} here")]
    NoSuchParameter(Name),
    #[error("{}", missing_variable(*var, *count))]
    NoSuchVariable { var: Var, count: usize },
    #[error("void is not a type that a value can have")]
    VoidValue,
    #[error("a value of type {0} cannot be put on the heap")]
    NotForTheHeap(Name),
    #[error("{0} is a constant and has no storage")]
    LiteralField(Name),
    #[error("{0} is an instance field")]
    InstanceField(Name),
    #[error("{} of the static method {method}", opcode.name())]
    StaticMethod { opcode: Opcode, method: Name },
    #[error("{method} is abstract, so it needs {}", needs.name())]
    AbstractMethod { method: Name, needs: Opcode },
    #[error("{0} is abstract, so it cannot be made")]
    AbstractClass(Name),
    #[error("{0} has another signature than this method")]
    JumpToOtherSignature(Name),
    #[error("arglist is only valid in a vararg method")]
    ArgListWithoutVarargs,

    // Prefixes.
    #[error("the prefix {} has no instruction after it", .0.name())]
    DanglingPrefix(Opcode),
    #[error("{} must stand before {before}", prefix.name())]
    MisplacedPrefix { prefix: Opcode, before: &'static str },
    #[error("unaligned. takes 1, 2 or 4")]
    WrongAlignment,
    #[error("a tail call must be followed by ret")]
    TailCallWithoutReturn,
    #[error("constrained. has no meaning for a static method that is not virtual")]
    ConstrainedPlainStatic,
    #[error("no. has no effect here, and .NET refuses a method that has it")]
    NoPrefix,

    // The stack.
    #[error("stack underflow: the stack {}, and {need}", holding(*held))]
    Underflow { held: u32, need: Need },
    #[error("the stack grows to {depth} values, but .maxstack is {limit}")]
    Overflow { depth: u32, limit: u32 },
    #[error("{} left on the stack {place}", values_are(*count))]
    LeftOnStack { count: u32, place: &'static str },
    #[error("expected {expected}, found {found}")]
    WrongOperand { expected: &'static str, found: Name },
    #[error(
        "expected an object as the receiver, found {0}; box it, or pass its address with constrained."
    )]
    WrongReceiver(Name),
    #[error("expected {expected}{destination}, found {found}{}", remedy.advice())]
    Mismatch { expected: Name, found: Name, destination: Destination, remedy: Remedy },
    #[error("{0} is used as an object")]
    UsedAsObject(Name),
    #[error("the operands must be integers, and are {0} and {1}")]
    NotIntegers(Name, Name),
    #[error("{0} and {1} cannot be combined; convert one of them")]
    CannotCombine(Name, Name),
    #[error("arithmetic on {0} and {1}")]
    ArithmeticOnObject(Name, Name),
    #[error("{0} and {1} are mixed; the int32 is widened")]
    MixedWidths(Name, Name),
    #[error("{0} is compared with {1}")]
    MixedComparison(Name, Name),
    #[error("two paths meet here with stacks of depth {0} and {1}")]
    DepthsDiffer(u32, u32),
    #[error("two paths meet here with {0} and {1} in the same stack slot")]
    SlotsDiffer(Name, Name),

    // Control flow and exception regions.
    #[error("control runs past the end of the method")]
    RunsPastEnd,
    #[error("an exception clause has an edge at IL_{0:04x}, where no instruction starts")]
    ClauseInsideInstruction(u32),
    #[error("a handler overlaps its own try block")]
    HandlerOverlapsTry,
    #[error("a try block, filter or handler is empty")]
    EmptyRegion,
    #[error("two exception regions overlap, and neither contains the other")]
    RegionsOverlap,
    #[error("exception regions nest more than {0} deep")]
    RegionsTooDeep(usize),
    #[error("a filter cannot hold a try block")]
    TryInFilter,
    #[error("control passes out of {0}, which only {way_out} may do", way_out = .0.way_out().name())]
    PassesOutOf(RegionRole),
    #[error("control passes into {0}, which only an exception may do")]
    PassesInto(RegionRole),
    #[error("control passes into the middle of a try block")]
    PassesIntoMiddleOfTry,
    #[error("the stack must be empty on entering a try block")]
    StackAtTry,
    #[error("{exit} inside {region}, which only {} may exit", region.way_out().name())]
    ExitInsideRegion { exit: &'static str, region: RegionRole },
    #[error("localloc inside {0}")]
    LocalAllocInside(RegionRole),
    #[error("rethrow outside a catch handler")]
    RethrowOutsideCatch,
    #[error("endfinally is not directly inside a finally or fault handler")]
    MisplacedEndFinally,
    #[error("endfilter is not directly inside a filter")]
    MisplacedEndFilter,
    #[error("endfilter must be the last instruction of its filter")]
    EndFilterNotLast,
}

impl Flaw {
    /// Whether passing another assembly would mend it.
    pub fn is_missing_reference(&self) -> bool {
        matches!(self, Flaw::Type(TypeError::UnknownValueType { .. }))
    }
}

impl From<MetadataError> for Flaw {
    fn from(error: MetadataError) -> Self {
        Flaw::Type(error.into())
    }
}

/// What an instruction wanted of a stack that had too little.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Need {
    Arguments { method: Name, count: usize, has_this: bool },
    Result(Name),
    Operands(u32),
    More,
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Need::Arguments { method, count, has_this } => {
                let with = if *has_this { ", `this` included" } else { "" };
                write!(f, "{method} needs {count}{with}")
            }
            Need::Result(ty) => write!(f, "the method must return {ty}"),
            Need::Operands(count) => write!(f, "the instruction needs {count}"),
            Need::More => f.write_str("the instruction needs more"),
        }
    }
}

/// Where a value of the wrong type was going.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Destination {
    Result,
    Variable(Var),
    ArgumentOf(Name),
    Field(Name),
    Other,
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Destination::Result => f.write_str(" as the result"),
            Destination::Variable(Var::Local(slot)) => write!(f, " for local {slot}"),
            Destination::Variable(Var::Arg(index)) => write!(f, " for argument {index}"),
            Destination::ArgumentOf(method) => write!(f, " as an argument of {method}"),
            Destination::Field(field) => write!(f, " for {field}"),
            Destination::Other => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Remedy {
    Box,
    Convert,
    Unknown,
}

impl Remedy {
    fn advice(self) -> &'static str {
        match self {
            Remedy::Box => "; box it",
            Remedy::Convert => "; convert it",
            Remedy::Unknown => "",
        }
    }
}

fn missing_variable(var: Var, count: usize) -> String {
    let (kind, index) = match var {
        Var::Arg(index) => ("argument", index),
        Var::Local(index) => ("local", index),
    };
    match count {
        0 => format!("there is no {kind} {index}: the method has none"),
        _ => format!("there is no {kind} {index}: the last is {kind} {}", count - 1),
    }
}

fn holding(count: u32) -> String {
    match count {
        0 => "is empty".into(),
        1 => "holds 1 value".into(),
        _ => format!("holds {count} values"),
    }
}

fn values_are(count: u32) -> String {
    if count == 1 { "a value is".into() } else { format!("{count} values are") }
}
