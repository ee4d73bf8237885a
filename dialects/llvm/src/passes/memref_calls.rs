//! MLIR's calling convention for memrefs.
//!
//! A function takes each field of a [descriptor](super::descriptor) as a parameter of its own, and returns the struct
//! whole. The ranked descriptor behind an unranked result would die with the callee's frame, so the callee copies it to
//! the heap, and the caller moves it to its own stack. Under the *bare-pointer* convention, a memref whose type states
//! its whole layout travels as just its aligned pointer, in both directions.
//!
//! A conversion turns one parameter into one struct. So a function is first lowered with structs as parameters, and
//! [`spread_parameters`] then replaces those.

use isogloss_func::ops as func;
use isogloss_ir::attributes::Array;
use isogloss_ir::interfaces::{CallOp, CallableOp};
use isogloss_ir::signature::ARGUMENT_ATTRIBUTES;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Attribute, Builder, Dictionary, InsertPoint, Ir, Op, OpId, Type, ValueId, Verdict};
use isogloss_passes::conversion::{Converted, Refusal, TypeConverter};

use super::{DescriptorType, LibraryFunction, UnrankedType, heap};
use crate::ops;
use crate::types::{ArrayType, FunctionType, StructType};

/// The attribute of a function or call that has the bare-pointer convention.
pub(super) const BARE_POINTERS: &str = "llvm.bareptr";

pub(super) fn has_bare_pointers(op: Op<'_>) -> bool {
    !op.discardable_attributes().is_empty() && op.discardable_attributes().get(BARE_POINTERS).is_some()
}

/// One number or pointer in a descriptor.
pub(super) struct Field {
    position: Vec<i64>,
    ty: Type,
}

fn fields_of(descriptor: Type) -> Vec<Field> {
    let mut fields = Vec::new();
    for (outer, ty) in (0..).zip(descriptor.get::<StructType>().into_iter().flat_map(StructType::fields)) {
        match ty.get::<ArrayType>() {
            Some(array) => {
                let element = |inner: u64| Field { position: vec![outer, inner.cast_signed()], ty: array.element() };
                fields.extend((0..array.length()).map(element));
            }
            None => fields.push(Field { position: vec![outer], ty }),
        }
    }
    fields
}

/// How one lowered value gets into or out of a function.
pub(super) enum Passing {
    /// As it is, with this type.
    Whole(Type),
    /// A descriptor, field by field.
    Spread { descriptor: Type, fields: Vec<Field>, is_ranked: bool },
    /// A descriptor, as its aligned pointer.
    Bare(DescriptorType),
    /// An unranked descriptor that is a result, with its ranked descriptor on the heap.
    OnHeap(Type, UnrankedType),
}

/// How the values of `types` are passed, once they are lowered. `for_memref` says so for a memref and its descriptor.
fn passings(
    types: impl Iterator<Item = Type>,
    is_bare: bool,
    converter: &TypeConverter<'_>,
    for_memref: impl Fn(Type, Type) -> Result<Passing, Refusal>,
) -> Result<Vec<Passing>, Refusal> {
    let mut passings = Vec::new();
    for ty in types {
        if !ty.is::<MemRefType>() {
            passings.extend(converter.all([ty])?.into_iter().map(Passing::Whole));
        } else if is_bare {
            let descriptor = DescriptorType::lower(ty, converter).ok().filter(DescriptorType::is_static);
            let why =
                || Refusal::new(format_args!("a bare pointer cannot stand for a '{ty}', whose layout is not static"));
            passings.push(Passing::Bare(descriptor.ok_or_else(why)?));
        } else {
            passings.push(for_memref(ty, converter.packed(ty)?)?);
        }
    }
    Ok(passings)
}

/// How parameters of these types are passed.
pub(super) fn parameters(
    types: impl Iterator<Item = Type>,
    is_bare: bool,
    converter: &TypeConverter<'_>,
) -> Result<Vec<Passing>, Refusal> {
    passings(types, is_bare, converter, |ty, descriptor| {
        Ok(Passing::Spread { descriptor, fields: fields_of(descriptor), is_ranked: ty.shape().is_some() })
    })
}

/// How results of these types are passed.
pub(super) fn results(
    types: impl Iterator<Item = Type>,
    is_bare: bool,
    converted: &Converted<'_>,
) -> Option<Vec<Passing>> {
    let converter = converted.type_converter();
    converted.accept(passings(types, is_bare, &converter, |ty, descriptor| match ty.shape() {
        Some(_) => Ok(Passing::Whole(descriptor)),
        None => Ok(Passing::OnHeap(descriptor, UnrankedType::lower(ty, &converter)?)),
    }))
}

/// The types that the signature of a function has for these values.
pub(super) fn passed_types(passings: &[Passing]) -> Vec<Type> {
    let mut types = Vec::new();
    for passing in passings {
        match passing {
            Passing::Whole(ty) | Passing::OnHeap(ty, _) => types.push(*ty),
            Passing::Spread { fields, .. } => types.extend(fields.iter().map(|field| field.ty)),
            Passing::Bare(descriptor) => types.push(descriptor.pointer()),
        }
    }
    types
}

pub(super) fn uses_heap(passings: &[Passing]) -> bool {
    passings.iter().any(|passing| matches!(passing, Passing::OnHeap(..)))
}

/// The functions that `op` needs if it is a function or call with an unranked result.
pub(super) fn library_calls(op: Op<'_>) -> Vec<LibraryFunction> {
    if returns_unranked(op) { heap::functions_for(op) } else { Vec::new() }
}

pub(super) fn returns_unranked(op: Op<'_>) -> bool {
    let is_unranked = |ty: Type| ty.is::<MemRefType>() && ty.shape().is_none();
    match op.cast::<func::Func>() {
        Some(function) => function.function_type().results().any(is_unranked),
        None => op.is::<func::CallIndirect>() && op.result_types().any(is_unranked),
    }
}

/// What to pass or return for `values`.
pub(super) fn send(b: &mut Builder<'_>, passings: &[Passing], values: &[ValueId]) -> Vec<ValueId> {
    let mut sent = Vec::new();
    for (passing, &value) in passings.iter().zip(values) {
        match passing {
            Passing::Whole(_) => sent.push(value),
            Passing::Spread { fields, .. } => {
                sent.extend(fields.iter().map(|field| ops::ExtractValue::build(b, value, field.position.clone())));
            }
            Passing::Bare(descriptor) => sent.push(descriptor.clone().wrap(value).aligned(b)),
            Passing::OnHeap(_, ty) => {
                let (rank, on_stack) = (ty.rank(b, value), ty.ranked(b, value));
                let size = ty.ranked_size(b, rank);
                let on_heap = heap::build_malloc(b, size);
                heap::build_memcpy(b, on_heap, on_stack, size);
                sent.push(ty.build(b, rank, on_heap));
            }
        }
    }
    sent
}

/// The values that the parameters or results `sent` stand for. It undoes [`send`].
pub(super) fn receive(b: &mut Builder<'_>, passings: &[Passing], sent: &[ValueId]) -> Vec<ValueId> {
    let mut sent = sent.iter().copied();
    let mut next = || sent.next().expect("there is a value for each passed type");
    let mut values = Vec::new();
    for passing in passings {
        values.push(match passing {
            Passing::Whole(_) => next(),
            Passing::Spread { descriptor, fields, .. } => {
                let empty = ops::Poison::build(b, *descriptor);
                fields
                    .iter()
                    .fold(empty, |so_far, field| ops::InsertValue::build(b, so_far, next(), field.position.clone()))
            }
            Passing::Bare(descriptor) => descriptor.build_static(b, next()).expect("its layout is static"),
            Passing::OnHeap(_, ty) => {
                let value = next();
                let (rank, on_heap) = (ty.rank(b, value), ty.ranked(b, value));
                let (on_stack, size) = (ty.allocate_ranked(b, rank), ty.ranked_size(b, rank));
                heap::build_memcpy(b, on_stack, on_heap, size);
                heap::build_free(b, on_heap);
                ty.build(b, rank, on_stack)
            }
        });
    }
    values
}

/// The attributes of each parameter, from `lists`, which has those of each lowered value; `None` if none is left.
///
/// What is said of a ranked memref is said of its elements, so it goes to the aligned pointer. The other pointer frees
/// the same memory, so `llvm.noalias` is true only where the caller knows that the buffer is not freed.
pub(super) fn spread_attributes(lists: &Array, passings: &[Passing], may_free: bool) -> Option<Array> {
    const ALIGNED: usize = 1;
    let mut spread = Vec::new();
    for (list, passing) in lists.iter().zip(passings) {
        let Passing::Spread { fields, is_ranked, .. } = passing else {
            spread.push(list.clone());
            continue;
        };
        let mut own = list.get::<Dictionary>().cloned().unwrap_or_else(Dictionary::new);
        let names: Vec<_> = own.iter().map(|(name, _)| name).collect();
        for name in names.iter().map(|name| name.as_str()) {
            // The pointer of an unranked memref is to a descriptor, of which LLVM has been promised nothing.
            if (may_free && name == "llvm.noalias") || (!is_ranked && name.starts_with("llvm.")) {
                own.remove(name);
            }
        }
        let list_at = |position| Attribute::new(if position == ALIGNED { own.clone() } else { Dictionary::new() });
        spread.extend((0..fields.len()).map(list_at));
    }
    let has_any = spread.iter().filter_map(Attribute::get::<Dictionary>).any(|list| !list.is_empty());
    has_any.then(|| spread.into_iter().collect())
}

/// A function whose parameters are to be spread once it is lowered.
pub(super) struct Spreading {
    function: OpId,
    passings: Vec<Passing>,
}

/// Plans that for each of `functions`, which are not yet lowered.
pub(super) fn plan(ir: &Ir, functions: &[OpId], converter: &TypeConverter<'_>) -> Vec<Spreading> {
    let plan_for = |&function: &OpId| {
        let inputs = ir.op(function).cast::<CallableOp>()?.parameter_types();
        // A type that cannot be passed is an error of the conversion.
        Some(Spreading { function, passings: parameters(inputs, has_bare_pointers(ir.op(function)), converter).ok()? })
    };
    functions.iter().filter_map(plan_for).collect()
}

/// Gives each function, which has been lowered, the parameters of the convention.
pub(super) fn spread_parameters(ir: &mut Ir, plans: &[Spreading]) -> Verdict {
    for Spreading { function, passings } in plans {
        let Some(lowered) = ir.op(*function).cast::<ops::Func>() else { continue };
        let (old, types) = (lowered.signature(), passed_types(passings));
        let signature = FunctionType::new(old.result(), types.clone(), old.is_variadic());
        let entry = lowered.body().entry().map(|entry| entry.id());
        let may_free = entry.is_none() || lowered.walk().any(Op::is::<CallOp>);
        let lists = lowered.attribute(ARGUMENT_ATTRIBUTES).and_then(Attribute::get);
        match lists.and_then(|lists| spread_attributes(lists, passings, may_free)) {
            Some(lists) => ir.set_attribute(*function, ARGUMENT_ATTRIBUTES, Attribute::new(lists)),
            None => ir.remove_attribute(*function, ARGUMENT_ATTRIBUTES),
        }
        ir.set_attribute(*function, "function_type", Type::new(signature));
        ir.remove_attribute(*function, BARE_POINTERS);

        let Some(entry) = entry else { continue };
        let old_arguments = ir.block(entry).arguments().ids();
        let mut sent = Vec::new();
        for (passing, &old) in passings.iter().zip(&old_arguments) {
            let location = ir.value(old).location().clone();
            for ty in passed_types(std::slice::from_ref(passing)) {
                sent.push(ir.add_argument(entry, ty, location.clone()));
            }
        }
        let location = ir.op(*function).location().clone();
        let start = ir.block(entry).first_op().map_or(InsertPoint::End(entry), |first| InsertPoint::Before(first.id()));
        let received = receive(ir.builder(start).at(location), passings, &sent);
        for (&old, new) in old_arguments.iter().zip(received) {
            ir.replace_all_uses(old, new);
        }
        let mut positions = 0..;
        ir.erase_arguments(entry, |_| positions.next().is_some_and(|position| position < old_arguments.len()))?;
    }
    Ok(())
}
