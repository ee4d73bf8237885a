//! Defining one dialect from its records.

use std::cell::Cell;
use std::sync::Arc;

use isogloss_ir::define::{AttributeName, AttributeSet, ParametricAttribute, TypeName, TypeSet};
use isogloss_ir::{Attribute, Context, Registry};
use isogloss_tablegen::Record;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalog::Catalog;
use crate::enums::Enumeration;
use crate::records::{documentation, is_set};
use crate::{Gap, Hooks, LoadError};

/// What was made of a dialect's records. Its [`Registry`] [provides](Registry::provide) this.
///
/// It prints as a report of what is and is not understood.
pub struct LoadedDialect {
    name: String,
    pub(crate) op_count: usize,
    /// This and the next two tables are keyed by the name with its dialect.
    pub(crate) types: FxHashMap<String, TypeName>,
    pub(crate) attributes: FxHashMap<String, AttributeName>,
    /// The enumeration that each `EnumAttr` holds.
    pub(crate) enumerations: FxHashMap<String, Arc<Enumeration>>,
    /// The types and attributes that are carried as text, by their names with a sigil.
    pub(crate) carried: FxHashSet<String>,
    pub(crate) gaps: Vec<Gap>,
}

impl std::fmt::Debug for LoadedDialect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LoadedDialect").field("name", &self.name).finish_non_exhaustive()
    }
}

impl LoadedDialect {
    /// The dialect `name` of `context`, if it was loaded from TableGen.
    pub fn of<'c>(context: &'c Context, name: &str) -> Option<&'c Self> {
        context.dialect(name)?.service()
    }

    /// The namespace.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// All that is not understood.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The kind of type called `name`, such as `pdl.range`.
    pub fn type_named(&self, name: &str) -> Option<TypeName> {
        self.types.get(name).copied()
    }

    /// The kind of attribute called `name`, such as `gpu.dim`.
    pub fn attribute_named(&self, name: &str) -> Option<AttributeName> {
        self.attributes.get(name).copied()
    }

    /// The `EnumAttr` called `name` that holds the case `keyword`.
    pub fn enum_attribute(&self, name: &str, keyword: &str) -> Option<Attribute> {
        let value = self.enumerations.get(name)?.value_of(keyword)?;
        self.attribute_named(name)?.make(vec![(value as i64).into()]).ok()
    }

    /// The keyword of the case that an `EnumAttr` of this dialect holds.
    pub fn keyword_of(&self, attribute: &Attribute) -> Option<&str> {
        let loaded = attribute.get::<ParametricAttribute>()?;
        let enumeration = self.enumerations.get(loaded.name().as_str())?;
        enumeration.keyword_of(enumeration.value_in(loaded.parameters().first()?)?)
    }
}

/// A constraint, with the parts of its condition that cannot be evaluated.
#[derive(Clone)]
pub(crate) struct Checked<S> {
    pub(crate) set: S,
    pub(crate) unknown: Arc<[String]>,
}

/// The state of defining one dialect. Its methods are spread over the modules for types, attributes and ops.
pub(crate) struct Definer<'r> {
    pub(crate) catalog: &'r Catalog<'r>,
    pub(crate) hooks: &'r Hooks,
    /// The dialects that were loaded before, among them those that this one depends on.
    pub(crate) context: &'r Context,
    /// What has been defined so far.
    pub(crate) loaded: LoadedDialect,
    /// Many ops share a constraint, which is compiled once.
    pub(crate) type_sets: FxHashMap<Record<'r>, Checked<TypeSet>>,
    pub(crate) attribute_sets: FxHashMap<Record<'r>, Checked<AttributeSet>>,
    /// Whether the body of a [defined function](Hooks::define_function) is being read.
    pub(crate) is_in_definition: Cell<bool>,
}

/// Defines the dialect of `catalog`.
pub(crate) fn define<'r>(
    catalog: &'r Catalog<'r>,
    hooks: &'r Hooks,
    context: &'r Context,
) -> Result<Registry, LoadError> {
    let loaded = LoadedDialect {
        name: catalog.name.to_owned(),
        op_count: catalog.ops.len(),
        types: FxHashMap::default(),
        attributes: FxHashMap::default(),
        enumerations: FxHashMap::default(),
        carried: FxHashSet::default(),
        gaps: Vec::new(),
    };
    let mut definer = Definer {
        catalog,
        hooks,
        context,
        loaded,
        type_sets: FxHashMap::default(),
        attribute_sets: FxHashMap::default(),
        is_in_definition: Cell::new(false),
    };
    let mut registry = Registry::new(catalog.name);
    registry.document(documentation(catalog.dialect));
    definer.define_payloads(&mut registry);
    definer.define_ops(&mut registry)?;

    // A dialect with a parser of its own may have types or attributes that no record describes. MLIR generates one only
    // if the flag is set and there are records to generate it from.
    let has_own_parser =
        |flag, class| !is_set(catalog.dialect, flag) || !catalog.payloads.iter().any(|it| it.is_a(class));
    let has_other_types = has_own_parser("useDefaultTypePrinterParser", "TypeDef");
    let has_other_attributes = has_own_parser("useDefaultAttributePrinterParser", "AttrDef");
    let carried = definer.loaded.carried.clone();
    registry.partial(move |name| {
        carried.contains(name) || if name.starts_with('!') { has_other_types } else { has_other_attributes }
    });
    registry.provide(definer.loaded);
    if let Some(register) = hooks.dialects.get(catalog.name) {
        register(&mut registry);
    }
    Ok(registry)
}
