//! The child's side: decides at each step whether to stop, and records the steps.

use std::cell::{Cell, RefCell};
use std::io::{self, BufRead, BufReader, Write};
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};

use rustc_hash::FxHashMap;

use super::render::{Renderer, definition_name};
use super::session::{Channel, send_line};
use super::snapshot::{Detail, Snapshot};
use super::{Breakpoint, Command, Ending, Event, HISTORY, Reason, Request, View};
use crate::diagnostic::Diagnostic;
use crate::interp::{self, Activation, Interpreter, Observer};
use crate::project::{Input, LoadFailure, LoadOptions, Project};
use crate::runtime::{DEFAULT_HEAP_LIMIT, Runtime, StartError, split_words};
use crate::types::MethodId;

/// Why the program was not started.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error(transparent)]
    Load(#[from] LoadFailure),
    #[error("{}", .0.message)]
    Method(Diagnostic),
    #[error("a quote or a bracket in the arguments is not closed")]
    Unclosed,
    #[error(transparent)]
    Start(#[from] StartError),
}

/// Where the program stops next, breakpoints aside.
#[derive(Clone, Copy)]
enum Goal {
    AnyStep,
    Pause,
    /// The next step in a call that is no deeper than this.
    Within(usize),
    Nowhere,
}

struct Controller<'a> {
    project: &'a Project,
    channel: &'a Channel,
    commands: Receiver<Command>,
    goal: Cell<Goal>,
    stop_at_throw: Cell<bool>,
    breakpoints: RefCell<Vec<Breakpoint>>,
    /// The IL offsets of the breakpoints in each method that has run since they were set.
    offsets: RefCell<FxHashMap<MethodId, Vec<u32>>>,
    steps: Cell<u64>,
    /// Step `n` is at `n % HISTORY_SLOTS`.
    history: RefCell<Vec<Snapshot>>,
}

/// The current step, and those before it.
const HISTORY_SLOTS: u64 = HISTORY + 1;

/// Runs the program that the parent asks for. Once that has started, the process ends only when
/// the parent closes the channel.
pub(crate) fn serve() -> io::Result<()> {
    let channel = Channel::of_child()?;
    let mut lines = BufReader::new(channel.try_clone()?).lines().map_while(Result::ok);
    let request: Request = serde_json::from_str(&lines.next().unwrap_or_default())?;
    let (sender, commands) = mpsc::channel();
    std::thread::spawn(move || {
        let _ = lines
            .filter_map(|line| serde_json::from_str(&line).ok())
            .try_for_each(|command| sender.send(command));
        // Nobody is watching any more, even if the program is in an endless loop.
        std::process::exit(0);
    });
    let Err(reason) = run(request, &channel, commands);
    send_line(&channel, &Event::Refused(reason.to_string()))
}

fn run(
    request: Request,
    channel: &Channel,
    commands: Receiver<Command>,
) -> Result<std::convert::Infallible, Refusal> {
    let input = match request.text {
        Some(text) => Input::Text { name: request.file.to_string_lossy().into_owned(), text },
        None => Input::File(request.file),
    };
    let options = LoadOptions { references: request.references, ..LoadOptions::default() };
    let project = Project::load_to_run(&input, &options)?;
    let (method, start) =
        project.method_to_start(request.method.as_deref()).map_err(Refusal::Method)?;
    let words = split_words(&request.arguments).ok_or(Refusal::Unclosed)?;
    let controller = Rc::new(Controller {
        project: &project,
        channel,
        commands,
        goal: Cell::new(if request.stop_at_entry { Goal::AnyStep } else { Goal::Nowhere }),
        stop_at_throw: Cell::new(request.stop_at_throw),
        breakpoints: RefCell::new(request.breakpoints),
        offsets: RefCell::default(),
        steps: Cell::new(0),
        history: RefCell::default(),
    });
    let interpreter = Interpreter::observed_by(controller.clone());
    let report = |runtime: &Runtime, ending: &Ending| controller.linger(runtime, ending);
    #[allow(unsafe_code)]
    // SAFETY: the user has asked to step through the program, and this process is its own.
    let runtime = unsafe { project.runtime(Rc::new(interpreter), DEFAULT_HEAP_LIMIT) }?;
    runtime.report_ending_to(&report);
    runtime.end(runtime.catching_faults(|| runtime.launch(method, start, &words))?)
}

impl Observer for Controller<'_> {
    fn notify(&self, runtime: &Runtime, interpreter: &Interpreter, event: interp::Event) {
        let reason = match event {
            interp::Event::Step => self.step(runtime, interpreter),
            interp::Event::Thrown(exception) => self
                .stop_at_throw
                .get()
                .then(|| Reason::Thrown(runtime.summarize_exception(exception))),
            interp::Event::Unhandled(exception) => {
                Some(Reason::Unhandled(runtime.summarize_exception(exception)))
            }
        };
        if let Some(reason) = reason {
            self.stop(runtime, interpreter, reason);
        }
    }
}

impl Controller<'_> {
    fn step(&self, runtime: &Runtime, interpreter: &Interpreter) -> Option<Reason> {
        self.record(runtime, interpreter);
        for command in self.commands.try_iter() {
            if self.obey(runtime, command) == Some(Command::Pause) {
                self.goal.set(Goal::Pause);
            }
        }
        let top = interpreter.running()?;
        match self.goal.get() {
            Goal::AnyStep => Some(Reason::Step),
            Goal::Within(depth) if top.depth <= depth => Some(Reason::Step),
            _ if self.is_at_breakpoint(runtime, top) => Some(Reason::Breakpoint),
            Goal::Pause => Some(Reason::Paused),
            _ => None,
        }
    }

    fn record(&self, runtime: &Runtime, interpreter: &Interpreter) {
        let (step, mut history) =
            (self.steps.replace(self.steps.get() + 1), self.history.borrow_mut());
        if step < HISTORY_SLOTS {
            history.push(Snapshot::default());
        }
        let snapshot = &mut history[(step % HISTORY_SLOTS) as usize];
        snapshot.step = step;
        snapshot.take(runtime, interpreter, &Detail::RECORDED);
    }

    fn is_at_breakpoint(&self, runtime: &Runtime, top: Activation) -> bool {
        let Some(at) = top.instruction else { return false };
        let body = top.body;
        let mut offsets = self.offsets.borrow_mut();
        let offsets = offsets.entry(body.method).or_insert_with(|| {
            let names = [
                runtime.types.method_name(body.method),
                definition_name(runtime.types, body.method),
            ];
            let all = self.breakpoints.borrow();
            all.iter().filter(|at| names.contains(&&*at.method)).map(|at| at.il_offset).collect()
        });
        offsets.iter().any(|offset| (body[at].start..=body[at].offset).contains(offset))
    }

    fn view(&self, runtime: &Runtime, snapshot: &Snapshot) -> View {
        Renderer { project: self.project, runtime, snapshot }
            .view(self.steps.get().saturating_sub(HISTORY_SLOTS))
    }

    fn send(&self, event: &Event) {
        // If the parent has gone, the thread that reads its commands is ending the process.
        let _ = io::stdout().flush();
        let _ = send_line(self.channel, event);
    }

    /// Carries out a command that does not move the program, and gives back any other.
    fn obey(&self, runtime: &Runtime, command: Command) -> Option<Command> {
        match command {
            Command::SetBreakpoints(breakpoints) => {
                self.breakpoints.replace(breakpoints);
                self.offsets.take();
            }
            Command::StopAtThrow(stops) => self.stop_at_throw.set(stops),
            Command::Show(step) => {
                let last = self.steps.get().checked_sub(1)?;
                let slot = step.clamp(last.saturating_sub(HISTORY), last) % HISTORY_SLOTS;
                self.send(&Event::Shown(self.view(runtime, &self.history.borrow()[slot as usize])));
            }
            moving => return Some(moving),
        }
        None
    }

    fn stop(&self, runtime: &Runtime, interpreter: &Interpreter, reason: Reason) {
        let Some(call) = interpreter.activations().next() else { return };
        let mut snapshot = Snapshot::default();
        snapshot.step = self.steps.get().saturating_sub(1);
        snapshot.take(runtime, interpreter, &Detail::STOPPED);
        self.send(&Event::Stopped(reason, self.view(runtime, &snapshot)));
        let goal = self.commands.iter().find_map(|command| match self.obey(runtime, command)? {
            Command::StepInto => Some(Goal::AnyStep),
            Command::StepOver => Some(Goal::Within(call.depth)),
            Command::StepOut => Some(Goal::Within(call.depth - 1)),
            Command::Continue => Some(Goal::Nowhere),
            _ => None,
        });
        self.goal.set(goal.unwrap_or(Goal::Nowhere));
    }

    /// Reports the ending, and then stays to show recorded steps.
    fn linger(&self, runtime: &Runtime, ending: &Ending) {
        self.send(&Event::Ended(ending.clone(), self.steps.get().checked_sub(1)));
        self.commands.iter().for_each(|command| drop(self.obey(runtime, command)));
    }
}
