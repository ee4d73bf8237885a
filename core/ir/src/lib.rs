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

// The layers, from the bottom up. Each imports only from those before it, and `tests/layers.rs` checks that.
//
// A few names are needed below the layer that defines them, because public signatures hold them: a type prints itself to a
// `Printer`, an op has an `OpName`. Lower layers import those from the crate's root, as a dialect would.
mod support;

mod values;

mod diagnostics;

mod ir;

mod definitions;

mod text;

pub use definitions::{
    Built, Context, Dialect, Format, OpBuilder, OpDef, OpName, Registry, RegistryError, WriteError, builtin,
    constraints, define, interfaces, layout, symbols, traits,
};
pub use diagnostics::{Diagnostic, Diagnostics, Parsed, Renderer, Severity, Source, Verdict};
pub use ir::{
    AsOp, Block, BlockId, BlockPoint, Builder, Change, Definition, Dominance, DominatorTree, Edge, EditError,
    InsertPoint, Ir, Mapping, Op, OpId, OpState, OpTrait, OpView, Reading, Region, RegionDraft, RegionId, Use, Value,
    ValueId, Values, Walk, cfg, immediate_dominators,
};
pub use isogloss_macros::{attr_def, dialect, enumeration, flags, interface, op, type_def};
pub use support::{Identifier, NESTING_LIMIT, ShortList, counted, separated, with_stack};
pub use text::{
    Allowance, Argument, Assignments, DirectiveArguments, DirectiveFields, ImpliedBlock, Listing, ParseOptions, Parser,
    PartialReading, Print, PrintOptions, Printer, RegionStyle, ResultNames, Scanner, ValueName, outline, signature,
};
pub use values::{
    AttrDef, Attribute, BitInt, Dictionary, FilePosition, Float, FloatFormat, Implementation, Invalid, Location,
    LocationKind, NewParts, Part, Payload, PayloadInterface, Replacer, Rounding, Sign, Substitution, SymbolRef, Text,
    Type, TypeDef, affine, attributes, types,
};

/// What the verifier, the passes, bytecode and the macros' output need. No part of the API.
#[doc(hidden)]
pub mod __private {
    pub use inventory;
    pub use isogloss_syntax::op::{Inference, Source as TypeSource};

    pub use crate::define::builder::OpParts;
    pub use crate::define::declared_name::DeclaredName;
    pub use crate::define::dialect::{BodyCheck, LinkedDialect};
    pub use crate::define::payload_syntax::{PayloadSyntax, Request};
    pub use crate::definitions::format::LinkedFormat;
    pub use crate::ir::assembly::{Body, BodyBuilder, BodyId, Header, HeaderKey, Indexed, assemble};
    pub use crate::ir::op_set::OpSet;
    pub use crate::support::limits::expansion_limit;
    pub use crate::text::parse::fragments::FragmentParser;
    pub use crate::text::print::fragments::Fragments;
}
