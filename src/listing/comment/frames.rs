//! Prologs, epilogs and the zeroing of locals.

use super::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PrologStep {
    SaveFramePointer,
    /// ARM64 saves `fp` and `lr` as a pair; `allocates` bytes are taken in the same instruction.
    SaveFrameRecord {
        allocates: u32,
    },
    /// `holders` are the values that the method keeps in these registers.
    SaveRegisters {
        registers: Vec<&'static str>,
        holders: Vec<Name>,
        for_pinvoke: bool,
    },
    /// The parts are in bytes, and zero where not known.
    Allocate {
        bytes: u32,
        locals: u32,
        outgoing: u32,
    },
    /// ARM64 takes the room for the registers that it saves along with the rest.
    AllocateWithSaves {
        bytes: u32,
        saved: u32,
        locals: u32,
        outgoing: u32,
    },
    /// x64's `push rax`, which takes eight bytes in one byte of code.
    AllocateByPush {
        for_local: bool,
    },
    ProbeLimit {
        bytes: u32,
    },
    Probe,
    /// This and the next three are for ARM64, which probes without a helper.
    ProbeDistance {
        bytes: u32,
    },
    ProbeNextPage,
    ProbeTest,
    ProbeAgain,
    SetFramePointer {
        register: &'static str,
        reason: Option<FramePointerReason>,
    },
    ClearUpperVectors,
    HomeArgument {
        argument: Option<Name>,
        from: &'static str,
        to_frame: bool,
    },
    CopyArgument {
        argument: Name,
    },
    LoadStackArgument {
        argument: Name,
    },
    LoadGsCookie,
    StoreGsCookie,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FramePointerReason {
    Unoptimised,
    Handlers,
    LocalAlloc,
    PInvoke,
    TailCall,
    Loop,
    ManyCalls,
    /// The target's frames always have one.
    Always,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum EpilogStep {
    LoadGsCookie,
    LoadStoredGsCookie,
    CheckGsCookie,
    GsCookieChanged,
    GsCookieFailure,
    Free {
        bytes: u32,
    },
    /// After `localloc`, the stack pointer is found again from the frame pointer.
    FreeFromFramePointer,
    RestoreRegisters {
        registers: Vec<&'static str>,
    },
    RestoreFramePointer,
    RestoreFrameRecord {
        frees: u32,
    },
    /// The registers that hold the result, if they are known.
    Return {
        result: Vec<&'static str>,
    },
    ReturnBuffer,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ZeroingNote {
    /// On the first instruction of the sequence.
    Frame {
        locals: Vec<Name>,
        bytes: u32,
        reason: Option<ZeroingReason>,
        method: ZeroingMethod,
    },
    /// One store, and the locals that it covers.
    Store {
        locals: Vec<Name>,
        bytes: u32,
    },
    /// Points a register at the first byte.
    Start,
    LoopStart {
        bytes: u32,
    },
    LoopStep,
    LoopTest,
    Register {
        local: Name,
        reason: ZeroingReason,
    },
    /// `initobj`, or the temporary of a struct's `newobj`.
    Struct {
        ty: Name,
        bytes: u32,
    },
    LocalAlloc,
    /// What one instruction of x64's `localloc` sequence is for.
    LocalAllocStep(&'static str),
    LocalAllocSize,
    LocalAllocEmpty,
    LocalAllocOutgoing {
        gives_back: bool,
    },
    LocalAllocResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ZeroingReason {
    LocalsInit,
    References,
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ZeroingMethod {
    IntegerStores,
    /// ARM64 has a register that is always zero, so there is nothing to prepare.
    ZeroRegister,
    VectorStores,
    Loop,
}
