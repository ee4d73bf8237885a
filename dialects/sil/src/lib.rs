//! The `sil` dialect for isogloss: the types, instructions and ownership rules of Swift's SIL.
//!
//! ```
//! use isogloss_ir::{Context, InsertPoint, Ir, Type};
//! use isogloss_sil::ops::{AllocRef, Declare, Func, Return};
//! use isogloss_sil::types::{self, Convention, FunctionType};
//! use isogloss_sil::attributes::{Declaration, DeclarationKind};
//! use isogloss_sil::SilDialect;
//!
//! let mut ir = Ir::new(&Context::new().with::<SilDialect>()?);
//! let mut builder = ir.builder_at_end();
//! Declare::build(&mut builder, Declaration::new(DeclarationKind::Class, "Node").with_field("value", Type::i64()));
//! let node = types::named("Node");
//! let (_, entry) = Func::define(&mut builder, "make", FunctionType::thin([], [Convention::Owned.of(node)]));
//! builder.move_to(InsertPoint::End(entry));
//! let object = AllocRef::build(&mut builder, &[], node);
//! Return::build(&mut builder, object);
//! assert!(ir.to_string().contains("%0 = sil.alloc_ref -> !sil.named<Node>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Terms
//!
//! - A *formal* type is one of the Swift language. A *lowered* type is that of a SIL value, which also fixes calling
//!   conventions and the representation of metatypes.
//! - A *trivial* value can be copied and dropped as plain bits.
//! - In *ownership SSA* (OSSA), each nontrivial value is *owned*, and is consumed exactly once, or it is *guaranteed*,
//!   which means borrowed.
//! - An *existential* holds a value of any type that conforms to some protocols. To *open* it gives that dynamic type a
//!   name, which is an *opened archetype*.
//!
//! # The source
//!
//! [`types`], [`attributes`] and [`ops`] define the dialect, with the rules for single ops. `typing` answers questions
//! that need the module's declarations. `body` and `ownership` check whole functions, and `read` reads Swift's text.

#![forbid(unsafe_code)]

pub mod attributes;
mod body;
mod declaration;
pub mod ops;
mod ownership;
#[cfg(feature = "arc")]
pub mod passes;
mod read;
pub mod types;
mod typing;

use isogloss_ir::{Format, Registry};
pub use read::read;
pub use typing::{Triviality, Typing};

/// The types and instructions of Swift's intermediate language, with its ownership rules.
///
/// Each instruction has Swift's name, and its operands in the order of Swift's text. Unless its entry shows a syntax,
/// it is written as `sil.load [copy] %address {attributes} : operand types -> result types`: flags and keywords stand
/// in brackets, successors follow the operands, and what it does not have is left out.
#[isogloss_ir::dialect("sil", register = register)]
pub struct SilDialect;

fn register(registry: &mut Registry) {
    #[cfg(feature = "bytecode")]
    registry.provide(isogloss_bytecode::Encodings::new().properties_by_name());
    types::register(registry);
    attributes::register(registry);
    ops::register(registry);
    registry.verify_body(body::verify);
    #[cfg(feature = "arc")]
    registry.provide(passes::lowering());
}

/// Swift's text for SIL: the files that end in `.sil`.
pub static FORMAT: Format =
    Format::new("sil", "Swift's SIL text").with_openings(&["sil_", "sil ", "import "]).with_reader(&["sil"], read);

isogloss_ir::link_format!(FORMAT);
