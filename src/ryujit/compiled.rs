//! Adds to a listing all that the runtime reported of its compilation.

use rustc_hash::FxHashMap;

use super::bridge::Compiled;
use super::events::inlinees::{InlineTree, Inlinee as Node};
use super::events::trace::Compilation;
use super::parse::without_arguments;
use crate::il::{self, Body, Op};
use crate::listing::{Inlinee, InlineeId, InliningDecision, Listing, Opt};
use crate::types::{MethodId, Types};

impl Compiled {
    /// It has no IL and no trees, and each instruction has the IL offset that RyuJIT reports.
    pub fn into_listing(self, types: &Types, body: &Body) -> Listing {
        let Compiled { mut listing, events, symbols, runtime, .. } = self;
        listing.name = types.method_name(body.method).to_string();
        listing.header.push(format!(
            "compiled by the RyuJIT of .NET {runtime}; the trees are jitview's own import"
        ));
        listing.header.push(match listing.opt {
            Opt::Min => "RyuJIT links code to IL by statement".into(),
            Opt::Full => {
                "RyuJIT links code to IL by statement, and optimised code only roughly".into()
            }
        });
        listing.symbols = symbols;
        add_events(&mut listing, events, types, body, &|_| None);
        listing
    }
}

/// Gives an inlinee's method by its index, where the caller's IL does not name that.
type Resolve<'a> = &'a dyn Fn(usize) -> Option<MethodId>;

pub(super) fn add_events(
    listing: &mut Listing,
    events: Compilation,
    types: &Types,
    body: &Body,
    resolve: Resolve,
) {
    listing.homes = events.homes;
    listing.inlinees = inlinees(&events.inlinees, types, body, resolve);
    for decision in events.inlining {
        listing.inlining.push(InliningDecision {
            class: without_arguments(&decision.class).into(),
            name: decision.name.into(),
            refusal: decision.refusal.map(Into::into),
        });
    }
    // Of the entries at one native offset, all but the last are for statements without code.
    let mappings = &events.inlinees.mappings;
    for instruction in &mut listing.instructions {
        let Some(offset) = instruction.offset else { continue };
        let entry = events.map[..events.map.partition_point(|it| it.0 <= offset)].last();
        instruction.il_offset = entry.and_then(|&(_, il_offset)| il_offset);
        // The rich map has no entries for code of no statement, so the plain one must agree.
        let mapping = mappings[..mappings.partition_point(|it| it.native_offset <= offset)].last();
        let node = mapping.filter(|_| instruction.il_offset.is_some()).map(|it| it.inlinee.0);
        instruction.inlinee = node.and_then(|it| it.checked_sub(1)).map(InlineeId);
        instruction.inlinee_offset = instruction.inlinee.and(mapping).map(|it| it.il_offset);
    }
}

/// The tree without its root. The runtime gives each node's row of metadata, and the call of that
/// row in its parent's IL gives the instance and the offset.
fn inlinees(tree: &InlineTree, types: &Types, body: &Body, resolve: Resolve) -> Vec<Inlinee> {
    let mut inlinees: Vec<Inlinee> = Vec::new();
    let mut calls = FxHashMap::from_iter([(body.method, calls_in(body))]);
    for (index, node) in tree.nodes.iter().enumerate().skip(1) {
        let parent = node.parent.and_then(|it| it.0.checked_sub(1)).map(InlineeId);
        let caller = parent.map_or(Some(body.method), |it| inlinees.get(it.index())?.method);
        let analysed = |it| il::analyze(types, it).map(|body| calls_in(&body)).unwrap_or_default();
        let all = caller
            .map_or(&[][..], |caller| calls.entry(caller).or_insert_with(|| analysed(caller)));
        let is_callee = |&&(_, method): &&(u32, MethodId)| {
            types.method(method).def().zip(node.definition.as_ref()).is_some_and(|(def, row)| {
                def.token == row.token && types.image(def.module).assembly_name() == &*row.assembly
            })
        };
        let sites: Vec<_> = all.iter().filter(is_callee).copied().collect();
        // Siblings come in the order of their calls, so if every call was inlined they pair up.
        let is_twin = |it: &&_| is_twin(it, node);
        let rank = tree.nodes[..index].iter().filter(is_twin).count();
        let site =
            sites.get(rank).filter(|_| tree.nodes.iter().filter(is_twin).count() == sites.len());
        let method =
            sites.first().map(|it| it.1).filter(|&first| sites.iter().all(|it| it.1 == first));
        let method = site.map(|it| it.1).or(method).or_else(|| resolve(index - 1));
        let guessed = || only_call_to_override(all, node, types).filter(|_| sites.is_empty());
        let il_offset = node.call_offset.or(site.map(|it| it.0)).or_else(guessed);
        inlinees.push(match method {
            Some(method) => Inlinee::of(types, method, parent, il_offset),
            None => {
                let name = format!("{}:{}", node.class, node.name).into();
                let class = without_arguments(&node.class);
                let short_name = format!("{class}.{}", node.name).into();
                Inlinee { parent, name, short_name, method, il_offset }
            }
        });
    }
    inlinees
}

/// For an inlinee that the IL does not name: the one virtual call that can have led to it.
fn only_call_to_override(calls: &[(u32, MethodId)], node: &Node, types: &Types) -> Option<u32> {
    let name = node.name.rsplit('.').next()?;
    let may_lead_there = |(_, callee): &&(u32, MethodId)| {
        let callee = types.method(*callee);
        callee.is_virtual() && (&*callee.name == name || types.is_delegate(callee.owner))
    };
    let mut found = calls.iter().filter(may_lead_there);
    found.next().filter(|_| found.next().is_none()).map(|it| it.0)
}

fn is_twin(a: &Node, b: &Node) -> bool {
    a.parent == b.parent && a.definition == b.definition
}

/// Each with its IL offset.
fn calls_in(body: &Body) -> Vec<(u32, MethodId)> {
    let calls = body.reachable().filter(|(_, it)| matches!(it.op, Op::Call(_) | Op::NewObject(_)));
    calls.filter_map(|(_, it)| Some((it.offset, it.op.method()?))).collect()
}
