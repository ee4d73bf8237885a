//! The `#llvm.di_*` attributes, and the `!DI*` nodes that they stand for.
//!
//! One table gives the fields of each kind for both directions. A node has its fields as LLVM prints them: in that
//! order, and without those that have their default value.

use isogloss_ir::define::{Attr, CommaList, Enumeration};
use isogloss_ir::{AttrDef, Attribute, Invalid, NESTING_LIMIT, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::export::{Exporter, expected};
use super::import::{Importer, Role};
use super::{
    Exported, as_number, as_string, as_words, expression_node, field_of, is_kind, named, null, number, read_expression,
    with_field, words,
};
use crate::attributes::debug::*;
use crate::attributes::{Field, Metadata, Node};

/// A parameter of an attribute that is a field of a node.
trait FieldValue: Sized {
    fn export(&self, to: &mut Exporter<'_>) -> Exported;

    fn import(value: &Metadata, from: &mut Importer<'_>) -> Option<Self>;

    /// Its value where the node leaves the field out, if it can have one.
    fn absent() -> Option<Self> {
        None
    }
}

/// Implements [`FieldValue`] for types that refer to no node.
macro_rules! plain_values {
    ($($rust:ty: |$own:ident| $export:expr, |$value:ident| $import:expr, $absent:expr;)*) => {$(
        impl FieldValue for $rust {
            fn export(&self, _: &mut Exporter<'_>) -> Exported {
                let $own = self;
                Ok($export)
            }

            fn import($value: &Metadata, _: &mut Importer<'_>) -> Option<Self> {
                $import
            }

            fn absent() -> Option<Self> {
                $absent
            }
        }
    )*};
}

plain_values! {
    u32: |own| number((*own).into()), |value| as_number(value)?.try_into().ok(), Some(0);
    u64: |own| number(*own), |value| as_number(value), Some(0);
    bool: |own| words(own.to_string()), |value| as_words(value)?.parse().ok(), Some(false);
    Text: |own| Metadata::Quoted(own.clone()),
        |value| if let Metadata::Quoted(text) = value { Some(text.clone()) } else { None }, Some(Text::default());
    Tag: |own| if *own == Tag::default() { number(0) } else { words(own.to_string()) },
        |value| as_words(value).map_or(Some(Tag::default()), Tag::from_name), Some(Tag::default());
    Encoding: |own| words(own.to_string()), |value| Encoding::from_name(as_words(value)?), Some(Encoding::default());
    Convention: |own| words(own.to_string()), |value| Convention::from_name(as_words(value)?), Some(Convention::default());
    Language: |own| words(own.to_string()), |value| Language::from_name(as_words(value)?), None;
    Flags: |own| flag_words("DIFlag", *own), |value| read_flags("DIFlag", value), Some(Flags::ZERO);
    SubprogramFlags: |own| flag_words("DISPFlag", *own), |value| read_flags("DISPFlag", value), None;
    NameTableKind: |own| words(own.keyword()),
        |value| NameTableKind::from_keyword(as_words(value)?), Some(NameTableKind::Default);
    EmissionKind: |own| words(emission_word(*own)),
        |value| (0..4).filter_map(EmissionKind::from_bits).find(|&kind| Some(emission_word(kind)) == as_words(value)), None;
}

fn emission_word(kind: EmissionKind) -> &'static str {
    match kind {
        EmissionKind::None => "NoDebug",
        EmissionKind::Full => "FullDebug",
        _ => kind.keyword(),
    }
}

/// LLVM's flags are MLIR's with a prefix.
fn flag_words(prefix: &str, flags: impl Enumeration + ToString) -> Metadata {
    if flags.bits() == 0 {
        return number(0);
    }
    let keywords = flags.to_string();
    let prefixed: Vec<String> = keywords.trim_matches('"').split('|').map(|word| format!("{prefix}{word}")).collect();
    words(prefixed.join(" | "))
}

fn read_flags<F: Enumeration>(prefix: &str, value: &Metadata) -> Option<F> {
    let mut bits = 0;
    if as_number(value) != Some(0) {
        for word in as_words(value)?.split(" | ") {
            bits |= F::from_keyword(word.strip_prefix(prefix)?)?.bits();
        }
    }
    F::from_bits(bits)
}

impl<T: FieldValue> FieldValue for Option<T> {
    fn export(&self, to: &mut Exporter<'_>) -> Exported {
        self.as_ref().map_or(Ok(null()), |value| value.export(to))
    }

    fn import(value: &Metadata, from: &mut Importer<'_>) -> Option<Self> {
        if as_words(value) == Some("null") { Some(None) } else { T::import(value, from).map(Some) }
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: FieldValue> FieldValue for CommaList<T> {
    fn export(&self, to: &mut Exporter<'_>) -> Exported {
        let elements: Vec<Metadata> = self.iter().map(|element| element.export(to)).collect::<Exported<_>>()?;
        Ok(to.tuple(elements))
    }

    fn import(value: &Metadata, from: &mut Importer<'_>) -> Option<Self> {
        from.elements(value)?.into_iter().map(|element| T::import(element, from)).collect()
    }

    fn absent() -> Option<Self> {
        Some(Self::default())
    }
}

impl<T: AttrDef + isogloss_ir::define::PropertyValue> FieldValue for Attr<T> {
    fn export(&self, to: &mut Exporter<'_>) -> Exported {
        to.entry(self.attribute())
    }

    fn import(value: &Metadata, from: &mut Importer<'_>) -> Option<Self> {
        Self::cast(&from.entry(value)?)
    }
}

macro_rules! classes {
    ($($class:ident)*) => {$(
        impl FieldValue for $class {
            fn export(&self, to: &mut Exporter<'_>) -> Exported {
                to.entry(self)
            }

            fn import(value: &Metadata, from: &mut Importer<'_>) -> Option<Self> {
                Self::cast(&from.entry(value)?)
            }
        }
    )*};
}
classes!(AnyEntry AnyScope AnyType AnyVariable);

/// A bound of a subrange.
impl FieldValue for Attribute {
    fn export(&self, to: &mut Exporter<'_>) -> Exported {
        match self.as_i64() {
            Some(bound) => Ok(Metadata::Integer(bound)),
            None if self.is::<Expression>() || AnyVariable::cast(self).is_some() => to.entry(self),
            None => Err(expected("an integer, an expression or a variable as the bound of a subrange", self)),
        }
    }

    fn import(value: &Metadata, from: &mut Importer<'_>) -> Option<Self> {
        if let &Metadata::Integer(bound) = value { Some(bound.into()) } else { from.entry(value) }
    }
}

/// An attribute that is a node with named fields.
trait Entry: AttrDef + Sized {
    const KIND: &'static str;

    fn export_fields(&self, to: &mut Exporter<'_>) -> Exported<Vec<Field>>;

    fn import_fields(id: u32, node: &Node, from: &mut Importer<'_>) -> Option<Self>;
}

/// When a field is written.
#[derive(Clone, Copy)]
enum Written {
    /// Unless it has its default value.
    IfSet,
    /// Even then, since LLVM requires it or has another default.
    Always,
    /// Unless it is this tag.
    Unless(Tag),
}

use Written::{Always, IfSet, Unless};

fn export_field<T: FieldValue + PartialEq>(
    fields: &mut Vec<Field>,
    name: &str,
    written: Written,
    value: &T,
    to: &mut Exporter<'_>,
) -> Exported<()> {
    if matches!(written, IfSet) && T::absent().as_ref() == Some(value) {
        return Ok(());
    }
    let exported = value.export(to)?;
    let is_left_out = match written {
        IfSet => exported == Metadata::Quoted(Text::default()),
        Always => false,
        Unless(tag) => exported == words(tag.to_string()),
    };
    if !is_left_out {
        // Where LLVM requires a string, it takes no `null`.
        let is_missing_name = name == "name" && exported == null();
        fields.push(named(name, if is_missing_name { Metadata::Quoted(Text::default()) } else { exported }));
    }
    Ok(())
}

fn import_field<T: FieldValue>(node: &Node, name: &str, written: Written, from: &mut Importer<'_>) -> Option<T> {
    match (field_of(node, name), written) {
        (Some(value), _) => T::import(value, from),
        (None, Unless(tag)) => T::import(&words(tag.to_string()), from),
        (None, _) => T::absent(),
    }
}

/// The fields that no parameter holds, and that the exporter adds by itself.
const DERIVED_FIELDS: [&str; 3] = ["runtimeVersion", "globals", "virtualIndex"];

/// Implements [`Entry`]. A row is a parameter, the name of its field, and when that is written. The braces after `=>`
/// give the parameters that are no fields.
macro_rules! entries {
    ($($rust:ident = $kind:literal { $($parameter:ident: $name:literal $written:expr,)* }
       $(=> |$id:pat_param, $node:pat_param, $from:ident| { $($other:ident: $value:expr),* })?)*) => {$(
        impl Entry for $rust {
            const KIND: &'static str = $kind;

            fn export_fields(&self, to: &mut Exporter<'_>) -> Exported<Vec<Field>> {
                let mut fields = Vec::new();
                $(export_field(&mut fields, $name, $written, &self.$parameter, to)?;)*
                Ok(fields)
            }

            #[allow(unused_variables)]
            fn import_fields(id: u32, node: &Node, from: &mut Importer<'_>) -> Option<Self> {
                // Most nodes that cannot be held fail here, before their parts are walked.
                let is_known = |name: &str| [$($name),*].contains(&name) || DERIVED_FIELDS.contains(&name);
                if !node.fields().all(|field| field.name().is_some_and(|name| is_known(name.as_str()))) {
                    return None;
                }
                $(let $parameter = import_field(node, $name, $written, from)?;)*
                $(let ($id, $node, $from) = (id, node, from);)?
                Some(Self { $($parameter,)* $($($other: $value,)*)? })
            }
        }
    )*};
}

entries! {
    File = "DIFile" { name: "filename" Always, directory: "directory" Always, }
    CompileUnit = "DICompileUnit" {
        source_language: "language" Always, file: "file" Always, producer: "producer" IfSet,
        is_optimized: "isOptimized" Always, split_debug_filename: "splitDebugFilename" IfSet,
        emission_kind: "emissionKind" Always, name_table_kind: "nameTableKind" IfSet,
    } => |id, _, from| { id: from.identity(id) }
    Subprogram = "DISubprogram" {
        name: "name" IfSet, linkage_name: "linkageName" IfSet, scope: "scope" Always, file: "file" IfSet,
        line: "line" IfSet, ty: "type" IfSet, scope_line: "scopeLine" IfSet, subprogram_flags: "spFlags" Always,
        compile_unit: "unit" IfSet, retained_nodes: "retainedNodes" IfSet, annotations: "annotations" IfSet,
    } => |id, node, from| { id: node.is_distinct().then(|| from.identity(id)), rec_id: None, is_rec_self: false }
    LexicalBlock = "DILexicalBlock" { scope: "scope" Always, file: "file" IfSet, line: "line" IfSet, column: "column" IfSet, }
    LexicalBlockFile = "DILexicalBlockFile" {
        scope: "scope" Always, file: "file" IfSet, discriminator: "discriminator" Always,
    }
    Namespace = "DINamespace" { name: "name" IfSet, scope: "scope" Always, export_symbols: "exportSymbols" IfSet, }
    Module = "DIModule" {
        scope: "scope" Always, name: "name" Always, config_macros: "configMacros" IfSet,
        include_path: "includePath" IfSet, apinotes: "apinotes" IfSet, file: "file" IfSet, line: "line" IfSet,
        is_decl: "isDecl" IfSet,
    }
    CommonBlock = "DICommonBlock" {
        scope: "scope" Always, decl: "declaration" Always, name: "name" IfSet, file: "file" IfSet, line: "line" IfSet,
    }

    BasicType = "DIBasicType" {
        tag: "tag" Unless(Tag::BASE_TYPE), name: "name" IfSet, size_in_bits: "size" IfSet, encoding: "encoding" IfSet,
    }
    DerivedType = "DIDerivedType" {
        tag: "tag" Always, name: "name" IfSet, base_type: "baseType" Always, size_in_bits: "size" IfSet,
        align_in_bits: "align" IfSet, offset_in_bits: "offset" IfSet, extra_data: "extraData" IfSet,
        dwarf_address_space: "dwarfAddressSpace" IfSet,
    }
    CompositeType = "DICompositeType" {
        tag: "tag" Always, name: "name" IfSet, scope: "scope" IfSet, file: "file" IfSet, line: "line" IfSet,
        base_type: "baseType" IfSet, size_in_bits: "size" IfSet, align_in_bits: "align" IfSet, flags: "flags" IfSet,
        elements: "elements" IfSet, data_location: "dataLocation" IfSet, associated: "associated" IfSet,
        allocated: "allocated" IfSet, rank: "rank" IfSet,
    } => |_, _, from| { rec_id: None, is_rec_self: false }
    SubroutineType = "DISubroutineType" { calling_convention: "cc" IfSet, types: "types" Always, }
    StringType = "DIStringType" {
        tag: "tag" Unless(Tag::STRING_TYPE), name: "name" IfSet, string_length: "stringLength" IfSet,
        string_length_exp: "stringLengthExpression" IfSet, string_location_exp: "stringLocationExpression" IfSet,
        size_in_bits: "size" IfSet, align_in_bits: "align" IfSet, encoding: "encoding" IfSet,
    }
    Subrange = "DISubrange" {
        count: "count" IfSet, lower_bound: "lowerBound" IfSet, upper_bound: "upperBound" IfSet, stride: "stride" IfSet,
    }
    GenericSubrange = "DIGenericSubrange" {
        count: "count" IfSet, lower_bound: "lowerBound" IfSet, upper_bound: "upperBound" IfSet, stride: "stride" IfSet,
    }

    LocalVariable = "DILocalVariable" {
        name: "name" IfSet, arg: "arg" IfSet, scope: "scope" Always, file: "file" IfSet, line: "line" IfSet,
        ty: "type" IfSet, flags: "flags" IfSet, align_in_bits: "align" IfSet,
    }
    GlobalVariable = "DIGlobalVariable" {
        name: "name" IfSet, linkage_name: "linkageName" IfSet, scope: "scope" Always, file: "file" IfSet,
        line: "line" IfSet, ty: "type" IfSet, is_local_to_unit: "isLocal" Always, is_defined: "isDefinition" Always,
        align_in_bits: "align" IfSet,
    }
    GlobalVariableExpression = "DIGlobalVariableExpression" { var: "var" Always, expr: "expr" Always, }
    Label = "DILabel" { scope: "scope" Always, name: "name" Always, file: "file" Always, line: "line" Always, }
    ImportedEntity = "DIImportedEntity" {
        tag: "tag" Always, name: "name" IfSet, scope: "scope" Always, entity: "entity" IfSet, file: "file" IfSet,
        line: "line" IfSet, elements: "elements" IfSet,
    }
}

/// Calls `$action!` with the kinds whose nodes are nothing but their fields, and are never distinct.
macro_rules! regular_entries {
    ($action:ident) => {
        $action!(
            File Namespace Module CommonBlock BasicType DerivedType SubroutineType StringType Subrange GenericSubrange
            LocalVariable Label ImportedEntity
        )
    };
}

/// What the exporter knows of the debug information so far.
#[derive(Default)]
pub(super) struct DebugExports {
    /// The node for each `id` or `rec_id`, and name. A recursive attribute comes in several copies, which are unrolled
    /// to different depths, and all are one node.
    identified: FxHashMap<(Attribute, Option<Text>), u32>,
    /// The node that the stubs with each `rec_id` stand for.
    recursive: FxHashMap<Attribute, u32>,
    units: Vec<u32>,
    /// The variable expressions of the module's globals.
    pub(super) globals: Vec<Metadata>,
}

/// What sets a composite type or a subprogram apart from others.
struct Identity<'e> {
    id: Option<&'e Attribute>,
    rec_id: Option<&'e Attribute>,
    is_rec_self: bool,
    name: &'e Option<Text>,
}

/// Inserts `field` before the first of `fields` whose name is among `later`.
fn insert_before(fields: &mut Vec<Field>, later: &[&str], field: Field) {
    let is_later = |field: &Field| field.name().is_some_and(|name| later.contains(&name.as_str()));
    fields.insert(fields.iter().position(is_later).unwrap_or(fields.len()), field);
}

impl Exporter<'_> {
    /// The metadata for any attribute of debug information.
    pub(super) fn entry(&mut self, entry: &Attribute) -> Exported {
        self.once(entry, |to| to.new_entry(entry))
    }

    fn new_entry(&mut self, entry: &Attribute) -> Exported {
        macro_rules! regular {
            ($($kind:ident)*) => {$(
                if let Some(entry) = entry.get::<$kind>() {
                    return self.interned_entry(entry, false);
                }
            )*};
        }
        if let Some(member) = entry.get::<DerivedType>().filter(|member| member.tag == Tag::VARIABLE) {
            // This is a static member of a class. MLIR has no place for the flag, without which LLVM rejects the tag.
            let mut fields = member.export_fields(self)?;
            insert_before(&mut fields, &["extraData"], named("flags", flag_words("DIFlag", Flags::STATIC_MEMBER)));
            return Ok(self.intern(Node::new(false, Some(DerivedType::KIND.into()), fields)));
        }
        regular_entries!(regular);
        if let Some(block) = entry.get::<LexicalBlock>() {
            self.interned_entry(block, true)
        } else if let Some(block) = entry.get::<LexicalBlockFile>() {
            self.interned_entry(block, true)
        } else if let Some(variable) = entry.get::<GlobalVariable>() {
            self.interned_entry(variable, true)
        } else if let Some(GlobalVariableExpression { var, expr }) = entry.get() {
            let expr = expr.clone().unwrap_or_else(|| Attr::new(Expression::default()));
            self.interned_entry(&GlobalVariableExpression::new(var.clone(), Some(expr)), false)
        } else if let Some(composite) = entry.get() {
            self.composite_type(composite)
        } else if let Some(subprogram) = entry.get() {
            self.subprogram(subprogram)
        } else if let Some(unit) = entry.get::<CompileUnit>() {
            let mut fields = unit.export_fields(self)?;
            insert_before(&mut fields, &["splitDebugFilename", "emissionKind"], named("runtimeVersion", number(0)));
            let id = self.reserve();
            self.debug.units.push(id);
            Ok(self.define(id, Node::new(true, Some(CompileUnit::KIND.into()), fields)))
        } else if let Some(expression) = entry.get() {
            Ok(Metadata::Node(Attribute::try_new(expression_node(expression))?))
        } else if let Some(Annotation { name, value }) = entry.get() {
            Ok(self.tuple([Metadata::String(name.clone()), Metadata::String(value.clone())]))
        } else if entry.is::<NullType>() {
            Ok(null())
        } else {
            Err(expected("debug information", entry))
        }
    }

    fn interned_entry<E: Entry>(&mut self, entry: &E, is_distinct: bool) -> Exported {
        let fields = entry.export_fields(self)?;
        Ok(self.intern(Node::new(is_distinct, Some(E::KIND.into()), fields)))
    }

    fn composite_type(&mut self, composite: &CompositeType) -> Exported {
        let CompositeType { rec_id, is_rec_self, name, tag, .. } = composite;
        let identity =
            Identity { id: None, rec_id: rec_id.as_ref().map(Attr::attribute), is_rec_self: *is_rec_self, name };
        let is_distinct = [Tag::CLASS_TYPE, Tag::ENUMERATION_TYPE, Tag::STRUCTURE_TYPE, Tag::UNION_TYPE].contains(tag);
        self.identified_entry(identity, |to| {
            Ok(Node::new(is_distinct, Some(CompositeType::KIND.into()), composite.export_fields(to)?))
        })
    }

    fn subprogram(&mut self, subprogram: &Subprogram) -> Exported {
        let Subprogram { id, rec_id, is_rec_self, name, subprogram_flags: flags, .. } = subprogram;
        let (id, rec_id) = (id.as_ref().map(Attr::attribute), rec_id.as_ref().map(Attr::attribute));
        self.identified_entry(Identity { id, rec_id, is_rec_self: *is_rec_self, name }, |to| {
            let mut fields = subprogram.export_fields(to)?;
            if flags.contains(SubprogramFlags::VIRTUAL) || flags.contains(SubprogramFlags::PURE_VIRTUAL) {
                insert_before(&mut fields, &["spFlags"], named("virtualIndex", number(0)));
            }
            Ok(Node::new(flags.contains(SubprogramFlags::DEFINITION), Some(Subprogram::KIND.into()), fields))
        })
    }

    /// The node with `identity`. If there is none yet, it gets its id before `make` runs, so that stubs can find it.
    fn identified_entry(&mut self, identity: Identity<'_>, make: impl FnOnce(&mut Self) -> Exported<Node>) -> Exported {
        let Identity { id, rec_id, is_rec_self, name } = identity;
        if is_rec_self {
            let whole = rec_id.and_then(|rec_id| self.debug.recursive.get(rec_id));
            let unbound = || Invalid::rule("an attribute with `isRecSelf` stands outside of the one with its `recId`");
            return whole.map(|&whole| Metadata::Id(whole)).ok_or_else(unbound);
        }
        let Some(key) = id.or(rec_id).map(|identity| (identity.clone(), name.clone())) else {
            let node = make(self)?;
            return Ok(self.intern(node));
        };
        let known = self.debug.identified.get(&key).copied();
        let node_id = known.unwrap_or_else(|| self.reserve());
        if let Some(rec_id) = rec_id {
            self.debug.recursive.insert(rec_id.clone(), node_id);
        }
        if known.is_none() {
            self.debug.identified.insert(key, node_id);
            let node = make(self)?;
            self.define(node_id, node);
        }
        Ok(Metadata::Id(node_id))
    }

    /// Lists each global variable in its compile unit, and returns the units. It is the last step of an export.
    pub(crate) fn finish_units(&mut self) -> Vec<Metadata> {
        let mut lists: FxHashMap<u32, Vec<Metadata>> = FxHashMap::default();
        let mut seen = FxHashSet::default();
        for global in std::mem::take(&mut self.debug.globals) {
            // LLVM emits no variable that is not listed, so one whose scopes lead to no unit joins the first.
            let unit = self.unit_around(&global).or(self.debug.units.first().copied());
            match unit {
                Some(unit) if seen.insert(global.clone()) => lists.entry(unit).or_default().push(global),
                _ => {}
            }
        }
        for unit in self.debug.units.clone() {
            let Some(globals) = lists.remove(&unit) else { continue };
            let list = self.tuple(globals);
            if let Some(node) = self.get(unit).map(|node| with_field(node, "globals", list)) {
                self.define(unit, node);
            }
        }
        self.debug.units.iter().map(|&unit| Metadata::Id(unit)).collect()
    }

    fn unit_around(&self, global: &Metadata) -> Option<u32> {
        let mut current = field_of(self.node(global)?, "var")?;
        // A recursive type can be its own scope.
        for _ in 0..NESTING_LIMIT {
            let node = self.node(current)?;
            match current {
                &Metadata::Id(id) if is_kind(node, CompileUnit::KIND) => return Some(id),
                _ => current = field_of(node, "unit").or(field_of(node, "scope"))?,
            }
        }
        None
    }
}

impl Importer<'_> {
    /// The attribute for any metadata of debug information.
    pub(super) fn entry(&mut self, value: &Metadata) -> Option<Attribute> {
        let id = match value {
            &Metadata::Id(id) => id,
            Metadata::Node(node) => return Attribute::try_new(read_expression(node.get()?)?).ok(),
            _ => return (as_words(value) == Some("null")).then(|| Attribute::new(NullType)),
        };
        if let Some(rec_id) = self.stub_of(id) {
            let (rec_id, is_rec_self) = (Some(rec_id), true);
            return Some(match is_kind(self.table.node(value)?, Subprogram::KIND) {
                true => Attribute::new(Subprogram { rec_id, is_rec_self, ..Default::default() }),
                false => Attribute::new(CompositeType { rec_id, is_rec_self, ..Default::default() }),
            });
        }
        self.once(Role::Entry, value, |from, id, node| from.new_entry(id, node))
    }

    fn new_entry(&mut self, id: u32, node: &Node) -> Option<Attribute> {
        macro_rules! regular {
            ($($kind:ident)*) => {$(
                if is_kind(node, $kind::KIND) {
                    return self.imported_entry::<$kind>(id, node);
                }
            )*};
        }
        regular_entries!(regular);
        regular!(CompileUnit GlobalVariable GlobalVariableExpression LexicalBlock LexicalBlockFile);
        if is_kind(node, CompositeType::KIND) {
            let (composite, rec_id) = self.inside(id, |from| CompositeType::import_fields(id, node, from))?;
            Attribute::try_new(CompositeType { rec_id, ..composite }).ok()
        } else if is_kind(node, Subprogram::KIND) {
            let (subprogram, rec_id) = self.inside(id, |from| Subprogram::import_fields(id, node, from))?;
            Attribute::try_new(Subprogram { rec_id, ..subprogram }).ok()
        } else if let [name, value] = node.fields().as_slice()
            && node.kind().is_none()
        {
            Attribute::try_new(Annotation::new(as_string(name.value())?.clone(), as_string(value.value())?.clone()))
                .ok()
        } else {
            Attribute::try_new(read_expression(node)?).ok()
        }
    }

    fn imported_entry<E: Entry>(&mut self, id: u32, node: &Node) -> Option<Attribute> {
        Attribute::try_new(E::import_fields(id, node, self)?).ok()
    }
}
