//! The edits by which ops take attributes in place of nodes.

use isogloss_ir::{Attribute, Identifier, Ir, Op, OpId, OpName, OpState};

use crate::attributes::{ATTACHMENTS, Field, LOOP_ID, Metadata, Node, TypedValue};
use crate::metadata::{ATTACHMENTS_NAME, DEBUG_LOCATION_NAME};
use crate::ops;

pub(super) enum Edit {
    /// Sets `llvm.dbg`.
    Debug(Attribute),
    /// Replaces the attachment `name` by a property. A global has all its variables in one.
    Attachment { name: &'static str, property: Identifier, value: Attribute, loop_id: Option<u32> },
    /// Replaces a debug record or a call by one of MLIR's ops. Its operand is `constant`, or else that of the record.
    Intrinsic { name: OpName, properties: Vec<(&'static str, Attribute)>, constant: Option<TypedValue> },
    /// Erases named metadata that the writer derives from something else.
    Erase,
}

impl Edit {
    pub(super) fn apply(&self, ir: &mut Ir, op: OpId) {
        match self {
            Self::Debug(value) => ir.set_attribute(op, *DEBUG_LOCATION_NAME, value.clone()),
            Self::Attachment { name, property, value, loop_id } => {
                match attachments_but(ir.op(op), name) {
                    Some(others) => ir.set_attribute(op, *ATTACHMENTS_NAME, others),
                    None => ir.remove_attribute(op, *ATTACHMENTS_NAME),
                }
                if *name == "dbg" {
                    ir.remove_attribute(op, *DEBUG_LOCATION_NAME);
                }
                ir.set_attribute(op, *property, value.clone());
                if let Some(id) = *loop_id {
                    ir.set_attribute(op, LOOP_ID, i64::from(id));
                }
            }
            Self::Intrinsic { name, properties, constant } => {
                let new = replace_by_intrinsic(ir, op, *name, constant.as_ref());
                for (property, value) in properties {
                    ir.set_attribute(new, *property, value.clone());
                }
            }
            Self::Erase => ir.erase_op(op).expect("named metadata has no result"),
        }
    }
}

/// Replaces a debug record or a call by an op called `name`, which has no properties yet.
fn replace_by_intrinsic(ir: &mut Ir, op: OpId, name: OpName, constant: Option<&TypedValue>) -> OpId {
    let old = ir.op(op);
    let mut state = OpState::new(name);
    state.set_attributes(old.discardable_attributes().clone());
    let mut erased = vec![op];
    if old.is::<ops::DebugRecord>() {
        state.add_operands(old.operands().ids());
    } else {
        erased.extend(old.operand(0).defining_op().map(Op::id));
    }
    let mut builder = ir.builder_before(op);
    state.add_operands(constant.map(|constant| ops::build_constant(&mut builder, constant.ty(), constant.value())));
    let new = builder.insert(state);
    ir.erase_ops(&erased).expect("only the call uses its argument");
    new
}

/// The `llvm.attached` of `op` without the ids under `name`. `None` if nothing is left.
fn attachments_but(op: Op<'_>, name: &str) -> Option<Attribute> {
    let is_removed = |field: &Field| {
        field.name().is_some_and(|own| own.as_str() == name) && matches!(field.value(), Metadata::Id(_))
    };
    let attached: &Node = op.discardable_attributes().get(ATTACHMENTS)?.get()?;
    let others: Vec<Field> = attached.fields().filter(|field| !is_removed(field)).cloned().collect();
    (!others.is_empty()).then(|| Attribute::new(Node::tuple(others)))
}
