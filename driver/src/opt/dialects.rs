//! The flags that say which dialects are known. All tools share them.

use clap::Args;
use isogloss_ir::Context;

#[derive(Args)]
pub(crate) struct DialectFlags {
    /// Carry ops, types and attributes of dialects that are not loaded
    #[arg(long)]
    allow_unregistered_dialect: bool,
}

impl DialectFlags {
    /// `context` with what the flags add to it.
    pub(super) fn apply(&self, context: Context) -> Context {
        context.allow_unregistered(self.allow_unregistered_dialect)
    }

    /// All linked dialects, with what the flags add to them.
    #[cfg(any(feature = "lsp", feature = "reduce"))]
    pub(crate) fn context(&self) -> std::io::Result<Context> {
        Ok(self.apply(Context::with_linked_dialects().map_err(std::io::Error::other)?))
    }
}
