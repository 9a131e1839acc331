//! `.custom`, with its value as bytes or spelt out between braces (ECMA-335 II.23.3).

use super::declarations::Aliased;
use super::literals::scalar_size;
use super::*;
use crate::metadata::{Primitive, push_compressed};

const VECTOR: u8 = 0x1D;
const TYPE: u8 = 0x50;
const BOXED: u8 = 0x51;
const FIELD: u8 = 0x53;
const PROPERTY: u8 = 0x54;
const ENUM: u8 = 0x55;
const NULL_STRING: u8 = 0xFF;

impl<'a> Parser<'a> {
    /// The attribute that comes next, if one does: `.custom ...` or an alias for one.
    pub(super) fn attribute(&mut self) -> Result<Option<Attribute<'a>>> {
        if !self.eat(".custom") {
            return Ok(self.alias(Aliased::to_attribute));
        }
        let constructor = self.method_ref()?;
        let value = match self.eat("=") {
            false => Vec::new(),
            true if self.eat("{") => self.spelt_out_value()?,
            true if self.kind() == Kind::String => self.name_part().as_bytes().to_vec(),
            true => self.byte_list()?,
        };
        Ok(Some(Attribute { constructor, value }))
    }

    /// Adds the attribute that comes next to `attributes`, and says whether there was one.
    pub(super) fn attribute_into(&mut self, attributes: &mut Vec<Attribute<'a>>) -> Result<bool> {
        // With an owner of its own it describes a reference, which no runtime reads.
        if self.ahead(1) == "(" && self.eat(".custom") {
            self.skip_to_declaration();
            return Ok(true);
        }
        Ok(self.attribute()?.map(|attribute| attributes.push(attribute)).is_some())
    }

    /// The run of attributes that comes next.
    pub(super) fn attributes(&mut self) -> Result<Vec<Attribute<'a>>> {
        let mut attributes = Vec::new();
        while self.attribute_into(&mut attributes)? {}
        Ok(attributes)
    }

    fn spelt_out_value(&mut self) -> Result<Vec<u8>> {
        let (mut value, mut named, mut named_count) = (vec![1, 0], Vec::new(), 0u16);
        while !self.eat("}") {
            if self.peek() == "bytearray" {
                value.extend(self.byte_list()?);
                continue;
            }
            let Some(kind) = self.eat_one_of(&[("field", FIELD), ("property", PROPERTY)]) else {
                self.argument(&mut value)?;
                continue;
            };
            named.push(kind);
            self.named_argument_type(&mut named)?;
            push_text(&mut named, &self.name()?);
            self.expect("=")?;
            self.argument(&mut named)?;
            named_count = named_count.wrapping_add(1);
        }
        value.extend(named_count.to_le_bytes());
        value.extend(named);
        Ok(value)
    }

    fn named_argument_type(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let mut ty = Vec::new();
        if self.eat("enum") {
            ty.push(ENUM);
            push_text(&mut ty, &self.reflection_name()?);
        } else {
            ty.push(self.argument_type()?);
        }
        out.extend(self.eat_phrase("[ ]").then_some(VECTOR));
        out.extend(ty);
        Ok(())
    }

    fn argument_type(&mut self) -> Result<u8> {
        let special = self.eat_one_of(&[("type", TYPE), ("object", BOXED)]);
        let code = special.or_else(|| self.primitive().map(|primitive| primitive as u8));
        code.ok_or_else(|| self.expected("an attribute's argument such as `int32(1)`"))
    }

    /// Appends `type(value)` or `type[count](values)`, and returns the encoding of its type.
    fn argument(&mut self, out: &mut Vec<u8>) -> Result<Vec<u8>> {
        let code = self.argument_type()?;
        if self.peek() != "[" {
            self.in_parentheses(|this| this.element(code, out))?;
            return Ok(vec![code]);
        }
        out.extend((self.in_brackets(Self::integer)? as u32).to_le_bytes());
        self.expect("(")?;
        while !self.eat(")") {
            self.element(code, out)?;
        }
        Ok(vec![VECTOR, code])
    }

    fn element(&mut self, code: u8, out: &mut Vec<u8>) -> Result<()> {
        let primitive = Primitive::from_element_type(code);
        if let Some((primitive, size)) = primitive.zip(primitive.and_then(scalar_size)) {
            out.extend(self.scalar(primitive, size)?);
        } else if code == BOXED {
            let mut value = Vec::new();
            out.extend(self.nested(|this| this.argument(&mut value))?);
            out.extend(value);
        } else if self.eat("nullref") {
            out.push(NULL_STRING);
        } else if code == TYPE {
            push_text(out, &self.reflection_name()?);
        } else if matches!(self.kind(), Kind::Quoted | Kind::String) {
            push_text(out, &self.name_part());
        } else {
            return Err(self.expected("a string in quotes"));
        }
        Ok(())
    }

    /// A type's name as `Type.GetType` takes it.
    fn reflection_name(&mut self) -> Result<String> {
        if self.token(1).kind == Kind::Quoted && self.eat("class") {
            return Ok(self.name_part().into_owned());
        }
        let name = self.class_name()?;
        Ok(match name.scope {
            Scope::Assembly(assembly) => format!("{}, {assembly}", name.path.join("+")),
            _ => name.path.join("+"),
        })
    }
}

fn push_text(out: &mut Vec<u8>, text: &str) {
    push_compressed(out, text.len() as u32);
    out.extend(text.bytes());
}
