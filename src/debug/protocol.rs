//! What the parent and the child say to each other.
//!
//! Methods go by their JitDisasm names, since ids mean nothing in another process or load.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Ending;
use crate::project::{BuildOptions, Input, LoadOptions};

/// What to run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(super) file: PathBuf,
    pub(super) text: Option<String>,
    pub(super) references: Vec<PathBuf>,
    pub(super) build: BuildOptions,
    /// A method's full name, or a pattern that matches one. `None` for the entry point.
    pub method: Option<String>,
    /// As the user typed them: `5 "two words" [1, 2, 3]`. Spaces or commas part them.
    pub arguments: String,
    pub breakpoints: Vec<Breakpoint>,
    pub stop_at_throw: bool,
    /// How far it runs at first. Any kind of step stops before the first instruction.
    pub motion: Motion,
}

impl Request {
    /// The entry point, stopping before its first instruction.
    pub fn new(input: &Input, options: &LoadOptions) -> Request {
        Request {
            file: input.name().to_owned(),
            text: if let Input::Text { text, .. } = input { Some(text.clone()) } else { None },
            references: options.references.clone(),
            build: options.build.clone(),
            method: None,
            arguments: String::new(),
            breakpoints: Vec::new(),
            stop_at_throw: false,
            motion: Motion::Into,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Breakpoint {
    /// A generic definition's name stands for all its instances.
    pub method: String,
    /// Of an opcode, or of one of its prefixes.
    pub il_offset: u32,
    /// As the user typed it.
    pub condition: Option<String>,
}

/// How far the program goes, unless something stops it sooner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Motion {
    #[default]
    Into,
    /// Until the next instruction of this call, or of one that it returns or throws to.
    Over,
    Out,
    /// The same as the first two, but to the start of a source line.
    IntoLine,
    OverLine,
    /// As if there were this breakpoint too, until the next stop.
    To(Breakpoint),
    Continue,
}

impl Motion {
    pub fn is_step(&self) -> bool {
        !matches!(self, Motion::To(_) | Motion::Continue)
    }
}

/// Any may be sent at any time. While the program runs, one that needs it stopped is ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Command {
    Resume(Motion),
    Pause,
    /// Replaces them all.
    SetBreakpoints(Vec<Breakpoint>),
    StopAtThrow(bool),
    /// Answers [`Reason::Input`] with a line, or with the end of the input.
    Input(Option<String>),
    Ask(Question),
}

/// Each is answered by [`Event::Shown`] or [`Event::Declined`], after the program has ended too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Question {
    /// Shows the step that is this many after the shown one, or the nearest that is kept.
    Look(i64),
    /// Shows the latest step before the shown one at which a breakpoint holds.
    LookForBreakpoint,
    /// Shows the step that gave this its value.
    LookForOrigin(Path),
    /// Counted from the innermost.
    ShowCall(usize),
    /// Lists a value's members, or as many as are listed at once around the one of this number.
    Open(Path, u32),
    Close(Path),
    /// Lists and focuses the element at an index, as the user typed it.
    Reveal(Path, String),
    Hex(bool),
    /// Assigns what the user typed.
    Change(Path, String),
    /// Starts or ends stopping whenever the value changes.
    Watch(Path),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Event {
    /// The program waits for a command.
    Stopped(Reason, View),
    Shown(View),
    /// Why a question changed nothing.
    Declined(String),
    /// Text from the program's standard output or error.
    Output(String),
    /// Only answers follow.
    Ended(Ending),
    /// The child's process has ended. Nothing follows.
    Gone,
    /// Nothing ran, for this reason: the file, the method or the arguments are wrong.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reason {
    Step,
    Breakpoint,
    /// A breakpoint's condition could not be worked out, for this reason.
    BadCondition(String),
    /// A watched value has just changed: its name, and what it was and is.
    Changed(String),
    Paused,
    /// The program goes on only after [`Command::Input`].
    Input,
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
    /// How many steps have begun since. Zero for the present.
    pub ago: u64,
    /// Innermost first, and cut short if very deep. The core library's are left out. Empty if the
    /// program has ended, unless it is looked back at.
    pub calls: Vec<Call>,
    /// How many calls there are in all.
    pub depth: usize,
    /// The one whose values these are.
    pub call: usize,
    /// The rows of the tree of values: the evaluation stack from its top, which only the innermost
    /// call has, and then the arguments, the locals and the statics.
    pub values: Vec<Value>,
    pub is_hex: bool,
    /// How many bytes of output the program had written by then.
    pub output_bytes: u64,
    /// The value that the question leads to.
    pub focus: Option<Path>,
    /// What the user should know of the answer.
    pub note: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Call {
    pub method: String,
    /// The name of the generic definition that it is an instance of, or else `method` again.
    pub definition: String,
    /// Of the opcode that is next, or in a caller that is at work.
    pub il_offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Root {
    /// Counted from the bottom.
    Stack(u32),
    Argument(u16),
    Local(u16),
    Statics,
}

/// A value of the shown call.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Path {
    pub root: Root,
    /// At each level, the number of a field or an element.
    pub members: Vec<u32>,
}

impl Path {
    pub fn of(root: Root) -> Path {
        Path { root, members: Vec::new() }
    }

    pub fn member(&self, number: u32) -> Path {
        Path { root: self.root, members: [&self.members[..], &[number]].concat() }
    }

    /// The value that this is a member of, and its number there.
    pub fn parent(&self) -> Option<(Path, u32)> {
        let (&number, members) = self.members.split_last()?;
        Some((Path { root: self.root, members: members.to_vec() }, number))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Fold {
    Leaf,
    Closed,
    Open,
    /// It stands for members that are not listed, and has the path of the nearest of them.
    Unlisted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Value {
    pub path: Path,
    pub fold: Fold,
    /// `count`, `V_0`, a field's name or `[2]`. Empty on the evaluation stack.
    pub name: String,
    /// As IL spells it: `int32`, `string`, `Point&`.
    pub ty: String,
    /// One line: `42`, `"text"`, `null`, `[1, 2, 3]`, `Point { X = 1, Y = 2 }`.
    pub text: String,
    /// What a byref, a pointer or a span points into: `values[3]`, `total in Program:Main`.
    pub target: Option<String>,
    /// Whether its members go by an index.
    pub is_indexed: bool,
    /// Since the last stop or, when looking back, the step before.
    pub has_changed: bool,
    pub is_watched: bool,
}
