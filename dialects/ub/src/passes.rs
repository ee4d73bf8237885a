//! The lowering of `ub` to `llvm`.

use isogloss_ir::Registry;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::patterns::apply_patterns;
use isogloss_passes::conversion::{Conversion, Converted, Lowering};
use isogloss_passes::pass;
use isogloss_passes::rewrite::Rewrite;

use crate::ops::{Poison, Unreachable};

pass! {
    /// Lowers `ub` to the `llvm` dialect.
    pub struct ConvertUbToLlvm("convert-ub-to-llvm", SymbolTables, |_, run| apply_patterns(run, "ub", add_patterns));
}

pub(crate) fn register(registry: &mut Registry) {
    registry.require::<isogloss_llvm::LlvmDialect>().provide(Lowering::new().with_patterns(add_patterns));
}

fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion.with(poison).with_for::<Unreachable>(|_, _| Rewrite::replace(llvm::Unreachable::build))
}

/// A value that is split becomes poison in each part.
fn poison(op: Poison<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let parts = converted.types([op.result().ty()])?;
    Rewrite::replace(move |b| parts.into_iter().map(|ty| llvm::Poison::build(b, ty)).collect::<Vec<_>>())
}
