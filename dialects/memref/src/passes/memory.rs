//! What the alias analysis, promotion, code motion and the inliner need to know of memrefs.
//!
//! To them a memref is a pointer to its first element. An access whose indices and strides are constants is at a known
//! number of bytes from there, and so is a subview with such offsets.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::{Attribute, Builder, Op, Registry, SymbolRef, Type, Value, ValueId, Values};
use isogloss_passes::memory::{
    Access, Address, CarriesValues, Carrying, DerivedPointer, Environment, GlobalAddress, GlobalVariable, MemoryAccess,
    SlotRules, Slots, StackSlot,
};
use isogloss_passes::{Inlining, Speculatable};
use isogloss_shaped::{MixedIndex, Slicing, Strides, has_static_shape, is_contiguous, rank_of, sizes_of};

use crate::ops::{self, *};
use crate::types::has_identity_layout;

pub(super) fn register(registry: &mut Registry) {
    macro_rules! attach {
        ($($interface:ident: $($op:ty),*;)*) => {$($(registry.attach::<dyn $interface, $op>();)*)*};
    }
    attach! {
        MemoryAccess: Load, Store, ops::Copy, Dealloc;
        DerivedPointer: AssumeAlignment, Cast, CollapseShape, ExpandShape, MemorySpaceCast, ReinterpretCast, SubView,
            Transpose, View;
        StackSlot: Alloca;
        CarriesValues: AllocaScope;
        GlobalAddress: GetGlobal;
        GlobalVariable: Global;
        Speculatable: Dim;
    }
    registry.provide(Slots::new(&Promotion)).provide(Inlining::only(may_be_inlined));
}

/// How many bytes after the first element of a memref of type `ty` that at `indices` lies, if that is a constant.
fn byte_offset(ty: Type, indices: impl Iterator<Item = Option<i64>>, environment: &Environment) -> Option<i64> {
    let mut position = 0_i64;
    for (index, stride) in indices.zip(&Strides::of(ty)?.strides) {
        match index? {
            0 => {}
            index => position = position.checked_add(index.checked_mul((*stride)?)?)?,
        }
    }
    if position == 0 {
        return Some(0);
    }
    position.checked_mul(environment.stride_of(ty.element_or_self())?.try_into().ok()?)
}

/// The address of an element of `memref`, if it is a known number of bytes from the first. `indices` has each index that is
/// a constant. It serves the loads and stores of any dialect.
pub fn constant_address<'a>(
    memref: Value<'a>,
    indices: impl Iterator<Item = Option<i64>>,
    environment: &Environment,
) -> Option<Address<'a>> {
    // In a memref of one element, any index that is within bounds is 0.
    if sizes_of(memref.ty()).iter().all(|&size| size == Some(1)) {
        return Some(Address::new(memref));
    }
    byte_offset(memref.ty(), indices, environment).map(|offset| Address::at(memref, offset))
}

fn address<'a>(memref: Value<'a>, indices: Values<'a>, environment: &Environment) -> Address<'a> {
    let constants = indices.clone().map(|index| MixedIndex::Value(index).constant());
    constant_address(memref, constants, environment).unwrap_or_else(|| Address::indexed(memref, indices))
}

/// What a load of a `loaded` gives at `offset` in a global of type `ty` that holds `contents`.
pub fn constant_element(
    contents: &Attribute,
    ty: Type,
    loaded: Type,
    offset: u64,
    environment: &Environment,
) -> Option<Attribute> {
    let element = Some(ty.element_or_self()).filter(|&element| element == loaded)?;
    let stride = environment.stride_of(element).filter(|&stride| stride > 0 && offset.is_multiple_of(stride))?;
    contents.get::<DenseElements>()?.scalar(usize::try_from(offset / stride).ok()?)
}

/// How many bytes the elements of `ty` take, if it has a static shape and no gaps.
fn dense_size(ty: Type, environment: &Environment) -> Option<u64> {
    let count = ty.shape()?.element_count().filter(|_| is_contiguous(ty))?;
    count.checked_mul(environment.stride_of(ty.element_or_self())?)
}

impl<'a> MemoryAccess<'a> for Load<'a> {
    fn access(&self, environment: &Environment) -> Option<Access<'a>> {
        Some(Access::Load(address(self.memref(), self.indices(), environment)))
    }

    fn read_constant(
        &self,
        contents: &Attribute,
        ty: Type,
        offset: u64,
        environment: &Environment,
    ) -> Option<Attribute> {
        constant_element(contents, ty, self.result().ty(), offset, environment)
    }
}

impl<'a> MemoryAccess<'a> for Store<'a> {
    fn access(&self, environment: &Environment) -> Option<Access<'a>> {
        Some(Access::Store(address(self.memref(), self.indices(), environment), self.value()))
    }
}

impl<'a> MemoryAccess<'a> for ops::Copy<'a> {
    fn access(&self, environment: &Environment) -> Option<Access<'a>> {
        let (source, target) = (self.source(), self.target());
        let size =
            dense_size(source.ty(), environment).filter(|&size| dense_size(target.ty(), environment) == Some(size))?;
        Some(Access::Copy { target, source, size: Some(size) })
    }
}

/// To free a buffer does not let its address escape.
impl<'a> MemoryAccess<'a> for Dealloc<'a> {
    fn access(&self, _: &Environment) -> Option<Access<'a>> {
        Some(Access::Lifetime(self.memref()))
    }
}

/// Implements [`DerivedPointer`] for views of their first operand, whose first elements are `$offset` bytes after its own.
macro_rules! views {
    ($($($op:ident)* = $offset:expr;)*) => {$($(
        impl<'a> DerivedPointer<'a> for $op<'a> {
            fn base_pointer(&self) -> Value<'a> {
                self.operand(0)
            }

            fn constant_offset(&self, _: &Environment) -> Option<i64> {
                $offset
            }
        }
    )*)*};
}

views! {
    AssumeAlignment Cast CollapseShape ExpandShape MemorySpaceCast Transpose = Some(0);
    ReinterpretCast View = None;
}

impl<'a> DerivedPointer<'a> for SubView<'a> {
    fn base_pointer(&self) -> Value<'a> {
        self.source()
    }

    fn constant_offset(&self, environment: &Environment) -> Option<i64> {
        byte_offset(self.source().ty(), self.slice().offsets.iter().map(MixedIndex::constant), environment)
    }
}

/// Whether the size of the buffer is a constant.
fn is_fixed(alloca: Alloca<'_>) -> bool {
    has_static_shape(alloca.memref().ty()) && alloca.symbols().is_empty()
}

impl<'a> StackSlot<'a> for Alloca<'a> {
    /// No other type stands for an array of elements, so it is that of the memref.
    fn content_type(&self) -> Option<Type> {
        is_fixed(*self).then(|| self.memref().ty())
    }

    fn starts_undefined(&self) -> bool {
        true
    }

    fn slot_size(&self, environment: &Environment) -> Option<u64> {
        dense_size(self.content_type().filter(|&ty| has_identity_layout(ty))?, environment)
    }
}

impl<'a> CarriesValues<'a> for AllocaScope<'a> {
    fn carrying(&self) -> Option<Carrying> {
        Some(Carrying::Choice)
    }
}

struct Promotion;

impl SlotRules for Promotion {
    fn initial_value(&self, b: &mut Builder<'_>, ty: Type) -> ValueId {
        isogloss_ub::ops::Poison::builder(ty).build(b).result()
    }
}

impl<'a> GlobalAddress<'a> for GetGlobal<'a> {
    fn addressed_symbol(&self) -> &'a SymbolRef {
        self.global()
    }
}

impl<'a> GlobalVariable<'a> for Global<'a> {
    fn has_own_memory(&self) -> bool {
        self.initial_value().is_some()
    }

    fn constant_contents(&self) -> Option<(Type, Attribute)> {
        let value = self.initial_value().filter(|_| self.is_constant() && self.is_row_major())?;
        Some((self.ty(), value.clone()))
    }
}

impl<'a> Speculatable<'a> for Dim<'a> {
    fn is_speculatable(&self) -> bool {
        let dimension = MixedIndex::Value(self.index()).constant().and_then(|index| usize::try_from(index).ok());
        dimension.zip(rank_of(self.source().ty())).is_some_and(|(dimension, rank)| dimension < rank)
    }
}

/// A function may be inlined unless its buffers on the stack would then pile up until the caller returns. The inliner
/// moves those of a fixed size out of the caller's loops, and a scope frees its own.
fn may_be_inlined(op: Op<'_>) -> bool {
    let Some(alloca) = op.cast::<Alloca>() else { return true };
    let is_at_start = op.block().is_some_and(|block| block.is_entry()) && op.parent().is_some_and(Op::is::<CallableOp>);
    (is_at_start && is_fixed(alloca)) || op.ancestors().any(Op::is::<AllocaScope>)
}
