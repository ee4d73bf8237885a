//! The files that were read, and positions in them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::{Location, limits};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FileId(u32);

/// One reading of a file. A file that is included twice has two, each with its own chain of includes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct InclusionId(u32);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) inclusion: InclusionId,
    pub(crate) offset: u32,
}

pub(crate) struct SourceFile {
    pub(crate) path: PathBuf,
    pub(crate) bytes: Vec<u8>,
    line_starts: OnceLock<Vec<u32>>,
}

#[derive(Clone, Copy)]
struct Inclusion {
    file: FileId,
    from: Option<Position>,
}

#[derive(Clone, Default)]
pub(crate) struct Sources {
    files: Vec<Arc<SourceFile>>,
    by_path: FxHashMap<PathBuf, FileId>,
    by_canonical_path: FxHashMap<PathBuf, FileId>,
    inclusions: Vec<Inclusion>,
}

impl Sources {
    pub(crate) fn file(&self, id: FileId) -> &Arc<SourceFile> {
        &self.files[id.0 as usize]
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    pub(crate) fn path_at(&self, position: Position) -> &Path {
        &self.file(self.inclusions[position.inclusion.0 as usize].file).path
    }

    pub(crate) fn contains(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.by_canonical_path.contains_key(&path))
    }

    /// Reads a file from the disk, unless it has been read before.
    pub(crate) fn load(&mut self, path: &Path) -> io::Result<FileId> {
        if let Some(&id) = self.by_path.get(path) {
            return Ok(id);
        }
        // A pipe has no canonical path.
        let canonical = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let id = match self.by_canonical_path.get(&canonical) {
            Some(&id) => id,
            None => {
                let file = File::open(path)?;
                let expected = file.metadata()?.len().min(limits::FILE_BYTES as u64);
                let mut bytes = Vec::with_capacity(expected as usize + 1);
                file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
                self.add(path, bytes)?
            }
        };
        self.by_canonical_path.insert(canonical, id);
        self.by_path.insert(path.to_owned(), id);
        Ok(id)
    }

    pub(crate) fn add(&mut self, path: &Path, mut bytes: Vec<u8>) -> io::Result<FileId> {
        if bytes.len() > limits::FILE_BYTES {
            return Err(io::Error::other(format!("it is larger than the limit of {} bytes", limits::FILE_BYTES)));
        }
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Err(io::Error::other("it is encoded in UTF-16; save it as UTF-8"));
        }
        if bytes.starts_with(b"\xef\xbb\xbf") {
            bytes.drain(..3);
        }
        if memchr::memchr(b'\r', &bytes).is_some() {
            bytes = with_unix_line_ends(&bytes);
        }
        self.files.push(Arc::new(SourceFile { path: path.to_owned(), bytes, line_starts: OnceLock::new() }));
        Ok(FileId(self.files.len() as u32 - 1))
    }

    pub(crate) fn include(&mut self, file: FileId, from: Option<Position>) -> InclusionId {
        self.inclusions.push(Inclusion { file, from });
        InclusionId(self.inclusions.len() as u32 - 1)
    }

    pub(crate) fn location(&self, position: Position) -> Location {
        let inclusion = self.inclusions[position.inclusion.0 as usize];
        let file = self.file(inclusion.file);
        let line_starts = file.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', &file.bytes).map(|offset| offset as u32 + 1);
            std::iter::once(0).chain(after_newlines).collect()
        });
        let line = line_starts.partition_point(|&start| start <= position.offset);
        Location {
            file: file.path.clone(),
            line: line as u32,
            column: position.offset - line_starts[line - 1] + 1,
            included_from: inclusion.from.map(|from| Box::new(self.location(from))),
        }
    }
}

/// Turns CRLF and CR into LF, so that the text of a code block does not depend on how its file was saved.
fn with_unix_line_ends(bytes: &[u8]) -> Vec<u8> {
    let mut converted = Vec::with_capacity(bytes.len());
    for (index, &byte) in bytes.iter().enumerate() {
        match byte {
            b'\r' if bytes.get(index + 1) == Some(&b'\n') => {}
            b'\r' => converted.push(b'\n'),
            _ => converted.push(byte),
        }
    }
    converted
}
