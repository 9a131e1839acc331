//! Reading the user's files, within limits.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::dotnet::Installation;

/// The largest file of any kind that is read.
const MAX_FILE_SIZE: u64 = 512 << 20;

/// Reads a file that the user named, which may be a pipe.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_all(file, size)
}

/// The bytes of an assembly of the installed framework, or else what `read` gives.
pub(super) fn map_or(
    path: &Path,
    read: fn(&Path) -> io::Result<Vec<u8>>,
) -> io::Result<Cow<'static, [u8]>> {
    let dotnet = path.extension().filter(|&it| it == "dll").and_then(|_| Installation::find());
    match dotnet.and_then(|dotnet| dotnet.framework_file(path)) {
        Some(mapped) => Ok(mapped.into()),
        None => read(path).map(Cow::Owned),
    }
}

/// Reads a file that another file named. A pipe or a device there could block for ever.
pub(super) fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)?.is_file() {
        true => read(path),
        false => Err(io::Error::other("not a regular file")),
    }
}

pub(crate) fn read_all(source: impl Read, expected_size: u64) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::other(format!("the limit for a file is {} MB", MAX_FILE_SIZE >> 20));
    if expected_size > MAX_FILE_SIZE {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected_size as usize + 1);
    source.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_SIZE { Err(too_large()) } else { Ok(bytes) }
}

/// UTF-8 or UTF-16.
pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding(bytes).decode(bytes).0.into_owned()
}

/// For a stream that starts with these bytes, if it is UTF-16.
pub(crate) fn utf16_decoder(start: &[u8]) -> Option<Decoder> {
    Some(encoding(start)).filter(|&it| it != UTF_8).map(Encoding::new_decoder)
}

/// Source text begins with ASCII, so without a byte-order mark a zero tells.
fn encoding(start: &[u8]) -> &'static Encoding {
    match start {
        [0xFE, 0xFF, ..] | [0, ..] => UTF_16BE,
        [0xFF, 0xFE, ..] | [_, 0, ..] => UTF_16LE,
        _ => UTF_8,
    }
}
