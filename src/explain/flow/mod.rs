//! The data flow: which value each register, the flags and each frame slot hold at each instruction.
//!
//! It is the code in SSA form, made from `asm`'s effects alone, so it is the same for every
//! compiler, instruction set and tier. Where paths disagree there is a join, which knows what each
//! path brings. Memory is one more place, whose values are the writes to it.
//!
//! Blocks are run in order, hoping that no loop changes anything. Whatever a back edge then proves
//! wrong gets a join, and the whole is run again. That keeps a value's identity through a loop that
//! only spills and reloads it.

mod execute;
mod slots;
mod solve;
mod values;

use smallvec::SmallVec;

pub(super) use self::slots::{Slots, Stored};
pub(super) use self::values::{Anchor, Kind, Slot, ValueId, Values, sign_extended};

use self::slots::Exposure;
use super::blocks::{BlockId, Blocks};
use crate::asm::{Ordering, Register};
use crate::listing::{Listing, Referent};
use crate::target::convention::Reg;

const FLAGS: usize = Reg::COUNT;
const MEMORY: usize = Reg::COUNT + 1;

/// By register, and then the flags and memory.
type Registers = [ValueId; Reg::COUNT + 2];

/// What one instruction did.
#[derive(Debug, Default)]
pub(super) struct Step {
    pub done: SmallVec<[Done; 2]>,
    pub registers_read: SmallVec<[Register; 3]>,
    pub loads: SmallVec<[Access; 1]>,
    /// Of a call or a jump: named by the instruction, or by the constant that it goes through.
    pub callee: Option<Referent>,
    /// Of a call: what it leaves in each register that may hold a result.
    pub results: Vec<(Reg, ValueId)>,
    forgets: Forgets,
}

/// An effect, with values for its expressions.
#[derive(Clone, Copy, Debug)]
pub(super) enum Done {
    Set(Register, ValueId),
    Store(Access),
    Flags(ValueId),
    Test(ValueId),
    Target(ValueId),
    Copy { to: ValueId, from: ValueId, bytes: ValueId },
    Fill { to: ValueId, value: ValueId, count: ValueId },
    Touch { address: ValueId, may_fault: bool },
    Order(Ordering),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub address: ValueId,
    /// It has the size of the access.
    pub value: ValueId,
}

/// Which slots an instruction may change, besides those that it is seen to store to.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
enum Forgets {
    #[default]
    Nothing,
    Exposed,
    /// A finally may store to any local.
    Everything,
}

impl Step {
    /// The first register that it sets.
    pub fn set(&self) -> Option<(Register, ValueId)> {
        self.done.iter().find_map(|done| match *done {
            Done::Set(register, value) => Some((register, value)),
            _ => None,
        })
    }

    pub fn sets(&self, reg: Reg) -> bool {
        self.done.iter().any(|done| matches!(done, Done::Set(register, _) if register.id == reg))
    }

    pub fn stores(&self) -> impl Iterator<Item = Access> {
        self.done.iter().filter_map(|done| match *done {
            Done::Store(access) => Some(access),
            _ => None,
        })
    }

    pub fn store(&self) -> Option<Access> {
        self.stores().next()
    }

    /// Its first store, or else its first load.
    pub fn access(&self) -> Option<Access> {
        self.store().or(self.loads.first().copied())
    }

    pub fn flags(&self) -> Option<ValueId> {
        self.done.iter().find_map(|done| if let Done::Flags(it) = *done { Some(it) } else { None })
    }

    pub fn test(&self) -> Option<ValueId> {
        self.done.iter().find_map(|done| if let Done::Test(it) = *done { Some(it) } else { None })
    }

    pub fn target(&self) -> Option<ValueId> {
        self.done.iter().find_map(|done| if let Done::Target(it) = *done { Some(it) } else { None })
    }

    /// Whether it may change a slot whose address is taken, unseen.
    pub fn may_write_exposed(&self) -> bool {
        self.forgets != Forgets::Nothing
    }

    /// The helper that it calls, without `CORINFO_HELP_`.
    pub fn helper(&self) -> Option<&str> {
        match &self.callee {
            Some(Referent::Helper(name)) => Some(name),
            _ => None,
        }
    }
}

pub(super) struct Flow {
    pub values: Values,
    pub steps: Vec<Step>,
    /// `None` if the method uses that register for values.
    pub frame_pointer: Option<Reg>,
    /// How many instructions at the start are the method's prolog.
    pub prolog_length: usize,
    /// Where the frame and stack pointers stand once the prolog is over.
    pub frame_base: Option<Slot>,
    pub stack_base: Option<Slot>,
    before: Vec<Registers>,
    slots_on_entry: Vec<Slots>,
    exposure: Exposure,
    /// The Thread, which a P/Invoke's temporary holds for the whole method.
    thread: Option<ValueId>,
}

impl Flow {
    pub fn of(listing: &Listing, blocks: &Blocks) -> Flow {
        solve::solve(listing, blocks)
    }

    /// What a register holds just before an instruction, at the size that it was written with.
    pub fn value(&self, at: usize, register: Reg) -> ValueId {
        self.before[at][usize::from(register.0)]
    }

    /// The same, as the value that it began as.
    pub fn origin(&self, at: usize, register: Reg) -> ValueId {
        self.values.origin(self.value(at, register))
    }

    /// Every register that holds something just before an instruction.
    pub fn registers(&self, at: usize) -> impl Iterator<Item = (Reg, ValueId)> {
        let all = (0..).map(Reg).zip(self.before[at][..Reg::COUNT].iter().copied());
        all.filter(|&(_, value)| value != ValueId::NONE)
    }

    pub fn flags(&self, at: usize) -> ValueId {
        self.before[at][FLAGS]
    }

    pub fn memory(&self, at: usize) -> ValueId {
        self.before[at][MEMORY]
    }

    /// Whether a callee may be able to reach it.
    pub fn is_exposed(&self, slot: Slot) -> bool {
        self.exposure.contains(slot)
    }

    pub fn is_thread(&self, value: ValueId) -> bool {
        self.thread == Some(self.values.origin(value))
    }

    /// Use [`Flow::advance`] to follow them through the block.
    pub fn slots_on_entry(&self, block: BlockId) -> Slots {
        self.slots_on_entry[block.index()].clone()
    }

    /// Takes the slots from before an instruction to after it.
    pub fn advance(&self, slots: &mut Slots, step: &Step) {
        let stored = |access: Access| {
            let slot = self.values.slot(access.address)?;
            Some(Stored { slot, bytes: self.values[access.value].bytes, value: access.value })
        };
        for loaded in step.loads.iter().copied().filter_map(stored) {
            if slots.covering(loaded.slot, loaded.bytes).is_none_or(|it| it.slot != loaded.slot) {
                slots.remember(loaded);
            }
        }
        let may_change = |it: &Stored| match step.forgets {
            Forgets::Nothing => false,
            Forgets::Exposed => self.exposure.contains(it.slot),
            Forgets::Everything => true,
        };
        if step.forgets != Forgets::Nothing {
            slots.0.retain(|it| !may_change(it) || self.is_thread(it.value));
        }
        step.stores().filter_map(stored).for_each(|it| slots.store(it));
    }
}
