//! A random program's declarations, and the file that runs many programs.
//!
//! A program always ends and has one meaning. Each method calls only earlier ones, loops are
//! counted, and what it computes and what it throws are all mixed into one checksum.

use std::ops::Range;

use fastrand::Rng;

use super::types::{Kind, Place, Record, Type, listed};

/// NaNs differ between processors, so all count as one.
const CHECKSUM: &str = "
.assembly extern System.Runtime {} .assembly extern System.Console {} .assembly random {}
.class Sum extends [System.Runtime]System.Object {
  .field public static int64 value
  .method public static void Add(int64) noinlining {
    ldsfld int64 Sum::value ldc.i4.s 29 shr.un ldsfld int64 Sum::value ldarg.0 xor
    ldc.i8 0x5851F42D4C957F2D mul add ldc.i8 1 add stsfld int64 Sum::value ret
  }
  .method public static void Add(float64) noinlining {
    ldarg.0 ldarg.0 beq.s number ldc.r8 0.25 starg.s 0
    number: ldarga.s 0 ldind.i8 call void Sum::Add(int64) ret
  }
  .method public static void Add(object) noinlining {
    ldarg.0 callvirt instance class [System.Runtime]System.Type object::GetType()
    callvirt instance string object::ToString() callvirt instance int32 string::get_Length()
    conv.i8 call void Sum::Add(int64) ret
  }
  .method public static void Print(string) noinlining {
    ldarg.0 call void [System.Console]System.Console::Write(string)
    ldsfld int64 Sum::value call void [System.Console]System.Console::WriteLine(int64)
    ldc.i8 0 stsfld int64 Sum::value ret
  }
}
";

const PADDING: [u32; 6] = [208, 464, 1000, 4200, 9000, 40_000];

/// IL text that prints a line for each seed: the seed, and its program's checksum.
pub fn batch(seeds: Range<u64>) -> String {
    let programs: String = seeds.clone().map(Program::text).collect();
    let run =
        |seed| format!("call void P{seed}::Run() ldstr \"{seed} \" call void Sum::Print(string)\n");
    let calls: String = seeds.map(run).collect();
    let block = |size| {
        format!(
            ".class sealed sequential Bytes{size} extends [System.Runtime]System.ValueType {{ .pack 8 .size {size} }}\n"
        )
    };
    let blocks = PADDING.map(block).concat();
    format!(
        "{CHECKSUM}{blocks}{programs}.method static void Main() {{ .entrypoint\n{calls}ret }}\n"
    )
}

#[derive(Clone)]
pub struct Method {
    /// As a call's operand.
    pub reference: String,
    pub parameters: Vec<Type>,
    pub result: Type,
    /// About how many statements a call runs.
    pub cost: u32,
}

pub struct Program {
    pub random: Rng,
    name: String,
    structs: Vec<Type>,
    class: Option<Type>,
    statics: Vec<Place>,
    pub methods: Vec<Method>,
    pub body: Body,
}

/// The method being written.
#[derive(Default)]
pub struct Body {
    pub locals: Vec<Type>,
    /// What it may read and write: its arguments, most of its locals, and the statics.
    pub variables: Vec<Place>,
    /// The counters of the loops around this point, which only the loops write.
    pub counters: Vec<Place>,
    /// The arrays that those loops go through.
    pub walked: Vec<Place>,
    /// The labels that a branch may reach from here without leaving a protected region.
    pub exits: Vec<String>,
    /// `None` inside a protected region or a handler, where `ret` is not allowed.
    pub result: Option<Type>,
    /// Earlier expressions, to give the optimiser something to share or to hoist.
    pub seen: Vec<(Kind, String)>,
    pub has_handlers: bool,
    /// The chance, in percent, that an operation which can throw is left free to.
    pub risk: u8,
    /// How often this point may run in one call.
    pub repeats: u32,
    pub cost: u32,
    labels: u32,
}

impl Program {
    fn text(seed: u64) -> String {
        let mut program = Program {
            random: Rng::with_seed(seed),
            name: format!("P{seed}"),
            structs: Vec::new(),
            class: None,
            statics: Vec::new(),
            methods: Vec::new(),
            body: Body::default(),
        };
        let mut types: String =
            (0..program.random.usize(1..4)).map(|_| program.structure()).collect();
        types += &program.class();
        let mut members: String =
            (0..program.random.usize(1..5)).map(|_| program.field()).collect();
        for _ in 0..program.random.usize(2..7) {
            members += &program.method();
        }
        members += &program.run();
        format!("{types}.class P{seed} extends [System.Runtime]System.Object {{\n{members}}}\n")
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn label(&mut self) -> String {
        self.body.labels += 1;
        format!("L{}", self.body.labels)
    }

    pub fn local(&mut self, ty: Type) -> Place {
        self.body.locals.push(ty.clone());
        Place::new(ty, String::new(), "loc", &(self.body.locals.len() - 1).to_string())
    }

    fn value_type(&mut self) -> Type {
        match self.random.u8(..4) {
            0 if !self.structs.is_empty() => self.random.choice(&self.structs).unwrap().clone(),
            _ => Type::any_number(&mut self.random),
        }
    }

    fn variable_type(&mut self) -> Type {
        match self.random.u8(..12) {
            0 | 1 => Type::Array(self.value_type().into()),
            2 => self.class.clone().unwrap(),
            _ => self.value_type(),
        }
    }

    /// Plain, all of one float type, or a union of integers.
    fn structure(&mut self) -> String {
        let (style, float) = (self.random.u8(..8), self.pick(&[Kind::Single, Kind::Double]));
        let is_union = style == 0;
        let field = |this: &mut Self| match style {
            0 => Type::Number(this.pick(&["int8", "uint16", "int32", "uint32"]), Kind::Int),
            1 => Type::of(float),
            _ if this.chance(8) => Type::Text,
            _ => this.value_type(),
        };
        let fields: Vec<_> = (0..self.random.usize(1..6)).map(|_| field(self)).collect();
        let record = Record { name: format!("{}S{}", self.name, self.structs.len()), fields };
        let (mut members, mut stores) = (String::new(), String::new());
        for (index, ty) in record.fields.iter().enumerate() {
            let offset =
                if is_union { format!("[{}]", 4 * self.random.u8(..2)) } else { String::new() };
            members += &format!(".field {offset} public {ty} f{index}\n");
            let field = Place::field(&record, index, "ldarg.0\n".into());
            stores += &field.assign(&format!("ldarg {}\n", index + 1));
        }
        let text = format!(
            ".class {} sealed {} extends [System.Runtime]System.ValueType {{\n{members}\
             .method public specialname rtspecialname instance void .ctor({}) {{\n{stores}ret }} }}\n",
            if is_union { "explicit" } else { "sequential" },
            record.name,
            listed(&record.fields),
        );
        self.structs.push(Type::Struct(record));
        text
    }

    fn class(&mut self) -> String {
        let fields: Vec<_> = (0..self.random.usize(1..5)).map(|_| self.value_type()).collect();
        let members: String = (0..)
            .zip(&fields)
            .map(|(index, ty)| format!(".field public {ty} f{index}\n"))
            .collect();
        let name = format!("{}C", self.name);
        self.class = Some(Type::Class(Record { name: name.clone(), fields }));
        format!(
            ".class {name} extends [System.Runtime]System.Object {{\n{members}\
             .method public specialname rtspecialname instance void .ctor() {{\n\
             ldarg.0 call instance void object::.ctor() ret }} }}\n"
        )
    }

    fn field(&mut self) -> String {
        let (ty, name) = (self.variable_type(), format!("s{}", self.statics.len()));
        let operand = format!("{ty} {}::{name}", self.name);
        self.statics.push(Place::new(ty.clone(), String::new(), "sfld", &operand));
        format!(".field static {ty} {name}\n")
    }

    fn begin_body(&mut self, parameters: &[Type]) {
        let argument = |(index, ty): (u32, &Type)| match ty {
            Type::ByRef(target) => Place::behind(target, format!("ldarg {index}\n")),
            _ => Place::new(ty.clone(), String::new(), "arg", &index.to_string()),
        };
        let variables = (0..).zip(parameters).map(argument).chain(self.statics.clone()).collect();
        self.body = Body { variables, repeats: 1, ..Body::default() };
    }

    fn end_body(&self, heading: &str, code: &str) -> String {
        let locals = match listed(&self.body.locals) {
            none if none.is_empty() => none,
            locals => format!(".locals init ({locals})"),
        };
        format!(".method public static {heading} {{ .maxstack 200 {locals}\n{code}}}\n")
    }

    /// The first methods are small, so that later ones have something to inline.
    fn method(&mut self) -> String {
        let is_small = self.chance(if self.methods.len() < 2 { 85 } else { 15 });
        let count = if self.chance(15) { self.random.usize(8..24) } else { self.random.usize(..5) };
        let parameter = |this: &mut Self| match this.chance(10) {
            true => Type::ByRef(this.value_type().into()),
            false => this.variable_type(),
        };
        let parameters: Vec<_> = (0..count).map(|_| parameter(self)).collect();
        let result = match self.random.choice(&self.methods) {
            Some(earlier) if self.random.u8(..3) == 0 => earlier.result.clone(),
            _ => self.value_type(),
        };
        self.begin_body(&parameters);
        self.body.result = Some(result.clone());
        self.body.risk = self.pick(&[0, 0, 3, 10, 25]);
        self.body.has_handlers = !is_small && self.chance(35);
        let code =
            if is_small { self.small_body() } else { self.large_body() } + &self.exit(&result);
        let name = format!("M{}({})", self.methods.len(), listed(&parameters));
        let inlining =
            self.pick(&["", "", "aggressiveinlining", "aggressiveinlining", "noinlining"]);
        let reference = format!("{result} {}::{name}", self.name);
        let text = self.end_body(&format!("{result} {name} {inlining}"), &code);
        self.methods.push(Method { reference, parameters, result, cost: self.body.cost + 1 });
        text
    }

    fn small_body(&mut self) -> String {
        let locals = if self.chance(30) { self.new_variable() } else { String::new() };
        locals + &if self.chance(50) { self.statement(1) } else { String::new() }
    }

    fn new_variable(&mut self) -> String {
        let ty = self.variable_type();
        let stays_zero = matches!(ty, Type::Number(..) | Type::Struct(_)) && self.chance(25);
        let local = self.local(ty.clone());
        let code = if stays_zero { String::new() } else { local.assign(&self.value(&ty, 1)) };
        // Twice, so that locals are chosen more often than statics.
        self.body.variables.extend([local.clone(), local]);
        code
    }

    fn large_body(&mut self) -> String {
        let most = if self.chance(10) { 32 } else { 7 };
        let mut code: String =
            (0..self.random.usize(2..most)).map(|_| self.new_variable()).collect();
        if self.chance(8) {
            let (pointer, ty) =
                (self.local(Type::of(Kind::Native)), Type::any_number(&mut self.random));
            code += &pointer.assign(&format!("ldc.i4 {}\nlocalloc\n", self.random.u8(8..)));
            self.body.variables.push(Place::behind(&ty, pointer.load()));
        }
        if self.chance(10) {
            code += &self.padding();
        }
        code.extend((0..self.random.usize(2..8)).map(|_| self.statement(3)));
        let mut variables = self.body.variables.clone();
        variables.dedup_by_key(|variable| variable.load());
        variables.retain(|_| self.chance(60));
        code + &variables.iter().map(|variable| self.observe(variable)).collect::<String>()
    }

    /// A local that puts the others beyond the reach of short offsets, and the frame past a page.
    fn padding(&mut self) -> String {
        let name = format!("Bytes{}", self.pick(&PADDING));
        let local = self.local(Type::Struct(Record { name, fields: Vec::new() }));
        let variable = Place::behind(&Type::of(Kind::Long), local.address() + "ldc.i4 200\nadd\n");
        self.body.variables.push(variable.clone());
        self.observe(&variable)
    }

    /// Calls each method a few times. An exception ends only that call.
    fn run(&mut self) -> String {
        self.begin_body(&[]);
        let (statics, methods) = (self.statics.clone(), std::mem::take(&mut self.methods));
        self.body.variables.clear();
        let mut code: String = statics.iter().map(|it| it.assign(&self.value(&it.ty, 0))).collect();
        self.body.variables = statics.clone();
        for method in methods.iter().chain(&methods[1..]) {
            let (result, end) = (self.local(method.result.clone()), self.label());
            let call = result.assign(&self.call(method, 0)) + &self.observe(&result);
            code += &format!(
                ".try {{\n{call}leave {end} }} catch object {{\n\
                 call void Sum::Add(object) leave {end} }}\n{end}:\n"
            );
        }
        let (end, all) =
            (self.label(), statics.iter().map(|it| self.observe(it)).collect::<String>());
        code += &format!(
            ".try {{\n{all}leave {end} }} catch object {{ pop leave {end} }}\n{end}: ret\n"
        );
        self.end_body("void Run() noinlining", &code)
    }
}
