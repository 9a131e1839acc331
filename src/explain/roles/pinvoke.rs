//! The inlined P/Invoke sequence.
//!
//! The Thread's offsets differ between versions, so its fields are told by what is stored in them.
//! The InlinedCallFrame's are too, but for `m_Next` and `m_Datum`, which in every version are the
//! two words after the address that `INIT_PINVOKE_FRAME` is given.

use super::{CallKind, Meaning, Roles};
use crate::explain::code::Code;
use crate::explain::flow::{Kind, Slot, ValueId};
use crate::listing::comment::PInvokeStep;
use crate::listing::{Runtime, Term};
use crate::target::Isa;

/// The InlinedCallFrame ends within this many words of its address.
const FRAME_WORDS: i64 = 8;

pub(super) fn recognise(code: &Code, roles: &mut Roles) {
    let inits: Vec<_> =
        code.all().filter(|&at| code.helper(at) == Some("INIT_PINVOKE_FRAME")).collect();
    for at in code.all().filter(|&at| stores_byte(code, at, 1)) {
        if is_to_thread(code, at) || !inits.is_empty() && is_before_trap(code, at) {
            recognise_transition(code, at, roles);
        }
    }
    for &init in inits.iter().take(4) {
        roles.step(init, PInvokeStep::InitFrame);
        let frame_address = |at: usize| {
            let (register, value) = code.step(at).set()?;
            let first = code.platform.integer_arguments().first();
            let is_argument = code.isa() == Isa::X86 || first.is_none_or(|&it| it == register.id);
            Some((at, code.values().slot(value).filter(|_| is_argument)?))
        };
        if let Some((at, frame)) = code.preceding(init).find_map(frame_address) {
            roles.step(at, PInvokeStep::FrameAddress);
            roles.slot_names.insert(frame, Runtime::CallFrame);
            (init + 1..code.instructions.len())
                .for_each(|at| recognise_access(code, at, frame, roles));
        }
    }
    for at in code.all().filter(|&at| !inits.is_empty() && code.is_move(at)) {
        let step = code.step(at);
        let moved = step.store().map(|it| it.value).or(step.set().map(|(_, value)| value));
        if let Some(thread) = moved.filter(|&it| code.flow.is_thread(it)) {
            roles.step(
                at,
                if step.loads.is_empty() {
                    PInvokeStep::KeepThread
                } else {
                    PInvokeStep::LoadThread
                },
            );
            roles.mean(code, thread, Meaning::Thing(Runtime::Thread));
        }
    }
}

fn stores_byte(code: &Code, at: usize, byte: u64) -> bool {
    let values = code.values();
    code.step(at)
        .store()
        .is_some_and(|it| values[it.value].bytes == 1 && values.constant(it.value) == Some(byte))
}

/// The pointer and the offset that an instruction stores to.
fn stored_to(code: &Code, at: usize) -> Option<(ValueId, i64)> {
    Some(code.values().displaced(code.step(at).store()?.address))
}

fn is_to_thread(code: &Code, at: usize) -> bool {
    stored_to(code, at).is_some_and(|(base, _)| code.flow.is_thread(base))
}

/// Where the Thread could not be followed: a branch over `STOP_FOR_GC` comes next.
fn is_before_trap(code: &Code, at: usize) -> bool {
    let branch = code.run_from(at + 1).take(6).find(|&it| code.asm(it).is_branch());
    let call = branch.and_then(|branch| code.first_call_from(branch + 1));
    call.is_some_and(|it| code.helper(it) == Some("STOP_FOR_GC"))
}

fn field(owner: Runtime, name: &str) -> Term {
    Term::Runtime(owner).member(name)
}

/// From the store that ends preemptive mode: back to the one that began it, on to the trap.
fn recognise_transition(code: &Code, cooperative: usize, roles: &mut Roles) {
    let mode = field(Runtime::Thread, "m_fPreemptiveGCDisabled");
    roles.step(cooperative, PInvokeStep::Cooperative);
    roles.places.insert(cooperative, mode.clone());
    let offset = |at: usize| stored_to(code, at).map(|(_, offset)| offset);
    let unbroken = (0..cooperative).rev().take_while(|&at| !code.instructions[at + 1].follows_gap);
    let mut earlier = unbroken.take(32);
    if let Some(call) = earlier.find(|&at| code.asm(at).is_call()) {
        roles.calls.insert(call, CallKind::Native);
        let mut since_call = earlier.take_while(|&at| !code.asm(at).is_call());
        if let Some(at) =
            since_call.find(|&at| stores_byte(code, at, 0) && offset(at) == offset(cooperative))
        {
            roles.step(at, PInvokeStep::Preemptive);
            roles.places.insert(at, mode);
        }
    }
    let Some(branch) = code.run_from(cooperative + 1).find(|&it| code.asm(it).is_branch()) else {
        return;
    };
    let reads_global =
        |&at: &usize| !code.step(at).loads.is_empty() && code.slot_accessed(at).is_none();
    if let Some(test) = (cooperative + 1..branch).rfind(reads_global) {
        roles.step(test, PInvokeStep::TrapCheck);
        roles.places.insert(test, Term::Runtime(Runtime::TrapFlag));
        roles.mean(code, code.step(test).loads[0].value, Meaning::Thing(Runtime::TrapFlag));
    }
    if code.asm(branch).is(&["je", "beq", "cbz"]) {
        roles.step(branch, PInvokeStep::SkipTrap);
        code.first_call_from(branch + 1)
            .into_iter()
            .for_each(|at| roles.step(at, PInvokeStep::StopForGc));
    }
}

fn recognise_access(code: &Code, at: usize, frame: Slot, roles: &mut Roles) {
    let values = code.values();
    let Some(access) = code.step(at).access().filter(|_| code.is_move(at)) else { return };
    let field_at = |address: ValueId| {
        let offset = values.slot(address)?.above(frame)?;
        (0..FRAME_WORDS * code.word()).contains(&offset).then(|| offset / code.word())
    };
    let in_frame = |name| field(Runtime::CallFrame, name);
    if code.step(at).store().is_none() {
        if field_at(access.address) == Some(1) {
            roles.step(at, PInvokeStep::LoadNext);
            roles.places.insert(at, in_frame("m_Next"));
            roles.mean(code, access.value, Meaning::Thing(Runtime::NextFrame));
        }
        return;
    }
    let source = code.asm(at).registers().next().map(|it| it.id);
    let setter =
        source.filter(|&it| !code.is_frame_register(it)).and_then(|it| code.setter(at, it));
    // What the register was copied from, if it is not itself the stack or the frame pointer.
    let copied = setter.map_or(source, |it| code.asm(it).register(1).map(|it| it.id));
    let stored = &values[values.origin(access.value)].kind;
    let (step, preparation, place) = match field_at(access.address) {
        Some(2) => {
            let call = code.first_call_from(at + 1);
            let method = call.and_then(|it| code.method(it)).map(|it| it.full.clone());
            // For calli, x86 keeps the size of the arguments here.
            if method.is_none() && code.isa() == Isa::X86 {
                return;
            }
            let load = matches!(stored, Kind::Constant(_))
                .then(|| PInvokeStep::LoadDatum { method: method.clone() });
            (PInvokeStep::Datum { method }, load, in_frame("m_Datum"))
        }
        Some(3..) if copied == Some(code.platform.stack_pointer()) => (
            PInvokeStep::CallSiteSp,
            Some(PInvokeStep::LoadStackPointer),
            in_frame("m_pCallSiteSP"),
        ),
        Some(3..) if copied.is_some() && copied == code.flow.frame_pointer => (
            PInvokeStep::CalleeSavedFp,
            Some(PInvokeStep::LoadFramePointer),
            in_frame("m_pCalleeSavedFP"),
        ),
        Some(3..) if matches!(stored, Kind::Label(_)) => (
            PInvokeStep::ReturnAddress,
            Some(PInvokeStep::LoadReturnAddress),
            in_frame("m_pCallerReturnAddress"),
        ),
        _ if values.slot(access.address).is_some() => return,
        _ if field_at(access.value) == Some(0) => (
            PInvokeStep::LinkFrame,
            Some(PInvokeStep::FrameAddress),
            field(Runtime::Thread, "m_pFrame"),
        ),
        _ if matches!(*stored, Kind::Load { address, .. } if field_at(address) == Some(1)) => {
            (PInvokeStep::UnlinkFrame, None, field(Runtime::Thread, "m_pFrame"))
        }
        _ => return,
    };
    roles.step(at, step);
    roles.places.insert(at, place);
    let thing = match &preparation {
        Some(PInvokeStep::LoadStackPointer) => Some(Runtime::StackPointer),
        Some(PInvokeStep::LoadFramePointer) => Some(Runtime::FramePointer),
        Some(PInvokeStep::LoadDatum { .. }) => Some(Runtime::MethodDesc("the callee".into())),
        _ => None,
    };
    if let Some(thing) = thing {
        roles.things.extend(setter.into_iter().chain([at]).map(|it| (it, thing.clone())));
    }
    if let Some((setter, step)) = setter.zip(preparation) {
        roles.step(setter, step);
    }
}
