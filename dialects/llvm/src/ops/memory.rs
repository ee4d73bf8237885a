//! Stack slots, accesses to memory, and address arithmetic.
//!
//! Loads and stores are not `Mergeable`, since the address of a `swifterror` slot cannot pass through a phi.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::constraints::SignlessInteger;
use isogloss_ir::define::TypeConstraint;
use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::traits::Pure;
use isogloss_ir::types::{Dimension, OpaqueType, VectorType};
use isogloss_ir::{
    Attribute, Op, OpState, Parsed, Parser, Printer, Text, Type, Value, ValueName, Verdict, bail, counted, ensure, op,
};

use crate::attributes::{AtomicOp, Dereferenceable, NoWrapFlags, Ordering};
use crate::types::{
    Aggregate, AnyValue, ArrayType, Floats, Integers, PointerType, Pointers, Stored, StructType, TargetType, lanes,
    scalar, scalar_width, shaped_like,
};

/// Room on the stack for a number of values of a type, until the function returns. An alignment of 0 is the same as none.
///
/// ```mlir
/// %slot = llvm.alloca %one x i32 {alignment = 8 : i64} : (i64) -> !llvm.ptr
/// ```
#[op(
    "llvm.alloca",
    interfaces(MemoryEffects),
    parse = parse_alloca,
    print = print_alloca,
    verify = verify_alloca
)]
pub struct Alloca {
    count: Operand<SignlessInteger>,
    elem_type: Property<Type>,
    result: Output<PointerType>,
    alignment: Option<Property<i64>>,
    inalloca: Flag,
    swifterror: Flag,
}

fn parse_alloca(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    if p.eat("inalloca") {
        state.set_property("inalloca", Attribute::UNIT);
    }
    let count = p.value_name()?;
    p.expect("x")?;
    state.set_property("elem_type", p.ty()?);
    if p.is_at("{") {
        let mut attributes = p.dictionary()?;
        if attributes.get("alignment").and_then(Attribute::as_i64) == Some(0) {
            attributes.remove("alignment");
        }
        state.set_attributes(attributes);
    }
    p.expect(":")?;
    let (inputs, results) = p.functional_type()?;
    state.add_results(results.iter().copied());
    p.add_operands(state, &[count], &inputs)
}

fn print_alloca(alloca: Alloca<'_>, p: &mut Printer<'_>) {
    p.text(if alloca.inalloca() { " inalloca " } else { " " }).print(alloca.count());
    p.text(" x ").print(alloca.elem_type());
    let elided = ["elem_type", "inalloca", if alloca.alignment() == Some(0) { "alignment" } else { "" }];
    p.attributes(*alloca, &elided).soft_break().text(": ");
    p.functional_type([alloca.count().ty()], [alloca.result().ty()]);
}

fn verify_alloca(alloca: Alloca<'_>) -> Verdict {
    let ty = alloca.elem_type();
    ensure!(alloca, ty.get().is_none_or(TargetType::is_stored), "cannot hold a '{ty}', which has no size");
    Ok(())
}

impl<'a> MemoryEffects<'a> for Alloca<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Allocate, self.result()));
    }
}

/// The effects of an access. One that is volatile or orders others can be seen anywhere.
fn access<'a>(kinds: &[EffectKind], address: Value<'a>, is_ordered: bool, visit: &mut dyn FnMut(Effect<'a>)) {
    for &kind in kinds {
        visit(Effect::on(kind, address));
    }
    if is_ordered {
        visit(Effect::anywhere(EffectKind::Read));
        visit(Effect::anywhere(EffectKind::Write));
    }
}

fn is_ordered(ordering: Ordering) -> bool {
    !matches!(ordering, Ordering::NotAtomic | Ordering::Unordered)
}

fn check_ordering(op: Op<'_>, ordering: Ordering, barred: &[Ordering]) -> Verdict {
    ensure!(op, !barred.contains(&ordering), "cannot have the ordering `{ordering}`");
    Ok(())
}

fn check_elementwise(op: Op<'_>, ty: Type, ordering: Ordering) -> Verdict {
    let is_fixed_vector = matches!(lanes(ty), Some(Dimension::Fixed(_)));
    ensure!(op, is_fixed_vector, "is `elementwise`, so it needs a vector of fixed length, not a '{ty}'");
    let is_allowed = !matches!(ordering, Ordering::NotAtomic | Ordering::SeqCst);
    ensure!(op, is_allowed, "is `elementwise`, so it cannot have the ordering `{ordering}`");
    Ok(())
}

/// Whether one atomic access can take a `ty`. MLIR allows no vector, but LLVM does.
fn can_be_atomic(ty: Type) -> bool {
    match scalar_width(ty) {
        Some(bits) => bits >= 8 && bits.is_power_of_two(),
        None => {
            ty.is::<PointerType>()
                || lanes(ty).is_some()
                || ty.is::<OpaqueType>()
                || ty.is::<isogloss_ir::define::ParametricType>()
        }
    }
}

/// Checks a load or a store of a `ty`.
fn check_access(op: Op<'_>, ty: Type, ordering: Ordering, scope: Option<&Text>, alignment: Option<i64>) -> Verdict {
    if ordering == Ordering::NotAtomic {
        ensure!(op, scope.is_none(), "has a `syncscope`, but is not atomic");
    } else {
        ensure!(op, can_be_atomic(ty), "cannot access a '{ty}' atomically");
        ensure!(op, alignment.is_some_and(|bytes| bytes != 0), "is atomic, so it needs an alignment");
    }
    Ok(())
}

accessing_memory! {
    /// Reads from memory.
    #[op(
        "llvm.load",
        interfaces(MemoryEffects),
        syntax = "(`volatile` $is_volatile^)? $address (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)?
                  (`invariant` $invariant^)? (`invariant_group` $invariant_group^)?
                  (`dereferenceable` `` $dereferenceable^)? attr-dict `:` type($address) `->` type($result)",
        verify = verify_load
    )]
    pub struct Load {
        address: Operand<PointerType>,
        result: Output<Stored>,
        alignment: Option<Property<i64>>,
        #[name = "volatile_"]
        is_volatile: Flag,
        #[default(Ordering::NotAtomic)]
        ordering: Property<Ordering>,
        syncscope: Option<Property<Text>>,
        /// Whether each lane of a vector is read atomically, and not the whole.
        elementwise: Flag,
        /// What it reads is not likely to be read again soon.
        nontemporal: Flag,
        /// What it reads never changes.
        invariant: Flag,
        /// All accesses with this flag through the same pointer see the same value.
        #[name = "invariantGroup"]
        invariant_group: Flag,
        /// What is known of the pointer that it reads.
        dereferenceable: Option<Property<Dereferenceable>>,
    }
}

impl<'a> MemoryEffects<'a> for Load<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        access(&[EffectKind::Read], self.address(), self.is_volatile() || is_ordered(self.ordering()), visit);
    }
}

/// Checks that `op`, if it says how much can be read through its result, gives one pointer.
pub(super) fn check_dereferenceable(op: Op<'_>, claim: Option<&Dereferenceable>) -> Verdict {
    let ty = op.result(0).ty();
    ensure!(op, claim.is_none() || ty.is::<PointerType>(), "is `dereferenceable`, but gives a '{ty}' and no pointer");
    Ok(())
}

fn verify_load(load: Load<'_>) -> Verdict {
    check_ordering(*load, load.ordering(), &[Ordering::Release, Ordering::AcqRel])?;
    check_dereferenceable(*load, load.dereferenceable())?;
    if load.elementwise() {
        check_elementwise(*load, load.result().ty(), load.ordering())?;
    }
    check_access(*load, load.result().ty(), load.ordering(), load.syncscope(), load.alignment())
}

accessing_memory! {
    /// Writes to memory.
    #[op(
        "llvm.store",
        interfaces(MemoryEffects),
        syntax = "(`volatile` $is_volatile^)? $value `,` $address
                  (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? (`invariant_group` $invariant_group^)?
                  attr-dict `:` type($value) `,` type($address)",
        verify = verify_store
    )]
    pub struct Store {
        value: Operand<Stored>,
        address: Operand<PointerType>,
        alignment: Option<Property<i64>>,
        #[name = "volatile_"]
        is_volatile: Flag,
        #[default(Ordering::NotAtomic)]
        ordering: Property<Ordering>,
        syncscope: Option<Property<Text>>,
        /// What it writes is not likely to be read soon.
        nontemporal: Flag,
        /// All accesses with this flag through the same pointer see the same value.
        #[name = "invariantGroup"]
        invariant_group: Flag,
    }
}

impl<'a> MemoryEffects<'a> for Store<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        access(&[EffectKind::Write], self.address(), self.is_volatile() || is_ordered(self.ordering()), visit);
    }
}

fn verify_store(store: Store<'_>) -> Verdict {
    check_ordering(*store, store.ordering(), &[Ordering::Acquire, Ordering::AcqRel])?;
    check_access(*store, store.value().ty(), store.ordering(), store.syncscope(), store.alignment())
}

/// The orderings that an update of memory cannot have.
const TOO_WEAK: [Ordering; 2] = [Ordering::NotAtomic, Ordering::Unordered];

accessing_memory! {
    /// Atomically replaces a value in memory if it is the expected one. It gives the old value, and whether it did.
    #[op(
        "llvm.cmpxchg",
        interfaces(MemoryEffects),
        same_type(expected, value),
        syntax = "(`weak` $is_weak^)? (`volatile` $is_volatile^)? $address `,` $expected `,` $value
                  (`syncscope` `(` $syncscope^ `)`)? $success_ordering $failure_ordering
                  attr-dict `:` type($address) `,` type($value)",
        verify = verify_exchange
    )]
    pub struct CmpXchg {
        address: Operand<PointerType>,
        expected: Operand<Stored>,
        value: Operand<isogloss_ir::constraints::Or<SignlessInteger, PointerType>>,
        #[infer(exchanged_type(value))]
        result: Output<Aggregate>,
        success_ordering: Property<Ordering>,
        failure_ordering: Property<Ordering>,
        syncscope: Option<Property<Text>>,
        alignment: Option<Property<i64>>,
        #[name = "weak"]
        is_weak: Flag,
        #[name = "volatile_"]
        is_volatile: Flag,
    }
}

pub(crate) fn exchanged_type(value: Type) -> Option<Type> {
    Type::try_new(StructType::new([value, Type::i1()])).ok()
}

impl<'a> MemoryEffects<'a> for CmpXchg<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        access(&[EffectKind::Read, EffectKind::Write], self.address(), true, visit);
    }
}

fn verify_exchange(exchange: CmpXchg<'_>) -> Verdict {
    let ty = exchange.value().ty();
    ensure!(exchange, can_be_atomic(ty), "cannot access a '{ty}' atomically");
    check_ordering(*exchange, exchange.success_ordering(), &TOO_WEAK)?;
    check_ordering(*exchange, exchange.failure_ordering(), &TOO_WEAK)?;
    check_ordering(*exchange, exchange.failure_ordering(), &[Ordering::Release, Ordering::AcqRel])
}

accessing_memory! {
    /// Atomically combines a value with that in memory, and gives the old one.
    #[op(
        "llvm.atomicrmw",
        interfaces(MemoryEffects),
        same_type(value, result),
        syntax = "(`volatile` $is_volatile^)? $operation $address `,` $value (`syncscope` `(` $syncscope^ `)`)?
                  $ordering attr-dict `:` type($address) `,` type($value)",
        verify = verify_update
    )]
    pub struct AtomicRmw {
        #[name = "bin_op"]
        operation: Property<AtomicOp>,
        address: Operand<PointerType>,
        value: Operand<Stored>,
        result: Output<Stored>,
        ordering: Property<Ordering>,
        syncscope: Option<Property<Text>>,
        alignment: Option<Property<i64>>,
        #[name = "volatile_"]
        is_volatile: Flag,
        /// Whether each lane of a vector is updated atomically, and not the whole.
        elementwise: Flag,
    }
}

impl<'a> MemoryEffects<'a> for AtomicRmw<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        access(&[EffectKind::Read, EffectKind::Write], self.address(), true, visit);
    }
}

fn verify_update(update: AtomicRmw<'_>) -> Verdict {
    use AtomicOp::{Exchange, FAdd, FMax, FMaximum, FMaximumNum, FMin, FMinimum, FMinimumNum, FSub};
    let (operation, ty) = (update.operation(), update.value().ty());
    let is_scalable = matches!(lanes(ty), Some(Dimension::Scalable(_)));
    let fits = match operation {
        Exchange => can_be_atomic(ty) && !is_scalable,
        FAdd | FSub | FMax | FMin | FMaximum | FMinimum | FMaximumNum | FMinimumNum => Floats::accepts(ty),
        _ => Integers::accepts(ty) && !is_scalable,
    };
    ensure!(update, fits, "cannot apply `{operation}` to a '{ty}'");
    if update.elementwise() {
        check_elementwise(*update, ty, update.ordering())?;
    }
    check_ordering(*update, update.ordering(), &TOO_WEAK)
}

/// Orders the accesses before it with those after it.
#[op(
    "llvm.fence",
    interfaces(MemoryEffects),
    syntax = "(`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict",
    verify = |fence: Fence<'_>| check_ordering(*fence, fence.ordering(), &[Ordering::NotAtomic, Ordering::Unordered, Ordering::Monotonic])
)]
pub struct Fence {
    ordering: Property<Ordering>,
    syncscope: Option<Property<Text>>,
}

impl<'a> MemoryEffects<'a> for Fence<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::anywhere(EffectKind::Read));
        visit(Effect::anywhere(EffectKind::Write));
    }
}

/// Takes the next argument from the list of a variadic function.
#[op("llvm.va_arg", syntax = "$list attr-dict `:` functional-type($list, $result)")]
pub struct VaArg {
    list: Operand<PointerType>,
    result: Output<AnyValue>,
}

/// The address of a member: the first index steps over whole values of `elem_type`, and each other one steps inside.
#[op(
    "llvm.getelementptr",
    traits(Pure),
    syntax = "($no_wrap^)? $base `[` custom<Indices>($dynamic_indices, $raw_indices) `]` attr-dict
              `:` functional-type(operands, results) `,` $elem_type",
    verify = verify_address
)]
pub struct GetElementPtr {
    base: Operand<Pointers>,
    dynamic_indices: Vec<Operand<Integers>>,
    /// Each index that is an `i32` constant, and the lowest `i32` in the place of each other one.
    #[name = "rawConstantIndices"]
    raw_indices: Property<Vec<i32>>,
    elem_type: Property<Type>,
    result: Output<Pointers>,
    #[name = "noWrapFlags"]
    #[default(NoWrapFlags::NONE)]
    no_wrap: Property<NoWrapFlags>,
}

/// An index of a [`GetElementPtr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Index<'a> {
    /// A number.
    Constant(i32),
    /// An operand.
    Dynamic(Value<'a>),
}

impl<'a> GetElementPtr<'a> {
    /// What stands in `rawConstantIndices` for an index that is an operand.
    pub const DYNAMIC: i32 = i32::MIN;

    /// The indices in order.
    pub fn indices(self) -> impl Iterator<Item = Index<'a>> {
        let mut dynamic = self.dynamic_indices();
        self.raw_indices().integers().filter_map(move |raw| match raw as i32 {
            Self::DYNAMIC => dynamic.next().map(Index::Dynamic),
            index => Some(Index::Constant(index)),
        })
    }
}

/// The type of an address that is computed from a base and indices of these types.
pub(crate) fn address_type(base: Type, operands: impl IntoIterator<Item = Type>) -> Option<Type> {
    // If any operand is a vector, the result is a vector of pointers.
    match operands.into_iter().find(|&ty| lanes(ty).is_some()) {
        Some(vector) => shaped_like(vector, scalar(base)),
        None => Some(base),
    }
}

fn parse_indices<'s>(p: &mut Parser<'s>) -> Parsed<(Vec<ValueName<'s>>, Attribute)> {
    let mut dynamic = Vec::new();
    let mut raw = Vec::new();
    let mut has_index = !p.is_at("]");
    while has_index {
        if p.is_at("%") {
            dynamic.push(p.value_name()?);
            raw.push(GetElementPtr::DYNAMIC);
        } else {
            raw.push(p.integer()?);
        }
        has_index = p.eat(",");
    }
    Ok((dynamic, DenseArray::from_iter(raw).into()))
}

fn print_indices(address: GetElementPtr<'_>, p: &mut Printer<'_>) {
    p.list_with(address.indices(), |p, index| match index {
        Index::Constant(index) => p.print(index),
        Index::Dynamic(value) => p.print(value),
    });
}

fn verify_address(address: GetElementPtr<'_>) -> Verdict {
    let wanted = address.raw_indices().integers().filter(|&raw| raw == GetElementPtr::DYNAMIC.into()).count();
    let given = address.dynamic_indices().len();
    ensure!(address, given == wanted, "has {} for indices, but places for {wanted}", counted(given, "operand"));
    let mut ty = address.elem_type();
    for (position, index) in address.indices().enumerate().skip(1) {
        ty = match (ty.get::<StructType>(), index) {
            (Some(structure), Index::Constant(index)) => match index.try_into().ok().and_then(|at| structure.field(at))
            {
                Some(field) => field,
                None => bail!(address, "picks field {index} of '{ty}', which has no such field"),
            },
            // A vector of equal constants may pick a field.
            (Some(_), Index::Dynamic(value)) if lanes(value.ty()).is_some() => break,
            (Some(_), _) => bail!(address, "needs an i32 constant as index #{position}, which picks a field of '{ty}'"),
            (None, _) => match ty.get().map(ArrayType::element).or(ty.get().map(VectorType::element)) {
                Some(element) => element,
                None => bail!(address, "has index #{position} for a '{ty}', which has no members"),
            },
        };
    }
    Ok(())
}
