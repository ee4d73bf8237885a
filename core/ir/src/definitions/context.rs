//! Which dialects are loaded, and the settings that go with them.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::format::{Format, LinkedFormat};
use crate::definitions::builtin::BuiltinDialect;
use crate::definitions::define::dialect::{BodyCheck, LinkedDialect};
use crate::definitions::{Dialect, OpName, Registry, RegistryError};
use crate::support::threads;

/// The loaded dialects, and two settings. Cloning is cheap, and a clone is independent.
///
/// Types and attributes need no context. It tells the parser which names it knows, and the verifier whom to ask.
///
/// ```
/// use isogloss_ir::{Context, Ir, dialect, op};
///
/// #[dialect("shop", ops(Open))]
/// pub struct ShopDialect;
///
/// #[op("shop.open", syntax = "attr-dict")]
/// pub struct Open {}
///
/// assert!(Ir::parse(&Context::new(), "shop.open").is_err());
/// let context = Context::new().with::<ShopDialect>()?;
/// assert!(Ir::parse(&context, "shop.open")?.root().children().all(|op| op.is::<Open>()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Context {
    dialects: Arc<Dialects>,
    formats: Arc<BTreeMap<&'static str, &'static Format>>,
    /// What [`body_check`](Self::body_check) has found for dialects that are linked but not loaded.
    unloaded_checks: Arc<Mutex<BTreeMap<&'static str, Option<BodyCheck>>>>,
    allows_unregistered: bool,
    threading: bool,
}

/// The loaded dialects.
#[derive(Clone, Default)]
struct Dialects {
    in_order: BTreeMap<&'static str, Arc<Registry>>,
    /// The same, for the verifier and the folds, which look a dialect up for many an op.
    by_name: FxHashMap<&'static str, Arc<Registry>>,
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl Context {
    /// A context with the `builtin` dialect alone.
    pub fn new() -> Self {
        let empty = Self {
            dialects: Arc::default(),
            formats: Arc::default(),
            unloaded_checks: Arc::default(),
            allows_unregistered: false,
            threading: true,
        };
        empty.with::<BuiltinDialect>().expect("the builtin dialect is sound")
    }

    /// A context with every dialect and format that is linked into the program.
    ///
    /// A crate that nothing names is not linked: write `use its_name as _;`.
    pub fn with_linked_dialects() -> Result<Self, RegistryError> {
        let mut linked: Vec<_> = inventory::iter::<LinkedDialect>.into_iter().collect();
        linked.sort_by_key(|dialect| dialect.name);
        let mut context = Self::new();
        linked.into_iter().try_for_each(|dialect| (dialect.load)(&mut context))?;
        inventory::iter::<LinkedFormat>.into_iter().try_for_each(|format| context.add_format(format.0))?;
        Ok(context)
    }

    /// Adds a format. Adding one again does nothing.
    pub fn add_format(&mut self, format: &'static Format) -> Result<(), RegistryError> {
        let known = *Arc::make_mut(&mut self.formats).entry(format.name()).or_insert(format);
        if std::ptr::eq(known, format) { Ok(()) } else { Err(RegistryError::DuplicateName(format.name())) }
    }

    /// The formats besides MLIR text, by name.
    pub fn formats(&self) -> impl ExactSizeIterator<Item = &'static Format> + Clone {
        self.formats.values().copied()
    }

    /// The format called `name`.
    pub fn format(&self, name: &str) -> Option<&'static Format> {
        self.formats.get(name).copied()
    }

    /// Loads `D` and the dialects that it requires. Loading one again does nothing.
    pub fn load<D: Dialect>(&mut self) -> Result<(), RegistryError> {
        match self.dialect(D::NAME) {
            Some(loaded) if loaded.rust_type == Some(TypeId::of::<D>()) => Ok(()),
            _ => self.add_dialect(Registry::of::<D>()),
        }
    }

    /// Adds a dialect that was put together while the program runs, and loads those that it requires.
    pub fn add_dialect(&mut self, mut dialect: Registry) -> Result<(), RegistryError> {
        if self.dialect(dialect.name).is_some() {
            return Err(RegistryError::DuplicateDialect(dialect.name));
        }
        dialect.activate()?;
        let required = std::mem::take(&mut dialect.required);
        let dialect = Arc::new(dialect);
        let dialects = Arc::make_mut(&mut self.dialects);
        dialects.in_order.insert(dialect.name, dialect.clone());
        dialects.by_name.insert(dialect.name, dialect);
        required.into_iter().try_for_each(|load| load(self))
    }

    /// This context with `D` [loaded](Self::load).
    pub fn with<D: Dialect>(mut self) -> Result<Self, RegistryError> {
        self.load::<D>().map(|()| self)
    }

    /// Whether ops, types and attributes of dialects that are not loaded are carried. By default they are errors.
    #[must_use]
    pub fn allow_unregistered(self, allow: bool) -> Self {
        Self { allows_unregistered: allow, ..self }
    }

    /// Whether [`allow_unregistered`](Self::allow_unregistered) is on.
    pub fn allows_unregistered(&self) -> bool {
        self.allows_unregistered
    }

    /// Whether isolated bodies are handled on several threads, as they are by default. No result depends on it.
    #[must_use]
    pub fn threading(self, threading: bool) -> Self {
        Self { threading, ..self }
    }

    /// Whether it uses several threads.
    pub fn is_threaded(&self) -> bool {
        self.threading
    }

    /// Whether it carries a name of the dialect `namespace` that has no definition.
    pub fn allows_unknown_in(&self, namespace: &str) -> bool {
        match self.dialect(namespace) {
            Some(dialect) => dialect.allows_unknown() || (dialect.undefined.is_some() && self.allows_unregistered),
            None => self.allows_unregistered,
        }
    }

    /// The loaded dialects, by name.
    pub fn dialects(&self) -> impl ExactSizeIterator<Item = &Registry> {
        self.dialects.in_order.values().map(|registry| &**registry)
    }

    /// The loaded dialect called `namespace`.
    pub fn dialect(&self, namespace: &str) -> Option<&Registry> {
        self.dialects.by_name.get(namespace).map(|registry| &**registry)
    }

    /// The op of a loaded dialect that is called `name`.
    pub fn op_name(&self, name: &str) -> Option<OpName> {
        let (namespace, mnemonic) = name.split_once('.')?;
        self.dialect(namespace)?.ops.get(mnemonic).copied()
    }

    /// The check of whole functions that the dialect `namespace` has.
    ///
    /// Ops can be built without their dialect loaded, so one that is only linked counts too. It is asked for its check but not
    /// loaded, because loading would attach its interfaces for the whole process.
    #[doc(hidden)]
    pub fn body_check(&self, namespace: &str) -> Option<BodyCheck> {
        if let Some(dialect) = self.dialect(namespace) {
            return dialect.verify_body;
        }
        let linked = inventory::iter::<LinkedDialect>.into_iter().find(|linked| linked.name == namespace)?;
        let mut known = self.unloaded_checks.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(linked.name).or_insert_with(|| (linked.describe)().verify_body)
    }

    /// Applies `work` to each of `items`, on several threads if this context uses them, and keeps the order.
    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        if !self.threading || items.len() < 2 {
            return items.into_iter().map(work).collect();
        }
        threads::map(items, work, &mut || ())
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("dialects", &self.dialects.in_order.keys()).finish_non_exhaustive()
    }
}
