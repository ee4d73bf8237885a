//! The passes of the dialect.

use isogloss_ir::Registry;
use isogloss_passes::Inlining;

pub(crate) fn register(registry: &mut Registry) {
    registry.provide(Inlining::all());
}
