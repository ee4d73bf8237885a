//! What the ops do in the interpreter, whose heap has a collector that runs at every safepoint.
//!
//! In a function whose roots are placed, each `gc.alloc` and `gc.safepoint` runs the kind of collector that its attribute
//! `gc.roots` names. The roots are the pushed frames and the globals. No address is ever used again, so any use of a pointer
//! to a freed or moved object stops the program at that op. In other functions nothing is collected, unless the [`Heap`] is
//! told to. The functions of a `gc.runtime` are not called.
//!
//! ```
//! use isogloss_gc::attributes::Collector;
//! use isogloss_gc::interpreter::Heap;
//! use isogloss_ir::{Context, Ir};
//! use isogloss_passes::interpreter::Machine;
//!
//! let text = "
//!     func.func @first(%size: i64) -> i64 {
//!       %object = gc.alloc %size : i64
//!       gc.safepoint
//!       %first = gc.load %object : !gc.ptr<tracked> -> i64
//!       return %first : i64
//!     }";
//! let ir = Ir::parse(&Context::new().with::<isogloss_func::FuncDialect>()?.with::<isogloss_gc::GcDialect>()?, text)?;
//! let mut machine = Machine::new(ir.root());
//! assert_eq!(machine.call("first", [8_i64.into()])?, [0_i64.into()]);
//!
//! machine.state::<Heap>().collect_always(Collector::Marking);
//! let error = machine.call("first", [8_i64.into()]).unwrap_err();
//! assert!(error.to_string().contains("'gc.load' op uses a dangling pointer"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod heap;
mod memory;
mod ops;

pub use heap::Heap;
pub(crate) use ops::register;
