//! From a recorded version to its listing, with all that the run showed of it.

use std::cmp::Reverse;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::counts;
use super::format::{self, Meaning, Process, Recording, Version};
use super::names::Names;
use crate::dotnet::Release;
use crate::il::{self, Body, Op};
use crate::listing::{Compiler, Heat, InlineeId, Listing, Pointee, Run, Site, Traits};
use crate::metadata::Token;
use crate::metadata::flags::field::INIT_ONLY;
use crate::ryujit::compiled::add_events;
use crate::ryujit::events::homes;
use crate::ryujit::events::inlinees::{self, Definition, InlineTree, Mapping};
use crate::ryujit::events::trace::{Compilation, Inlining};
use crate::ryujit::parse;
use crate::target::Symbol;
use crate::types::{FieldId, MethodId, TypeId, Types};

/// One of a recording's versions.
#[derive(Clone, Copy)]
pub(crate) struct Recorded<'a> {
    pub recording: &'a Recording,
    pub process: &'a Process,
    pub version: &'a Version,
}

impl Recording {
    pub fn versions(&self) -> impl Iterator<Item = Recorded<'_>> {
        self.run.processes.iter().flat_map(move |process| {
            process.versions.iter().map(move |version| Recorded {
                recording: self,
                process,
                version,
            })
        })
    }
}

impl<'a> Recorded<'a> {
    /// Its machine code alone. If its listing was lost, it has only its name and tier.
    pub fn code(&self) -> Listing {
        let text = &self.recording.files[&self.process.listings];
        let text =
            self.version.listing.map(|(start, end)| String::from_utf8_lossy(&text[start..end]));
        let found = text.and_then(|it| parse::listings_in(&it).pop());
        found.map_or_else(|| self.heading(), |it| it.listing)
    }

    /// What is known without reading its listing.
    pub fn heading(&self) -> Listing {
        Listing {
            name: self.version.name().into(),
            method: parse::method(self.version.name()),
            compiler: Compiler::RyuJit,
            tier: parse::tier(self.version.tier()),
            size: self.version.size,
            traits: Traits { is_mixed: self.version.listing.is_none(), ..Traits::default() },
            ..Listing::default()
        }
    }

    /// `None` unless these types have its assembly and its type arguments.
    pub fn method(&self, types: &Types) -> Option<MethodId> {
        Names::new(types, self.process).method(self.version.method?)
    }

    /// It is yet to be explained. `body` is that of [`Recorded::method`].
    pub fn listing(&self, types: &Types, body: Option<&Body>) -> Listing {
        let Recorded { process, version, .. } = *self;
        let names = Names::new(types, process);
        let mut listing = self.code();
        let mut run = Run { heat: self.heat(&listing), ..Run::default() };
        if let Some(body) = body {
            let resolve = |index: usize| names.method(version.inlinees[index].method);
            let events = self.events(&listing, body);
            add_events(&mut listing, events, types, body, &resolve);
            let profile = version.method.and_then(|it| self.profile(it));
            run.counts = profile.map(|it| counts::of_blocks(it, body)).unwrap_or_default();
            run.sites = self.sites(&names);
        }
        let mut objects = Vec::new();
        for number in listing.numbers() {
            let address = number.value;
            let Ok(index) = process.addresses.binary_search_by_key(&address, |it| it.address)
            else {
                continue;
            };
            let (pointee, symbol) = match &process.addresses[index].meaning {
                Meaning::MethodTable { class } => (
                    Pointee::MethodTable(names.class_title(class)),
                    names.class(class).map(Symbol::Type),
                ),
                &Meaning::MethodDesc { method } => (
                    Pointee::MethodDesc(names.method_title(method)),
                    names.method(method).map(Symbol::Method),
                ),
                &Meaning::EntryPoint { method } => (
                    Pointee::EntryPoint(names.method_title(method)),
                    names.method(method).map(Symbol::EntryPoint),
                ),
                Meaning::Literal { text } => (Pointee::Literal(text.as_str().into()), None),
                Meaning::Object { class } => {
                    objects.extend(names.class(class).map(|it| (address, it)));
                    (Pointee::Object { class: names.class_title(class), field: None }, None)
                }
                Meaning::Unknown => continue,
            };
            if run.pointees.insert(address, pointee).is_none() && body.is_some() {
                listing.symbols.extend(symbol.map(|it| (address, it)));
            }
        }
        if let Some(fields) = body.and_then(|it| read_only_statics(&listing, types, it)) {
            name_objects(&mut run, &objects, &fields, types);
        }
        listing.run = Some(Arc::new(run));
        listing
    }

    fn profile(&self, method: u32) -> Option<&'a format::Profile> {
        self.process.methods[method as usize].profile.as_ref()
    }

    fn heat(&self, listing: &Listing) -> Option<Heat> {
        self.process.sampling.as_ref().and(self.version.method)?;
        let code = &listing.instructions;
        let mut samples = vec![0_u32; code.len()];
        for &(offset, count) in &self.version.samples {
            // An `align` of no bytes has the offset of the instruction after it.
            let after = code.partition_point(|it| it.offset <= Some(offset));
            if let Some(sum) = after.checked_sub(1).map(|it| &mut samples[it]) {
                *sum = sum.saturating_add(count);
            }
        }
        Some(Heat {
            samples,
            sum: self.version.sample_count(),
            total: self.recording.run.sample_count(),
        })
    }

    fn events(&self, listing: &Listing, body: &Body) -> Compilation {
        let version = self.version;
        // The runtime's tree has the method itself as its first node.
        let node_id = |index: Option<u32>| inlinees::InlineeId(index.map_or(0, |it| it + 1));
        let mut tree =
            InlineTree { nodes: vec![inlinees::Inlinee::default()], mappings: Vec::new() };
        for inlinee in &version.inlinees {
            let method = &self.process.methods[inlinee.method as usize];
            let row = |it: &format::Definition| Definition {
                assembly: it.assembly.as_str().into(),
                token: Token(it.token),
            };
            tree.nodes.push(inlinees::Inlinee {
                parent: Some(node_id(inlinee.parent)),
                class: method.class.clone(),
                name: method.name.clone(),
                definition: method.definition.as_ref().map(row),
                call_offset: inlinee.il_offset,
                ..inlinees::Inlinee::default()
            });
        }
        for &(native_offset, inlinee, il_offset) in &version.inlined_code {
            tree.mappings.push(Mapping { native_offset, inlinee: node_id(inlinee), il_offset });
        }
        let mut events = Compilation::default();
        for it in &tree.nodes[1..] {
            events.inlining.push(Inlining {
                class: it.class.clone(),
                name: it.name.clone(),
                refusal: None,
            });
        }
        for format::Refusal { class, name, reason } in &version.refusals {
            let refusal = Some(reason.clone());
            events.inlining.push(Inlining { class: class.clone(), name: name.clone(), refusal });
        }
        events.inlinees = tree;
        events.map = version.statements.clone();
        if let Some(release) = Release::of(&self.process.runtime) {
            let table = BASE64_STANDARD.decode(&version.variables).unwrap_or_default();
            events.homes =
                homes::decode_table(&table, release, listing.target(), body.args.len() as u16);
        }
        events
    }

    /// The method's own, and its inlinees'.
    fn sites(&self, names: &Names) -> Vec<Site> {
        let inlined = self.version.inlinees.iter().zip(0..);
        let inlined = inlined.map(|(it, index)| (Some(InlineeId(index)), it.method));
        let mut sites = Vec::new();
        for (inlinee, method) in self.version.method.map(|it| (None, it)).into_iter().chain(inlined)
        {
            for site in self.profile(method).iter().flat_map(|it| &it.sites) {
                let classes =
                    site.classes.iter().map(|(name, &count)| (names.class_title(name), count));
                let methods =
                    site.methods.iter().map(|&(it, count)| (names.method_title(it), count));
                let mut seen: Vec<_> = classes.chain(methods).collect();
                seen.sort_by_key(|it| Reverse(it.1));
                sites.push(Site {
                    inlinee,
                    il_offset: site.il_offset,
                    samples: site.samples,
                    seen,
                });
            }
        }
        sites
    }
}

/// Those that the method or an inlinee reads. `None` if some inlinee's IL is not to be had.
fn read_only_statics(listing: &Listing, types: &Types, body: &Body) -> Option<Vec<FieldId>> {
    let mut fields = Vec::new();
    let mut add = |body: &Body| {
        for (_, instruction) in body.reachable() {
            if let Op::LoadStatic(field) = instruction.op
                && types.field(field).flags & INIT_ONLY != 0
            {
                fields.push(field);
            }
        }
    };
    add(body);
    let mut inlined: Vec<_> = listing.inlinees.iter().map(|it| it.method).collect::<Option<_>>()?;
    inlined.sort_unstable();
    inlined.dedup();
    for method in inlined {
        add(&il::analyze(types, method).ok()?);
    }
    fields.sort_unstable();
    fields.dedup();
    Some(fields)
}

/// An object is a field's if no other field could hold it, and the field could hold no other.
fn name_objects(run: &mut Run, objects: &[(u64, TypeId)], fields: &[FieldId], types: &Types) {
    let can_hold = |field: FieldId, class| types.is_assignable(class, types.field(field).ty);
    for &(address, class) in objects {
        let holders: Vec<_> = fields.iter().copied().filter(|&it| can_hold(it, class)).collect();
        // `typeof` gives such an object with no field at all.
        if let [holder] = holders[..]
            && !types.is_system(class, "RuntimeType")
            && objects.iter().all(|&(other, class)| other == address || !can_hold(holder, class))
            && let Some(Pointee::Object { field, .. }) = run.pointees.get_mut(&address)
        {
            *field = Some(holder);
        }
    }
}
