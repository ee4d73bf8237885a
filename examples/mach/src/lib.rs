//! A small machine-level dialect, written with the public API of isogloss alone.
//! `docs/guide/08-machine-dialect.md` builds it step by step.

#![forbid(unsafe_code)]

pub mod frame;
pub mod ops;
pub mod passes;
pub mod types;

use isogloss::func::FuncDialect;
use isogloss::func::ops::Return;
use isogloss::{Registry, dialect};

/// Registers, a stack that grows downward, calls and jumps.
#[dialect(
    "mach",
    requires(FuncDialect),
    types(types::Reg),
    ops(ops::Imm, ops::Push, ops::Pop, ops::AdjustSp, ops::StoreArg, ops::Call, ops::Jump, ops::JumpIfZero),
    register = register
)]
pub struct MachDialect;

fn register(registry: &mut Registry) {
    registry.attach::<dyn frame::UsesStack, Return>();
    registry.verify_body(frame::verify_frame);
}
