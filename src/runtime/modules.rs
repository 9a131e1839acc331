//! Module initializers, which are the static constructors of the `<Module>` types.
//!
//! CoreCLR runs one while it compiles the first method that needs the module, so before that
//! method's first instruction, and even if the need is on a path that is never taken. Here too.

use super::{Runtime, Thrown};
use crate::il::{self, Body, Handle, Instruction, Op};
use crate::metadata::{Table, Token};
use crate::types::{Def, MethodId, ModuleId, TypeId, Types};

/// The `<Module>` types that must be initialised before a body runs, in order.
pub(crate) fn module_initializers(types: &Types, body: &Body) -> Vec<TypeId> {
    if !has_module_initializers(types) {
        return Vec::new();
    }
    let mut needs = Needs { types, seen: Vec::new(), modules: Vec::new() };
    needs.method(body.method);
    for (_, instruction) in body.reachable() {
        needs.instruction(instruction);
    }
    needs.modules.into_iter().filter_map(|module| initialized_type(types, module)).collect()
}

impl Runtime<'_> {
    pub(super) fn initialize_modules(&self, body: &Body) -> Result<(), Thrown> {
        let modules = module_initializers(self.types, body);
        modules.into_iter().try_for_each(|module| self.initialize(self.table(module)))
    }

    /// An inlined method has no first call of its own.
    pub(super) fn initialize_modules_of_inlinees(
        &self,
        methods: &[MethodId],
    ) -> Result<(), Thrown> {
        if !has_module_initializers(self.types) {
            return Ok(());
        }
        let mut bodies = methods.iter().filter_map(|&method| il::analyze(self.types, method).ok());
        bodies.try_for_each(|body| self.initialize_modules(&body))
    }
}

/// Few programs have any.
fn has_module_initializers(types: &Types) -> bool {
    types.loaded_modules().any(|module| initialized_type(types, module).is_some())
}

/// A module's `<Module>`, if that has a static constructor.
fn initialized_type(types: &Types, module: ModuleId) -> Option<TypeId> {
    let token = Token::new(Table::TypeDef, 1);
    if !types.image(module).has_row(token) {
        return None;
    }
    let ty = types.named(Def { module, token }, &[]);
    types.static_constructor(ty).map(|_| ty)
}

struct Needs<'a> {
    types: &'a Types,
    seen: Vec<TypeId>,
    modules: Vec<ModuleId>,
}

impl Needs<'_> {
    /// A cast, a new array or an instance field needs only the type's layout, and so no module.
    fn instruction(&mut self, Instruction { op, prefixes, .. }: &Instruction) {
        if let Some(ty) = prefixes.constrained {
            self.ty(ty);
        }
        if let Op::Box(ty) | Op::Token(Handle::Type(ty)) = *op {
            self.ty(ty);
        } else if let Some(method) = op.method() {
            self.method(method);
        } else if let Some(field) = op.field().map(|field| self.types.field(field))
            && field.is_static()
        {
            self.ty(field.owner);
        }
    }

    fn method(&mut self, method: MethodId) {
        let method = self.types.method(method);
        self.ty(method.owner);
        for &argument in &method.arguments {
            self.ty(argument);
        }
    }

    fn ty(&mut self, ty: TypeId) {
        if self.seen.contains(&ty) {
            return;
        }
        self.seen.push(ty);
        let types = self.types;
        for def in types.ancestry(ty).filter_map(|class| types.def(class)) {
            if !self.modules.contains(&def.module) {
                self.modules.push(def.module);
            }
        }
        for &argument in types.type_arguments(ty) {
            self.ty(argument);
        }
    }
}
