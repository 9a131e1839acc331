//! The words for comments, readings and findings. They are made when something is shown.

mod calls;
mod checks;
mod frames;
pub(crate) mod glossary;
mod handlers;
mod helpers;
mod objects;
mod observed;
mod operands;
mod pinvoke;
mod profile;
mod readings;
mod run;
mod slots;
mod storage;
mod structure;
mod stubs;
mod systems;
mod terms;
mod threads;
mod verdicts;

use crate::listing::comment::*;

impl Comment {
    pub fn kind(&self) -> CommentKind {
        match self {
            Comment::User(_) => CommentKind::User,
            Comment::Prolog(note) => note.kind(),
            Comment::Epilog(note) => note.kind(),
            Comment::Zeroing(note) => note.kind(),
            Comment::PInvoke(note) => note.kind(),
            Comment::Call(note) => note.kind(),
            Comment::Check(note) => note.kind(),
            Comment::Object(note) => note.kind(),
            Comment::Storage(note) => note.kind(),
            Comment::Handler(note) => note.kind(),
            Comment::Observed(note) => note.kind(),
            Comment::Opt(note) => note.kind(),
            Comment::Profile(note) => note.kind(),
            Comment::Stub(note) => note.kind(),
            Comment::System(note) => note.kind(),
            Comment::Operand(note) => note.kind(),
        }
    }

    /// Whether its label adds nothing to its instruction's reading. Its explanation still may.
    pub fn is_background(&self) -> bool {
        use {CallNote as Call, CheckNote as Check, ObjectNote as Object};
        match self {
            Comment::Object(note) => matches!(
                note,
                Object::Field { .. }
                    | Object::Length { .. }
                    | Object::Element { .. }
                    | Object::BoxedValue { .. }
                    | Object::Handle { .. }
                    | Object::String { .. }
                    | Object::Static { .. }
                    | Object::StaticData { .. }
                    | Object::NewObject { .. }
                    | Object::NewArray { .. }
                    | Object::Cast { .. }
                    | Object::BarrierSlot
                    | Object::BarrierValue
            ),
            Comment::Call(note) => matches!(
                note,
                Call::Direct
                    | Call::LoadCell { .. }
                    | Call::LoadMethodTable
                    | Call::LoadChunk { .. }
                    | Call::LoadStub
                    | Call::InterfaceCell { .. }
                    | Call::DelegateTarget
                    | Call::DelegateMethod
                    | Call::Argument { .. }
                    | Call::Unreachable
            ),
            Comment::Check(note) => matches!(
                note,
                Check::JumpToThrow(_)
                    | Check::ThrowBlock(_)
                    | Check::ImplicitNull { .. }
                    | Check::SwitchTable
            ),
            Comment::Observed(note) => matches!(
                note,
                ObservedNote::LoopAlignment
                    | ObservedNote::TypeHandle { .. }
                    | ObservedNote::LoadChunk
            ),
            Comment::PInvoke(step) => matches!(
                step,
                PInvokeStep::CallSiteSp
                    | PInvokeStep::CalleeSavedFp
                    | PInvokeStep::Datum { .. }
                    | PInvokeStep::ReturnAddress
                    | PInvokeStep::FrameAddress
                    | PInvokeStep::LinkFrame
                    | PInvokeStep::Preemptive
                    | PInvokeStep::Cooperative
                    | PInvokeStep::TrapCheck
                    | PInvokeStep::LoadNext
                    | PInvokeStep::UnlinkFrame
            ),
            Comment::Storage(note) => matches!(note, StorageNote::Local { .. }),
            Comment::Epilog(step) => matches!(step, EpilogStep::Return { .. }),
            Comment::Handler(note) => matches!(note, HandlerNote::Throw | HandlerNote::Rethrow),
            Comment::Operand(note) => note.step == OperandStep::MoreBits,
            _ => false,
        }
    }

    /// For a verdict, what completes "because".
    pub fn reason(&self) -> Option<&str> {
        match self {
            Comment::Opt(note) => note.reason(),
            _ => None,
        }
    }

    /// The first line is a label that fits beside an instruction. The rest explains, in unwrapped
    /// paragraphs.
    pub fn text(&self) -> String {
        match self {
            Comment::User(text) => text.clone(),
            Comment::Prolog(note) => note.text(),
            Comment::Epilog(note) => note.text(),
            Comment::Zeroing(note) => note.text(),
            Comment::PInvoke(note) => note.text(),
            Comment::Call(note) => note.text(),
            Comment::Check(note) => note.text(),
            Comment::Object(note) => note.text(),
            Comment::Storage(note) => note.text(),
            Comment::Handler(note) => note.text(),
            Comment::Observed(note) => note.text(),
            Comment::Opt(note) => note.text(),
            Comment::Profile(note) => note.text(),
            Comment::Stub(note) => note.text(),
            Comment::System(note) => note.text(),
            Comment::Operand(note) => note.text(),
        }
    }
}

/// `a`, `a and b`, `a, b and c`, or with very many `a, b, ... and 9 more`.
fn listed<T: AsRef<str>>(items: &[T]) -> String {
    const MOST: usize = 6;
    let names: Vec<_> = items.iter().take(MOST).map(AsRef::as_ref).collect();
    match names.split_last() {
        None => String::new(),
        Some((only, [])) => (*only).into(),
        Some(_) if items.len() > MOST => {
            format!("{} and {} more", names.join(", "), items.len() - MOST)
        }
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// An offset as listings spell it: `+0x08`.
pub(super) fn offset(bytes: i32) -> String {
    format!("{}0x{:02X}", if bytes < 0 { '-' } else { '+' }, bytes.unsigned_abs())
}

/// How many bytes something takes to write.
pub(super) fn width(words: &impl std::fmt::Display) -> usize {
    struct Counter(usize);
    impl std::fmt::Write for Counter {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0 += text.len();
            Ok(())
        }
    }
    let mut counter = Counter(0);
    std::fmt::write(&mut counter, format_args!("{words}")).map_or(usize::MAX, |()| counter.0)
}
