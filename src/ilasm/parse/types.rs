//! Types, signatures and references to members.

use super::declarations::Aliased;
use super::*;
use crate::metadata::{CallingConvention, MAX_COMPRESSED, MAX_SIGNATURE_DEPTH, Primitive};

/// A longer phrase comes before any that begins it.
const PRIMITIVES: &[(&str, Primitive)] = &[
    ("int32", Primitive::Int32),
    ("void", Primitive::Void),
    ("string", Primitive::String),
    ("object", Primitive::Object),
    ("bool", Primitive::Boolean),
    ("int64", Primitive::Int64),
    ("float64", Primitive::Double),
    ("float32", Primitive::Single),
    ("char", Primitive::Char),
    ("int8", Primitive::SByte),
    ("int16", Primitive::Int16),
    ("uint8", Primitive::Byte),
    ("uint16", Primitive::UInt16),
    ("uint32", Primitive::UInt32),
    ("uint64", Primitive::UInt64),
    ("unsigned int8", Primitive::Byte),
    ("unsigned int16", Primitive::UInt16),
    ("unsigned int32", Primitive::UInt32),
    ("unsigned int64", Primitive::UInt64),
    ("native int", Primitive::IntPtr),
    ("native uint", Primitive::UIntPtr),
    ("native unsigned int", Primitive::UIntPtr),
    ("typedref", Primitive::TypedReference),
    ("refany", Primitive::TypedReference),
    ("wchar", Primitive::Char),
];

const CONVENTIONS: &[(&str, CallingConvention)] = &[
    ("default", CallingConvention::Managed),
    ("vararg", CallingConvention::Vararg),
    ("unmanaged cdecl", CallingConvention::Cdecl),
    ("unmanaged stdcall", CallingConvention::Stdcall),
    ("unmanaged thiscall", CallingConvention::Thiscall),
    ("unmanaged fastcall", CallingConvention::Fastcall),
    ("unmanaged", CallingConvention::Unmanaged),
];

const VALUE_TYPE_OR_CLASS: &[(&str, bool)] =
    &[("class", false), ("valuetype", true), ("value class", true)];

/// What C# and other languages call a primitive, with the IL for it.
const FOREIGN_NAMES: &[(&str, &str)] = &[
    ("int", "int32"),
    ("uint", "uint32"),
    ("long", "int64"),
    ("ulong", "uint64"),
    ("short", "int16"),
    ("ushort", "uint16"),
    ("byte", "uint8"),
    ("sbyte", "int8"),
    ("float", "float32"),
    ("double", "float64"),
    ("nint", "native int"),
    ("nuint", "native uint"),
];

impl<'a> Parser<'a> {
    pub(super) fn primitive(&mut self) -> Option<Primitive> {
        self.eat_one_of(PRIMITIVES)
    }

    pub(super) fn ty(&mut self) -> Result<Type<'a>> {
        self.type_before(false)
    }

    /// The result of a function pointer ends at the `*(` that follows it.
    fn type_before(&mut self, function_star: bool) -> Result<Type<'a>> {
        let at = self.at();
        let mut ty = self.nested(Self::type_without_suffix)?;
        for depth in ty.depth().. {
            if depth > MAX_SIGNATURE_DEPTH {
                let message = format!("this type nests more than {MAX_SIGNATURE_DEPTH} deep");
                return Err(Fault::new(at, message).into());
            }
            if function_star && self.peek() == "*" && self.ahead(1) == "(" {
                break;
            }
            match self.suffix()? {
                Some(suffix) => ty = Type::Derived(Box::new(ty), suffix),
                None => break,
            }
        }
        Ok(ty)
    }

    fn type_without_suffix(&mut self) -> Result<Type<'a>> {
        if let Some(primitive) = self.primitive() {
            return Ok(Type::Primitive(primitive));
        }
        match self.peek() {
            "!" | "!!" => return self.generic_param_use(),
            "method" => return self.function_pointer(),
            _ => {}
        }
        let stated = self.eat_one_of(VALUE_TYPE_OR_CLASS);
        let bare_word =
            (stated.is_none() && self.kind() == Kind::Word).then(|| (self.at(), self.peek()));
        let mut ty = match self.alias(Aliased::to_type) {
            Some(ty) => ty,
            None => {
                let name = self.class_name()?;
                self.bare_words.extend(bare_word.filter(|&(_, word)| name.path[..] == [word]));
                Type::Named { name, is_value_type: None, arguments: Vec::new() }
            }
        };
        if let Type::Named { is_value_type, arguments, .. } = &mut ty {
            *is_value_type = stated.or(*is_value_type);
            if self.at_type_arguments() {
                self.advance();
                *arguments = self.list(">", Self::ty)?;
            }
        }
        Ok(ty)
    }

    /// A `<` that begins neither an arity, `<[1]>`, nor the next name, as in Cecil's `Foo <>c::x`.
    fn at_type_arguments(&self) -> bool {
        let is_arity = self.ahead(1) == "[" && self.token(2).kind == Kind::Number;
        self.peek() == "<" && self.ahead(1) != ">" && !is_arity
    }

    fn generic_param_use(&mut self) -> Result<Type<'a>> {
        let (at, of_method) = (self.at(), self.advance() == "!!");
        if self.kind() == Kind::Number {
            return Ok(Type::NumberedParam { of_method, index: self.unsigned::<u16>()?.into() });
        }
        // monodis loses the name in a property, where no code depends on it.
        if self.in_association && self.eat_phrase("( null )") {
            return Ok(Type::NumberedParam { of_method, index: 0 });
        }
        let name = self.name()?;
        let is_loose =
            !of_method && self.class == GLOBAL_CLASS && self.loose_type_params.len() < 64;
        if is_loose && !self.loose_type_params.contains(&name) {
            self.loose_type_params.push(name.clone());
        }
        Ok(Type::NamedParam { of_method, name, at })
    }

    fn function_pointer(&mut self) -> Result<Type<'a>> {
        self.advance();
        let (convention, result) = (self.convention(), self.type_before(true)?);
        self.expect("*")?;
        let (signature, _) = self.parameters(convention, result)?;
        Ok(Type::FunctionPointer(Box::new(signature)))
    }

    pub(super) fn class_name(&mut self) -> Result<ClassName<'a>> {
        if let Some(name) = self.relative_class_name()? {
            return Ok(name);
        }
        let scope =
            if self.peek() == "[" { self.in_brackets(Self::scope)? } else { Scope::Unstated };
        if !self.at_name() && self.peek() != "<" {
            return Err(self.expected_operand("a type"));
        }
        let mut path = vec![self.name()?];
        while self.eat("/") {
            if path.len() == MAX_NESTING {
                return Err(self.give_up(format!("this nests more than {MAX_NESTING} deep")));
            }
            path.push(self.name()?);
        }
        Ok(ClassName { scope, path })
    }

    fn scope(&mut self) -> Result<Scope<'a>> {
        if self.eat("*") {
            return Ok(Scope::Unstated);
        }
        let scope = if self.eat(".module") { Scope::Module } else { Scope::Assembly };
        self.name().map(scope)
    }

    /// `.this`, `.base` or `.nester`.
    fn relative_class_name(&mut self) -> Result<Option<ClassName<'a>>> {
        let class = &self.module.classes[self.class];
        let local =
            |class: &Class<'a>| ClassName { scope: Scope::Unstated, path: class.path.clone() };
        let name = match (self.peek(), &class.extends) {
            (".this", _) => Some(local(class)),
            (".nester", _) => class.enclosing.map(|outer| local(&self.module.classes[outer])),
            (".base", Some(Type::Named { name, .. })) => Some(name.clone()),
            (".base", None) if self.class != GLOBAL_CLASS => {
                Some(ClassName { scope: Scope::Unstated, path: vec!["System.Object".into()] })
            }
            (".base", _) => None,
            _ => return Ok(None),
        };
        let (at, word) = (self.at(), self.advance());
        name.map(Some).ok_or_else(|| Fault::new(at, format!("`{word}` names no class here")).into())
    }

    fn suffix(&mut self) -> Result<Option<Suffix<'a>>> {
        let simple = match self.peek() {
            "*" => Suffix::Pointer,
            "&" => Suffix::ByRef,
            "pinned" => Suffix::Pinned,
            "modreq" | "modopt" => {
                let required = self.advance() == "modreq";
                let modifier = self.nested(|this| this.in_parentheses(Self::ty))?;
                return Ok(Some(Suffix::Modifier { required, modifier: Box::new(modifier) }));
            }
            // Any other bracket opens the scope of the next name.
            "[" if self.token(1).kind == Kind::Number
                || matches!(self.ahead(1), "]" | "," | "..." | "-") =>
            {
                return self.in_brackets(Self::bounds).map(Some);
            }
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(simple))
    }

    fn bounds(&mut self) -> Result<Suffix<'a>> {
        if self.peek() == "]" {
            return Ok(Suffix::Vector);
        }
        let (mut rank, mut sizes, mut lower_bounds) = (0, Vec::new(), Vec::new());
        while rank == 0 || self.eat(",") {
            let at = self.at();
            let first = self.bound()?;
            let (lower, size) = match self.eat("...") {
                true => (first, self.bound()?.map(|upper| upper - first.unwrap_or(0) + 1)),
                false => (first.map(|_| 0), first),
            };
            if let Some(lower) = lower {
                lower_bounds.resize(rank, 0);
                lower_bounds.push(lower as i32);
            }
            if let Some(size) = size {
                let size = u32::try_from(size).ok().filter(|&size| size <= MAX_COMPRESSED);
                sizes.resize(rank, 0);
                sizes.push(size.ok_or_else(|| Fault::new(at, "these bounds give no valid size"))?);
            }
            rank += 1;
        }
        Ok(Suffix::Array { rank: rank as u32, sizes, lower_bounds })
    }

    fn bound(&mut self) -> Result<Option<i64>> {
        self.at_number().then(|| self.unsigned::<i32>().map(i64::from)).transpose()
    }

    pub(super) fn convention(&mut self) -> Convention {
        let mut convention = Convention::default();
        while matches!(self.peek(), "instance" | "explicit") {
            convention.explicit_this |= self.advance() == "explicit";
            convention.has_this = true;
        }
        convention.kind = self.eat_one_of(CONVENTIONS).unwrap_or_default();
        convention
    }

    /// `( ... )`: the signature, and the rest of what each parameter says.
    pub(super) fn parameters(
        &mut self,
        convention: Convention,
        result: Type<'a>,
    ) -> Result<(Signature<'a>, Vec<Param<'a>>)> {
        let mut signature =
            Signature { convention, generic_arity: 0, result, params: Vec::new(), sentinel: None };
        let mut params = Vec::new();
        self.expect("(")?;
        self.list(")", |this| {
            if this.eat("...") {
                signature.sentinel = Some(signature.params.len());
                if matches!(this.peek(), "," | ")") {
                    return Ok(());
                }
            }
            let (ty, mut param) = this.type_with_flags()?;
            if this.at_name() {
                param.name = this.name()?;
            }
            signature.params.push(ty);
            params.push(param);
            Ok(())
        })?;
        Ok((signature, params))
    }

    /// `[in] type marshal(...)`
    pub(super) fn type_with_flags(&mut self) -> Result<(Type<'a>, Param<'a>)> {
        let flags = if self.peek() == "[" { self.flags(0, &[keywords::PARAM])? as u16 } else { 0 };
        let (ty, marshal) = (self.ty()?, self.marshal()?);
        Ok((
            ty,
            Param { flags, extras: Extras { marshal, ..Extras::default() }, ..Param::default() },
        ))
    }

    /// The operand of `calli`.
    pub(super) fn call_site(&mut self) -> Result<Signature<'a>> {
        let (convention, result) = (self.convention(), self.ty()?);
        Ok(self.parameters(convention, result)?.0)
    }

    pub(super) fn method_name(&mut self) -> Result<Name<'a>> {
        match self.peek() {
            ".ctor" | ".cctor" => Ok(self.name_part()),
            _ => self.name(),
        }
    }

    /// `Type::`, if that is what comes next.
    fn owner(&mut self) -> Result<Option<Type<'a>>> {
        let (start, bare_words) = (self.position, self.bare_words.len());
        let could_be_global = self.at_name() && !matches!(self.peek(), "class" | "valuetype");
        if matches!(self.peek(), ".ctor" | ".cctor") {
            return Ok(None);
        }
        let owner = self.ty();
        if could_be_global && self.peek() != "::" && self.last_straw.is_none() {
            self.position = start;
            self.bare_words.truncate(bare_words);
            return Ok(None);
        }
        let owner = owner?;
        self.expect("::")?;
        Ok(Some(owner))
    }

    pub(super) fn method_ref(&mut self) -> Result<MethodRef<'a>> {
        if let Some(method) = self.alias(Aliased::to_method) {
            return Ok(method);
        }
        let (mut convention, result) = (self.convention(), self.ty()?);
        let (owner, name) = (self.owner()?, self.method_name()?);
        convention.has_this |= name == ".ctor";
        let (mut arity, mut type_arguments) = (0, Vec::new());
        if self.at_type_arguments() {
            self.advance();
            type_arguments = self.list(">", Self::ty)?;
            arity = type_arguments.len() as u32;
        } else if self.peek() == "<" {
            arity =
                self.between(["<", ">"], |this| this.in_brackets(Self::unsigned::<u16>))?.into();
        }
        let signature =
            Signature { generic_arity: arity, ..self.parameters(convention, result)?.0 };
        Ok(MethodRef { owner, name, signature, type_arguments })
    }

    pub(super) fn field_ref(&mut self) -> Result<FieldRef<'a>> {
        match self.alias(Aliased::to_field) {
            Some(field) => Ok(field),
            None => Ok(FieldRef { ty: self.ty()?, owner: self.owner()?, name: self.name()? }),
        }
    }

    /// The operand of `ldtoken`: a type, `method ...` or `field ...`.
    pub(super) fn member_or_type(&mut self) -> Result<Operand<'a>> {
        if let Some(member) = self.alias(Aliased::to_member) {
            return Ok(member);
        }
        let start = self.position;
        if self.eat("field") {
            return Ok(Operand::Field(Box::new(self.field_ref()?)));
        }
        if self.eat("method") {
            // A function pointer type begins the same way, but has no name.
            match self.method_ref() {
                Ok(method) => return Ok(Operand::Method(Box::new(method))),
                Err(fault) if self.peek() != "(" => return Err(fault),
                Err(_) => self.position = start,
            }
        }
        self.ty().map(Operand::Type)
    }
}

/// The primitive that a word which names no class was probably meant to be.
pub(super) fn likely_primitive(word: &str) -> Option<&'static str> {
    let foreign = FOREIGN_NAMES.iter().find(|(name, _)| *name == word).map(|&(_, il)| il);
    let is_lowercase =
        !word.contains(|character: char| character.is_uppercase() || character == '.');
    let keywords = PRIMITIVES.iter().map(|&(keyword, _)| keyword);
    foreign.or_else(|| crate::diagnostic::likely_word(word, keywords).filter(|_| is_lowercase))
}

/// Whether a word is a keyword with which a type or a signature begins.
pub(super) fn begins_signature(word: &str) -> bool {
    let phrases = PRIMITIVES.iter().map(|it| it.0).chain(VALUE_TYPE_OR_CLASS.iter().map(|it| it.0));
    phrases.chain(["instance", "method"]).any(|phrase| phrase.split(' ').next() == Some(word))
}
