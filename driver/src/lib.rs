//! An MLIR-style compiler IR framework in pure Rust.
//!
//! This is the one crate to depend on. Its parts are crates of their own, and their examples name those: read
//! `isogloss_ir` as `isogloss`, `isogloss_passes` as `isogloss::passes`, and likewise for each dialect.
//!
//! ```
//! use isogloss::func::ops::{Func, Return};
//! use isogloss::types::FunctionType;
//! use isogloss::{Context, InsertPoint, Ir, Type};
//!
//! let mut ir = Ir::new(&Context::with_linked_dialects()?);
//! let mut builder = ir.builder_at_end();
//! let (_, entry) = Func::define(&mut builder, "identity", FunctionType::new([Type::i32()], [Type::i32()]));
//! let argument = builder.block(entry).argument(0).id();
//! Return::build(builder.move_to(InsertPoint::End(entry)), &[argument]);
//!
//! isogloss::verify(ir.root())?;
//! assert!(ir.to_string().contains("return %arg0 : i32"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The core
//!
//! | To | See |
//! |---|---|
//! | Import the common names | [`prelude`] |
//! | Load dialects | [`Context`] |
//! | Read IR | [`Ir`], which owns it, and the views [`Op`], [`Block`], [`Region`] and [`Value`] |
//! | Build and edit IR | [`Builder`], [`OpState`], the methods of [`Ir`], [`Mapping`] |
//! | Make types and constants | [`Type`] and [`types`], [`Attribute`] and [`attributes`], [`BitInt`], [`Float`] |
//! | Read and write text | [`Ir::parse`], [`ParseOptions`], [`PrintOptions`], [`Format`] |
//! | Check IR, and report errors | [`verify`], [`Diagnostic`], [`Location`], [`Source`], [`Renderer`] |
//! | Find symbols and dominators | [`symbols`], [`Dominance`] |
//! | Declare a dialect | [`dialect`], [`op`], [`type_def`], [`attr_def`], [`enumeration`], [`flags`], [`interface`] |
//! | Say what an op is | [`constraints`], [`traits`], [`interfaces`], [`ensure!`] |
//! | Write by hand what the macros do | [`Parser`], [`Printer`], [`define`] |
//!
//! # Features
//!
//! All are on by default. With `default-features = false`, only the core is built. Each of these adds the module of its
//! name:
//!
//! | Feature | Module |
//! |---|---|
//! | `passes` | Pipelines, rewriting, conversion, analyses, SSA construction and the interpreter |
//! | `lifetime` | The ownership and lifetime checker, for any dialect |
//! | `bytecode` | The reader and the writer of MLIR's bytecode |
//! | `shaped` | What dialects of arrays share: index lists, slices, reassociation and strides |
//! | `tablegen` | `ods` for dialects from TableGen files, `ods_hooks` for their hand-written syntax, and `tablegen` |
//! | `opt` | The command line of `isogloss-opt`, for a tool of your own |
//! | `testing` | Tests as files, with `RUN:` and `CHECK:` lines, under `cargo test` |
//! | `reduce` | Shrinking IR while a test holds, and the command line of `isogloss-reduce` |
//! | `lsp-binary` | The language server `isogloss-lsp` |
//! | `lsp` | That server as a library function, for dialects of your own. It is the only feature that is off by default. |
//! | `func`, `arith`, `cf`, `scf` | MLIR's dialects of these names |
//! | `memref` | MLIR's buffers of any rank |
//! | `affine`, `index`, `math`, `ub` | MLIR's dialects of these names. The core's affine maps are in `affine` without it |
//! | `vector` | MLIR's vectors, with their masks and transfers |
//! | `tensor`, `linalg` | MLIR's arrays that are values, and its loop nests over whole arrays |
//! | `dlti` | MLIR's attributes for the data layout |
//! | `llvm` | LLVM IR, with a reader and a writer |
//! | `machine` | Machine code for `llvm`: a JIT, and object files. It is the only part with `unsafe` functions |
//! | `gc` | Pointers into a collected heap, and the placement of their roots |
//! | `arc` | Reference counting, and its optimiser |
//! | `sil` | Swift's SIL, with a reader and its ownership rules |
//! | `ptx` | NVIDIA's PTX, with a reader, a writer and the analysis of barriers |
//!
//! Each of these adds passes between dialects, and turns those dialects on:
//!
//! | Feature | Passes |
//! |---|---|
//! | `scf` with `cf` | `convert-scf-to-cf` |
//! | `to-llvm` | `lower-to-llvm`, `convert-to-llvm`, and the pass to `llvm` of each dialect that is on |
//! | `gc-llvm` | `convert-llvm-to-gc`, `gc-lower-frames`, `convert-gc-to-llvm` |
//! | `arc-llvm` | `convert-llvm-to-arc`, `convert-arc-to-llvm` |
//! | `sil-arc` | `convert-sil-to-arc` |
//!
//! A dialect's module holds its `NameDialect`, and as many of these as it needs: the modules `ops`, `types`,
//! `attributes`, `interfaces` and `passes`; and for a foreign text, `read`, `write` and their `FORMAT`.

#[cfg(feature = "lsp")]
pub mod lsp;
#[cfg(feature = "opt")]
pub mod opt;
pub mod prelude;
#[cfg(feature = "reduce")]
pub mod reduce;
#[cfg(feature = "testing")]
pub mod testing;

#[cfg(feature = "affine")]
pub use isogloss_affine as affine;
#[cfg(feature = "arc")]
pub use isogloss_arc as arc;
#[cfg(feature = "arith")]
pub use isogloss_arith as arith;
#[cfg(feature = "bytecode")]
pub use isogloss_bytecode as bytecode;
#[cfg(feature = "cf")]
pub use isogloss_cf as cf;
#[cfg(feature = "dlti")]
pub use isogloss_dlti as dlti;
#[cfg(feature = "func")]
pub use isogloss_func as func;
#[cfg(feature = "gc")]
pub use isogloss_gc as gc;
#[cfg(feature = "index")]
pub use isogloss_index as index;
pub use isogloss_ir::*;
#[cfg(feature = "lifetime")]
pub use isogloss_lifetime as lifetime;
#[cfg(feature = "linalg")]
pub use isogloss_linalg as linalg;
#[cfg(feature = "llvm")]
pub use isogloss_llvm as llvm;
#[cfg(feature = "machine")]
pub use isogloss_machine as machine;
pub use isogloss_macros::{
    facade_attr_def as attr_def, facade_dialect as dialect, facade_enumeration as enumeration, facade_flags as flags,
    facade_interface as interface, facade_op as op, facade_type_def as type_def,
};
#[cfg(feature = "math")]
pub use isogloss_math as math;
#[cfg(feature = "memref")]
pub use isogloss_memref as memref;
#[cfg(feature = "tablegen")]
pub use isogloss_ods as ods;
#[cfg(feature = "tablegen")]
pub use isogloss_ods_hooks as ods_hooks;
#[cfg(feature = "passes")]
pub use isogloss_passes as passes;
#[cfg(feature = "ptx")]
pub use isogloss_ptx as ptx;
#[cfg(feature = "scf")]
pub use isogloss_scf as scf;
#[cfg(feature = "shaped")]
pub use isogloss_shaped as shaped;
#[cfg(feature = "sil")]
pub use isogloss_sil as sil;
#[cfg(feature = "tablegen")]
pub use isogloss_tablegen as tablegen;
#[cfg(feature = "tensor")]
pub use isogloss_tensor as tensor;
#[cfg(feature = "ub")]
pub use isogloss_ub as ub;
#[cfg(feature = "vector")]
pub use isogloss_vector as vector;
pub use isogloss_verifier::verify;
