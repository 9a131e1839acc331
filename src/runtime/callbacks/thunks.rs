//! C functions that differ only in their addresses. They are part of jitview's own code, so the
//! interpreter needs no executable memory.

use crate::runtime::Address;
use crate::target::convention::Reg;

const IS_SUPPORTED: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
pub(super) const COUNT: usize = if IS_SUPPORTED { 4096 } else { 0 };
const SIZE: usize = 8;

/// The low registers by number, among which are all that a C call uses.
#[repr(C)]
pub(super) struct Registers {
    integers: [u64; 10],
    vectors: [[u64; 2]; 8],
}

impl Registers {
    pub fn slot(&mut self, register: Reg) -> Address {
        let number = usize::from(register.number());
        if register.is_vector() {
            Address::of(&mut self.vectors[number])
        } else {
            Address::of(&mut self.integers[number])
        }
    }
}

pub(super) fn address(number: usize) -> Option<usize> {
    (0..COUNT).contains(&number).then(|| thunks as *const () as usize + number * SIZE)
}

/// Of the thunk that holds this address.
pub(super) fn number(address: usize) -> usize {
    (address - thunks as *const () as usize) / SIZE
}

/// Each calls the common part, which so learns its address. That fills in a [`Registers`] on the
/// stack, calls [`super::on_call`], and loads the results from there.
#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
unsafe extern "C" fn thunks() {
    std::arch::naked_asm!(
        ".rept {count}", "call 2f", "ret", "int3", "int3", ".endr",
        "2:",
        // Above the registers lie two return addresses, so the stack is aligned.
        "sub rsp, {size}",
        "mov [rsp + 8*1], rcx", "mov [rsp + 8*2], rdx", "mov [rsp + 8*6], rsi",
        "mov [rsp + 8*7], rdi", "mov [rsp + 8*8], r8", "mov [rsp + 8*9], r9",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7", "movups [rsp + {vectors} + 16*\\n], xmm\\n", ".endr",
        ".if {is_windows}",
        "mov rcx, [rsp + {size}]", "mov rdx, rsp", "lea r8, [rsp + {size} + 16]",
        "sub rsp, 32", "call {on_call}", "add rsp, 32",
        ".else",
        "mov rdi, [rsp + {size}]", "mov rsi, rsp", "lea rdx, [rsp + {size} + 16]",
        "call {on_call}",
        ".endif",
        "mov rax, [rsp]", "mov rdx, [rsp + 8*2]",
        "movups xmm0, [rsp + {vectors}]", "movups xmm1, [rsp + {vectors} + 16]",
        "add rsp, {size}",
        "ret",
        is_windows = const cfg!(windows) as u8,
        count = const COUNT,
        size = const size_of::<Registers>(),
        vectors = const std::mem::offset_of!(Registers, vectors),
        on_call = sym super::on_call,
    );
}

/// Each puts its address in x16 and goes to the common part. That fills in a [`Registers`] on the
/// stack, calls [`super::on_call`], and loads the results from there.
#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
unsafe extern "C" fn thunks() {
    std::arch::naked_asm!(
        ".rept {count}", "adr x16, #0", "b 2f", ".endr",
        "2:",
        "stp x29, x30, [sp, #-16]!",
        "mov x29, sp",
        "sub sp, sp, #{size}",
        "stp x0, x1, [sp]", "stp x2, x3, [sp, #16]", "stp x4, x5, [sp, #32]",
        "stp x6, x7, [sp, #48]", "str x8, [sp, #64]",
        "add x9, sp, #{vectors}",
        "stp q0, q1, [x9]", "stp q2, q3, [x9, #32]", "stp q4, q5, [x9, #64]", "stp q6, q7, [x9, #96]",
        "mov x0, x16",
        "mov x1, sp",
        "add x2, x29, #16",
        "bl {on_call}",
        "ldp x0, x1, [sp]",
        "add x9, sp, #{vectors}",
        "ldp q0, q1, [x9]", "ldp q2, q3, [x9, #32]",
        "mov sp, x29",
        "ldp x29, x30, [sp], #16",
        "ret",
        count = const COUNT,
        size = const size_of::<Registers>(),
        vectors = const std::mem::offset_of!(Registers, vectors),
        on_call = sym super::on_call,
    );
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn thunks() {}
