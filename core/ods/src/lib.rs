//! Dialects that are loaded from TableGen files while the program runs.
//!
//! MLIR describes its dialects in `.td` files, in a schema called ODS (the Operation Definition Specification). This
//! crate turns their records into the same descriptions that `#[op]` makes, so a loaded op is read, verified and printed
//! by the same code as a declared one.
//!
//! ```no_run
//! use isogloss_ir::{Context, Ir};
//! use isogloss_ods::LoadTableGen;
//!
//! let mut context = Context::with_linked_dialects()?;
//! context.load_tablegen("ToyOps.td", &["/usr/include"])?;
//! let ir = Ir::parse(&context, "%0 = toy.constant 1 : i32")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Load a file or a folder | [`LoadTableGen`] |
//! | Load only the dialects that an input names, also later on | [`Library`] |
//! | Learn what is and is not understood | [`LoadedDialect`], [`Gap`] |
//! | Supply in Rust what MLIR writes in C++ | [`Hooks`], [`link_hooks!`] |
//! | Write a dialect as Rust declarations | [`Library::port`] |

#![forbid(unsafe_code)]

mod attributes;
mod catalog;
mod cpp;
mod dialect;
mod enums;
mod hooks;
mod index;
mod library;
mod mentions;
mod native;
mod op;
mod parameters;
mod payload;
mod port;
mod records;
mod report;
mod scope;
mod types;

pub use cpp::{Value, attribute_name, type_name};
pub use dialect::LoadedDialect;
pub use hooks::{Hooks, OpHooks, PayloadHooks};
pub use library::{Library, LoadError, LoadTableGen};
pub use report::{Coverage, Gap, GapKind};

/// What the output of [`link_hooks!`] needs. No part of the API.
#[doc(hidden)]
pub mod __private {
    pub use inventory;

    pub use crate::hooks::LinkedHooks;
}
