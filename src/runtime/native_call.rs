//! Calling a C function whose signature is known only at run time.

use std::io::Write;

use super::{Address, Fault, Runtime, Thrown};
use crate::target::convention::{CallLayout, Convention, Location, Reg, Returning};
use crate::types::{Signature, Types};

/// The low registers by number, among which are all that a C call uses.
#[derive(Default)]
#[repr(C)]
struct Registers {
    integers: [u64; 10],
    vectors: [u64; 8],
}

impl Registers {
    fn slot(&mut self, reg: Reg) -> Address {
        let bank = if reg.is_vector() { &mut self.vectors[..] } else { &mut self.integers[..] };
        Address::of(&mut bank[usize::from(reg.number())])
    }

    /// On Windows x64 a variadic function looks for a float in its position's integer register.
    fn repeat_floats_as_integers(&mut self, layout: &CallLayout) {
        let convention = Convention::host();
        for passing in &layout.arguments {
            if let Location::Registers(pieces) = &passing.location
                && let Some(slot) = convention.shadow_slot(pieces[0].reg)
                && pieces[0].reg.is_vector()
            {
                let integer = convention.integer_arguments[slot as usize / 8];
                self.integers[usize::from(integer.number())] = self.vectors[slot as usize / 8];
            }
        }
    }
}

/// Where the host's C convention wants each argument of one signature.
pub(crate) struct NativeCall {
    layout: CallLayout,
    /// Of each argument, rounded up to whole slots.
    sizes: Vec<usize>,
    result_size: usize,
}

impl NativeCall {
    pub fn new(types: &Types, signature: &Signature) -> NativeCall {
        let Signature { params, result, .. } = signature;
        NativeCall {
            layout: Convention::host().lay_out(types, false, params, *result),
            sizes: params
                .iter()
                .map(|&ty| types.size_of(ty).next_multiple_of(8) as usize)
                .collect(),
            result_size: types.size_of(*result) as usize,
        }
    }

    /// The arguments lie at `slots`, each in whole slots, and the result replaces them.
    ///
    /// # Safety
    /// The function has this signature, and the slots have room for the result too.
    #[allow(unsafe_op_in_unsafe_fn, reason = "each copy is of a part that the signature describes")]
    pub unsafe fn call(
        &self,
        runtime: &Runtime,
        function: Address,
        slots: Address,
    ) -> Result<(), Thrown> {
        let mut registers = Registers::default();
        let mut stack = vec![0u64; self.layout.stack_bytes.next_multiple_of(16) as usize / 8];
        let mut buffer = vec![0u64; self.result_size.div_ceil(8)];
        let mut next = slots;
        for (passing, &size) in self.layout.arguments.iter().zip(&self.sizes) {
            let mut pointer = next;
            let (value, length) =
                if passing.by_reference { (Address::of(&mut pointer), 8) } else { (next, size) };
            match &passing.location {
                Location::Registers(pieces) => pieces.iter().for_each(|piece| {
                    // A whole slot, so that a small integer arrives widened.
                    let size = if piece.reg.is_vector() { piece.size as usize } else { 8 };
                    registers.slot(piece.reg).copy_from(value.plus(piece.offset as usize), size);
                }),
                &Location::Stack(offset) => {
                    // Where arguments are packed, the next one overwrites the rest of the slot.
                    let length = length.min((self.layout.stack_bytes - offset) as usize);
                    Address::of(&mut stack[..]).plus(offset as usize).copy_from(value, length);
                }
            }
            next = next.plus(size);
        }
        registers.repeat_floats_as_integers(&self.layout);
        let result = Address::of(&mut buffer[..]);
        if let Returning::Buffer(reg) = self.layout.result {
            registers.slot(reg).write(result);
        }
        // The function may write to the same stream.
        let _ = std::io::stdout().flush();
        if !enter(function, &mut registers, &stack) {
            let message = "jitview calls native code only on x64 and ARM64.";
            return Err(runtime.fault_with(Fault::NotSupported, message));
        }
        if let Returning::Registers(pieces) = &self.layout.result {
            for piece in pieces {
                result
                    .plus(piece.offset as usize)
                    .copy_from(registers.slot(piece.reg), piece.size as usize);
            }
        }
        slots.copy_from(result, self.result_size);
        Ok(())
    }
}

/// Serves both conventions: the registers are those of either, and `stack` has any shadow space.
#[cfg(target_arch = "x86_64")]
unsafe fn enter(
    function: Address,
    Registers { integers: r, vectors: v }: &mut Registers,
    stack: &[u64],
) -> bool {
    // SAFETY: the program vouches for the function and its signature. An even number of words is
    // pushed, and r12 restores the stack pointer.
    unsafe {
        std::arch::asm!(
            "mov r12, rsp",
            "2:",
            "sub r13, 1",
            "jb 3f",
            "push qword ptr [r10 + 8*r13]",
            "jmp 2b",
            "3:",
            "call r11",
            "mov rsp, r12",
            in("r10") stack.as_ptr(), inout("r13") stack.len() => _, in("r11") function.0, out("r12") _,
            // For a variadic function, al bounds the vector registers in use.
            inout("rax") 8u64 => r[0], in("rcx") r[1], inout("rdx") r[2], in("rsi") r[6],
            in("rdi") r[7], in("r8") r[8], in("r9") r[9],
            inout("xmm0") v[0], inout("xmm1") v[1], in("xmm2") v[2], in("xmm3") v[3],
            in("xmm4") v[4], in("xmm5") v[5], in("xmm6") v[6], in("xmm7") v[7],
            clobber_abi("C"),
        );
    }
    true
}

#[cfg(target_arch = "aarch64")]
unsafe fn enter(
    function: Address,
    Registers { integers: r, vectors: v }: &mut Registers,
    stack: &[u64],
) -> bool {
    // SAFETY: the program vouches for the function and its signature. Words are pushed in pairs,
    // and x20 restores the stack pointer.
    unsafe {
        std::arch::asm!(
            "mov x20, sp",
            "2:",
            "cmp x10, x9",
            "b.eq 3f",
            "ldp x12, x13, [x10, #-16]!",
            "stp x12, x13, [sp, #-16]!",
            "b 2b",
            "3:",
            "blr x11",
            "mov sp, x20",
            in("x9") stack.as_ptr(), in("x10") stack.as_ptr_range().end, in("x11") function.0, out("x20") _,
            inout("x0") r[0], inout("x1") r[1], in("x2") r[2], in("x3") r[3], in("x4") r[4],
            in("x5") r[5], in("x6") r[6], in("x7") r[7], in("x8") r[8],
            inout("d0") v[0], inout("d1") v[1], inout("d2") v[2], inout("d3") v[3],
            in("d4") v[4], in("d5") v[5], in("d6") v[6], in("d7") v[7],
            clobber_abi("C"),
        );
    }
    true
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
unsafe fn enter(_: Address, _: &mut Registers, _: &[u64]) -> bool {
    false
}
