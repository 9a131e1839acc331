//! Runs one instruction on values rather than numbers.

use smallvec::smallvec;

use super::values::{Operands, Resize};
use super::{
    Access, Anchor, Done, FLAGS, Flow, Forgets, Kind, MEMORY, Registers, Slot, Slots, Step, ValueId,
};
use crate::asm::{Condition, Effect, Expr, Op, Register};
use crate::listing::{Listing, Referent};
use crate::target::Isa;
use crate::target::convention::{Reg, RegSet, x64};

#[derive(Clone)]
pub(super) struct State {
    pub registers: Registers,
    pub slots: Slots,
}

impl State {
    pub const EMPTY: State =
        State { registers: [ValueId::NONE; Reg::COUNT + 2], slots: Slots(Vec::new()) };

    pub fn get(&self, register: Reg) -> ValueId {
        self.registers[usize::from(register.0)]
    }

    pub fn set(&mut self, register: Reg, value: ValueId) {
        self.registers[usize::from(register.0)] = value;
    }
}

pub(super) fn full_size(register: Reg, isa: Isa) -> u8 {
    if register.is_vector() { 64 } else { isa.word() }
}

pub(super) struct Machine<'a> {
    listing: &'a Listing,
    flow: &'a mut Flow,
    state: &'a mut State,
    at: usize,
    step: Step,
    /// What [`Expr::Input`] stands for just now.
    inputs: Operands,
}

impl<'a> Machine<'a> {
    pub fn run(
        listing: &'a Listing,
        flow: &'a mut Flow,
        state: &'a mut State,
        at: usize,
        effects: &[Effect],
    ) {
        let mut machine =
            Machine { listing, flow, state, at, step: Step::default(), inputs: Operands::new() };
        // The flags may speak of the result, so they come last.
        let is_flags = |it: &&Effect| matches!(it, Effect::Flags(..));
        for effect in
            effects.iter().filter(|it| !is_flags(it)).chain(effects.iter().filter(is_flags))
        {
            let done = machine.evaluate_effect(effect);
            machine.step.done.push(done);
        }
        let instruction = &listing.instructions[at].asm;
        if instruction.is_call() || instruction.is_jump() {
            machine.step.callee = machine.callee();
            machine.evaluate_barrier();
        }
        machine.flow.before[at] = machine.state.registers;
        if instruction.is_call() {
            machine.call();
        }
        machine.commit();
    }

    fn make(&mut self, kind: Kind, bytes: u8) -> ValueId {
        self.flow.values.add(kind, bytes, Some(self.at))
    }

    fn word(&self) -> u8 {
        self.listing.platform.isa.word()
    }

    fn evaluate_effect(&mut self, effect: &Effect) -> Done {
        match effect {
            Effect::Set(register, value) => Done::Set(*register, self.evaluate(value)),
            Effect::Store { address, value } => {
                Done::Store(Access { address: self.evaluate(address), value: self.evaluate(value) })
            }
            Effect::Flags(flags, inputs) => {
                let inputs = inputs.iter().map(|input| self.evaluate(input)).collect();
                Done::Flags(self.make(Kind::Flags(*flags, inputs), 0))
            }
            Effect::Test(test) => Done::Test(self.evaluate(test)),
            Effect::Target(target) => Done::Target(self.evaluate(target)),
            Effect::Copy { to, from, bytes } => Done::Copy {
                to: self.evaluate(to),
                from: self.evaluate(from),
                bytes: self.evaluate(bytes),
            },
            Effect::Fill { to, value, count } => Done::Fill {
                to: self.evaluate(to),
                value: self.evaluate(value),
                count: self.evaluate(count),
            },
            Effect::Touch { address, may_fault } => {
                Done::Touch { address: self.evaluate(address), may_fault: *may_fault }
            }
            Effect::Order(ordering) => Done::Order(*ordering),
        }
    }

    fn evaluate(&mut self, expr: &Expr) -> ValueId {
        match expr {
            &Expr::Constant { bytes, bits } => self.make(Kind::Constant(bits), bytes),
            &Expr::Register(register) => self.read(register),
            Expr::Load { bytes, address } => {
                let address = self.evaluate(address);
                self.load(address, *bytes)
            }
            &Expr::Data(offset) => self.make(Kind::Data(offset), self.word()),
            &Expr::Label(label) => self.make(Kind::Label(label), self.word()),
            &Expr::Condition(condition) => self.condition(condition),
            Expr::Result => match self.step.done.first() {
                Some(&Done::Set(_, value) | &Done::Store(Access { value, .. })) => value,
                _ => self.make(Kind::Opaque, self.word()),
            },
            &Expr::Input(index) => match self.inputs.get(usize::from(index)) {
                Some(&input) => input,
                None => self.make(Kind::Opaque, self.word()),
            },
            Expr::Apply { op, bytes, operands } => {
                let operands = operands.iter().map(|operand| self.evaluate(operand)).collect();
                self.apply(*op, *bytes, operands)
            }
        }
    }

    fn read(&mut self, register: Register) -> ValueId {
        self.step.registers_read.push(register);
        if self.state.get(register.id) == ValueId::NONE {
            let bytes = full_size(register.id, self.listing.platform.isa).max(register.bytes);
            self.state.set(register.id, self.flow.values.add(Kind::Opaque, bytes, None));
        }
        let held = self.state.get(register.id);
        let values = &mut self.flow.values;
        if values[held].bytes >= register.bytes {
            return values.truncate(held, register.bytes);
        }
        // Zeroing an xmm register zeroes the whole of its ymm too.
        let has_zeros_above = if register.id.is_vector() {
            values[held].bytes >= 16 && values.constant(held) == Some(0)
        } else {
            values[held].bytes == 4
        };
        let how = if has_zeros_above { Resize::Extend { signed: false } } else { Resize::Widen };
        values.resize(held, register.bytes, how)
    }

    fn load(&mut self, address: ValueId, bytes: u8) -> ValueId {
        let slot = self.flow.values.slot(address);
        let stored = slot.and_then(|slot| self.state.slots.covering(slot, bytes));
        let value = match stored {
            Some(stored) if Some(stored.slot) == slot => {
                self.flow.values.truncate(stored.value, bytes)
            }
            Some(stored) if self.flow.values.constant(stored.value) == Some(0) => {
                self.make(Kind::Constant(0), bytes)
            }
            _ => self.make(Kind::Load { address, memory: self.state.registers[MEMORY] }, bytes),
        };
        self.step.loads.push(Access { address, value });
        value
    }

    fn condition(&mut self, condition: Condition) -> ValueId {
        let Kind::Flags(flags, inputs) = &self.flow.values[self.state.registers[FLAGS]].kind else {
            return self.make(Kind::Opaque, 1);
        };
        let bytes = inputs.first().map_or(0, |&first| self.flow.values[first].bytes);
        let Some(meaning) = flags.condition(condition, bytes) else {
            return self.make(Kind::Opaque, 1);
        };
        self.inputs = inputs.clone();
        self.evaluate(&meaning)
    }

    /// Folds only what must be known to go on: addresses in the stack, and constants made in parts.
    fn apply(&mut self, op: Op, bytes: u8, operands: Operands) -> ValueId {
        let values = &mut self.flow.values;
        match (op, &operands[..]) {
            (Op::Truncate, &[value]) => return values.truncate(value, bytes),
            (Op::Extend { signed }, &[value]) => {
                return values.resize(value, bytes, Resize::Extend { signed });
            }
            (Op::Add | Op::Sub, &[left, right]) => {
                if let Some((slot, amount)) = values.slot(left).zip(values.signed_constant(right)) {
                    let amount = if op == Op::Add { amount } else { amount.wrapping_neg() };
                    return self.make(Kind::Stack(slot.plus(amount)), bytes);
                }
            }
            (Op::Insert { .. }, &[whole, part]) => {
                let known = |it| Some((values.constant(it)?, values[it].bytes));
                let parts = known(whole).zip(known(part));
                if let Some(bits) =
                    parts.and_then(|(whole, part)| op.evaluate(bytes, &[whole, part]))
                {
                    return values.add(Kind::Constant(bits), bytes, values.maker(whole));
                }
            }
            _ => {}
        }
        self.make(Kind::Apply(op, operands), bytes)
    }

    /// On ARM64 the name is on the constant that the call goes through.
    fn callee(&self) -> Option<Referent> {
        let code = &self.listing.instructions;
        code[self.at].referent.clone().or_else(|| {
            let values = &self.flow.values;
            let target = self.step.target()?;
            let address = match values.loaded_from(target) {
                Some((cell, 0)) => cell,
                _ => target,
            };
            values.constant(address)?;
            code[values.maker(address)?].referent.clone()
        })
    }

    /// A write barrier is a store that happens to be a call.
    fn evaluate_barrier(&mut self) {
        let platform = self.listing.platform;
        let whole = |id| Register::of(platform.isa, id, platform.isa.word());
        match self.step.helper() {
            Some("ASSIGN_REF" | "CHECKED_ASSIGN_REF") => {
                if let Some(registers) = platform.barrier_arguments() {
                    let [address, value] = registers.map(|id| self.read(whole(id)));
                    self.step.done.insert(0, Done::Store(Access { address, value }));
                }
            }
            Some("ASSIGN_BYREF") => {
                let registers = platform.copying_barrier_arguments().map(whole);
                let [to, from] = registers.map(|register| self.read(register));
                let value = self.load(from, self.word());
                self.step.done.insert(0, Done::Store(Access { address: to, value }));
                for (register, address) in registers.into_iter().zip([to, from]) {
                    let size = self.make(Kind::Constant(self.word().into()), self.word());
                    let next = self.apply(Op::Add, self.word(), smallvec![address, size]);
                    self.step.done.push(Done::Set(register, next));
                }
            }
            _ => {}
        }
    }

    fn call(&mut self) {
        let platform = self.listing.platform;
        self.state.registers[FLAGS] = ValueId::NONE;
        let helper = self.step.helper().unwrap_or_default();
        if matches!(helper, "STOP_FOR_GC" | "STACK_PROBE") {
            return;
        }
        let finds_thread = helper == "INIT_PINVOKE_FRAME";
        if self.step.store().is_some() {
            platform.barrier_clobbers().iter().for_each(|it| self.state.set(it, ValueId::NONE));
            return;
        }
        let preserved = platform.preserved().union(RegSet::of(self.flow.frame_pointer.as_slice()));
        for register in (0..Reg::COUNT as u8).map(Reg).filter(|&it| !preserved.contains(it)) {
            self.state.set(register, ValueId::NONE);
        }
        let in_esi = finds_thread && platform.isa == Isa::X86;
        let results = if in_esi { &[x64::RSI] } else { platform.integer_results() };
        for &register in results.iter().chain(platform.float_results()) {
            let result = self.make(Kind::Result(register), full_size(register, platform.isa));
            self.state.set(register, result);
            self.step.results.push((register, result));
        }
        if finds_thread {
            self.flow.thread = Some(self.state.get(results[0]));
        }
        // On x86 the callee takes its arguments off the stack, and the text does not say how many.
        if platform.isa == Isa::X86 {
            let unknown = self.make(Kind::Opaque, self.word());
            self.write(Register::of(Isa::X86, x64::RSP, 4), unknown);
        }
        let calls_finally = self.listing.instructions[self.at].asm.label().is_some();
        self.step.forgets = if calls_finally { Forgets::Everything } else { Forgets::Exposed };
    }

    fn commit(mut self) {
        for index in 0..self.step.done.len() {
            let writes_memory = match self.step.done[index] {
                Done::Set(register, value) => {
                    self.write(register, value);
                    false
                }
                Done::Flags(flags) => {
                    self.state.registers[FLAGS] = flags;
                    false
                }
                Done::Store(access) => self.flow.values.slot(access.address).is_none(),
                Done::Copy { .. } | Done::Fill { .. } => true,
                _ => false,
            };
            if writes_memory && self.step.forgets == Forgets::Nothing {
                self.step.forgets = Forgets::Exposed;
            }
        }
        if self.step.forgets != Forgets::Nothing {
            let previous = self.state.registers[MEMORY];
            self.state.registers[MEMORY] = self.make(Kind::Write { previous }, 0);
        }
        self.flow.advance(&mut self.state.slots, &self.step);
        self.flow.steps[self.at] = self.step;
    }

    fn write(&mut self, register: Register, value: ValueId) {
        let is_stack = register.id == self.listing.platform.stack_pointer();
        let is_frame = Some(register.id) == self.flow.frame_pointer;
        let is_past_prolog = self.at >= self.flow.prolog_length;
        let values = &mut self.flow.values;
        let held = match values[value].kind {
            // A funclet finds its method's frame in a way of its own; nothing else but an epilog
            // sets the frame pointer again.
            _ if is_frame && is_past_prolog && self.flow.frame_base.is_some() => {
                let base = self.flow.frame_base.map_or(Kind::Opaque, Kind::Stack);
                self.make(base, register.bytes)
            }
            Kind::Stack(_) => value,
            _ if is_stack => {
                let anchor = Anchor::StackAt(self.at as u32 + 1);
                self.make(Kind::Stack(Slot { anchor, offset: 0 }), register.bytes)
            }
            Kind::Widened(inner) if register.id.is_vector() => inner,
            // `xor eax, eax` and then `sete al`.
            _ if register.id.is_integer()
                && register.bytes < 4
                && values.constant(self.state.get(register.id)) == Some(0) =>
            {
                values.resize(value, 4, Resize::Extend { signed: false })
            }
            _ => value,
        };
        self.state.set(register.id, held);
    }
}
