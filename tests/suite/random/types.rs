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

#[derive(Clone, PartialEq)]
pub enum Type {
    Number(&'static str, Kind),
    /// Only ever compared with null. It gives a struct something for the collector to see.
    Text,
    Struct(Record),
    Class(Record),
    Array(Box<Type>),
    ByRef(Box<Type>),
}

#[derive(Clone, PartialEq)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Type>,
}

impl Type {
    pub fn of(kind: Kind) -> Type {
        Type::Number(kind.name(), kind)
    }

    pub fn any_number(random: &mut fastrand::Rng) -> Type {
        let (name, kind) = random.choice(SMALL_AND_UNSIGNED).unwrap();
        match random.u8(..3) {
            0 => Type::Number(name, kind),
            _ => Type::of(random.choice(KINDS).unwrap()),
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
        let ty = &record.fields[index];
        Place::new(ty.clone(), owner, "fld", &format!("{ty} {}::f{index}", record.name))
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
