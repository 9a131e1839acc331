//! The result of analysing a method: what every later stage knows about its IL.

use super::{Flaw, InstrId, Op, Prefixes, RegionId, Regions, Stack, StackType, Stacks, Var};
use crate::types::{MethodId, TypeId, Types};

#[derive(Debug)]
pub(crate) struct Body {
    pub method: MethodId,
    /// `this` first.
    pub args: Vec<TypeId>,
    pub locals: Vec<Local>,
    /// What `ret` takes. See [`Types::runtime_async_result`] for where the signature differs.
    pub result: TypeId,
    pub init_locals: bool,
    pub max_stack: u32,
    pub code_size: u32,
    pub instructions: Vec<Instruction>,
    pub regions: Regions,
    pub stacks: Stacks,
    /// What is dubious but runs.
    pub warnings: Vec<Problem>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Local {
    pub ty: TypeId,
    pub pinned: bool,
}

/// An opcode with its prefixes.
#[derive(Debug)]
pub(crate) struct Instruction {
    /// The IL offset of its first prefix, which is where branches to it go.
    pub start: u32,
    /// The IL offset of the opcode.
    pub offset: u32,
    pub op: Op,
    pub prefixes: Prefixes,
    /// The stack before it, merged over all paths. `None` if it is never reached.
    ///
    /// A path may arrive with an int32 where the merged stack has a native int or an int64, or
    /// with a float32 where it has a float64. That value must be widened on the way.
    pub stack: Option<Stack>,
    /// What it leaves on top of the stack, before any merging.
    pub pushed: Option<StackType>,
    /// Whether it can be reached other than from the instruction before it, or follows a branch,
    /// or is at the edge of a region.
    pub starts_block: bool,
    /// The innermost try block, handler or filter around it.
    pub region: Option<RegionId>,
}

impl Instruction {
    pub(super) fn new(start: u32, offset: u32, op: Op, prefixes: Prefixes) -> Self {
        let (stack, pushed, region) = (None, None, None);
        Instruction { start, offset, op, prefixes, stack, pushed, starts_block: false, region }
    }
}

/// One thing that is wrong with a method.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problem {
    /// `None` if it is about the method as a whole.
    pub offset: Option<u32>,
    pub flaw: Flaw,
    /// The stack before the instruction, bottom first.
    pub stack: Option<Vec<StackType>>,
    /// For a bad join: the offset that each path comes from, and the stack that it brings.
    pub paths: Vec<(u32, Vec<StackType>)>,
}

impl Problem {
    pub(super) fn new(offset: Option<u32>, flaw: impl Into<Flaw>) -> Problem {
        Problem { offset, flaw: flaw.into(), stack: None, paths: Vec::new() }
    }
}

/// Why a method cannot be compiled or run.
#[derive(Debug)]
pub(crate) struct Invalid {
    /// At least one, by rising offset.
    pub errors: Vec<Problem>,
    /// As far as the analysis got, for showing stack types.
    pub partial: Option<Box<Body>>,
}

impl From<Problem> for Invalid {
    fn from(problem: Problem) -> Self {
        Invalid { errors: vec![problem], partial: None }
    }
}

impl std::fmt::Display for Invalid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some(first) = self.errors.first() else { return Ok(()) };
        if let Some(offset) = first.offset {
            write!(f, "IL_{offset:04x}: ")?;
        }
        write!(f, "{}", first.flaw)
    }
}

impl std::ops::Index<InstrId> for Body {
    type Output = Instruction;

    fn index(&self, id: InstrId) -> &Instruction {
        &self.instructions[id.index()]
    }
}

impl Body {
    pub fn var_type(&self, var: Var) -> Option<TypeId> {
        match var {
            Var::Arg(index) => self.args.get(usize::from(index)).copied(),
            Var::Local(index) => self.locals.get(usize::from(index)).map(|local| local.ty),
        }
    }

    /// The instructions that can be reached, in IL order.
    pub fn reachable(&self) -> impl Iterator<Item = (InstrId, &Instruction)> {
        let numbered = (0..).map(InstrId).zip(&self.instructions);
        numbered.filter(|(_, instruction)| instruction.stack.is_some())
    }

    /// The stack before an instruction, bottom first.
    pub fn stack_before(&self, id: InstrId) -> Vec<StackType> {
        self[id].stack.map_or_else(Vec::new, |stack| self.stacks.to_vec(stack))
    }

    pub fn uses_local_alloc(&self) -> bool {
        self.reachable().any(|(_, instruction)| matches!(instruction.op, Op::LocalAlloc))
    }

    pub fn calls_native_code(&self, types: &Types) -> bool {
        self.reachable().any(|(_, Instruction { op, .. })| match op {
            Op::CallIndirect(signature) => signature.convention.is_unmanaged(),
            _ => op.method().is_some_and(|method| types.pinvoke(method).is_some()),
        })
    }

    /// Whether it reaches a method or field that no assembly defines.
    pub fn has_unresolved_members(&self, types: &Types) -> bool {
        self.reachable().any(|(_, Instruction { op, .. })| {
            op.method().is_some_and(|method| types.method(method).is_unresolved())
                || op.field().is_some_and(|field| types.field(field).def.is_none())
        })
    }
}
