//! What the variables of inlined methods are called.

use rustc_hash::FxHashMap;

use super::{Il, Source};
use crate::il::Var;
use crate::listing::comment::Name;
use crate::listing::{InlinedVariable, InlineeId, Listing};
use crate::types::{MethodId, TypeId};

pub(in crate::explain) struct InlinedFacts {
    pub name: Name,
    pub ty: TypeId,
    pub may_change: bool,
    /// If its method is inlined more than once, the name is this variable's only in this one's code.
    pub only_in: Option<InlineeId>,
}

/// One for each of the listing's inlined variables: `None` if the source has no name for it.
///
/// A name belongs to the outermost call that has it. Elsewhere it takes its method's: `i@Dot`.
pub(super) fn name_all(source: Source, il: &Il, listing: &Listing) -> Vec<Option<InlinedFacts>> {
    let mut local_names = FxHashMap::<MethodId, Vec<Option<String>>>::default();
    let mut owners = FxHashMap::<Name, Option<MethodId>>::default();
    owners.extend(il.variables.iter().map(|it| (it.name.clone(), None)));
    let mut copies = FxHashMap::<MethodId, u32>::default();
    for method in listing.inlinees.iter().filter_map(|it| it.method) {
        *copies.entry(method).or_default() += 1;
    }
    let name = |&InlinedVariable { inlinee, var, ty, may_change }: &InlinedVariable| {
        let method = listing.inlinees.get(inlinee.index())?.method?;
        let own = match var {
            Var::Arg(index) => source.types.argument_name(method, index.into())?,
            Var::Local(index) => {
                let names = local_names.entry(method).or_insert_with(|| (source.locals_of)(method));
                names.get(usize::from(index))?.as_deref()?
            }
        };
        // What `this` was passed says more than its name, and the C# compiler's own names nothing.
        if own.is_empty() || own == "this" || own.contains('<') {
            return None;
        }
        let mut name = Name::from(own);
        if *owners.entry(name.clone()).or_insert(Some(method)) != Some(method) {
            name = format!("{own}@{}", source.types.method(method).name).into();
        }
        let only_in = (copies[&method] > 1).then_some(inlinee);
        Some(InlinedFacts { name, ty, may_change, only_in })
    };
    listing.inlined_variables.iter().map(name).collect()
}
