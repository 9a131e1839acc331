//! Making the exceptions that the runtime raises, and keeping and printing stack traces.
//!
//! Finding handlers and unwinding are each engine's own business.

use std::fmt::Write;

use super::{Object, Runtime, Table};
use crate::metadata::Primitive;
use crate::printable::printable;
use crate::types::{MethodId, MethodSource};

/// A trace keeps this many of its innermost frames.
const MAX_RECORDED_FRAMES: usize = 10_000;
/// And prints this many lines, after repeats are folded.
const MAX_PRINTED_FRAMES: usize = 100;

/// An object on its way to a handler. Whoever holds it must keep it alive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thrown(pub Object);

/// An exception's `_frames` holds these, one in each element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct StackFrame {
    il_offset: u32,
    pub method: MethodId,
}

impl StackFrame {
    pub fn new(method: MethodId, il_offset: Option<u32>) -> StackFrame {
        StackFrame { method, il_offset: il_offset.unwrap_or(u32::MAX) }
    }

    pub fn il_offset(self) -> Option<u32> {
        Some(self.il_offset).filter(|&offset| offset != u32::MAX)
    }
}

macro_rules! faults {
    ($($name:ident $message:literal,)*) => {
        /// The exceptions of the `System` namespace that the runtime raises.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Fault {
            $($name,)*
        }

        impl Fault {
            fn class_and_message(self) -> (&'static str, &'static str) {
                match self {
                    $(Fault::$name => (concat!(stringify!($name), "Exception"), $message),)*
                }
            }
        }
    };
}

faults! {
    NullReference "Object reference not set to an instance of an object.",
    IndexOutOfRange "Index was outside the bounds of the array.",
    DivideByZero "Attempted to divide by zero.",
    Overflow "Arithmetic operation resulted in an overflow.",
    InvalidCast "Specified cast is not valid.",
    ArrayTypeMismatch "Attempted to access an element as a type incompatible with the array.",
    OutOfMemory "Array dimensions exceeded supported range.",
    Argument "Value does not fall within the expected range.",
    ArgumentOutOfRange "Specified argument was out of the range of valid values.",
    Format "Format specifier was invalid.",
    InvalidProgram "",
    BadImageFormat "",
    TypeLoad "",
    MissingMethod "",
    MissingField "",
    DllNotFound "",
    EntryPointNotFound "",
    NotSupported "",
    TypeInitialization "",
}

/// What a call throws in place of running: the exception, and its message.
pub(super) type Refusal = (Fault, String);

impl Runtime<'_> {
    /// A new exception with .NET's message for it.
    #[cold]
    pub fn fault(&self, fault: Fault) -> Thrown {
        self.fault_with(fault, fault.class_and_message().1)
    }

    /// Runs no managed code, so an engine may call it from anywhere that it can collect.
    #[cold]
    pub fn fault_with(&self, fault: Fault, message: &str) -> Thrown {
        let class = self.types.core_type("System", fault.class_and_message().0);
        let exception = self.allocate_surely(self.table(class), 0);
        self.set_text(exception, "Exception", "_message", message);
        Thrown(exception)
    }

    fn set_text(&self, exception: Object, class: &str, field: &str, text: &str) {
        let units: Vec<u16> = text.encode_utf16().collect();
        let string =
            self.holding(exception, || self.allocate_surely(self.string_table(), units.len()));
        string.set_numbers(0, &units);
        exception.set_reference(self.core_offset(class, field), Some(string));
    }

    pub(super) fn type_initialization_failure(&self, table: Table, inner: Object) -> Thrown {
        let name = self.type_name(table.ty);
        let message = format!("The type initializer for '{name}' threw an exception.");
        let Thrown(outer) =
            self.holding(inner, || self.fault_with(Fault::TypeInitialization, &message));
        let inner = Some(inner).filter(|&inner| self.is_exception(inner));
        outer.set_reference(self.core_offset("Exception", "_innerException"), inner);
        self.set_text(outer, "TypeInitializationException", "_typeName", &name);
        Thrown(outer)
    }

    fn is_exception(&self, object: Object) -> bool {
        self.is_assignable(object.table(), self.table(self.types.core_type("System", "Exception")))
    }

    /// Records the frames from the throw to the handler, innermost first. After a `rethrow` they
    /// continue the trace, whose last frame is the first of these.
    pub fn record_trace(&self, thrown: Object, frames: &[StackFrame], is_rethrow: bool) {
        let mut trace = if is_rethrow { self.trace_of(thrown) } else { Vec::new() };
        let fresh = frames.iter().skip(usize::from(!trace.is_empty()));
        trace.extend(fresh.take(MAX_RECORDED_FRAMES - trace.len()));
        if !self.is_exception(thrown) {
            return drop(self.foreign_trace.replace(trace));
        }
        let table = self.vector_table(Primitive::Int64);
        let array = self.holding(thrown, || self.allocate_surely(table, trace.len()));
        array.set_numbers(0, &trace);
        thrown.set_reference(self.core_offset("Exception", "_frames"), Some(array));
    }

    pub(super) fn trace_of(&self, thrown: Object) -> Vec<StackFrame> {
        if !self.is_exception(thrown) {
            return self.foreign_trace.borrow().clone();
        }
        let frames = thrown.reference(self.core_offset("Exception", "_frames"));
        frames.map_or_else(Vec::new, Object::to_vec)
    }

    /// A line for each frame, with no newline after the last.
    pub(super) fn format_trace(&self, frames: &[StackFrame]) -> String {
        let shown =
            |frame: &&StackFrame| self.types.method(frame.method).source != MethodSource::Stub;
        let frames: Vec<_> = frames.iter().filter(shown).collect();
        let mut runs = frames.chunk_by(|a, b| a == b);
        let mut lines = Vec::new();
        for run in runs.by_ref().take(MAX_PRINTED_FRAMES) {
            let line = self.format_frame(*run[0]);
            match run.len() {
                count @ ..=3 => lines.extend(vec![line; count]),
                count => lines.extend([line, format!("   ... and {} more times", count - 1)]),
            }
        }
        match runs.map(<[_]>::len).sum::<usize>() {
            0 => {}
            rest => lines.push(format!("   ... and {rest} more frames")),
        }
        lines.join("\n")
    }

    fn format_frame(&self, frame: StackFrame) -> String {
        let mut line = format!("   at {}", self.types.method_name(frame.method));
        if let Some(offset) = frame.il_offset() {
            let _ = write!(line, " IL_{offset:04x}");
            if let Some(location) = self.sources.location(frame.method, offset) {
                let _ = write!(line, " in {}:line {}", location.file.display(), location.line);
            }
        }
        printable(&line).into_owned()
    }

    /// The type and the stored message, found without running managed code.
    pub fn summarize_exception(&self, thrown: Object) -> String {
        let name = self.type_name(thrown.table().ty);
        let stored = || thrown.reference(self.core_offset("Exception", "_message"));
        match self.is_exception(thrown).then(stored).flatten() {
            Some(message) => format!("{name}: {}", message.text()),
            None => name,
        }
    }

    /// The type, message, inner exceptions and trace, as the object's own `ToString` gives them.
    pub(super) fn describe_exception(&self, thrown: Object) -> String {
        let trace = self.format_trace(&self.trace_of(thrown));
        match self.holding(thrown, || self.display(Some(thrown))) {
            Ok(text) if text.ends_with(&trace) => text,
            Ok(text) if self.is_exception(thrown) => format!("{text}\n{trace}"),
            Ok(text) => format!("{}: {text}\n{trace}", self.type_name(thrown.table().ty)),
            Err(_) => format!("{}\n{trace}", self.summarize_exception(thrown)),
        }
    }
}
