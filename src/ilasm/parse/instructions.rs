//! One instruction and its operand, straight to bytes.

use super::body::{BodyState, Place};
use super::*;
use crate::il::{Opcode, OperandKind};

/// The operand of a branch, to be filled in once every label is known.
pub(super) struct Branch<'a> {
    opcode: Opcode,
    at: Pos,
    target: Place<'a>,
    operand_offset: usize,
    /// The offset that the distance counts from: the next instruction's.
    origin: u32,
}

pub(super) fn opcode_named(name: &str) -> Option<Opcode> {
    Opcode::from_name(name).or_else(|| {
        Some(match name {
            "endfault" => Opcode::Endfinally,
            "ldind.u8" => Opcode::LdindI8,
            "ldelem.u8" => Opcode::LdelemI8,
            "ldc.i4.M1" => Opcode::LdcI4M1,
            "ldelem.any" => Opcode::Ldelem,
            "stelem.any" => Opcode::Stelem,
            "brnull" | "brzero" => Opcode::Brfalse,
            "brnull.s" | "brzero.s" => Opcode::BrfalseS,
            "brinst" => Opcode::Brtrue,
            "brinst.s" => Opcode::BrtrueS,
            _ => return None,
        })
    })
}

impl<'a> Parser<'a> {
    pub(super) fn unknown_instruction(&self) -> Box<Fault> {
        let word = self.peek();
        let fault = Fault::new(self.at(), format!("unknown instruction `{word}`"));
        // `ldc.i4.9` and `ldloc.4` look like their neighbours but do not exist.
        let numbered = word.rsplit_once('.').filter(|(stem, number)| {
            number.parse::<u32>().is_ok() && Opcode::from_name(stem).is_some()
        });
        Box::new(match numbered {
            Some((stem, number)) => fault.noting(format!("did you mean `{stem} {number}`?")),
            None => fault.suggesting(word, Opcode::ALL.iter().map(|opcode| opcode.name())),
        })
    }

    pub(super) fn instruction(
        &mut self,
        opcode: Opcode,
        state: &mut BodyState<'_, 'a>,
    ) -> Result<()> {
        let at = self.at();
        self.advance();
        state.method.source.instructions.push((state.offset(), at));
        let encoding = (opcode as u16).to_be_bytes();
        state.method.body.code.extend(&encoding[usize::from(encoding[0] == 0)..]);
        self.operand(opcode, at, state)?;
        state.instruction_end = self.position;
        Ok(())
    }

    fn operand(&mut self, opcode: Opcode, at: Pos, state: &mut BodyState<'_, 'a>) -> Result<()> {
        use OperandKind::*;
        let (value, size) = match opcode.operand() {
            None => return Ok(()),
            Int8 | UInt8 => (self.integer_of(8)?, 1),
            Int32 => (self.integer_of(32)?, 4),
            Int64 => (self.integer()?, 8),
            kind @ (Float32 | Float64) => {
                let bytes = self.float_operand(if kind == Float32 { 4 } else { 8 })?;
                state.method.body.code.extend(bytes);
                return Ok(());
            }
            ShortArg | ShortLocal => (self.variable(opcode, u8::MAX.into(), state)?, 1),
            Arg | Local => (self.variable(opcode, u16::MAX.into(), state)?, 2),
            ShortBranch => return self.branch(opcode, at, 1, state.offset() + 1, state),
            Branch => return self.branch(opcode, at, 4, state.offset() + 4, state),
            Switch => return self.switch(at, state),
            // A raw token, as ildasm prints one that it cannot resolve.
            _ if self.kind() == Kind::Number => (self.integer_of(32)?, 4),
            _ => {
                let operand = self.token_operand(opcode)?;
                state.method.body.holes.push((state.method.body.code.len(), at, operand));
                (0, 4)
            }
        };
        state.method.body.code.extend(&value.to_le_bytes()[..size]);
        Ok(())
    }

    /// Whether the line has ended and the next one begins an instruction.
    fn operand_is_missing(&self) -> bool {
        self.token(0).starts_line && (opcode_named(self.peek()).is_some() || self.ahead(1) == ":")
    }

    fn token_operand(&mut self, opcode: Opcode) -> Result<Operand<'a>> {
        if self.operand_is_missing() {
            return Err(self.expected_operand(&format!("the operand of `{}`", opcode.name())));
        }
        Ok(match opcode.operand() {
            OperandKind::Method => {
                let mut method = self.method_ref()?;
                // These can only mean an instance method, and Cecil never says so.
                method.signature.convention.has_this |=
                    matches!(opcode, Opcode::Callvirt | Opcode::Newobj | Opcode::Ldvirtftn);
                Operand::Method(Box::new(method))
            }
            OperandKind::Field => Operand::Field(Box::new(self.field_ref()?)),
            OperandKind::String => Operand::String(self.string()?),
            OperandKind::Signature => Operand::Signature(Box::new(self.call_site()?)),
            OperandKind::Token => self.member_or_type()?,
            _ => Operand::Type(self.ty()?),
        })
    }

    /// The index of an argument or a local, given by number or by name.
    fn variable(&mut self, opcode: Opcode, limit: i64, state: &BodyState<'_, 'a>) -> Result<i64> {
        let at = self.at();
        let index =
            if self.at_number() { self.integer()? } else { self.named_variable(opcode, state)? };
        if !(0..=limit).contains(&index) {
            let name = opcode.name();
            let fault =
                Fault::new(at, format!("`{name}` takes an index from 0 to {limit}, not {index}"));
            self.report(match name.strip_suffix(".s") {
                Some(long) if index > 0 => fault.noting(format!("use `{long}`")),
                _ => fault,
            });
        }
        Ok(index)
    }

    fn named_variable(&mut self, opcode: Opcode, state: &BodyState<'_, 'a>) -> Result<i64> {
        let (at, start, name) = (self.at(), self.position, self.name()?);
        let method = &state.method;
        let convention = method.signature.convention;
        let first = usize::from(convention.has_this && !convention.explicit_this);
        let arguments = || method.params.iter().skip(1).map(|param| &*param.name);
        // Disassemblers call an unnamed variable by a prefix and its index.
        let numbered = |prefix| name.strip_prefix(prefix)?.parse::<usize>().ok();
        let is_argument = matches!(opcode.operand(), OperandKind::Arg | OperandKind::ShortArg);
        let index = if is_argument {
            let by_name = || {
                method.params.iter().skip(1).map(|param| param.name.clone()).zip(first..).collect()
            };
            let named = state.parameters.get_or_init(by_name).get(&name).copied();
            let this =
                (name == "this" && convention.has_this || !state.knows_arguments).then_some(0);
            named.or(this).or_else(|| numbered("A_"))
        } else {
            state.locals.get(&name).map(|&slot| slot.into()).or_else(|| numbered("V_"))
        };
        if let Some(index) = index {
            return Ok(index as i64);
        }
        if self.tokens[start].starts_line {
            self.position = start;
            return Err(self.expected_operand(&format!("the operand of `{}`", opcode.name())));
        }
        let kind = if is_argument { "argument" } else { "local" };
        let fault = Fault::new(at, format!("no {kind} is named `{name}`"));
        let known: Vec<&str> = match is_argument {
            true => arguments().filter(|known| !known.is_empty()).take(1000).collect(),
            false => method
                .source
                .local_names
                .iter()
                .filter(|known| !known.is_empty())
                .take(1000)
                .map(|known| &**known)
                .collect(),
        };
        self.report(match known.len() {
            _ if is_argument && state.locals.contains_key(&name) => fault.noting("it is a local"),
            _ if !is_argument && arguments().any(|known| known == name) => {
                fault.noting("it is an argument")
            }
            1..=8 => fault
                .noting(format!("the {kind}s are: {}", known.join(", ")))
                .suggesting(&name, known),
            _ => fault.suggesting(&name, known),
        });
        Ok(0)
    }

    /// A label, or a number that is the distance itself.
    fn branch(
        &mut self,
        opcode: Opcode,
        at: Pos,
        size: usize,
        origin: u32,
        state: &mut BodyState<'_, 'a>,
    ) -> Result<()> {
        let (label_at, operand_offset) = (self.at(), state.method.body.code.len());
        let mut distance = 0;
        if self.at_number() {
            distance = self.integer_of(size as u32 * 8)?;
        } else if opcode != Opcode::Switch && self.operand_is_missing() {
            return Err(self.expected_operand("a label to branch to"));
        } else {
            let target = Place::Label(self.name()?, label_at);
            state.branches.push(Branch { opcode, at, target, operand_offset, origin });
        }
        state.method.body.code.extend(&distance.to_le_bytes()[..size]);
        Ok(())
    }

    fn switch(&mut self, at: Pos, state: &mut BodyState<'_, 'a>) -> Result<()> {
        let (count_offset, first_branch) = (state.method.body.code.len(), state.branches.len());
        state.method.body.code.extend([0; 4]);
        // Cecil prints no parentheses.
        let (is_enclosed, mut count) = (self.eat("("), 0u32);
        while self.peek() != ")" && (count == 0 || self.eat(",") && self.peek() != ")") {
            self.branch(Opcode::Switch, at, 4, 0, state)?;
            count += 1;
        }
        state.method.body.code[count_offset..][..4].copy_from_slice(&count.to_le_bytes());
        let origin = state.offset();
        state.branches[first_branch..].iter_mut().for_each(|branch| branch.origin = origin);
        if is_enclosed { self.expect(")") } else { Ok(()) }
    }

    pub(super) fn resolve_branches(&mut self, state: &mut BodyState) {
        for branch in std::mem::take(&mut state.branches) {
            let Some(target) = self.resolve(&branch.target, state) else { continue };
            let distance = i64::from(target) - i64::from(branch.origin);
            let is_short = branch.opcode.operand() == OperandKind::ShortBranch;
            if is_short && i8::try_from(distance).is_err() {
                let name = branch.opcode.name();
                let message = format!(
                    "the target is {distance} bytes away, but `{name}` reaches only from -128 to 127"
                );
                let long = name.trim_end_matches(".s");
                self.report(Fault::new(branch.at, message).noting(format!("use `{long}`")));
            }
            let size = if is_short { 1 } else { 4 };
            let operand = &mut state.method.body.code[branch.operand_offset..][..size];
            operand.copy_from_slice(&distance.to_le_bytes()[..size]);
        }
    }
}
