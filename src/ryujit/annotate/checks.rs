//! Null, bounds, overflow and static-constructor checks, each told by where its failure leads.

use super::Reading;
use crate::listing::comment::{CheckNote, ObservedNote, Thrown};
use crate::ryujit::parse::{Instruction, Isa, Operand};

impl Reading<'_> {
    pub(super) fn explain_checks(&mut self) {
        for (at, it) in self.code.iter().enumerate() {
            if it.is_conditional_jump() {
                self.explain_branch(at);
            } else if self.is_null_check(at) {
                self.note(at, CheckNote::ExplicitNull { subject: None });
            } else if it.is(&["div", "idiv"]) {
                self.note(at, CheckNote::HardwareDivision { signed: it.is(&["idiv"]) });
            } else if it.is(&["lea", "adr"]) && self.is_jump_table(it) {
                self.note(at, CheckNote::SwitchTable);
            } else if it.is(&["align"]) && it.padding().is_some_and(|bytes| bytes > 0) {
                self.note(at, ObservedNote::LoopAlignment);
            }
        }
    }

    /// What a call throws, if it is the first thing in its group.
    fn thrown_by(&self, call: usize) -> Option<Thrown> {
        let only_finds_helper = self.preceding(call).all(|at| {
            self.code[at].is(&["movz", "movk", "ldr", "adrp", "add"]) && self.abi.isa == Isa::Arm64
        });
        match self.helper(call).filter(|_| only_finds_helper)? {
            "RNGCHKFAIL" => Some(Thrown::IndexOutOfRange),
            "OVERFLOW" => Some(Thrown::Overflow),
            "THROWDIVZERO" => Some(Thrown::DivideByZero),
            _ => None,
        }
    }

    fn explain_branch(&mut self, at: usize) {
        let branch = &self.code[at];
        let (taken, setter) = (self.call_at_target(branch), self.flag_setter(at));
        let is_in_target = |&call: &usize| Some(self.code[call].group) == self.flow.target(branch);
        if let Some((call, thrown)) =
            taken.filter(is_in_target).and_then(|it| Some((it, self.thrown_by(it)?)))
        {
            self.note(at, CheckNote::JumpToThrow(thrown));
            self.note(call, CheckNote::ThrowBlock(thrown));
            let Some((setter, test)) = setter.map(|it| (it, &self.code[it])) else { return };
            let check = match thrown {
                Thrown::IndexOutOfRange
                    if test.is(&["cmp"]) && branch.is(&["jae", "jbe", "bhs", "bls"]) =>
                {
                    Some(CheckNote::Bounds { index: None, array: None })
                }
                Thrown::Overflow => checked_arithmetic(test, branch),
                Thrown::DivideByZero if test.is(&["cmp"]) && branch.is(&["beq"]) => {
                    Some(CheckNote::DivisorZero)
                }
                _ => None,
            };
            return check.into_iter().for_each(|check| self.note(setter, check));
        }
        // One side or the other runs the constructor.
        let runs_constructor = |call: usize| {
            self.helper(call).is_some_and(|it| {
                it.ends_with("STATIC_BASE") && !it.contains("THREAD")
                    || it.starts_with("CLASSINIT")
                    || it.starts_with("GETSHARED") && !it.contains("THREAD")
                    || it == "INITCLASS"
            })
        };
        let slow_path = if branch.is(&["je", "tbz"]) {
            taken
        } else {
            self.first_call_from(at + 1).filter(|_| branch.is(&["jne", "tbnz"]))
        };
        if slow_path.is_some_and(runs_constructor) {
            let is_flag_test = |&it: &usize| {
                self.code[it].is(&["test"])
                    && self.code[it].immediate() == Some(1)
                    && self.code[it].memory().is_some()
            };
            let test = if branch.is(&["tbz", "tbnz"]) {
                Some(at).filter(|_| branch.operands.get(1) == Some(&Operand::Immediate(0)))
            } else {
                setter.filter(is_flag_test)
            };
            test.into_iter().for_each(|test| self.note(test, ObservedNote::InitCheck));
        }
    }

    /// A read whose result nothing uses: a load to the zero register, or a comparison of memory
    /// with its own address whose flags are not tested.
    fn is_null_check(&self, at: usize) -> bool {
        let it = &self.code[at];
        let Some(memory) = it.memory().filter(|it| it.index.is_none() && it.displacement == 0)
        else {
            return false;
        };
        let Some(base) = memory.base.filter(|&it| !self.abi.is_frame_register(it)) else {
            return false;
        };
        if it.mnemonic.starts_with("ldr") {
            return matches!(it.operands[0], Operand::Zero(_));
        }
        let tests_flags = |it: &Instruction| {
            it.is_conditional_jump()
                || it.mnemonic.starts_with("set")
                || it.mnemonic.starts_with("cmov")
        };
        let is_tested = self.code.get(at + 1).is_some_and(tests_flags);
        it.is(&["cmp"])
            && it.register(1).is_some_and(|it| it.id == base && it.bytes <= 4)
            && !is_tested
    }

    fn is_jump_table(&self, it: &Instruction) -> bool {
        let Some(name) = it.memory().and_then(|it| it.data.as_deref()) else { return false };
        self.method
            .data
            .iter()
            .any(|line| line.split(' ').next() == Some(name) && line.contains("_IG"))
    }
}

fn checked_arithmetic(test: &Instruction, branch: &Instruction) -> Option<CheckNote> {
    let operation = match test.mnemonic.as_str() {
        "add" | "adds" => "addition",
        "sub" | "subs" => "subtraction",
        "imul" | "mul" => "multiplication",
        _ => return None,
    };
    let is_signed = branch.is(&["jo", "bvs"]) && !test.is(&["mul"]);
    let bytes = test.register(0).map(|it| it.bytes).or(test.memory().and_then(|it| it.bytes))?;
    let ty = match (bytes, is_signed) {
        _ if !branch.is(&["jo", "bvs", "jb", "bhs", "blo"]) => return None,
        (4, true) => "int",
        (4, false) => "uint",
        (8, true) => "long",
        (8, false) => "ulong",
        _ => return None,
    };
    Some(CheckNote::Overflow { operation, ty })
}
