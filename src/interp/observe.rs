//! What a debugger may see of a running program: its steps, its calls, and which memory is its own.

use super::Interpreter;
use super::code::{Code, FrameRef, is_in_filter, stack_size};
use crate::il::{Body, InstrId, StackType, Var};
use crate::runtime::{Address, Object, Runtime, read_standard_input};
use crate::types::{MethodId, Types};

#[derive(Clone, Copy)]
pub(crate) enum Event {
    /// The innermost call, which is this, is about to run an IL instruction. It is reported where
    /// the observer has a stop, and while [attention](Interpreter::attention) is called for.
    Step(Activation),
    Thrown(Object),
    /// No handler wants it. The calls are still as they were at the throw.
    Unhandled(Object),
}

/// Follows a run, one IL instruction at a time. The core library and stubs make no steps.
pub(crate) trait Observer {
    fn notify(&self, runtime: &Runtime, interpreter: &Interpreter, event: Event);

    /// The instructions of a method that are always to be reported.
    fn stops_in(&self, _: &Runtime, _: &Body) -> Vec<InstrId> {
        Vec::new()
    }

    /// The next line of the program's input, or `None` at its end.
    fn read_line(&self, _: &Runtime, _: &Interpreter) -> Option<String> {
        read_standard_input()
    }
}

/// A call of one of the user's methods, as it stood at one moment. It may outlast the call.
#[derive(Clone, Copy)]
pub(crate) struct Activation {
    /// How many frames lie under it, those of the core library and of stubs included.
    pub depth: usize,
    /// Where its frame is.
    pub start: Address,
    /// The frame that holds its arguments and locals: its own or, in a filter, its method's.
    pub variables: Address,
    pub body: &'static Body,
    /// The instruction at work. The prolog has none.
    pub instruction: Option<InstrId>,
    code: &'static Code,
}

impl Activation {
    pub fn method(&self) -> MethodId {
        self.body.method
    }

    pub fn address_of(&self, variable: Var) -> Address {
        self.variables.plus(self.code.layout.variable(variable) as usize)
    }

    /// The type and place of each value on the evaluation stack, bottom first. The places hold
    /// those values only at a step of this call.
    pub fn stack(&self, types: &Types) -> Vec<(StackType, Address)> {
        let Some(instruction) = self.instruction else { return Vec::new() };
        let mut place = self.start.plus(self.code.layout.stack as usize);
        let mut values = Vec::new();
        for ty in self.body.stack_before(instruction) {
            values.push((ty, place));
            place = place.plus(stack_size(types, ty) as usize);
        }
        values
    }
}

impl Interpreter<'_> {
    /// The calls of the user's methods, innermost first.
    pub fn activations(&self) -> impl Iterator<Item = Activation> {
        self.frames().filter_map(|frame| self.activation(frame))
    }

    /// The innermost call, unless that is the core library's or a stub's.
    pub fn running(&self) -> Option<Activation> {
        self.activation(self.top.get())
    }

    fn activation(&self, at: FrameRef) -> Option<Activation> {
        self.activation_at(at, self.frames.get(at).position().map(|(_, instruction)| instruction))
    }

    pub(super) fn activation_at(
        &self,
        at: FrameRef,
        instruction: Option<InstrId>,
    ) -> Option<Activation> {
        let frame = self.frames.get(at);
        let code = frame.code().filter(|code| code.steps.is_some())?;
        let body = code.body.as_deref()?;
        let variables = if instruction.is_some_and(|at| is_in_filter(body, at)) {
            self.stack.read(frame.fp.plus(code.layout.parent as usize))?
        } else {
            frame.fp
        };
        let depth = self.depth_of(at);
        Some(Activation { depth, start: frame.fp, variables, body, instruction, code })
    }

    pub(super) fn depth_of(&self, frame: FrameRef) -> usize {
        self.frames.depth(frame) - 1
    }

    /// Whether these bytes lie in the frames or in the runtime's own memory.
    pub fn owns(&self, runtime: &Runtime, start: Address, size: usize) -> bool {
        self.stack.contains(start, size)
            || runtime.owns(start, size)
            || self.localloc.contains(start, size)
    }
}
