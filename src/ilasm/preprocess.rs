//! `#include`, `#define` and the conditionals: from files to one list of tokens.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Lexeme, Lexer, unescape};
use super::source::{Fault, Pos, Sources};
use super::{Host, MAX_TEXT_SIZE};

/// How deeply includes and macros may nest.
const MAX_DEPTH: usize = 32;
/// How many includes, and how many tokens from macros, one input may have.
const MAX_INCLUDES: usize = 1000;
const MAX_MACRO_TOKENS: usize = 1_000_000;

/// A `//` comment.
pub(super) struct LineComment {
    /// Without the slashes.
    pub text: Range<usize>,
    /// The index of the token after it.
    pub next_token: usize,
    pub starts_line: bool,
}

#[derive(Default)]
pub(super) struct Preprocessed {
    pub sources: Sources,
    /// The last one is [`Kind::End`].
    pub tokens: Vec<Lexeme>,
    pub comments: Vec<LineComment>,
    /// Every include that was read or looked for.
    pub includes: Vec<PathBuf>,
    /// After a fault here the tokens mean little, so there is only ever one.
    pub fault: Option<Fault>,
}

pub(super) fn preprocess(path: &Path, text: &str, host: &dyn Host) -> Preprocessed {
    let mut state = Preprocessor {
        out: Preprocessed::default(),
        host,
        macros: FxHashMap::default(),
        depth: 0,
        macro_tokens: 0,
    };
    state.out.tokens.reserve(text.len() / 8);
    let range = state.out.sources.add_file(path, text);
    let end = (range.start + text.trim_end().len()) as u32;
    state.out.fault = state.expand(range, None).err();
    let last = Lexeme { kind: Kind::End, starts_line: true, at: Pos(end), start: end, end };
    state.out.tokens.push(last);
    state.out
}

struct Preprocessor<'a> {
    out: Preprocessed,
    host: &'a dyn Host,
    /// The text that each name stands for.
    macros: FxHashMap<String, Range<usize>>,
    depth: usize,
    macro_tokens: usize,
}

/// An open `#ifdef` or `#ifndef`.
struct Condition {
    at: Pos,
    outer_is_active: bool,
}

impl Preprocessor<'_> {
    fn text(&self, lexeme: Lexeme) -> &str {
        &self.out.sources.text[lexeme.range()]
    }

    /// Appends the tokens of a file or, if `macro_use` is given, of a macro's value.
    fn expand(&mut self, range: Range<usize>, macro_use: Option<Lexeme>) -> Result<(), Fault> {
        let mut lexer = Lexer::new(range);
        let (mut conditions, mut active) = (Vec::new(), true);
        loop {
            let mut lexeme = lexer.next(&self.out.sources.text);
            if let Some(site) = macro_use {
                (lexeme.at, lexeme.starts_line) = (site.at, site.starts_line && lexeme.starts_line);
                self.macro_tokens += 1;
                if self.macro_tokens > MAX_MACRO_TOKENS {
                    let message = format!("macros expand to more than {MAX_MACRO_TOKENS} tokens");
                    return Err(Fault::new(site.at, message));
                }
            }
            match (lexeme.kind, self.text(lexeme)) {
                (Kind::End, _) => break,
                (_, directive @ ("#ifdef" | "#ifndef")) => {
                    let wanted = directive == "#ifdef";
                    let name = self.operand(&mut lexer, lexeme, Kind::Word)?;
                    conditions.push(Condition { at: lexeme.at, outer_is_active: active });
                    active &= self.macros.contains_key(self.text(name)) == wanted;
                }
                (_, directive @ ("#else" | "#endif")) => {
                    let stray = || Fault::new(lexeme.at, format!("`{directive}` without `#ifdef`"));
                    let open = conditions.pop().ok_or_else(stray)?;
                    active = open.outer_is_active && (directive == "#endif" || !active);
                    conditions.extend((directive == "#else").then_some(open));
                }
                _ if !active => {}
                (_, "#define") => self.define(&mut lexer, lexeme)?,
                (_, "#undef") => {
                    let name = self.operand(&mut lexer, lexeme, Kind::Word)?;
                    self.macros.remove(&self.out.sources.text[name.range()]);
                }
                (_, "#include") => {
                    let name = self.operand(&mut lexer, lexeme, Kind::String)?;
                    self.include(name)?;
                }
                (Kind::LineComment, _) => self.out.comments.push(LineComment {
                    text: lexeme.start as usize + 2..lexeme.end as usize,
                    next_token: self.out.tokens.len(),
                    starts_line: lexeme.starts_line,
                }),
                (Kind::Word, word) if self.macros.contains_key(word) => {
                    let value = self.macros[word].clone();
                    self.nested(lexeme, "macro", |this| this.expand(value, Some(lexeme)))?;
                }
                _ => self.out.tokens.push(lexeme),
            }
        }
        conditions.pop().map_or(Ok(()), |open| Err(Fault::new(open.at, "no `#endif` closes this")))
    }

    fn nested(
        &mut self,
        site: Lexeme,
        what: &str,
        expand: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if self.depth == MAX_DEPTH {
            let fault = Fault::new(site.at, format!("{what}s nest more than {MAX_DEPTH} deep"));
            return Err(fault.noting(format!("does this {what} lead back to itself?")));
        }
        self.depth += 1;
        let result = expand(self);
        self.depth -= 1;
        result
    }

    fn operand(&self, lexer: &mut Lexer, directive: Lexeme, kind: Kind) -> Result<Lexeme, Fault> {
        let wanted = if kind == Kind::Word { "a name" } else { "a file name in double quotes" };
        let missing =
            || Fault::new(directive.at, format!("`{}` needs {wanted}", self.text(directive)));
        let operand = Some(lexer.next(&self.out.sources.text)).filter(|next| next.kind == kind);
        operand.map(|operand| Lexeme { at: directive.at, ..operand }).ok_or_else(missing)
    }

    fn define(&mut self, lexer: &mut Lexer, directive: Lexeme) -> Result<(), Fault> {
        let name = self.operand(lexer, directive, Kind::Word)?;
        let next = lexer.clone().next(&self.out.sources.text);
        let mut value = 0..0;
        if next.kind == Kind::String {
            lexer.next(&self.out.sources.text);
            let text = String::from_utf16_lossy(&unescape(self.text(next)));
            value = self.out.sources.add_text(&text);
        }
        self.macros.insert(self.text(name).to_owned(), value);
        Ok(())
    }

    fn include(&mut self, name: Lexeme) -> Result<(), Fault> {
        let relative = self.text(name).trim_matches('"').replace('\\', "/");
        let path = self.out.sources.path(name.at).parent().unwrap_or(Path::new("")).join(relative);
        self.out.includes.push(path.clone());
        let fault =
            |reason| Fault::new(name.at, format!("cannot include {}: {reason}", path.display()));
        let text = self.host.read_include(&path).map_err(|error| fault(error.to_string()))?;
        if self.out.includes.len() > MAX_INCLUDES {
            return Err(fault(format!("the limit is {MAX_INCLUDES} includes")));
        }
        if self.out.sources.text.len() + text.len() > MAX_TEXT_SIZE {
            return Err(fault(format!("the limit is {} MB of text", MAX_TEXT_SIZE >> 20)));
        }
        let range = self.out.sources.add_file(&path, &text);
        self.nested(name, "include", |this| this.expand(range, None))
    }
}
