//! Splits a method's code into instructions, without looking up any token.

use super::opcode::{Opcode, OperandKind, TWO_BYTE_LEAD};
use crate::metadata::{BlobReader, MetadataError, Token};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RawInstruction {
    pub offset: u32,
    pub content: Result<(Opcode, RawOperand), Undecodable>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RawOperand {
    None,
    /// A constant, or the index of an argument or local.
    Integer(i64),
    Float32(f32),
    Float64(f64),
    /// An IL offset, which may lie outside the method.
    Target(i64),
    Targets(Vec<i64>),
    Token(Token),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Undecodable {
    UnknownOpcode(u16),
    /// The code ends inside this opcode's operand.
    Truncated(Opcode),
}

/// Decoding goes on after an unknown opcode, so that the rest of the method can be shown.
pub(crate) fn decode(code: &[u8]) -> impl Iterator<Item = RawInstruction> {
    let mut reader = BlobReader::new(code, "instruction");
    std::iter::from_fn(move || {
        let offset = (code.len() - reader.rest().len()) as u32;
        let mut encoding = u16::from(reader.u8().ok()?);
        if encoding == u16::from(TWO_BYTE_LEAD)
            && let Ok(second) = reader.u8()
        {
            encoding = encoding << 8 | u16::from(second);
        }
        let content = match Opcode::from_code(encoding) {
            None => Err(Undecodable::UnknownOpcode(encoding)),
            Some(opcode) => match read_operand(opcode.operand(), &mut reader, code.len()) {
                Ok(operand) => Ok((opcode, operand)),
                Err(_) => {
                    reader = BlobReader::new(&[], "instruction");
                    Err(Undecodable::Truncated(opcode))
                }
            },
        };
        Some(RawInstruction { offset, content })
    })
}

fn read_operand(
    kind: OperandKind,
    reader: &mut BlobReader,
    code_size: usize,
) -> Result<RawOperand, MetadataError> {
    use OperandKind::*;
    let position = |reader: &BlobReader| (code_size - reader.rest().len()) as i64;
    Ok(match kind {
        None => RawOperand::None,
        Int8 => RawOperand::Integer((reader.u8()? as i8).into()),
        UInt8 | ShortArg | ShortLocal => RawOperand::Integer(reader.u8()?.into()),
        Arg | Local => RawOperand::Integer(reader.u16()?.into()),
        Int32 => RawOperand::Integer((reader.u32()? as i32).into()),
        Int64 => RawOperand::Integer(reader.u64()? as i64),
        Float32 => RawOperand::Float32(f32::from_bits(reader.u32()?)),
        Float64 => RawOperand::Float64(f64::from_bits(reader.u64()?)),
        ShortBranch => RawOperand::Target(i64::from(reader.u8()? as i8) + position(reader)),
        Branch => RawOperand::Target(i64::from(reader.u32()? as i32) + position(reader)),
        Switch => {
            let count = reader.u32()? as usize;
            let (distances, _) = reader.bytes(count.saturating_mul(4))?.as_chunks();
            let next = position(reader);
            let target = |&distance| next + i64::from(i32::from_le_bytes(distance));
            RawOperand::Targets(distances.iter().map(target).collect())
        }
        Method | Field | Type | Token | String | Signature => {
            RawOperand::Token(crate::metadata::Token(reader.u32()?))
        }
    })
}
