//! A random program's structs and classes.

use super::program::{Copies, Program};
use super::types::{Kind, Place, Record, Type, listed};

const INTEGERS: [Type; 4] = [
    Type::Number("int8", Kind::Int),
    Type::Number("uint16", Kind::Int),
    Type::Number("int32", Kind::Int),
    Type::Number("int64", Kind::Long),
];

impl Program {
    /// Gives the declarations that it needs.
    pub fn structure(&mut self) -> String {
        let count = self.random.usize(1..6);
        match self.random.u8(..16) {
            0 | 1 => {
                let fields = (0..count).map(|_| self.pick(&INTEGERS[..3])).collect();
                let offsets: Vec<_> = (0..count).map(|_| 4 * self.random.usize(..2)).collect();
                self.declare(fields, &offsets)
            }
            2 | 3 => {
                let float = Type::of(self.pick(&[Kind::Single, Kind::Double]));
                self.declare(vec![float; count], &[])
            }
            4 | 5 => self.declare(Vec::new(), &[]),
            6 | 7 => self.overlapping_rows(count + 1),
            8 | 9 => {
                let arguments = vec![self.field_type(), self.field_type()];
                self.structs.push(Type::Struct(Record::generic("Pair", arguments)));
                String::new()
            }
            _ => {
                let fields = (0..count).map(|_| self.field_type()).collect();
                self.declare(fields, &[])
            }
        }
    }

    fn field_type(&mut self) -> Type {
        match self.random.u8(..12) {
            0 => Type::Text,
            1..3 if !self.structs.is_empty() => self.random.choice(&self.structs).unwrap().clone(),
            _ => self.value_type(),
        }
    }

    /// A union of structs that overlap in part. They have no padding, which a copy need not keep.
    fn overlapping_rows(&mut self, length: usize) -> String {
        let power = self.random.usize(..INTEGERS.len());
        let mut text = String::new();
        let mut rows = Vec::new();
        for index in 0..self.random.usize(2..4) {
            // Rows of different types are never copied to one another.
            if index == 0 || self.copies == Copies::Disjoint {
                text += &self.declare(vec![INTEGERS[power].clone(); length], &[]);
            }
            rows.extend(self.structs.last().cloned());
        }
        let mut offsets = vec![0];
        offsets.extend(rows[1..].iter().map(|_| self.random.usize(1..length) << power));
        text + &self.declare(rows, &offsets)
    }

    /// A struct, whose layout is explicit if there are offsets.
    fn declare(&mut self, fields: Vec<Type>, offsets: &[usize]) -> String {
        let record = Record::plain(format!("{}S{}", self.name, self.structs.len()), fields);
        let mut members = String::new();
        let mut stores = String::new();
        for (index, ty) in record.fields.iter().enumerate() {
            let offset = offsets.get(index).map_or(String::new(), |offset| format!("[{offset}]"));
            members += &format!(".field {offset} public {ty} f{index}\n");
            let field = Place::field(&record, index, "ldarg.0\n".into());
            stores += &field.assign(&format!("ldarg {}\n", index + 1));
        }
        if record.fields.is_empty() && self.chance(50) {
            members += ".pack 0 .size 1\n";
        }
        if self.chance(30) {
            members += ".method public virtual instance bool Equals(object) {\n\
                ldarg.1 ldnull cgt.un ret }\n";
        }
        let text = format!(
            ".class {} sealed {} extends [System.Runtime]System.ValueType implements IMix {{\n{members}\
             .method public specialname rtspecialname instance void .ctor({}) {{\n{stores}ret }}\n\
             .method public virtual final newslot instance int32 Mix(int32) {{\n{}ret }} }}\n",
            if offsets.is_empty() { "sequential" } else { "explicit" },
            record.name,
            listed(&record.fields),
            mix(&record),
        );
        self.structs.push(Type::Struct(record));
        text
    }

    pub fn class(&mut self) -> String {
        if self.chance(25) {
            let arguments = vec![self.value_type(), self.value_type()];
            self.class = Some(Type::Class(Record::generic("Cell", arguments)));
            return String::new();
        }
        let fields: Vec<_> = (0..self.random.usize(1..5)).map(|_| self.value_type()).collect();
        let members: String = (0..)
            .zip(&fields)
            .map(|(index, ty)| format!(".field public {ty} f{index}\n"))
            .collect();
        let name = format!("{}C", self.name);
        self.class = Some(Type::Class(Record::plain(name.clone(), fields)));
        format!(
            ".class {name} extends [System.Runtime]System.Object {{\n{members}\
             .method public specialname rtspecialname instance void .ctor() {{\n\
             ldarg.0 call instance void object::.ctor() ret }} }}\n"
        )
    }
}

/// Adds the argument to a field, which shows whether the call was on the struct or on a copy.
fn mix(record: &Record) -> String {
    let integer = record.fields.iter().position(|ty| matches!(ty, Type::Number(_, Kind::Int)));
    let Some(index) = integer else { return "ldarg.1\nneg\n".into() };
    let field = Place::field(record, index, "ldarg.0\n".into());
    field.assign(&(field.load() + "ldarg.1\nadd\n")) + &field.load()
}
