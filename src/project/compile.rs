//! From a method's key to its listing: which instance, under which core library, with what source.

use rustc_hash::FxHashMap;

use super::guard::guarded;
use super::instances::UnmetConstraints;
use super::{Project, ViewOptions};
use crate::diagnostic::Location;
use crate::il::{self, Annotations, Body, Flaw, Invalid};
use crate::ilasm::MethodSource;
use crate::listing::{Callee, Compiler, IlInstruction, IlLine, Listing, MethodKey, SourceLine};
use crate::ryujit::BridgeError;
use crate::types::{Def, MethodId, Types};
use crate::{explain, jit};

/// The `//!` comments of IL text, by IL offset.
pub(super) type Notes = [(u32, String)];

/// Why a method with IL has no machine code.
#[derive(Debug, thiserror::Error)]
pub(super) enum NoCode {
    #[error("line {line}: {message}")]
    Source { line: u32, message: String },
    #[error("{0}")]
    InvalidIl(String),
    #[error("{advice}")]
    UnmetConstraints { advice: String },
    #[error(
        "RyuJIT's code for a runtime-async method cannot be shown: .NET compiles only a wrapper for \
         it until it runs, and loads its class only with DOTNET_RuntimeAsync=1"
    )]
    RuntimeAsync,
    #[error("{0}")]
    NotRun(String),
    #[error("{0}")]
    Builtin(#[from] jit::CompileError),
    #[error("{0}")]
    Bridge(#[from] BridgeError),
}

/// A method's analysis, with the types that its ids belong to.
pub(crate) struct Analysed<'a> {
    pub types: &'a Types,
    pub method: MethodId,
    pub outcome: Result<Body, Invalid>,
}

impl Analysed<'_> {
    fn new(types: &Types, method: MethodId) -> Analysed<'_> {
        Analysed { types, method, outcome: il::analyze(types, method) }
    }

    /// As far as the analysis got.
    pub fn body(&self) -> Option<&Body> {
        self.outcome.as_ref().map_or_else(|invalid| invalid.partial.as_deref(), Some)
    }

    fn needs_missing_reference(&self) -> bool {
        self.errors().iter().any(|flaw| flaw.is_missing_reference())
            || self.body().is_some_and(|body| body.has_unresolved_members(self.types))
    }

    fn errors(&self) -> Vec<&Flaw> {
        let errors = self.outcome.as_ref().err().into_iter().flat_map(|invalid| &invalid.errors);
        errors.map(|problem| &problem.flaw).collect()
    }
}

/// How compiling a method went.
pub(crate) enum CompileOutcome {
    Compiled,
    /// It needs a type or a member that no assembly defines.
    Unresolved,
    /// For a reason that does not name the place, so that like failures can be counted.
    Failed(String),
}

impl Project {
    pub(crate) fn compile_outcome(&self, key: MethodKey, options: &ViewOptions) -> CompileOutcome {
        guarded(|| {
            let analysed = self.analyze(key);
            let is_unresolved = analysed.needs_missing_reference();
            let fault = self.source_of(MethodId(key.0)).and_then(MethodSource::first_error);
            match (fault, &analysed.outcome) {
                (Some(fault), _) => CompileOutcome::Failed(fault.message.clone()),
                (_, Err(_)) if is_unresolved => CompileOutcome::Unresolved,
                (_, Err(invalid)) => CompileOutcome::Failed(invalid.errors[0].flaw.to_string()),
                (_, Ok(_)) if options.compiler == Compiler::RyuJit => {
                    match self.listing(key, options).error {
                        None => CompileOutcome::Compiled,
                        Some(_) if is_unresolved => CompileOutcome::Unresolved,
                        Some(reason) => CompileOutcome::Failed(reason),
                    }
                }
                (_, Ok(body)) => match jit::compile(
                    analysed.types,
                    self.candidates(&analysed),
                    body,
                    &request(options),
                ) {
                    _ if is_unresolved => CompileOutcome::Unresolved,
                    Ok(_) => CompileOutcome::Compiled,
                    Err(error) => CompileOutcome::Failed(error.to_string()),
                },
            }
        })
        .unwrap_or_else(|error| CompileOutcome::Failed(error.to_string()))
    }

    /// What every compiler's listing goes through: the IL is analysed, `compile` makes the code of
    /// it, and that is explained.
    pub(super) fn listing_from_il(
        &self,
        key: MethodKey,
        options: &ViewOptions,
        compile: impl FnOnce(&Analysed, &Body, &Annotations, &Notes) -> Result<Listing, NoCode>,
    ) -> Listing {
        let (compiler, opt) = (options.compiler, options.opt);
        let empty = || Listing {
            name: self.name(key).to_string(),
            compiler,
            platform: options.platform(),
            opt,
            ..Listing::default()
        };
        let failed = |reason| Listing { error: Some(reason), ..empty() };
        guarded(|| {
            let analysed = self.analyze_for(key, compiler);
            let annotations = self.annotations(MethodId(key.0));
            let compiled = self.explained(key, &analysed, &annotations, options, compile);
            let mut listing = compiled.unwrap_or_else(|reason| failed(reason.to_string()));
            listing.method.get_or_insert_with(|| jit::method_name(analysed.types, analysed.method));
            listing.il = self.il_lines(key, &analysed, &annotations);
            self.extend_header(key, &analysed, &mut listing);
            if !std::ptr::eq(analysed.types, &self.types) {
                self.translate_callees(analysed.types, &mut listing);
            }
            listing
        })
        .unwrap_or_else(|error| failed(error.to_string()))
    }

    fn explained(
        &self,
        key: MethodKey,
        analysed: &Analysed,
        annotations: &Annotations,
        options: &ViewOptions,
        compile: impl FnOnce(&Analysed, &Body, &Annotations, &Notes) -> Result<Listing, NoCode>,
    ) -> Result<Listing, NoCode> {
        let source = self.source_of(MethodId(key.0));
        if let Some(fault) = source.and_then(MethodSource::first_error) {
            let line = fault.location.as_ref().map_or(0, |at| at.line);
            return Err(NoCode::Source { line, message: fault.message.clone() });
        }
        let body = analysed.outcome.as_ref().map_err(|it| NoCode::InvalidIl(it.to_string()))?;
        let local_names = &annotations.local_names[..];
        let notes = source.map_or(&[][..], |source| &source.notes);
        let mut listing = compile(analysed, body, annotations, notes)?;
        let types = analysed.types;
        let locals_of = &|method| {
            let own = self.own_method(types, method);
            own.map(|it| self.annotations(it).local_names).unwrap_or_default()
        };
        let source = explain::Source { types, body, local_names, locals_of, notes };
        explain::explain(&mut listing, Some(source), options.depth());
        listing.sources = self.source_lines(MethodId(key.0));
        if options.details {
            listing.source_text = self.source_text(MethodId(key.0), types, &listing);
        }
        Ok(listing)
    }

    pub(super) fn source_lines(&self, method: MethodId) -> Vec<SourceLine> {
        if let Some((map, source)) = self.opened.source_map().zip(self.source_of(method)) {
            let line = |&(il_offset, position)| {
                let Location { file, line, .. } = map.sources.location(position);
                let place = Some((file.to_string_lossy().into(), line));
                SourceLine { il_offset, place, last_line: line }
            };
            return source.instructions.iter().map(line).collect();
        }
        self.symbols_of(method)
            .map(|(symbols, image, token)| symbols.source_lines(image, token))
            .unwrap_or_default()
    }

    pub(super) fn candidates(&self, analysed: &Analysed) -> &jit::Candidates {
        let [first, second] = &self.candidates;
        if std::ptr::eq(analysed.types, &self.types) { first } else { second }
    }

    /// IL text is analysed against the built-in core library, unless the method is invalid there
    /// for want of something that the installed one has.
    pub(crate) fn analyze(&self, key: MethodKey) -> Analysed<'_> {
        let first = Analysed::new(&self.types, self.method_id(key));
        let second = (first.outcome.is_err() && first.needs_missing_reference())
            .then(|| self.analyze_with_second_core(key))
            .flatten();
        second.filter(|second| second.errors() != first.errors()).unwrap_or(first)
    }

    pub(super) fn analyze_with_second_core(&self, key: MethodKey) -> Option<Analysed<'_>> {
        let token = self.own_token(MethodId(key.0)).filter(|&token| self.key_of(token) == key)?;
        if self.source_of(MethodId(key.0))?.is_broken() || self.opened.core.is_some() {
            return None;
        }
        let load = || self.opened.assemblies.types_with_framework(Some(self.opened.image.clone()));
        let types = self.second_core.get_or_init(load).as_ref()?;
        Some(Analysed::new(types, types.default_instance(Def { module: Types::MAIN, token })))
    }

    /// Keys are ids of the project's own types, so those of the second core's must not get out.
    fn translate_callees(&self, from: &Types, listing: &mut Listing) {
        let in_il =
            listing.il.iter_mut().flat_map(|line| &mut line.instruction).map(|it| &mut it.callee);
        for slot in in_il.chain(listing.instructions.iter_mut().map(|it| &mut it.callee)) {
            *slot = slot.take().and_then(|callee| {
                let def = from
                    .method(MethodId(callee.key.0))
                    .def()
                    .filter(|def| def.module == Types::MAIN)?;
                let key = self.key_of(def.token);
                Some(Callee { key, name: self.name(key).clone(), ..callee })
            });
        }
    }

    fn extend_header(&self, key: MethodKey, analysed: &Analysed, listing: &mut Listing) {
        let core = match analysed.types {
            types if types.has_builtin_core() => "built-in".into(),
            types if types.core_module() == Types::MAIN => "the input itself".into(),
            _ => self.opened.assemblies.framework_name(),
        };
        listing.header.push(format!("core library: {core}"));
        if self.method_id(key).0 != key.0 {
            let (open, shown) = (self.name(key), analysed.types.method_name(analysed.method));
            listing.header.push(format!("{open} is generic; shown as {shown}"));
            listing.header.extend(self.offer_instances(key));
        }
        if analysed.body().is_some_and(|body| body.has_unresolved_members(analysed.types))
            && listing.compiler == Compiler::Builtin
        {
            let notice = "it uses a field or a method that was not found, so the code for that is only a guess";
            listing.header.push(notice.into());
        }
        listing.header.extend(UnmetConstraints::of(analysed).map(|unmet| unmet.advice));
        if let Some(real) = self.real_body(key) {
            listing
                .header
                .push(format!("only starts a state machine; the code is in {}", self.name(real)));
        }
    }

    pub(super) fn source_of(&self, method: MethodId) -> Option<&MethodSource> {
        self.opened.source_map()?.method(self.own_token(method)?)
    }

    pub(crate) fn annotations(&self, method: MethodId) -> Annotations {
        if let Some((map, source)) = self.opened.source_map().zip(self.source_of(method)) {
            let lines = source
                .instructions
                .iter()
                .map(|&(offset, at)| (offset, Some(map.sources.line(at))));
            // `V_0` is what a disassembler calls a local whose name it does not know.
            let is_real = |name: &String| !name.is_empty() && !name.starts_with("V_");
            let names = source.local_names.iter().map(|name| Some(name.clone()).filter(is_real));
            let notes = source.notes.iter().map(|(offset, note)| (*offset, format!("//! {note}")));
            let labels = own_labels(source).map(|(offset, label)| (offset, format!("{label}:")));
            let mut headings: Vec<_> = labels.chain(notes).collect();
            headings.sort_by_key(|&(offset, _)| offset);
            let local_names = names.collect();
            return Annotations { local_names, source_lines: lines.collect(), headings };
        }
        self.symbols_of(method)
            .map(|(symbols, image, token)| symbols.annotations(image, token))
            .unwrap_or_default()
    }

    fn il_lines(
        &self,
        key: MethodKey,
        analysed: &Analysed,
        annotations: &Annotations,
    ) -> Vec<IlLine> {
        let plain = |text: &str| IlLine { text: text.replace('\t', "    "), ..IlLine::default() };
        // Text that did not assemble has no bytes to print, so it is shown as it was written.
        let broken = self.source_of(MethodId(key.0)).filter(|source| source.is_broken());
        if let Some((map, source)) = self.opened.source_map().zip(broken) {
            return map
                .sources
                .lines_of(&source.span)
                .lines()
                .flat_map(|line| line.split('\r'))
                .map(plain)
                .collect();
        }
        if il::is_synthetic(analysed.types, analysed.method) {
            return vec![plain("// The runtime provides this method's body.")];
        }
        let printed = il::print(analysed.types, analysed.method, analysed.body(), annotations);
        let mut lines: Vec<_> = printed.into_iter().map(|it| il_line(analysed.types, it)).collect();
        let labels = self.source_of(MethodId(key.0)).into_iter().flat_map(own_labels);
        let labels: FxHashMap<_, _> = labels.collect();
        for instruction in lines.iter_mut().flat_map(|line| &mut line.instruction) {
            instruction.label = labels.get(&instruction.offset).map(|&it| it.into());
        }
        if let Some(real) = self.real_body(key) {
            let name = self.name(real).clone();
            lines.insert(
                0,
                plain(&format!("// The code is in {name}; follow the last instruction to it.")),
            );
            let last = lines.iter_mut().rev().find_map(|line| line.instruction.as_mut());
            last.into_iter().for_each(|last| last.callee = Some(Callee::new(real, name.clone())));
        }
        lines
    }
}

/// A disassembler puts one like `IL_0004` on every line, which says nothing that the offset does not.
fn own_labels(source: &MethodSource) -> impl Iterator<Item = (u32, &str)> {
    let is_offset = |label: &str| {
        let digits = label.strip_prefix("IL_").unwrap_or_default();
        digits.len() >= 4 && u32::from_str_radix(digits, 16).is_ok()
    };
    let labels = source.labels.iter().map(|(offset, label)| (*offset, label.as_str()));
    labels.filter(move |(_, label)| !is_offset(label))
}

fn il_line(types: &Types, line: il::Line) -> IlLine {
    let text = line.to_string();
    let callee = |id: MethodId| Callee::new(MethodKey(id.0), types.method_name(id).clone());
    let instruction = line.instruction.map(|facts| IlInstruction {
        offset: facts.offset,
        opcode: facts.opcode,
        stack: facts.stack,
        targets: facts.targets,
        label: None,
        callee: facts.callee.map(callee),
        source_line: facts.source_line,
    });
    IlLine { depth: line.depth, text, is_heading: line.is_heading, instruction }
}

pub(super) fn request(options: &ViewOptions) -> jit::Request<'static> {
    jit::Request {
        target: options.target,
        system: options.system,
        opt: options.opt,
        comments: options.comments,
        phase: options.phase,
        verify: options.verify,
        ..jit::Request::default()
    }
}
