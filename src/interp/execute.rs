//! What each opcode does. [`super::dispatch`] chains these; what is slow or seldom is in `rare`.
//!
//! The functions here have the contract of [`super::dispatch`].

#![allow(unsafe_op_in_unsafe_fn, reason = "see `dispatch`")]
#![allow(clippy::neg_cmp_op_on_partial_ord, reason = "that is what unordered means")]

use super::code::{Frame, Function, Pc};
use super::dispatch::{Flow, Handler, Machine, Operation, Outcome, Trap, handle};
use super::ir::Ir::{self, *};
use crate::runtime::{Address, Fault, HostFunction, Object, Table, Thrown};
use crate::target::object::{
    ARRAY_ELEMENTS, ARRAY_LENGTH, DELEGATE_METHOD_PTR, DELEGATE_TARGET, STRING_CHARS,
};

/// Copies a struct. The usual sizes avoid a call, and go a field at a time where they can, since
/// a load that spans two recent stores waits for both to reach the cache.
#[inline(always)]
unsafe fn copy_struct(to: Address, from: Address, size: usize) {
    #[inline(always)]
    unsafe fn by_parts<T: Copy, const COUNT: usize>(to: Address, from: Address) {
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

/// Ends an instruction of this many words, the last of which is the struct's size.
#[inline(always)]
unsafe fn move_struct(m: &Machine, words: usize, to: Address, from: Address) -> Outcome {
    copy_struct(to, from, m.pc.number(words - 1));
    Ok(Flow::Next(words))
}

/// Ends an instruction whose operands are a slot and a size.
#[inline(always)]
unsafe fn zero(m: &Machine, address: Address) -> Outcome {
    match m.pc.number(2) {
        8 => address.write(0u64),
        16 => address.write([0u64; 2]),
        size => address.fill(0, size),
    }
    Ok(Flow::Next(3))
}

/// Makes an [`Operation`] of each arm, named for its first opcode, and a table of their handlers.
macro_rules! handlers {
    (|$machine:ident| $($first:ident $(| $other:ident)* => $body:expr,)*) => {
        pub(super) mod operations {
            $(
                #[allow(non_camel_case_types, reason = "spelled as the opcode is")]
                pub struct $first;
            )*
        }

        $(impl Operation for operations::$first {
            fn end_in(code: &[&[u32]], at: usize) -> Option<usize> {
                matches!(Ir::of_word(code.get(at)?[0]), $first $(| $other)*).then_some(at + 1)
            }

            #[inline(always)]
            unsafe fn execute($machine: &mut Machine) -> Outcome {
                // A few opcodes need no operand.
                let _ = &$machine;
                $body
            }
        })*

        pub(super) const fn handler(opcode: Ir) -> Handler {
            match opcode {
                $($first $(| $other)* => handle::<operations::$first>,)*
            }
        }
    };
}

handlers! { |m|
    mov_i4 | mov_i8 | mov_r8 | mov_o => m.unary(|a: u64| a),
    mov_r4 | mov_b4 => m.store(3, m.slot(1), m.get::<u32>(2)),
    mov_b1 => m.store(3, m.slot(1), m.get::<u8>(2)),
    mov_b2 => m.store(3, m.slot(1), m.get::<u16>(2)),
    mov_vt => move_struct(m, 4, m.slot(1), m.slot(2)),
    lea => m.result(3, m.slot(2)),
    zero_vt => zero(m, m.slot(1)),
    zero_32 => m.store(2, m.slot(1), [0u64; 4]),
    ldnull => m.result(2, 0u64),
    ldc_i4 => m.result(3, m.pc.operand::<i32>(2)),
    ldc_r4 => m.result(3, m.pc.operand::<f32>(2)),
    ldc_i8 | ldc_r8 | ldstr | ldtoken | ldftn | ldsflda => m.result(4, m.pc.operand::<u64>(2)),

    add_i4 => m.binary(|a: i32, b| a.wrapping_add(b)),
    sub_i4 => m.binary(|a: i32, b| a.wrapping_sub(b)),
    mul_i4 => m.binary(|a: i32, b| a.wrapping_mul(b)),
    shl_i4 => m.binary(|a: u32, b| a.wrapping_shl(b)),
    shr_i4 => m.binary(|a: i32, b| a.wrapping_shr(b as u32)),
    shr_un_i4 => m.binary(|a: u32, b| a.wrapping_shr(b)),
    add_i8 => m.binary(|a: i64, b| a.wrapping_add(b)),
    sub_i8 => m.binary(|a: i64, b| a.wrapping_sub(b)),
    mul_i8 => m.binary(|a: i64, b| a.wrapping_mul(b)),
    shl_i8 => m.binary(|a: u64, b| a.wrapping_shl(b as u32)),
    shr_i8 => m.binary(|a: i64, b| a.wrapping_shr(b as u32)),
    shr_un_i8 => m.binary(|a: u64, b| a.wrapping_shr(b as u32)),
    and_i4 | and_i8 => m.binary(|a: u64, b| a & b),
    or_i4 | or_i8 => m.binary(|a: u64, b| a | b),
    xor_i4 | xor_i8 => m.binary(|a: u64, b| a ^ b),
    div_i4 => m.checked(i32::checked_div),
    div_un_i4 => m.checked(u32::checked_div),
    rem_i4 => m.checked(i32::checked_rem),
    rem_un_i4 => m.checked(u32::checked_rem),
    div_i8 => m.checked(i64::checked_div),
    div_un_i8 => m.checked(u64::checked_div),
    rem_i8 => m.checked(i64::checked_rem),
    rem_un_i8 => m.checked(u64::checked_rem),
    add_ovf_i4 => m.checked(i32::checked_add),
    add_ovf_un_i4 => m.checked(u32::checked_add),
    sub_ovf_i4 => m.checked(i32::checked_sub),
    sub_ovf_un_i4 => m.checked(u32::checked_sub),
    mul_ovf_i4 => m.checked(i32::checked_mul),
    mul_ovf_un_i4 => m.checked(u32::checked_mul),
    add_ovf_i8 => m.checked(i64::checked_add),
    add_ovf_un_i8 => m.checked(u64::checked_add),
    sub_ovf_i8 => m.checked(i64::checked_sub),
    sub_ovf_un_i8 => m.checked(u64::checked_sub),
    mul_ovf_i8 => m.checked(i64::checked_mul),
    mul_ovf_un_i8 => m.checked(u64::checked_mul),
    neg_i4 => m.unary(|a: i32| a.wrapping_neg()),
    neg_i8 => m.unary(|a: i64| a.wrapping_neg()),
    not_i4 | not_i8 => m.unary(|a: u64| !a),

    add_i4_nk => m.immediate(|a: i32, k: i32| a.wrapping_add(k)),
    mul_i4_nk => m.immediate(|a: i32, k: i32| a.wrapping_mul(k)),
    shl_i4_nk => m.immediate(|a: u32, k: u32| a.wrapping_shl(k)),
    shr_i4_nk => m.immediate(|a: i32, k: u32| a.wrapping_shr(k)),
    shr_un_i4_nk => m.immediate(|a: u32, k: u32| a.wrapping_shr(k)),
    add_i8_nk => m.immediate(|a: i64, k: i32| a.wrapping_add(k.into())),
    mul_i8_nk => m.immediate(|a: i64, k: i32| a.wrapping_mul(k.into())),
    shl_i8_nk => m.immediate(|a: u64, k: u32| a.wrapping_shl(k)),
    shr_i8_nk => m.immediate(|a: i64, k: u32| a.wrapping_shr(k)),
    shr_un_i8_nk => m.immediate(|a: u64, k: u32| a.wrapping_shr(k)),
    and_i4_nk | and_i8_nk => m.immediate(|a: i64, k: i32| a & i64::from(k)),
    or_i4_nk | or_i8_nk => m.immediate(|a: i64, k: i32| a | i64::from(k)),
    xor_i4_nk | xor_i8_nk => m.immediate(|a: i64, k: i32| a ^ i64::from(k)),
    // These divisors are positive.
    div_i4_nk => m.immediate(|a: i32, k: i32| a / k.max(1)),
    rem_i4_nk => m.immediate(|a: i32, k: i32| a % k.max(1)),
    div_i8_nk => m.immediate(|a: i64, k: i32| a / i64::from(k.max(1))),
    rem_i8_nk => m.immediate(|a: i64, k: i32| a % i64::from(k.max(1))),
    div_pow2_i4_nk | div_pow2_i8_nk => m.immediate(|a: i64, k: u32| divide_by_power(a, k)),
    rem_pow2_i4_nk | rem_pow2_i8_nk => m.immediate(|a: i64, k: u32| a - divide_by_power(a, k).wrapping_shl(k)),

    add_r4 => m.binary(|a: f32, b| a + b),
    sub_r4 => m.binary(|a: f32, b| a - b),
    mul_r4 => m.binary(|a: f32, b| a * b),
    div_r4 => m.binary(|a: f32, b| a / b),
    rem_r4 => m.binary(|a: f32, b| a % b),
    add_r8 => m.binary(|a: f64, b| a + b),
    sub_r8 => m.binary(|a: f64, b| a - b),
    mul_r8 => m.binary(|a: f64, b| a * b),
    div_r8 => m.binary(|a: f64, b| a / b),
    rem_r8 => m.binary(|a: f64, b| a % b),
    add_r4_nk => m.immediate(|a: f32, k: f32| a + k),
    sub_r4_nk => m.immediate(|a: f32, k: f32| a - k),
    mul_r4_nk => m.immediate(|a: f32, k: f32| a * k),
    div_r4_nk => m.immediate(|a: f32, k: f32| a / k),
    add_r8_nk => m.immediate(|a: f64, k: f64| a + k),
    sub_r8_nk => m.immediate(|a: f64, k: f64| a - k),
    mul_r8_nk => m.immediate(|a: f64, k: f64| a * k),
    div_r8_nk => m.immediate(|a: f64, k: f64| a / k),
    neg_r4 => m.unary(|a: f32| -a),
    neg_r8 => m.unary(|a: f64| -a),
    sqrt_r8 => m.unary(|a: f64| a.sqrt()),
    ckfinite_r4 => if m.get::<f32>(2).is_finite() {
        m.unary(|a: f32| a)
    } else {
        Err(Trap::Fault(Fault::Overflow))
    },
    ckfinite_r8 => if m.get::<f64>(2).is_finite() {
        m.unary(|a: f64| a)
    } else {
        Err(Trap::Fault(Fault::Overflow))
    },

    // Sign extension keeps the unsigned order too.
    ceq_i4 | ceq_i8 | ceq_o => m.binary(|a: u64, b| a == b),
    clt_i4 | clt_i8 => m.binary(|a: i64, b| a < b),
    clt_un_i4 | clt_un_i8 | clt_un_o => m.binary(|a: u64, b| a < b),
    ceq_r4 => m.binary(|a: f32, b| a == b),
    clt_r4 => m.binary(|a: f32, b| a < b),
    clt_un_r4 => m.binary(|a: f32, b| !(a >= b)),
    ceq_r8 => m.binary(|a: f64, b| a == b),
    clt_r8 => m.binary(|a: f64, b| a < b),
    clt_un_r8 => m.binary(|a: f64, b| !(a >= b)),

    conv_i1 => m.unary(|a: i8| a),
    conv_u1 => m.unary(|a: u8| a),
    conv_i2 => m.unary(|a: i16| a),
    conv_u2 => m.unary(|a: u16| a),
    conv_i4 => m.unary(|a: i32| a),
    conv_i8_u4 => m.unary(|a: u32| u64::from(a)),
    conv_r4_i8 => m.unary(|a: i64| a as f32),
    conv_r4_u8 => m.unary(|a: u64| a as f32),
    conv_r8_i8 => m.unary(|a: i64| a as f64),
    conv_r8_u8 => m.unary(|a: u64| a as f64),
    conv_r4_r8 => m.unary(|a: f64| a as f32),
    conv_r8_r4 => m.unary(|a: f32| f64::from(a)),
    conv_i4_r8 => m.unary(|a: f64| a as i32),
    conv_u4_r8 => m.unary(|a: f64| a as u32),
    conv_i8_r8 => m.unary(|a: f64| a as i64),
    conv_u8_r8 => m.unary(|a: f64| a as u64),

    br => m.jump_if(2, true),
    brtrue_i4 | brtrue_i8 | brtrue_o => m.jump_if(3, m.get::<u64>(1) != 0),
    brfalse_i4 | brfalse_i8 | brfalse_o => m.jump_if(3, m.get::<u64>(1) == 0),
    beq_i4 | beq_i8 | beq_o => m.branch(|a: u64, b| a == b),
    bne_i4 | bne_i8 | bne_o => m.branch(|a: u64, b| a != b),
    blt_i4 | blt_i8 => m.branch(|a: i64, b| a < b),
    ble_i4 | ble_i8 => m.branch(|a: i64, b| a <= b),
    blt_un_i4 | blt_un_i8 => m.branch(|a: u64, b| a < b),
    ble_un_i4 | ble_un_i8 => m.branch(|a: u64, b| a <= b),
    beq_r4 => m.branch(|a: f32, b| a == b),
    bne_un_r4 => m.branch(|a: f32, b| a != b),
    blt_r4 => m.branch(|a: f32, b| a < b),
    ble_r4 => m.branch(|a: f32, b| a <= b),
    blt_un_r4 => m.branch(|a: f32, b| !(a >= b)),
    ble_un_r4 => m.branch(|a: f32, b| !(a > b)),
    beq_r8 => m.branch(|a: f64, b| a == b),
    bne_un_r8 => m.branch(|a: f64, b| a != b),
    blt_r8 => m.branch(|a: f64, b| a < b),
    ble_r8 => m.branch(|a: f64, b| a <= b),
    blt_un_r8 => m.branch(|a: f64, b| !(a >= b)),
    ble_un_r8 => m.branch(|a: f64, b| !(a > b)),
    beq_i4_nk | beq_i8_nk => m.branch_immediate(|a, k| a == k),
    bne_i4_nk | bne_i8_nk => m.branch_immediate(|a, k| a != k),
    blt_i4_nk | blt_i8_nk => m.branch_immediate(|a, k| a < k),
    ble_i4_nk | ble_i8_nk => m.branch_immediate(|a, k| a <= k),
    bge_i4_nk | bge_i8_nk => m.branch_immediate(|a, k| a >= k),
    bgt_i4_nk | bgt_i8_nk => m.branch_immediate(|a, k| a > k),
    blt_un_i4_nk | blt_un_i8_nk => m.branch_immediate(|a, k| (a as u64) < k as u64),
    ble_un_i4_nk | ble_un_i8_nk => m.branch_immediate(|a, k| (a as u64) <= k as u64),
    bge_un_i4_nk | bge_un_i8_nk => m.branch_immediate(|a, k| (a as u64) >= k as u64),
    bgt_un_i4_nk | bgt_un_i8_nk => m.branch_immediate(|a, k| (a as u64) > k as u64),
    for_i4 => m.count_up(|| m.get(2)),
    for_i4_nk => m.count_up(|| m.pc.operand(2)),
    // With a null array this falls through, to the test that throws.
    for_len_i4 => m.count_up(|| {
        m.get::<Option<Object>>(2).map_or(i32::MIN, |array| array.length() as i32)
    }),
    switch => {
        let (case, count) = (m.get::<usize>(1), m.pc.number(2));
        Ok(if case < count { Flow::Jump(m.pc.target(3 + case)) } else { Flow::Next(3 + count) })
    },

    ldfld_i1 => m.load_field::<i8>(),
    ldfld_u1 => m.load_field::<u8>(),
    ldfld_i2 => m.load_field::<i16>(),
    ldfld_u2 => m.load_field::<u16>(),
    ldfld_i4 => m.load_field::<i32>(),
    ldfld_r4 => m.load_field::<f32>(),
    ldfld_i8 | ldfld_r8 | ldfld_o => m.load_field::<u64>(),
    ldfld_vt => move_struct(m, 5, m.slot(1), m.field(2)?),
    ldflda => m.result(4, m.field(2)?),
    stfld_i1 => m.store_field::<u8>(),
    stfld_i2 => m.store_field::<u16>(),
    stfld_i4 | stfld_r4 => m.store_field::<u32>(),
    stfld_i8 | stfld_r8 | stfld_o => m.store_field::<u64>(),
    stfld_vt => move_struct(m, 5, m.field(1)?, m.slot(3)),
    ldsfld_i4 => m.result(4, m.pc.operand::<Address>(2).read::<i32>()),
    ldsfld_i8 | ldsfld_r8 | ldsfld_o => m.result(4, m.pc.operand::<Address>(2).read::<u64>()),
    stsfld_i4 => m.store(4, m.pc.operand(1), m.get::<u32>(3)),
    stsfld_i8 | stsfld_r8 | stsfld_o => m.store(4, m.pc.operand(1), m.get::<u64>(3)),
    initobj => zero(m, m.pointer(1)?),
    nullcheck => m.pointer(1).and(Ok(Flow::Next(2))),

    ldlen => m.result(3, m.pointer(2)?.plus(ARRAY_LENGTH as usize).read::<i32>()),
    ldelem_i1 => m.load_element::<i8>(),
    ldelem_u1 => m.load_element::<u8>(),
    ldelem_i2 => m.load_element::<i16>(),
    ldelem_u2 => m.load_element::<u16>(),
    ldelem_i4 => m.load_element::<i32>(),
    ldelem_r4 => m.load_element::<f32>(),
    ldelem_i8 | ldelem_r8 | ldelem_o => m.load_element::<u64>(),
    ldelem_char => {
        m.result(4, m.element(2, 2)?.plus((STRING_CHARS - ARRAY_ELEMENTS) as usize).read::<u16>())
    },
    ldelem_vt => move_struct(m, 5, m.slot(1), m.element(2, m.pc.number(4))?),
    ldelema => m.result(5, m.element(2, m.pc.number(4))?),
    ldelema_ptr => {
        m.result(5, m.get::<usize>(2).wrapping_add(m.get::<usize>(3).wrapping_mul(m.pc.number(4))) as u64)
    },
    ldelema_2d => m.bounded_element::<2>(),
    ldelema_3d => m.bounded_element::<3>(),
    // A span is a byref and then a length.
    ldelema_span => {
        let span = m.pointer(2)?;
        m.result(5, span.read::<Address>().plus(m.index(3, span.plus(8))? * m.pc.number(4)))
    },
    ldelema_o => {
        let (element, held) = (m.element(2, 8)?, m.get::<Object>(2).table().element);
        match held.is_some_and(|held| held.is(m.pc.operand::<Table>(4))) {
            true => m.result(6, element),
            false => Err(Trap::Fault(Fault::ArrayTypeMismatch)),
        }
    },
    stelem_i1 => m.store_element::<u8>(),
    stelem_i2 => m.store_element::<u16>(),
    stelem_i4 | stelem_r4 => m.store_element::<u32>(),
    stelem_i8 | stelem_r8 => m.store_element::<u64>(),
    stelem_vt => move_struct(m, 5, m.element(1, m.pc.number(4))?, m.slot(3)),
    stelem_o => match (m.element(1, 8)?, m.get(3)) {
        (element, value) if m.runtime.can_store(m.get(1), value) => m.store(4, element, value),
        _ => Err(Trap::Fault(Fault::ArrayTypeMismatch)),
    },
    check_bounds => m.index(1, m.slot(2)).and(Ok(Flow::Next(3))),

    newobj => m.result(4, m.runtime.new_object_quickly(m.pc.operand(2)).ok_or(Trap::Rare)?),
    isinst => m.result(5, m.runtime.as_instance(m.pc.operand(3), m.get(2))),
    castclass => m.result(5, m.runtime.cast(m.pc.operand(3), m.get(2))?),
    unbox => match m.get::<Option<Object>>(2) {
        Some(boxed) if boxed.table().is(m.pc.operand::<Table>(3)) => m.result(5, boxed.value()),
        _ => Err(Trap::Rare),
    },
    init_class => match m.pc.operand::<Table>(1).class.initialized.get() {
        true => Ok(Flow::Next(3)),
        false => Err(Trap::Rare),
    },

    call_script => m.call(call_script, m.pc.operand(2)),
    call_instance => m.pointer(1).and_then(|_| m.call(call_instance, m.pc.operand(2))),
    call_virtual => {
        let chunk: Address = m.pointer(1)?.read::<Address>().plus(m.pc.number(3)).read();
        m.call(call_virtual, chunk.plus(m.pc.number(4)).read())
    },
    // The last receiver's MethodTable, and the function for it, follow the method.
    call_interface => match m.pointer(1)?.read::<usize>() == m.pc.operand::<usize>(3) {
        true => m.call(call_interface, m.pc.operand(5)),
        false => Err(Trap::Rare),
    },
    call_delegate => {
        let delegate = m.pointer(1)?;
        let flow = m.call(call_delegate, delegate.plus(DELEGATE_METHOD_PTR as usize).read())?;
        m.fp.write(delegate.plus(DELEGATE_TARGET as usize).read::<usize>());
        Ok(flow)
    },
    calli => m.pointer(2).and_then(|_| m.call(calli, m.get(2))),
    tail_calli => {
        let function: &Function = m.pointer(2).map(|_| m.get(2))?;
        let pc = m.entry(function, m.fp)?;
        copy_struct(m.fp, m.slot(1), m.pc.number(3));
        m.interpreter.top.get().set(Frame { pc, fp: m.fp, function: Some(function) });
        Ok(Flow::Jump(pc))
    },
    call_host => {
        m.interpreter.top.get().set_pc(m.pc.skip(1));
        let function: HostFunction = m.pc.operand(4);
        m.result(6, function(m.runtime, m.slot(1).slice(m.pc.number(3)))?)
    },
    ret_void => m.leave_frame(),
    ret_i4 | ret_i8 | ret_r8 | ret_o | endfilter => m.ret::<u64>(),
    ret_r4 => m.ret::<u32>(),
    ret_vt => move_struct(m, 3, m.fp, m.slot(1)).and_then(|_| m.leave_frame()),

    throw | rethrow => m.pointer(1).and_then(|_| Err(Thrown(m.get(1)).into())),
    call_cont => {
        m.slot(1).write(m.pc.skip(3));
        m.jump_if(3, true)
    },
    br_cont => match m.get(1) {
        Address(0) => Err(Trap::Unwind),
        continuation => Ok(Flow::Jump(Pc(continuation))),
    },
    exit => Err(Trap::Exit),

    record_0 => m.record::<0>(),
    record_1 => m.record::<1>(),
    record_2 => m.record::<2>(),
    record_3 => m.record::<3>(),
    record_4 => m.record::<4>(),
    record_5 => m.record::<5>(),
    record_6 => m.record::<6>(),
    save_field => m.save(save_field),
    save_element => m.save(save_element),
    save_static => m.save(save_static),
    save_frame => m.save(save_frame),
    keep_frame => m.save(keep_frame),
    save_exit => m.save_exit(save_exit, m.pc.number(1)),
    keep_library_frame => m.if_under_steps(keep_library_frame, || m.save(keep_library_frame)),
    save_library_exit => m.if_under_steps(save_library_exit, || m.save_exit(save_library_exit, 0)),

    conv_ovf_i8 | conv_ovf_u8 | conv_ovf_r8 | cpblk | initblk | localloc | mark_localloc
    | free_localloc | newarr | newarr_md | box_vt | box_at | unbox_any | refanyval | call_native
    | ldvirtftn | fail => Err(Trap::Rare),
}
