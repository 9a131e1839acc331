//! The inlined P/Invoke sequence, field by field.

use crate::listing::comment::*;

impl PInvokeStep {
    pub(super) fn kind(&self) -> CommentKind {
        CommentKind::Pinvoke
    }

    pub(super) fn text(&self) -> String {
        let callee =
            |method: &Option<Name>| method.as_deref().unwrap_or("the P/Invoke method").to_string();
        match self {
            Self::FrameAddress => "address of the InlinedCallFrame\n\
                A record in this method's frame. While native code runs, it tells the runtime \
                where managed code left off."
                .into(),
            Self::InitFrame => "initialise the InlinedCallFrame\n\
                Done once for all the method's P/Invokes. The helper sets the frame's identifier, \
                points m_Next at the thread's current top frame, and returns the Thread."
                .into(),
            Self::KeepThread => {
                "keep the Thread pointer\nEach native call needs it before and after.".into()
            }
            Self::LoadThread => "load the Thread pointer".into(),
            Self::LoadStackPointer => "the stack pointer, for m_pCallSiteSP".into(),
            Self::LoadFramePointer => "the frame pointer, for m_pCalleeSavedFP".into(),
            Self::CallSiteSp => "InlinedCallFrame.m_pCallSiteSP = stack pointer\n\
                A stack walk skips the native frames and resumes here with this stack pointer."
                .into(),
            Self::CalleeSavedFp => "InlinedCallFrame.m_pCalleeSavedFP = frame pointer\n\
                From it a stack walk finds this method's locals and saved registers."
                .into(),
            Self::LoadDatum { method } => format!("MethodDesc of {}, for m_Datum", callee(method)),
            Self::Datum { method } => format!(
                "InlinedCallFrame.m_Datum = the callee's MethodDesc\nIt tells the runtime that the \
                 native code running is {}.",
                callee(method)
            ),
            Self::LoadReturnAddress => {
                "address after the native call, for m_pCallerReturnAddress".into()
            }
            Self::ReturnAddress => "InlinedCallFrame.m_pCallerReturnAddress = return address\n\
                Marks the frame as active, and tells the collector which point of this method to \
                report references for."
                .into(),
            Self::LinkFrame => "Thread.m_pFrame = the InlinedCallFrame\n\
                Pushes the frame on the thread's chain, where a stack walk starts."
                .into(),
            Self::Preemptive => "Thread.m_fPreemptiveGCDisabled = 0\n\
                Preemptive mode: from here a collection need not wait for this thread, so the \
                thread must not touch the managed heap."
                .into(),
            Self::Call { import } => format!(
                "native call{}\nNo object reference stays in a register across it, because a \
                 collection may run meanwhile.",
                import
                    .as_ref()
                    .map_or(String::new(), |(library, entry)| format!(" to {entry} in {library}"))
            ),
            Self::KeepResult => "keep the native call's result".into(),
            Self::Cooperative => "Thread.m_fPreemptiveGCDisabled = 1\n\
                Cooperative mode again: a new collection must now wait for this thread."
                .into(),
            Self::TrapCheck => "test g_TrapReturningThreads\n\
                It is nonzero while the runtime is suspending threads, usually for a collection."
                .into(),
            Self::SkipTrap => "no suspension is under way: carry on".into(),
            Self::StopForGc => "wait for the collection to end\n\
                The thread came back from native code while objects may be moving."
                .into(),
            Self::LoadNext => "load InlinedCallFrame.m_Next".into(),
            Self::UnlinkFrame => "Thread.m_pFrame = InlinedCallFrame.m_Next\n\
                Pops the frame from the thread's chain."
                .into(),
            Self::Poll => "poll for a collection\n\
                The callee has [SuppressGCTransition]: there is no frame and no change of GC mode, \
                so a collection has to wait for it. This gives a waiting one its turn first."
                .into(),
            Self::ThroughStub(reason) => format!(
                "P/Invoke through an IL stub\nThe transition is not inlined here, because {}.",
                match reason {
                    StubReason::Marshalling => "the arguments or the result need marshalling",
                    StubReason::SetLastError => "the callee's last error must be saved",
                    StubReason::InsideTryCatch => {
                        "an exception caught in this method would leave the frame linked"
                    }
                    StubReason::InsideHandler => "the call is in an exception handler",
                }
            ),
        }
    }
}
