//! What `diff` and `check` need of a method besides its listing.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

use super::{Project, guarded};
use crate::diagnostic::{Diagnostic, Location};
use crate::explain::Addresses;
use crate::il;
use crate::listing::{Listing, MethodKey};
use crate::types::MethodId;

/// How much of a line an excerpt has.
const MAX_EXCERPT_LENGTH: usize = 200;

/// A line of the source.
#[derive(Serialize)]
pub(crate) struct SourceExcerpt {
    pub file: String,
    pub line: u32,
    /// `None` if the text that was compiled is not to be had.
    pub text: Option<String>,
}

impl Project {
    /// Changes when the method's IL does, but not when only its tokens do.
    pub(crate) fn fingerprint(&self, key: MethodKey) -> u64 {
        let mut hasher = DefaultHasher::new();
        if !self.is_listing() {
            let lines = il::print(&self.types, MethodId(key.0), None, &Default::default());
            lines.iter().for_each(|line| line.text.hash(&mut hasher));
        }
        hasher.finish()
    }

    /// Those in a listing of this project's. Where that fails, every number is a constant.
    pub(crate) fn addresses(&self, key: MethodKey, listing: &Listing) -> Addresses {
        let find = || {
            if let Some((project, own)) =
                self.recorded_method(key).filter(|_| !listing.il.is_empty())
            {
                return project.addresses(own, listing);
            }
            if self.is_listing() {
                return Addresses::of(listing, None);
            }
            let analysed = self.analyze_for(key, listing.compiler);
            Addresses::of(listing, analysed.body().map(|body| (analysed.types, body)))
        };
        guarded(find).unwrap_or_default()
    }

    pub(crate) fn source_excerpt(&self, key: MethodKey, il_offset: u32) -> Option<SourceExcerpt> {
        if self.is_listing() {
            let (project, own) = self.recorded_method(key)?;
            return project.source_excerpt(own, il_offset);
        }
        let method = MethodId(key.0);
        let Location { file, line, .. } = self.source_location(method, il_offset)?;
        let text = match self.symbols_of(method) {
            Some((symbols, image, token)) => symbols.text_at(image, token, il_offset),
            None => self.place(Diagnostic::error(""), key, Some(il_offset)).excerpt,
        };
        let text = text.map(|it| it.trim().chars().take(MAX_EXCERPT_LENGTH).collect());
        Some(SourceExcerpt { file: file.to_string_lossy().into(), line, text })
    }
}
