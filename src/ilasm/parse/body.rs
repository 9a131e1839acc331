//! A method's body: its directives, scopes, labels and exception blocks.

use std::cell::OnceCell;
use std::ops::Range;

use super::instructions::{Branch, opcode_named};
use super::*;
use crate::il::Opcode;
use crate::metadata::Primitive;

const DIRECTIVES: &[&str] = &[
    ".maxstack",
    ".locals",
    ".entrypoint",
    ".try",
    ".custom",
    ".param",
    ".override",
    ".zeroinit",
    ".emitbyte",
    ".data",
    ".line",
];

/// Meeting one of these inside a method means that its closing brace is missing.
const OUTER_DIRECTIVES: &[&str] =
    &[".method", ".class", ".field", ".property", ".event", ".assembly"];

/// How many slots `[n]` may leave unused in a whole file, as each costs memory but no text.
const MAX_SKIPPED_SLOTS: usize = 1_000_000;

/// A point in the code, as the text gives it.
#[derive(Clone)]
pub(super) enum Place<'a> {
    Label(Name<'a>, Pos),
    Offset(u32),
}

/// What is needed only while one body is read.
pub(super) struct BodyState<'m, 'a> {
    pub method: &'m mut Method<'a>,
    /// False if the header could not be read, so that no argument's name is known.
    pub knows_arguments: bool,
    pub labels: FxHashMap<Name<'a>, u32>,
    pub branches: Vec<Branch<'a>>,
    /// The index of each argument by its name, made when first needed.
    pub parameters: OnceCell<FxHashMap<Name<'a>, usize>>,
    /// The slot of each local's name in scope.
    pub locals: FxHashMap<Name<'a>, u16>,
    /// Each declared name with what it meant before, to undo at the end of its scope.
    shadowed: Vec<(Name<'a>, Option<u16>)>,
    clauses: Vec<(Pos, Clause<'a, Place<'a>>)>,
    /// The index of the token after the last instruction.
    pub instruction_end: usize,
}

impl BodyState<'_, '_> {
    pub fn offset(&self) -> u32 {
        self.method.body.code.len() as u32
    }
}

impl<'a> Parser<'a> {
    /// Reads `{ ... }` into `method`, with any faults.
    pub(super) fn body(&mut self, method: &mut Method<'a>, knows_arguments: bool) {
        let outer_faults = std::mem::take(&mut self.faults);
        method.body.start = self.at();
        self.comments = &self.comments[self.comments_before(self.position)..];
        let mut state = BodyState {
            method,
            knows_arguments,
            labels: FxHashMap::default(),
            branches: Vec::new(),
            parameters: OnceCell::new(),
            locals: FxHashMap::default(),
            shadowed: Vec::new(),
            clauses: Vec::new(),
            instruction_end: 0,
        };
        let unclosed = self.scope_block(&mut state).err();
        self.resolve_branches(&mut state);
        self.resolve_clauses(&mut state);
        // A note under the last instruction has no later one to go to.
        let last = state.method.source.instructions.last().map_or(0, |&(offset, _)| offset);
        state.method.source.notes.iter_mut().for_each(|(offset, _)| *offset = last.min(*offset));
        state.method.body.faults = std::mem::replace(&mut self.faults, outer_faults);
        if let Some(fault) = unclosed {
            // The body may only seem empty, and a warning about that would hide the real fault.
            state.method.body.code.push(Opcode::Ret as u8);
            self.is_whole = false;
            self.report(*fault);
        }
    }

    fn comments_before(&self, token: usize) -> usize {
        self.comments.partition_point(|comment| comment.next_token <= token)
    }

    /// Attaches the `//!` comments up to here: each to the instruction that it stands beside, or
    /// else to the next one.
    fn take_notes(&mut self, state: &mut BodyState) {
        while let Some((comment, later)) = self.comments.split_first()
            && comment.next_token <= self.position
        {
            self.comments = later;
            let Some(note) = self.text[comment.text.clone()].strip_prefix('!') else { continue };
            let is_beside = !comment.starts_line && comment.next_token <= state.instruction_end;
            let previous = state.method.source.instructions.last().filter(|_| is_beside);
            let offset = previous.map_or(state.offset(), |&(offset, _)| offset);
            state.method.source.notes.push((offset, note.trim().to_owned()));
        }
    }

    /// `{ ... }`, and the code that it spans.
    fn scope_block(&mut self, state: &mut BodyState<'_, 'a>) -> Result<Range<Place<'a>>> {
        let (open, start, outer_names) = (self.at(), state.offset(), state.shadowed.len());
        self.expect("{")?;
        self.nested(|this| {
            loop {
                this.take_notes(state);
                if this.eat("}") {
                    return Ok(());
                }
                if this.at_end_of_method() {
                    return Err(unclosed_brace(open));
                }
                let first = this.position;
                if let Err(fault) = this.statement(state) {
                    this.recover_in_body(*fault, first)?;
                }
            }
        })?;
        for (name, outer) in state.shadowed.drain(outer_names..).rev() {
            match outer {
                Some(slot) => state.locals.insert(name, slot),
                None => state.locals.remove(&name),
            };
        }
        Ok(Place::Offset(start)..Place::Offset(state.offset()))
    }

    fn at_end_of_method(&self) -> bool {
        self.kind() == Kind::End
            || self.kind() == Kind::Directive && OUTER_DIRECTIVES.contains(&self.peek())
    }

    /// Goes on at the first later line that begins a statement. The failed one may have run over
    /// into it while looking for an operand.
    fn recover_in_body(&mut self, fault: Fault, first: usize) -> Result<()> {
        let holds_scopes = matches!(&self.text[self.tokens[first].range()], ".try" | "{");
        if self.last_straw.is_some() || self.at_end_of_method() && holds_scopes {
            return Err(fault.into());
        }
        if !holds_scopes {
            self.position = first + 1;
        }
        while !matches!(self.peek(), "{" | "}" | "") && !self.at_line_with_statement() {
            self.advance();
        }
        // Point into the statement itself, not at an innocent one after it.
        let is_innocent =
            !holds_scopes && fault.at >= self.at() && self.at() > self.tokens[first].at;
        let at = if is_innocent { self.tokens[first].at } else { fault.at };
        self.is_whole = false;
        self.report(Fault { at, ..fault });
        Ok(())
    }

    /// A word that only looks like an opcode counts, so that one misspelling does not hide the next.
    fn at_line_with_statement(&self) -> bool {
        let previous = &self.text[self.tokens[self.position - 1].range()];
        let looks_like_opcode = self.peek().starts_with(|first: char| first.is_ascii_lowercase())
            && !matches!(previous, "," | "(" | "<" | "::")
            && !types::begins_signature(self.peek());
        let is_label = self.at_name() && self.ahead(1) == ":";
        self.token(0).starts_line
            && (self.kind() == Kind::Directive
                || is_label
                || looks_like_opcode
                || opcode_named(self.peek()).is_some())
    }

    fn statement(&mut self, state: &mut BodyState<'_, 'a>) -> Result<()> {
        if self.at_name() && self.ahead(1) == ":" {
            let (at, label) = (self.at(), self.name_part());
            self.advance();
            let offset = state.offset();
            state.method.source.labels.push((offset, label.to_string()));
            if state.labels.insert(label.clone(), state.offset()).is_some() {
                self.report(Fault::new(at, format!("the label `{label}` is defined twice")));
            }
            return Ok(());
        }
        if let Some(opcode) = opcode_named(self.peek()) {
            return self.instruction(opcode, state);
        }
        if self.attribute_into(&mut state.method.attributes)? || self.eat(";") {
            return Ok(());
        }
        match self.peek() {
            "{" => self.scope_block(state).map(drop),
            word if word == "#line" || self.kind() == Kind::Directive => self.body_directive(state),
            _ if self.kind() == Kind::Word => Err(self.unknown_instruction()),
            _ => Err(self.expected("an instruction")),
        }
    }

    fn body_directive(&mut self, state: &mut BodyState<'_, 'a>) -> Result<()> {
        let (at, start) = (self.at(), self.position);
        match self.advance() {
            ".maxstack" => state.method.body.max_stack = Some(self.unsigned()?),
            ".entrypoint" => state.method.entry_point = Some(at),
            ".zeroinit" => state.method.body.init_locals = true,
            ".locals" => self.locals(state)?,
            ".try" => self.try_block(at, state)?,
            ".data" => self.data()?,
            ".emitbyte" => {
                state.method.source.instructions.push((state.offset(), at));
                state.method.body.code.push(self.integer_of(8)? as u8);
            }
            ".override" => {
                let declaration = self.overridden()?(&state.method.signature);
                state.method.overrides.push(declaration);
            }
            ".param" if self.peek() == "[" => {
                let number: usize = self.in_brackets(Self::unsigned)?;
                let (constant, attributes) = (self.constant()?, self.attributes()?);
                match state.method.params.get_mut(number) {
                    Some(param) => {
                        param.extras.constant = constant.or(param.extras.constant.take());
                        param.extras.attributes.extend(attributes);
                    }
                    None if !state.knows_arguments => {}
                    None => self.report(Fault::new(at, format!("there is no parameter {number}"))),
                }
            }
            ".param" => self.generic_param_attributes(&mut state.method.generics)?,
            ".line" | "#line" | ".language" | ".vtentry" | ".export" | ".permission"
            | ".permissionset" => {
                self.skip_arguments();
            }
            _ => {
                self.position = start;
                return Err(self.unknown_directive("a method", DIRECTIVES));
            }
        }
        Ok(())
    }

    /// Skips what follows a directive that has no effect, up to the next statement.
    fn skip_arguments(&mut self) {
        let mut previous = "";
        loop {
            let is_label = self.at_name() && self.ahead(1) == ":";
            let is_statement = is_label || opcode_named(self.peek()).is_some();
            let is_scope = self.peek() == "}" || self.peek() == "{" && previous != "=";
            if is_statement || is_scope || matches!(self.kind(), Kind::Directive | Kind::End) {
                return;
            }
            previous = self.peek();
            self.skip_group();
        }
    }

    fn locals(&mut self, state: &mut BodyState<'_, 'a>) -> Result<()> {
        state.method.body.init_locals |= self.eat("init");
        self.expect("(")?;
        let declare = |this: &mut Self| {
            let (at, locals) = (this.at(), &mut state.method.body.locals);
            let slot = match this.peek() == "[" && this.token(1).kind == Kind::Number {
                true => this.in_brackets(Self::unsigned)?,
                false => locals.len(),
            };
            if slot >= usize::from(u16::MAX) {
                return Err(Fault::new(at, "a method may have at most 65535 locals").into());
            }
            this.skipped_slots += slot.saturating_sub(locals.len());
            if this.skipped_slots > MAX_SKIPPED_SLOTS {
                return Err(this.give_up(format!(
                    "the numbers of locals skip over {MAX_SKIPPED_SLOTS} slots"
                )));
            }
            let (ty, _) = this.type_with_flags()?;
            let names = &mut state.method.source.local_names;
            if slot >= locals.len() {
                // A slot that the text skips is an unused int32, as in ilasm.
                locals.resize(slot + 1, Type::Primitive(Primitive::Int32));
                names.resize(slot + 1, String::new());
            }
            locals[slot] = ty;
            if this.at_name() {
                let name = this.name()?;
                names[slot] = name.to_string();
                state.shadowed.push((name.clone(), state.locals.insert(name, slot as u16)));
            }
            Ok(())
        };
        self.list(")", declare).map(drop)
    }

    fn try_block(&mut self, at: Pos, state: &mut BodyState<'_, 'a>) -> Result<()> {
        const HANDLERS: [&str; 4] = ["catch", "filter", "finally", "fault"];
        let protected = self.region(state)?;
        if !HANDLERS.contains(&self.peek()) {
            let fault = self.expected("`catch`, `filter`, `finally` or `fault`");
            return Err(fault.suggesting(self.peek(), HANDLERS).into());
        }
        while HANDLERS.contains(&self.peek()) && self.ahead(1) != ":" {
            let handling = match self.advance() {
                "catch" => Handling::Catch(self.ty()?),
                "filter" if self.peek() == "{" => Handling::Filter(self.scope_block(state)?.start),
                "filter" => Handling::Filter(self.place()?),
                "finally" => Handling::Finally,
                _ => Handling::Fault,
            };
            if !self.eat("handler") && self.peek() != "{" {
                return Err(self.expected("`{` or `handler`"));
            }
            let handler = self.region(state)?;
            state.clauses.push((at, Clause { handling, protected: protected.clone(), handler }));
        }
        Ok(())
    }

    /// `{ ... }` or `Start to End`.
    fn region(&mut self, state: &mut BodyState<'_, 'a>) -> Result<Range<Place<'a>>> {
        if self.peek() == "{" {
            return self.scope_block(state);
        }
        let start = self.place()?;
        self.expect("to")?;
        Ok(start..self.place()?)
    }

    fn place(&mut self) -> Result<Place<'a>> {
        let at = self.at();
        if self.at_number() {
            self.unsigned().map(Place::Offset)
        } else {
            Ok(Place::Label(self.name()?, at))
        }
    }

    pub(super) fn resolve(&mut self, place: &Place, state: &BodyState) -> Option<u32> {
        let (label, at) = match place {
            Place::Offset(offset) => return Some(*offset),
            Place::Label(label, at) => (label, *at),
        };
        let offset = state.labels.get(label).copied();
        if offset.is_none() && self.last_straw.is_none() {
            let fault = Fault::new(at, format!("no label is named `{label}`"));
            self.report(fault.suggesting(label, state.labels.keys().map(|known| &**known)));
        }
        offset
    }

    fn resolve_clauses(&mut self, state: &mut BodyState<'_, 'a>) {
        for (at, clause) in std::mem::take(&mut state.clauses) {
            let mut range = |places: &Range<Place>| {
                let (start, end) =
                    (self.resolve(&places.start, state), self.resolve(&places.end, state));
                let range = start.zip(end).map_or(0..0, |(start, end)| start..end);
                if range.end < range.start {
                    self.report(Fault::new(at, "a block of this `.try` ends before it starts"));
                }
                range
            };
            let (protected, handler) = (range(&clause.protected), range(&clause.handler));
            let handling = match clause.handling {
                Handling::Catch(ty) => Handling::Catch(ty),
                Handling::Filter(start) => {
                    Handling::Filter(self.resolve(&start, state).unwrap_or(0))
                }
                Handling::Finally => Handling::Finally,
                Handling::Fault => Handling::Fault,
            };
            state.method.body.clauses.push(Clause { handling, protected, handler });
        }
    }
}
