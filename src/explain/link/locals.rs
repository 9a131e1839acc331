//! RyuJIT's table of locals, from the homes that it reports.

use rustc_hash::FxHashMap;

use crate::asm::Register;
use crate::explain::code::Code;
use crate::explain::naming::layout_of;
use crate::explain::source::{Il, short_type};
use crate::explain::words::offset;
use crate::il::Var;
use crate::listing::{Base, Home, LocalHome, Place, Variable};
use crate::target::convention::Returning;

/// Empty if it reports none, as an unknown runtime does not.
pub(in crate::explain) fn table(code: &Code, il: &Il) -> Vec<LocalHome> {
    if code.listing.homes.is_empty() {
        return Vec::new();
    }
    let mut places = FxHashMap::<Variable, Vec<String>>::default();
    for home in &code.listing.homes {
        let known = places.entry(home.variable).or_default();
        known.extend(spelled(code, home).filter(|it| !known.contains(it)));
    }
    // RyuJIT numbers the hidden arguments too, after `this`.
    let has_this = il.types.signature(il.body.method).has_this;
    let mut variables: Vec<_> =
        (0..il.body.args.len() as u16).map(|it| Variable::Il(Var::Arg(it))).collect();
    let layout = layout_of(code, il, il.body.method);
    let has_buffer = layout.as_ref().is_some_and(|it| matches!(it.result, Returning::Buffer(_)));
    let has_context = layout.is_some_and(|it| it.generic_context.is_some());
    let hidden = [
        has_buffer.then_some(Variable::ReturnBuffer),
        has_context.then_some(Variable::GenericContext),
    ];
    variables.splice(usize::from(has_this)..usize::from(has_this), hidden.into_iter().flatten());
    variables.extend((0..il.body.locals.len() as u16).map(|it| Variable::Il(Var::Local(it))));

    let row = |(number, variable): (usize, Variable)| {
        let (role, facts) = match variable {
            Variable::Il(var @ Var::Arg(0)) if has_this => ("this".into(), il.variable(var)),
            Variable::Il(var @ Var::Arg(index)) => (format!("arg{index}"), il.variable(var)),
            Variable::Il(var @ Var::Local(index)) => (format!("loc{index}"), il.variable(var)),
            Variable::ReturnBuffer => ("RetBuf".into(), None),
            _ => ("TypeCtx".into(), None),
        };
        let name =
            facts.filter(|it| it.is_named && role != "this").map(|it| format!("\"{}\"", it.name));
        let homes = places.remove(&variable).filter(|it| !it.is_empty());
        LocalHome {
            variable: Some(variable),
            number: format!("V{number:02}"),
            role,
            ty: facts.map_or("nint".into(), |it| short_type(il.types, it.ty).to_string()),
            uses: None,
            home: homes.map_or("no home".into(), |it| it.join(", ")),
            remark: name.unwrap_or_default(),
        }
    };
    variables.into_iter().enumerate().map(row).collect()
}

fn spelled(code: &Code, home: &Home) -> Option<String> {
    let name = |id| Register::of(code.isa(), id, code.isa().word()).name;
    let place = match home.place {
        Place::Register(id) => name(id).into(),
        Place::Registers(first, second) => format!("{}:{}", name(first), name(second)),
        Place::Slot { base: Base::Register(base), offset: at } => {
            format!("[{}{}]", name(base), offset(at))
        }
        Place::Slot { base: Base::StackAfterProlog, offset: at } => {
            format!("[{}{}]", name(code.platform.stack_pointer()), offset(at))
        }
        Place::Slot { base: Base::StackOnEntry, .. } => return None,
    };
    Some(if home.is_by_address { format!("*{place}") } else { place })
}
