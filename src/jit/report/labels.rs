//! How a node reads in a tree dump: its operator, flags and details, in RyuJIT's words.

use crate::il::Relation;
use crate::il::intrinsics::Atomic;
use crate::jit::ir::{Arith, Callee, Flags, Graph, JumpKind, LocalId, Op, Tail, Ty};
use crate::listing::NodeId;
use crate::target::{Helper, Symbol};

impl Arith {
    fn name(self) -> &'static str {
        match self {
            Arith::Add => "ADD",
            Arith::Sub => "SUB",
            Arith::Mul => "MUL",
            Arith::Div => "DIV",
            Arith::Mod => "MOD",
            Arith::UDiv => "UDIV",
            Arith::UMod => "UMOD",
            Arith::And => "AND",
            Arith::Or => "OR",
            Arith::Xor => "XOR",
            Arith::Lsh => "LSH",
            Arith::Rsh => "RSH",
            Arith::Rsz => "RSZ",
            Arith::Rol => "ROL",
            Arith::MulHi | Arith::UMulHi => "MULHI",
        }
    }
}

impl Graph<'_> {
    pub(in crate::jit) fn op_name(&self, id: NodeId) -> &'static str {
        let node = &self[id];
        match node.op {
            Op::LclVar(_) => "LCL_VAR",
            Op::LclFld(..) => "LCL_FLD",
            Op::LclAddr(..) => "LCL_ADDR",
            Op::StoreLclVar(_) => "STORE_LCL_VAR",
            Op::StoreLclFld(..) => "STORE_LCL_FLD",
            Op::Handle(Symbol::String(_)) => "CNS_STR",
            Op::Handle(Symbol::EntryPoint(_)) => "FTN_ADDR",
            Op::Int(_) | Op::Handle(_) => "CNS_INT",
            Op::Float(_) => "CNS_DBL",
            Op::Ind if node.ty.is_aggregate() => "BLK",
            Op::Ind => "IND",
            Op::StoreInd if node.ty.is_aggregate() => "STORE_BLK",
            Op::StoreInd => "STOREIND",
            Op::NullCheck => "NULLCHECK",
            Op::FieldAddr(..) => "FIELD_ADDR",
            Op::IndexAddr(_) => "INDEX_ADDR",
            Op::ArrLength => "ARR_LENGTH",
            Op::BoundsCheck => "BOUNDS_CHECK",
            Op::LclHeap => "LCLHEAP",
            Op::Box => "BOX",
            Op::Atomic { op: Atomic::Exchange, .. } => "XCHG",
            Op::Atomic { op: Atomic::Add, .. } => "XADD",
            Op::Atomic { op: Atomic::CompareExchange, .. } => "CMPXCHG",
            Op::Barrier(_) => "MEMORYBARRIER",
            Op::Binary(op) | Op::Checked { op, .. } => op.name(),
            Op::Neg => "NEG",
            Op::Not => "NOT",
            Op::Cast(_) => "CAST",
            Op::CkFinite => "CKFINITE",
            Op::Intrinsic(_) => "INTRINSIC",
            Op::Compare(condition) => match condition.relation {
                Relation::Eq => "EQ",
                Relation::Ne => "NE",
                Relation::Lt => "LT",
                Relation::Le => "LE",
                Relation::Ge => "GE",
                Relation::Gt => "GT",
            },
            Op::Select => "SELECT",
            Op::FieldList => "FIELD_LIST",
            Op::Call(call) if self[call].tail == Some(Tail::Jmp) => "JMP",
            Op::Call(call) if self[call].callee == Callee::Helper(Helper::NewObject) => "ALLOCOBJ",
            Op::Call(_) | Op::InitClass(_) => "CALL",
            Op::CatchArg => "CATCH_ARG",
            Op::Nothing => "NO_OP",
            Op::JTrue => "JTRUE",
            Op::Switch => "SWITCH",
            Op::Return => "RETURN",
            Op::RetFilt => "RETFILT",
            // RyuJIT has no node for these; they are named after its kinds of block.
            Op::Jump(JumpKind::FallThrough | JumpKind::Always) => "BBJ_ALWAYS",
            Op::Jump(JumpKind::CallFinally) => "BBJ_CALLFINALLY",
            Op::Jump(JumpKind::CatchReturn) => "BBJ_EHCATCHRET",
            Op::Step(name) => name,
        }
    }

    pub(super) fn flag_columns(&self, id: NodeId, contained: bool) -> String {
        let node = &self[id];
        let is_unsigned = match node.op {
            Op::Compare(condition) => condition.unsigned,
            Op::Checked { unsigned, .. } => unsigned,
            Op::Cast(cast) => cast.from_unsigned,
            op => op == Op::Binary(Arith::UMulHi),
        };
        let specific = match node.op {
            Op::StoreLclVar(_) => 'D',
            Op::StoreLclFld(..) => 'U',
            _ if node.flags.contains(Flags::VOLATILE) => 'V',
            _ if node.flags.contains(Flags::NON_FAULTING) => 'n',
            _ => '-',
        };
        let stores = node.op.stored_local().is_some() || node.op == Op::StoreInd;
        let calls = node.flags.contains(Flags::EFFECTS)
            && self.any(id, &|node| matches!(node.op, Op::Call(_) | Op::InitClass(_)));
        let column = |is_set, letter| if is_set { letter } else { '-' };
        let columns = [
            specific,
            if contained { 'c' } else { column(stores, 'A') },
            column(calls, 'C'),
            column(node.flags.contains(Flags::THROWS), 'X'),
            column(node.flags.intersects(Flags::READS | Flags::WRITES), 'G'),
            '-',
            '-',
            '-',
            '-',
            column(is_unsigned, 'U'),
            '-',
        ];
        columns.iter().collect()
    }

    pub(super) fn detail(&self, id: NodeId) -> String {
        let (types, node) = (self.types, &self[id]);
        let local = |local: LocalId| {
            let name = self[local].name.as_deref().filter(|&name| name != "this");
            format!(
                "V{:02} {}{}",
                local.0,
                self.role_name(local),
                name.map_or(String::new(), |name| format!(" \"{name}\""))
            )
        };
        match node.op {
            Op::LclVar(id) | Op::StoreLclVar(id) => local(id),
            Op::LclFld(id, offset) | Op::StoreLclFld(id, offset) | Op::LclAddr(id, offset) => {
                format!("{} [+{offset}]", local(id))
            }
            Op::Int(0) if node.ty == Ty::Ref => "null".into(),
            Op::Int(value @ -999..=999) => value.to_string(),
            Op::Int(value) if node.ty == Ty::Int => format!("0x{:X}", value as u32),
            Op::Int(value) => format!("0x{value:X}"),
            Op::Float(bits) if node.ty == Ty::Float => format!("{:?}", f64::from_bits(bits) as f32),
            Op::Float(bits) => format!("{:?}", f64::from_bits(bits)),
            Op::Handle(symbol) => self.symbol_name(symbol),
            Op::FieldAddr(field, _) => types.field_name(field).to_string(),
            Op::Ind | Op::StoreInd => match node.ty {
                Ty::Struct(ty) => types.name(ty).to_string(),
                _ => String::new(),
            },
            Op::Checked { .. } => "ovfl".into(),
            Op::Cast(cast) => {
                let spell = |ty: Ty, unsigned| match ty {
                    Ty::Int if unsigned => "uint",
                    Ty::Long if unsigned => "ulong",
                    _ => ty.name(),
                };
                let to = spell(Ty::of_storage(cast.to), cast.to.is_unsigned());
                let from = spell(self[node.operands[0]].ty.widened(), cast.from_unsigned);
                format!("{to} <- {from}{}", if cast.checked { " ovfl" } else { "" })
            }
            Op::Intrinsic(function) => format!("{function:?}").to_lowercase(),
            Op::InitClass(class) => {
                format!("help {} for {}", Helper::InitClass.name(), types.name(class))
            }
            Op::Call(call) => {
                let callee = self[call].callee;
                let kind = match callee {
                    Callee::Helper(helper) => return format!("help {}", helper.name()),
                    Callee::Direct(_) if self[call].null_check => "nullcheck ",
                    Callee::Direct(_) => "",
                    Callee::Virtual { .. } => "vt-ind ",
                    Callee::Interface(_) => "stub ",
                    Callee::Delegate(_) => "delegate ",
                    Callee::Pointer(_) => "ind ",
                    Callee::PInvoke(_) | Callee::NativePointer => "unman ",
                };
                let tail = if self[call].tail.is_some() { "tail " } else { "" };
                format!(
                    "{tail}{kind}{}",
                    callee.method().map_or("", |method| types.method_name(method))
                )
                .trim_end()
                .into()
            }
            _ => String::new(),
        }
    }

    pub(super) fn symbol_name(&self, symbol: Symbol) -> String {
        let types = self.types;
        match symbol {
            Symbol::Type(ty) => format!("class {}", types.name(ty)),
            Symbol::TypeObject(ty) => format!("typeof({})", types.name(ty)),
            Symbol::Method(method) => format!("method {}", types.method_name(method)),
            Symbol::Field(field) => format!("field {}", types.field_name(field)),
            Symbol::EntryPoint(method) => types.method_name(method).to_string(),
            Symbol::CallCell(method)
            | Symbol::InterfaceCell(method)
            | Symbol::NativeCell(method) => {
                format!("cell {}", types.method_name(method))
            }
            Symbol::Static(field) => format!("static {}", types.field_name(field)),
            Symbol::InitFlag(ty) => format!("flag {}", types.name(ty)),
            Symbol::String(literal) => {
                let units =
                    types.image(literal.module).user_string(literal.token).unwrap_or_default();
                crate::printable::quoted(&String::from_utf16_lossy(&units))
            }
            Symbol::Helper(helper) => helper.name().into(),
            Symbol::TrapReturningThreads => "g_TrapReturningThreads".into(),
            Symbol::GsCookie => "GS cookie".into(),
            Symbol::TailCallReturn => "tail call return".into(),
        }
    }
}
