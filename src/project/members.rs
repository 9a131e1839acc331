//! The assemblies that are the user's own: the input and, for a build, its other projects.

use std::sync::Arc;

use super::Project;
use super::symbols::Symbols;
use crate::listing::MethodKey;
use crate::metadata::{Image, Table, Token};
use crate::types::{Def, MethodId, ModuleId};

/// A project that was built along with the one that starts.
pub(super) struct Companion {
    pub image: Arc<Image>,
    pub symbols: Symbols,
    pub is_listed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub module: ModuleId,
    pub image: &'a Arc<Image>,
    /// `None` for IL text.
    pub symbols: Option<&'a Symbols>,
    /// Whether its methods are among the input's. If not, only a pattern finds them.
    pub is_listed: bool,
}

impl Member<'_> {
    pub fn methods(self) -> impl Iterator<Item = Def> + use<> {
        let module = self.module;
        self.image.tokens(Table::MethodDef).map(move |token| Def { module, token })
    }
}

impl Project {
    /// The main one comes first.
    pub(super) fn members(&self) -> impl Iterator<Item = Member<'_>> {
        let opened = &*self.opened;
        let companions =
            opened.companions.iter().map(|it| (&it.image, Some(&it.symbols), it.is_listed));
        let all = [(&opened.image, opened.symbols(), true)].into_iter().chain(companions);
        all.zip(&self.own_modules).map(|((image, symbols, is_listed), &module)| Member {
            module,
            image,
            symbols,
            is_listed,
        })
    }

    /// The row that defines a method, unless it is not the user's own.
    pub(super) fn own_def(&self, method: MethodId) -> Option<Def> {
        if self.is_listing() {
            return None;
        }
        self.types.method(method).def().filter(|def| self.own_modules.contains(&def.module))
    }

    /// The key of a method as it is declared.
    pub(crate) fn key_for(&self, def: Def) -> MethodKey {
        MethodKey(self.types.open_method(def).0)
    }

    /// For a method of the user's that was compiled from source: its PDB, image and row.
    pub(super) fn symbols_of(&self, method: MethodId) -> Option<(&Symbols, &Image, Token)> {
        let def = self.own_def(method)?;
        let member = self.members().find(|it| it.module == def.module)?;
        Some((member.symbols?, member.image, def.token))
    }
}
