//! Handlers that run two or three instructions in a row. That saves the jumps between them, and
//! where one takes the result of the one before, the wait for that to pass through its slot.
//!
//! Joining changes only the number of the first one's handler. The others stay whole, with handlers
//! of their own, so a jump may lead to them and nothing else needs to know of runs.

#![allow(unsafe_op_in_unsafe_fn, reason = "see `dispatch`")]

use std::marker::PhantomData;

use super::dispatch::{Flow, Handler, Machine, Operation, Outcome, handle};
use super::execute::handler;
use super::execute::operations::*;
use super::ir::Ir;

/// One instruction and then the next, unless the first jumps or fails.
struct Then<First, Second>(PhantomData<(First, Second)>);

impl<First: Operation, Second: Operation> Operation for Then<First, Second> {
    fn end_in(code: &[&[u32]], at: usize) -> Option<usize> {
        Second::end_in(code, First::end_in(code, at)?)
    }

    #[inline(always)]
    unsafe fn execute(machine: &mut Machine) -> Outcome {
        match First::execute(machine)? {
            Flow::Next(words) => machine.pc = machine.pc.skip(words),
            jump => return Ok(jump),
        }
        machine.fed = None;
        Second::execute(machine)
    }
}

/// An instruction whose operand at this word is the result of the one before, which must have one.
struct Fed<Taker, const WORD: usize>(PhantomData<Taker>);

impl<Taker: Operation, const WORD: usize> Operation for Fed<Taker, WORD> {
    fn end_in(code: &[&[u32]], at: usize) -> Option<usize> {
        Taker::end_in(code, at).filter(|_| code[at][WORD] == code[at - 1][1])
    }

    #[inline(always)]
    unsafe fn execute(machine: &mut Machine) -> Outcome {
        machine.fed = Some(WORD);
        Taker::execute(machine)
    }
}

type EndIn = fn(&[&[u32]], usize) -> Option<usize>;

/// A handler for each start with each end, row by row.
struct Table {
    starts: &'static [EndIn],
    ends: &'static [EndIn],
    handlers: &'static [Handler],
}

macro_rules! table {
    ([$($start:ty),* $(,)?] then [$($end:ty),* $(,)?]) => {{
        const ENDS: &[EndIn] = &[$(<$end>::end_in),*];
        const ROWS: &[[Handler; ENDS.len()]] = &[$(row::<$start>()),*];
        const fn row<Start: Operation>() -> [Handler; ENDS.len()] {
            [$(handle::<Then<Start, $end>>),*]
        }
        Table { starts: &[$(<$start>::end_in),*], ends: ENDS, handlers: ROWS.as_flattened() }
    }};
}

/// `this.a[i]` and `a[i][j]`.
type InArray<Array, Load> = Then<Array, Fed<Load, 2>>;
/// `a[i + 1]` and `a[i + j]`.
type AtIndex<Index, Load> = Then<Index, Fed<Load, 3>>;

/// The commonest operations. Each one more adds a whole row or column to the build.
#[cfg(not(debug_assertions))]
const TABLES: [Table; 2] = [
    table!([
        InArray<ldfld_i8, ldelem_u1>, InArray<ldfld_i8, ldelem_i4>, InArray<ldfld_i8, ldelem_i8>,
        InArray<ldelem_i8, ldelem_i4>, AtIndex<add_i4_nk, ldelem_i4>, AtIndex<add_i4_nk, ldelem_i8>,
        AtIndex<add_i4, ldelem_u1>, AtIndex<add_i4, ldelem_i4>, Then<add_i4_nk, ldelem_i4>,
        Then<ldfld_i4, Fed<add_i4_nk, 2>>, Then<ldelem_i4, ldelem_i4>,
        add_i4, sub_i4, add_i4_nk, mul_i4_nk, and_i4_nk, xor_i4, ldfld_i4, ldfld_i8, ldsfld_i8,
        ldlen, ldelem_u1, ldelem_u2, ldelem_i4, ldelem_i8,
    ] then [
        Fed<brtrue_i4, 1>, Fed<brfalse_i4, 1>, Fed<beq_i4_nk, 1>, Fed<bne_i4_nk, 1>, Fed<switch, 1>,
        Fed<beq_i4, 1>, Fed<bne_i4, 1>, Fed<beq_i4, 2>, Fed<bne_i4, 2>,
        Fed<blt_i4, 1>, Fed<blt_i4, 2>, Fed<ble_i4, 1>, Fed<ble_i4, 2>,
        Fed<ldelem_i4, 2>, Fed<ldelem_i4, 3>, Fed<ldelem_u1, 3>, Fed<ldelem_i8, 3>,
        Fed<add_i4, 2>, Fed<add_i4, 3>, Fed<add_i4_nk, 2>, Fed<stelem_i4, 3>, Fed<stfld_i4, 3>,
    ]),
    table!([
        InArray<ldfld_i8, ldelem_i4>, InArray<ldfld_i8, ldelem_i8>, AtIndex<add_i4_nk, ldelem_i4>,
        AtIndex<add_i4_nk, ldelem_i8>, Then<mov_i4, mov_i4>,
        mov_i4, ldc_i4, zero_32, init_class, conv_u1, add_i4, sub_i4, mul_i4, xor_i4, add_i4_nk,
        mul_i4_nk, and_i4_nk, shl_i4_nk, shr_i4_nk, div_pow2_i4_nk, ldfld_i4, ldfld_i8, ldsfld_i8,
        stfld_i4, ldlen, ldelema, ldelem_u1, ldelem_u2, ldelem_i4, ldelem_i8, stelem_i1, stelem_i4,
        stelem_i8, beq_i4, bne_i4, blt_i4, ble_i4, beq_i4_nk, bne_i4_nk, blt_i4_nk, bge_i4_nk,
        brtrue_i4, brfalse_i4,
    ] then [
        mov_i4, ldc_i4, add_i4, sub_i4, xor_i4, add_i4_nk, mul_i4_nk, and_i4_nk, ldfld_i4, ldfld_i8,
        stfld_i4, ldlen, ldelem_u1, ldelem_u2, ldelem_i4, ldelem_i8, stelem_i1, stelem_i4, stelem_i8,
        br, beq_i4, bne_i4, blt_i4, ble_i4, beq_i4_nk, bne_i4_nk, for_i4, for_i4_nk, for_len_i4,
        call_script, call_instance, ret_i4, ret_void,
    ]),
];

/// Unoptimised, runs would be slow to build and no faster. These few keep them tested.
#[cfg(debug_assertions)]
const TABLES: [Table; 2] = [
    table!([InArray<ldfld_i8, ldelem_i4>, AtIndex<add_i4_nk, ldelem_i4>, ldelem_i4]
        then [Fed<blt_i4, 1>, Fed<add_i4, 3>]),
    table!([Then<mov_i4, mov_i4>, ldelem_i4, blt_i4] then [mov_i4, call_script, ret_i4]),
];

const FIRST_RUN: [usize; 2] = [Ir::ALL.len(), Ir::ALL.len() + TABLES[0].handlers.len()];

/// Each opcode's own, and then the tables'.
pub(super) static HANDLERS: [Handler; FIRST_RUN[1] + TABLES[1].handlers.len()] = {
    let mut all = [handler(Ir::exit); _];
    let mut index = 0;
    while index < all.len() {
        let table = (index >= FIRST_RUN[1]) as usize;
        all[index] = match index.checked_sub(FIRST_RUN[table]) {
            None => handler(Ir::ALL[index]),
            Some(place) => TABLES[table].handlers[place],
        };
        index += 1;
    }
    all
};

/// Gives each of a method's instructions the handler of the longest run that starts with it.
pub(super) fn join(words: &mut [u32]) {
    let mut code = Vec::new();
    let mut rest = &*words;
    while let Some(&word) = rest.first() {
        let opcode = Ir::of_word(word);
        let cases = if opcode == Ir::switch { rest[2] as usize } else { 0 };
        code.extend(rest.split_off(..opcode.words() + cases));
    }
    let runs: Vec<_> = (0..code.len()).map(|at| (code[at].len(), run_at(&code, at))).collect();
    let mut at = 0;
    for (length, run) in runs {
        if let Some(handler) = run {
            words[at] = Ir::of_word(words[at]).word_with(handler as u16);
        }
        at += length;
    }
}

/// Of two that are as long, the first table's is the faster.
fn run_at(code: &[&[u32]], at: usize) -> Option<usize> {
    let mut best = (at, None);
    for (table, first) in TABLES.iter().zip(FIRST_RUN) {
        for (row, start) in table.starts.iter().enumerate() {
            let Some(last) = start(code, at).filter(|&last| last > best.0) else { continue };
            if let Some(column) = table.ends.iter().position(|end| end(code, last).is_some()) {
                best = (last, Some(first + row * table.ends.len() + column));
            }
        }
    }
    best.1
}
