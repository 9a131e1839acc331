//! The types of a random program, and the places that hold them.

/// A type of the evaluation stack.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Int,
    Long,
    Native,
    Single,
    Double,
}

/// Weighted toward what programs mostly use.
pub const KINDS: [Kind; 8] = [
    Kind::Int,
    Kind::Int,
    Kind::Int,
    Kind::Long,
    Kind::Long,
    Kind::Native,
    Kind::Single,
    Kind::Double,
];

impl Kind {
    pub fn is_float(self) -> bool {
        matches!(self, Kind::Single | Kind::Double)
    }

    pub fn name(self) -> &'static str {
        ["int32", "int64", "native int", "float32", "float64"][self as usize]
    }

    /// What ends the name of the conversion to it.
    pub fn suffix(self) -> &'static str {
        ["i4", "i8", "i", "r4", "r8"][self as usize]
    }
}

const SMALL_AND_UNSIGNED: [(&str, Kind); 7] = [
    ("int8", Kind::Int),
    ("uint8", Kind::Int),
    ("int16", Kind::Int),
    ("uint16", Kind::Int),
    ("uint32", Kind::Int),
    ("uint64", Kind::Long),
    ("native uint", Kind::Native),
];

/// The prelude declares them. On the stack an enum is just a number.
const ENUMS: [(&str, Kind); 4] = [
    ("valuetype Tiny", Kind::Int),
    ("valuetype Short", Kind::Int),
    ("valuetype Usual", Kind::Int),
    ("valuetype Wide", Kind::Long),
];

#[derive(Clone, PartialEq)]
pub enum Type {
    Number(&'static str, Kind),
    /// Only ever compared with null. It gives a struct something for the collector to see.
    Text,
    Struct(Record),
    Class(Record),
    Array(Box<Type>),
    ByRef(Box<Type>),
    /// An `object` that holds a value of this type, or null.
    Boxed(Box<Type>),
}

#[derive(Clone, PartialEq)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Type>,
    /// Whether it is an instance whose type arguments are its fields' types.
    is_generic: bool,
}

impl Record {
    pub fn plain(name: String, fields: Vec<Type>) -> Record {
        Record { name, fields, is_generic: false }
    }

    /// An instance of one of the prelude's types.
    pub fn generic(name: &str, fields: Vec<Type>) -> Record {
        let name = format!("{name}`{}<{}>", fields.len(), listed(&fields));
        Record { name, fields, is_generic: true }
    }

    /// A field's type as it was declared, which is how a reference must spell it.
    fn declared(&self, index: usize) -> String {
        if self.is_generic { format!("!{index}") } else { self.fields[index].to_string() }
    }

    /// What goes before `::` in a reference to a member.
    fn owner(&self) -> String {
        match &self.name {
            name if !self.is_generic => name.clone(),
            name if name.starts_with("Cell") => format!("class {name}"),
            name => format!("valuetype {name}"),
        }
    }

    /// `newobj` of the constructor that takes the first so many fields.
    pub fn construct(&self, count: usize) -> String {
        let parameters: Vec<_> = (0..count).map(|index| self.declared(index)).collect();
        format!("newobj instance void {}::.ctor({})\n", self.owner(), parameters.join(", "))
    }
}

impl Type {
    pub fn of(kind: Kind) -> Type {
        Type::Number(kind.name(), kind)
    }

    pub fn any_number(random: &mut fastrand::Rng) -> Type {
        let (name, kind) = match random.u8(..12) {
            0..3 => random.choice(SMALL_AND_UNSIGNED).unwrap(),
            3..5 => random.choice(ENUMS).unwrap(),
            _ => return Type::of(random.choice(KINDS).unwrap()),
        };
        Type::Number(name, kind)
    }

    pub fn is_value(&self) -> bool {
        matches!(self, Type::Number(..) | Type::Struct(_))
    }

    pub fn is_enum(&self) -> bool {
        matches!(*self, Type::Number(name, kind) if ENUMS.contains(&(name, kind)))
    }

    /// The IL that brings an int32 into its range, if it is smaller than one.
    pub fn narrowing(&self) -> &'static str {
        match self {
            Type::Number("int8", _) => "conv.i1\n",
            Type::Number("uint8" | "valuetype Tiny", _) => "conv.u1\n",
            Type::Number("int16" | "valuetype Short", _) => "conv.i2\n",
            Type::Number("uint16", _) => "conv.u2\n",
            _ => "",
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Type::Number(name, _) => write!(out, "{name}"),
            Type::Text => write!(out, "string"),
            Type::Struct(record) => write!(out, "valuetype {}", record.name),
            Type::Class(record) => write!(out, "class {}", record.name),
            Type::Array(element) => write!(out, "{element}[]"),
            Type::ByRef(target) => write!(out, "{target}&"),
            Type::Boxed(_) => write!(out, "object"),
        }
    }
}

pub fn listed(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

/// Somewhere that holds a value. Each way of using it is IL that follows `prefix`.
#[derive(Clone)]
pub struct Place {
    pub ty: Type,
    pub prefix: String,
    load: String,
    /// Follows the value too.
    pub store: String,
    address: String,
}

impl Place {
    /// `family` is what follows `ld` and `st` in the instructions' names.
    pub fn new(ty: Type, prefix: String, family: &str, operand: &str) -> Place {
        Place {
            ty,
            prefix,
            load: format!("ld{family} {operand}\n"),
            store: format!("st{family} {operand}\n"),
            address: if family == "obj" {
                String::new()
            } else {
                format!("ld{family}a {operand}\n")
            },
        }
    }

    /// `owner` is the IL for the object or the address.
    pub fn field(record: &Record, index: usize, owner: String) -> Place {
        let operand = format!("{} {}::f{index}", record.declared(index), record.owner());
        Place::new(record.fields[index].clone(), owner, "fld", &operand)
    }

    /// The value inside a box.
    pub fn unboxed(ty: &Type, object: &Place) -> Place {
        Place::behind(ty, format!("{}unbox {ty}\n", object.load()))
    }

    pub fn behind(ty: &Type, pointer: String) -> Place {
        Place::new(ty.clone(), pointer, "obj", &ty.to_string())
    }

    pub fn load(&self) -> String {
        format!("{}{}", self.prefix, self.load)
    }

    pub fn address(&self) -> String {
        format!("{}{}", self.prefix, self.address)
    }

    pub fn assign(&self, value: &str) -> String {
        format!("{}{value}{}", self.prefix, self.store)
    }
}
