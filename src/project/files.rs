//! Reading the user's files, within limits.

use std::borrow::Cow;
use std::env;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Decoder, Encoding, UTF_8};

use crate::diagnostic::{Diagnostic, Location, Severity};
use crate::dotnet::Installation;

/// The largest file of any kind that is read.
const MAX_FILE_SIZE: u64 = 512 << 20;
/// What a file is if [`is_binary`].
pub(crate) const NOT_TEXT: &str =
    "a binary file, or text that is neither UTF-8 nor UTF-16 with a byte-order mark";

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

/// UTF-8, or UTF-16 after a byte-order mark. What is neither becomes U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> String {
    decode_saved(Path::new(""), bytes).0
}

/// The same for a file that a person saved, with a warning at the first bytes that are not text.
pub(crate) fn decode_saved(file: &Path, bytes: &[u8]) -> (String, Option<Diagnostic>) {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    let first = is_malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
    let warning = first.map(|at| {
        let start = text[..at].rfind(['\n', '\r']).map_or(0, |it| it + 1);
        let line = text[..start].replace("\r\n", "\n").matches(['\n', '\r']).count() as u32 + 1;
        let column = text[start..at].chars().count() as u32 + 1;
        let message = format!("the file is not {} here; save it as UTF-8", encoding.name());
        Diagnostic {
            location: Some(Location { file: file.to_owned(), line, column }),
            excerpt: text[start..].split(['\n', '\r']).next().map(str::to_owned),
            ..Diagnostic::new(Severity::Warning, message)
        }
    });
    (text.into_owned(), warning)
}

/// As [`str::lines`], but a lone CR ends one too, as it does for the compilers.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// Reads a file that is of no use unless all of it is text.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    let (text, warning) = decode_saved(path, &read(path)?);
    if is_binary(&text) {
        return Err(io::Error::other(format!("it is {NOT_TEXT}")));
    }
    match warning {
        Some(Diagnostic { location: Some(at), message, .. }) => {
            Err(io::Error::other(format!("line {}: {message}", at.line)))
        }
        _ => Ok(text),
    }
}

/// A stray zero or two is damaged text, and is reported at its place.
pub(crate) fn is_binary(text: &str) -> bool {
    text.chars().take(1024).filter(|&character| character == '\0').count() > 2
}

/// For a stream that starts with these bytes, if it is UTF-16.
pub(crate) fn utf16_decoder(start: &[u8]) -> Option<Decoder> {
    let (encoding, _) = Encoding::for_bom(start)?;
    (encoding != UTF_8).then(|| encoding.new_decoder())
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|it| found.eq_ignore_ascii_case(it)))
}

/// An absolute path with no link or `..` among its folders. The file itself need not exist.
pub(super) fn resolved(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    match absolute.parent().zip(absolute.file_name()) {
        // There the canonical form has a prefix that MSBuild does not take.
        _ if cfg!(windows) => Ok(absolute),
        Some((folder, name)) if !absolute.is_dir() => Ok(folder.canonicalize()?.join(name)),
        _ => absolute.canonicalize(),
    }
}

/// A path from the current folder, if it is beneath that.
pub(super) fn shown(path: &Path) -> PathBuf {
    let relative = env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    relative.filter(|it| !it.as_os_str().is_empty()).unwrap_or(path).to_owned()
}
