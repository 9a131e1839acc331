//! Calls: helpers and what they are given, and each load of a dispatch.

use super::{Origin, Reading};
use crate::listing::Comment;
use crate::listing::comment::{CallNote, HandlerNote, Name, ObjectNote, ObservedNote, PInvokeStep};
use crate::ryujit::parse::{Isa, Memory};
use crate::target::convention::{Reg, x64};

/// Where a release runtime's MethodTable keeps its first vtable chunk, with 64-bit pointers.
const FIRST_CHUNK: i64 = 0x40;

impl<'a> Reading<'a> {
    pub(super) fn explain_calls(&mut self) {
        for (at, it) in self.code.iter().enumerate() {
            if it.is_call() && it.label().is_some() {
                self.note(at, HandlerNote::CallFinally);
            } else if it.is_call() || it.is_jump() && !self.notes[at].is_empty() {
                let comment = match self.helper(at) {
                    Some(helper) => Some(self.explain_helper(at, helper)),
                    None => self.explain_dispatch(at),
                };
                // A tail call is explained twice: as a call, and as the end of an epilog.
                match comment {
                    Some(comment) if it.is_jump() => self.notes[at].push(comment),
                    Some(comment) => self.note(at, comment),
                    None => {}
                }
            }
        }
    }

    fn explain_helper(&mut self, at: usize, helper: &str) -> Comment {
        match helper {
            "THROW" => HandlerNote::Throw.into(),
            "RETHROW" => HandlerNote::Rethrow.into(),
            "STOP_FOR_GC" => PInvokeStep::StopForGc.into(),
            "ARRADDR_ST" => ObjectNote::ArrayStore.into(),
            "ASSIGN_REF" | "CHECKED_ASSIGN_REF" => {
                let registers = if self.abi.isa == Isa::Arm64 {
                    Some([Reg(14), Reg(15)])
                } else {
                    self.abi.arguments
                };
                for (register, note) in registers
                    .into_iter()
                    .flatten()
                    .zip([ObjectNote::BarrierSlot, ObjectNote::BarrierValue])
                {
                    // The last of several steps of arithmetic is not the whole address or value.
                    let setter = self
                        .setter(at, register)
                        .filter(|&it| self.code[it].is(&["mov", "lea", "ldr", "add"]));
                    setter.into_iter().for_each(|setter| self.note(setter, note.clone()));
                }
                ObjectNote::Barrier { checked: helper.starts_with("CHECKED") }.into()
            }
            _ => {
                if let Some((constant, purpose)) = self.type_argument(at) {
                    self.note(constant, ObservedNote::TypeHandle { purpose });
                }
                CallNote::helper(&format!("CORINFO_HELP_{helper}")).into()
            }
        }
    }

    /// The constant that gives a helper its type, and what the type is for.
    pub fn type_argument(&self, call: usize) -> Option<(usize, &'static str)> {
        let purpose = match self.helper(call)? {
            it if it.starts_with("NEWARR_1") => "the array to allocate",
            it if it.starts_with("NEWSFAST") || it.starts_with("NEWFAST") => {
                "the object to allocate"
            }
            it if it.starts_with("CHKCAST") => "the type to cast to",
            it if it.starts_with("ISINSTANCEOF") && !it.contains('_') => "the type to test for",
            "BOX" => "the value to box",
            "UNBOX" => "the value to unbox",
            _ => return None,
        };
        let setter = self.setter(call, self.abi.arguments?[0])?;
        let is_constant =
            self.code[setter].is(&["mov", "movz"]) && self.code[setter].immediate().is_some();
        is_constant.then_some((setter, purpose))
    }

    /// The memory that a call takes its target from, and the instruction that reads it.
    fn target_cell(&self, at: usize) -> Option<(usize, &'a Memory)> {
        let it = &self.code[at];
        it.memory().map(|memory| (at, memory)).or_else(|| self.flow.load_of(at, it.register(0)?.id))
    }

    fn explain_dispatch(&mut self, at: usize) -> Option<Comment> {
        let (it, name) = (&self.code[at], self.flow.callee(at));
        let method = || Name::from(name.unwrap_or("a method"));
        let Some((read, cell, base)) =
            self.target_cell(at).and_then(|(read, cell)| Some((read, cell, cell.base?)))
        else {
            return match name? {
                _ if self.abi.isa == Isa::Arm64 && it.callee().is_none() => {
                    Some(CallNote::CodeFor { method: method() }.into())
                }
                _ => (it.is_call() && it.text.starts_with('['))
                    .then(|| CallNote::Direct { method: method() }.into()),
            };
        };
        let is_instance = name.is_some_and(|it| it.ends_with(":this"));
        let receiver = self
            .abi
            .arguments
            .map(|it| self.flow.origin(at, it[0]))
            .filter(|&it| it != Origin::Unknown);
        let word = self.abi.isa.word();

        if self.is_through_dispatch_cell(at, read, cell) && (is_instance || name.is_none()) {
            let setter =
                self.setter(at, if self.abi.isa == Isa::Arm64 { Reg(11) } else { x64::R11 });
            setter
                .into_iter()
                .for_each(|it| self.note(it, CallNote::InterfaceCell { method: method() }));
            return Some(CallNote::Interface { method: method() }.into());
        }
        let target = self
            .abi
            .arguments
            .and_then(|it| self.flow.load_of(at, it[0]))
            .filter(|(_, it)| it.displacement == word);
        let is_same_object = |&(load, from): &(usize, &Memory)| {
            from.base.is_some_and(|it| {
                self.flow.origin(load, it) == self.flow.origin(read, base)
                    && self.flow.origin(load, it) != Origin::Unknown
            })
        };
        let is_invoke =
            name.map_or(target.as_ref().is_some_and(is_same_object), |it| it.contains(":Invoke("));
        if cell.displacement == 3 * word
            && is_invoke
            && self.flow.load_of(read, base).is_none_or(|(at, _)| !self.is_chunk_load(at))
        {
            target.into_iter().for_each(|(load, _)| self.note(load, CallNote::DelegateTarget));
            if read != at {
                self.note(read, CallNote::DelegateMethod);
            }
            return Some(CallNote::Delegate { method: name.unwrap_or("Invoke").into() }.into());
        }
        if let Some((chunk_load, chunk)) =
            self.flow.load_of(read, base).filter(|&(at, _)| self.is_chunk_load(at))
            && let Some((table_load, table)) = self.flow.load_of(chunk_load, chunk.base?)
            && (0..8 * word).contains(&cell.displacement)
            && (is_instance
                || name.is_none() && receiver == Some(self.flow.origin(table_load, table.base?)))
        {
            // A checked runtime's MethodTable is longer, and only a checked JIT numbers its labels.
            let is_release = self.method.groups[it.group].label.starts_with("G_M000_") && word == 8;
            let slot = is_release
                .then(|| (chunk.displacement - FIRST_CHUNK + cell.displacement / 8) as u32);
            self.note(table_load, CallNote::LoadMethodTable);
            self.note(
                chunk_load,
                slot.map_or(Comment::from(ObservedNote::LoadChunk), |slot| {
                    CallNote::LoadChunk { slot }.into()
                }),
            );
            if let Some(slot) = slot.filter(|_| read != at) {
                self.note(read, CallNote::LoadSlot { method: method(), slot });
            }
            return Some(CallNote::Virtual { method: method(), slot }.into());
        }
        let is_constant = self
            .flow
            .maker(read, base)
            .is_some_and(|(_, it)| it.is(&["mov", "movz"]) && it.immediate().is_some());
        name.filter(|_| is_constant && cell.displacement == 0)?;
        if read == at {
            return Some(CallNote::Direct { method: method() }.into());
        }
        self.note(read, CallNote::LoadCell { method: method() });
        Some(CallNote::CodeFor { method: method() }.into())
    }

    /// Precompiled code makes every call through this register, so there it proves nothing.
    fn is_through_dispatch_cell(&self, call: usize, read: usize, cell: &Memory) -> bool {
        let register = match self.abi.isa {
            Isa::X64 => x64::R11,
            Isa::Arm64 => Reg(11),
            Isa::X86 => return false,
        };
        let origin = self.flow.origin(call, register);
        let is_cell = cell.base.is_some_and(|it| {
            it == register && read == call
                || origin != Origin::Unknown && self.flow.origin(read, it) == origin
        });
        is_cell
            && cell.displacement == 0
            && !self.method.header_says("ReadyToRun")
            && !self.flow.load_of(call, register).is_some_and(|(at, _)| self.is_chunk_load(at))
    }

    /// A load from well inside what the first word of an object points at.
    fn is_chunk_load(&self, at: usize) -> bool {
        let lowest = if self.abi.isa == Isa::X86 { 0x28 } else { FIRST_CHUNK };
        let Some(chunk) = self.code[at]
            .memory()
            .filter(|it| it.displacement >= lowest && !self.code[at].text.contains("gword"))
        else {
            return false;
        };
        let table = chunk.base.and_then(|it| self.flow.load_of(at, it));
        table.is_some_and(|(_, it)| {
            it.displacement == 0 && it.base.is_some_and(|it| !self.abi.is_frame_register(it))
        })
    }
}
