//! From the bytes of a method to instructions with resolved operands.

use super::decode::{RawInstruction, RawOperand, Undecodable, decode};
use super::{
    BinaryOp, Body, Call, Clause, Condition, Conversion, Flaw, Handle, HandlerKind, InstrId,
    Instruction, Local, MAX_INSTRUCTIONS, Op, Opcode, OperandKind, Prefixes, Problem, Regions,
    Relation, Stacks, Var,
};
use crate::metadata::{self, ClauseKind, MethodBody, MethodSig, Primitive, Table, Token, TypeSig};
use crate::types::{Context, Def, MethodId, Storage, TypeError, TypeId, TypeKind, Types};

pub(super) fn resolve(types: &Types, method: MethodId, raw: &MethodBody) -> Result<Body, Problem> {
    let context = types.method_context(method);
    let mut decoded = Vec::with_capacity(MAX_INSTRUCTIONS.min(raw.code.len() / 2 + 4));
    decoded.extend(decode(raw.code).take(MAX_INSTRUCTIONS + 1));
    if decoded.len() > MAX_INSTRUCTIONS {
        return Err(Problem::new(None, Flaw::TooLong));
    }
    let mut starts = Vec::with_capacity(decoded.len() + 1);
    let mut after_prefix = false;
    for instruction in &decoded {
        if !after_prefix {
            starts.push(instruction.offset);
        }
        after_prefix = is_prefix(instruction);
    }
    starts.push(raw.code.len() as u32);
    let resolver = Resolver { types, context, starts };
    let mut instructions = resolver.instructions(&decoded);
    let clauses = raw.clauses.iter().map(|clause| resolver.clause(clause));
    let regions = Regions::build(clauses.collect::<Result<_, _>>()?, &mut instructions)
        .map_err(|(at, flaw)| Problem::new(Some(resolver.starts[at.index()]), flaw))?;
    Ok(Body {
        method,
        args: types.argument_types(method),
        locals: locals(types, raw.locals, context).map_err(|error| Problem::new(None, error))?,
        result: types.runtime_async_result(method).unwrap_or(types.signature(method).result),
        init_locals: raw.init_locals,
        max_stack: raw.max_stack.into(),
        code_size: raw.code.len() as u32,
        instructions,
        regions,
        stacks: Stacks::default(),
        warnings: Vec::new(),
    })
}

fn locals(types: &Types, token: Token, context: Context) -> Result<Vec<Local>, TypeError> {
    if token.is_nil() {
        return Ok(Vec::new());
    }
    let signatures = TypeSig::decode_locals(types.image(context.module).stand_alone_sig(token))?;
    let local = |sig| Local { ty: types.resolve_sig(sig, context), pinned: sig.is_pinned() };
    Ok(signatures.iter().map(local).collect())
}

fn is_prefix(instruction: &RawInstruction) -> bool {
    use Opcode::*;
    matches!(
        instruction.content,
        Ok((Tail | Volatile | Unaligned | Readonly | Constrained | No, _))
    )
}

struct Resolver<'a> {
    types: &'a Types,
    context: Context<'a>,
    /// Each instruction's offset, then the size of the code.
    starts: Vec<u32>,
}

impl Resolver<'_> {
    fn instructions(&self, decoded: &[RawInstruction]) -> Vec<Instruction> {
        let groups = decoded.split_inclusive(|instruction| !is_prefix(instruction));
        let merged = groups.filter_map(|group| {
            let (last, leading) = group.split_last()?;
            let mut prefixes = Prefixes::default();
            let op = self.prefixes(leading, &mut prefixes).and_then(|()| self.op(last));
            let op = op.unwrap_or_else(|flaw| Op::Invalid(Box::new(flaw)));
            Some(Instruction::new(group[0].offset, last.offset, op, prefixes))
        });
        let mut instructions = Vec::with_capacity(self.starts.len());
        instructions.extend(merged);
        instructions
    }

    fn prefixes(&self, leading: &[RawInstruction], prefixes: &mut Prefixes) -> Result<(), Flaw> {
        for prefix in leading.iter().flat_map(|instruction| &instruction.content) {
            match *prefix {
                (Opcode::Tail, _) => prefixes.tail = true,
                (Opcode::Volatile, _) => prefixes.volatile = true,
                (Opcode::Readonly, _) => prefixes.readonly = true,
                (Opcode::Unaligned, RawOperand::Integer(1 | 2 | 4)) => prefixes.unaligned = true,
                (Opcode::Unaligned, _) => return Err(Flaw::WrongAlignment),
                (Opcode::Constrained, RawOperand::Token(token)) => {
                    prefixes.constrained = Some(self.sized_type(token)?);
                }
                (Opcode::No, _) => prefixes.no_checks = true,
                _ => {}
            }
        }
        Ok(())
    }

    fn clause(&self, clause: &metadata::Clause) -> Result<Clause, Problem> {
        let at = |offset: u32| match self.starts.binary_search(&offset) {
            Ok(index) => Ok(InstrId(index as u32)),
            Err(_) => Err(Problem::new(None, Flaw::ClauseInsideInstruction(offset))),
        };
        let kind = match clause.kind {
            ClauseKind::Catch(token) => HandlerKind::Catch(
                self.ty(token).map_err(|flaw| Problem::new(Some(clause.handler.start), flaw))?,
            ),
            ClauseKind::Filter(start) => HandlerKind::Filter(at(start)?),
            ClauseKind::Finally => HandlerKind::Finally,
            ClauseKind::Fault => HandlerKind::Fault,
        };
        Ok(Clause {
            kind,
            protected: at(clause.protected.start)?..at(clause.protected.end)?,
            handler: at(clause.handler.start)?..at(clause.handler.end)?,
        })
    }

    fn target(&self, offset: i64) -> Result<InstrId, Flaw> {
        let starts = &self.starts[..self.starts.len() - 1];
        match u32::try_from(offset).ok().filter(|offset| offset < &self.starts[starts.len()]) {
            None => Err(Flaw::TargetOutside),
            Some(offset) => starts
                .binary_search(&offset)
                .map(|index| InstrId(index as u32))
                .map_err(|_| Flaw::TargetInsideInstruction(offset)),
        }
    }

    fn ty(&self, token: Token) -> Result<TypeId, Flaw> {
        let ty = self.types.resolve_type(token, self.context);
        match self.types.kind(ty) {
            TypeKind::Invalid(error) => Err(TypeError::clone(error).into()),
            TypeKind::Param { name: None, .. } => {
                Err(Flaw::NoSuchParameter(self.types.il_name(ty).clone()))
            }
            _ => Ok(ty),
        }
    }

    /// A type whose size the instruction needs. A bare token does not say whether an unknown type
    /// is a class, and these instructions are used on value types.
    fn sized_type(&self, token: Token) -> Result<TypeId, Flaw> {
        let ty = self.ty(token)?;
        if let TypeKind::Unresolved { name, assembly, .. } = self.types.kind(ty)
            && token.table() == Some(Table::TypeRef)
        {
            let (name, assembly) = (name.clone(), assembly.clone());
            return Err(TypeError::UnknownValueType { name, assembly }.into());
        }
        self.types.check(ty)?;
        Ok(ty)
    }

    fn op(&self, instruction: &RawInstruction) -> Result<Op, Flaw> {
        match &instruction.content {
            Err(Undecodable::UnknownOpcode(code)) => Err(Flaw::UnknownOpcode(*code)),
            Err(Undecodable::Truncated(opcode)) => Err(Flaw::TruncatedOperand(*opcode)),
            Ok((opcode, _)) if is_prefix(instruction) => Err(Flaw::DanglingPrefix(*opcode)),
            Ok((opcode, operand)) => match *operand {
                RawOperand::None => Ok(self.plain(*opcode)),
                RawOperand::Integer(value) => Ok(with_integer(*opcode, value)),
                RawOperand::Float32(value) => Ok(Op::Float32(value)),
                RawOperand::Float64(value) => Ok(Op::Float64(value)),
                RawOperand::Target(offset) => Ok(branch(*opcode, self.target(offset)?)),
                RawOperand::Targets(ref offsets) => offsets
                    .iter()
                    .map(|&to| self.target(to))
                    .collect::<Result<_, _>>()
                    .map(Op::Switch),
                RawOperand::Token(token) if opcode.operand() == OperandKind::Type => {
                    self.with_type(*opcode, token)
                }
                RawOperand::Token(token) => self.with_member(*opcode, token),
            },
        }
    }

    fn with_type(&self, opcode: Opcode, token: Token) -> Result<Op, Flaw> {
        Ok(match opcode {
            Opcode::Castclass => Op::Cast(self.ty(token)?),
            Opcode::Isinst => Op::IsInstance(self.ty(token)?),
            Opcode::Newarr => Op::NewArray(self.ty(token)?),
            Opcode::Ldelem => Op::LoadElement(self.sized_type(token)?),
            Opcode::Stelem => Op::StoreElement(self.sized_type(token)?),
            Opcode::Ldelema => Op::ElementAddress(self.sized_type(token)?),
            Opcode::Ldobj => Op::LoadIndirect(self.sized_type(token)?),
            Opcode::Stobj => Op::StoreIndirect(self.sized_type(token)?),
            Opcode::Cpobj => Op::CopyObject(self.sized_type(token)?),
            Opcode::Initobj => Op::InitObject(self.sized_type(token)?),
            Opcode::Sizeof => Op::SizeOf(self.sized_type(token)?),
            Opcode::Box => Op::Box(self.sized_type(token)?),
            Opcode::Unbox => Op::Unbox(self.sized_type(token)?),
            Opcode::UnboxAny => Op::UnboxAny(self.sized_type(token)?),
            Opcode::Mkrefany => Op::MakeTypedRef(self.ty(token)?),
            _ => Op::TypedRefValue(self.ty(token)?),
        })
    }

    fn with_member(&self, opcode: Opcode, token: Token) -> Result<Op, Flaw> {
        let (types, context) = (self.types, self.context);
        let image = types.image(context.module);
        let method = || types.resolve_method(token, context);
        let field = || types.resolve_field(token, context);
        Ok(match opcode {
            Opcode::Call | Opcode::Callvirt => {
                let method = method()?;
                let extra_arguments = match types.signature(method).convention {
                    metadata::CallingConvention::Vararg => {
                        types.extra_arguments(token, context).into()
                    }
                    _ => Box::default(),
                };
                Op::Call(Call { method, is_virtual: opcode == Opcode::Callvirt, extra_arguments })
            }
            Opcode::Newobj => Op::NewObject(method()?),
            Opcode::Jmp => Op::Jmp(method()?),
            Opcode::Ldftn => Op::FunctionPointer(method()?),
            Opcode::Ldvirtftn => Op::VirtualFunctionPointer(method()?),
            Opcode::Ldfld => Op::LoadField(field()?),
            Opcode::Stfld => Op::StoreField(field()?),
            Opcode::Ldflda => Op::FieldAddress(field()?),
            Opcode::Ldsfld => Op::LoadStatic(field()?),
            Opcode::Stsfld => Op::StoreStatic(field()?),
            Opcode::Ldsflda => Op::StaticAddress(field()?),
            Opcode::Ldstr if image.user_string_bytes(token).is_some() => {
                Op::String(Def { module: context.module, token })
            }
            Opcode::Ldstr => {
                return Err(TypeError::WrongToken { token, expected: "a string" }.into());
            }
            Opcode::Calli => {
                let signature = MethodSig {
                    sentinel: None,
                    ..MethodSig::decode(image.stand_alone_sig(token))?
                };
                Op::CallIndirect(Box::new(types.resolve_signature(&signature, context)))
            }
            _ => Op::Token(match token.table() {
                Some(Table::Field) => Handle::Field(field()?),
                Some(Table::MemberRef)
                    if TypeSig::is_field_sig(image.member_ref(token).signature) =>
                {
                    Handle::Field(field()?)
                }
                Some(Table::MethodDef | Table::MemberRef | Table::MethodSpec) => {
                    Handle::Method(method()?)
                }
                _ => Handle::Type(self.ty(token)?),
            }),
        })
    }

    fn plain(&self, opcode: Opcode) -> Op {
        use Opcode::*;
        let since = |first: Opcode| opcode as u16 - first as u16;
        let compare = |relation, unsigned| Op::Compare(Condition { relation, unsigned });
        let suffix_type = || self.types.primitive(type_suffix(opcode.name()));
        match opcode {
            Nop => Op::Nop,
            Break => Op::Break,
            Ldarg0 | Ldarg1 | Ldarg2 | Ldarg3 => Op::Load(Var::Arg(since(Ldarg0))),
            Ldloc0 | Ldloc1 | Ldloc2 | Ldloc3 => Op::Load(Var::Local(since(Ldloc0))),
            Stloc0 | Stloc1 | Stloc2 | Stloc3 => Op::Store(Var::Local(since(Stloc0))),
            Ldnull => Op::Null,
            LdcI4M1 | LdcI40 | LdcI41 | LdcI42 | LdcI43 | LdcI44 | LdcI45 | LdcI46 | LdcI47
            | LdcI48 => Op::Int32(i32::from(since(LdcI4M1)) - 1),
            Dup => Op::Dup,
            Pop => Op::Pop,
            Ret => Op::Return,
            Add => Op::Binary(BinaryOp::Add),
            Sub => Op::Binary(BinaryOp::Sub),
            Mul => Op::Binary(BinaryOp::Mul),
            Div => Op::Binary(BinaryOp::Div),
            DivUn => Op::Binary(BinaryOp::DivUnsigned),
            Rem => Op::Binary(BinaryOp::Rem),
            RemUn => Op::Binary(BinaryOp::RemUnsigned),
            And => Op::Binary(BinaryOp::And),
            Or => Op::Binary(BinaryOp::Or),
            Xor => Op::Binary(BinaryOp::Xor),
            Shl => Op::Binary(BinaryOp::ShiftLeft),
            Shr => Op::Binary(BinaryOp::ShiftRight),
            ShrUn => Op::Binary(BinaryOp::ShiftRightUnsigned),
            AddOvf | AddOvfUn => Op::Binary(BinaryOp::AddChecked { unsigned: opcode == AddOvfUn }),
            SubOvf | SubOvfUn => Op::Binary(BinaryOp::SubChecked { unsigned: opcode == SubOvfUn }),
            MulOvf | MulOvfUn => Op::Binary(BinaryOp::MulChecked { unsigned: opcode == MulOvfUn }),
            Neg => Op::Negate,
            Not => Op::Not,
            Ceq => compare(Relation::Eq, false),
            Cgt | CgtUn => compare(Relation::Gt, opcode == CgtUn),
            Clt | CltUn => compare(Relation::Lt, opcode == CltUn),
            Ckfinite => Op::CheckFinite,
            Throw => Op::Throw,
            Rethrow => Op::Rethrow,
            Endfinally => Op::EndFinally,
            Endfilter => Op::EndFilter,
            Cpblk => Op::CopyBlock,
            Initblk => Op::InitBlock,
            Localloc => Op::LocalAlloc,
            Ldlen => Op::Length,
            Refanytype => Op::TypedRefType,
            Arglist => Op::ArgList,
            LdelemRef => Op::LoadElement(self.types.object()),
            StelemRef => Op::StoreElement(self.types.object()),
            // What is left are the families that spell a type in their names.
            _ => match opcode.name().split('.').next() {
                Some("ldind") => Op::LoadIndirect(suffix_type()),
                Some("stind") => Op::StoreIndirect(suffix_type()),
                Some("ldelem") => Op::LoadElement(suffix_type()),
                Some("stelem") => Op::StoreElement(suffix_type()),
                _ => Op::Convert(Conversion {
                    to: Storage::of(type_suffix(opcode.name())),
                    checked: opcode.name().starts_with("conv.ovf"),
                    from_unsigned: opcode.name().ends_with(".un"),
                }),
            },
        }
    }
}

fn type_suffix(name: &str) -> Primitive {
    match name.trim_end_matches(".un").rsplit('.').next() {
        Some("i1") => Primitive::SByte,
        Some("u1") => Primitive::Byte,
        Some("i2") => Primitive::Int16,
        Some("u2") => Primitive::UInt16,
        Some("i4") => Primitive::Int32,
        Some("u4") => Primitive::UInt32,
        Some("i8") => Primitive::Int64,
        Some("u8") => Primitive::UInt64,
        Some("i") => Primitive::IntPtr,
        Some("u") => Primitive::UIntPtr,
        Some("r4") => Primitive::Single,
        Some("r8" | "r") => Primitive::Double,
        _ => Primitive::Object,
    }
}

fn with_integer(opcode: Opcode, value: i64) -> Op {
    use Opcode::*;
    let (arg, local) = (Var::Arg(value as u16), Var::Local(value as u16));
    match opcode {
        Ldarg | LdargS => Op::Load(arg),
        Starg | StargS => Op::Store(arg),
        Ldarga | LdargaS => Op::AddressOf(arg),
        Ldloc | LdlocS => Op::Load(local),
        Stloc | StlocS => Op::Store(local),
        Ldloca | LdlocaS => Op::AddressOf(local),
        LdcI8 => Op::Int64(value),
        _ => Op::Int32(value as i32),
    }
}

fn branch(opcode: Opcode, target: InstrId) -> Op {
    use Opcode::*;
    let relation = match opcode {
        Br | BrS => return Op::Branch(target),
        Leave | LeaveS => return Op::Leave(target),
        Brtrue | BrtrueS => return Op::BranchIf(true, target),
        Brfalse | BrfalseS => return Op::BranchIf(false, target),
        Beq | BeqS => Relation::Eq,
        BneUn | BneUnS => Relation::Ne,
        Blt | BltS | BltUn | BltUnS => Relation::Lt,
        Ble | BleS | BleUn | BleUnS => Relation::Le,
        Bge | BgeS | BgeUn | BgeUnS => Relation::Ge,
        _ => Relation::Gt,
    };
    let unsigned = opcode.name().as_bytes()[3..].starts_with(b".un");
    Op::BranchCompare(Condition { relation, unsigned }, target)
}
