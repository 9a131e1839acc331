//! The project's methods: all of them, by pattern, and the nearest to a pattern that has none.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::members::Member;
use super::pattern::{self, Pattern, Patterns, Spelling};
use super::places::Place;
use super::{MethodSummary, Project};
use crate::listing::MethodKey;
use crate::metadata::{BlobReader, Table, Token};
use crate::types::{Def, MethodId, Types};

const STATE_MACHINE_ATTRIBUTES: [&str; 3] = [
    "AsyncStateMachineAttribute",
    "IteratorStateMachineAttribute",
    "AsyncIteratorStateMachineAttribute",
];

impl Project {
    /// Every method that the input defines, in its order.
    pub fn methods(&self) -> Vec<MethodSummary> {
        self.keys().map(|key| self.summary(key)).collect()
    }

    /// The entry point or else the first method with a body, if the input has more than `many`
    /// methods. Naming them all then takes long enough to notice.
    pub(crate) fn first_of_many(&self, many: u32) -> Option<MethodSummary> {
        let image = &self.opened.image;
        let mut tokens = image.entry_point().into_iter().chain(image.tokens(Table::MethodDef));
        let first = tokens
            .find(|&token| image.has_il(token))
            .filter(|_| image.row_count(Table::MethodDef) > many);
        first.map(|token| self.summary(self.key_of(token)))
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = MethodKey> {
        let listed = self.listings().into_iter().flat_map(|it| it.keys().iter().copied());
        listed.chain(self.listed_defs().into_iter().map(|def| self.key_for(def)))
    }

    /// A source file that was built with its project stands for only its own methods.
    fn listed_defs(&self) -> Vec<Def> {
        let members = self.members().filter(|it| it.is_listed);
        match &self.opened.focus {
            Some(place) => members.flat_map(|it| self.methods_at(it, place)).collect(),
            None => members.flat_map(Member::methods).collect(),
        }
    }

    /// The rows of the methods that have a body and match the pattern, if one is given.
    pub(crate) fn bodies(&self, pattern: Option<&str>) -> Vec<Def> {
        let mut defs = match pattern {
            Some(pattern) => self.matches(pattern).into_iter().map(|it| it.0).collect(),
            None => self.listed_defs(),
        };
        defs.retain(|def| self.types.image(def.module).has_il(def.token));
        defs
    }

    pub(crate) fn key_of(&self, token: Token) -> MethodKey {
        self.key_for(Def { module: Types::MAIN, token })
    }

    /// For an instance of one of the input's generic methods, the method as it is declared.
    pub(crate) fn declared(&self, key: MethodKey) -> MethodKey {
        self.own_def(MethodId(key.0)).map_or(key, |def| self.key_for(def))
    }

    pub(crate) fn name(&self, key: MethodKey) -> &Arc<str> {
        match self.listings() {
            Some(listings) => listings.name(key),
            None => self.types.method_name(MethodId(key.0)),
        }
    }

    /// The row of the main assembly that defines a method, unless it is another's.
    pub(super) fn own_token(&self, method: MethodId) -> Option<Token> {
        self.own_def(method).filter(|def| def.module == Types::MAIN).map(|def| def.token)
    }

    /// Whether the input has IL or machine code for it.
    pub(crate) fn has_body(&self, key: MethodKey) -> bool {
        let has_il = |def: Def| self.types.image(def.module).has_il(def.token);
        self.is_listing() || self.own_def(MethodId(key.0)).is_some_and(has_il)
    }

    pub(super) fn summary(&self, key: MethodKey) -> MethodSummary {
        let token = self.own_token(MethodId(key.0));
        let body = self.own_def(MethodId(key.0)).and_then(|def| {
            let image = self.types.image(def.module);
            image.method_body(image.method_rva(def.token)).ok()
        });
        MethodSummary {
            key,
            name: self.name(key).clone(),
            has_body: self.has_body(key),
            il_size: body.map_or(0, |body| body.code.len() as u32),
            is_entry_point: token.is_some() && token == self.opened.image.entry_point(),
            versions: self.versions(key).cloned(),
            extent: self
                .symbols_of(MethodId(key.0))
                .and_then(|(symbols, image, token)| symbols.extent(image, token)),
            relation: None,
        }
    }

    /// The methods that a pattern matches, in the input's order.
    ///
    /// A pattern is `Class:Method`, `Class::Method`, `Class.Method` or a method's name, with `*`
    /// and `?` as wildcards. It may go on with a signature, and several may be given with spaces
    /// between them. Type arguments, as in `List<int>:Add`, choose an instance.
    ///
    /// A pattern that matches no name of the metadata is read as C# would spell it, or as a place
    /// in the source: `File.cs:12`.
    pub fn find(&self, pattern: &str) -> Vec<MethodKey> {
        if let Some(listings) = self.listings() {
            return listings.find(pattern);
        }
        self.matches(pattern).into_iter().map(|(_, id)| MethodKey(id.0)).collect()
    }

    /// Each method with its chosen instance. A pattern gets a wider reading only if it needs one.
    fn matches(&self, pattern: &str) -> Vec<(Def, MethodId)> {
        let mut unmatched = pattern::items(pattern);
        let mut found = BTreeMap::new();
        for is_listed in [true, false] {
            let members = || self.members().filter(move |it| it.is_listed == is_listed);
            for spelling in [Spelling::Metadata, Spelling::Source] {
                let patterns = Patterns::new(&unmatched, spelling);
                let mut has_matched = vec![false; unmatched.len()];
                let mut add = |number: usize, def: Def, instance| {
                    has_matched[number] = true;
                    found.entry((def.module.index(), def.token)).or_insert((def, instance));
                };
                for def in members().filter(|_| !unmatched.is_empty()).flat_map(Member::methods) {
                    for (number, instance) in patterns.select(&self.types, def) {
                        add(number, def, instance);
                    }
                }
                for (number, item) in unmatched.iter().enumerate() {
                    let place = Place::parse(item).filter(|_| spelling == Spelling::Source);
                    let Some(place) = place else { continue };
                    for def in members().flat_map(|it| self.methods_at(it, &place)) {
                        add(number, def, self.types.open_method(def));
                    }
                }
                let left =
                    unmatched.iter().zip(has_matched).filter(|(_, has_matched)| !has_matched);
                unmatched = left.map(|(&item, _)| item).collect();
            }
        }
        found.into_values().collect()
    }

    /// The few methods whose names are most like a pattern, best first.
    pub(crate) fn nearest(&self, pattern: &str) -> Vec<MethodKey> {
        const COUNT: usize = 5;
        if let Some(listings) = self.listings() {
            return listings.nearest(pattern).into_iter().take(COUNT).collect();
        }
        let plain = |text: &str| {
            text.chars().filter(|&it| it != '*').take(200).collect::<String>().to_lowercase()
        };
        let Some(reading) =
            Pattern::parse(pattern).into_iter().min_by_key(|it| it.method_name().len())
        else {
            return Vec::new();
        };
        let (method, whole) = (plain(reading.method_name()), plain(pattern));
        let score = |Def { module, token }| {
            let image = self.types.image(module);
            let owner = image.type_def(image.owner_of(token)).name;
            let owner = plain(owner.split('`').next().unwrap_or_default());
            let bonus = if whole.contains(&owner) { 0.25 } else { 0.0 };
            strsim::jaro_winkler(&method, &plain(image.name_of(token))) + bonus
        };
        let mut scored: Vec<_> =
            self.members().flat_map(Member::methods).map(|def| (score(def), def)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        // One overload stands for the rest.
        scored.dedup_by_key(|&mut (_, Def { module, token })| {
            let image = self.types.image(module);
            (module, image.owner_of(token), image.name_of(token))
        });
        scored.iter().take(COUNT).map(|&(_, def)| self.key_for(def)).collect()
    }

    /// For an async method or an iterator, the `MoveNext` that the compiler moved its code to.
    pub(crate) fn real_body(&self, key: MethodKey) -> Option<MethodKey> {
        if self.is_listing() {
            return None;
        }
        let (types, def) = (&self.types, self.types.method(MethodId(key.0)).def()?);
        let image = types.image(def.module);
        let value =
            STATE_MACHINE_ATTRIBUTES.iter().find_map(|name| image.attribute(def.token, name))?;
        let mut reader = BlobReader::new(value.get(2..)?, "attribute");
        let length = reader.compressed().ok()? as usize;
        let type_name =
            str::from_utf8(reader.bytes(length).ok()?).ok()?.rsplit('+').next()?.replace('\\', "");
        let machine = types.find_nested_type(
            Def { token: image.owner_of(def.token), ..def },
            "",
            &type_name,
        )?;
        let token = image.methods_of(machine.token).find(|&it| image.name_of(it) == "MoveNext")?;
        Some(MethodKey(types.open_method(Def { token, ..def }).0))
    }
}
