//! A recording as a file: a ZIP archive, whose first member says which version of the format it is.

use std::io::{self, Cursor, Read, Write};

use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::format::{Meaning, Process, Recording, Run, VERSION};

const HEAD: &str = "jitview-recording.json";
const RUN: &str = "run.json";
/// Where a ZIP archive has the name of its first member.
const FIRST_NAME_OFFSET: usize = 30;
/// The most that all the members may unpack to.
const MAX_CONTENT: u64 = 2 << 30;

/// It is the same in every version of the format.
#[derive(Serialize, Deserialize)]
struct Head {
    version: u32,
    writer: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadRecording {
    #[error("it is not a recording: `jitview record` makes those")]
    Foreign,
    #[error("the recording is cut short: its end is missing")]
    CutShort,
    #[error("the recording is damaged: {member}: {cause}")]
    Damaged { member: String, cause: String },
    #[error(
        "the recording is in version {version} of the format, from {writer}; this jitview reads up to version {VERSION}"
    )]
    Newer { version: u32, writer: String },
}

fn damaged(member: &str, cause: impl ToString) -> BadRecording {
    BadRecording::Damaged { member: member.into(), cause: cause.to_string() }
}

impl Recording {
    pub const EXTENSION: &str = "jitrec";

    pub fn starts(bytes: &[u8]) -> bool {
        bytes.starts_with(b"PK")
            && bytes.get(FIRST_NAME_OFFSET..).is_some_and(|it| it.starts_with(HEAD.as_bytes()))
    }

    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        self.to_bytes_as(VERSION)
    }

    pub(super) fn to_bytes_as(&self, version: u32) -> io::Result<Vec<u8>> {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        // The user waits for this, and higher levels save little.
        let packed =
            stored.compression_method(CompressionMethod::Deflated).compression_level(Some(1));
        let writer = concat!("jitview ", env!("CARGO_PKG_VERSION")).into();
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        archive.start_file(HEAD, stored)?;
        archive.write_all(&serde_json::to_vec(&Head { version, writer })?)?;
        archive.start_file(RUN, packed)?;
        archive.write_all(&serde_json::to_vec(&self.run)?)?;
        for (name, content) in &self.files {
            archive.start_file(name, packed)?;
            archive.write_all(content)?;
        }
        Ok(archive.finish()?.into_inner())
    }

    /// Every name and index in what it gives leads somewhere.
    pub fn from_bytes(bytes: &[u8]) -> Result<Recording, BadRecording> {
        if !Recording::starts(bytes) {
            let is_stump = bytes.len() < FIRST_NAME_OFFSET + HEAD.len()
                && bytes.iter().zip(b"PK").all(|(found, wanted)| found == wanted);
            return Err(if is_stump { BadRecording::CutShort } else { BadRecording::Foreign });
        }
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| {
            if has_end(bytes) { damaged("its directory", error) } else { BadRecording::CutShort }
        })?;
        let mut members = Members { archive, room: MAX_CONTENT };
        let Head { version, writer } = members.json(HEAD)?;
        if version > VERSION {
            return Err(BadRecording::Newer { version, writer });
        }
        let mut recording = Recording { run: members.json(RUN)?, ..Recording::default() };
        for process in &recording.run.processes {
            for name in process.file_names() {
                if !recording.files.contains_key(name) {
                    recording.files.insert(name.clone(), members.read(name)?);
                }
            }
            if !process.is_sound(recording.files[&process.listings].len()) {
                return Err(damaged(RUN, "an index is out of range or out of order"));
            }
        }
        Ok(recording)
    }
}

/// An archive without a comment ends with a record of 22 bytes.
fn has_end(bytes: &[u8]) -> bool {
    bytes.last_chunk::<22>().is_some_and(|end| end.starts_with(b"PK\x05\x06"))
}

struct Members<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    room: u64,
}

impl Members<'_> {
    fn read(&mut self, name: &str) -> Result<Vec<u8>, BadRecording> {
        let member = self.archive.by_name(name).map_err(|error| damaged(name, error))?;
        let mut content = Vec::new();
        member.take(self.room).read_to_end(&mut content).map_err(|error| damaged(name, error))?;
        self.room -= content.len() as u64;
        if self.room == 0 {
            return Err(damaged(name, format!("it unpacks to over {} GB", MAX_CONTENT >> 30)));
        }
        Ok(content)
    }

    fn json<T: for<'a> Deserialize<'a>>(&mut self, name: &str) -> Result<T, BadRecording> {
        serde_json::from_slice(&self.read(name)?).map_err(|error| damaged(name, error))
    }
}

impl Process {
    fn file_names(&self) -> impl Iterator<Item = &String> {
        let assemblies = self.assemblies.iter();
        let assemblies = assemblies.flat_map(|it| [&it.image].into_iter().chain(&it.symbols));
        assemblies.chain(self.sources.values()).chain([&self.listings])
    }

    fn is_sound(&self, text_length: usize) -> bool {
        let is_method = |index: u32| (index as usize) < self.methods.len();
        let has_sound_versions = self.versions.iter().all(|version| {
            let is_inlinee = |index: u32| (index as usize) < version.inlinees.len();
            let mut inlinees = version.inlinees.iter().zip(0..);
            version.method.is_none_or(is_method)
                && version.listing.is_none_or(|(start, end)| start <= end && end <= text_length)
                && inlinees.all(|(it, own)| is_method(it.method) && it.parent < Some(own))
                && version.inlined_code.iter().all(|it| it.1.is_none_or(is_inlinee))
                && version.inlined_code.is_sorted_by_key(|it| it.0)
                && version.statements.is_sorted_by_key(|it| it.0)
        });
        let has_sound_addresses = self.addresses.iter().all(|it| match it.meaning {
            Meaning::MethodDesc { method } | Meaning::EntryPoint { method } => is_method(method),
            _ => true,
        });
        let sites = self.methods.iter().flat_map(|it| &it.profile).flat_map(|it| &it.sites);
        let has_sound_sites = sites.flat_map(|it| &it.methods).all(|it| is_method(it.0));
        has_sound_versions && has_sound_addresses && has_sound_sites
    }
}

impl Run {
    /// `exited with 3`
    pub fn ending(&self) -> String {
        match (self.exit_code, self.signal) {
            (Some(code), _) => format!("exited with {code}"),
            (_, Some(signal)) => format!("was ended by signal {signal}"),
            _ => "was still running".into(),
        }
    }
}
