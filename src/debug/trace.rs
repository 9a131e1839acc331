//! `run --trace`: a line on standard error for each IL instruction.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::memory::Memory;
use super::scope::stack_of;
use super::spelling::Speller;
use crate::il;
use crate::interp::{Activation, Event, Interpreter, Observer};
use crate::printable::printable;
use crate::project::Project;
use crate::runtime::{Ending, Runtime};
use crate::types::MethodId;

struct Tracer<'a> {
    project: &'a Project,
    /// Each method's instructions, by IL offset.
    texts: RefCell<FxHashMap<MethodId, FxHashMap<u32, String>>>,
    /// The depth and the method of the last step.
    last_call: Cell<Option<(usize, MethodId)>>,
}

pub(crate) fn tracing_interpreter(project: &Project) -> Interpreter<'_> {
    let tracer = Tracer { project, texts: RefCell::default(), last_call: Cell::new(None) };
    Interpreter::observed_by(Rc::new(tracer))
}

impl Observer for Tracer<'_> {
    fn notify(&self, runtime: &Runtime, interpreter: &Interpreter, event: Event) {
        let text = match event {
            Event::Step(top) => self.step(Memory { runtime, interpreter }, top).unwrap_or_default(),
            Event::Thrown(exception) => {
                format!("  throws {}\n", printable(&runtime.summarize_exception(exception)))
            }
            Event::Unhandled(_) => return,
        };
        // The program's own output comes first, so that both read in order in one terminal.
        let _ = io::stdout().flush();
        if io::stderr().write_all(text.as_bytes()).is_err() {
            runtime.end(Ending::BROKEN_PIPE);
        }
    }
}

impl Tracer<'_> {
    fn step(&self, memory: Memory, top: Activation) -> Option<String> {
        let (runtime, body) = (memory.runtime, top.body);
        let method = top.method();
        let instruction = &body[top.instruction?];
        let call = Some((top.depth, method));
        let heading = if self.last_call.replace(call) == call {
            String::new()
        } else {
            format!("{}\n", printable(runtime.types.method_name(method)))
        };
        let mut texts = self.texts.borrow_mut();
        let texts = texts.entry(method).or_insert_with(|| {
            let lines =
                il::print(runtime.types, method, Some(body), &self.project.annotations(method));
            lines
                .into_iter()
                .filter_map(|line| Some((line.instruction.as_ref()?.offset, line.to_string())))
                .collect()
        });
        let with_prefixes =
            (instruction.start..=instruction.offset).filter_map(|offset| texts.get(&offset));
        let text = with_prefixes.map(String::as_str).collect::<Vec<_>>().join(" ");

        let (speller, stack) = (Speller { memory, is_hex: false }, stack_of(runtime.types, &top));
        let stack: Vec<_> =
            stack.iter().map(|(ty, place)| format!("{ty} {}", speller.line(*place))).collect();
        let line = format!("  IL_{:04x}:  {text:36}  [{}]", instruction.offset, stack.join(" | "));
        Some(format!("{heading}{}\n", printable(&line)))
    }
}
