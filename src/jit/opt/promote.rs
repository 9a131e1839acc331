//! Struct promotion: a small struct whose address does not escape becomes one local per field.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::local_addresses;
use crate::jit::ir::{Arith, Flags, Graph, LocalId, Op, Role, Ty};
use crate::listing::NodeId;
use crate::listing::comment::OptNote;
use crate::target::convention::{Convention, Location, Passing, Piece, Pieces, Returning};

const MAX_FIELDS: usize = 8;
const MAX_BYTES: u32 = 64;

#[derive(Clone, Copy)]
struct Field {
    offset: u32,
    ty: Ty,
    local: LocalId,
}

/// Offsets and types.
type Scalars = SmallVec<[(u32, Ty); 8]>;
type Fields = SmallVec<[Field; 4]>;

pub(super) fn run(graph: &mut Graph, convention: &Convention) {
    if graph.locals.iter().any(|local| local.address_taken) {
        local_addresses::propagate(graph);
        graph.find_taken_addresses();
    }
    if !graph.locals.iter().any(|local| matches!(local.ty, Ty::Struct(_))) {
        return;
    }
    let arrivals = arrivals(graph, convention);
    let fields = choose(graph, &arrivals);
    let mut promoter = Promoter { fields, graph, convention, output: Vec::new() };
    if promoter.fields.iter().all(Fields::is_empty) {
        return;
    }
    for (index, block) in promoter.graph.order.clone().into_iter().enumerate() {
        if index == 0 {
            promoter.graph.origin = Default::default();
            let is_homed =
                |id: &LocalId| promoter.graph[*id].is_argument() && !arrivals.contains_key(id);
            let arguments: Vec<_> = promoter.graph.local_ids().filter(is_homed).collect();
            arguments.into_iter().for_each(|argument| promoter.read_back(argument, argument));
        }
        promoter.output.reserve(promoter.graph[block].statements.len());
        for statement in std::mem::take(&mut promoter.graph[block].statements) {
            promoter.statement(statement);
        }
        promoter.graph[block].statements = std::mem::take(&mut promoter.output);
    }
}

impl Graph<'_> {
    /// The offset and type of each scalar in a value of this type, which has no custom layout.
    pub(in crate::jit) fn scalars(&self, ty: Ty) -> Scalars {
        let mut scalars = SmallVec::new();
        self.add_scalars(ty, 0, &mut scalars);
        scalars
    }

    fn add_scalars(&self, ty: Ty, offset: u32, scalars: &mut Scalars) {
        let Ty::Struct(ty) = ty else { return scalars.push((offset, ty)) };
        let fields = &self.types.layout(ty).fields;
        // An empty struct still has a byte, which is copied, passed and checked for null.
        if fields.is_empty() {
            scalars.push((offset, Ty::UByte));
        }
        for &field in fields {
            let inner = Ty::of(self.types, self.types.field(field).ty);
            self.add_scalars(inner, offset + self.types.field_offset(field), scalars);
        }
    }
}

/// By local: its fields, or none if it is not promoted.
fn choose(graph: &mut Graph, arrivals: &FxHashMap<LocalId, Pieces>) -> Vec<Fields> {
    let types = graph.types;
    let mut verdicts: Vec<Result<_, _>> = (graph.locals.iter())
        .map(|local| match local.ty {
            Ty::Struct(_) if local.address_taken => Err(Some("its address is taken")),
            Ty::Struct(ty) if types.size_of(ty) > MAX_BYTES => {
                Err(Some("it is larger than 64 bytes"))
            }
            Ty::Struct(ty) if types.has_custom_layout(ty) => {
                Err(Some("it has an explicit layout or size"))
            }
            Ty::Struct(ty) if types.layout(ty).fields.is_empty() => Err(Some("it has no fields")),
            Ty::Struct(_) => Some(graph.scalars(local.ty))
                .filter(|all| all.len() <= MAX_FIELDS)
                .ok_or(Some("it has more than 8 fields")),
            _ => Err(None),
        })
        .collect();
    let (mut first_use, mut gains) =
        (vec![None; graph.locals.len()], vec![false; graph.locals.len()]);
    arrivals.keys().for_each(|argument| gains[argument.index()] = true);
    for root in graph.statements() {
        graph.walk(root, &mut |id, node| {
            let Some(local) = node.op.local() else { return };
            first_use[local.index()].get_or_insert(id);
            let Ok(scalars) = &verdicts[local.index()] else { return };
            let start = if let Op::LclFld(_, start) | Op::StoreLclFld(_, start) = node.op {
                start
            } else {
                0
            };
            let is_plain = !matches!(node.ty, Ty::Struct(ty) if types.has_custom_layout(ty));
            let accessed = if is_plain { graph.scalars(node.ty) } else { Default::default() };
            let inside =
                scalars.iter().filter(|(at, _)| (start..start + node.ty.size(types)).contains(at));
            let mut sides =
                graph[root].operands.last().into_iter().chain([&root]).map(|&side| graph[side].ty);
            let is_punned = graph[root].op != Op::Return
                && graph[root].ty.is_aggregate()
                && node.ty.is_aggregate()
                && graph.as_call(root).is_none()
                && (id == root || graph[root].operands.last() == Some(&id))
                && sides.any(|side| side.is_aggregate() && side != node.ty);
            if !is_plain || is_punned || !inside.map(|&(at, ty)| (at - start, ty)).eq(accessed) {
                verdicts[local.index()] = Err(Some("its bytes are used as another type"));
            }
            // One that only passes from call to call is best left where the calls put it.
            let is_copied = graph[root].op.stored_local().is_some() && graph.operand(root, 0) == id;
            let is_built = id == root && !matches!(graph[node.operands[0]].op, Op::Call(_));
            gains[local.index()] |=
                !node.ty.is_aggregate() || !graph[local].is_argument() && is_built && !is_copied;
        });
    }
    // A result on its way into a promoted struct need not pass through the frame.
    for root in graph.statements() {
        let Op::StoreLclVar(target) = graph[root].op else { continue };
        let Some(source) = graph.as_local(graph.operand(root, 0)) else { continue };
        let is_result = first_use[source.index()].is_some_and(|first| {
            graph[first].op == Op::StoreLclVar(source)
                && graph.as_call(graph.operand(first, 0)).is_some()
        });
        gains[source.index()] |= is_result
            && matches!(graph[source].role, Role::Temp(_))
            && gains[target.index()]
            && verdicts[target.index()].is_ok();
    }
    let promote = |(id, verdict): (LocalId, Result<Scalars, _>)| {
        let Some(node) = first_use[id.index()] else { return Fields::new() };
        let is_users = !matches!(graph[id].role, Role::Temp(_));
        let scalars = match verdict.and_then(|scalars| {
            if gains[id.index()] { Ok(scalars) } else { Err(Some("it is only used whole")) }
        }) {
            Ok(scalars) => scalars,
            Err(reason) => {
                if let Some(reason) = reason.filter(|_| is_users) {
                    graph.verdict(node, |graph| OptNote::NotPromoted {
                        local: graph.local_name(id),
                        reason,
                    });
                }
                return Fields::new();
            }
        };
        if is_users {
            graph.verdict(node, |graph| OptNote::Promoted {
                local: graph.local_name(id),
                fields: scalars.len() as u32,
            });
        }
        let starts_zero = std::mem::take(&mut graph[id].starts_zero);
        let mut pieces = arrivals.get(&id).into_iter().flatten();
        let field = |(offset, ty)| {
            let local = graph.temp(ty, "is a field of a promoted struct");
            graph[local].starts_zero = starts_zero;
            graph[local].field_of = Some((id, offset));
            graph[local].arrives_in = pieces.next().map(|piece| piece.reg);
            graph[local].name = graph.notes.is_some().then(|| field_name(graph, id, offset).into());
            Field { offset, ty, local }
        };
        scalars.into_iter().map(field).collect()
    };
    (0..).map(LocalId).zip(verdicts).map(promote).collect()
}

/// `point.X`, through any nesting.
fn field_name(graph: &Graph, local: LocalId, mut offset: u32) -> String {
    let (types, mut name, mut ty) =
        (graph.types, graph.short_name(local).to_string(), graph[local].ty);
    while let Ty::Struct(owner) = ty
        && let Some(&field) = types
            .layout(owner)
            .fields
            .iter()
            .filter(|&&field| types.field_offset(field) <= offset)
            .max_by_key(|&&field| types.field_offset(field))
    {
        name = format!("{name}.{}", types.field(field).name);
        offset -= types.field_offset(field);
        ty = Ty::of(types, types.field(field).ty);
    }
    name
}

/// The struct arguments that come with each field in a register of its own.
/// A small field does not count, because the rest of its register may hold anything.
fn arrivals(graph: &Graph, convention: &Convention) -> FxHashMap<LocalId, Pieces> {
    let arguments = || graph.local_ids().filter(|&id| graph[id].is_argument());
    if !arguments().any(|id| graph[id].ty.is_aggregate()) {
        return FxHashMap::default();
    }
    let fills = |(&(offset, ty), piece): (&(u32, Ty), &Piece)| {
        offset == piece.offset && ty.is_float() == piece.reg.is_vector() && !ty.is_small()
    };
    let arrival = |(id, passing): (LocalId, Passing)| match (graph[id].ty, passing.location) {
        (ty @ Ty::Struct(_), Location::Registers(pieces)) if !passing.by_reference => {
            let fields = graph.scalars(ty);
            (fields.len() == pieces.len() && fields.iter().zip(&pieces).all(fills))
                .then_some((id, pieces))
        }
        _ => None,
    };
    arguments().zip(graph.own_layout(convention).arguments).filter_map(arrival).collect()
}

struct Promoter<'g, 'a> {
    graph: &'g mut Graph<'a>,
    convention: &'g Convention,
    fields: Vec<Fields>,
    output: Vec<NodeId>,
}

/// One side of a struct copy.
#[derive(Clone, Copy)]
enum Side {
    Local(LocalId, u32),
    /// A temporary holds the address.
    Memory(LocalId, Flags),
    Zero,
}

impl Promoter<'_, '_> {
    fn field_at(&self, local: LocalId, offset: u32) -> Option<LocalId> {
        self.fields
            .get(local.index())?
            .iter()
            .find(|field| field.offset == offset)
            .map(|field| field.local)
    }

    fn local_part(&self, node: NodeId) -> Option<(LocalId, u32)> {
        match self.graph[node].op {
            Op::LclVar(local) | Op::StoreLclVar(local) => Some((local, 0)),
            Op::LclFld(local, offset) | Op::StoreLclFld(local, offset) => Some((local, offset)),
            _ => None,
        }
    }

    fn promoted_part(&self, node: NodeId) -> Option<(LocalId, u32)> {
        self.local_part(node).filter(|(local, _)| {
            self.fields.get(local.index()).is_some_and(|fields| !fields.is_empty())
        })
    }

    fn returns_in_registers(&self, call: NodeId) -> bool {
        let types = self.graph.types;
        let has_this = self.graph.as_call(call).is_some_and(|it| it.has_this);
        let this = [Ty::Ref.for_convention(types)];
        let result = self.graph[call].ty.for_convention(types);
        let layout = self.convention.lay_out(types, has_this, &this[..has_this.into()], result);
        matches!(layout.result, Returning::Registers(pieces) if pieces.iter().all(|it| it.size <= 8))
    }

    /// The value of the struct `local` has just arrived whole in `carrier`.
    fn read_back(&mut self, local: LocalId, carrier: LocalId) {
        for field in self.fields[local.index()].clone() {
            let value = self.graph.add(Op::LclFld(carrier, field.offset), field.ty, &[]);
            self.output.push(self.graph.store_local(field.local, value));
        }
    }

    fn statement(&mut self, root: NodeId) {
        self.graph.stamp_like(root);
        let is_store =
            self.graph[root].op == Op::StoreInd || self.graph[root].op.stored_local().is_some();
        let value = self.graph[root]
            .operands
            .last()
            .copied()
            .filter(|_| is_store && self.graph[root].ty.is_aggregate());
        match (value, self.promoted_part(root)) {
            (Some(value), Some((local, _))) if self.graph.as_call(value).is_some() => {
                self.operands(root);
                self.graph.stamp_like(root);
                let mut carrier = local;
                if self.graph[root].op == Op::StoreLclVar(local) && self.returns_in_registers(value)
                {
                    carrier = self.graph.temp(self.graph[local].ty, "is a result in registers");
                    self.graph[carrier].is_in_result_registers = true;
                    self.graph[root].op = Op::StoreLclVar(carrier);
                }
                self.output.push(root);
                self.read_back(local, carrier);
            }
            (Some(value), target) if target.or(self.promoted_part(value)).is_some() => {
                self.copy(root, value)
            }
            _ => {
                let root = self.tree(root);
                self.output.push(root);
            }
        }
    }

    fn operands(&mut self, node: NodeId) {
        for index in 0..self.graph[node].operands.len() {
            let operand = self.tree(self.graph.operand(node, index));
            self.graph[node].operands[index] = operand;
        }
    }

    fn tree(&mut self, node: NodeId) -> NodeId {
        self.operands(node);
        let (Some((local, start)), ty) = (self.promoted_part(node), self.graph[node].ty) else {
            return node;
        };
        self.graph.stamp_like(node);
        if ty.is_aggregate() {
            let side = Side::Local(local, start);
            let fields: Vec<_> = self
                .graph
                .scalars(ty)
                .into_iter()
                .map(|(offset, ty)| self.load(side, offset, ty))
                .collect();
            let list = self.graph.add(Op::FieldList, ty, &fields);
            return self.graph.replace(
                node,
                list,
                "the struct was promoted to one local per field",
            );
        }
        let field = self.field_at(local, start).expect("each access was matched to a field");
        // It is no longer at any offset.
        self.graph.notes.iter_mut().for_each(|notes| _ = notes.comments.remove(&node));
        self.graph[node].ty = ty.widened();
        self.graph[node].op = match self.graph[node].operands.first().copied() {
            Some(value) => {
                self.graph[node].operands[0] = self.graph.coerce(value, ty);
                Op::StoreLclVar(field)
            }
            None => Op::LclVar(field),
        };
        self.graph.summarise(node);
        node
    }

    fn side(&mut self, node: NodeId) -> Side {
        if let Some((local, offset)) = self.local_part(node) {
            return Side::Local(local, offset);
        }
        let Some(&address) = self.graph[node].operands.first() else { return Side::Zero };
        let address = self.tree(address);
        let temp =
            self.graph.temp(self.graph[address].ty, "points at a struct that is copied by fields");
        self.output.push(self.graph.store_local(temp, address));
        Side::Memory(temp, self.graph[node].flags - Flags::EFFECTS)
    }

    fn address(&mut self, pointer: LocalId, offset: u32) -> NodeId {
        let base = self.graph.load_local(pointer);
        if offset == 0 {
            return base;
        }
        let offset = self.graph.int(Ty::Long, offset.into());
        self.graph.add(Op::Binary(Arith::Add), Ty::ByRef, &[base, offset])
    }

    fn load(&mut self, side: Side, offset: u32, ty: Ty) -> NodeId {
        match side {
            Side::Zero => self.graph.zero_of(ty),
            Side::Local(local, start) => match self.field_at(local, start + offset) {
                Some(field) => self.graph.load_local(field),
                None => self.graph.add(Op::LclFld(local, start + offset), ty, &[]),
            },
            Side::Memory(pointer, flags) => {
                let address = self.address(pointer, offset);
                self.graph.add_with(Op::Ind, ty, &[address], flags)
            }
        }
    }

    fn copy(&mut self, store: NodeId, value: NodeId) {
        let (to, from) = (self.side(store), self.side(value));
        self.graph.stamp_like(store);
        let promoted = if self.promoted_part(store).is_some() { store } else { value };
        let first = self.output.len();
        let mut scalars = self.graph.scalars(self.graph[promoted].ty);
        // A part that moves up inside its own struct may overlap itself.
        if let (Side::Local(target, end), Side::Local(source, start)) = (to, from)
            && target == source
            && end > start
        {
            scalars.reverse();
        }
        for (offset, ty) in scalars {
            let part = self.load(from, offset, ty);
            let statement = match to {
                Side::Memory(pointer, flags) => {
                    let address = self.address(pointer, offset);
                    self.graph.add_with(Op::StoreInd, ty, &[address, part], flags)
                }
                Side::Local(local, start) => match self.field_at(local, start + offset) {
                    Some(field) => self.graph.store_local(field, part),
                    None => self.graph.add(Op::StoreLclFld(local, start + offset), ty, &[part]),
                },
                Side::Zero => unreachable!("a store has a destination"),
            };
            self.output.push(statement);
        }
        for node in [store, value] {
            self.graph.notes.iter_mut().for_each(|notes| _ = notes.comments.remove(&node));
            self.graph.replace(node, self.output[first], "the struct is copied field by field");
        }
    }
}
