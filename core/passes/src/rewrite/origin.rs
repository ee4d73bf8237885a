//! Attributes that only say where an op came from.

use isogloss_ir::{Attribute, Identifier, Ir, Op, OpId};

/// The names of a dialect's discardable attributes that, like a location, only say where an op came from. The dialect
/// offers it by [`Registry::provide`](isogloss_ir::Registry::provide).
///
/// Ops that differ only in those are equivalent, and the ops that a pattern builds to replace one inherit them.
#[derive(Clone, Copy, Debug)]
pub struct OriginAttributes(&'static [&'static str]);

impl OriginAttributes {
    /// The service for these names, each of which starts with the namespace of the dialect.
    pub const fn new(names: &'static [&'static str]) -> Self {
        Self(names)
    }
}

fn is_origin(op: Op<'_>, name: Identifier) -> bool {
    let dialect = name.namespace().and_then(|namespace| op.context().dialect(namespace));
    dialect.and_then(|dialect| dialect.service()).is_some_and(|OriginAttributes(names)| names.contains(&name.as_str()))
}

/// The discardable attributes of `op` that say more than where it came from.
pub(crate) fn significant_attributes(op: Op<'_>) -> impl Iterator<Item = (Identifier, &Attribute)> {
    op.discardable_attributes().iter().filter(move |&(name, _)| !is_origin(op, name))
}

/// Runs `build`, which inserts ops just before `original`, and gives those the origin of `original`.
pub(crate) fn with_origin_of<R>(ir: &mut Ir, original: OpId, build: impl FnOnce(&mut Ir) -> R) -> R {
    let view = ir.op(original);
    let origin = view.discardable_attributes().iter().filter(|&(name, _)| is_origin(view, name));
    let origin: Vec<(Identifier, Attribute)> = origin.map(|(name, value)| (name, value.clone())).collect();
    let previous = view.previous().map(Op::id);
    let built = build(ir);
    let is_intact = || previous.is_none_or(|op| ir.try_op(op).is_some());
    if let Some(view) = ir.try_op(original).filter(|_| !origin.is_empty() && is_intact()) {
        let new = std::iter::successors(view.previous(), |op| op.previous()).take_while(|op| Some(op.id()) != previous);
        let new: Vec<OpId> = new.filter(|&op| takes_origin(op)).map(Op::id).collect();
        for op in new {
            for (name, value) in &origin {
                ir.set_attribute(op, *name, value.clone());
            }
        }
    }
    built
}

/// A constant is shared by its users, so it comes from nowhere.
fn takes_origin(op: Op<'_>) -> bool {
    !op.has_trait::<isogloss_ir::traits::ConstantLike>() && op.discardable_attributes().is_empty()
}
