//! Where the IL's variables are, over each stretch of code.

use rustc_hash::FxHashMap;

use crate::il::Var;
use crate::jit::Compilation;
use crate::jit::ir::{Graph, LocalId, Role};
use crate::jit::machine::{Holder, SlotId, SlotKind, StepId};
use crate::listing::{Base, Home, Place, Variable};

pub(super) fn homes(compilation: &Compilation) -> Vec<Home> {
    let Compilation { graph, code, linked, backend, frame, allocation, .. } = compilation;
    let size = linked.code_size();
    // By position among the steps: where its code starts, or that of the next step that has some.
    let mut first_descriptors = FxHashMap::<StepId, usize>::default();
    for (index, descriptor) in linked.descriptors.iter().enumerate() {
        first_descriptors.entry(descriptor.step).or_insert(index);
    }
    let mut starts = vec![size; code.steps.len() + 1];
    for (position, step) in code.steps.iter().enumerate().rev() {
        let own = first_descriptors.get(&step.id).map(|&index| linked.offsets[index]);
        starts[position] = own.unwrap_or(starts[position + 1]);
    }

    let mut homes = Vec::new();
    let pointees: FxHashMap<_, _> =
        graph.local_ids().filter_map(|id| Some((graph[id].reached_through?, id))).collect();
    let mut add = |local, range, place| {
        let pointee = pointees.get(&local).copied();
        let is_by_address = pointee.is_some();
        let home = |(variable, field)| Home { variable, field, range, place, is_by_address };
        homes.extend(variable_of(graph, pointee.unwrap_or(local)).map(home));
    };
    for life in &allocation.lives {
        // Its last use may take several instructions, and only the first is sure to find it there.
        let last = life.steps.end - 1;
        let end = if life.dies_in_last {
            starts[life.steps.end].min(starts[last] + 1)
        } else {
            starts[life.steps.end]
        };
        add(life.local, starts[life.steps.start]..end, Place::Register(life.register));
    }
    for (id, slot) in (0..).map(SlotId).zip(&code.slots) {
        let Holder::Local(local) = slot.holder else { continue };
        let (base, offset) = backend.locate(frame, frame.place(id));
        // A value that is saved round calls is at home in its register.
        let end = if slot.kind == SlotKind::Save { 0 } else { size };
        add(local, 0..end, Place::Slot { base: Base::Register(base), offset });
    }
    homes
}

/// With its offset and its size, if it is a field of a promoted struct.
fn variable_of(graph: &Graph, id: LocalId) -> Option<(Variable, Option<(u32, u32)>)> {
    if let Some((whole, offset)) = graph[id].field_of {
        let (variable, _) = variable_of(graph, whole)?;
        return Some((variable, Some((offset, graph[id].ty.scalar_size()))));
    }
    let inlined = || {
        let variables = &graph.notes.as_ref()?.inlined_variables;
        let index = variables.binary_search_by_key(&id, |&(local, _)| local).ok()?;
        Some(Variable::Inlined(index as u32))
    };
    Some((own_variable(graph[id].role).or_else(inlined)?, None))
}

pub(super) fn own_variable(role: Role) -> Option<Variable> {
    Some(Variable::Il(match role {
        Role::This => Var::Arg(0),
        Role::Arg(index) => Var::Arg(index),
        Role::Loc(index) => Var::Local(index),
        Role::VarargCookie | Role::Temp(_) => return None,
    }))
}
