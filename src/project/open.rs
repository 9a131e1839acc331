//! From an input of any kind to an image: the part of a project that threads can share.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::assemblies::Assemblies;
use super::build::{self, Entry};
use super::directives::Directives;
use super::files::{self, has_extension};
use super::host::AssemblerHost;
use super::listings::Listings;
use super::members::Companion;
use super::places::Place;
use super::recorded::Archive;
use super::symbols::Symbols;
use super::{Core, Input, LoadFailure, LoadOptions, Progress, TierChoice, csharp};
use crate::diagnostic::{Diagnostic, Severity};
use crate::ilasm::{self, SourceMap};
use crate::metadata::{Image, ImageBuilder, MetadataError};
use crate::ryujit::Recording;

/// How ELF and Mach-O files begin.
const NATIVE_SIGNATURES: [&[u8]; 3] = [b"\x7FELF", b"\xCF\xFA\xED\xFE", b"\xCA\xFE\xBA\xBE"];

pub(crate) struct Opened {
    pub(super) name: PathBuf,
    pub(super) image: Arc<Image>,
    pub(super) kind: InputKind,
    pub(super) assemblies: Arc<Assemblies>,
    pub(super) core: Option<Core>,
    /// The input and its includes, or what a build read.
    pub(super) files: Vec<PathBuf>,
    /// Where a build put the image, with all that it needs to run.
    pub(super) built: Option<PathBuf>,
    pub(super) companions: Vec<Companion>,
    /// The source file that was asked for, if its whole project was built.
    pub(super) focus: Option<Place>,
    /// For the program, if it is run for its code.
    pub(super) arguments: Vec<OsString>,
    /// Where the input may have been taken for other than it is. Every command tells of these.
    pub warnings: Vec<Diagnostic>,
}

pub(super) enum InputKind {
    Il(SourceMap),
    CSharp { symbols: Symbols, text: String, warnings: Vec<Diagnostic> },
    Assembly(Symbols),
    Listings(Listings),
}

type Faults = Vec<Diagnostic>;
/// An image, and what it was made from.
type Contents = (Cow<'static, [u8]>, InputKind);

/// An input on its way to being opened. What it gathers is wanted after a failure too.
struct Opening<'a> {
    input: &'a Input,
    options: &'a LoadOptions,
    files: Vec<PathBuf>,
    warnings: Vec<Diagnostic>,
}

impl Opened {
    pub fn open(
        input: &Input,
        options: &LoadOptions,
        progress: Progress,
    ) -> Result<Arc<Opened>, LoadFailure> {
        let mut opening = Opening { input, options, files: Vec::new(), warnings: Vec::new() };
        let outcome = opening.open(progress);
        let Opening { mut files, mut warnings, .. } = opening;
        files.extend(options.references.iter().filter(|path| !path.is_dir()).cloned());
        match outcome {
            Ok(opened) => Ok(Arc::new(Opened { files, warnings, ..opened })),
            Err(faults) => {
                warnings.extend(faults);
                Err(LoadFailure { diagnostics: warnings, files })
            }
        }
    }

    pub(super) fn new(
        name: &Path,
        image: Arc<Image>,
        kind: InputKind,
        assemblies: Arc<Assemblies>,
    ) -> Opened {
        Opened {
            name: name.to_owned(),
            image,
            kind,
            assemblies,
            core: None,
            files: Vec::new(),
            built: None,
            companions: Vec::new(),
            focus: None,
            arguments: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn is_built(&self) -> bool {
        self.built.is_some()
    }

    pub(super) fn source_map(&self) -> Option<&SourceMap> {
        if let InputKind::Il(map) = &self.kind { Some(map) } else { None }
    }

    pub(super) fn symbols(&self) -> Option<&Symbols> {
        match &self.kind {
            InputKind::Il(_) | InputKind::Listings(_) => None,
            InputKind::CSharp { symbols, .. } | InputKind::Assembly(symbols) => Some(symbols),
        }
    }
}

impl Opening<'_> {
    fn open(&mut self, progress: Progress) -> Result<Opened, Faults> {
        let (name, options) = (self.input.name(), self.options);
        let path = matches!(self.input, Input::File(_)).then_some(name);
        self.files.extend(path.map(Path::to_owned));
        let entry = path.map_or(Ok(None), |it| Entry::find(it, &options.build));
        let entry = entry.map_err(|fault| vec![fault])?;
        let assemblies = Assemblies::new(&options.references, path.filter(|_| entry.is_none()));
        let assemblies = assemblies.map_err(refusal)?;
        if options.core == Some(Core::Installed) && assemblies.framework().is_none() {
            let missing = Diagnostic::error("no installed .NET was found for --core installed");
            let advice = "put `dotnet` on PATH, set DOTNET_ROOT, or use --core builtin";
            return Err(vec![missing.with_note(advice)]);
        }
        let opened = match entry {
            Some(entry) => self.build(&entry, assemblies, progress)?,
            None => {
                if options.build.configuration.is_some() || options.build.framework.is_some() {
                    let message = format!(
                        "{}: -c and -f are only for a project, or with --build",
                        name.display()
                    );
                    self.warnings.push(Diagnostic::new(Severity::Warning, message));
                }
                let assemblies = Arc::new(assemblies);
                let (bytes, kind) = self.read(&assemblies)?;
                Opened::new(name, parse(name, bytes)?, kind, assemblies)
            }
        };
        let needs_tiers = options.tier.is_some_and(|it| !it.admits(None));
        if needs_tiers && !matches!(opened.kind, InputKind::Listings(_)) {
            let error =
                format!("{}: only listings have tiers for --tier to choose from", name.display());
            let advice = "for code like Tier-0's, use --opt min";
            return Err(vec![Diagnostic::error(error).with_note(advice)]);
        }
        Ok(Opened { core: options.core, arguments: options.arguments.clone(), ..opened })
    }

    fn build(
        &mut self,
        entry: &Entry,
        mut assemblies: Assemblies,
        progress: Progress,
    ) -> Result<Opened, Faults> {
        let built = build::build(entry, &self.options.build, progress).map_err(|failure| {
            self.files.extend(failure.files);
            failure.diagnostics
        })?;
        self.files.extend(built.watched);
        let start = built.assemblies[0].path.clone();
        assemblies.target(&built.assemblies[0].framework);
        let mut members = Vec::new();
        for it in built.assemblies {
            let image = parse(&it.path, it.bytes.into())?;
            assemblies.add_built(&it.path, image.clone());
            let symbols = Symbols::new(&it.path);
            members.push(Companion { image, symbols, is_listed: it.is_asked_for });
        }
        let Companion { image, symbols, .. } = members.remove(0);
        Ok(Opened {
            built: Some(start),
            companions: members,
            focus: entry.member.clone().map(|file| Place { file, line: None }),
            ..Opened::new(&entry.shown(), image, InputKind::Assembly(symbols), Arc::new(assemblies))
        })
    }

    fn read(&mut self, assemblies: &Arc<Assemblies>) -> Result<Contents, Faults> {
        let path = match self.input {
            Input::Text { text, .. } => return self.read_text(text, assemblies),
            Input::File(path) => path,
        };
        let bytes = files::map_or(path, files::read)
            .map_err(|error| refusal(format!("{}: {error}", path.display())))?;
        if Recording::starts(&bytes) || has_extension(path, &[Recording::EXTENSION]) {
            let archive = Archive::read(&bytes);
            let archive =
                archive.map_err(|error| refusal(format!("{}: {error}", path.display())))?;
            self.warnings.extend(archive.warnings(path));
            let tier = self.options.tier.unwrap_or(TierChoice::Last);
            return Ok(of_listings(Listings::recorded(archive, tier)));
        }
        if NATIVE_SIGNATURES.iter().any(|signature| bytes.starts_with(signature)) {
            return Err(native(path));
        }
        if bytes.starts_with(b"MZ") || has_extension(path, &["dll", "exe"]) {
            return Ok((bytes, InputKind::Assembly(Symbols::new(path))));
        }
        let (text, warning) = files::decode_saved(path, &bytes);
        self.warnings.extend(warning.filter(|_| !files::is_binary(&text)));
        self.read_text(&text, assemblies)
    }

    fn read_text(&mut self, text: &str, assemblies: &Arc<Assemblies>) -> Result<Contents, Faults> {
        let (name, options) = (self.input.name(), self.options);
        let refuse =
            |reason: &dyn ToString| refusal(format!("{}: {}", name.display(), reason.to_string()));
        if files::is_binary(text) {
            return Err(refuse(&files::NOT_TEXT));
        }
        let listings = Listings::recognise(name, text, options.tier.unwrap_or(TierChoice::All));
        if let Some(listings) = listings.map_err(|error| refuse(&error))? {
            return Ok(of_listings(listings));
        }
        if self.input.is_csharp() {
            let mut directives = Directives::read(name, text);
            self.warnings.append(&mut directives.warnings);
            let (bytes, warnings) = csharp::compile(name, text, &directives, &options.references)
                .map_err(|errors| with_advice_to_build(errors, name))?;
            let (symbols, text) =
                (Symbols::new(name), files::lines(text).collect::<Vec<_>>().join("\n"));
            return Ok((bytes.into(), InputKind::CSharp { symbols, text, warnings }));
        }
        let host = AssemblerHost::new(assemblies);
        let assembled = ilasm::assemble(name, text, &host);
        self.files.extend(assembled.includes);
        self.warnings.extend(host.warnings.take());
        assembled.outcome.map(|(bytes, map)| (bytes.into(), InputKind::Il(map)))
    }
}

/// They define nothing, so their image is empty.
fn of_listings(listings: Listings) -> Contents {
    (ImageBuilder::new("listings").finish().into(), InputKind::Listings(listings))
}

fn refusal(reason: impl ToString) -> Faults {
    vec![Diagnostic::error(reason.to_string())]
}

fn parse(path: &Path, bytes: Cow<'static, [u8]>) -> Result<Arc<Image>, Faults> {
    Image::parse(bytes).map(Arc::new).map_err(|error| match error {
        MetadataError::Native => native(path),
        _ => refusal(format!("{}: {error}", path.display())),
    })
}

/// An app host has its program's name, which may have dots in it, and on Windows `.exe`.
fn native(path: &Path) -> Faults {
    let mut error = Diagnostic::error(format!("{}: {}", path.display(), MetadataError::Native));
    let program = match has_extension(path, &["exe"]) {
        true => path.with_extension("dll"),
        false => path.with_added_extension("dll"),
    };
    if program.is_file() {
        error.notes.push(format!("if it only starts a .NET program, open {}", program.display()));
    }
    vec![error]
}

/// A file of a project seldom compiles alone.
fn with_advice_to_build(mut errors: Faults, source: &Path) -> Faults {
    let options = build::BuildOptions { takes_files: true, ..Default::default() };
    let project = Entry::find(source, &options).ok().flatten().filter(|it| it.member.is_some());
    let first = errors.iter_mut().find(|it| it.is_error() && it.location.is_some());
    if let Some((project, first)) = project.zip(first) {
        let project = project.shown();
        first
            .notes
            .push(format!("it was compiled alone; --build compiles it in {}", project.display()));
    }
    errors
}
