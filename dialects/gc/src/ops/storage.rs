//! Memory outside the collected heap: stack slots and global variables.

use isogloss_ir::define::{FlatSymbol, SymbolName};
use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{Pure, Symbol};
use isogloss_ir::{Op, Text, Type, Verdict, ensure, op};

use crate::types::{PointerType, Space};

/// Memory for one value, which lasts until the function returns and starts as zeros.
///
/// The tracked pointers in it become roots when those are placed.
#[op(
    "gc.alloca",
    interfaces(MemoryEffects),
    syntax = "$content attr-dict",
    verify = |op: Alloca<'_>| check_content(*op, op.content())
)]
pub struct Alloca {
    content: Property<Type>,
    #[infer(Space::Untracked.pointer())]
    result: Output<PointerType>,
}

impl<'a> MemoryEffects<'a> for Alloca<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Allocate, self.result()));
    }
}

fn check_content(op: Op<'_>, content: Type) -> Verdict {
    let is_hidden = Space::of(content).is_some_and(|space| space.is_special() && space != Space::Tracked);
    ensure!(op, !is_hidden, "cannot hold a '{content}', which the collector cannot follow in memory");
    Ok(())
}

/// A variable of the module, which starts as zeros. The tracked pointers in it are roots, which `gc.global_roots` lists.
#[op(
    "gc.global",
    traits(Symbol),
    syntax = "($sym_visibility^)? $sym_name attr-dict `:` $content",
    verify = |op: Global<'_>| check_content(*op, op.content())
)]
pub struct Global {
    sym_name: Property<SymbolName>,
    content: Property<Type>,
    sym_visibility: Option<Property<Text>>,
}

/// The address of a `gc.global`.
#[op("gc.address_of", traits(Pure), syntax = "$global attr-dict", verify_symbols = verify_global)]
pub struct AddressOf {
    global: Property<FlatSymbol>,
    #[infer(Space::Untracked.pointer())]
    result: Output<PointerType>,
}

fn verify_global<'a>(op: AddressOf<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(found) = tables.require(*op, op.global())? else { return Ok(()) };
    ensure!(op, found.is::<Global>(), "refers to a '{}', which is no 'gc.global'", found.name());
    Ok(())
}

/// The address of a table for the collector. It lists the address of each tracked pointer in the module's `gc.global`s,
/// and ends with null.
#[op("gc.global_roots", traits(Pure), syntax = "attr-dict")]
pub struct GlobalRoots {
    #[infer(Space::Untracked.pointer())]
    result: Output<PointerType>,
}
