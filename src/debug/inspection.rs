//! The child's side while the program waits: answers questions about the present and the past.

use rustc_hash::FxHashMap;

use super::controller::Controller;
use super::expression::{Evaluator, Expression, Mistake};
use super::memory::{Contents, Memory, Place};
use super::scope::definition_name;
use super::spelling::TEXT_PIECE;
use super::tree::{Folds, Members, Node, Tree, root_of};
use super::{Call, Event, Fold, Path, Question, Reason, Root, View};
use crate::il::Op;
use crate::interp::{Activation, Origin, Past, Site};
use crate::types::{MethodId, Storage};

/// How many calls a view lists.
const MAX_CALLS: usize = 256;

/// Why a question changes nothing.
#[derive(Debug, thiserror::Error)]
enum Decline {
    #[error("there is no such value now")]
    NoValue,
    #[error("select a variable, a field or an element")]
    NoPlace,
    #[error("{0} has no elements")]
    NoElements(String),
    #[error("the past is read-only")]
    Past,
    #[error("{0} is a struct; open it and change a field")]
    Struct(String),
    #[error("{0} lies in native memory")]
    Native(String),
    #[error("the evaluation stack cannot be watched; a variable, a field or an element can")]
    WatchOnStack,
    #[error("no breakpoint held in the {0} steps that are kept before this one")]
    NoBreakpoint(u64),
    #[error("nothing has written {0} in the {1} steps that are kept before this one")]
    NoOrigin(String, u64),
    #[error(transparent)]
    Expression(#[from] Mistake),
}

/// The values of a call as they were once shown.
#[derive(Clone, Default)]
struct Seen {
    texts: FxHashMap<Path, (String, String)>,
    had_stack: bool,
}

/// A call, by its depth and its method.
type CallKey = (usize, MethodId);

/// How values are shown. It lasts from stop to stop.
#[derive(Default)]
pub(super) struct Lens {
    is_hex: bool,
    folds: Folds,
    /// At earlier stops, and at this one.
    seen_before: FxHashMap<CallKey, Seen>,
    seen_now: FxHashMap<CallKey, Seen>,
}

pub(super) struct Inspection<'a, 'c, 'i, 'r> {
    controller: &'a Controller<'c>,
    memory: Memory<'a, 'i, 'r>,
    past: Past<'a, 'i, 'r>,
    /// The number that the present goes by, unless the program has ended.
    present: Option<u64>,
    /// The shown call, counted from the innermost.
    call: usize,
    focus: Option<Path>,
    note: Option<String>,
}

impl<'a, 'c, 'i, 'r> Inspection<'a, 'c, 'i, 'r> {
    /// Without a reason, the program has ended.
    pub fn new(
        controller: &'a Controller<'c>,
        memory: Memory<'a, 'i, 'r>,
        reason: Option<&Reason>,
    ) -> Self {
        let Lens { seen_before, seen_now, .. } = &mut *controller.lens.borrow_mut();
        seen_before.extend(seen_now.drain());
        let steps = memory.interpreter.steps();
        let present = reason.map(|reason| match reason {
            Reason::Thrown(_) | Reason::Unhandled(_) | Reason::Input => steps.saturating_sub(1),
            _ => steps,
        });
        let past = memory.interpreter.past(memory.runtime);
        Inspection { controller, memory, past, present, call: 0, focus: None, note: None }
    }

    pub fn answer(&mut self, question: Question) -> Event {
        match self.carry_out(question) {
            Ok(()) => Event::Shown(self.view()),
            Err(decline) => Event::Declined(decline.to_string()),
        }
    }

    fn carry_out(&mut self, question: Question) -> Result<(), Decline> {
        match question {
            Question::Look(steps) => self.look(steps),
            Question::LookForBreakpoint => self.look_for_breakpoint()?,
            Question::LookForOrigin(path) => self.look_for_origin(&path)?,
            Question::ShowCall(call) => {
                let calls = self.memory.interpreter.activations().take(MAX_CALLS).count();
                self.call = call.min(calls.saturating_sub(1));
            }
            Question::Open(path, around) => self.fold(path, Some(around))?,
            Question::Close(path) => self.fold(path, None)?,
            Question::Reveal(path, index) => self.reveal(path, &index)?,
            Question::Hex(is_hex) => self.controller.lens.borrow_mut().is_hex = is_hex,
            Question::Change(path, text) => self.change(&path, &text)?,
            Question::Watch(path) => self.watch(&path)?,
        }
        Ok(())
    }

    /// The step that is shown, where the present is the one that has not begun.
    fn shown(&self) -> u64 {
        self.past.step().unwrap_or(self.memory.interpreter.steps())
    }

    fn kept_before(&self, step: u64) -> u64 {
        step.saturating_sub(self.memory.interpreter.first_step())
    }

    fn tree_of(&self, is_wanted: impl Fn(usize, CallKey) -> bool) -> Option<Tree<'a, 'i, 'r>> {
        self.past.step().or(self.present)?;
        let mut calls = self.memory.interpreter.activations().take(MAX_CALLS + 1).enumerate();
        let (_, call) =
            calls.find(|(index, call)| is_wanted(*index, (call.depth, call.method())))?;
        let (memory, scopes) = (self.memory, &self.controller.scopes);
        Some(Tree { memory, scopes, scope: scopes.of(memory.types(), call.body), call })
    }

    fn tree(&self) -> Result<Tree<'a, 'i, 'r>, Decline> {
        self.tree_of(|index, _| index == self.call).ok_or(Decline::NoValue)
    }

    fn place(&self, path: &Path) -> Result<(String, Place), Decline> {
        match self.tree()?.find(path).ok_or(Decline::NoValue)? {
            (name, Node::Value(place)) => Ok((name, place)),
            _ => Err(Decline::NoPlace),
        }
    }

    pub fn view(&mut self) -> View {
        let Memory { runtime, interpreter } = self.memory;
        let mut view = View {
            step: self.past.step().or(self.present).unwrap_or(interpreter.steps()),
            ago: interpreter.steps() - self.shown(),
            output_bytes: runtime.output_bytes(),
            call: self.call,
            is_hex: self.controller.lens.borrow().is_hex,
            focus: self.focus.take(),
            note: self.note.take(),
            ..View::default()
        };
        let Ok(tree) = self.tree() else { return view };
        let mut calls = interpreter.activations();
        for call in calls.by_ref().take(MAX_CALLS) {
            view.calls.push(Call {
                method: runtime.types.method_name(call.method()).to_string(),
                definition: definition_name(runtime.types, call.method()).to_owned(),
                il_offset: call.instruction.map_or(0, |at| call.body[at].offset),
            });
        }
        view.depth = view.calls.len() + calls.next().map_or(0, |call| call.depth);

        let key = (tree.call.depth, tree.call.method());
        let (now, before) = (self.seen(&tree), self.seen_earlier(key));
        let mut lens = self.controller.lens.borrow_mut();
        for (index, (mut value, place)) in
            tree.rows(&lens.folds, lens.is_hex).into_iter().enumerate()
        {
            let is_stacked =
                matches!(value.path.root, Root::Stack(_)) && value.path.members.is_empty();
            value.has_changed = match before
                .as_ref()
                .map(|it| (it.texts.get(&value.path), it.had_stack))
            {
                None => false,
                Some((Some(old), _)) => now.texts.get(&value.path).is_some_and(|new| new != old),
                // A caller's stack is not known, but the top is what the call left.
                Some((None, had_stack)) => is_stacked && (had_stack || index == 0),
            };
            value.is_watched =
                view.ago == 0 && place.is_some_and(|it| self.controller.watches.contains(it));
            view.values.push(value);
        }
        if view.ago == 0 {
            lens.seen_now.insert(key, now);
        }
        view
    }

    fn seen(&self, tree: &Tree) -> Seen {
        let rows = tree.rows(&self.controller.lens.borrow().folds, false).into_iter();
        let listed = rows.filter(|(value, _)| value.fold != Fold::Unlisted);
        let texts = listed.map(|(value, _)| (value.path, (value.ty, value.text))).collect();
        Seen { texts, had_stack: tree.is_running() }
    }

    /// What changes are marked from: the last stop or, when looking back, the step before.
    fn seen_earlier(&mut self, call: CallKey) -> Option<Seen> {
        let Some(step) = self.past.step() else {
            return self.controller.lens.borrow().seen_before.get(&call).cloned();
        };
        self.past.go_to(step.checked_sub(1)?);
        let seen = self.tree_of(|_, key| key == call).map(|tree| self.seen(&tree));
        self.past.go_to(step);
        seen
    }

    fn go_to(&mut self, step: u64) {
        self.past.go_to(step);
        self.call = 0;
    }

    fn look(&mut self, steps: i64) {
        let (from, first) = (self.shown(), self.memory.interpreter.first_step());
        let mut step = from.saturating_add_signed(steps);
        if steps < 0 && from == first {
            self.note = Some(
                if first == 0 { "this is the first step" } else { "no earlier step is kept" }
                    .into(),
            );
        }
        self.go_to(step);
        // A step that cannot be shown leads to one before it, which would be no way forward.
        while steps > 0 && self.past.step().is_some_and(|shown| shown <= from) {
            step += 1;
            self.go_to(step);
        }
    }

    fn look_for_breakpoint(&mut self) -> Result<(), Decline> {
        let (Controller { breakpoints, scopes, .. }, memory) = (self.controller, self.memory);
        let placed_in = |site: &Site| breakpoints.placed_in(memory.types(), scopes, site.body);
        let is_at_one =
            |site: Site| placed_in(&site).iter().any(|it| it.instruction == site.instruction);
        let from = self.shown();
        while let Some(site) = self.past.find_earlier(is_at_one) {
            self.past.go_to(site.step);
            let Some(call) = memory.interpreter.running() else { break };
            let placed = placed_in(&site);
            let mut here = placed.iter().filter(|it| Some(it.instruction) == call.instruction);
            if here.any(|placed| placed.held(memory, &call, site.step)) {
                self.call = 0;
                return Ok(());
            }
        }
        self.past.go_to(from);
        Err(Decline::NoBreakpoint(self.kept_before(from)))
    }

    fn look_for_origin(&mut self, path: &Path) -> Result<(), Decline> {
        let ((name, place), from) = (self.place(path)?, self.shown());
        let call = self.tree()?.call;
        let mut is_entered = false;
        let (step, note) = if let (Root::Stack(index), []) = (path.root, &path.members[..]) {
            let site = self.pusher(index as usize)?;
            (site.step, format!("this is where the {name} came from"))
        } else {
            match self.past.find_origin(&place.bytes(self.memory.types())) {
                Origin::Stored(step) => (step, format!("this step wrote {name}")),
                Origin::Edited(step) => (step, format!("you changed {name} here")),
                Origin::Entered(step) => {
                    is_entered = true;
                    (step, format!("{name} has had its value since this call"))
                }
                Origin::Unknown => {
                    self.past.go_to(from);
                    return Err(Decline::NoOrigin(name, self.kept_before(from)));
                }
            }
        };
        self.go_to(step);
        self.focus = if is_entered { self.passed_as(path, &call) } else { self.source_of_value() };
        self.note = Some(note);
        Ok(())
    }

    /// Where the shown step, which made a call, has what became this part of an argument.
    fn passed_as(&self, path: &Path, callee: &Activation) -> Option<Path> {
        let (Root::Argument(index), caller) = (path.root, self.tree().ok()?.call) else {
            return None;
        };
        let called = caller.body[caller.instruction?].op.method()?;
        let (types, count) = (self.memory.types(), callee.body.args.len());
        // A call through a delegate or the library has other arguments, and `newobj` has no `this`.
        let is_direct = caller.depth + 1 == callee.depth
            && types.method(called).name == types.method(callee.method()).name
            && (index > 0 || !matches!(caller.body[caller.instruction?].op, Op::NewObject(_)));
        let height = (caller.stack(types).len() + usize::from(index)).checked_sub(count)?;
        is_direct.then(|| Path { root: Root::Stack(height as u32), members: path.members.clone() })
    }

    /// The step that left the value at this height of the stack: for a call, its callee's `ret`.
    fn pusher(&self, height: usize) -> Result<Site, Decline> {
        let call = self.tree()?.call;
        let height_at = |site: &Site| site.body.stack_before(site.instruction).len();
        let mut height_after = call.stack(self.memory.types()).len();
        // The instruction that threw has begun, but has not changed the stack.
        let before = self.past.step().or(self.present).unwrap_or(u64::MAX);
        let mut callees_last = None;
        let found = self.past.find_earlier(|site| {
            if site.step >= before || site.depth > call.depth {
                callees_last = callees_last.or(Some(site).filter(|_| site.step < before));
                return false;
            }
            let pushes_it =
                site.body[site.instruction].pushed.is_some() && height_after == height + 1;
            height_after = height_at(&site);
            let is_found = pushes_it || height_after <= height || site.depth < call.depth;
            callees_last = callees_last.filter(|_| is_found);
            is_found
        });
        let site =
            found.ok_or_else(|| Decline::NoOrigin("it".into(), self.kept_before(self.shown())))?;
        let is_call = matches!(site.body[site.instruction].op, Op::Call(_) | Op::CallIndirect(_));
        Ok(callees_last.filter(|last| is_call && last.depth == site.depth + 1).unwrap_or(site))
    }

    /// What the shown instruction takes its value from, so that the trail can be followed on.
    fn source_of_value(&self) -> Option<Path> {
        let (types, tree) = (self.memory.types(), self.tree().ok()?);
        let top = tree.call.stack(types).len().checked_sub(1);
        let top = top.map(|top| Path::of(Root::Stack(top as u32)));
        let (holder, field) = match tree.call.body[tree.call.instruction?].op {
            Op::Load(var) => return Some(Path::of(root_of(var))),
            Op::LoadField(field) => (top?, field),
            Op::LoadStatic(field) => (Path::of(Root::Statics), field),
            _ => return top,
        };
        let number = match tree.members(&tree.find(&holder)?.1) {
            Members::Fields(record) => {
                types.layout(record.ty).fields.iter().position(|&it| it == field)
            }
            Members::Statics(fields) => fields.iter().position(|&it| it == field),
            _ => None,
        };
        let number = number? as u32;
        self.fold(holder.clone(), Some(number)).ok()?;
        Some(holder.member(number))
    }

    fn fold(&self, path: Path, around: Option<u32>) -> Result<(), Decline> {
        let key = (self.tree()?.call.method(), path);
        let folds = &mut self.controller.lens.borrow_mut().folds;
        match around {
            Some(around) => folds.insert(key, around),
            None => folds.remove(&key),
        };
        Ok(())
    }

    fn reveal(&mut self, path: Path, text: &str) -> Result<(), Decline> {
        let tree = self.tree()?;
        let (name, node) = tree.find(&path).ok_or(Decline::NoValue)?;
        let (elements, per_row) = match tree.members(&node) {
            Members::Elements(elements) => (elements, 1),
            Members::Pieces(text) => (text, TEXT_PIECE),
            _ => return Err(Decline::NoElements(name)),
        };
        let text = text.trim();
        let text = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
        let indices = Expression::indices(self.memory.types(), &tree.scope, text)?;
        let evaluator = Evaluator { memory: self.memory, call: &tree.call, hits: 0 };
        let number = (evaluator.number_in(&elements, &indices)? / per_row) as u32;
        self.focus = Some(path.member(number));
        self.fold(path, Some(number))
    }

    fn place_at_present(&self, path: &Path) -> Result<(String, Place), Decline> {
        if self.past.step().is_some() { Err(Decline::Past) } else { self.place(path) }
    }

    fn change(&mut self, path: &Path, text: &str) -> Result<(), Decline> {
        let (Memory { runtime, interpreter }, types) = (self.memory, self.memory.types());
        let ((name, mut place), tree) = (self.place_at_present(path)?, self.tree()?);
        // A variable or an entry of the stack fills its slot.
        let mut size = if path.members.is_empty() { size_of::<u64>() } else { 0 };
        if let (Storage::ByRef, Some(Contents::Target(target))) =
            (types.storage(place.ty), self.memory.contents(place))
        {
            (place, size) = (target, 0);
        }
        let storage = types.storage(place.ty);
        let own_size = storage.size().ok_or_else(|| Decline::Struct(name.clone()))? as usize;
        let value = Expression::value(types, &tree.scope, text)?;
        let evaluator = Evaluator { memory: self.memory, call: &tree.call, hits: 0 };
        let bytes = evaluator.bits_for(place.ty, &value)?.to_le_bytes();
        #[allow(unsafe_code)]
        // SAFETY: the bytes are a value of the place's type.
        if !unsafe { interpreter.edit(runtime, place.address, &bytes[..size.max(own_size)]) } {
            return Err(Decline::Native(name));
        }
        // The journal is longer now. And the user's own change is no reason to stop.
        self.past = interpreter.past(runtime);
        self.controller.watches.check(self.memory);
        Ok(())
    }

    fn watch(&mut self, path: &Path) -> Result<(), Decline> {
        let (Memory { runtime, interpreter }, types) = (self.memory, self.memory.types());
        let ((name, place), tree) = (self.place_at_present(path)?, self.tree()?);
        let stack = if tree.is_running() { tree.call.stack(types) } else { Vec::new() };
        let is_stacked = stack
            .first()
            .zip(stack.last())
            .is_some_and(|((_, bottom), (_, top))| (*bottom..=*top).contains(&place.address));
        if is_stacked {
            return Err(Decline::WatchOnStack);
        }
        if !interpreter.owns(runtime, place.address, 1) {
            return Err(Decline::Native(name));
        }
        let variable = tree.scope.variables.iter().find(|it| it.place_in(&tree.call) == place);
        let variable = variable.map(|variable| (tree.call.method(), variable.var));
        self.note = Some(
            match self.controller.watches.toggle(self.memory, name.clone(), place, variable) {
                true => format!("stopping when {name} changes"),
                false => format!("no longer stopping when {name} changes"),
            },
        );
        interpreter.mark_stops(runtime);
        Ok(())
    }
}
