//! What linkage says about a symbol.

use isogloss_ir::{Attribute, Op, Registry, SymbolRef, Type};
use isogloss_passes::memory::GlobalVariable;
use isogloss_passes::{LinkedSymbol, Preemption};

use crate::attributes::{Linkage, ModuleFlag, Visibility, has_attribute};
use crate::ops::{Alias, Func, Global, IFunc, ModuleFlags};

pub(super) fn register(registry: &mut Registry) {
    registry.attach::<dyn LinkedSymbol, Func>().attach::<dyn LinkedSymbol, Global>();
    registry.attach::<dyn LinkedSymbol, Alias>().attach::<dyn LinkedSymbol, IFunc>();
    registry.attach::<dyn GlobalVariable, Global>();
    registry.attach::<dyn Preemption, ModuleFlags>();
}

macro_rules! linked_symbols {
    ($($op:ident)*) => {$(
        impl<'a> LinkedSymbol<'a> for $op<'a> {
            fn is_local(&self) -> bool {
                self.linkage().is_local()
            }

            fn is_discardable(&self) -> bool {
                use Linkage::{AvailableExternally, Linkonce, LinkonceOdr};
                // An alias is in the comdat of what it names. If the linker picks that, other objects need the alias too.
                let is_copy = matches!(self.linkage(), Linkonce | LinkonceOdr) && !self.is::<Alias>();
                self.linkage().is_local() || is_copy || self.linkage() == AvailableExternally
            }

            fn has_exact_body(&self) -> bool {
                // A naked function returns from its assembly code, with a result that the ops do not show.
                (self.linkage().is_local() || self.linkage() == Linkage::External) && !has_attribute(**self, "naked")
            }

            fn link_group(&self) -> Option<&'a SymbolRef> {
                self.attribute("comdat")?.get()
            }
        }
    )*};
}
linked_symbols!(Func Global Alias IFunc);

impl<'a> GlobalVariable<'a> for Global<'a> {
    fn has_own_memory(&self) -> bool {
        // Only an alias is another name for the memory of a global.
        true
    }

    fn constant_contents(&self) -> Option<(Type, Attribute)> {
        let is_final = self.is_constant() && !self.externally_initialized() && !self.linkage().is_interposable();
        Some((self.global_type(), self.initial_value().filter(|_| is_final && self.linkage() != Linkage::Appending)?))
    }
}

impl<'a> Preemption<'a> for ModuleFlags<'a> {
    fn may_preempt(&self, symbol: Op<'a>) -> bool {
        let (linkage, visibility, is_dso_local) = match (symbol.cast::<Func>(), symbol.cast::<Global>()) {
            (Some(function), _) => (function.linkage(), function.linker_visibility(), function.dso_local()),
            (_, Some(global)) => (global.linkage(), global.linker_visibility(), global.dso_local()),
            _ => return false,
        };
        let allows_it =
            |flag: &ModuleFlag| flag.key().as_bytes() == b"SemanticInterposition" && flag.value().as_i64() != Some(0);
        let is_exported = linkage == Linkage::External && visibility == Visibility::Default && !is_dso_local;
        is_exported && self.flags().iter().filter_map(Attribute::get).any(allows_it)
    }
}
