//! Fills the tokens into a method's code and writes the body.

use super::*;
use crate::il::Opcode;
use crate::metadata::flags::{method, method_impl};
use crate::metadata::{self, ClauseKind, MethodBody, Primitive, TypeSig};

/// What ilasm assumes without `.maxstack`.
const DEFAULT_MAX_STACK: u16 = 8;
/// No opcode has this code, so every runtime refuses a method that begins with it.
const UNDEFINED_OPCODE: u8 = 0xA6;

impl Emitter<'_> {
    /// Returns the body's faults.
    pub(super) fn write_body(&mut self, token: Token, method: &Method) -> Vec<Fault> {
        let body = &method.body;
        let outer_faults = std::mem::replace(&mut self.faults, body.faults.clone());
        let mut code = body.code.clone();
        for (offset, at, operand) in &body.holes {
            let operand = self.operand_token(operand, *at);
            code[*offset..][..4].copy_from_slice(&operand.0.to_le_bytes());
        }
        let mut locals = Token::NIL;
        if !body.locals.is_empty() {
            let signature = TypeSig::encode_locals(&self.type_sigs(&body.locals));
            locals = self.image.intern(Table::StandAloneSig, &[Blob(&signature)]);
        }
        let mut clauses: Vec<_> = body.clauses.iter().map(|clause| self.clause(clause)).collect();

        let is_provided = method.flags & (method::ABSTRACT | method::PINVOKE) != 0
            || method.impl_flags & (method_impl::CODE_TYPE_MASK | method_impl::INTERNAL_CALL) != 0;
        if self.faults.iter().any(Fault::is_error) {
            (code, clauses) = (vec![UNDEFINED_OPCODE], Vec::new());
        } else if code.is_empty() && !is_provided {
            code = self.stand_in_for_empty_body(method);
        }
        if !code.is_empty() {
            let (max_stack, init_locals) =
                (body.max_stack.unwrap_or(DEFAULT_MAX_STACK), body.init_locals);
            self.image.set_body(
                token,
                &MethodBody { code: &code, max_stack, init_locals, locals, clauses },
            );
        }
        std::mem::replace(&mut self.faults, outer_faults)
    }

    /// .NET refuses a whole class over one missing body, so ilasm too makes one up.
    fn stand_in_for_empty_body(&mut self, method: &Method) -> Vec<u8> {
        let (opcodes, effect) = match method.signature.result {
            Type::Primitive(Primitive::Void) => (&[Opcode::Ret][..], "returns at once"),
            _ => (&[Opcode::Ldnull, Opcode::Throw][..], "throws"),
        };
        let message =
            format!("`{}` has no instructions, so it gets a body that {effect}", method.name);
        self.faults.push(Fault::warning(method.source.span.start, message));
        opcodes.iter().map(|&opcode| opcode as u8).collect()
    }

    fn operand_token(&mut self, operand: &Operand, at: Pos) -> Token {
        match operand {
            Operand::Type(ty) => self.type_token(ty),
            Operand::Method(method) => self.method_token(method),
            Operand::Field(field) => self.field_token(field),
            Operand::Signature(signature) => {
                let blob = self.method_sig(signature).encode();
                self.image.intern(Table::StandAloneSig, &[Blob(&blob)])
            }
            Operand::String(text) => self.image.user_string(text).unwrap_or_else(|| {
                self.faults.push(Fault::new(at, "an image has room for only 16 MB of strings"));
                Token::NIL
            }),
        }
    }

    fn clause(&mut self, clause: &Clause<u32>) -> metadata::Clause {
        let kind = match &clause.handling {
            Handling::Catch(ty) => ClauseKind::Catch(self.type_token(ty)),
            Handling::Filter(start) => ClauseKind::Filter(*start),
            Handling::Finally => ClauseKind::Finally,
            Handling::Fault => ClauseKind::Fault,
        };
        metadata::Clause {
            kind,
            protected: clause.protected.clone(),
            handler: clause.handler.clone(),
        }
    }
}
