//! Precodes and dispatch stubs.

use super::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StubNote {
    /// ARM64 cannot jump through memory.
    LoadAddress {
        slot: &'static str,
    },
    JumpToCode {
        method: Name,
    },
    PassMethodDesc {
        register: &'static str,
    },
    JumpToPrestub,
    PassSecretParam {
        register: &'static str,
        is_method_desc: bool,
    },
    JumpToHost {
        method: Name,
    },
    JumpToImport,
    JumpToWorker,
    LoadRealTarget,
    /// The registers that the delegate's target and the buffer came in.
    KeepBuffer {
        target: &'static str,
        buffer: &'static str,
    },
    MoveTarget,
    MoveBuffer,
    JumpFromWorker {
        method: Name,
    },
    LoadMethodTable,
    LoadCell,
    CompareClass,
    OtherClass,
    JumpToRemembered,
    JumpToResolver,
}
