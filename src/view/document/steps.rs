//! Finds a step of a prolog or an epilog again, in the same method compiled another way.

use std::ops::Range;

use crate::listing::comment::{EpilogStep, PrologStep};
use crate::listing::{Comment, Listing, Part};

/// What two targets, two levels or two compilers can have in common.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    FramePointer,
    Registers,
    Room,
    SetFramePointer,
    Zeroing,
    Arguments,
    Return,
    Other,
}

fn purpose(listing: &Listing, at: usize) -> Purpose {
    use {EpilogStep as Epilog, PrologStep as Prolog};
    let of_comment = |comment: &Comment| match comment {
        Comment::Prolog(Prolog::SaveFramePointer | Prolog::SaveFrameRecord { .. })
        | Comment::Epilog(Epilog::RestoreFramePointer | Epilog::RestoreFrameRecord { .. }) => {
            Some(Purpose::FramePointer)
        }
        Comment::Prolog(Prolog::SaveRegisters { .. })
        | Comment::Epilog(Epilog::RestoreRegisters { .. }) => Some(Purpose::Registers),
        Comment::Prolog(
            Prolog::Allocate { .. }
            | Prolog::AllocateWithSaves { .. }
            | Prolog::AllocateByPush { .. },
        )
        | Comment::Epilog(Epilog::Free { .. } | Epilog::FreeFromFramePointer) => {
            Some(Purpose::Room)
        }
        Comment::Prolog(Prolog::SetFramePointer { .. }) => Some(Purpose::SetFramePointer),
        Comment::Prolog(Prolog::HomeArgument { .. }) => Some(Purpose::Arguments),
        Comment::Zeroing(_) => Some(Purpose::Zeroing),
        Comment::Epilog(Epilog::Return { .. }) => Some(Purpose::Return),
        _ => None,
    };
    listing.instructions[at].comments.iter().find_map(of_comment).unwrap_or(Purpose::Other)
}

/// The prologs or the epilogs, in address order.
fn runs(listing: &Listing, part: Part) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in (0..listing.instructions.len()).filter(|&it| listing.instructions[it].part == part) {
        match runs.last_mut() {
            Some(run) if run.end == at && listing.instructions[at - 1].asm.falls_through() => {
                run.end += 1
            }
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

/// The instruction of `new` that does what the one at `at` does in `old`, or else the one that is as
/// far along in the same prolog or epilog. `None` for an instruction of the body.
pub(crate) fn matching_step(old: &Listing, at: usize, new: &Listing) -> Option<usize> {
    let part = Some(old.instructions[at].part).filter(|&it| it != Part::Body)?;
    let (which, from) = runs(old, part).into_iter().enumerate().find(|(_, it)| it.contains(&at))?;
    let to = runs(new, part).into_iter().take(which + 1).next_back()?;
    let wanted = purpose(old, at);
    let rank = (from.start..at).filter(|&it| purpose(old, it) == wanted).count();
    let alike = to.clone().filter(|&it| purpose(new, it) == wanted).take(rank + 1).last();
    Some(alike.unwrap_or(to.start + (at - from.start) * to.len() / from.len()))
}
