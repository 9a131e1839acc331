//! Holds what is inferred against what the built-in compiler recorded, over the framework.
//!
//! Each listing loses all that RyuJIT would not report, and is explained as if RyuJIT had made it.
//! A name or a link that then differs from the record is a fault. A missing one is only counted.

use std::collections::BTreeMap;
use std::fmt::Debug;

use super::Source;
use super::source::{Il, StatementId};
use crate::dotnet::Installation;
use crate::il::{InstrId, Op};
use crate::jit;
use crate::listing::{Action, Compiler, Instruction, LinkBasis, Listing, Node, Target, Term};
use crate::project::{Input, LoadOptions, Project, ViewOptions};

const ASSEMBLIES: [&str; 4] = [
    "System.Private.CoreLib",
    "System.Text.Json",
    "System.Text.RegularExpressions",
    "System.Net.Http",
];
const METHODS_EACH: usize = 250;

#[derive(Debug, Default)]
struct Count {
    agreed: usize,
    missing: usize,
}

#[derive(Default)]
struct Tally {
    counts: BTreeMap<&'static str, Count>,
    faults: Vec<String>,
    /// The instruction that is being compared, for a fault's message.
    place: String,
}

impl Tally {
    fn compare<T: Debug>(&mut self, what: &'static str, inferred: Option<T>, is_right: bool) {
        let count = self.counts.entry(what).or_default();
        match inferred {
            None => count.missing += 1,
            Some(_) if is_right => count.agreed += 1,
            Some(wrong) => self.faults.push(format!("{what} {wrong:?}: {}", self.place)),
        }
    }
}

#[test]
#[ignore = "needs .NET"]
fn what_is_inferred_agrees_with_the_compilers_record() {
    let framework = &Installation::find().expect("this test needs DOTNET_ROOT").framework;
    let seed = std::env::var("JITVIEW_SEED").map_or(1, |it| it.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let mut tally = Tally::default();
    for assembly in ASSEMBLIES {
        let input = Input::File(framework.join(format!("{assembly}.dll")));
        let project = Project::load(&input, &LoadOptions::default()).unwrap();
        let keys: Vec<_> = project.keys().filter(|&it| project.has_body(it)).collect();
        for key in random.choose_multiple(keys, METHODS_EACH) {
            let analysed = project.analyze(key);
            let Ok(body) = &analysed.outcome else { continue };
            let source = Source { types: analysed.types, body, local_names: &[], notes: &[] };
            for target in [Target::X64, Target::Arm64] {
                let record = project.listing(key, &ViewOptions { target, ..Default::default() });
                let mut inferred = as_ryujit_would_report(&record, source);
                super::explain(&mut inferred, Some(source), true);
                compare(&record, &inferred, &Il::of(source), &mut tally);
            }
        }
    }
    println!("{:?}", tally.counts);
    assert!(tally.faults.is_empty(), "{} faults:\n{}", tally.faults.len(), tally.faults.join("\n"));
    for what in ["callee", "field", "link", "variable"] {
        assert!(tally.counts[what].agreed > 500, "too little was compared: {:?}", tally.counts);
    }
}

/// RyuJIT reports each instruction's statement, and the homes of whole variables.
fn as_ryujit_would_report(record: &Listing, source: Source) -> Listing {
    let il = Il::of(source);
    let Listing { blocks, nodes, .. } = jit::imported_trees(source.types, source.body, &[]);
    let mut listing = Listing { compiler: Compiler::RyuJit, blocks, nodes, ..record.clone() };
    listing.homes.retain(|it| it.field.is_none());
    listing.symbols.clear();
    listing.verdicts.clear();
    for it in &mut listing.instructions {
        let statement: Option<StatementId> = it.il_offset.and_then(|it| il.statement_at(it));
        it.il_offset = statement.map(|it| il.start_of(it));
        (it.node, it.callee, it.reading) = (None, None, None);
        it.comments.clear();
    }
    listing
}

fn compare(record: &Listing, inferred: &Listing, il: &Il, tally: &mut Tally) {
    for (recorded, found) in record.instructions.iter().zip(&inferred.instructions) {
        let Some(node) = record.nodes.iter().find(|it| Some(it.id) == recorded.node) else {
            continue;
        };
        let reading = found.reading.as_ref().map_or(String::new(), ToString::to_string);
        tally.place = format!(
            "{} +{:?} `{} {}` reads `{reading}`, and is {} {} of IL {:?}",
            record.name,
            recorded.offset,
            recorded.asm.mnemonic,
            recorded.spelling,
            node.op,
            node.detail,
            node.il_offset,
        );
        if let Some(callee) = recorded.callee.as_ref().filter(|_| recorded.asm.is_call()) {
            let name = found.callee.as_ref().map(|it| &it.name);
            tally.compare("callee", name, name == Some(&callee.name));
        }
        // An inlinee's node has only the offset of the call.
        let own = il.body.reachable().find(|(_, it)| Some(it.offset) == node.il_offset);
        let Some((id, _)) = own.filter(|_| node.inlinee.is_none()) else { continue };
        compare_names(il, id, node, found, tally);
        let link = found.il_offset.filter(|_| found.link == LinkBasis::Inferred);
        tally.compare("link", link, link.is_some_and(|it| is_work_of(record, node, it)));
    }
}

fn compare_names(il: &Il, id: InstrId, node: &Node, found: &Instruction, tally: &mut Tally) {
    let assignment = found.reading.as_ref().and_then(|it| match &it.actions[..] {
        [Action::Assign { to, value }] => Some((to, value)),
        _ => None,
    });
    let is_store = found.asm.is(&["str", "strb", "strh"])
        || found.asm.memory().is_some() && found.asm.register(0).is_none();
    let is_load = found.asm.memory().is_some() && !is_store && !found.asm.is(&["lea"]);
    let (what, named) = match (node.op, il.op(id)) {
        ("IND", Op::LoadField(_)) if is_load => ("field", assignment.map(|it| it.1)),
        ("STOREIND", Op::StoreField(_)) if is_store => ("field", assignment.map(|it| it.0)),
        ("STORE_LCL_VAR", Op::Store(_)) => ("variable", assignment.map(|it| it.0)),
        _ => return,
    };
    match il.term_of(id, true) {
        Term::Member(_, name) => {
            let is_field = |it: &Term| matches!(it, Term::Member(..));
            let is_named = |it: &Term| matches!(it, Term::Member(_, own) if *own == name);
            let named = named.filter(|it| it.count(&is_field) > 0);
            let is_right = named.is_some_and(|it| it.count(&is_named) > 0);
            tally.compare(what, named.map(Term::to_string), is_right);
        }
        variable => {
            let named = named.filter(|it| matches!(it, Term::Variable(_)));
            tally.compare(what, named.map(Term::to_string), named == Some(&variable));
        }
    }
}

/// One instruction also does the work of operands that have none, and of the store of its result.
fn is_work_of(record: &Listing, node: &Node, il_offset: u32) -> bool {
    let find = |id| record.nodes.iter().find(|it| Some(it.id) == id);
    let is_within = |inner: &Node, outer: &Node| {
        let without_code = |it: &&Node| find(it.parent).filter(|_| it.no_code.is_some());
        std::iter::successors(find(Some(inner.id)), without_code).any(|it| it.id == outer.id)
    };
    let is_parent = |it: &Node| node.parent == Some(it.id) && it.no_code.is_some();
    let mut candidates = record.nodes.iter().filter(|it| it.il_offset == Some(il_offset));
    candidates.any(|it| is_within(it, node) || is_parent(it))
}
