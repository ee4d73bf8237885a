//! Dialects, and what they register.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::BTreeMap;

use super::name::InterfaceEntry;
use super::rules::keep;
use super::{AttributeName, Enumeration, ImplementedBy, Mnemonic, TypeName};
use crate::Parser;
use crate::definitions::symbols::SymbolTables;
use crate::definitions::{Context, OpDef, OpName};
use crate::diagnostics::{Parsed, Verdict};
use crate::ir::Op;
use crate::support::Identifier;
use crate::values::{AttrDef, Attribute, PayloadInterface, Type, TypeDef};

/// A namespace of ops, types and attributes. [`dialect`](macro@crate::dialect) implements it.
pub trait Dialect: 'static {
    /// The namespace.
    const NAME: &'static str;
    /// The Markdown at the top of its reference page.
    const DOC: &'static str = "";

    /// Lists what it contributes.
    fn register(registry: &mut Registry);
}

/// Why a dialect cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegistryError {
    /// Two dialects have one namespace.
    DuplicateDialect(&'static str),
    /// Two ops, types, attributes or formats have one name, or a dialect gives a check or a type of service twice.
    DuplicateName(&'static str),
    /// A dialect registers a name that does not start with its namespace.
    #[non_exhaustive]
    ForeignName {
        /// The name.
        name: &'static str,
        /// The dialect that registers it.
        dialect: &'static str,
    },
    /// A dialect attaches an interface to an op that has it already.
    #[non_exhaustive]
    DuplicateInterface {
        /// The interface.
        interface: String,
        /// The op.
        op: OpName,
        /// The dialect that attaches it.
        dialect: &'static str,
    },
    /// A dialect attaches an interface to a type or attribute that has it already.
    #[non_exhaustive]
    DuplicatePayloadInterface {
        /// The interface.
        interface: String,
        /// The Rust type of the payload.
        payload: String,
        /// The dialect that attaches it.
        dialect: &'static str,
    },
}

impl std::fmt::Display for RegistryError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::DuplicateDialect(name) => write!(f, "two dialects are called '{name}'"),
            Self::DuplicateName(name) => write!(f, "'{name}' is registered twice"),
            Self::ForeignName { name, dialect } => write!(f, "'{name}' does not belong to the dialect '{dialect}'"),
            Self::DuplicateInterface { interface, op, dialect } => {
                write!(f, "the dialect '{dialect}' attaches `{interface}` to '{op}', which has it already")
            }
            Self::DuplicatePayloadInterface { interface, payload, dialect } => {
                write!(f, "the dialect '{dialect}' attaches `{interface}` to `{payload}`, which has it already")
            }
        }
    }
}

impl std::error::Error for RegistryError {}

pub(crate) type Load = fn(&mut Context) -> Result<(), RegistryError>;

/// Makes [`Context::with_linked_dialects`] find a dialect. [`dialect`](macro@crate::dialect) does this itself.
#[macro_export]
macro_rules! link_dialect {
    ($dialect:ty) => {
        $crate::__private::inventory::submit! { $crate::__private::LinkedDialect::new::<$dialect>() }
    };
}

/// An entry in the program's list of dialects.
#[derive(Debug)]
pub struct LinkedDialect {
    pub(crate) name: &'static str,
    pub(crate) load: Load,
    pub(crate) describe: fn() -> Registry,
}

impl LinkedDialect {
    /// The entry of `D`.
    pub const fn new<D: Dialect>() -> Self {
        Self { name: D::NAME, load: Context::load::<D>, describe: Registry::of::<D> }
    }
}

inventory::collect!(LinkedDialect);

/// A type or attribute of a dialect.
pub(crate) struct Entry<T: 'static> {
    pub(crate) parse: &'static (dyn Fn(&mut Parser<'_>) -> Parsed<T> + Send + Sync),
    pub(crate) doc: &'static str,
    pub(crate) syntax: String,
}

/// A dialect's check of whole functions.
pub type BodyCheck = &'static (dyn for<'a> Fn(Op<'a>, &SymbolTables<'a>) -> Verdict + Send + Sync);
type AttributeCheck = &'static (dyn Fn(Op<'_>, Identifier, &Attribute) -> Verdict + Send + Sync);

/// The contents of a dialect. [`Dialect::register`] fills it in, or a program does for [`Context::add_dialect`].
/// [`Context::dialect`] gives it back.
///
/// ```
/// use isogloss_ir::{Context, Registry, dialect};
///
/// struct WordSize(u32);
///
/// #[dialect("target", register = register)]
/// pub struct TargetDialect;
///
/// fn register(registry: &mut Registry) {
///     registry.provide(WordSize(64));
/// }
///
/// let context = Context::new().with::<TargetDialect>()?;
/// assert_eq!(context.dialect("target").unwrap().service::<WordSize>().unwrap().0, 64);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Registry {
    /// `None` for a dialect that was made while the program runs.
    pub(crate) rust_type: Option<TypeId>,
    pub(crate) name: &'static str,
    pub(super) doc: Cow<'static, str>,
    /// This and the next two tables are keyed by the name without the namespace.
    pub(crate) ops: BTreeMap<&'static str, OpName>,
    pub(crate) types: BTreeMap<&'static str, Entry<Type>>,
    pub(crate) attributes: BTreeMap<&'static str, Entry<Attribute>>,
    /// Loads each dialect that this one requires.
    pub(crate) required: Vec<Load>,
    /// The interfaces to attach to ops when the dialect is loaded.
    attachments: Vec<(OpName, InterfaceEntry)>,
    payload_attachments: Vec<PayloadInterface>,
    /// The first mistake. The methods that register things chain and cannot fail, so it is kept until the dialect is
    /// loaded.
    error: Option<RegistryError>,
    /// Whether it allows names that it does not define.
    is_open: bool,
    /// The namespaces that were given to [`carry`](Self::carry).
    carried: Vec<&'static str>,
    /// If the dialect has more than is defined here: which of its other types and attributes are known to exist.
    pub(crate) undefined: Option<&'static (dyn Fn(&str) -> bool + Send + Sync)>,
    verify_attribute: Option<AttributeCheck>,
    pub(crate) verify_body: Option<BodyCheck>,
    services: Vec<Box<dyn Any + Send + Sync>>,
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Registry").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Registry {
    pub(crate) fn of<D: Dialect>() -> Self {
        let mut registry = Self { rust_type: Some(TypeId::of::<D>()), doc: D::DOC.into(), ..Self::new(D::NAME) };
        D::register(&mut registry);
        registry
    }

    /// An empty dialect with this namespace.
    pub fn new(namespace: &str) -> Self {
        Self {
            rust_type: None,
            name: Identifier::new(namespace).as_str(),
            doc: Cow::default(),
            ops: BTreeMap::new(),
            types: BTreeMap::new(),
            attributes: BTreeMap::new(),
            required: Vec::new(),
            attachments: Vec::new(),
            payload_attachments: Vec::new(),
            error: None,
            is_open: false,
            carried: Vec::new(),
            undefined: None,
            verify_attribute: None,
            verify_body: None,
            services: Vec::new(),
        }
    }

    /// Returns the first mistake in what was registered. If there is none, it gives the ops their attached interfaces.
    pub(crate) fn activate(&mut self) -> Result<(), RegistryError> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        for (position, (op, entry)) in self.attachments.iter().enumerate() {
            let mut earlier = self.attachments[..position].iter();
            let is_repeated = earlier.any(|(other, known)| other == op && known.is_same_interface(entry));
            if is_repeated || op.has_from_another(entry, self.name) {
                return Err(RegistryError::DuplicateInterface {
                    interface: entry.name.clone(),
                    op: *op,
                    dialect: self.name,
                });
            }
        }
        for (position, interface) in self.payload_attachments.iter().enumerate() {
            let is_repeated = self.payload_attachments[..position].iter().any(|earlier| earlier.is_same(interface));
            if is_repeated || interface.is_given_by_another(self.name) {
                return Err(RegistryError::DuplicatePayloadInterface {
                    interface: interface.interface_name.clone(),
                    payload: interface.payload_name.clone(),
                    dialect: self.name,
                });
            }
        }
        // Attaching changes the whole process and cannot be undone, so it starts only after all checks have passed.
        for interface in self.payload_attachments.drain(..) {
            interface.attach(self.name);
        }
        for (op, entry) in self.attachments.drain(..) {
            op.attach(entry, self.name);
        }
        Ok(())
    }

    /// Sets the Markdown at the top of its reference page.
    pub fn document(&mut self, doc: impl Into<Cow<'static, str>>) -> &mut Self {
        self.doc = doc.into();
        self
    }

    /// Adds `item` to one of the tables. It is a mistake if `name` is taken, or is not in this dialect's namespace.
    fn add<T>(
        &mut self,
        name: &'static str,
        table: fn(&mut Self) -> &mut BTreeMap<&'static str, T>,
        item: T,
    ) -> &mut Self {
        let error = match name.strip_prefix(self.name).and_then(|rest| rest.strip_prefix('.')) {
            Some(mnemonic) => table(self).insert(mnemonic, item).map(|_| RegistryError::DuplicateName(name)),
            None => Some(RegistryError::ForeignName { name, dialect: self.name }),
        };
        self.error = self.error.take().or(error);
        self
    }

    /// Records the mistake that `name` is given twice, if `is_repeat`.
    fn refuse_if(&mut self, is_repeat: bool, name: &'static str) -> &mut Self {
        self.error = self.error.take().or(is_repeat.then_some(RegistryError::DuplicateName(name)));
        self
    }

    /// Adds an op.
    pub fn op<O: OpDef<'static>>(&mut self) -> &mut Self {
        self.op_named(O::op_name())
    }

    /// Adds an op that has no view of its own, such as one of many that a table describes.
    pub fn op_named(&mut self, name: OpName) -> &mut Self {
        self.add(name.as_str(), |registry| &mut registry.ops, name)
    }

    /// Adds a type.
    pub fn ty<T: TypeDef + Mnemonic>(&mut self) -> &mut Self {
        let parse = keep(|p: &mut Parser<'_>| p.checked(|p| T::parse_body(p).map(Type::try_new)));
        self.add(T::NAME, |registry| &mut registry.types, Entry { parse, doc: T::DOC, syntax: T::SYNTAX.into() })
    }

    /// Adds an attribute.
    pub fn attribute<A: AttrDef + Mnemonic>(&mut self) -> &mut Self {
        let parse = keep(|p: &mut Parser<'_>| p.checked(|p| A::parse_body(p).map(Attribute::try_new)));
        self.add(A::NAME, |registry| &mut registry.attributes, Entry { parse, doc: A::DOC, syntax: A::SYNTAX.into() })
    }

    /// Adds a type that has no Rust type of its own.
    pub fn type_named(&mut self, name: TypeName) -> &mut Self {
        let parse = keep(move |p: &mut Parser<'_>| name.parse_body(p));
        let entry = Entry { parse, doc: name.documentation(), syntax: name.syntax_text().into() };
        self.add(name.as_str(), |registry| &mut registry.types, entry)
    }

    /// Adds an attribute that has no Rust type of its own.
    pub fn attribute_named(&mut self, name: AttributeName) -> &mut Self {
        let parse = keep(move |p: &mut Parser<'_>| name.parse_body(p));
        let entry = Entry { parse, doc: name.documentation(), syntax: name.syntax_text().into() };
        self.add(name.as_str(), |registry| &mut registry.attributes, entry)
    }

    /// Adds the attribute of an enumeration. One that is held as an integer needs no entry, and gets none.
    pub fn enumeration<E: Enumeration>(&mut self) -> &mut Self {
        let Some(name) = E::info().name() else { return self };
        let info = E::info();
        let parse = keep(move |p: &mut Parser<'_>| info.parse_body(p));
        let syntax = if info.is_spaced { info.summary() } else { format!("`<` {} `>`", info.summary()) };
        self.add(name, |registry| &mut registry.attributes, Entry { parse, doc: E::info().doc, syntax })
    }

    /// Has `D` loaded along with this dialect.
    pub fn require<D: Dialect>(&mut self) -> &mut Self {
        self.required.push(Context::load::<D>);
        self
    }

    /// Gives the op `O`, which may be of any dialect, the interface `I`. It is an error if the op has that from its
    /// declaration or from another dialect.
    ///
    /// Like a Rust `impl`, this holds for the whole process once the dialect is loaded.
    pub fn attach<I: ImplementedBy<O> + ?Sized, O: OpDef<'static>>(&mut self) -> &mut Self {
        self.attach_as::<I, O>(O::op_name())
    }

    /// [`attach`](Self::attach), for an op that has no view of its own, such as one of many that a table describes. It
    /// gets the implementation of the view `V`.
    pub fn attach_as<I: ImplementedBy<V> + ?Sized, V>(&mut self, op: OpName) -> &mut Self {
        self.attach_entry(op, InterfaceEntry::new::<I, V>())
    }

    #[inline(never)]
    fn attach_entry(&mut self, op: OpName, entry: InterfaceEntry) -> &mut Self {
        self.attachments.push((op, entry));
        self
    }

    /// Gives a type or attribute, which may be of any dialect, an interface. The rules of [`attach`](Self::attach)
    /// hold.
    pub fn attach_to_payload(&mut self, interface: PayloadInterface) -> &mut Self {
        self.payload_attachments.push(interface);
        self
    }

    /// Lets ops, types and attributes of this namespace that it does not define be carried as unregistered ones.
    pub fn allow_unknown(&mut self) -> &mut Self {
        self.is_open = true;
        self
    }

    /// Says that the dialect may have more than is defined here. A type or attribute that `exists` picks by its sigil and
    /// name, such as `!demo.queue`, is carried as an unregistered one. Any other name that has no definition is treated
    /// like one of a dialect that is not loaded.
    pub fn partial(&mut self, exists: impl Fn(&str) -> bool + Send + Sync + 'static) -> &mut Self {
        self.undefined = Some(keep(exists));
        self
    }

    /// Lets the regions of this dialect's ops hold ops of `namespace` as unregistered ones, if that is not loaded. It is
    /// for a dialect whose custom forms imply such ops.
    pub fn carry(&mut self, namespace: &'static str) -> &mut Self {
        self.carried.push(namespace);
        self
    }

    /// Whether its ops [carry](Self::carry) those of `namespace`.
    pub(crate) fn carries(&self, namespace: &str) -> bool {
        self.carried.contains(&namespace)
    }

    /// Sets the check of each discardable attribute, on any op, whose name starts with this dialect's.
    pub fn verify_attribute(
        &mut self,
        check: impl Fn(Op<'_>, Identifier, &Attribute) -> Verdict + Send + Sync + 'static,
    ) -> &mut Self {
        let is_repeat = self.verify_attribute.replace(keep(check)).is_some();
        self.refuse_if(is_repeat, "verify_attribute")
    }

    /// Sets a check of whole functions, such as one of ownership. It is given each isolated op that is of this dialect
    /// or has an op of it in its own body, once structure and dominance hold there.
    pub fn verify_body(
        &mut self,
        check: impl for<'a> Fn(Op<'a>, &SymbolTables<'a>) -> Verdict + Send + Sync + 'static,
    ) -> &mut Self {
        let is_repeat = self.verify_body.replace(keep(check)).is_some();
        self.refuse_if(is_repeat, "verify_body")
    }

    /// Offers `service` to the code that knows its type, as a dialect offers passes a way to make its constants.
    pub fn provide<S: Send + Sync + 'static>(&mut self, service: S) -> &mut Self {
        let is_repeat = self.service::<S>().is_some();
        self.services.push(Box::new(service));
        self.refuse_if(is_repeat, std::any::type_name::<S>())
    }

    /// The namespace.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The ops, by name.
    pub fn ops(&self) -> impl ExactSizeIterator<Item = OpName> {
        self.ops.values().copied()
    }

    /// Whether it carries names that it does not define.
    pub fn allows_unknown(&self) -> bool {
        self.is_open
    }

    /// What it [provides](Self::provide) of type `S`.
    pub fn service<S: 'static>(&self) -> Option<&S> {
        self.services.iter().find_map(|service| service.downcast_ref())
    }

    /// Runs its check of the attribute `name` of `op`.
    #[doc(hidden)]
    pub fn check_attribute(&self, op: Op<'_>, name: Identifier, value: &Attribute) -> Verdict {
        self.verify_attribute.map_or(Ok(()), |check| check(op, name, value))
    }
}
