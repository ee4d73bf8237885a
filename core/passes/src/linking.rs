//! What a linker does with a symbol.

use isogloss_ir::{SymbolRef, interface};

/// A symbol whose linkage says more than its [visibility](isogloss_ir::Op::visibility) does.
#[interface]
pub trait LinkedSymbol<'a> {
    /// Whether nothing outside its symbol table can refer to it.
    fn is_local(&self) -> bool;

    /// Whether it may be erased if nothing here refers to it: it is local, or each user brings a copy.
    fn is_discardable(&self) -> bool {
        self.is_local()
    }

    /// Whether a call is sure to run this very body. If the linker may pick a copy that was optimised in another way,
    /// the body can be inlined, but nothing may be concluded from it.
    fn has_exact_body(&self) -> bool {
        true
    }

    /// The name of a group of symbols that must be kept or erased together.
    fn link_group(&self) -> Option<&'a SymbolRef> {
        None
    }
}
