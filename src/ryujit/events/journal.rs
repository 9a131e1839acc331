//! What the events of a whole run add up to, as they arrive: compilations, and the names, files
//! and profiles that go with them.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::cursor::Cursor;
use super::nettrace::{Event, Stream};
use super::profile::{self, Record};
use super::trace::{self, MODULE_LOADED, RUNTIME};
use crate::dotnet::Release;

/// Each provider's keywords: those of [`trace::CONFIGURATION`], types' names and loads, and profiles.
pub(crate) const PROVIDERS: [(&str, u64); 2] =
    [(RUNTIME, 0x1C0_010A_1018), (trace::PRIVATE, 0x4_0000)];
const RUNDOWN: &str = "Microsoft-Windows-DotNETRuntimeRundown";

const TYPE_LOADED: u32 = 74;
const PROFILE: u32 = 298;
const METHOD_AT_END: u32 = 144;

#[derive(Default)]
pub(crate) struct Journal {
    stream: Stream,
    pub compiler: trace::Reader,
    pub notes: Notes,
}

#[derive(Default)]
pub(crate) struct Notes {
    /// The runtime's handle for each module, with its file.
    pub modules: Vec<(u64, PathBuf)>,
    /// By MethodTable, as reflection prints them.
    type_names: FxHashMap<u64, String>,
    /// By MethodDesc. They come only at a normal exit, as does the precompiled code.
    pub profiles: FxHashMap<u64, Vec<Record>>,
    pub precompiled: Vec<Precompiled>,
}

pub(crate) struct Precompiled {
    pub method_id: u64,
    pub address: u64,
    pub size: u32,
    pub class: String,
    pub name: String,
}

impl Journal {
    pub fn new(release: Option<Release>) -> Journal {
        Journal { compiler: trace::Reader::new(release), ..Journal::default() }
    }

    /// Takes the next bytes of the trace.
    pub fn read(&mut self, bytes: &[u8]) {
        self.stream.read(bytes, |event| {
            self.compiler.event(&event);
            self.notes.event(&event);
        });
    }

    /// Whether the runtime has ended the trace, so that no event is missing.
    pub fn is_whole(&self) -> bool {
        self.stream.is_whole()
    }

    pub fn type_name(&self, id: u64) -> Option<&str> {
        let loaded = self.notes.type_names.get(&id).map(String::as_str);
        loaded.or_else(|| self.compiler.type_name(id))
    }
}

impl Notes {
    fn event(&mut self, event: &Event) -> Option<()> {
        let payload = &mut Cursor::new(event.payload);
        match (event.provider, event.number) {
            (RUNTIME, MODULE_LOADED) => {
                let id = payload.u64()?;
                let _assembly_and_flags = payload.take(16)?;
                self.modules.push((id, payload.string()?.into()));
            }
            (RUNTIME, TYPE_LOADED) => {
                let _load_instance_and_level = payload.take(8)?;
                let id = payload.u64().filter(|&it| it != 0)?;
                self.type_names.insert(id, with_square_brackets(&payload.string()?));
            }
            (RUNTIME, PROFILE) => {
                let _instance_flags_and_size = payload.take(10)?;
                let method_id = payload.u64()?;
                let _module_and_token = payload.take(12)?;
                payload.skip_strings(3)?;
                self.profiles.insert(method_id, profile::in_event(payload.rest())?);
            }
            (RUNDOWN, METHOD_AT_END) => self.method_at_end(payload)?,
            _ => {}
        }
        Some(())
    }

    fn method_at_end(&mut self, payload: &mut Cursor) -> Option<()> {
        const IS_JITTED: u32 = 8;
        let method_id = payload.u64()?;
        let _module = payload.u64()?;
        let address = payload.u64()?;
        let size = payload.u32()?;
        let _token = payload.u32()?;
        if payload.u32()? & IS_JITTED == 0 {
            let class = payload.string()?;
            let name = payload.string()?;
            self.precompiled.push(Precompiled { method_id, address, size, class, name });
        }
        Some(())
    }
}

/// This one event has ``List`1<System.Int32>``. A compiler's own names have such brackets too, but
/// at their start: `App+<Main>d__0`.
fn with_square_brackets(name: &str) -> String {
    let mut result = String::with_capacity(name.len());
    // For each open bracket, whether it is part of a name.
    let mut open = Vec::new();
    for character in name.chars() {
        result.push(match character {
            '<' => {
                let starts_name = result.is_empty() || result.ends_with(['+', '.', ',', '[']);
                let is_in_name = starts_name || open.last() == Some(&true) || !result.contains('`');
                open.push(is_in_name);
                if is_in_name { '<' } else { '[' }
            }
            '>' if open.pop() == Some(false) => ']',
            other => other,
        });
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_brackets_of_type_arguments_change() {
        for (given, wanted) in [
            ("System.Func`2<A[],B`1<C>>[]", "System.Func`2[A[],B`1[C]][]"),
            ("App+<>c__DisplayClass2_0", "App+<>c__DisplayClass2_0"),
            (
                "C`1+<I<T>-Run>d__2<<>f__Type0`1<App+<>c>>",
                "C`1+<I<T>-Run>d__2[<>f__Type0`1[App+<>c]]",
            ),
        ] {
            assert_eq!(with_square_brackets(given), wanted);
        }
    }
}
