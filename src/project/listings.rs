//! A file of listings as a project. It has machine code and no IL, and a key is a listing's number.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use super::open::InputKind;
use super::recorded::Archive;
use super::source::CodeSource;
use super::versions::{TierChoice, Time, Version, Versions};
use super::{Project, ViewOptions, guarded};
use crate::diagnostic::Diagnostic;
use crate::explain;
use crate::listing::{Listing, MethodKey};
use crate::ryujit::{self, Found};

/// A file with one of these is no IL, unless it has a method of IL.
const EXTENSIONS: [&str; 6] = ["asm", "dasm", "md", "log", "diff", "patch"];

pub(super) struct Listings {
    all: Vec<Listed>,
    choice: TierChoice,
    /// Those that the choice leaves, in the order of the text.
    chosen: Vec<MethodKey>,
    pub warnings: Vec<Diagnostic>,
    /// If they are a recording's. Their code is then there, and is read when it is needed.
    pub archive: Option<Archive>,
}

struct Listed {
    /// No other has it: after a method's first version it ends in `#2`, and so on.
    name: Arc<str>,
    versions: Versions,
    /// Not yet explained.
    listing: Listing,
}

#[derive(Debug, thiserror::Error)]
#[error("found no RyuJIT listing")]
pub(super) struct NoListing;

impl Listings {
    /// `None` if the text is better taken for IL or C#.
    pub fn recognise(
        file: &Path,
        text: &str,
        choice: TierChoice,
    ) -> Result<Option<Listings>, NoListing> {
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        // Source text may quote a listing, and an article may quote IL beside its listings.
        let has_il = text.contains(".method");
        let is_source = match extension.as_str() {
            "cs" => !text.trim_start().starts_with("; "),
            "il" | "" => has_il,
            _ => false,
        };
        if is_source {
            return Ok(None);
        }
        let found = ryujit::listings_in(text);
        // `ret` and `nop` are IL too.
        let has_registers = |it: &Found| {
            it.listing.instructions.iter().any(|it| {
                it.asm.registers().nth(1).is_some()
                    || it.asm.memory().is_some_and(|it| it.base.is_some())
            })
        };
        let has_labels = |it: &Found| it.labels.iter().any(Option::is_some);
        let is_sure = |it: &Found| it.has_title || !has_il && (has_labels(it) || has_registers(it));
        let is_expected = !has_il && EXTENSIONS.contains(&extension.as_str());
        if found.is_empty() && is_expected {
            return Err(NoListing);
        }
        Ok((is_expected || found.iter().any(is_sure)).then(|| Listings::of(file, found, choice)))
    }

    fn of(file: &Path, found: Vec<Found>, choice: TierChoice) -> Listings {
        let warnings = ryujit::warnings(&found, file);
        Listings {
            warnings,
            ..Listings::new(found.into_iter().map(|it| it.listing).collect(), choice)
        }
    }

    /// The methods come by their time, and each one's versions in order.
    pub fn recorded(archive: Archive, choice: TierChoice) -> Listings {
        let mut listings =
            Listings::new(archive.versions().map(|it| it.heading()).collect(), choice);
        let samples: Vec<_> = archive.versions().map(|it| it.version.sample_count()).collect();
        let mut of_methods = FxHashMap::<Arc<str>, u64>::default();
        for (listed, samples) in listings.all.iter().zip(&samples) {
            *of_methods.entry(listed.versions.own.method.clone()).or_default() += samples;
        }
        let has_code: Vec<_> = listings.all.iter().map(|it| !it.listing.traits.is_mixed).collect();
        let of_recording = archive.sample_count();
        for (Listed { versions, .. }, key) in listings.all.iter_mut().zip(0..) {
            let rank = |it: &&MethodKey| (has_code[it.0 as usize], samples[it.0 as usize]);
            versions.is_leading = versions.all.iter().max_by_key(rank) == Some(&MethodKey(key));
            let of_method = of_methods[&versions.own.method];
            versions.time = (of_recording > 0).then_some(Time { of_method, of_recording });
        }
        listings.chosen.sort_by_cached_key(|key| {
            let Versions { time, all, .. } = &listings.all[key.0 as usize].versions;
            (Reverse(time.map(|it| it.of_method)), all[0].0, key.0)
        });
        Listings { archive: Some(archive), ..listings }
    }

    fn new(listings: Vec<Listing>, choice: TierChoice) -> Listings {
        let mut by_method = FxHashMap::<&str, Vec<MethodKey>>::default();
        let mut versions = Vec::new();
        for (listing, key) in listings.iter().zip(0..) {
            let earlier = by_method.entry(&listing.name).or_default();
            earlier.push(MethodKey(key));
            versions.push(Version::of(listing, earlier.len() as u32));
        }
        let mut chosen_by_method = FxHashMap::<Arc<str>, Arc<[MethodKey]>>::default();
        for (method, mut keys) in by_method {
            keys.retain(|key| choice.admits(versions[key.0 as usize].tier.as_ref()));
            let first = if choice == TierChoice::Last { keys.len() - 1 } else { 0 };
            chosen_by_method.insert(method.into(), keys[first..].into());
        }
        let mut chosen: Vec<_> =
            chosen_by_method.values().flat_map(|it| it.iter().copied()).collect();
        chosen.sort_by_key(|key| key.0);

        let listed = |(own, listing): (Version, Listing)| Listed {
            name: match own.place {
                1 => own.method.clone(),
                place => format!("{} #{place}", own.method).into(),
            },
            versions: Versions {
                all: chosen_by_method[&own.method].clone(),
                size: listing.size,
                own,
                is_leading: true,
                time: None,
            },
            listing,
        };
        let all = versions.into_iter().zip(listings).map(listed).collect();
        Listings { all, choice, chosen, warnings: Vec::new(), archive: None }
    }

    fn get(&self, key: MethodKey) -> &Listed {
        &self.all[key.0 as usize]
    }

    pub fn keys(&self) -> &[MethodKey] {
        &self.chosen
    }

    pub fn name(&self, key: MethodKey) -> &Arc<str> {
        &self.get(key).name
    }

    pub fn versions(&self, key: MethodKey) -> &Versions {
        &self.get(key).versions
    }

    /// [`Project::find`] by names alone. `#2` after a pattern chooses the second version.
    pub fn find(&self, patterns: &str) -> Vec<MethodKey> {
        let plain = |text: &str| text.replace("::", ".").replace([':', '+'], ".");
        let mut globs: Vec<([WildMatch; 2], Option<u32>)> = Vec::new();
        for word in words(patterns) {
            let place = word.strip_prefix('#').and_then(|it| it.parse().ok());
            match globs.last_mut().filter(|_| place.is_some()) {
                Some((_, latest)) => *latest = place,
                None => {
                    let spellings = [plain(word), format!("*.{}", plain(word))];
                    globs.push((spellings.map(|it| WildMatch::new(&it)), None));
                }
            }
        }
        let is_chosen = |&key: &MethodKey| {
            let Listed { name, versions: Versions { own, .. }, .. } = self.get(key);
            // A dynamic method's class is `(dynamicClass)`.
            let signature = name.match_indices('(').find(|it| it.0 > 0);
            let bare = signature.map_or(&**name, |it| &name[..it.0]);
            let open =
                bare.rsplit_once('[').filter(|_| bare.ends_with(']')).map_or(bare, |it| it.0);
            let spellings = [&**name, bare, open].map(plain);
            let matches = |(globs, place): &([WildMatch; 2], Option<u32>)| {
                // A whole signature names the first version, unless something else chooses one.
                let is_narrowed = place.is_some() || self.choice != TierChoice::All;
                let method = is_narrowed.then(|| plain(&own.method));
                place.is_none_or(|it| it == own.place)
                    && spellings
                        .iter()
                        .chain(&method)
                        .any(|it| globs.iter().any(|glob| glob.matches(it)))
            };
            **name == *patterns || globs.iter().any(matches)
        };
        // Asking for a version by its place outranks taking the last.
        if self.choice == TierChoice::Last && globs.iter().all(|it| it.1.is_some()) {
            return (0..self.all.len() as u32).map(MethodKey).filter(is_chosen).collect();
        }
        self.chosen.iter().copied().filter(is_chosen).collect()
    }

    /// One version of each method, those most like a pattern first.
    pub fn nearest(&self, pattern: &str) -> Vec<MethodKey> {
        let pattern = pattern.chars().take(200).collect::<String>().to_lowercase();
        let score = |key: MethodKey| {
            let Listed { name, listing, .. } = self.get(key);
            let short = listing.method.as_ref().map_or(name, |it| &it.name);
            let likeness = |it: &Arc<str>| strsim::jaro_winkler(&pattern, &it.to_lowercase());
            likeness(name).max(likeness(short))
        };
        let firsts = self.chosen.iter().filter(|&key| self.versions(*key).all.first() == Some(key));
        let mut scored: Vec<_> = firsts.map(|&key| (score(key), key)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, key)| key).collect()
    }
}

/// Splits at the spaces outside brackets: `At(Int64[], Int32)` is one word.
fn words(patterns: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    patterns.split(move |character| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        character == ' ' && depth <= 0
    })
}

impl CodeSource for Listings {
    /// No option changes its code.
    fn listing(&self, _: &Project, key: MethodKey, options: &ViewOptions) -> Listing {
        let mut listing = self.get(key).listing.clone();
        let depth = options.depth().max(explain::Depth::Comments);
        if let Err(reason) = guarded(|| explain::explain(&mut listing, None, depth)) {
            listing.error = Some(reason.to_string());
        }
        listing
    }
}

impl Project {
    /// Whether the input is listings, which have no IL.
    pub(crate) fn is_listing(&self) -> bool {
        self.listings().is_some()
    }

    pub(super) fn listings(&self) -> Option<&Listings> {
        if let InputKind::Listings(listings) = &self.opened.kind { Some(listings) } else { None }
    }

    /// The error for a `--tier` that leaves nothing, if it does.
    pub(crate) fn no_version(&self) -> Option<Diagnostic> {
        let listings = self.listings().filter(|it| it.chosen.is_empty())?;
        let mut tiers: Vec<_> = listings
            .all
            .iter()
            .map(|it| it.versions.own.tier_title().unwrap_or("no stated tier"))
            .collect();
        tiers.sort_unstable();
        tiers.dedup();
        let file = self.opened.name.display();
        let error =
            Diagnostic::error(format!("{file}: no listing is of the tier that --tier asks for"));
        Some(error.with_note(format!("it has: {}", tiers.join(", "))))
    }
}
