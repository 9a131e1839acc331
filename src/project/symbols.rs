//! What a compiled assembly's portable PDB says about its methods, with the source text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{Extent, files};
use crate::diagnostic::Location;
use crate::il::Annotations;
use crate::listing::SourceLine;
use crate::metadata::{Image, Pdb, SequencePoint, Table, Token};

/// How much of a source line is shown above its IL.
const MAX_LINE_LENGTH: usize = 200;

/// Everything here is read when first needed.
pub(super) struct Symbols {
    input: PathBuf,
    /// With its path, unless it is embedded.
    pdb: OnceLock<Option<(Pdb, Option<PathBuf>)>>,
    documents: Mutex<BTreeMap<Token, Arc<Document>>>,
    /// If the input carries its sources, those by the PDB's paths. No file is then read.
    held_sources: Option<Arc<HeldSources>>,
}

pub(super) type HeldSources = BTreeMap<String, Vec<u8>>;

pub(super) struct Document {
    pub path: PathBuf,
    /// Empty if the text that was compiled is not to be had.
    pub lines: Vec<String>,
}

/// A source file's statements, each with its method.
pub(super) type Statements = Vec<(SequencePoint, Token)>;

impl Symbols {
    pub fn new(input: &Path) -> Self {
        let (pdb, documents, held_sources) = Default::default();
        Self { input: input.to_owned(), pdb, documents, held_sources }
    }

    /// For an assembly that came inside another file.
    pub fn held(pdb: Option<Pdb>, sources: Arc<HeldSources>) -> Self {
        let pdb = OnceLock::from(pdb.map(|pdb| (pdb, None)));
        Self { pdb, held_sources: Some(sources), ..Self::new(Path::new("")) }
    }

    pub fn file(&self) -> Option<PathBuf> {
        self.pdb.get()?.as_ref()?.1.clone()
    }

    fn pdb(&self, image: &Image) -> Option<&Pdb> {
        let beside = || {
            let path = self.input.with_extension("pdb");
            Some((image.matching_pdb(files::read_regular(&path).ok()?)?, Some(path)))
        };
        let found =
            self.pdb.get_or_init(|| image.embedded_pdb().map(|pdb| (pdb, None)).or_else(beside));
        found.as_ref().map(|(pdb, _)| pdb)
    }

    fn document(&self, pdb: &Pdb, token: Token) -> Arc<Document> {
        let read = || {
            let recorded = pdb.document_path(token);
            let beside =
                self.input.with_file_name(recorded.rsplit(['/', '\\']).next().unwrap_or_default());
            // A file that was edited since the build would put the wrong lines above the IL.
            let unchanged = [beside, PathBuf::from(&recorded)].into_iter().find_map(|path| {
                let bytes = match &self.held_sources {
                    Some(sources) => sources.get(path.to_str()?).cloned(),
                    None => files::read_regular(&path).ok(),
                };
                Some((path, bytes.filter(|bytes| pdb.was_built_from(token, bytes))?))
            });
            let (path, bytes) = unchanged.unwrap_or_else(|| {
                (recorded.into(), pdb.embedded_source(token).unwrap_or_default())
            });
            Arc::new(Document {
                path,
                lines: files::lines(&files::decode(&bytes)).map(str::to_owned).collect(),
            })
        };
        self.documents
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(token)
            .or_insert_with(read)
            .clone()
    }

    pub fn annotations(&self, image: &Image, method: Token) -> Annotations {
        let mut annotations = Annotations::default();
        let Some(pdb) = self.pdb(image) else { return annotations };
        for (slot, name) in pdb.local_names(method) {
            let names = &mut annotations.local_names;
            names.resize(names.len().max(slot + 1), None);
            names[slot].get_or_insert_with(|| name.to_owned());
        }
        let mut points = pdb.sequence_points(method);
        annotations.source_lines =
            points.iter().map(|at| (at.offset, (at.line > 0).then_some(at.line))).collect();
        points.retain(|point| point.line > 0);
        points.dedup_by_key(|point| (point.document, point.line));
        annotations.headings =
            points.iter().map(|point| (point.offset, self.heading(pdb, point))).collect();
        annotations
    }

    pub fn source_lines(&self, image: &Image, method: Token) -> Vec<SourceLine> {
        let Some(pdb) = self.pdb(image) else { return Vec::new() };
        let line = |point: SequencePoint| {
            let file = || self.document(pdb, point.document).path.to_string_lossy().into();
            SourceLine {
                il_offset: point.offset,
                place: (point.line > 0).then(|| (file(), point.line)),
                last_line: point.last_line,
            }
        };
        pdb.sequence_points(method).into_iter().map(line).collect()
    }

    /// The files that a method's statements are in.
    pub fn documents_of(&self, image: &Image, method: Token) -> Vec<Arc<Document>> {
        let Some(pdb) = self.pdb(image) else { return Vec::new() };
        let points = pdb.sequence_points(method);
        let tokens: BTreeSet<_> =
            points.iter().filter(|it| it.line > 0).map(|it| it.document).collect();
        tokens.into_iter().map(|token| self.document(pdb, token)).collect()
    }

    fn heading(&self, pdb: &Pdb, point: &SequencePoint) -> String {
        let document = self.document(pdb, point.document);
        match document.lines.get(point.line as usize - 1) {
            Some(text) => format!("// {}: {:.MAX_LINE_LENGTH$}", point.line, text.trim()),
            None => {
                let path = document.path.to_string_lossy();
                format!("// {}:{}", path.rsplit(['/', '\\']).next().unwrap_or_default(), point.line)
            }
        }
    }

    /// The source files that have code. `None` if there is no PDB.
    pub fn source_files(&self, image: &Image) -> Option<Vec<(Arc<Document>, Statements)>> {
        let pdb = self.pdb(image)?;
        let mut files = BTreeMap::<Token, Statements>::new();
        for method in image.tokens(Table::MethodDef) {
            for point in pdb.sequence_points(method).into_iter().filter(|point| point.line > 0) {
                files.entry(point.document).or_default().push((point, method));
            }
        }
        Some(files.into_iter().map(|(token, it)| (self.document(pdb, token), it)).collect())
    }

    /// Where a method's statements are. It reads no source file.
    pub fn extent(&self, image: &Image, method: Token) -> Option<Extent> {
        let pdb = self.pdb(image)?;
        let mut points = pdb.sequence_points(method);
        let document = points.iter().rfind(|it| it.line > 0)?.document;
        points.retain(|it| it.line > 0 && it.document == document);
        let path = pdb.document_path(document);
        Some(Extent {
            file: path.rsplit(['/', '\\']).next()?.into(),
            first_line: points.iter().map(|it| it.line).min()?,
            last_line: points.iter().map(|it| it.last_line).max()?,
        })
    }

    /// The first line of the statement that holds an IL offset.
    pub fn text_at(&self, image: &Image, method: Token, offset: u32) -> Option<String> {
        let pdb = self.pdb(image)?;
        let points = pdb.sequence_points(method);
        let point = points.iter().rfind(|point| point.line > 0 && point.offset <= offset)?;
        self.document(pdb, point.document).lines.get(point.line as usize - 1).cloned()
    }

    /// The statement that holds an IL offset.
    pub fn location(&self, image: &Image, method: Token, offset: u32) -> Option<Location> {
        let pdb = self.pdb(image)?;
        let points = pdb.sequence_points(method);
        let point = points.iter().rfind(|point| point.line > 0 && point.offset <= offset)?;
        let file = self.document(pdb, point.document).path.clone();
        Some(Location { file, line: point.line, column: point.column })
    }
}
