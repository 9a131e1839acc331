//! The dispatch loop. Its whole state is `pc` and `fp`; what is slow or seldom is in `rare`.

use super::Interpreter;
use super::code::{Frame, Function, Pc};
use super::ir::Ir::{self, *};
use crate::contract::object::{
    ARRAY_ELEMENTS, ARRAY_LENGTH, DELEGATE_METHOD_PTR, DELEGATE_TARGET, STRING_CHARS,
};
use crate::runtime::{Address, Fault, HostFunction, Object, Runtime, Table, Thrown};

/// A type as a slot holds it: an integer of any width fills the slot.
pub(super) trait Slotted: Copy {
    fn put(self, slot: Address);
}

macro_rules! slotted {
    ($($ty:ty $(as $wide:ty)*),*) => {$(
        impl Slotted for $ty {
            #[inline(always)]
            fn put(self, slot: Address) {
                slot.write(self $(as $wide)*);
            }
        }
    )*};
}

slotted!(bool as i64, i8 as i64, u8 as i64, i16 as i64, u16 as i64, i32 as i64, u32 as i32 as i64);
slotted!(i64, u64, usize, f32, f64, Address, Object, Option<Object>);

/// Copies a struct. The usual sizes avoid a call, and go a field at a time where they can, since
/// a load that spans two recent stores waits for both to reach the cache.
#[inline(always)]
fn copy_struct(to: Address, from: Address, size: usize) {
    #[inline(always)]
    fn by_parts<T: Copy, const COUNT: usize>(to: Address, from: Address) {
        let parts: [T; COUNT] = std::array::from_fn(|index| {
            // Keeps the compiler from merging the loads.
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
            from.plus(index * size_of::<T>()).read()
        });
        (0..COUNT).for_each(|index| to.plus(index * size_of::<T>()).write(parts[index]));
    }
    if size == 12 {
        by_parts::<u32, 3>(to, from);
    } else if size == 16 {
        by_parts::<u64, 2>(to, from);
    } else if size == 8 {
        by_parts::<u64, 1>(to, from);
    } else {
        to.copy_from(from, size);
    }
}

/// Signed division by `1 << shift`, which rounds toward zero.
#[inline(always)]
fn divide_by_power(value: i64, shift: u32) -> i64 {
    let bias = (value >> 63) & (1i64.wrapping_shl(shift) - 1);
    (value + bias).wrapping_shr(shift)
}

impl Interpreter<'_> {
    /// Runs until the frame that Rust entered returns, or an exception leaves it.
    #[allow(clippy::neg_cmp_op_on_partial_ord, reason = "that is what unordered means")]
    pub(super) fn run(&self, runtime: &Runtime, mut pc: Pc, mut fp: Address) -> Result<(), Thrown> {
        loop {
            let thrown = 'dispatch: loop {
                macro_rules! slot {
                    ($word:expr) => {
                        fp.plus(pc.number($word))
                    };
                }
                macro_rules! fault {
                    ($fault:ident) => {
                        break 'dispatch runtime.fault(Fault::$fault)
                    };
                }
                macro_rules! attempt {
                    ($result:expr) => {
                        match $result {
                            Ok(value) => value,
                            Err(thrown) => break 'dispatch thrown,
                        }
                    };
                }
                /// Stores the result, and goes on after this many words.
                macro_rules! result {
                    ($words:expr, $value:expr) => {{
                        let value = $value;
                        Slotted::put(value, slot!(1));
                        pc = pc.skip($words);
                    }};
                }
                macro_rules! effect {
                    ($words:expr, $effect:expr) => {{
                        $effect;
                        pc = pc.skip($words);
                    }};
                }
                macro_rules! unary {
                    (|$a:ident: $ty:ty| $value:expr) => {{
                        let $a: $ty = slot!(2).read();
                        result!(3, $value)
                    }};
                }
                macro_rules! binary {
                    ($ty:ty, |$a:ident, $b:ident| $value:expr) => {{
                        let ($a, $b): ($ty, $ty) = (slot!(2).read(), slot!(3).read());
                        result!(4, $value)
                    }};
                }
                macro_rules! immediate {
                    ($ty:ty, $constant:ty, |$a:ident, $k:ident| $value:expr) => {{
                        let ($a, $k): ($ty, $constant) = (slot!(2).read(), pc.operand(3));
                        result!(3 + size_of::<$constant>() / 4, $value)
                    }};
                }
                macro_rules! checked {
                    ($ty:ty, $method:ident) => {
                        binary!($ty, |a, b| match a.$method(b) {
                            Some(value) => value,
                            None if b == 0 => fault!(DivideByZero),
                            None => fault!(Overflow),
                        })
                    };
                }
                /// The target is the last of this many words.
                macro_rules! jump_if {
                    ($words:expr, $condition:expr) => {
                        if $condition {
                            // A real branch, which the processor predicts, not a conditional move.
                            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
                            pc = pc.target($words - 1);
                        } else {
                            pc = pc.skip($words);
                        }
                    };
                }
                macro_rules! branch {
                    ($ty:ty, |$a:ident, $b:ident| $condition:expr) => {{
                        let ($a, $b): ($ty, $ty) = (slot!(1).read(), slot!(2).read());
                        jump_if!(4, $condition)
                    }};
                }
                macro_rules! branch_immediate {
                    ($ty:ty, $relation:tt) => {
                        jump_if!(4, slot!(1).read::<$ty>() $relation pc.operand::<i32>(2) as $ty)
                    };
                }
                macro_rules! incremented {
                    () => {{
                        let next = slot!(1).read::<i32>().wrapping_add(1);
                        next.put(slot!(1));
                        next
                    }};
                }
                macro_rules! pointer {
                    ($word:expr) => {{
                        let pointer: Address = slot!($word).read();
                        if pointer.is_null() {
                            fault!(NullReference);
                        }
                        pointer
                    }};
                }
                /// The operands from `$word` on are a pointer's slot and an offset.
                macro_rules! field {
                    ($word:expr) => {
                        pointer!($word).plus(pc.number($word + 1))
                    };
                }
                /// The index in a slot, checked against the int32 at an address.
                macro_rules! index {
                    ($word:expr, $length:expr) => {{
                        let index: usize = slot!($word).read();
                        if index >= $length.read::<u32>() as usize {
                            fault!(IndexOutOfRange);
                        }
                        index
                    }};
                }
                /// The operands from `$word` on are the slots of an array and an index.
                macro_rules! element {
                    ($word:expr, $size:expr) => {
                        element!($word, $size, ARRAY_ELEMENTS)
                    };
                    ($word:expr, $size:expr, $first:expr) => {{
                        let array = pointer!($word);
                        let index = index!($word + 1, array.plus(ARRAY_LENGTH as usize));
                        array.plus($first as usize + index * $size)
                    }};
                }
                macro_rules! load_element {
                    ($ty:ty) => {
                        result!(4, element!(2, size_of::<$ty>()).read::<$ty>())
                    };
                }
                macro_rules! store_element {
                    ($ty:ty) => {
                        effect!(4, element!(1, size_of::<$ty>()).write(slot!(3).read::<$ty>()))
                    };
                }
                macro_rules! call {
                    ($opcode:ident, $function:expr) => {{
                        let (function, callee_fp): (&'static Function, _) = ($function, slot!(1));
                        let caller = self.top.get();
                        caller.set_pc(pc.skip($opcode.words()));
                        self.prepare(runtime, function, callee_fp);
                        (pc, fp) = (function.start.get(), callee_fp);
                        caller.callee().0.write(Frame { pc, fp, function: Some(function) });
                        self.top.set(caller.callee());
                    }};
                }
                macro_rules! ret {
                    ($store_result:expr) => {{
                        $store_result;
                        let caller = self.top.get().caller();
                        self.top.set(caller);
                        Frame { pc, fp, .. } = caller.get();
                    }};
                }

                match pc.opcode() {
                    mov_i4 | mov_i8 | mov_r8 | mov_o => unary!(|a: u64| a),
                    mov_r4 | mov_b4 => effect!(3, slot!(1).write(slot!(2).read::<u32>())),
                    mov_b1 => effect!(3, slot!(1).write(slot!(2).read::<u8>())),
                    mov_b2 => effect!(3, slot!(1).write(slot!(2).read::<u16>())),
                    mov_vt => effect!(4, copy_struct(slot!(1), slot!(2), pc.number(3))),
                    lea => result!(3, slot!(2)),
                    zero_vt => effect!(3, slot!(1).fill(0, pc.number(2))),
                    zero_32 => effect!(2, slot!(1).write([0u64; 4])),
                    ldnull => result!(2, 0u64),
                    ldc_i4 => result!(3, pc.operand::<i32>(2)),
                    ldc_r4 => result!(3, pc.operand::<f32>(2)),
                    ldc_i8 | ldc_r8 | ldstr | ldtoken | ldftn | ldsflda => {
                        result!(4, pc.operand::<u64>(2))
                    }

                    add_i4 => binary!(i32, |a, b| a.wrapping_add(b)),
                    sub_i4 => binary!(i32, |a, b| a.wrapping_sub(b)),
                    mul_i4 => binary!(i32, |a, b| a.wrapping_mul(b)),
                    shl_i4 => binary!(u32, |a, b| a.wrapping_shl(b)),
                    shr_i4 => binary!(i32, |a, b| a.wrapping_shr(b as u32)),
                    shr_un_i4 => binary!(u32, |a, b| a.wrapping_shr(b)),
                    add_i8 => binary!(i64, |a, b| a.wrapping_add(b)),
                    sub_i8 => binary!(i64, |a, b| a.wrapping_sub(b)),
                    mul_i8 => binary!(i64, |a, b| a.wrapping_mul(b)),
                    shl_i8 => binary!(u64, |a, b| a.wrapping_shl(b as u32)),
                    shr_i8 => binary!(i64, |a, b| a.wrapping_shr(b as u32)),
                    shr_un_i8 => binary!(u64, |a, b| a.wrapping_shr(b as u32)),
                    and_i4 | and_i8 => binary!(u64, |a, b| a & b),
                    or_i4 | or_i8 => binary!(u64, |a, b| a | b),
                    xor_i4 | xor_i8 => binary!(u64, |a, b| a ^ b),
                    div_i4 => checked!(i32, checked_div),
                    div_un_i4 => checked!(u32, checked_div),
                    rem_i4 => checked!(i32, checked_rem),
                    rem_un_i4 => checked!(u32, checked_rem),
                    div_i8 => checked!(i64, checked_div),
                    div_un_i8 => checked!(u64, checked_div),
                    rem_i8 => checked!(i64, checked_rem),
                    rem_un_i8 => checked!(u64, checked_rem),
                    add_ovf_i4 => checked!(i32, checked_add),
                    add_ovf_un_i4 => checked!(u32, checked_add),
                    sub_ovf_i4 => checked!(i32, checked_sub),
                    sub_ovf_un_i4 => checked!(u32, checked_sub),
                    mul_ovf_i4 => checked!(i32, checked_mul),
                    mul_ovf_un_i4 => checked!(u32, checked_mul),
                    add_ovf_i8 => checked!(i64, checked_add),
                    add_ovf_un_i8 => checked!(u64, checked_add),
                    sub_ovf_i8 => checked!(i64, checked_sub),
                    sub_ovf_un_i8 => checked!(u64, checked_sub),
                    mul_ovf_i8 => checked!(i64, checked_mul),
                    mul_ovf_un_i8 => checked!(u64, checked_mul),
                    neg_i4 => unary!(|a: i32| a.wrapping_neg()),
                    neg_i8 => unary!(|a: i64| a.wrapping_neg()),
                    not_i4 | not_i8 => unary!(|a: u64| !a),

                    add_i4_nk => immediate!(i32, i32, |a, k| a.wrapping_add(k)),
                    mul_i4_nk => immediate!(i32, i32, |a, k| a.wrapping_mul(k)),
                    shl_i4_nk => immediate!(u32, u32, |a, k| a.wrapping_shl(k)),
                    shr_i4_nk => immediate!(i32, u32, |a, k| a.wrapping_shr(k)),
                    shr_un_i4_nk => immediate!(u32, u32, |a, k| a.wrapping_shr(k)),
                    add_i8_nk => immediate!(i64, i32, |a, k| a.wrapping_add(k.into())),
                    mul_i8_nk => immediate!(i64, i32, |a, k| a.wrapping_mul(k.into())),
                    shl_i8_nk => immediate!(u64, u32, |a, k| a.wrapping_shl(k)),
                    shr_i8_nk => immediate!(i64, u32, |a, k| a.wrapping_shr(k)),
                    shr_un_i8_nk => immediate!(u64, u32, |a, k| a.wrapping_shr(k)),
                    and_i4_nk | and_i8_nk => immediate!(i64, i32, |a, k| a & i64::from(k)),
                    or_i4_nk | or_i8_nk => immediate!(i64, i32, |a, k| a | i64::from(k)),
                    xor_i4_nk | xor_i8_nk => immediate!(i64, i32, |a, k| a ^ i64::from(k)),
                    // These divisors are positive.
                    div_i4_nk => immediate!(i32, i32, |a, k| a / k.max(1)),
                    rem_i4_nk => immediate!(i32, i32, |a, k| a % k.max(1)),
                    div_i8_nk => immediate!(i64, i32, |a, k| a / i64::from(k.max(1))),
                    rem_i8_nk => immediate!(i64, i32, |a, k| a % i64::from(k.max(1))),
                    div_pow2_i4_nk | div_pow2_i8_nk => {
                        immediate!(i64, u32, |a, k| divide_by_power(a, k))
                    }
                    rem_pow2_i4_nk | rem_pow2_i8_nk => {
                        immediate!(i64, u32, |a, k| a - divide_by_power(a, k).wrapping_shl(k))
                    }

                    add_r4 => binary!(f32, |a, b| a + b),
                    sub_r4 => binary!(f32, |a, b| a - b),
                    mul_r4 => binary!(f32, |a, b| a * b),
                    div_r4 => binary!(f32, |a, b| a / b),
                    rem_r4 => binary!(f32, |a, b| a % b),
                    add_r8 => binary!(f64, |a, b| a + b),
                    sub_r8 => binary!(f64, |a, b| a - b),
                    mul_r8 => binary!(f64, |a, b| a * b),
                    div_r8 => binary!(f64, |a, b| a / b),
                    rem_r8 => binary!(f64, |a, b| a % b),
                    add_r4_nk => immediate!(f32, f32, |a, k| a + k),
                    sub_r4_nk => immediate!(f32, f32, |a, k| a - k),
                    mul_r4_nk => immediate!(f32, f32, |a, k| a * k),
                    div_r4_nk => immediate!(f32, f32, |a, k| a / k),
                    add_r8_nk => immediate!(f64, f64, |a, k| a + k),
                    sub_r8_nk => immediate!(f64, f64, |a, k| a - k),
                    mul_r8_nk => immediate!(f64, f64, |a, k| a * k),
                    div_r8_nk => immediate!(f64, f64, |a, k| a / k),
                    neg_r4 => unary!(|a: f32| -a),
                    neg_r8 => unary!(|a: f64| -a),
                    sqrt_r8 => unary!(|a: f64| a.sqrt()),
                    ckfinite_r4 => {
                        unary!(|a: f32| if a.is_finite() { a } else { fault!(Overflow) })
                    }
                    ckfinite_r8 => {
                        unary!(|a: f64| if a.is_finite() { a } else { fault!(Overflow) })
                    }

                    // Sign extension keeps the unsigned order too.
                    ceq_i4 | ceq_i8 | ceq_o => binary!(u64, |a, b| a == b),
                    clt_i4 | clt_i8 => binary!(i64, |a, b| a < b),
                    clt_un_i4 | clt_un_i8 | clt_un_o => binary!(u64, |a, b| a < b),
                    ceq_r4 => binary!(f32, |a, b| a == b),
                    clt_r4 => binary!(f32, |a, b| a < b),
                    clt_un_r4 => binary!(f32, |a, b| !(a >= b)),
                    ceq_r8 => binary!(f64, |a, b| a == b),
                    clt_r8 => binary!(f64, |a, b| a < b),
                    clt_un_r8 => binary!(f64, |a, b| !(a >= b)),

                    conv_i1 => unary!(|a: i8| a),
                    conv_u1 => unary!(|a: u8| a),
                    conv_i2 => unary!(|a: i16| a),
                    conv_u2 => unary!(|a: u16| a),
                    conv_i4 => unary!(|a: i32| a),
                    conv_i8_u4 => unary!(|a: u32| u64::from(a)),
                    conv_r4_i8 => unary!(|a: i64| a as f32),
                    conv_r4_u8 => unary!(|a: u64| a as f32),
                    conv_r8_i8 => unary!(|a: i64| a as f64),
                    conv_r8_u8 => unary!(|a: u64| a as f64),
                    conv_r4_r8 => unary!(|a: f64| a as f32),
                    conv_r8_r4 => unary!(|a: f32| f64::from(a)),
                    conv_i4_r8 => unary!(|a: f64| a as i32),
                    conv_u4_r8 => unary!(|a: f64| a as u32),
                    conv_i8_r8 => unary!(|a: f64| a as i64),
                    conv_u8_r8 => unary!(|a: f64| a as u64),

                    br => pc = pc.target(1),
                    brtrue_i4 | brtrue_i8 | brtrue_o => jump_if!(3, slot!(1).read::<u64>() != 0),
                    brfalse_i4 | brfalse_i8 | brfalse_o => jump_if!(3, slot!(1).read::<u64>() == 0),
                    beq_i4 | beq_i8 | beq_o => branch!(u64, |a, b| a == b),
                    bne_i4 | bne_i8 | bne_o => branch!(u64, |a, b| a != b),
                    blt_i4 | blt_i8 => branch!(i64, |a, b| a < b),
                    ble_i4 | ble_i8 => branch!(i64, |a, b| a <= b),
                    blt_un_i4 | blt_un_i8 => branch!(u64, |a, b| a < b),
                    ble_un_i4 | ble_un_i8 => branch!(u64, |a, b| a <= b),
                    beq_r4 => branch!(f32, |a, b| a == b),
                    bne_un_r4 => branch!(f32, |a, b| a != b),
                    blt_r4 => branch!(f32, |a, b| a < b),
                    ble_r4 => branch!(f32, |a, b| a <= b),
                    blt_un_r4 => branch!(f32, |a, b| !(a >= b)),
                    ble_un_r4 => branch!(f32, |a, b| !(a > b)),
                    beq_r8 => branch!(f64, |a, b| a == b),
                    bne_un_r8 => branch!(f64, |a, b| a != b),
                    blt_r8 => branch!(f64, |a, b| a < b),
                    ble_r8 => branch!(f64, |a, b| a <= b),
                    blt_un_r8 => branch!(f64, |a, b| !(a >= b)),
                    ble_un_r8 => branch!(f64, |a, b| !(a > b)),
                    beq_i4_nk | beq_i8_nk => branch_immediate!(i64, ==),
                    bne_i4_nk | bne_i8_nk => branch_immediate!(i64, !=),
                    blt_i4_nk | blt_i8_nk => branch_immediate!(i64, <),
                    ble_i4_nk | ble_i8_nk => branch_immediate!(i64, <=),
                    bge_i4_nk | bge_i8_nk => branch_immediate!(i64, >=),
                    bgt_i4_nk | bgt_i8_nk => branch_immediate!(i64, >),
                    blt_un_i4_nk | blt_un_i8_nk => branch_immediate!(u64, <),
                    ble_un_i4_nk | ble_un_i8_nk => branch_immediate!(u64, <=),
                    bge_un_i4_nk | bge_un_i8_nk => branch_immediate!(u64, >=),
                    bgt_un_i4_nk | bgt_un_i8_nk => branch_immediate!(u64, >),
                    for_i4 => jump_if!(4, incremented!() < slot!(2).read::<i32>()),
                    for_i4_nk => jump_if!(4, incremented!() < pc.operand::<i32>(2)),
                    for_len_i4 => {
                        let (next, array) = (incremented!(), slot!(2).read::<Option<Object>>());
                        jump_if!(4, array.is_some_and(|array| next < array.length() as i32))
                    }
                    switch => {
                        let (case, count) = (slot!(1).read::<usize>(), pc.number(2));
                        pc = if case < count { pc.target(3 + case) } else { pc.skip(3 + count) };
                    }

                    ldfld_i1 => result!(4, field!(2).read::<i8>()),
                    ldfld_u1 => result!(4, field!(2).read::<u8>()),
                    ldfld_i2 => result!(4, field!(2).read::<i16>()),
                    ldfld_u2 => result!(4, field!(2).read::<u16>()),
                    ldfld_i4 => result!(4, field!(2).read::<i32>()),
                    ldfld_r4 => result!(4, field!(2).read::<f32>()),
                    ldfld_i8 | ldfld_r8 | ldfld_o => result!(4, field!(2).read::<u64>()),
                    ldfld_vt => effect!(5, copy_struct(slot!(1), field!(2), pc.number(4))),
                    ldflda => result!(4, field!(2)),
                    stfld_i1 => effect!(4, field!(1).write(slot!(3).read::<u8>())),
                    stfld_i2 => effect!(4, field!(1).write(slot!(3).read::<u16>())),
                    stfld_i4 | stfld_r4 => effect!(4, field!(1).write(slot!(3).read::<u32>())),
                    stfld_i8 | stfld_r8 | stfld_o => {
                        effect!(4, field!(1).write(slot!(3).read::<u64>()))
                    }
                    stfld_vt => effect!(5, copy_struct(field!(1), slot!(3), pc.number(4))),
                    ldsfld_i4 => result!(4, pc.operand::<Address>(2).read::<i32>()),
                    ldsfld_i8 | ldsfld_r8 | ldsfld_o => {
                        result!(4, pc.operand::<Address>(2).read::<u64>())
                    }
                    stsfld_i4 => effect!(4, pc.operand::<Address>(1).write(slot!(3).read::<u32>())),
                    stsfld_i8 | stsfld_r8 | stsfld_o => {
                        effect!(4, pc.operand::<Address>(1).write(slot!(3).read::<u64>()))
                    }
                    initobj => effect!(3, pointer!(1).fill(0, pc.number(2))),
                    nullcheck => effect!(2, pointer!(1)),

                    ldlen => result!(3, pointer!(2).plus(ARRAY_LENGTH as usize).read::<i32>()),
                    ldelem_i1 => load_element!(i8),
                    ldelem_u1 => load_element!(u8),
                    ldelem_i2 => load_element!(i16),
                    ldelem_u2 => load_element!(u16),
                    ldelem_i4 => load_element!(i32),
                    ldelem_r4 => load_element!(f32),
                    ldelem_i8 | ldelem_r8 | ldelem_o => load_element!(u64),
                    ldelem_char => result!(4, element!(2, 2, STRING_CHARS).read::<u16>()),
                    ldelem_vt => {
                        effect!(5, copy_struct(slot!(1), element!(2, pc.number(4)), pc.number(4)))
                    }
                    ldelema => result!(5, element!(2, pc.number(4))),
                    ldelema_span => {
                        let span = pointer!(2);
                        result!(
                            5,
                            span.read::<Address>().plus(index!(3, span.plus(8)) * pc.number(4))
                        )
                    }
                    ldelema_o => {
                        let (element, array) = (element!(2, 8), slot!(2).read::<Object>());
                        if !array
                            .table()
                            .element
                            .is_some_and(|held| held.is(pc.operand::<Table>(4)))
                        {
                            fault!(ArrayTypeMismatch);
                        }
                        result!(6, element)
                    }
                    stelem_i1 => store_element!(u8),
                    stelem_i2 => store_element!(u16),
                    stelem_i4 | stelem_r4 => store_element!(u32),
                    stelem_i8 | stelem_r8 => store_element!(u64),
                    stelem_vt => {
                        effect!(5, copy_struct(element!(1, pc.number(4)), slot!(3), pc.number(4)))
                    }
                    stelem_o => {
                        let (element, value) = (element!(1, 8), slot!(3).read());
                        if !runtime.can_store(slot!(1).read(), value) {
                            fault!(ArrayTypeMismatch);
                        }
                        effect!(4, element.write(value))
                    }
                    check_bounds => effect!(3, index!(1, slot!(2))),

                    newobj => result!(4, attempt!(runtime.new_object(pc.operand(2)))),
                    isinst => result!(5, runtime.as_instance(pc.operand(3), slot!(2).read())),
                    castclass => result!(5, attempt!(runtime.cast(pc.operand(3), slot!(2).read()))),
                    init_class if pc.operand::<Table>(1).class.initialized.get() => pc = pc.skip(3),

                    call_script => call!(call_script, pc.operand(2)),
                    call_instance => {
                        pointer!(1);
                        call!(call_instance, pc.operand(2))
                    }
                    call_virtual => {
                        let chunk: Address =
                            pointer!(1).read::<Address>().plus(pc.number(3)).read();
                        call!(call_virtual, chunk.plus(pc.number(4)).read())
                    }
                    // The last receiver's MethodTable and the function for it follow the method.
                    call_interface => {
                        if pointer!(1).read::<usize>() != pc.operand::<usize>(3) {
                            attempt!(super::rare::refill_cache(runtime, pc, slot!(1).read()));
                        }
                        call!(call_interface, pc.operand(5))
                    }
                    call_delegate => {
                        let delegate = pointer!(1);
                        slot!(1).write(delegate.plus(DELEGATE_TARGET as usize).read::<usize>());
                        call!(call_delegate, delegate.plus(DELEGATE_METHOD_PTR as usize).read())
                    }
                    calli => call!(calli, Function::at(pointer!(2).0)),
                    tail_calli => {
                        let function = Function::at(pointer!(2).0);
                        self.prepare(runtime, function, fp);
                        copy_struct(fp, slot!(1), pc.number(3));
                        pc = function.start.get();
                        self.top.get().0.write(Frame { pc, fp, function: Some(function) });
                    }
                    call_host => {
                        self.top.get().set_pc(pc.skip(1));
                        let arguments = slot!(1).slice(pc.number(3));
                        result!(6, attempt!(pc.operand::<HostFunction>(4)(runtime, arguments)))
                    }
                    ret_void => ret!(()),
                    ret_i4 | ret_i8 | ret_r8 | ret_o => ret!(fp.write(slot!(1).read::<u64>())),
                    ret_r4 => ret!(fp.write(slot!(1).read::<u32>())),
                    ret_vt => ret!(copy_struct(fp, slot!(1), pc.number(2))),

                    throw => {
                        pointer!(1);
                        break Thrown(slot!(1).read());
                    }
                    rethrow => break Thrown(slot!(1).read()),
                    call_cont => {
                        slot!(1).write(pc.skip(3));
                        pc = pc.target(2);
                    }
                    br_cont => match slot!(1).read() {
                        Address(0) => (pc, fp) = self.resume_unwinding(pc, fp)?,
                        continuation => pc = Pc(continuation),
                    },
                    endfilter => ret!(fp.write(slot!(1).read::<u64>())),
                    exit => return Ok(()),

                    conv_ovf_i8 | conv_ovf_u8 | conv_ovf_r8 | cpblk | initblk | localloc
                    | mark_localloc | free_localloc | newarr | newarr_md | box_vt | box_at
                    | unbox | unbox_any | refanyval | init_class | call_native | ldvirtftn
                    | step | fail => {
                        pc = attempt!(self.execute_rare(runtime, pc, fp));
                    }
                }
            };
            self.top.get().set_pc(pc.skip(1));
            (pc, fp) = self.raise(runtime, thrown, pc.opcode() == Ir::rethrow)?;
        }
    }
}
