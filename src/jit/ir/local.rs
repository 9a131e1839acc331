//! Arguments, IL locals and the compiler's temporaries.

use smallvec::SmallVec;

use super::{Graph, Ty};
use crate::listing::comment::{InMemory, Name};
use crate::target::convention::{CallLayout, Convention, Reg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::jit) struct LocalId(pub u32);

impl LocalId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// `V01`, with room for a name. With `format!`, names would be a fifth of what comments cost.
    fn number(self) -> String {
        let mut text = String::with_capacity(32);
        text.extend([if self.0 < 10 { "V0" } else { "V" }, itoa::Buffer::new().format(self.0)]);
        text
    }
}

#[derive(Clone, Debug)]
pub(in crate::jit) struct Local {
    /// A small local always holds its value widened to 32 bits: every store narrows it first.
    pub ty: Ty,
    pub role: Role,
    /// What the source calls it. Kept only when comments are on.
    pub name: Option<Name>,
    /// Whether a store through a pointer, or a call, may change it.
    pub address_taken: bool,
    /// Why it cannot have a register.
    pub in_memory: Option<InMemory>,
    /// Whether it must be zero on entry if something may read it first.
    pub starts_zero: bool,
    /// Whether it is set once, before all its uses.
    pub is_single_def: bool,
    /// For a field of a promoted argument: the register that brings it and nothing else.
    pub arrives_in: Option<Reg>,
    /// For a field of a promoted struct: the struct, and the offset in it.
    pub field_of: Option<(LocalId, u32)>,
    /// A struct that one call returns in registers, and whose fields are read at once. It has no home.
    pub is_in_result_registers: bool,
    /// For a struct argument that is used where its caller put it: the temporary with its address.
    pub reached_through: Option<LocalId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::jit) enum Role {
    This,
    /// Counted as `ldarg` does.
    Arg(u16),
    /// The hidden last argument of a vararg method.
    VarargCookie,
    Loc(u16),
    /// Holds why the compiler made it.
    Temp(&'static str),
}

impl Local {
    pub fn is_argument(&self) -> bool {
        matches!(self.role, Role::This | Role::Arg(_) | Role::VarargCookie)
    }
}

impl Graph<'_> {
    pub fn add_local(&mut self, ty: Ty, role: Role) -> LocalId {
        let (name, in_memory) = (None, None);
        self.locals.push(Local {
            ty,
            role,
            name,
            address_taken: false,
            in_memory,
            starts_zero: false,
            is_single_def: false,
            arrives_in: None,
            field_of: None,
            is_in_result_registers: false,
            reached_through: None,
        });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub fn temp(&mut self, ty: Ty, purpose: &'static str) -> LocalId {
        self.add_local(ty, Role::Temp(purpose))
    }

    pub fn single_def_temp(&mut self, ty: Ty, purpose: &'static str) -> LocalId {
        let temp = self.temp(ty, purpose);
        self[temp].is_single_def = !ty.is_aggregate();
        temp
    }

    pub fn local_ids(&self) -> impl Iterator<Item = LocalId> + use<> {
        (0..self.locals.len() as u32).map(LocalId)
    }

    /// Where the method finds its arguments and leaves its result.
    pub fn own_layout(&self, convention: &Convention) -> CallLayout {
        let arguments = self.locals.iter().filter(|local| local.is_argument());
        let arguments: SmallVec<[_; 8]> =
            arguments.map(|local| local.ty.for_convention(self.types)).collect();
        let has_this = self.types.signature(self.body.method).has_this;
        convention.lay_out(self.types, has_this, &arguments, self.body.result)
    }

    /// `this`, `arg1`, `loc0` or `tmp2`, as RyuJIT numbers them.
    pub fn role_name(&self, id: LocalId) -> String {
        let mut name = String::new();
        self.push_role(id, &mut name);
        name
    }

    fn push_role(&self, id: LocalId, name: &mut String) {
        let declared = self.body.args.len() + self.body.locals.len();
        let (kind, number) = match self[id].role {
            Role::This => return name.push_str("this"),
            Role::VarargCookie => return name.push_str("VarArgHandle"),
            Role::Arg(index) => ("arg", index.into()),
            Role::Loc(index) => ("loc", index.into()),
            Role::Temp(_) => ("tmp", id.index().saturating_sub(declared)),
        };
        name.extend([kind, itoa::Buffer::new().format(number)]);
    }

    /// `V01 sum`, or `V01 loc0` if the source gives it no name.
    pub fn local_name(&self, id: LocalId) -> Name {
        let mut text = id.number();
        text.push(' ');
        match &self[id].name {
            Some(name) => text.push_str(name),
            None => self.push_role(id, &mut text),
        }
        text.into()
    }

    /// `sum`, or else `loc0` as in readings. A temporary goes by its number: `V05`.
    pub fn short_name(&self, id: LocalId) -> Name {
        match (&self[id].name, self[id].role) {
            (Some(name), _) => name.clone(),
            (None, Role::Temp(_)) => id.number().into(),
            (None, _) => self.role_name(id).into(),
        }
    }
}
