//! One instruction: its syntax, and where control goes after it.

use std::sync::Arc;

use super::{Anchor, Condition, Label, Memory, Operand, Register};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Instruction {
    /// As printed, in lower case: `vaddsd`, `tail.jmp`.
    pub mnemonic: String,
    pub operands: Vec<Operand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    Next,
    Call,
    /// To its target or to the next instruction.
    Branch,
    Jump,
    Return,
    Trap,
}

impl Instruction {
    pub fn is(&self, mnemonics: &[&str]) -> bool {
        mnemonics.contains(&self.mnemonic.as_str())
    }

    pub fn control(&self) -> Control {
        match self.mnemonic.as_str() {
            "call" | "bl" | "blr" => Control::Call,
            "jmp" | "tail.jmp" | "rex.jmp" | "b" | "br" | "br_tail" | "b_tail" => Control::Jump,
            "cbz" | "cbnz" | "tbz" | "tbnz" => Control::Branch,
            "ret" => Control::Return,
            "int3" | "int" | "ud2" | "brk" | "bkpt" | "brk_unix" | "brk_windows" => Control::Trap,
            _ if self.branch_condition().is_some() => Control::Branch,
            _ => Control::Next,
        }
    }

    /// What a branch asks of the flags.
    pub fn branch_condition(&self) -> Option<Condition> {
        match self.mnemonic.split_at_checked(1)? {
            ("j", suffix) => Condition::of_x64(suffix),
            ("b", suffix) => Condition::of_arm64(suffix.trim_start_matches('.')),
            _ => None,
        }
    }

    pub fn is_call(&self) -> bool {
        self.control() == Control::Call
    }

    pub fn is_jump(&self) -> bool {
        self.control() == Control::Jump
    }

    pub fn is_branch(&self) -> bool {
        self.control() == Control::Branch
    }

    pub fn falls_through(&self) -> bool {
        matches!(self.control(), Control::Next | Control::Call | Control::Branch)
    }

    pub fn register(&self, position: usize) -> Option<Register> {
        self.operands.get(position)?.register()
    }

    pub fn registers(&self) -> impl Iterator<Item = Register> {
        (0..self.operands.len()).filter_map(|position| self.register(position))
    }

    /// The last operand, if it is a whole number.
    pub fn immediate(&self) -> Option<i64> {
        match self.operands.last()? {
            Operand::Immediate(value) => Some(*value),
            _ => None,
        }
    }

    /// The size of an `align`.
    pub fn padding(&self) -> Option<u32> {
        self.immediate().filter(|_| self.is(&["align"]))?.try_into().ok()
    }

    pub fn memory(&self) -> Option<&Memory> {
        self.operands.iter().find_map(|operand| match operand {
            Operand::Memory(memory) => Some(memory),
            _ => None,
        })
    }

    pub fn label(&self) -> Option<Label> {
        match self.operands.last()? {
            Operand::Label(label) => Some(*label),
            _ => None,
        }
    }

    /// The name that an operand gives: of a call's target, or of what its cell holds.
    pub fn symbol(&self) -> Option<&Arc<str>> {
        self.operands.iter().find_map(|operand| match operand {
            Operand::Symbol(name) => Some(name),
            Operand::Memory(Memory { anchor: Anchor::Cell(name), .. }) => Some(name),
            _ => None,
        })
    }
}
