//! One spelling for each instruction, whoever printed it. It is RyuJIT's where that has a choice.

use std::fmt::{Display, Formatter, Result};

use super::{Anchor, Condition, Instruction, Mask, Memory, Operand, Register, Shift, parse};

impl Display for Instruction {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(&self.mnemonic)?;
        let first = usize::from(parse::is_prefix(&self.mnemonic));
        for (position, operand) in self.operands.iter().enumerate() {
            let follows_cell = self.is_call() || self.is_jump();
            let separator = if position <= first || follows_cell { " " } else { ", " };
            write!(out, "{separator}{operand}")?;
        }
        Ok(())
    }
}

impl Display for Operand {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Operand::Register(register) => out.write_str(name(*register)),
            Operand::Vector { register, lane_bytes } => arranged(out, *register, *lane_bytes, true),
            Operand::Element { register, lane_bytes, index } => {
                arranged(out, *register, *lane_bytes, false)?;
                write!(out, "[{index}]")
            }
            Operand::List { first, lane_bytes, index, .. } => {
                for (place, register) in self.registers().enumerate() {
                    out.write_str(if place == 0 { "{" } else { ", " })?;
                    let register = Register { name: first.name, ..register };
                    arranged(out, register, *lane_bytes, index.is_none())?;
                }
                out.write_str("}")?;
                index.map_or(Ok(()), |index| write!(out, "[{index}]"))
            }
            Operand::Masked(register, mask) => write!(out, "{} {mask}", register.name),
            Operand::Predicate(mask) => {
                write!(out, "{}/{}", mask.register.name, if mask.zeroes { 'z' } else { 'm' })
            }
            Operand::Accumulator { bytes: 4 } => out.write_str("edx:eax"),
            Operand::Accumulator { .. } => out.write_str("rdx:rax"),
            Operand::Zero { bytes: 4 } => out.write_str("wzr"),
            Operand::Zero { .. } => out.write_str("xzr"),
            Operand::Immediate(value @ -999..1000) => write!(out, "{value}"),
            Operand::Immediate(value) => write!(out, "{}", Hex(*value)),
            Operand::Float(value) => write!(out, "#{value:?}"),
            Operand::Memory(memory) => memory.fmt(out),
            Operand::Label(label) => write!(out, "IG{:02}", label.0),
            Operand::Skip(count) => write!(out, "{count} instr"),
            Operand::Shift(shift, bits) => write!(out, "{} #{bits}", shift.name()),
            Operand::Condition(condition) => out.write_str(condition.arm64_name()),
            Operand::Symbol(text) | Operand::Keyword(text) => out.write_str(text),
            Operand::Unknown => out.write_str("?"),
        }
    }
}

impl Display for Mask {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{{{}}}{}", self.register.name, if self.zeroes { "{z}" } else { "" })
    }
}

impl Display for Memory {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self.bytes {
            _ if self.holds_reference => out.write_str("gword ptr ")?,
            Some(bytes) => {
                let size = parse::SIZES.iter().find(|(_, known)| *known == bytes);
                write!(out, "{} ptr ", size.map_or("?", |(name, _)| name))?;
            }
            None => {}
        }
        if let Some(segment) = self.segment {
            write!(out, "{segment}:")?;
        }
        let is_arm64 = self.base.is_some_and(Register::is_arm64);
        let mut terms = Vec::new();
        terms.extend(self.base.map(|base| name(base).to_owned()));
        terms.extend(self.index.map(|index| {
            let register = name(index.register);
            let shift = match index.register.bytes {
                4 => Shift::Extend { bytes: 4, is_signed: index.is_signed },
                _ => Shift::Left,
            };
            match index.scale {
                1 if !is_arm64 || shift == Shift::Left => register.to_owned(),
                scale if is_arm64 => {
                    format!("{register}, {} #{}", shift.name(), scale.trailing_zeros())
                }
                scale => format!("{scale}*{register}"),
            }
        }));
        match &self.anchor {
            Anchor::Zero => {}
            Anchor::Hidden if self.segment.is_some() => {}
            Anchor::Data(offset) => terms.push(format!("@RWD{offset:02}")),
            Anchor::Cell(name) => terms.push(name.to_string()),
            Anchor::Hidden => terms.push("(reloc)".into()),
        }
        if self.displacement != 0 || terms.is_empty() {
            terms.push(format!("{}{}", if is_arm64 { "#" } else { "" }, Hex(self.displacement)));
        }
        terms.extend(self.counts_vectors.then(|| "mul vl".into()));
        let inside = if is_arm64 { terms.join(", ") } else { terms.join("+").replace("+-", "-") };
        write!(out, "[{inside}]{}", if self.writes_back { "!" } else { "" })?;
        if let Some(count) = self.broadcast {
            write!(out, " {{1to{count}}}")?;
        }
        self.mask.map_or(Ok(()), |mask| write!(out, " {mask}"))
    }
}

struct Hex(i64);

impl Display for Hex {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}0x{:02X}", if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs())
    }
}

/// Of the two names that some of ARM64's registers have, RyuJIT's.
fn name(register: Register) -> &'static str {
    if register.id.is_integer() && register.name.starts_with(['x', 'w']) {
        return Register::of(crate::target::Isa::Arm64, register.id, register.bytes).name;
    }
    register.name
}

fn arranged(out: &mut Formatter, register: Register, lane_bytes: u8, counted: bool) -> Result {
    let class = register.name.get(..1).unwrap_or_default();
    write!(out, "{class}{}.", register.id.number())?;
    // SVE's vectors have no fixed number of lanes.
    if counted && class == "v" {
        write!(out, "{}", register.bytes / lane_bytes)?;
    }
    write!(out, "{}", "bhsdq".chars().nth(lane_bytes.trailing_zeros() as usize).unwrap_or('?'))
}

impl Shift {
    fn name(self) -> &'static str {
        parse::SHIFTS.iter().find(|(_, shift)| *shift == self).map_or("?", |(name, _)| name)
    }
}

impl Condition {
    fn arm64_name(self) -> &'static str {
        let names =
            ["eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "mi", "pl", "vs", "vc"];
        names.into_iter().find(|name| Condition::of_arm64(name) == Some(self)).unwrap_or("?")
    }
}
