//! What code does because other threads exist.

use crate::listing::comment::*;

impl ThreadNote {
    pub(super) fn text(self) -> &'static str {
        match self {
            Self::Exchange => {
                "atomic exchange\nNo other thread can come between the read and the write."
            }
            Self::Add => {
                "atomic addition\nIt gives the old value. No other thread can come between the \
                 read and the write."
            }
            Self::CompareExchange => {
                "atomic compare and exchange\nThe new value is stored only if the old one is the \
                 one expected. Either way it gives the old one."
            }
            Self::Retry => {
                "if another thread came between, try again\nARMv8.0 has no atomic instructions, \
                 only a store that fails if the memory was touched since the load. Where the \
                 processor has them, RyuJIT uses swpal, ldaddal or casal."
            }
            Self::FullBarrier => "memory barrier\nNo load or store may pass it either way.",
            Self::ReadBarrier => "read barrier\nNo later access may pass an earlier load.",
        }
    }
}
