//! The machine code: groups, instructions, and the data after them.

use std::ops::Range;

use super::{Callee, Caption, Comment, InlineeId, Listing, NodeId, Part, Reading, Referent};
use crate::asm::{self, Label};

/// An instruction group. It may be empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    /// `IG01`
    pub name: String,
    /// `G_M000_IG01`
    pub label: String,
    /// What operands call it. `None` for code that has no label above it.
    pub number: Option<Label>,
    pub offset: Option<u32>,
    /// What it is part of, where that is not the same as for the group before.
    pub caption: Option<Caption>,
}

/// An index into `Listing::groups`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct GroupId(pub u32);

impl GroupId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Instruction {
    pub offset: Option<u32>,
    /// In memory order. Empty if not known.
    pub bytes: Vec<u8>,
    pub asm: asm::Instruction,
    /// The operands as its compiler spells them, with any remark of its own. Only for showing.
    pub spelling: String,
    /// That remark alone, in a listing that was read: the string that an address is of, say.
    pub remark: Option<Box<str>>,
    /// What it calls or, if it begins an ARM64 constant, what that is the code for.
    pub referent: Option<Referent>,
    pub group: GroupId,
    /// Whether instructions may be missing before it.
    pub follows_gap: bool,
    /// The groups that it may jump to.
    pub targets: Vec<GroupId>,
    pub node: Option<NodeId>,
    /// In the listing's own method. For inlined code, the offset of the call or its statement.
    pub il_offset: Option<u32>,
    pub link: LinkBasis,
    /// The innermost method that it was inlined from.
    pub inlinee: Option<InlineeId>,
    /// In that method's IL.
    pub inlinee_offset: Option<u32>,
    pub part: Part,
    /// The stack pointer after it, from where that stood on entry.
    pub sp: Option<i32>,
    pub reading: Option<Reading>,
    /// Its own comments, and those of nodes that it shows.
    pub comments: Vec<Comment>,
    pub callee: Option<Callee>,
}

/// How an instruction's node and IL offset are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum LinkBasis {
    /// By the compiler that made both.
    #[default]
    Recorded,
    /// By RyuJIT, which names only the statement.
    Reported,
    /// By matching the instruction against the IL.
    Inferred,
}

impl LinkBasis {
    /// What a reader should know before trusting the link.
    pub fn remark(self) -> Option<&'static str> {
        match self {
            LinkBasis::Recorded => None,
            LinkBasis::Reported => Some("link reported by RyuJIT, for the whole statement"),
            LinkBasis::Inferred => Some("link inferred by jitview from the instruction"),
        }
    }
}

/// The section that follows the code.
#[derive(Clone, Debug, Default)]
pub(crate) struct Data {
    /// As its compiler prints it. Only for showing.
    pub lines: Vec<String>,
    /// By rising offset.
    pub items: Vec<DataItem>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DataItem {
    /// The number in `RWD16`.
    pub offset: u32,
    pub bytes: Vec<u8>,
    /// If it is a jump table, where each case leads.
    pub cases: Vec<Label>,
}

impl Data {
    pub fn item(&self, offset: u32) -> Option<&DataItem> {
        let index = self.items.binary_search_by_key(&offset, |item| item.offset).ok()?;
        Some(&self.items[index])
    }
}

impl Listing {
    /// The indices of a group's instructions.
    pub(crate) fn span(&self, group: GroupId) -> Range<usize> {
        let start = self.instructions.partition_point(|it| it.group < group);
        start..self.instructions.partition_point(|it| it.group <= group)
    }
}
