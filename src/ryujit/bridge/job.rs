//! One method to compile, in terms that the driver understands.

use super::disarm::INITIALIZER;
use super::failure::BridgeError;
use super::protocol::Address;
use super::{Bridge, Owner, constants};
use crate::il::Body;
use crate::metadata::Token;
use crate::ryujit::events::inlinees::Definition;
use crate::target::Symbol;
use crate::types::{Def, TypeId, TypeKind, Types};

pub(crate) struct Job {
    pub(super) definition: Definition,
    pub(super) owner: Owner,
    pub(super) is_initializer: bool,
    /// How many arguments its IL has.
    pub(super) arguments: u16,
    /// The driver's names for the type arguments of its class, and for its own.
    pub(super) of_type: Vec<String>,
    pub(super) of_method: Vec<String>,
    /// Both, as the [`super::Compilation`] of the code that it shares will give them.
    pub(super) shared_arguments: Vec<Token>,
    /// The methods of its own assembly that it calls.
    pub(super) callees: Vec<Token>,
    /// What its code may hold the address of.
    pub(super) constants: Vec<(Symbol, Address)>,
}

impl Job {
    /// `body` must be valid: bad IL can crash the runtime. `has_inlinees` says whether to ask for
    /// the addresses that inlined code may hold too.
    pub fn new(
        bridge: &Bridge,
        types: &Types,
        body: &Body,
        has_inlinees: bool,
    ) -> Result<Job, BridgeError> {
        let method = types.method(body.method);
        let def = method.def().filter(|it| types.image(it.module).has_il(it.token));
        let Def { module, token } = def.ok_or(BridgeError::NoIl)?;
        let image = types.image(module);
        let is_input = std::ptr::eq(image, &*bridge.input);
        let owner = if is_input { bridge.owner_of_input() } else { bridge.owner_of(image)? };
        let is_initializer = &*method.name == INITIALIZER;
        if is_initializer && !is_input {
            return Err(BridgeError::ForeignInitializer(image.assembly_name().into()));
        }
        let of_type = types.type_arguments(method.owner);
        let mut shared_arguments = Vec::new();
        for &argument in of_type.iter().chain(&*method.arguments) {
            add_shared_form(types, argument, &mut shared_arguments);
        }

        let callees = body.reachable().filter_map(|(_, it)| types.method(it.op.method()?).def());
        Ok(Job {
            definition: Definition { assembly: image.assembly_name().into(), token },
            owner,
            is_initializer,
            arguments: body.args.len() as u16,
            of_type: qualified_names(types, of_type)?,
            of_method: qualified_names(types, &method.arguments)?,
            shared_arguments,
            callees: callees.filter(|it| it.module == module).map(|it| it.token).collect(),
            constants: constants::of(types, body, has_inlinees),
        })
    }
}

/// Instances share code by taking every reference type as `__Canon`.
fn add_shared_form(types: &Types, ty: TypeId, rows: &mut Vec<Token>) {
    if types.is_value_type(ty) {
        rows.extend(types.def(ty).map(|it| it.token));
        types.type_arguments(ty).iter().for_each(|&it| add_shared_form(types, it, rows));
    } else {
        rows.extend(types.find_core_type("System", "__Canon").map(|it| it.token));
    }
}

fn qualified_names(types: &Types, arguments: &[TypeId]) -> Result<Vec<String>, BridgeError> {
    let name = |&ty| {
        qualified_name(types, ty).ok_or_else(|| BridgeError::UnloadableType(types.name(ty).clone()))
    };
    arguments.iter().map(name).collect()
}

/// As `Type.GetType` wants it.
pub(super) fn qualified_name(types: &Types, ty: TypeId) -> Option<String> {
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
