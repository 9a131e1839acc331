//! The child's side while the program runs: decides where it stops.

use std::cell::{Cell, RefCell};
use std::io::{self, BufRead, BufReader};
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};

use super::breakpoints::{Breakpoints, instruction_of};
use super::channel::{send_event, take_standard_input};
use super::inspection::{Inspection, Lens};
use super::memory::Memory;
use super::scope::Scopes;
use super::watches::Watches;
use super::{Breakpoint, Command, Ending, Event, Motion, Reason, Request};
use crate::diagnostic::Diagnostic;
use crate::il::{Body, InstrId};
use crate::interp::{self, Activation, Interpreter, Observer};
use crate::project::{Input, LoadFailure, LoadOptions, Project};
use crate::runtime::{DEFAULT_HEAP_LIMIT, Runtime, StartError, split_words};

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
    /// The start of another line than the one that this call is in, or of the same one again.
    Line {
        from: Activation,
        enters_calls: bool,
    },
    Nowhere,
}

pub(super) struct Controller<'a> {
    commands: Receiver<Command>,
    goal: Cell<Goal>,
    /// Where [`Motion::To`] leads.
    destination: RefCell<Option<Breakpoint>>,
    stop_at_throw: Cell<bool>,
    pub scopes: Scopes<'a>,
    pub breakpoints: Breakpoints,
    pub watches: Watches,
    pub lens: RefCell<Lens>,
}

/// Runs the program that the parent asks for. Once that has started, the process ends only when
/// the parent closes the channel.
pub(crate) fn serve() -> io::Result<()> {
    let mut lines = BufReader::new(take_standard_input()?).lines().map_while(Result::ok);
    let request: Request = serde_json::from_str(&lines.next().unwrap_or_default())?;
    let Err(reason) = run(request, lines.filter_map(|line| serde_json::from_str(&line).ok()));
    send_event(&Event::Refused(reason.to_string()));
    Ok(())
}

fn run(
    request: Request,
    commands: impl Iterator<Item = Command> + Send + 'static,
) -> Result<std::convert::Infallible, Refusal> {
    let input = match request.text {
        Some(text) => Input::Text { name: request.file.to_string_lossy().into_owned(), text },
        None => Input::File(request.file),
    };
    let options = LoadOptions {
        references: request.references,
        build: request.build,
        ..LoadOptions::default()
    };
    let project = Project::load_to_run(&input, &options)?;
    let (method, start) =
        project.method_to_start(request.method.as_deref()).map_err(Refusal::Method)?;
    let words = split_words(&request.arguments).ok_or(Refusal::Unclosed)?;
    let (sender, queue) = mpsc::channel();
    let controller = Rc::new(Controller {
        commands: queue,
        goal: Cell::new(if request.motion.is_step() { Goal::AnyStep } else { Goal::Nowhere }),
        destination: RefCell::new(destination_of(request.motion)),
        stop_at_throw: Cell::new(request.stop_at_throw),
        scopes: Scopes::new(&project),
        breakpoints: Breakpoints::default(),
        watches: Watches::default(),
        lens: RefCell::default(),
    });
    controller.breakpoints.replace(request.breakpoints);
    let interpreter = Rc::new(Interpreter::observed_by(controller.clone()));
    let attention = interpreter.attention();
    std::thread::spawn(move || {
        for command in commands {
            let _ = sender.send(command);
            attention.call();
        }
        // Nobody is watching any more, even if the program is in an endless loop.
        std::process::exit(0);
    });
    let report = |runtime: &Runtime, ending: &Ending| {
        controller.linger(Memory { runtime, interpreter: &interpreter }, ending);
    };
    #[allow(unsafe_code)]
    // SAFETY: the user has asked to step through the program, and this process is its own.
    let runtime = unsafe { project.runtime(interpreter.clone(), DEFAULT_HEAP_LIMIT) }?;
    runtime.report_ending_to(&report);
    runtime.end(runtime.catching_faults(|| runtime.launch(method, start, &words))?)
}

fn destination_of(motion: Motion) -> Option<Breakpoint> {
    if let Motion::To(destination) = motion { Some(destination) } else { None }
}

impl Observer for Controller<'_> {
    fn notify(&self, runtime: &Runtime, interpreter: &Interpreter, event: interp::Event) {
        let memory = Memory { runtime, interpreter };
        let reason = match event {
            interp::Event::Step(call) => self.step(memory, &call),
            interp::Event::Thrown(exception) => self
                .stop_at_throw
                .get()
                .then(|| Reason::Thrown(runtime.summarize_exception(exception))),
            interp::Event::Unhandled(exception) => {
                Some(Reason::Unhandled(runtime.summarize_exception(exception)))
            }
        };
        if let Some(reason) = reason {
            self.stop(memory, reason);
        }
    }

    fn stops_in(&self, runtime: &Runtime, body: &Body) -> Vec<InstrId> {
        let placed = self.breakpoints.placed_in(runtime.types, &self.scopes, body);
        let mut stops = self.watches.stops_in(body);
        stops.extend(placed.iter().map(|placed| placed.instruction));
        stops.extend(self.destination_in(runtime, body));
        stops
    }

    fn read_line(&self, runtime: &Runtime, interpreter: &Interpreter) -> Option<String> {
        let line =
            self.wait(
                Memory { runtime, interpreter },
                Some(Reason::Input),
                |command| match command {
                    Command::Input(line) => Some(line),
                    _ => None,
                },
            );
        line?.inspect(|line| runtime.echo(&format!("{line}\n")))
    }
}

impl Controller<'_> {
    fn destination_in(&self, runtime: &Runtime, body: &Body) -> Option<InstrId> {
        instruction_of(runtime.types, self.destination.borrow().as_ref()?, body)
    }

    /// Why the program stops before this call's instruction, if it does.
    fn step(&self, memory: Memory, call: &Activation) -> Option<Reason> {
        let Memory { runtime, interpreter } = memory;
        // How deep the next step that may be the goal is at most.
        let depth = match self.goal.get() {
            Goal::AnyStep | Goal::Pause | Goal::Line { enters_calls: true, .. } => Some(usize::MAX),
            Goal::Within(depth) | Goal::Line { from: Activation { depth, .. }, .. } => Some(depth),
            Goal::Nowhere => None,
        };
        // Every command calls attention. That is released before they are read, so that one which
        // comes later calls it again.
        if interpreter.has_attention() {
            if depth.is_none_or(|depth| call.depth > depth) {
                interpreter.release_attention(depth);
            }
            for command in self.commands.try_iter() {
                if self.obey(memory, command) == Some(Command::Pause) {
                    self.goal.set(Goal::Pause);
                }
            }
        }

        let placed = self.breakpoints.placed_in(runtime.types, &self.scopes, call.body);
        let here = placed.iter().find(|placed| Some(placed.instruction) == call.instruction);
        let hit = here.and_then(|placed| placed.hit(memory, call));
        let is_goal = match self.goal.get() {
            Goal::AnyStep => true,
            Goal::Within(depth) => call.depth <= depth,
            Goal::Line { from, enters_calls } => {
                (enters_calls || call.depth <= from.depth) && self.is_new_line(memory, &from, call)
            }
            Goal::Pause | Goal::Nowhere => {
                self.destination_in(runtime, call.body) == call.instruction
            }
        };
        let paused = matches!(self.goal.get(), Goal::Pause).then_some(Reason::Paused);
        self.watches.check(memory).or(is_goal.then_some(Reason::Step)).or(hit).or(paused)
    }

    fn is_new_line(&self, memory: Memory, from: &Activation, now: &Activation) -> bool {
        let scope = self.scopes.of(memory.types(), now.body);
        let line = |call: &Activation| scope.line_at(now.body[call.instruction?].start);
        let is_same_call = (now.depth, now.method()) == (from.depth, from.method());
        match line(now) {
            // Code that a compiler added belongs to no line.
            None => scope.lines.is_empty(),
            Some(_) if !is_same_call => true,
            Some((number, begins_statement)) => {
                let is_same_line = line(from).is_some_and(|(old, _)| old == number);
                begins_statement && (!is_same_line || now.instruction <= from.instruction)
            }
        }
    }

    /// Carries out a command that needs no stop, and gives back any other.
    fn obey(&self, memory: Memory, command: Command) -> Option<Command> {
        match command {
            Command::SetBreakpoints(breakpoints) => {
                self.breakpoints.replace(breakpoints);
                memory.interpreter.mark_stops(memory.runtime);
            }
            Command::StopAtThrow(stops) => self.stop_at_throw.set(stops),
            other => return Some(other),
        }
        None
    }

    /// Answers questions until `accept` takes a command. Without a reason, the program has ended.
    fn wait<T>(
        &self,
        memory: Memory,
        reason: Option<Reason>,
        accept: impl Fn(Command) -> Option<T>,
    ) -> Option<T> {
        let mut inspection = Inspection::new(self, memory, reason.as_ref());
        if let Some(reason) = reason {
            send_event(&Event::Stopped(reason, inspection.view()));
        }
        self.commands.iter().find_map(|command| match self.obey(memory, command)? {
            Command::Ask(question) => {
                send_event(&inspection.answer(question));
                None
            }
            other => accept(other),
        })
    }

    fn stop(&self, memory: Memory, reason: Reason) {
        let Memory { runtime, interpreter } = memory;
        let Some(from) = interpreter.activations().next() else { return };
        let motion = self.wait(memory, Some(reason), |command| match command {
            Command::Resume(motion) => Some(motion),
            _ => None,
        });
        let motion = motion.unwrap_or(Motion::Continue);
        self.goal.set(match motion {
            Motion::Into => Goal::AnyStep,
            Motion::Over => Goal::Within(from.depth),
            Motion::Out => Goal::Within(from.depth - 1),
            Motion::IntoLine => Goal::Line { from, enters_calls: true },
            Motion::OverLine => Goal::Line { from, enters_calls: false },
            Motion::To(_) | Motion::Continue => Goal::Nowhere,
        });
        let destination = destination_of(motion);
        if self.destination.replace(destination.clone()) != destination {
            interpreter.mark_stops(runtime);
        }
        interpreter.attention().call();
    }

    /// Reports the ending, and then stays to show recorded steps.
    fn linger(&self, memory: Memory, ending: &Ending) {
        send_event(&Event::Ended(ending.clone()));
        self.wait(memory, None, |_| None::<()>);
    }
}
