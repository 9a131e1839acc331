//! Exceptions: throws, funclets, and the ways into and out of them.

use crate::listing::comment::*;

impl HandlerNote {
    pub(super) fn kind(&self) -> CommentKind {
        CommentKind::Eh
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::Throw => "throw the exception\n\
                The runtime first searches up the stack for a handler, running filters. Then it \
                unwinds to it, running finally and fault handlers on the way."
                .into(),
            Self::Rethrow => "rethrow the current exception, keeping its stack trace".into(),
            Self::Funclet { kind, protected } => {
                let (name, when) = match kind {
                    Funclet::Catch(Some(ty)) => (format!("catch {ty}"), "when it has such an exception"),
                    Funclet::Catch(None) => ("catch".into(), "when it accepts an exception"),
                    Funclet::Filter => ("filter".into(), "while it is still searching, before anything is unwound"),
                    Funclet::Finally => ("finally".into(), "when an exception passes through"),
                    Funclet::Fault => ("fault".into(), "only when an exception passes through"),
                    Funclet::Unknown => ("exception handler".into(), "for an exception"),
                };
                let range = protected.map_or(String::new(), |(start, end)| {
                    format!(" for the try block IL_{start:04x} to IL_{end:04x}")
                });
                format!(
                    "funclet: {name}\nThe handler{range} is a small function of its own, which the \
                     runtime calls {when}. It reaches the method's locals through the method's \
                     frame pointer."
                )
            }
            Self::Exception { register } => format!("the exception object arrives in {register}"),
            Self::CallFinally => "call the finally funclet\n\
                Leaving the try block in the normal way runs the same code that an exception would."
                .into(),
            Self::ClonedFinally => "a copy of the finally handler\n\
                The normal path runs this copy in line, and only an exception calls the funclet."
                .into(),
            Self::ResumeAddress => "the address to resume at\n\
                A catch funclet returns it. The runtime drops the frames of the throw and jumps there."
                .into(),
            Self::FilterVerdict => "the filter's verdict\n1 runs the handler; 0 lets the search go on.".into(),
            Self::Return(Funclet::Finally) => "end of the finally: return to whoever ran it".into(),
            Self::Return(_) => "end of the funclet: return to the runtime".into(),
            Self::Leave => "leave the try block\n\
                Entering and leaving one takes no work: a table tells the runtime which code it covers."
                .into(),
        }
    }
}
