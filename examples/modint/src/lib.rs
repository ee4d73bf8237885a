//! A dialect for arithmetic modulo a constant.

pub mod expand;
mod interpret;
pub mod lower;
pub mod ops;
mod simplify;
pub mod types;

use isogloss::passes::Inlining;
use isogloss::prelude::*;

/// Arithmetic modulo a constant.
#[dialect(
    "modint",
    types(types::ModInt),
    ops(ops::Constant, ops::Reduce, ops::Lift, ops::Add, ops::Mul, ops::Pow),
    requires(isogloss::arith::ArithDialect),
    register = register
)]
pub struct ModIntDialect;

fn register(registry: &mut Registry) {
    // `--inline` copies only the ops of dialects that allow it.
    registry.provide(Inlining::all());
    simplify::register(registry);
    interpret::register(registry);
}
