//! Exceptions: throws, funclets, and the ways into and out of them.

use super::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum HandlerNote {
    Throw,
    Rethrow,
    /// On a funclet's first instruction. `protected` is the try block's range of IL offsets.
    Funclet {
        kind: Funclet,
        protected: Option<(u32, u32)>,
    },
    Exception {
        register: &'static str,
    },
    CallFinally,
    ClonedFinally,
    ResumeAddress,
    FilterVerdict,
    Return(Funclet),
    Leave,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Funclet {
    Catch(Option<Name>),
    Filter,
    Finally,
    Fault,
    /// A real listing does not say which kind.
    Unknown,
}
