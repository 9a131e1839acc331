//! Tokens and signatures as ILAsm text, read straight from an image, so that nothing has to
//! resolve. Scopes and the words `class` and `valuetype` are left out for brevity; the assembler
//! reads the result all the same.

use std::cell::Cell;

use crate::metadata::{CallingConvention, Image, MethodSig, Primitive, Table, Token, TypeSig};

/// How many types and tokens one operand may spell out. A damaged image can hold cycles.
const BUDGET: u32 = 500;

pub(super) struct Speller<'a> {
    image: &'a Image,
    /// The method being printed, whose generic parameters have names.
    method: Token,
    budget: Cell<u32>,
}

/// Whose generic parameters `!0` and `!!0` are.
#[derive(Clone, Copy, PartialEq)]
enum Params {
    Own,
    /// Those of the member that is referred to.
    Callees,
}

impl<'a> Speller<'a> {
    pub fn new(image: &'a Image, method: Token) -> Self {
        Self { image, method, budget: Cell::new(BUDGET) }
    }

    /// Any operand that is a token.
    pub fn operand(&self, token: Token) -> String {
        self.budget.set(BUDGET);
        self.image.user_string(token).map_or_else(|| self.token(token), |text| quoted(&text))
    }

    pub fn local(&self, signature: &TypeSig) -> String {
        self.budget.set(BUDGET);
        self.ty(signature, Params::Own)
    }

    /// What `ldtoken` puts before its operand.
    pub fn member_keyword(&self, token: Token) -> &'static str {
        let is_field = || TypeSig::is_field_sig(self.image.member_ref(token).signature);
        match token.table() {
            Some(Table::Field) => "field ",
            Some(Table::MemberRef) if is_field() => "field ",
            Some(Table::MethodDef | Table::MethodSpec | Table::MemberRef) => "method ",
            _ => "",
        }
    }

    fn spend(&self) -> bool {
        self.budget.replace(self.budget.get().saturating_sub(1)) > 0
    }

    fn token(&self, token: Token) -> String {
        let known = (self.image.has_row(token) && self.spend()).then(|| self.row(token));
        known.flatten().unwrap_or_else(|| format!("{token:?}"))
    }

    fn row(&self, token: Token) -> Option<String> {
        let image = self.image;
        Some(match token.table()? {
            Table::TypeDef => {
                let row = image.type_def(token);
                self.type_name(image.enclosing_type(token), row.namespace, row.name)
            }
            Table::TypeRef => {
                let row = image.type_ref(token);
                let outer = Some(row.scope).filter(|scope| scope.table() == Some(Table::TypeRef));
                self.type_name(outer, row.namespace, row.name)
            }
            Table::TypeSpec => self.ty(&TypeSig::decode(image.type_spec(token)).ok()?, Params::Own),
            Table::StandAloneSig => self.method_sig(
                &MethodSig::decode(image.stand_alone_sig(token)).ok()?,
                "",
                Params::Own,
            ),
            Table::MethodSpec => {
                let (method, blob) = image.method_spec(token);
                let arguments = TypeSig::decode_type_arguments(blob).ok()?;
                self.member(method, &format!("<{}>", self.list(&arguments, Params::Own)))?
            }
            _ => self.member(token, "")?,
        })
    }

    fn member(&self, token: Token, type_arguments: &str) -> Option<String> {
        let image = self.image;
        let (owner, name, blob) = match token.table()? {
            Table::Field => {
                (image.owner_of(token), image.field(token).name, image.field(token).signature)
            }
            Table::MethodDef => {
                (image.owner_of(token), image.name_of(token), image.method(token).signature)
            }
            Table::MemberRef => {
                let row = image.member_ref(token);
                let is_call_site = image.member_parent(token).table() == Some(Table::MethodDef);
                (
                    if is_call_site {
                        image.owner_of(image.member_parent(token))
                    } else {
                        image.member_parent(token)
                    },
                    row.name,
                    row.signature,
                )
            }
            _ => return None,
        };
        let is_global =
            owner == Token::new(Table::TypeDef, 1) || owner.table() == Some(Table::ModuleRef);
        let owner = if is_global { String::new() } else { self.token(owner) + "::" };
        let name = format!("{owner}{}{type_arguments}", identifier(name));
        Some(match TypeSig::decode_field(blob) {
            Ok(ty) => format!("{} {name}", self.ty(&ty, Params::Callees)),
            Err(_) => self.method_sig(&MethodSig::decode(blob).ok()?, &name, Params::Callees),
        })
    }

    fn type_name(&self, outer: Option<Token>, namespace: &str, name: &str) -> String {
        let outer = outer.map(|outer| self.token(outer) + "/").unwrap_or_default();
        let dot = if namespace.is_empty() { "" } else { "." };
        outer + &identifier(&format!("{namespace}{dot}{name}"))
    }

    fn method_sig(&self, signature: &MethodSig, name: &str, params: Params) -> String {
        let this = match (signature.has_this, signature.explicit_this) {
            (true, true) => "instance explicit ",
            (true, false) => "instance ",
            (false, _) => "",
        };
        let convention = match signature.convention {
            CallingConvention::Managed => "",
            CallingConvention::Vararg => "vararg ",
            CallingConvention::Cdecl => "unmanaged cdecl ",
            CallingConvention::Stdcall => "unmanaged stdcall ",
            CallingConvention::Thiscall => "unmanaged thiscall ",
            CallingConvention::Fastcall => "unmanaged fastcall ",
            CallingConvention::Unmanaged => "unmanaged ",
        };
        let mut list: Vec<_> =
            signature.params.iter().map(|param| self.ty(param, params)).collect();
        if let Some(index) = signature.sentinel {
            list.insert(index, "...".into());
        }
        format!(
            "{this}{convention}{} {name}({})",
            self.ty(&signature.result, params),
            list.join(", ")
        )
    }

    fn list(&self, types: &[TypeSig], params: Params) -> String {
        types.iter().map(|ty| self.ty(ty, params)).collect::<Vec<_>>().join(", ")
    }

    fn ty(&self, signature: &TypeSig, params: Params) -> String {
        if !self.spend() {
            return "...".into();
        }
        let inner = |signature| self.ty(signature, params);
        match signature {
            TypeSig::Primitive(primitive) => Primitive::il_keyword(*primitive).into(),
            TypeSig::Named { token, arguments, .. } if arguments.is_empty() => self.token(*token),
            TypeSig::Named { token, arguments, .. } => {
                format!("{}<{}>", self.token(*token), self.list(arguments, params))
            }
            TypeSig::Vector(element) => inner(element) + "[]",
            TypeSig::Array { element, rank, sizes, lower_bounds } => {
                let dimension = |index: usize| match (
                    lower_bounds.get(index),
                    sizes.get(index).filter(|&&size| size > 0),
                ) {
                    (lower, Some(&size)) => {
                        let lower = i64::from(*lower.unwrap_or(&0));
                        format!("{lower}...{}", lower + i64::from(size) - 1)
                    }
                    (Some(lower), None) => format!("{lower}..."),
                    (None, None) => if *rank == 1 { "..." } else { "" }.into(),
                };
                let dimensions: Vec<_> = (0..(*rank).min(64) as usize).map(dimension).collect();
                format!("{}[{}]", inner(element), dimensions.join(","))
            }
            TypeSig::Pointer(pointee) => inner(pointee) + "*",
            TypeSig::ByRef(pointee) => inner(pointee) + "&",
            TypeSig::Pinned(pinned) => inner(pinned) + " pinned",
            TypeSig::FunctionPointer(target) => {
                format!("method {}", self.method_sig(target, "*", params))
            }
            TypeSig::TypeParam(index) => {
                format!("!{}", self.generic_param(self.image.owner_of(self.method), *index, params))
            }
            TypeSig::MethodParam(index) => {
                format!("!!{}", self.generic_param(self.method, *index, params))
            }
            TypeSig::Modified { required, modifier, inner: modified } => {
                let keyword = if *required { "modreq" } else { "modopt" };
                format!("{} {keyword}({})", inner(modified), self.token(*modifier))
            }
        }
    }

    fn generic_param(&self, owner: Token, index: u32, params: Params) -> String {
        let declared = self.image.generic_params(owner).nth(index as usize);
        declared
            .filter(|_| params == Params::Own)
            .map_or(index.to_string(), |param| identifier(param.name))
    }
}

/// A name, in quotes if IL needs them.
pub(super) fn identifier(name: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "_$@`?.".contains(character);
    let starts_well = !name.starts_with(|first: char| first.is_ascii_digit() || first == '.');
    match matches!(name, ".ctor" | ".cctor")
        || starts_well && !name.is_empty() && name.chars().all(is_plain)
    {
        true => name.to_owned(),
        false => format!("'{}'", name.replace('\\', r"\\").replace('\'', r"\'")),
    }
}

fn quoted(text: &[u16]) -> String {
    let escaped = char::decode_utf16(text.iter().copied()).map(|decoded| match decoded {
        Ok(special @ ('"' | '\\' | '\n' | '\r' | '\t')) => special.escape_default().to_string(),
        Ok(control) if control.is_control() => format!("\\u{:04x}", u32::from(control)),
        Ok(plain) => plain.to_string(),
        Err(lone) => format!("\\u{:04x}", lone.unpaired_surrogate()),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
