//! Readings, each as one line.

use std::fmt::{self, Display, Formatter};

use super::terms::arguments;
use crate::asm::{LaneKind, Ordering};
use crate::listing::{
    Action, Binary, Chore, Destination, Failure, LaneShape, Reading, Runtime, Term,
};

impl Display for Reading {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let ([Action::Chore(Chore::Fence)], Some(ordering)) = (&self.actions[..], self.ordering)
        {
            return f.write_str(match ordering {
                Ordering::Acquire => "no later access may pass the loads above",
                Ordering::Release => "no later store may pass the accesses above",
                Ordering::Full => "no access may pass this point",
                Ordering::Atomic => "make the next instruction atomic",
            });
        }
        for (index, action) in self.actions.iter().enumerate() {
            write!(f, "{}{action}", if index == 0 { "" } else { "; " })?;
        }
        if let Some(lanes) = self.lanes {
            write!(f, ", as {lanes}")?;
        }
        f.write_str(match self.ordering {
            Some(Ordering::Acquire) => ", before any later access",
            Some(Ordering::Release) => ", after every earlier access",
            Some(Ordering::Atomic | Ordering::Full) => ", atomically",
            None => "",
        })
    }
}

impl Display for LaneShape {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = match (self.lane.kind, self.lane.bytes) {
            (LaneKind::Float, 2) => "Half",
            (LaneKind::Float, 4) => "float",
            (LaneKind::Float, _) => "double",
            (LaneKind::Signed, 1) => "sbyte",
            (_, 1) => "byte",
            (LaneKind::Unsigned, 2) => "ushort",
            (_, 2) => "short",
            (LaneKind::Unsigned, 4) => "uint",
            (_, 4) => "int",
            (LaneKind::Unsigned, 8) => "ulong",
            (_, 8) => "long",
            (_, bytes) => return write!(f, "{} blocks of {bytes} bytes", self.count),
        };
        write!(f, "{} {name}s", self.count)
    }
}

impl Display for Action {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Action::Assign { to, value } => write_assignment(f, to, value),
            Action::Spill(value) => write!(f, "spill {value}"),
            Action::Reload(value) => write!(f, "reload {value}"),
            Action::Toward(value) => write!(f, "toward {value}"),
            Action::Evaluate(call) => write!(f, "{call}"),
            Action::Construct { object, class, arguments: given } => {
                write!(f, "construct {class}{}", arguments(given.as_deref()))?;
                match object {
                    Some(Term::AddressOf(place)) => write!(f, " in {place}"),
                    None | Some(Term::New { .. }) => Ok(()),
                    Some(object) => write!(f, " in {}", object.as_noun()),
                }
            }
            Action::Copy { to, from, bytes } => {
                match bytes {
                    Some((offset, Term::Integer(count))) if *offset > 0 => {
                        write!(f, "copy bytes {offset}..{} of ", i128::from(*offset) + count)?;
                    }
                    Some((_, count)) => write!(f, "copy {} bytes from ", count.as_noun())?,
                    None => f.write_str("copy ")?,
                }
                write!(f, "{} to {}", from.as_noun(), to.as_noun())
            }
            Action::Fill { to, value: Term::Integer(0), bytes } => {
                write!(f, "zero {} bytes at {}", bytes.as_noun(), to.as_noun())
            }
            Action::Fill { to, value, bytes } => {
                write!(f, "fill {} bytes at {} with {value}", bytes.as_noun(), to.as_noun())
            }
            Action::Compare { left, right, only_if } => {
                if let Some(condition) = only_if {
                    write!(f, "if {condition}, ")?;
                }
                write!(f, "compare {} with {}", left.as_noun(), right.as_noun())
            }
            Action::Test(value) => write!(f, "test {value}"),
            Action::CheckNull(value) => write!(f, "fault if {} is null", value.as_noun()),
            Action::Prefetch(place) => write!(f, "prefetch {place}"),
            Action::Go { condition: None, to } => write!(f, "{to}"),
            Action::Go { condition: Some(condition), to } => match (turns_remain(condition), to) {
                (Some(true), Destination::Repeat { .. }) => write!(f, "{to} while turns remain"),
                (Some(true), _) => write!(f, "if turns remain, {to}"),
                (Some(false), _) => write!(f, "if no turn remains, {to}"),
                (None, _) => write!(f, "if {condition}, {to}"),
            },
            Action::Switch(Some(value)) => write!(f, "go to the case for {value}"),
            Action::Switch(None) => f.write_str("go to the case"),
            Action::Return(Some(value)) => write!(f, "return {value}"),
            Action::Return(None) => f.write_str("return"),
            Action::Throw(failure) => write!(f, "{failure}"),
            Action::Chore(chore) => f.write_str(chore.words()),
        }
    }
}

fn turns_remain(condition: &Term) -> Option<bool> {
    let Term::Binary(op @ (Binary::Equal | Binary::NotEqual), both) = condition else {
        return None;
    };
    (**both == [Term::Runtime(Runtime::TurnsLeft), Term::Integer(0)])
        .then_some(*op == Binary::NotEqual)
}

/// `sum += x` and `i++` where the value begins with the destination.
fn write_assignment(f: &mut Formatter<'_>, to: &Term, value: &Term) -> fmt::Result {
    use Binary::*;
    if let Term::Binary(op, both) = value {
        let is_commutative = matches!(op, Add | Multiply | And | Or | Xor);
        let is_compound = is_commutative
            || matches!(
                op,
                Subtract | Divide | Remainder | ShiftLeft | ShiftRight | ShiftRightUnsigned
            );
        let other = match &**both {
            [left, right] if left == to && is_compound => Some(right),
            [left, right] if right == to && is_commutative => Some(left),
            _ => None,
        };
        let is_named = matches!(to, Term::Variable(_) | Term::Member(..) | Term::Static(_));
        match (op, other) {
            (Add, Some(Term::Integer(1))) if is_named => return write!(f, "{to}++"),
            (Subtract, Some(Term::Integer(1))) if is_named => return write!(f, "{to}--"),
            (_, Some(other)) => return write!(f, "{to} {}= {other}", op.symbol()),
            _ => {}
        }
    }
    write!(f, "{to} = {value}")
}

impl Display for Destination {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Label(label) => return write!(f, "go to {label}"),
            Self::Address(address) => return write!(f, "go to {address}"),
            Self::Throw(failure) => return write!(f, "{failure}"),
            Self::Hit(label) => return write!(f, "take the quick way at {label}"),
            Self::Miss(label) => return write!(f, "take the general way at {label}"),
            Self::Unknown => "jump",
            Self::Repeat { is_outer: false } => "repeat",
            Self::Repeat { is_outer: true } => "repeat the outer loop",
            Self::EnterLoop => "enter the loop",
            Self::LeaveLoop => "leave the loop",
            Self::SkipLoop => "skip the loop",
            Self::FastCopy => "take the fast copy",
            Self::CheckedCopy => "take the checked copy",
            Self::StaticConstructor => "run the static constructor",
        })
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Check(thrown) => write!(f, "throw {}", thrown.exception()),
            Failure::Exception(exception) => write!(f, "throw {exception}"),
            Failure::Again => f.write_str("throw the same exception again"),
            Failure::Through(method) => write!(f, "go to {method}"),
            Failure::Unknown => f.write_str("throw"),
        }
    }
}

impl Chore {
    fn words(self) -> &'static str {
        match self {
            Chore::Nothing => "do nothing",
            Chore::Padding => "pad, so that a loop is aligned",
            Chore::NeverReached => "never reached",
            Chore::Break => "stop in the debugger",
            Chore::Fence => "order memory accesses",
            Chore::CountDown => "one turn fewer to go",
            Chore::ClearUpperVectors => "clear the upper halves of the vector registers",
            Chore::RunFinally => "run the finally handler",
            Chore::RunStaticConstructor => "run the static constructor, if it is due",
            Chore::CountBlock => "count this path, for the profile",
            Chore::Patchpoint => "offer to move the loop to optimised code",
            Chore::ProbeStack => "touch this page of the stack",
        }
    }
}
