//! Threaded dispatch: each opcode is a function that ends by calling the next one's.
//!
//! An optimised build makes those calls jumps, one for each opcode, which a processor predicts far
//! better than the one jump of a `match` in a loop. Rust does not promise that, so nothing depends
//! on it: after [`FUEL`] taken branches the chain returns to [`Interpreter::run`], which starts it
//! again. An unoptimised build returns after every instruction.
//!
//! # Safety
//!
//! Nothing here checks an access, so every function is `unsafe`, with one contract. `pc` is an
//! instruction that [`super::lower`] made, `fp` is the frame of its method, which is the innermost
//! on the control stack, and each operand is asked for as [`super::ir`] declares it. Lowering keeps
//! slots inside the frame and gives them the types of valid IL; pointers are the program's.

#![allow(unsafe_op_in_unsafe_fn, reason = "see the module's comment")]

use std::cell::Cell;

use super::Interpreter;
use super::code::{Frame, Function, Pc};
use super::ir::Ir;
use super::runs::HANDLERS;
use crate::runtime::{Address, Fault, Object, Runtime, Thrown};
use crate::target::object::{ARRAY_ELEMENTS, ARRAY_LENGTH, array_elements};

const FUEL: u32 = 1024;

/// The whole state travels in the argument registers.
pub(super) type Handler = unsafe fn(Pc, Address, &Interpreter, &Runtime, u32) -> Resume;

/// What an instruction does, or a [run](super::runs) of them.
pub(super) trait Operation {
    /// If it can run the instruction of this index, the index after the last one that it runs.
    fn end_in(code: &[&[u32]], at: usize) -> Option<usize>;

    unsafe fn execute(machine: &mut Machine) -> Outcome;
}

pub(super) unsafe fn handle<Work: Operation>(
    pc: Pc,
    fp: Address,
    interpreter: &Interpreter,
    runtime: &Runtime,
    fuel: u32,
) -> Resume {
    let mut machine = Machine::new(pc, fp, interpreter, runtime);
    let outcome = Work::execute(&mut machine);
    machine.dispatch(outcome, fuel)
}

/// The `pc` and `fp` to go on with. A `pc` of zero ends the run, with any exception in `fp`.
pub(super) struct Resume(Pc, Address);

impl Resume {
    const END: Pc = Pc(Address(0));

    fn after(outcome: Result<(Pc, Address), Thrown>) -> Resume {
        outcome.map_or_else(
            |Thrown(thrown)| Resume(Resume::END, thrown.address()),
            |(pc, fp)| Resume(pc, fp),
        )
    }
}

pub(super) enum Flow {
    /// Goes on after this many words.
    Next(usize),
    Jump(Pc),
}

/// Leaves the chain, so that a handler's usual path makes no call and saves no register.
pub(super) enum Trap {
    Fault(Fault),
    Thrown(Thrown),
    /// The function must be lowered, or its frame does not fit there. The call is tried again.
    Unprepared(&'static Function, Address),
    /// [`Interpreter::execute_rare`] does it.
    Rare,
    /// A finally that an exception ran has ended.
    Unwind,
    Exit,
}

impl From<Thrown> for Trap {
    fn from(thrown: Thrown) -> Trap {
        Trap::Thrown(thrown)
    }
}

pub(super) type Outcome = Result<Flow, Trap>;

/// A type as a slot holds it: an integer of any width fills the slot.
pub(super) trait Slotted: Copy {
    unsafe fn put(self, slot: Address);
}

macro_rules! slotted {
    ($($ty:ty $(as $wide:ty)*),*) => {$(
        impl Slotted for $ty {
            #[inline(always)]
            unsafe fn put(self, slot: Address) {
                slot.write(self $(as $wide)*);
            }
        }
    )*};
}

slotted!(bool as i64, i8 as i64, u8 as i64, i16 as i64, u16 as i64, i32 as i64, u32 as i32 as i64);
slotted!(i64, u64, usize, f32, f64, Address, Object, Option<Object>);

impl Interpreter<'_> {
    /// Runs until the frame that Rust entered returns, or an exception leaves it.
    pub(super) unsafe fn run(
        &self,
        runtime: &Runtime,
        mut pc: Pc,
        mut fp: Address,
    ) -> Result<(), Thrown> {
        while pc != Resume::END {
            Resume(pc, fp) = HANDLERS[pc.handler()](pc, fp, self, runtime, FUEL);
        }
        Object::at(fp).map_or(Ok(()), |thrown| Err(Thrown(thrown)))
    }
}

#[cold]
#[inline(never)]
unsafe fn raise(pc: Pc, thrown: Thrown, interpreter: &Interpreter, runtime: &Runtime) -> Resume {
    interpreter.top.get().set_pc(pc.skip(1));
    Resume::after(interpreter.raise(runtime, thrown, pc.opcode() == Ir::rethrow))
}

#[cold]
#[inline(never)]
unsafe fn raise_fault(
    pc: Pc,
    fault: Fault,
    interpreter: &Interpreter,
    runtime: &Runtime,
) -> Resume {
    // Only what native code wrote unseen can make an instruction fault when it is run again.
    if interpreter.is_replaying.take() {
        return Resume(Resume::END, Address(0));
    }
    match interpreter.retry_stepwise(pc) {
        Some(again) => Resume(again, interpreter.top.get().get().fp),
        None => raise(pc, runtime.fault(fault), interpreter, runtime),
    }
}

#[cold]
#[inline(never)]
unsafe fn prepare(
    pc: Pc,
    at: Address,
    interpreter: &Interpreter,
    runtime: &Runtime,
    function: &'static Function,
) -> Resume {
    interpreter.top.get().set_pc(pc.skip(1));
    interpreter.prepare(runtime, function, at);
    Resume(pc, interpreter.top.get().get().fp)
}

#[inline(never)]
unsafe fn rare(pc: Pc, fp: Address, interpreter: &Interpreter, runtime: &Runtime) -> Resume {
    match interpreter.execute_rare(runtime, pc, fp) {
        Ok(next) => Resume(next, fp),
        Err(thrown) => raise(pc, thrown, interpreter, runtime),
    }
}

#[cold]
#[inline(never)]
unsafe fn unwind(pc: Pc, fp: Address, interpreter: &Interpreter) -> Resume {
    Resume::after(interpreter.resume_unwinding(pc, fp))
}

/// What a handler works with. Operands go by the word that they begin at; the opcode is word 0.
pub(super) struct Machine<'a, 'i, 'r> {
    pub pc: Pc,
    pub fp: Address,
    pub interpreter: &'a Interpreter<'i>,
    pub runtime: &'a Runtime<'r>,
    /// In a run, the operand that is taken from `latest` and not from its slot.
    pub fed: Option<usize>,
    /// The last result. Both cost nothing, since a handler is compiled for one value of `fed`.
    latest: Cell<u64>,
}

impl<'a, 'i, 'r> Machine<'a, 'i, 'r> {
    #[inline(always)]
    pub fn new(
        pc: Pc,
        fp: Address,
        interpreter: &'a Interpreter<'i>,
        runtime: &'a Runtime<'r>,
    ) -> Self {
        Machine { pc, fp, interpreter, runtime, fed: None, latest: Cell::new(0) }
    }

    /// Goes on to whatever follows an instruction with this outcome.
    #[inline(always)]
    pub unsafe fn dispatch(self, outcome: Outcome, fuel: u32) -> Resume {
        let Machine { pc, fp, interpreter, runtime, .. } = self;
        let chain = |pc: Pc, fuel| {
            if cfg!(debug_assertions) {
                return Resume(pc, fp);
            }
            HANDLERS.get_unchecked(pc.handler())(pc, fp, interpreter, runtime, fuel)
        };
        match outcome {
            Ok(Flow::Next(words)) => chain(pc.skip(words), fuel),
            Ok(Flow::Jump(target)) if fuel == 1 => refuel(target, fp),
            Ok(Flow::Jump(target)) => chain(target, fuel - 1),
            Err(Trap::Fault(fault)) => raise_fault(pc, fault, interpreter, runtime),
            Err(Trap::Thrown(thrown)) => raise(pc, thrown, interpreter, runtime),
            Err(Trap::Unprepared(function, at)) => prepare(pc, at, interpreter, runtime, function),
            Err(Trap::Rare) => rare(pc, fp, interpreter, runtime),
            Err(Trap::Unwind) => unwind(pc, fp, interpreter),
            Err(Trap::Exit) => Resume(Resume::END, Address(0)),
        }
    }

    #[inline(always)]
    pub unsafe fn slot(&self, word: usize) -> Address {
        self.fp.plus(self.pc.number(word))
    }

    #[inline(always)]
    pub unsafe fn get<T: Copy>(&self, word: usize) -> T {
        if self.fed == Some(word) {
            return std::mem::transmute_copy(&self.latest.get());
        }
        self.slot(word).read()
    }

    /// Stores the result of an instruction of this many words.
    #[inline(always)]
    pub unsafe fn result(&self, words: usize, value: impl Slotted) -> Outcome {
        let slot = self.slot(1);
        value.put(slot);
        self.latest.set(slot.read());
        Ok(Flow::Next(words))
    }

    /// Ends an instruction of this many words by writing to memory.
    #[inline(always)]
    pub unsafe fn store<T: Copy>(&self, words: usize, to: Address, value: T) -> Outcome {
        to.write(value);
        Ok(Flow::Next(words))
    }

    #[inline(always)]
    pub unsafe fn unary<T: Copy, R: Slotted>(&self, apply: impl Fn(T) -> R) -> Outcome {
        self.result(3, apply(self.get(2)))
    }

    #[inline(always)]
    pub unsafe fn binary<T: Copy, R: Slotted>(&self, apply: impl Fn(T, T) -> R) -> Outcome {
        self.result(4, apply(self.get(2), self.get(3)))
    }

    #[inline(always)]
    pub unsafe fn immediate<T: Copy, K: Copy, R: Slotted>(
        &self,
        apply: impl Fn(T, K) -> R,
    ) -> Outcome {
        self.result(3 + size_of::<K>() / 4, apply(self.get(2), self.pc.operand(3)))
    }

    /// Only a division can fail with zero on the right.
    #[inline(always)]
    pub unsafe fn checked<T: Slotted>(&self, apply: impl Fn(T, T) -> Option<T>) -> Outcome {
        match apply(self.get(2), self.get(3)) {
            Some(value) => self.result(4, value),
            None if self.get::<u64>(3) == 0 => Err(Trap::Fault(Fault::DivideByZero)),
            None => Err(Trap::Fault(Fault::Overflow)),
        }
    }

    /// The target is the last of this many words.
    #[inline(always)]
    pub unsafe fn jump_if(&self, words: usize, condition: bool) -> Outcome {
        if !condition {
            return Ok(Flow::Next(words));
        }
        // Keeps this a branch. After a conditional move, all that follows would wait for the test.
        std::hint::black_box(());
        Ok(Flow::Jump(self.pc.target(words - 1)))
    }

    #[inline(always)]
    pub unsafe fn branch<T: Copy>(&self, holds: impl Fn(T, T) -> bool) -> Outcome {
        self.jump_if(4, holds(self.get(1), self.get(2)))
    }

    #[inline(always)]
    pub unsafe fn branch_immediate(&self, holds: impl Fn(i64, i64) -> bool) -> Outcome {
        self.jump_if(4, holds(self.get(1), self.pc.operand::<i32>(2).into()))
    }

    /// Increments the counter, and jumps while it is below the limit.
    #[inline(always)]
    pub unsafe fn count_up(&self, limit: impl Fn() -> i32) -> Outcome {
        let next = self.get::<i32>(1).wrapping_add(1);
        next.put(self.slot(1));
        self.jump_if(4, next < limit())
    }

    #[inline(always)]
    pub unsafe fn pointer(&self, word: usize) -> Result<Address, Trap> {
        let pointer: Address = self.get(word);
        if pointer.is_null() { Err(Trap::Fault(Fault::NullReference)) } else { Ok(pointer) }
    }

    /// The operands from `word` on are a pointer's slot and an offset.
    #[inline(always)]
    pub unsafe fn field(&self, word: usize) -> Result<Address, Trap> {
        Ok(self.pointer(word)?.plus(self.pc.number(word + 1)))
    }

    /// The index in a slot, checked against the int32 at `length`.
    #[inline(always)]
    pub unsafe fn index(&self, word: usize, length: Address) -> Result<usize, Trap> {
        let index: usize = self.get(word);
        if index < length.read::<u32>() as usize {
            Ok(index)
        } else {
            Err(Trap::Fault(Fault::IndexOutOfRange))
        }
    }

    /// The operands from `word` on are the slots of a vector and an index.
    #[inline(always)]
    pub unsafe fn element(&self, word: usize, size: usize) -> Result<Address, Trap> {
        let array = self.pointer(word)?;
        Ok(array.plus(
            ARRAY_ELEMENTS as usize
                + size * self.index(word + 1, array.plus(ARRAY_LENGTH as usize))?,
        ))
    }

    /// Ends an instruction whose operands are a result, an array, its indices and an element's size.
    #[inline(always)]
    pub unsafe fn bounded_element<const RANK: usize>(&self) -> Outcome {
        let array = self.pointer(2)?;
        let bound = |index: usize| array.plus(ARRAY_ELEMENTS as usize + 4 * index).read::<u32>();
        let mut position = 0;
        for dimension in 0..RANK {
            let index = self.get::<u32>(3 + dimension).wrapping_sub(bound(RANK + dimension));
            if index >= bound(dimension) {
                return Err(Trap::Fault(Fault::IndexOutOfRange));
            }
            position = position * bound(dimension) as usize + index as usize;
        }
        let offset = array_elements(RANK as u32) as usize + position * self.pc.number(3 + RANK);
        self.result(4 + RANK, array.plus(offset))
    }

    #[inline(always)]
    pub unsafe fn load_field<T: Slotted>(&self) -> Outcome {
        self.result(4, self.field(2)?.read::<T>())
    }

    #[inline(always)]
    pub unsafe fn store_field<T: Copy>(&self) -> Outcome {
        self.store(4, self.field(1)?, self.get::<T>(3))
    }

    #[inline(always)]
    pub unsafe fn load_element<T: Slotted>(&self) -> Outcome {
        self.result(4, self.element(2, size_of::<T>())?.read::<T>())
    }

    #[inline(always)]
    pub unsafe fn store_element<T: Copy>(&self) -> Outcome {
        self.store(4, self.element(1, size_of::<T>())?, self.get::<T>(3))
    }

    /// Where the function's code is, if its frame fits at `fp`.
    #[inline(always)]
    pub unsafe fn entry(&self, function: &'static Function, fp: Address) -> Result<Pc, Trap> {
        if self.interpreter.fits(function, fp) {
            Ok(function.start.get())
        } else {
            Err(Trap::Unprepared(function, fp))
        }
    }

    /// Ends a call instruction.
    #[inline(always)]
    pub unsafe fn call(&mut self, opcode: Ir, function: &'static Function) -> Outcome {
        let (fp, top) = (self.slot(1), &self.interpreter.top);
        let (start, caller) = (self.entry(function, fp)?, top.get());
        caller.set_pc(self.pc.skip(opcode.words()));
        caller.callee().set(Frame { pc: start, fp, function: Some(function) });
        top.set(caller.callee());
        self.fp = fp;
        Ok(Flow::Jump(start))
    }

    /// The result, if there is one, is at the start of the frame by now.
    #[inline(always)]
    pub unsafe fn leave_frame(&mut self) -> Outcome {
        let caller = self.interpreter.top.get().caller();
        self.interpreter.top.set(caller);
        self.fp = caller.get().fp;
        Ok(Flow::Jump(caller.get().pc))
    }

    #[inline(always)]
    pub unsafe fn ret<T: Copy>(&mut self) -> Outcome {
        self.fp.write(self.get::<T>(1));
        self.leave_frame()
    }
}

/// A call, so that every way out of a handler is one, and each can be a jump.
#[cold]
#[inline(never)]
fn refuel(pc: Pc, fp: Address) -> Resume {
    std::hint::black_box(Resume(pc, fp))
}
