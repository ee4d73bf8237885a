//! The ptx dialect for isogloss: NVIDIA's PTX in SSA form, and a check of its barriers.
//!
//! [`read()`] turns PTX text into the [`ops`], [`types`] and [`attributes`] of the dialect, and [`write()`] turns them
//! back. Both follow the table of instructions in [`isa`], as does the verifier. [`analysis`] finds the values and
//! barriers on which threads diverge, and [`passes`] reports them.
//!
//! ```
//! use isogloss_ir::{Context, Source};
//! use isogloss_ptx::{PtxDialect, read, write};
//!
//! let text = ".version 8.0\n.target sm_80\n.entry wait() { bar.sync 0; ret; }";
//! let ir = read(&Context::new().with::<PtxDialect>()?, &Source::new("wait.ptx", text))?.into_ir();
//! assert!(ir.to_string().contains("ptx.bar<sync>(0)"));
//! assert!(write(ir.root())?.contains("bar.sync 0;"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod analysis;
pub mod attributes;
pub mod isa;
pub mod ops;
pub mod passes;
mod read;
mod rules;
mod spelling;
pub mod types;
mod write;

use isogloss_ir::Format;
pub use read::read;
pub use write::write;

/// NVIDIA's PTX, with its registers in SSA form.
///
/// A register is a value of the builtin type that matches its declaration: `i1` for `.pred`, `i32` for `.b32`, `ui32`
/// for `.u32`, `si32` for `.s32`, `f32` for `.f32`, and `vector<2xf16>` for `.f16x2`.
///
/// Each opcode is an op, and all of them have one syntax. The modifiers stand in angle brackets, and PTX's operands in
/// parentheses. There, `*` marks a destination, and is left out where the first operand is the only one.
///
/// ```mlir
/// %sum = ptx.add<s32>(%a, 1) : (i32) -> i32
/// %x, %y = ptx.ld<global.v2.f32>({*, *}, [%p + 8]) : (i64) -> (f32, f32)
/// %new = ptx.mov<f32>(f32(1.0)) if !%done else(%old) : () -> f32
/// %high = ptx.addc<u32>(%a, %b) carry(%flag) : (i32, i32) -> i32
/// ```
///
/// `if` is the guard, and `else` gives what each destination held before.
#[isogloss_ir::dialect(
    "ptx",
    types(types::CarryType, types::VariableType),
    attributes(
        attributes::Arguments, attributes::Declaration, attributes::Directives, attributes::Initializer,
        attributes::Modifiers, attributes::SectionData, attributes::Signature, attributes::Target
    ),
    enums(attributes::Linkage),
    register = ops::register
)]
pub struct PtxDialect;

/// PTX as text: the files that end in `.ptx`.
pub static FORMAT: Format = Format::new("ptx", "NVIDIA's PTX")
    .with_openings(&[".version"])
    .with_reader(&["ptx"], read)
    .with_writer(write::write_to);

isogloss_ir::link_format!(FORMAT);
