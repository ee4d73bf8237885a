//! The ops that change or read a count.

use isogloss_ir::constraints::I1;
use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::traits::Mergeable;
use isogloss_ir::{Builder, Dictionary, Op, OpId, Value, ValueId, Verdict, ensure, op};
use isogloss_passes::interpreter::Interpret;

use crate::attributes::Family;
use crate::types::{Object, Register};

/// The effect of a retain. It is modelled as an allocation, because that keeps the op from being removed as dead, and
/// yet lets loads move past it.
fn new_reference(object: Value<'_>) -> Effect<'_> {
    Effect::on(EffectKind::Allocate, object)
}

fn check_count(op: Op<'_>, family: Family, count: i32, is_nonatomic: bool) -> Verdict {
    ensure!(op, count >= 1, "needs a count of at least 1, not {count}");
    if family == Family::Objc {
        ensure!(op, count == 1, "cannot count an Objective-C object by {count}, only by 1");
        ensure!(op, !is_nonatomic, "cannot be `nonatomic` for an Objective-C object");
    }
    Ok(())
}

/// Adds references to an object, and does nothing for null. Its result, if it has one, is its operand.
///
/// ```mlir
/// arc.retain %object : !arc.ref
/// %same = arc.retain bridge nonatomic %word by 2 : !llvm.ptr -> !llvm.ptr
/// ```
#[op(
    "arc.retain",
    traits(Mergeable), interfaces(MemoryEffects, Interpret),
    syntax = "($family^)? (`nonatomic` $is_nonatomic^)? $object (`by` $count^)? attr-dict `:` type($object)
              (`->` type($returned)^)?",
    verify = verify_retain
)]
pub struct Retain {
    object: Operand<Object>,
    returned: Option<Output<Object>>,
    #[default(Family::Native)]
    family: Property<Family>,
    #[default(1)]
    count: Property<i32>,
    /// No other thread counts the object meanwhile.
    #[name = "nonatomic"]
    is_nonatomic: Flag,
    lowering: Option<Property<Dictionary>>,
}

impl Retain<'_> {
    /// Makes a retain of a native object by 1, without a result.
    pub fn native(builder: &mut Builder<'_>, object: ValueId) -> OpId {
        Retain::build(builder, object, None)
    }
}

impl<'a> MemoryEffects<'a> for Retain<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(new_reference(self.object()));
    }
}

fn verify_retain(retain: Retain<'_>) -> Verdict {
    let ty = retain.object().ty();
    ensure!(retain, retain.result_types().all(|result| result == ty), "returns its operand, so it must give a '{ty}'");
    check_count(*retain, retain.family(), retain.count(), retain.is_nonatomic())
}

/// Gives up references to an object, and does nothing for null. If none is left, the object's destructor runs, which may
/// do anything, and the object is freed.
#[op(
    "arc.release",
    traits(Mergeable), interfaces(MemoryEffects, Interpret),
    syntax = "($family^)? (`nonatomic` $is_nonatomic^)? $object (`by` $count^)? attr-dict `:` type($object)",
    verify = |release: Release<'_>| check_count(*release, release.family(), release.count(), release.is_nonatomic())
)]
pub struct Release {
    object: Operand<Object>,
    #[default(Family::Native)]
    family: Property<Family>,
    #[default(1)]
    count: Property<i32>,
    /// No other thread counts the object meanwhile.
    #[name = "nonatomic"]
    is_nonatomic: Flag,
    lowering: Option<Property<Dictionary>>,
}

impl Release<'_> {
    /// Makes a release of a native object by 1.
    pub fn native(builder: &mut Builder<'_>, object: ValueId) -> OpId {
        Release::build(builder, object)
    }
}

impl<'a> MemoryEffects<'a> for Release<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        let kinds = [EffectKind::Read, EffectKind::Write, EffectKind::Allocate, EffectKind::Free];
        // The destructor may do anything.
        for kind in kinds {
            visit(Effect::anywhere(kind));
        }
    }
}

/// Retains a native object, and gives its three other operands back. A function that returns three words can end in it.
#[op(
    "arc.retain_and_return_three",
    interfaces(MemoryEffects, Interpret),
    same_type(first, first_result),
    same_type(second, second_result),
    same_type(third, third_result),
    syntax = "$object `,` $first `,` $second `,` $third attr-dict
              `:` type($object) `,` type($first) `,` type($second) `,` type($third)"
)]
pub struct RetainAndReturnThree {
    object: Operand<Object>,
    first: Operand<Register>,
    second: Operand<Register>,
    third: Operand<Register>,
    first_result: Output<Register>,
    second_result: Output<Register>,
    third_result: Output<Register>,
    lowering: Option<Property<Dictionary>>,
}

impl<'a> MemoryEffects<'a> for RetainAndReturnThree<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(new_reference(self.object()));
    }
}

/// Whether an object has just one reference. Null has none.
#[op(
    "arc.is_unique",
    traits(Mergeable), interfaces(MemoryEffects, Interpret),
    syntax = "($family^)? (`non_null` $is_non_null^)? $object attr-dict `:` type($object)",
    verify = verify_unique
)]
pub struct IsUnique {
    object: Operand<Object>,
    result: Output<I1>,
    #[default(Family::Native)]
    family: Property<Family>,
    /// It is undefined for null.
    #[name = "non_null"]
    is_non_null: Flag,
    lowering: Option<Property<Dictionary>>,
}

impl<'a> MemoryEffects<'a> for IsUnique<'a> {
    /// It claims to write too. A retain does not count as a write, so two checks that only read would be merged even
    /// with a retain between them.
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Read, self.object()));
        visit(Effect::on(EffectKind::Write, self.object()));
    }
}

fn verify_unique(check: IsUnique<'_>) -> Verdict {
    ensure!(check, check.family() != Family::Objc, "cannot read the count of an Objective-C object: use `unknown`");
    Ok(())
}

/// Marks a place where an object must still be alive. It does nothing, but is never removed as dead.
#[op("arc.fix_lifetime", interfaces(MemoryEffects, Interpret), syntax = "$object attr-dict `:` type($object)")]
pub struct FixLifetime {
    object: Operand<Object>,
    lowering: Option<Property<Dictionary>>,
}

impl<'a> MemoryEffects<'a> for FixLifetime<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Write, self.object()));
    }
}
