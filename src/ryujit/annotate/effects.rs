//! What an instruction writes, and the registers that each platform gives a role.

use super::flow::Slot;
use crate::ryujit::parse::{Instruction, Isa, Memory, Method, Operand, Register};
use crate::target::convention::{AAPCS64, Reg, RegSet, SYSTEM_V, arm64, x64};

#[derive(Clone, Copy)]
pub(in crate::ryujit) struct Abi {
    pub isa: Isa,
    pub stack_pointer: Reg,
    /// `None` if the method uses that register for values.
    pub frame_pointer: Option<Reg>,
    /// The first two integer argument registers. `None` if the listing does not name its system.
    pub arguments: Option<[Reg; 2]>,
    pub preserved: RegSet,
}

impl Abi {
    pub fn of(method: &Method) -> Abi {
        let isa = method.isa;
        let convention = if isa == Isa::Arm64 { &AAPCS64 } else { &SYSTEM_V };
        let (stack_pointer, frame) = (convention.stack_pointer, convention.frame_pointer);
        let is_windows = method.header_says("Windows");
        let is_unix = ["Unix", "Apple", "Linux", "MacOS"].iter().any(|it| method.header_says(it));
        let index_registers = RegSet::of(&[x64::RSI, x64::RDI]);
        let (arguments, also_preserved) = match isa {
            Isa::Arm64 => (Some([Reg(0), Reg(1)]), RegSet::EMPTY),
            _ if isa == Isa::X86 || is_windows => (Some([x64::RCX, x64::RDX]), index_registers),
            _ => (is_unix.then_some([x64::RDI, x64::RSI]), RegSet::EMPTY),
        };
        // In a fragment, only a frame has anything below the address in that register.
        let is_frame = |it: &Instruction| {
            it.memory().is_some_and(|at| {
                at.base == Some(frame) && at.displacement < 0 && at.index.is_none()
            }) || it.register(0).is_some_and(|to| to.id == frame)
                && it.source_base() == Some(stack_pointer)
                && it.group == 0
        };
        let has_frame = isa == Isa::Arm64
            || method.header_says("bp based frame")
            || !method.header_says("sp based frame") && method.code.iter().any(is_frame);
        let preserved =
            convention.callee_saved.union(also_preserved).union(RegSet::of(&[stack_pointer]));
        Abi { isa, stack_pointer, frame_pointer: has_frame.then_some(frame), arguments, preserved }
    }

    pub fn is_frame_register(&self, register: Reg) -> bool {
        register == self.stack_pointer || Some(register) == self.frame_pointer
    }

    /// Whether a prolog that stores it is saving the caller's value. Windows has the most such.
    pub fn may_be_callee_saved(&self, register: Reg) -> bool {
        match self.isa {
            Isa::Arm64 => self.preserved.contains(register) || register == arm64::LR,
            _ => !matches!(register.0, 0..=2 | 8..=11 | 32..=37),
        }
    }

    pub fn slot(&self, memory: &Memory) -> Option<Slot> {
        let base =
            memory.base.filter(|&it| self.is_frame_register(it) && memory.index.is_none())?;
        Some((base, memory.displacement))
    }

    /// The slot whose address the instruction puts in an ordinary register.
    pub fn slot_addressed(&self, instruction: &Instruction) -> Option<Slot> {
        instruction.register(0).filter(|it| !self.is_frame_register(it.id))?;
        let base = instruction.source_base().filter(|&it| self.is_frame_register(it))?;
        match instruction.mnemonic.as_str() {
            "lea" => Some((base, instruction.memory()?.displacement)),
            "add" => Some((base, i64::from(instruction.immediate()? as i32))),
            "sub" => Some((base, -i64::from(instruction.immediate()? as i32))),
            _ => None,
        }
    }
}

impl Instruction {
    /// The register that a `mov`, `lea` or three-operand `add` starts from.
    pub(in crate::ryujit) fn source_base(&self) -> Option<Reg> {
        match self.mnemonic.as_str() {
            "lea" => self.memory()?.base,
            "mov" => Some(self.register(1)?.id),
            "add" | "sub" if self.operands.len() == 3 => Some(self.register(1)?.id),
            _ => None,
        }
    }

    /// Whether it moves a value unchanged.
    pub(in crate::ryujit) fn is_copy(&self) -> bool {
        let name = self.mnemonic.strip_prefix('v').unwrap_or(&self.mnemonic);
        self.operands.len() == 2
            && matches!(
                name,
                "mov"
                    | "movaps"
                    | "movups"
                    | "movdqa"
                    | "movdqu"
                    | "movdqu32"
                    | "movdqa32"
                    | "movss"
                    | "movsd"
                    | "movq"
                    | "movd"
                    | "fmov"
                    | "ldr"
                    | "str"
                    | "strb"
                    | "strh"
                    | "ldur"
                    | "stur"
            )
    }

    pub(in crate::ryujit) fn only_compares(&self) -> bool {
        self.is(&["cmp", "test", "bt", "cmn", "tst", "ccmp", "ccmn", "fcmp"])
            || self.mnemonic.contains("comis")
            || self.mnemonic.contains("ptest")
    }

    fn is_arm_store(&self) -> bool {
        self.mnemonic.starts_with("st") && self.memory().is_some()
    }

    /// How much memory it changes, if any. Too much is the safe answer.
    pub(in crate::ryujit) fn bytes_written(&self) -> Option<i64> {
        let size = |operand: &Operand| match operand {
            Operand::Register(Register { bytes, .. }) | Operand::Zero(bytes) => i64::from(*bytes),
            _ => 0,
        };
        match self.operands.first() {
            _ if self.is(&["strb", "sturb", "stlrb"]) => Some(1),
            _ if self.is(&["strh", "sturh", "stlrh"]) => Some(2),
            _ if self.is_arm_store() => Some(self.operands.iter().map(size).sum::<i64>().max(1)),
            Some(Operand::Memory(memory))
                if !self.only_compares()
                    && !self.is(&["push", "div", "idiv"])
                    && !self.is_call()
                    && !self.is_jump() =>
            {
                Some(memory.bytes.map_or(64, i64::from))
            }
            _ => self.is(&["rep", "movsq"]).then_some(64),
        }
    }

    /// For a plain store, the value.
    pub(in crate::ryujit) fn stored(&self) -> Option<&Operand> {
        self.bytes_written().filter(|_| self.is_copy())?;
        self.operands.get(usize::from(!self.is_arm_store()))
    }

    pub(in crate::ryujit) fn stored_register(&self) -> Option<Register> {
        if let Operand::Register(register) = self.stored()? { Some(*register) } else { None }
    }

    /// Apart from what a callee changes. Too many is the safe answer.
    pub(in crate::ryujit) fn registers_written(&self, isa: Isa) -> RegSet {
        let mut written = RegSet::EMPTY;
        let reads_only = self.only_compares()
            || self.is_jump()
            || self.is_conditional_jump()
            || self.is_call()
            || self.is(&["push", "ret"]);
        let is_exclusive = self.mnemonic.contains("xr");
        let is_atomic =
            ["ldadd", "ldset", "ldclr", "swp"].iter().any(|it| self.mnemonic.starts_with(it));
        let is_wide = self.is(&["div", "idiv", "mul"])
            || self.is(&["imul"]) && (self.operands.len() == 1 || self.text.contains("dx:"));
        let count = match self.mnemonic.as_str() {
            _ if reads_only || is_wide || self.is_arm_store() && !is_exclusive => 0,
            "ldp" | "ldpsw" | "xchg" | "xadd" | "mulx" => 2,
            _ => 1 + usize::from(is_atomic),
        };
        (0..count).filter_map(|it| self.register(it)).for_each(|it| written.insert(it.id));
        if isa == Isa::Arm64 {
            let is_post_indexed = self.operands.len() > 2 && self.immediate().is_some();
            let updated = self.memory().filter(|it| it.writes_back || is_post_indexed);
            updated.and_then(|it| it.base).into_iter().for_each(|base| written.insert(base));
            return written;
        }
        written.union(RegSet::of(match self.mnemonic.as_str() {
            _ if is_wide => &[x64::RAX, x64::RDX],
            "cdq" | "cqo" => &[x64::RDX],
            "cdqe" | "cwde" | "cmpxchg" => &[x64::RAX],
            "push" | "pop" => &[x64::RSP],
            "rep" | "movsq" => &[x64::RCX, x64::RSI, x64::RDI],
            "movsd" if self.operands.is_empty() => &[x64::RSI, x64::RDI],
            _ => &[],
        }))
    }
}
