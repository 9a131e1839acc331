//! The state that Rust and the routines share: managed code's registers, and its thread.

use std::cell::Cell;
use std::mem::offset_of;
use std::ops::{Index, Range};

use super::{HOST, Stack};
use crate::listing::Target;
use crate::target::convention::{Convention, Location, Reg, RegSet, arm64};
use crate::target::object;

/// Where a method is waiting. Unwinding needs no other register: a method with handlers keeps
/// nothing in them that a handler reads, and its prolog has saved its caller's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Frame {
    /// A return address, or one byte past the start of an instruction that faulted.
    pub pc: usize,
    pub sp: usize,
    pub fp: usize,
}

/// The registers of suspended managed code, as they will be once its call to the runtime returns.
#[repr(C)]
pub(super) struct Context {
    /// By [`Reg`]. Of a vector register, the low half.
    registers: [Cell<usize>; 64],
    pc: Cell<usize>,
    convention: &'static Convention,
}

impl Index<Reg> for Context {
    type Output = Cell<usize>;

    fn index(&self, register: Reg) -> &Cell<usize> {
        &self.registers[usize::from(register.0)]
    }
}

impl Context {
    pub const PC: usize = offset_of!(Context, pc);

    pub const fn offset_of(register: Reg) -> usize {
        8 * register.0 as usize
    }

    pub fn new(convention: &'static Convention) -> Context {
        Context { registers: [const { Cell::new(0) }; 64], pc: Cell::new(0), convention }
    }

    pub fn registers(&self) -> Range<usize> {
        let Range { start, end } = self.registers.as_ptr_range();
        start as usize..end as usize
    }

    /// For an argument that fits in one register.
    pub fn pass(&self, stack: &Stack, location: &Location, value: usize) {
        match *location {
            Location::Registers(ref pieces) => self[pieces[0].reg].set(value),
            Location::Stack(offset) => stack.write(self.frame().sp + offset as usize, value),
        }
    }

    /// What [`Self::pass`] would have put there. Only the type's own bytes of it count.
    pub fn passed(&self, stack: &Stack, location: &Location) -> usize {
        match *location {
            Location::Registers(ref pieces) => self[pieces[0].reg].get(),
            Location::Stack(offset) => stack.read(self.frame().sp + offset as usize).unwrap_or(0),
        }
    }

    pub fn argument(&self, index: usize) -> &Cell<usize> {
        &self[self.convention.integer_arguments[index]]
    }

    /// In a call with so many integer arguments, the other volatile registers hold only leftovers,
    /// which the collector would take for references.
    pub fn clear_dead_registers(&self, arguments: usize) {
        let convention = self.convention;
        let live = RegSet::of(&convention.integer_arguments[..arguments])
            .union(RegSet::of(&[convention.stack_pointer]))
            .union(convention.callee_saved);
        RegSet::ALL.without(live).iter().for_each(|register| self[register].set(0));
    }

    pub fn result(&self) -> &Cell<usize> {
        &self[self.convention.integer_results[0]]
    }

    /// What the precode that led here passed.
    pub fn secret_param(&self) -> usize {
        self[if HOST == Target::X64 { Reg(10) } else { Reg(12) }].get()
    }

    pub fn frame(&self) -> Frame {
        let (sp, fp) = (self.convention.stack_pointer, self.convention.frame_pointer);
        Frame { pc: self.pc.get(), sp: self[sp].get(), fp: self[fp].get() }
    }

    pub fn set_frame(&self, frame: Frame) {
        self.pc.set(frame.pc);
        self[self.convention.stack_pointer].set(frame.sp);
        self[self.convention.frame_pointer].set(frame.fp);
    }

    /// Does what a call instruction would, so that `code` returns to where this was to resume.
    pub fn call(&self, stack: &Stack, code: usize) {
        let return_address = self.pc.replace(code);
        match HOST {
            Target::Arm64 => self[arm64::LR].set(return_address),
            Target::X64 => {
                let sp = &self[self.convention.stack_pointer];
                sp.set(sp.get() - 8);
                stack.write(sp.get(), return_address);
            }
        }
    }

    /// Runs managed code until it next needs the runtime. `routine` is `Entry::Resume`.
    ///
    /// Both switches are jumps. A call or a return would upset the processor's prediction of
    /// returns, which otherwise sees only managed code's call and its matching return.
    ///
    /// # Safety
    /// The registers, the stack and the cells are as the code at `pc` expects them.
    #[inline(always)]
    pub unsafe fn resume(&self, routine: usize) {
        // SAFETY: the routine keeps what a C function must, and comes back to the label. The code
        // that it runs is the program's, trusted as in `runtime::memory`.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            std::arch::asm!(
                "lea rax, [rip + 2f]", "jmp rsi", "2:",
                in("rdi") self, in("rsi") routine, clobber_abi("C"),
            );
            #[cfg(target_arch = "aarch64")]
            std::arch::asm!(
                "adr x30, 2f", "br x1", "2:",
                in("x0") self, in("x1") routine, clobber_abi("C"),
            );
        }
    }
}

/// Begins as CoreCLR's Thread does, as far as compiled code can tell.
#[repr(C)]
pub(super) struct Thread {
    _state: Cell<u32>,
    /// Zero while a P/Invoke is in native code.
    pub preemptive_gc_disabled: Cell<u32>,
    /// The innermost InlinedCallFrame, or [`Thread::NO_FRAME`].
    pub frame: Cell<usize>,
    /// Nothing sets it: with one thread, no collection can begin while that is in native code.
    pub trap_returning_threads: Cell<u32>,
    /// The number of the service that managed code wants.
    pub request: Cell<u32>,
    pub context: Cell<usize>,
    pub host_sp: Cell<usize>,
    pub allocation_runs: Cell<usize>,
    pub cache: Cell<usize>,
}

const _: () = {
    let mode = offset_of!(Thread, preemptive_gc_disabled);
    assert!(mode == object::thread::PREEMPTIVE_GC_DISABLED as usize);
    assert!(offset_of!(Thread, frame) == object::thread::FRAME as usize);
};

impl Thread {
    const NO_FRAME: usize = usize::MAX;

    pub fn start(&self, cache: usize) {
        self.preemptive_gc_disabled.set(1);
        self.frame.set(Self::NO_FRAME);
        self.cache.set(cache);
    }

    fn linked_frame(&self) -> Option<usize> {
        Some(self.frame.get()).filter(|&frame| frame != Self::NO_FRAME)
    }

    /// The method that called native code, if that is what is running.
    pub fn native_caller(&self, stack: &Stack) -> Option<Frame> {
        use object::inlined_call_frame::{CALL_SITE_SP, CALLEE_SAVED_FP, CALLER_RETURN_ADDRESS};
        let record = self.linked_frame().filter(|_| self.preemptive_gc_disabled.get() == 0)?;
        let [pc, sp, fp] = [CALLER_RETURN_ADDRESS, CALL_SITE_SP, CALLEE_SAVED_FP]
            .map(|field| stack.read(record + field as usize));
        Some(Frame { pc: pc?, sp: sp?, fp: fp? })
    }

    /// Does what a P/Invoke's epilog would have, for a call that throws instead.
    pub fn abandon_native_call(&self, stack: &Stack) {
        let is_linked = self.preemptive_gc_disabled.replace(1) == 0;
        if let Some(record) = self.linked_frame().filter(|_| is_linked) {
            let next = stack.read(record + object::inlined_call_frame::NEXT as usize);
            self.frame.set(next.unwrap_or(Self::NO_FRAME));
        }
    }
}
