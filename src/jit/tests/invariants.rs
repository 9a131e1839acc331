//! What holds for every listing, checked over the samples on both targets.

use rustc_hash::FxHashSet;

use super::*;
use crate::listing::Phase;

fn for_each_sample_listing(change: impl Fn(&mut ViewOptions), check: impl Fn(&Listing, &Listing)) {
    let samples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/samples")).unwrap();
    let mut checked = 0;
    for sample in samples {
        let project = project(&std::fs::read_to_string(sample.unwrap().path()).unwrap());
        for method in project.methods().into_iter().filter(|method| method.has_body) {
            for (target, opt) in [Target::X64, Target::Arm64]
                .into_iter()
                .flat_map(|target| [(target, Opt::Min), (target, Opt::Full)])
            {
                let mut options = options(target, opt);
                let usual = project.listing(method.key, &options);
                change(&mut options);
                check(&usual, &project.listing(method.key, &options));
                checked += 1;
            }
        }
    }
    assert!(checked > 40);
}

fn bytes(listing: &Listing) -> Vec<u8> {
    listing.instructions.iter().flat_map(|instruction| instruction.bytes.clone()).collect()
}

#[test]
fn comments_do_not_change_the_code() {
    for_each_sample_listing(
        |options| options.comments = false,
        |commented, plain| {
            assert_eq!(bytes(commented), bytes(plain), "{}", plain.name);
            assert!(plain.instructions.iter().all(|instruction| instruction.comments.is_empty()));
        },
    );
}

#[test]
fn instructions_have_owners_and_no_gaps_and_nodes_have_code_or_a_reason() {
    for_each_sample_listing(
        |_| {},
        |listing, again| {
            assert_eq!(commented_lines(listing), commented_lines(again));
            let owners: FxHashSet<_> =
                listing.instructions.iter().map(|instruction| instruction.node.unwrap()).collect();
            assert!(
                owners.is_subset(&listing.nodes.iter().map(|node| node.id).collect()),
                "{}",
                listing.name
            );
            assert!(
                listing
                    .nodes
                    .iter()
                    .all(|node| node.no_code.is_some() != owners.contains(&node.id))
            );
            listing.instructions.iter().fold(0, |offset, instruction| {
                assert_eq!(instruction.offset, Some(offset));
                offset + instruction.bytes.len() as u32
            });
        },
    );
}

#[test]
fn every_prolog_and_epilog_instruction_is_explained() {
    for_each_sample_listing(
        |_| {},
        |listing, _| {
            let frames: FxHashSet<_> = listing
                .nodes
                .iter()
                .filter(|node| node.op.ends_with("LOG"))
                .map(|node| node.id)
                .collect();
            let steps = listing
                .nodes
                .iter()
                .filter(|node| node.parent.is_some_and(|parent| frames.contains(&parent)));
            let steps: FxHashSet<_> = steps.map(|node| node.id).collect();
            // The later parts of one ARM64 constant go without saying.
            let in_frames = listing
                .instructions
                .iter()
                .filter(|it| steps.contains(&it.node.unwrap()) && it.asm.mnemonic != "movk");
            for instruction in in_frames {
                assert!(!instruction.comments.is_empty(), "{}: {instruction:?}", listing.name);
            }
        },
    );
}

#[test]
fn an_earlier_phase_shows_its_own_trees_beside_the_same_code() {
    for &phase in Phase::all(Opt::Full) {
        for_each_sample_listing(
            |options| options.phase = Some(phase),
            |last, earlier| {
                assert_eq!(bytes(last), bytes(earlier));
                let nodes: FxHashSet<_> = earlier.nodes.iter().map(|node| node.id).collect();
                assert!(
                    earlier
                        .instructions
                        .iter()
                        .filter_map(|instruction| instruction.node)
                        .all(|node| nodes.contains(&node))
                );
                assert_eq!(
                    earlier.nodes.iter().any(|node| node.op == "PROLOG"),
                    earlier.phase == Phase::Lir
                );
            },
        );
    }
}

#[test]
fn a_phase_marks_what_it_changed_and_ids_carry_over() {
    let il = ".method static int32 F(int32 x) { ldarg x ldc.i4.2 ldc.i4.3 add xor ret }";
    let at = |phase| {
        listing_with(il, &ViewOptions { phase: Some(phase), ..options(Target::X64, Opt::Full) })
    };
    let sum = at(Phase::Import).nodes.iter().find(|node| node.op == "ADD").unwrap().id;
    let folded = at(Phase::Propagate);
    assert_eq!(folded.changed, [sum]);
    assert!(
        folded.nodes.iter().any(|node| (node.id, node.op, &*node.detail) == (sum, "CNS_INT", "5"))
    );
    assert_eq!(folded.removed.iter().filter(|gone| gone.successor == Some(sum)).count(), 2);
}

#[test]
fn branches_are_short_exactly_as_far_as_a_byte_reaches() {
    let first_jump = |stores: usize| {
        let body = "ldarg p ldarg x volatile. stind.i4 ".repeat(stores);
        let listing = optimised(&format!(
            ".method static void F(int32* p, int32 x) {{ ldarg x brfalse Done {body} Done: ret }}"
        ));
        listing.instructions.iter().find(|it| it.asm.mnemonic == "je").unwrap().bytes.len()
    };
    // Each store is two bytes.
    assert_eq!([first_jump(63), first_jump(64)], [2, 6]);
}

#[test]
fn no_jump_leads_to_the_next_instruction() {
    let listing = optimised(
        ".method static int32 F(int32 n) { .locals init (int32 sum, int32 x)
            again: ldarg n ldc.i4 500 sub stloc x
            ldloc x ldc.i4.0 bge keep  ldloc x neg br add
            keep: ldloc x
            add: ldloc sum add stloc sum
            ldarg n ldc.i4.1 sub dup starg n brtrue again  ldloc sum ret }",
    );
    assert!(has_instruction(&listing, "neg") && !has_instruction(&listing, "jmp"));
}

#[test]
fn a_core_member_of_an_unexpected_type_is_not_treated_specially() {
    let triple =
        ".class value S extends System.ValueType { .field int64 a .field int64 b .field int64 c }";
    let own_core = format!(
        ".assembly mscorlib {{}} .class System.Object {{}} .class System.ValueType {{}} {triple}
        .class System.BitConverter {{ .field static valuetype S IsLittleEndian }}
        .class System.Numerics.BitOperations {{ .method static int32 PopCount(float64) noinlining {{ ldc.i4.0 ret }} }}
        .method static valuetype S F(float64 x) {{
            ldarg x call int32 System.Numerics.BitOperations::PopCount(float64) pop
            ldsfld valuetype S System.BitConverter::IsLittleEndian ret }}"
    );
    assert!(has_instruction(&optimised(&own_core), "call [System.Numerics.BitOperations:PopCount"));
    let punned =
        ".method static int32 F(valuetype S s) { ldarg s ldfld int32 string::_stringLength ret }";
    assert!(has_instruction(&optimised(&format!("{triple} {punned}")), "mov eax"));
}

#[test]
fn the_fields_of_a_returned_struct_belong_to_its_call() {
    let listing = super::optimised(
        ".class sequential S extends System.ValueType { .field int64 a .field int64 b .field int64 c }
        .class sequential T extends System.ValueType { .field int64 a }
        .method static valuetype S G(valuetype T) noinlining { .locals init (valuetype S) ldloc.0 ret }
        .method static int64 F(valuetype T) {
            ldarg.0 call valuetype S G(valuetype T) dup ldfld int64 S::a pop ldfld int64 S::c ret }",
    );
    let reads = listing.nodes.iter().filter(|it| it.op == "LCL_FLD");
    assert_eq!(reads.map(|it| it.il_offset).collect::<Vec<_>>(), [Some(1)]);
}

#[test]
fn an_empty_struct_may_come_back_in_a_vector_register() {
    let listing = super::optimised(
        ".class sequential E extends System.ValueType {}
        .class sequential S extends System.ValueType { .field valuetype E e .field float32 x }
        .method static valuetype S G() noinlining { .locals init (valuetype S) ldloc.0 ret }
        .method static void F(uint8&) { .locals init (valuetype S)
            call valuetype S G() stloc.0 ldarg.0 ldloca.s 0 ldind.u1 stind.i1 ret }",
    );
    assert!(super::has_instruction(&listing, "vmovq"));
}
