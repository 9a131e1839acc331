//! What is wrong with a method, as diagnostics at its source lines.

use super::Project;
use super::guard::guarded;
use super::open::InputKind;
use super::places::Place;
use crate::diagnostic::{Diagnostic, Severity};
use crate::il::{Problem, StackType};
use crate::listing::MethodKey;
use crate::types::{MethodId, Types};

/// How many values of a stack a note names, from the top.
const STACK_SHOWN: usize = 12;

impl Project {
    /// The faults of the source text, and the warnings of the compiler that read it. An error
    /// here costs only the method that it is in.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        match &self.opened.kind {
            InputKind::Il(map) => [map.diagnostics(), self.unresolved_in_classes()].concat(),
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

    /// The errors in the method's IL or, if it has none, the compiler's own reason.
    pub(crate) fn why_it_failed(&self, key: MethodKey, reason: &str) -> Vec<Diagnostic> {
        let mut errors = self.method_diagnostics(key);
        errors.retain(Diagnostic::is_error);
        if errors.is_empty() {
            errors.push(self.place(Diagnostic::error(reason), key, None));
        }
        errors
    }

    /// The error for a pattern that matches no method.
    pub(crate) fn no_match(&self, pattern: &str) -> Diagnostic {
        if let Some(place) = Place::parse(pattern).filter(|_| !self.is_listing()) {
            let reason = self.why_none_at(&place);
            return Diagnostic::error(format!("no method matches `{pattern}`: {reason}"));
        }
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
            diagnostics.extend(self.unresolved_classes(key, &analysed));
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
