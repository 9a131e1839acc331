//! Prologs, epilogs and the zeroing of locals.

use super::listed;
use crate::listing::comment::*;

impl PrologStep {
    pub(super) fn kind(&self) -> CommentKind {
        CommentKind::Prolog
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::SaveFramePointer => "save the caller's frame pointer\n\
                This method is about to point that register at its own frame. The epilog restores it."
                .into(),
            Self::SaveFrameRecord { allocates } => format!(
                "save fp and lr{}\nThe caller's frame pointer and the return address, side by side, \
                 make the frame record that stack walkers follow. Any call would overwrite lr.",
                match allocates {
                    0 => String::new(),
                    bytes => format!(", allocating {bytes} bytes"),
                }
            ),
            Self::SaveRegisters { registers, holders, for_pinvoke } => {
                let why = match (holders.as_slice(), for_pinvoke) {
                    (_, true) => "A method with an inlined P/Invoke saves them all, used or not: a \
                        collection during the native call must find its callers' references in \
                        the frame, because it cannot see into native code's registers."
                        .into(),
                    ([], _) => "This method changes it, so the caller's value waits on the stack.".into(),
                    _ => format!("Here it holds {}, and calls leave it alone.", listed(holders)),
                };
                format!("save {}\nCallee-saved: the caller expects it back unchanged. {why}", listed(registers))
            }
            &Self::Allocate { bytes, locals, outgoing } => allocation(bytes, 0, locals, outgoing),
            &Self::AllocateWithSaves { bytes, saved, locals, outgoing } => {
                allocation(bytes, saved, locals, outgoing)
            }
            Self::AllocateByPush { for_local: true } => "allocate 8 bytes of frame\n\
                A push is the shortest way to move rsp by 8. The value in rax does not matter."
                .into(),
            Self::AllocateByPush { for_local: false } => "align the stack\n\
                Calls need rsp at a multiple of 16, and it is 8 short. A push is the shortest way \
                to move it; the value in rax does not matter."
                .into(),
            Self::ProbeLimit { bytes } => format!(
                "find the end of a {bytes}-byte frame\nA frame of a page or more could step right \
                 over the stack's guard page, so it is probed before the stack pointer moves."
            ),
            Self::Probe => "probe the stack\n\
                Touches each page of the new frame in turn, so that an overflow hits the guard page."
                .into(),
            Self::ProbeDistance { bytes } => format!(
                "aim {bytes} bytes below the stack pointer\nA frame of a page or more could step \
                 right over the stack's guard page, so it is probed before the stack pointer moves."
            ),
            Self::ProbeNextPage => "aim one page lower".into(),
            Self::ProbeTest => "is that page still part of the frame?".into(),
            Self::ProbeAgain => "if so, probe it too".into(),
            Self::SetFramePointer { register, reason } => format!(
                "set the frame pointer\n{register} now points at the saved {register}, which links \
                 this frame to its caller's.{}",
                reason.map_or("", FramePointerReason::sentence)
            ),
            Self::ClearUpperVectors => "clear the upper halves of the ymm registers\n\
                Native code may use older SSE encodings, which some processors run slowly while \
                those halves are in use."
                .into(),
            Self::HomeArgument { argument, from, to_frame } => {
                let label = match (argument, to_frame) {
                    (Some(argument), false) => format!("move {argument} out of {from}"),
                    (Some(argument), true) => format!("store {argument} in the frame"),
                    (None, false) => format!("keep what the caller passed in {from}"),
                    (None, true) => format!("store what the caller passed in {from}"),
                };
                if *to_frame {
                    return format!("{label}\nIt arrives in {from}, and the frame keeps it.");
                }
                format!(
                    "{label}\nIt arrives there, but is kept in another register: a call or another \
                     value needs the first, or a later instruction wants it in the second."
                )
            }
            Self::CopyArgument { argument } => {
                format!("copy {argument} into the frame\nThe caller passed this struct by its address.")
            }
            Self::LoadStackArgument { argument } => format!(
                "load {argument}\nThe argument registers ran out, so the caller passed it on the stack."
            ),
            Self::LoadGsCookie => "load the GS cookie\nA value that differs in each process.".into(),
            Self::StoreGsCookie => "store the GS cookie\n\
                It lies between the return address and any buffer from stackalloc or fixed, so an \
                overrun changes it. The method checks it before it returns."
                .into(),
        }
    }
}

fn allocation(bytes: u32, saved: u32, locals: u32, outgoing: u32) -> String {
    let used = saved + locals + outgoing;
    let parts = [
        (saved, "for saved registers"),
        (locals, "for locals and temporaries"),
        (outgoing, "for the stack arguments of calls"),
        (bytes.saturating_sub(used), "to keep the stack 16-byte aligned"),
    ];
    let known = parts.iter().filter(|(size, _)| *size > 0);
    let parts: Vec<_> = known.map(|(size, purpose)| format!("{size} {purpose}")).collect();
    let detail = match used {
        0 => "The stack grows down, and must be 16-byte aligned at each call".into(),
        _ => format!("That is {}", listed(&parts)),
    };
    format!("allocate {bytes} bytes of frame\n{detail}.")
}

impl FramePointerReason {
    fn sentence(self) -> &'static str {
        match self {
            Self::Unoptimised => " Unoptimised code always has a frame pointer.",
            Self::Handlers => {
                " The exception handlers run as separate funclets and reach the locals through it."
            }
            Self::LocalAlloc => {
                " localloc moves the stack pointer, so locals need a base that stays put."
            }
            Self::PInvoke => " The runtime unwinds from an inlined P/Invoke through it.",
            Self::TailCall => " A tail call here reads the return address through it.",
            Self::Loop => " A method with a loop keeps one, so that profilers can walk the stack.",
            Self::ManyCalls => {
                " A method with several calls keeps one, so that profilers can walk the stack."
            }
            Self::Always => " Every ARM64 frame has one.",
        }
    }
}

impl EpilogStep {
    pub(super) fn kind(&self) -> CommentKind {
        CommentKind::Epilog
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::LoadGsCookie => "load the GS cookie's right value".into(),
            Self::LoadStoredGsCookie => "load the frame's copy of the GS cookie".into(),
            Self::CheckGsCookie => "check the GS cookie\n\
                If the copy in the frame has changed, a write ran past a buffer there and the \
                return address cannot be trusted."
                .into(),
            Self::GsCookieChanged => "if it has changed, fail fast".into(),
            Self::GsCookieFailure => {
                "the stack is corrupt: end the process\nNo handler gets to run.".into()
            }
            Self::Free { bytes } => {
                format!("free {bytes} bytes of frame\nUndoes the prolog's allocation.")
            }
            Self::FreeFromFramePointer => "free the frame and what localloc took\n\
                localloc moved the stack pointer by an amount known only at run time, so it is \
                worked out from the frame pointer."
                .into(),
            Self::RestoreRegisters { registers } => {
                format!(
                    "restore {}\nThe caller's value, which the prolog saved.",
                    listed(registers)
                )
            }
            Self::RestoreFramePointer => "restore the caller's frame pointer".into(),
            Self::RestoreFrameRecord { frees: 0 } => "restore fp and lr".into(),
            Self::RestoreFrameRecord { frees } => {
                format!("restore fp and lr, freeing {frees} bytes")
            }
            Self::Return { result } if result.is_empty() => "return to the caller".into(),
            Self::Return { result } => format!("return, with the result in {}", listed(result)),
            Self::ReturnBuffer => "return the buffer's address\n\
                The struct is too large for registers, so it was written to the caller's buffer. \
                The convention hands that address back."
                .into(),
        }
    }
}

impl ZeroingReason {
    fn sentence(self) -> &'static str {
        match self {
            Self::LocalsInit => "`.locals init` promises that locals start as zero.",
            Self::References => "The collector must not take stale bits for object references.",
            Self::Both => {
                "`.locals init` promises that locals start as zero, and the collector must not \
                 take stale bits in a temporary for object references."
            }
        }
    }
}

impl ZeroingNote {
    pub(super) fn kind(&self) -> CommentKind {
        CommentKind::Zeroing
    }

    pub(super) fn text(&self) -> String {
        let which = |locals: &[Name], bytes| match locals {
            [] => format!("{bytes} bytes of the frame"),
            _ => listed(locals),
        };
        match self {
            Self::Frame { locals, bytes, reason, method } => {
                let how = match method {
                    ZeroingMethod::IntegerStores => {
                        "are few enough for plain stores of a zero register"
                    }
                    ZeroingMethod::ZeroRegister => "take one store of xzr, which is always zero",
                    ZeroingMethod::VectorStores => {
                        "take fewest instructions as stores of a zeroed vector register"
                    }
                    ZeroingMethod::Loop => {
                        "would take too many separate stores, so a loop clears them"
                    }
                };
                let why = reason.map_or(String::new(), |reason| format!("{} ", reason.sentence()));
                let verb =
                    if *method == ZeroingMethod::ZeroRegister { "zero" } else { "prepare to zero" };
                format!("{verb} {}\n{why}These {bytes} bytes {how}.", which(locals, bytes))
            }
            Self::Store { locals, bytes } => format!("zero {}", which(locals, bytes)),
            Self::Start => "point at the first byte to zero".into(),
            Self::LocalAllocSize => "localloc: the number of bytes to take".into(),
            Self::LocalAllocEmpty => "localloc of no bytes gives null".into(),
            Self::LocalAllocOutgoing { gives_back: true } => {
                "give back the room for stack arguments\n\
                It has to be at the bottom of the stack, so the buffer takes its place."
                    .into()
            }
            Self::LocalAllocOutgoing { .. } => "take the room for stack arguments again".into(),
            Self::LocalAllocResult => "the buffer begins at the stack pointer".into(),
            Self::LoopStart { bytes } => format!("start the zeroing loop: {bytes} bytes to go"),
            Self::LoopStep => "count this turn's bytes as zeroed".into(),
            Self::LoopTest => "go round again until none are left".into(),
            Self::Register { local, reason } => {
                format!("zero {local}\nSome path reads it before writing it. {}", reason.sentence())
            }
            Self::Struct { ty, bytes } => format!("zero {ty} ({bytes} bytes)"),
            Self::LocalAllocStep(step) => format!("localloc: {step}"),
            Self::LocalAlloc => "localloc: take and zero 16 bytes a turn\n\
                Going down a little at a time also touches each page in order, so an overflow \
                hits the stack's guard page."
                .into(),
        }
    }
}
