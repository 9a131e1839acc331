//! Handlers that run two instructions in a row, which halves the jumps between handlers.
//!
//! Joining changes only the number of the first one's handler. The second stays whole, with a
//! handler of its own, so a jump may lead to it and nothing else needs to know of pairs.

use super::dispatch::{Handler, Operation, pair};
use super::execute::{handler, operations};
use super::ir::Ir;

/// Makes a handler for each of the first operations with each of the second.
macro_rules! pairs {
    (either: $($either:ident)*; first: $($first:ident)*; second: $($second:ident)*;) => {
        pairs!([$($either)* $($first)*] [$($either)* $($second)*]);
    };
    ([$($first:ident)*] [$($second:ident)*]) => {
        const FIRSTS: &[&[Ir]] = &[$(operations::$first::OPCODES),*];
        const SECONDS: &[&[Ir]] = &[$(operations::$second::OPCODES),*];
        const PAIRS: [[Handler; SECONDS.len()]; FIRSTS.len()] = [$(row::<operations::$first>()),*];

        const fn row<First: Operation>() -> [Handler; SECONDS.len()] {
            [$(pair::<First, operations::$second>),*]
        }
    };
}

// The commonest operations. Each one more adds a whole row or column to the build.
#[cfg(not(debug_assertions))]
pairs! {
    either:
        mov_i4 ldc_i4 add_i4 sub_i4 add_i4_nk mul_i4_nk and_i4_nk xor_i4
        ldfld_i4 ldfld_i8 stfld_i4 ldlen ldelem_u1 ldelem_u2 ldelem_i4 ldelem_i8 stelem_i1 stelem_i4 stelem_i8
        beq_i4 bne_i4 blt_i4 ble_i4 beq_i4_nk bne_i4_nk brtrue_i4 brfalse_i4;
    first:
        zero_32 init_class ldsfld_i8 ldelema mul_i4 conv_u1 shl_i4_nk shr_i4_nk div_pow2_i4_nk
        blt_i4_nk bge_i4_nk;
    second: br switch for_i4 for_i4_nk for_len_i4 call_script call_instance ret_i4 ret_void;
}

// Unoptimised, pairs would be slow to build and no faster to run. These few keep them tested.
#[cfg(debug_assertions)]
pairs! {
    either: mov_i4 ldelem_i4 blt_i4;
    first: ldfld_i8;
    second: call_script ret_i4;
}

/// Each opcode's own, and then the pairs, row by row.
pub(super) static HANDLERS: [Handler; Ir::ALL.len() + FIRSTS.len() * SECONDS.len()] = {
    let mut table = [handler(Ir::exit); _];
    let mut index = 0;
    while index < table.len() {
        table[index] = match index.checked_sub(Ir::ALL.len()) {
            None => handler(Ir::ALL[index]),
            Some(index) => PAIRS.as_flattened()[index],
        };
        index += 1;
    }
    table
};

/// Gives each of a method's instructions the handler that runs the next one too, if there is one.
pub(super) fn join(words: &mut [u32]) {
    let place_in = |all: &[&[Ir]], opcode| all.iter().position(|it| it.contains(&opcode));
    let mut at = 0;
    while let Some(&word) = words.get(at) {
        let first = Ir::of_word(word);
        let cases = if first == Ir::switch { words[at + 2] as usize } else { 0 };
        let next = at + first.words() + cases;
        if let Some(row) = place_in(FIRSTS, first)
            && let Some(column) = words.get(next).and_then(|&it| place_in(SECONDS, Ir::of_word(it)))
        {
            words[at] = first.word_with((Ir::ALL.len() + row * SECONDS.len() + column) as u16);
        }
        at = next;
    }
}
