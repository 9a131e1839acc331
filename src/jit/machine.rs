//! Steps: three-address operations on virtual registers, the same for every target.
//!
//! Lowering makes them from trees, the allocator gives them registers, and a back end expands each
//! into a few machine instructions. No condition flags live from one step to the next, so spill
//! code can go anywhere.

use super::ir::{Arith, Function, LocalId, Ty};
use crate::il::intrinsics::Atomic;
use crate::il::{ClauseId, Condition, RegionId, RegionKind};
use crate::listing::comment::{FramePointerReason, InMemory};
use crate::listing::{Comment, NodeId};
use crate::target::convention::{Reg, RegSet};
use crate::target::{Helper, Symbol};
use crate::types::{MethodId, Storage};

/// Numbers below 64 are the machine's own registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct VReg(pub u32);

impl VReg {
    pub const FIRST: usize = 64;

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn physical(self) -> Option<Reg> {
        (self.index() < Self::FIRST).then_some(Reg(self.0 as u8))
    }

    /// After allocation, when every register is the machine's.
    pub fn reg(self) -> Reg {
        debug_assert!(self.physical().is_some());
        Reg(self.0 as u8)
    }
}

impl From<Reg> for VReg {
    fn from(reg: Reg) -> VReg {
        VReg(reg.0.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SlotId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TableId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct StepId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Base {
    Reg(VReg),
    Slot(SlotId),
    /// The stack arguments of this method's calls.
    Outgoing,
    /// This method's own stack arguments.
    Incoming,
    /// A cell or a flag that lies near the code.
    Symbol(Symbol),
    /// A float with these bits, in the method's data.
    Constant(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Address {
    pub base: Base,
    /// A 64-bit register, and its scale: 1, 2, 4 or 8.
    pub index: Option<(VReg, u8)>,
    pub offset: i32,
    /// Whether an access here is what checks a pointer for null.
    pub may_fault: bool,
    pub manner: Manner,
}

/// How a load or a store is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Manner {
    Plain,
    /// It acquires or releases. Only on a target with weak memory ordering.
    Ordered,
    /// One instruction may make both it and the next step, if that is the like access just above.
    Pairable,
}

impl Address {
    pub fn of(base: Base) -> Address {
        Address { base, index: None, offset: 0, may_fault: false, manner: Manner::Plain }
    }

    pub fn at(register: impl Into<VReg>, offset: i32) -> Address {
        Address::of(Base::Reg(register.into())).plus(offset)
    }

    pub fn plus(self, offset: i32) -> Address {
        Address { offset: self.offset.wrapping_add(offset), ..self }
    }

    pub fn faulting(self) -> Address {
        Address { may_fault: true, ..self }
    }

    pub fn pairable(self) -> Address {
        Address { manner: Manner::Pairable, ..self }
    }

    /// The register, if the address is just that.
    pub fn as_register(self) -> Option<VReg> {
        match self {
            Address { base: Base::Reg(register), index: None, offset: 0, .. } => Some(register),
            _ => None,
        }
    }

    fn visit(&mut self, visit: &mut impl FnMut(&mut VReg)) {
        if let Base::Reg(base) = &mut self.base {
            visit(base);
        }
        if let Some((index, _)) = &mut self.index {
            visit(index);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operand {
    Reg(VReg),
    Imm(i32),
    /// Only on a target with memory operands.
    Mem(Address),
    /// Only on a target with shifted operands, in a sum, a difference or a logical operation.
    Shifted(VReg, Arith, u8),
}

impl Operand {
    fn visit(&mut self, visit: &mut impl FnMut(&mut VReg)) {
        match self {
            Operand::Reg(register) | Operand::Shifted(register, ..) => visit(register),
            Operand::Imm(_) => {}
            Operand::Mem(address) => address.visit(visit),
        }
    }

    pub fn mentions(mut self, register: VReg) -> bool {
        let mut found = false;
        self.visit(&mut |used| found |= *used == register);
        found
    }
}

/// `left` is no immediate, at most one operand is in memory, and floats are both in registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Test {
    pub kind: TestKind,
    pub ty: Ty,
    pub left: Operand,
    pub right: Operand,
    /// Owns the comparing instruction.
    pub node: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TestKind {
    Compare(Condition),
    /// Whether the two have any bit in common, or none.
    Bits {
        any: bool,
    },
    /// Whether either float is NaN.
    Unordered,
}

impl Test {
    pub fn negated(self) -> Test {
        let kind = match self.kind {
            TestKind::Compare(condition) => {
                TestKind::Compare(condition.negated(self.ty.is_float()))
            }
            TestKind::Bits { any } => TestKind::Bits { any: !any },
            TestKind::Unordered => unreachable!("only selects test for NaN"),
        };
        Test { kind, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unary {
    Neg,
    Not,
    Intrinsic(Function),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Overflow {
    pub unsigned: bool,
    pub handler: Label,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CallTarget {
    Helper(Helper),
    /// The address to call is stored here.
    Cell(Address),
    Register(VReg),
    Finally(Label),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CallSite {
    pub target: CallTarget,
    /// What the listing calls the target.
    pub method: Option<MethodId>,
    pub arguments: RegSet,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Inst {
    Label(Label),
    /// Copies bits, also between the two register files. Vanishes if the registers are the same.
    Move {
        ty: Ty,
        dst: VReg,
        src: VReg,
    },
    /// A float is given by its bits.
    Const {
        ty: Ty,
        dst: VReg,
        value: i64,
    },
    LoadSymbol {
        dst: VReg,
        symbol: Symbol,
    },
    LoadLabel {
        dst: VReg,
        label: Label,
    },
    LoadTable {
        dst: VReg,
        table: TableId,
    },
    Lea {
        ty: Ty,
        dst: VReg,
        address: Address,
    },
    /// A small type is widened to 32 bits.
    Load {
        ty: Ty,
        dst: VReg,
        address: Address,
    },
    Store {
        ty: Ty,
        address: Address,
        src: Operand,
    },
    /// `[address] op= src`. Only on a target with memory operands.
    Update {
        op: Arith,
        ty: Ty,
        address: Address,
        src: Operand,
    },
    NullCheck(Address),
    /// `right` does not use `dst`, unless `left` is `dst` too. A divisor is no immediate.
    Binary {
        op: Arith,
        ty: Ty,
        dst: VReg,
        left: VReg,
        right: Operand,
        overflow: Option<Overflow>,
    },
    Unary {
        op: Unary,
        ty: Ty,
        dst: VReg,
        src: VReg,
    },
    /// Widens an integer from its low bits, or converts to, from or between floats.
    Convert {
        from: Storage,
        to: Storage,
        dst: VReg,
        src: VReg,
    },
    Set {
        test: Test,
        dst: VReg,
    },
    /// Of integers. A float test is not for equality.
    Select {
        test: Test,
        ty: Ty,
        dst: VReg,
        if_true: VReg,
        if_false: VReg,
    },
    Branch {
        test: Test,
        target: Label,
    },
    Jump(Label),
    /// To one of the table's labels.
    JumpRegister {
        target: VReg,
        table: TableId,
    },
    Call {
        site: CallSite,
        results: RegSet,
        clobbers: RegSet,
        native_return: Option<Label>,
    },
    /// Takes `size` zeroed bytes from the stack. Gives null for none.
    LocalAlloc {
        dst: VReg,
        size: VReg,
    },
    /// Keeps later accesses behind the load before it or, if not `after_load`, every earlier access
    /// ahead of every later one. Only a target with weak memory ordering has the first kind.
    Fence {
        after_load: bool,
    },
    /// Gives the old value at `pointer`, zero-extended. `dst` is none of the operands, and a small
    /// `comparand` is zero-extended too. Where memory ordering is weak, a fence must follow.
    Atomic {
        op: Atomic,
        ty: Ty,
        dst: VReg,
        pointer: VReg,
        value: VReg,
        comparand: Option<VReg>,
    },
    /// Follows a call that does not return.
    Trap,

    /// Builds the frame. The steps up to the next label move the arguments home.
    Prolog,
    /// Takes the frame down, then returns with `results` live or jumps to `tail`.
    Epilog {
        results: RegSet,
        tail: Option<CallSite>,
    },
    FuncletProlog(ClauseId, RegionKind),
    FuncletEpilog {
        results: RegSet,
        clause: ClauseId,
        kind: RegionKind,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    /// The operand that a two-address instruction would overwrite.
    UseFirst,
    Use,
    Def,
}

impl Inst {
    /// Visits the registers that it names, the uses first.
    pub fn visit(&mut self, mut visit: impl FnMut(&mut VReg, Access)) {
        let (first, dst) = match self {
            Inst::Move { dst, src, .. }
            | Inst::Unary { dst, src, .. }
            | Inst::Convert { dst, src, .. } => (Some(src), Some(dst)),
            Inst::LocalAlloc { dst, size } => (Some(size), Some(dst)),
            Inst::Const { dst, .. }
            | Inst::LoadSymbol { dst, .. }
            | Inst::LoadLabel { dst, .. }
            | Inst::LoadTable { dst, .. } => (None, Some(dst)),
            Inst::JumpRegister { target, .. } => (Some(target), None),
            Inst::Lea { dst, address, .. } | Inst::Load { dst, address, .. } => {
                address.visit(&mut |register| visit(register, Access::Use));
                (None, Some(dst))
            }
            Inst::Store { address, src, .. } | Inst::Update { address, src, .. } => {
                address.visit(&mut |register| visit(register, Access::Use));
                src.visit(&mut |register| visit(register, Access::Use));
                (None, None)
            }
            Inst::Binary { dst, left, right, .. } => {
                right.visit(&mut |register| visit(register, Access::Use));
                (Some(left), Some(dst))
            }
            Inst::Atomic { dst, pointer, value, comparand, .. } => {
                visit(pointer, Access::Use);
                visit(value, Access::Use);
                comparand.iter_mut().for_each(|comparand| visit(comparand, Access::Use));
                (None, Some(dst))
            }
            Inst::Set { test, dst } => (test.visit(&mut visit), Some(dst)),
            Inst::Branch { test, .. } => (test.visit(&mut visit), None),
            Inst::Select { test, dst, if_true, if_false, .. } => {
                test.visit(&mut visit);
                visit(if_true, Access::Use);
                (Some(if_false), Some(dst))
            }
            Inst::NullCheck(address)
            | Inst::Call { site: CallSite { target: CallTarget::Cell(address), .. }, .. }
            | Inst::Epilog {
                tail: Some(CallSite { target: CallTarget::Cell(address), .. }), ..
            } => {
                address.visit(&mut |register| visit(register, Access::Use));
                (None, None)
            }
            Inst::Call { site: CallSite { target: CallTarget::Register(target), .. }, .. }
            | Inst::Epilog {
                tail: Some(CallSite { target: CallTarget::Register(target), .. }),
                ..
            } => (Some(target), None),
            _ => (None, None),
        };
        first.into_iter().for_each(|register| visit(register, Access::UseFirst));
        dst.into_iter().for_each(|register| visit(register, Access::Def));
    }

    /// The machine registers that it reads and writes without naming them.
    pub fn implicit(&self) -> (RegSet, RegSet) {
        match *self {
            Inst::Call { site, results, .. } => (site.arguments, results),
            Inst::Epilog { tail: Some(site), .. } => (site.arguments, RegSet::EMPTY),
            Inst::Epilog { results, .. } | Inst::FuncletEpilog { results, .. } => {
                (results, RegSet::EMPTY)
            }
            _ => (RegSet::EMPTY, RegSet::EMPTY),
        }
    }

    pub fn falls_through(&self) -> bool {
        !matches!(
            self,
            Inst::Jump(_)
                | Inst::JumpRegister { .. }
                | Inst::Trap
                | Inst::Epilog { .. }
                | Inst::FuncletEpilog { .. }
        )
    }
}

impl Test {
    /// A test overwrites neither operand, so it has no first one to give.
    fn visit<'a>(&mut self, visit: &mut impl FnMut(&mut VReg, Access)) -> Option<&'a mut VReg> {
        self.left.visit(&mut |register| visit(register, Access::Use));
        self.right.visit(&mut |register| visit(register, Access::Use));
        None
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub inst: Inst,
    pub id: StepId,
    pub node: NodeId,
}

/// Which of a step's instructions a comment goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anchor {
    /// The one that does the work.
    Main,
    /// On ARM64, the load of a call's target.
    BeforeLast,
    Last,
}

/// What a virtual register or a frame slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holder {
    Local(LocalId),
    Node(NodeId),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub ty: Ty,
    pub holder: Holder,
    /// Carries a spilled value to or from one step, so spilling it again would gain nothing.
    pub is_reload: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    /// A multiple of eight.
    pub size: u32,
    pub holder: Holder,
    pub reason: InMemory,
    pub kind: SlotKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SlotKind {
    Plain,
    Zeroed,
    /// Lies above all the others.
    GsCookie,
    /// A stack argument, at this offset.
    Incoming(u32),
    /// Holds a register's value only while a call runs.
    Save,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LabelInfo {
    pub weight: f32,
    pub region: Option<RegionId>,
    /// Nothing is live there, so a branch to it does not end a block.
    pub never_returns: bool,
}

/// Where a local is for the whole method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    Unused,
    Register(VReg),
    Slot(SlotId),
}

/// A method as steps.
#[derive(Default)]
pub(super) struct Code {
    pub steps: Vec<Step>,
    /// By virtual register, less [`VReg::FIRST`].
    pub values: Vec<Value>,
    pub labels: Vec<LabelInfo>,
    pub slots: Vec<Slot>,
    pub tables: Vec<Vec<Label>>,
    /// By local.
    pub homes: Vec<Home>,
    pub outgoing_bytes: u32,
    pub makes_calls: bool,
    pub has_local_alloc: bool,
    pub has_pinvoke: bool,
    pub frame_pointer: Option<FramePointerReason>,
    /// Comments on single steps. Stays empty when comments are off.
    pub notes: Vec<(StepId, Anchor, Comment)>,
    step_count: u32,
}

impl Code {
    /// What the entries of jump tables count from: the start of the body.
    pub const TABLE_BASE: Label = Label(0);

    pub fn step(&mut self, inst: Inst, node: NodeId) -> Step {
        self.step_count += 1;
        Step { inst, id: StepId(self.step_count - 1), node }
    }

    pub fn new_register(&mut self, value: Value) -> VReg {
        self.values.push(value);
        VReg((VReg::FIRST + self.values.len() - 1) as u32)
    }

    pub fn value(&self, register: VReg) -> &Value {
        &self.values[register.index() - VReg::FIRST]
    }

    pub fn new_slot(&mut self, slot: Slot) -> SlotId {
        self.slots.push(Slot { size: slot.size.max(1).next_multiple_of(8), ..slot });
        SlotId(self.slots.len() as u32 - 1)
    }

    pub fn slot(&self, slot: SlotId) -> &Slot {
        &self.slots[slot.0 as usize]
    }

    pub fn label(&self, label: Label) -> &LabelInfo {
        &self.labels[label.0 as usize]
    }
}
