//! The child's breakpoints: where each is in the methods that have run, and whether it holds.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::expression::{Evaluator, Expression, Mistake};
use super::memory::Memory;
use super::scope::{Scopes, definition_name};
use super::{Breakpoint, Reason};
use crate::il::{Body, InstrId};
use crate::interp::Activation;
use crate::types::{MethodId, Types};

struct Counted {
    breakpoint: Breakpoint,
    /// How often it has been reached, whether its condition held or not.
    hits: Cell<u64>,
    /// The steps at which it has stopped the program.
    stops: RefCell<Vec<u64>>,
}

/// A breakpoint in one instance of its method.
pub(super) struct Placed {
    pub instruction: InstrId,
    condition: Option<Result<Expression, Mistake>>,
    counted: Rc<Counted>,
}

#[derive(Default)]
pub(super) struct Breakpoints {
    all: RefCell<Vec<Rc<Counted>>>,
    placed: RefCell<FxHashMap<MethodId, Rc<[Placed]>>>,
}

/// The instruction that a breakpoint is on, if it is in this method.
pub(super) fn instruction_of(
    types: &Types,
    breakpoint: &Breakpoint,
    body: &Body,
) -> Option<InstrId> {
    let names = [types.method_name(body.method), definition_name(types, body.method)];
    if !names.contains(&&*breakpoint.method) {
        return None;
    }
    let found =
        body.reachable().find(|(_, at)| (at.start..=at.offset).contains(&breakpoint.il_offset));
    found.map(|(id, _)| id)
}

impl Breakpoints {
    /// One that stays as it was keeps its count.
    pub fn replace(&self, breakpoints: Vec<Breakpoint>) {
        let old = self.all.take();
        let counted = |breakpoint| {
            let kept = old.iter().find(|counted| counted.breakpoint == breakpoint).cloned();
            kept.unwrap_or_else(|| {
                Rc::new(Counted { breakpoint, hits: Cell::new(0), stops: RefCell::default() })
            })
        };
        self.all.replace(breakpoints.into_iter().map(counted).collect());
        self.placed.take();
    }

    pub fn placed_in(&self, types: &Types, scopes: &Scopes, body: &Body) -> Rc<[Placed]> {
        let place = |counted: &Rc<Counted>| {
            let instruction = instruction_of(types, &counted.breakpoint, body)?;
            let read = |text| Expression::condition(types, &scopes.of(types, body), text);
            let condition = counted.breakpoint.condition.as_deref().map(read);
            Some(Placed { instruction, condition, counted: counted.clone() })
        };
        let all = || self.all.borrow().iter().filter_map(place).collect();
        self.placed.borrow_mut().entry(body.method).or_insert_with(all).clone()
    }
}

impl Placed {
    /// Counts a hit by the running program, and says why it stops there, if it does.
    pub fn hit(&self, memory: Memory, call: &Activation) -> Option<Reason> {
        let Counted { breakpoint, hits, stops } = &*self.counted;
        hits.update(|hits| hits + 1);
        let reason = match self.holds(memory, call) {
            Ok(holds) => holds.then_some(Reason::Breakpoint)?,
            Err(mistake) => {
                let text = breakpoint.condition.as_deref().unwrap_or_default();
                Reason::BadCondition(format!("`{text}`: {mistake}"))
            }
        };
        stops.borrow_mut().push(memory.interpreter.steps());
        Some(reason)
    }

    /// Whether it held at this earlier step, which memory shows. Hits are not counted backwards, so
    /// one that needs them held where it stopped the program.
    pub fn held(&self, memory: Memory, call: &Activation, step: u64) -> bool {
        match &self.condition {
            Some(Ok(condition)) if condition.counts_hits => {
                self.counted.stops.borrow().contains(&step)
            }
            _ => self.holds(memory, call) == Ok(true),
        }
    }

    fn holds(&self, memory: Memory, call: &Activation) -> Result<bool, Mistake> {
        match &self.condition {
            None => Ok(true),
            Some(Ok(condition)) => {
                Evaluator { memory, call, hits: self.counted.hits.get() }.holds(condition)
            }
            Some(Err(mistake)) => Err(mistake.clone()),
        }
    }
}
