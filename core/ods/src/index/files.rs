//! Finding and scanning the `.td` files of a folder, and those that they include.
//!
//! One file may be reached by several paths, so files are told apart by their canonical paths. To resolve a path takes a
//! system call for each of its parts. So that is done for the folders that are given, for links, and for files outside
//! the folder; the other canonical paths are joined from those.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use isogloss_tablegen::limits::FILE_BYTES;
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{Outline, Words};

pub(super) struct File {
    /// As it was found, which is how errors show it.
    pub(super) path: PathBuf,
    /// Whether it lies in the folder. The others are scanned only for the classes and dialects that they declare.
    pub(super) is_offered: bool,
    /// Positions in the list of files.
    pub(super) includes: Vec<usize>,
    pub(super) outline: Outline,
}

/// A file or folder.
struct Entry {
    path: PathBuf,
    canonical: PathBuf,
}

/// The `.td` files in `folder` and below, in the order of their paths.
fn list_folder(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut found = Vec::new();
    // Links may lead in a circle.
    let mut seen = FxHashSet::default();
    let mut pending = vec![Entry { path: folder.to_owned(), canonical: folder.canonicalize()? }];
    while let Some(folder) = pending.pop() {
        if !seen.insert(folder.canonical.clone().into_os_string()) {
            continue;
        }
        for entry in fs::read_dir(&folder.path)? {
            let entry = entry?;
            let (name, mut kind) = (entry.file_name(), entry.file_type()?);
            let is_tablegen = Path::new(&name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("td"));
            if kind.is_file() && !is_tablegen {
                continue;
            }
            let mut canonical = folder.canonical.join(&name);
            if kind.is_symlink() {
                // A link to nothing offers nothing.
                let Ok(target) = canonical.canonicalize() else { continue };
                kind = target.metadata()?.file_type();
                canonical = target;
            }
            let entry = Entry { path: entry.path(), canonical };
            if kind.is_dir() {
                pending.push(entry);
            } else if kind.is_file() && is_tablegen {
                found.push(entry);
            }
        }
    }
    found.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(found)
}

#[derive(Default)]
struct Files {
    list: Vec<File>,
    /// By canonical path.
    positions: FxHashMap<OsString, usize>,
}

impl Files {
    fn add(&mut self, Entry { path, canonical }: Entry, is_offered: bool) -> usize {
        *self.positions.entry(canonical.into_os_string()).or_insert_with(|| {
            self.list.push(File { path, is_offered, includes: Vec::new(), outline: Outline::default() });
            self.list.len() - 1
        })
    }

    /// The position of the file at `path`, if there is one. It is added if it is new.
    fn find(&mut self, path: PathBuf) -> Option<usize> {
        if let Some(&position) = self.positions.get(path.as_os_str()) {
            return Some(position);
        }
        let canonical = path.is_file().then(|| path.canonicalize())?.ok()?;
        Some(self.add(Entry { path, canonical }, false))
    }
}

/// Scans the files of `folder`, and those that they include from `include_dirs` or from beside themselves.
pub(super) fn read_files(folder: &Path, include_dirs: &[PathBuf], words: &mut Words) -> io::Result<Vec<File>> {
    let mut files = Files::default();
    for entry in list_folder(folder)? {
        files.add(entry, true);
    }
    let include_dirs: Vec<PathBuf> = include_dirs.iter().filter_map(|dir| dir.canonicalize().ok()).collect();
    let mut in_include_dirs: FxHashMap<String, Option<usize>> = FxHashMap::default();
    // One buffer serves all files, since fresh memory costs as much as reading into it.
    let mut text = Vec::new();
    let mut position = 0;
    while position < files.list.len() {
        let path = files.list[position].path.clone();
        text.clear();
        // A file past the limit is refused when it is evaluated.
        fs::File::open(&path)
            .and_then(|file| file.take(FILE_BYTES as u64).read_to_end(&mut text))
            .map_err(|why| io::Error::new(why.kind(), format!("{path:?}: {why}")))?;
        let mut outline = Outline::of(&text, words);
        for name in std::mem::take(&mut outline.includes) {
            let search = || include_dirs.iter().find_map(|dir| files.find(dir.join(&name)));
            let found = *in_include_dirs.entry(name.clone()).or_insert_with(search);
            // One that cannot be found is reported if the file is evaluated.
            let found = found.or_else(|| files.find(path.with_file_name(&name)));
            files.list[position].includes.extend(found);
        }
        files.list[position].outline = outline;
        position += 1;
    }
    Ok(files.list)
}
