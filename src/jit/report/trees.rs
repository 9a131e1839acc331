//! The listing's blocks and nodes, and why a node has no instruction or is gone.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::il::RegionKind;
use crate::jit::Compilation;
use crate::jit::ir::{BlockId, Exit, Graph, JumpKind, Op};
use crate::jit::lower::Contained;
use crate::jit::machine::Home;
use crate::listing::{Block, Instruction, Listing, Node, NodeId, RemovedNode};

pub(super) fn fill(graph: &Graph, is_shown: impl Fn(NodeId) -> bool, listing: &mut Listing) {
    let mut numbers = vec![0; graph.blocks.len()];
    (1..).zip(&graph.order).for_each(|(number, block)| numbers[block.index()] = number);
    for &block in &graph.order {
        let roots: Vec<_> =
            graph[block].statements.iter().copied().filter(|&root| is_shown(root)).collect();
        roots.iter().for_each(|&root| add_tree(graph, root, None, &mut listing.nodes));
        listing.blocks.push(Block { title: title(graph, block, &numbers), roots });
    }
    listing.removed = removed(graph, &listing.nodes);
}

/// The trees that the code was made from, with what lowering and the allocator found.
pub(super) fn fill_final(compilation: &Compilation, listing: &mut Listing) {
    let Compilation { graph, fates, linked, .. } = compilation;
    let has_code: FxHashSet<_> =
        linked.descriptors.iter().map(|descriptor| descriptor.node).collect();
    fill(
        graph,
        |root| graph[root].op != Op::Jump(JumpKind::FallThrough) || has_code.contains(&root),
        listing,
    );
    for node in &mut listing.nodes {
        let register = fates
            .registers
            .get(node.id)
            .and_then(|value| value.physical().or(compilation.allocation.register(value)));
        node.register =
            register.map(|reg| compilation.backend.register_name(reg, graph[node.id].ty));
        if fates.contained.get(node.id).is_some() {
            node.flags = graph.flag_columns(node.id, true);
        }
    }
}

fn add_tree(graph: &Graph, id: NodeId, parent: Option<NodeId>, nodes: &mut Vec<Node>) {
    let node = &graph[id];
    nodes.push(Node {
        id,
        op: graph.op_name(id),
        ty: node.ty.name(),
        detail: graph.detail(id),
        flags: graph.flag_columns(id, false),
        register: None,
        parent,
        il_offset: node.origin.il_offset,
        inlinee: graph.inlinee_of(id).map(|method| graph.types.method_name(method).clone()),
        comments: Vec::new(),
        no_code: None,
    });
    node.operands.iter().for_each(|&operand| add_tree(graph, operand, Some(id), nodes));
}

fn title(graph: &Graph, id: BlockId, numbers: &[u32]) -> String {
    let (block, name) = (&graph[id], |block: BlockId| format!("BB{:02}", numbers[block.index()]));
    let mut title = name(id);
    if let Some(il) = &block.il {
        title += &format!(" [{:03X}..{:03X})", il.start, il.end);
    }
    title += &match &block.exit {
        Exit::Goto(next) => format!(" -> {}", name(*next)),
        Exit::Branch { taken, otherwise } => {
            format!(" -> {}, {} (cond)", name(*taken), name(*otherwise))
        }
        Exit::Switch { cases, .. } => format!(" (switch, {} cases)", cases.len()),
        Exit::Return => " (return)".into(),
        Exit::Throw => " (throw)".into(),
        Exit::CallFinally { next, .. } => format!(" -> {} (call finally)", name(*next)),
        Exit::CatchReturn(next) => format!(" -> {} (catch return)", name(*next)),
        Exit::FuncletReturn => " (funclet return)".into(),
    };
    if let Some(region) = block.region.map(|region| &graph.body.regions[region]) {
        let kind = match region.kind {
            RegionKind::Try => "try",
            RegionKind::Handler => "handler",
            RegionKind::Filter => "filter",
        };
        title += &format!(" in {kind} {}", region.clause.0);
    }
    title
}

fn removed(graph: &Graph, shown: &[Node]) -> Vec<RemovedNode> {
    let Some(notes) = &graph.notes else { return Vec::new() };
    let is_shown: FxHashSet<_> = shown.iter().map(|node| node.id).collect();
    let gone = (0..graph.nodes.len() as u32).map(NodeId).filter(|id| !is_shown.contains(id));
    let describe = |id: NodeId| {
        let removal = notes.removals.get(id)?;
        let later =
            std::iter::successors(removal.successor, |&next| notes.removals.get(next)?.successor);
        let successor = later.take(graph.nodes.len()).find(|next| is_shown.contains(next));
        Some(RemovedNode {
            id,
            op: graph.op_name(id),
            il_offset: graph[id].origin.il_offset,
            reason: removal.reason,
            successor,
        })
    };
    gone.filter_map(describe).collect()
}

pub(super) fn explain_missing_code(compilation: &Compilation, listing: &mut Listing) {
    let mut code = FxHashMap::<NodeId, Vec<&Instruction>>::default();
    for instruction in &listing.instructions {
        instruction
            .node
            .into_iter()
            .for_each(|node| code.entry(node).or_default().push(instruction));
    }
    // Parents come first, so each node finds the nearest above it that has code.
    let mut users = FxHashMap::<NodeId, NodeId>::default();
    for node in listing.nodes.iter_mut().filter(|node| !code.contains_key(&node.id)) {
        let user = node.parent.map(|parent| users.get(&parent).copied().unwrap_or(parent));
        users.extend(user.map(|user| (node.id, user)));
        let users_code = user.and_then(|it| code.get(&it)).map_or(&[][..], Vec::as_slice);
        node.no_code = Some(reason_for_no_code(compilation, node, users_code));
    }
}

/// Whether an operand has the number, at either width.
fn shows(instruction: &Instruction, value: i64) -> bool {
    let numbers = instruction.asm.immediate().into_iter();
    let mut numbers =
        numbers.chain(instruction.asm.memory().map(|it| it.displacement).filter(|&it| it != 0));
    numbers.any(|it| it as i32 == value as i32)
}

fn reason_for_no_code(
    compilation: &Compilation,
    node: &Node,
    users_code: &[&Instruction],
) -> String {
    let graph = &compilation.graph;
    let register = |local: crate::jit::ir::LocalId| match compilation.code.homes[local.index()] {
        Home::Register(value) => compilation
            .allocation
            .register(value)
            .map(|reg| compilation.backend.register_name(reg, graph[local].ty)),
        _ => None,
    };
    let reason = match (compilation.fates.contained.get(node.id), graph[node.id].op) {
        (Some(Contained::Immediate), Op::Int(value))
            if !users_code.iter().any(|it| shows(it, value)) =>
        {
            "the constant is in no operand: its user's instructions were chosen for this value"
        }
        (Some(Contained::Immediate), _) => {
            "the constant is an immediate operand in its user's code"
        }
        (Some(Contained::AddressMode), _) => "it is folded into its user's address mode",
        (Some(Contained::MemoryOperand), _) => "its user's instruction reads the memory itself",
        (Some(Contained::ReadModifyWrite), _) => {
            "the store changes the memory in place, with one instruction"
        }
        (Some(Contained::ShiftedOperand), _) => "its user's instruction makes the shift itself",
        (Some(Contained::BitTest), _) => "the comparison tests the bits directly",
        (Some(Contained::StructSource), _) => {
            "a struct is not loaded as a whole: its user copies it from here"
        }
        (_, Op::LclVar(local)) => match register(local) {
            Some(register) => {
                return format!("{} is in {register} already", graph.local_name(local));
            }
            None => "its user reloads the spilled value",
        },
        (_, Op::StoreLclVar(local)) => match register(local) {
            Some(register) => {
                return format!(
                    "the value is made right in {register}, the home of {}",
                    graph.local_name(local)
                );
            }
            None => "its operand writes the value to the local's home",
        },
        (_, Op::Jump(_)) => "its target comes next, so control falls through",
        (_, Op::Return | Op::RetFilt) => {
            "any result is in place already, and the epilog does the rest"
        }
        (_, Op::FieldList) => "each field is in its register already",
        (_, Op::Compare(_)) => "the branch itself tests for zero, or tests the one bit",
        (_, Op::Box) => "the statements before it made the box",
        (_, Op::Call(_)) if graph.as_call(node.id).is_some_and(|call| call.tail.is_some()) => {
            "the epilog ends with the jump to the callee"
        }
        (_, Op::Cast(_)) => "the bits that its user reads are the same already",
        (_, Op::Step(&"PROLOG")) if graph[node.id].operands.is_empty() => {
            "the method needs no frame"
        }
        (_, Op::Step(&("PROLOG" | "EPILOG" | "FUNCLET_PROLOG" | "FUNCLET_EPILOG"))) => {
            "each of its steps has its own instructions"
        }
        (_, Op::Step(&"HOME_ARG")) => "the argument stays in the register that it arrives in",
        (_, Op::Step(&"PUTARG_REG")) => "the value is in its argument register already",
        _ => "the value is in the right register already",
    };
    reason.into()
}
