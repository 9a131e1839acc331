//! Warnings for the classes, methods and fields that IL text names and nothing defines.

use rustc_hash::FxHashSet;

use super::Project;
use super::compile::Analysed;
use crate::diagnostic::{Diagnostic, Severity, likely_word};
use crate::il::Body;
use crate::listing::MethodKey;
use crate::metadata::Table;
use crate::types::{Def, TypeId, TypeKind, Types};

/// Finding a likely name takes milliseconds, so only the first so many warnings get one.
const MAX_SPELLING_HINTS: usize = 200;
const MAX_WARNINGS: usize = 100;

impl Project {
    fn wants_hint(&self) -> bool {
        self.spelling_hints.replace(self.spelling_hints.get() + 1) < MAX_SPELLING_HINTS
    }

    /// Those that a method's instructions, variables or result are of.
    pub(super) fn unresolved_classes(
        &self,
        key: MethodKey,
        analysed: &Analysed,
    ) -> Vec<Diagnostic> {
        let first =
            analysed.body().map(|body| classes_in(analysed.types, body)).unwrap_or_default();
        let second = (!first.is_empty()).then(|| self.analyze_with_second_core(key)).flatten();
        let analysed = second.as_ref().unwrap_or(analysed);
        let types = analysed.types;
        let classes = analysed.body().map(|body| classes_in(types, body)).unwrap_or_default();
        let sure = classes.into_iter().filter(|&(class, _)| can_tell(types, class));
        let warning = |(class, offset)| {
            self.place(missing_class(types, class, self.wants_hint()), key, offset)
        };
        sure.take(MAX_WARNINGS).map(warning).collect()
    }

    /// The base classes and interfaces of the text's own classes.
    pub(super) fn unresolved_in_classes(&self) -> Vec<Diagnostic> {
        let types = &self.types;
        let mut warnings = Vec::new();
        for token in self.opened.image.tokens(Table::TypeDef) {
            let own = types.named(Def { module: Types::MAIN, token }, &[]);
            let bases = types.parent(own).into_iter().chain(types.interfaces(own).iter().copied());
            // Only a name with no assembly before it is sure to be meant as the text's own.
            let is_misspelt = |&it: &TypeId| {
                matches!(types.kind(it), TypeKind::Unresolved { assembly, .. }
                    if assembly.is_empty() || **assembly == *self.opened.image.assembly_name())
            };
            for base in bases.filter(is_misspelt).take(MAX_WARNINGS.saturating_sub(warnings.len()))
            {
                let warning = missing_class(types, base, self.wants_hint());
                let (file, class) = (self.opened.name.display(), types.il_name(own));
                let message = format!("{file}: {}, which {class} is based on", warning.message);
                warnings.push(Diagnostic { message, ..warning });
            }
        }
        warnings
    }

    pub(super) fn unresolved_members(
        &self,
        key: MethodKey,
        analysed: &Analysed,
    ) -> Vec<Diagnostic> {
        if !analysed.body().is_some_and(|body| body.has_unresolved_members(analysed.types)) {
            return Vec::new();
        }
        let second = self.analyze_with_second_core(key);
        let analysed = second.as_ref().unwrap_or(analysed);
        let types = analysed.types;
        let instructions = analysed.body().into_iter().flat_map(|body| body.reachable());
        let missing = instructions.filter_map(|(_, instruction)| {
            let method =
                instruction.op.method().map(|id| types.method(id)).filter(|it| it.is_unresolved());
            let field =
                instruction.op.field().map(|id| types.field(id)).filter(|it| it.def.is_none());
            let method = method.map(|method| (method.owner, &method.name, Member::Method));
            let (owner, name, kind) =
                method.or(field.map(|field| (field.owner, &field.name, Member::Field)))?;
            can_tell(types, owner).then(|| {
                let member = Missing { owner, name, kind, wants_hint: self.wants_hint() };
                self.place(missing_member(types, member), key, Some(instruction.offset))
            })
        });
        missing.take(MAX_WARNINGS).collect()
    }
}

/// The built-in core library is small, so only a framework can say that a part of it is missing.
fn can_tell(types: &Types, class: TypeId) -> bool {
    !types.has_builtin_core()
        || !types.il_name(class).starts_with("System.") && types.as_primitive(class).is_none()
}

/// Each unresolved class once, with the IL offset that first names it.
fn classes_in(types: &Types, body: &Body) -> Vec<(TypeId, Option<u32>)> {
    let named =
        body.reachable().filter_map(|(_, it)| Some((it.op.type_operand()?, Some(it.offset))));
    let declared =
        body.args.iter().copied().chain(body.locals.iter().map(|it| it.ty)).chain([body.result]);
    let mut pending: Vec<_> = named.chain(declared.map(|ty| (ty, None))).collect();
    pending.reverse();
    let mut seen = FxHashSet::default();
    let mut classes = Vec::new();
    while let Some((ty, offset)) = pending.pop() {
        if !seen.insert(ty) {
            continue;
        }
        classes.extend(types.is_unresolved(ty).then_some((ty, offset)));
        let inner = match *types.kind(ty) {
            TypeKind::Pointer(inner) | TypeKind::ByRef(inner) => Some(inner),
            _ => types.element(ty),
        };
        pending.extend(inner.iter().chain(types.type_arguments(ty)).map(|&it| (it, offset)));
    }
    classes
}

fn missing_class(types: &Types, class: TypeId, wants_hint: bool) -> Diagnostic {
    let name = types.il_name(class);
    let own = types.image(Types::MAIN).tokens(Table::TypeDef).take_while(|_| wants_hint);
    let own = own.map(|token| types.definition_name(Def { module: Types::MAIN, token }));
    let note = match likely_word(name, own) {
        Some(likely) => format!("did you mean `{likely}`?"),
        None => "pass the assembly that has it with -r".into(),
    };
    Diagnostic::new(Severity::Warning, format!("no assembly defines the class {name}"))
        .with_note(note)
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
    if types.is_unresolved(owner) {
        return missing_class(types, owner, wants_hint);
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
