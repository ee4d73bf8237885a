//! The passes that work for any dialect.

mod canonicalize;
mod cse;
mod dead_stores;
mod forward_stores;
mod inline;
mod licm;
mod optimize;
mod promote;
mod sccp;
mod simplify_cfg;
mod symbol_dce;

pub use canonicalize::Canonicalize;
pub use cse::Cse;
pub use dead_stores::RemoveDeadStores;
pub use forward_stores::ForwardStores;
pub use inline::{Inline, InlinedCopy, Inlining, InliningRules, Jump, Preference};
pub use licm::{LoopInvariantCodeMotion, Speculatable, SpeculatableOp};
pub use optimize::{Optimize, optimize};
pub use promote::{Mem2Reg, Sroa};
pub use sccp::Sccp;
pub use simplify_cfg::SimplifyCfg;
pub use symbol_dce::SymbolDce;
