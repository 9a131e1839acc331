//! Finds the exact class of a virtual call's receiver, by following it back to where it was made or
//! declared.

use crate::jit::ir::{Callee, Graph, LocalId, Op, Role};
use crate::listing::NodeId;
use crate::target::{Helper, Symbol};
use crate::types::TypeId;

/// It also ends a cycle of copies.
const MAX_COPIES: usize = 16;

/// The value is null, or an object of this very class.
pub(super) struct Exact {
    pub class: TypeId,
    /// If not, the method allocated it.
    pub is_declared: bool,
}

#[derive(Clone, Copy)]
enum Source {
    Unset,
    Only(NodeId),
    Several,
}

#[derive(Default)]
pub(super) struct Receivers {
    /// By local, over the first `scanned` nodes. Inlining adds more as it goes.
    sources: Vec<Source>,
    scanned: usize,
}

impl Receivers {
    pub fn class_of(&mut self, graph: &Graph, mut value: NodeId) -> Option<Exact> {
        for _ in 0..MAX_COPIES {
            let declared = declared_type(graph, value).filter(|&ty| is_sealed_class(graph, ty));
            let found = declared.map(|class| Exact { class, is_declared: true });
            let Op::LclVar(local) = graph[value].op else {
                return found.or_else(|| allocated(graph, value));
            };
            if found.is_some() {
                return found;
            }
            value = self.only_value(graph, local)?;
        }
        None
    }

    fn only_value(&mut self, graph: &Graph, local: LocalId) -> Option<NodeId> {
        if graph[local].is_argument() {
            return None;
        }
        self.sources.resize(graph.locals.len(), Source::Unset);
        for node in &graph.nodes[std::mem::replace(&mut self.scanned, graph.nodes.len())..] {
            match node.op {
                Op::StoreLclVar(it) if matches!(self.sources[it.index()], Source::Unset) => {
                    self.sources[it.index()] = Source::Only(node.operands[0]);
                }
                Op::StoreLclVar(it) | Op::StoreLclFld(it, _) | Op::LclAddr(it, _) => {
                    self.sources[it.index()] = Source::Several;
                }
                _ => {}
            }
        }
        match self.sources[local.index()] {
            Source::Only(value) => Some(value),
            _ => None,
        }
    }
}

fn is_sealed_class(graph: &Graph, ty: TypeId) -> bool {
    graph.types.element(ty).is_none() && graph.types.is_exact(ty)
}

fn declared_type(graph: &Graph, value: NodeId) -> Option<TypeId> {
    let (types, body) = (graph.types, graph.body);
    match graph[value].op {
        Op::LclVar(local) => match graph[local].role {
            Role::This => Some(body.args[0]),
            Role::Arg(index) => Some(body.args[usize::from(index)]),
            Role::Loc(index) => Some(body.locals[usize::from(index)].ty),
            _ => None,
        },
        Op::Ind => match graph[graph.operand(value, 0)].op {
            Op::FieldAddr(field, _) | Op::Handle(Symbol::Static(field)) => {
                Some(types.field(field).ty)
            }
            _ => None,
        },
        Op::Call(call) => Some(types.signature(graph[call].callee.method()?).result),
        _ => None,
    }
}

fn allocated(graph: &Graph, value: NodeId) -> Option<Exact> {
    let is_new = graph.as_call(value)?.callee == Callee::Helper(Helper::NewObject);
    match graph[*graph[value].operands.first()?].op {
        Op::Handle(Symbol::Type(class)) if is_new => Some(Exact { class, is_declared: false }),
        _ => None,
    }
}
