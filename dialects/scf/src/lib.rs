//! MLIR's `scf` dialect for isogloss: conditionals and loops that hold their bodies as regions.
//!
//! ```
//! use isogloss_ir::{Context, InsertPoint, Ir};
//! use isogloss_scf::ScfDialect;
//! use isogloss_scf::ops::{For, Yield};
//!
//! let context = Context::new().with::<ScfDialect>()?.allow_unregistered(true);
//! let mut ir = Ir::parse(&context, r#"%n = "t.size"() : () -> index"#)?;
//! let n = ir.root().children().next().unwrap().result(0).id();
//!
//! let mut builder = ir.builder_at_end();
//! let (looped, body) = For::define(&mut builder, n, n, n, &[n]);
//! let counter = builder.block(body).argument(0).id();
//! Yield::build(builder.move_to(InsertPoint::End(body)), &[counter]);
//! assert!(ir.op(looped).to_string().contains("iter_args(%arg1 = %0) -> (index)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod interpret;
pub mod ops;
pub mod passes;

use ops::{
    Condition, ExecuteRegion, For, Forall, If, InParallel, IndexSwitch, Parallel, Reduce, ReduceReturn, While, Yield,
};

/// Structured control flow: conditionals and loops that hold their bodies as regions.
#[isogloss_ir::dialect(
    "scf",
    ops(
        Condition,
        ExecuteRegion,
        For,
        Forall,
        If,
        InParallel,
        IndexSwitch,
        Parallel,
        Reduce,
        ReduceReturn,
        While,
        Yield
    ),
    requires(isogloss_arith::ArithDialect),
    register = passes::register
)]
pub struct ScfDialect;
