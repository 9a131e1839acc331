//! What a compiler says of where its code and its values came from: homes and inlinees.

use std::ops::Range;
use std::sync::Arc;

use crate::il::Var;
use crate::target::convention::Reg;
use crate::types::{MethodId, TypeId, Types};

/// Where a variable is over a stretch of code. The stretch ends when the variable dies, though the
/// place may go on holding the value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Home {
    pub variable: Variable,
    /// For a field of a struct that has a home of its own, its offset and its size.
    pub field: Option<(u32, u32)>,
    /// Native offsets.
    pub range: Range<u32>,
    pub place: Place,
    /// Whether the place holds the variable's address rather than its value.
    pub is_by_address: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    Il(Var),
    ReturnBuffer,
    GenericContext,
    VarargsHandle,
    /// An index into `Listing::inlined_variables`.
    Inlined(u32),
    /// No compiler reports these: they are known from how the code uses them.
    Temporary(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Register(Reg),
    /// A struct's first eight bytes, and its second.
    Registers(Reg, Reg),
    Slot {
        base: Base,
        offset: i32,
    },
}

/// What a frame slot's offset counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    /// The frame pointer, once the prolog has set it.
    Register(Reg),
    /// The stack pointer as the prolog leaves it.
    StackAfterProlog,
    /// The stack pointer at the first instruction: for stack arguments, during the prolog.
    StackOnEntry,
}

/// An index into `Listing::inlinees`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct InlineeId(pub u32);

impl InlineeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One call that was inlined.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Inlinee {
    /// `None` if the listing's own method makes the call.
    pub parent: Option<InlineeId>,
    pub name: Arc<str>,
    /// Its class and its name alone: `List.get_Item`.
    pub short_name: Arc<str>,
    /// `None` if it could not be found.
    pub method: Option<MethodId>,
    /// Of the call, in its parent's IL.
    pub il_offset: Option<u32>,
}

impl Inlinee {
    pub fn of(
        types: &Types,
        method: MethodId,
        parent: Option<InlineeId>,
        il_offset: Option<u32>,
    ) -> Inlinee {
        let declared = types.method(method);
        let class = types.def(declared.owner).map(|def| types.image(def.module).name_of(def.token));
        // Metadata gives a generic class the number of its parameters: List`1.
        let class = class.and_then(|it| it.split('`').next()).filter(|&it| it != "<Module>");
        let name = &declared.name;
        Inlinee {
            parent,
            name: types.method_name(method).clone(),
            short_name: class.map_or(name.clone(), |class| format!("{class}.{name}").into()),
            method: Some(method),
            il_offset,
        }
    }
}

/// An argument or a local of an inlinee. Only the built-in compiler reports them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct InlinedVariable {
    pub inlinee: InlineeId,
    pub var: Var,
    pub ty: TypeId,
    /// If not, it is an argument that keeps the value that it was passed.
    pub may_change: bool,
}

/// What RyuJIT decided about a call. It does not say which of several like calls it means.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InliningDecision {
    /// The callee's class, with its namespace and without type arguments.
    pub class: Arc<str>,
    pub name: Arc<str>,
    /// In RyuJIT's own words. `None` if the call was inlined.
    pub refusal: Option<Arc<str>>,
}

impl super::Listing {
    /// An inlinee and those that it was inlined into, innermost first.
    pub(crate) fn inlinee_chain(&self, id: Option<InlineeId>) -> impl Iterator<Item = &Inlinee> {
        let find = |id: Option<InlineeId>| self.inlinees.get(id?.index());
        std::iter::successors(find(id), move |inlinee| find(inlinee.parent))
    }
}
