//! A reader and a writer of [MLIR's bytecode](https://mlir.llvm.org/docs/BytecodeFormat/), in its versions 0 to 6.
//!
//! ```
//! use isogloss_ir::{Context, Ir, Source};
//!
//! let context = Context::new().allow_unregistered(true);
//! let ir = Ir::parse(&context, r#""t.answer"() {value = 42 : i8} : () -> ()"#)?;
//! let bytes = isogloss_bytecode::write(ir.root())?;
//! let copy = isogloss_bytecode::read(&context, &Source::new("answer.mlirbc", bytes))?.into_ir();
//! assert_eq!(copy.to_string(), ir.to_string());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A dialect needs no code for this. The properties of its ops are laid out from their descriptions, and its types and attributes
//! are stored as text. With [`Encodings`] it can have binary encodings and a version.

#![forbid(unsafe_code)]

mod builtin;
mod encodings;
mod properties;
mod read;
mod wire;
mod write;

pub use encodings::Encodings;
use isogloss_ir::Format;
pub use properties::{PropertyEncoding, PropertyLayout};
pub use read::{DecodeError, Decoded, Decoder, ReadOptions, read};
pub use wire::LATEST_VERSION;
pub use write::{Encoder, WriteOptions, write};

/// MLIR's bytecode: the files that end in `.mlirbc`.
pub static FORMAT: Format = Format::new("bytecode", "MLIR bytecode")
    .binary(wire::MAGIC)
    .with_reader(&["mlirbc"], read)
    .with_writer(|root, output| WriteOptions::new().write_to(root, output));

isogloss_ir::link_format!(FORMAT);
