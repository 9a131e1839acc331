//! A recursive-descent parser for the ILAsm language. This file has the cursor and recovery.
//!
//! A rule that cannot go on returns a [`Fault`]; the nearest loop over declarations or statements
//! records it and skips to the next one. A rule that can go on records its fault and does.

mod attributes;
mod body;
mod classes;
mod declarations;
mod instructions;
mod keywords;
mod literals;
mod marshal;
mod members;
mod types;

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::ast::*;
use super::lexer::{Kind, Lexeme, unescape};
use super::preprocess::{LineComment, Preprocessed};
use super::source::{Fault, Pos};

/// How deeply namespaces, classes, scopes and types may nest, all together.
pub(super) const MAX_NESTING: usize = 200;
/// Past this many faults the text is probably not IL.
const MAX_FAULTS: usize = 500;

type Result<T> = std::result::Result<T, Box<Fault>>;

pub(super) struct Parsed<'a> {
    pub module: Module<'a>,
    /// The faults outside method bodies.
    pub faults: Vec<Fault>,
    /// Whether no text had to be skipped.
    pub is_whole: bool,
}

pub(super) fn parse(input: &Preprocessed) -> Parsed<'_> {
    let mut parser = Parser {
        text: &input.sources.text,
        tokens: &input.tokens,
        comments: &input.comments,
        is_whole: true,
        ..Parser::default()
    };
    parser.file();
    parser.faults.extend(parser.last_straw);
    Parsed { module: parser.module, faults: parser.faults, is_whole: parser.is_whole }
}

#[derive(Default)]
struct Parser<'a> {
    text: &'a str,
    tokens: &'a [Lexeme],
    position: usize,
    /// Those that no method has taken yet.
    comments: &'a [LineComment],
    depth: usize,

    module: Module<'a>,
    class_indexes: FxHashMap<Path<'a>, ClassIndex>,
    class: ClassIndex,
    namespace: String,
    /// Whether a property or an event is being read.
    in_association: bool,
    aliases: FxHashMap<Name<'a>, declarations::Alias<'a>>,
    /// How many tokens the aliases used so far stand for.
    alias_tokens: usize,
    skipped_slots: usize,
    /// The names of the `!T` that were met outside any class.
    loose_type_params: Vec<Name<'a>>,
    /// Each type that was written as one word, which may be a misspelt keyword.
    bare_words: Vec<(Pos, &'a str)>,

    faults: Vec<Fault>,
    fault_count: usize,
    is_whole: bool,
    /// The fault that ended parsing early.
    last_straw: Option<Fault>,
}

impl<'a> Parser<'a> {
    fn token(&self, ahead: usize) -> Lexeme {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn kind(&self) -> Kind {
        self.token(0).kind
    }

    fn at(&self) -> Pos {
        self.token(0).at
    }

    /// A later token's text. Strings keep their quotes, so they never equal a keyword.
    fn ahead(&self, ahead: usize) -> &'a str {
        &self.text[self.token(ahead).range()]
    }

    fn peek(&self) -> &'a str {
        self.ahead(0)
    }

    fn advance(&mut self) -> &'a str {
        let text = self.peek();
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        text
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.position += usize::from(found);
        found
    }

    /// Takes a phrase of words, all or none.
    fn eat_phrase(&mut self, phrase: &str) -> bool {
        let found = phrase.split(' ').enumerate().all(|(index, word)| self.ahead(index) == word);
        if found {
            self.position += phrase.split(' ').count();
        }
        found
    }

    /// Takes the first phrase of the table that comes next.
    fn eat_one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        let next = self.peek();
        let mut candidates = table.iter().filter(|(phrase, _)| phrase.starts_with(next));
        candidates.find(|(phrase, _)| self.eat_phrase(phrase)).map(|&(_, value)| value)
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, wanted: &str) -> Box<Fault> {
        let found = match self.kind() {
            Kind::End => "the end of the file".to_owned(),
            Kind::Unclosed if self.peek().starts_with('/') => {
                "a comment that is never closed".into()
            }
            Kind::Unclosed => "a quotation that is never closed".into(),
            _ => format!("`{}`", self.peek().chars().take(40).collect::<String>()),
        };
        let fault = Fault::new(self.at(), format!("expected {wanted}, found {found}"));
        Box::new(match self.peek() {
            "“" | "”" | "‘" | "’" => {
                fault.noting("IL takes only the plain quotes \" and '")
            }
            _ => fault,
        })
    }

    /// Like [`Self::expected`], for an operand: if the line has ended, the fault is on that line.
    fn expected_operand(&self, wanted: &str) -> Box<Fault> {
        let mut fault = self.expected(wanted);
        if self.token(0).starts_line && self.position > 0 {
            fault.at = self.tokens[self.position - 1].at;
        }
        fault
    }

    fn unknown_directive(&self, place: &str, known: &[&str]) -> Box<Fault> {
        let fault = match self.kind() {
            Kind::Directive => {
                Fault::new(self.at(), format!("`{}` is not a directive of {place}", self.peek()))
            }
            _ => *self.expected(&format!("a directive such as `{}`", known[0])),
        };
        Box::new(fault.suggesting(self.peek(), known.iter().copied()))
    }

    fn report(&mut self, fault: Fault) {
        self.fault_count += usize::from(fault.is_error());
        if self.fault_count > MAX_FAULTS {
            self.give_up(format!("stopping after {MAX_FAULTS} errors"));
        }
        if self.last_straw.is_none() {
            self.faults.push(fault);
        }
    }

    /// Ends parsing: every rule now sees the end of the file, and further faults are dropped.
    fn give_up(&mut self, message: String) -> Box<Fault> {
        let fault = Fault::new(self.at(), message);
        self.last_straw.get_or_insert_with(|| fault.clone());
        self.position = self.tokens.len() - 1;
        Box::new(fault)
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.give_up(format!("this nests more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Runs `item` for each declaration up to a closing brace or the end, recovering from faults.
    fn each_declaration(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) {
        while self.peek() != "}" && self.kind() != Kind::End {
            let start = self.position;
            if self.eat(";") {
                continue;
            }
            if let Err(fault) = item(self) {
                self.is_whole = false;
                self.report(*fault);
                if self.position == start {
                    self.skip_group();
                }
                self.skip_to_declaration();
            }
        }
    }

    /// `{ declarations }`
    fn block(&mut self, item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let open = self.at();
        self.expect("{")?;
        self.nested(|this| {
            this.each_declaration(item);
            if this.eat("}") { Ok(()) } else { Err(unclosed_brace(open)) }
        })
    }

    fn skip_to_declaration(&mut self) {
        let is_name = |text| matches!(text, ".ctor" | ".cctor" | ".this" | ".base" | ".nester");
        while self.kind() != Kind::End && self.peek() != "}" {
            if self.kind() == Kind::Directive && !is_name(self.peek()) && !self.touches_previous() {
                return;
            }
            self.skip_group();
        }
    }

    /// Skips one token, or a whole `{ ... }`.
    fn skip_group(&mut self) {
        let mut open = 0usize;
        loop {
            match self.advance() {
                "{" => open += 1,
                "}" => open = open.saturating_sub(1),
                _ => {}
            }
            if open == 0 || self.kind() == Kind::End {
                return;
            }
        }
    }

    /// Items between commas, up to and including `close`.
    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn between<T>(
        &mut self,
        [open, close]: [&str; 2],
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(open)?;
        let inside = rule(self)?;
        self.expect(close)?;
        Ok(inside)
    }

    fn in_parentheses<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.between(["(", ")"], rule)
    }

    fn in_brackets<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.between(["[", "]"], rule)
    }

    fn at_name(&self) -> bool {
        matches!(self.kind(), Kind::Word | Kind::Quoted)
    }

    /// Whether the next token follows a piece of a name with no space between.
    fn touches_previous(&self) -> bool {
        self.position.checked_sub(1).is_some_and(|index| {
            let previous = self.tokens[index];
            previous.end == self.token(0).start
                && (previous.kind != Kind::Punctuation
                    || matches!(&self.text[previous.range()], "." | "-" | ">"))
        })
    }

    /// A dotted name, any part of which may be quoted.
    fn name(&mut self) -> Result<Name<'a>> {
        let mut name = match self.peek() {
            "<" => self.compiler_made_name()?,
            _ if self.at_name() => self.name_part(),
            _ => return Err(self.expected_operand("a name")),
        };
        while self.touches_previous()
            && match self.kind() {
                Kind::Word | Kind::Quoted | Kind::Number => name.ends_with(['.', '-', '>']),
                _ => self.kind() == Kind::Directive || matches!(self.peek(), "." | "-"),
            }
        {
            let part = self.name_part();
            name.to_mut().push_str(&part);
        }
        Ok(name)
    }

    /// The `<Main>` of `<Main>b__0`, which Cecil prints without quotes.
    fn compiler_made_name(&mut self) -> Result<Name<'a>> {
        let length = 2 + usize::from(self.ahead(1) != ">");
        if self.ahead(length - 1) != ">" {
            return Err(self.expected_operand("a name"));
        }
        Ok((0..length).map(|_| self.advance()).collect())
    }

    /// The next token's text, without its quotes if it has any.
    fn name_part(&mut self) -> Name<'a> {
        match (self.kind(), self.advance()) {
            (Kind::Quoted | Kind::String, text) if text.contains('\\') => {
                Cow::Owned(String::from_utf16_lossy(&unescape(text)))
            }
            (Kind::Quoted | Kind::String, text) => Cow::Borrowed(&text[1..text.len() - 1]),
            (_, text) => Cow::Borrowed(text),
        }
    }

    fn current_class(&mut self) -> &mut Class<'a> {
        &mut self.module.classes[self.class]
    }
}

fn unclosed_brace(open: Pos) -> Box<Fault> {
    Box::new(Fault::new(open, "no `}` closes this `{`"))
}
