//! What the parser makes of a file. Names are not yet tokens; method bodies are already bytes,
//! with holes for their tokens.

use std::borrow::Cow;
use std::ops::Range;

use super::source::{Fault, Pos};
use super::source_map::MethodSource;
use crate::metadata::{CallingConvention, Primitive};

pub(super) type Name<'a> = Cow<'a, str>;

/// An index into [`Module::classes`].
pub(super) type ClassIndex = usize;
/// `<Module>`, the class of global fields and methods.
pub(super) const GLOBAL_CLASS: ClassIndex = 0;

#[derive(Default)]
pub(super) struct Module<'a> {
    pub name: Option<Name<'a>>,
    pub assembly: Option<Assembly<'a>>,
    pub references: Vec<Assembly<'a>>,
    /// A class comes after the one that encloses it.
    pub classes: Vec<Class<'a>>,
    pub forwarders: Vec<Forwarder<'a>>,
    pub attributes: Vec<Attribute<'a>>,
    pub data: Vec<u8>,
    pub data_labels: Vec<(Name<'a>, u32)>,
}

#[derive(Default)]
pub(super) struct Assembly<'a> {
    pub name: Name<'a>,
    /// What `[...]` calls it, if not by its name.
    pub alias: Option<Name<'a>>,
    pub version: [u16; 4],
    pub key: Vec<u8>,
    /// Whether `key` is a whole public key rather than its token.
    pub has_full_key: bool,
    pub attributes: Vec<Attribute<'a>>,
}

pub(super) struct Forwarder<'a> {
    pub name: Name<'a>,
    pub assembly: Name<'a>,
}

#[derive(Default)]
pub(super) struct Class<'a> {
    /// The outermost class with its namespace, then each nested name.
    pub path: Path<'a>,
    pub enclosing: Option<ClassIndex>,
    pub flags: u32,
    pub generics: Vec<GenericParam<'a>>,
    pub extends: Option<Type<'a>>,
    pub implements: Vec<Attributed<'a, Type<'a>>>,
    pub pack: Option<u16>,
    pub size: Option<u32>,
    pub fields: Vec<Field<'a>>,
    pub methods: Vec<Method<'a>>,
    pub properties: Vec<Association<'a, Signature<'a>>>,
    pub events: Vec<Association<'a, Option<Type<'a>>>>,
    /// The method that is implemented, then its body.
    pub overrides: Vec<(MethodRef<'a>, MethodRef<'a>)>,
    pub attributes: Vec<Attribute<'a>>,
}

pub(super) struct Attributed<'a, T> {
    pub item: T,
    pub attributes: Vec<Attribute<'a>>,
}

#[derive(Default)]
pub(super) struct GenericParam<'a> {
    pub name: Name<'a>,
    pub flags: u16,
    pub constraints: Vec<Type<'a>>,
    pub attributes: Vec<Attribute<'a>>,
}

pub(super) struct Field<'a> {
    pub at: Pos,
    pub name: Name<'a>,
    pub flags: u16,
    pub ty: Type<'a>,
    pub offset: Option<u32>,
    pub data_label: Option<(Name<'a>, Pos)>,
    pub extras: Extras<'a>,
}

/// What both a field and a parameter may carry.
#[derive(Clone, Default)]
pub(super) struct Extras<'a> {
    pub marshal: Option<Vec<u8>>,
    pub constant: Option<Constant>,
    pub attributes: Vec<Attribute<'a>>,
}

#[derive(Clone)]
pub(super) struct Constant {
    pub element_type: u8,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Default)]
pub(super) struct Param<'a> {
    pub name: Name<'a>,
    pub flags: u16,
    pub extras: Extras<'a>,
}

pub(super) struct Method<'a> {
    pub name: Name<'a>,
    pub flags: u16,
    pub impl_flags: u16,
    pub generics: Vec<GenericParam<'a>>,
    pub signature: Signature<'a>,
    /// The result, then each parameter.
    pub params: Vec<Param<'a>>,
    pub pinvoke: Option<PInvoke<'a>>,
    pub overrides: Vec<MethodRef<'a>>,
    pub attributes: Vec<Attribute<'a>>,
    pub entry_point: Option<Pos>,
    pub body: Body<'a>,
    pub source: MethodSource,
}

pub(super) struct PInvoke<'a> {
    pub library: Name<'a>,
    pub entry_point: Option<Name<'a>>,
    pub flags: u16,
}

#[derive(Default)]
pub(super) struct Body<'a> {
    /// The opening brace.
    pub start: Pos,
    pub code: Vec<u8>,
    /// Each token that is missing from `code`, with its offset.
    pub holes: Vec<(usize, Pos, Operand<'a>)>,
    pub max_stack: Option<u16>,
    pub init_locals: bool,
    pub locals: Vec<Type<'a>>,
    pub clauses: Vec<Clause<'a, u32>>,
    pub faults: Vec<Fault>,
}

/// An exception clause whose boundaries are each a `Place`.
pub(super) struct Clause<'a, Place> {
    pub handling: Handling<'a, Place>,
    pub protected: Range<Place>,
    pub handler: Range<Place>,
}

pub(super) enum Handling<'a, Place> {
    Catch(Type<'a>),
    Filter(Place),
    Finally,
    Fault,
}

#[derive(Clone)]
pub(super) enum Operand<'a> {
    Type(Type<'a>),
    Method(Box<MethodRef<'a>>),
    Field(Box<FieldRef<'a>>),
    Signature(Box<Signature<'a>>),
    String(Vec<u16>),
}

/// A property or an event.
pub(super) struct Association<'a, T> {
    pub name: Name<'a>,
    pub flags: u16,
    pub ty: T,
    /// The kind of each accessor as a `MethodSemantics` flag.
    pub accessors: Vec<(u16, MethodRef<'a>)>,
    pub attributes: Vec<Attribute<'a>>,
}

#[derive(Clone)]
pub(super) struct Attribute<'a> {
    pub constructor: MethodRef<'a>,
    pub value: Vec<u8>,
}

#[derive(Clone)]
pub(super) struct MethodRef<'a> {
    /// `None` for a global method.
    pub owner: Option<Type<'a>>,
    pub name: Name<'a>,
    pub signature: Signature<'a>,
    pub type_arguments: Vec<Type<'a>>,
}

#[derive(Clone)]
pub(super) struct FieldRef<'a> {
    pub owner: Option<Type<'a>>,
    pub name: Name<'a>,
    pub ty: Type<'a>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Convention {
    pub has_this: bool,
    pub explicit_this: bool,
    pub kind: CallingConvention,
}

#[derive(Clone)]
pub(super) struct Signature<'a> {
    pub convention: Convention,
    pub generic_arity: u32,
    pub result: Type<'a>,
    pub params: Vec<Type<'a>>,
    pub sentinel: Option<usize>,
}

pub(super) type Path<'a> = Vec<Name<'a>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scope<'a> {
    Unstated,
    Assembly(Name<'a>),
    Module(Name<'a>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct ClassName<'a> {
    pub scope: Scope<'a>,
    pub path: Path<'a>,
}

#[derive(Clone)]
pub(super) enum Type<'a> {
    Primitive(Primitive),
    /// `is_value_type` is `None` where the text says neither `class` nor `valuetype`.
    Named {
        name: ClassName<'a>,
        is_value_type: Option<bool>,
        arguments: Vec<Type<'a>>,
    },
    Derived(Box<Type<'a>>, Suffix<'a>),
    FunctionPointer(Box<Signature<'a>>),
    /// `!0`, or with `of_method` `!!0`.
    NumberedParam {
        of_method: bool,
        index: u32,
    },
    NamedParam {
        of_method: bool,
        name: Name<'a>,
        at: Pos,
    },
}

#[derive(Clone)]
pub(super) enum Suffix<'a> {
    Vector,
    Array { rank: u32, sizes: Vec<u32>, lower_bounds: Vec<i32> },
    Pointer,
    ByRef,
    Pinned,
    Modifier { required: bool, modifier: Box<Type<'a>> },
}

impl<'a> Type<'a> {
    pub fn unscoped(path: Path<'a>) -> Self {
        let name = ClassName { scope: Scope::Unstated, path };
        Type::Named { name, is_value_type: None, arguments: Vec::new() }
    }

    /// A type that is not nested, such as `System.Object`.
    pub fn top_level(full_name: impl Into<Name<'a>>) -> Self {
        Self::unscoped(vec![full_name.into()])
    }

    pub fn depth(&self) -> usize {
        let deepest = |types: &[Type]| types.iter().map(Type::depth).max().unwrap_or(0);
        1 + match self {
            Type::Named { arguments, .. } => deepest(arguments),
            Type::Derived(inner, Suffix::Modifier { modifier, .. }) => {
                inner.depth().max(modifier.depth())
            }
            Type::Derived(inner, _) => inner.depth(),
            Type::FunctionPointer(signature) => {
                deepest(&signature.params).max(signature.result.depth())
            }
            _ => 0,
        }
    }
}

impl Class<'_> {
    pub fn is_value_type(&self) -> bool {
        let Some(Type::Named { name: base, .. }) = &self.extends else { return false };
        base.path[..] == ["System.Enum"]
            || base.path[..] == ["System.ValueType"] && self.path[..] != ["System.Enum"]
    }
}
