//! The captions of groups, and findings.

use std::fmt::{self, Display, Formatter};

use super::terms::extent;
use crate::listing::comment::Funclet;
use crate::listing::{Caption, Cost, Dispatch, Finding, LoopCopy, Seldom, Term};

impl Display for Caption {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Caption::Prolog => "prolog",
            Caption::OsrEntry => "prolog: takes over from the Tier-0 frame",
            Caption::Body => "body",
            Caption::Epilog => "epilog",
            Caption::Loop { depth, copy, is_resumed } => {
                let name = match depth {
                    1 => "loop".into(),
                    2 => "inner loop".into(),
                    _ => format!("inner loop, {depth} deep"),
                };
                let copy = match copy {
                    Some(LoopCopy::Fast) => ", the fast copy",
                    Some(LoopCopy::Checked) => ", the checked copy",
                    None => "",
                };
                return write!(f, "{name}{copy}{}", if *is_resumed { ", continued" } else { "" });
            }
            Caption::CloneTests { for_class: false } => "can the loop run without bounds checks?",
            Caption::CloneTests { for_class: true } => {
                "can the loop run without testing the class?"
            }
            Caption::GuardMiss => "cold path: the guess was wrong",
            Caption::Cold => "cold path",
            Caption::Throw => "throw",
            Caption::Handler(Funclet::Catch(Some(ty))) => return write!(f, "handler: catch {ty}"),
            Caption::Handler(Funclet::Catch(None)) => "handler: catch",
            Caption::Handler(Funclet::Filter) => "handler: filter",
            Caption::Handler(Funclet::Finally) => "handler: finally",
            Caption::Handler(Funclet::Fault) => "handler: fault",
            Caption::Handler(Funclet::Unknown) => "handler",
            Caption::Resumption => "after a catch",
        })
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let only = match self.only {
            Some(Seldom::CheckedCopy) => ", only in the loop's checked copy",
            Some(Seldom::GuardMiss) => ", only when the guess is wrong",
            Some(Seldom::SlowPath) => ", only when the quick test fails",
            None => "",
        };
        write!(f, "{}{only}", self.cost)
    }
}

impl Display for Cost {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Cost::BoundsCheck { index, bounds } => match bounds.measured() {
                Some(collection) if !matches!(collection, Term::Register(_)) => {
                    let access = Term::Element(Box::new(collection.clone()), vec![index.clone()]);
                    write!(f, "bounds check: {access}")
                }
                _ => write!(f, "bounds check: index {} within {}", index.as_noun(), extent(bounds)),
            },
            Cost::Box { ty, value } => {
                write!(f, "box of {}", ty.as_deref().unwrap_or("a value"))?;
                value.iter().try_for_each(|value| write!(f, ": {value}"))
            }
            Cost::Allocation(object) => write!(f, "allocation: {object}"),
            Cost::StructCopy { from, bytes, is_defensive } => {
                write!(f, "{} copy: {from}", if *is_defensive { "defensive" } else { "struct" })?;
                bytes.iter().try_for_each(|bytes| write!(f, ", {bytes} bytes"))
            }
            Cost::Spill(value) => write!(f, "spill: {value} goes through the frame"),
            Cost::Call(call) => write!(f, "call: {call}"),
            Cost::Dispatch { call, by } => {
                let how = match by {
                    Dispatch::Virtual => "virtual",
                    Dispatch::Interface => "interface",
                    Dispatch::Delegate => "delegate",
                    Dispatch::Pointer => "indirect",
                };
                write!(f, "{how} call: {call}")
            }
            Cost::Cast(cast) => write!(f, "cast: {cast}"),
            Cost::CovariantStore(element) => {
                write!(f, "covariant store, with a type check: {element}")
            }
            Cost::Division(quotient) => write!(f, "division: {quotient}"),
            Cost::WriteBarrier(place) => write!(f, "write barrier: {place}"),
            Cost::MemoryBarrier(Some(place)) => write!(f, "atomic operation: {place}"),
            Cost::MemoryBarrier(None) => f.write_str("memory barrier"),
            Cost::StaticCheck(Some(class)) => {
                write!(f, "check for the static constructor of {class}")
            }
            Cost::StaticCheck(None) => f.write_str("check for a static constructor"),
        }
    }
}
