//! Has an installed .NET compile methods, and gathers what it says about them.
//!
//! None of the user's code runs. Methods are prepared and never called, static constructors are
//! left unrun, module initializers are disarmed in the copies that the driver loads, and no native
//! library is opened.

mod process;
mod protocol;
mod trace;

use std::sync::Arc;

pub(crate) use process::KeepWarm;
#[cfg(any(test, fuzzing))]
pub(crate) use trace::compilations;
pub(super) use trace::{Compilation, Inlining};

use self::process::{Output, Precompiled, Settings};
use self::protocol::{Command, Script};
use super::parse::{self, Method};
use crate::dotnet::{CORE_LIBRARY_FILE, Installation};
use crate::il::{Body, Handle, Op};
use crate::listing::{Opt, Target};
use crate::metadata::{Image, Token};
use crate::types::{Def, TypeId, TypeKind, Types};

/// Each method gets its own copy of the assemblies. One driver holds this many bytes of them.
const BATCH_BYTES: usize = 256 << 20;
const MAX_BATCH: usize = 400;

/// One method to compile, in terms that the driver understands.
pub(crate) struct Job {
    token: Token,
    name: Arc<str>,
    full_name: Arc<str>,
    of_type: Vec<String>,
    of_method: Vec<String>,
    /// What its code may hold the address of, with the driver's name for each type.
    literals: Vec<Def>,
    types: Vec<(TypeId, String)>,
}

/// What an address in the code stands for.
#[derive(Clone, Copy)]
pub(super) enum Constant {
    Literal(Def),
    Type(TypeId),
}

/// What RyuJIT made of a [`Job`].
pub(crate) struct Compiled {
    pub(super) method: Method,
    pub(super) events: Compilation,
    pub(super) constants: Vec<(u64, Constant)>,
    /// The version of the runtime.
    pub(super) runtime: String,
}

impl Job {
    /// `body` must be valid: bad IL can crash the runtime.
    pub fn new(types: &Types, body: &Body) -> Result<Job, String> {
        let method = types.method(body.method);
        let own = method
            .def()
            .filter(|def| def.module == Types::MAIN && types.image(def.module).has_il(def.token));
        let def = own.ok_or("RyuJIT is asked only for methods that have IL in the input; open the assembly that defines this one")?;
        let names = |arguments: &[TypeId]| {
            let name = |&ty| {
                qualified_name(types, ty)
                    .ok_or_else(|| format!("the runtime cannot load {}", types.name(ty)))
            };
            arguments.iter().map(name).collect::<Result<Vec<_>, _>>()
        };
        let (mut literals, mut mentioned) = (Vec::new(), Vec::new());
        for (_, instruction) in body.reachable() {
            match instruction.op {
                Op::String(literal) => literals.push(literal),
                Op::NewObject(constructor) => mentioned.push(types.method(constructor).owner),
                Op::NewArray(element) => mentioned.push(types.vector_of(element)),
                Op::LoadStatic(field) | Op::StoreStatic(field) | Op::StaticAddress(field) => {
                    mentioned.push(types.field(field).owner)
                }
                Op::Box(ty)
                | Op::Unbox(ty)
                | Op::UnboxAny(ty)
                | Op::Cast(ty)
                | Op::IsInstance(ty)
                | Op::Token(Handle::Type(ty)) => mentioned.push(ty),
                _ => {}
            }
        }
        mentioned.sort_unstable();
        mentioned.dedup();
        Ok(Job {
            token: def.token,
            name: method.name.clone(),
            full_name: types.method_name(body.method).clone(),
            of_type: names(types.type_arguments(method.owner))?,
            of_method: names(&method.arguments)?,
            literals,
            types: mentioned
                .into_iter()
                .filter_map(|ty| Some((ty, qualified_name(types, ty)?)))
                .collect(),
        })
    }
}

/// As `Type.GetType` wants it.
fn qualified_name(types: &Types, ty: TypeId) -> Option<String> {
    let name = unqualified_name(types, ty)?;
    let innermost = std::iter::successors(Some(ty), |&it| types.element(it)).last()?;
    Some(format!("{name}, {}", types.image(types.def(innermost)?.module).assembly_name()))
}

fn unqualified_name(types: &Types, ty: TypeId) -> Option<String> {
    Some(match types.kind(ty) {
        TypeKind::Named { def, arguments } => {
            let escape =
                |it| if r",&*[]\".contains(it) { format!("\\{it}") } else { String::from(it) };
            let name: String = types.definition_name(*def).chars().map(escape).collect();
            let arguments: Vec<_> =
                arguments.iter().map(|&it| qualified_name(types, it)).collect::<Option<_>>()?;
            if arguments.is_empty() { name } else { format!("{name}[[{}]]", arguments.join("],[")) }
        }
        TypeKind::Vector(element) => unqualified_name(types, *element)? + "[]",
        TypeKind::Array { element, rank: rank @ 2.. } => {
            format!("{}[{}]", unqualified_name(types, *element)?, ",".repeat(*rank as usize - 1))
        }
        _ => return None,
    })
}

/// The installed runtime, with the assemblies that it is to compile from.
pub(crate) struct Bridge {
    dotnet: &'static Installation,
    precompiled: Precompiled,
    /// Disarmed, with the input last. Empty if the input is the runtime's own core library.
    images: Vec<Vec<u8>>,
}

impl Bridge {
    /// Why the real JIT cannot be asked for this target, if it cannot.
    pub fn installation(target: Target) -> Result<&'static Installation, String> {
        let dotnet = Installation::find().ok_or(
            "no installed .NET was found for RyuJIT: put `dotnet` on PATH, set DOTNET_ROOT, or use --compiler builtin",
        )?;
        match target == Target::default() {
            true => Ok(dotnet),
            false => Err(format!(
                "the installed RyuJIT makes only {} code: for {} use --compiler builtin, or give `jitview annotate` a listing from such a machine",
                Target::default().name(),
                target.name()
            )),
        }
    }

    /// `references` are those that the framework does not have.
    pub fn new(
        dotnet: &'static Installation,
        input: &Image,
        references: &[Arc<Image>],
    ) -> Result<Bridge, String> {
        if input.assembly_name() == "System.Private.CoreLib" {
            let installed = dotnet.framework.join(CORE_LIBRARY_FILE);
            return match dotnet.framework_file(&installed) == Some(input.bytes()) {
                true => Ok(Bridge { dotnet, precompiled: Precompiled::None, images: Vec::new() }),
                false => Err(format!(
                    "a runtime can compile only its own core library: open {}",
                    installed.display()
                )),
            };
        }
        let disarm = |image: &Image| {
            image.without_module_initializer().ok_or_else(|| {
                format!(
                    "cannot be sure that loading {} would run none of its code",
                    image.assembly_name()
                )
            })
        };
        let images = references
            .iter()
            .map(|it| &**it)
            .chain([input])
            .map(disarm)
            .collect::<Result<_, _>>()?;
        let precompiled = if input.has_native_code() {
            Precompiled::AllBut(input.assembly_name().into())
        } else {
            Precompiled::All
        };
        Ok(Bridge { dotnet, precompiled, images })
    }

    /// How many jobs are worth giving [`Bridge::compile`] at once.
    pub fn batch_size(&self) -> usize {
        (BATCH_BYTES / self.images.iter().map(Vec::len).sum::<usize>().max(1)).clamp(1, MAX_BATCH)
    }

    /// One outcome for each job. A crash costs only the method that caused it.
    pub fn compile(&self, jobs: &[Job], opt: Opt) -> Vec<Result<Compiled, String>> {
        let mut script = Script::default();
        script.add(Command::ForgetImages);
        self.images.iter().for_each(|image| _ = script.add(Command::AddImage(image)));
        let starts: Vec<_> = jobs.iter().map(|job| self.add_job(job, &mut script)).collect();
        let settings = Settings { opt, precompiled: self.precompiled.clone() };
        match process::run(self.dotnet, &settings, script) {
            Ok(output) => self.collect(jobs, &starts, &output),
            Err(reason) if jobs.len() > 1 && reason.contains("crashed") => jobs
                .chunks(jobs.len().div_ceil(2))
                .flat_map(|half| self.compile(half, opt))
                .collect(),
            Err(reason) => jobs.iter().map(|_| Err(reason.clone())).collect(),
        }
    }

    /// A call to a method that has code already is compiled differently. So that a listing does
    /// not depend on which were asked for before it, each method has a context to itself.
    fn add_job(&self, job: &Job, script: &mut Script) -> usize {
        let start =
            script.add(if self.images.is_empty() { Command::UseCore } else { Command::LoadAfresh });
        script.add(Command::Compile {
            token: job.token,
            of_type: &job.of_type,
            of_method: &job.of_method,
        });
        job.literals
            .iter()
            .for_each(|literal| _ = script.add(Command::AddressOfLiteral(literal.token)));
        job.types.iter().for_each(|(_, name)| _ = script.add(Command::AddressOfType(name)));
        start
    }

    fn collect(
        &self,
        jobs: &[Job],
        starts: &[usize],
        output: &Output,
    ) -> Vec<Result<Compiled, String>> {
        let mut compiled =
            paired(parse::methods(&output.listings), trace::compilations(&output.trace));
        let runtime = self.dotnet.framework.file_name().unwrap_or_default().to_string_lossy();
        let outcome = |(job, &start): (&Job, &usize)| {
            let answers = &output.answers[start..];
            answers[0]
                .as_ref()
                .map_err(|fault| format!(".NET cannot load the assembly: {fault}"))?;
            let handle = answers[1]
                .as_ref()
                .map_err(|fault| format!("RyuJIT cannot compile it: {fault}"))?;
            // The handle may be a stub's: one that unboxes, or that leads to code that instances share.
            let is_generic = !job.of_type.is_empty() || !job.of_method.is_empty();
            let closeness = |(index, (method, events)): (usize, &(Method, Compilation))| {
                let is_shared = !is_generic || method.name.contains("__Canon");
                let tests =
                    [events.method_id == *handle, *method.name == *job.full_name, is_shared];
                let is_same_row = events.token == job.token.0 && *events.name == *job.name;
                Some((tests.iter().position(|&holds| holds && is_same_row)?, index))
            };
            let found =
                compiled.iter().enumerate().filter_map(closeness).min().map(|(_, index)| index);
            let (method, events) = compiled.remove(found.ok_or(
                "the runtime did not ask RyuJIT for this method: it provides the code itself",
            )?);
            let meanings = job
                .literals
                .iter()
                .map(|&it| Constant::Literal(it))
                .chain(job.types.iter().map(|it| Constant::Type(it.0)));
            let constants = answers[2..].iter().zip(meanings).filter_map(|(answer, meaning)| {
                Some((*answer.as_ref().ok().filter(|&&it| it != 0)?, meaning))
            });
            Ok(Compiled {
                method,
                events,
                constants: constants.collect(),
                runtime: runtime.to_string(),
            })
        };
        jobs.iter().zip(starts).map(outcome).collect()
    }
}

/// Listings and events come in the same order, and agree on each method's name and size.
fn paired(methods: Vec<Method>, mut events: Vec<Compilation>) -> Vec<(Method, Compilation)> {
    let pair = |method: Method| {
        let is_same = |it: &Compilation| {
            Some(it.size) == method.size() && method.name.contains(&format!(":{}", it.name))
        };
        let own = events.remove(events.iter().position(is_same)?);
        (!method.is_interleaved).then_some((method, own))
    };
    methods.into_iter().filter_map(pair).collect()
}
