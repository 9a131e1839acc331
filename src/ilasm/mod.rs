//! The IL assembler: text to an ECMA-335 image in memory, with a source map on the side.
//!
//! `preprocess` turns files into tokens, `parse` turns those into the `ast`, and `emit` binds its
//! names and writes the image. A fault inside a method's body costs that method; any other costs
//! the file, though parsing goes on so that all are reported. Knows nothing of layout or compilers.

mod ast;
mod emit;
mod lexer;
mod parse;
mod preprocess;
mod source;
mod source_map;
#[cfg(test)]
pub(crate) mod tests;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use source_map::{MethodSource, SourceMap};

use crate::diagnostic::Diagnostic;

/// The most text that one input may have, includes and all.
pub(crate) const MAX_TEXT_SIZE: usize = 64 << 20;

/// What the assembler needs from the world.
pub(crate) trait Host {
    fn read_include(&self, path: &Path) -> io::Result<String>;

    /// Looks up a type that the text does not define. `path` is the outermost type with its
    /// namespace, then each nested name. It is asked only if the text leaves out the assembly, or
    /// says neither `class` nor `valuetype` where that matters.
    fn find_type(&self, assembly: Option<&str>, path: &[&str]) -> Option<ExternalType>;

    /// Whether such a type has methods of this name and count of parameters, and none is static.
    fn is_instance_method(&self, path: &[&str], name: &str, parameters: usize) -> bool;
}

#[derive(Clone)]
pub(crate) struct ExternalType {
    /// `None` for the core library.
    pub assembly: Option<String>,
    pub is_value_type: bool,
}

pub(crate) struct Assembled {
    /// The image's bytes and its map, or every diagnostic if a fault lies outside a method's body.
    pub outcome: Result<(Vec<u8>, SourceMap), Vec<Diagnostic>>,
    /// Every include that was read or looked for.
    pub includes: Vec<PathBuf>,
}

/// `path` names the text in diagnostics, anchors its includes and gives the default assembly name.
pub(crate) fn assemble(path: &Path, text: &str, host: &dyn Host) -> Assembled {
    if text.len() > MAX_TEXT_SIZE {
        let (path, limit) = (path.display(), MAX_TEXT_SIZE >> 20);
        let refusal = Diagnostic::error(format!("{path}: the limit for IL text is {limit} MB"));
        return Assembled { outcome: Err(vec![refusal]), includes: Vec::new() };
    }
    let mut input = preprocess::preprocess(path, text, host);
    let includes = std::mem::take(&mut input.includes);
    if let Some(fault) = input.fault.take() {
        return Assembled { outcome: Err(vec![input.sources.diagnostic(fault)]), includes };
    }
    let parsed = parse::parse(&input);
    let default_name = path.file_stem().unwrap_or_default().to_string_lossy();
    let emitted = emit::emit(parsed.module, &default_name, host);

    let faults = parsed.faults.into_iter().chain(emitted.faults);
    let warnings: Vec<_> = faults.map(|fault| input.sources.diagnostic(fault)).collect();
    let methods = emitted.methods.into_iter().map(|(source, faults)| MethodSource {
        diagnostics: faults.into_iter().map(|fault| input.sources.diagnostic(fault)).collect(),
        ..source
    });
    let map = SourceMap {
        methods: methods.collect(),
        warnings,
        parses: parsed.is_whole,
        comments: input.comments.into_iter().map(|comment| comment.text).collect(),
        sources: input.sources,
    };
    let outcome = match map.warnings.iter().any(Diagnostic::is_error) {
        true => Err(map.diagnostics()),
        false => Ok((emitted.image, map)),
    };
    Assembled { outcome, includes }
}
