//! The `gc` dialect for isogloss: pointers into a collected heap, with the invariants of Julia's collector, and the
//! placement of their roots.
//!
//! ```
//! use isogloss_gc::types::Space;
//! use isogloss_gc::{GcDialect, ops};
//! use isogloss_ir::{Context, Ir};
//!
//! let context = Context::new().with::<GcDialect>()?.allow_unregistered(true);
//! let mut ir = Ir::parse(&context, r#"%object = "t.new"() : () -> !gc.ptr<tracked>"#)?;
//! let object = ir.root().children().next().unwrap().result(0).id();
//! let mut builder = ir.builder_at_end();
//! let inner = ops::Cast::build(&mut builder, object, Space::Derived.pointer());
//! let store = ops::Store::build(&mut builder, inner, object);
//! assert!(ir.op(store).check().unwrap_err().to_string().contains("rule `stored-value`"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod attributes;
pub mod interpreter;
mod layout;
pub mod ops;
mod optimize;
pub mod passes;
pub mod roots;
mod rules;
pub mod types;

/// Pointers that say how a garbage collector sees them, and ops that keep every object findable.
///
/// Inside an op with the attribute `gc.strong`, there is also no address arithmetic on a tracked pointer. A function or
/// call with `gc.leaf` is no safepoint. A function with `gc.roots` has its roots placed for that kind of collector.
#[isogloss_ir::dialect("gc", types(types::PointerType, types::TokenType), register = register)]
pub struct GcDialect;

fn register(registry: &mut isogloss_ir::Registry) {
    #[cfg(feature = "bytecode")]
    registry.provide(isogloss_bytecode::Encodings::new().properties_by_name());
    registry.verify_attribute(attributes::verify);
    types::register(registry);
    ops::register(registry);
    interpreter::register(registry);
    optimize::register(registry);
    #[cfg(feature = "llvm")]
    passes::llvm::register(registry);
}
