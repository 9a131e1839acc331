//! Which numbers in the code are addresses, and what they stand for.
//!
//! Addresses change from run to run, so `diff` and `check` must look past them, and past nothing
//! else. The first of these that applies decides:
//!
//! 1. The compiler or the runtime says what is at that address. A literal's token counts as one.
//! 2. The built-in compiler names all its addresses, so any other number of its is a constant.
//! 3. So is a number that the method's IL or an inlinee's has.
//! 4. The GS cookie counts as an address, and so does a place that is read with no register.
//! 5. What is left goes by where the system maps memory.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::roles::Roles;
use crate::il::{self, Body, Handle, Op};
pub(crate) use crate::listing::DIFFABLE_ADDRESS;
use crate::listing::comment::{EpilogStep, PrologStep};
use crate::listing::{Comment, Compiler, Instruction, Listing, Number, Pointee, Referent};
use crate::target::{Isa, Platform, Symbol, System};
use crate::types::{Def, FieldId, Types};

#[derive(Default)]
pub(crate) struct Addresses {
    /// By the index of the instruction that has all or part of one.
    pub held: FxHashMap<usize, Address>,
    /// If some have no meaning: what the IL mentions that they may stand for, in its order.
    pub candidates: Vec<String>,
}

pub(crate) struct Address {
    pub value: u64,
    /// As much of it as this instruction has.
    pub written: i64,
    /// Whether the instruction is a `movk` that adds to what an earlier one began.
    pub is_continued: bool,
    /// Two that are the same stand for the same thing, whichever build they are from.
    pub meaning: Option<String>,
}

/// What the IL of a method and of its inlinees has.
#[derive(Default)]
struct IlFacts {
    constants: Vec<u64>,
    symbols: Vec<Symbol>,
}

impl Addresses {
    /// `source` is what the listing was compiled from.
    pub fn of(listing: &Listing, source: Option<(&Types, &Body)>) -> Addresses {
        let is_real = listing.compiler == Compiler::RyuJit;
        let il = source.filter(|_| is_real).map(|(types, body)| IlFacts::of(listing, types, body));
        let constants: FxHashSet<_> = il.iter().flat_map(|it| &it.constants).collect();
        let types = source.map(|(types, _)| types);
        let known = types.map(|types| meanings(listing, types)).unwrap_or_default();
        let cookie_steps = cookie_steps(listing);

        let mut addresses = Addresses::default();
        let numbers = listing.numbers();
        for number in &numbers {
            let meaning = if let Some(meaning) = known.get(&number.value) {
                Some(meaning.clone())
            } else if let Some(pointee) = listing.pointee(number.value) {
                Some(recorded_meaning(pointee))
            } else if let Some((types, literal)) =
                types.zip(il.as_ref().and_then(|il| il.lazy_literal(listing, number)))
            {
                Some(format!("the token of {}", quoted(types, literal)))
            } else if !is_real || constants.contains(&number.value) {
                continue;
            } else if cookie_steps.iter().any(|at| number.instructions.contains(at)) {
                Some(COOKIE.into())
            } else if number.is_place || is_mapped(number.value, listing.platform, il.is_some()) {
                None
            } else {
                continue;
            };
            for at in number.instructions.clone() {
                let address = Address {
                    value: number.value,
                    written: number.part_in(&listing.instructions[at].asm),
                    is_continued: at > number.instructions.start,
                    meaning: meaning.clone(),
                };
                addresses.held.entry(at).or_insert(address);
            }
        }
        if let Some((types, il)) = types.zip(il.as_ref()) {
            addresses.candidates = addresses.candidates_in(types, il, &numbers);
        }
        addresses
    }

    fn candidates_in(&self, types: &Types, il: &IlFacts, numbers: &[Number]) -> Vec<String> {
        if self.held.values().all(|it| it.meaning.is_some()) {
            return Vec::new();
        }
        let mut candidates: Vec<_> = il.symbols.iter().map(|&it| meaning(types, it)).collect();
        // A wide constant that is not in the code may have been folded to what passes for an address.
        let in_code: FxHashSet<_> = numbers.iter().map(|it| it.value).collect();
        let is_folded =
            |value: &&u64| (1 << 32..1 << 63).contains(*value) && !in_code.contains(value);
        let folded = il.constants.iter().filter(is_folded);
        candidates.extend(folded.map(|value| format!("a number made from 0x{value:X}")));
        // Repeats stay: `a * b + a` and `a * b + b` differ only in which address is which.
        let named: FxHashSet<_> = self.held.values().filter_map(|it| it.meaning.as_ref()).collect();
        candidates.retain(|it| !named.contains(it));
        candidates
    }
}

impl IlFacts {
    fn of(listing: &Listing, types: &Types, body: &Body) -> IlFacts {
        let mut facts = IlFacts::default();
        facts.add(types, body);
        let mut inlined = FxHashSet::default();
        for method in listing.inlinees.iter().filter_map(|it| it.method) {
            if inlined.insert(method)
                && let Ok(body) = il::analyze(types, method)
            {
                facts.add(types, &body);
            }
        }
        // A call that was inlined passes no generic context.
        facts
            .symbols
            .retain(|it| !matches!(it, Symbol::Method(method) if inlined.contains(method)));
        facts
    }

    /// Cold code has a helper make a literal from its token, which any earlier literal moves.
    fn lazy_literal(&self, listing: &Listing, number: &Number) -> Option<Def> {
        const REACH: usize = 10;
        let (mov, rest) = listing.instructions[number.instructions.start..].split_first()?;
        let call = rest.iter().take(REACH).find(|it| it.referent.is_some() || it.asm.is_call())?;
        if !mov.asm.is(&["mov", "movz"]) || !names_helper(call, "STRCNS") {
            return None;
        }
        self.symbols.iter().find_map(|symbol| match *symbol {
            Symbol::String(literal) if u64::from(literal.token.row()) == number.value => {
                Some(literal)
            }
            _ => None,
        })
    }

    fn add(&mut self, types: &Types, body: &Body) {
        for (_, instruction) in body.reachable() {
            match instruction.op {
                Op::Int32(value) => self.constants.push((value as u32).into()),
                Op::Int64(value) => self.constants.push(value as u64),
                ref op => self.symbols.extend(symbol_needed(types, op)),
            }
        }
    }
}

/// What the code for an IL instruction may hold the address of, besides what a listing names.
fn symbol_needed(types: &Types, op: &Op) -> Option<Symbol> {
    if let Some(field) = op.field() {
        return types.field(field).is_static().then_some(Symbol::Static(field));
    }
    Some(match *op {
        Op::String(literal) => Symbol::String(literal),
        Op::Token(Handle::Type(ty)) => Symbol::TypeObject(ty),
        Op::Token(Handle::Method(method)) => Symbol::Method(method),
        Op::Token(Handle::Field(field)) => Symbol::Field(field),
        Op::FunctionPointer(it) | Op::VirtualFunctionPointer(it) => Symbol::EntryPoint(it),
        Op::NewArray(element) => Symbol::Type(types.vector_of(element)),
        Op::Box(ty) | Op::Unbox(ty) | Op::UnboxAny(ty) | Op::Cast(ty) | Op::IsInstance(ty) => {
            Symbol::Type(ty)
        }
        _ => {
            let id = op.method()?;
            let method = types.method(id);
            let is_generic_virtual = method.is_virtual() && !method.arguments.is_empty();
            let has_context = types.generic_context(id).is_some_and(|it| it.is_hidden_argument());
            if matches!(op, Op::NewObject(_)) && !types.is_value_type(method.owner) {
                Symbol::Type(method.owner)
            } else if types.is_interface(method.owner) {
                Symbol::InterfaceCell(id)
            } else if types.pinvoke(id).is_some() {
                Symbol::NativeCell(id)
            } else if has_context || is_generic_virtual {
                Symbol::Method(id)
            } else {
                return None;
            }
        }
    })
}

fn names_helper(instruction: &Instruction, helper: &str) -> bool {
    matches!(&instruction.referent, Some(Referent::Helper(name)) if &**name == helper)
}

/// The instructions that may hold the GS cookie, which each process chooses anew.
fn cookie_steps(listing: &Listing) -> Vec<usize> {
    let calls_fail_fast = |it| names_helper(it, "FAIL_FAST");
    if listing.traits.is_mixed || !listing.instructions.iter().any(calls_fail_fast) {
        return Vec::new();
    }
    let roles = Roles::of(&Code::of(listing));
    let holds_cookie = |&at: &usize| {
        matches!(
            roles.steps[at],
            Some(
                Comment::Prolog(PrologStep::LoadGsCookie | PrologStep::StoreGsCookie)
                    | Comment::Epilog(EpilogStep::LoadGsCookie | EpilogStep::CheckGsCookie)
            )
        )
    };
    (0..listing.instructions.len()).filter(holds_cookie).collect()
}

/// Whether the system could have mapped memory there. In doubt it is a constant, since that shows
/// a difference too many rather than one too few.
fn is_mapped(value: u64, platform: Platform, has_il: bool) -> bool {
    if value == DIFFABLE_ADDRESS {
        return !has_il;
    }
    let is_linux_x64 = platform.isa == Isa::X64 && platform.system == Some(System::Linux);
    // There the program lies above 0x5500_0000_0000, and all else above the program.
    let range = if is_linux_x64 { 0x5500_0000_0000..1 << 47 } else { 1 << 32..1 << 48 };
    let digits = (0..12).fold(0u16, |seen, place| seen | 1 << (value >> (4 * place) & 0xF));
    let is_mask = digits.count_ones() <= 3;
    let is_packed_text = value & 0xFF00_FF00_FF00 == 0;
    // A hash's multiplier is odd, and few addresses are. With IL, such a constant is known.
    let is_aligned = has_il || value.is_multiple_of(4) || value >> 40 == 0x7F;
    range.contains(&value) && is_aligned && !is_mask && !is_packed_text
}

const COOKIE: &str = "the GS cookie";

fn meanings(listing: &Listing, types: &Types) -> FxHashMap<u64, String> {
    let mut meanings = FxHashMap::<u64, String>::default();
    let mut seen = FxHashSet::default();
    for &(address, symbol) in listing.symbols.iter().filter(|&it| seen.insert(it)) {
        // The built-in compiler's addresses are made up, and two may be the same.
        let text = meanings.entry(address).or_default();
        text.extend([if text.is_empty() { "" } else { " or " }, &meaning(types, symbol)]);
    }
    meanings
}

/// In full, unlike a reading's: things that differ must not be called the same.
fn meaning(types: &Types, symbol: Symbol) -> String {
    match symbol {
        Symbol::Type(ty) => format!("the MethodTable of {}", types.name(ty)),
        Symbol::TypeObject(ty) => format!("typeof({})", types.name(ty)),
        Symbol::InitFlag(ty) => format!("the init flag of {}", types.name(ty)),
        Symbol::Method(it) => format!("the MethodDesc of {}", types.method_name(it)),
        Symbol::EntryPoint(it) => format!("the entry point of {}", types.method_name(it)),
        Symbol::CallCell(it) | Symbol::InterfaceCell(it) | Symbol::NativeCell(it) => {
            format!("the cell of {}", types.method_name(it))
        }
        Symbol::Field(field) => format!("the FieldDesc of {}", field_with_data(types, field)),
        Symbol::Static(field) => format!("&{}", field_with_data(types, field)),
        Symbol::String(literal) => quoted(types, literal),
        Symbol::Helper(helper) => helper.name().into(),
        Symbol::TrapReturningThreads => "g_TrapReturningThreads".into(),
        Symbol::GsCookie => COOKIE.into(),
        Symbol::TailCallReturn => "the tail call dispatcher's return address".into(),
    }
}

fn recorded_meaning(pointee: &Pointee) -> String {
    match pointee {
        Pointee::MethodTable(class) => format!("the MethodTable of {class}"),
        Pointee::MethodDesc(method) => format!("the MethodDesc of {method}"),
        Pointee::EntryPoint(method) => format!("the entry point of {method}"),
        Pointee::Literal(text) => format!("{text:?}"),
        Pointee::Object { class, .. } => format!("a {class}"),
    }
}

/// A field's name, with a digest of its bytes if the image has them.
fn field_with_data(types: &Types, id: FieldId) -> String {
    let field = types.field(id);
    let mut text = types.field_name(id).to_string();
    if let Some((def, rva)) = field.def.zip(types.field_rva(id)) {
        let data = types.image(def.module).at_rva(rva);
        let size = data.len().min(types.size_of(field.ty) as usize);
        text += ", data ";
        for byte in &hmac_sha256::Hash::hash(&data[..size])[..8] {
            write!(text, "{byte:02x}").ok();
        }
    }
    text
}

fn quoted(types: &Types, literal: Def) -> String {
    let units = types.image(literal.module).user_string(literal.token).unwrap_or_default();
    let mut text = String::from('"');
    for character in char::decode_utf16(units) {
        match character {
            Ok('\'') => text.push('\''),
            Ok(character) => text.extend(character.escape_debug()),
            Err(lone) => text += &format!("\\u{{{:x}}}", lone.unpaired_surrogate()),
        }
    }
    text + "\""
}
