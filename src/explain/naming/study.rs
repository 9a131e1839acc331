//! All that is known of a method before any value is named, and the walk that keeps a scope.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::homes::{Homes, SlotHome};
use super::idioms::Idioms;
use super::induction::{self, Induction, Measure, Start, Yardstick};
use super::scope::Standing;
use super::statics::Statics;
use super::{Namer, Piece, Scope};
use crate::explain::blocks::{BlockId, Entrance, LoopId};
use crate::explain::code::Code;
use crate::explain::flow::{Done, Kind, Slot, ValueId};
use crate::explain::roles::{CheckKind, HelperKind, Roles};
use crate::explain::source::{Callees, Counter, Il, SourceLoop, StatementId};
use crate::listing::{Part, Stage, Term, Variable};
use crate::target::Symbol;
use crate::types::{MethodId, TypeId};

pub(in crate::explain) struct Study<'a> {
    pub code: &'a Code<'a>,
    pub roles: &'a Roles,
    pub il: Option<&'a Il<'a>>,
    pub homes: Homes,
    pub idioms: Idioms,
    pub inductions: FxHashMap<ValueId, Induction>,
    /// By the call.
    pub callees: FxHashMap<usize, MethodId>,
    /// The calls whose callee has no name, in order.
    pub(super) unnamed_calls: Vec<usize>,
    pub(super) statics: Statics,
    /// Values that nothing but the code's shape shows to be arrays.
    pub(super) arrays: FxHashSet<ValueId>,
    /// The rest is filled in as the walk goes. This is by a value's origin.
    types: Vec<Cell<Option<TypeId>>>,
    /// By value: whether its expression is too deep to be an operand.
    pub(super) unwieldy: Vec<Cell<bool>>,
    pub(super) yardsticks: Vec<Cell<Option<Yardstick>>>,
    /// The next values of counters that have no home.
    stepped: RefCell<FxHashMap<ValueId, (Piece, LoopId)>>,
}

pub(in crate::explain) struct FrameVariable {
    pub slot: Slot,
    pub bytes: u32,
    pub name: Term,
}

impl<'a> Study<'a> {
    pub fn new(code: &'a Code<'a>, roles: &'a Roles, il: Option<&'a Il<'a>>) -> Self {
        let mut callees = FxHashMap::default();
        if let Some(il) = il {
            let known = Callees::new(il, code.listing);
            callees.extend(
                roles.calls.keys().filter_map(|&at| Some((at, known.find(code.method(at)?)?))),
            );
        }
        Study {
            code,
            roles,
            il,
            homes: il.map(|il| Homes::of(code, il, &callees)).unwrap_or_default(),
            unnamed_calls: roles
                .calls
                .keys()
                .copied()
                .filter(|&at| code.step(at).callee.is_none())
                .collect(),
            idioms: Idioms::of(code.values()),
            inductions: induction::find(code),
            callees,
            statics: Statics::of(code, roles, il),
            arrays: super::places::arrays_by_shape(code, roles),
            types: vec![Cell::new(None); code.values().len()],
            unwieldy: vec![Cell::new(false); code.values().len()],
            yardsticks: vec![Cell::new(None); code.blocks.loops.len()],
            stepped: RefCell::default(),
        }
    }

    /// The type that a value had where it was made. It holds wherever the value goes.
    pub fn type_of(&self, value: ValueId) -> Option<TypeId> {
        let values = self.code.values();
        let origin = values.origin(value);
        let bytes = u32::from(values[value].bytes);
        let ty = self.types[origin.index()].get()?;
        // A long's low half, or an int's extension, is not of that type.
        (origin == value || self.il?.types.size_of(ty).max(4) == bytes).then_some(ty)
    }

    pub fn learn_type(&self, value: ValueId, ty: Option<TypeId>) {
        let known = &self.types[self.code.values().origin(value).index()];
        if value != ValueId::NONE && self.code.values().constant(value) != Some(0) {
            known.set(known.get().or(ty));
        }
    }

    pub fn statement_of(&self, at: usize) -> Option<StatementId> {
        let offset =
            self.code.instructions[at].il_offset.filter(|_| self.roles.parts[at] == Part::Body);
        self.il?.statement_at(offset?)
    }

    pub fn symbol_of(&self, address: ValueId) -> Option<Symbol> {
        self.statics.symbol_at(self.code.values().constant(address)?)
    }

    /// The class whose MethodTable a constant is.
    pub fn class_at(&self, address: ValueId) -> Option<TypeId> {
        match self.symbol_of(address)? {
            Symbol::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// The variables that have a home in the frame, by slot.
    pub fn variables_in_frame(&'a self) -> Vec<FrameVariable> {
        let scope = Scope::default();
        let namer = Namer::new(self, &scope, 0);
        let variable = |home: &SlotHome| {
            let name = namer.all_of(home.piece)?.term;
            Some(FrameVariable { slot: home.slot, bytes: home.piece.bytes, name })
        };
        self.homes.in_slots.iter().filter_map(variable).collect()
    }

    pub(super) fn counter_stepped_to(&self, value: ValueId) -> Option<Piece> {
        self.stepped.borrow().get(&value).map(|&(piece, _)| piece)
    }

    /// Calls `visit` for each instruction, with a namer for the point just before it.
    pub fn walk(&'a self, mut visit: impl FnMut(&Namer)) {
        let blocks = &self.code.blocks;
        let mut exits: Vec<Option<Scope>> = vec![None; blocks.len()];
        let mut inductions = vec![Vec::new(); blocks.loops.len()];
        for (&join, induction) in &self.inductions {
            inductions[induction.of_loop.0 as usize].push(join);
        }
        let mut joins = vec![Vec::new(); blocks.len()];
        for value in self.code.values().ids() {
            if let Kind::Join(block) = self.code.values()[value].kind {
                joins[block.index()].push(value);
            }
        }
        for &block in &blocks.order {
            let mut scope = self.scope_on_entry(block, &exits);
            joins[block.index()].iter().for_each(|&join| self.bind_join(join, &exits, &mut scope));
            if let Some(id) = blocks[block].innermost_loop.filter(|&id| blocks[id].header == block)
            {
                inductions[id.0 as usize].sort_unstable();
                self.enter_loop(id, &inductions[id.0 as usize], &mut scope);
            }
            for at in blocks[block].span.clone() {
                self.bind_homes(at, &mut scope);
                if at == blocks[block].span.start {
                    joins[block.index()]
                        .iter()
                        .for_each(|&join| self.learn_type_of_join(join, &scope, at));
                }
                visit(&Namer::new(self, &scope, at));
                self.pass(at, &mut scope);
            }
            exits[block.index()] = Some(scope);
        }
    }

    fn bind(&self, scope: &mut Scope, piece: Piece, value: ValueId, standing: Standing) {
        let values = self.code.values();
        let bytes = piece.bytes.clamp(1, 64) as u8;
        if value != ValueId::NONE {
            scope.bind(piece, value, standing, |it| {
                values.root(it, bytes) == values.root(value, bytes)
            });
        }
    }

    fn scope_on_entry(&self, block: BlockId, exits: &[Option<Scope>]) -> Scope {
        let blocks = &self.code.blocks;
        let mut met: Option<Scope> = None;
        for &from in blocks[block].predecessors.iter().filter(|_| blocks[block].entrance.is_none())
        {
            let Some(mut scope) = exits[from.index()].clone() else { continue };
            self.learn_from_edge(from, block, &mut scope);
            match &mut met {
                Some(met) => met.meet(&scope),
                None => met = Some(scope),
            }
        }
        let mut scope = met.unwrap_or_default();
        scope.slots = self.code.flow.slots_on_entry(block);
        scope.keep_counters_of(|id| blocks.is_in(block, id));
        if blocks[block].entrance == Some(Entrance::Method) {
            for &(register, piece) in &self.homes.on_entry {
                let value = self.code.flow.value(0, register);
                self.bind(&mut scope, piece, value, Standing::Lingering);
                self.learn_type(
                    value,
                    Namer::new(self, &scope, 0).piece(piece, 64).and_then(|it| it.own_type()),
                );
            }
        }
        scope
    }

    /// If every path brings a join the same variable, the join is that variable.
    fn bind_join(&self, join: ValueId, exits: &[Option<Scope>], scope: &mut Scope) {
        let values = self.code.values();
        let mut common: Option<Vec<Piece>> = None;
        for &(from, input) in
            values.inputs(join).iter().filter(|_| self.il.is_some() && values[join].bytes > 0)
        {
            let Some(exit) = &exits[from.index()] else { return };
            let here = exit.pieces_holding(|piece, held| {
                let bytes = piece.bytes.clamp(1, 64) as u8;
                values.root(held, bytes) == values.root(input, bytes)
            });
            common.get_or_insert_with(|| here.clone()).retain(|it| here.contains(it));
        }
        common
            .into_iter()
            .flatten()
            .for_each(|piece| self.bind(scope, piece, join, Standing::Lingering));
    }

    fn learn_from_edge(&self, from: BlockId, to: BlockId, scope: &mut Scope) {
        if let Some(check) = self.roles.checks.get(&self.code.last_of(from))
            && let CheckKind::Class { object, class, .. } = check.kind
            && let Some(class) = self.class_at(class).filter(|_| check.failure != Some(to))
        {
            scope.learn_class(object, class);
        }
    }

    fn learn_type_of_join(&self, join: ValueId, scope: &Scope, at: usize) {
        let values = self.code.values();
        if self.il.is_none() || values[join].bytes == 0 {
            return;
        }
        let namer = Namer::new(self, scope, at);
        let named = namer.variable(join).or_else(|| namer.meaning(join));
        self.learn_type(join, named.and_then(|it| it.own_type()));
        // What a back edge brings has no type yet, and null fits any.
        let brought = values.inputs(join).iter().map(|&(_, input)| input);
        let mut types = brought
            .filter(|&it| it < join && values.constant(it) != Some(0))
            .map(|it| self.type_of(it));
        let first = types.next().flatten();
        self.learn_type(join, first.filter(|_| types.all(|it| it == first)));
    }

    fn bind_homes(&self, at: usize, scope: &mut Scope) {
        let Some(il) = self.il else { return };
        scope.leave_homes();
        for &(register, piece) in self.homes.in_registers(at) {
            self.bind(scope, piece, self.code.flow.value(at, register), Standing::AtHome);
        }
        scope.reach(il, self.statement_of(at));
    }

    /// Takes a scope from before an instruction to after it.
    fn pass(&self, at: usize, scope: &mut Scope) {
        let values = self.code.values();
        let step = self.code.step(at);
        self.code.flow.advance(&mut scope.slots, step);
        for load in &step.loads {
            let home = values.slot(load.address).and_then(|slot| self.homes.in_slot(slot));
            if let Some((home, offset)) = home.filter(|(home, _)| home.is_current(at)) {
                self.bind(
                    scope,
                    home.part(offset, values[load.value].bytes),
                    load.value,
                    Standing::Lingering,
                );
            }
        }
        if let Some(il) = self.il.filter(|_| step.may_write_exposed()) {
            scope.forget_exposed(|variable| match variable {
                Variable::Il(var) => {
                    il.variable(var).is_some_and(|it| it.is_exposed)
                        && self.homes.has_slot(variable)
                }
                Variable::Inlined(_) => self.homes.has_slot(variable),
                other => matches!(other, Variable::Temporary(_)),
            });
        }
        for done in &step.done {
            match *done {
                Done::Set(_, value) => {
                    if let Some(&(piece, id)) = self.stepped.borrow().get(&value) {
                        self.bind(scope, piece, value, Standing::Counts(id));
                    }
                }
                // A variable's slot has taken a new value, so any that it had in a register is old.
                Done::Store(store) => {
                    let home = values.slot(store.address).and_then(|slot| self.homes.in_slot(slot));
                    if let Some((home, offset)) = home {
                        let piece = home.part(offset, values[store.value].bytes);
                        self.bind(scope, piece, store.value, Standing::Lingering);
                    }
                }
                _ => {}
            }
        }
        let class = self.code.argument(at, 0).and_then(|it| self.class_at(it));
        let object = match self.roles.helper(at) {
            Some(HelperKind::NewObject | HelperKind::Box) => self.code.result_of(at),
            Some(HelperKind::Unbox) => self.code.argument(at, 1),
            _ => None,
        };
        if let Some((object, class)) = object.zip(class) {
            scope.learn_class(values.origin(object), class);
        }
    }

    /// The statements that a loop's own instructions come from.
    fn statements_of(&self, id: LoopId) -> Option<Range<StatementId>> {
        let blocks = &self.code.blocks;
        let instructions = blocks[id].blocks.iter().flat_map(|&it| blocks[it].span.clone());
        let statements = instructions.filter_map(|at| self.statement_of(at));
        let first = statements.clone().min()?;
        Some(first..StatementId(statements.max()?.0 + 1))
    }

    /// Chooses what the loop's stepping values are given in terms of.
    fn enter_loop(&self, id: LoopId, joins: &[ValueId], scope: &mut Scope) {
        let turns = Yardstick { measure: Measure::Turn, start: Start::Constant(0), step: 1 };
        self.yardsticks[id.0 as usize].set(Some(turns));
        let Some(il) = self.il else { return };
        let blocks = &self.code.blocks;
        let source = self
            .statements_of(id)
            .and_then(|it| il.loop_around(it.start, StatementId(it.end.0 - 1)));
        // A loop of an inlinee lies deeper than the loop of the IL that it is in.
        let own = source.filter(|it| it.depth == blocks[id].depth as usize);
        let own = own.filter(|_| !self.code.is_at(Stage::Osr));
        let counter = own.and_then(|it| self.counter_without_home(id, it, scope));
        let everything = StatementId(0)..StatementId(il.statement_count() as u32);
        let extent =
            |it: &SourceLoop| *it.statements.start()..StatementId(it.statements.end().0 + 1);
        scope.enter_loop(il, source.map(extent).or(self.statements_of(id)).unwrap_or(everything));

        let at = blocks[blocks[id].header].span.start;
        self.bind_homes(at, scope);
        let namer = Namer::new(self, scope, at);
        let is_counter =
            |&join: &ValueId| namer.variable(join).is_some_and(|it| namer.is_integer(&it));
        let by_size = |join: &ValueId| self.inductions[join].step.unsigned_abs();
        if let Some(join) = joins.iter().copied().filter(is_counter).min_by_key(by_size) {
            let Induction { start, step, .. } = self.inductions[&join];
            let yardstick =
                Yardstick { measure: Measure::Value(join), start: Start::Value(start), step };
            self.yardsticks[id.0 as usize].set(Some(yardstick));
        } else if let Some((counter, start)) = counter {
            self.adopt_counter(id, joins, counter, start, scope);
        }
    }

    /// A counter of the IL's loop that the code does without, and its value on the first turn.
    fn counter_without_home(
        &self,
        id: LoopId,
        source: &SourceLoop,
        scope: &Scope,
    ) -> Option<(Counter, Start)> {
        let blocks = &self.code.blocks;
        let homes = self.homes.in_registers(blocks[blocks[id].header].span.start);
        source.counters.iter().find_map(|&counter| {
            let variable = Variable::Il(counter.var);
            let is_now = |it: &&super::scope::Binding| {
                it.piece.variable == variable && it.standing != Standing::Old
            };
            let held = scope.bindings.iter().find(is_now).map(|it| Start::Value(it.value));
            let start = counter.start.map(Start::Constant).or(held)?;
            homes.iter().all(|(_, piece)| piece.variable != variable).then_some((counter, start))
        })
    }

    fn adopt_counter(
        &self,
        id: LoopId,
        joins: &[ValueId],
        counter: Counter,
        start: Start,
        scope: &mut Scope,
    ) {
        let values = self.code.values();
        let is_same = |&&join: &&ValueId| {
            let induction = self.inductions[&join];
            let starts_alike = match start {
                Start::Constant(first) => values.signed_constant(induction.start) == Some(first),
                Start::Value(first) => values.origin(induction.start) == values.origin(first),
            };
            induction.step == counter.step && starts_alike
        };
        let mut measure = Measure::Variable(counter.var);
        if let Some((&join, il)) = joins.iter().find(is_same).zip(self.il) {
            let bytes = il.variable(counter.var).map_or(4, |it| il.types.size_of(it.ty));
            let piece =
                Piece { variable: Variable::Il(counter.var), offset: 0, bytes, is_address: false };
            self.bind(scope, piece, join, Standing::Counts(id));
            self.stepped.borrow_mut().insert(self.inductions[&join].next, (piece, id));
            measure = Measure::Value(join);
        }
        self.yardsticks[id.0 as usize].set(Some(Yardstick { measure, start, step: counter.step }));
    }
}
