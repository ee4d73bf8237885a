//! MLIR's `llvm` dialect for isogloss, with a reader and a writer of LLVM IR text. Nothing of LLVM is linked.
//!
//! ```
//! use isogloss_ir::{Context, Source};
//! use isogloss_llvm::{LlvmDialect, read, write};
//!
//! let text = "define i8 @twice(i8 %x) {\n  %y = shl nuw i8 %x, 1\n  ret i8 %y\n}\n";
//! let ir = read(&Context::new().with::<LlvmDialect>()?, &Source::new("twice.ll", text))?.into_ir();
//! assert!(ir.to_string().contains("llvm.shl %arg0, %0 overflow<nuw> : i8"));
//! assert!(write(ir.root())?.contains("%2 = shl nuw i8 %0, 1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod attributes;
#[cfg(feature = "bytecode")]
mod bytecode;
pub mod debug;
mod evaluate;
mod linkage;
mod metadata;
pub mod ops;
mod optimize;
#[cfg(feature = "to-llvm")]
pub mod passes;
mod read;
mod rules;
mod spelling;
pub mod types;
mod write;

use isogloss_ir::{Format, Registry};
use isogloss_passes::rewrite::ConstantMaker;
pub use read::read;
pub use write::{write, write_to};

/// LLVM's instructions, intrinsics, functions and globals, as MLIR 22 has them, and ops for the rest of LLVM IR.
///
/// Ops, types and attributes that a later MLIR adds are carried as they are, in generic form.
#[isogloss_ir::dialect(
    "llvm",
    types(
        types::ArrayType, types::ByteType, types::FunctionType, types::LabelType, types::MetadataType,
        types::PointerType, types::PpcFp128Type, types::StructType, types::TargetType, types::TokenType,
        types::VoidType, types::X86AmxType, types::X86MmxType
    ),
    requires(isogloss_dlti::DltiDialect),
    register = register
)]
pub struct LlvmDialect;

fn register(registry: &mut Registry) {
    registry.provide(ConstantMaker::new(|builder, value, ty| {
        types::is_value_type(ty).then(|| ops::build_constant(builder, ty, value))
    }));
    registry.provide(linkage::INTERPOSITION).provide(types::LAYOUT_SOURCE);
    #[cfg(feature = "bytecode")]
    registry.provide(bytecode::encodings());
    attributes::register(registry);
    ops::register(registry.allow_unknown());
    optimize::register(registry);
}

/// LLVM IR as text: the files that end in `.ll`.
pub static FORMAT: Format = Format::new("llvm", "LLVM IR text")
    .with_openings(&[";", "@", "source_filename", "target ", "define ", "declare ", "module asm", "attributes #"])
    .with_reader(&["ll"], read)
    .with_writer(write_to);

isogloss_ir::link_format!(FORMAT);
