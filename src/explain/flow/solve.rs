//! Runs the blocks, joining what their predecessors leave, until the back edges agree.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::execute::{Machine, State, full_size};
use super::slots::Exposure;
use super::{Anchor, Done, Flow, Kind, MEMORY, Slot, Slots, Step, Stored, ValueId, Values};
use crate::asm::{self, Effects};
use crate::explain::blocks::{BlockId, Blocks, Entrance};
use crate::listing::{Instruction, Listing, Stage};
use crate::target::Isa;
use crate::target::convention::Reg;

/// Values that pass from register to register each turn cost a round each. After this many rounds
/// everything gets a join at every loop.
const HOPEFUL_ROUNDS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    /// An index into the state's registers.
    Register(usize),
    Slot(Slot, u8),
}

struct Solver<'a> {
    listing: &'a Listing,
    blocks: &'a Blocks,
    effects: Vec<Effects>,
    flow: Flow,
    /// What a back edge is known to change, and to leave unknown.
    changed: FxHashSet<(BlockId, Place)>,
    lost: FxHashSet<(BlockId, Place)>,
    expects_the_worst: bool,
    /// The rest is of the current round.
    entries: Vec<Option<State>>,
    exits: Vec<Option<State>>,
    joins: Vec<(ValueId, BlockId, Place)>,
    has_news: bool,
}

pub(super) fn solve(listing: &Listing, blocks: &Blocks) -> Flow {
    let code = &listing.instructions;
    let flow = Flow {
        values: Values::new(),
        steps: code.iter().map(|_| Step::default()).collect(),
        frame_pointer: frame_pointer(listing),
        prolog_length: prolog_length(listing),
        frame_base: None,
        stack_base: None,
        before: vec![State::EMPTY.registers; code.len()],
        slots_on_entry: vec![Slots::default(); blocks.len()],
        exposure: Exposure::default(),
        thread: None,
    };
    let mut solver = Solver {
        listing,
        blocks,
        effects: code.iter().map(|it| asm::effects(listing.platform.isa, &it.asm)).collect(),
        flow,
        changed: FxHashSet::default(),
        lost: FxHashSet::default(),
        expects_the_worst: false,
        entries: Vec::new(),
        exits: Vec::new(),
        joins: Vec::new(),
        has_news: true,
    };
    let mut rounds = 0;
    while solver.has_news && !solver.expects_the_worst {
        solver.expects_the_worst = rounds == HOPEFUL_ROUNDS;
        solver.run_round();
        rounds += 1;
    }
    solver.connect_joins();
    solver.flow
}

fn prolog_length(listing: &Listing) -> usize {
    let platform = listing.platform;
    if let Some(size) = listing.traits.prolog_size {
        return listing.instructions.partition_point(|it| it.offset.is_some_and(|it| it < size));
    }
    let first_group = listing.instructions.iter().take_while(|it| it.group.0 == 0);
    let unbroken = first_group.enumerate().take_while(|(at, it)| *at == 0 || !it.follows_gap);
    if listing.traits.starts_with_prolog {
        return unbroken.count();
    }
    // Without a label, only the steps that no body has are sure to be the prolog's.
    let builds_frame = |(at, it): &(usize, &Instruction)| {
        let first = it.asm.register(0).map(|it| it.id);
        let base = it.asm.memory().and_then(|memory| memory.base).or(it.asm.register(1));
        let is_from_stack = base.is_some_and(|it| it.id == platform.stack_pointer());
        let is_saved = first.is_some_and(|it| platform.may_be_callee_saved().contains(it));
        match it.asm.mnemonic.as_str() {
            "push" if platform.isa == Isa::X86 && *at == 0 => {
                first == Some(platform.frame_pointer())
            }
            "push" => is_saved || first.is_some() && platform.isa == Isa::X64,
            "sub" => first == Some(platform.stack_pointer()) && it.asm.immediate().is_some(),
            "stp" | "str" => is_from_stack && is_saved,
            "mov" | "lea" | "add" => {
                *at > 0 && is_from_stack && first == Some(platform.frame_pointer())
            }
            "vzeroupper" => *at > 0,
            _ => false,
        }
    };
    unbroken.take_while(builds_frame).count()
}

/// In a fragment, only a frame has anything below the address in that register.
fn frame_pointer(listing: &Listing) -> Option<Reg> {
    let register = listing.platform.frame_pointer();
    let stack = listing.platform.stack_pointer();
    let shows_frame = |it: &Instruction| {
        let memory = it.asm.memory().filter(|memory| memory.index.is_none());
        let base = memory.and_then(|memory| memory.base).map(|base| base.id);
        let is_below = base == Some(register) && memory.is_some_and(|it| it.displacement < 0);
        let source = if it.asm.is(&["lea"]) { base } else { it.asm.register(1).map(|it| it.id) };
        let is_set =
            it.asm.register(0).is_some_and(|to| to.id == register) && source == Some(stack);
        is_below || is_set && it.group.index() == 0
    };
    let is_shown = || listing.instructions.iter().any(shows_frame);
    let has_frame = listing.platform.isa == Isa::Arm64
        || listing.traits.has_frame_pointer.unwrap_or_else(is_shown);
    has_frame.then_some(register)
}

impl Solver<'_> {
    fn run_round(&mut self) {
        self.flow.values = Values::new();
        self.flow.thread = None;
        self.entries = vec![None; self.blocks.len()];
        self.exits = vec![None; self.blocks.len()];
        self.joins.clear();
        self.has_news = false;
        for &block in &self.blocks.order {
            let mut state = self.state_on_entry(block);
            self.flow.slots_on_entry[block.index()] = state.slots.clone();
            if self.has_back_edge(block) {
                self.entries[block.index()] = Some(state.clone());
            }
            for at in self.blocks[block].span.clone() {
                self.run_instruction(at, &mut state);
            }
            self.exits[block.index()] = Some(state);
        }
        self.blocks.ids().for_each(|block| self.check_back_edges(block));
    }

    fn run_instruction(&mut self, at: usize, state: &mut State) {
        let stack = self.listing.platform.stack_pointer();
        let is_past_prolog = at >= self.flow.prolog_length;
        if at == self.flow.prolog_length {
            let slot = |register| self.flow.values.slot(state.get(register));
            (self.flow.frame_base, self.flow.stack_base) =
                (self.flow.frame_pointer.and_then(slot), slot(stack));
        }
        Machine::run(self.listing, &mut self.flow, state, at, &self.effects[at]);
        // The addresses that a prolog takes are only for zeroing and probing.
        for done in &self.flow.steps[at].done {
            if let Done::Set(register, value) = *done
                && register.id != stack
                && Some(register.id) != self.flow.frame_pointer
                && let Some(slot) = self.flow.values.slot(value).filter(|_| is_past_prolog)
            {
                self.has_news |= self.flow.exposure.add(slot);
            }
        }
    }

    fn has_back_edge(&self, block: BlockId) -> bool {
        self.blocks[block].predecessors.iter().any(|&from| self.blocks.is_back_edge(from, block))
    }

    fn state_on_entry(&mut self, block: BlockId) -> State {
        if let Some(entrance) = self.blocks[block].entrance {
            return self.state_from_outside(block, entrance);
        }
        // Taken out while joins are made, and put back below.
        let exits = std::mem::take(&mut self.exits);
        let from = self.blocks[block].predecessors.iter();
        let arriving: SmallVec<[&State; 2]> =
            from.filter_map(|it| exits[it.index()].as_ref()).collect();
        let mut state = arriving.first().map_or(State::EMPTY, |&first| first.clone());
        let has_back_edge = self.has_back_edge(block);
        if arriving.len() > 1 || has_back_edge {
            for index in 0..state.registers.len() {
                let brought = arriving.iter().map(|it| it.registers[index]);
                state.registers[index] =
                    self.join(block, Place::Register(index), brought, has_back_edge);
            }
            state.slots.0.retain_mut(|stored| {
                let place = Place::Slot(stored.slot, stored.bytes);
                let brought = arriving.iter().map(|it| value_in(it, place));
                stored.value = self.join(block, place, brought, has_back_edge);
                stored.value != ValueId::NONE
            });
        }
        drop(arriving);
        self.exits = exits;
        state
    }

    fn join(
        &mut self,
        block: BlockId,
        place: Place,
        mut brought: impl Iterator<Item = ValueId> + Clone,
        has_back_edge: bool,
    ) -> ValueId {
        let first = brought.clone().next().unwrap_or(ValueId::NONE);
        if brought.clone().any(|it| it == ValueId::NONE)
            || has_back_edge && self.lost.contains(&(block, place))
        {
            return ValueId::NONE;
        }
        let frame_registers =
            [Some(self.listing.platform.stack_pointer()), self.flow.frame_pointer];
        let is_for = |register: Reg| place == Place::Register(register.0.into());
        let is_frame_register = frame_registers.into_iter().flatten().any(is_for);
        let may_change = has_back_edge
            && (self.expects_the_worst && !is_frame_register
                || self.changed.contains(&(block, place)));
        if !may_change && brought.all(|it| self.flow.values.agree(first, it)) {
            return first;
        }
        if is_frame_register {
            return self.stack_at(block);
        }
        let bytes = match place {
            Place::Register(index) => full_size(Reg(index as u8), self.listing.platform.isa),
            Place::Slot(_, bytes) => bytes,
        };
        let join = self.flow.values.add(Kind::Join(block), bytes, None);
        self.joins.push((join, block, place));
        join
    }

    fn address(&mut self, slot: Slot) -> ValueId {
        self.flow.values.add(Kind::Stack(slot), self.listing.platform.isa.word(), None)
    }

    fn stack_at(&mut self, block: BlockId) -> ValueId {
        let anchor = Anchor::StackAt(self.blocks[block].span.start as u32);
        self.address(Slot { anchor, offset: 0 })
    }

    fn state_from_outside(&mut self, block: BlockId, entrance: Entrance) -> State {
        let platform = self.listing.platform;
        let is_osr = self.listing.tier.as_ref().is_some_and(|it| it.stage == Stage::Osr);
        let mut state = State::EMPTY;
        state.registers[MEMORY] = self.flow.values.add(Kind::Opaque, 0, None);
        let has_arguments = entrance == Entrance::Method && !is_osr;
        for register in (0..64).map(Reg) {
            let kind = if has_arguments { Kind::Entry(register) } else { Kind::Opaque };
            state
                .set(register, self.flow.values.add(kind, full_size(register, platform.isa), None));
        }
        if let Some(&register) = platform.integer_arguments().first().filter(|_| !has_arguments) {
            // A funclet's exception arrives in this one or, before .NET 10 on x64, in the next.
            let bytes = platform.isa.word();
            state.set(register, self.flow.values.add(Kind::Incoming(register), bytes, None));
        }
        // What the prolog left is known only once the first block has been run.
        let is_first = block.index() == 0;
        let stack = match (entrance, self.flow.stack_base) {
            (Entrance::Method, _) => self.address(Slot { anchor: Anchor::Entry, offset: 0 }),
            (Entrance::Resumption, Some(base)) => self.address(base),
            _ => self.stack_at(block),
        };
        state.set(platform.stack_pointer(), stack);
        if let Some(register) = self.flow.frame_pointer.filter(|_| entrance != Entrance::Method) {
            let unseen = Slot { anchor: Anchor::FramePointer, offset: 0 };
            let base = self.flow.frame_base.filter(|_| !is_first).unwrap_or(unseen);
            state.set(register, self.address(base));
        }
        state
    }

    fn check_back_edges(&mut self, block: BlockId) {
        let Some(entry) = self.entries[block.index()].take() else { return };
        if self.blocks[block].entrance.is_some() {
            return;
        }
        let registers = entry.registers.iter().enumerate();
        let registers = registers.map(|(index, &value)| (Place::Register(index), value));
        let slots = entry.slots.iter().map(|it| (Place::Slot(it.slot, it.bytes), it.value));
        for (place, assumed) in registers.chain(slots).filter(|&(_, it)| it != ValueId::NONE) {
            for &from in &self.blocks[block].predecessors {
                let exit = self.exits[from.index()].as_ref();
                let Some(exit) = exit.filter(|_| self.blocks.is_back_edge(from, block)) else {
                    continue;
                };
                let brought = value_in(exit, place);
                let is_joined = self.flow.values[assumed].kind == Kind::Join(block);
                if brought == ValueId::NONE {
                    self.has_news |= self.lost.insert((block, place));
                } else if !is_joined && !self.flow.values.agree(assumed, brought) {
                    self.has_news |= self.changed.insert((block, place));
                }
            }
        }
    }

    fn connect_joins(&mut self) {
        for &(join, block, place) in &self.joins {
            let brought =
                |&from: &BlockId| Some((from, value_in(self.exits[from.index()].as_ref()?, place)));
            let inputs = self.blocks[block].predecessors.iter().filter_map(brought).collect();
            self.flow.values.set_inputs(join, inputs);
        }
        // Dissolving one may free another: an inner loop's join frees the outer loop's.
        for _ in 0..3 {
            let count = self.joins.len();
            self.joins.retain(|&(join, _, place)| {
                place == Place::Register(MEMORY) || !self.flow.values.dissolve(join)
            });
            if self.joins.len() == count {
                break;
            }
        }
    }
}

fn value_in(state: &State, place: Place) -> ValueId {
    match place {
        Place::Register(index) => state.registers[index],
        Place::Slot(slot, bytes) => {
            let is_there = |it: &&Stored| it.slot == slot && it.bytes == bytes;
            state.slots.iter().find(is_there).map_or(ValueId::NONE, |it| it.value)
        }
    }
}
