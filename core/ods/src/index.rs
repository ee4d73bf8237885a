//! Finding the files of a folder that define each dialect, without evaluating them.
//!
//! Evaluating all `.td` files of MLIR takes seconds, and a cache could go stale. But a scan of their tokens takes a few
//! milliseconds, and shows enough: which files include which, and which classes each class and def derives from. An op,
//! type or attribute is a def that passes the def of its dialect to a superclass, or derives from a class that does. So
//! the dialects are propagated along the edges of inheritance, by name and across all files. Two files may use one name
//! for different things, which can only add files, and the records of the evaluated files have the last word.
//!
//! The files that define a part of a dialect often include each other, and some cannot be evaluated alone. So a few
//! *roots* are chosen that include them all, greedily as for a set cover.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

/// The head of a `class`, `multiclass`, `def` or `defm`.
#[derive(Default)]
struct Declaration {
    name: String,
    is_class: bool,
    parents: Vec<String>,
    /// The names that it passes to its parents, or that are the defaults of its own template arguments.
    passed: Vec<String>,
    /// The string that its body gives to the field `name`.
    name_field: Option<String>,
}

struct File {
    path: PathBuf,
    /// Whether it lies in the folder. The others are scanned only for the classes and dialects that they declare.
    is_offered: bool,
    /// Positions in the list of files.
    includes: Vec<usize>,
    declarations: Vec<Declaration>,
}

/// What a scan of a folder finds.
#[derive(Default)]
pub(crate) struct Index {
    /// For each dialect, the files to evaluate.
    pub(crate) dialects: BTreeMap<String, Vec<PathBuf>>,
    /// The same for dialects whose names are computed, by the names of their defs.
    pub(crate) unnamed: BTreeMap<String, Vec<PathBuf>>,
}

/// Scans the `.td` files in `folder` and below. Included files are looked for in `include_dirs`.
pub(crate) fn scan(folder: &Path, include_dirs: &[PathBuf]) -> io::Result<Index> {
    let files = read_files(folder, include_dirs)?;
    let mut children: FxHashMap<&str, Vec<&Declaration>> = FxHashMap::default();
    for class in files.iter().flat_map(|file| &file.declarations).filter(|it| it.is_class) {
        for name in class.parents.iter().chain(&class.passed) {
            children.entry(name).or_default().push(class);
        }
    }
    let dialect_classes = descendants("Dialect", &children, false);
    let closures: Vec<BTreeSet<usize>> = (0..files.len()).map(|root| included_files(&files, root)).collect();

    // The defs by the names that they derive from or pass on, each with its file.
    let mut users: FxHashMap<&str, BTreeSet<usize>> = FxHashMap::default();
    for (position, file) in files.iter().enumerate().filter(|(_, file)| file.is_offered) {
        for def in file.declarations.iter().filter(|it| !it.is_class) {
            for name in def.parents.iter().chain(&def.passed) {
                users.entry(name).or_default().insert(position);
            }
        }
    }

    let mut index = Index::default();
    for (position, file) in files.iter().enumerate() {
        let is_dialect =
            |it: &&Declaration| !it.is_class && it.parents.iter().any(|it| dialect_classes.contains(it.as_str()));
        for dialect in file.declarations.iter().filter(is_dialect) {
            let names = descendants(&dialect.name, &children, true);
            let mut parts: BTreeSet<usize> =
                names.iter().filter_map(|name| users.get(name)).flatten().copied().collect();
            // A file that no root with the dialect includes must mean another def of the same name.
            parts.retain(|part| closures.iter().any(|closure| closure.contains(part) && closure.contains(&position)));
            parts.extend(file.is_offered.then_some(position));
            let roots = choose_roots(&files, &closures, parts, position);
            let list = match &dialect.name_field {
                _ if roots.is_empty() => continue,
                Some(name) => index.dialects.entry(name.clone()).or_default(),
                None => index.unnamed.entry(dialect.name.clone()).or_default(),
            };
            list.extend(roots);
        }
    }
    Ok(index)
}

/// `root` and the names of all classes that derive from it. If `is_def`, those that pass it to a parent count too.
fn descendants<'f>(
    root: &'f str,
    children: &FxHashMap<&str, Vec<&'f Declaration>>,
    is_def: bool,
) -> FxHashSet<&'f str> {
    let mut found = FxHashSet::from_iter([root]);
    let mut pending = vec![root];
    while let Some(name) = pending.pop() {
        for class in children.get(name).into_iter().flatten() {
            let counts = (is_def && name == root) || class.parents.iter().any(|parent| parent == name);
            if counts && found.insert(&class.name) {
                pending.push(&class.name);
            }
        }
    }
    found
}

/// `root` and all files that it includes, directly or not.
fn included_files(files: &[File], root: usize) -> BTreeSet<usize> {
    let mut found = BTreeSet::from([root]);
    let mut pending = vec![root];
    while let Some(file) = pending.pop() {
        pending.extend(files[file].includes.iter().filter(|&&included| found.insert(included)));
    }
    found
}

/// Files that together include all `parts`, and that each include the file `dialect`.
fn choose_roots(
    files: &[File],
    closures: &[BTreeSet<usize>],
    mut parts: BTreeSet<usize>,
    dialect: usize,
) -> Vec<PathBuf> {
    // A root is a part itself, or declares nothing and only gathers parts. Any other file has a job of its own.
    let is_candidate = |&file: &usize| {
        files[file].is_offered
            && closures[file].contains(&dialect)
            && (parts.contains(&file) || files[file].declarations.is_empty())
    };
    let candidates: Vec<usize> = (0..files.len()).filter(is_candidate).collect();
    let mut roots = Vec::new();
    loop {
        let gain = |file: usize| parts.iter().filter(|part| closures[file].contains(part)).count();
        let best = candidates.iter().copied().min_by_key(|&file| (std::cmp::Reverse(gain(file)), closures[file].len()));
        let Some(best) = best.filter(|&file| gain(file) > 0) else { return roots };
        parts.retain(|part| !closures[best].contains(part));
        roots.push(files[best].path.clone());
    }
}

/// The `.td` files in `folder` and below, in the order of their paths.
fn list_folder(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    // Links may lead in a circle.
    let mut seen = FxHashSet::default();
    let mut pending = vec![folder.to_owned()];
    while let Some(folder) = pending.pop() {
        if !seen.insert(folder.canonicalize()?) {
            continue;
        }
        for entry in std::fs::read_dir(&folder)? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            if kind.is_dir() || (kind.is_symlink() && path.is_dir()) {
                pending.push(path);
            } else if path.extension().is_some_and(|extension| extension == "td") && path.is_file() {
                paths.push(path);
            }
        }
    }
    paths.sort();
    Ok(paths)
}

/// Scans the files of `folder`, and those that they include.
fn read_files(folder: &Path, include_dirs: &[PathBuf]) -> io::Result<Vec<File>> {
    let mut files = Vec::new();
    let mut positions: FxHashMap<PathBuf, usize> = FxHashMap::default();
    let mut add = |files: &mut Vec<File>, path: PathBuf, is_offered| {
        let key = path.canonicalize().ok().filter(|key| key.is_file())?;
        Some(*positions.entry(key).or_insert_with(|| {
            files.push(File { path, is_offered, includes: Vec::new(), declarations: Vec::new() });
            files.len() - 1
        }))
    };
    for path in list_folder(folder)? {
        add(&mut files, path, true);
    }
    let mut in_include_dirs: FxHashMap<String, Option<usize>> = FxHashMap::default();
    let mut position = 0;
    while position < files.len() {
        let path = files[position].path.clone();
        let (includes, declarations) = scan_text(&std::fs::read(&path)?);
        files[position].declarations = declarations;
        for name in includes {
            let search = || include_dirs.iter().find_map(|dir| add(&mut files, dir.join(&name), false));
            let found = *in_include_dirs.entry(name.clone()).or_insert_with(search);
            // One that cannot be found is reported if the file is evaluated.
            let found = found.or_else(|| add(&mut files, path.with_file_name(&name), false));
            files[position].includes.extend(found);
        }
        position += 1;
    }
    Ok(files)
}

/// The tokens of TableGen, as far as the scan needs them: words, strings with their quotes, and single characters.
/// Comments and blocks of code are skipped.
struct Tokens<'t>(&'t [u8]);

impl<'t> Iterator for Tokens<'t> {
    type Item = &'t [u8];

    fn next(&mut self) -> Option<&'t [u8]> {
        loop {
            let text = self.0.trim_ascii_start();
            let past = |end: &[u8]| memchr::memmem::find(&text[2..], end).map_or(text.len(), |at| 2 + at + end.len());
            let (length, is_token) = match text {
                [] => return None,
                [b'/', b'/', ..] => (memchr::memchr(b'\n', text).unwrap_or(text.len()), false),
                [b'/', b'*', ..] => (past(b"*/"), false),
                [b'[', b'{', ..] => (past(b"}]"), false),
                [b'"', ..] => {
                    let mut end = 1;
                    while end < text.len() && !matches!(text[end], b'"' | b'\n') {
                        end += if text[end] == b'\\' { 2 } else { 1 };
                    }
                    (text.len().min(end + 1), true)
                }
                _ => (text.iter().position(|&byte| !is_in_word(byte)).unwrap_or(text.len()).max(1), true),
            };
            self.0 = &text[length..];
            if is_token {
                return Some(&text[..length]);
            }
        }
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn owned(token: &[u8]) -> String {
    String::from_utf8_lossy(token).trim_matches('"').to_owned()
}

/// The names of the files that `text` includes, and its declarations.
fn scan_text(text: &[u8]) -> (Vec<String>, Vec<Declaration>) {
    let mut includes = Vec::new();
    let mut declarations: Vec<Declaration> = Vec::new();
    // The position of the multiclass that is open, with the number of braces around it.
    let mut multiclass: Option<(usize, usize)> = None;
    let mut depth = 0usize;
    let mut tokens = Tokens(text);
    while let Some(token) = tokens.next() {
        match token {
            b"include" => includes.extend(tokens.next().map(owned)),
            b"class" | b"multiclass" | b"def" | b"defm" => {
                let (declaration, has_body) = scan_head(&mut tokens, token.ends_with(b"class"));
                if token == b"multiclass" {
                    multiclass = Some((declarations.len(), depth));
                }
                depth += usize::from(has_body);
                match multiclass {
                    // What a multiclass defines is defined where a `defm` uses it.
                    Some((position, _)) if position < declarations.len() => {
                        declarations[position].parents.extend(declaration.parents);
                        declarations[position].passed.extend(declaration.passed);
                    }
                    _ => declarations.push(declaration),
                }
            }
            b"name" => {
                let mut ahead = Tokens(tokens.0);
                if let (Some(b"="), Some(value @ [b'"', ..]), Some(b";")) = (ahead.next(), ahead.next(), ahead.next())
                    && let Some(last) = declarations.last_mut()
                {
                    last.name_field.get_or_insert_with(|| owned(value));
                }
            }
            b"{" => depth += 1,
            b"}" => {
                depth = depth.saturating_sub(1);
                multiclass.take_if(|(_, outer)| *outer == depth);
            }
            _ => {}
        }
    }
    (includes, declarations)
}

/// Scans from the name of a declaration to its `{` or `;`, and returns whether it was a `{`.
fn scan_head(tokens: &mut Tokens<'_>, is_class: bool) -> (Declaration, bool) {
    let mut declaration = Declaration { is_class, ..Declaration::default() };
    let mut has_colon = false;
    let mut depth = 0usize;
    for token in tokens {
        match token {
            b"{" | b";" if depth == 0 => return (declaration, token == b"{"),
            b":" if depth == 0 => has_colon = true,
            b"<" | b"[" | b"(" => depth += 1,
            b">" | b"]" | b")" => depth = depth.saturating_sub(1),
            _ if !is_in_word(token[0]) => {}
            _ if depth == 1 => declaration.passed.push(owned(token)),
            _ if depth == 0 && has_colon => declaration.parents.push(owned(token)),
            _ if depth == 0 && declaration.name.is_empty() => declaration.name = owned(token),
            _ => {}
        }
    }
    (declaration, false)
}
