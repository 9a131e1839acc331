//! What the optimiser decided, and why.

use crate::listing::comment::*;

impl OptNote {
    pub(super) fn kind(&self) -> CommentKind {
        CommentKind::Opt
    }

    pub(super) fn reason(&self) -> Option<&str> {
        Some(match self {
            Self::Inlined { reason, .. } | Self::NotInlined { reason, .. } => reason,
            Self::BoxRemoved { reason, .. }
            | Self::BoundsCheckKept { reason, .. }
            | Self::NotPromoted { reason, .. } => reason,
            Self::BoundsCheckRemoved { proof, .. } | Self::NullCheckRemoved { proof, .. } => proof,
            Self::InMemory { reason, .. } => reason.clause(),
            _ => return None,
        })
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::Inlined { method, reason } => {
                format!("inlined {method}\nIt was inlined because {reason}.")
            }
            Self::NotInlined { method, reason } => {
                format!("not inlined: {method}\nIt stays a call because {reason}.")
            }
            Self::ComparerRemoved { ty } => format!(
                "default comparer of {ty} removed\nWhat it does is known, so no comparer is \
                 fetched or called."
            ),
            Self::NoHardware { question } => format!(
                "{question} is false here\nThe built-in compiler has no vector or hardware \
                 intrinsics. RyuJIT answers for the processor that it runs on."
            ),
            Self::InlinedCode { method } => format!("from {method}"),
            Self::BoxRemoved { ty, reason } => {
                format!("box of {ty} removed\nNothing is allocated, because {reason}.")
            }
            Self::Devirtualised { method, class, is_declared: true } => format!(
                "devirtualised to {method}\nThe receiver comes from something declared as {class}, which is sealed."
            ),
            Self::Devirtualised { method, class, .. } => format!(
                "devirtualised to {method}\nThe receiver can only be the {class} that this method allocated."
            ),
            Self::BoundsCheckRemoved { access, proof } => {
                format!("bounds check removed: {access}\nIt cannot fail, because {proof}.")
            }
            Self::BoundsCheckKept { access, reason } => {
                format!("bounds check kept: {access}\nIt stays because {reason}.")
            }
            Self::NullCheckRemoved { subject, proof } => format!(
                "null check removed{}\nIt cannot fail, because {proof}.",
                subject.as_ref().map_or(String::new(), |name| format!(": {name}"))
            ),
            Self::ClassCheckRemoved { class } => {
                format!(
                    "no second check of {class}'s static constructor\nEvery path here has made one."
                )
            }
            Self::BranchFolded { taken } => format!(
                "branch removed\nIts condition is known here: it would {} be taken.",
                if *taken { "always" } else { "never" }
            ),
            Self::Shared { what, holder } => format!(
                "{what} is not evaluated again\nEvery path here has worked out the same value, and {holder} holds it."
            ),
            Self::Hoisted { what } => {
                format!(
                    "{what} hoisted out of the loop\nNothing that it depends on changes in the loop."
                )
            }
            Self::LoopCloned { access } => format!(
                "loop cloned, with no check of {access} in the fast copy\nTests before the loop \
                 show that every turn is in range. If one fails, a copy that checks runs instead."
            ),
            Self::LoopInverted => "loop inverted\n\
                The loop's test is duplicated, so that each turn takes one conditional jump at the \
                bottom instead of two jumps."
                .into(),
            Self::BitCount(BitCountStep::Reverse) => {
                "reverse the bits\nclz counts zeros only from the top.".into()
            }
            Self::BitCount(BitCountStep::EachByte) => {
                "count the ones in each byte\nBasic ARM64 counts bits only in a vector register."
                    .into()
            }
            Self::BitCount(BitCountStep::AddBytes) => "add up the counts of the bytes".into(),
            Self::EmptyHandlerRemoved => "empty handler removed\n\
                It would do nothing, so its try block needs no funclet."
                .into(),
            Self::Promoted { local, fields } => format!(
                "struct {local} promoted\nIts address serves only to reach its fields, and never escapes. \
                 So each of its {fields} fields is a local of its own, and may have a register."
            ),
            Self::NotPromoted { local, reason } => {
                format!(
                    "struct {local} not promoted\nIt stays whole in the frame because {reason}."
                )
            }
            Self::InMemory { local, reason } => {
                format!("{local} stays in memory\nIt has no register because {}.", reason.clause())
            }
            Self::ConstantDivisor { divisor, by_shifts: true } => format!(
                "division by {divisor} without dividing\nA power of two needs only shifts and masks. \
                 A negative dividend is first adjusted, so that the quotient rounds toward zero."
            ),
            Self::ConstantDivisor { divisor, .. } => format!(
                "division by {divisor} without dividing\nMultiplying by a scaled reciprocal and \
                 keeping the high bits gives the same quotient several times as fast."
            ),
            Self::Select => "branch replaced by a conditional move\n\
                Both values are cheap and safe to work out, and no branch means no misprediction."
                .into(),
        }
    }
}
