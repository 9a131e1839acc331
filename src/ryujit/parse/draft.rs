//! The lines of one method, and the listing that they add up to.

use rustc_hash::FxHashMap;

use super::dialect::{Dialect, HEADER};
use super::line::{Code, Setting};
use super::margin::Side;
use super::{Doubt, Found, Position, line, name, places};
use crate::asm::{self, Anchor, Label};
use crate::listing::{Compiler, DataItem, Group, GroupId, Listing, Opt, Stage, Tier, Traits};
use crate::target::{Isa, Platform, System};

/// In the order of trying: x64's features are named `x86-64-v3`.
const ISAS: [Isa; 3] = [Isa::Arm64, Isa::X64, Isa::X86];

fn isa_named_in(line: &str) -> Option<Isa> {
    let line = line.to_lowercase().replace("amd64", "x64");
    ISAS.into_iter().find(|isa| line.contains(isa.name()))
}

#[derive(Clone, Default)]
pub(super) struct Draft {
    /// Its name is empty for a fragment.
    pub listing: Listing,
    pub dialect: Dialect,
    pub line: usize,
    pub first_line_of_code: Option<usize>,
    /// If a diff changes it.
    pub side: Option<Side>,
    /// Of the text before it.
    pub weight_before: usize,
    pub is_too_long: bool,
    positions: Vec<Position>,
    labels: Vec<Option<Position>>,
    /// Of its first instruction, if the listing has addresses.
    address: Option<u64>,
    /// As a banner names it.
    stated_isa: Option<Isa>,
    indent: Option<usize>,
}

impl Draft {
    pub fn new(line: usize, dialect: Dialect) -> Draft {
        Draft { line, dialect, ..Draft::default() }
    }

    pub fn set_title(&mut self, title: &str) {
        let listing = &mut self.listing;
        listing.header.push(format!("{}{title}", &HEADER[2..]));
        if self.dialect.is_disassembled() {
            listing.name = title.into();
            listing.method = name::dotted_method(title);
            return;
        }
        let (name, tier) = title.rsplit_once(" (").unwrap_or((title, ""));
        listing.name = name.into();
        listing.method = name::method(name);
        listing.tier = name::tier(tier.trim_end_matches(')'));
    }

    pub fn set_banner(&mut self, banner: Option<&str>) {
        self.stated_isa = banner.and_then(isa_named_in);
        self.listing.header.extend(banner.map(String::from));
    }

    pub fn setting(&self) -> Setting {
        let has_label = self.listing.groups.last().is_some_and(|it| it.number.is_some());
        let is_settled = has_label || !self.listing.name.is_empty();
        Setting { dialect: self.dialect, is_settled, indent: self.indent }
    }

    pub fn add_group(&mut self, group: Group, position: Position) {
        if name::benchmark_label(&group.label).is_some() {
            self.dialect = Dialect::BenchmarkDotNet;
        }
        self.first_line_of_code.get_or_insert(position.line);
        self.listing.groups.push(group);
        self.labels.push(Some(position));
    }

    pub fn add_code(&mut self, code: Code, position: Position) {
        let mut instruction = code.instruction;
        let groups = &mut self.listing.groups;
        if groups.is_empty() {
            groups.push(Group { name: "code".into(), label: "code".into(), ..Group::default() });
            self.labels.push(None);
        }
        instruction.group = GroupId(groups.len() as u32 - 1);
        if let Some(address) = code.address {
            let start = *self.address.get_or_insert(address);
            instruction.offset = address.checked_sub(start).and_then(|it| it.try_into().ok());
        }
        self.dialect = code.dialect;
        self.indent = Some(code.indent);
        self.first_line_of_code.get_or_insert(position.line);
        self.listing.instructions.push(instruction);
        self.positions.push(position);
    }

    /// Leaves its lines so far to the other side of a diff.
    pub fn borrow_lines(&mut self) {
        for position in self.positions.iter_mut().chain(self.labels.iter_mut().flatten()) {
            position.is_borrowed = true;
        }
    }

    /// `RWD00  dq  0000000200000001h, 0000000400000003h`, or a line that goes on from one.
    pub fn add_data(&mut self, line: &str) {
        let data = &mut self.listing.data;
        data.lines.push(line.replace('\t', " ").trim_end().into());
        let (values, _) = line.split_once(';').unwrap_or((line, ""));
        let mut words = values.split([' ', '\t', ',']).filter(|it| !it.is_empty()).peekable();
        if let Some(offset) = words.next_if(|it| it.starts_with("RWD")) {
            data.items.extend(
                offset[3..].parse().map(|offset| DataItem { offset, ..DataItem::default() }),
            );
        }
        let size = match words.next() {
            Some("db") => 1,
            Some("dw") => 2,
            Some("dd") => 4,
            _ => 8,
        };
        let Some(item) = data.items.last_mut() else { return };
        for value in words.map_while(|word| asm::number(word, 10)) {
            item.bytes.extend(&value.to_le_bytes()[..size]);
        }
        item.cases.extend(line.split_whitespace().find_map(name::label));
    }

    fn header_says(&self, words: &str) -> bool {
        // Under a disassembler's title are lines of the source, which may say anything.
        !self.dialect.is_disassembled()
            && self.listing.header.iter().skip(1).any(|line| line.contains(words))
    }

    /// `None` if it has neither a name nor code.
    pub fn finish(mut self) -> Option<Found> {
        let has_title = !self.listing.name.is_empty();
        if !has_title && self.listing.instructions.is_empty() {
            return None;
        }
        self.listing.compiler = Compiler::RyuJit;
        self.listing.platform = Platform { isa: self.isa(), system: self.system() };
        self.listing.tier = self.listing.tier.take().or_else(|| self.tier_in_header());
        let is_unoptimised = self.listing.tier.as_ref().is_some_and(|it| !it.stage.is_optimised());
        self.listing.opt = if is_unoptimised { Opt::Min } else { Opt::Full };
        self.listing.traits = self.traits();
        self.listing.data.items.sort_by_key(|item| item.offset);
        if self.dialect.is_disassembled() {
            places::label_targets(&mut self.listing, &mut self.labels, self.address);
        }
        self.find_offsets();
        self.find_targets();
        let listing = &mut self.listing;
        listing.groups.shrink_to_fit();
        listing.instructions.shrink_to_fit();
        listing.instructions.iter_mut().for_each(|it| it.asm.operands.shrink_to_fit());
        if listing.platform.isa == Isa::Arm64 {
            let words = listing.instructions.iter_mut().flat_map(|it| it.bytes.chunks_mut(4));
            words.for_each(<[u8]>::reverse);
        }
        if listing.traits.is_mixed {
            let notice =
                "another thread's listing is mixed with this one, so it is left unexplained";
            listing.header.push(notice.into());
        }
        match self.side {
            Some(Side::Old) => listing.header.push("the old side of a diff".into()),
            Some(Side::New) => listing.header.push("the new side of a diff".into()),
            None => {}
        }
        if !has_title {
            listing.name = format!("fragment at line {}", self.line + 1);
        }
        let interleaved = listing.traits.is_mixed.then_some(Doubt::Interleaved);
        let doubt = interleaved.or(self.is_too_long.then_some(Doubt::TooLong));
        let Draft { listing, line, positions, labels, .. } = self;
        Some(Found { listing, line, positions, labels, has_title, doubt })
    }

    fn isa(&self) -> Isa {
        let emitting = self.listing.header.iter().find(|line| line.starts_with("Emitting"));
        let stated = self.stated_isa.or(emitting.and_then(|it| isa_named_in(it)));
        let code = &self.listing.instructions;
        let is_proven = |&isa: &Isa| code.iter().any(|it| line::isa(&it.asm) == Some(isa));
        stated.or_else(|| ISAS.into_iter().find(is_proven)).unwrap_or(Isa::X64)
    }

    fn system(&self) -> Option<System> {
        const WORDS: [(&str, System); 5] = [
            ("Windows", System::Windows),
            ("Apple", System::MacOs),
            ("MacOS", System::MacOs),
            ("Unix", System::Linux),
            ("Linux", System::Linux),
        ];
        WORDS.into_iter().find(|(word, _)| self.header_says(word)).map(|(_, system)| system)
    }

    /// Before .NET 8 the title had no tier.
    fn tier_in_header(&self) -> Option<Tier> {
        const WORDS: [(&str, &str, Stage); 6] = [
            ("OSR variant", "Tier1-OSR", Stage::Osr),
            ("Tier-0 compilation", "Tier0", Stage::Tier0),
            ("Tier-1 compilation", "Tier1", Stage::Tier1),
            ("MinOpts code", "MinOpts", Stage::MinOpts),
            ("with minopt", "MinOpts", Stage::MinOpts),
            ("debuggable code", "MinOpts", Stage::MinOpts),
        ];
        let (_, title, stage) = WORDS.into_iter().find(|(words, ..)| self.header_says(words))?;
        Some(Tier { title: title.into(), stage, is_instrumented: false })
    }

    fn traits(&self) -> Traits {
        let says_base = |register: &str| self.header_says(&format!("{register} based frame"));
        let has_frame_pointer = says_base("bp") || says_base("fp");
        let groups = &self.listing.groups;
        let starts_with_prolog = groups.first().is_some_and(name::is_prolog);
        let code = &self.listing.instructions;
        // These tools print whole methods, with no label on the first instruction.
        let starts_unlabelled = match self.dialect {
            Dialect::RyuJit | Dialect::Disasmo => false,
            Dialect::SharpLab => code.first().is_some_and(|it| it.offset == Some(0)),
            Dialect::CompilerExplorer | Dialect::BenchmarkDotNet => !self.listing.name.is_empty(),
        };
        Traits {
            prolog_size: None,
            has_frame_pointer: (has_frame_pointer || says_base("sp")).then_some(has_frame_pointer),
            starts_with_prolog,
            starts_at_entry: starts_with_prolog || starts_unlabelled,
            is_precompiled: self.header_says("ReadyToRun") || self.header_says("NativeAOT"),
            // Only a checked JIT numbers its labels.
            is_for_release_runtime: groups.iter().any(|it| it.label.starts_with("G_M000_")),
            is_mixed: self.listing.traits.is_mixed,
        }
    }

    /// Only groups have offsets in the text. Sizes give the rest, as far as they are known.
    fn find_offsets(&mut self) {
        let Listing { groups, instructions, platform, .. } = &mut self.listing;
        for group in instructions.chunk_by_mut(|a, b| a.group == b.group) {
            let mut next = groups[group[0].group.index()].offset;
            for instruction in group {
                instruction.offset =
                    instruction.offset.or(next.filter(|_| !instruction.follows_gap));
                let size = match instruction.bytes.len() {
                    0 if instruction.asm.is(&["align"]) => instruction.asm.padding(),
                    0 => (platform.isa == Isa::Arm64).then_some(4),
                    length => Some(length as u32),
                };
                next = instruction.offset.zip(size).and_then(|(at, size)| at.checked_add(size));
            }
        }
    }

    fn find_targets(&mut self) {
        let Listing { groups, instructions, data, .. } = &mut self.listing;
        let numbered =
            groups.iter().zip(0..).filter_map(|(it, id)| Some((it.number?, GroupId(id))));
        let ids: FxHashMap<_, _> = numbered.collect();
        // A switch takes its table's address a few instructions before it jumps.
        let mut cases: &[Label] = &[];
        for it in instructions {
            if let Some(Anchor::Data(offset)) = it.asm.memory().map(|memory| &memory.anchor)
                && let Some(table) = data.item(*offset).filter(|item| !item.cases.is_empty())
            {
                cases = &table.cases;
            }
            let is_switch = it.asm.is(&["jmp", "br"]) && it.asm.register(0).is_some();
            let is_transfer = it.asm.is_jump() || it.asm.is_branch() || it.asm.is_call();
            let label = it.asm.label().filter(|_| is_transfer);
            let labels = if is_switch { std::mem::take(&mut cases) } else { label.as_slice() };
            it.targets = labels.iter().filter_map(|label| ids.get(label).copied()).collect();
            it.targets.sort_unstable();
            it.targets.dedup();
        }
    }
}
