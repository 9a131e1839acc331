//! References that are held outside the program's variables: `GCHandle`s, and the runtime's own.

use std::cell::RefCell;

use super::Object;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strength {
    Strong,
    /// Keeps nothing alive, and becomes null when its object is collected.
    Weak,
}

/// Each is known by its number, which is never zero. A number that is none stands for null.
#[derive(Default)]
pub(super) struct Handles {
    slots: RefCell<Vec<Option<Slot>>>,
    free: RefCell<Vec<usize>>,
}

struct Slot {
    target: Option<Object>,
    strength: Strength,
}

impl Handles {
    pub fn create(&self, target: Option<Object>, strength: Strength) -> usize {
        let mut slots = self.slots.borrow_mut();
        let index = self.free.borrow_mut().pop().unwrap_or_else(|| {
            slots.push(None);
            slots.len() - 1
        });
        slots[index] = Some(Slot { target, strength });
        index + 1
    }

    pub fn strong_targets(&self) -> Vec<Object> {
        let slots = self.slots.borrow();
        let strong = slots.iter().flatten().filter(|slot| slot.strength == Strength::Strong);
        strong.filter_map(|slot| slot.target).collect()
    }

    pub fn get(&self, number: usize) -> Option<Object> {
        self.slots.borrow().get(number.wrapping_sub(1))?.as_ref()?.target
    }

    pub fn set(&self, number: usize, target: Option<Object>) {
        if let Some(Some(slot)) = self.slots.borrow_mut().get_mut(number.wrapping_sub(1)) {
            slot.target = target;
        }
    }

    pub fn destroy(&self, number: usize) {
        let index = number.wrapping_sub(1);
        if self.slots.borrow_mut().get_mut(index).and_then(Option::take).is_some() {
            self.free.borrow_mut().push(index);
        }
    }

    /// After a collection, which only a weak handle's object can have failed to survive.
    pub fn clear_dead(&self, is_dead: impl Fn(Object) -> bool) {
        for slot in self.slots.borrow_mut().iter_mut().flatten() {
            slot.target = slot.target.filter(|&target| !is_dead(target));
        }
    }
}
