//! How a prolog zeroes locals, and how it probes the stack.

use std::ops::Range;

use super::Roles;
use crate::explain::code::Code;
use crate::explain::flow::Done;
use crate::listing::Comment;
use crate::listing::comment::{ObservedNote, PrologStep, ZeroingMethod, ZeroingNote};
use crate::target::Isa;

pub(super) fn recognise_probes(code: &Code, prolog: Range<usize>, roles: &mut Roles) {
    for at in prolog.clone() {
        let step = code.step(at);
        let touches = step.done.iter().any(|it| matches!(it, Done::Touch { .. }));
        let calls_probe = code.helper(at) == Some("STACK_PROBE");
        if touches || calls_probe || code.asm(at).is(&["test"]) && !step.loads.is_empty() {
            roles.step(at, PrologStep::Probe);
        }
        let Some(limit) = code.preceding(at).next().filter(|_| calls_probe) else { continue };
        let Some(address) = code.asm(limit).memory() else { continue };
        let bytes = address.displacement.unsigned_abs() as u32;
        roles.step(limit, PrologStep::ProbeLimit { bytes });
        if prolog.contains(&(at + 1)) && code.step(at + 1).sets(code.platform.stack_pointer()) {
            roles.step(at + 1, PrologStep::Allocate { bytes, locals: 0, outgoing: 0 });
        }
    }
}

pub(super) fn recognise(code: &Code, prolog: Range<usize>, roles: &mut Roles) {
    let stores: Vec<_> = prolog.clone().filter(|&at| zeroed_bytes(code, at) > 0).collect();
    let back_edge = prolog.clone().rfind(|&at| code.asm(at).is_branch());
    let back_edge = back_edge.filter(|&at| stores.first().is_some_and(|&first| first < at));
    if let Some(branch) = back_edge {
        recognise_loop(code, branch, roles);
    }
    for &at in &stores {
        roles.step(at, ZeroingNote::Store { locals: Vec::new(), bytes: zeroed_bytes(code, at) });
        let base = code.asm(at).memory().and_then(|it| it.base);
        let base = base.filter(|it| !code.is_frame_register(it.id));
        if let Some(setup) = base.and_then(|it| code.values().maker(code.flow.value(at, it.id))) {
            roles.step(setup, ObservedNote::ZeroingSetup);
        }
    }
    for at in prolog {
        let Some((register, zero)) = code.step(at).set() else { continue };
        if code.values().constant(zero) != Some(0) || code.values().maker(zero) != Some(at) {
            continue;
        }
        let stores_it = |&store: &usize| {
            code.step(store).stores().any(|it| code.values().maker(it.value) == Some(at))
        };
        let own: Vec<_> = stores.iter().copied().filter(stores_it).collect();
        let method = if register.id.is_vector() {
            ZeroingMethod::VectorStores
        } else {
            ZeroingMethod::IntegerStores
        };
        let step: Comment = match own.first() {
            None => ObservedNote::ZeroRegister { register: register.name }.into(),
            Some(&first) if back_edge.is_some_and(|it| first < it) => {
                ObservedNote::ZeroingSetup.into()
            }
            Some(_) => {
                let bytes = covered(code, &own);
                ZeroingNote::Frame { locals: Vec::new(), bytes, reason: None, method }.into()
            }
        };
        roles.step(at, step);
    }
}

fn recognise_loop(code: &Code, branch: usize, roles: &mut Roles) {
    roles.step(branch, ZeroingNote::LoopTest);
    roles.step(branch - 1, ZeroingNote::LoopStep);
    let counter = code.asm(branch - 1).register(0).and_then(|it| code.setter(branch - 1, it.id));
    let Some(start) = counter else { return };
    match code.asm(start).immediate().filter(|_| code.isa() != Isa::Arm64) {
        Some(bytes) => {
            roles.step(start, ZeroingNote::LoopStart { bytes: bytes.unsigned_abs() as u32 })
        }
        None => roles.step(start, ObservedNote::ZeroingSetup),
    }
}

/// None, unless all that it stores is zero.
fn zeroed_bytes(code: &Code, at: usize) -> u32 {
    let values = code.values();
    let step = code.step(at);
    if step.stores().any(|it| values.constant(it.value) != Some(0)) {
        return 0;
    }
    step.stores().map(|it| u32::from(values[it.value].bytes)).sum()
}

/// How many bytes the stores cover. The last of a run may overlap the one before.
fn covered(code: &Code, stores: &[usize]) -> u32 {
    let extent = |&at: &usize| Some((code.slot_accessed(at)?.offset, zeroed_bytes(code, at)));
    let mut extents: Vec<_> = stores.iter().filter_map(extent).collect();
    extents.sort_unstable();
    let mut total = 0;
    let mut reached = i64::MIN;
    for (start, size) in extents {
        let end = start.saturating_add(size.into());
        total += end.saturating_sub(start.max(reached)).max(0);
        reached = reached.max(end);
    }
    total as u32
}
