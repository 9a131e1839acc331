//! Expressions in a method's own terms: what readings and findings are made of.

use super::comment::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    /// What it holds before the instruction.
    Register(&'static str),
    /// A place in the frame that has no name.
    Slot {
        base: &'static str,
        offset: i64,
    },
    Variable(Name),
    /// A static field or a constant of an enum, with its class.
    Static(Name),

    Integer(i128),
    /// A mask, an address, or another number that reads best in hexadecimal.
    Bits(u64),
    Float {
        value: f64,
        is_single: bool,
    },
    Char(u16),
    Bool(bool),
    Text(Name),
    Null,
    /// A struct or a vector that is all zeros.
    Default,
    /// A vector's lanes, from the lowest.
    Lanes(Vec<Term>),
    /// The same value in every lane.
    EveryLane(Box<Term>),
    /// A struct that travels in several registers.
    Tuple(Vec<Term>),

    Member(Box<Term>, Name),
    Element(Box<Term>, Vec<Term>),
    /// What a pointer points at.
    Pointee(Box<Term>),
    AddressOf(Box<Term>),
    /// Memory at an address, where no type says what is there.
    Memory(Box<Term>),
    /// So many bytes of a struct or an array, from an offset.
    Bytes {
        of: Box<Term>,
        offset: u32,
        count: u32,
    },
    /// As it was when it was read. A store or a call since then may have changed it.
    Old(Box<Term>),

    Unary(Unary, Box<Term>),
    Binary(Binary, Box<[Term; 2]>),
    Select(Box<[Term; 3]>),
    Cast(Name, Box<Term>),
    /// `value as T`
    As(Box<Term>, Name),
    /// Whether an object's class is exactly this one.
    IsExactly {
        object: Box<Term>,
        class: Box<Term>,
        is_negated: bool,
    },
    /// Whether an index is within the bounds of an array, a span, a string or a length.
    IsWithin {
        index: Box<Term>,
        bounds: Box<Term>,
        is_negated: bool,
    },
    Overflows {
        operation: Box<Term>,
        is_negated: bool,
    },
    /// A new object, a box, or with a length an array. The type may be unknown.
    New {
        ty: Option<Name>,
        length: Option<Box<Term>>,
        is_box: bool,
    },
    /// The arguments are `None` where they are unknown or too long.
    Call {
        receiver: Option<Box<Term>>,
        name: Name,
        arguments: Option<Vec<Term>>,
    },
    /// A call through a function pointer.
    CallThrough(Box<Term>),
    Runtime(Runtime),
    /// Something of the runtime's that belongs to a value.
    Of(Belonging, Box<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Negate,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    AndAlso,
    OrElse,
}

/// What the source has no name for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Runtime {
    ReturnBuffer,
    /// What the return buffer points at.
    Result,
    Exception,
    GenericContext,
    Dictionaries,
    Dictionary,
    DictionaryEntry(Option<u32>),
    /// These have the name of their type, method or field, if that is known.
    MethodTable(Option<Name>),
    TypeObject(Name),
    MethodDesc(Name),
    FieldDesc(Name),
    EntryPoint(Option<Name>),
    Cell(Option<Name>),
    DispatchCell(Option<Name>),
    DispatchStub,
    InitFlag(Option<Name>),
    /// What a helper finds a class's statics by.
    StaticsOwner,
    Statics,
    /// Whether a static constructor has run; or with `false`, whether it has not.
    IsInitialised(bool),
    /// A struct in the frame that has no name.
    Temporary,
    ThreadStatics,
    /// What the system keeps for each thread, where the runtime has its statics.
    ThreadStorage,
    StackPointer,
    FramePointer,
    StringLiteral,
    GuessedClass,
    GuessedMethod,
    ProfileCounter,
    PatchpointCounter,
    Thread,
    /// The InlinedCallFrame.
    CallFrame,
    /// The frame that the InlinedCallFrame was linked in front of.
    NextFrame,
    TrapFlag,
    GsCookie,
    StoredGsCookie,
    PspSym,
    /// What a callee-saved register held on entry.
    Callers(&'static str),
    /// What any other register held on entry.
    OnEntry(&'static str),
    ReturnAddress,
    JumpTable,
    /// An address that is filled in when the code is loaded.
    Relocation,
    /// The address of a group.
    Label(Name),
    /// How many turns the innermost loop has made.
    Turn,
    /// What a loop counts down.
    TurnsLeft,
    /// The outcome of a comparison that is not modelled.
    Flags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Belonging {
    MethodTable,
    VtableChunk,
    /// The code that a virtual call will go to.
    Override,
    /// Of an array that nothing but the code's shape shows to be one.
    Length,
    /// A box's value.
    Contents,
}

impl Term {
    pub fn binary(op: Binary, left: Term, right: Term) -> Term {
        Term::Binary(op, Box::new([left, right]))
    }

    pub fn member(self, name: impl Into<Name>) -> Term {
        Term::Member(Box::new(self), name.into())
    }

    pub fn function(name: &str, arguments: Vec<Term>) -> Term {
        Term::Call { receiver: None, name: name.into(), arguments: Some(arguments) }
    }

    pub fn address(self) -> Term {
        match self {
            Term::Pointee(pointer) | Term::Memory(pointer) => *pointer,
            place => Term::AddressOf(Box::new(place)),
        }
    }

    pub fn pointee(self) -> Term {
        match self {
            Term::AddressOf(place) => *place,
            Term::Runtime(Runtime::ReturnBuffer) => Term::Runtime(Runtime::Result),
            pointer => Term::Pointee(Box::new(pointer)),
        }
    }

    /// Calls `visit` with each term directly inside it.
    pub fn for_each_part<'a>(&'a self, mut visit: impl FnMut(&'a Term)) {
        match self {
            Term::EveryLane(one)
            | Term::Member(one, _)
            | Term::Pointee(one)
            | Term::AddressOf(one)
            | Term::Memory(one)
            | Term::Bytes { of: one, .. }
            | Term::Old(one)
            | Term::CallThrough(one)
            | Term::Unary(_, one)
            | Term::Cast(_, one)
            | Term::As(one, _)
            | Term::Overflows { operation: one, .. }
            | Term::New { length: Some(one), .. }
            | Term::Of(_, one) => visit(one),
            Term::IsExactly { object: first, class: second, .. }
            | Term::IsWithin { index: first, bounds: second, .. } => {
                visit(first);
                visit(second);
            }
            Term::Lanes(all) | Term::Tuple(all) => all.iter().for_each(visit),
            Term::Binary(_, both) => both.iter().for_each(visit),
            Term::Select(all) => all.iter().for_each(visit),
            Term::Element(of, indices) => [&**of].into_iter().chain(indices).for_each(visit),
            Term::Call { receiver, arguments, .. } => {
                receiver.as_deref().into_iter().chain(arguments.iter().flatten()).for_each(visit);
            }
            _ => {}
        }
    }

    /// How many terms in it, itself included, are of a sort.
    pub fn count(&self, is_counted: &impl Fn(&Term) -> bool) -> usize {
        let mut count = usize::from(is_counted(self));
        self.for_each_part(|part| count += part.count(is_counted));
        count
    }

    /// How often it falls back on a register, or on a slot that is reached from one.
    pub fn registers(&self) -> usize {
        self.count(&|it| matches!(it, Term::Register(_) | Term::Slot { .. }))
    }

    /// If it is the length of an array, a span, a string or a list: that.
    pub fn measured(&self) -> Option<&Term> {
        match self {
            Term::Member(of, name) if matches!(&**name, "Length" | "Count") => Some(of),
            Term::Of(Belonging::Length, of) => Some(of),
            _ => None,
        }
    }
}
