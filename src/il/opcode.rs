//! The IL opcodes (ECMA-335 partition III): one table gives their codes, names and operands.

/// The first byte of every two-byte opcode.
pub(crate) const TWO_BYTE_LEAD: u8 = 0xFE;

/// What follows an opcode in the instruction stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OperandKind {
    None,
    Int8,
    UInt8,
    Int32,
    Int64,
    Float32,
    Float64,
    ShortArg,
    Arg,
    ShortLocal,
    Local,
    ShortBranch,
    Branch,
    Switch,
    Method,
    Field,
    Type,
    /// A type, method or field: the operand of `ldtoken`.
    Token,
    String,
    Signature,
}

macro_rules! opcodes {
    ($($code:literal $variant:ident $name:literal $operand:ident;)*) => {
        /// The discriminant is the encoding; two-byte opcodes are `0xFExx`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub(crate) enum Opcode {
            $($variant = $code,)*
        }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$variant),*];

            pub fn from_code(code: u16) -> Option<Opcode> {
                match code {
                    $($code => Some(Opcode::$variant),)*
                    _ => None,
                }
            }

            pub fn from_name(name: &str) -> Option<Opcode> {
                match name {
                    $($name => Some(Opcode::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Opcode::$variant => $name,)*
                }
            }

            pub fn operand(self) -> OperandKind {
                match self {
                    $(Opcode::$variant => OperandKind::$operand,)*
                }
            }
        }
    };
}

opcodes! {
    0x00 Nop "nop" None;
    0x01 Break "break" None;
    0x02 Ldarg0 "ldarg.0" None;
    0x03 Ldarg1 "ldarg.1" None;
    0x04 Ldarg2 "ldarg.2" None;
    0x05 Ldarg3 "ldarg.3" None;
    0x06 Ldloc0 "ldloc.0" None;
    0x07 Ldloc1 "ldloc.1" None;
    0x08 Ldloc2 "ldloc.2" None;
    0x09 Ldloc3 "ldloc.3" None;
    0x0A Stloc0 "stloc.0" None;
    0x0B Stloc1 "stloc.1" None;
    0x0C Stloc2 "stloc.2" None;
    0x0D Stloc3 "stloc.3" None;
    0x0E LdargS "ldarg.s" ShortArg;
    0x0F LdargaS "ldarga.s" ShortArg;
    0x10 StargS "starg.s" ShortArg;
    0x11 LdlocS "ldloc.s" ShortLocal;
    0x12 LdlocaS "ldloca.s" ShortLocal;
    0x13 StlocS "stloc.s" ShortLocal;
    0x14 Ldnull "ldnull" None;
    0x15 LdcI4M1 "ldc.i4.m1" None;
    0x16 LdcI40 "ldc.i4.0" None;
    0x17 LdcI41 "ldc.i4.1" None;
    0x18 LdcI42 "ldc.i4.2" None;
    0x19 LdcI43 "ldc.i4.3" None;
    0x1A LdcI44 "ldc.i4.4" None;
    0x1B LdcI45 "ldc.i4.5" None;
    0x1C LdcI46 "ldc.i4.6" None;
    0x1D LdcI47 "ldc.i4.7" None;
    0x1E LdcI48 "ldc.i4.8" None;
    0x1F LdcI4S "ldc.i4.s" Int8;
    0x20 LdcI4 "ldc.i4" Int32;
    0x21 LdcI8 "ldc.i8" Int64;
    0x22 LdcR4 "ldc.r4" Float32;
    0x23 LdcR8 "ldc.r8" Float64;
    0x25 Dup "dup" None;
    0x26 Pop "pop" None;
    0x27 Jmp "jmp" Method;
    0x28 Call "call" Method;
    0x29 Calli "calli" Signature;
    0x2A Ret "ret" None;
    0x2B BrS "br.s" ShortBranch;
    0x2C BrfalseS "brfalse.s" ShortBranch;
    0x2D BrtrueS "brtrue.s" ShortBranch;
    0x2E BeqS "beq.s" ShortBranch;
    0x2F BgeS "bge.s" ShortBranch;
    0x30 BgtS "bgt.s" ShortBranch;
    0x31 BleS "ble.s" ShortBranch;
    0x32 BltS "blt.s" ShortBranch;
    0x33 BneUnS "bne.un.s" ShortBranch;
    0x34 BgeUnS "bge.un.s" ShortBranch;
    0x35 BgtUnS "bgt.un.s" ShortBranch;
    0x36 BleUnS "ble.un.s" ShortBranch;
    0x37 BltUnS "blt.un.s" ShortBranch;
    0x38 Br "br" Branch;
    0x39 Brfalse "brfalse" Branch;
    0x3A Brtrue "brtrue" Branch;
    0x3B Beq "beq" Branch;
    0x3C Bge "bge" Branch;
    0x3D Bgt "bgt" Branch;
    0x3E Ble "ble" Branch;
    0x3F Blt "blt" Branch;
    0x40 BneUn "bne.un" Branch;
    0x41 BgeUn "bge.un" Branch;
    0x42 BgtUn "bgt.un" Branch;
    0x43 BleUn "ble.un" Branch;
    0x44 BltUn "blt.un" Branch;
    0x45 Switch "switch" Switch;
    0x46 LdindI1 "ldind.i1" None;
    0x47 LdindU1 "ldind.u1" None;
    0x48 LdindI2 "ldind.i2" None;
    0x49 LdindU2 "ldind.u2" None;
    0x4A LdindI4 "ldind.i4" None;
    0x4B LdindU4 "ldind.u4" None;
    0x4C LdindI8 "ldind.i8" None;
    0x4D LdindI "ldind.i" None;
    0x4E LdindR4 "ldind.r4" None;
    0x4F LdindR8 "ldind.r8" None;
    0x50 LdindRef "ldind.ref" None;
    0x51 StindRef "stind.ref" None;
    0x52 StindI1 "stind.i1" None;
    0x53 StindI2 "stind.i2" None;
    0x54 StindI4 "stind.i4" None;
    0x55 StindI8 "stind.i8" None;
    0x56 StindR4 "stind.r4" None;
    0x57 StindR8 "stind.r8" None;
    0x58 Add "add" None;
    0x59 Sub "sub" None;
    0x5A Mul "mul" None;
    0x5B Div "div" None;
    0x5C DivUn "div.un" None;
    0x5D Rem "rem" None;
    0x5E RemUn "rem.un" None;
    0x5F And "and" None;
    0x60 Or "or" None;
    0x61 Xor "xor" None;
    0x62 Shl "shl" None;
    0x63 Shr "shr" None;
    0x64 ShrUn "shr.un" None;
    0x65 Neg "neg" None;
    0x66 Not "not" None;
    0x67 ConvI1 "conv.i1" None;
    0x68 ConvI2 "conv.i2" None;
    0x69 ConvI4 "conv.i4" None;
    0x6A ConvI8 "conv.i8" None;
    0x6B ConvR4 "conv.r4" None;
    0x6C ConvR8 "conv.r8" None;
    0x6D ConvU4 "conv.u4" None;
    0x6E ConvU8 "conv.u8" None;
    0x6F Callvirt "callvirt" Method;
    0x70 Cpobj "cpobj" Type;
    0x71 Ldobj "ldobj" Type;
    0x72 Ldstr "ldstr" String;
    0x73 Newobj "newobj" Method;
    0x74 Castclass "castclass" Type;
    0x75 Isinst "isinst" Type;
    0x76 ConvRUn "conv.r.un" None;
    0x79 Unbox "unbox" Type;
    0x7A Throw "throw" None;
    0x7B Ldfld "ldfld" Field;
    0x7C Ldflda "ldflda" Field;
    0x7D Stfld "stfld" Field;
    0x7E Ldsfld "ldsfld" Field;
    0x7F Ldsflda "ldsflda" Field;
    0x80 Stsfld "stsfld" Field;
    0x81 Stobj "stobj" Type;
    0x82 ConvOvfI1Un "conv.ovf.i1.un" None;
    0x83 ConvOvfI2Un "conv.ovf.i2.un" None;
    0x84 ConvOvfI4Un "conv.ovf.i4.un" None;
    0x85 ConvOvfI8Un "conv.ovf.i8.un" None;
    0x86 ConvOvfU1Un "conv.ovf.u1.un" None;
    0x87 ConvOvfU2Un "conv.ovf.u2.un" None;
    0x88 ConvOvfU4Un "conv.ovf.u4.un" None;
    0x89 ConvOvfU8Un "conv.ovf.u8.un" None;
    0x8A ConvOvfIUn "conv.ovf.i.un" None;
    0x8B ConvOvfUUn "conv.ovf.u.un" None;
    0x8C Box "box" Type;
    0x8D Newarr "newarr" Type;
    0x8E Ldlen "ldlen" None;
    0x8F Ldelema "ldelema" Type;
    0x90 LdelemI1 "ldelem.i1" None;
    0x91 LdelemU1 "ldelem.u1" None;
    0x92 LdelemI2 "ldelem.i2" None;
    0x93 LdelemU2 "ldelem.u2" None;
    0x94 LdelemI4 "ldelem.i4" None;
    0x95 LdelemU4 "ldelem.u4" None;
    0x96 LdelemI8 "ldelem.i8" None;
    0x97 LdelemI "ldelem.i" None;
    0x98 LdelemR4 "ldelem.r4" None;
    0x99 LdelemR8 "ldelem.r8" None;
    0x9A LdelemRef "ldelem.ref" None;
    0x9B StelemI "stelem.i" None;
    0x9C StelemI1 "stelem.i1" None;
    0x9D StelemI2 "stelem.i2" None;
    0x9E StelemI4 "stelem.i4" None;
    0x9F StelemI8 "stelem.i8" None;
    0xA0 StelemR4 "stelem.r4" None;
    0xA1 StelemR8 "stelem.r8" None;
    0xA2 StelemRef "stelem.ref" None;
    0xA3 Ldelem "ldelem" Type;
    0xA4 Stelem "stelem" Type;
    0xA5 UnboxAny "unbox.any" Type;
    0xB3 ConvOvfI1 "conv.ovf.i1" None;
    0xB4 ConvOvfU1 "conv.ovf.u1" None;
    0xB5 ConvOvfI2 "conv.ovf.i2" None;
    0xB6 ConvOvfU2 "conv.ovf.u2" None;
    0xB7 ConvOvfI4 "conv.ovf.i4" None;
    0xB8 ConvOvfU4 "conv.ovf.u4" None;
    0xB9 ConvOvfI8 "conv.ovf.i8" None;
    0xBA ConvOvfU8 "conv.ovf.u8" None;
    0xC2 Refanyval "refanyval" Type;
    0xC3 Ckfinite "ckfinite" None;
    0xC6 Mkrefany "mkrefany" Type;
    0xD0 Ldtoken "ldtoken" Token;
    0xD1 ConvU2 "conv.u2" None;
    0xD2 ConvU1 "conv.u1" None;
    0xD3 ConvI "conv.i" None;
    0xD4 ConvOvfI "conv.ovf.i" None;
    0xD5 ConvOvfU "conv.ovf.u" None;
    0xD6 AddOvf "add.ovf" None;
    0xD7 AddOvfUn "add.ovf.un" None;
    0xD8 MulOvf "mul.ovf" None;
    0xD9 MulOvfUn "mul.ovf.un" None;
    0xDA SubOvf "sub.ovf" None;
    0xDB SubOvfUn "sub.ovf.un" None;
    0xDC Endfinally "endfinally" None;
    0xDD Leave "leave" Branch;
    0xDE LeaveS "leave.s" ShortBranch;
    0xDF StindI "stind.i" None;
    0xE0 ConvU "conv.u" None;
    0xFE00 Arglist "arglist" None;
    0xFE01 Ceq "ceq" None;
    0xFE02 Cgt "cgt" None;
    0xFE03 CgtUn "cgt.un" None;
    0xFE04 Clt "clt" None;
    0xFE05 CltUn "clt.un" None;
    0xFE06 Ldftn "ldftn" Method;
    0xFE07 Ldvirtftn "ldvirtftn" Method;
    0xFE09 Ldarg "ldarg" Arg;
    0xFE0A Ldarga "ldarga" Arg;
    0xFE0B Starg "starg" Arg;
    0xFE0C Ldloc "ldloc" Local;
    0xFE0D Ldloca "ldloca" Local;
    0xFE0E Stloc "stloc" Local;
    0xFE0F Localloc "localloc" None;
    0xFE11 Endfilter "endfilter" None;
    0xFE12 Unaligned "unaligned." UInt8;
    0xFE13 Volatile "volatile." None;
    0xFE14 Tail "tail." None;
    0xFE15 Initobj "initobj" Type;
    0xFE16 Constrained "constrained." Type;
    0xFE17 Cpblk "cpblk" None;
    0xFE18 Initblk "initblk" None;
    0xFE19 No "no." UInt8;
    0xFE1A Rethrow "rethrow" None;
    0xFE1C Sizeof "sizeof" Type;
    0xFE1D Refanytype "refanytype" None;
    0xFE1E Readonly "readonly." None;
}
