//! The IL printer. It reads the bytes, not the analysis, so an invalid method prints too.

use std::cmp::Reverse;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::decode::{RawInstruction, RawOperand, Undecodable, decode};
use super::spelling::{Speller, identifier};
use super::{Body, Instruction, MAX_INSTRUCTIONS, Opcode, OperandKind, raw_body};
use crate::metadata::{ClauseKind, MethodBody, TypeSig};
use crate::types::{MethodId, Types};

/// How many values of a stack each line keeps, from the top.
const STACK_SHOWN: usize = 32;

/// An instruction, or a directive or a brace around instructions.
pub(crate) struct Line {
    /// How many exception blocks enclose it.
    pub depth: u16,
    /// For an instruction, without its `IL_xxxx:` label.
    pub text: String,
    /// The name of the instruction's variable, if the text does not give it.
    pub remark: Option<String>,
    pub is_heading: bool,
    pub instruction: Option<LineFacts>,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.remark {
            Some(remark) => write!(f, "{:<9}  // {remark}", self.text),
            None => f.write_str(&self.text),
        }
    }
}

pub(crate) struct LineFacts {
    pub offset: u32,
    pub opcode: &'static str,
    /// The types on the evaluation stack before it, bottom first. `None` if it is never reached.
    pub stack: Option<Vec<Arc<str>>>,
    /// The IL offsets that it may branch to.
    pub targets: Vec<u32>,
    pub callee: Option<MethodId>,
    /// The one-based line of the source file that it came from.
    pub source_line: Option<u32>,
}

/// What the source or the symbols add to the bytes.
#[derive(Default)]
pub(crate) struct Annotations {
    /// By slot.
    pub local_names: Vec<Option<String>>,
    /// The source line that each run of IL comes from, by rising offset.
    pub source_lines: Vec<(u32, Option<u32>)>,
    /// Comments and labels to print above the instruction at each offset, by rising offset.
    pub headings: Vec<(u32, String)>,
}

/// `analysis` gives the stack types and callees, as far as it got.
pub(crate) fn print(
    types: &Types,
    method: MethodId,
    analysis: Option<&Body>,
    annotations: &Annotations,
) -> Vec<Line> {
    let (Some(def), Ok(raw)) = (types.method(method).def(), raw_body(types, method)) else {
        return Vec::new();
    };
    let image = types.image(def.module);
    let speller = Speller::new(image, def.token);
    let mut printer = Printer {
        types,
        method,
        analysis,
        annotations,
        speller,
        lines: Vec::new(),
        open: Vec::new(),
    };
    printer.line(format!("// Code size {0:8} (0x{0:x})", raw.code.len()));
    printer.line(format!(".maxstack  {}", raw.max_stack));
    let locals = TypeSig::decode_locals(image.stand_alone_sig(raw.locals)).unwrap_or_default();
    printer.locals(&locals, raw.init_locals);
    printer.code(&raw);
    printer.lines
}

/// A try block, a filter or a handler.
struct Block {
    range: Range<u32>,
    /// `None` for the handler of a filter, which follows it with no heading.
    heading: Option<String>,
    is_filter: bool,
}

struct Printer<'a> {
    types: &'a Types,
    method: MethodId,
    analysis: Option<&'a Body>,
    annotations: &'a Annotations,
    speller: Speller<'a>,
    lines: Vec<Line>,
    open: Vec<Block>,
}

impl Printer<'_> {
    fn line(&mut self, text: impl Into<String>) -> &mut Line {
        let depth = self.open.len().min(64) as u16;
        let text = text.into();
        self.lines.push(Line { depth, text, remark: None, is_heading: false, instruction: None });
        self.lines.last_mut().expect("a line was just added")
    }

    fn local_name(&self, slot: usize) -> Option<&str> {
        self.annotations.local_names.get(slot)?.as_deref()
    }

    fn locals(&mut self, locals: &[TypeSig], init: bool) {
        let opening = if init { ".locals init (" } else { ".locals (" };
        for (slot, local) in locals.iter().enumerate() {
            let lead = if slot == 0 { opening } else { "" };
            let end = if slot + 1 == locals.len() { ')' } else { ',' };
            let name = self.local_name(slot).map(|name| format!(" //{name}")).unwrap_or_default();
            self.line(format!(
                "{lead:0$}{1} V_{slot}{end}{name}",
                opening.len(),
                self.speller.local(local)
            ));
        }
    }

    /// By rising start, and outer before inner.
    fn blocks(&self, raw: &MethodBody) -> Vec<Block> {
        let block =
            |range, heading: &str| Block { range, heading: Some(heading.into()), is_filter: false };
        let mut blocks = Vec::new();
        // Of two equal ranges the handler is the outer one, so handlers come first.
        for clause in &raw.clauses {
            let handler = clause.handler.clone();
            match clause.kind {
                ClauseKind::Catch(ty) => {
                    blocks.push(block(handler, &format!("catch {}", self.speller.operand(ty))))
                }
                ClauseKind::Finally => blocks.push(block(handler, "finally")),
                ClauseKind::Fault => blocks.push(block(handler, "fault")),
                ClauseKind::Filter(start) => {
                    blocks.push(Block { is_filter: true, ..block(start..handler.start, "filter") });
                    blocks.push(Block { range: handler, heading: None, is_filter: false });
                }
            }
        }
        blocks.extend(raw.clauses.iter().map(|clause| block(clause.protected.clone(), ".try")));
        blocks.sort_by_key(|block| (block.range.start, Reverse(block.range.end)));
        blocks.dedup_by(|a, b| a.range == b.range && a.heading == b.heading);
        blocks
    }

    fn close_blocks(&mut self, offset: u32) {
        while let Some(block) = self.open.pop_if(|block| block.range.end <= offset) {
            self.line(if block.is_filter { "}  // end filter" } else { "}" });
        }
    }

    fn code(&mut self, raw: &MethodBody) {
        let mut blocks = self.blocks(raw).into_iter().peekable();
        let mut headings = self.annotations.headings.iter().peekable();
        for instruction in decode(raw.code).take(MAX_INSTRUCTIONS) {
            self.close_blocks(instruction.offset);
            while let Some(block) = blocks.next_if(|block| block.range.start <= instruction.offset)
            {
                if let Some(heading) = &block.heading {
                    self.line(heading);
                }
                self.line(if block.heading.is_some() { "{" } else { "{  // handler" });
                self.open.push(block);
                self.close_blocks(instruction.offset);
            }
            while let Some((_, heading)) =
                headings.next_if(|(offset, _)| *offset <= instruction.offset)
            {
                self.line(heading).is_heading = true;
            }
            self.instruction(&instruction);
        }
        self.close_blocks(u32::MAX);
    }

    fn instruction(&mut self, raw: &RawInstruction) {
        let targets = match &raw.content {
            Ok((_, RawOperand::Target(target))) => std::slice::from_ref(target),
            Ok((_, RawOperand::Targets(targets))) => targets,
            _ => &[],
        };
        let (text, remark) = match &raw.content {
            Err(Undecodable::UnknownOpcode(code)) => (format!("<unknown 0x{code:02X}>"), None),
            Err(Undecodable::Truncated(opcode)) => {
                (format!("{:<10} <cut short>", opcode.name()), None)
            }
            Ok((opcode, operand)) => self.text(*opcode, operand),
        };
        let opcode = raw.content.as_ref().map_or("", |(opcode, _)| opcode.name());
        let facts = self.facts(raw.offset, opcode, targets);
        let line = self.line(text);
        line.remark = remark;
        line.instruction = Some(facts);
        if matches!(raw.content, Ok((Opcode::Switch, _))) {
            for (index, &target) in targets.iter().enumerate() {
                let end = if index + 1 == targets.len() { ')' } else { ',' };
                self.line(format!("{:12}{}{end} // {index}", "", label(target)));
            }
        }
    }

    /// An instruction and its remark.
    fn text(&self, opcode: Opcode, operand: &RawOperand) -> (String, Option<String>) {
        let variable = variable(opcode, operand);
        let name = match variable {
            Some(Variable::Argument(index)) => self.types.argument_name(self.method, index),
            Some(Variable::Local(slot)) => self.local_name(slot),
            None => None,
        };
        let (operand, remark) = match (operand, variable) {
            (RawOperand::None, _) => (String::new(), name),
            (_, Some(Variable::Local(slot))) => (format!("V_{slot}"), name),
            (RawOperand::Integer(value), _) => (name.map_or(value.to_string(), identifier), None),
            (RawOperand::Float32(value), _) => (format!("{value:?}"), None),
            (RawOperand::Float64(value), _) => (format!("{value:?}"), None),
            (RawOperand::Target(target), _) => (label(*target), None),
            (RawOperand::Targets(targets), _) => {
                (if targets.is_empty() { "()" } else { "(" }.into(), None)
            }
            (RawOperand::Token(token), _) => {
                let keyword = if opcode == Opcode::Ldtoken {
                    self.speller.member_keyword(*token)
                } else {
                    ""
                };
                (format!("{keyword}{}", self.speller.operand(*token)), None)
            }
        };
        let code = format!("{:<10} {operand}", opcode.name());
        (code.trim_end().to_owned(), remark.map(str::to_owned))
    }

    fn facts(&self, offset: u32, opcode: &'static str, targets: &[i64]) -> LineFacts {
        let lines = &self.annotations.source_lines;
        let run = lines[..lines.partition_point(|&(start, _)| start <= offset)].last();
        let analysed = self.analysis.and_then(|body| {
            let index =
                body.instructions.partition_point(|instruction| instruction.offset < offset);
            Some((body, body.instructions.get(index)?))
        });
        let callee =
            analysed.filter(|(_, at)| at.offset == offset).and_then(|(_, at)| at.op.method());
        LineFacts {
            offset,
            opcode,
            stack: analysed.and_then(|(body, instruction)| self.stack(body, instruction)),
            targets: targets.iter().filter_map(|&target| target.try_into().ok()).collect(),
            callee,
            source_line: run.and_then(|&(_, line)| line),
        }
    }

    fn stack(&self, body: &Body, instruction: &Instruction) -> Option<Vec<Arc<str>>> {
        let stack = instruction.stack?;
        let top = body.stacks.top_down(stack).take(STACK_SHOWN).map(|ty| ty.name(self.types));
        let mut names: Vec<_> = top.collect();
        let hidden = body.stacks.depth(stack) as usize - names.len();
        names.extend((hidden > 0).then(|| format!("({hidden} more)").into()));
        names.reverse();
        Some(names)
    }
}

#[derive(Clone, Copy)]
enum Variable {
    Argument(usize),
    Local(usize),
}

fn variable(opcode: Opcode, operand: &RawOperand) -> Option<Variable> {
    use Opcode::*;
    let after = |first: Opcode| opcode as usize - first as usize;
    match (opcode, opcode.operand(), operand) {
        (Ldarg0 | Ldarg1 | Ldarg2 | Ldarg3, ..) => Some(Variable::Argument(after(Ldarg0))),
        (Ldloc0 | Ldloc1 | Ldloc2 | Ldloc3, ..) => Some(Variable::Local(after(Ldloc0))),
        (Stloc0 | Stloc1 | Stloc2 | Stloc3, ..) => Some(Variable::Local(after(Stloc0))),
        (_, OperandKind::Arg | OperandKind::ShortArg, &RawOperand::Integer(index)) => {
            Some(Variable::Argument(index as usize))
        }
        (_, OperandKind::Local | OperandKind::ShortLocal, &RawOperand::Integer(slot)) => {
            Some(Variable::Local(slot as usize))
        }
        _ => None,
    }
}

fn label(offset: i64) -> String {
    if offset < 0 { format!("IL_-{:04x}", -offset) } else { format!("IL_{offset:04x}") }
}
