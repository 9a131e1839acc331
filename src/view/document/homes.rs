//! From a row of the table of locals to its variable's nodes and homes.

use super::Document;
use crate::il::Var;
use crate::listing::{Compiler, Home, LocalHome, Variable};

impl Document {
    /// The homes that RyuJIT reports for the variable in a row of its table.
    pub fn reported_homes(&self, local: usize) -> impl Iterator<Item = &Home> {
        let listing = &self.listing;
        let homes = listing.homes.iter().filter(|_| listing.compiler == Compiler::RyuJit);
        homes.filter(move |home| stands_for(&listing.locals[local], home.variable))
    }

    /// What the trees call the variable in a row. Beside RyuJIT's code they are jitview's own, and
    /// do not number the hidden arguments as RyuJIT does.
    pub(super) fn number_in_trees(&self, local: usize) -> Option<String> {
        let locals = &self.listing.locals;
        if self.listing.compiler == Compiler::Builtin {
            return Some(locals[local].number.clone());
        }
        let is_hidden = |row: &LocalHome| {
            stands_for(row, Variable::ReturnBuffer) || stands_for(row, Variable::GenericContext)
        };
        let number = locals[..local].iter().filter(|row| !is_hidden(row)).count();
        (!is_hidden(&locals[local])).then(|| format!("V{number:02}"))
    }
}

fn stands_for(row: &LocalHome, variable: Variable) -> bool {
    match variable {
        Variable::Il(Var::Arg(0)) if row.role == "this" => true,
        Variable::Il(Var::Arg(index)) => row.role == format!("arg{index}"),
        Variable::Il(Var::Local(index)) => row.role == format!("loc{index}"),
        Variable::ReturnBuffer => row.role == "RetBuf",
        Variable::GenericContext => row.role == "TypeCtx",
        Variable::VarargsHandle | Variable::Temporary(_) => false,
    }
}
