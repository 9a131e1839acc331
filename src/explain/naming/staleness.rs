//! Whether memory still holds what was read from it.

use smallvec::SmallVec;

use super::Namer;
use crate::asm::Op;
use crate::explain::flow::{Access, Done, Kind, ValueId};
use crate::explain::roles::HelperKind;

/// How many writes are looked at. Past that, anything may have changed.
const PATIENCE: usize = 24;

/// An address, as far as it tells one place from another.
#[derive(PartialEq)]
enum Shape {
    Fixed(u64),
    Offset(ValueId, i64),
    Indexed,
}

impl Namer<'_> {
    /// Whether a write since `since`, on some path to here, may have been to these bytes.
    pub(super) fn may_have_changed(&self, read: Access, since: ValueId) -> bool {
        let values = self.values();
        let mut pending = SmallVec::<[ValueId; 8]>::from_slice(&[self
            .study
            .code
            .flow
            .memory(self.memory_at.get())]);
        let mut seen = SmallVec::<[ValueId; PATIENCE]>::new();
        while let Some(memory) = pending.pop() {
            // Values are numbered in the order of the blocks, so a lower one is before the read.
            if memory <= since || seen.contains(&memory) {
                continue;
            }
            seen.push(memory);
            match values[memory].kind {
                _ if seen.len() > PATIENCE => return true,
                Kind::Write { previous }
                    if !values.maker(memory).is_none_or(|at| self.may_write(at, read)) =>
                {
                    pending.push(previous);
                }
                Kind::Join(_) => {
                    pending.extend(values.inputs(memory).iter().map(|&(_, input)| input))
                }
                _ => return true,
            }
        }
        false
    }

    /// The place that the last few writes left a value in, if it is still there.
    pub(super) fn lately_stored(&self, value: ValueId) -> Option<Access> {
        let values = self.values();
        let bytes = values[value].bytes;
        let mut memory = self.study.code.flow.memory(self.memory_at.get());
        for _ in 0..6 {
            let Kind::Write { previous } = values[memory].kind else { return None };
            let mut stores = self.study.code.step(values.maker(memory)?).stores();
            let is_it = |it: &Access| {
                values[it.value].bytes == bytes
                    && values.root(it.value, bytes) == values.root(value, bytes)
            };
            if let Some(store) = stores.find(is_it) {
                return Some(store).filter(|&it| !self.may_have_changed(it, memory));
            }
            memory = previous;
        }
        None
    }

    fn may_write(&self, at: usize, read: Access) -> bool {
        use HelperKind::*;
        let step = self.study.code.step(at);
        let is_opaque = match self.study.roles.helper(at) {
            Some(Copy | Zero | Fill | ArrayStore | Patchpoint | Other) => true,
            Some(Statics { runs_constructor, .. }) => {
                runs_constructor && matches!(self.shape(read.address), Shape::Fixed(_))
            }
            Some(_) => false,
            None => self.study.code.asm(at).is_call(),
        };
        let is_block = |done: &Done| matches!(done, Done::Copy { .. } | Done::Fill { .. });
        is_opaque
            || step.done.iter().any(is_block)
            || step.stores().any(|store| self.may_overlap(store, read))
    }

    /// The fields of two objects overlap only at the same offset, and a field is no element. A bare
    /// pointer may point at anything.
    fn may_overlap(&self, store: Access, read: Access) -> bool {
        let values = self.values();
        let meet = |a: i64, b: i64| {
            a < b.saturating_add(values[read.value].bytes.into())
                && b < a.saturating_add(values[store.value].bytes.into())
        };
        let is_new = |object| {
            let helper = values.maker(object).and_then(|at| self.study.roles.helper(at));
            matches!(helper, Some(HelperKind::NewObject | HelperKind::NewArray))
        };
        match (self.shape(store.address), self.shape(read.address)) {
            _ if values.slot(store.address).is_some() => false,
            (Shape::Fixed(a), Shape::Fixed(b)) => meet(a as i64, b as i64),
            (Shape::Offset(to, a), Shape::Offset(from, b)) if to == from => meet(a, b),
            (Shape::Offset(to, _), Shape::Offset(from, _)) if is_new(to) && from < to => false,
            (Shape::Offset(_, 0), _)
            | (_, Shape::Offset(_, 0))
            | (Shape::Indexed, Shape::Indexed) => true,
            (Shape::Offset(to, a), Shape::Offset(from, b)) => {
                meet(a, b) || self.is_interior(to) || self.is_interior(from)
            }
            (Shape::Indexed, Shape::Offset(base, _)) | (Shape::Offset(base, _), Shape::Indexed) => {
                !self.is_class_instance(base)
            }
            (Shape::Fixed(_), _) | (_, Shape::Fixed(_)) => false,
        }
    }

    fn shape(&self, address: ValueId) -> Shape {
        let values = self.values();
        let (base, offset) = values.fully_displaced(address);
        match (values.constant(base), values.operation(base)) {
            (Some(fixed), _) => Shape::Fixed(fixed.wrapping_add_signed(offset)),
            (_, Some((Op::Add, _))) => Shape::Indexed,
            _ => Shape::Offset(base, offset),
        }
    }

    /// Whether it is known to point into the middle of something.
    fn is_interior(&self, pointer: ValueId) -> bool {
        let ty = self.study.type_of(pointer).zip(self.types());
        ty.is_some_and(|(ty, types)| types.storage(ty) != crate::types::Storage::Ref)
    }

    fn is_class_instance(&self, object: ValueId) -> bool {
        let ty = self.study.type_of(object).zip(self.types());
        ty.is_some_and(|(ty, types)| {
            types.storage(ty) == crate::types::Storage::Ref && types.element(ty).is_none()
        })
    }
}
