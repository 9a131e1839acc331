//! The project's methods: all of them, by pattern, and the nearest to a pattern that has none.

use std::sync::Arc;

use super::pattern::{Pattern, Patterns};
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
        listed.chain(self.opened.image.tokens(Table::MethodDef).map(|token| self.key_of(token)))
    }

    /// The rows of the methods that have a body and match the pattern, if one is given.
    pub(crate) fn bodies(&self, pattern: Option<&str>) -> Vec<Token> {
        let (image, patterns) = (&self.opened.image, pattern.map(Patterns::parse));
        let is_chosen = |&token: &Token| {
            patterns.as_ref().is_none_or(|all| all.select(&self.types, token).is_some())
        };
        image
            .tokens(Table::MethodDef)
            .filter(|&token| image.has_il(token))
            .filter(is_chosen)
            .collect()
    }

    pub(crate) fn key_of(&self, token: Token) -> MethodKey {
        MethodKey(self.types.open_method(Def { module: Types::MAIN, token }).0)
    }

    /// For an instance of one of the input's generic methods, the method as it is declared.
    pub(crate) fn declared(&self, key: MethodKey) -> MethodKey {
        self.own_token(MethodId(key.0)).map_or(key, |token| self.key_of(token))
    }

    pub(crate) fn name(&self, key: MethodKey) -> &Arc<str> {
        match self.listings() {
            Some(listings) => listings.name(key),
            None => self.types.method_name(MethodId(key.0)),
        }
    }

    /// The row of the input that defines a method, unless it is another assembly's.
    pub(super) fn own_token(&self, method: MethodId) -> Option<Token> {
        if self.is_listing() {
            return None;
        }
        self.types.method(method).def().filter(|def| def.module == Types::MAIN).map(|def| def.token)
    }

    /// Whether the input has IL or machine code for it.
    pub(crate) fn has_body(&self, key: MethodKey) -> bool {
        self.is_listing()
            || self.own_token(MethodId(key.0)).is_some_and(|token| self.opened.image.has_il(token))
    }

    fn summary(&self, key: MethodKey) -> MethodSummary {
        let (image, token) = (&self.opened.image, self.own_token(MethodId(key.0)));
        let body = token.and_then(|token| image.method_body(image.method_rva(token)).ok());
        MethodSummary {
            key,
            name: self.name(key).clone(),
            has_body: self.has_body(key),
            il_size: body.map_or(0, |body| body.code.len() as u32),
            is_entry_point: token.is_some() && token == image.entry_point(),
            versions: self.versions(key).cloned(),
        }
    }

    /// The methods that a pattern matches, in the input's order.
    ///
    /// A pattern is `Class:Method`, `Class::Method`, `Class.Method` or a method's name, with `*`
    /// and `?` as wildcards. It may go on with a signature, and several may be given with spaces
    /// between them. Type arguments, as in `List<int>:Add`, choose an instance.
    pub fn find(&self, pattern: &str) -> Vec<MethodKey> {
        if let Some(listings) = self.listings() {
            return listings.find(pattern);
        }
        let patterns = Patterns::parse(pattern);
        let select = |token| patterns.select(&self.types, token);
        self.opened
            .image
            .tokens(Table::MethodDef)
            .filter_map(select)
            .map(|id| MethodKey(id.0))
            .collect()
    }

    /// The few methods whose names are most like a pattern, best first.
    pub(crate) fn nearest(&self, pattern: &str) -> Vec<MethodKey> {
        const COUNT: usize = 5;
        if let Some(listings) = self.listings() {
            return listings.nearest(pattern).into_iter().take(COUNT).collect();
        }
        let image = &self.opened.image;
        let plain = |text: &str| {
            text.chars().filter(|&it| it != '*').take(200).collect::<String>().to_lowercase()
        };
        let Some(reading) =
            Pattern::parse(pattern).into_iter().min_by_key(|it| it.method_name().len())
        else {
            return Vec::new();
        };
        let (method, whole) = (plain(reading.method_name()), plain(pattern));
        let score = |token| {
            let owner = image.type_def(image.owner_of(token)).name;
            let owner = plain(owner.split('`').next().unwrap_or_default());
            let bonus = if whole.contains(&owner) { 0.25 } else { 0.0 };
            strsim::jaro_winkler(&method, &plain(image.name_of(token))) + bonus
        };
        let mut scored: Vec<_> =
            image.tokens(Table::MethodDef).map(|token| (score(token), token)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        // One overload stands for the rest.
        scored.dedup_by_key(|&mut (_, token)| (image.owner_of(token), image.name_of(token)));
        scored.iter().take(COUNT).map(|&(_, token)| self.key_of(token)).collect()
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
