//! The instructions of each stub. None holds an address, so they run anywhere.

use std::mem::offset_of;

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::relocations::Relocation;
use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler, dynasm};

use super::{FixupData, InterfaceCell, Shape, StubData};
use crate::listing::Target;
use crate::target::convention::{Convention, x64};

fn assemble<R: Relocation>(write: impl FnOnce(&mut VecAssembler<R>)) -> Vec<u8> {
    let mut code = VecAssembler::new(0);
    write(&mut code);
    code.finalize().expect("a stub's labels are all in reach")
}

pub(super) fn precode(shape: Shape, target: Target, page_size: isize) -> Vec<u8> {
    let slot = |offset: usize| page_size + offset as isize;
    let [secret_param, stub_target] =
        [offset_of!(StubData, secret_param), offset_of!(StubData, target)].map(slot);
    let fixup_target = slot(offset_of!(FixupData, target));
    let [method_desc, thunk] =
        [offset_of!(FixupData, method_desc), offset_of!(FixupData, fixup_thunk)].map(slot);
    match (target, shape) {
        (Target::X64, Shape::Fixup) => assemble::<X64Relocation>(|code| {
            dynasm!(code; .arch x64; ->start:
                ; jmp QWORD [->start + fixup_target]
                ; mov r10, [->start + method_desc]
                ; jmp QWORD [->start + thunk]
            )
        }),
        (Target::X64, Shape::Stub) => assemble::<X64Relocation>(|code| {
            dynasm!(code; .arch x64; ->start:
                ; mov r10, [->start + secret_param]
                ; jmp QWORD [->start + stub_target]
            )
        }),
        (Target::Arm64, Shape::Fixup) => assemble::<Aarch64Relocation>(|code| {
            dynasm!(code; .arch aarch64; ->start:
                ; ldr x11, ->start + fixup_target
                ; br x11
                ; ldr x12, ->start + method_desc
                ; ldr x11, ->start + thunk
                ; br x11
            )
        }),
        (Target::Arm64, Shape::Stub) => assemble::<Aarch64Relocation>(|code| {
            dynasm!(code; .arch aarch64; ->start:
                ; ldr x10, ->start + stub_target
                ; ldr x12, ->start + secret_param
                ; br x10
            )
        }),
    }
}

/// The worker behind every ThisPtrRetBufPrecode. Only x64 has one.
pub(crate) fn swap_worker(convention: &Convention) -> Vec<u8> {
    let [first, second] = [0, 1].map(|position| convention.integer_arguments[position].0);
    #[allow(clippy::useless_conversion, reason = "dynasm converts each register number")]
    assemble::<X64Relocation>(|code| {
        dynasm!(code; .arch x64
            ; mov r10, [r10]
            ; mov r11, Rq(second)
            ; mov Rq(second), Rq(first)
            ; mov Rq(first), r11
            ; jmp r10
        )
    })
}

/// The dispatcher of an [`InterfaceCell`] that has seen one class.
pub(crate) fn dispatch_stub(target: Target, convention: &Convention) -> Vec<u8> {
    const TABLE: usize = offset_of!(InterfaceCell, method_table);
    const TARGET: usize = offset_of!(InterfaceCell, target);
    const RESOLVER: usize = offset_of!(InterfaceCell, resolver);
    match target {
        Target::X64 => assemble::<X64Relocation>(|code| {
            // dynasm would give a base that it does not know a longer encoding.
            if convention.integer_arguments[0] == x64::RCX {
                dynasm!(code; .arch x64; mov rax, [rcx]);
            } else {
                dynasm!(code; .arch x64; mov rax, [rdi]);
            }
            dynasm!(code; .arch x64
                ; cmp rax, [BYTE r11 + TABLE as i8]
                ; jne BYTE >other
                ; jmp QWORD [BYTE r11 + TARGET as i8]
                ; other:
                ; jmp QWORD [BYTE r11 + RESOLVER as i8]
            )
        }),
        Target::Arm64 => assemble::<Aarch64Relocation>(|code| {
            const _: () = assert!(TARGET == TABLE + 8);
            dynasm!(code; .arch aarch64
                ; ldr x13, [x0]
                ; ldp x12, x9, [x11, TABLE as i32]
                ; cmp x13, x12
                ; b.ne >other
                ; br x9
                ; other:
                ; ldr x9, [x11, RESOLVER as u32]
                ; br x9
            )
        }),
    }
}
