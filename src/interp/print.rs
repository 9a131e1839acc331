//! The IR as text. Lowering for this runs nothing, and needs no runtime.

use std::cell::RefCell;

use super::code::Code;
use super::ir::{CHECKED_TARGETS, Ir, Operand};
use super::lower::{self, Linker, Recording};
use crate::il::Body;
use crate::listing::IrLine;
use crate::target::Symbol;
use crate::types::{MethodId, TypeId, Types};

/// Gives each symbol its number for an address.
#[derive(Default)]
struct Symbols(RefCell<Vec<Symbol>>);

impl Linker for Symbols {
    fn address(&self, symbol: Symbol) -> u64 {
        self.0.borrow_mut().push(symbol);
        self.0.borrow().len() as u64 - 1
    }

    fn callback(&self, method: MethodId) -> u64 {
        self.address(Symbol::EntryPoint(method))
    }

    fn is_initialized(&self, _: TypeId) -> bool {
        false
    }
}

/// What the interpreter runs for this body, before any static constructor has.
pub(crate) fn ir_lines(types: &Types, body: Body) -> Vec<IrLine> {
    let symbols = Symbols::default();
    let code = lower::lower(types, &symbols, Box::new(body), Recording::Off);
    let printer = Printer { types, code: &code, symbols: symbols.0.into_inner() };
    let (mut lines, mut word) = (Vec::new(), 0);
    while (word as usize) < code.words.len() {
        let (line, words) = printer.line(word);
        lines.push(line);
        word += words;
    }
    lines
}

struct Printer<'a> {
    types: &'a Types,
    code: &'a Code,
    symbols: Vec<Symbol>,
}

impl Printer<'_> {
    /// The instruction at a word, and how many words it takes.
    fn line(&self, position: u32) -> (IrLine, u32) {
        let opcode = Ir::of_word(self.word(position));
        let cases = if opcode == Ir::switch { self.word(position + 2) as usize } else { 0 };
        let mut operands = Vec::new();
        let mut targets = Vec::new();
        let mut at = position + 1;
        for &kind in opcode.operands().iter().chain(std::iter::repeat_n(&Operand::Target, cases)) {
            operands.extend(self.operand(kind, position, at));
            targets.extend((kind == Operand::Target).then(|| self.target(position, at)));
            at += kind.words() as u32;
        }
        let instruction = self.code.body.as_deref().zip(self.code.instruction_at(position));
        let line = IrLine {
            position,
            il_offset: instruction.map(|(body, id)| body[id].offset),
            opcode: format!("{opcode:?}"),
            operands: operands.join(", "),
            targets,
        };
        (line, at - position)
    }

    fn word(&self, at: u32) -> u32 {
        self.code.words[at as usize].get()
    }

    /// Where the operand at `at` of the instruction at `position` leads.
    fn target(&self, position: u32, at: u32) -> u32 {
        position.wrapping_add_signed(self.word(at) as i32 / 4)
    }

    fn operand(&self, kind: Operand, position: u32, at: u32) -> Option<String> {
        let word = self.word(at);
        let wide = || u64::from(self.word(at + 1)) << 32 | u64::from(word);
        Some(match kind {
            Operand::Result | Operand::Slot => self.slot(word),
            Operand::Int => (word as i32).to_string(),
            Operand::Long => (wide() as i64).to_string(),
            Operand::Float => format!("{:?}", f32::from_bits(word)),
            Operand::Double => format!("{:?}", f64::from_bits(wide())),
            Operand::Number => word.to_string(),
            Operand::Target => IrLine::label(self.target(position, at)),
            Operand::Symbol => self.symbol(self.symbols[word as usize])?,
            Operand::Method => self.types.method_name(MethodId(word)).to_string(),
            Operand::Storage => CHECKED_TARGETS[word as usize].1.into(),
            Operand::Pointer => return None,
        })
    }

    fn slot(&self, slot: u32) -> String {
        let layout = &self.code.layout;
        let within = |prefix: &str, starts: &[u32]| {
            let index = starts.partition_point(|&start| start <= slot).checked_sub(1)?;
            Some((format!("{prefix}{index}"), slot - starts[index]))
        };
        let numbered = |prefix: &str, start: u32, size: u32| {
            (format!("{prefix}{}", (slot - start) / size), (slot - start) % size)
        };
        let (name, offset) = match slot {
            _ if slot >= layout.stack => numbered("s", layout.stack, 8),
            _ if slot >= layout.clauses => {
                numbered("clause", layout.clauses, super::FrameLayout::CLAUSE_SIZE)
            }
            _ if Some(slot) == layout.localloc_mark => ("mark".into(), 0),
            _ if slot >= layout.parent => ("parent".into(), slot - layout.parent),
            _ => within("loc", &layout.locals)
                .or_else(|| within("arg", &layout.arguments))
                .unwrap_or_default(),
        };
        if offset == 0 { name } else { format!("{name}+{offset}") }
    }

    fn symbol(&self, symbol: Symbol) -> Option<String> {
        let types = self.types;
        Some(match symbol {
            Symbol::Type(ty) => types.name(ty).to_string(),
            Symbol::Method(method) | Symbol::EntryPoint(method) => {
                types.method_name(method).to_string()
            }
            Symbol::Field(field) | Symbol::Static(field) => types.field_name(field).to_string(),
            Symbol::String(def) => {
                format!(
                    "{:?}",
                    String::from_utf16_lossy(&types.image(def.module).user_string(def.token)?)
                )
            }
            _ => return None,
        })
    }
}
