//! The search for the uses of nodes that an attribute can replace.

use std::ops::Range;

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::{Attribute, Op, OpDef, OpId, OpName, OpState};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, Edit, Site, collect_ids, ids_in};
use crate::attributes::debug::{Expression, GlobalVariableExpression, Label, LocalVariable, Subprogram};
use crate::attributes::{ATTACHMENTS, DEBUG_LOCATION, Field, Metadata, Node};
use crate::metadata::attachments::{ATTACHMENT_KINDS, Attachment};
use crate::metadata::compare::Comparison;
use crate::metadata::export::Exporter;
use crate::metadata::import::Importer;
use crate::metadata::named::PlainList;
use crate::metadata::{COMPILE_UNITS, Table, field_of, is_kind, states_debug_version};
use crate::ops;
use crate::types::PointerType;

/// What a node is used as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Location,
    Entry,
    /// A node of named metadata.
    Plain,
    /// The attachment at this position of [`ATTACHMENT_KINDS`].
    Attachment(usize),
}

/// What many ops have in common, and so get the same changes for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject<'a> {
    Location(u32),
    Attachments { attached: &'a Attribute, op: OpName, successors: usize },
}

/// The search for changes.
pub(super) struct Search<'a> {
    importer: Importer<'a>,
    exporter: Exporter<'a>,
    comparison: Comparison,
    exact: FxHashMap<(Use, u32), Option<Attribute>>,
    /// The first node that each loop annotation was imported from.
    first_loops: FxHashMap<Attribute, u32>,
    /// The positions of the changes that were found for the first op with each of these.
    known: FxHashMap<Subject<'a>, Range<usize>>,
    /// The function whose body is being searched.
    function: Option<OpId>,
    pub(super) changes: Vec<Change>,
    pub(super) sites: Vec<Site>,
    /// The nodes with a use that no change removes.
    pub(super) remaining: Vec<u32>,
    /// What takes the place of the named metadata that the changes erase.
    pub(super) named_lists: Vec<PlainList>,
}

impl<'a> Search<'a> {
    pub(super) fn new(table: Table<'a>) -> Self {
        Self {
            comparison: Comparison::new(&table),
            importer: Importer::new(table.clone()),
            exporter: Exporter::beside(table),
            exact: FxHashMap::default(),
            first_loops: FxHashMap::default(),
            known: FxHashMap::default(),
            function: None,
            changes: Vec::new(),
            sites: Vec::new(),
            remaining: Vec::new(),
            named_lists: Vec::new(),
        }
    }

    pub(super) fn module(&mut self, module: Op<'a>) {
        let mut unit_lists = Vec::new();
        let mut other_lists = Vec::new();
        self.op(module);
        for definition in module.children() {
            if let Some(named) = definition.cast::<ops::NamedMetadata>() {
                if named.key() == COMPILE_UNITS { &mut unit_lists } else { &mut other_lists }.push(named);
                continue;
            }
            self.op(definition);
            self.function = definition.is::<ops::Func>().then(|| definition.id());
            for op in definition.walk().skip(1) {
                self.op(op);
            }
            self.function = None;
        }
        // These lists are replaced all together or not at all, which keeps their order. They reach no distinct node, so
        // the changes are never cancelled.
        self.named_lists = self.plain_lists(&other_lists).unwrap_or_default();
        for list in other_lists {
            self.propose(*list, ids_in(list.nodes()), (!self.named_lists.is_empty()).then_some(Edit::Erase));
        }
        // The writer lists the units that attributes hold, and then adds the version if the module states none.
        let is_derived =
            matches!(unit_lists[..], [only] if states_debug_version(module) && self.lists_units(only.nodes()));
        for list in &unit_lists {
            self.propose(**list, ids_in(list.nodes()), is_derived.then_some(Edit::Erase));
        }
        if unit_lists.is_empty() {
            let units = self.importer.table.0.iter().filter(|(_, node)| is_kind(node, "DICompileUnit"));
            self.remaining.extend(units.map(|(&id, _)| id));
        }
    }

    fn op(&mut self, op: Op<'a>) {
        if let Some(record) = op.cast::<ops::DebugRecord>() {
            let edit = self.record(record);
            self.propose(op, ids_in(record.record()), edit);
        } else if let Some(argument) = op.cast::<ops::MetadataValue>() {
            match self.scope_declaration(argument) {
                Some((call, edit)) => self.propose(call, ids_in(argument.contents()), Some(edit)),
                None => self.remaining.extend(ids_in(argument.contents())),
            }
        } else if !op.discardable_attributes().is_empty() {
            self.attachments(op);
        }
    }

    /// `lists` with their nodes as plain arrays, if all can be.
    fn plain_lists(&mut self, lists: &[ops::NamedMetadata<'a>]) -> Option<Vec<PlainList>> {
        let mut names = FxHashSet::default();
        let mut plain_lists = Vec::new();
        for list in lists {
            let nodes = list.nodes().fields().map(|field| self.exact(Use::Plain, field.value(), **list));
            plain_lists.push(PlainList { name: list.key().clone(), nodes: nodes.collect::<Option<_>>()? });
            if !names.insert(list.key()) {
                return None;
            }
        }
        Some(plain_lists)
    }

    fn propose(&mut self, op: Op<'a>, nodes: Vec<u32>, edit: Option<Edit>) {
        match edit {
            Some(edit) => {
                self.sites.push(Site { op: op.id(), function: self.function, change: self.changes.len() });
                self.changes.push(Change { nodes, edit });
            }
            None => self.remaining.extend(nodes),
        }
    }

    /// The attribute that says exactly what `value` does, for a use by `op`.
    fn exact(&mut self, usage: Use, value: &Metadata, op: Op<'a>) -> Option<Attribute> {
        let &Metadata::Id(id) = value else { return None };
        if let Some(known) = self.exact.get(&(usage, id)) {
            return known.clone();
        }
        let imported = match usage {
            Use::Location => self.importer.location(value),
            Use::Plain => self.importer.plain(value),
            Use::Entry => self.importer.entry(value),
            Use::Attachment(kind) => (ATTACHMENT_KINDS[kind].import)(&mut self.importer, value),
        };
        let exact = imported.filter(|attribute| {
            let exported = match usage {
                Use::Plain => self.exporter.plain_node(attribute).map(Some),
                Use::Location | Use::Entry => self.exporter.stated_location(attribute),
                Use::Attachment(kind) if ATTACHMENT_KINDS[kind].name == "llvm.loop" => {
                    let loop_id = self.loop_id(attribute, id).map(i64::from);
                    self.exporter.loop_node(attribute, loop_id).map(Some)
                }
                Use::Attachment(kind) => (ATTACHMENT_KINDS[kind].export)(&mut self.exporter, op, attribute),
            };
            exported.ok().flatten().is_some_and(|exported| self.comparison.matches(&self.exporter, value, &exported))
        });
        self.exact.insert((usage, id), exact.clone());
        exact
    }

    /// The `llvm.loop_id` for the node `id`, which it needs if an earlier node has the same annotation.
    fn loop_id(&mut self, annotation: &Attribute, id: u32) -> Option<u32> {
        (*self.first_loops.entry(annotation.clone()).or_insert(id) != id).then_some(id)
    }

    fn attachments(&mut self, op: Op<'a>) {
        let attributes = op.discardable_attributes();
        let attached = attributes.get(ATTACHMENTS);
        let fields = || attached.and_then(Attribute::get::<Node>).into_iter().flat_map(Node::fields);
        match attributes.get(DEBUG_LOCATION).and_then(|id| u32::try_from(id.as_i64()?).ok()) {
            Some(id) if op.is::<ops::Global>() => {
                // The reader has put any further variables among the other attachments.
                let is_variable = |field: &&Field| has_name(field, "dbg") && matches!(field.value(), Metadata::Id(_));
                let (variables, others): (Vec<&Field>, Vec<&Field>) = fields().partition(is_variable);
                let mut nodes = vec![id];
                for variable in variables {
                    collect_ids(variable.value(), &mut nodes);
                }
                let edit = self.global_variables(&nodes, op);
                self.propose(op, nodes, edit);
                return self.other_attachments(op, others);
            }
            Some(id) if op.is::<ops::Func>() => {
                let subprogram = self.exact(Use::Entry, &Metadata::Id(id), op).filter(Attribute::is::<Subprogram>);
                self.propose(op, vec![id], subprogram.map(Edit::Debug));
            }
            Some(id) => self.once(Subject::Location(id), op, |search| {
                let location = search.exact(Use::Location, &Metadata::Id(id), op);
                search.propose(op, vec![id], location.map(Edit::Debug));
            }),
            None => {}
        }
        if let Some(attached) = attached {
            let subject = Subject::Attachments { attached, op: op.name(), successors: op.successors().len() };
            self.once(subject, op, |search| search.other_attachments(op, fields().collect()));
        }
    }

    /// Gives `op` the changes for `subject`. The first time, `find` proposes them.
    fn once(&mut self, subject: Subject<'a>, op: Op<'a>, find: impl FnOnce(&mut Self)) {
        if let Some(positions) = self.known.get(&subject) {
            for change in positions.clone() {
                self.sites.push(Site { op: op.id(), function: self.function, change });
            }
            return;
        }
        let start = self.changes.len();
        find(self);
        self.known.insert(subject, start..self.changes.len());
    }

    /// Proposes changes for the attachments of `op` besides `!dbg`.
    fn other_attachments(&mut self, op: Op<'a>, fields: Vec<&Field>) {
        let mut counts: FxHashMap<_, usize> = FxHashMap::default();
        for field in &fields {
            *counts.entry(field.name()).or_default() += 1;
        }
        for field in fields {
            let mut kinds = ATTACHMENT_KINDS.iter().enumerate().filter(|(_, kind)| has_name(field, kind.name));
            let edit = kinds.find_map(|(position, kind)| self.attachment(op, field.value(), position, kind));
            let mut nodes = Vec::new();
            collect_ids(field.value(), &mut nodes);
            // `!dereferenceable` and `!dereferenceable_or_null` share a property.
            let is_taken =
                has_name(field, "dereferenceable_or_null") && counts.contains_key(&Some("dereferenceable".into()));
            self.propose(op, nodes, edit.filter(|_| counts[&field.name()] == 1 && !is_taken));
        }
    }

    fn attachment(&mut self, op: Op<'a>, node: &Metadata, position: usize, kind: &Attachment) -> Option<Edit> {
        let &Attachment { name, property, .. } = kind;
        let is_declared = op.name().description().fields().any(|field| field.name() == property);
        let &Metadata::Id(id) = node else { return None };
        if !is_declared && !property.contains('.') {
            return None;
        }
        let value = self.exact(Use::Attachment(position), node, op)?;
        // The verifier wants one weight for each successor, where LLVM also allows a count of calls.
        if property == "branch_weights"
            && let Some(weights) = value.get::<DenseArray>()
            && weights.len() != op.successors().len()
        {
            return None;
        }
        let loop_id = if name == "llvm.loop" { self.loop_id(&value, id) } else { None };
        Some(Edit::Attachment { name, property: property.into(), value, loop_id })
    }

    fn global_variables(&mut self, nodes: &[u32], global: Op<'a>) -> Option<Edit> {
        let mut variables = Vec::new();
        for &id in nodes {
            let variable = self.exact(Use::Entry, &Metadata::Id(id), global);
            let variable = variable.filter(Attribute::is::<GlobalVariableExpression>)?;
            self.exporter.global_variable(&variable).ok()?;
            variables.push(variable);
        }
        let value = Attribute::try_new(Array::from_iter(variables)).ok()?;
        Some(Edit::Attachment { name: "dbg", property: "dbg_exprs".into(), value, loop_id: None })
    }

    /// Whether the writer would list these compile units, and in each the same global variables.
    fn lists_units(&mut self, listed: &Node) -> bool {
        let units = self.exporter.finish_units();
        let nodes = &self.exporter;
        let globals = |unit| field_of(nodes.node(unit)?, "globals");
        listed.fields().len() == units.len()
            && listed.fields().map(Field::value).zip(&units).all(|(old, new)| {
                self.comparison.matches(nodes, old, new)
                    && match (globals(old), globals(new)) {
                        (Some(old), Some(new)) => self.comparison.matches(nodes, old, new),
                        (old, new) => old == new,
                    }
            })
    }

    fn record(&mut self, record: ops::DebugRecord<'a>) -> Option<Edit> {
        let elements: Vec<&Metadata> = record.record().fields().map(Field::value).collect();
        let (&location, elements) = elements.split_last()?;
        let mut properties = vec![(DEBUG_LOCATION, self.exact(Use::Location, location, *record)?)];
        let name = match record.record().kind()?.as_str() {
            "dbg_declare" => ops::DbgDeclare::op_name(),
            "dbg_value" => ops::DbgValue::op_name(),
            "dbg_label" => {
                let [label] = elements else { return None };
                properties.push(("label", self.exact(Use::Entry, label, *record).filter(Attribute::is::<Label>)?));
                return Some(Edit::Intrinsic { name: ops::DbgLabel::op_name(), properties, constant: None });
            }
            _ => return None,
        };
        let [operand, variable, expression] = elements else { return None };
        let (ty, constant) = match operand {
            Metadata::Operand(0) => (record.values().get(0)?.ty(), None),
            Metadata::Constant(constant) => (constant.ty(), Some(constant.clone())),
            _ => return None,
        };
        if name == ops::DbgDeclare::op_name() && !ty.is::<PointerType>() {
            return None;
        }
        let variable = self.exact(Use::Entry, variable, *record).filter(Attribute::is::<LocalVariable>)?;
        let steps = self.importer.entry(expression).filter(Attribute::is::<Expression>)?;
        let exported = self.exporter.entry(&steps).ok()?;
        properties.extend([("varInfo", variable), ("locationExpr", steps)]);
        (exported == **expression).then_some(Edit::Intrinsic { name, properties, constant })
    }

    /// If `argument` is that of a plain call which declares one alias scope: that call, and the op for it.
    fn scope_declaration(&mut self, argument: ops::MetadataValue<'a>) -> Option<(Op<'a>, Edit)> {
        let call = argument.result().single_use()?.op().cast::<ops::Call>()?;
        let site = call.cast::<ops::CallSiteOp>()?;
        let is_plain = site.direct_callee()?.root() == ops::NoAliasScopeDecl::INTRINSIC
            && call.operands().len() == 1
            && call.results().is_empty()
            && call.attribute(ATTACHMENTS).is_none()
            && is_default_call(call);
        let kind = ATTACHMENT_KINDS.iter().position(|kind| kind.name == "alias.scope").filter(|_| is_plain)?;
        let list = self.exact(Use::Attachment(kind), argument.contents().fields().next()?.value(), *call)?;
        let scope = list.get::<Array>().filter(|scopes| scopes.len() == 1)?.get(0)?.clone();
        let name = ops::NoAliasScopeDecl::op_name();
        Some((*call, Edit::Intrinsic { name, properties: vec![("scope", scope)], constant: None }))
    }
}

fn has_name(field: &Field, name: &str) -> bool {
    field.name().is_some_and(|own| own.as_str() == name)
}

/// Whether `call` has no attributes, flags or convention, which MLIR's ops for intrinsics could not hold.
fn is_default_call(call: ops::Call<'_>) -> bool {
    let structural = ["callee", "operandSegmentSizes", "op_bundle_sizes"];
    let defaults = OpState::new(call.name());
    call.explicit_properties()
        .all(|(name, value)| structural.contains(&name.as_str()) || defaults.property(name.as_str()) == Some(value))
}
