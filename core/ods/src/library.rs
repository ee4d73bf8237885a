//! The dialects that some files and folders offer, and loading them into a context.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use isogloss_ir::Context;
use isogloss_tablegen::{Evaluator, Record, Records};

use crate::catalog::Catalog;
use crate::index::{DialectDef, Index};
use crate::records::dialect_of;
use crate::{Hooks, dialect, mentions, port};

/// Why a dialect cannot be loaded. It prints as a diagnostic does, with its place and the chain of includes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError(String);

impl LoadError {
    fn new(message: impl fmt::Display) -> Self {
        Self(format!("error: {message}"))
    }

    /// An error at the definition of `record`.
    pub(crate) fn at(record: Record<'_>, message: impl fmt::Display) -> Self {
        let location = record.location();
        let mut text = format!("{location}: error: {message}");
        for include in location.includes() {
            text.push_str(&format!("\n{include}: note: included from here"));
        }
        Self(text)
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LoadError {}

/// A dialect that the scan of a folder has found.
#[derive(Clone)]
struct Found {
    index: Arc<Index>,
    def: DialectDef,
}

/// Where the records of one dialect are.
#[derive(Clone, Default)]
struct Sources {
    /// The files that were added by name and that define or include the dialect.
    evaluated: Vec<Arc<Records>>,
    /// Its defs in folders, whose files are evaluated when the dialect is needed.
    found: Vec<Found>,
    /// Whether a file that was added by name is about this dialect, and does not only include it.
    is_requested: bool,
}

/// The dialects that some `.td` files and folders offer.
///
/// A host that lives long, such as an editor's server, keeps one library and one context, and calls
/// [`load_for`](Self::load_for) whenever its text changes. A dialect that the context has already is never loaded again,
/// so a bundled dialect wins over its `.td` files.
///
/// ```no_run
/// use isogloss_ir::{Context, Ir};
/// use isogloss_ods::Library;
///
/// let mut library = Library::new(["/usr/include"]);
/// library.add("/usr/include/mlir")?;
///
/// let text = "%0 = shape.const_size 4";
/// let mut context = Context::with_linked_dialects()?;
/// library.load_for(&mut context, text.as_bytes())?;
/// let ir = Ir::parse(&context, text)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Library {
    hooks: Hooks,
    include_dirs: Vec<PathBuf>,
    dialects: BTreeMap<String, Sources>,
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library").field("dialects", &self.dialects.keys()).finish_non_exhaustive()
    }
}

impl Library {
    /// A library that offers nothing yet, has the [linked hooks](Hooks::linked), and looks for included files in these
    /// folders.
    pub fn new(include_dirs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let include_dirs = include_dirs.into_iter().map(|dir| dir.as_ref().to_owned()).collect();
        Self { hooks: Hooks::linked(), include_dirs, dialects: BTreeMap::new() }
    }

    /// Its hooks, to which more can be added. They apply to the dialects that are loaded afterwards.
    pub fn hooks(&mut self) -> &mut Hooks {
        &mut self.hooks
    }

    /// Offers the dialects of a `.td` file, or of all such files in a folder and below.
    ///
    /// A file is evaluated at once. A folder is only scanned; it and its parent are then searched for included files too.
    pub fn add(&mut self, path: impl AsRef<Path>) -> Result<(), LoadError> {
        let path = path.as_ref();
        if path.is_dir() { self.add_folder(path) } else { self.add_file(path) }
    }

    fn add_file(&mut self, path: &Path) -> Result<(), LoadError> {
        let records = Arc::new(self.evaluate(path)?);
        let names: Vec<&str> = records.defs_of("Dialect").filter_map(|dialect| dialect.string("name")).collect();
        if names.is_empty() {
            return Err(LoadError::new(format_args!("{path:?} defines no dialect")));
        }
        // Files include the types of other dialects, but hardly ever their ops.
        let mut requested: Vec<&str> = records.defs_of("Op").filter_map(dialect_of).collect();
        if requested.is_empty() {
            requested.extend(names.last());
        }
        for name in names {
            let sources = self.dialects.entry(name.to_owned()).or_default();
            sources.evaluated.push(records.clone());
            sources.is_requested |= requested.contains(&name);
        }
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), LoadError> {
        self.include_dirs.extend([folder.to_owned(), folder.join("..")]);
        let (index, dialects) = Index::scan(folder, &self.include_dirs)
            .map_err(|why| LoadError::new(format_args!("cannot read the files of {folder:?}: {why}")))?;
        if dialects.is_empty() {
            return Err(LoadError::new(format_args!("no .td file in {folder:?} defines a dialect")));
        }
        let index = Arc::new(index);
        for def in dialects {
            let name = match index.namespace(def) {
                Some(name) => Some(name.to_owned()),
                None => self.computed_namespace(&index, def)?,
            };
            if let Some(name) = name {
                self.dialects.entry(name).or_default().found.push(Found { index: index.clone(), def });
            }
        }
        Ok(())
    }

    /// The namespace of a dialect whose file must be evaluated to tell it.
    fn computed_namespace(&self, index: &Index, def: DialectDef) -> Result<Option<String>, LoadError> {
        let Some(root) = index.roots(def).into_iter().next() else { return Ok(None) };
        let records = self.evaluate(&root)?;
        Ok(records.def(&index.def_name(def)).and_then(|dialect| dialect.string("name")).map(str::to_owned))
    }

    fn evaluate(&self, path: &Path) -> Result<Records, LoadError> {
        let mut evaluator = Evaluator::new();
        for dir in &self.include_dirs {
            evaluator.add_include_dir(dir);
        }
        evaluator.read_file(path).map_err(|why| LoadError(why.to_string()))?;
        Ok(evaluator.into_records())
    }

    /// The names of the dialects that it offers, in order.
    pub fn dialects(&self) -> impl Iterator<Item = &str> {
        self.dialects.keys().map(String::as_str)
    }

    /// Loads the dialects that `input` names, and those of the files that were added by name. The input is MLIR text or
    /// bytecode, and need not be valid.
    pub fn load_for(&self, context: &mut Context, input: &[u8]) -> Result<(), LoadError> {
        for (name, _) in self.dialects.iter().filter(|(_, sources)| sources.is_requested) {
            self.load(context, name)?;
        }
        let missing: Vec<&str> = self.dialects().filter(|name| context.dialect(name).is_none()).collect();
        if missing.is_empty() {
            return Ok(());
        }
        mentions::named_dialects(context, input, &missing).into_iter().try_for_each(|name| self.load(context, name))
    }

    /// Loads all dialects that it offers.
    pub fn load_all(&self, context: &mut Context) -> Result<(), LoadError> {
        self.dialects().try_for_each(|name| self.load(context, name))
    }

    /// Loads the dialect `name`, and those whose types and attributes its ops hold. It does nothing if `context` has that
    /// dialect.
    pub fn load(&self, context: &mut Context, name: &str) -> Result<(), LoadError> {
        self.load_within(context, name, &mut Vec::new())
    }

    /// `waiting` are the dialects whose loading has led here. Dialects may depend on each other.
    fn load_within(&self, context: &mut Context, name: &str, waiting: &mut Vec<String>) -> Result<(), LoadError> {
        const DEPTH_LIMIT: usize = 64;
        if context.dialect(name).is_some() || waiting.iter().any(|known| known == name) || waiting.len() > DEPTH_LIMIT {
            return Ok(());
        }
        let files = self.records_of(context, name)?;
        let catalog = catalog_of(name, &files)?;
        waiting.push(name.to_owned());
        for dependency in catalog.dependencies().into_iter().filter(|name| self.dialects.contains_key(*name)) {
            self.load_within(context, dependency, waiting)?;
        }
        waiting.pop();
        let registry = dialect::define(&catalog, &self.hooks, context)?;
        context.add_dialect(registry).map_err(|why| LoadError::at(catalog.dialect, why))
    }

    /// Evaluates the files of the dialect `name`, on the threads of `context`.
    fn records_of(&self, context: &Context, name: &str) -> Result<Vec<Arc<Records>>, LoadError> {
        let sources = self.dialects.get(name).ok_or_else(|| no_such_dialect(name))?;
        let mut files = sources.evaluated.clone();
        let roots = sources.found.iter().flat_map(|found| found.index.roots(found.def)).collect();
        for records in context.map(roots, |path| self.evaluate(&path)) {
            files.push(Arc::new(records?));
        }
        Ok(files)
    }

    /// The dialect `name` as the source of a Rust module, with `#[op]` and the other declarations. Each piece that must
    /// be written by hand is marked by a comment that starts with `TODO(port)`.
    pub fn port(&self, name: &str) -> Result<String, LoadError> {
        port::write_dialect(&catalog_of(name, &self.records_of(&Context::new(), name)?)?)
    }
}

fn no_such_dialect(name: &str) -> LoadError {
    LoadError::new(format_args!("none of the given .td files defines the dialect '{name}'"))
}

fn catalog_of<'r>(name: &str, files: &'r [Arc<Records>]) -> Result<Catalog<'r>, LoadError> {
    Catalog::new(name, &files.iter().map(|records| &**records).collect::<Vec<_>>()).ok_or_else(|| no_such_dialect(name))
}

/// Methods of a [`Context`] that load dialects from TableGen. For several paths or more control, use a [`Library`].
pub trait LoadTableGen {
    /// Loads all dialects of a `.td` file, or of a folder of such files. Included files are looked for in `include_dirs`.
    fn load_tablegen(&mut self, path: impl AsRef<Path>, include_dirs: &[impl AsRef<Path>]) -> Result<(), LoadError>;

    /// The same, but from a folder it loads only the dialects that `input` names.
    fn load_tablegen_for(
        &mut self,
        path: impl AsRef<Path>,
        include_dirs: &[impl AsRef<Path>],
        input: &[u8],
    ) -> Result<(), LoadError>;
}

impl LoadTableGen for Context {
    fn load_tablegen(&mut self, path: impl AsRef<Path>, include_dirs: &[impl AsRef<Path>]) -> Result<(), LoadError> {
        let mut library = Library::new(include_dirs);
        library.add(path)?;
        library.load_all(self)
    }

    fn load_tablegen_for(
        &mut self,
        path: impl AsRef<Path>,
        include_dirs: &[impl AsRef<Path>],
        input: &[u8],
    ) -> Result<(), LoadError> {
        let mut library = Library::new(include_dirs);
        library.add(path)?;
        library.load_for(self, input)
    }
}
