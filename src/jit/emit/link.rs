//! Gives every instruction its offset, and makes the method's bytes and tables.
//!
//! Every jump starts short. One that does not reach becomes long, which may push others out of
//! reach, so the pass repeats until nothing grows. A jump never shrinks again, so this ends, and it
//! ends with the fewest long jumps possible.

use std::ops::Range;

use super::{Data, Descriptor, Emitter, Fixup, Marks, Referent};
use crate::il::{ClauseId, HandlerKind, RegionKind};
use crate::jit::CompileError;
use crate::jit::backend::Backend;
use crate::jit::frame::Place;
use crate::jit::machine::{Code, Holder, Label, Slot, SlotId};
use crate::listing::Comment;
use crate::target::convention::Reg;
use crate::target::{CompiledMethod, NativeClause, NativeHandler, Relocation};

pub(in crate::jit) struct Linked {
    pub method: CompiledMethod,
    pub descriptors: Vec<Descriptor>,
    /// By descriptor, then the size of the code.
    pub offsets: Vec<u32>,
    /// By label: the index of the descriptor that it stands before.
    pub labels: Vec<usize>,
    pub group_starts: Vec<usize>,
    /// Each item, with its offset from the start of the data.
    pub data: Vec<(Data, u32)>,
    pub notes: Vec<(usize, Comment)>,
}

impl Linked {
    pub fn label_offset(&self, label: Label) -> u32 {
        self.offsets[self.labels[label.0 as usize]]
    }

    pub fn code_size(&self) -> u32 {
        self.offsets[self.descriptors.len()]
    }
}

pub(super) fn link(mut emitter: Emitter, backend: &dyn Backend) -> Result<Linked, CompileError> {
    let mut linked = Linked {
        method: CompiledMethod::default(),
        descriptors: std::mem::take(&mut emitter.descriptors),
        offsets: Vec::new(),
        labels: std::mem::take(&mut emitter.labels),
        group_starts: std::mem::take(&mut emitter.group_starts),
        data: Vec::new(),
        notes: std::mem::take(&mut emitter.notes),
    };
    size_jumps(&mut linked, &mut emitter.bytes, backend)?;
    let data_start = linked.code_size().next_multiple_of(16);
    let data = lay_out_data(&mut linked, &emitter);
    let mut bytes = Vec::with_capacity(data_start as usize + data.len());
    linked.method.il_map.reserve(linked.descriptors.len());
    linked.method.relocations.reserve(2 * emitter.graph.calls.len());
    let end = |descriptor: &Descriptor| descriptor.start as usize + usize::from(descriptor.length);
    for run in linked.descriptors.chunk_by(|a, b| end(a) == b.start as usize) {
        bytes.extend_from_slice(&emitter.bytes[run[0].start as usize..end(&run[run.len() - 1])]);
    }
    for (index, descriptor) in linked.descriptors.iter().enumerate() {
        let offset = linked.offsets[index];
        match descriptor.fixup {
            Fixup::Symbol { at, kind, symbol } => {
                linked.method.relocations.push(Relocation {
                    offset: offset + u32::from(at),
                    kind,
                    symbol,
                });
            }
            Fixup::Relative { at, target } => {
                let target = match target {
                    Referent::Label(label) => linked.label_offset(label),
                    Referent::Data(item) => data_start + linked.data[item].1,
                };
                if !backend.patch_relative(
                    &mut bytes[offset as usize..],
                    at,
                    i64::from(target) - i64::from(offset),
                ) {
                    return Err(CompileError::CodeTooLong);
                }
            }
            Fixup::Jump { target, .. } if linked.label_offset(target) <= offset => {
                let code = linked.label_offset(target)..linked.offsets[index + 1];
                // A back end's own loops, such as those that zero a frame, have no weight.
                let weight = emitter.code.labels.get(target.0 as usize).map(|it| it.weight);
                linked.method.loops.extend(weight.map(|it| (code, it)));
            }
            _ => {}
        }
        if descriptor.marks.contains(Marks::MAY_FAULT) {
            linked.method.faults.push(offset);
        }
        let il_offset = emitter.graph[descriptor.node].origin.il_offset;
        if let Some(il_offset) =
            il_offset.filter(|&il| linked.method.il_map.last().is_none_or(|last| last.1 != il))
        {
            linked.method.il_map.push((offset, il_offset));
        }
    }
    if !data.is_empty() {
        bytes.resize(data_start as usize, 0);
        bytes.extend(data);
    }
    linked.method.bytes = bytes;
    linked.method.reference_slots =
        (!emitter.frame.has_local_alloc).then(|| reference_slots(&emitter, backend));
    linked.method.clauses = clauses(&linked, &emitter);
    let ends = emitter.frames.iter().skip(1).map(|next| next.0).chain([linked.descriptors.len()]);
    for ((start, _, info), end) in emitter.frames.iter().zip(ends) {
        let code = linked.offsets[*start]..linked.offsets[end];
        linked.method.frames.push(crate::target::FrameInfo { code, ..info.clone() });
    }
    Ok(linked)
}

fn size_jumps(
    linked: &mut Linked,
    encoded: &mut Vec<u8>,
    backend: &dyn Backend,
) -> Result<(), CompileError> {
    let is_jump = |&index: &usize| matches!(linked.descriptors[index].fixup, Fixup::Jump { .. });
    let jumps: Vec<_> = (0..linked.descriptors.len()).filter(is_jump).collect();
    // With all offsets zero, the first pass makes every jump short.
    linked.offsets = vec![0; linked.descriptors.len() + 1];
    let (mut grew, without_jumps) = (true, encoded.len());
    while grew {
        grew = false;
        encoded.truncate(without_jumps);
        for &index in &jumps {
            let Fixup::Jump { kind, target, long } = linked.descriptors[index].fixup else {
                continue;
            };
            let distance =
                i64::from(linked.label_offset(target)) - i64::from(linked.offsets[index]);
            let short = if long { None } else { backend.encode_jump(kind, distance, false) };
            let descriptor = &mut linked.descriptors[index];
            descriptor.fixup = Fixup::Jump { kind, target, long: short.is_none() };
            let bytes = short
                .or_else(|| backend.encode_jump(kind, distance, true))
                .ok_or(CompileError::CodeTooLong)?;
            grew |= bytes.len() != usize::from(descriptor.length);
            (descriptor.start, descriptor.length) = (encoded.len() as u32, bytes.len() as u8);
            encoded.extend_from_slice(&bytes);
        }
        for (index, descriptor) in linked.descriptors.iter().enumerate() {
            linked.offsets[index + 1] = linked.offsets[index] + u32::from(descriptor.length);
        }
    }
    Ok(())
}

fn lay_out_data(linked: &mut Linked, emitter: &Emitter) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &item in &emitter.data {
        let (align, content): (usize, Vec<u8>) = match item {
            Data::Float(bits) => (4, bits.to_le_bytes().into()),
            Data::Double(bits) => (8, bits.to_le_bytes().into()),
            Data::Mask(bits) => (16, bits.to_le_bytes().repeat(2)),
            Data::Table(table) => {
                let distance =
                    |&label| linked.label_offset(label) - linked.label_offset(Code::TABLE_BASE);
                (
                    4,
                    emitter.code.tables[table.0 as usize]
                        .iter()
                        .map(distance)
                        .flat_map(u32::to_le_bytes)
                        .collect(),
                )
            }
        };
        bytes.resize(bytes.len().next_multiple_of(align), 0);
        linked.data.push((item, bytes.len() as u32));
        bytes.extend(content);
    }
    bytes
}

fn reference_slots(emitter: &Emitter, backend: &dyn Backend) -> Vec<(Reg, Range<i32>)> {
    let Emitter { graph, code, frame, .. } = emitter;
    let holds_number =
        |slot: &Slot| matches!(slot.holder, Holder::Local(local) if graph[local].ty.is_number());
    let slots = (0..).map(SlotId).zip(&code.slots).filter(|(_, slot)| !holds_number(slot));
    let outgoing = (frame.outgoing_bytes > 0).then_some((Place::Outgoing(0), frame.outgoing_bytes));
    let locate = |(place, size)| {
        let (base, offset) = backend.locate(frame, place);
        (base, offset..offset + size as i32)
    };
    slots.map(|(id, slot)| (frame.place(id), slot.size)).chain(outgoing).map(locate).collect()
}

fn clauses(linked: &Linked, emitter: &Emitter) -> Vec<NativeClause> {
    let regions = &emitter.graph.body.regions;
    if regions.clauses.is_empty() {
        return Vec::new();
    }
    let mut protected = vec![Vec::<Range<u32>>::new(); regions.clauses.len()];
    let ends = emitter.regions.iter().skip(1).map(|next| next.0).chain([linked.descriptors.len()]);
    for (&(start, region), end) in
        emitter.regions.iter().zip(ends).filter(|((start, _), end)| start != end)
    {
        let (start, end) = (linked.offsets[start], linked.offsets[end]);
        for around in regions.outward(region).take_while(|around| around.kind == RegionKind::Try) {
            let ranges = &mut protected[around.clause.0 as usize];
            match ranges.last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => ranges.push(start..end),
            }
        }
    }
    let funclets = emitter
        .frames
        .iter()
        .filter_map(|(start, funclet, _)| Some(((*funclet)?, linked.offsets[*start])));
    let funclets: rustc_hash::FxHashMap<_, _> = funclets.collect();
    let clause = |(id, protected): (ClauseId, Vec<_>)| {
        let kind = match regions[id].kind {
            HandlerKind::Catch(ty) => NativeHandler::Catch(ty),
            HandlerKind::Filter(_) => {
                NativeHandler::Filter(*funclets.get(&(id, RegionKind::Filter))?)
            }
            HandlerKind::Finally | HandlerKind::Fault => NativeHandler::Cleanup,
        };
        let try_block = regions[id].protected.start.0..regions[id].protected.end.0;
        Some(NativeClause {
            protected,
            try_block,
            kind,
            handler: *funclets.get(&(id, RegionKind::Handler))?,
        })
    };
    (0..).map(ClauseId).zip(protected).filter_map(clause).collect()
}
