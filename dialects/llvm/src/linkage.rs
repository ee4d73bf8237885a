//! The linkage of a symbol of any dialect.

use isogloss_ir::define::Enumeration;
use isogloss_ir::symbols::Interposition;
use isogloss_ir::{Attribute, Op};

use crate::attributes::Linkage;

/// The attribute by which a symbol of another dialect, such as a `func.func`, asks for a linkage.
pub(crate) const LINKAGE: &str = "llvm.linkage";

/// Tells passes which definitions the linker may replace, so that they draw no conclusion from those bodies.
pub(crate) const INTERPOSITION: Interposition = Interposition::new(|symbol| {
    stated_linkage(symbol).and_then(Linkage::from_attribute).is_some_and(Linkage::is_interposable)
});

/// The linkage that `symbol` states, either in that attribute or in a property of its own.
pub(crate) fn stated_linkage(symbol: Op<'_>) -> Option<&Attribute> {
    symbol.attribute(LINKAGE).or(symbol.attribute("linkage"))
}
