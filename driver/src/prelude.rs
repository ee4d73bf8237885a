//! The names that most files of a compiler need, for one `use`.
//!
//! It has the core's main types, the macros, and the traits whose methods are called. Ops, constraints and op traits
//! stay in their modules, as many of their names are common words.
//!
//! ```
//! use isogloss::constraints::AnyType;
//! use isogloss::prelude::*;
//!
//! #[dialect("demo", ops(Sink))]
//! pub struct Demo;
//!
//! #[op("demo.sink", verify = verify_sink)]
//! pub struct Sink { values: Vec<Operand<AnyType>> }
//!
//! fn verify_sink(sink: Sink<'_>) -> Verdict {
//!     ensure!(sink, !sink.values().is_empty(), "needs a value");
//!     Ok(())
//! }
//!
//! let mut ir = Ir::new(&Context::new().with::<Demo>()?);
//! let sink: OpId = Sink::build(&mut ir.builder_at_end(), &[]);
//! assert_eq!(ir.op(sink).name(), Sink::op_name());
//! assert!(verify(ir.root()).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "passes")]
pub use crate::passes::rewrite::{Patterns, Rewrite};
#[cfg(feature = "passes")]
pub use crate::passes::{Pass, Pipeline, Run, pass};
pub use crate::types::FunctionType;
pub use crate::{
    AsOp, Attribute, Block, BlockId, BlockPoint, Builder, Built, Context, Diagnostic, Diagnostics, InsertPoint, Ir,
    Location, Mapping, Op, OpDef, OpId, Region, RegionId, Registry, Source, Type, Value, ValueId, Verdict, attr_def,
    bail, dialect, ensure, enumeration, flags, interface, op, type_def, verify,
};
