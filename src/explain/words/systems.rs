//! How Windows and macOS differ from Linux.

use crate::listing::comment::*;

impl SystemNote {
    pub(super) fn kind(&self) -> CommentKind {
        match self {
            Self::ShadowSpace
            | Self::ShadowSlot
            | Self::AlsoSaved
            | Self::NoFramePointer
            | Self::LowFramePointer { .. } => CommentKind::Prolog,
            Self::ReturnBuffer => CommentKind::Epilog,
            Self::ByPosition { .. }
            | Self::AboveShadowSpace
            | Self::OddSize { .. }
            | Self::Packed { .. } => CommentKind::Call,
            Self::ThreadBlock => CommentKind::Static,
        }
    }

    pub(super) fn text(&self) -> String {
        match *self {
            Self::ShadowSpace => "the lowest 32 are shadow space\n\
                On Windows a caller leaves a stack slot for each of the four argument registers, \
                however few it uses. The callee may keep anything there. Linux and macOS have none."
                .into(),
            Self::ShadowSlot => "in the shadow space\n\
                On Windows the caller left a slot for each argument register just above the \
                return address, so this takes no room in the method's own frame."
                .into(),
            Self::ByPosition { position } => format!(
                "position {} chooses the register\nOn Windows the first four arguments go in rcx, \
                 rdx, r8 and r9, or in xmm0 to xmm3, and each uses up both registers of its \
                 position. Linux and macOS count integers and floats apart.",
                position + 1
            ),
            Self::AboveShadowSpace => "above the shadow space\n\
                Windows has registers for only four arguments, and the 32 bytes below this slot \
                belong to those. Linux and macOS have six for integers and eight for floats."
                .into(),
            Self::OddSize { bytes } => format!(
                "passed by address\nOn Windows only a struct of 1, 2, 4 or 8 bytes goes by value, \
                 and this one has {bytes}. Linux and macOS pass most structs of up to 16 bytes in \
                 registers."
            ),
            Self::ReturnBuffer => "return the buffer's address\n\
                On Windows only a struct of 1, 2, 4 or 8 bytes comes back in a register, so this \
                one was written to the caller's buffer. The convention hands that address back."
                .into(),
            Self::AlsoSaved => "callee-saved on Windows\n\
                So are rsi, rdi and the low 16 bytes of xmm6 to xmm15. On Linux and macOS a callee \
                may change them all."
                .into(),
            Self::NoFramePointer => "not a frame pointer here\n\
                Windows walks the stack by unwind tables and not by a chain of frames, so a method \
                that needs no frame pointer uses rbp as one more register."
                .into(),
            Self::LowFramePointer { distance } => format!(
                "set the frame pointer\nlocalloc moves the stack pointer, so locals need a base \
                 that stays put. Windows's unwind tables allow it at most 240 bytes above rsp, so \
                 it points {distance} bytes above, and not at the saved rbp."
            ),
            Self::Packed { bytes } => format!(
                "packed in {bytes} byte{}\nOn Apple's ARM64 a number on the stack takes only its \
                 own size, at its own alignment. Linux and Windows give each argument at least 8 \
                 bytes.",
                if bytes == 1 { "" } else { "s" }
            ),
            Self::ThreadBlock => "from the thread's own block\n\
                Windows keeps the address of the thread's environment block in x18, which RyuJIT \
                calls xpr. No method uses that register for anything else, on any system."
                .into(),
        }
    }
}
