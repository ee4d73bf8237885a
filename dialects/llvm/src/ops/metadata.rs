//! The module's table of metadata, and metadata about values.

use isogloss_ir::traits::Pure;
use isogloss_ir::{Op, Text, Verdict, bail, ensure, op};

use crate::attributes::{Metadata, Node};
use crate::types::{AnyValue, MetadataType};

/// An entry of the module's table of metadata: `!id = node`.
#[op("llvm.metadata", syntax = "$id `=` ` ` `` $node attr-dict", verify = verify_entry)]
pub struct MetadataEntry {
    id: Property<i64>,
    node: Property<Node>,
}

fn verify_entry(entry: MetadataEntry<'_>) -> Verdict {
    ensure!(entry, u32::try_from(entry.id()).is_ok(), "needs an id from 0 to {}", u32::MAX);
    check_operands(*entry, entry.node())
}

/// A list of nodes under a name, such as `llvm.module.flags`.
#[op(
    "llvm.named_metadata",
    syntax = "$key `=` ` ` `` $nodes attr-dict",
    verify = |named: NamedMetadata<'_>| check_operands(*named, named.nodes())
)]
pub struct NamedMetadata {
    key: Property<Text>,
    nodes: Property<Node>,
}

/// Metadata as the argument of a call. The one field of `contents` is that metadata, and may name the operands.
#[op(
    "llvm.mlir.metadata",
    traits(Pure),
    syntax = "$contents (`(` $values^ `:` type($values) `)`)? attr-dict",
    verify = verify_value
)]
pub struct MetadataValue {
    contents: Property<Node>,
    values: Vec<Operand<AnyValue>>,
    result: Output<MetadataType>,
}

fn verify_value(value: MetadataValue<'_>) -> Verdict {
    ensure!(value, value.contents().fields().len() == 1, "needs contents with exactly one field");
    check_operands(*value, value.contents())
}

/// A debug record, such as `#dbg_value(..)`: a node of that kind, whose fields may name the operands.
#[op("llvm.dbg_record", syntax = "$record (`(` $values^ `:` type($values) `)`)? attr-dict", verify = verify_record)]
pub struct DebugRecord {
    record: Property<Node>,
    values: Vec<Operand<AnyValue>>,
}

fn verify_record(op: DebugRecord<'_>) -> Verdict {
    let is_record = op.record().kind().is_some_and(|kind| kind.as_str().starts_with("dbg_"));
    ensure!(op, is_record, "needs a node whose kind starts with `dbg_`");
    check_operands(*op, op.record())
}

/// Numbers a value for metadata that names it where its definition does not dominate, as LLVM allows.
///
/// Once it is removed, that metadata says `poison`.
#[op("llvm.dbg_tag", traits(Pure), syntax = "$tag `=` $value attr-dict `:` type($value)")]
pub struct DebugTag {
    tag: Property<i64>,
    value: Operand<AnyValue>,
}

/// Checks that `op` has each operand that `node` names.
fn check_operands(op: Op<'_>, node: &Node) -> Verdict {
    let (mut next, mut pending) = (Some(node), Vec::new());
    while let Some(node) = next {
        for field in node.fields() {
            match field.value() {
                Metadata::Node(inner) => pending.extend(inner.get::<Node>()),
                &Metadata::Operand(at) if at as usize >= op.operands().len() => bail!(op, "has no operand %{at}"),
                _ => {}
            }
        }
        next = pending.pop();
    }
    Ok(())
}
