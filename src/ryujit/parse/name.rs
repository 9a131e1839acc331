//! Methods, helpers, labels and tiers, as listings spell them.

use std::sync::Arc;

use crate::asm::Label;
use crate::listing::{Group, HELPER_PREFIX, MethodName, Referent, Scalar, Stage, Tier};

/// What `T:M(int)` or `CORINFO_HELP_THROW` names.
pub(super) fn referent(text: &str) -> Option<Referent> {
    let text = text.trim();
    match text.strip_prefix(HELPER_PREFIX) {
        Some(helper) => Some(Referent::Helper(helper.into())),
        None => method(text).or_else(|| dotted_method(text)).map(Referent::Method),
    }
}

/// `Class[arguments]:Name[arguments](parameters):result:this`
pub(in crate::ryujit) fn method(text: &str) -> Option<Arc<MethodName>> {
    if text.starts_with(['\'', '"']) {
        return None;
    }
    let (head, rest) = text.split_once('(')?;
    let (class, name) = head.split_once(':')?;
    let (parameters, tail) = rest.rsplit_once(')')?;
    let result = tail.strip_suffix(":this").unwrap_or(tail).trim_start_matches(':');
    Some(Arc::new(MethodName {
        full: text.into(),
        class: without_arguments(class).into(),
        name: without_arguments(name).into(),
        parameter_count: count_outside_brackets(parameters),
        result: scalar(result),
        has_this: tail.ends_with(":this"),
        id: None,
    }))
}

/// `Namespace.Class.Name(Int32, Int32)`, as a debugger names a method. It shows neither the result
/// nor whether there is a `this`.
pub(super) fn dotted_method(text: &str) -> Option<Arc<MethodName>> {
    let (head, parameters) = text.strip_suffix(')')?.split_once('(')?;
    let head = without_arguments(head);
    if head.contains([' ', '\t', ':', '"', '\'']) {
        return None;
    }
    let dot = head.rfind("..").or(head.rfind('.')).filter(|&it| it > 0)?;
    Some(Arc::new(MethodName {
        full: text.into(),
        class: head[..dot].into(),
        name: head[dot + 1..].into(),
        parameter_count: count_outside_brackets(&parameters.replace('<', "[").replace('>', "]")),
        result: None,
        has_this: false,
        id: None,
    }))
}

/// ``List`1+Enumerator[int]`` without `[int]`.
pub(in crate::ryujit) fn without_arguments(name: &str) -> String {
    let mut depth = 0;
    let is_outside = |&character: &char| {
        depth += i32::from(character == '[');
        let is_outside = depth == 0;
        depth -= i32::from(character == ']');
        is_outside
    };
    name.chars().filter(is_outside).collect()
}

fn count_outside_brackets(list: &str) -> usize {
    if list.is_empty() { 0 } else { without_arguments(list).split(',').count() }
}

fn scalar(name: &str) -> Option<Scalar> {
    Some(match name {
        "" | "void" => Scalar::Void,
        "bool" | "byte" | "sbyte" | "ubyte" | "char" | "short" | "ushort" | "int" | "uint" => {
            Scalar::Int
        }
        "long" | "ulong" => Scalar::Long,
        "nint" | "nuint" | "ptr" | "byref" | "System.String" | "System.Object"
        | "System.__Canon" => Scalar::Pointer,
        "float" => Scalar::Float,
        "double" => Scalar::Double,
        other if other.ends_with("[]") => Scalar::Pointer,
        _ => return None,
    })
}

/// The place that a label of any dialect names.
pub(super) fn label(text: &str) -> Option<Label> {
    jit_label(text).or_else(|| benchmark_label(text)).or_else(|| offset_label(text))
}

/// `M00_L04`
pub(super) fn benchmark_label(text: &str) -> Option<Label> {
    let (method, place) = text.strip_prefix('M')?.split_once("_L")?;
    method.parse::<u32>().ok().and(place.parse().ok()).map(Label)
}

/// SharpLab's `L001a`, whose number is its offset.
pub(super) fn offset_label(text: &str) -> Option<Label> {
    let digits = text.strip_prefix('L').filter(|it| it.len() >= 4)?;
    u32::from_str_radix(digits, 16).ok().map(Label)
}

/// RyuJIT's first group holds the prolog and nothing else.
pub(super) fn is_prolog(group: &Group) -> bool {
    jit_label(&group.label) == Some(Label(1))
}

/// `G_M25381_IG04`
pub(super) fn jit_label(text: &str) -> Option<Label> {
    let (method, group) = text.strip_prefix("G_M")?.split_once("_IG")?;
    method.parse::<u32>().ok().and(group.parse().ok()).map(Label)
}

/// From the brackets at the end of a title. A method that Tier-0 gave up on names the stage that
/// it went to last: `Tier0-FullOpts`.
pub(in crate::ryujit) fn tier(title: &str) -> Option<Tier> {
    let plain = title.strip_prefix("Instrumented ").unwrap_or(title);
    let stage = match plain.rsplit([' ', '-']).next()? {
        "MinOpts" | "Debug" => Stage::MinOpts,
        "Tier0" => Stage::Tier0,
        "OSR" => Stage::Osr,
        "Tier1" => Stage::Tier1,
        "FullOpts" => Stage::FullOpts,
        _ => return None,
    };
    Some(Tier { title: title.into(), stage, is_instrumented: plain != title })
}
