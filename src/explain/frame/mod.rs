//! The stack frame, worked out from the instructions, so that it serves any compiler and any text.
//!
//! `geometry` turns the data flow's addresses into offsets in a frame. `claims` then says what
//! each stretch of bytes is, from the surest evidence to the least.

mod claims;
mod geometry;
mod layout;
mod registers;
#[cfg(test)]
mod tests;

pub(super) use self::geometry::Geometry;
pub(super) use self::registers::Holdings;

use super::blocks::BlockId;
use super::naming::Study;
use crate::listing::{
    AccessKind, Frame, FrameAccess, FrameSlot, Holds, Reading, Stack, StackStep, Term,
};

/// `readings` is by instruction.
pub(super) fn stack(study: &Study, geometry: &Geometry, readings: &[Option<Reading>]) -> Stack {
    let code = study.code;
    if geometry.frames.is_empty() {
        return Stack::default();
    }
    let mut steps = vec![StackStep::default(); code.instructions.len()];
    let in_order = code.blocks.order.iter().flat_map(|&block| code.blocks[block].span.clone());
    for (turn, at) in (0..).zip(in_order) {
        steps[at] = StackStep {
            frame: geometry.frame_of(at),
            turn,
            frame_pointer: geometry.frame_pointer_after(at),
            accesses: geometry.accesses(at),
        };
    }

    let mut accesses = vec![Vec::new(); geometry.frames.len()];
    for (at, step) in steps.iter().enumerate() {
        for &access in &step.accesses {
            accesses[access.frame as usize].push((at, access));
        }
    }
    let mut frames = geometry.frames.clone();
    for ((index, frame), accesses) in (0..).zip(&mut frames).zip(&accesses) {
        frame.slots = claims::slots(study, geometry, index, accesses, readings);
        find_first_writes(study, &steps, accesses, frame);
    }
    Stack { frames, steps }
}

/// Errs toward saying that a slot may have been filled.
fn find_first_writes(
    study: &Study,
    steps: &[StackStep],
    accesses: &[(usize, FrameAccess)],
    frame: &mut Frame,
) {
    let code = study.code;
    // What a loop writes is there on its next turn, for the instructions before the write too.
    // And what a handler writes may be there anywhere in the body.
    let is_entered = |&block: &BlockId| code.blocks[block].entrance.is_some();
    let handlers = code.blocks.order.iter().copied().skip(1).find(is_entered);
    let handlers =
        handlers.filter(|_| frame.start == 0).map(|it| steps[code.blocks[it].span.start].turn);
    let first_turn = |at: usize| {
        if handlers.is_some_and(|first| steps[at].turn >= first) {
            return code.flow.prolog_length as u32;
        }
        let own = code.blocks[code.blocks.holding(at)].innermost_loop;
        let header = own.map(|id| code.blocks[code.blocks[id].outermost_header].span.start);
        steps[header.unwrap_or(at)].turn
    };
    // A prolog's zeroing loop writes through an address that is not known.
    let writes_unseen =
        |&at: &usize| code.step(at).store().is_some() && steps[at].accesses.is_empty();
    let zeroing = (0..code.flow.prolog_length).find(writes_unseen).filter(|_| frame.start == 0);

    for slot in &mut frame.slots {
        let is_the_callers = slot.offset >= 0 && !matches!(slot.holds, Holds::Saved(_));
        slot.filled_from = match &slot.holds {
            _ if is_the_callers => 0,
            Holds::Padding | Holds::Shadow | Holds::Unseen => 0,
            Holds::Saved(_) | Holds::ReturnAddress | Holds::Outgoing => u32::MAX,
            _ => zeroing.map_or(u32::MAX, |at| steps[at].turn),
        };
    }
    for &(at, access) in accesses.iter().filter(|(_, it)| it.kind != AccessKind::Reads) {
        let first = frame.slots.partition_point(|it| it.offset >= access.bytes().end);
        let is_hit = |it: &&mut FrameSlot| it.bytes().end > access.offset;
        let fill = |slot: &mut FrameSlot| slot.filled_from = slot.filled_from.min(first_turn(at));
        frame.slots[first..].iter_mut().take_while(is_hit).for_each(fill);
        if access.kind == AccessKind::TakesAddress {
            // Nothing says where the thing ends that the address is of.
            let may_be_part = |it: &&mut FrameSlot| match &it.holds {
                Holds::Named(term) => !matches!(term, Term::Variable(_)),
                Holds::Saved(_) | Holds::ReturnAddress | Holds::Temporary(_) => false,
                _ => true,
            };
            frame.slots[..first].iter_mut().rev().take_while(may_be_part).for_each(fill);
        }
    }
}
