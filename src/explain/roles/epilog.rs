//! Epilogs, read backwards from each return and tail call.

use super::{CallKind, Roles};
use crate::asm::Control;
use crate::explain::code::Code;
use crate::explain::flow::Kind;
use crate::listing::comment::{CallNote, EpilogStep, Funclet, HandlerNote, ObservedNote};
use crate::listing::{Comment, Part, Scalar, Stage};
use crate::target::Isa;
use crate::target::convention::{Reg, x64};

pub(super) fn recognise(code: &Code, roles: &mut Roles) {
    for at in code.all() {
        let it = code.asm(at);
        match it.control() {
            Control::Return => recognise_exit(code, at, roles),
            Control::Jump if it.label().is_none() && code.instructions[at].targets.is_empty() => {
                recognise_exit(code, at, roles);
            }
            Control::Trap if code.preceding(at).next().is_some_and(|it| code.asm(it).is_call()) => {
                roles.step(at, CallNote::Unreachable);
            }
            _ => {}
        }
    }
}

fn recognise_exit(code: &Code, exit: usize, roles: &mut Roles) {
    let it = code.asm(exit);
    let funclet = roles.funclet_of(exit);
    let step_at = |at| Some((at, step(code, at, funclet.is_some())?));
    let steps: Vec<_> = code.preceding(exit).map_while(step_at).collect();
    let start = steps.last().map_or(exit, |&(first, _)| first);
    if it.is_jump() {
        let is_marked = it.is(&["tail.jmp", "rex.jmp", "br_tail", "b_tail"]);
        if !is_marked && steps.is_empty() && code.step(exit).callee.is_none() {
            return;
        }
        // How it finds its callee is worked out with the other calls.
        roles.calls.insert(exit, CallKind::Direct);
    } else if let Some(funclet) = funclet {
        // Only a catch returns an address.
        let result = code.flow.origin(exit, Reg(0));
        if let Kind::Label(_) = code.values()[result].kind {
            roles.funclets[funclet].1 = Funclet::Catch(None);
            code.values()
                .maker(result)
                .into_iter()
                .for_each(|at| roles.step(at, HandlerNote::ResumeAddress));
        }
        roles.step(exit, HandlerNote::Return(roles.funclets[funclet].1.clone()));
    } else {
        roles
            .step(exit, EpilogStep::Return { result: result_register(code).into_iter().collect() });
    }
    roles.parts[start..=exit].fill(Part::Epilog);
    steps.into_iter().for_each(|(at, step)| roles.step(at, step));
}

fn step(code: &Code, at: usize, in_funclet: bool) -> Option<Comment> {
    let it = code.asm(at);
    if it.is(&["vzeroupper"]) {
        return Some(ObservedNote::ClearUpperVectorsOnExit.into());
    }
    let register = it.register(0)?.id;
    let is_frame = Some(register) == code.flow.frame_pointer;
    let is_stack = register == code.platform.stack_pointer();
    let is_saved = code.platform.may_be_callee_saved().contains(register);
    let base = it.memory().and_then(|memory| memory.base).map(|base| base.id);
    let restores =
        || EpilogStep::RestoreRegisters { registers: it.registers().map(|it| it.name).collect() };
    let step = match it.mnemonic.as_str() {
        "pop" if is_frame => EpilogStep::RestoreFramePointer,
        "pop" if code.isa() == Isa::X86 && register == x64::RCX => EpilogStep::Free { bytes: 4 },
        "pop" if is_saved => restores(),
        "ldp" if is_frame => {
            EpilogStep::RestoreFrameRecord { frees: it.immediate().map_or(0, |it| it as u32) }
        }
        "ldp" | "ldr" if is_saved && base == Some(code.platform.stack_pointer()) => restores(),
        // Windows restores its vector registers first, in a group that holds only the epilog.
        "movaps" | "vmovaps" if is_saved && code.slot_accessed(at).is_some() => restores(),
        "add" if is_stack => {
            let bytes = it.immediate()?.try_into().ok()?;
            // On ARM64 the method's own frame is freed first, in a step of its own.
            let is_last = code.run_from(at + 1).all(|it| !code.asm(it).is(&["add", "ldp"]));
            if code.is_at(Stage::Osr) && !in_funclet && is_last {
                return Some(ObservedNote::OsrExit { bytes }.into());
            }
            EpilogStep::Free { bytes }
        }
        _ if is_stack
            && base.or(it.register(1).map(|it| it.id)) == Some(code.flow.frame_pointer?) =>
        {
            return Some(ObservedNote::FreeFromFramePointer.into());
        }
        _ => return None,
    };
    Some(step.into())
}

fn result_register(code: &Code) -> Option<&'static str> {
    let [int, long, pointer, float, double] = match code.isa() {
        Isa::X64 => ["eax", "rax", "rax", "xmm0", "xmm0"],
        Isa::X86 => ["eax", "edx:eax", "eax", "st(0)", "st(0)"],
        Isa::Arm64 => ["w0", "x0", "x0", "s0", "d0"],
    };
    match code.listing.method.as_ref()?.result? {
        Scalar::Void => None,
        Scalar::Int => Some(int),
        Scalar::Long => Some(long),
        Scalar::Pointer => Some(pointer),
        Scalar::Float => Some(float),
        Scalar::Double => Some(double),
    }
}
