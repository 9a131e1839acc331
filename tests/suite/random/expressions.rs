//! IL that leaves one value on the stack. `depth` limits how far it nests.

use super::program::{Method, Program};
use super::types::{KINDS, Kind, Place, Type, listed};

/// About how many statements one call of a method may run.
const MOST_COST: u32 = 3000;

const DIVISORS: [i64; 12] = [1, 2, 3, 5, 7, 8, 10, 16, 100, 641, 1 << 30, 1_000_000_007];

impl Program {
    /// Often at or beside a power of two, where encodings and checks change.
    fn integer(&mut self, bits: u32) -> i64 {
        let value = match self.random.u8(..10) {
            0..5 => self.random.i64(-2..10),
            5 => self.random.i64(-300..5000),
            6..9 => {
                let shifts = [7, 8, 15, 16, 31, 32, bits - 1, self.random.u32(..bits)];
                let power = 1i64 << self.pick(&shifts);
                power.wrapping_mul(self.pick(&[1, 1, -1])).wrapping_add(self.random.i64(-1..2))
            }
            _ => self.random.i64(..),
        };
        if bits == 32 { (value as i32).into() } else { value }
    }

    fn constant_of(kind: Kind, value: i64) -> String {
        match kind {
            Kind::Int => format!("ldc.i4 {}\n", value as i32),
            Kind::Long => format!("ldc.i8 {value}\n"),
            _ => format!("ldc.i8 {value}\nconv.{}\n", kind.suffix()),
        }
    }

    pub fn constant(&mut self, kind: Kind) -> String {
        let value = self.integer(if kind == Kind::Int { 32 } else { 64 });
        let float = match self.random.u8(..12) {
            0 => self.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 1e-310, 1e30]),
            1..6 => value as f64,
            _ => value as f64 / self.pick(&[2.0, 8.0, 10.0]),
        };
        match kind {
            Kind::Single => format!("ldc.r4 float32({:#x})\n", (float as f32).to_bits()),
            Kind::Double => format!("ldc.r8 float64({:#x})\n", float.to_bits()),
            _ => Self::constant_of(kind, value),
        }
    }

    pub fn is_risky(&mut self) -> bool {
        self.chance(self.body.risk)
    }

    /// Arrays have at least four elements, unless they were made at risk.
    fn index(&mut self, depth: u32) -> String {
        let counter = self.random.choice(&self.body.counters).map(Place::load);
        match (self.is_risky(), counter) {
            (true, Some(counter)) => format!("{counter}ldc.i4 {}\nadd\n", self.random.i8(-1..2)),
            (true, None) if self.chance(50) => format!("ldc.i4 {}\n", self.random.i8(-1..9)),
            (true, None) => {
                let limit =
                    self.pick(&["ldc.i4.7 and", "ldc.i4.5 rem", "ldc.i4.6 rem.un", "conv.i"]);
                format!("{}{limit}\n", self.number(Kind::Int, depth))
            }
            _ if depth == 0 || self.chance(40) => format!("ldc.i4 {}\n", self.random.u8(..4)),
            _ => self.number(Kind::Int, depth - 1) + "ldc.i4.3\nand\n",
        }
    }

    pub fn element(array: &Place, index: &str) -> Place {
        let Type::Array(ty) = &array.ty else { unreachable!("only an array has elements") };
        Place::new((**ty).clone(), array.load() + index, "elem", &ty.to_string())
    }

    /// A variable, or some part of what it holds or refers to.
    pub fn place(&mut self, depth: u32, accept: &dyn Fn(&Type) -> bool) -> Option<Place> {
        (0..6).find_map(|_| {
            let walked = self.random.choice(&self.body.walked).cloned().filter(|_| self.chance(35));
            let mut place = walked.or_else(|| self.random.choice(&self.body.variables).cloned())?;
            while !accept(&place.ty) {
                place = match &place.ty {
                    Type::Array(_) => Self::element(&place, &self.index(depth)),
                    Type::Boxed(ty) => Place::unboxed(ty, &place),
                    Type::Struct(record) | Type::Class(record) if !record.fields.is_empty() => {
                        let is_struct = matches!(place.ty, Type::Struct(_));
                        let owner = if is_struct { place.address() } else { place.load() };
                        Place::field(record, self.random.usize(..record.fields.len()), owner)
                    }
                    _ => return None,
                };
            }
            Some(place)
        })
    }

    /// A number is not narrowed to a small type: whatever takes it has to.
    pub fn value(&mut self, ty: &Type, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        let known = self.place(inner, &|other| other == ty).filter(|_| self.chance(70));
        let is_called = depth > 0 && !matches!(ty, Type::Number(..));
        if is_called && let Some(method) = self.callee(&|result| result == ty) {
            return self.call(&method, inner);
        }
        match (ty, known) {
            _ if depth > 0 && !matches!(ty, Type::ByRef(_)) && self.chance(8) => {
                self.roundabout(ty, inner)
            }
            (&Type::Number(_, kind), _) => self.number(kind, depth),
            (Type::ByRef(target), _) => match self.place(inner, &|other| other == &**target) {
                Some(place) => place.address(),
                None => self.local((**target).clone()).address(),
            },
            _ if depth > 0 && self.chance(10) => self.either(ty, inner),
            (_, Some(place)) => place.load(),
            (Type::Text, _) => self.pick(&["ldnull\n", "ldstr \"text\"\n"]).into(),
            (Type::Struct(record), _) => {
                let fields: String = record.fields.iter().map(|ty| self.value(ty, inner)).collect();
                fields + &record.construct(record.fields.len())
            }
            (Type::Boxed(ty), _) => self.boxed(ty, inner),
            _ if self.is_risky() && self.chance(30) => "ldnull\n".into(),
            (Type::Class(record), _) => record.construct(0),
            (Type::Array(element), _) => {
                let least = if self.is_risky() { 0 } else { 4 };
                format!("ldc.i4 {}\nnewarr {element}\n", self.random.u8(least..8))
            }
        }
    }

    pub fn callee(&mut self, accept: &dyn Fn(&Type) -> bool) -> Option<Method> {
        let method = self.random.choice(&self.methods)?;
        let cost = self.body.cost + method.cost * self.body.repeats;
        (accept(&method.result) && cost < MOST_COST).then(|| {
            self.body.cost = cost;
            method.clone()
        })
    }

    pub fn arguments(&mut self, method: &Method, depth: u32) -> String {
        let depth = if method.parameters.len() > 4 { 0 } else { depth };
        method.parameters.iter().map(|ty| self.value(ty, depth)).collect()
    }

    pub fn call(&mut self, method: &Method, depth: u32) -> String {
        let (arguments, Method { reference, result, .. }) = (self.arguments(method, depth), method);
        match self.chance(5) {
            true => {
                format!(
                    "{arguments}ldftn {reference}\ncalli {result}({})\n",
                    listed(&method.parameters)
                )
            }
            false => format!("{arguments}call {reference}\n"),
        }
    }

    /// Branches to the label, or falls through.
    pub fn branch(&mut self, label: &str, depth: u32) -> String {
        let kind = self.pick(&KINDS);
        let left = self.number(kind, depth);
        if !kind.is_float() && self.chance(25) {
            let mask = if self.chance(50) { self.constant(kind) + "and\n" } else { String::new() };
            return format!("{left}{mask}{} {label}\n", self.pick(&["brtrue", "brfalse"]));
        }
        let tests =
            ["beq", "bne.un", "blt", "ble", "bgt", "bge", "blt.un", "ble.un", "bgt.un", "bge.un"];
        format!("{left}{}{} {label}\n", self.number(kind, depth / 2), self.pick(&tests))
    }

    fn either(&mut self, ty: &Type, depth: u32) -> String {
        let (other, end) = (self.label(), self.label());
        let (test, first) = (self.branch(&other, depth), self.value(ty, depth));
        format!("{test}{first}br {end}\n{other}:\n{}{end}:\n", self.value(ty, depth))
    }

    /// From one kind to another, perhaps by way of a third type.
    fn conversion(&mut self, from: Kind, to: Kind) -> String {
        if to.is_float() {
            let unsigned = if !from.is_float() && self.chance(30) { "conv.r.un\n" } else { "" };
            return format!("{unsigned}conv.{}\n", to.suffix());
        }
        let name = self.pick(match to {
            Kind::Int => &["i1", "u1", "i2", "u2", "i4", "u4", "i4", "u4"],
            Kind::Long => &["i8", "u8"],
            _ => &["i", "u"],
        });
        match self.is_risky() {
            true => format!("conv.ovf.{name}{}\n", self.pick(&["", ".un"])),
            false => format!("conv.{name}\n"),
        }
    }

    fn converted(&mut self, (code, ty): (String, &Type), to: Kind) -> String {
        match *ty {
            Type::Number(_, from) if from != to => code + &self.conversion(from, to),
            _ => code,
        }
    }

    fn leaf(&mut self, kind: Kind, depth: u32) -> String {
        let exact = self.chance(70);
        let place = match self.random.u8(..12) {
            0..3 => None,
            3 => self.random.choice(&self.body.counters).cloned(),
            4 => self.place(0, &|ty| matches!(ty, Type::Array(_))),
            _ => {
                self.place(depth, &|ty| matches!(*ty, Type::Number(_, it) if !exact || it == kind))
            }
        };
        match place {
            Some(array @ Place { ty: Type::Array(_), .. }) => {
                self.converted((array.load() + "ldlen\nconv.i4\n", &Type::of(Kind::Int)), kind)
            }
            Some(place) => self.converted((place.load(), &place.ty), kind),
            None => self.constant(kind),
        }
    }

    pub fn number(&mut self, kind: Kind, depth: u32) -> String {
        let seen = self.random.choice(&self.body.seen).filter(|seen| seen.0 == kind).cloned();
        let code = match (depth, seen) {
            (0, _) => return self.leaf(kind, 0),
            (_, Some((_, code))) if self.chance(35) => return code,
            _ => self.operation(kind, depth - 1).unwrap_or_else(|| self.leaf(kind, 0)),
        };
        // A label can stand in only one place, and a call has been paid for only once.
        if !code.contains(":\n") && !code.contains("::M") && code.len() < 300 {
            self.body.seen.push((kind, code.clone()));
        }
        code
    }

    /// `None` if the method has nothing that the chosen operation needs.
    fn operation(&mut self, kind: Kind, depth: u32) -> Option<String> {
        let (other, is_number) = (self.pick(&KINDS), |ty: &Type| matches!(ty, Type::Number(..)));
        Some(match self.random.u8(..28) {
            0..4 => self.leaf(kind, depth),
            4..7 => self.number(other, depth) + &self.conversion(other, kind),
            7 => self.either(&Type::of(kind), depth),
            8..11 => {
                let method = self.callee(&is_number)?;
                let call = self.call(&method, depth);
                self.converted((call, &method.result), kind)
            }
            11 if kind == Kind::Int => {
                let test = self.pick(&["ceq\n", "clt\n", "cgt\n", "clt.un\n", "cgt.un\n"]);
                self.number(other, depth) + &self.number(other, depth) + test
            }
            12 => self.number(kind, depth) + &self.unary(kind),
            // An assignment in the middle of an expression, to what is already on the stack.
            13 => {
                let place = self.place(0, &is_number)?;
                let code = place.load() + &place.assign(&self.value(&place.ty, depth));
                self.converted((code, &place.ty), kind)
            }
            14 => {
                let place = self.place(0, &|ty| matches!(ty, Type::Struct(_)))?;
                self.field_of_value(&place.ty, kind, depth)
            }
            15..18 => {
                let answer = self.question(depth)?;
                self.converted((answer, &Type::of(Kind::Int)), kind)
            }
            18 if matches!(kind, Kind::Int | Kind::Long) => self.interlocked(kind, depth)?,
            _ => self.number(kind, depth) + &self.binary(kind, depth),
        })
    }

    fn field_of_value(&mut self, ty: &Type, kind: Kind, depth: u32) -> String {
        let (mut code, mut ty) = (self.value(ty, depth), ty);
        while let Type::Struct(record) = ty {
            if record.fields.is_empty() {
                return code + "pop\n" + &self.constant(kind);
            }
            let index = self.random.usize(..record.fields.len());
            (code, ty) = (Place::field(record, index, code).load(), &record.fields[index]);
        }
        match ty {
            Type::Text => self.converted((code + "ldnull\nceq\n", &Type::of(Kind::Int)), kind),
            _ => self.converted((code, ty), kind),
        }
    }

    fn unary(&mut self, kind: Kind) -> String {
        let name = kind.name();
        let math = |method| format!("call {name} [System.Runtime]System.Math::{method}({name})\n");
        match (self.random.u8(..6), kind) {
            (0, _) => format!("box {name}\nunbox.any {name}\n"),
            (1, _) => format!("dup\n{}\n", self.pick(&["add", "sub", "mul"])),
            (2, Kind::Double) => math("Sqrt"),
            (3, Kind::Single | Kind::Double) => math("Abs"),
            (4, Kind::Single | Kind::Double) if self.is_risky() => "ckfinite\n".into(),
            (2 | 3, Kind::Int | Kind::Long | Kind::Native) => "not\n".into(),
            _ => "neg\n".into(),
        }
    }

    /// The second operand and the operator.
    pub fn binary(&mut self, kind: Kind, depth: u32) -> String {
        let depth = self.random.u32(..=depth);
        if kind.is_float() {
            let operators = ["add\n", "sub\n", "mul\n", "div\n", "add\n", "mul\n", "rem\n"];
            return self.number(kind, depth) + self.pick(&operators);
        }
        let (operand, operators): (_, &[_]) = match self.random.u8(..12) {
            0 | 1 => (self.shift_count(kind, depth), &["shl", "shr", "shr.un"]),
            2..5 => (self.divisor(kind, depth), &["div", "rem", "div.un", "rem.un"]),
            5..8 if self.is_risky() => (
                self.number(kind, depth),
                &["add.ovf", "sub.ovf", "mul.ovf", "add.ovf.un", "sub.ovf.un", "mul.ovf.un"],
            ),
            _ => (self.number(kind, depth), &["add", "add", "sub", "mul", "and", "or", "xor"]),
        };
        format!("{operand}{}\n", self.pick(operators))
    }

    /// The standard leaves a count beyond the width unspecified.
    fn shift_count(&mut self, kind: Kind, depth: u32) -> String {
        let most = if kind == Kind::Int { 31 } else { 63 };
        match self.chance(60) {
            true => format!("ldc.i4 {}\n", self.random.u8(..=most)),
            false => format!("{}ldc.i4 {most}\nand\n", self.number(Kind::Int, depth)),
        }
    }

    fn divisor(&mut self, kind: Kind, depth: u32) -> String {
        let sign = self.pick(&[1, 1, 1, -1]);
        match self.random.u8(..4) {
            _ if self.is_risky() => self.number(kind, depth),
            0 => self.number(kind, depth) + &Self::constant_of(kind, 1) + "or\n",
            1 => Self::constant_of(kind, self.integer(64) | self.pick(&[1, 2, 1 << 31])),
            _ => Self::constant_of(kind, sign * self.pick(&DIVISORS)),
        }
    }
}
