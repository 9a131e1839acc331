//! The commands that `driver.il` obeys, and its answers. Strings are as .NET's BinaryWriter has them.

use std::io::Read;

use rustc_hash::FxHashMap;

use super::cursor::Cursor;
use crate::metadata::Token;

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
        token: Token,
        of_type: &'a [String],
        of_method: &'a [String],
    },
    AddressOfLiteral(Token),
    AddressOfType(&'a str),
    /// Answers with the size of `Vector<T>`, and has the path of the core library as its data.
    Describe,
    /// Begins to note where code is put. Only for a known release, like the next.
    WatchCode,
    /// Has as its data the [`debug_info`] of all code since the last time.
    ReadDebugInfo {
        patchpoint_count_offset: u32,
    },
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
            Command::Compile { token, of_type, of_method } => {
                self.with_number(5, token.0);
                for names in [of_type, of_method] {
                    self.bytes.extend((names.len() as u32).to_le_bytes());
                    names.iter().for_each(|name| self.string(name));
                }
            }
            Command::AddressOfLiteral(token) => self.with_number(6, token.0),
            Command::AddressOfType(name) => {
                self.bytes.push(7);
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

pub(super) struct Answer {
    /// Or the message of the exception that the command met.
    pub value: Result<u64, String>,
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
            return Some(Answer { value: Err(words.join(" ")), time, data: Vec::new() });
        }
        Some(Answer { value: Ok(value), time, data })
    }
}

/// The runtime's debug info for the code at each address.
pub(super) fn debug_info(data: &[u8]) -> FxHashMap<u64, Vec<u8>> {
    let mut cursor = Cursor::new(data);
    std::iter::from_fn(|| Some((cursor.u64()?, cursor.sized()?.to_vec()))).collect()
}
