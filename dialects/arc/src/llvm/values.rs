//! Where LLVM's values point, and what its instructions do with them.

use isogloss_ir::{Builder, Op, Type, Value, ValueId};
use isogloss_llvm::attributes::{Expression, ICmpPredicate, Ordering, Zero};
use isogloss_llvm::ops::{self as llvm, constant_of};
use isogloss_llvm::types::StructType;

use super::layout::{has_64_bit_pointers, is_word};
use crate::interfaces::{Access, NullTest, Origin, Packing, PointerUse, Repack, Role, WordAccess};

/// How many `insertvalue` ops are looked through.
const INSERT_LIMIT: usize = 8;

macro_rules! casts {
    ($($op:ident)*) => {$(
        impl<'a> PointerUse<'a> for llvm::$op<'a> {
            fn origin(&self) -> Origin<'a> {
                let is_whole = is_word(self.value().ty()) && is_word(self.result().ty());
                if is_whole { Origin::Same(self.value()) } else { Origin::Unknown }
            }
        }
    )*};
}
casts!(Bitcast IntToPtr PtrToInt);

macro_rules! inspectors {
    ($($op:ident)*) => {$(
        impl<'a> PointerUse<'a> for llvm::$op<'a> {
            fn role(&self, _: usize) -> Role {
                Role::Inspected
            }
        }
    )*};
}
inspectors!(DebugRecord DebugTag ICmp LifetimeEnd LifetimeStart Load MetadataValue Phi);

impl<'a> PointerUse<'a> for llvm::Zero<'a> {
    fn origin(&self) -> Origin<'a> {
        Origin::Null
    }
}

impl<'a> PointerUse<'a> for llvm::Constant<'a> {
    fn origin(&self) -> Origin<'a> {
        // The constant is an integer, or an integer that is cast to a pointer.
        let cast = self.value().get::<Expression>().filter(|cast| cast.opcode().as_str() == "inttoptr");
        let bits = cast.and_then(|cast| cast.operands().next()).map_or(self.value(), |bits| bits.value());
        // No object lies in the upper half of 64 bits. Swift keeps small strings there, and its runtime skips them.
        let is_tag =
            |number: i64| number == 0 || number < 0 && bits.ty() == Some(Type::i64()) && has_64_bit_pointers(**self);
        if bits.as_i64().is_some_and(is_tag) { Origin::Null } else { Origin::Unknown }
    }
}

impl<'a> PointerUse<'a> for llvm::Store<'a> {
    fn role(&self, operand: usize) -> Role {
        match operand {
            // The stored value. The other operand is the address.
            0 => Role::Escapes,
            _ if self.is_volatile() || self.ordering() != Ordering::NotAtomic => Role::Inspected,
            _ => Role::Filled,
        }
    }
}

impl<'a> PointerUse<'a> for llvm::ExtractValue<'a> {
    fn origin(&self) -> Origin<'a> {
        // Look back for the latest `insertvalue` into the same outermost member.
        let member = self.position().integers().next();
        let mut container = self.container();
        for _ in 0..INSERT_LIMIT {
            let Some(insert) = container.defined_by::<llvm::InsertValue>() else { break };
            if insert.position().integers().next() == member {
                let is_same_part = insert.position() == self.position();
                return if is_same_part { Origin::Same(insert.value()) } else { Origin::Unknown };
            }
            container = insert.container();
        }
        Origin::Unknown
    }
}

impl<'a> WordAccess<'a> for llvm::Load<'a> {
    fn access(&self) -> Option<Access<'a>> {
        let is_plain = !self.is_volatile() && self.ordering() == Ordering::NotAtomic;
        (is_plain && is_word(self.result().ty()) && has_64_bit_pointers(**self)).then(|| Access::Loads(self.address()))
    }
}

impl<'a> WordAccess<'a> for llvm::Store<'a> {
    fn access(&self) -> Option<Access<'a>> {
        let (value, address) = (self.value(), self.address());
        (self.role(1) == Role::Filled && is_word(value.ty())).then_some(Access::Stores { value, address })
    }
}

impl<'a> NullTest<'a> for llvm::ICmp<'a> {
    fn tested(&self) -> Option<(Value<'a>, bool)> {
        let is_zero =
            |value| constant_of(value).is_some_and(|constant| constant.is::<Zero>() || constant.as_i64() == Some(0));
        let pointer = if is_zero(self.rhs()) {
            self.lhs()
        } else if is_zero(self.lhs()) {
            self.rhs()
        } else {
            return None;
        };
        let is_test = matches!(self.predicate(), ICmpPredicate::Eq | ICmpPredicate::Ne) && is_word(pointer.ty());
        is_test.then(|| (pointer, self.predicate() == ICmpPredicate::Eq))
    }
}

/// LLVM negates a condition by an `xor` with true.
impl<'a> NullTest<'a> for llvm::Xor<'a> {
    fn tested(&self) -> Option<(Value<'a>, bool)> {
        let (pointer, when_null) = self.lhs().defined_by::<llvm::ICmp>()?.tested()?;
        Some((pointer, when_null ^ constant_of(self.rhs())?.as_bool()?))
    }
}

impl<'a> Packing<'a> for llvm::InsertValue<'a> {
    fn three_members(&self) -> Option<[(Op<'a>, usize); 3]> {
        let previous = |insert: Self| {
            insert.container().single_use()?;
            insert.container().defined_by::<Self>()
        };
        let second = previous(*self)?;
        let inserts = [previous(second)?, second, *self];
        let is_set = |member| inserts.iter().any(|insert| insert.position().integers().eq([member]));
        let has_three = self.result().ty().get::<StructType>()?.fields().len() == 3;
        let is_whole = has_three && (0..3).all(is_set) && inserts.iter().all(|insert| is_word(insert.value().ty()));
        // The inserted value is operand 1.
        is_whole.then(|| inserts.map(|insert| (*insert, 1)))
    }

    fn repacker(&self) -> Option<Repack> {
        let structure = self.result().ty().get::<StructType>()?;
        let is_three_words = structure.fields().len() == 3 && structure.fields().all(is_word);
        is_three_words.then_some(repack_three_words)
    }
}

/// Copies the struct `whole` into a new one, member by member.
fn repack_three_words(b: &mut Builder<'_>, whole: ValueId) -> ValueId {
    let ty = b.value(whole).ty();
    let mut copy = llvm::Poison::build(b, ty);
    for position in 0..3_i64 {
        let word = llvm::ExtractValue::build(b, whole, vec![position]);
        copy = llvm::InsertValue::build(b, copy, word, vec![position]);
    }
    copy
}
