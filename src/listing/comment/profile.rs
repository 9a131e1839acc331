//! Tiered compilation: the code that gathers a profile, and the guesses that are made from one.

use super::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ProfileNote {
    Count,
    Sample,
    Patchpoint { il_offset: Option<u32> },
    ClassGuard { class: Option<Name>, is_for_cast: bool },
    DelegateGuard,
    CloneTest { for_class: bool },
}
