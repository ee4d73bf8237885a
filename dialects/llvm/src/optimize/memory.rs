//! The dialect's pointers and accesses, as the alias analysis and the passes on memory see them.

use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::layout::Layouts;
use isogloss_ir::{Attribute, Op, Registry, SymbolRef, Type, Value, Values};
use isogloss_passes::memory::{
    Access, Address, DerivedPointer, Environment, GlobalAddress, MemoryAccess, Passing, PointerParameters, StackSlot,
};

use super::aliasing::are_disjoint;
use super::constants::integer_of;
use super::fold::constant_member;
use super::function_attributes::argument_attribute;
use super::intrinsics::IntrinsicCall;
use super::slots::{is_aggregate, member_around};
use crate::attributes::{
    ATTACHMENTS, Node, Ordering, TailCall, Zero, has_attribute, may_change_thread, memory_effects_of,
};
use crate::ops::{self, Index};
use crate::types::{ArrayType, PointerType, StructType, member_at};

pub(super) fn register(registry: &mut Registry) {
    registry.attach::<dyn MemoryAccess, ops::Load>().attach::<dyn MemoryAccess, ops::Store>();
    registry.attach::<dyn MemoryAccess, ops::Call>().attach::<dyn MemoryAccess, ops::CallIntrinsic>();
    registry.attach::<dyn MemoryAccess, ops::Memcpy>().attach::<dyn MemoryAccess, ops::Memmove>();
    registry.attach::<dyn MemoryAccess, ops::Memset>();
    registry.attach::<dyn MemoryAccess, ops::LifetimeStart>().attach::<dyn MemoryAccess, ops::LifetimeEnd>();
    registry.attach::<dyn MemoryEffects, ops::Call>();
    registry.attach::<dyn DerivedPointer, ops::GetElementPtr>();
    registry.attach::<dyn StackSlot, ops::Alloca>();
    registry.attach::<dyn GlobalAddress, ops::AddressOf>();
    registry.attach::<dyn PointerParameters, ops::Func>();
}

impl<'a> MemoryAccess<'a> for ops::Load<'a> {
    fn access(&self, _: &Environment) -> Option<Access<'a>> {
        let is_plain = !self.is_volatile() && self.ordering() == Ordering::NotAtomic;
        is_plain.then(|| Access::Load(Address::new(self.address())))
    }

    fn is_disjoint_from(&self, other: Op<'a>) -> bool {
        are_disjoint(**self, other)
    }

    /// A broken promise gives poison. With `!noundef` it is undefined behaviour, so a load that goes on has kept it.
    fn makes_promises(&self) -> bool {
        let attached = self.attribute(ATTACHMENTS).and_then(Attribute::get::<Node>);
        let in_node = attached.into_iter().flat_map(Node::fields).filter_map(|field| Some(field.name()?.as_str()));
        let on_their_own =
            self.discardable_attributes().iter().filter_map(|(name, _)| name.as_str().strip_prefix("llvm.md."));
        let names: Vec<&str> = in_node.chain(on_their_own).collect();
        names.iter().any(|&name| matches!(name, "range" | "nonnull" | "align" | "nofpclass"))
            && !names.contains(&"noundef")
    }

    fn read_constant(
        &self,
        contents: &Attribute,
        ty: Type,
        offset: u64,
        environment: &Environment,
    ) -> Option<Attribute> {
        let loaded = self.result().ty();
        if offset.checked_add(environment.size_of(loaded)?)? > environment.size_of(ty)? {
            return None;
        }
        let (mut constant, mut ty, mut offset) = (contents.clone(), ty, offset);
        while is_aggregate(ty) && !constant.is::<Zero>() {
            let member = environment.layouts(|layouts| member_around(ty, offset, layouts))?;
            constant = constant_member(&constant, ty, member.position)?;
            (ty, offset) = (member.ty, offset - member.offset);
        }
        let is_inside_zeros =
            constant.is::<Zero>() && offset + environment.size_of(loaded)? <= environment.size_of(ty)?;
        let is_scalar = loaded.is_integer() || loaded.is_float() || loaded.is::<PointerType>();
        // An expression may be one that can only stand in a global.
        let is_simple = constant.ty() == Some(loaded) || constant.is::<SymbolRef>();
        let is_member = offset == 0 && ty == loaded && is_simple;
        (is_scalar && (is_inside_zeros || is_member)).then(|| super::constants::normalized(&constant, loaded))
    }
}

impl<'a> MemoryAccess<'a> for ops::Store<'a> {
    fn access(&self, _: &Environment) -> Option<Access<'a>> {
        let is_plain = !self.is_volatile() && self.ordering() == Ordering::NotAtomic;
        is_plain.then(|| Access::Store(Address::new(self.address()), self.value()))
    }

    fn is_disjoint_from(&self, other: Op<'a>) -> bool {
        are_disjoint(**self, other)
    }
}

macro_rules! intrinsic_accesses {
    ($($op:ident)*) => {$(
        impl<'a> MemoryAccess<'a> for ops::$op<'a> {
            fn access(&self, _: &Environment) -> Option<Access<'a>> {
                intrinsic_access(**self)
            }
        }
    )*};
}
intrinsic_accesses!(Call CallIntrinsic LifetimeEnd LifetimeStart Memcpy Memmove Memset);

/// What `op` does, if it is a call of an intrinsic that copies, fills or marks a lifetime, and is not volatile.
pub(super) fn intrinsic_access(op: Op<'_>) -> Option<Access<'_>> {
    let Some(intrinsic) = op.cast::<ops::Intrinsic>() else { return access_by_name(op) };
    if op.is::<ops::LifetimeStart>() || op.is::<ops::LifetimeEnd>() {
        return Some(Access::Lifetime(op.operand(0)));
    }
    let is_copy = op.is::<ops::Memcpy>() || op.is::<ops::Memmove>();
    let is_plain = (is_copy || op.is::<ops::Memset>()) && !intrinsic.is_volatile();
    is_plain.then(|| copy_or_fill(is_copy, op.operands())).flatten()
}

/// The same for a call that names the intrinsic.
fn access_by_name(op: Op<'_>) -> Option<Access<'_>> {
    let call = IntrinsicCall::of(op).filter(|_| op.results().is_empty())?;
    if call.is("lifetime.start") || call.is("lifetime.end") {
        // Up to LLVM 21, a size comes first.
        return Some(Access::Lifetime(call.arguments.clone().next_back()?));
    }
    let is_copy = call.is("memcpy") || call.is("memmove");
    if !(is_copy || call.is("memset")) || !integer_of(call.arguments.get(3)?)?.is_zero() {
        return None;
    }
    copy_or_fill(is_copy, call.arguments)
}

fn copy_or_fill(is_copy: bool, arguments: Values<'_>) -> Option<Access<'_>> {
    let argument = |position| arguments.get(position);
    let (target, size) = (argument(0)?, integer_of(argument(2)?).and_then(|size| size.to_u64()));
    Some(if is_copy {
        Access::Copy { target, source: argument(1)?, size }
    } else {
        Access::Fill { target, byte: argument(1)?, size }
    })
}

impl<'a> MemoryEffects<'a> for ops::Call<'a> {
    /// A call that may unwind or never return, or that threads must reach together, counts as doing anything.
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        let only_computes = || {
            let has = |key| has_attribute(**self, key);
            has("willreturn") && has("nounwind") && !has("convergent") && self.attribute("op_bundle_tags").is_none()
        };
        // `memory` speaks of the callee. The copy for a `byval` argument is made before that runs.
        let copies_argument =
            || (0..self.operands().len()).any(|position| argument_attribute(**self, position, "llvm.byval").is_some());
        let is_plain = self.tail() != TailCall::MustTail && self.operands().next().and_then(ops::assembly).is_none();
        match memory_effects_of(**self).filter(|effects| effects.only_reads() && is_plain && only_computes()) {
            Some(effects) if effects.is_none() && !copies_argument() && !may_change_thread(**self) => {}
            Some(_) => visit(Effect::anywhere(EffectKind::Read)),
            None => {
                for kind in [EffectKind::Allocate, EffectKind::Free, EffectKind::Read, EffectKind::Write] {
                    visit(Effect::anywhere(kind));
                }
            }
        }
    }
}

impl<'a> DerivedPointer<'a> for ops::GetElementPtr<'a> {
    fn base_pointer(&self) -> Value<'a> {
        self.base()
    }

    fn constant_offset(&self, environment: &Environment) -> Option<i64> {
        let space = self.result().ty().get::<PointerType>()?.address_space();
        let number = |index| match index {
            Index::Constant(index) => Some(i64::from(index)),
            Index::Dynamic(index) => integer_of(index)?.to_i64(),
        };
        if self.indices().all(|index| number(index) == Some(0)) {
            return Some(0);
        }
        environment.layouts(|layouts| {
            let mut indices = self.indices().map(number);
            let mut ty = self.elem_type();
            let mut offset = indices.next()??.checked_mul(stride(ty, layouts)?)?;
            for index in indices {
                let index = index?;
                let step = if ty.is::<StructType>() {
                    let start = *layouts.field_offsets(ty)?.get(usize::try_from(index).ok()?)?;
                    ty = member_at(ty, index.unsigned_abs())?;
                    start.try_into().ok()?
                } else {
                    ty = ty.get::<ArrayType>()?.element();
                    index.checked_mul(stride(ty, layouts)?)?
                };
                offset = offset.checked_add(step)?;
            }
            // Offsets wrap at their width, so only small ones compare as numbers do.
            let bits = layouts.data_layout().address_space(space).offset_bits.min(64);
            (offset.unsigned_abs() < 1 << bits.saturating_sub(8)).then_some(offset)
        })
    }
}

fn stride(ty: Type, layouts: &mut Layouts) -> Option<i64> {
    layouts.of(ty)?.stride().try_into().ok()
}

impl<'a> StackSlot<'a> for ops::Alloca<'a> {
    fn starts_undefined(&self) -> bool {
        true
    }

    fn content_type(&self) -> Option<Type> {
        if self.inalloca() || self.swifterror() {
            return None;
        }
        match integer_of(self.count())?.to_u64()? {
            1 => Some(self.elem_type()),
            count => Type::try_new(ArrayType::new(count, self.elem_type())).ok(),
        }
    }
}

impl<'a> GlobalAddress<'a> for ops::AddressOf<'a> {
    fn addressed_symbol(&self) -> &'a SymbolRef {
        self.global_name()
    }
}

impl<'a> PointerParameters<'a> for ops::Func<'a> {
    fn passing(&self, position: usize) -> Passing {
        let has = |name| argument_attribute(**self, position, name).is_some();
        if has("llvm.byval") {
            Passing::Copied
        } else if has("llvm.noalias") {
            Passing::Exclusive
        } else {
            Passing::Plain
        }
    }
}
