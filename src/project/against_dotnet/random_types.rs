//! Random classes and structs that .NET will load, as IL text.

use std::fmt::Write;

use fastrand::Rng;

const PRELUDE: &str = "
.assembly extern System.Runtime {} .assembly extern System.Runtime.Intrinsics {}
.assembly extern System.Numerics.Vectors {} .assembly Random {}
.class public sealed sequential Ordered`2<A, B> extends [System.Runtime]System.ValueType {
    .field public !A a  .field public uint8 between  .field public !B b }
.class public Holder`1<A> { .field public !A a  .field public int16 after }
";

/// With the most bytes that each may take.
const NUMBERS: [(&str, u32); 15] = [
    ("bool", 1),
    ("uint8", 1),
    ("int8", 1),
    ("char", 2),
    ("int16", 2),
    ("int32", 4),
    ("int64", 8),
    ("native int", 8),
    ("float32", 4),
    ("float32", 4),
    ("float32", 4),
    ("float64", 8),
    ("float64", 8),
    ("valuetype [System.Runtime]System.DayOfWeek", 4),
    ("valuetype [System.Runtime]System.Half", 2),
];
const FRAMEWORK_STRUCTS: [(&str, u32); 14] = [
    ("[System.Runtime]System.Int128", 16),
    ("[System.Runtime]System.UInt128", 16),
    ("[System.Runtime]System.Decimal", 16),
    ("[System.Runtime]System.Guid", 16),
    ("[System.Runtime]System.DateTime", 8),
    ("[System.Runtime]System.DateTimeOffset", 16),
    ("[System.Runtime]System.ValueTuple", 1),
    ("[System.Numerics.Vectors]System.Numerics.Vector2", 8),
    ("[System.Numerics.Vectors]System.Numerics.Vector3", 12),
    ("[System.Numerics.Vectors]System.Numerics.Vector`1<int32>", 64),
    ("[System.Runtime.Intrinsics]System.Runtime.Intrinsics.Vector64`1<float32>", 8),
    ("[System.Runtime.Intrinsics]System.Runtime.Intrinsics.Vector128`1<uint8>", 16),
    ("[System.Runtime.Intrinsics]System.Runtime.Intrinsics.Vector256`1<float64>", 32),
    ("[System.Runtime.Intrinsics]System.Runtime.Intrinsics.Vector512`1<int32>", 64),
];
const REFERENCES: [&str; 3] = ["object", "string", "int32[]"];
/// Keeps structs of structs from growing without bound.
const MAX_FIELD_BYTES: u32 = 2000;

#[derive(Clone)]
pub(super) struct FieldType {
    pub il: String,
    /// No less than its size. It is not worked out exactly, since that is what is being tested.
    bound: u32,
    has_references: bool,
}

impl FieldType {
    fn plain(il: impl Into<String>, bound: u32) -> FieldType {
        FieldType { il: il.into(), bound, has_references: false }
    }

    /// A struct of these.
    fn holding(il: String, parts: &[FieldType]) -> FieldType {
        let sum: u32 = parts.iter().map(|part| 2 * part.bound).sum();
        let has_references = parts.iter().any(|part| part.has_references);
        FieldType { il, bound: sum.next_power_of_two(), has_references }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Arrangement {
    Auto,
    Sequential,
    Explicit,
}

pub(super) struct RandomTypes {
    pub rng: Rng,
    /// The type `T{n}` is the nth.
    declarations: Vec<String>,
    structs: Vec<FieldType>,
    classes: Vec<(String, Arrangement)>,
}

impl RandomTypes {
    pub fn new(rng: Rng) -> RandomTypes {
        RandomTypes { rng, declarations: Vec::new(), structs: Vec::new(), classes: Vec::new() }
    }

    pub fn text(&self) -> String {
        PRELUDE.to_owned() + &self.declarations.concat()
    }

    /// Nothing, if the type is not one of these.
    pub fn declaration(&self, name: &str) -> &str {
        let index = name.strip_prefix('T').and_then(|number| number.parse::<usize>().ok());
        index.map_or("", |index| &self.declarations[index])
    }

    pub fn add_any(&mut self) {
        if self.one_in(3) {
            self.add_class();
        } else {
            self.add_struct(6);
        }
    }

    pub fn add_struct(&mut self, most_fields: usize) -> FieldType {
        let name = self.next_name();
        let mut arrangement = self.arrangement();
        let (body, parts) = match self.rng.u32(..10) {
            0 => {
                // A fixed buffer, as C# declares one.
                arrangement = Arrangement::Sequential;
                let element = self.number();
                let size = element.bound * self.rng.u32(1..=5);
                let body = format!(".size {size} .field public {} first", element.il);
                (body, vec![FieldType::plain("", size)])
            }
            1 if arrangement != Arrangement::Explicit => {
                let element = self.field_type();
                // With three of a small element .NET aligns an automatic struct to 3 or 6 bytes, and
                // then refuses whatever holds it.
                let lengths = if arrangement == Arrangement::Auto { [1, 2, 4] } else { [1, 3, 4] };
                let length = lengths[self.rng.usize(..3)];
                let body = format!(
                    ".custom instance void [System.Runtime]System.Runtime.CompilerServices.\
                    InlineArrayAttribute::.ctor(int32) = (01 00 0{length} 00 00 00 00 00) \
                    .field public {} first",
                    element.il
                );
                (body, vec![element; length])
            }
            _ => self.body(arrangement, most_fields),
        };
        self.declare(&name, arrangement, "sealed", "[System.Runtime]System.ValueType", &body);
        let ty = FieldType::holding(format!("valuetype {name}"), &parts);
        if ty.bound <= MAX_FIELD_BYTES {
            self.structs.push(ty.clone());
        }
        ty
    }

    fn add_class(&mut self) {
        let name = self.next_name();
        let mut arrangement = self.arrangement();
        let mut base = "[System.Runtime]System.Object".to_owned();
        if self.one_in(10) {
            base = format!("class Holder`1<{}>", self.field_type().il);
            arrangement = Arrangement::Auto;
        } else if !self.classes.is_empty() && !self.one_in(3) {
            let (class, of_base) = &self.classes[self.rng.usize(..self.classes.len())];
            base = class.clone();
            // .NET refuses a class that asks for a layout when its base class does not.
            if *of_base == Arrangement::Auto {
                arrangement = Arrangement::Auto;
            }
        }
        let (body, _) = self.body(arrangement, 6);
        self.declare(&name, arrangement, "", &base, &body);
        self.classes.push((name, arrangement));
    }

    /// The text of a type's fields and directives, and what takes room in it.
    fn body(&mut self, arrangement: Arrangement, most_fields: usize) -> (String, Vec<FieldType>) {
        let count = self.rng.usize(..=most_fields);
        let mut parts: Vec<_> = (0..count).map(|_| self.field_type()).collect();
        let has_references = parts.iter().any(|part| part.has_references);
        let mut body = String::new();
        let mut end = 0u32;
        for (index, part) in parts.iter().enumerate() {
            // References must be aligned, and nothing else may overlap them.
            let offset = match self.rng.u32(..4) {
                _ if has_references => end.next_multiple_of(8),
                0 => self.rng.u32(..=end.min(12)),
                1 => 4 * self.rng.u32(..3),
                2 => 0,
                _ => end,
            };
            end = end.max(offset + part.bound);
            let place = if arrangement == Arrangement::Explicit {
                format!("[{offset}]")
            } else {
                String::new()
            };
            write!(body, "\n    .field {place} public {} f{index}", part.il).unwrap();
        }
        parts.push(FieldType::plain("", 8));
        if self.one_in(4) {
            write!(body, " .pack {}", 1 << self.rng.u32(..8)).unwrap();
        }
        if self.one_in(4) {
            let size = self.rng.u32(1..=8) * [1, 2, 4][self.rng.usize(..3)];
            write!(body, " .size {size}").unwrap();
            parts.push(FieldType::plain("", size));
        }
        (body, parts)
    }

    pub fn number(&mut self) -> FieldType {
        let (il, size) = NUMBERS[self.rng.usize(..NUMBERS.len())];
        FieldType::plain(il, size)
    }

    pub fn field_type(&mut self) -> FieldType {
        match self.rng.u32(..20) {
            0 | 1 => {
                let il = REFERENCES[self.rng.usize(..REFERENCES.len())].into();
                FieldType { il, bound: 8, has_references: true }
            }
            2 | 3 => {
                let (name, size) = FRAMEWORK_STRUCTS[self.rng.usize(..FRAMEWORK_STRUCTS.len())];
                FieldType::plain(format!("valuetype {name}"), size)
            }
            4..=7 if !self.structs.is_empty() => {
                self.structs[self.rng.usize(..self.structs.len())].clone()
            }
            8 => {
                let generic =
                    ["Ordered`2", "[System.Runtime]System.ValueTuple`2"][self.rng.usize(..2)];
                let parts = [self.field_type(), self.field_type(), FieldType::plain("", 8)];
                let il = format!("valuetype {generic}<{}, {}>", parts[0].il, parts[1].il);
                FieldType::holding(il, &parts)
            }
            9 => {
                let value = self.number();
                let il = format!("valuetype [System.Runtime]System.Nullable`1<{}>", value.il);
                FieldType::holding(il, &[value])
            }
            _ => self.number(),
        }
    }

    fn declare(
        &mut self,
        name: &str,
        arrangement: Arrangement,
        flags: &str,
        base: &str,
        body: &str,
    ) {
        let arrangement = match arrangement {
            Arrangement::Auto => "auto",
            Arrangement::Sequential => "sequential",
            Arrangement::Explicit => "explicit",
        };
        let text =
            format!(".class public {arrangement} {flags} {name} extends {base} {{ {body} }}\n");
        self.declarations.push(text);
    }

    fn next_name(&self) -> String {
        format!("T{}", self.declarations.len())
    }

    fn arrangement(&mut self) -> Arrangement {
        use Arrangement::*;
        [Auto, Sequential, Sequential, Explicit][self.rng.usize(..4)]
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }
}
