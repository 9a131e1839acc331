//! One method to compile, in terms that the driver understands.

use super::disarm::INITIALIZER;
use super::failure::BridgeError;
use crate::il::{Body, Handle, Op};
use crate::metadata::Token;
use crate::types::{Def, TypeId, TypeKind, Types};

pub(crate) struct Job {
    pub(super) token: Token,
    pub(super) is_initializer: bool,
    /// How many arguments its IL has.
    pub(super) arguments: u16,
    /// The driver's names for the type arguments of its class, and for its own.
    pub(super) of_type: Vec<String>,
    pub(super) of_method: Vec<String>,
    /// Both, as the [`super::Compilation`] of the code that it shares will give them.
    pub(super) shared_arguments: Vec<Token>,
    /// The input's methods that it calls.
    pub(super) callees: Vec<Token>,
    /// What its code may hold the address of, with the driver's name for each type.
    pub(super) literals: Vec<Def>,
    pub(super) types: Vec<(TypeId, String)>,
}

impl Job {
    /// `body` must be valid: bad IL can crash the runtime.
    pub fn new(types: &Types, body: &Body) -> Result<Job, BridgeError> {
        let method = types.method(body.method);
        let own_row = |def: Option<Def>| Some(def.filter(|it| it.module == Types::MAIN)?.token);
        let token = own_row(method.def()).filter(|&it| types.image(Types::MAIN).has_il(it));
        let token = token.ok_or(BridgeError::NotInInput)?;
        let of_type = types.type_arguments(method.owner);
        let mut shared_arguments = Vec::new();
        for &argument in of_type.iter().chain(&*method.arguments) {
            add_shared_form(types, argument, &mut shared_arguments);
        }

        let mut callees = Vec::new();
        let mut literals = Vec::new();
        let mut mentioned = Vec::new();
        for (_, instruction) in body.reachable() {
            callees.extend(instruction.op.method().and_then(|it| own_row(types.method(it).def())));
            mentioned.extend(type_mentioned(types, &instruction.op));
            if let Op::String(literal) = instruction.op {
                literals.push(literal);
            }
        }
        mentioned.sort_unstable();
        mentioned.dedup();
        let named = |ty| Some((ty, qualified_name(types, ty)?));
        Ok(Job {
            token,
            is_initializer: &*method.name == INITIALIZER,
            arguments: body.args.len() as u16,
            of_type: qualified_names(types, of_type)?,
            of_method: qualified_names(types, &method.arguments)?,
            shared_arguments,
            callees,
            literals,
            types: mentioned.into_iter().filter_map(named).collect(),
        })
    }
}

fn type_mentioned(types: &Types, op: &Op) -> Option<TypeId> {
    match *op {
        Op::NewObject(constructor) => Some(types.method(constructor).owner),
        Op::NewArray(element) => Some(types.vector_of(element)),
        Op::LoadStatic(field) | Op::StoreStatic(field) | Op::StaticAddress(field) => {
            Some(types.field(field).owner)
        }
        Op::Box(ty)
        | Op::Unbox(ty)
        | Op::UnboxAny(ty)
        | Op::Cast(ty)
        | Op::IsInstance(ty)
        | Op::Token(Handle::Type(ty)) => Some(ty),
        _ => None,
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
