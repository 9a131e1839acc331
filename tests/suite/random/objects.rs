//! IL that boxes, calls under `constrained.`, and goes through generic code and intrinsics.
//!
//! The importer treats these by what comes next, so whatever is made here may be followed directly
//! by any instruction that can take it.

use super::program::Program;
use super::types::{Kind, Place, Type};

const EQUALS: &str = "callvirt instance bool object::Equals(object)\n";
const MIX: &str = "callvirt instance int32 IMix::Mix(int32)\n";
const GET_TYPE: &str = "callvirt instance class [System.Runtime]System.Type object::GetType()\n";
const INTERLOCKED: &str = "[System.Threading]System.Threading.Interlocked";

const BASES: [&str; 4] =
    ["IMix", "[System.Runtime]System.ValueType", "[System.Runtime]System.Enum", "string"];

impl Program {
    /// An object that holds a value of the type, or at risk null.
    pub fn boxed(&mut self, ty: &Type, depth: u32) -> String {
        let nullable = format!("valuetype [System.Runtime]System.Nullable`1<{ty}>");
        if self.is_risky() && self.chance(30) {
            return format!("call !!0 Generic::Zero<{nullable}>()\nbox {nullable}\n");
        }
        let value = self.narrowed(ty, depth);
        if self.chance(15) {
            return format!("{value}newobj instance void {nullable}::.ctor(!0)\nbox {nullable}\n");
        }
        format!("{value}box {ty}\n")
    }

    /// The standard does not say that `box` drops the upper bits of a small value.
    fn narrowed(&mut self, ty: &Type, depth: u32) -> String {
        self.value(ty, depth) + ty.narrowing()
    }

    /// Another way to a value of the type, by generic code or through a box.
    pub fn roundabout(&mut self, ty: &Type, depth: u32) -> String {
        let choice = self.random.u8(..if ty.is_value() { 8 } else { 4 });
        match choice {
            0..4 => {
                let method = self.pick(&["Same", "Same", "Far", "Reboxed"]);
                format!("{}call !!0 Generic::{method}<{ty}>(!!0)\n", self.value(ty, depth))
            }
            4 => format!("call !!0 Generic::Zero<{ty}>()\n"),
            _ => self.value(&Type::Boxed(ty.clone().into()), depth) + &self.unboxing(ty),
        }
    }

    fn unboxing(&mut self, ty: &Type) -> String {
        let nullable = format!("valuetype [System.Runtime]System.Nullable`1<{ty}>");
        match self.random.u8(..7) {
            0 => format!("unbox {ty}\nldobj {ty}\n"),
            1 => format!("isinst {ty}\nunbox.any {ty}\n"),
            2 => format!("castclass {}\nunbox.any {ty}\n", BASES[1]),
            3 => format!("unbox.any {nullable}\nbox {nullable}\nunbox.any {ty}\n"),
            _ => format!("unbox.any {ty}\n"),
        }
    }

    /// An int32 that comes from a question about some value.
    pub fn question(&mut self, depth: u32) -> Option<String> {
        let place = self.place(depth, &Type::is_value)?;
        let ty = &place.ty;
        let answer = match self.random.u8(..14) {
            0..4 => {
                let object = self.value(&Type::Boxed(ty.clone().into()), depth);
                object + &self.object_consumer(ty, depth)
            }
            4..8 => self.constrained_call(&place, depth),
            8 => {
                let other = self.type_to_test_for(ty);
                format!("{}call int32 Generic::Is<{ty}, {other}>(!!0)\n", place.load())
            }
            9 => format!("call int32 Generic::AreOneType<{ty}, {}>()\n", self.type_to_test_for(ty)),
            10 | 11 => self.default_comparer(&place, depth),
            _ => {
                let flags = self.place(depth, &Type::is_enum)?;
                let wanted = match self.place(0, &|other| *other == flags.ty) {
                    Some(other) if self.chance(50) => other.load(),
                    _ => self.narrowed(&flags.ty, 0),
                };
                let class = BASES[2];
                format!(
                    "{}box {ty}\n{wanted}box {ty}\ncall instance bool {class}::HasFlag(class {class})\n",
                    flags.load(),
                    ty = flags.ty
                )
            }
        };
        Some(answer + &self.integer_consumer())
    }

    fn type_to_test_for(&mut self, own: &Type) -> String {
        match self.random.u8(..3) {
            0 => own.to_string(),
            1 => self.value_type().to_string(),
            _ => match self.pick(&BASES) {
                "string" => "string".into(),
                class => format!("class {class}"),
            },
        }
    }

    /// What to compare the place's value with: mostly itself, so that the answer can be yes.
    fn comparand(&mut self, place: &Place, depth: u32) -> String {
        match self.random.u8(..6) {
            0..3 if !place.prefix.contains(":\n") => format!("{}box {}\n", place.load(), place.ty),
            3 => "ldnull\n".into(),
            4 => {
                let other = self.value_type();
                self.boxed(&other, depth)
            }
            _ => self.boxed(&place.ty, depth),
        }
    }

    /// The method may be the type's own, or inherited and so in need of a box.
    fn constrained_call(&mut self, place: &Place, depth: u32) -> String {
        let ty = &place.ty;
        let address = place.address();
        match self.random.u8(..8) {
            0..3 if matches!(ty, Type::Struct(_)) => {
                let argument = self.number(Kind::Int, depth);
                if self.chance(50) {
                    return format!("{address}{argument}constrained. {ty}\n{MIX}");
                }
                format!("{address}{argument}call int32 Generic::Mix<{ty}>(!!0&, int32)\n")
            }
            3 => format!("{address}constrained. {ty}\n{GET_TYPE}{}", self.reference_consumer()),
            4 => {
                let other = self.comparand(place, depth);
                format!("{address}{other}call int32 Generic::AreEqual<{ty}>(!!0&, object)\n")
            }
            5 => {
                // A reference type as the constraint: the address is that of an object.
                let holder = self.local(Type::Boxed(ty.clone().into()));
                let object = holder.assign(&self.boxed(ty, depth)) + &holder.address();
                format!("{object}{}constrained. object\n{EQUALS}", self.boxed(ty, 0))
            }
            _ => format!("{address}{}constrained. {ty}\n{EQUALS}", self.comparand(place, depth)),
        }
    }

    fn default_comparer(&mut self, place: &Place, depth: u32) -> String {
        let ty = &place.ty;
        let can_order =
            matches!(ty, Type::Number(..)) && !ty.is_enum() && ty.narrowing().is_empty();
        let (class, method) = if can_order && self.chance(40) {
            ("Comparer", "int32 #::Compare")
        } else {
            ("EqualityComparer", "bool #::Equals")
        };
        let class = format!("class [System.Collections]System.Collections.Generic.{class}`1");
        let instance = format!("{class}<{ty}>");
        let second = match self.place(0, &|other| other == ty) {
            Some(other) if self.chance(50) => other.load(),
            _ => self.value(ty, depth),
        };
        format!(
            "call {class}<!0> {instance}::get_Default()\n{}{second}callvirt instance {}(!0, !0)\n",
            place.load(),
            method.replace('#', &instance)
        )
    }

    /// Takes a box of the type, or null, and leaves an int32.
    fn object_consumer(&mut self, ty: &Type, depth: u32) -> String {
        match self.random.u8(..10) {
            0..3 => format!("isinst {}\n{}", self.type_to_test_for(ty), self.reference_consumer()),
            3 if self.is_risky() => {
                format!("castclass {}\n{}", self.pick(&BASES), self.reference_consumer())
            }
            4 if self.is_risky() => format!("unbox.any {}\npop\nldc.i4.1\n", self.value_type()),
            5 if matches!(ty, Type::Struct(_)) => {
                format!("castclass IMix\n{}{MIX}", self.number(Kind::Int, depth))
            }
            6 => self.boxed(ty, depth) + EQUALS,
            _ => self.reference_consumer(),
        }
    }

    /// Takes any object or null, and leaves an int32.
    fn reference_consumer(&mut self) -> String {
        match self.random.u8(..8) {
            0..3 => self.decision(&["brtrue", "brfalse"]),
            3 => self.decision(&["ldnull\nbeq", "ldnull\nbne.un"]),
            4 => self.pick(&["ldnull\nceq\n", "ldnull\ncgt.un\n", "dup\nceq\n"]).into(),
            5 => "pop\nldc.i4.2\n".into(),
            _ => "call int32 Sum::Kind(object)\n".into(),
        }
    }

    /// Takes an int32 and leaves one.
    fn integer_consumer(&mut self) -> String {
        match self.random.u8(..8) {
            0..3 => self.decision(&["brtrue", "brfalse", "ldc.i4.0\nbeq", "ldc.i4.1\nbne.un"]),
            3 => {
                self.pick(&["ldc.i4.0\nceq\n", "dup\nadd\n", "box int32\nunbox.any int32\n"]).into()
            }
            _ => String::new(),
        }
    }

    fn decision(&mut self, branches: &[&str]) -> String {
        let branch = self.pick(branches);
        let taken = self.label();
        let end = self.label();
        format!("{branch} {taken}\nldc.i4.3\nbr {end}\n{taken}:\nldc.i4.0\n{end}:\n")
    }

    /// An interlocked or volatile access that gives an int32 or an int64.
    pub fn interlocked(&mut self, kind: Kind, depth: u32) -> Option<String> {
        let ty = Type::of(kind);
        let place = self.place(depth, &|other| *other == ty)?;
        let address = place.address();
        Some(match self.random.u8(..6) {
            0 | 1 => {
                let method = self.pick(&["Exchange", "Add"]);
                let value = self.number(kind, depth);
                format!("{address}{value}call {ty} {INTERLOCKED}::{method}({ty}&, {ty})\n")
            }
            2 | 3 => {
                let value = self.number(kind, depth);
                let is_repeatable = !place.prefix.contains(":\n") && self.chance(60);
                let expected = if is_repeatable { place.load() } else { self.number(kind, 0) };
                format!(
                    "{address}{value}{expected}call {ty} {INTERLOCKED}::CompareExchange({ty}&, {ty}, {ty})\n"
                )
            }
            4 => {
                let method = self.pick(&["Increment", "Decrement"]);
                format!("{address}call {ty} {INTERLOCKED}::{method}({ty}&)\n")
            }
            _ => format!(
                "{address}call {ty} [System.Threading]System.Threading.Volatile::Read({ty}&)\n\
                 call void {INTERLOCKED}::MemoryBarrier()\n"
            ),
        })
    }
}
