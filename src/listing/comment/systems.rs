//! What is as it is because of the system's calling convention, where Linux's would differ.

use crate::target::convention::{Convention, Reg, SYSTEM_V, WINDOWS_X64};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SystemNote {
    /// On the allocation of a frame that has it.
    ShadowSpace,
    /// An argument is stored there.
    ShadowSlot,
    /// An argument skips registers of its own kind. `position` counts from zero.
    ByPosition {
        position: u32,
    },
    AboveShadowSpace,
    /// A struct that goes by the address of a copy.
    OddSize {
        bytes: u32,
    },
    ReturnBuffer,
    /// A register that System V lets a callee change.
    AlsoSaved,
    /// `rbp` is saved as any other register is.
    NoFramePointer,
    /// It is so many bytes above the stack pointer, and not at the saved one.
    LowFramePointer {
        distance: u32,
    },
    /// A stack argument that shares its eight bytes.
    Packed {
        bytes: u32,
    },
    /// `x18` on Windows.
    ThreadBlock,
}

impl SystemNote {
    /// For a prolog's saving of a register.
    pub fn of_saving(register: Reg, convention: &Convention) -> Option<SystemNote> {
        if register == convention.frame_pointer && !convention.chains_frames {
            return Some(SystemNote::NoFramePointer);
        }
        let is_extra = *convention == WINDOWS_X64 && !SYSTEM_V.callee_saved.contains(register);
        is_extra.then_some(SystemNote::AlsoSaved)
    }
}
