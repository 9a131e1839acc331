//! The commands that `driver.il` obeys, and its answers. Strings are as .NET's BinaryWriter has them.

use std::io::Read;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::dotnet::Release;
use crate::metadata::Token;
use crate::ryujit::events::Cursor;

pub(super) enum Command<'a> {
    /// Ends the process, which flushes the listing and the trace. It has no answer.
    Finish,
    SetInput(&'a [u8]),
    AddReference(&'a [u8]),
    /// Loads the references and the input into a new context. The input is the subject.
    LoadAfresh,
    /// Makes the running core library the subject.
    UseCore,
    /// Answers with the method's handle.
    Compile {
        /// `None` for the subject. Another is looked for in the latest context.
        assembly: Option<&'a str>,
        token: Token,
        of_type: &'a [String],
        of_method: &'a [String],
    },
    /// Answers with zero, or fails, if there is none. Types are looked up in the latest context.
    AddressOf(&'a Address),
    /// Answers with the size of `Vector<T>`, and has the path of the core library as its data.
    Describe,
    /// Begins to note where code is put. Only for a known release, like the next.
    WatchCode,
    /// Has as its data the [`debug_info`] of all code since the last time.
    ReadDebugInfo {
        patchpoint_count_offset: u32,
    },
}

/// Something that code may hold the address of. Types are named as `Type.GetType` wants them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Address {
    Literal(Vec<u16>),
    MethodTable(String),
    TypeObject(String),
    /// This and the next are read from the runtime's own structures.
    InitFlag(String),
    Static {
        class: String,
        name: Arc<str>,
    },
}

impl Address {
    /// .NET 8 keeps statics in another way, and a release that is not known may too.
    pub fn can_be_read_on(&self, release: Option<Release>) -> bool {
        let is_private = matches!(self, Address::InitFlag(_) | Address::Static { .. });
        !is_private || release >= Some(Release::Net9)
    }
}

/// Commands, ready to send.
#[derive(Clone, Default)]
pub(super) struct Script {
    pub bytes: Vec<u8>,
    pub count: usize,
}

impl Script {
    /// Returns the index of its answer.
    pub fn add(&mut self, command: Command) -> usize {
        match command {
            Command::Finish => self.bytes.push(0),
            Command::SetInput(image) => self.with_image(1, image),
            Command::AddReference(image) => self.with_image(2, image),
            Command::LoadAfresh => self.bytes.push(3),
            Command::UseCore => self.bytes.push(4),
            Command::Compile { assembly, token, of_type, of_method } => {
                self.with_number(5, token.0);
                self.string(assembly.unwrap_or_default());
                for names in [of_type, of_method] {
                    self.bytes.extend((names.len() as u32).to_le_bytes());
                    names.iter().for_each(|name| self.string(name));
                }
            }
            Command::AddressOf(Address::Literal(units)) => {
                self.with_number(6, units.len() as u32);
                self.bytes.extend(units.iter().flat_map(|it| it.to_le_bytes()));
            }
            Command::AddressOf(Address::MethodTable(ty)) => self.with_string(7, ty),
            Command::AddressOf(Address::TypeObject(ty)) => self.with_string(11, ty),
            Command::AddressOf(Address::InitFlag(class)) => self.with_string(12, class),
            Command::AddressOf(Address::Static { class, name }) => {
                self.with_string(13, class);
                self.string(name);
            }
            Command::Describe => self.bytes.push(8),
            Command::WatchCode => self.bytes.push(9),
            Command::ReadDebugInfo { patchpoint_count_offset } => {
                self.with_number(10, patchpoint_count_offset)
            }
        }
        self.count += 1;
        self.count - 1
    }

    fn with_number(&mut self, code: u8, number: u32) {
        self.bytes.push(code);
        self.bytes.extend(number.to_le_bytes());
    }

    fn with_string(&mut self, code: u8, text: &str) {
        self.bytes.push(code);
        self.string(text);
    }

    fn with_image(&mut self, code: u8, image: &[u8]) {
        self.with_number(code, image.len() as u32);
        self.bytes.extend(image);
    }

    fn string(&mut self, text: &str) {
        let mut length = text.len();
        while length >= 0x80 {
            self.bytes.push(length as u8 | 0x80);
            length >>= 7;
        }
        self.bytes.push(length as u8);
        self.bytes.extend(text.as_bytes());
    }
}

/// What a command of the driver threw.
#[derive(Clone, Debug)]
pub(super) struct Exception {
    pub message: String,
}

pub(super) struct Answer {
    pub value: Result<u64, Exception>,
    /// When it was done, by the clock of the event trace.
    pub time: u64,
    pub data: Vec<u8>,
}

impl Answer {
    /// `None` at the end of the driver's output, or at something else that was printed there.
    pub fn read(output: &mut impl Read) -> Option<Answer> {
        let mut take = |count: u32| {
            let mut bytes = Vec::new();
            output.take(count.into()).read_to_end(&mut bytes).ok()?;
            Some(bytes).filter(|it| it.len() == count as usize)
        };
        let has_failed = match take(1)?[0] {
            0 => false,
            1 => true,
            _ => return None,
        };
        let head = take(20)?;
        let mut head = Cursor::new(&head);
        let value = head.u64()?;
        let time = head.u64()?;
        let data = take(head.u32()?)?;
        if has_failed {
            let message = String::from_utf8_lossy(&data);
            let words: Vec<_> = message.split_whitespace().collect();
            let exception = Exception { message: words.join(" ") };
            return Some(Answer { value: Err(exception), time, data: Vec::new() });
        }
        Some(Answer { value: Ok(value), time, data })
    }
}

/// The runtime's debug info for the code at each address.
pub(super) fn debug_info(data: &[u8]) -> FxHashMap<u64, Vec<u8>> {
    let mut cursor = Cursor::new(data);
    std::iter::from_fn(|| Some((cursor.u64()?, cursor.sized()?.to_vec()))).collect()
}
