//! The values whose change stops the program.
//!
//! A watch is on memory, so it follows an object's field into any method, and ends with the frame or
//! the object. The interpreter calls attention at a store through a pointer. A store to a variable
//! by name has no such test, so the instruction after each is reported.

use std::cell::RefCell;

use super::Reason;
use super::memory::{Memory, Place};
use super::spelling::Speller;
use crate::il::{Body, InstrId, Op, Var};
use crate::types::MethodId;

struct Watch {
    name: String,
    place: Place,
    /// The variable that it is, or is part of.
    variable: Option<(MethodId, Var)>,
    bytes: Option<Vec<u8>>,
    text: String,
}

#[derive(Default)]
pub(super) struct Watches(RefCell<Vec<Watch>>);

fn read(memory: Memory, place: Place) -> Option<Vec<u8>> {
    memory.bytes(&place.bytes(memory.types()))
}

fn spell(memory: Memory, place: Place) -> String {
    Speller { memory, is_hex: false }.line(place)
}

impl Watches {
    pub fn contains(&self, place: Place) -> bool {
        self.0.borrow().iter().any(|watch| watch.place == place)
    }

    /// Says whether it is watched now.
    pub fn toggle(
        &self,
        memory: Memory,
        name: String,
        place: Place,
        variable: Option<(MethodId, Var)>,
    ) -> bool {
        let (is_new, mut watches) = (!self.contains(place), self.0.borrow_mut());
        if is_new {
            let (bytes, text) = (read(memory, place), spell(memory, place));
            watches.push(Watch { name, place, variable, bytes, text });
        } else {
            watches.retain(|watch| watch.place != place);
        }
        memory.interpreter.watch(watches.iter().map(|it| it.place.bytes(memory.types())).collect());
        is_new
    }

    pub fn stops_in(&self, body: &Body) -> Vec<InstrId> {
        let watches = self.0.borrow();
        let is_watched =
            |var| watches.iter().any(|watch| watch.variable == Some((body.method, var)));
        let stores =
            body.reachable().filter(|(_, at)| matches!(at.op, Op::Store(var) if is_watched(var)));
        stores.map(|(id, _)| id.next()).collect()
    }

    /// Takes note of the values as they are now, and says which have changed.
    pub fn check(&self, memory: Memory) -> Option<Reason> {
        if self.0.borrow().is_empty() {
            return None;
        }
        let (mut watches, mut changes) = (self.0.borrow_mut(), Vec::new());
        watches.retain(|watch| memory.interpreter.is_watching(&watch.place.bytes(memory.types())));
        for watch in watches.iter_mut() {
            let bytes = read(memory, watch.place);
            if bytes != watch.bytes {
                let text = spell(memory, watch.place);
                changes.push(format!("{} was {}, and is {text}", watch.name, watch.text));
                (watch.bytes, watch.text) = (bytes, text);
            }
        }
        (!changes.is_empty()).then(|| Reason::Changed(changes.join("; ")))
    }
}
