//! The commands that `driver.il` obeys, and its answers. Strings are as .NET's BinaryWriter has them.

use super::trace::Cursor;
use crate::metadata::Token;

pub(super) enum Command<'a> {
    /// Ends the process, which flushes the listing and the trace.
    Finish,
    ForgetImages,
    AddImage(&'a [u8]),
    /// Loads the images into a new context. The last is the subject of what follows.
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
}

/// Commands, ready to send.
#[derive(Default)]
pub(super) struct Script {
    pub bytes: Vec<u8>,
    pub count: usize,
}

impl Script {
    /// Returns the index of its answer.
    pub fn add(&mut self, command: Command) -> usize {
        match command {
            Command::Finish => self.bytes.push(0),
            Command::ForgetImages => self.bytes.push(1),
            Command::AddImage(image) => {
                self.with_number(2, image.len() as u32);
                self.bytes.extend(image);
            }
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
        }
        self.count += 1;
        self.count - 1
    }

    fn with_number(&mut self, code: u8, number: u32) {
        self.bytes.push(code);
        self.bytes.extend(number.to_le_bytes());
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

/// Each command's value, or the exception that it met.
pub(super) fn answers(output: &[u8]) -> Vec<Result<u64, String>> {
    let mut cursor = Cursor::new(output);
    let next = || {
        let (value, length) = (cursor.u64()?, cursor.varint()?);
        let fault = String::from_utf8_lossy(cursor.take(length as usize)?);
        Some(if fault.is_empty() {
            Ok(value)
        } else {
            Err(fault.split_whitespace().collect::<Vec<_>>().join(" "))
        })
    };
    std::iter::from_fn(next).collect()
}
