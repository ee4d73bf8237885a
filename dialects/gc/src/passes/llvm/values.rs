//! Lowering the ops that build values or keep them in memory.
//!
//! Those values may be of any type, such as a tuple, a function or a slice of another dialect, while LLVM's instructions take
//! only LLVM's types. So each is cast to what `--convert-to-llvm` makes of its type, and that pass then cancels the casts.

use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::types::TupleType;
use isogloss_ir::{Builder, Diagnostic, InsertPoint, Op, OpDef, Part, Text, Type, ValueId};
use isogloss_llvm::attributes::ICmpPredicate;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::conversion_to_llvm;
use isogloss_llvm::types::{address_space, pointer};
use isogloss_passes::conversion::{Conversion, Converted, Refusal};
use isogloss_passes::rewrite::Rewrite;

use super::lower::start_op;
use crate::ops;

/// What `--convert-to-llvm` makes of types.
pub(super) struct LlvmTypes(Conversion<'static>);

/// The way between a value and the one value of LLVM that holds it.
#[derive(Clone)]
struct Bridge {
    /// The type of the value once this dialect is lowered.
    outer: Type,
    /// The types of LLVM that it becomes, and the one type that holds those.
    parts: Vec<Type>,
    packed: Type,
}

impl LlvmTypes {
    pub(super) fn new(module: Op<'_>) -> Result<Self, Diagnostic> {
        conversion_to_llvm(module).map(Self)
    }

    pub(super) fn in_memory(&self, ty: Type) -> Result<Type, Refusal> {
        self.0.type_converter().packed(ty)
    }

    fn bridge(&self, ty: Type, converted: &Converted<'_>) -> Option<Bridge> {
        let parts = converted.accept(self.0.type_converter().all([ty]))?;
        Some(Bridge { outer: converted.ty(ty)?, parts, packed: converted.accept(self.in_memory(ty))? })
    }

    /// Refuses `ty` if a tuple in it has a member that becomes several, since the positions of the others then change.
    pub(super) fn require_same_members(&self, ty: Type, converted: &Converted<'_>) -> Option<()> {
        let mut seen = vec![ty];
        let mut next = 0;
        while let Some(&outer) = seen.get(next) {
            next += 1;
            let elements = outer.get::<TupleType>().into_iter().flat_map(TupleType::elements);
            if elements.map(|it| self.0.type_converter().all([it])).any(|parts| parts.is_ok_and(|it| it.len() != 1)) {
                converted.refuse(format_args!("a member of '{outer}' is lowered to several; split it first"));
                return None;
            }
            outer.visit_parts(|part| match part {
                Part::Type(inner) if !seen.contains(&inner) => seen.push(inner),
                _ => {}
            });
        }
        Some(())
    }
}

/// Builds a cast of `value` to `ty`, unless it has that type.
pub(super) fn cast(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    if b.value(value).ty() == ty {
        return value;
    }
    let cast = UnrealizedConversionCast::build(b, &[value], &[ty]);
    b.op(cast).result(0).id()
}

impl Bridge {
    fn to_llvm(&self, b: &mut Builder<'_>, value: ValueId) -> ValueId {
        if self.parts.len() == 1 {
            return cast(b, value, self.packed);
        }
        let split = UnrealizedConversionCast::build(b, &[value], &self.parts);
        let mut packed = llvm::Zero::build(b, self.packed);
        for (position, part) in (0i64..).zip(b.op(split).results().ids()) {
            packed = llvm::InsertValue::build(b, packed, part, vec![position]);
        }
        packed
    }

    fn back(&self, b: &mut Builder<'_>, packed: ValueId) -> ValueId {
        if self.parts.len() == 1 {
            return cast(b, packed, self.outer);
        }
        let parts: Vec<_> =
            (0..self.parts.len() as i64).map(|it| llvm::ExtractValue::build(b, packed, vec![it])).collect();
        let joined = UnrealizedConversionCast::build(b, &parts, &[self.outer]);
        b.op(joined).result(0).id()
    }
}

/// Builds `value` in the address space of `ty`, if both are pointers in different ones.
pub(super) fn in_space_of(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    let differ = address_space(b.value(value).ty()).zip(address_space(ty)).is_some_and(|(from, to)| from != to);
    if differ { llvm::AddrSpaceCast::build(b, value, ty) } else { value }
}

/// Builds the address that lies `count` values of the type `element` after `base`.
pub(super) fn advance(b: &mut Builder<'_>, base: ValueId, count: ValueId, element: Type) -> ValueId {
    let ty = b.value(base).ty();
    llvm::GetElementPtr::builder(base, &[count], vec![llvm::GetElementPtr::DYNAMIC], element, ty).build(b).result()
}

/// Builds room for a `ty`. It goes to the start of the function, so that the stack does not grow in a loop.
pub(super) fn build_alloca(b: &mut Builder<'_>, ty: Type, alignment: Option<i64>) -> ValueId {
    let block = b.block(b.current_block());
    let entry = block.region().filter(|region| region.parent().is::<CallableOp>()).and_then(|region| region.entry());
    let point = entry.map_or(b.point(), |entry| InsertPoint::Start(entry.id()));
    let b = &mut b.fork(point);
    let one = llvm::Constant::build(b, 1, Type::i32());
    b.move_to(InsertPoint::After(b.value(one).defining_op().expect("a constant is a result").id()));
    llvm::Alloca::builder(one, ty, pointer(0)).alignment(alignment).build(b).result()
}

/// `table` is the name of the table of global roots.
pub(super) fn add_patterns<'s>(conversion: Conversion<'s>, types: &'s LlvmTypes, table: &'s Text) -> Conversion<'s> {
    conversion
        .with_for::<ops::Load>(|op, converted| load(op, converted, types))
        .with_for::<ops::Store>(|op, converted| store(op, converted, types))
        .with_for::<ops::Null>(|op, converted| {
            let bridge = types.bridge(op.result().ty(), converted)?;
            Rewrite::replace(move |b| {
                let zero = llvm::Zero::build(b, bridge.packed);
                bridge.back(b, zero)
            })
        })
        .with_for::<ops::Same>(|op, converted| same(op, converted, types))
        .with_for::<ops::Extract>(|op, converted| extract(op, converted, types))
        .with_for::<ops::Insert>(|op, converted| insert(op, converted, types))
        .with_for::<ops::Alloca>(|op, converted| alloca(converted.accept(types.in_memory(op.content()))?))
        .with_for::<ops::AddressOf>(|op, _| address_of(op.global().root().clone()))
        .with_for::<ops::GlobalRoots>(|_, _| address_of(table.clone()))
        .with(field)
        .with(distance)
        .with(derive)
}

fn load(op: ops::Load<'_>, converted: &Converted<'_>, types: &LlvmTypes) -> Option<Rewrite> {
    let bridge = types.bridge(op.result().ty(), converted)?;
    let mut state = start_op(llvm::Load::op_name(), *op);
    state.add_operand(converted.value(op.address())).add_result(bridge.packed);
    Rewrite::replace(move |b| {
        let load = b.insert(state);
        let loaded = b.op(load).result(0).id();
        bridge.back(b, loaded)
    })
}

fn store(op: ops::Store<'_>, converted: &Converted<'_>, types: &LlvmTypes) -> Option<Rewrite> {
    let bridge = types.bridge(op.value().ty(), converted)?;
    let (value, address) = (converted.value(op.value()), converted.value(op.address()));
    let mut state = start_op(llvm::Store::op_name(), *op);
    Rewrite::replace(move |b| {
        state.add_operands([bridge.to_llvm(b, value), address]);
        b.insert(state)
    })
}

fn same(op: ops::Same<'_>, converted: &Converted<'_>, types: &LlvmTypes) -> Option<Rewrite> {
    let bridge = types.bridge(op.lhs().ty(), converted)?;
    if address_space(bridge.packed).is_none() {
        return converted.refuse(format_args!("a '{}' is not lowered to a pointer", op.lhs().ty()));
    }
    let operands = [op.lhs(), op.rhs()].map(|operand| converted.value(operand));
    Rewrite::replace(move |b| {
        let [lhs, rhs] = operands.map(|operand| bridge.to_llvm(b, operand));
        llvm::ICmp::builder(ICmpPredicate::Eq, lhs, rhs).build(b)
    })
}

fn extract(op: ops::Extract<'_>, converted: &Converted<'_>, types: &LlvmTypes) -> Option<Rewrite> {
    types.require_same_members(op.container().ty(), converted)?;
    let (whole, member) = (types.bridge(op.container().ty(), converted)?, types.bridge(op.result().ty(), converted)?);
    let (container, position) = (converted.value(op.container()), op.position());
    Rewrite::replace(move |b| {
        let container = whole.to_llvm(b, container);
        let value = if whole.packed.is_shaped() {
            let lane = llvm::Constant::build(b, position, Type::i64());
            llvm::ExtractElement::build(b, container, lane)
        } else {
            llvm::ExtractValue::build(b, container, vec![position])
        };
        member.back(b, value)
    })
}

fn insert(op: ops::Insert<'_>, converted: &Converted<'_>, types: &LlvmTypes) -> Option<Rewrite> {
    types.require_same_members(op.container().ty(), converted)?;
    let (whole, member) = (types.bridge(op.container().ty(), converted)?, types.bridge(op.value().ty(), converted)?);
    let (container, value, position) = (converted.value(op.container()), converted.value(op.value()), op.position());
    Rewrite::replace(move |b| {
        let (container, value) = (whole.to_llvm(b, container), member.to_llvm(b, value));
        let result = if whole.packed.is_shaped() {
            let lane = llvm::Constant::build(b, position, Type::i64());
            llvm::InsertElement::build(b, container, value, lane)
        } else {
            llvm::InsertValue::build(b, container, value, vec![position])
        };
        whole.back(b, result)
    })
}

fn alloca(content: Type) -> Option<Rewrite> {
    Rewrite::replace(move |b| {
        let (slot, zeros) = (build_alloca(b, content, None), llvm::Zero::build(b, content));
        llvm::Store::build(b, zeros, slot);
        slot
    })
}

fn address_of(global: Text) -> Option<Rewrite> {
    Rewrite::replace(move |b| llvm::AddressOf::build(b, &global, pointer(0)))
}

fn field(op: ops::Field<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (base, ty, offset) = (converted.value(op.base()), converted.ty(op.result().ty())?, op.offset());
    Rewrite::replace(move |b| {
        let (base, offset) = (in_space_of(b, base, ty), llvm::Constant::build(b, offset, Type::i64()));
        advance(b, base, offset, Type::i8())
    })
}

fn distance(op: ops::Distance<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let pointers = [op.pointer(), op.base()].map(|operand| converted.value(operand));
    Rewrite::replace(move |b| {
        let [inner, base] = pointers.map(|pointer| llvm::PtrToInt::build(b, pointer, Type::i64()));
        llvm::Sub::builder(inner, base).build(b)
    })
}

fn derive(op: ops::Derive<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (base, ty) = (converted.value(op.base()), converted.ty(op.result().ty())?);
    let distance = op.distance().map(|distance| converted.value(distance));
    Rewrite::replace(move |b| {
        let start = in_space_of(b, base, ty);
        distance.map_or(start, |distance| advance(b, start, distance, Type::i8()))
    })
}
