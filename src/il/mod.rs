//! IL: the opcode table, decoding, stack types and validity, and the printer.
//!
//! Knows nothing of trees or registers.

mod decode;
mod opcode;

pub(crate) use opcode::{Opcode, OperandKind};
