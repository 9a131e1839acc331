//! Tiered compilation: the code that gathers a profile, and the guesses that are made from one.

use crate::listing::comment::*;

impl ProfileNote {
    pub(super) fn kind(&self) -> CommentKind {
        match self {
            Self::Count | Self::Sample | Self::Patchpoint { .. } | Self::Folded { .. } => {
                CommentKind::Profile
            }
            _ => CommentKind::Guard,
        }
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::Count => "count probe\nThis version of the method is instrumented. The counts \
                tell Tier-1 which paths are hot, for its layout, inlining and registers."
                .into(),
            Self::Sample => "sampling probe\nThe helper keeps a small sample of the classes, \
                delegates or sizes that it is given. If one stands out, Tier-1 tests for it and \
                gives it a path of its own."
                .into(),
            Self::Patchpoint { il_offset } => format!(
                "patchpoint{}\nThe loop has run its counter down. The helper may compile an \
                 optimised version that starts here, and go on in that with this frame: on-stack \
                 replacement.",
                il_offset.map_or(String::new(), |offset| format!(" for IL_{offset:04x}"))
            ),
            Self::ClassGuard { class, is_for_cast } => format!(
                "guard on the object's class{}\nThe profile mostly saw one class here. For that \
                 class {}.",
                after_colon(class),
                if *is_for_cast {
                    "the cast's answer is known; any other goes to the helper"
                } else {
                    "the call is direct, and may be inlined; any other takes the real dispatch"
                }
            ),
            Self::DelegateGuard { method } => format!(
                "guard on the delegate's method{}\nThe profile mostly saw one method here. For that \
                 one the call is direct, and may be inlined; any other goes through Invoke.",
                after_colon(method)
            ),
            Self::Folded { field, is_object } => format!(
                "{field} is static readonly, and was folded\nIts class was ready when this was \
                 compiled, so RyuJIT read the field once and for all. {}",
                if *is_object {
                    "The object never moves: its address is in the code, and its class and any \
                     length are known."
                } else {
                    "Its value is a constant here, as if the source had that number."
                }
            ),
            Self::CloneTest { for_class } => format!(
                "the loop is cloned\nIt is there twice. These tests run once, and if they pass, {}. \
                 Otherwise the copy that keeps its checks runs.",
                if *for_class {
                    "no turn needs to test the object's class"
                } else {
                    "no index can be out of range"
                }
            ),
        }
    }
}

fn after_colon(guessed: &Option<Guessed>) -> String {
    match guessed {
        Some(Guessed { name, share: Some(share) }) => format!(": {name}, {share}"),
        Some(Guessed { name, share: None }) => format!(": {name}"),
        None => String::new(),
    }
}
