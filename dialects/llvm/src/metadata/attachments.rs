//! Which property of an op stands for which attachment of an instruction, a function or a global.

use std::sync::LazyLock;

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::{Attribute, Identifier, Op, ShortList};
use rustc_hash::FxHashMap;

use super::export::{Exporter, expected};
use super::import::Importer;
use super::{Exported, as_constant, as_string, constant, is_kind};
use crate::attributes::{ATTACHMENTS, Dereferenceable, MMRA, Metadata, Node, TypedValue, Undef, VectorTypeHint};
use crate::ops;

/// How a property and an attachment correspond.
pub(super) struct Attachment {
    /// The name of the property, or of the discardable attribute if it has a dot.
    pub(super) property: &'static str,
    /// The name of the attachment.
    pub(super) name: &'static str,
    /// It gives `None` if the value needs no attachment of this name.
    pub(super) export: fn(&mut Exporter<'_>, Op<'_>, &Attribute) -> Exported<Option<Metadata>>,
    pub(super) import: fn(&mut Importer<'_>, &Metadata) -> Option<Attribute>,
}

/// All attachments but `!dbg`, in the order in which they are written.
pub(super) static ATTACHMENT_KINDS: &[Attachment] = &[
    Attachment {
        property: "tbaa",
        name: "tbaa",
        export: |to, _, tags| to.tbaa(tags),
        import: |from, tag| from.tbaa(tag),
    },
    Attachment {
        property: "branch_weights",
        name: "prof",
        export: export_weights,
        import: |from, node| {
            let weights = profile(from, node, "branch_weights")?.into_iter().map(|weight| weight as i32);
            Some(DenseArray::from_iter(weights).into())
        },
    },
    Attachment {
        property: "function_entry_count",
        name: "prof",
        export: |to, _, count| {
            let count = count.as_i64().ok_or_else(|| expected("an integer as the entry count", count))?;
            Ok(Some(to.tuple([Metadata::String("function_entry_count".into()), constant(64, count)])))
        },
        import: |from, node| Some((*profile(from, node, "function_entry_count")?.first()?).into()),
    },
    Attachment { property: "invariant", name: "invariant.load", export: empty_tuple, import: present },
    Attachment {
        property: "alias_scopes",
        name: "alias.scope",
        export: |to, _, scopes| to.scope_list(scopes),
        import: |from, list| from.scope_list(list),
    },
    Attachment {
        property: "noalias_scopes",
        name: "noalias",
        export: |to, _, scopes| to.scope_list(scopes),
        import: |from, list| from.scope_list(list),
    },
    Attachment {
        property: "nontemporal",
        name: "nontemporal",
        export: |to, _, _| Ok(Some(to.tuple([constant(32, 1)]))),
        import: present,
    },
    Attachment { property: "invariantGroup", name: "invariant.group", export: empty_tuple, import: present },
    Attachment {
        property: "loop_annotation",
        name: "llvm.loop",
        export: |to, branch, annotation| to.loop_of(branch, annotation).map(Some),
        import: |from, node| from.loop_annotation(node),
    },
    // Front ends also use this name, which survives on the branches of other dialects.
    Attachment {
        property: "llvm.loop_annotation",
        name: "llvm.loop",
        export: |to, branch, annotation| {
            let is_only = branch.successors().len() > 0 && branch.attribute("loop_annotation").is_none();
            is_only.then(|| to.loop_of(branch, annotation)).transpose()
        },
        import: |_, _| None,
    },
    Attachment {
        property: "access_groups",
        name: "llvm.access.group",
        export: |to, _, groups| to.access_groups(groups),
        import: |from, groups| from.access_groups(groups),
    },
    Attachment {
        property: MMRA,
        name: "mmra",
        export: |to, _, tags| to.mmra(tags),
        import: |from, tags| from.mmra(tags),
    },
    Attachment {
        property: "dereferenceable",
        name: "dereferenceable",
        export: |to, _, claim| export_dereferenceable(to, claim, false),
        import: |from, node| import_dereferenceable(from, node, false),
    },
    Attachment {
        property: "dereferenceable",
        name: "dereferenceable_or_null",
        export: |to, _, claim| export_dereferenceable(to, claim, true),
        import: |from, node| import_dereferenceable(from, node, true),
    },
    Attachment { property: "vec_type_hint", name: "vec_type_hint", export: export_type_hint, import: import_type_hint },
    sizes("work_group_size_hint"),
    sizes("reqd_work_group_size"),
    Attachment {
        property: "intel_reqd_sub_group_size",
        name: "intel_reqd_sub_group_size",
        export: |to, _, size| Ok(size.as_i64().map(|size| to.tuple([constant(32, size)]))),
        import: |from, node| Some((as_constant(from.elements(node)?.first()?)? as i32).into()),
    },
    // MLIR has no property for these. They are the ones that ordinary C and C++ give.
    plain("llvm.md.align"),
    plain("llvm.md.annotation"),
    plain("llvm.md.fpmath"),
    plain("llvm.md.nonnull"),
    plain("llvm.md.nosanitize"),
    plain("llvm.md.noundef"),
    plain("llvm.md.prof"),
    plain("llvm.md.range"),
    plain("llvm.md.srcloc"),
    plain("llvm.md.tbaa.struct"),
    plain("llvm.md.unpredictable"),
];

/// The positions in [`ATTACHMENT_KINDS`] for each property.
static KINDS_BY_PROPERTY: LazyLock<FxHashMap<Identifier, Vec<usize>>> = LazyLock::new(|| {
    let mut positions: FxHashMap<Identifier, Vec<usize>> = FxHashMap::default();
    for (position, kind) in ATTACHMENT_KINDS.iter().enumerate() {
        positions.entry(kind.property.into()).or_default().push(position);
    }
    positions
});

/// An attachment of a kernel that is a tuple of sizes, and has the name of its property.
const fn sizes(name: &'static str) -> Attachment {
    Attachment {
        property: name,
        name,
        export: |to, _, sizes| {
            Ok(sizes.get().map(|it: &DenseArray| to.tuple(it.integers().map(|size| constant(32, size)))))
        },
        import: |from, node| {
            let sizes =
                from.elements(node)?.iter().map(|size| Some(as_constant(size)? as i32)).collect::<Option<DenseArray>>();
            sizes.map(Into::into)
        },
    }
}

/// The attachment `NAME`, which the attribute `llvm.md.NAME` holds as a [plain array](super::plain).
const fn plain(property: &'static str) -> Attachment {
    Attachment {
        property,
        name: property.split_at("llvm.md.".len()).1,
        export: |to, _, array| to.plain_node(array).map(Some),
        import: |from, node| from.plain(node),
    }
}

fn export_dereferenceable(to: &mut Exporter<'_>, claim: &Attribute, may_be_null: bool) -> Exported<Option<Metadata>> {
    let claim: &Dereferenceable = claim.get().ok_or_else(|| expected("an `#llvm.dereferenceable`", claim))?;
    Ok((claim.may_be_null() == may_be_null).then(|| to.tuple([constant(64, claim.bytes() as i64)])))
}

fn import_dereferenceable(from: &mut Importer<'_>, node: &Metadata, may_be_null: bool) -> Option<Attribute> {
    let bytes = as_constant(from.elements(node)?.first()?)?;
    Some(Attribute::new(Dereferenceable::new(bytes as u64, may_be_null)))
}

fn export_type_hint(to: &mut Exporter<'_>, _: Op<'_>, hint: &Attribute) -> Exported<Option<Metadata>> {
    let hint: &VectorTypeHint = hint.get().ok_or_else(|| expected("an `#llvm.vec_type_hint`", hint))?;
    let sample = Metadata::Constant(TypedValue::new(hint.hint(), Attribute::new(Undef)));
    Ok(Some(to.tuple([sample, constant(32, hint.is_signed().into())])))
}

fn import_type_hint(from: &mut Importer<'_>, node: &Metadata) -> Option<Attribute> {
    let elements = from.elements(node)?;
    let [Metadata::Constant(sample), is_signed] = &elements[..] else { return None };
    Attribute::try_new(VectorTypeHint::new(sample.ty(), as_constant(is_signed)? != 0)).ok()
}

fn empty_tuple(to: &mut Exporter<'_>, _: Op<'_>, _: &Attribute) -> Exported<Option<Metadata>> {
    Ok(Some(to.tuple([])))
}

fn present(_: &mut Importer<'_>, _: &Metadata) -> Option<Attribute> {
    Some(Attribute::UNIT)
}

fn export_weights(to: &mut Exporter<'_>, _: Op<'_>, weights: &Attribute) -> Exported<Option<Metadata>> {
    let weights: &DenseArray = weights.get().ok_or_else(|| expected("a dense array of weights", weights))?;
    let elements = weights.integers().map(|weight| constant(32, weight));
    Ok((!weights.is_empty()).then(|| to.tuple([Metadata::String("branch_weights".into())].into_iter().chain(elements))))
}

/// The numbers in a `!prof` node of this kind.
fn profile(from: &mut Importer<'_>, node: &Metadata, kind: &str) -> Option<Vec<i64>> {
    let elements = from.elements(node)?;
    let (_, numbers) = elements.split_first().filter(|(name, _)| as_string(name).is_some_and(|name| name == kind))?;
    numbers.iter().map(|number| as_constant(number)).collect()
}

impl Exporter<'_> {
    /// The attachments of `op`, each with its name. A function must come before its instructions.
    pub(crate) fn attachments(&mut self, op: Op<'_>) -> Exported<ShortList<(&'static str, Metadata)>> {
        let mut attachments = ShortList::default();
        for node in self.debug_attachments(op)? {
            attachments.push(("dbg", node));
        }
        let attributes = op.discardable_attributes();
        let qualified = attributes.iter().filter(|(name, _)| name.as_str().contains('.'));
        let mut found = ShortList::default();
        for (name, value) in op.explicit_properties().chain(qualified) {
            if let Some(positions) = KINDS_BY_PROPERTY.get(&name) {
                found.extend(positions.iter().map(|&position| (position, value)));
            }
        }
        found.sort_by_key(|&(position, _)| position);
        for &(position, value) in &found {
            let kind = &ATTACHMENT_KINDS[position];
            attachments.extend((kind.export)(self, op, value)?.map(|node| (kind.name, node)));
        }
        if attributes.is_empty() {
            return Ok(attachments);
        }
        if let Some(attached) = attributes.get(ATTACHMENTS) {
            let attached: &Node =
                attached.get().ok_or_else(|| expected("an `#llvm.md` in `llvm.attached`", attached))?;
            for field in attached.fields() {
                attachments.push((field.name().map_or("", |name| name.as_str()), field.value().clone()));
            }
        }
        if let Some(site) = self.call_site_of(op)? {
            for (name, node) in attachments.iter_mut() {
                *node = match *name {
                    "llvm.loop" => self.inlined_loop(node, &site)?,
                    _ => self.inlined_assignment(node, &site),
                };
            }
        }
        Ok(attachments)
    }

    /// The `!dbg` of `op`. Only a global can have several.
    fn debug_attachments(&mut self, op: Op<'_>) -> Exported<Vec<Metadata>> {
        if op.is::<ops::Func>() {
            return Ok(self.enter_function(op)?.into_iter().collect());
        }
        if op.is::<ops::Global>() || op.is::<ops::IFunc>() {
            self.locations.function = None;
        }
        let mut nodes: Vec<Metadata> = self.location_of(op)?.into_iter().collect();
        if op.is::<ops::Global>() {
            for variable in op.attribute("dbg_exprs").and_then(Attribute::get).into_iter().flat_map(Array::iter) {
                nodes.push(self.global_variable(variable)?);
            }
        } else if let Some(function) = self.locations.function.clone()
            && nodes.is_empty()
            && op.is::<ops::CallSiteOp>()
        {
            // LLVM requires a location of each call that it could inline.
            nodes.push(self.line_zero(function));
        }
        Ok(nodes)
    }

    /// The node for a variable expression of a global, which its compile unit will list.
    pub(super) fn global_variable(&mut self, variable: &Attribute) -> Exported {
        let node = self.entry(variable)?;
        self.debug.globals.push(node.clone());
        Ok(node)
    }

    /// If `value` is the id of an assignment, a copy of it for the call `site`. Otherwise `value`.
    pub(super) fn inlined_assignment(&mut self, value: &Metadata, site: &Metadata) -> Metadata {
        let Some(node) = self.node(value).filter(|node| is_kind(node, "DIAssignID")).cloned() else {
            return value.clone();
        };
        let key = (value.clone(), site.clone());
        if let Some(copy) = self.locations.inlined.get(&key) {
            return copy.clone();
        }
        let id = self.reserve();
        self.locations.inlined.insert(key, Metadata::Id(id));
        self.define(id, node)
    }
}
