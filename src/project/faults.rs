//! What is wrong with a method, as diagnostics at its source lines.

use super::Project;
use super::compile::Analysed;
use super::guard::guarded;
use super::open::InputKind;
use crate::diagnostic::{Diagnostic, Severity, likely_word};
use crate::il::{Problem, StackType};
use crate::listing::MethodKey;
use crate::metadata::Table;
use crate::types::{Def, MethodId, TypeId, TypeKind, Types};

/// How many values of a stack a note names, from the top.
const STACK_SHOWN: usize = 12;
/// Finding a likely name takes milliseconds, so only the first so many warnings get one.
const MAX_SPELLING_HINTS: usize = 200;

impl Project {
    /// The faults of the source text, and the warnings of the compiler that read it. An error
    /// here costs only the method that it is in.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        match &self.opened.kind {
            InputKind::Il(map) => map.diagnostics(),
            InputKind::CSharp { warnings, .. } => warnings.clone(),
            InputKind::Listings(listings) => listings.warnings.clone(),
            InputKind::Assembly(_) => Vec::new(),
        }
    }

    /// The errors that make a method invalid and, for IL text, its warnings.
    pub fn method_diagnostics(&self, key: MethodKey) -> Vec<Diagnostic> {
        let source = self.source_of(MethodId(key.0));
        let mut diagnostics = source.map(|source| source.diagnostics.clone()).unwrap_or_default();
        if diagnostics.iter().any(Diagnostic::is_error) || !self.has_body(key) || self.is_listing()
        {
            return diagnostics;
        }
        match guarded(|| self.analysis_diagnostics(key)) {
            Ok(found) => diagnostics.extend(found),
            Err(error) => {
                diagnostics.push(self.place(Diagnostic::error(error.to_string()), key, None))
            }
        }
        diagnostics.sort_by(|a, b| a.location.cmp(&b.location));
        diagnostics
    }

    /// The error for a pattern that matches no method.
    pub(crate) fn no_match(&self, pattern: &str) -> Diagnostic {
        let nearest = self.nearest(pattern).into_iter();
        let notes = nearest.map(|key| format!("nearest: {}", self.name(key))).collect();
        Diagnostic { notes, ..Diagnostic::error(format!("no method matches `{pattern}`")) }
    }

    fn analysis_diagnostics(&self, key: MethodKey) -> Vec<Diagnostic> {
        let analysed = self.analyze(key);
        let describe = |severity, problem| self.describe(key, analysed.types, severity, problem);
        let errors =
            analysed.outcome.as_ref().err().into_iter().flat_map(|invalid| &invalid.errors);
        let mut diagnostics: Vec<_> =
            errors.map(|problem| describe(Severity::Error, problem)).collect();
        // Whoever opens an assembly did not write its IL, and cannot act on a warning about it.
        if self.opened.source_map().is_some() {
            let warnings = analysed.body().into_iter().flat_map(|body| &body.warnings);
            diagnostics.extend(warnings.map(|problem| describe(Severity::Warning, problem)));
            diagnostics.extend(self.unresolved_members(key, &analysed));
        }
        diagnostics
    }

    fn describe(
        &self,
        key: MethodKey,
        types: &Types,
        severity: Severity,
        problem: &Problem,
    ) -> Diagnostic {
        let mut diagnostic = Diagnostic::new(severity, problem.flaw.to_string());
        if let Some(stack) = &problem.stack {
            diagnostic.notes.push(format!("stack before it: {}", stack_text(types, stack)));
        }
        for (offset, stack) in &problem.paths {
            let at = self
                .source_location(MethodId(key.0), *offset)
                .filter(|_| self.opened.source_map().is_some());
            let from =
                at.map_or_else(|| format!("IL_{offset:04x}"), |at| format!("line {}", at.line));
            diagnostic
                .notes
                .push(format!("stack on the path from {from}: {}", stack_text(types, stack)));
        }
        self.place(diagnostic, key, problem.offset)
    }

    /// Without IL text to point into, the message names the file, the method and the offset.
    pub(crate) fn place(
        &self,
        diagnostic: Diagnostic,
        key: MethodKey,
        offset: Option<u32>,
    ) -> Diagnostic {
        if let Some((map, source)) = self.opened.source_map().zip(self.source_of(MethodId(key.0))) {
            return map
                .sources
                .place(diagnostic, offset.map_or(source.span.start, |it| source.position(it)));
        }
        let label = offset.map(|offset| format!(" at IL_{offset:04x}")).unwrap_or_default();
        let location = self.source_location(MethodId(key.0), offset.unwrap_or(0));
        let file = if location.is_some() {
            String::new()
        } else {
            format!("{}: ", self.opened.name.display())
        };
        Diagnostic {
            message: format!("{file}{}{label}: {}", self.name(key), diagnostic.message),
            location,
            ..diagnostic
        }
    }

    /// The built-in core library is small, so only a framework can say that a member is missing.
    fn unresolved_members(&self, key: MethodKey, analysed: &Analysed) -> Vec<Diagnostic> {
        if !analysed.body().is_some_and(|body| body.has_unresolved_members(analysed.types)) {
            return Vec::new();
        }
        let second = self.analyze_with_second_core(key);
        let analysed = second.as_ref().unwrap_or(analysed);
        let types = analysed.types;
        let can_tell = |owner| {
            !types.has_builtin_core()
                || !types.il_name(owner).starts_with("System.")
                    && types.as_primitive(owner).is_none()
        };
        let instructions = analysed.body().into_iter().flat_map(|body| body.reachable());
        let missing = instructions.filter_map(|(_, instruction)| {
            let method =
                instruction.op.method().map(|id| types.method(id)).filter(|it| it.is_unresolved());
            let field =
                instruction.op.field().map(|id| types.field(id)).filter(|it| it.def.is_none());
            let method = method.map(|method| (method.owner, &method.name, Member::Method));
            let (owner, name, kind) =
                method.or(field.map(|field| (field.owner, &field.name, Member::Field)))?;
            can_tell(owner).then(|| {
                let hints = self.spelling_hints.replace(self.spelling_hints.get() + 1);
                let member = Missing { owner, name, kind, wants_hint: hints < MAX_SPELLING_HINTS };
                self.place(missing_member(types, member), key, Some(instruction.offset))
            })
        });
        missing.take(100).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Member {
    Method,
    Field,
}

struct Missing<'a> {
    owner: TypeId,
    name: &'a str,
    kind: Member,
    /// Whether to look for the name that was meant.
    wants_hint: bool,
}

fn missing_member(types: &Types, Missing { owner, name, kind, wants_hint }: Missing) -> Diagnostic {
    let warning = |message| Diagnostic::new(Severity::Warning, message);
    let class = types.il_name(owner);
    if let TypeKind::Unresolved { .. } = types.kind(owner) {
        let image = types.image(Types::MAIN);
        let own = image.tokens(Table::TypeDef).take_while(|_| wants_hint);
        let own = own.map(|token| types.definition_name(Def { module: Types::MAIN, token }));
        let note = match likely_word(class, own) {
            Some(likely) => format!("did you mean `{likely}`?"),
            None => "pass the assembly that has it with -r".into(),
        };
        return warning(format!("no assembly defines the class {class}")).with_note(note);
    }
    let (table, noun, detail) = match kind {
        Member::Method => (Table::MethodDef, "method", "signature"),
        Member::Field => (Table::Field, "field", "type"),
    };
    let classes = || types.ancestry(owner).filter_map(|ty| types.def(ty));
    if classes().any(|def| types.members_named(def, table, name).next().is_some()) {
        let overloads = types
            .methods_named(owner, name)
            .take(4)
            .map(|it| format!("it has {}", types.method_name(it)));
        let fields = types
            .fields_named(owner, name)
            .map(|it| format!("its type is {}", types.il_name(types.field(it).ty)));
        let notes = overloads.chain(fields).collect();
        return Diagnostic {
            notes,
            ..warning(format!("{class} has no {noun} `{name}` with this {detail}"))
        };
    }
    let names = classes().take_while(|_| wants_hint).flat_map(|def| {
        let image = types.image(def.module);
        image.members_of(def.token, table).map(|member| image.name_of(member))
    });
    let notes = likely_word(name, names).map(|likely| format!("did you mean `{likely}`?"));
    Diagnostic {
        notes: notes.into_iter().collect(),
        ..warning(format!("{class} has no {noun} `{name}`"))
    }
}

/// Bottom first: `[int32, string]`.
fn stack_text(types: &Types, stack: &[StackType]) -> String {
    let hidden = stack.len().saturating_sub(STACK_SHOWN);
    let names: Vec<_> = stack[hidden..].iter().map(|ty| ty.name(types)).collect();
    match hidden {
        _ if stack.is_empty() => "empty".into(),
        0 => format!("[{}]", names.join(", ")),
        _ => format!("[{hidden} more, {}]", names.join(", ")),
    }
}
