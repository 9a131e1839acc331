//! Signatures and method bodies as bytes: the inverse of `signature` and `body`.

use super::body::header;
use super::schema::TYPE_DEF_OR_REF;
use super::signature::element::*;
use super::{ClauseKind, MethodBody, MethodSig, Token, TypeSig};

/// The largest value that a compressed integer holds.
pub(crate) const MAX_COMPRESSED: u32 = 0x1FFF_FFFF;

pub(crate) fn push_compressed(out: &mut Vec<u8>, value: u32) {
    let bits = match value {
        0..0x80 => 7,
        0x80..0x4000 => 14,
        _ => 29,
    };
    push_with_width(out, value, bits);
}

fn push_compressed_signed(out: &mut Vec<u8>, value: i32) {
    let fits = |bits: &u32| (-(1 << (bits - 1))..1 << (bits - 1)).contains(&value);
    let bits = [7, 14].into_iter().find(fits).unwrap_or(29);
    push_with_width(out, (value as u32).rotate_left(1) & ((1 << bits) - 1), bits);
}

fn push_with_width(out: &mut Vec<u8>, value: u32, bits: u32) {
    match bits {
        7 => out.push(value as u8),
        14 => out.extend((value as u16 | 0x8000).to_be_bytes()),
        _ => out.extend((value & MAX_COMPRESSED | 0xC000_0000).to_be_bytes()),
    }
}

fn push_token(out: &mut Vec<u8>, token: Token) {
    push_compressed(out, TYPE_DEF_OR_REF.encode(token));
}

fn push_counted<T>(out: &mut Vec<u8>, items: &[T], push: impl Fn(&T, &mut Vec<u8>)) {
    push_compressed(out, items.len() as u32);
    items.iter().for_each(|item| push(item, out));
}

impl TypeSig {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.push(&mut out);
        out
    }

    pub fn encode_field(&self) -> Vec<u8> {
        let mut out = vec![FIELD_SIG];
        self.push(&mut out);
        out
    }

    pub fn encode_locals(locals: &[TypeSig]) -> Vec<u8> {
        let mut out = vec![LOCALS_SIG];
        push_counted(&mut out, locals, TypeSig::push);
        out
    }

    pub fn encode_type_arguments(arguments: &[TypeSig]) -> Vec<u8> {
        let mut out = vec![TYPE_ARGUMENTS_SIG];
        push_counted(&mut out, arguments, TypeSig::push);
        out
    }

    fn push(&self, out: &mut Vec<u8>) {
        let mut wrap = |code, inner: &TypeSig| {
            out.push(code);
            inner.push(out);
        };
        match self {
            TypeSig::Vector(inner) => wrap(VECTOR, inner),
            TypeSig::Pointer(inner) => wrap(POINTER, inner),
            TypeSig::ByRef(inner) => wrap(BY_REF, inner),
            TypeSig::Pinned(inner) => wrap(PINNED, inner),
            TypeSig::Array { element, rank, sizes, lower_bounds } => {
                wrap(ARRAY, element);
                push_compressed(out, *rank);
                push_counted(out, sizes, |&size, out| push_compressed(out, size));
                push_counted(out, lower_bounds, |&bound, out| push_compressed_signed(out, bound));
            }
            TypeSig::Primitive(primitive) => out.push(*primitive as u8),
            TypeSig::Named { token, is_value_type, arguments } => {
                if !arguments.is_empty() {
                    out.push(GENERIC_INSTANCE);
                }
                out.push(if *is_value_type { VALUE_TYPE } else { CLASS });
                push_token(out, *token);
                if !arguments.is_empty() {
                    push_counted(out, arguments, TypeSig::push);
                }
            }
            TypeSig::FunctionPointer(signature) => {
                out.push(FUNCTION_POINTER);
                out.extend(signature.encode());
            }
            TypeSig::TypeParam(index) | TypeSig::MethodParam(index) => {
                let of_type = matches!(self, TypeSig::TypeParam(_));
                out.push(if of_type { TYPE_PARAM } else { METHOD_PARAM });
                push_compressed(out, *index);
            }
            TypeSig::Modified { required, modifier, inner } => {
                out.push(if *required { REQUIRED_MODIFIER } else { OPTIONAL_MODIFIER });
                push_token(out, *modifier);
                inner.push(out);
            }
        }
    }
}

impl MethodSig {
    pub fn encode(&self) -> Vec<u8> {
        let bit = |is_set, bit| if is_set { bit } else { 0 };
        let mut out = Vec::with_capacity(16);
        out.push(
            self.convention as u8
                | bit(self.has_this, HAS_THIS)
                | bit(self.explicit_this, EXPLICIT_THIS)
                | bit(self.generic_arity > 0, GENERIC),
        );
        if self.generic_arity > 0 {
            push_compressed(&mut out, self.generic_arity);
        }
        push_compressed(&mut out, self.params.len() as u32);
        self.result.push(&mut out);
        for (index, param) in self.params.iter().enumerate() {
            if self.sentinel == Some(index) {
                out.push(SENTINEL);
            }
            param.push(&mut out);
        }
        out
    }

    pub fn encode_property(&self) -> Vec<u8> {
        const PROPERTY_SIG: u8 = 0x08;
        let mut out = self.encode();
        out[0] = out[0] & HAS_THIS | PROPERTY_SIG;
        out
    }
}

impl MethodBody<'_> {
    /// Appends the header, code and clauses to `out`, whose length is a multiple of four.
    pub(super) fn push(&self, out: &mut Vec<u8>) {
        const FAT_HEADER_WORDS: u16 = 3;
        let is_plain = self.locals.is_nil() && self.clauses.is_empty() && !self.init_locals;
        if is_plain && self.code.len() < 64 && self.max_stack <= header::TINY_MAX_STACK {
            out.push((self.code.len() as u8) << 2 | header::TINY);
            return out.extend(self.code);
        }
        let mut flags = FAT_HEADER_WORDS << 12 | u16::from(header::FAT);
        flags |= if self.init_locals { header::INIT_LOCALS } else { 0 };
        flags |= if self.clauses.is_empty() { 0 } else { header::MORE_SECTIONS };
        out.extend([flags, self.max_stack].map(u16::to_le_bytes).as_flattened());
        out.extend([self.code.len() as u32, self.locals.0].map(u32::to_le_bytes).as_flattened());
        out.extend(self.code);
        if !self.clauses.is_empty() {
            out.resize(out.len().next_multiple_of(4), 0);
            self.push_clauses(out);
        }
    }

    fn push_clauses(&self, out: &mut Vec<u8>) {
        let size = 4 + 24 * self.clauses.len() as u32;
        let kind = header::SECTION_CLAUSES | header::SECTION_FAT;
        out.extend((size << 8 | u32::from(kind)).to_le_bytes());
        for clause in &self.clauses {
            let (flags, extra) = match clause.kind {
                ClauseKind::Catch(token) => (0, token.0),
                ClauseKind::Filter(start) => (1, start),
                ClauseKind::Finally => (2, 0),
                ClauseKind::Fault => (4, 0),
            };
            let (protected, handler) = (&clause.protected, &clause.handler);
            let (protected_size, handler_size) = (protected.len() as u32, handler.len() as u32);
            let words =
                [flags, protected.start, protected_size, handler.start, handler_size, extra];
            out.extend(words.map(u32::to_le_bytes).as_flattened());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::BlobReader;
    use super::*;

    #[test]
    fn signed_integers_round_trip_at_each_boundary() {
        for value in [0, 63, 64, -1, -64, -65, 8191, 8192, -8192, -8193, (1 << 28) - 1, -(1 << 28)]
        {
            let mut bytes = Vec::new();
            push_compressed_signed(&mut bytes, value);
            assert_eq!(BlobReader::new(&bytes, "blob").compressed_signed(), Ok(value));
        }
    }
}
