//! Calls: their targets, their arguments, and each load of a dispatch.

use super::Name;
use crate::target::Target;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum CallNote {
    Direct,
    Unresolved {
        method: Name,
    },
    /// ARM64's label for an indirect call and for the start of its address.
    CodeFor {
        method: Name,
    },
    LoadCell {
        method: Name,
    },
    Devirtualised {
        method: Name,
        sealed: Name,
    },
    LoadMethodTable,
    LoadChunk {
        slot: u32,
    },
    LoadSlot {
        method: Name,
        slot: u32,
    },
    Virtual {
        method: Name,
        slot: Option<u32>,
    },
    InterfaceCell {
        method: Name,
    },
    LoadStub,
    Interface {
        method: Name,
    },
    DelegateTarget,
    DelegateMethod,
    Delegate {
        method: Name,
    },
    GenericVirtual {
        method: Name,
    },
    Indirect,
    /// The purpose is `None` for a helper that jitview does not know.
    Helper {
        name: Name,
        purpose: Option<&'static str>,
    },
    /// `name` is the parameter's, or its position.
    Argument {
        name: Name,
        register: Option<&'static str>,
    },
    StructCopy {
        ty: Name,
        bytes: u32,
        target: Target,
        by_reference: bool,
    },
    ReturnBuffer {
        ty: Name,
        bytes: u32,
    },
    Tail {
        explicit: bool,
    },
    NoTailCall(NoTailCall),
    TailCallRoomCheck {
        bytes: u32,
    },
    TailCallDispatcher,
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoTailCall {
    PInvoke,
    Synchronized,
    ResultConversion,
    TooManyArguments,
}
