//! Numbers, strings, byte lists, field constants and `.data`.

use super::*;
use crate::metadata::Primitive;

/// The most static data that a file may declare.
const MAX_DATA_SIZE: usize = 256 << 20;

/// The size in bytes of a primitive that a constant can have.
pub(super) fn scalar_size(primitive: Primitive) -> Option<usize> {
    use Primitive::*;
    match primitive {
        Boolean | SByte | Byte => Some(1),
        Char | Int16 | UInt16 => Some(2),
        Int32 | UInt32 | Single => Some(4),
        Int64 | UInt64 | Double => Some(8),
        _ => None,
    }
}

fn parse_integer(text: &str) -> Option<u64> {
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&text[2..], 16).ok(),
        // As in C. `08` and `09` are not octal, and can only mean eight and nine.
        [b'0', ..] => u64::from_str_radix(text, 8).or_else(|_| text.parse()).ok(),
        _ => text.parse().ok(),
    }
}

fn utf16_bytes(units: &[u16]) -> Vec<u8> {
    units.iter().flat_map(|unit| unit.to_le_bytes()).collect()
}

impl<'a> Parser<'a> {
    pub(super) fn at_number(&self) -> bool {
        self.kind() == Kind::Number || matches!(self.peek(), "-" | "+")
    }

    fn is_negative(&mut self) -> bool {
        !self.eat("+") && self.eat("-")
    }

    /// Any 64 bits, signed or not.
    pub(super) fn integer(&mut self) -> Result<i64> {
        if self.ahead(1) == "(" && (self.eat("int32") || self.eat("int64")) {
            return self.nested(|this| this.in_parentheses(Self::integer));
        }
        let negative = self.is_negative();
        let Some(value) = parse_integer(self.peek()) else {
            return Err(self.expected_operand("an integer of at most 64 bits"));
        };
        self.advance();
        Ok(if negative { (value as i64).wrapping_neg() } else { value as i64 })
    }

    /// An integer that fits in `bits` bits, read as signed or as unsigned.
    pub(super) fn integer_of(&mut self, bits: u32) -> Result<i64> {
        let (at, value) = (self.at(), self.integer()?);
        let fits = |value| (-(1 << (bits - 1))..1 << bits).contains(&value);
        // monodis prints a negative byte as 32 bits of hexadecimal.
        let signed = u32::try_from(value).map_or(value, |word| (word as i32).into());
        if !fits(value) && !fits(signed) {
            self.report(Fault::new(at, format!("{value} does not fit in {bits} bits")));
        }
        Ok(value)
    }

    pub(super) fn unsigned<T: TryFrom<i64>>(&mut self) -> Result<T> {
        let (at, value) = (self.at(), self.integer()?);
        T::try_from(value)
            .map_err(|_| Fault::new(at, format!("{value} is out of range here")).into())
    }

    /// A number, or a word for infinity or NaN as one C library or another prints it.
    fn real(&mut self) -> Result<f64> {
        let negative = self.is_negative();
        let text = self.peek().to_ascii_lowercase();
        let magnitude = match text.trim_start_matches("1.#") {
            "∞" => Some(f64::INFINITY),
            "ind" | "qnan" | "snan" => Some(f64::NAN),
            other => other.parse().ok().or(parse_integer(other).map(|whole| whole as i64 as f64)),
        };
        let magnitude = magnitude.ok_or_else(|| self.expected_operand("a number"))?;
        self.advance();
        if magnitude.is_nan() {
            self.eat_one_of(&[("( ind )", ()), ("( snan )", ())]);
        }
        Ok(if negative { -magnitude } else { magnitude })
    }

    /// The operand of `ldc.r4` or `ldc.r8`, as `size` little-endian bytes.
    pub(super) fn float_operand(&mut self, size: usize) -> Result<Vec<u8>> {
        let at = self.at();
        let bytes = match self.peek() {
            "(" | "bytearray" => self.byte_list()?,
            "float32" | "float64" => {
                let stated = if self.advance() == "float32" { 4 } else { 8 };
                self.in_parentheses(|this| this.float_or_bits(stated))?
            }
            _ => return Ok(float_bytes(self.real()?, size)),
        };
        match *bytes {
            _ if bytes.len() == size => Ok(bytes),
            [a, b, c, d] => Ok(float_bytes(f32::from_le_bytes([a, b, c, d]).into(), size)),
            _ => match bytes.try_into() {
                Ok(double) => Ok(float_bytes(f64::from_le_bytes(double), size)),
                Err(_) => Err(Fault::new(at, format!("this float needs {size} bytes")).into()),
            },
        }
    }

    /// Inside `float32( )` and `float64( )` an integer is a bit pattern.
    fn float_or_bits(&mut self, size: usize) -> Result<Vec<u8>> {
        let digits = self.ahead(usize::from(self.peek() == "-"));
        if parse_integer(digits).is_some() {
            return Ok(self.integer()?.to_le_bytes()[..size].to_vec());
        }
        match self.peek() {
            "float32" | "float64" => self.nested(|this| this.float_operand(size)),
            _ => Ok(float_bytes(self.real()?, size)),
        }
    }

    /// The bytes of one value of a primitive type that has a [`scalar_size`].
    pub(super) fn scalar(&mut self, primitive: Primitive, size: usize) -> Result<Vec<u8>> {
        if matches!(primitive, Primitive::Single | Primitive::Double) {
            return self.float_or_bits(size);
        }
        let value = match self.eat_one_of(&[("false", 0), ("true", 1)]) {
            Some(truth) => truth,
            None => self.integer()?,
        };
        Ok(value.to_le_bytes()[..size].to_vec())
    }

    /// `( 01 FF )`, with or without `bytearray` before it.
    pub(super) fn byte_list(&mut self) -> Result<Vec<u8>> {
        self.eat("bytearray");
        self.expect("(")?;
        self.bytes_up_to(")")
    }

    pub(super) fn bytes_up_to(&mut self, close: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while !self.eat(close) {
            let digits = self.peek();
            if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
                return Err(self.expected(&format!("a byte in hexadecimal or `{close}`")));
            }
            let pairs =
                (0..digits.len()).step_by(2).map(|at| &digits[at..digits.len().min(at + 2)]);
            bytes.extend(pairs.filter_map(|pair| u8::from_str_radix(pair, 16).ok()));
            self.advance();
        }
        Ok(bytes)
    }

    /// `"a" + "b"`, or its UTF-16 as a byte list.
    pub(super) fn string(&mut self) -> Result<Vec<u16>> {
        if self.peek() == "bytearray" {
            let unit = |pair: &[u8]| u16::from_le_bytes([pair[0], *pair.get(1).unwrap_or(&0)]);
            return Ok(self.byte_list()?.chunks(2).map(unit).collect());
        }
        let mut units = Vec::new();
        loop {
            if self.kind() != Kind::String {
                return Err(self.expected_operand("a string in double quotes"));
            }
            units.extend(unescape(self.advance()));
            if !self.eat("+") {
                return Ok(units);
            }
        }
    }

    /// `= value` after a field, parameter or property, if it is there.
    pub(super) fn constant(&mut self) -> Result<Option<Constant>> {
        const CLASS: u8 = 0x12;
        if !self.eat("=") {
            return Ok(None);
        }
        let (element_type, bytes) = if self.eat("nullref") {
            (CLASS, vec![0; 4])
        } else if self.kind() == Kind::String || self.peek() == "bytearray" {
            (Primitive::String as u8, utf16_bytes(&self.string()?))
        } else {
            let (primitive, size) = self.scalar_type("a constant such as `int32(1)`")?;
            (primitive as u8, self.in_parentheses(|this| this.scalar(primitive, size))?)
        };
        Ok(Some(Constant { element_type, bytes }))
    }

    fn scalar_type(&mut self, wanted: &str) -> Result<(Primitive, usize)> {
        let start = self.position;
        let sized =
            self.primitive().and_then(|primitive| Some((primitive, scalar_size(primitive)?)));
        sized.ok_or_else(|| {
            self.position = start;
            self.expected(wanted)
        })
    }

    /// What follows `.data`.
    pub(super) fn data(&mut self) -> Result<()> {
        if self.ahead(1) != "=" {
            self.eat_one_of(&[("cil", ()), ("tls", ())]);
        }
        if self.ahead(1) == "=" {
            let label = self.name()?;
            self.advance();
            // A byte list may be an array of anything, and .NET wants that aligned for a span.
            let alignment = if self.peek() == "bytearray" { 8 } else { 1 };
            let offset = self.module.data.len().next_multiple_of(alignment);
            self.module.data.resize(offset, 0);
            self.module.data_labels.push((label, offset as u32));
        }
        match self.eat("{") {
            true => self.list("}", Self::data_item).map(drop),
            false => self.data_item(),
        }
    }

    fn data_item(&mut self) -> Result<()> {
        let at = self.at();
        let bytes = if self.peek() == "bytearray" {
            self.byte_list()?
        } else if self.eat_phrase("char *") {
            utf16_bytes(&[self.in_parentheses(Self::string)?, vec![0]].concat())
        } else if self.peek() == "&" {
            let message = "data cannot hold an address: an image for any CPU has no relocations";
            return Err(Fault::new(at, message).into());
        } else {
            match self.scalar_type("data such as `int32(1)` or `bytearray (00)`")? {
                (primitive, size) if self.peek() == "(" => {
                    self.in_parentheses(|this| this.scalar(primitive, size))?
                }
                (_, size) => vec![0; size],
            }
        };
        let count = if self.peek() == "[" { self.in_brackets(Self::unsigned)? } else { 1usize };
        if bytes.len().saturating_mul(count) > MAX_DATA_SIZE.saturating_sub(self.module.data.len())
        {
            let message = format!("the limit for static data is {} MB", MAX_DATA_SIZE >> 20);
            return Err(Fault::new(at, message).into());
        }
        self.module.data.extend(bytes.repeat(count));
        Ok(())
    }
}

fn float_bytes(value: f64, size: usize) -> Vec<u8> {
    if size == 4 { (value as f32).to_le_bytes().to_vec() } else { value.to_le_bytes().to_vec() }
}
