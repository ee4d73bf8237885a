//! The pages whose examples run as doctests. They link into one program, so no two may use one dialect name.

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/analyses.md")]
mod analyses {}

#[doc = include_str!("../../docs/declarations.md")]
mod declarations {}

#[doc = include_str!("../../docs/formats.md")]
mod formats {}

#[doc = include_str!("../../docs/interpreter.md")]
mod interpreter {}

#[doc = include_str!("../../docs/ir.md")]
mod ir {}

#[doc = include_str!("../../docs/lifetimes.md")]
mod lifetimes {}

#[doc = include_str!("../../docs/passes.md")]
mod passes {}

#[doc = include_str!("../../docs/ptx.md")]
mod ptx {}

#[doc = include_str!("../../docs/rewriting.md")]
mod rewriting {}

#[doc = include_str!("../../docs/sil.md")]
mod sil {}

#[doc = include_str!("../../docs/tool.md")]
mod tool {}
