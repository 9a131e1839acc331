//! The keywords that stand for attribute bits (ECMA-335 II.23.1).

use super::{Parser, Result};

/// A keyword's bits, and the mask of the group in which it excludes the others.
#[derive(Clone, Copy)]
pub(super) struct Flag {
    bits: u32,
    group: u32,
}

pub(super) type Keywords = [(&'static str, Flag)];

const fn bit(bits: u32) -> Flag {
    Flag { bits, group: bits }
}

const fn one_of(group: u32, bits: u32) -> Flag {
    Flag { bits, group }
}

/// Not attributes, but they stand among a class's; they choose its base.
pub(super) const VALUE_CLASS: u32 = 1 << 31;
pub(super) const ENUM_CLASS: u32 = 1 << 30;

pub(super) const CLASS: &Keywords = &[
    ("private", one_of(7, 0)),
    ("public", one_of(7, 1)),
    ("nested public", one_of(7, 2)),
    ("nested private", one_of(7, 3)),
    ("nested family", one_of(7, 4)),
    ("nested assembly", one_of(7, 5)),
    ("nested famandassem", one_of(7, 6)),
    ("nested famorassem", one_of(7, 7)),
    ("auto", one_of(0x18, 0)),
    ("sequential", one_of(0x18, 0x08)),
    ("explicit", one_of(0x18, 0x10)),
    ("interface", bit(0xA0)),
    ("abstract", bit(0x80)),
    ("sealed", bit(0x100)),
    ("specialname", bit(0x400)),
    ("rtspecialname", bit(0)),
    ("import", bit(0x1000)),
    ("serializable", bit(0x2000)),
    ("windowsruntime", bit(0x4000)),
    ("ansi", one_of(0x3_0000, 0)),
    ("unicode", one_of(0x3_0000, 0x1_0000)),
    ("autochar", one_of(0x3_0000, 0x2_0000)),
    ("beforefieldinit", bit(0x10_0000)),
    ("value", bit(VALUE_CLASS)),
    ("enum", bit(ENUM_CLASS)),
];

pub(super) const MEMBER_ACCESS: &Keywords = &[
    ("privatescope", one_of(7, 0)),
    ("compilercontrolled", one_of(7, 0)),
    ("private", one_of(7, 1)),
    ("famandassem", one_of(7, 2)),
    ("assembly", one_of(7, 3)),
    ("family", one_of(7, 4)),
    ("famorassem", one_of(7, 5)),
    ("public", one_of(7, 6)),
];

pub(super) const FIELD: &Keywords = &[
    ("static", bit(0x10)),
    ("initonly", bit(0x20)),
    ("literal", bit(0x40)),
    ("notserialized", bit(0x80)),
    ("specialname", bit(0x200)),
    ("rtspecialname", bit(0)),
];

pub(super) const METHOD: &Keywords = &[
    ("unmanagedexp", bit(0x08)),
    ("static", bit(0x10)),
    ("final", bit(0x20)),
    ("virtual", bit(0x40)),
    ("hidebysig", bit(0x80)),
    ("newslot", bit(0x100)),
    ("strict", bit(0x200)),
    ("abstract", bit(0x400)),
    ("specialname", bit(0x800)),
    ("rtspecialname", bit(0)),
    ("reqsecobj", bit(0x8000)),
];

pub(super) const METHOD_IMPL: &Keywords = &[
    ("cil", one_of(3, 0)),
    ("il", one_of(3, 0)),
    ("native", one_of(3, 1)),
    ("optil", one_of(3, 2)),
    ("runtime", one_of(3, 3)),
    ("managed", one_of(4, 0)),
    ("unmanaged", bit(4)),
    ("noinlining", bit(0x08)),
    ("forwardref", bit(0x10)),
    ("synchronized", bit(0x20)),
    ("nooptimization", bit(0x40)),
    ("preservesig", bit(0x80)),
    ("aggressiveinlining", bit(0x100)),
    // As monodis spells it.
    ("agressive - inlining", bit(0x100)),
    ("aggressiveoptimization", bit(0x200)),
    ("internalcall", bit(0x1000)),
    ("async", bit(0x2000)),
];

pub(super) const PINVOKE: &Keywords = &[
    ("nomangle", bit(1)),
    ("ansi", one_of(6, 2)),
    ("unicode", one_of(6, 4)),
    ("autochar", one_of(6, 6)),
    ("bestfit : on", one_of(0x30, 0x10)),
    ("bestfit : off", one_of(0x30, 0x20)),
    ("lasterr", bit(0x40)),
    ("winapi", one_of(0x700, 0x100)),
    ("platformapi", one_of(0x700, 0x100)),
    ("cdecl", one_of(0x700, 0x200)),
    ("stdcall", one_of(0x700, 0x300)),
    ("thiscall", one_of(0x700, 0x400)),
    ("fastcall", one_of(0x700, 0x500)),
    ("charmaperror : on", one_of(0x3000, 0x1000)),
    ("charmaperror : off", one_of(0x3000, 0x2000)),
];

pub(super) const PARAM: &Keywords =
    &[("[ in ]", bit(1)), ("[ out ]", bit(2)), ("[ retval ]", bit(8)), ("[ opt ]", bit(0x10))];

pub(super) const GENERIC_PARAM: &Keywords = &[
    ("+", bit(1)),
    ("-", bit(2)),
    ("class", bit(4)),
    ("valuetype", bit(8)),
    (".ctor", bit(0x10)),
    ("byreflike", bit(0x20)),
];

pub(super) const ASSOCIATION: &Keywords = &[("specialname", bit(0x200)), ("rtspecialname", bit(0))];

impl Parser<'_> {
    /// Applies the keywords that come next, and any `flags(n)` among them.
    pub(super) fn flags(&mut self, mut flags: u32, tables: &[&Keywords]) -> Result<u32> {
        loop {
            if let Some(flag) = tables.iter().find_map(|table| self.eat_one_of(table)) {
                flags = flags & !flag.group | flag.bits;
            } else if self.ahead(1) == "(" && self.eat("flags") {
                flags |= self.in_parentheses(Self::unsigned::<u32>)?;
            } else {
                return Ok(flags);
            }
        }
    }
}

pub(super) fn words<'a>(tables: &'a [&Keywords]) -> impl Iterator<Item = &'a str> {
    tables.iter().flat_map(|table| table.iter().map(|&(word, _)| word))
}
