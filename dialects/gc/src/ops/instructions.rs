//! The ops that have an instruction of LLVM as their counterpart, and to which the rules of the dialect apply.

use isogloss_ir::constraints::{AnyType, I1};
use isogloss_ir::define::{FlatSymbol, TypeConstraint};
use isogloss_ir::interfaces::{self, CallableOp, Callee, Effect, EffectKind, MemoryEffects};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{Pure, ReturnLike, Terminator};
use isogloss_ir::types::Types;
use isogloss_ir::{Dictionary, Op, Type, Value, Values, Verdict, bail, ensure, op, separated};

use crate::attributes::Ordering;
use crate::rules;
use crate::types::{Integers, Pointer, Pointers, Space, scalar};

/// The same address in another space.
///
/// A cast from untracked is always legal. Otherwise none leads to or from loaded, tracked casts only to derived or
/// callee-rooted, and none leads from those two.
#[op("gc.cast", traits(Pure), syntax = "$source attr-dict `:` type($source) `to` type($result)", verify = verify_cast)]
pub struct Cast {
    source: Operand<Pointers>,
    result: Output<Pointers>,
}

/// Checks that the operand and the result are both scalars, or vectors of the same length.
fn check_lanes(op: Op<'_>) -> Verdict {
    let (from, to) = (op.operand(0).ty(), op.result(0).ty());
    ensure!(op, from.shape() == to.shape(), "cannot make a '{to}' of a '{from}', which has other lanes");
    Ok(())
}

fn verify_cast(cast: Cast<'_>) -> Verdict {
    check_lanes(*cast)?;
    let (source, result) = (cast.source(), cast.result());
    rules::all([rules::cast_of_loaded(*cast, source, result), rules::cast_of_object(*cast, source, result)])
}

/// The untracked pointer with these bits. No integer becomes a special pointer.
#[op(
    "gc.int_to_ptr",
    traits(Pure),
    syntax = "$source attr-dict `:` type($source) `to` type($result)",
    verify = verify_to_pointer
)]
pub struct IntToPtr {
    source: Operand<Integers>,
    result: Output<Pointers>,
    lowering: Option<Property<Dictionary>>,
}

fn verify_to_pointer(op: IntToPtr<'_>) -> Verdict {
    let remedy = "make an untracked pointer and cast that";
    check_lanes(*op)?;
    rules::all([rules::integer_cast(*op, "the result", op.result(), remedy)])
}

/// The bits of an untracked pointer. No special pointer becomes an integer.
#[op(
    "gc.ptr_to_int",
    traits(Pure),
    syntax = "$source attr-dict `:` type($source) `to` type($result)",
    verify = verify_to_integer
)]
pub struct PtrToInt {
    source: Operand<Pointers>,
    result: Output<Integers>,
    /// It gives only the address, from which no pointer can be made again.
    address_only: Flag,
}

fn verify_to_integer(op: PtrToInt<'_>) -> Verdict {
    let remedy = "have the runtime give an untracked pointer, as `julia.pointer_from_objref` does";
    check_lanes(*op)?;
    rules::all([rules::integer_cast(*op, "the operand", op.source(), remedy)])
}

/// Address arithmetic: the first index steps over values of `elem_type`, and each other one steps inside.
///
/// The result is in the space of the base, which in strong mode is not tracked.
#[op(
    "gc.offset",
    traits(Pure),
    syntax = "$base `[` $indices `]` attr-dict `:` functional-type(operands, results) `,` $elem_type",
    verify = verify_offset
)]
pub struct Offset {
    base: Operand<Pointers>,
    indices: Vec<Operand<Integers>>,
    elem_type: Property<Type>,
    result: Output<Pointers>,
    lowering: Option<Property<Dictionary>>,
}

fn verify_offset(offset: Offset<'_>) -> Verdict {
    let (base, result) = (scalar(offset.base().ty()), scalar(offset.result().ty()));
    ensure!(offset, base == result, "must stay in the space of its base, '{base}', but gives a '{result}'");
    rules::all([rules::arithmetic(*offset, offset.base())])
}

/// Whether a load or store constrains the order of other accesses.
fn is_ordered(is_volatile: bool, ordering: Option<Ordering>) -> bool {
    is_volatile || ordering.is_some_and(|ordering| ordering != Ordering::Unordered)
}

/// Visits the effects of an access to `address`. An ordered one claims to read and write all memory too, so that no
/// other access is moved past it.
fn visit_access<'a>(address: Value<'a>, kinds: &[EffectKind], is_ordered: bool, visit: &mut dyn FnMut(Effect<'a>)) {
    for &kind in kinds {
        visit(Effect::on(kind, address));
    }
    if is_ordered {
        visit(Effect::anywhere(EffectKind::Read));
        visit(Effect::anywhere(EffectKind::Write));
    }
}

impl<'a> MemoryEffects<'a> for Load<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit_access(self.address(), &[EffectKind::Read], is_ordered(self.is_volatile(), self.ordering()), visit);
    }
}

impl<'a> MemoryEffects<'a> for Store<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit_access(self.address(), &[EffectKind::Write], is_ordered(self.is_volatile(), self.ordering()), visit);
    }
}

impl<'a> MemoryEffects<'a> for CmpXchg<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit_access(self.address(), &[EffectKind::Read, EffectKind::Write], true, visit);
    }
}

impl<'a> MemoryEffects<'a> for AtomicRmw<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit_access(self.address(), &[EffectKind::Read, EffectKind::Write], true, visit);
    }
}

/// Reads a value of any type from memory. The result is not derived or callee-rooted, and the address is not
/// callee-rooted.
#[op(
    "gc.load",
    interfaces(MemoryEffects),
    syntax = "(`volatile` $is_volatile^)? (`immutable` $immutable^)? $address (`atomic` $ordering^)? attr-dict
              `:` type($address) `->` type($result)",
    verify = |op: Load<'_>| rules::all([rules::loaded_value(*op, op.result()), rules::address(*op, op.address())])
)]
pub struct Load {
    address: Operand<Pointer>,
    result: Output<AnyType>,
    alignment: Option<Property<i64>>,
    ordering: Option<Property<Ordering>>,
    #[name = "volatile_"]
    is_volatile: Flag,
    /// The place keeps its value from now on. So the object that holds it keeps the result alive.
    immutable: Flag,
    lowering: Option<Property<Dictionary>>,
}

fn check_store(op: Op<'_>, value: Value<'_>, address: Value<'_>) -> Verdict {
    rules::all([rules::stored_value(op, value), rules::address(op, address)])
}

/// Writes a value of any type to memory. The value is not derived or callee-rooted, and the address is not callee-rooted.
#[op(
    "gc.store",
    interfaces(MemoryEffects),
    syntax = "(`volatile` $is_volatile^)? $value `,` $address (`atomic` $ordering^)? attr-dict
              `:` type($value) `,` type($address)",
    verify = |op: Store<'_>| check_store(*op, op.value(), op.address())
)]
pub struct Store {
    value: Operand<AnyType>,
    address: Operand<Pointer>,
    alignment: Option<Property<i64>>,
    ordering: Option<Property<Ordering>>,
    #[name = "volatile_"]
    is_volatile: Flag,
    lowering: Option<Property<Dictionary>>,
}

/// Atomically replaces a value in memory if it is the expected one, under the rules of a store.
#[op(
    "gc.cmpxchg",
    interfaces(MemoryEffects),
    same_type(expected, value, old),
    syntax = "$address `,` $expected `,` $value $success_ordering $failure_ordering attr-dict
              `:` type($address) `,` type($value)",
    verify = |op: CmpXchg<'_>| check_store(*op, op.value(), op.address())
)]
pub struct CmpXchg {
    address: Operand<Pointer>,
    expected: Operand<AnyType>,
    value: Operand<AnyType>,
    old: Output<AnyType>,
    succeeded: Output<I1>,
    success_ordering: Property<Ordering>,
    failure_ordering: Property<Ordering>,
    alignment: Option<Property<i64>>,
    lowering: Option<Property<Dictionary>>,
}

/// Atomically combines a value with that in memory and gives the old one, under the rules of a store.
#[op(
    "gc.atomicrmw",
    interfaces(MemoryEffects),
    same_type(value, old),
    syntax = "$operation $address `,` $value $ordering attr-dict `:` type($address) `,` type($value)",
    verify = |op: AtomicRmw<'_>| check_store(*op, op.value(), op.address())
)]
pub struct AtomicRmw {
    /// The keyword of LLVM's `atomicrmw`, such as `xchg` or `add`.
    operation: Property<isogloss_ir::Text>,
    address: Operand<Pointer>,
    value: Operand<AnyType>,
    old: Output<AnyType>,
    ordering: Property<Ordering>,
    alignment: Option<Property<i64>>,
    lowering: Option<Property<Dictionary>>,
}

/// Calls a function by its name, or the code that a pointer points to.
///
/// In the boxed convention, which is Julia's jlcall, each argument from `boxed_from` on is tracked.
#[op(
    "gc.call",
    interfaces(interfaces::Call),
    syntax = "($callee^)? (`via` $code^ `:` type($code))? `(` $arguments `)` (`boxed_from` $boxed_from^)?
              (`roots` `(` $roots^ `:` type($roots) `)`)? attr-dict `:` functional-type($arguments, $returned)",
    verify = verify_call,
    verify_symbols = verify_callee
)]
pub struct Call {
    callee: Option<Property<FlatSymbol>>,
    code: Option<Operand<Pointer>>,
    arguments: Vec<Operand<AnyType>>,
    /// Values that stay alive until the call returns.
    roots: Vec<Operand<AnyType>>,
    returned: Option<Output<AnyType>>,
    boxed_from: Option<Property<i32>>,
    lowering: Option<Property<Dictionary>>,
}

impl<'a> interfaces::Call<'a> for Call<'a> {
    fn target(&self) -> Callee<'a> {
        self.callee().map_or_else(|| Callee::Value(self.operand(0)), Callee::Symbol)
    }

    fn call_arguments(&self) -> Values<'a> {
        self.arguments()
    }
}

fn verify_call(call: Call<'_>) -> Verdict {
    ensure!(call, call.callee().is_some() != call.code().is_some(), "needs either a callee or a pointer to code");
    let Some(first) = call.boxed_from() else { return Ok(()) };
    let Ok(first) = usize::try_from(first) else { bail!(call, "cannot count its boxed arguments from {first}") };
    let boxed = call.arguments().enumerate().skip(first);
    rules::all(boxed.map(|(position, argument)| rules::boxed_argument(*call, position, argument)))
}

/// Whether a value of the type `found` fits where a function declares `declared`. Raising leaves the signatures of
/// functions alone, so a `!gc.ptr` fits a pointer of another dialect.
fn fits_declared(found: Type, declared: Type) -> bool {
    found == declared || (Space::of(found).is_some() && Space::of(declared).is_none() && Pointers::accepts(declared))
}

/// Checks `values` against the types that a function takes or returns, as `verb` says.
fn check_types(op: Op<'_>, values: Values<'_>, declared: Types<'_>, verb: &str) -> Verdict {
    let mut pairs = values.clone().types().zip(declared.clone());
    let fits = values.len() == declared.len() && pairs.all(|(found, declared)| fits_declared(found, declared));
    ensure!(op, fits, "has ({}) where the function {verb} {declared}", separated(values.types(), ", "));
    Ok(())
}

/// `op` as a function, if it is one and is valid enough for its signature to be read.
fn callable(op: Op<'_>) -> Option<CallableOp<'_>> {
    op.cast().filter(|_| op.check_declared().is_ok())
}

fn verify_callee<'a>(call: Call<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(callee) = call.callee() else { return Ok(()) };
    let Some(found) = tables.require(*call, callee)? else { return Ok(()) };
    ensure!(call, found.is::<CallableOp>(), "refers to a '{}', which cannot be called", found.name());
    let Some(function) = callable(found) else { return Ok(()) };
    let mut arguments = call.arguments();
    // A function in the boxed convention may be variadic, and declares only its fixed parameters.
    let fixed = function.parameter_types().len();
    if call.boxed_from().is_some() && fixed < arguments.len() {
        arguments = arguments.slice(..fixed);
    }
    check_types(*call, arguments, function.parameter_types(), "takes")?;
    check_types(*call, call.results(), function.return_types(), "returns")
}

/// Leaves the function around it. Of the special pointers, only a tracked one can be returned.
#[op(
    "gc.return",
    traits(Terminator, ReturnLike, Pure),
    syntax = "attr-dict ($value^ `:` type($value))?",
    verify = verify_return
)]
pub struct Return {
    value: Option<Operand<AnyType>>,
}

fn verify_return(op: Return<'_>) -> Verdict {
    if let Some(function) = op.parent().and_then(callable) {
        check_types(*op, op.operands(), function.return_types(), "returns")?;
    }
    rules::all(op.value().map(|value| rules::returned(*op, value)))
}
