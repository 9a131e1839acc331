//! Calls: their targets, their arguments, and each load of a dispatch.

use super::offset;
use crate::listing::comment::*;
use crate::target::Target;

impl CallNote {
    pub fn helper(name: &str) -> CallNote {
        CallNote::Helper {
            name: name.into(),
            purpose: super::helpers::describe(name).map(|(_, purpose)| purpose),
        }
    }

    pub(super) fn kind(&self) -> CommentKind {
        let helper = if let Self::Helper { name, .. } = self {
            super::helpers::describe(name)
        } else {
            None
        };
        helper.map_or(CommentKind::Call, |(kind, _)| kind)
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::Direct => "through the callee's cell\nThe runtime can retarget the cell: it leads to the compiler \
                 at first, and to the method's code once that exists.".into(),
            Self::Unresolved { method } => format!(
                "call {method} (unresolved)\nNo loaded assembly defines it, so it is compiled as \
                 a direct call by its signature. Pass its assembly with -r to see the real call."
            ),
            Self::CodeFor { method } => format!("code for {method}"),
            Self::LoadCell { method } => format!("load the current entry point of {method}"),
            Self::Devirtualised { method, sealed } => {
                format!("no virtual dispatch\nThe call can only reach {method}, because {sealed}.")
            }
            Self::LoadMethodTable => "load the receiver's MethodTable\n\
                The first eight bytes of every object say what its exact type is."
                .into(),
            Self::LoadChunk { slot } => format!(
                "load vtable chunk {}\nVirtual slots are kept in chunks of eight, so that a class \
                 can share the chunks it does not change with its base. Slot {slot} is in this one.",
                slot / 8
            ),
            Self::LoadSlot { method, slot } => {
                format!("load slot {slot}: the override of {method}")
            }
            Self::Virtual { method, slot: Some(slot) } => format!(
                "virtual call to {method}\nSlot {slot}, at {} in its chunk, holds the override that \
                 the receiver's class uses.",
                offset(8 * (slot % 8) as i32)
            ),
            Self::Virtual { method, slot: None } => {
                format!(
                    "virtual call to {method}\nThe slot holds the override that the receiver's class uses."
                )
            }
            Self::InterfaceCell { method } => format!(
                "dispatch cell for {method}\nThe cell holds the address of a stub. The stub finds \
                 the cell again in this register, and learns from it which method is wanted."
            ),
            Self::LoadStub => "load the stub's address from the cell".into(),
            Self::Interface { method } => format!(
                "interface call to {method}\nAn interface method has no fixed vtable slot. The \
                 stub looks up the implementation by the receiver's MethodTable, and remembers it."
            ),
            Self::DelegateTarget => "load the delegate's _target\n\
                It becomes the callee's first argument: the receiver of an instance method, or the \
                value that a static method was closed over."
                .into(),
            Self::DelegateMethod => "load the delegate's _methodPtr".into(),
            Self::Delegate { method } => format!(
                "delegate call: {method}\nInvoke has no code of its own. The call goes to \
                 _methodPtr (+0x18): the method itself, or a stub that rearranges the arguments \
                 or walks an invocation list."
            ),
            Self::GenericVirtual { method } => format!(
                "generic virtual call to {method}\nA vtable cannot hold every instance of a \
                 generic method, so a helper has just looked this one up."
            ),
            Self::Indirect => "call through a function pointer (calli)".into(),
            Self::Helper { name, purpose: Some(purpose) } => {
                format!(
                    "runtime helper: {purpose}\n{name} is part of the runtime, not of any assembly."
                )
            }
            Self::Helper { name, purpose: None } => format!("runtime helper {name}"),
            Self::Argument { name, register: Some(register) } => {
                format!("pass {name} in {register}")
            }
            Self::Argument { name, register: None } => format!("pass {name} on the stack"),
            Self::StructCopy { ty, bytes, target, by_reference } => format!(
                "copy the {ty} argument\n{}",
                match (target, by_reference) {
                    (Target::X64, false) => format!(
                        "Its {bytes} bytes do not go in the registers left, so it is passed on the stack."
                    ),
                    _ => format!(
                        "Its {bytes} bytes do not go in registers. The callee may change its \
                         argument, so it gets a copy."
                    ),
                }
            ),
            Self::ReturnBuffer { ty, bytes } => format!(
                "pass the return buffer\nThe result, {ty} with {bytes} bytes, does not go in \
                 registers. The callee writes it to this address."
            ),
            Self::Tail { explicit } => format!(
                "tail call\n{} This frame is already gone, so the callee returns straight to this \
                 method's caller.",
                if *explicit {
                    "The IL asks for one."
                } else {
                    "Nothing is left to do after the call."
                }
            ),
            Self::NoTailCall(reason) => format!(
                "the tail. prefix is not honoured\nThis frame must outlive the call, because {}.",
                match reason {
                    NoTailCall::PInvoke => "the method makes a native call",
                    NoTailCall::Synchronized => "the method is synchronized",
                    NoTailCall::ResultConversion => "the result has to be converted",
                    NoTailCall::TooManyArguments => "the arguments take too much stack",
                }
            ),
            Self::TailCallRoomCheck { bytes } => format!(
                "was this method called by the tail call dispatcher?\nThe callee needs {bytes} \
                 bytes of stack arguments, more than this method received. Only the dispatcher's \
                 frame has that much room to reuse."
            ),
            Self::TailCallDispatcher => "tail call through the dispatcher\n\
                It makes the call from a frame with room for many arguments. Further tail calls \
                reuse that room, so the stack stops growing."
                .into(),
            Self::Unreachable => "never reached\n\
                The call above does not return. This keeps its return address inside the method \
                and its try block, where the unwinder looks for it."
                .into(),
        }
    }
}
