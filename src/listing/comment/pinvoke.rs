//! The inlined P/Invoke sequence, field by field.

use super::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PInvokeStep {
    FrameAddress,
    InitFrame,
    KeepThread,
    LoadThread,
    LoadStackPointer,
    LoadFramePointer,
    CallSiteSp,
    CalleeSavedFp,
    LoadDatum {
        method: Option<Name>,
    },
    Datum {
        method: Option<Name>,
    },
    LoadReturnAddress,
    ReturnAddress,
    LinkFrame,
    Preemptive,
    /// The library and the entry point are not known for `calli`.
    Call {
        import: Option<(Name, Name)>,
    },
    KeepResult,
    Cooperative,
    TrapCheck,
    SkipTrap,
    StopForGc,
    LoadNext,
    UnlinkFrame,
    /// `[SuppressGCTransition]`
    Poll,
    ThroughStub(StubReason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StubReason {
    Marshalling,
    SetLastError,
    InsideTryCatch,
    InsideHandler,
}
