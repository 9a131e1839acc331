//! The IR's opcodes. An instruction is an opcode word and then its operands, in 32-bit words.
//!
//! The opcode word has the opcode in its low half, and in its high half the number of the handler
//! that runs it: its own, or that of a [run](super::runs).
//!
//! A slot is a byte offset into the frame. An int32 in a slot is always sign-extended to 64 bits,
//! so widening it costs nothing and many `_i4` and `_i8` opcodes share their code. A float32 uses
//! the first four bytes. docs/interpreter.md describes each family.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    /// The slot that receives the result.
    Result,
    Slot,
    Int,
    Long,
    Float,
    Double,
    /// An offset, a size or a count.
    Number,
    /// A distance in bytes from the instruction's opcode.
    Target,
    /// An address that the linker gave.
    Symbol,
    Method,
    /// A [`crate::types::Storage`], by its place in [`CHECKED_TARGETS`].
    Storage,
    /// A pointer that means nothing to a reader: a host function, or part of an inline cache.
    Pointer,
}

impl Operand {
    pub const fn words(self) -> usize {
        match self {
            Operand::Long | Operand::Double | Operand::Symbol | Operand::Pointer => 2,
            _ => 1,
        }
    }
}

/// What a checked conversion may convert to.
pub(super) const CHECKED_TARGETS: [(crate::types::Storage, &str); 10] = {
    use crate::types::Storage::*;
    [
        (I8, "i1"),
        (U8, "u1"),
        (I16, "i2"),
        (U16, "u2"),
        (I32, "i4"),
        (U32, "u4"),
        (I64, "i8"),
        (U64, "u8"),
        (NativeInt, "i"),
        (NativeUInt, "u"),
    ]
};

macro_rules! opcodes {
    ($($operands:tt: $($name:ident)*;)*) => {
        #[allow(non_camel_case_types, reason = "spelled as listings print them")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
        #[repr(u16)]
        pub(super) enum Ir {
            $($($name,)*)*
        }

        impl Ir {
            pub const ALL: &[Ir] = &[$($(Ir::$name,)*)*];

            pub const fn operands(self) -> &'static [Operand] {
                use Operand::*;
                match self {
                    $($(Ir::$name)|* => &$operands,)*
                }
            }

            /// In words, with the opcode. A `switch` is followed by its targets as well.
            #[inline(always)]
            pub const fn words(self) -> usize {
                const WORDS: &[usize] = &[$($(count_words(Ir::$name.operands()),)*)*];
                WORDS[self as usize]
            }
        }
    };
}

const fn count_words(operands: &[Operand]) -> usize {
    match operands {
        [] => 1,
        [first, rest @ ..] => first.words() + count_words(rest),
    }
}

opcodes! {
    // Moves and constants. The `_b` moves write only that many bytes, into a struct.
    [Result, Slot]: mov_i4 mov_i8 mov_r4 mov_r8 mov_o mov_b1 mov_b2 mov_b4 lea;
    [Result, Slot, Number]: mov_vt;
    [Result, Number]: zero_vt;
    [Result]: ldnull zero_32;
    [Result, Int]: ldc_i4;
    [Result, Long]: ldc_i8;
    [Result, Float]: ldc_r4;
    [Result, Double]: ldc_r8;
    [Result, Symbol]: ldstr ldtoken ldftn ldsflda;

    // Arithmetic.
    [Result, Slot, Slot]:
        add_i4 sub_i4 mul_i4 div_i4 div_un_i4 rem_i4 rem_un_i4
        and_i4 or_i4 xor_i4 shl_i4 shr_i4 shr_un_i4
        add_i8 sub_i8 mul_i8 div_i8 div_un_i8 rem_i8 rem_un_i8
        and_i8 or_i8 xor_i8 shl_i8 shr_i8 shr_un_i8
        add_ovf_i4 add_ovf_un_i4 sub_ovf_i4 sub_ovf_un_i4 mul_ovf_i4 mul_ovf_un_i4
        add_ovf_i8 add_ovf_un_i8 sub_ovf_i8 sub_ovf_un_i8 mul_ovf_i8 mul_ovf_un_i8
        add_r4 sub_r4 mul_r4 div_r4 rem_r4 add_r8 sub_r8 mul_r8 div_r8 rem_r8
        ceq_i4 ceq_i8 ceq_o clt_i4 clt_i8 clt_un_i4 clt_un_i8 clt_un_o
        ceq_r4 clt_r4 clt_un_r4 ceq_r8 clt_r8 clt_un_r8;
    [Result, Slot, Int]:
        add_i4_nk mul_i4_nk div_i4_nk rem_i4_nk and_i4_nk or_i4_nk xor_i4_nk
        shl_i4_nk shr_i4_nk shr_un_i4_nk div_pow2_i4_nk rem_pow2_i4_nk
        add_i8_nk mul_i8_nk div_i8_nk rem_i8_nk and_i8_nk or_i8_nk xor_i8_nk
        shl_i8_nk shr_i8_nk shr_un_i8_nk div_pow2_i8_nk rem_pow2_i8_nk;
    [Result, Slot, Float]: add_r4_nk sub_r4_nk mul_r4_nk div_r4_nk;
    [Result, Slot, Double]: add_r8_nk sub_r8_nk mul_r8_nk div_r8_nk;
    [Result, Slot]: neg_i4 neg_i8 neg_r4 neg_r8 not_i4 not_i8 sqrt_r8 ckfinite_r4 ckfinite_r8;

    // Conversions, named for the result and then the source.
    [Result, Slot]:
        conv_i1 conv_u1 conv_i2 conv_u2 conv_i4 conv_i8_u4
        conv_r4_i8 conv_r4_u8 conv_r8_i8 conv_r8_u8 conv_r4_r8 conv_r8_r4
        conv_i4_r8 conv_u4_r8 conv_i8_r8 conv_u8_r8;
    [Result, Slot, Storage]: conv_ovf_i8 conv_ovf_u8 conv_ovf_r8;

    // Branches.
    [Target]: br;
    [Slot, Target]: brtrue_i4 brtrue_i8 brtrue_o brfalse_i4 brfalse_i8 brfalse_o;
    [Slot, Slot, Target]:
        beq_i4 bne_i4 blt_i4 ble_i4 blt_un_i4 ble_un_i4
        beq_i8 bne_i8 blt_i8 ble_i8 blt_un_i8 ble_un_i8 beq_o bne_o
        beq_r4 bne_un_r4 blt_r4 ble_r4 blt_un_r4 ble_un_r4
        beq_r8 bne_un_r8 blt_r8 ble_r8 blt_un_r8 ble_un_r8
        for_i4 for_len_i4;
    [Slot, Int, Target]:
        beq_i4_nk bne_i4_nk blt_i4_nk ble_i4_nk bge_i4_nk bgt_i4_nk
        blt_un_i4_nk ble_un_i4_nk bge_un_i4_nk bgt_un_i4_nk
        beq_i8_nk bne_i8_nk blt_i8_nk ble_i8_nk bge_i8_nk bgt_i8_nk
        blt_un_i8_nk ble_un_i8_nk bge_un_i8_nk bgt_un_i8_nk
        for_i4_nk;
    [Slot, Number]: switch;

    // Memory, at an offset from an object or a pointer.
    [Result, Slot, Number]:
        ldfld_i1 ldfld_u1 ldfld_i2 ldfld_u2 ldfld_i4 ldfld_i8 ldfld_r4 ldfld_r8 ldfld_o ldflda;
    [Result, Slot, Number, Number]: ldfld_vt;
    [Slot, Number, Slot]: stfld_i1 stfld_i2 stfld_i4 stfld_i8 stfld_r4 stfld_r8 stfld_o;
    [Slot, Number, Slot, Number]: stfld_vt;
    [Result, Symbol]: ldsfld_i4 ldsfld_i8 ldsfld_r8 ldsfld_o;
    [Symbol, Slot]: stsfld_i4 stsfld_i8 stsfld_r8 stsfld_o;
    [Slot, Number]: initobj;
    [Slot, Slot, Slot]: cpblk initblk;
    [Slot]: nullcheck mark_localloc free_localloc;
    [Result, Slot]: localloc;

    // Arrays, strings and spans.
    [Result, Slot]: ldlen;
    [Result, Slot, Slot]:
        ldelem_i1 ldelem_u1 ldelem_i2 ldelem_u2 ldelem_i4 ldelem_i8 ldelem_r4 ldelem_r8 ldelem_o
        ldelem_char;
    [Result, Slot, Slot, Number]: ldelem_vt ldelema ldelema_span ldelema_ptr;
    [Result, Slot, Slot, Slot, Number]: ldelema_2d;
    [Result, Slot, Slot, Slot, Slot, Number]: ldelema_3d;
    [Result, Slot, Slot, Symbol]: ldelema_o;
    [Slot, Slot, Slot]: stelem_i1 stelem_i2 stelem_i4 stelem_i8 stelem_r4 stelem_r8 stelem_o;
    [Slot, Slot, Slot, Number]: stelem_vt;
    [Slot, Slot]: check_bounds;

    // Objects.
    [Result, Symbol]: newobj;
    [Result, Slot, Symbol]: newarr box_vt box_at unbox unbox_any castclass isinst refanyval;
    [Slot, Number, Symbol]: newarr_md;
    [Symbol]: init_class;

    // Calls. The first slot is where the arguments begin, and where the result arrives.
    [Slot, Symbol]: call_script call_instance;
    [Slot, Method, Number, Number]: call_virtual;
    [Slot, Method, Pointer, Pointer]: call_interface;
    [Slot, Method, Number, Pointer]: call_host;
    [Slot]: call_delegate;
    [Slot, Slot]: calli;
    [Slot, Slot, Number]: call_native tail_calli;
    [Result, Slot, Method]: ldvirtftn;
    [Slot]: ret_i4 ret_i8 ret_r4 ret_r8 ret_o;
    [Slot, Number]: ret_vt;
    []: ret_void;

    // Exceptions. A continuation is a slot that says where a finally goes on.
    [Slot]: throw rethrow endfilter;
    [Slot, Target]: call_cont;
    [Slot, Number]: br_cont;

    // For a debugger. A `record` begins a segment, and has the operands of `record` below. The
    // others save what is about to be overwritten, and end with its size.
    [Number, Number, Number]: record_0;
    [Number, Number, Number, Slot]: record_1;
    [Number, Number, Number, Slot, Slot]: record_2;
    [Number, Number, Number, Slot, Slot, Slot]: record_3;
    [Number, Number, Number, Slot, Slot, Slot, Slot]: record_4;
    [Number, Number, Number, Slot, Slot, Slot, Slot, Slot]: record_5;
    [Number, Number, Number, Slot, Slot, Slot, Slot, Slot, Slot]: record_6;
    [Slot, Number, Number]: save_field;
    [Slot, Slot, Number]: save_element;
    [Symbol, Number]: save_static;
    [Slot, Number]: save_frame keep_frame;
    [Number]: save_exit;
    // The last two again, for the core library. They do nothing unless it has called the user's code.
    [Slot, Number]: keep_library_frame;
    []: save_library_exit;

    // `fail` stands for a method that cannot run, and `exit` is where the outermost method
    // returns to.
    []: fail exit;
}

/// The words of a `record`.
pub(super) mod record {
    use super::Ir::{self, *};

    /// Goes into the journal, and names the segment.
    pub const TAG: usize = 1;
    pub const STEPS: usize = 2;
    /// Zero, or these flags, each of which is more than the journal ever has room for.
    pub const MARGIN: usize = 3;
    pub const STOPS_AT_START: u32 = 1 << 30;
    pub const STOPS_WITHIN: u32 = 1 << 31;
    /// The first of the slots that it saves.
    pub const SLOTS: usize = 4;

    pub const MAX_SLOTS: usize = 6;
    pub const OPCODES: [Ir; MAX_SLOTS + 1] =
        [record_0, record_1, record_2, record_3, record_4, record_5, record_6];
}

impl Ir {
    /// Its opcode word, when it runs alone.
    pub const fn word(self) -> u32 {
        self.word_with(self as u16)
    }

    pub const fn word_with(self, handler: u16) -> u32 {
        self as u32 | (handler as u32) << 16
    }

    pub fn of_word(word: u32) -> Ir {
        Ir::ALL[usize::from(word as u16)]
    }
}

/// These go by the order of the table above.
impl Ir {
    /// Whether it only computes, loads and stores, and does nothing before it faults. Given the
    /// same memory, it then does the same again.
    pub fn is_replayable(self) -> bool {
        use Ir::*;
        let groups =
            [mov_i4..=conv_u8_r8, ldfld_i1..=initobj, ldlen..=check_bounds, record_0..=keep_frame];
        matches!(self, nullcheck | isinst) || groups.iter().any(|group| group.contains(&self))
    }

    pub fn records(self) -> bool {
        (Ir::record_0..=Ir::save_library_exit).contains(&self)
    }

    pub fn saves_a_store(self) -> bool {
        (Ir::save_field..=Ir::save_frame).contains(&self)
    }

    /// Whether it reads from where its second operand points, which need not be an object.
    pub fn loads_through_a_pointer(self) -> bool {
        use Ir::*;
        (ldfld_i1..=ldfld_o).contains(&self) || matches!(self, ldfld_vt | ldlen | ldelema_span)
    }
}
