//! Precodes and dispatch stubs.

use crate::listing::comment::*;

impl StubNote {
    pub(super) fn kind(&self) -> CommentKind {
        CommentKind::Stub
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::LoadAddress { slot } => format!("load the address in {slot}"),
            Self::JumpToCode { method } => format!(
                "go to {method}, once it has code\n\
                 Until then Target holds the address of the next instruction. Compiling the method \
                 changes that data and no instruction, so this page is never written again."
            ),
            Self::PassMethodDesc { register } => format!(
                "first call: say which method this is, in {register}\n\
                 The argument registers already hold the method's own arguments."
            ),
            Self::JumpToPrestub => "first call: go to the prestub\n\
                It saves the arguments, compiles the method, writes the code's address to Target \
                and jumps there."
                .into(),
            Self::PassSecretParam { register, is_method_desc } => format!(
                "the secret parameter: {}, in {register}\n\
                 It tells code that many methods share which of them was called. The caller knows \
                 nothing of it.",
                if *is_method_desc {
                    "the MethodDesc"
                } else {
                    "the address of this method's data"
                }
            ),
            Self::JumpToHost { method } => format!(
                "enter the runtime, which implements {method}\n\
                 The method has no IL: it is a function of the runtime itself."
            ),
            Self::JumpToImport => "first call: enter the runtime, to find the native function\n\
                It loads the library and writes the function's address to the cell that led here, \
                so later calls pass through no stub."
                .into(),
            Self::JumpToWorker => "go to the worker that all such precodes share\n\
                Older runtimes wrote a stub with the swap in it for each method. Sharing one costs \
                three loads and a jump more, but no code is made at run time."
                .into(),
            Self::LoadRealTarget => "load Target from the method's data".into(),
            Self::KeepBuffer { target, buffer } => format!(
                "put the return buffer aside\n\
                 Invoke is an instance method, so its caller passed the delegate's target in \
                 {target} and the return buffer in {buffer}. A static method expects the buffer first."
            ),
            Self::MoveTarget => "the delegate's target becomes the first argument".into(),
            Self::MoveBuffer => "the return buffer goes before it".into(),
            Self::JumpFromWorker { method } => format!(
                "go to {method}\nThis is a jump, so the method returns straight to Invoke's caller."
            ),
            Self::LoadMethodTable => "load the object's MethodTable\n\
                A null object faults here, and the caller gets the NullReferenceException."
                .into(),
            Self::LoadCell => "load the class that this call site has seen, and its code".into(),
            Self::CompareClass => "is it the class that this call site has seen?\n\
                Most sites only ever meet one, so one comparison does for a search of the class's \
                interfaces."
                .into(),
            Self::OtherClass => "another class".into(),
            Self::JumpToRemembered => "the same class: go to its implementation".into(),
            Self::JumpToResolver => "ask the runtime\n\
                From then on this site uses another stub, which looks the class and the method up \
                in a hash table."
                .into(),
        }
    }
}
