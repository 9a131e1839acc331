//! The lines of one method, and the listing that they add up to.

use rustc_hash::FxHashMap;

use super::{Found, Position, line, name};
use crate::asm::{self, Anchor, Label};
use crate::listing::{
    Compiler, DataItem, Group, GroupId, Instruction, Listing, Opt, Stage, Tier, Traits,
};
use crate::target::{Isa, Platform, System};

#[derive(Default)]
pub(super) struct Draft {
    /// Its name is empty for a fragment.
    pub listing: Listing,
    pub line: usize,
    pub positions: Vec<Position>,
}

impl Draft {
    pub fn set_title(&mut self, title: &str) {
        let (name, tier) = title.rsplit_once(" (").unwrap_or((title, ""));
        self.listing.name = name.into();
        self.listing.method = name::method(name);
        self.listing.tier = name::tier(tier.trim_end_matches(')'));
    }

    pub fn add_instruction(&mut self, mut instruction: Instruction, position: Position) {
        let groups = &mut self.listing.groups;
        if groups.is_empty() {
            groups.push(Group { name: "code".into(), label: "code".into(), ..Group::default() });
        }
        instruction.group = GroupId(groups.len() as u32 - 1);
        self.listing.instructions.push(instruction);
        self.positions.push(position);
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
        self.listing.header.iter().skip(1).any(|line| line.contains(words))
    }

    pub fn finish(mut self) -> Found {
        self.listing.compiler = Compiler::RyuJit;
        self.listing.platform = Platform { isa: self.isa(), system: self.system() };
        self.listing.tier = self.listing.tier.take().or_else(|| self.tier_in_header());
        let is_unoptimised = self.listing.tier.as_ref().is_some_and(|it| !it.stage.is_optimised());
        self.listing.opt = if is_unoptimised { Opt::Min } else { Opt::Full };
        self.listing.traits = self.traits();
        self.listing.data.items.sort_by_key(|item| item.offset);
        self.find_offsets();
        self.find_targets();
        let listing = &mut self.listing;
        if listing.platform.isa == Isa::Arm64 {
            let words = listing.instructions.iter_mut().flat_map(|it| it.bytes.chunks_mut(4));
            words.for_each(<[u8]>::reverse);
        }
        if listing.traits.is_mixed {
            let notice =
                "another thread's listing is mixed with this one, so it is left unexplained";
            listing.header.push(notice.into());
        }
        if listing.name.is_empty() {
            listing.name = format!("fragment at line {}", self.line + 1);
        }
        Found { listing: self.listing, line: self.line, positions: self.positions }
    }

    fn isa(&self) -> Isa {
        let emitting = self.listing.header.iter().find(|line| line.starts_with("Emitting"));
        let emitting = emitting.map(|it| it.to_lowercase()).unwrap_or_default();
        let mut candidates = [Isa::Arm64, Isa::X64, Isa::X86].into_iter();
        let stated = candidates.clone().find(|isa| emitting.contains(isa.name()));
        let code = &self.listing.instructions;
        let is_proven = |&isa: &Isa| code.iter().any(|it| line::isa(&it.asm) == Some(isa));
        stated.or_else(|| candidates.find(is_proven)).unwrap_or(Isa::X64)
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
        let starts_with_prolog = groups.first().is_some_and(|it| it.number == Some(Label(1)));
        Traits {
            has_frame_pointer: (has_frame_pointer || says_base("sp")).then_some(has_frame_pointer),
            starts_with_prolog,
            starts_at_entry: starts_with_prolog,
            is_precompiled: self.header_says("ReadyToRun"),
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
