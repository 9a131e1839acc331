//! What the parent and the child say to each other.
//!
//! Methods go by their JitDisasm names, since ids mean nothing in another process or load.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Ending;
use crate::project::{Input, LoadOptions};

/// This many of the latest steps can be looked back at.
pub(crate) const HISTORY: u64 = 10_000;

/// What to run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(super) file: PathBuf,
    pub(super) text: Option<String>,
    pub(super) references: Vec<PathBuf>,
    /// A method's full name, or a pattern that matches one. `None` for the entry point.
    pub method: Option<String>,
    /// As the user typed them: `5 "two words" [1, 2, 3]`. Spaces or commas part them.
    pub arguments: String,
    pub breakpoints: Vec<Breakpoint>,
    pub stop_at_throw: bool,
    /// Whether to stop before the first instruction, or run on as after [`Command::Continue`].
    pub stop_at_entry: bool,
}

impl Request {
    /// The entry point, stopping before its first instruction.
    pub fn new(input: &Input, options: &LoadOptions) -> Request {
        Request {
            file: input.name().to_owned(),
            text: if let Input::Text { text, .. } = input { Some(text.clone()) } else { None },
            references: options.references.clone(),
            method: None,
            arguments: String::new(),
            breakpoints: Vec::new(),
            stop_at_throw: false,
            stop_at_entry: true,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Breakpoint {
    /// A generic definition's name stands for all its instances.
    pub method: String,
    /// Of an opcode, or of one of its prefixes.
    pub il_offset: u32,
}

/// Any may be sent at any time. While the program runs, a step is ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Command {
    StepInto,
    /// Until the next instruction of this call, or of one that it returns or throws to.
    StepOver,
    StepOut,
    Continue,
    Pause,
    /// Replaces them all.
    SetBreakpoints(Vec<Breakpoint>),
    StopAtThrow(bool),
    /// Asks for [`Event::Shown`] with the step of this number, or the nearest that is still kept.
    /// Works after the program has ended too.
    Show(u64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Event {
    /// The program waits for a command.
    Stopped(Reason, View),
    /// A recorded step, which changes nothing.
    Shown(View),
    /// Text from the program's standard output or error.
    Output(String),
    /// With the number of the last step, if there was any. Only `Shown` and `Output` follow.
    Ended(Ending, Option<u64>),
    /// Nothing ran, for this reason: the file, the method or the arguments are wrong.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reason {
    Step,
    Breakpoint,
    Paused,
    /// The instruction shown has thrown this: its type and message. The view is from before it ran.
    Thrown(String),
    /// The same, when no handler wants it. Always stops; going on ends the program.
    Unhandled(String),
}

/// The program just before one IL instruction runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct View {
    /// Counted from 0.
    pub step: u64,
    /// The earliest step that is still kept.
    pub first_step: u64,
    /// Innermost first, never empty, and cut short if very deep. The core library's are left out.
    pub calls: Vec<Call>,
    /// How many calls there are in all.
    pub depth: usize,
    /// How many bytes of output the program had written by then.
    pub output_bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Call {
    pub method: String,
    /// The name of the generic definition that it is an instance of, or else `method` again.
    pub definition: String,
    /// Of the opcode that is next, or in a caller that is at work.
    pub il_offset: u32,
    /// The evaluation stack, bottom first. Only the innermost call has one.
    pub stack: Vec<Value>,
    /// These two are filled for the innermost call, and at a stop for its nearest callers as well.
    pub arguments: Vec<Value>,
    pub locals: Vec<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Value {
    /// `count`, `V_0`, a field's name or `[2]`. Empty on the evaluation stack.
    pub name: String,
    /// As IL spells it: `int32`, `string`, `Point&`.
    pub ty: String,
    /// One line: `42`, `"text"`, `null`, `[1, 2, 3]`, `Point { X = 1, Y = 2 }`.
    pub text: String,
    /// The fields of a struct or an object, the first elements of an array, or those of a byref's
    /// target. They go a few levels deep at a stop, and less deep in a recorded step.
    pub fields: Vec<Value>,
}
