//! The records of one dialect, and the records that its C++ names refer to.

use isogloss_tablegen::{Record, Records};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cpp::{getter_name, plain_path};
use crate::records::{dialect_of, in_namespace, ir_name, op_class, text};

/// A record that MLIR generates a C++ class or enumeration from.
#[derive(Clone, Copy)]
pub(crate) enum Named<'r> {
    /// A `TypeDef` or `AttrDef`.
    Payload(Record<'r>),
    /// An `EnumInfo`.
    Enumeration(Record<'r>),
    /// The class of the integer attributes that hold an `EnumAttrInfo`.
    IntegerAttribute(Record<'r>),
    /// A `TypeInterface` or `AttrInterface`.
    Interface(Record<'r>),
    Op(Record<'r>),
}

/// An index of the records of all files that define a part of one dialect.
pub(crate) struct Catalog<'r> {
    pub(crate) name: &'r str,
    /// The `Dialect` record.
    pub(crate) dialect: Record<'r>,
    /// The ops of the dialect. One that several files include is listed once, and so is a type or attribute.
    pub(crate) ops: Vec<Record<'r>>,
    pub(crate) payloads: Vec<Record<'r>>,
    /// The records of all dialects, by the [plain paths](plain_path) of their C++ names.
    by_path: FxHashMap<String, Named<'r>>,
    /// The names of the C++ getters of the parameters of all types and attributes.
    pub(crate) getters: FxHashSet<String>,
    /// The plain paths of the C++ classes that types derive from.
    type_bases: FxHashSet<String>,
}

impl<'r> Catalog<'r> {
    /// `None` if none of `files` defines the dialect `name`.
    pub(crate) fn new(name: &str, files: &[&'r Records]) -> Option<Self> {
        let mut dialects = files.iter().flat_map(|records| records.defs_of("Dialect"));
        let dialect = dialects.find(|dialect| dialect.string("name") == Some(name))?;
        let mut catalog = Self {
            name: dialect.string("name")?,
            dialect,
            ops: Vec::new(),
            payloads: Vec::new(),
            by_path: FxHashMap::default(),
            getters: FxHashSet::default(),
            type_bases: FxHashSet::default(),
        };
        let mut listed = FxHashSet::default();
        for records in files {
            catalog.add_file(records, &mut listed);
        }
        Some(catalog)
    }

    fn add_file(&mut self, records: &'r Records, listed: &mut FxHashSet<(&'static str, String)>) {
        for class in ["Op", "TypeDef", "AttrDef"] {
            // The classes of the builtin dialect are known to the evaluator.
            for record in records.defs_of(class).filter(|&record| dialect_of(record) != Some("builtin")) {
                let is_own = dialect_of(record) == Some(self.name)
                    && ir_name(record).is_some_and(|name| listed.insert((class, name)));
                if class == "Op" {
                    self.insert(in_namespace(record, op_class(record)), Named::Op(record));
                    self.ops.extend(is_own.then_some(record));
                } else {
                    self.add_payload(record);
                    self.payloads.extend(is_own.then_some(record));
                }
            }
        }
        for record in records.defs_of("EnumInfo") {
            self.insert_named(record, "className", Named::Enumeration(record));
            if record.bit("genSpecializedAttr") == Some(true) {
                self.insert_named(record, "specializedAttrClassName", Named::IntegerAttribute(record));
            }
        }
        for record in records.defs_of("TypeInterface").chain(records.defs_of("AttrInterface")) {
            self.insert_named(record, "cppInterfaceName", Named::Interface(record));
        }
    }

    fn add_payload(&mut self, record: Record<'r>) {
        self.insert(plain_path(record.string("cppType").unwrap_or_default()).to_owned(), Named::Payload(record));
        self.insert_named(record, "cppClassName", Named::Payload(record));
        if let Some(base) = text(record, "cppBaseClassName").filter(|_| record.is_a("TypeDef")) {
            self.type_bases.extend([plain_path(base).to_owned(), in_namespace(record, base)]);
        }
        let parameters = record.dag("parameters").into_iter().flat_map(|dag| dag.arguments());
        self.getters.extend(parameters.filter_map(|parameter| parameter.name).map(getter_name));
    }

    fn insert_named(&mut self, record: Record<'r>, field: &str, named: Named<'r>) {
        if let Some(name) = text(record, field) {
            self.insert(in_namespace(record, name), named);
        }
    }

    fn insert(&mut self, path: String, named: Named<'r>) {
        self.by_path.entry(path).or_insert(named);
    }

    /// The plain paths that `path` may stand for in the dialect's namespace, in the order in which C++ tries them.
    pub(crate) fn candidates(&self, path: &str) -> Vec<String> {
        let plain = plain_path(path);
        let mut candidates = Vec::new();
        if plain.len() == path.trim().len() {
            let mut namespace = plain_path(self.dialect.string("cppNamespace").unwrap_or_default());
            while !namespace.is_empty() {
                candidates.push(format!("{namespace}::{plain}"));
                namespace = namespace.rsplit_once("::").map_or("", |(outer, _)| outer);
            }
        }
        candidates.push(plain.to_owned());
        candidates
    }

    /// The record that the C++ name `path` refers to.
    pub(crate) fn find(&self, path: &str) -> Option<Named<'r>> {
        self.candidates(path).iter().find_map(|candidate| self.by_path.get(candidate)).copied()
    }

    /// Whether `path` refers to a C++ class that some type derives from.
    pub(crate) fn is_base_of_types(&self, path: &str) -> bool {
        self.candidates(path).iter().any(|candidate| self.type_bases.contains(candidate))
    }

    /// The `TypeDef` or `AttrDef` that `path` refers to.
    pub(crate) fn payload(&self, path: &str) -> Option<Record<'r>> {
        if let Named::Payload(record) = self.find(path)? { Some(record) } else { None }
    }

    /// The name of the op whose C++ class is `path`, where that stands in the definition of `user`.
    pub(crate) fn op_name(&self, path: &str, user: Record<'_>) -> Option<String> {
        match self.by_path.get(&in_namespace(user, path.trim())).copied().or_else(|| self.find(path)) {
            Some(Named::Op(op)) => ir_name(op),
            _ => (plain_path(path) == "ModuleOp").then(|| "builtin.module".to_owned()),
        }
    }

    /// The other dialects whose types and attributes may stand in the syntax of this one, or be made by it.
    pub(crate) fn dependencies(&self) -> Vec<&'r str> {
        let mut classes = FxHashSet::default();
        let lists = self.ops.iter().flat_map(|op| [op.dag("arguments"), op.dag("results")]);
        let lists = lists.chain(self.payloads.iter().map(|payload| payload.dag("parameters")));
        for argument in lists.flatten().flat_map(|dag| dag.arguments()) {
            let def = argument.value.as_def().map(|def| def.def("constraint").unwrap_or(def));
            classes.extend(argument.value.as_str());
            classes.extend(def.and_then(|def| text(def, "storageType").or_else(|| text(def, "cppType"))));
        }
        let mut names: Vec<&str> = classes.iter().filter_map(|class| dialect_of(self.payload(class)?)).collect();
        names.sort_unstable();
        names.dedup();
        names.retain(|&name| name != self.name);
        names
    }
}
