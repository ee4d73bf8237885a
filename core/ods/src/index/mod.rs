//! Finding the files of a folder that define each dialect, without evaluating them.
//!
//! Evaluating all `.td` files of MLIR takes seconds, and a cache could go stale. But a scan of their tokens takes a few
//! milliseconds, and shows enough: which files include which, and which classes each class and def derives from. An op,
//! type or attribute is a def that passes the def of its dialect to a superclass, or derives from a class that does. So
//! the dialects are propagated along the edges of inheritance, by name and across all files. Two files may use one name
//! for different things, which can only add files, and the records of the evaluated files have the last word.
//!
//! The files that define a part of a dialect often include each other, and some cannot be evaluated alone. So a few
//! *roots* are chosen that include them all, greedily as for a set cover. That is done only for a dialect that is needed.

mod files;
mod outline;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use self::files::{File, read_files};
use self::outline::{Word, Words};

/// What a scan of a folder finds.
pub(crate) struct Index {
    words: Words,
    files: Vec<File>,
    /// For each file, the files that include it directly.
    includers: Vec<Vec<usize>>,
    /// For each class, those that derive from it directly.
    subclasses: FxHashMap<Word, Vec<Word>>,
}

/// A def that derives from the class `Dialect`.
#[derive(Clone, Copy)]
pub(crate) struct DialectDef {
    name: Word,
    file: usize,
}

impl Index {
    /// Scans the `.td` files in `folder` and below. Included files are looked for in `include_dirs`.
    pub(crate) fn scan(folder: &Path, include_dirs: &[PathBuf]) -> io::Result<(Self, Vec<DialectDef>)> {
        let mut words = Words::default();
        let dialect_class = words.intern(b"Dialect");
        let files = read_files(folder, include_dirs, &mut words)?;
        let mut includers = vec![Vec::new(); files.len()];
        let mut subclasses: FxHashMap<Word, Vec<Word>> = FxHashMap::default();
        for (position, file) in files.iter().enumerate() {
            for &included in &file.includes {
                includers[included].push(position);
            }
            for reference in file.outline.class_references.iter().filter(|reference| reference.is_parent) {
                subclasses.entry(reference.to).or_default().extend(reference.from);
            }
        }
        let index = Self { words, files, includers, subclasses };
        let dialects = index.dialects(dialect_class);
        Ok((index, dialects))
    }

    /// The dialects of which the folder holds the def or some other part.
    fn dialects(&self, dialect_class: Word) -> Vec<DialectDef> {
        let classes = self.with_descendants(vec![dialect_class]);
        let mut dialects = Vec::new();
        for (position, file) in self.files.iter().enumerate() {
            for reference in &file.outline.def_references {
                if let Some(name) = reference.from.filter(|_| reference.is_parent && classes.contains(&reference.to)) {
                    dialects.push(DialectDef { name, file: position });
                }
            }
        }
        dialects.retain(|&dialect| self.files[dialect.file].is_offered || !self.roots(dialect).is_empty());
        dialects
    }

    /// The namespace of `dialect`, unless that is computed.
    pub(crate) fn namespace(&self, dialect: DialectDef) -> Option<&str> {
        self.files[dialect.file].outline.name_fields.get(&dialect.name).map(String::as_str)
    }

    pub(crate) fn def_name(&self, dialect: DialectDef) -> String {
        self.words.text(dialect.name)
    }

    /// `pending` and all classes that derive from any of them.
    fn with_descendants(&self, mut pending: Vec<Word>) -> FxHashSet<Word> {
        let mut found = FxHashSet::default();
        while let Some(class) = pending.pop() {
            if found.insert(class) {
                pending.extend(self.subclasses.get(&class).into_iter().flatten());
            }
        }
        found
    }

    /// The files to evaluate for `dialect`. Each includes its def, and together they include all its parts.
    pub(crate) fn roots(&self, dialect: DialectDef) -> Vec<PathBuf> {
        let includers = reachable([dialect.file], |file| &self.includers[file]);
        // Any other file that seems to have a part must mean another def of the same name.
        let related = reachable(includers.iter().copied(), |file| &self.files[file].includes);

        let mut names = vec![dialect.name];
        for &file in &related {
            let references = self.files[file].outline.class_references.iter();
            names.extend(references.filter(|it| it.to == dialect.name).filter_map(|it| it.from));
        }
        let names = self.with_descendants(names);
        let is_part = |&file: &usize| {
            let File { is_offered, outline, .. } = &self.files[file];
            *is_offered && (file == dialect.file || outline.def_references.iter().any(|it| names.contains(&it.to)))
        };
        let mut parts: BTreeSet<usize> = related.into_iter().filter(is_part).collect();

        // A root is a part itself, or declares nothing and only gathers parts. Any other file has a job of its own.
        let mut candidates = Vec::new();
        for position in includers {
            let file = &self.files[position];
            if file.is_offered && (parts.contains(&position) || !file.outline.has_declarations) {
                let included = reachable([position], |file| &self.files[file].includes);
                candidates.push(Candidate { path: &file.path, included });
            }
        }
        let mut roots = Vec::new();
        loop {
            let gain = |candidate: &Candidate<'_>| parts.intersection(&candidate.included).count();
            let best = candidates.iter().min_by_key(|candidate| (Reverse(gain(candidate)), candidate.included.len()));
            let Some(best) = best.filter(|best| gain(best) > 0) else { return roots };
            parts.retain(|part| !best.included.contains(part));
            roots.push(best.path.to_owned());
        }
    }
}

/// A file that may be a root.
struct Candidate<'i> {
    path: &'i Path,
    /// Itself, and all files that it includes, directly or not.
    included: BTreeSet<usize>,
}

/// The files `starts`, and all that steps to the files `next` lead to from them.
fn reachable<'i>(starts: impl IntoIterator<Item = usize>, next: impl Fn(usize) -> &'i [usize]) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut pending: Vec<usize> = starts.into_iter().collect();
    while let Some(file) = pending.pop() {
        if found.insert(file) {
            pending.extend(next(file));
        }
    }
    found
}
