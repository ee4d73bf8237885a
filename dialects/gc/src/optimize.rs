//! What the dialect tells the generic passes: how its ops use memory, how they simplify, and what may be inlined.

use isogloss_ir::interfaces::{CallOp, CallableOp};
use isogloss_ir::{Builder, Op, Registry, SymbolRef, Type, Value, ValueId};
use isogloss_passes::memory::{
    Access, Address, DerivedPointer, Environment, GlobalAddress, GlobalVariable, MemoryAccess, SlotRules, Slots,
    StackSlot,
};
use isogloss_passes::rewrite::{Patterns, Rewrite, constant_of};
use isogloss_passes::{Inlining, InliningRules};

use crate::layout::{FRAME_HEADER_WORDS, offset_of, stride_of, word_size};
use crate::ops;
use crate::types::Space;

pub(crate) fn register(registry: &mut Registry) {
    registry.attach::<dyn MemoryAccess, ops::Load>().attach::<dyn MemoryAccess, ops::Store>();
    registry.attach::<dyn DerivedPointer, ops::Cast>().attach::<dyn DerivedPointer, ops::Offset>();
    registry.attach::<dyn DerivedPointer, ops::Field>().attach::<dyn DerivedPointer, ops::Slot>();
    registry.attach::<dyn StackSlot, ops::Alloca>();
    registry.attach::<dyn GlobalAddress, ops::AddressOf>().attach::<dyn GlobalVariable, ops::Global>();
    registry.provide(Slots::new(&Rules)).provide(Inlining::all().with_rules(&Rules));
    registry.provide(Patterns::new().with(erase_unused_object).with(extract_known_member));
}

/// Whether `pointer` is a `!gc.ptr`. The stack slot of another dialect must not be promoted through the ops of this one,
/// since that dialect cannot build values of their types.
fn is_own(pointer: Value<'_>) -> bool {
    Space::of(pointer.ty()).is_some()
}

impl<'a> MemoryAccess<'a> for ops::Load<'a> {
    fn access(&self, _: &Environment) -> Option<Access<'a>> {
        let is_plain = !self.is_volatile() && self.ordering().is_none() && is_own(self.address());
        is_plain.then(|| Access::Load(Address::new(self.address())))
    }

    /// A raised load may have metadata such as `!range`.
    fn makes_promises(&self) -> bool {
        !self.discardable_attributes().is_empty()
    }
}

impl<'a> MemoryAccess<'a> for ops::Store<'a> {
    fn access(&self, _: &Environment) -> Option<Access<'a>> {
        let is_plain = !self.is_volatile() && self.ordering().is_none() && is_own(self.address());
        is_plain.then(|| Access::Store(Address::new(self.address()), self.value()))
    }
}

impl<'a> DerivedPointer<'a> for ops::Cast<'a> {
    fn base_pointer(&self) -> Value<'a> {
        self.source()
    }

    fn constant_offset(&self, _: &Environment) -> Option<i64> {
        (is_own(self.source()) && is_own(self.result())).then_some(0)
    }
}

impl<'a> DerivedPointer<'a> for ops::Offset<'a> {
    fn base_pointer(&self) -> Value<'a> {
        self.base()
    }

    fn constant_offset(&self, environment: &Environment) -> Option<i64> {
        let mut indices = Vec::new();
        for index in self.indices() {
            // A constant of `llvm` may have another width than its value.
            let constant = constant_of(index).filter(|constant| constant.ty() == Some(index.ty()))?;
            indices.push(constant.as_integer()?.to_i64()?);
        }
        small(environment.layouts(|layouts| offset_of(self.elem_type(), &indices, layouts))?)
    }
}

/// Addresses wrap at their width, so only small offsets compare as numbers do.
fn small(offset: i64) -> Option<i64> {
    (offset.unsigned_abs() < 1 << 24).then_some(offset)
}

impl<'a> DerivedPointer<'a> for ops::Field<'a> {
    fn base_pointer(&self) -> Value<'a> {
        self.base()
    }

    fn constant_offset(&self, _: &Environment) -> Option<i64> {
        small(self.offset())
    }
}

impl<'a> DerivedPointer<'a> for ops::Slot<'a> {
    fn base_pointer(&self) -> Value<'a> {
        self.frame()
    }

    fn constant_offset(&self, environment: &Environment) -> Option<i64> {
        Some((FRAME_HEADER_WORDS + self.slot()) * environment.layouts(word_size)?)
    }
}

impl<'a> StackSlot<'a> for ops::Alloca<'a> {
    fn content_type(&self) -> Option<Type> {
        Some(self.content())
    }

    fn slot_size(&self, environment: &Environment) -> Option<u64> {
        environment.layouts(|layouts| stride_of(self.content(), layouts))?.try_into().ok()
    }
}

impl<'a> GlobalAddress<'a> for ops::AddressOf<'a> {
    fn addressed_symbol(&self) -> &'a SymbolRef {
        self.global()
    }
}

impl<'a> GlobalVariable<'a> for ops::Global<'a> {
    fn has_own_memory(&self) -> bool {
        true
    }
}

struct Rules;

impl SlotRules for Rules {
    fn initial_value(&self, b: &mut Builder<'_>, ty: Type) -> ValueId {
        ops::Null::build(b, ty)
    }
}

impl InliningRules for Rules {
    /// The roots of a call must stay alive until the callee returns, which nothing would say of a copy of its body.
    fn accepts<'a>(&self, call: CallOp<'a>, _: Op<'a>, _: CallableOp<'a>) -> bool {
        call.cast::<ops::Call>().is_some_and(|call| call.roots().is_empty() && call.lowering().is_none())
    }

    #[cfg(feature = "llvm")]
    fn adapt_op(
        &self,
        ir: &mut isogloss_ir::Ir,
        op: isogloss_ir::OpId,
        call: isogloss_ir::OpId,
    ) -> Result<(), isogloss_ir::EditError> {
        crate::passes::llvm::adapt_inlined(ir, op, call);
        Ok(())
    }
}

/// Erases an allocation whose object is never used. The collector need not run at any one safepoint.
fn erase_unused_object(alloc: ops::Alloc<'_>) -> Option<Rewrite> {
    if alloc.is_used() { None } else { Rewrite::erase() }
}

/// Rewrites the member of a `gc.insert` or a `gc.null` to its value.
fn extract_known_member(extract: ops::Extract<'_>) -> Option<Rewrite> {
    /// How many inserts are looked through. In a block that cannot be reached they may form a cycle.
    const INSERT_LIMIT: usize = 64;
    let mut container = extract.container();
    for _ in 0..INSERT_LIMIT {
        let Some(insert) = container.defined_by::<ops::Insert>() else { break };
        if insert.position() == extract.position() {
            return if insert.value() == extract.result() { None } else { Rewrite::replace_by([insert.value()]) };
        }
        container = insert.container();
    }
    container.defined_by::<ops::Null>()?;
    let ty = extract.result().ty();
    Rewrite::replace(move |b| ops::Null::build(b, ty))
}
