//! The core of isogloss: operations, regions, blocks and values; types, attributes and locations; the traits by which
//! dialects define their own; and MLIR's text.
//!
//! ```
//! use isogloss_ir::constraints::SignlessInteger;
//! use isogloss_ir::traits::{Pure, SameType};
//! use isogloss_ir::{Context, Ir, dialect, op};
//!
//! #[dialect("demo", ops(Add))]
//! pub struct Demo;
//!
//! /// Wrapping addition.
//! #[op("demo.add", traits(Pure, SameType), syntax = "$lhs `,` $rhs attr-dict `:` type($sum)")]
//! pub struct Add { lhs: Operand<SignlessInteger>, rhs: Operand<SignlessInteger>, sum: Output<SignlessInteger> }
//!
//! let context = Context::new().with::<Demo>()?.allow_unregistered(true);
//! let mut ir = Ir::parse(&context, r#"%x = "t.input"() : () -> i32"#)?;
//! let x = ir.root().children().next().unwrap().result(0).id();
//! let sum = Add::build(&mut ir.builder_at_end(), x, x);
//! assert_eq!(ir.value(sum).defining_op().unwrap().to_string(), "%1 = demo.add %0, %0 : i32");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

// The macros name this crate as any other would.
extern crate self as isogloss_ir;

pub mod affine;
mod allowance;
pub mod attributes;
pub mod builtin;
pub mod cfg;
pub mod constraints;
mod context;
pub mod define;
mod diagnostic;
mod dominance;
mod encoding;
mod format;
mod identifier;
pub mod interfaces;
mod ir;
mod limits;
mod location;
mod message;
mod number;
mod opaque;
mod parse;
mod payload;
mod print;
mod region_branch;
mod render;
mod scanner;
pub mod signature;
mod sorting;
mod source;
pub mod symbols;
mod threads;
pub mod traits;
pub mod types;

pub use allowance::Allowance;
pub use attributes::{AttrDef, Attribute, Dictionary, SymbolRef, Text};
pub use context::Context;
pub use define::builder::{Built, OpBuilder};
pub use define::dialect::{Dialect, Registry, RegistryError};
pub use define::name::OpName;
pub use define::{AsOp, OpDef, OpTrait, OpView};
pub use diagnostic::{Diagnostic, Diagnostics, Severity, Verdict};
pub use dominance::{Dominance, DominatorTree, immediate_dominators};
pub use format::{Format, WriteError};
pub use identifier::Identifier;
pub use ir::{
    Block, BlockId, BlockPoint, Builder, Change, Definition, Edge, EditError, InsertPoint, Ir, Mapping, Op, OpId,
    OpState, Region, RegionDraft, RegionId, Use, Value, ValueId, Values, Walk,
};
pub use isogloss_macros::{attr_def, dialect, enumeration, flags, interface, op, type_def};
pub use limits::{NESTING_LIMIT, with_stack};
pub use location::{FilePosition, Location, LocationKind};
pub use message::{counted, separated};
pub use number::{BitInt, Float, FloatFormat, Rounding, Sign};
pub use parse::{Argument, DirectiveArguments, ParseOptions, Parsed, Parser, Reading, ShortList, ValueName};
pub use payload::{Invalid, Part, Payload};
pub use print::{Listing, Print, PrintOptions, Printer, RegionStyle, ResultNames};
pub use render::Renderer;
pub use scanner::Scanner;
pub use source::Source;
pub use types::{Type, TypeDef};

/// What the verifier, the passes and the macros' output need. No part of the API.
#[doc(hidden)]
pub mod __private {
    pub use inventory;
    pub use isogloss_syntax::op::{Inference, Source as TypeSource};

    pub use crate::define::builder::OpParts;
    pub use crate::define::dialect::{BodyCheck, LinkedDialect};
    pub use crate::define::payload_syntax::{PayloadSyntax, Request};
    pub use crate::format::LinkedFormat;
    pub use crate::ir::op_set::OpSet;
}
