//! Binds names to tokens: the file's own definitions first, then rows that refer elsewhere.

use super::*;
use crate::metadata::{MethodSig, Primitive, TypeSig};

/// A class name's token, and whether it is a value type if that is known already.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    token: Token,
    is_value_type: Option<bool>,
}

impl<'m> Emitter<'m> {
    pub(super) fn assembly_ref(&mut self, name: &str) -> Token {
        match self.assembly_refs.get(name) {
            Some(&token) => token,
            None => self.declare_reference(&Assembly { name: name.into(), ..Assembly::default() }),
        }
    }

    pub(super) fn declare_reference(&mut self, assembly: &Assembly) -> Token {
        let [major, minor, build, revision] = assembly.version.map(|part| Number(part.into()));
        let (flags, key) = (Number(assembly.has_full_key.into()), Blob(&assembly.key));
        let cells =
            [major, minor, build, revision, flags, key, Text(&assembly.name), Text(""), Blob(&[])];
        let token = self.image.intern(Table::AssemblyRef, &cells);
        let label = assembly.alias.as_ref().unwrap_or(&assembly.name);
        *self.assembly_refs.entry(label.to_string()).or_insert(token)
    }

    fn core_ref(&mut self) -> Token {
        self.assembly_ref(self.core_label)
    }

    /// The class of the file that a name means, if any.
    fn own_class(&self, name: &ClassName) -> Option<ClassIndex> {
        let is_own = match &name.scope {
            Scope::Unstated => true,
            Scope::Assembly(assembly) => assembly == self.assembly_name,
            Scope::Module(module) => Some(module) == self.module.name.as_ref(),
        };
        let path: Vec<&str> = name.path.iter().map(|part| &**part).collect();
        self.classes.get(&path).copied().filter(|_| is_own)
    }

    fn bind(&mut self, name: &ClassName) -> Binding {
        if let Some(index) = self.own_class(name) {
            let is_value_type = Some(self.module.classes[index].is_value_type());
            return Binding { token: class_token(index), is_value_type };
        }
        let (mut token, is_value_type) = match &name.scope {
            Scope::Assembly(assembly) => (self.assembly_ref(assembly), None),
            Scope::Module(module) => (self.image.intern(Table::ModuleRef, &[Text(module)]), None),
            Scope::Unstated => self.find_scope(name),
        };
        for part in &name.path {
            let (namespace, name) = split_namespace(part);
            token = self.image.intern(Table::TypeRef, &[Ref(token), Text(name), Text(namespace)]);
        }
        Binding { token, is_value_type }
    }

    /// Where a type lives that the text neither defines nor gives a scope.
    fn find_scope(&mut self, name: &ClassName) -> (Token, Option<bool>) {
        let simple_name = name.path[0].strip_prefix("System.");
        let is_certain = |name| {
            matches!(name, "ValueType" | "Enum") || Primitive::from_system_name(name).is_some()
        };
        if simple_name.is_some_and(is_certain) {
            return (self.core_ref(), None);
        }
        match self.find_external(name) {
            Some(ExternalType { assembly: Some(assembly), is_value_type }) => {
                (self.assembly_ref(&assembly), Some(is_value_type))
            }
            Some(found) => (self.core_ref(), Some(found.is_value_type)),
            None if simple_name.is_some() => (self.core_ref(), Some(false)),
            None => (Token::new(Table::Module, 1), Some(false)),
        }
    }

    fn find_external(&mut self, name: &ClassName) -> Option<ExternalType> {
        let assembly = match &name.scope {
            Scope::Assembly(label) => {
                Some(self.aliased_assemblies.get(&**label).copied().unwrap_or(label))
            }
            _ => None,
        };
        let key = format!("[{}]{}", assembly.unwrap_or_default(), name.path.join("/"));
        let path: Vec<&str> = name.path.iter().map(|part| &**part).collect();
        self.externals.entry(key).or_insert_with(|| self.host.find_type(assembly, &path)).clone()
    }

    /// A signature must name `System.String` and its like by their one-byte codes.
    fn as_primitive(&self, name: &ClassName) -> Option<Primitive> {
        let [full_name] = &name.path[..] else { return None };
        let primitive = Primitive::from_system_name(full_name.strip_prefix("System.")?)?;
        let is_core = self.classes.contains_key(&["System.Object"][..]);
        (is_core || self.own_class(name).is_none()).then_some(primitive)
    }

    /// Cecil prints a generic parameter by its name alone.
    fn as_generic_param(&self, ty: &Type) -> Option<TypeSig> {
        let Type::Named { name, is_value_type: None, .. } = ty else { return None };
        let among = |params: &[GenericParam], of_method| {
            let index =
                params.iter().position(|param| name.path == std::slice::from_ref(&param.name))?;
            Some(generic_param(of_method, index as u32))
        };
        let param = among(self.method_generics, true).or_else(|| among(self.class_generics, false));
        param.filter(|_| name.scope == Scope::Unstated && self.own_class(name).is_none())
    }

    /// Cecil, which prints no scopes, does not print `instance` either.
    fn lacks_instance(&self, method: &MethodRef) -> bool {
        let Some(Type::Named { name: owner, .. }) = &method.owner else { return false };
        let path: Vec<&str> = owner.path.iter().map(|part| &**part).collect();
        !method.signature.convention.has_this
            && owner.scope == Scope::Unstated
            && self.own_class(owner).is_none()
            && self.host.is_instance_method(&path, &method.name, method.signature.params.len())
    }

    pub(super) fn type_sig(&mut self, ty: &Type) -> TypeSig {
        if let Some(param) = self.as_generic_param(ty) {
            return param;
        }
        match ty {
            Type::Primitive(primitive) => TypeSig::Primitive(*primitive),
            Type::Named { name, is_value_type, arguments } => {
                if let Some(primitive) = self.as_primitive(name) {
                    return TypeSig::Primitive(primitive);
                }
                let binding = self.bind(name);
                // monodis says `class` of the file's own structs, and the file knows better.
                let own =
                    binding.is_value_type.filter(|_| binding.token.table() == Some(Table::TypeDef));
                let is_value_type =
                    own.or(*is_value_type).or(binding.is_value_type).unwrap_or_else(|| {
                        self.find_external(name).is_some_and(|found| found.is_value_type)
                    });
                TypeSig::Named {
                    token: binding.token,
                    is_value_type,
                    arguments: self.type_sigs(arguments),
                }
            }
            Type::Derived(inner, suffix) => {
                let inner = Box::new(self.type_sig(inner));
                match suffix {
                    Suffix::Vector => TypeSig::Vector(inner),
                    Suffix::Pointer => TypeSig::Pointer(inner),
                    Suffix::ByRef => TypeSig::ByRef(inner),
                    Suffix::Pinned => TypeSig::Pinned(inner),
                    Suffix::Array { rank, sizes, lower_bounds } => {
                        let (sizes, lower_bounds) = (sizes.clone(), lower_bounds.clone());
                        TypeSig::Array { element: inner, rank: *rank, sizes, lower_bounds }
                    }
                    Suffix::Modifier { required, modifier } => TypeSig::Modified {
                        required: *required,
                        modifier: self.type_token(modifier),
                        inner,
                    },
                }
            }
            Type::FunctionPointer(signature) => {
                TypeSig::FunctionPointer(Box::new(self.method_sig(signature)))
            }
            Type::NumberedParam { of_method, index } => generic_param(*of_method, *index),
            Type::NamedParam { of_method, name, at } => {
                let params = if *of_method { self.method_generics } else { self.class_generics };
                let index =
                    params.iter().position(|param| param.name == *name).unwrap_or_else(|| {
                        let owner = if *of_method { "method" } else { "class" };
                        let fault = Fault::new(
                            *at,
                            format!("the {owner} has no generic parameter `{name}`"),
                        );
                        self.faults
                            .push(fault.suggesting(name, params.iter().map(|param| &*param.name)));
                        0
                    });
                generic_param(*of_method, index as u32)
            }
        }
    }

    pub(super) fn type_sigs(&mut self, types: &[Type]) -> Vec<TypeSig> {
        types.iter().map(|ty| self.type_sig(ty)).collect()
    }

    pub(super) fn type_token(&mut self, ty: &Type) -> Token {
        match ty {
            Type::Named { name, arguments, .. }
                if arguments.is_empty() && self.as_generic_param(ty).is_none() =>
            {
                self.bind(name).token
            }
            Type::Primitive(primitive) => {
                self.type_token(&Type::top_level(format!("System.{}", primitive.system_name())))
            }
            _ => {
                let blob = self.type_sig(ty).encode();
                self.image.intern(Table::TypeSpec, &[Blob(&blob)])
            }
        }
    }

    pub(super) fn method_sig(&mut self, signature: &Signature) -> MethodSig {
        MethodSig {
            has_this: signature.convention.has_this,
            explicit_this: signature.convention.explicit_this,
            convention: signature.convention.kind,
            generic_arity: signature.generic_arity,
            result: self.type_sig(&signature.result),
            params: self.type_sigs(&signature.params),
            sentinel: signature.sentinel.filter(|&index| index < signature.params.len()),
        }
    }

    fn owner_token(&mut self, owner: &Option<Type>) -> Token {
        owner.as_ref().map_or(class_token(GLOBAL_CLASS), |owner| self.type_token(owner))
    }

    pub(super) fn definition(&self, owner: Token, name: &str, signature: &[u8]) -> Option<Token> {
        (owner.table() == Some(Table::TypeDef)).then_some(())?;
        self.members.get(&member_key(owner, name, signature)).copied()
    }

    fn member_ref(&mut self, parent: Token, name: &str, signature: &[u8]) -> Token {
        self.image.intern(Table::MemberRef, &[Ref(parent), Text(name), Blob(signature)])
    }

    pub(super) fn field_token(&mut self, field: &FieldRef) -> Token {
        let (owner, signature) =
            (self.owner_token(&field.owner), self.type_sig(&field.ty).encode_field());
        let own = self.definition(owner, &field.name, &signature);
        own.unwrap_or_else(|| self.member_ref(owner, &field.name, &signature))
    }

    pub(super) fn method_token(&mut self, method: &MethodRef) -> Token {
        let (owner, mut signature) =
            (self.owner_token(&method.owner), self.method_sig(&method.signature));
        signature.has_this |= self.lacks_instance(method);
        let blob = signature.encode();
        let token = self.definition(owner, &method.name, &blob).unwrap_or_else(|| {
            // A vararg call site refers to the definition, which lacks the extra arguments.
            if let Some(fixed) = signature.sentinel.take() {
                signature.params.truncate(fixed);
                let parent = self.definition(owner, &method.name, &signature.encode());
                return self.member_ref(parent.unwrap_or(owner), &method.name, &blob);
            }
            // The file's own method is found even if the reference lacks `instance`.
            signature.has_this = true;
            let own = self.definition(owner, &method.name, &signature.encode());
            own.unwrap_or_else(|| self.member_ref(owner, &method.name, &blob))
        });
        if method.type_arguments.is_empty() {
            return token;
        }
        let arguments = TypeSig::encode_type_arguments(&self.type_sigs(&method.type_arguments));
        self.image.intern(Table::MethodSpec, &[Ref(token), Blob(&arguments)])
    }
}

fn generic_param(of_method: bool, index: u32) -> TypeSig {
    if of_method { TypeSig::MethodParam(index) } else { TypeSig::TypeParam(index) }
}
