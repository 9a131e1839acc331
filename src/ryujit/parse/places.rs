//! Groups for a disassembler's listing, whose jumps may name offsets or addresses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Position;
use crate::asm::{Label, Operand};
use crate::listing::{Group, GroupId, Instruction, Listing};

/// Starts a group wherever a jump leads. `start` is the address of the first instruction.
pub(super) fn label_targets(
    listing: &mut Listing,
    labels: &mut Vec<Option<Position>>,
    start: Option<u64>,
) {
    let has_offsets = listing.instructions.iter().any(|it| it.offset.is_some());
    if has_offsets && listing.groups.len() == 1 && listing.groups[0].number.is_none() {
        name_addresses(&mut listing.instructions, start);
        split_at_targets(listing);
        labels.resize(listing.groups.len(), None);
    } else if has_offsets {
        use_labels_for_addresses(listing, start);
    }
    // A branch to a bare number could lead to any instruction past the prolog.
    let is_blind = |it: &Instruction| it.asm.is_branch() && it.asm.immediate().is_some();
    if !has_offsets && listing.instructions.iter().any(is_blind) {
        let stack = listing.platform.stack_pointer();
        let is_prolog = |it: &&mut Instruction| {
            let base = it.asm.memory().and_then(|memory| memory.base);
            it.asm.is(&["push"]) || it.asm.registers().chain(base).any(|it| it.id == stack)
        };
        listing.instructions.iter_mut().skip_while(is_prolog).for_each(|it| it.follows_gap = true);
    }
}

/// The offset that a jump to an address leads to.
fn target_offset(it: &Instruction, start: Option<u64>) -> Option<u32> {
    let address = it.asm.immediate().filter(|_| it.asm.is_jump() || it.asm.is_branch())?;
    (address as u64).checked_sub(start?)?.try_into().ok()
}

fn set_target(it: &mut Instruction, label: Label) {
    it.asm.operands.pop();
    it.asm.operands.push(Operand::Label(label));
}

/// Makes each jump within the method name its target's offset, as SharpLab's do.
fn name_addresses(code: &mut [Instruction], start: Option<u64>) {
    let offsets: FxHashSet<_> = code.iter().filter_map(|it| it.offset).collect();
    for it in code {
        if let Some(offset) = target_offset(it, start).filter(|it| offsets.contains(it)) {
            set_target(it, Label(offset));
        }
    }
}

fn use_labels_for_addresses(listing: &mut Listing, start: Option<u64>) {
    let mut labels = FxHashMap::default();
    for code in listing.instructions.chunk_by(|a, b| a.group == b.group) {
        let group = &mut listing.groups[code[0].group.index()];
        group.offset = code[0].offset;
        labels.extend(group.offset.zip(group.number));
    }
    for it in &mut listing.instructions {
        if let Some(&label) = target_offset(it, start).and_then(|it| labels.get(&it)) {
            set_target(it, label);
        }
    }
}

fn split_at_targets(listing: &mut Listing) {
    let Listing { groups, instructions, .. } = listing;
    let mut targets: FxHashSet<_> = instructions.iter().filter_map(|it| it.asm.label()).collect();
    groups.clear();
    for it in instructions {
        let is_target = it.offset.is_some_and(|offset| targets.remove(&Label(offset)));
        if is_target || groups.is_empty() {
            let label = format!("L{:04x}", it.offset.unwrap_or(0));
            let number = it.offset.map(Label);
            groups.push(Group {
                name: label.clone(),
                label,
                number,
                offset: it.offset,
                caption: None,
            });
        }
        it.group = GroupId(groups.len() as u32 - 1);
    }
}
