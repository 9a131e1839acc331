//! Finds the compilation that each listing is of.
//!
//! Nothing in the text identifies it. Tiers cannot be compared, since a listing and its event may
//! differ on that, and threads end in any order. So it goes by name, size and time, then by the
//! bytes in memory, then by type arguments, and only then by order.

use rustc_hash::FxHashMap;

use super::memory::Memory;
use super::unmix::{Printed, Tapped};
use crate::listing::Listing;
use crate::ryujit::events::journal::Journal;
use crate::ryujit::events::trace::Compilation;
use crate::ryujit::parse::{self, without_arguments};

/// The JIT's words for primitive types. `byte` was the signed one before .NET 10.
const PRIMITIVES: [(&str, &str); 16] = [
    ("Boolean", "bool"),
    ("Char", "char"),
    ("SByte", "byte"),
    ("Byte", "byte"),
    ("sbyte", "byte"),
    ("ubyte", "byte"),
    ("Int16", "short"),
    ("UInt16", "ushort"),
    ("Int32", "int"),
    ("UInt32", "uint"),
    ("Int64", "long"),
    ("UInt64", "ulong"),
    ("Single", "float"),
    ("Double", "double"),
    ("IntPtr", "nint"),
    ("UIntPtr", "nuint"),
];

#[derive(Default)]
pub(super) struct Pairing {
    pub entries: Vec<Entry>,
    /// Whole listings whose events are yet to come, by their index.
    waiting: Vec<(usize, Listing)>,
    /// By method name: the compilations that have no listing.
    unclaimed: FxHashMap<String, Vec<usize>>,
    compilations_seen: usize,
    is_closed: bool,
}

pub(super) struct Entry {
    pub printed: Printed,
    not_before: u64,
    /// An index into the journal's.
    pub compilation: Option<usize>,
}

impl Pairing {
    pub fn add(&mut self, Tapped { mut printed, not_before }: Tapped) {
        let found = printed.text.as_deref().map(parse::listings_in).unwrap_or_default();
        match <[_; 1]>::try_from(found) {
            Ok([found]) if found.doubt.is_none() && found.listing.size.is_some() => {
                self.waiting.push((self.entries.len(), found.listing));
            }
            _ => printed.text = None,
        }
        self.entries.push(Entry { printed, not_before, compilation: None });
    }

    /// Says that every event has come.
    pub fn close(&mut self) {
        self.is_closed = true;
    }

    /// The whole listings that have just found their compilations.
    pub fn pair(&mut self, journal: &Journal, memory: &Memory) -> Vec<(usize, Listing)> {
        let compilations = journal.compiler.compilations();
        for (index, it) in compilations.iter().enumerate().skip(self.compilations_seen) {
            self.unclaimed.entry(without_arguments(&it.name)).or_default().push(index);
        }
        self.compilations_seen = compilations.len();
        let mut paired = Vec::new();
        for (entry, listing) in std::mem::take(&mut self.waiting) {
            let fits =
                |it: &Compilation| listing.size == Some(it.size) && has_code(&listing, it, memory);
            match self.claim(entry, journal, fits) {
                Some(compilation) => paired.push((compilation, listing)),
                None => self.waiting.push((entry, listing)),
            }
        }
        paired
    }

    /// Gives the listings that were mixed the compilations that are left.
    pub fn pair_the_rest(&mut self, journal: &Journal) {
        for entry in 0..self.entries.len() {
            if self.entries[entry].printed.text.is_none() {
                self.claim(entry, journal, |_| true);
            }
        }
        // An exiting runtime goes on compiling after its last event, but runs none of that code.
        if journal.is_whole() {
            while self.entries.pop_if(|it| it.compilation.is_none()).is_some() {}
        }
    }

    fn claim(
        &mut self,
        entry: usize,
        journal: &Journal,
        fits: impl Fn(&Compilation) -> bool,
    ) -> Option<usize> {
        let compilations = journal.compiler.compilations();
        let (class, rest) = self.entries[entry].printed.title.split_once(':')?;
        let method = rest.split('(').next()?;
        let unclaimed = self.unclaimed.get_mut(&without_arguments(method))?;
        let bare_class = without_arguments(class);
        let is_candidate = |&index: &usize| {
            let it = &compilations[index];
            it.finished_at >= self.entries[entry].not_before
                && (it.is_dynamic() || without_arguments(&it.class) == bare_class)
                && fits(it)
        };
        let candidates: Vec<_> = unclaimed.iter().copied().filter(is_candidate).collect();
        let listed = [class, method].map(arguments_in).concat();
        let is_same_instance =
            |&index: &usize| arguments_of(&compilations[index], journal) == listed;
        let first = *candidates.first()?;
        // The two may spell a type argument differently. But until all events have come, another
        // instance may only be ahead of the right one.
        let is_only = self.is_closed
            && candidates
                .iter()
                .all(|&it| compilations[it].method_id == compilations[first].method_id);
        let found =
            candidates.iter().copied().find(is_same_instance).or(is_only.then_some(first))?;
        unclaimed.retain(|&it| it != found);
        self.entries[entry].compilation = Some(found);
        Some(found)
    }
}

/// True too if the code can no longer be read. A jump is listed before its distance is final.
fn has_code(listing: &Listing, compilation: &Compilation, memory: &Memory) -> bool {
    // A dynamic method's memory may have gone to another.
    let code = memory.bytes(compilation.address, compilation.size as usize);
    let Some(code) = code.filter(|_| !compilation.is_dynamic()) else { return true };
    let mut settled = listing.instructions.iter().filter(|it| it.asm.label().is_none());
    settled.all(|it| {
        it.offset.is_none_or(|at| {
            code.get(at as usize..).is_some_and(|code| code.starts_with(&it.bytes))
        })
    })
}

fn arguments_of<'a>(compilation: &'a Compilation, journal: &'a Journal) -> Vec<&'a str> {
    let own = journal.compiler.instance(compilation.method_id).map(|it| it.of_method);
    let own = own.unwrap_or_default().iter().filter_map(|&it| journal.type_name(it));
    arguments_in(&compilation.class).into_iter().chain(own.flat_map(names_in)).collect()
}

fn arguments_in(name: &str) -> Vec<&str> {
    names_in(name).skip(1).collect()
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(['[', ']', ',']).filter(|it| !it.is_empty()).map(|name| {
        let short = name.strip_prefix("System.").unwrap_or(name);
        PRIMITIVES.iter().find(|it| it.0 == short).map_or(name, |it| it.1)
    })
}
