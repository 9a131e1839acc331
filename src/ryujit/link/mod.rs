//! Joins what RyuJIT made to the IL that it was made from.
//!
//! RyuJIT reports only which statement each stretch of code belongs to, and in optimised code only
//! roughly. A finer link is inferred from the instruction itself, and is marked so.

mod names;
mod verdicts;

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::annotate::Reading;
use super::bridge::Compiled;
use super::transcript;
use crate::il::{Body, Op};
use crate::listing::comment::{CallNote, ObservedNote};
use crate::listing::{Callee, Comment, CommentKind, Link, Listing, MethodKey, Node, NodeId};
use crate::types::{MethodId, Types};

/// What the source says, beyond the IL.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub types: &'a Types,
    pub body: &'a Body,
    /// The user's comments, each with the IL offset that it is about.
    pub notes: &'a [(u32, String)],
}

/// The IL from one empty stack to the next, as indices into the body's instructions.
type Statement = Range<usize>;

struct Linker<'a> {
    types: &'a Types,
    body: &'a Body,
    compiled: &'a Compiled,
    reading: Reading<'a>,
    statements: Vec<Statement>,
    /// For each instruction, the statement that RyuJIT reports.
    reported: Vec<Option<usize>>,
    /// For each instruction, the IL instruction that it was matched with.
    matched: Vec<Option<usize>>,
}

/// Everything in a listing but its IL lines. `trees` has the imported trees of the same body.
pub(crate) fn listing(
    compiled: &Compiled,
    source: Source,
    trees: Listing,
    comments: bool,
) -> Listing {
    let mut linker = Linker::new(compiled, source);
    linker.match_calls();
    linker.add_names();
    let verdicts = linker.verdicts();
    let needs_constructors = linker.depends_on_static_constructors();

    let notes = std::mem::take(&mut linker.reading.notes);
    let mut listing = Listing {
        blocks: trees.blocks,
        nodes: trees.nodes,
        ..transcript::listing(&compiled.method, notes)
    };
    listing.name = source.types.method_name(source.body.method).to_string();
    listing.header.push(format!(
        "compiled by the RyuJIT of .NET {}; the trees are jitview's own import",
        compiled.runtime
    ));
    listing.header.push(match compiled.method.is_unoptimised() {
        true => "RyuJIT links code to IL by statement".into(),
        false => "RyuJIT links code to IL by statement, and optimised code only roughly".into(),
    });
    if needs_constructors {
        listing.header.push("no static constructor has run, so checks for them remain and static readonly fields are not folded".into());
    }
    linker.link(&mut listing);
    if comments {
        let user = source.notes.iter().map(|(offset, text)| (*offset, Comment::User(text.clone())));
        user.for_each(|(offset, comment)| _ = linker.attach(&mut listing, offset, &comment));
        for (il_offset, comment) in verdicts {
            let node = il_offset.and_then(|offset| linker.attach(&mut listing, offset, &comment));
            listing.verdicts.push(crate::listing::Verdict { comment, node, il_offset });
        }
    } else {
        listing.instructions.iter_mut().for_each(|it| it.comments.clear());
    }
    listing
}

impl<'a> Linker<'a> {
    fn new(compiled: &'a Compiled, Source { types, body, .. }: Source<'a>) -> Self {
        let mut statements: Vec<Statement> = Vec::new();
        for index in 0..body.instructions.len() {
            let continues = !body.stack_before(crate::il::InstrId(index as u32)).is_empty()
                && !body.instructions[index].starts_block;
            match statements.last_mut().filter(|_| continues) {
                Some(last) => last.end = index + 1,
                None => statements.push(index..index + 1),
            }
        }
        let reading = Reading::of(&compiled.method);
        let (reported, matched) = (Vec::new(), vec![None; reading.code.len()]);
        let mut linker = Linker { types, body, compiled, reading, statements, reported, matched };
        linker.reported =
            (0..linker.matched.len()).map(|at| linker.reported_statement(at)).collect();
        linker
    }

    /// Of the entries at one native offset, all but the last are for statements without code.
    fn reported_statement(&self, at: usize) -> Option<usize> {
        let is_frame = |it: &Comment| {
            matches!(it.kind(), CommentKind::Prolog | CommentKind::Epilog | CommentKind::Zeroing)
        };
        let offset = self.reading.code[at]
            .offset
            .filter(|_| !self.reading.notes[at].iter().any(is_frame))?;
        let map = &self.compiled.events.map;
        let (_, il_offset) = map[..map.partition_point(|&(native, _)| native <= offset)].last()?;
        self.statement_at((*il_offset)?)
    }

    fn statement_at(&self, il_offset: u32) -> Option<usize> {
        self.statements
            .partition_point(|it| self.body.instructions[it.start].start <= il_offset)
            .checked_sub(1)
    }

    fn op(&self, index: usize) -> &'a Op {
        &self.body.instructions[index].op
    }

    /// The IL instructions that call a method, with the method.
    fn calls(&self) -> impl Iterator<Item = (usize, MethodId)> + use<'a> {
        let reachable = self
            .body
            .reachable()
            .filter(|(_, it)| matches!(it.op, Op::Call(_) | Op::NewObject(_) | Op::Jmp(_)));
        reachable.filter_map(|(id, it)| Some((id.index(), it.op.method()?)))
    }

    /// The one IL instruction of the reported statement that `is_wanted` accepts.
    fn only_in_statement(&self, at: usize, is_wanted: impl Fn(&Op) -> bool) -> Option<usize> {
        only(self.statements[self.reported[at]?].clone().filter(|&it| is_wanted(self.op(it))))
    }

    /// A call that names a method is the IL's call of it, if the statement or the body has just one.
    fn match_calls(&mut self) {
        let mut sites = rustc_hash::FxHashMap::<&str, Vec<usize>>::default();
        self.calls().for_each(|(index, method)| {
            sites.entry(self.types.method_name(method)).or_default().push(index)
        });
        for at in 0..self.matched.len() {
            let Some(sites) = self.reading.flow.callee(at).and_then(|name| sites.get(name)) else {
                continue;
            };
            let statement = self.reported[at].map_or(0..0, |it| self.statements[it].clone());
            let nearby = only(sites.iter().filter(|it| statement.contains(it)));
            // A call from an inlinee would have an inlining decision of its own.
            let is_alone = |&&site: &&usize| {
                let name = self.op(site).method().map(|it| &*self.types.method(it).name);
                self.compiled.events.inlining.iter().filter(|it| Some(&*it.name) == name).count()
                    <= 1
            };
            self.matched[at] = nearby.or_else(|| only(sites.iter()).filter(is_alone)).copied();
        }
    }

    fn depends_on_static_constructors(&self) -> bool {
        let is_check = |it: &Comment| match it {
            Comment::Call(CallNote::Helper { name, .. }) => {
                it.kind() == CommentKind::Static && !name.contains("NOCTOR")
            }
            other => matches!(other, Comment::Observed(ObservedNote::InitCheck)),
        };
        let has_constructor = |field| {
            self.types.field(field).is_static()
                && self.types.static_constructor(self.types.field(field).owner).is_some()
        };
        self.reading.notes.iter().flatten().any(is_check)
            || self.body.reachable().filter_map(|(_, it)| it.op.field()).any(has_constructor)
    }

    fn link(&self, listing: &mut Listing) {
        let mut roots = vec![None; self.statements.len()];
        for node in listing.nodes.iter().filter(|it| it.parent.is_none()) {
            node.il_offset
                .and_then(|it| self.statement_at(it))
                .into_iter()
                .for_each(|it| roots[it] = Some(node.id));
        }
        for (at, instruction) in listing.instructions.iter_mut().enumerate() {
            let root = self.reported[at].and_then(|it| roots[it]);
            if let Some(il) = self.matched[at].map(|it| &self.body.instructions[it]) {
                (instruction.il_offset, instruction.link) = (Some(il.offset), Link::Inferred);
                instruction.node = node_for(&listing.nodes, il.offset).or(root);
                instruction.callee = il
                    .op
                    .method()
                    .and_then(|it| self.callee(it))
                    .filter(|_| self.reading.helper(at).is_none());
            } else if let Some(statement) = self.reported[at] {
                let first = &self.body.instructions[self.statements[statement].start];
                (instruction.il_offset, instruction.link, instruction.node) =
                    (Some(first.offset), Link::Reported, root);
            }
        }
        let has_code: FxHashSet<_> = listing.instructions.iter().filter_map(|it| it.node).collect();
        for node in listing.nodes.iter_mut().filter(|it| !has_code.contains(&it.id)) {
            let reason = match node.parent {
                Some(_) => "RyuJIT reports code only for whole statements",
                None => {
                    "RyuJIT reports no other code for this statement: it may be merged with another"
                }
            };
            node.no_code = Some(reason.into());
        }
    }

    fn callee(&self, method: MethodId) -> Option<Callee> {
        let def = self.types.method(method).def().filter(|it| it.module == Types::MAIN)?;
        let name = self.types.method_name(method).clone();
        self.types
            .image(def.module)
            .has_il(def.token)
            .then_some(Callee::new(MethodKey(method.0), name))
    }

    /// Puts a comment on an IL instruction's node, and on its code or else its statement's.
    fn attach(&self, listing: &mut Listing, il_offset: u32, comment: &Comment) -> Option<NodeId> {
        let own = listing
            .instructions
            .iter()
            .rposition(|it| it.link == Link::Inferred && it.il_offset == Some(il_offset));
        let statement = self.statement_at(il_offset)?;
        let host = own.or_else(|| self.reported.iter().position(|&it| it == Some(statement)));
        // What the user wrote must show somewhere: failing all else, on the next statement with code.
        let later = || {
            (0..self.reported.len())
                .filter(|&at| self.reported[at] > Some(statement))
                .min_by_key(|&at| self.reported[at])
                .or(self.reported.len().checked_sub(1))
        };
        match comment {
            Comment::User(_) => host
                .or_else(later)
                .into_iter()
                .for_each(|at| listing.instructions[at].comments.insert(0, comment.clone())),
            // On just any instruction of the statement, a verdict would seem to be about that one.
            _ => own
                .into_iter()
                .for_each(|at| listing.instructions[at].comments.push(comment.clone())),
        }
        let id = node_for(&listing.nodes, il_offset)?;
        listing.nodes.iter_mut().find(|it| it.id == id)?.comments.push(comment.clone());
        Some(id)
    }
}

/// The call that an IL instruction made, or else its highest node that is no temporary.
fn node_for(nodes: &[Node], il_offset: u32) -> Option<NodeId> {
    let own = nodes.iter().filter(|it| it.il_offset == Some(il_offset));
    own.min_by_key(|it| (it.op != "CALL", it.op.ends_with("LCL_VAR"))).map(|it| it.id)
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
