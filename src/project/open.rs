//! From an input of any kind to an image: the part of a project that threads can share.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use super::assemblies::Assemblies;
use super::host::AssemblerHost;
use super::listings::Listings;
use super::symbols::Symbols;
use super::{Core, Input, LoadFailure, LoadOptions, TierChoice, csharp, files};
use crate::diagnostic::Diagnostic;
use crate::ilasm::{self, SourceMap};
use crate::metadata::{Image, ImageBuilder, MetadataError};

/// How ELF and Mach-O files begin.
const NATIVE_SIGNATURES: [&[u8]; 3] = [b"\x7FELF", b"\xCF\xFA\xED\xFE", b"\xCA\xFE\xBA\xBE"];

pub(crate) struct Opened {
    pub(super) name: PathBuf,
    pub(super) image: Arc<Image>,
    pub(super) kind: InputKind,
    pub(super) assemblies: Arc<Assemblies>,
    pub(super) core: Option<Core>,
    /// The input and its includes.
    pub(super) files: Vec<PathBuf>,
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

impl Opened {
    pub fn open(input: &Input, options: &LoadOptions) -> Result<Arc<Opened>, LoadFailure> {
        let mut files = Vec::new();
        let folder = match input {
            Input::File(path) => {
                files.push(path.clone());
                path.parent()
            }
            Input::Text { .. } => None,
        };
        let opened =
            Assemblies::new(&options.references, folder).map_err(refusal).and_then(|assemblies| {
                let assemblies = Arc::new(assemblies);
                if options.core == Some(Core::Installed) && assemblies.framework().is_none() {
                    let missing =
                        Diagnostic::error("no installed .NET was found for --core installed");
                    return Err(vec![missing.with_note(
                        "put `dotnet` on PATH, set DOTNET_ROOT, or use --core builtin",
                    )]);
                }
                let (bytes, kind) = read(input, options, &assemblies, &mut files)?;
                let name = input.name().to_owned();
                let needs_tiers = options.tier.is_some_and(|it| !it.admits(None));
                if needs_tiers && !matches!(kind, InputKind::Listings(_)) {
                    let error = format!(
                        "{}: only listings have tiers for --tier to choose from",
                        name.display()
                    );
                    let advice = "for code like Tier-0's, use --opt min";
                    return Err(vec![Diagnostic::error(error).with_note(advice)]);
                }
                let image = Image::parse(bytes)
                    .map_err(|error| refusal(format!("{}: {error}", name.display())))?;
                Ok(Opened {
                    name,
                    image: Arc::new(image),
                    kind,
                    assemblies,
                    core: options.core,
                    files: files.clone(),
                })
            });
        opened.map(Arc::new).map_err(|diagnostics| {
            files.extend(options.references.iter().filter(|path| !path.is_dir()).cloned());
            LoadFailure { diagnostics, files }
        })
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

fn refusal(reason: impl ToString) -> Faults {
    vec![Diagnostic::error(reason.to_string())]
}

fn read(
    input: &Input,
    options: &LoadOptions,
    assemblies: &Arc<Assemblies>,
    files: &mut Vec<PathBuf>,
) -> Result<Contents, Faults> {
    let mut assemble = |text: &str| {
        let host = AssemblerHost::new(assemblies);
        let assembled = ilasm::assemble(input.name(), text, &host);
        files.extend(assembled.includes);
        assembled.outcome.map(|(bytes, map)| (bytes.into(), InputKind::Il(map)))
    };
    let path = match input {
        Input::Text { text, .. } => {
            return as_listings(input, text, options).unwrap_or_else(|| assemble(text));
        }
        Input::File(path) => path,
    };
    let refuse =
        |reason: &dyn ToString| refusal(format!("{}: {}", path.display(), reason.to_string()));
    let bytes = files::map_or(path, files::read).map_err(|error| refuse(&error))?;
    let has_extension = |wanted| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    if NATIVE_SIGNATURES.iter().any(|signature| bytes.starts_with(signature)) {
        let launched = path.with_extension("dll");
        let note = launched
            .is_file()
            .then(|| format!("if it only starts a .NET program, open {}", launched.display()));
        let native = Diagnostic::error(format!("{}: {}", path.display(), MetadataError::Native));
        return Err(vec![Diagnostic {
            notes: note.filter(|_| launched != *path).into_iter().collect(),
            ..native
        }]);
    }
    if bytes.starts_with(b"MZ") || has_extension("dll") || has_extension("exe") {
        return Ok((bytes, InputKind::Assembly(Symbols::new(path))));
    }
    let text = files::decode(&bytes);
    // A stray zero or two is damaged text, and is reported at its place.
    if text.chars().take(1024).filter(|&character| character == '\0').count() > 2 {
        return Err(refuse(&"a binary file: it is not IL text, C# or a .NET assembly"));
    }
    if let Some(listings) = as_listings(input, &text, options) {
        return listings;
    }
    if has_extension("cs") {
        let (bytes, warnings) = csharp::compile(path, &text, &options.references)?;
        return Ok((
            bytes.into(),
            InputKind::CSharp { symbols: Symbols::new(path), text, warnings },
        ));
    }
    assemble(&text)
}

/// `None` if the text is no listings. They define nothing, so their image is empty.
fn as_listings(
    input: &Input,
    text: &str,
    options: &LoadOptions,
) -> Option<Result<Contents, Faults>> {
    let name = input.name();
    let listings = Listings::recognise(name, text, options.tier.unwrap_or(TierChoice::All));
    Some(match listings.transpose()? {
        Ok(listings) => {
            Ok((ImageBuilder::new("listings").finish().into(), InputKind::Listings(listings)))
        }
        Err(error) => Err(refusal(format!("{}: {error}", name.display()))),
    })
}
