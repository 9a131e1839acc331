//! `marshal( ... )` as a native type descriptor (ECMA-335 II.23.4).

use super::{Parser, Result};
use crate::metadata::push_compressed;

const FIXED_STRING: u8 = 0x17;
const SAFE_ARRAY: u8 = 0x1D;
const FIXED_ARRAY: u8 = 0x1E;
const ARRAY: u8 = 0x2A;
const CUSTOM: u8 = 0x2C;
/// The element type of an array whose text gives none.
const UNSTATED: u8 = 0x50;

const NATIVE_TYPES: &[(&str, u8)] = &[
    ("void", 0x01),
    ("bool", 0x02),
    ("int8", 0x03),
    ("uint8", 0x04),
    ("unsigned int8", 0x04),
    ("int16", 0x05),
    ("uint16", 0x06),
    ("unsigned int16", 0x06),
    ("int32", 0x07),
    ("uint32", 0x08),
    ("unsigned int32", 0x08),
    ("int64", 0x09),
    ("uint64", 0x0A),
    ("unsigned int64", 0x0A),
    ("float32", 0x0B),
    ("float64", 0x0C),
    ("currency", 0x0F),
    ("bstr", 0x13),
    ("lpstr", 0x14),
    ("lpwstr", 0x15),
    ("lptstr", 0x16),
    ("fixed sysstring", FIXED_STRING),
    ("iunknown", 0x19),
    ("idispatch", 0x1A),
    ("struct", 0x1B),
    ("interface", 0x1C),
    ("safearray", SAFE_ARRAY),
    ("fixed array", FIXED_ARRAY),
    ("int", 0x1F),
    ("uint", 0x20),
    ("unsigned int", 0x20),
    ("byvalstr", 0x22),
    ("ansi bstr", 0x23),
    ("tbstr", 0x24),
    ("variant bool", 0x25),
    ("method", 0x26),
    ("as any", 0x28),
    ("lpstruct", 0x2B),
    ("custom", CUSTOM),
    ("error", 0x2D),
    ("iinspectable", 0x2E),
    ("hstring", 0x2F),
    ("lputf8str", 0x30),
];

impl Parser<'_> {
    /// The descriptor, if `marshal(` comes next.
    pub(super) fn marshal(&mut self) -> Result<Option<Vec<u8>>> {
        if self.peek() != "marshal" || !self.eat_phrase("marshal (") {
            return Ok(None);
        }
        let descriptor = if self.eat("{") { self.bytes_up_to("}")? } else { self.native_type()? };
        self.expect(")")?;
        Ok(Some(descriptor))
    }

    fn native_type(&mut self) -> Result<Vec<u8>> {
        let code = match self.eat_one_of(NATIVE_TYPES) {
            Some(code) => code,
            None if self.at_number() => self.unsigned()?,
            None if self.peek() == "[" => UNSTATED,
            None => {
                let known = NATIVE_TYPES.iter().map(|&(name, _)| name);
                return Err(self.expected("a native type").suggesting(self.peek(), known).into());
            }
        };
        let mut descriptor = vec![code];
        match code {
            FIXED_STRING | FIXED_ARRAY => {
                push_compressed(&mut descriptor, self.in_brackets(Self::unsigned)?);
                descriptor.extend(self.eat_one_of(NATIVE_TYPES));
            }
            CUSTOM => {
                self.expect("(")?;
                let names = self.list(")", Self::string)?;
                descriptor.resize(1 + 4usize.saturating_sub(names.len()), 0);
                for name in names.iter().map(|name| String::from_utf16_lossy(name)) {
                    push_compressed(&mut descriptor, name.len() as u32);
                    descriptor.extend(name.bytes());
                }
            }
            // The details of COM types are dropped: only Windows marshals them.
            SAFE_ARRAY => self.skip_to_parenthesis(),
            _ if self.eat("(") => {
                self.skip_to_parenthesis();
                self.expect(")")?;
            }
            _ if self.peek() == "[" => {
                descriptor = self.in_brackets(|this| this.native_array(code))?
            }
            _ => {}
        }
        Ok(descriptor)
    }

    fn skip_to_parenthesis(&mut self) {
        while !matches!(self.peek(), ")" | "") {
            self.advance();
        }
    }

    /// Inside `[size + parameter]`, where either part may be missing.
    fn native_array(&mut self, element: u8) -> Result<Vec<u8>> {
        let size = (!matches!(self.peek(), "+" | "]")).then(|| self.unsigned()).transpose()?;
        let parameter = self.eat("+").then(|| self.unsigned()).transpose()?;
        let mut descriptor = vec![ARRAY, element];
        let numbers = match (size, parameter) {
            (Some(size), _) => vec![parameter.unwrap_or(0), size, parameter.is_some().into()],
            (None, _) => parameter.into_iter().collect(),
        };
        numbers.into_iter().for_each(|number| push_compressed(&mut descriptor, number));
        Ok(descriptor)
    }
}
