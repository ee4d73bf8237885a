//! The pages whose examples run as doctests. They link into one program, so no two may use one dialect name.

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/reference/affine.md")]
mod affine {}

#[doc = include_str!("../../docs/reference/analyses.md")]
mod analyses {}

#[doc = include_str!("../../docs/reference/buffers.md")]
mod buffers {}

#[doc = include_str!("../../docs/reference/bytecode.md")]
mod bytecode {}

#[doc = include_str!("../../docs/reference/conversion.md")]
mod conversion {}

#[doc = include_str!("../../docs/reference/declarations.md")]
mod declarations {}

#[doc = include_str!("../../docs/reference/file-tests.md")]
mod file_tests {}

#[doc = include_str!("../../docs/reference/formats.md")]
mod formats {}

#[doc = include_str!("../../docs/reference/interpreter.md")]
mod interpreter {}

#[doc = include_str!("../../docs/guide/01-reading-and-editing.md")]
mod ir {}

#[doc = include_str!("../../docs/reference/lifetimes.md")]
mod lifetimes {}

#[doc = include_str!("../../docs/reference/linalg.md")]
mod linalg {}

#[doc = include_str!("../../docs/reference/llvm-metadata.md")]
mod llvm_metadata {}

#[doc = include_str!("../../docs/reference/machine-code.md")]
mod machine_code {}

#[doc = include_str!("../../docs/reference/optimizer.md")]
mod optimizer {}

#[doc = include_str!("../../docs/reference/passes.md")]
mod passes {}

#[doc = include_str!("../../docs/reference/ptx.md")]
mod ptx {}

#[doc = include_str!("../../docs/reference/reducer.md")]
mod reducer {}

#[doc = include_str!("../../docs/reference/regions.md")]
mod regions {}

#[doc = include_str!("../../docs/reference/rewriting.md")]
mod rewriting {}

#[doc = include_str!("../../docs/reference/shaped.md")]
mod shaped {}

#[doc = include_str!("../../docs/reference/sil.md")]
mod sil {}

#[doc = include_str!("../../docs/reference/tablegen.md")]
mod tablegen {}

#[doc = include_str!("../../docs/reference/tool.md")]
mod tool {}

#[doc = include_str!("../../docs/reference/types.md")]
mod types {}

#[doc = include_str!("../../docs/reference/verifier.md")]
mod verifier {}
