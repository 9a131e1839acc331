//! Where each register's value came from, at each instruction.
//!
//! A forward analysis over the groups. A copy keeps its value's origin, also through a slot of the
//! frame, so a fact about a value holds wherever the allocator moved it. Paths that disagree, gaps
//! in the text, and code that is entered from outside all give "unknown".

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Abi;
use crate::ryujit::parse::{Instruction, Isa, Memory, Method, Operand};
use crate::target::convention::{Reg, RegSet, x64};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::ryujit) enum Origin {
    #[default]
    Unknown,
    /// What this register held when the method was entered.
    Entry(Reg),
    /// What the instruction with this index computed, loaded or returned.
    Made(u32),
}

/// A place in the frame: the register that it is reached from, and the offset.
pub(in crate::ryujit) type Slot = (Reg, i64);
type Registers = [Origin; 64];

#[derive(Clone, PartialEq)]
struct State {
    registers: Registers,
    slots: BTreeMap<Slot, Origin>,
}

const UNKNOWN: State = State { registers: [Origin::Unknown; 64], slots: BTreeMap::new() };

impl State {
    /// Keeps what both know, and says whether that is less.
    fn meet(&mut self, other: &State) -> bool {
        let before = (self.registers, self.slots.len());
        for (own, other) in self.registers.iter_mut().zip(other.registers) {
            *own = if *own == other { other } else { Origin::Unknown };
        }
        self.slots.retain(|slot, origin| other.slots.get(slot) == Some(origin));
        before != (self.registers, self.slots.len())
    }
}

pub(in crate::ryujit) struct Flow<'a> {
    method: &'a Method,
    abi: Abi,
    /// Each group's number, with its index.
    groups: FxHashMap<u32, usize>,
    /// The slots whose address is taken. Anything from the lowest up may be part of such a local.
    exposed: BTreeSet<Slot>,
    before: Vec<Registers>,
    /// For a load from the frame, what had been stored there.
    reloaded: Vec<Origin>,
}

impl<'a> Flow<'a> {
    pub(super) fn new(method: &'a Method, abi: Abi) -> Self {
        let numbered = method.groups.iter().enumerate();
        let groups = numbered.filter_map(|(index, it)| Some((it.number?, index))).collect();
        let exposed = method.code.iter().filter_map(|it| abi.slot_addressed(it)).collect();
        let (before, reloaded) =
            (vec![UNKNOWN.registers; method.code.len()], vec![Origin::Unknown; method.code.len()]);
        let mut flow = Flow { method, abi, groups, exposed, before, reloaded };
        flow.solve();
        flow
    }

    /// The origin of a register's value just before an instruction.
    pub fn origin(&self, at: usize, register: Reg) -> Origin {
        self.before[at][usize::from(register.0)]
    }

    /// For an instruction that reads a slot of the frame, the origin of what it reads.
    pub fn reloaded(&self, at: usize) -> Origin {
        self.reloaded[at]
    }

    /// The instruction that made a register's value, with its index.
    pub fn maker(&self, at: usize, register: Reg) -> Option<(usize, &'a Instruction)> {
        let Origin::Made(index) = self.origin(at, register) else { return None };
        Some((index as usize, &self.method.code[index as usize]))
    }

    /// The load that made a register's value, with its index.
    pub fn load_of(&self, at: usize, register: Reg) -> Option<(usize, &'a Memory)> {
        let (index, maker) = self.maker(at, register)?;
        Some((index, maker.memory().filter(|it| maker.is(&["mov", "ldr"]) && it.index.is_none())?))
    }

    /// The index of the group that an instruction names.
    pub fn target(&self, instruction: &Instruction) -> Option<usize> {
        self.groups.get(&instruction.label()?).copied()
    }

    fn solve(&mut self) {
        let method = self.method;
        let cases: Vec<_> =
            method.switch_cases().iter().filter_map(|it| self.groups.get(it).copied()).collect();
        let mut entries = self.entries_from_outside(&cases);
        let mut pending: BTreeSet<_> =
            (0..entries.len()).filter(|&it| entries[it].is_some()).collect();
        while let Some(group) = pending.pop_first() {
            let Some(mut state) = entries[group].clone() else { continue };
            let mut reach = |target: usize, state: &State| {
                let has_changed = match entries.get_mut(target) {
                    Some(Some(known)) => known.meet(state),
                    Some(unreached) => unreached.replace(state.clone()).is_none(),
                    None => false,
                };
                pending.extend(has_changed.then_some(target));
            };
            let mut falls_through = true;
            for at in method.span(group) {
                let instruction = &method.code[at];
                if instruction.follows_gap || !falls_through {
                    state = UNKNOWN;
                }
                self.before[at] = state.registers;
                self.step(at, &mut state);
                if instruction.is_jump() || instruction.is_conditional_jump() {
                    let is_switch =
                        instruction.is(&["jmp", "br"]) && instruction.register(0).is_some();
                    let targets = self
                        .target(instruction)
                        .into_iter()
                        .chain(cases.iter().copied().filter(|_| is_switch));
                    targets.for_each(|target| reach(target, &state));
                }
                falls_through = instruction.falls_through();
            }
            if falls_through {
                reach(group + 1, &state);
            }
        }
    }

    /// The first group, funclets, and the places where a catch resumes.
    fn entries_from_outside(&self, cases: &[usize]) -> Vec<Option<State>> {
        let Method { code, groups, .. } = self.method;
        let (mut jumped_to, mut addressed) =
            (FxHashSet::from_iter(cases.iter().copied()), FxHashSet::default());
        for instruction in code {
            let is_branch = instruction.is_jump() || instruction.is_conditional_jump();
            let is_resume = instruction.register(0).is_some_and(|it| it.id == Reg(0));
            match self.target(instruction) {
                Some(target) if is_branch => jumped_to.insert(target),
                // The second group's address is a switch's base.
                Some(target) if is_resume && (target > 1 || cases.is_empty()) => {
                    addressed.insert(target)
                }
                _ => false,
            };
        }
        let has_blind_switch =
            cases.is_empty() && code.iter().any(|it| it.is(&["jmp"]) && it.register(0).is_some());
        let entry = |(index, group): (usize, &crate::ryujit::parse::Group)| {
            if index == 0 && group.number == Some(1) && !self.method.tier().contains("OSR") {
                return Some(State {
                    registers: std::array::from_fn(|it| Origin::Entry(Reg(it as u8))),
                    ..UNKNOWN
                });
            }
            let previous = group.start.checked_sub(1).map(|it| &code[it]);
            let is_fallen_into = index > 0 && previous.is_none_or(Instruction::falls_through);
            // The address after a call is a P/Invoke's return address.
            let is_resumed =
                addressed.contains(&index) && !previous.is_some_and(Instruction::is_call);
            (!is_fallen_into && !jumped_to.contains(&index)
                || index == 0
                || is_resumed
                || has_blind_switch)
                .then_some(UNKNOWN)
        };
        groups.iter().enumerate().map(entry).collect()
    }

    fn step(&mut self, at: usize, state: &mut State) {
        let (instruction, made) = (&self.method.code[at], Origin::Made(at as u32));
        let slot = instruction.memory().and_then(|it| self.abi.slot(it));
        let reloaded = slot.and_then(|it| state.slots.get(&it).copied()).unwrap_or_default();
        self.reloaded[at] = reloaded;
        if instruction.is_call() {
            return self.step_call(at, state);
        }
        if let Some(bytes) = instruction.bytes_written() {
            self.step_store(instruction, slot, bytes, state);
        }
        let origin_of = |position| {
            instruction.register(position).map(|it| state.registers[usize::from(it.id.0)])
        };
        let copied = match instruction.operands[..] {
            [Operand::Register(to), _]
                if instruction.is_copy() && to.bytes >= 4 && !self.abi.is_frame_register(to.id) =>
            {
                match instruction.register(1) {
                    Some(from) if self.abi.is_frame_register(from.id) => None,
                    Some(_) => origin_of(1),
                    None => Some(reloaded),
                }
            }
            // The rest of a constant that `movz` began.
            _ if instruction.is(&["movk"]) => origin_of(0),
            _ => None,
        };
        let written = instruction.registers_written(self.abi.isa);
        for register in written.iter() {
            let is_first = instruction.register(0).is_some_and(|it| it.id == register);
            state.registers[usize::from(register.0)] = match is_first {
                true => copied.filter(|&it| it != Origin::Unknown).unwrap_or(made),
                false => Origin::Unknown,
            };
            state.slots.retain(|slot, _| slot.0 != register);
        }
    }

    fn step_store(
        &self,
        instruction: &Instruction,
        slot: Option<Slot>,
        bytes: i64,
        state: &mut State,
    ) {
        let Some((base, offset)) = slot else { return self.forget_exposed(state) };
        let overlapped: Vec<_> =
            state.slots.range((base, offset - 3)..(base, offset + bytes)).map(|it| *it.0).collect();
        overlapped.iter().for_each(|slot| _ = state.slots.remove(slot));
        let origin = instruction
            .stored_register()
            .filter(|it| it.bytes >= 4)
            .map(|it| state.registers[usize::from(it.id.0)]);
        // Enough for any use here, and it bounds the work in a huge method.
        if let Some(origin) = origin.filter(|&it| it != Origin::Unknown && state.slots.len() < 64) {
            state.slots.insert((base, offset), origin);
        }
    }

    fn step_call(&self, at: usize, state: &mut State) {
        let instruction = &self.method.code[at];
        let callee = instruction.callee().unwrap_or_default();
        if callee.ends_with("_STOP_FOR_GC") || callee.ends_with("_STACK_PROBE") {
            return;
        }
        RegSet::ALL
            .without(self.abi.preserved)
            .iter()
            .for_each(|it| state.registers[usize::from(it.0)] = Origin::Unknown);
        let returns_in_esi = self.abi.isa == Isa::X86 && callee.ends_with("_INIT_PINVOKE_FRAME");
        state.registers[usize::from(if returns_in_esi { x64::RSI.0 } else { 0 })] =
            Origin::Made(at as u32);
        self.forget_exposed(state);
        // A finally may store to any local.
        if instruction.label().is_some() {
            state.slots.retain(|_, origin| self.is_thread(*origin));
        }
    }

    /// Forgets the slots that a store through a pointer may have changed.
    fn forget_exposed(&self, state: &mut State) {
        state.slots.retain(|&(base, offset), origin| {
            let nearest = self.exposed.range((base, i64::MIN)..=(base, offset)).next_back();
            nearest.is_none() || self.is_thread(*origin)
        });
    }

    /// Whether it is the Thread, which a P/Invoke's temporary holds for the whole method.
    pub fn is_thread(&self, origin: Origin) -> bool {
        let Origin::Made(at) = origin else { return false };
        self.callee(at as usize) == Some("CORINFO_HELP_INIT_PINVOKE_FRAME")
    }

    /// What a call names or, on ARM64, what the constant that it goes through is said to be.
    pub fn callee(&self, at: usize) -> Option<&'a str> {
        let call = &self.method.code[at];
        call.callee().or_else(|| {
            let register = call.register(0).filter(|_| call.is_call() || call.is_jump())?.id;
            let through_cell =
                self.load_of(at, register).filter(|(_, cell)| cell.displacement == 0);
            let (_, constant) = match through_cell {
                Some((load, cell)) => self.maker(load, cell.base?)?,
                None => self.maker(at, register)?,
            };
            crate::ryujit::parse::method_in(&constant.remark)
                .filter(|_| constant.remark.starts_with("code for "))
        })
    }
}
