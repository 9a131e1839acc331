//! Holds what is inferred against what the built-in compiler recorded, over the framework.
//!
//! Each listing loses all that RyuJIT would not report, and is explained as if RyuJIT had made it.
//! A name or a link that then differs from the record is a fault. A missing one is only counted.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::iter::successors;

use rustc_hash::FxHashMap;

use super::Source;
use super::source::Il;
use crate::dotnet::Installation;
use crate::il::{InstrId, Op};
use crate::jit;
use crate::listing::{
    Action, Compiler, Instruction, LinkBasis, Listing, Node, NodeId, Target, Term, Variable,
};
use crate::project::{Input, LoadOptions, Project, ViewOptions};

const ASSEMBLIES: [&str; 4] = [
    "System.Private.CoreLib",
    "System.Text.Json",
    "System.Text.RegularExpressions",
    "System.Net.Http",
];
const METHODS_EACH: usize = 250;

type Nodes<'a> = FxHashMap<NodeId, &'a Node>;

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
            let source = Source {
                types: analysed.types,
                body,
                local_names: &[],
                locals_of: &|_| Vec::new(),
                notes: &[],
            };
            for target in [Target::X64, Target::Arm64] {
                let record = project.listing(key, &ViewOptions { target, ..Default::default() });
                let mut inferred = as_ryujit_would_report(&record, source);
                super::explain(&mut inferred, Some(source), super::Depth::Comments);
                compare(&record, &inferred, &Il::of(source, &inferred), &mut tally);
            }
        }
    }
    println!("{:?}", tally.counts);
    assert!(tally.faults.is_empty(), "{} faults:\n{}", tally.faults.len(), tally.faults.join("\n"));
    for what in ["callee", "field", "link", "variable"] {
        assert!(tally.counts[what].agreed > 100, "too little was compared: {:?}", tally.counts);
    }
}

/// RyuJIT reports each instruction's statement, and the homes of whole variables.
fn as_ryujit_would_report(record: &Listing, source: Source) -> Listing {
    let il = Il::of(source, record);
    let Listing { blocks, nodes, .. } = jit::imported_trees(source.types, source.body, &[]);
    let mut listing = Listing { compiler: Compiler::RyuJit, blocks, nodes, ..record.clone() };
    listing.homes.retain(|it| it.field.is_none() && !matches!(it.variable, Variable::Inlined(_)));
    listing.symbols.clear();
    listing.verdicts.clear();
    for it in &mut listing.instructions {
        let statement = it.il_offset.and_then(|it| il.statement_at(it));
        it.il_offset = statement.map(|it| il.start_of(it));
        (it.node, it.callee, it.reading) = (None, None, None);
        it.comments.clear();
    }
    listing
}

fn compare(record: &Listing, inferred: &Listing, il: &Il, tally: &mut Tally) {
    let nodes: Nodes = record.nodes.iter().map(|it| (it.id, it)).collect();
    let ids: FxHashMap<_, _> = il.body.reachable().map(|(id, it)| (it.offset, id)).collect();
    for (recorded, found) in record.instructions.iter().zip(&inferred.instructions) {
        let Some(&node) = recorded.node.and_then(|it| nodes.get(&it)) else { continue };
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
        let own = node.il_offset.and_then(|it| ids.get(&it)).filter(|_| node.inlinee.is_none());
        let Some(&id) = own else { continue };
        compare_names(il, id, node, found, tally);
        let link = found.il_offset.filter(|_| found.link == LinkBasis::Inferred);
        // The record counts a variable's load from the frame to the node that uses it.
        if !link.is_some_and(|it| is_load_of_variable(il, ids[&it]) && found.asm.memory().is_some())
        {
            let is_right = |it| {
                is_work_of(&nodes, node, it)
                    || is_address_for(il, ids[&it], id)
                    || node.op == "IND" && is_field_passed(il, ids[&it], id)
                    || node.op == "LCL_FLD" && is_field_returned(il, ids[&it], id)
                    || is_store_of(&nodes, node, il.op(ids[&it]))
            };
            tally.compare("link", link, link.is_some_and(is_right));
        }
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

/// One instruction also does the work of operands that have none.
fn is_work_of(nodes: &Nodes, node: &Node, il_offset: u32) -> bool {
    let is_within = |&inner: &&Node| {
        let user = |it: &&Node| nodes.get(&it.parent?).copied().filter(|_| it.no_code.is_some());
        successors(Some(inner), user).any(|it| it.id == node.id)
    };
    node.il_offset == Some(il_offset)
        || nodes.values().filter(|it| it.il_offset == Some(il_offset)).any(is_within)
}

/// A value is made in the register of the variable that it is stored to.
fn is_store_of(nodes: &Nodes, node: &Node, op: &Op) -> bool {
    let parent = node.parent.and_then(|it| nodes.get(&it));
    matches!(op, Op::Store(_)) && parent.is_some_and(|it| it.op == "STORE_LCL_VAR")
}

/// The compiler folds an address into the access that uses it.
fn is_address_for(il: &Il, address: InstrId, access: InstrId) -> bool {
    matches!(il.op(address), Op::FieldAddress(_) | Op::ElementAddress(_) | Op::AddressOf(_))
        && successors(Some(access), |&it| il.operand(it, 0)).any(|it| it == address)
}

/// A struct that is passed to an inlined method is read at the call, field by field.
fn is_field_passed(il: &Il, field: InstrId, call: InstrId) -> bool {
    let mut arguments = (0..).map_while(|position| il.operand(call, position));
    matches!(il.op(field), Op::LoadField(_))
        && il.op(call).method().is_some()
        && arguments.any(|it| it == field)
}

/// And one that is returned is read after the call, field by field.
fn is_field_returned(il: &Il, field: InstrId, call: InstrId) -> bool {
    matches!(il.op(field), Op::LoadField(_))
        && il.op(call).method().is_some()
        && il.operand(field, 0) == Some(call)
}

fn is_load_of_variable(il: &Il, id: InstrId) -> bool {
    match il.op(id) {
        Op::Load(_) | Op::AddressOf(_) => true,
        Op::LoadField(_) | Op::FieldAddress(_) => {
            il.operand(id, 0).is_some_and(|it| matches!(il.op(it), Op::AddressOf(_)))
        }
        _ => false,
    }
}
