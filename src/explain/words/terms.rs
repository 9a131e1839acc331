//! Terms, spelled as C# would spell them.

use std::fmt::{self, Display, Formatter};

use super::offset;
use crate::listing::comment::Name;
use crate::listing::{Belonging, Binary, Runtime, Term, Unary};
use crate::printable::quoted;

/// How tightly a term's text holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Select,
    OrElse,
    AndAlso,
    /// A few words of English that test something.
    Clause,
    Or,
    Xor,
    And,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Prefix,
    /// A few words of English that name something.
    Phrase,
    Primary,
}

impl Binary {
    pub(super) fn symbol(self) -> &'static str {
        self.spelling().0
    }

    /// The operator that is written so.
    pub(in crate::explain) fn written(symbol: &str) -> Option<Binary> {
        use Binary::*;
        let arithmetic = [Add, Subtract, Multiply, Divide, And, Or, Xor];
        let shifts = [ShiftLeft, ShiftRight, ShiftRightUnsigned];
        let relations = [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual];
        arithmetic.into_iter().chain(shifts).chain(relations).find(|op| op.symbol() == symbol)
    }

    fn spelling(self) -> (&'static str, Binding) {
        match self {
            Binary::Add => ("+", Binding::Sum),
            Binary::Subtract => ("-", Binding::Sum),
            Binary::Multiply => ("*", Binding::Product),
            Binary::Divide => ("/", Binding::Product),
            Binary::Remainder => ("%", Binding::Product),
            Binary::And => ("&", Binding::And),
            Binary::Or => ("|", Binding::Or),
            Binary::Xor => ("^", Binding::Xor),
            Binary::ShiftLeft => ("<<", Binding::Shift),
            Binary::ShiftRight => (">>", Binding::Shift),
            Binary::ShiftRightUnsigned => (">>>", Binding::Shift),
            Binary::Equal => ("==", Binding::Equality),
            Binary::NotEqual => ("!=", Binding::Equality),
            Binary::Less => ("<", Binding::Relation),
            Binary::LessOrEqual => ("<=", Binding::Relation),
            Binary::Greater => (">", Binding::Relation),
            Binary::GreaterOrEqual => (">=", Binding::Relation),
            Binary::AndAlso => ("&&", Binding::AndAlso),
            Binary::OrElse => ("||", Binding::OrElse),
        }
    }
}

impl Term {
    fn binding(&self) -> Binding {
        match self {
            Term::Select(_) => Binding::Select,
            Term::IsExactly { .. } | Term::IsWithin { .. } | Term::Overflows { .. } => {
                Binding::Clause
            }
            Term::Binary(op, _) => op.spelling().1,
            Term::As(..) => Binding::Relation,
            Term::Unary(..) | Term::Cast(..) | Term::Pointee(_) | Term::AddressOf(_) => {
                Binding::Prefix
            }
            Term::Integer(..0) => Binding::Prefix,
            Term::Runtime(
                Runtime::TypeObject(_)
                | Runtime::Turn
                | Runtime::Thread
                | Runtime::CallFrame
                | Runtime::Result
                | Runtime::TrapFlag,
            ) => Binding::Primary,
            Term::New { .. } | Term::Bytes { .. } | Term::Runtime(_) | Term::Of(..) => {
                Binding::Phrase
            }
            _ => Binding::Primary,
        }
    }

    /// In brackets, unless it holds together at least this tightly.
    fn within(&self, least: Binding) -> impl Display {
        fmt::from_fn(move |f| {
            if self.binding() < least { write!(f, "({self})") } else { write!(f, "{self}") }
        })
    }

    /// As the subject of a sentence, or the object of a preposition.
    pub(super) fn as_noun(&self) -> impl Display {
        self.within(Binding::Or)
    }

    /// How many characters it takes.
    pub(in crate::explain) fn width(&self) -> usize {
        super::width(self)
    }
}

pub(super) fn list(terms: &[Term]) -> impl Display {
    fmt::from_fn(move |f| {
        for (index, term) in terms.iter().enumerate() {
            write!(f, "{}{term}", if index == 0 { "" } else { ", " })?;
        }
        Ok(())
    })
}

pub(super) fn arguments(terms: Option<&[Term]>) -> impl Display {
    fmt::from_fn(move |f| match terms {
        Some(terms) => write!(f, "({})", list(terms)),
        None => f.write_str("(...)"),
    })
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let not = |is_negated: &bool| if *is_negated { "not " } else { "" };
        match self {
            Term::Register(name) => f.write_str(name),
            Term::Slot { base, offset: 0 } => write!(f, "[{base}]"),
            Term::Slot { base, offset: at } => write!(f, "[{base}{}]", offset(*at as i32)),
            Term::Variable(name) | Term::Static(name) => f.write_str(name),
            Term::Integer(value) => write!(f, "{value}"),
            Term::Bits(bits) => write!(f, "0x{bits:X}"),
            Term::Float { value, .. } if value.is_infinite() => {
                f.write_str(if *value < 0.0 { "-Infinity" } else { "Infinity" })
            }
            Term::Float { value, is_single: true } => write!(f, "{:?}", *value as f32),
            Term::Float { value, .. } => write!(f, "{value:?}"),
            Term::Char(unit @ 0x20..0x7F) => write!(f, "{:?}", char::from(*unit as u8)),
            Term::Char(unit @ (0 | 9 | 10 | 13)) => write!(f, "{:?}", char::from(*unit as u8)),
            Term::Char(unit) => write!(f, "'\\u{unit:04X}'"),
            Term::Bool(value) => write!(f, "{value}"),
            Term::Text(text) => write!(f, "\"{}\"", shortened(text)),
            Term::Null => f.write_str("null"),
            Term::Default => f.write_str("default"),
            Term::Lanes(lanes) => write!(f, "<{}>", list(lanes)),
            Term::EveryLane(value) => write!(f, "<{value}, ...>"),
            Term::Tuple(parts) => write!(f, "({})", list(parts)),
            Term::Member(of, name) => write!(f, "{}.{name}", owner(of)),
            Term::Element(of, indices) => match &**of {
                Term::Register(register) => {
                    write!(f, "the element at index {} of the array in {register}", list(indices))
                }
                Term::Pointee(pointer) => {
                    write!(f, "{}[{}]", pointer.within(Binding::Primary), list(indices))
                }
                _ => write!(f, "{}[{}]", of.within(Binding::Primary), list(indices)),
            },
            Term::Pointee(pointer) => write!(f, "*{}", pointer.within(Binding::Primary)),
            Term::AddressOf(place) if place.binding() == Binding::Phrase => {
                write!(f, "the address of {place}")
            }
            Term::AddressOf(place) => write!(f, "&{place}"),
            Term::Memory(address) => write!(f, "[{address}]"),
            Term::Bytes { of, offset: 0, count } if matches!(**of, Term::Element(..)) => {
                write!(f, "{count} bytes at {of}")
            }
            Term::Bytes { of, offset, count } => {
                write!(f, "bytes {offset}..{} of {}", offset + count, of.as_noun())
            }
            Term::Old(value) => write!(f, "old({value})"),
            Term::Unary(op, value) => {
                let symbol = match op {
                    Unary::Negate => '-',
                    Unary::Complement => '~',
                    Unary::Not => '!',
                };
                write!(f, "{symbol}{}", value.within(Binding::Phrase))
            }
            Term::Binary(op, both) => write_binary(f, *op, both),
            Term::Select(all) => {
                let [test, yes, no] = all.each_ref().map(|it| it.within(Binding::OrElse));
                write!(f, "{test} ? {yes} : {no}")
            }
            Term::Cast(ty, value) => write!(f, "({ty}){}", value.within(Binding::Prefix)),
            Term::As(value, ty) => write!(f, "{} as {ty}", value.within(Binding::Prefix)),
            Term::IsExactly { object, class, is_negated } => {
                write!(f, "{} is {}", object.as_noun(), not(is_negated))?;
                match &**class {
                    Term::Runtime(Runtime::MethodTable(Some(name))) => write!(f, "exactly {name}"),
                    Term::Runtime(Runtime::MethodTable(None)) => {
                        f.write_str("exactly of that class")
                    }
                    Term::Runtime(Runtime::GuessedClass) => f.write_str("of the guessed class"),
                    class => write!(f, "of the class at {class}"),
                }
            }
            Term::IsWithin { index, bounds, is_negated } => {
                let relation = if *is_negated { "outside" } else { "within" };
                let index = index.as_noun().to_string();
                let noun = if index == "index" { "" } else { "index " };
                write!(f, "{noun}{index} is {relation} {}", extent(bounds))
            }
            Term::Overflows { operation, is_negated } => {
                write!(f, "{operation} {}", if *is_negated { "fits" } else { "overflows" })
            }
            Term::New { ty, is_box: true, .. } => write!(f, "new boxed {}", or(ty, "value")),
            Term::New { ty: Some(class), length: None, .. } => write!(f, "new {class}"),
            Term::New { length: None, .. } => f.write_str("a new object"),
            Term::New { ty: Some(element), length: Some(length), .. } => {
                write!(f, "new {element}[{length}]")
            }
            Term::New { length: Some(length), .. } => {
                write!(f, "a new array of length {}", length.as_noun())
            }
            Term::Call { receiver, name, arguments: given } => {
                if let Some(receiver) = receiver {
                    write!(f, "{}.", owner(receiver))?;
                }
                write!(f, "{name}{}", arguments(given.as_deref()))
            }
            Term::CallThrough(pointer) => write!(f, "{}(...)", pointer.within(Binding::Primary)),
            Term::Runtime(thing) => thing.fmt(f),
            Term::Of(what, value) => match (what, &**value) {
                (Belonging::Length, Term::Register(register)) => {
                    write!(f, "the length of the array in {register}")
                }
                (Belonging::Length, value) => write!(f, "the length of {}", value.as_noun()),
                (Belonging::MethodTable, value) => {
                    write!(f, "the MethodTable of {}", value.as_noun())
                }
                (Belonging::VtableChunk, value) => {
                    write!(f, "a vtable chunk of {}", value.as_noun())
                }
                (Belonging::Override, value) => write!(f, "the override for {}", value.as_noun()),
                (Belonging::Contents, Term::New { .. }) => write!(f, "the {value}"),
                (Belonging::Contents, value) => write!(f, "the value boxed in {}", value.as_noun()),
            },
        }
    }
}

/// What a member is taken from. C# does not write the step through a reference.
fn owner(of: &Term) -> impl Display {
    match of {
        Term::Pointee(inner) | Term::AddressOf(inner) => inner.within(Binding::Primary),
        _ => of.within(Binding::Primary),
    }
}

/// What an index must lie within: a collection, or the numbers up to a bare length.
pub(super) fn extent(bounds: &Term) -> impl Display {
    fmt::from_fn(move |f| match bounds.measured() {
        Some(Term::Register(register)) => write!(f, "the array in {register}"),
        Some(collection) => write!(f, "{}", collection.as_noun()),
        None => write!(f, "0..{}", bounds.within(Binding::Prefix)),
    })
}

fn write_binary(f: &mut Formatter<'_>, op: Binary, [left, right]: &[Term; 2]) -> fmt::Result {
    let (symbol, own) = op.spelling();
    // Few readers know how shifts and masks rank among the rest, so they always get brackets.
    let is_obscure = matches!(own, Binding::Or | Binding::Xor | Binding::And | Binding::Shift);
    let side = |term: &Term, is_left: bool| {
        let binding = term.binding();
        let is_chain =
            is_left && binding == own && !matches!(own, Binding::Equality | Binding::Relation);
        // In `the MethodTable of x + 8` the sum would seem to belong to the phrase.
        let swallows =
            is_left && own >= Binding::Shift && matches!(term, Term::Of(..) | Term::Bytes { .. });
        let is_bare =
            is_chain || !swallows && binding > own && (!is_obscure || binding >= Binding::Prefix);
        if is_bare { Binding::Select } else { Binding::Primary }
    };
    write!(f, "{} {symbol} {}", left.within(side(left, true)), right.within(side(right, false)))
}

fn or<'a>(name: &'a Option<Name>, otherwise: &'a str) -> &'a str {
    name.as_deref().unwrap_or(otherwise)
}

/// A literal's start, on one line.
fn shortened(text: &str) -> String {
    const MOST: usize = 20;
    let start: String = text.chars().take(MOST).collect();
    let rest = if start.len() < text.len() { "..." } else { "" };
    let quoted = quoted(&start);
    format!("{}{rest}", &quoted[1..quoted.len() - 1])
}

impl Display for Runtime {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut of = |known: &str, name: &Option<Name>, unknown: &str| match name {
            Some(name) => write!(f, "{known} {name}"),
            None => f.write_str(unknown),
        };
        let words = match self {
            Self::MethodTable(name) => return of("the MethodTable of", name, "a MethodTable"),
            Self::EntryPoint(name) => {
                return of("the entry point of", name, "the callee's entry point");
            }
            Self::Cell(name) => return of("the cell of", name, "the callee's cell"),
            Self::DispatchCell(name) => {
                return of("the dispatch cell for", name, "the call's dispatch cell");
            }
            Self::InitFlag(name) => return of("the init flag of", name, "the class's init flag"),
            Self::TypeObject(name) => return write!(f, "typeof({name})"),
            Self::MethodDesc(name) => return write!(f, "the MethodDesc of {name}"),
            Self::FieldDesc(name) => return write!(f, "the FieldDesc of {name}"),
            Self::Label(name) => return write!(f, "the address of {name}"),
            Self::DictionaryEntry(Some(index)) => {
                return write!(f, "generic dictionary entry {index}");
            }
            Self::DictionaryEntry(None) => "a generic dictionary entry",
            Self::ReturnBuffer => "the return buffer",
            Self::Result => "result",
            Self::Exception => "the exception",
            Self::GenericContext => "the generic context",
            Self::Dictionaries => "the class's generic dictionaries",
            Self::Dictionary => "the generic dictionary",
            Self::DispatchStub => "the dispatch stub",
            Self::Statics => "the class's statics",
            Self::ThreadStatics => "this thread's statics",
            Self::ThreadStorage => "this thread's storage",
            Self::StackPointer => "the stack pointer",
            Self::FramePointer => "the frame pointer",
            Self::StringLiteral => "a string literal",
            Self::GuessedClass => "the guessed class",
            Self::GuessedMethod => "the guessed method",
            Self::ProfileCounter => "a record of the profile",
            Self::PatchpointCounter => "the patchpoint counter",
            Self::Thread => "Thread",
            Self::CallFrame => "InlinedCallFrame",
            Self::PspSym => "the PSPSym",
            Self::Callers(register) => return write!(f, "the caller's {register}"),
            Self::OnEntry(register) => return write!(f, "what came in {register}"),
            Self::ReturnAddress => "the return address",
            Self::NextFrame => "InlinedCallFrame.m_Next",
            Self::StaticsOwner => "a handle for the statics' class",
            Self::TrapFlag => "g_TrapReturningThreads",
            Self::GsCookie => "the GS cookie",
            Self::StoredGsCookie => "the frame's GS cookie",
            Self::JumpTable => "the jump table",
            Self::Relocation => "a relocated address",
            Self::IsInitialised(true) => "the class is initialised",
            Self::IsInitialised(false) => "the class is not initialised",
            Self::Temporary => "a temporary",
            Self::Turn => "turn",
            Self::TurnsLeft => "the turns left",
            Self::Flags => "the flags say so",
        };
        f.write_str(words)
    }
}
