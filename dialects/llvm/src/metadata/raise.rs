//! Replacing the reader's own forms of metadata by MLIR's attributes, wherever those say exactly the same.
//!
//! Each use of a node is imported, exported again, and [compared](super::compare) with the original. If they match, a
//! change is proposed. But a distinct node must not end up both in the table and in an attribute, since it would then be
//! written as two. So the nodes that the remaining uses reach are *kept*, and a change is cancelled if it reaches a
//! distinct node that is kept. That leaves one more use, and so on. Each node is marked at most once in either direction,
//! so the time is linear.
//!
//! All debug information of a compile unit reaches that unit, which is distinct. So it is replaced as a whole or not at all.

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::{Attribute, Ir, Op, OpDef, OpId, OpName, OpState};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attachments::{ATTACHMENT_KINDS, Attachment};
use super::compare::Comparison;
use super::export::Exporter;
use super::import::Importer;
use super::named::{PlainList, add_lists};
use super::{COMPILE_UNITS, Table, field_of, states_debug_version};
use crate::attributes::debug::{Expression, GlobalVariableExpression, Label, LocalVariable, Subprogram};
use crate::attributes::{ATTACHMENTS, DEBUG_LOCATION, Field, LOOP_ID, Metadata, Node, TypedValue};
use crate::ops;
use crate::types::PointerType;

/// Replaces metadata in `ir`, whose root is a module that has just been read.
pub(crate) fn raise(ir: &mut Ir) {
    let table = Table::of(ir.root());
    if table.0.is_empty() && !ir.root().children().any(|op| op.is::<ops::NamedMetadata>()) {
        return;
    }
    let mut survey = Survey::new(table.clone());
    survey.module(ir.root());
    let Survey { changes, remaining, named_lists, .. } = survey;
    if changes.is_empty() {
        return;
    }
    let (changes, unused) = settle(&table, changes, remaining);
    let entries = ir.root().children().filter_map(Op::cast::<ops::MetadataEntry>);
    let unused: Vec<OpId> =
        entries.filter(|entry| unused.contains(&(entry.id() as u32))).map(|it| Op::id(*it)).collect();
    ir.erase_ops(&unused).expect("an entry has no result");
    for Change { op, edit, .. } in changes {
        edit.apply(ir, op);
    }
    add_lists(ir, named_lists);
}

/// A way to do without some uses of nodes.
struct Change {
    op: OpId,
    /// The nodes that `op` then no longer uses.
    nodes: Vec<u32>,
    edit: Edit,
}

enum Edit {
    /// Sets `llvm.dbg`.
    Debug(Attribute),
    /// Replaces the attachment `name` by a property. A global has all its variables in one.
    Attachment { name: &'static str, property: &'static str, value: Attribute, loop_id: Option<u32> },
    /// Replaces a debug record or a call by one of MLIR's ops. Its operand is `constant`, or else that of the record.
    Intrinsic { name: OpName, properties: Vec<(&'static str, Attribute)>, constant: Option<TypedValue> },
    /// Erases named metadata that the writer derives from something else.
    Erase,
}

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

/// The search for changes.
struct Survey<'a> {
    importer: Importer<'a>,
    exporter: Exporter<'a>,
    comparison: Comparison,
    exact: FxHashMap<(Use, u32), Option<Attribute>>,
    /// The first node that each loop annotation was imported from.
    first_loops: FxHashMap<Attribute, u32>,
    changes: Vec<Change>,
    /// The nodes with a use that no change removes.
    remaining: Vec<u32>,
    /// What takes the place of the named metadata that the changes erase.
    named_lists: Vec<PlainList>,
}

/// Appends the ids that `value` refers to, also through nodes in place.
fn collect_ids(value: &Metadata, ids: &mut Vec<u32>) {
    let (mut next, mut pending) = (Some(value), Vec::new());
    while let Some(value) = next {
        match value {
            &Metadata::Id(id) => ids.push(id),
            Metadata::Node(node) => pending.extend(node.get().into_iter().flat_map(Node::fields).map(Field::value)),
            _ => {}
        }
        next = pending.pop();
    }
}

fn ids_in(node: &Node) -> Vec<u32> {
    let mut ids = Vec::new();
    for field in node.fields() {
        collect_ids(field.value(), &mut ids);
    }
    ids
}

impl<'a> Survey<'a> {
    fn new(table: Table<'a>) -> Self {
        Self {
            comparison: Comparison::new(&table),
            importer: Importer::new(table.clone()),
            exporter: Exporter::beside(table),
            exact: FxHashMap::default(),
            first_loops: FxHashMap::default(),
            changes: Vec::new(),
            remaining: Vec::new(),
            named_lists: Vec::new(),
        }
    }

    fn module(&mut self, module: Op<'a>) {
        let mut unit_lists = Vec::new();
        let mut other_lists = Vec::new();
        for op in module.walk() {
            if let Some(named) = op.cast::<ops::NamedMetadata>() {
                if named.key() == COMPILE_UNITS { &mut unit_lists } else { &mut other_lists }.push(named);
            } else if let Some(record) = op.cast::<ops::DebugRecord>() {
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
            let units = self.importer.table.0.iter().filter(|(_, node)| super::is_kind(node, "DICompileUnit"));
            self.remaining.extend(units.map(|(&id, _)| id));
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
            Some(edit) => self.changes.push(Change { op: op.id(), nodes, edit }),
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
        let attached = attributes.get(ATTACHMENTS).and_then(Attribute::get::<Node>);
        let mut fields: Vec<&Field> = attached.into_iter().flat_map(Node::fields).collect();
        let has_name = |field: &Field, name: &str| field.name().is_some_and(|own| own.as_str() == name);
        if let Some(id) = attributes.get(DEBUG_LOCATION).and_then(|id| u32::try_from(id.as_i64()?).ok()) {
            let mut nodes = vec![id];
            let edit = if op.is::<ops::Global>() {
                let is_variable =
                    |field: &mut &Field| has_name(field, "dbg") && matches!(field.value(), Metadata::Id(_));
                fields.extract_if(.., is_variable).for_each(|field| collect_ids(field.value(), &mut nodes));
                self.global_variables(&nodes, op)
            } else if op.is::<ops::Func>() {
                self.exact(Use::Entry, &Metadata::Id(id), op).filter(Attribute::is::<Subprogram>).map(Edit::Debug)
            } else {
                self.exact(Use::Location, &Metadata::Id(id), op).map(Edit::Debug)
            };
            self.propose(op, nodes, edit);
        }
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
        Some(Edit::Attachment { name, property, value, loop_id })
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
        Some(Edit::Attachment { name: "dbg", property: "dbg_exprs", value, loop_id: None })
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

/// Whether `call` has no attributes, flags or convention, which MLIR's ops for intrinsics could not hold.
fn is_default_call(call: ops::Call<'_>) -> bool {
    let structural = ["callee", "operandSegmentSizes", "op_bundle_sizes"];
    let defaults = OpState::new(call.name());
    call.explicit_properties()
        .all(|(name, value)| structural.contains(&name.as_str()) || defaults.property(name.as_str()) == Some(value))
}

/// Cancels the changes that would split a distinct node. Returns the others, and the nodes that are then unused.
fn settle(table: &Table<'_>, changes: Vec<Change>, remaining: Vec<u32>) -> (Vec<Change>, FxHashSet<u32>) {
    let parts: FxHashMap<u32, Vec<u32>> = table.0.iter().map(|(&id, node)| (id, ids_in(node))).collect();
    let parts_of = |id: u32| parts.get(&id).into_iter().flatten().copied();

    // Only the nodes that changes reach are of interest. Any other stays, and so counts as a remaining use of its parts.
    let mut holders: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    let mut changes_at: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
    for (position, change) in changes.iter().enumerate() {
        for &id in &change.nodes {
            changes_at.entry(id).or_default().push(position);
        }
    }
    let mut unused: FxHashSet<u32> = FxHashSet::default();
    let mut pending: Vec<u32> = changes_at.keys().copied().collect();
    while let Some(id) = pending.pop() {
        if unused.insert(id) {
            for part in parts_of(id) {
                holders.entry(part).or_default().push(id);
                pending.push(part);
            }
        }
    }
    let mut to_keep = remaining;
    to_keep.extend(table.0.keys().filter(|id| !unused.contains(id)).flat_map(|&id| parts_of(id)));

    let mut is_cancelled = vec![false; changes.len()];
    let mut barred = FxHashSet::default();
    while let Some(kept) = to_keep.pop() {
        if !unused.remove(&kept) {
            continue;
        }
        to_keep.extend(parts_of(kept));
        let mut to_bar =
            if table.0.get(&kept).is_some_and(|node| node.is_distinct()) { vec![kept] } else { Vec::new() };
        while let Some(id) = to_bar.pop() {
            if barred.insert(id) {
                to_bar.extend(holders.get(&id).into_iter().flatten());
                for &position in changes_at.get(&id).into_iter().flatten() {
                    if !std::mem::replace(&mut is_cancelled[position], true) {
                        to_keep.extend(&changes[position].nodes);
                    }
                }
            }
        }
    }
    let accepted = changes.into_iter().zip(is_cancelled).filter(|(_, is_cancelled)| !is_cancelled);
    let mut accepted: Vec<Change> = accepted.map(|(change, _)| change).collect();
    // An op is replaced only after its own attributes have been changed.
    accepted.sort_by_key(|change| matches!(change.edit, Edit::Intrinsic { .. }));
    (accepted, unused)
}

impl Edit {
    fn apply(self, ir: &mut Ir, op: OpId) {
        match self {
            Self::Debug(value) => ir.set_attribute(op, DEBUG_LOCATION, value),
            Self::Attachment { name, property, value, loop_id } => {
                remove_attachment(ir, op, name);
                ir.set_attribute(op, property, value);
                if let Some(id) = loop_id {
                    ir.set_attribute(op, LOOP_ID, i64::from(id));
                }
            }
            Self::Intrinsic { name, properties, constant } => {
                let old = ir.op(op);
                let mut state = OpState::new(name);
                state.set_attributes(old.discardable_attributes().clone());
                let argument = old.operands().next().and_then(|value| value.defined_by::<ops::MetadataValue>());
                let erased: Vec<OpId> = [op].into_iter().chain(argument.map(|holder| Op::id(*holder))).collect();
                if old.is::<ops::DebugRecord>() {
                    state.add_operands(old.operands().ids());
                }
                let mut builder = ir.builder_before(op);
                state.add_operands(constant.map(|it| ops::build_constant(&mut builder, it.ty(), it.value())));
                let new = builder.insert(state);
                for (property, value) in properties {
                    ir.set_attribute(new, property, value);
                }
                ir.erase_ops(&erased).expect("only the call uses its argument");
            }
            Self::Erase => ir.erase_op(op).expect("named metadata has no result"),
        }
    }
}

fn remove_attachment(ir: &mut Ir, op: OpId, name: &str) {
    if name == "dbg" {
        ir.remove_attribute(op, DEBUG_LOCATION);
    }
    let attached = ir.op(op).attribute(ATTACHMENTS).and_then(Attribute::get::<Node>);
    let is_removed = |field: &Field| {
        field.name().is_some_and(|own| own.as_str() == name) && matches!(field.value(), Metadata::Id(_))
    };
    let others: Vec<Field> =
        attached.into_iter().flat_map(Node::fields).filter(|field| !is_removed(field)).cloned().collect();
    if others.is_empty() {
        ir.remove_attribute(op, ATTACHMENTS);
    } else {
        ir.set_attribute(op, ATTACHMENTS, Attribute::new(Node::tuple(others)));
    }
}
