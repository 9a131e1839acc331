//! Where machine code comes from. Each source stands behind one trait.

use std::sync::Arc;

use super::compile::request;
use super::open::{InputKind, Opened};
use super::{Project, ViewOptions, guarded};
use crate::jit;
use crate::listing::{Compiler, Listing, MethodKey, Opt, Target};
use crate::ryujit::BridgeError;

pub(super) trait CodeSource {
    /// Hears which listings will be asked for, in order. It fails if it can make none.
    fn expect(&self, _: &Project, _: &[MethodKey], _: &ViewOptions) -> Result<(), BridgeError> {
        Ok(())
    }

    /// An explained listing, or one that says why there is no code.
    fn listing(&self, project: &Project, key: MethodKey, options: &ViewOptions) -> Listing;
}

/// jitview's own compiler.
struct Builtin;

impl CodeSource for Builtin {
    fn listing(&self, project: &Project, key: MethodKey, options: &ViewOptions) -> Listing {
        project.listing_from_il(key, options, |analysed, body, annotations, notes| {
            let local_names = &annotations.local_names;
            let request = jit::Request { local_names, notes, ..request(options) };
            Ok(jit::listing(analysed.types, project.candidates(analysed), body, &request)?)
        })
    }
}

impl Project {
    /// What more projects can stand on, to share the making of many listings between threads.
    /// `None` if the code is made elsewhere, where threads of ours would gain nothing.
    pub(crate) fn for_threads(&self, options: &ViewOptions) -> Option<&Arc<Opened>> {
        (options.compiler == Compiler::Builtin && !self.is_listing()).then_some(&self.opened)
    }

    pub(super) fn code_source(&self, options: &ViewOptions) -> &dyn CodeSource {
        match (&self.opened.kind, options.compiler) {
            (InputKind::Listings(listings), _) => match &listings.archive {
                Some(archive) => archive,
                None => listings,
            },
            (_, Compiler::Builtin) => &Builtin,
            (_, Compiler::RyuJit) if options.runs && options.opt == Opt::Full => &self.trials,
            (_, Compiler::RyuJit) => &self.real_jit,
        }
    }

    /// Compiles a method. This never fails: a method that cannot be compiled gives a listing with
    /// its IL and an [error](Listing::error). `key` must come from this project.
    pub fn listing(&self, key: MethodKey, options: &ViewOptions) -> Listing {
        let mut listing = self.code_source(options).listing(self, key, options);
        if let Some(isa) = options.isa.filter(|_| !self.is_listing()) {
            let is_heeded = options.compiler == Compiler::RyuJit && options.target == Target::X64;
            let ignored = if is_heeded { "" } else { ", which only RyuJIT on x64 heeds" };
            listing.header.push(format!("asked to use no more than {}{ignored}", isa.name()));
        }
        listing.header.extend(self.assembly_notice_line(key));
        if self.opened.symbols().is_some() {
            // The header has told of the method's own state machine already.
            let machine = self.real_body(key);
            let parts = guarded(|| self.parts(key)).unwrap_or_default();
            for (relation, part) in parts.into_iter().filter(|it| Some(it.1) != machine) {
                listing.header.push(format!("{}: {}", relation.name(), self.name(part)));
            }
        }
        listing
    }

    /// Says which listings will be asked for, so that RyuJIT can make many in one process. It fails
    /// if that compiler is chosen and can make none.
    pub(crate) fn expect(
        &self,
        keys: &[MethodKey],
        options: &ViewOptions,
    ) -> Result<(), BridgeError> {
        self.code_source(options).expect(self, keys, options)
    }
}
