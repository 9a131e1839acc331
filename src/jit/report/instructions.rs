//! The listing's instructions, decoded from the bytes that were emitted.

use std::hash::{BuildHasher, BuildHasherDefault};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHasher};

use crate::asm::{self, Anchor, Memory, Operand};
use crate::jit::Compilation;
use crate::jit::backend::{PrintContext, Printed, for_target};
use crate::jit::emit::{self, Data, Descriptor, Fixup, Marks};
use crate::jit::ir::{self, Graph};
use crate::jit::machine::{Code, Label, StepId};
use crate::listing::{
    Callee, DataItem, Group, GroupId, HELPER_PREFIX, Instruction, Listing, MethodKey, MethodName,
    NodeId, Referent, Route, Target,
};
use crate::target::Symbol;
use crate::target::System;
use crate::types::{MethodId, Types};

/// Where a listing pretends that its method is loaded.
const CODE_ADDRESS: u64 = 0x7F00_1000_0000;

/// A made-up address that depends only on what the symbol is called, so that two dumps are equal.
fn stable_address(graph: &Graph, symbol: Symbol) -> u64 {
    let hash = BuildHasherDefault::<FxHasher>::default().hash_one(graph.symbol_name(symbol));
    CODE_ADDRESS + 0x100_0000 + (hash >> 24 & 0xFF_FFF8)
}

/// Which group each descriptor is in.
struct Groups {
    /// The first descriptor of each. The first group is the prolog, even if it is empty.
    starts: Vec<usize>,
}

impl Groups {
    fn find(compilation: &Compilation) -> Groups {
        let linked = &compilation.linked;
        let targets = linked
            .descriptors
            .iter()
            .flat_map(|descriptor| targets(compilation, &descriptor.fixup));
        let mut starts: Vec<_> = targets.map(|label| linked.labels[label.0 as usize]).collect();
        starts.extend(&linked.group_starts);
        starts.retain(|&start| start < linked.descriptors.len());
        starts.sort_unstable();
        starts.dedup();
        starts.insert(0, 0);
        Groups { starts }
    }

    fn of(&self, descriptor: usize) -> GroupId {
        GroupId(self.starts.partition_point(|&start| start <= descriptor) as u32 - 1)
    }
}

fn targets<'a>(compilation: &'a Compilation, fixup: &'a Fixup) -> &'a [Label] {
    match fixup {
        Fixup::Jump { target, .. }
        | Fixup::Relative { target: emit::Referent::Label(target), .. } => {
            std::slice::from_ref(target)
        }
        Fixup::Switch(table) => &compilation.code.tables[table.0 as usize],
        _ => &[],
    }
}

fn route(call: &ir::Call) -> Option<Route> {
    Some(match call.callee {
        ir::Callee::Direct(_) => Route::Direct,
        ir::Callee::Virtual { .. } => Route::Virtual,
        ir::Callee::Interface(_) => Route::Interface,
        ir::Callee::Delegate(_) => Route::Delegate,
        ir::Callee::PInvoke(_) => Route::PInvoke,
        _ => return None,
    })
}

/// Spells the first instruction of code that the compiler did not make. `referent` names the data
/// or label that a relative operand reaches.
pub(crate) fn disassemble(target: Target, bytes: &[u8], referent: Option<&str>) -> Instruction {
    let relative = Fixup::Relative { at: 0, target: emit::Referent::Data(0) };
    let mut descriptor = Descriptor::blank(NodeId(0), StepId(0));
    descriptor.fixup = if referent.is_some() { relative } else { Fixup::None };
    descriptor.memory_type = ir::Ty::Long;
    let operand = referent.map(|name| Operand::Symbol(name.into()));
    let context = PrintContext { descriptor: &descriptor, referent, operand, callee: None };
    let bytes = if target == Target::Arm64 { &bytes[..4] } else { bytes };
    // Every system spells an instruction alike.
    let Printed { length, asm, spelling } =
        for_target(target, System::Linux).print(bytes, 0, &context);
    Instruction { bytes: bytes[..length].to_vec(), asm, spelling, ..Instruction::default() }
}

/// Gives the descriptor that each instruction came from. A long jump may be two instructions.
pub(super) fn fill(compilation: &Compilation, listing: &mut Listing) -> Vec<usize> {
    let Compilation { graph, linked, .. } = compilation;
    let groups = Groups::find(compilation);
    for (number, &start) in (1..).zip(&groups.starts) {
        let (name, offset) = (format!("IG{number:02}"), Some(linked.offsets[start]));
        listing.groups.push(Group {
            label: format!("G_M000_{name}"),
            name,
            number: Some(asm::Label(number)),
            offset,
            caption: None,
        });
    }
    let group_of = |label: Label| groups.of(linked.labels[label.0 as usize]);
    let number_of = |group: GroupId| asm::Label(group.0 + 1);
    let symbols =
        linked.method.relocations.iter().map(|it| (stable_address(graph, it.symbol), it.symbol));
    listing.symbols = symbols.collect();
    let bytes = linked.method.bind(CODE_ADDRESS, |symbol| stable_address(graph, symbol));
    // A tail call's jump belongs to the epilog, not to the call.
    let tail_calls = graph.calls.iter().rev().filter(|call| call.tail.is_some());
    let tail_calls: FxHashMap<_, _> =
        tail_calls.filter_map(|call| Some((call.callee.method()?, call))).collect();
    let mut sources = Vec::with_capacity(linked.descriptors.len());
    for (index, descriptor) in linked.descriptors.iter().enumerate() {
        let mut jumps_to: Vec<_> =
            targets(compilation, &descriptor.fixup).iter().map(|&label| group_of(label)).collect();
        let referent = match descriptor.fixup {
            Fixup::Relative { target: emit::Referent::Data(item), .. } => {
                Some(format!("RWD{:02}", linked.data[item].1))
            }
            Fixup::Symbol { symbol: Symbol::Helper(helper), .. } => Some(helper.name().into()),
            _ => jumps_to.first().map(|group| listing.groups[group.0 as usize].label.clone()),
        };
        let anchored = |anchor| Operand::Memory(Memory { anchor, ..Memory::default() });
        let callee_name = descriptor.callee.map(|method| graph.types.method_name(method).clone());
        let mut named =
            descriptor.callee.map(|method| Referent::Method(method_name(graph.types, method)));
        let operand = match descriptor.fixup {
            Fixup::Relative { target: emit::Referent::Data(item), .. } => {
                Some(anchored(Anchor::Data(linked.data[item].1)))
            }
            Fixup::Symbol { symbol: Symbol::Helper(helper), .. } => {
                named =
                    Some(Referent::Helper(helper.name().trim_start_matches(HELPER_PREFIX).into()));
                Some(Operand::Symbol(helper.name().into()))
            }
            Fixup::Symbol { symbol: Symbol::CallCell(_) | Symbol::NativeCell(_), .. } => {
                callee_name.map(|name| anchored(Anchor::Cell(name)))
            }
            _ => jumps_to.first().map(|&group| Operand::Label(number_of(group))),
        };
        // Taking a label's address is not a way to get there.
        if matches!(descriptor.fixup, Fixup::Relative { .. })
            && !descriptor.marks.contains(Marks::CALL)
        {
            jumps_to.clear();
        }
        jumps_to.sort_unstable();
        jumps_to.dedup();
        let callee = descriptor.callee.map(|method| Callee {
            key: MethodKey(method.0),
            name: graph.types.method_name(method).clone(),
            route: graph
                .as_call(descriptor.node)
                .or(tail_calls.get(&method).copied())
                .and_then(route),
        });
        let context = PrintContext {
            descriptor,
            referent: referent.as_deref(),
            operand,
            callee: callee.as_ref().map(|callee| &*callee.name),
        };
        let (mut offset, end) =
            (linked.offsets[index] as usize, linked.offsets[index + 1] as usize);
        while offset < end {
            let printed = compilation.backend.print(
                &bytes[offset..end],
                CODE_ADDRESS + offset as u64,
                &context,
            );
            listing.instructions.push(Instruction {
                offset: Some(offset as u32),
                bytes: bytes[offset..offset + printed.length].to_vec(),
                asm: printed.asm,
                spelling: printed.spelling,
                referent: named.clone(),
                group: groups.of(index),
                node: Some(descriptor.node),
                il_offset: graph[descriptor.node].origin.il_offset,
                targets: jumps_to.clone(),
                callee: callee.clone(),
                ..Instruction::default()
            });
            sources.push(index);
            offset += printed.length;
        }
    }
    for &(item, offset) in &linked.data {
        let name = format!("RWD{offset:02}");
        let lines = &mut listing.data.lines;
        let mut typed = DataItem { offset, ..DataItem::default() };
        match item {
            Data::Float(bits) => {
                lines.push(format!("{name:<7} dd  {bits:08X}h  ; {:?}", f32::from_bits(bits)));
                typed.bytes = bits.to_le_bytes().into();
            }
            Data::Double(bits) => {
                lines.push(format!("{name:<7} dq  {bits:016X}h  ; {:?}", f64::from_bits(bits)));
                typed.bytes = bits.to_le_bytes().into();
            }
            Data::Mask(bits) => {
                lines.push(format!("{name:<7} dq  {bits:016X}h, {bits:016X}h"));
                typed.bytes = bits.to_le_bytes().repeat(2);
            }
            Data::Table(table) => {
                for (case, &label) in compilation.code.tables[table.0 as usize].iter().enumerate() {
                    let distance =
                        linked.label_offset(label) - linked.label_offset(Code::TABLE_BASE);
                    let name = if case == 0 { &name[..] } else { "" };
                    let target = &listing.groups[group_of(label).index()].label;
                    lines.push(format!("{name:<7} dd  {distance:08X}h  ; case {target}"));
                    typed.cases.push(number_of(group_of(label)));
                }
            }
        }
        listing.data.items.push(typed);
    }
    listing.data.items.sort_by_key(|item| item.offset);
    sources
}

pub(crate) fn method_name(types: &Types, id: MethodId) -> Arc<MethodName> {
    let method = types.method(id);
    let signature = types.signature(id);
    let class = types.def(method.owner).map(|def| types.definition_name(def));
    Arc::new(MethodName {
        full: types.method_name(id).clone(),
        class: class.unwrap_or_else(|| types.owner_name(method.owner)).into(),
        name: method.name.clone(),
        parameter_count: signature.params.len(),
        result: None,
        has_this: signature.has_this,
        id: Some(id),
    })
}
