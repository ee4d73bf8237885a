//! The ops by which a program works with its collector.

use isogloss_ir::constraints::{AnyType, SignlessInteger};
use isogloss_ir::define::FlatSymbol;
use isogloss_ir::interfaces::{CallableOp, Effect, EffectKind, MemoryEffects};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{Pure, SymbolTable};
use isogloss_ir::{Dictionary, Op, Text, Verdict, ensure, op};

use super::visit_any_access;
use crate::types::{Object, Pointer, PointerType, Raw, Space, Special, TokenType};

/// Makes an object of `size` bytes, which are all zero. It is a safepoint.
///
/// The operands are passed to the runtime's function in the order `context`, `size`, `tag`.
#[op(
    "gc.alloc",
    interfaces(MemoryEffects),
    syntax = "(`uninitialized` $uninitialized^)? $size `:` type($size) (`tag` $tag^ `:` type($tag))?
              (`context` $context^ `:` type($context))? attr-dict"
)]
pub struct Alloc {
    /// What the runtime needs to find its heap, such as the current thread.
    context: Option<Operand<AnyType>>,
    size: Operand<SignlessInteger>,
    /// What tells the collector where the object has its pointers, such as the descriptor of its type.
    tag: Option<Operand<AnyType>>,
    #[infer(Space::Tracked.pointer())]
    result: Output<PointerType>,
    /// The bytes are undefined, so the program must write each pointer before the next safepoint.
    uninitialized: Flag,
    lowering: Option<Property<Dictionary>>,
}

impl<'a> MemoryEffects<'a> for Alloc<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        // The optimiser assumes that no safepoint reads a new object whose address has not escaped, and may drop a store to
        // it that is overwritten later. The collector then sees what was there before, which is harmless only if it is null.
        visit(match self.uninitialized() {
            true => Effect::anywhere(EffectKind::Allocate),
            false => Effect::on(EffectKind::Allocate, self.result()),
        });
        visit_any_access(visit);
    }
}

/// Lets the collector run. That reads all that the roots lead to, and may update any tracked pointer in memory.
#[op("gc.safepoint", interfaces(MemoryEffects), syntax = "(`context` $context^ `:` type($context))? attr-dict")]
pub struct Safepoint {
    /// What the runtime's function takes, such as the address of a flag.
    context: Option<Operand<AnyType>>,
    lowering: Option<Property<Dictionary>>,
}

impl<'a> MemoryEffects<'a> for Safepoint<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit_any_access(visit);
    }
}

/// Tells a generational collector that the `stored` pointers have been written into `parent`. No safepoint may lie between
/// those stores and it, and it is none itself.
#[op(
    "gc.write_barrier",
    interfaces(MemoryEffects),
    syntax = "$parent `:` type($parent) (`at` $field^ `:` type($field))? (`stores` $stored^ `:` type($stored))? attr-dict"
)]
pub struct WriteBarrier {
    parent: Operand<Object>,
    /// Where in `parent` they were written, for a collector that remembers fields or cards.
    field: Option<Operand<Pointer>>,
    stored: Vec<Operand<Object>>,
    lowering: Option<Property<Dictionary>>,
}

impl<'a> MemoryEffects<'a> for WriteBarrier<'a> {
    /// It looks at the ages of the objects, and may mark the parent as remembered.
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        for object in self.stored().chain([self.parent()]) {
            visit(Effect::on(EffectKind::Read, object));
        }
        visit(Effect::on(EffectKind::Write, self.parent()));
    }
}

/// Keeps the objects of `values` alive until a `gc.preserve_end` takes the token. It does not keep them from moving.
#[op("gc.preserve_begin", interfaces(MemoryEffects), syntax = "`(` ($values^ `:` type($values))? `)` attr-dict")]
pub struct PreserveBegin {
    values: Vec<Operand<AnyType>>,
    token: Output<TokenType>,
    lowering: Option<Property<Dictionary>>,
}

/// Ends what a `gc.preserve_begin` began.
#[op("gc.preserve_end", interfaces(MemoryEffects), syntax = "$token attr-dict")]
pub struct PreserveEnd {
    token: Operand<TokenType>,
    lowering: Option<Property<Dictionary>>,
}

// An access through an untracked pointer is safe only between the two, so none may move across either.
impl<'a> MemoryEffects<'a> for PreserveBegin<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit_any_access(visit);
    }
}

impl<'a> MemoryEffects<'a> for PreserveEnd<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit_any_access(visit);
    }
}

/// Where `pointer` points at this moment, as an untracked pointer. That keeps nothing alive, and is not updated when the
/// object moves.
#[op("gc.address", interfaces(MemoryEffects), syntax = "$pointer attr-dict `:` type($pointer)")]
pub struct Address {
    pointer: Operand<Special>,
    #[infer(Space::Untracked.pointer())]
    result: Output<PointerType>,
    lowering: Option<Property<Dictionary>>,
}

impl<'a> MemoryEffects<'a> for Address<'a> {
    /// The result depends on where the object is now. As a read, it is neither reused nor hoisted across a safepoint.
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::anywhere(EffectKind::Read));
    }
}

/// `address` as a loaded pointer: one to memory that `owner` owns, so that its uses keep `owner` alive.
#[op("gc.loaded", traits(Pure), syntax = "$owner `,` $address attr-dict `:` type($owner) `,` type($address)")]
pub struct Loaded {
    owner: Operand<Object>,
    address: Operand<Raw>,
    #[infer(Space::Loaded.pointer())]
    result: Output<PointerType>,
    lowering: Option<Property<Dictionary>>,
}

/// Names the runtime that the ops of this module are lowered to. A module without it is lowered to Julia's intrinsics.
///
/// ```mlir
/// gc.runtime alloc @allocate write_barrier @remember frames @top_frame
/// ```
#[op(
    "gc.runtime",
    syntax = "oilist(`alloc` $alloc | `safepoint` $safepoint | `write_barrier` $write_barrier | `frames` $frames
              | `globals` $globals) attr-dict",
    verify = verify_runtime,
    verify_symbols = verify_runtime_symbols
)]
pub struct Runtime {
    /// The function that a `gc.alloc` calls with its operands. It returns a pointer.
    alloc: Option<Property<FlatSymbol>>,
    /// The function that a `gc.safepoint` calls with its operand, if it has one.
    safepoint: Option<Property<FlatSymbol>>,
    /// The function that a `gc.write_barrier` calls for each stored pointer, with the parent, the field if it has one,
    /// and that pointer. If the function lacks the last parameter, it is called once.
    write_barrier: Option<Property<FlatSymbol>>,
    /// The global variable that points to the newest frame, or a function that returns the address of such a variable.
    frames: Option<Property<FlatSymbol>>,
    /// The name under which the table of `gc.global_roots` is exported. By default that is `gc_globals`.
    globals: Option<Property<Text>>,
}

impl<'a> Runtime<'a> {
    /// The one directly in `module`.
    pub fn of(module: Op<'a>) -> Option<Self> {
        module.children().find_map(Op::cast)
    }
}

fn verify_runtime(runtime: Runtime<'_>) -> Verdict {
    let is_in_module = runtime.parent().is_none_or(Op::has_trait::<SymbolTable>);
    ensure!(runtime, is_in_module, "must stand directly in a module");
    let mut earlier = std::iter::successors(runtime.previous(), |op| op.previous());
    ensure!(runtime, !earlier.any(Op::is::<Runtime>), "is the second of its module");
    Ok(())
}

fn verify_runtime_symbols<'a>(runtime: Runtime<'a>, tables: &SymbolTables<'a>) -> Verdict {
    for symbol in [runtime.alloc(), runtime.safepoint(), runtime.write_barrier()].into_iter().flatten() {
        if let Some(found) = tables.require(*runtime, symbol)? {
            ensure!(runtime, found.is::<CallableOp>(), "refers to {symbol}, which is no function");
        }
    }
    if let Some(symbol) = runtime.frames() {
        tables.require(*runtime, symbol)?;
    }
    Ok(())
}
