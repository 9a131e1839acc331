//! RyuJIT's guess at how much code a callee and a call of it take, in tenths of a byte.
//!
//! Its figures were fitted to 32-bit x86 code, which is why some are negative. They are poor as
//! sizes, but they are what its inliner goes by.

use smallvec::SmallVec;

use crate::il::Opcode::{self, *};
use crate::il::{self, Body, RawOperand, Var};
use crate::types::{MethodId, Storage, Types};

/// For whatever has no figure of its own.
const USUAL: i32 = 65;
/// How much less `ldarga` or `ldloca` counts for a number than for a struct or a reference.
const NUMBER_DISCOUNT: i32 = 24;

/// How many opcodes at the start count as one, and for how much.
fn of_start(opcodes: &[Opcode]) -> Option<(usize, i32)> {
    Some(match *opcodes {
        [Ldarg0, Ldfld, Ldarg1, Ldfld, Add, ..] => (5, USUAL),
        [Ldarg0, Ldfld, Ldarg1, Ldfld, Sub, ..] => (5, USUAL),
        [Ldarg0, Dup, Ldfld, Ldarg1, Add, Stfld, ..] => (6, 34),
        [Ldarg0, Dup, Ldfld, Ldarg1, Sub, Stfld, ..] => (6, -10),
        [Ldarg0, Ldarg1, Ldfld, Stfld, ..] => (4, 64),
        [Ldarg0, Ldarg1, Stfld, ..] => (3, 69),
        [Ldarg0, Ldarg2, Stfld, ..] => (3, 98),
        [Ldarg0, Ldarg3, Stfld, ..] => (3, 97),
        [Ldarg0, LdcI40, Stfld, ..] => (3, 32),
        [Ldarg0, LdcR4, Stfld, ..] => (3, USUAL),
        [Ldarg0, LdcR8, Stfld, ..] => (3, 38),
        [Ldarg0, Ldfld, ..] => (2, 31),
        [Ldarg1, Ldfld, ..] => (2, 29),
        [Ldarg2, Ldfld, ..] => (2, 22),
        [Ldarg3, Ldfld, ..] => (2, 321),
        [LdargaS, Ldfld, ..] => (2, 46),
        [LdlocaS, Ldfld, ..] => (2, 8),
        [Stloc0, Ldloc0, ..] => (2, 20),
        [Stloc1, Ldloc1, ..] => (2, -7),
        [Stloc2, Ldloc2, ..] => (2, -10),
        [Stloc3, Ldloc3, ..] => (2, -4),
        [Constrained, Callvirt, ..] => (2, 161),
        [LdcR8, Add, ..] => (2, 52),
        [LdcR8, Sub, ..] => (2, USUAL),
        [LdcR8, Mul, ..] => (2, -169),
        [LdcR8, Div, ..] => (2, -17),
        [ConvR8, Mul, ..] => (2, 358),
        [ConvR8, Div, ..] => (2, USUAL),
        [single, ..] => (1, of_opcode(single)),
        [] => return None,
    })
}

#[rustfmt::skip]
fn of_opcode(opcode: Opcode) -> i32 {
    match opcode {
        Nop | Break => 0,
        Ldarg0 => 10, Ldarg1 => 16, Ldarg2 => 35, Ldarg3 => 28, LdargS => 32, LdargaS => 77, StargS => 21,
        Ldloc0 => 12, Ldloc1 => 9, Ldloc2 => 22, Ldloc3 => 24, LdlocS => 32, LdlocaS => 61,
        Stloc0 => 6, Stloc1 => 34, Stloc2 => 4, Stloc3 => 49, StlocS => -45, Dup => 11, Pop => -24,

        Ldnull => 7, LdcI4M1 => 22, LdcI40 => 15, LdcI41 => 28, LdcI42 => 34, LdcI43 => -6, LdcI44 => 20,
        LdcI45 => 4, LdcI46 => 10, LdcI47 => 56, LdcI48 => 42, LdcI4S => 41, LdcI4 => 38, LdcI8 => 160,
        LdcR4 => 33, LdcR8 => 113, Ldstr => 66, Ldtoken => 32, Sizeof => 38, Ldftn => 102,

        Call => 79, Callvirt => 83, Ldvirtftn => 234, Ret => 19, Throw => 210, Switch => 116,
        BrS => 44, BrfalseS => 27, BrtrueS => 25, BeqS => 6, BneUnS => 12, BgeS => 20, BgtS => 33,
        BleS => 53, BltS => 28, BgeUnS => 85, BgtUnS => -52, BleUnS => 147, BltUnS => -63, LeaveS => -17,

        Add => -12, Sub => -15, Mul => -9, Div => 35, DivUn | Rem => 89, RemUn => 82, Neg => 58,
        And => -5, Or => -7, Xor => 35, Not => 19, Shl => 0, Shr => 17, ShrUn => 27,
        Ceq => 20, Cgt => -1, CgtUn => 47, Clt => 26, CltUn => 85,

        ConvI1 => 78, ConvU1 => 50, ConvI2 => 54, ConvU2 => 25, ConvI4 => 2, ConvU4 => 45, ConvI8 => 99,
        ConvU8 => 55, ConvI => 0, ConvU => -36, ConvR4 => 273, ConvR8 => 197, ConvRUn => 209,
        ConvOvfI4 => 242, ConvOvfI8 | ConvOvfU8 => 293, ConvOvfI => 178,
        ConvOvfI1Un | ConvOvfI2Un | ConvOvfI4Un | ConvOvfI8Un | ConvOvfIUn => 148,
        ConvOvfU1Un | ConvOvfU2Un | ConvOvfU4Un | ConvOvfU8Un | ConvOvfUUn => 148,

        LdindI1 => -19, LdindU1 => 17, LdindI2 => -18, LdindU2 => 10, LdindI4 => -11, LdindU4 => -33,
        LdindI8 => 41, LdindI => -110, LdindR4 => 31, LdindR8 => 45, LdindRef => 1, Ldobj => 29,
        StindI1 => 36, StindI2 => 40, StindI4 => 11, StindI8 => 84, StindI => 182, StindR4 => 50,
        StindR8 => 73, StindRef => 60, Stobj => 36, Initobj => 55, Localloc => 347, Volatile => -44,
        Ldfld => 18, Ldflda => 17, Stfld => 31, Ldsfld => 159, Ldsflda => 177, Stsfld => 125,

        Newarr => 152, Ldlen => 7, Ldelema => 145, LdelemI1 => 103, LdelemU1 => 91, LdelemI2 => 267,
        LdelemU2 => 148, LdelemI4 => 92, LdelemU4 => 213, LdelemI8 => 223, LdelemR8 => 549,
        LdelemRef => 81, StelemI1 => 14, StelemI2 => 23, StelemI4 => 66, StelemI8 => 254, StelemRef => 94,

        Newobj => 227, Castclass => 261, Isinst => 166, Box => 247, UnboxAny => 274,
        _ => USUAL,
    }
}

pub(super) fn of_callee(types: &Types, body: &Body) -> i32 {
    let Ok(raw) = il::raw_body(types, body.method) else { return 0 };
    let is_number = |var| {
        let storage = body.var_type(var).map(|ty| types.storage(ty));
        !matches!(storage, Some(Storage::Struct | Storage::Ref | Storage::ByRef))
    };
    let mut size = 0;
    let mut opcodes = SmallVec::<[Opcode; 128]>::new();
    for (opcode, operand) in il::decode(raw.code).filter_map(|it| it.content.ok()) {
        let takes_numbers_address = match (opcode, operand) {
            (LdargaS, RawOperand::Integer(index)) => is_number(Var::Arg(index as u16)),
            (LdlocaS, RawOperand::Integer(index)) => is_number(Var::Local(index as u16)),
            _ => false,
        };
        if takes_numbers_address {
            size -= NUMBER_DISCOUNT;
        }
        opcodes.push(opcode);
    }
    let mut rest = &opcodes[..];
    while let Some((length, part)) = of_start(rest) {
        size += part;
        rest = &rest[length..];
    }
    size
}

/// The call, and the moves that set up its arguments.
pub(super) fn of_call(types: &Types, method: MethodId) -> i32 {
    const CALL: i32 = 55;
    const ARGUMENT: i32 = 30;
    let signature = types.signature(method);
    let of_parameter = |&ty| match types.storage(ty) {
        Storage::Struct => 10 + 20 * types.size_of(ty).div_ceil(8).min(1 << 16) as i32,
        _ => ARGUMENT,
    };
    let this = if signature.has_this { ARGUMENT } else { 0 };
    signature.params.iter().map(of_parameter).fold(CALL + this, i32::saturating_add)
}
