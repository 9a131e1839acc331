//! A random program's declarations, and the file that runs many programs.
//!
//! A program always ends and has one meaning. Each method calls only earlier ones, loops are
//! counted, and what it computes and what it throws are all mixed into one checksum.

use std::ops::Range;

use fastrand::Rng;

use super::types::{Kind, Place, Record, Type, listed};

const PRELUDE: &str = include_str!("prelude.il");

const THREAD_STATIC: &str =
    ".custom instance void [System.Runtime]System.ThreadStaticAttribute::.ctor() = (01 00 00 00)\n";

const PADDING: [u32; 6] = [208, 464, 1000, 4200, 9000, 40_000];

/// Whether a struct may be copied onto one that it overlaps in part. jitview's engines read all of
/// the source first, but what .NET leaves depends on the instructions that RyuJIT picks.
#[derive(Clone, Copy, PartialEq)]
pub enum Copies {
    MayOverlap,
    Disjoint,
}

/// IL text that prints a line for each seed: the seed, and its program's checksum.
pub fn batch(seeds: Range<u64>, copies: Copies) -> String {
    let programs: String = seeds.clone().map(|seed| Program::text(seed, copies)).collect();
    let run =
        |seed| format!("call void P{seed}::Run() ldstr \"{seed} \" call void Sum::Print(string)\n");
    let calls: String = seeds.map(run).collect();
    let block = |size| {
        format!(
            ".class sealed sequential Bytes{size} extends [System.Runtime]System.ValueType {{ .pack 8 .size {size} }}\n"
        )
    };
    let blocks = PADDING.map(block).concat();
    format!("{PRELUDE}{blocks}{programs}.method static void Main() {{ .entrypoint\n{calls}ret }}\n")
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
    pub copies: Copies,
    pub name: String,
    pub structs: Vec<Type>,
    pub class: Option<Type>,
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
    fn text(seed: u64, copies: Copies) -> String {
        let mut program = Program {
            random: Rng::with_seed(seed),
            copies,
            name: format!("P{seed}"),
            structs: Vec::new(),
            class: None,
            statics: Vec::new(),
            methods: Vec::new(),
            body: Body::default(),
        };
        let mut types: String =
            (0..program.random.usize(1..5)).map(|_| program.structure()).collect();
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

    pub fn value_type(&mut self) -> Type {
        match self.random.u8(..3) {
            0 if !self.structs.is_empty() => self.random.choice(&self.structs).unwrap().clone(),
            _ => Type::any_number(&mut self.random),
        }
    }

    fn variable_type(&mut self) -> Type {
        match self.random.u8(..12) {
            0 | 1 => Type::Array(self.value_type().into()),
            2 => self.class.clone().unwrap(),
            3 => Type::Boxed(self.value_type().into()),
            _ => self.value_type(),
        }
    }

    fn field(&mut self) -> String {
        let (ty, name) = (self.variable_type(), format!("s{}", self.statics.len()));
        let operand = format!("{ty} {}::{name}", self.name);
        self.statics.push(Place::new(ty.clone(), String::new(), "sfld", &operand));
        let attribute = if self.chance(15) { THREAD_STATIC } else { "" };
        format!(".field static {ty} {name}\n{attribute}")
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
        let local = self.local(Type::Struct(Record::plain(name, Vec::new())));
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
