//! What a slot of the frame holds.

use std::fmt::{self, Display};

use crate::listing::{Holds, Runtime, Term};

impl Display for Holds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Holds::ReturnAddress => f.write_str("return address"),
            Holds::Saved(register) => write!(f, "the caller's {register}"),
            Holds::Named(Term::Runtime(Runtime::StoredGsCookie)) => f.write_str("GS cookie"),
            Holds::Named(Term::Runtime(Runtime::CallFrame)) => {
                f.write_str("InlinedCallFrame.(its kind)")
            }
            Holds::Named(Term::Member(of, field)) if **of == Term::Runtime(Runtime::CallFrame) => {
                write!(f, "InlinedCallFrame.{field}")
            }
            Holds::Named(term) => term.fmt(f),
            Holds::Temporary(name) => f.write_str(name),
            Holds::Spill(Some(term)) => write!(f, "{term}, spilled"),
            Holds::Spill(None) => f.write_str("a spilled value"),
            Holds::Homed(register) => write!(f, "the argument from {register}"),
            Holds::Incoming(Some(term)) => write!(f, "argument {term}"),
            Holds::Incoming(None) => f.write_str("incoming argument"),
            Holds::Outgoing => f.write_str("outgoing argument"),
            Holds::Shadow => f.write_str("shadow space"),
            Holds::Tier0 => f.write_str("in the Tier-0 frame"),
            Holds::Unnamed => f.write_str("a local or temporary"),
            Holds::Exposed => f.write_str("used by its address"),
            Holds::Unseen => f.write_str("not named by any code"),
            Holds::Padding => f.write_str("padding"),
        }
    }
}
