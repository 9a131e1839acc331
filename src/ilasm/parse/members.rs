//! `.field`, and the header of a `.method`.

use super::keywords::{FIELD, MEMBER_ACCESS, METHOD, METHOD_IMPL, PINVOKE};
use super::*;
use crate::ilasm::MethodSource;
use crate::metadata::Primitive;
use crate::metadata::flags::{field, method};

/// `specialname` and `rtspecialname`, which the name decides.
const SPECIAL_FIELD: u16 = 0x600;
const SPECIAL_METHOD: u16 = 0x1800;

impl<'a> Parser<'a> {
    pub(super) fn field(&mut self) -> Result<()> {
        let start = self.position;
        let blame = |this: &Self, fault: Box<Fault>| {
            Box::new(this.blame_misspelt_keyword(*fault, start, &[MEMBER_ACCESS, FIELD]))
        };
        let mut field = self.field_declaration().map_err(|fault| blame(self, fault))?;
        if self.at_name() && !self.token(0).starts_line {
            return Err(blame(self, self.expected("the end of the field")));
        }
        field.extras.attributes = self.attributes()?;
        self.current_class().fields.push(field);
        Ok(())
    }

    fn field_declaration(&mut self) -> Result<Field<'a>> {
        let at = self.at();
        self.advance();
        let offset = (self.peek() == "[").then(|| self.in_brackets(Self::unsigned)).transpose()?;
        let flags = self.flags(0, &[MEMBER_ACCESS, FIELD])?;
        let marshal = self.marshal()?;
        let mut flags = self.flags(flags, &[MEMBER_ACCESS, FIELD])? as u16;
        let (ty, name) = (self.ty()?, self.name()?);
        if self.class == GLOBAL_CLASS {
            flags |= field::STATIC;
        } else if name == "value__" {
            flags |= SPECIAL_FIELD;
        }
        let data_label = self.eat("at").then(|| self.data_label()).transpose()?;
        let extras = Extras { marshal, constant: self.constant()?, attributes: Vec::new() };
        Ok(Field { at, name, flags, ty, offset, data_label, extras })
    }

    fn data_label(&mut self) -> Result<(Name<'a>, Pos)> {
        let at = self.at();
        Ok((self.name()?, at))
    }

    pub(super) fn method(&mut self) -> Result<Method<'a>> {
        let (at, start) = (self.at(), self.position);
        let mut method = match self.method_header() {
            Ok(method) => method,
            Err(fault) => {
                self.recover_in_header(*fault, start, &[MEMBER_ACCESS, METHOD, METHOD_IMPL])?;
                return self.body_of_unknown_method(at);
            }
        };
        self.body(&mut method, true);
        method.source.span = at..Pos(self.tokens[self.position - 1].at.0 + 1);
        Ok(method)
    }

    /// The file is refused already; the body is read only for its own faults.
    fn body_of_unknown_method(&mut self, at: Pos) -> Result<Method<'a>> {
        let signature = Signature {
            convention: Convention::default(),
            generic_arity: 0,
            result: Type::Primitive(Primitive::Void),
            params: Vec::new(),
            sentinel: None,
        };
        let mut method = new_method(format!("<unreadable at {}>", at.0).into(), signature);
        self.body(&mut method, false);
        method.body = Body { faults: method.body.faults, ..Body::default() };
        method.flags = method::STATIC | method::ABSTRACT;
        Ok(method)
    }

    fn method_header(&mut self) -> Result<Method<'a>> {
        self.advance();
        let mut flags = self.flags(0, &[MEMBER_ACCESS, METHOD])?;
        let pinvoke =
            self.eat("pinvokeimpl").then(|| self.in_parentheses(Self::pinvoke)).transpose()?;
        flags = self.flags(flags, &[MEMBER_ACCESS, METHOD])?;
        let mut flags = flags as u16;
        let mut convention = self.convention();
        let (result, result_param) = self.type_with_flags()?;
        let (name, generics) = (self.method_name()?, self.generic_params()?);
        match &*name {
            ".ctor" => flags |= SPECIAL_METHOD,
            ".cctor" => flags |= SPECIAL_METHOD | method::STATIC,
            _ => {}
        }
        // As in ilasm, a global method is static unless it says `instance`.
        if self.class == GLOBAL_CLASS && !convention.has_this {
            flags |= method::STATIC;
        }
        convention.has_this = flags & method::STATIC == 0;
        convention.explicit_this &= convention.has_this;
        let (signature, params) = self.parameters(convention, result)?;
        let impl_flags = self.flags(0, &[METHOD_IMPL])? as u16;
        if self.peek() != "{" {
            return Err(self.expected("`{`"));
        }
        let signature = Signature { generic_arity: generics.len() as u32, ..signature };
        Ok(Method {
            flags: flags | if pinvoke.is_some() { method::PINVOKE } else { 0 },
            impl_flags,
            generics,
            params: [result_param].into_iter().chain(params).collect(),
            pinvoke: pinvoke.flatten(),
            ..new_method(name, signature)
        })
    }

    /// `"library" as "name" cdecl`. Managed C++ leaves the library out.
    fn pinvoke(&mut self) -> Result<Option<PInvoke<'a>>> {
        let text =
            |this: &mut Self| this.string().map(|units| String::from_utf16_lossy(&units).into());
        let library = (self.kind() == Kind::String).then(|| text(self)).transpose()?;
        let entry_point = self.eat("as").then(|| text(self)).transpose()?;
        let flags = self.flags(0, &[PINVOKE])? as u16;
        Ok(library.map(|library| PInvoke { library, entry_point, flags }))
    }
}

fn new_method<'a>(name: Name<'a>, signature: Signature<'a>) -> Method<'a> {
    Method {
        name,
        flags: 0,
        impl_flags: 0,
        generics: Vec::new(),
        signature,
        params: Vec::new(),
        pinvoke: None,
        overrides: Vec::new(),
        attributes: Vec::new(),
        entry_point: None,
        body: Body::default(),
        source: MethodSource::default(),
    }
}
