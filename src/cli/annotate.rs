//! `annotate`: a filter that explains listings of the real RyuJIT as they arrive.

use std::fs::File;
use std::io::{self, BufWriter, Read, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clap::Args;
use encoding_rs::Decoder;

use super::arguments::{COMMENT_LEVELS, FORMATS, TierArgument, one_of};
use super::{Failure, Reporter};
use crate::diagnostic::{Diagnostic, Severity};
use crate::explain::{self, Depth};
use crate::listing::CommentLevel;
use crate::project::{TierChoice, files, guarded};
use crate::ryujit::{Doubt, Found, Piece, Recording, Scanner, Splitter};
use crate::view::{Format, Output, Section, Transcript};

const CHUNK_SIZE: usize = 1 << 16;
/// After so long without input, what can be shown is shown.
const PAUSE: Duration = Duration::from_millis(500);

#[derive(Args)]
pub(super) struct AnnotateArguments {
    /// Text that holds listings, such as DOTNET_JitDisasm prints [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    listing: PathBuf,
    /// The same lines with comments, or only the methods: as JSON, as one page, or for an issue
    #[arg(long, default_value = "text", value_parser = one_of(FORMATS))]
    format: Format,
    /// No comments, their labels, or their explanations too [default: short for text and Markdown, else full]
    #[arg(long, value_name = "LEVEL", value_parser = one_of(COMMENT_LEVELS))]
    comments: Option<CommentLevel>,
    #[command(flatten)]
    versions: TierArgument,
}

pub(super) fn run(arguments: &AnnotateArguments, reporter: &mut Reporter) -> Result<(), Failure> {
    let is_stdin = arguments.listing == Path::new("-");
    let name = if is_stdin { Path::new("stdin") } else { &arguments.listing };
    let unreadable = |error: io::Error| Failure::new(format!("{}: {error}", name.display()));
    // A file's output must not depend on how fast the disk is.
    let may_pause = is_stdin || !name.is_file();
    let chunks = if is_stdin {
        chunks_of(io::stdin())
    } else {
        chunks_of(File::open(name).map_err(unreadable)?)
    };
    let mut filter = Filter::new(arguments, name, reporter);
    let mut is_first = true;
    loop {
        match chunks.recv_timeout(PAUSE) {
            Ok(chunk) => {
                let chunk = chunk.map_err(unreadable)?;
                if std::mem::take(&mut is_first) && Recording::starts(&chunk) {
                    let advice = "it is a recording, not text; `jitview dump` prints its listings";
                    return Err(unreadable(io::Error::other(advice)));
                }
                filter.feed(&chunk)?
            }
            Err(RecvTimeoutError::Timeout) if may_pause => filter.pause()?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(filter.finish()?),
        }
        filter.out.flush()?;
    }
}

/// Reads on a thread of its own, since no portable read has a time limit. UTF-16, which
/// PowerShell's `>` writes, becomes UTF-8. All else stays the bytes that it is.
fn chunks_of(mut source: impl Read + Send + 'static) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::sync_channel(2);
    thread::spawn(move || {
        let mut decoder = None;
        let mut buffer = vec![0; CHUNK_SIZE];
        loop {
            let chunk = match source.read(&mut buffer) {
                Ok(0) => return,
                Ok(length) => &buffer[..length],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => {
                    sender.send(Err(error)).ok();
                    return;
                }
            };
            let chunk = match decoder.get_or_insert_with(|| files::utf16_decoder(chunk)) {
                Some(decoder) => decoded(decoder, chunk),
                None => chunk.to_vec(),
            };
            if sender.send(Ok(chunk)).is_err() {
                return;
            }
        }
    });
    receiver
}

fn decoded(decoder: &mut Decoder, chunk: &[u8]) -> Vec<u8> {
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or(0));
    _ = decoder.decode_to_string(chunk, &mut text, false);
    text.into_bytes()
}

struct Filter<'a> {
    name: &'a Path,
    level: CommentLevel,
    tier: TierChoice,
    reporter: &'a mut Reporter,
    out: BufWriter<StdoutLock<'static>>,
    splitter: Splitter,
    scanner: Scanner,
    /// For text. Every other format goes to `output`.
    transcript: Option<Transcript>,
    output: Output,
    /// Which version of a method is its last shows only when the input ends.
    deferred: Vec<Found>,
    latest_doubt: Option<Doubt>,
    found: usize,
    shown: usize,
}

impl<'a> Filter<'a> {
    fn new(arguments: &AnnotateArguments, name: &'a Path, reporter: &'a mut Reporter) -> Self {
        let is_text = arguments.format == Format::Text;
        let is_brief = is_text || arguments.format == Format::Markdown;
        let usual_level = if is_brief { CommentLevel::Short } else { CommentLevel::Full };
        let level = arguments.comments.unwrap_or(usual_level);
        Filter {
            name,
            level,
            tier: arguments.versions.tier.unwrap_or(TierChoice::All),
            reporter,
            out: BufWriter::new(io::stdout().lock()),
            splitter: Splitter::default(),
            scanner: Scanner::default(),
            transcript: is_text.then(|| Transcript::new(level)),
            output: Output {
                format: arguments.format,
                title: name.file_name().unwrap_or_default().display().to_string(),
                sections: Section::DEFAULT.to_vec(),
                comments: level,
                written: 0,
            },
            deferred: Vec::new(),
            latest_doubt: None,
            found: 0,
            shown: 0,
        }
    }

    fn feed(&mut self, mut chunk: &[u8]) -> io::Result<()> {
        while let Some(piece) = self.splitter.next(&mut chunk) {
            self.read(piece)?;
        }
        Ok(())
    }

    fn read(&mut self, piece: Piece) -> io::Result<()> {
        let is_listing = self.scanner.read(&piece);
        if let Some(transcript) = &mut self.transcript {
            transcript.hold(piece, is_listing);
        }
        self.scanner.make_room();
        self.show_what_has_ended()
    }

    fn pause(&mut self) -> io::Result<()> {
        if self.splitter.unfinished().ends_with(b"\r") {
            self.end_line()?;
        }
        self.scanner.pause();
        self.show_what_has_ended()?;
        match &mut self.transcript {
            Some(transcript) => transcript.hurry(self.splitter.unfinished(), &mut self.out),
            None => Ok(()),
        }
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.splitter.finish().map_or(Ok(()), |piece| self.read(piece))
    }

    fn show_what_has_ended(&mut self) -> io::Result<()> {
        for found in self.scanner.take() {
            self.found += 1;
            if std::mem::replace(&mut self.latest_doubt, found.doubt) != found.doubt {
                self.reporter.report(found.warning(self.name));
            }
            if self.tier == TierChoice::Last {
                self.deferred.retain(|it| it.listing.name != found.listing.name);
                self.deferred.push(found);
            } else if self.tier.admits(found.listing.tier.as_ref()) {
                self.show(found)?;
            }
        }
        match self.transcript.as_mut().filter(|_| self.deferred.is_empty()) {
            Some(transcript) => {
                transcript.release(self.scanner.first_pending_line(), &mut self.out)
            }
            None => Ok(()),
        }
    }

    fn show(&mut self, mut found: Found) -> io::Result<()> {
        let is_wanted = self.transcript.is_none() || self.level != CommentLevel::Off;
        let depth =
            if self.output.format == Format::Html { Depth::Registers } else { Depth::Comments };
        // A bug in explaining one method must not break the program's pipe.
        if is_wanted
            && found.doubt.is_none()
            && let Err(reason) = guarded(|| explain::explain(&mut found.listing, None, depth))
        {
            let name = &found.listing.name;
            self.reporter.report([Diagnostic::error(format!("{name}: {reason}"))]);
        }
        self.shown += 1;
        if let Some(transcript) = &mut self.transcript {
            transcript.comment(&found);
            return Ok(());
        }
        self.output.write(found.listing, &mut self.out)
    }

    fn finish(mut self) -> io::Result<()> {
        self.end_line()?;
        self.scanner.finish();
        self.show_what_has_ended()?;
        for found in std::mem::take(&mut self.deferred) {
            self.show(found)?;
        }
        if let Some(transcript) = &mut self.transcript {
            transcript.release(None, &mut self.out)?;
        } else {
            self.output.close(&mut self.out)?;
        }
        self.out.flush()?;

        let name = self.name.display();
        let warning = |what| Diagnostic::new(Severity::Warning, format!("{name}: {what}"));
        if self.found == 0 {
            let advice = "run the program with DOTNET_JitDisasm set to a method's name";
            self.reporter.report([warning("found no RyuJIT listing").with_note(advice)]);
        } else if self.shown == 0 {
            self.reporter.report([warning("no listing is of the tier that --tier asks for")]);
        }
        Ok(())
    }
}
