//! What a system's convention adds to the comments on code that was only observed.

use super::code::Code;
use super::flow::Anchor;
use super::roles::{CallKind, HelperKind, Roles};
use crate::listing::Part;
use crate::listing::comment::SystemNote;
use crate::target::convention::Reg;
use crate::target::{Isa, System};

const PLATFORM_REGISTER: Reg = Reg(18);

pub(super) fn note(code: &Code, roles: &Roles, at: usize) -> Option<SystemNote> {
    let convention = code.platform.convention()?;
    let instruction = code.asm(at);
    if code.platform.system != Some(System::Windows) {
        return None;
    }
    if code.isa() == Isa::Arm64 {
        let is_based = instruction.memory()?.base?.id == PLATFORM_REGISTER;
        return is_based.then_some(SystemNote::ThreadBlock);
    }
    if roles.parts[at] != Part::Prolog {
        return None;
    }
    let shadow = i64::from(convention.shadow_bytes());
    if instruction.is(&["sub"]) && code.step(at).sets(convention.stack_pointer) {
        // The write barriers and the stack probe need none, and a tail call reuses the caller's.
        let needs_it = |(&call, kind): (&usize, &CallKind)| {
            code.asm(call).is_call()
                && !matches!(kind, CallKind::Helper(HelperKind::Barrier { .. }))
                && roles.parts[call] == Part::Body
        };
        let has_room = instruction.immediate()? >= shadow;
        return (has_room && roles.calls.iter().any(needs_it)).then_some(SystemNote::ShadowSpace);
    }
    if roles.homings.contains_key(&at) {
        let slot = code.slot_accessed(at)?;
        // The return address lies under the shadow space.
        let is_there = slot.anchor == Anchor::Entry && (8..8 + shadow).contains(&slot.offset);
        return is_there.then_some(SystemNote::ShadowSlot);
    }
    let register = instruction.registers().next()?.id;
    let stored = code.step(at).store()?.value;
    let is_saving = instruction.is(&["push", "movaps", "vmovaps"])
        && convention.callee_saved.contains(register)
        && code.values().maker(stored).is_none()
        && !code.is_frame_register(register);
    SystemNote::of_saving(register, convention).filter(|_| is_saving)
}
