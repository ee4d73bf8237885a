//! Machine code for the `llvm` dialect, with no LLVM: an object file, or code that runs in this process.
//!
//! | To | Use |
//! |---|---|
//! | Write an object file | [`write_object`], for a [`Target`] |
//! | Call compiled code from Rust | [`Jit`], which gives a [`Module`] and its [`Function`]s |
//! | Run a function and print its results | [`Jit::run`] |
//!
//! ```
//! use isogloss_ir::{Context, Source};
//! use isogloss_machine::Jit;
//!
//! let text = "
//!     declare i64 @offset()
//!     define i64 @shifted(i64 %x) {
//!       %by = call i64 @offset()
//!       %sum = add i64 %x, %by
//!       ret i64 %sum
//!     }";
//! let context = Context::new().with::<isogloss_llvm::LlvmDialect>()?;
//! let ir = isogloss_llvm::read(&context, &Source::new("shifted.ll", text))?.into_ir();
//!
//! // SAFETY: the module has no constructor, and `shifted` only adds two numbers.
//! let module = unsafe { Jit::new().function("offset", || 40i64).compile(ir.root())? };
//! let shifted = module.function::<(i64,), i64>("shifted")?;
//! assert_eq!(unsafe { shifted.call((2,)) }, 42);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Compiled code can do whatever C can, so the functions that run it are `unsafe`. Writing an object file is safe.

// A module passes through these steps:
//
// 1. `symbols` numbers its symbols, and `data` turns the values of its globals into bytes.
// 2. `translate` turns each function into Cranelift's IR, with the building blocks of `emit`. `shape` says how a value
//    is split into those that Cranelift has, and `abi` where arguments go. `code` has Cranelift compile that.
// 3. `assemble` puts all into the sections of an `image`, with the unwind and line `tables`.
// 4. `elf` writes the image to a file, or `jit` loads it.
mod abi;
mod assemble;
mod code;
mod data;
mod elf;
mod emit;
mod image;
mod inline_assembly;
mod jit;
mod shape;
mod stubs;
mod symbols;
mod tables;
mod target;
mod translate;
mod unsupported;

use isogloss_ir::{Diagnostics, Format, Op};
pub use jit::{Arguments, Function, HostFunction, Jit, Module, Returned, Scalar};
pub use target::{Target, TargetError};

use crate::assemble::Assembler;
use crate::code::{Backend, Destination};

/// Compiles `module` to a position-independent ELF object, with unwind tables and line tables.
///
/// The module must be verified, and hold only ops of the `llvm` dialect. What cannot be compiled is an error at its op.
///
/// ```
/// use isogloss_ir::{Context, Ir};
/// use isogloss_machine::{Target, write_object};
///
/// let ir = Ir::parse(&Context::new().with::<isogloss_llvm::LlvmDialect>()?, "llvm.func @f() { llvm.return }")?;
/// let object = write_object(ir.root(), &"aarch64-linux-gnu".parse::<Target>()?)?;
/// assert!(object.starts_with(b"\x7fELF"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_object(module: Op<'_>, target: &Target) -> Result<Vec<u8>, Diagnostics> {
    let backend = Backend::new(module, target, Destination::File)?;
    let image = Assembler::compile(module, &backend)?.finish()?;
    Ok(elf::write(&image, elf::Contents::All).map_err(|why| module.error(format_args!("cannot be written: {why}")))?)
}

/// Object files for the host: the files that end in `.o`.
pub static FORMAT: Format = Format::new("object", "an ELF object file")
    .binary(b"\x7fELF")
    .with_extensions(&["o"])
    .with_writer(|module, output| {
        let target = Target::host().map_err(|why| module.error(format_args!("cannot be compiled: {why}")))?;
        Ok(output.write_all(&write_object(module, &target)?)?)
    });

isogloss_ir::link_format!(FORMAT);
