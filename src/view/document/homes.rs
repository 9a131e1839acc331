//! From a row of the table of locals to its variable's nodes and homes.

use super::Document;
use crate::listing::{Compiler, Home, LocalHome, Variable};

impl Document {
    /// The homes that RyuJIT reports for the variable in a row of its table.
    pub fn reported_homes(&self, local: usize) -> impl Iterator<Item = &Home> {
        let listing = &self.listing;
        let homes = listing.homes.iter().filter(|_| listing.compiler == Compiler::RyuJit);
        homes.filter(move |home| listing.locals[local].variable == Some(home.variable))
    }

    /// What the trees call the variable in a row. Beside RyuJIT's code they are jitview's own, and
    /// do not number the hidden arguments as RyuJIT does.
    pub(super) fn number_in_trees(&self, local: usize) -> Option<String> {
        let locals = &self.listing.locals;
        if self.listing.compiler == Compiler::Builtin {
            return Some(locals[local].number.clone());
        }
        let is_hidden = |row: &LocalHome| {
            matches!(row.variable, Some(Variable::ReturnBuffer | Variable::GenericContext))
        };
        let number = locals[..local].iter().filter(|row| !is_hidden(row)).count();
        (!is_hidden(&locals[local])).then(|| format!("V{number:02}"))
    }
}
