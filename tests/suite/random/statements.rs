//! IL that begins and ends with an empty stack. `depth` limits how far it nests.

use super::program::Program;
use super::types::{Kind, Place, Type};

const EXCEPTIONS: [&str; 5] = [
    "[System.Runtime]System.Exception",
    "[System.Runtime]System.ArithmeticException",
    "[System.Runtime]System.OverflowException",
    "[System.Runtime]System.IndexOutOfRangeException",
    "[System.Runtime]System.NullReferenceException",
];

/// No loop takes more turns, since no array is longer.
const MOST_TURNS: u32 = 8;

impl Program {
    /// Adds all that a place holds to the checksum.
    pub fn observe(&mut self, place: &Place) -> String {
        match &place.ty {
            Type::Number(_, kind) if kind.is_float() => {
                place.load() + "conv.r8\ncall void Sum::Add(float64)\n"
            }
            Type::Number(..) => place.load() + "conv.i8\ncall void Sum::Add(int64)\n",
            Type::Struct(record) | Type::Class(record) => {
                let owner =
                    if matches!(place.ty, Type::Class(_)) { place.load() } else { place.address() };
                let fields = 0..record.fields.len();
                fields
                    .map(|index| self.observe(&Place::field(record, index, owner.clone())))
                    .collect()
            }
            Type::Boxed(ty) => self.observe(&Place::unboxed(ty, place)),
            Type::Array(_) => {
                let index = format!("ldc.i4 {}\n", self.random.u8(..4));
                self.observe(&Self::element(place, &index))
            }
            _ => place.load() + "ldnull\nceq\nconv.i8\ncall void Sum::Add(int64)\n",
        }
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.random.usize(1..4)).map(|_| self.statement(depth - 1)).collect()
    }

    pub fn statement(&mut self, depth: u32) -> String {
        self.body.cost += self.body.repeats;
        match self.random.u8(..27) {
            0..3 if depth > 0 => {
                let (other, end) = (self.label(), self.label());
                let (test, first) = (self.branch(&other, 1), self.block(depth));
                let second = if self.chance(50) { self.block(depth) } else { String::new() };
                format!("{test}{first}br {end}\n{other}:\n{second}{end}:\n")
            }
            3..7 if depth > 0 && self.body.counters.len() < 2 => self.counted_loop(depth),
            7 if depth > 1 => self.switch(depth),
            8..12 if depth > 0 && self.body.has_handlers => self.protected(depth),
            12 => self.early_exit(),
            13 => self.place(0, &|_| true).map(|it| self.observe(&it)).unwrap_or_default(),
            14 => self.callee(&|_| true).map(|it| self.call(&it, 1) + "pop\n").unwrap_or_default(),
            15 => self
                .question(1)
                .map(|it| it + "conv.i8\ncall void Sum::Add(int64)\n")
                .unwrap_or_default(),
            16 | 17 => self.copy().unwrap_or_default(),
            _ => self.assignment(),
        }
    }

    /// Between two places of one struct type, often inside one variable, where they may overlap.
    fn copy(&mut self) -> Option<String> {
        let outer = self.place(0, &|ty| matches!(ty, Type::Struct(_)))?;
        let Type::Struct(record) = &outer.ty else { return None };
        let mut part = || {
            let index = self.random.choice(0..record.fields.len())?;
            Some(Place::field(record, index, outer.address()))
        };
        let (to, from) = match (part(), part()) {
            (Some(to), Some(from)) if to.ty == from.ty => (to, from),
            _ => (self.place(0, &|ty| *ty == outer.ty)?, outer.clone()),
        };
        Some(match self.random.u8(..4) {
            0 => format!(
                "{}{}call void Generic::Swap<{}>(!!0&, !!0&)\n",
                to.address(),
                from.address(),
                to.ty
            ),
            _ => to.assign(&from.load()),
        })
    }

    fn assignment(&mut self) -> String {
        let whole = self.chance(25);
        let Some(place) = self.place(1, &|ty| whole || matches!(ty, Type::Number(..))) else {
            return String::new();
        };
        let (ty, depth) = (&place.ty, self.random.u32(..4));
        match (ty, self.random.u8(..8)) {
            (Type::Struct(_), 0) => format!("{}initobj {ty}\n", place.address()),
            (&Type::Number(_, kind), 0) => {
                let target = Place::behind(ty, "dup\n".into());
                place.address() + &target.load() + &self.binary(kind, depth) + &target.store
            }
            (&Type::Number(_, kind), 1..3) if !place.prefix.contains(":\n") => {
                place.assign(&(place.load() + &self.binary(kind, depth)))
            }
            _ => place.assign(&self.value(ty, depth)),
        }
    }

    /// The method's result, and `ret`.
    pub fn exit(&mut self, ty: &Type) -> String {
        let is_safe = |ty: &Type| !matches!(ty, Type::ByRef(_));
        match self.callee(&|result| result == ty) {
            Some(method) if method.parameters.iter().all(is_safe) => {
                let prefix = self.pick(&["", "tail. "]);
                format!("{}{prefix}call {}\nret\n", self.arguments(&method, 1), method.reference)
            }
            _ => self.value(ty, 2) + "ret\n",
        }
    }

    /// A conditional `break`, `continue`, `return` or `throw`.
    fn early_exit(&mut self) -> String {
        if let Some(exit) = self.random.choice(&self.body.exits).cloned() {
            return self.branch(&exit, 1);
        }
        let exit = match self.body.result.clone() {
            Some(ty) => self.exit(&ty),
            None => format!("newobj instance void {}::.ctor()\nthrow\n", self.pick(&EXCEPTIONS)),
        };
        let stay = self.label();
        format!("{}{exit}{stay}:\n", self.branch(&stay, 1))
    }

    /// Mostly the shapes whose bounds checks can go, and some that only look like them.
    fn counted_loop(&mut self, depth: u32) -> String {
        let array = self.place(0, &|ty| matches!(ty, Type::Array(_))).filter(|_| self.chance(70));
        let limit = match &array {
            Some(array) => array.load() + "ldlen\nconv.i4\n",
            None => format!("ldc.i4 {}\n", self.random.u8(..5)),
        };
        let is_off = self.chance(self.body.risk);
        let (start, step, bound, test) = match self.chance(80) {
            true => {
                let (first, test) = match is_off {
                    true => self.pick(&[(-1, "blt"), (0, "ble")]),
                    false => self.pick(&[(0, "blt"), (0, "blt"), (1, "blt"), (0, "blt.un")]),
                };
                (format!("ldc.i4 {first}\n"), self.pick(&[1, 1, 1, 2]), limit, test)
            }
            false if is_off => (limit, -1, "ldc.i4.0\n".into(), "bgt"),
            false => (limit + "ldc.i4.1\nsub\n", -1, "ldc.i4.0\n".into(), "bge"),
        };
        let counter = self.local(Type::of(Kind::Int));
        let advance = counter.assign(&format!("{}ldc.i4 {step}\nadd\n", counter.load()));
        let [top, next, check, end] = [(); 4].map(|()| self.label());
        let outer = (self.body.walked.clone(), self.body.exits.clone(), self.body.repeats);
        self.body.walked.extend(array.map(|array| Self::element(&array, &counter.load())));
        self.body.exits.extend([next.clone(), end.clone()]);
        self.body.counters.push(counter.clone());
        self.body.repeats *= MOST_TURNS;
        let mut body = self.block(depth);
        if self.chance(self.body.risk) {
            body += &(advance.clone() + &self.assignment());
        }
        self.body.counters.pop();
        (self.body.walked, self.body.exits, self.body.repeats) = outer;
        let entry = if self.chance(90) { format!("br {check}\n") } else { String::new() };
        format!(
            "{}{entry}{top}:\n{body}{next}:\n{advance}{check}:\n{}{bound}{test} {top}\n{end}:\n",
            counter.assign(&start),
            counter.load()
        )
    }

    fn switch(&mut self, depth: u32) -> String {
        let (cases, end): (Vec<_>, _) =
            ((0..self.random.usize(1..5)).map(|_| self.label()).collect(), self.label());
        let value =
            self.number(Kind::Int, 1) + self.pick(&["", "ldc.i4.3\nand\n", "ldc.i4.5\nrem\n"]);
        let mut code = format!("{value}switch ({})\n", cases.join(", "));
        for case in cases {
            let leave = if self.chance(80) { format!("br {end}\n") } else { String::new() };
            code += &format!("{leave}{case}:\n{}", self.statement(depth - 2));
        }
        format!("{code}{end}:\n")
    }

    fn protected(&mut self, depth: u32) -> String {
        let (exits, result) = (std::mem::take(&mut self.body.exits), self.body.result.take());
        let (risk, end) = (std::mem::replace(&mut self.body.risk, 35), self.label());
        let attempt = self.block(depth);
        self.body.risk = risk;
        let handler = self.statement(depth - 1);
        let finish = if self.chance(10) { "rethrow".into() } else { format!("leave {end}") };
        let catch = format!("{{\ncall void Sum::Add(object)\n{handler}{finish} }}");
        let handler = match self.random.u8(..8) {
            0 | 1 => format!("finally {{\n{handler}endfinally }}"),
            2 => format!("fault {{\n{handler}endfinally }}"),
            3 => {
                let verdict = self.number(Kind::Int, 2);
                format!("filter {{\npop\n{verdict}ldc.i4.1\nand\nendfilter }} {catch}")
            }
            4 => format!("catch {} {catch}", self.pick(&EXCEPTIONS)),
            _ => format!("catch {} {catch}", EXCEPTIONS[0]),
        };
        (self.body.exits, self.body.result) = (exits, result);
        // A branch may enter a try block only at its first instruction, so that is not a label's.
        format!("nop\n.try {{\nnop\n{attempt}leave {end} }} {handler}\n{end}:\n")
    }
}
