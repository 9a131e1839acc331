//! What the IL says that machine code cannot: variables, statements, loops and callees.

mod callees;
mod inlined;
mod loops;
mod spelling;
mod terms;

use std::ops::Range;

use smallvec::SmallVec;

pub(super) use self::callees::Callees;
pub(super) use self::inlined::InlinedFacts;
pub(super) use self::loops::{Counter, SourceLoop};
pub(super) use self::spelling::{call_term, member_term, short_type, static_name};
pub(super) use self::terms::resembles;

use crate::il::{Body, InstrId, Op, Var};
use crate::listing::comment::Name;
use crate::listing::{Listing, Variable};
use crate::types::{MethodId, TypeId, Types};

/// The method that a listing was compiled from.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub types: &'a Types,
    pub body: &'a Body,
    pub local_names: &'a [Option<String>],
    /// The names of another method's locals.
    pub locals_of: &'a dyn Fn(MethodId) -> Vec<Option<String>>,
    /// The user's comments, each with the IL offset that it is about.
    pub notes: &'a [(u32, String)],
}

/// The IL from one empty stack to the next, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct StatementId(pub u32);

pub(super) struct VariableFacts {
    pub name: Name,
    /// If not, the name is made from its number.
    pub is_named: bool,
    pub ty: TypeId,
    /// Whether a call or a store through a pointer may change it.
    pub is_exposed: bool,
    /// The statements that may change it, in order.
    pub changes: Vec<StatementId>,
}

pub(super) struct Il<'a> {
    pub types: &'a Types,
    pub body: &'a Body,
    pub notes: &'a [(u32, String)],
    /// The arguments, and then the locals.
    variables: Vec<VariableFacts>,
    inlined: Vec<Option<InlinedFacts>>,
    /// For each instruction, those that pushed its operands. `None` for what another block pushed.
    operands: Vec<SmallVec<[Option<InstrId>; 2]>>,
    statement_starts: Vec<InstrId>,
    /// By where they start.
    pub loops: Vec<SourceLoop>,
}

impl<'a> Il<'a> {
    pub fn of(source: Source<'a>, listing: &Listing) -> Self {
        let Source { types, body, local_names, notes, .. } = source;
        let facts = |name: Option<&str>, role: &str, index: usize, ty| VariableFacts {
            name: name.map_or_else(|| format!("{role}{index}").into(), Name::from),
            is_named: name.is_some(),
            ty,
            is_exposed: false,
            changes: Vec::new(),
        };
        let mut variables = Vec::new();
        for (index, &ty) in body.args.iter().enumerate() {
            let name = types.argument_name(body.method, index).filter(|it| !it.is_empty());
            variables.push(facts(name, "arg", index, ty));
        }
        for (index, local) in body.locals.iter().enumerate() {
            let name = local_names.get(index).and_then(Option::as_deref);
            variables.push(facts(name.filter(|it| !it.contains('<')), "loc", index, local.ty));
        }
        let mut il = Il {
            types,
            body,
            notes,
            variables,
            inlined: Vec::new(),
            operands: Vec::with_capacity(body.instructions.len()),
            statement_starts: Vec::new(),
            loops: Vec::new(),
        };
        il.follow_stack();
        il.find_changes();
        il.loops = loops::find(&il);
        il.inlined = inlined::name_all(source, &il, listing);
        il
    }

    /// `None` unless it is an inlinee's, and has a name.
    pub fn inlined(&self, variable: Variable) -> Option<&InlinedFacts> {
        let Variable::Inlined(index) = variable else { return None };
        self.inlined.get(index as usize)?.as_ref()
    }

    pub fn variable(&self, var: Var) -> Option<&VariableFacts> {
        self.body.var_type(var)?;
        self.variables.get(self.index_of(var))
    }

    fn index_of(&self, var: Var) -> usize {
        match var {
            Var::Arg(index) => index.into(),
            Var::Local(index) => self.body.args.len() + usize::from(index),
        }
    }

    pub fn op(&self, id: InstrId) -> &'a Op {
        &self.body[id].op
    }

    pub fn operand(&self, id: InstrId, position: usize) -> Option<InstrId> {
        *self.operands[id.index()].get(position)?
    }

    pub fn statement_count(&self) -> usize {
        self.statement_starts.len()
    }

    pub fn statement_at(&self, il_offset: u32) -> Option<StatementId> {
        let count = self.statement_starts.partition_point(|&it| self.body[it].start <= il_offset);
        Some(StatementId(count.checked_sub(1)? as u32))
    }

    pub fn statement_of(&self, id: InstrId) -> StatementId {
        StatementId(self.statement_starts.partition_point(|&it| it <= id).saturating_sub(1) as u32)
    }

    /// Those that can be reached.
    pub fn instructions_of(&self, statement: StatementId) -> impl Iterator<Item = InstrId> + Clone {
        let index = statement.0 as usize;
        let end = self
            .statement_starts
            .get(index + 1)
            .map_or(self.body.instructions.len() as u32, |it| it.0);
        let all = (self.statement_starts[index].0..end).map(InstrId);
        all.filter(|&it| self.body[it].stack.is_some())
    }

    pub fn start_of(&self, statement: StatementId) -> u32 {
        self.body[self.statement_starts[statement.0 as usize]].offset
    }

    /// Whether one of these statements, other than `except`, may change a variable.
    pub fn changes_within(
        &self,
        var: Var,
        range: Range<StatementId>,
        except: Option<StatementId>,
    ) -> bool {
        let changes = self.variable(var).map_or(&[][..], |it| &it.changes);
        let later = &changes[changes.partition_point(|&it| it < range.start)..];
        later.iter().take_while(|&&it| it < range.end).any(|&it| Some(it) != except)
    }

    fn follow_stack(&mut self) {
        let mut stack: Vec<Option<InstrId>> = Vec::new();
        for (id, instruction) in (0..).map(InstrId).zip(&self.body.instructions) {
            if instruction.starts_block {
                stack.clear();
            }
            if stack.is_empty() {
                self.statement_starts.push(id);
            }
            let count = self.operand_count(&instruction.op);
            let mut operands: SmallVec<_> = (0..count).map(|_| stack.pop().flatten()).collect();
            operands.reverse();
            if instruction.op == Op::Dup {
                stack.extend([operands[0]; 2]);
            } else if instruction.pushed.is_some() {
                stack.push(Some(id));
            }
            self.operands.push(operands);
        }
    }

    fn operand_count(&self, op: &Op) -> usize {
        use Op::*;
        let of_method = |method: MethodId| {
            let signature = self.types.signature(method);
            signature.params.len() + usize::from(signature.has_this)
        };
        match op {
            Call(call) => of_method(call.method) + call.extra_arguments.len(),
            NewObject(constructor) => self.types.signature(*constructor).params.len(),
            CallIndirect(signature) => signature.params.len() + usize::from(signature.has_this) + 1,
            Return => usize::from(self.types.returns_value(self.types.signature(self.body.method))),
            CopyBlock | InitBlock | StoreElement(_) => 3,
            Binary(_) | Compare(_) | BranchCompare(..) | StoreIndirect(_) | CopyObject(_)
            | StoreField(_) | LoadElement(_) | ElementAddress(_) | CheckBounds => 2,
            Store(_)
            | Dup
            | Pop
            | Negate
            | Not
            | Convert(_)
            | CheckFinite
            | BranchIf(..)
            | Switch(_)
            | Throw
            | EndFilter
            | VirtualFunctionPointer(_)
            | LoadIndirect(_)
            | InitObject(_)
            | LocalAlloc
            | LoadField(_)
            | FieldAddress(_)
            | StoreStatic(_)
            | NewArray(_)
            | Length
            | Box(_)
            | Unbox(_)
            | UnboxAny(_)
            | Cast(_)
            | IsInstance(_)
            | MakeTypedRef(_)
            | TypedRefValue(_)
            | TypedRefType
            | Reinterpret(_) => 1,
            _ => 0,
        }
    }

    /// Taking a variable's address counts as a change, unless what uses the address only reads.
    fn find_changes(&mut self) {
        let mut only_read = vec![false; self.body.instructions.len()];
        for (id, instruction) in self.body.reachable() {
            let only_reads = match &instruction.op {
                Op::LoadField(_) | Op::LoadIndirect(_) => true,
                Op::Call(call) => self.leaves_this_alone(call.method),
                _ => false,
            };
            if let Some(address) = self.operand(id, 0).filter(|_| only_reads) {
                only_read[address.index()] = true;
            }
        }
        for (id, instruction) in self.body.reachable() {
            let var = match instruction.op {
                Op::Store(var) => var,
                Op::AddressOf(var) if !only_read[id.index()] => var,
                _ => continue,
            };
            let statement = self.statement_of(id);
            let index = self.index_of(var);
            if let Some(facts) = self.variables.get_mut(index) {
                facts.changes.push(statement);
                facts.is_exposed |= instruction.op == Op::AddressOf(var);
            }
        }
    }

    fn leaves_this_alone(&self, id: MethodId) -> bool {
        const READ_ONLY: &str = "IsReadOnlyAttribute";
        let method = self.types.method(id);
        let owner = self.types.def(method.owner);
        let is_read_only = self.types.underlying(method.owner).is_some()
            || self.types.is_system(method.owner, "Span`1")
            || self.types.is_system(method.owner, "ReadOnlySpan`1")
            || owner.is_some_and(|it| {
                self.types.image(it.module).attribute(it.token, READ_ONLY).is_some()
            })
            || self.types.method_has_attribute(id, READ_ONLY);
        self.types.signature(id).has_this && &*method.name != ".ctor" && is_read_only
    }
}
