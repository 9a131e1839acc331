//! Turns a finished compilation into a listing.

mod comments;
mod homes;
mod inlinees;
mod instructions;
mod labels;
mod phases;
mod slots;
mod trees;

pub(crate) use instructions::{disassemble, method_name};
pub(super) use phases::{Snapshots, snapshot};

use super::ir::{Role, Ty};
use super::machine::{Home, SlotKind};
use super::{Compilation, Request};
use crate::listing::{Compiler, Listing, LocalHome, Opt, Stage, Tier, Traits};

pub(super) fn listing(mut compilation: Compilation, request: &Request) -> Listing {
    let graph = &compilation.graph;
    let prolog = compilation.linked.label_offset(super::machine::Code::TABLE_BASE);
    let mut listing = Listing {
        name: graph.types.method_name(graph.method()).to_string(),
        compiler: Compiler::Builtin,
        method: Some(instructions::method_name(graph.types, graph.method())),
        platform: request.platform(),
        tier: Some(tier(compilation.opt)),
        size: Some(compilation.linked.code_size()),
        traits: Traits {
            has_frame_pointer: Some(compilation.frame.frame_pointer.is_some()),
            starts_with_prolog: true,
            prolog_size: Some(prolog),
            starts_at_entry: true,
            is_for_release_runtime: true,
            ..Traits::default()
        },
        opt: request.opt,
        locals: locals(&compilation),
        ..Listing::default()
    };
    listing.header = header(&compilation, &listing);
    listing.is_software_fallback = super::fallback::is_software_fallback(graph);
    listing.header.extend(super::fallback::notices(graph));
    trees::fill_final(&compilation, &mut listing);
    let descriptors = instructions::fill(&compilation, &mut listing);
    trees::explain_missing_code(&compilation, &mut listing);
    if request.comments {
        listing.homes = homes::homes(&compilation);
        listing.reported_slots = slots::slots(&compilation);
        inlinees::fill(&compilation.graph, &mut listing);
        comments::fill(&mut compilation, &descriptors, request.notes, &mut listing);
    }
    if let Some(snapshots) = compilation.snapshots.take() {
        snapshots.apply(&mut listing);
    }
    let size = compilation.linked.code_size();
    let count = listing.instructions.len();
    listing.footer = vec![format!(
        "Total bytes of code {size}, prolog size {prolog}, instruction count {count}"
    )];
    listing
}

fn tier(opt: Opt) -> Tier {
    let (title, stage) = match opt {
        Opt::Min => ("MinOpts", Stage::MinOpts),
        Opt::Full => ("FullOpts", Stage::FullOpts),
    };
    Tier { title: title.into(), stage, is_instrumented: false }
}

fn header(compilation: &Compilation, listing: &Listing) -> Vec<String> {
    let (backend, convention) = (compilation.backend, compilation.backend.traits().convention);
    let tier = tier(compilation.opt).title;
    let mode = if compilation.opt == Opt::Min { "compiling with minopt" } else { "optimized code" };
    let base = compilation
        .frame
        .frame_pointer
        .map_or(convention.stack_pointer, |_| convention.frame_pointer);
    vec![
        format!("Assembly listing for method {} ({tier})", listing.name),
        format!(
            "Emitting code for {} with jitview's built-in compiler, not RyuJIT",
            backend.traits().description
        ),
        format!("{tier} code"),
        compilation.why_unoptimised.map_or(mode.into(), |why| format!("{mode}, because {why}")),
        format!("{} based frame", backend.register_name(base, Ty::Long)),
    ]
}

fn locals(compilation: &Compilation) -> Vec<LocalHome> {
    let Compilation { graph, code, backend, .. } = compilation;
    let mut slot_uses = vec![0; code.slots.len()];
    let touched = compilation.linked.descriptors.iter().filter_map(|descriptor| descriptor.slot);
    touched.for_each(|(slot, _)| slot_uses[slot.0 as usize] += 1);
    // A local that lowering made is in no tree, so its uses are those of its home.
    let lowered_uses = |id: super::ir::LocalId| match code.homes[id.index()] {
        Home::Slot(slot) => slot_uses[slot.0 as usize],
        Home::Register(register) => compilation.allocation.references[register.index()],
        Home::Unused => 0,
    };
    let row = |id: super::ir::LocalId| {
        let local = &graph[id];
        let mut remarks: Vec<String> =
            local.name.iter().map(|name| format!("\"{name}\"")).collect();
        if let Role::Temp(purpose) = local.role {
            remarks.push(purpose.into());
        }
        let home = match code.homes[id.index()] {
            Home::Register(register) => compilation
                .allocation
                .register(register)
                .map(|reg| backend.register_name(reg, Ty::Long).into()),
            Home::Slot(slot) => {
                let why = code.slot(slot).reason;
                if why != crate::listing::comment::InMemory::Unoptimised
                    && code.slot(slot).kind != SlotKind::GsCookie
                {
                    remarks.push(format!("in the frame because {}", why.clause()));
                }
                let (base, offset) =
                    backend.locate(&compilation.frame, compilation.frame.place(slot));
                let sign = if offset < 0 { '-' } else { '+' };
                Some(format!(
                    "[{}{sign}0x{:02X}]",
                    backend.register_name(base, Ty::Long),
                    offset.unsigned_abs()
                ))
            }
            Home::Unused if matches!(local.role, Role::Temp(_)) => return None,
            Home::Unused => local.reached_through.map(|pointer| {
                remarks.push("used where the caller put it".into());
                format!("[V{:02}]", pointer.0)
            }),
        };
        Some(LocalHome {
            variable: homes::own_variable(local.role),
            number: format!("V{:02}", id.0),
            role: graph.role_name(id),
            ty: match local.ty {
                ty if ty.is_aggregate() => format!("struct ({})", ty.size(graph.types)),
                ty => ty.name().into(),
            },
            uses: compilation
                .usage
                .references
                .get(id.index())
                .copied()
                .or_else(|| Some(lowered_uses(id))),
            home: home.unwrap_or_else(|| "zero-ref".into()),
            remark: remarks.join("; "),
        })
    };
    graph.local_ids().filter_map(row).collect()
}
