//! A file of RyuJIT listings as a project. It has machine code and no IL.

use std::path::Path;
use std::sync::Arc;

use wildmatch::WildMatch;

use super::Project;
use super::open::Origin;
use crate::diagnostic::Diagnostic;
use crate::listing::{Listing, MethodKey};
use crate::types::MethodId;
use crate::{explain, ryujit};

pub(super) struct Listings {
    /// Each with a name that no other has: a method is listed again at each tier.
    methods: Vec<(Arc<str>, Listing)>,
    pub warnings: Vec<Diagnostic>,
}

impl Listings {
    pub fn read(file: &Path, text: &str) -> Result<Listings, String> {
        let found = ryujit::listings_in(text);
        if found.is_empty() {
            return Err(format!("{}: found no RyuJIT listing", file.display()));
        }
        let warnings = ryujit::warnings(&found, file);
        let mut counts = rustc_hash::FxHashMap::<_, u32>::default();
        let methods = found.into_iter().map(|ryujit::Found { mut listing, .. }| {
            explain::explain(&mut listing, None, true);
            let name =
                match counts.entry(listing.name.clone()).and_modify(|it| *it += 1).or_insert(1) {
                    1 => listing.name.as_str().into(),
                    count => format!("{} #{count}", listing.name).into(),
                };
            (name, listing)
        });
        Ok(Listings { methods: methods.collect(), warnings })
    }

    /// IL text with an empty method for each listing, whose rows give the listings their keys.
    pub fn stand_ins(&self) -> String {
        (0..self.methods.len())
            .map(|index| format!(".method static void m{index}() {{ ret }}\n"))
            .collect()
    }
}

impl Project {
    /// Whether the input is RyuJIT's listings, which no option changes.
    pub(crate) fn is_listing(&self) -> bool {
        matches!(self.opened.origin, Origin::Listings(_))
    }

    pub(super) fn listed(&self, key: MethodKey) -> Option<&(Arc<str>, Listing)> {
        let Origin::Listings(listings) = &self.opened.origin else { return None };
        listings.methods.get(self.own_token(MethodId(key.0))?.row() as usize - 1)
    }

    /// [`Project::find`] by names alone.
    pub(super) fn find_listed(&self, patterns: &str) -> Vec<MethodKey> {
        let plain = |text: &str| text.replace("::", ".").replace([':', '+'], ".");
        let globs: Vec<_> = patterns
            .split(' ')
            .flat_map(|it| [plain(it), format!("*.{}", plain(it))])
            .map(|it| WildMatch::new(&it))
            .collect();
        let is_chosen = |&key: &MethodKey| {
            let name = self.name(key);
            let bare = name.split('(').next().unwrap_or_default();
            let spellings = [
                plain(name),
                plain(bare),
                plain(
                    bare.rsplit_once('[').filter(|_| bare.ends_with(']')).map_or(bare, |it| it.0),
                ),
            ];
            **name == *patterns
                || globs.iter().any(|glob| spellings.iter().any(|it| glob.matches(it)))
        };
        self.keys().filter(is_chosen).collect()
    }
}
