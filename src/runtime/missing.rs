//! Refusing a method, a field or a type that no assembly defines, with what to do about it.

use super::exceptions::Refusal;
use super::{Fault, Runtime};
use crate::il::{Body, Flaw, Invalid};
use crate::metadata::is_core_library_name;
use crate::types::{MethodId, TypeError, TypeId, TypeKind};

/// Why something is missing.
#[derive(Clone, Copy)]
enum Cause<'a> {
    Threads,
    Reflection,
    /// The rest of .NET's libraries. They do not run on the built-in core library, so `-r` is no help.
    Framework,
    /// The assembly of this name, which may be empty, was not found or does not have it.
    Reference(&'a str),
}

impl Cause<'_> {
    /// For a type, or a member of one, by the type's full name and the assembly that should have it.
    fn of<'a>(ty: &str, assembly: &'a str) -> Cause<'a> {
        let is_within = |name: &str, outer: &str| {
            name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let is_framework = is_core_library_name(assembly)
            || is_within(assembly, "System")
            || matches!(assembly, "Microsoft.CSharp" | "Microsoft.VisualBasic.Core")
            || assembly.is_empty() && is_within(ty, "System");
        if !is_framework {
            Cause::Reference(assembly)
        } else if is_within(ty, "System.Threading") {
            Cause::Threads
        } else if is_within(ty, "System.Reflection") || ty == "System.Type" {
            Cause::Reflection
        } else {
            Cause::Framework
        }
    }
}

impl Runtime<'_> {
    pub(super) fn missing_method(&self, id: MethodId) -> Refusal {
        let method = self.types.method(id);
        let advice = if method.is_unresolved() {
            self.advice_for_member_of(method.owner)
        } else if self.types.is_delegate(method.owner) {
            // BeginInvoke or EndInvoke.
            "jitview does not run threads.".into()
        } else {
            "It has no body.".into()
        };
        (
            Fault::MissingMethod,
            format!("Method not found: '{}'. {advice}", self.types.method_name(id)),
        )
    }

    pub(super) fn check_fields(&self, body: &Body) -> Result<(), Refusal> {
        let types = self.types;
        let mut fields = body.reachable().filter_map(|(_, instruction)| instruction.op.field());
        let Some(missing) = fields.find(|&field| types.field(field).def.is_none()) else {
            return Ok(());
        };
        let advice = self.advice_for_member_of(types.field(missing).owner);
        Err((
            Fault::MissingField,
            format!("Field not found: '{}'. {advice}", types.field_name(missing)),
        ))
    }

    /// If a missing type is what the analysis of a method stumbled on.
    pub(super) fn missing_type(&self, method: MethodId, invalid: &Invalid) -> Option<Refusal> {
        let Flaw::Type(TypeError::UnknownValueType { name, assembly }) =
            &invalid.errors.first()?.flaw
        else {
            return None;
        };
        let method = self.types.method_name(method);
        let advice = self.advice(Cause::of(name, assembly));
        Some((Fault::InvalidProgram, format!("{method} needs the type '{name}'. {advice}")))
    }

    fn advice_for_member_of(&self, owner: TypeId) -> String {
        let types = self.types;
        if let TypeKind::Unresolved { name, assembly, .. } = types.kind(owner) {
            return self.advice(Cause::of(name, assembly));
        }
        let Some(def) = types.def(owner) else { return self.advice(Cause::Reference("")) };
        let assembly = types.image(def.module).assembly_name();
        if def.module == types.core_module() {
            return self.advice(Cause::of(&types.definition_name(def), assembly));
        }
        format!("The assembly {assembly} has the type, but no such member.")
    }

    fn advice(&self, cause: Cause) -> String {
        let limit = match cause {
            Cause::Threads => "jitview does not run threads",
            Cause::Reflection => "jitview does not support reflection",
            Cause::Framework => "jitview's core library lacks it",
            Cause::Reference("") => return "Pass the assembly that defines it with -r.".into(),
            Cause::Reference(assembly) => return format!("Pass {assembly}.dll with -r."),
        };
        match self.sources.command_for_dotnet() {
            Some(command) => format!("{limit}. To run the program on .NET itself: {command}"),
            None => format!("{limit}. Only .NET itself can run this; jitview dump can show it."),
        }
    }
}
