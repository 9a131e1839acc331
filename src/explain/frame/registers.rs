//! What each register holds, at each instruction.

use crate::asm::Register;
use crate::explain::code::Code;
use crate::explain::flow::{Kind, ValueId};
use crate::explain::naming::{Namer, Want};
use crate::listing::{Holding, Runtime, Term};
use crate::target::Isa;
use crate::target::convention::{Reg, arm64};

pub(in crate::explain) struct Holdings {
    all: Vec<Holding>,
    /// By register: an index into `all`.
    latest: [Option<usize>; Reg::COUNT],
    /// The callee-saved registers that the method saves. The others are not worth a line.
    is_saved: [bool; Reg::COUNT],
}

impl Holdings {
    pub fn new(code: &Code) -> Holdings {
        let mut is_saved = [false; Reg::COUNT];
        for at in (0..code.flow.prolog_length).filter(|&at| code.step(at).store().is_some()) {
            for register in code.asm(at).registers() {
                let is_preserved = code.platform.may_be_callee_saved().contains(register.id);
                is_saved[usize::from(register.id.0)] = is_preserved;
            }
        }
        Holdings { all: Vec::new(), latest: [None; Reg::COUNT], is_saved }
    }

    pub fn look_at(&mut self, namer: &Namer, is_read: &[bool]) {
        let code = namer.study.code;
        for (register, value) in code.flow.registers(namer.at) {
            if register == code.platform.stack_pointer() {
                continue;
            }
            let Some((bytes, term)) = self.name(namer, register, value, is_read) else { continue };
            let name = Register::of(code.isa(), register, bytes).name;
            let latest = &mut self.latest[usize::from(register.0)];
            match latest.map(|index| &mut self.all[index]) {
                Some(it)
                    if it.instructions.end == namer.at && it.name == name && it.value == term =>
                {
                    it.instructions.end += 1;
                }
                _ => {
                    *latest = Some(self.all.len());
                    let instructions = namer.at..namer.at + 1;
                    self.all.push(Holding { register, name, instructions, value: term });
                }
            }
        }
    }

    /// With the width at which it holds that. `None` if there is nothing sure or useful to say.
    fn name(
        &self,
        namer: &Namer,
        register: Reg,
        value: ValueId,
        is_read: &[bool],
    ) -> Option<(u8, Term)> {
        let code = namer.study.code;
        let values = code.values();
        let word = code.isa().word();
        let origin = values.origin(value);
        if let Kind::Entry(own) = values[origin].kind
            && self.is_saved[usize::from(own.0)]
        {
            let name = Register::of(code.isa(), own, word).name;
            let is_link = own == arm64::LR && code.isa() == Isa::Arm64;
            let term = if is_link { Runtime::ReturnAddress } else { Runtime::Callers(name) };
            return Some((word, Term::Runtime(term)));
        }
        // The picture has an arrow for it.
        if Some(register) == code.flow.frame_pointer {
            return None;
        }
        if let Some(variable) = namer.variable_in(value) {
            return Some(variable);
        }
        let bytes = values[value].bytes;
        if let Kind::Entry(own) = values[origin].kind {
            // With IL, an argument has its name. `push rax` reads a register that holds nothing.
            let may_be_argument =
                own.is_vector() || code.platform.integer_arguments().contains(&own);
            let is_argument =
                may_be_argument && is_read[origin.index()] && namer.study.il.is_none();
            let bytes = if own.is_vector() { word } else { bytes };
            let name = Register::of(code.isa(), own, bytes).name;
            return is_argument.then_some((bytes, Term::Runtime(Runtime::OnEntry(name))));
        }
        // What an earlier block left in a scratch register is mostly dead.
        let block_start = code.blocks[code.blocks.holding(namer.at)].span.start;
        let is_recent = code.flow.value(block_start, register) != value;
        if !is_recent && !code.platform.preserved().contains(register) {
            return None;
        }
        // A call may or may not have left a result.
        if matches!(values[origin].kind, Kind::Result(_)) && !is_read[origin.index()] {
            return None;
        }
        let want = if register.is_vector() && bytes <= 8 { Want::Float } else { Want::Number };
        let term = namer.name(value, want)?.term;
        let is_plain = term.count(&|it| matches!(it, Term::Register(_) | Term::Old(_))) == 0;
        let bytes = if register.is_vector() && bytes > 32 { 16 } else { bytes };
        is_plain.then_some((bytes, term))
    }

    pub fn finish(self) -> Vec<Holding> {
        self.all
    }
}
