//! What code does because other threads exist.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ThreadNote {
    Exchange,
    Add,
    CompareExchange,
    /// The end of ARM64's loop for the three above.
    Retry,
    FullBarrier,
    ReadBarrier,
}
