//! What has a name in a method: its arguments and locals, and its assembly's classes and statics.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::memory::{Place, field_name};
use crate::il::{Body, StackType, Var};
use crate::interp::Activation;
use crate::metadata::{Primitive, Table};
use crate::project::Project;
use crate::types::{Def, FieldId, MethodId, TypeId, TypeKind, Types};

/// The name of a method's generic definition, or its own.
pub(super) fn definition_name(types: &Types, method: MethodId) -> &str {
    types.method_name(types.method(method).def().map_or(method, |def| types.open_method(def)))
}

/// As IL spells it but without namespaces, which would leave no room for a value: `List<int32>`.
pub(super) fn type_name(types: &Types, ty: TypeId) -> String {
    match *types.kind(ty) {
        TypeKind::Named { def, ref arguments } if types.as_primitive(ty).is_none() => {
            let name = types.image(def.module).type_def(def.token).name;
            let arguments: Vec<_> = arguments.iter().map(|&it| type_name(types, it)).collect();
            match name.rsplit_once('`').map_or(name, |(name, _)| name) {
                name if arguments.is_empty() => name.to_owned(),
                name => format!("{name}<{}>", arguments.join(",")),
            }
        }
        TypeKind::Vector(element) => type_name(types, element) + "[]",
        TypeKind::ByRef(pointee) => type_name(types, pointee) + "&",
        _ => types.il_name(ty).to_string(),
    }
}

/// `Account.Opened`.
pub(super) fn static_name(types: &Types, field: FieldId) -> String {
    format!("{}.{}", type_name(types, types.field(field).owner), field_name(types, field))
}

/// The values on a call's evaluation stack, bottom first, each with its type's name.
pub(super) fn stack_of(types: &Types, call: &Activation) -> Vec<(String, Place)> {
    let entry = |(entry, address): (StackType, _)| {
        let ty = match entry {
            StackType::Int32 => types.primitive(Primitive::Int32),
            StackType::Int64 => types.primitive(Primitive::Int64),
            StackType::NativeInt => types.primitive(Primitive::IntPtr),
            StackType::Float32 => types.primitive(Primitive::Single),
            StackType::Float64 => types.primitive(Primitive::Double),
            StackType::Object(ty) if !types.is_value_type(ty) => ty,
            StackType::Null | StackType::Object(_) => types.object(),
            StackType::ByRef(pointee) => types.byref_to(pointee),
            StackType::Struct(ty) => ty,
        };
        let name = match entry {
            StackType::Object(_) | StackType::Struct(_) | StackType::ByRef(_) => {
                type_name(types, ty)
            }
            _ => entry.name(types).to_string(),
        };
        (name, Place { ty, address })
    };
    call.stack(types).into_iter().map(entry).collect()
}

pub(super) struct Variable {
    pub var: Var,
    pub name: String,
    pub ty: TypeId,
}

impl Variable {
    pub fn place_in(&self, call: &Activation) -> Place {
        Place { ty: self.ty, address: call.address_of(self.var) }
    }
}

pub(super) struct Scope {
    pub method: MethodId,
    /// The arguments, and then the locals.
    pub variables: Vec<Variable>,
    /// The source line that each run of IL comes from, by rising offset.
    pub lines: Vec<(u32, Option<u32>)>,
}

impl Scope {
    pub fn new(types: &Types, body: &Body, annotations: crate::il::Annotations) -> Scope {
        let variable = |var, ty, name: Option<&str>, fallback: String| {
            let name = name.filter(|name| !name.is_empty()).map_or(fallback, str::to_owned);
            Variable { var, name, ty }
        };
        let mut variables = Vec::new();
        for (index, &ty) in body.args.iter().enumerate() {
            let name = types.argument_name(body.method, index);
            variables.push(variable(Var::Arg(index as u16), ty, name, format!("A_{index}")));
        }
        for (index, local) in body.locals.iter().enumerate() {
            let name = annotations.local_names.get(index).and_then(Option::as_deref);
            variables.push(variable(
                Var::Local(index as u16),
                local.ty,
                name,
                format!("V_{index}"),
            ));
        }
        Scope { method: body.method, variables, lines: annotations.source_lines }
    }

    /// The method's own class, and then the others of its assembly that need no type arguments.
    pub fn classes(&self, types: &Types) -> Vec<TypeId> {
        let method = types.method(self.method);
        let mut classes = vec![method.owner];
        let Some(Def { module, .. }) = method.def() else { return classes };
        let image = types.image(module);
        let plain =
            image.tokens(Table::TypeDef).filter(|&token| image.generic_params(token).len() == 0);
        let plain = plain.map(|token| types.named(Def { module, token }, &[]));
        classes.extend(plain.filter(|&ty| ty != method.owner));
        classes
    }

    /// The line that an instruction belongs to, and whether a statement begins with it.
    pub fn line_at(&self, offset: u32) -> Option<(u32, bool)> {
        let after = self.lines.partition_point(|&(start, _)| start <= offset);
        let (start, line) = self.lines[after.checked_sub(1)?];
        Some((line?, start == offset))
    }
}

/// Works each out once.
pub(super) struct Scopes<'a> {
    project: &'a Project,
    scopes: RefCell<FxHashMap<MethodId, Rc<Scope>>>,
    statics: RefCell<FxHashMap<TypeId, Rc<[FieldId]>>>,
}

impl<'a> Scopes<'a> {
    pub fn new(project: &'a Project) -> Self {
        Scopes { project, scopes: RefCell::default(), statics: RefCell::default() }
    }

    pub fn of(&self, types: &Types, body: &Body) -> Rc<Scope> {
        let scope = || Rc::new(Scope::new(types, body, self.project.annotations(body.method)));
        self.scopes.borrow_mut().entry(body.method).or_insert_with(scope).clone()
    }

    /// The static fields of [`Scope::classes`], without those of classes that a compiler made.
    pub fn statics(&self, types: &Types, scope: &Scope) -> Rc<[FieldId]> {
        let owner = types.method(scope.method).owner;
        let is_shown = |&class: &TypeId| {
            let name = types.name(class);
            class == owner
                || **name == *"<Module>"
                || !name.starts_with('<') && !name.contains("+<")
        };
        let has_storage = |&id: &FieldId| {
            let field = types.field(id);
            field.is_static() && !field.is_literal() && types.check_layout(field.ty).is_ok()
        };
        let list = || {
            let classes = scope.classes(types).into_iter().filter(is_shown);
            classes.flat_map(|class| types.fields(class)).filter(has_storage).collect()
        };
        self.statics.borrow_mut().entry(owner).or_insert_with(list).clone()
    }
}
