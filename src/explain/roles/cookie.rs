//! The GS cookie: its slot is the one that is compared just before each call of `FAIL_FAST`.

use super::{Meaning, Roles};
use crate::explain::code::Code;
use crate::listing::Runtime;
use crate::listing::comment::{EpilogStep, ObservedNote, PrologStep};

pub(super) fn recognise(code: &Code, roles: &mut Roles) {
    let mut cookie = None;
    for call in code.all().filter(|&at| code.helper(at) == Some("FAIL_FAST")) {
        let branch = code.preceding(call).take(6).find(|&at| code.asm(at).is(&["je", "beq"]));
        let Some((branch, compare)) = branch.and_then(|it| Some((it, code.flag_setter(it)?)))
        else {
            continue;
        };
        let operands = code.asm(compare).registers();
        let loads: Vec<_> = operands.filter_map(|it| code.setter(compare, it.id)).collect();
        let Some(slot) = loads.iter().chain([&compare]).find_map(|&at| code.slot_accessed(at))
        else {
            continue;
        };
        cookie = Some(slot);
        roles.slot_names.insert(slot, Runtime::StoredGsCookie);
        for &load in loads.iter().filter(|&&at| code.slot_accessed(at).is_none()) {
            roles.step(load, EpilogStep::LoadGsCookie);
        }
        for register in code.asm(compare).registers() {
            let value = code.flow.value(compare, register.id);
            let is_own = code.setter(compare, register.id).and_then(|at| code.slot_accessed(at));
            if is_own.is_none() {
                roles.mean(code, value, Meaning::Thing(Runtime::GsCookie));
            }
        }
        roles.step(compare, EpilogStep::CheckGsCookie);
        roles.step(branch, ObservedNote::GsCookieIntact);
        roles.step(call, EpilogStep::GsCookieFailure);
    }
    let mut prolog = (0..code.flow.prolog_length).rev();
    if let Some(store) = prolog.find(|&at| cookie.is_some() && code.slot_accessed(at) == cookie) {
        roles.step(store, PrologStep::StoreGsCookie);
        let load = code.asm(store).registers().next().and_then(|it| code.setter(store, it.id));
        load.into_iter().for_each(|at| roles.step(at, PrologStep::LoadGsCookie));
    }
}
