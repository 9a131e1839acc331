//! What only real listings need: sequences that the built-in compiler never makes, and plainer
//! forms of its comments for when a listing proves less than a compiler knows.

use crate::listing::comment::*;

impl AccessVerdict {
    fn text(self) -> String {
        match self {
            Self::Checked => "checked\nThe code has a bounds check for it.".into(),
            Self::Unchecked => "unchecked\nNone of the method's bounds checks is for it.".into(),
            Self::LikelyUnchecked => "likely unchecked\nNo bounds check reads as this access, and \
                RyuJIT counts those that read as none to other statements."
                .into(),
            Self::SlowCopyOnly => "checked only in a cloned loop's slow copy\n\
                The loop is there twice. Tests before it choose the copy without checks whenever \
                they show that no index can be out of range."
                .into(),
            Self::Shared { checks, accesses } => format!(
                "{checks} of {accesses} checks left among the accesses like it\nOne check serves \
                 every later access with the same index."
            ),
            Self::Unknown => {
                "no verdict\nA bounds check nearby could not be told from its own.".into()
            }
        }
    }
}

impl ObservedNote {
    pub(super) fn kind(&self) -> CommentKind {
        use ObservedNote::*;
        match self {
            FrameBase { .. } | StorePspSym | ParentFrame | StoreGenericContext | StackArgument => {
                CommentKind::Prolog
            }
            OsrCallersFrame | OsrEntry | OsrLoad => CommentKind::Prolog,
            ZeroingSetup | ZeroRegister { .. } => CommentKind::Zeroing,
            GsCookieIntact | OsrExit { .. } | FreeFromFramePointer | ClearUpperVectorsOnExit => {
                CommentKind::Epilog
            }
            TailCall | LoadChunk => CommentKind::Call,
            TypeHandle { .. } => CommentKind::Handle,
            InitCheck => CommentKind::Static,
            LoopAlignment
            | NotInlined { .. }
            | Inlined { .. }
            | NoCallLeft { .. }
            | ElementAccess { .. } => CommentKind::Opt,
        }
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::FrameBase { register } => {
                format!(
                    "set the frame pointer\nFrom here the locals are reached through {register}."
                )
            }
            Self::StorePspSym => "store the PSPSym\n\
                A slot from which a funclet, called by the runtime, finds the method's frame."
                .into(),
            Self::ParentFrame => "find the method's frame\n\
                A funclet has no locals of its own. It uses those of the method that it is part of."
                .into(),
            Self::StoreGenericContext => "store the generic context, for the runtime\n\
                This code serves many instances. A stack walk or a catch of a generic type finds out \
                here which one is running."
                .into(),
            Self::OsrCallersFrame => "fetch the caller's frame pointer\n\
                On-stack replacement jumps here from a running Tier-0 frame, which has it saved."
                .into(),
            Self::OsrEntry => "link the frame chain\n\
                The new frame goes on top of the Tier-0 one, and points straight at the caller's, as \
                if the two were one."
                .into(),
            Self::OsrExit { bytes } => format!(
                "free {bytes} bytes: the Tier-0 frame too\nThe method that this code took over from \
                 never runs again, so this epilog returns to its caller."
            ),
            Self::OsrLoad => "load from the Tier-0 frame\n\
                On-stack replacement takes over a running method, whose state is in its old frame."
                .into(),
            Self::StackArgument => "load an argument\nThe caller passed it on the stack.".into(),
            Self::ZeroingSetup => "prepare to zero the frame".into(),
            Self::ZeroRegister { register } => format!(
                "zero a local in {register}\nSome path may read it before writing it, and it must \
                 start as zero."
            ),
            Self::GsCookieIntact => "if it is unchanged, carry on".into(),
            Self::FreeFromFramePointer => {
                "free the frame\nThe stack pointer is worked out from the frame pointer.".into()
            }
            Self::ClearUpperVectorsOnExit => "clear the upper halves of the ymm registers\n\
                The caller may use older SSE encodings, which some processors run slowly while \
                those halves are in use."
                .into(),
            Self::TailCall => "tail call\n\
                This frame is already gone, so the callee returns straight to this method's caller."
                .into(),
            Self::LoadChunk => "load a vtable chunk\n\
                Virtual slots are kept in chunks of eight, so that a class can share the chunks it \
                does not change with its base."
                .into(),
            Self::TypeHandle { purpose } => format!("MethodTable of {purpose}"),
            Self::InitCheck => "has the class's static constructor run?\n\
                It had not when this method was compiled, so the code tests a flag. Code compiled \
                after it has run, as Tier-1 code usually is, needs no test."
                .into(),
            Self::LoopAlignment => "padding, to align a loop\n\
                A small hot loop is fetched faster when it spans as few 32-byte blocks as it can."
                .into(),
            Self::NotInlined { method, reason } => {
                format!("not inlined ({reason}): {method}\nThe reason is in RyuJIT's own words.")
            }
            Self::Inlined { method } => format!("inlined {method}"),
            Self::NoCallLeft { method } => format!(
                "no call is left: {method}\nRyuJIT did not inline it as it stood, but went on to \
                 devirtualise it, expand it or find it dead."
            ),
            Self::ElementAccess { access, verdict } => {
                format!("{}: {}", access.as_deref().unwrap_or("array access"), verdict.text())
            }
        }
    }
}
