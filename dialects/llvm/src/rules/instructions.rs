//! The rules of single instructions.

use std::cmp::Ordering::{Greater, Less};

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::define::TypeConstraint;
use isogloss_ir::types::Dimension;
use isogloss_ir::{Attribute, Op, Type, Verdict, bail, ensure};
use rustc_hash::FxHashSet;

use super::check_alignment;
use crate::attributes::{FastMathFlags, Ordering};
use crate::ops::{
    Alloca, AtomicRmw, Call, CallIntrinsic, CmpXchg, GetElementPtr, Load, Phi, Select, ShuffleVector, Store, Switch,
    address_type, changes_width, keeps_lanes,
};
use crate::types::{
    ArrayType, ByteType, Floats, Stored, StructType, address_space, is_abstract, lanes, scalar, scalar_width, void,
};

/// Checks an op of a function. The types of its operands and results need not be valid.
pub(crate) fn check_instruction(op: Op<'_>) -> Verdict {
    let result = || op.results().types().next().unwrap_or(void());
    if let Some(call) = op.cast::<Call>() {
        check_fastmath(op, call.fastmath(), result())
    } else if let Some(load) = op.cast::<Load>() {
        check_access(op, result(), load.ordering() != Ordering::NotAtomic, load.alignment())
    } else if let Some(store) = op.cast::<Store>() {
        check_access(op, store.value().ty(), store.ordering() != Ordering::NotAtomic, store.alignment())
    } else if let Some(address) = op.cast() {
        check_address(address)
    } else if let Some(alloca) = op.cast() {
        check_alloca(alloca)
    } else if let Some(exchange) = op.cast::<CmpXchg>() {
        check_access(op, exchange.value().ty(), true, exchange.alignment())
    } else if let Some(update) = op.cast::<AtomicRmw>() {
        check_access(op, update.value().ty(), true, update.alignment())
    } else if let Some(call) = op.cast::<CallIntrinsic>() {
        check_fastmath(op, call.fastmath(), result())
    } else if let Some(phi) = op.cast::<Phi>() {
        check_fastmath(op, phi.fastmath(), phi.argument().ty())
    } else if let Some(select) = op.cast() {
        check_select(select)
    } else if let Some(shuffle) = op.cast() {
        check_shuffle(shuffle)
    } else if let Some(switch) = op.cast() {
        check_switch(switch)
    } else {
        check_by_opcode(op)
    }
}

/// Checks the rules that several ops share.
fn check_by_opcode(op: Op<'_>) -> Verdict {
    match op.name().as_str().strip_prefix("llvm.").unwrap_or_default() {
        "trunc" | "fptrunc" => changes_width(op, Less, "narrower"),
        "fpext" => changes_width(op, Greater, "wider"),
        "uitofp" | "sitofp" | "fptoui" | "fptosi" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "addrspacecast" => {
            keeps_lanes(op)
        }
        "bitcast" => check_bitcast(op, op.operand(0).ty(), op.result(0).ty()),
        "extractvalue" | "insertvalue" => {
            let position = op.attribute("position").and_then(Attribute::get);
            ensure!(op, !position.is_some_and(DenseArray::is_empty), "needs at least one index");
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Fast-math flags need a result that is made of floats.
fn check_fastmath(op: Op<'_>, flags: FastMathFlags, ty: Type) -> Verdict {
    let holds_floats = || match ty.get::<StructType>() {
        Some(structure) => structure.fields().all(Floats::accepts) && !structure.fields().is_empty(),
        None => std::iter::successors(Some(ty), |ty| ty.get().map(ArrayType::element)).any(Floats::accepts),
    };
    ensure!(op, flags == FastMathFlags::NONE || holds_floats(), "has fast-math flags, but gives no float");
    Ok(())
}

/// Checks an access of a `ty` with an alignment of `bytes`.
fn check_access(op: Op<'_>, ty: Type, is_atomic: bool, bytes: Option<i64>) -> Verdict {
    let fits = !is_atomic || scalar_width(ty).is_none_or(|bits| bits >= 8 && bits.is_power_of_two());
    ensure!(op, fits, "is atomic, so it must access a number of bytes that is a power of 2, not a '{ty}'");
    check_alignment(op, bytes)
}

fn check_alloca(alloca: Alloca<'_>) -> Verdict {
    ensure!(alloca, Stored::accepts(alloca.elem_type()), "cannot hold a '{}', which has no size", alloca.elem_type());
    check_alignment(*alloca, alloca.alignment())
}

fn check_address(address: GetElementPtr<'_>) -> Verdict {
    ensure!(
        address,
        address.raw_indices().is_empty() || Stored::accepts(address.elem_type()),
        "cannot step over a '{}', which has no size",
        address.elem_type()
    );
    let (base, result) = (address.base().ty(), address.result().ty());
    let same_lanes = address.operands().types().filter_map(lanes).all(|count| Some(count) == lanes(result));
    let fits = same_lanes && address_type(base, address.operands().types()) == Some(result);
    ensure!(address, fits, "cannot give a '{result}' from a '{base}' and these indices");
    Ok(())
}

fn check_select(select: Select<'_>) -> Verdict {
    let (condition, ty) = (select.condition().ty(), select.result().ty());
    let fits = lanes(condition).is_none_or(|count| lanes(ty) == Some(count));
    ensure!(select, fits, "cannot choose a '{ty}' by a '{condition}', which has other lanes");
    ensure!(select, !is_abstract(ty), "cannot choose a token or metadata");
    check_fastmath(*select, select.fastmath(), ty)
}

fn check_shuffle(shuffle: ShuffleVector<'_>) -> Verdict {
    let ty = shuffle.result().ty();
    ensure!(shuffle, shuffle.fits_syntax(), "gives a '{ty}', which is not the type of the lanes that it picks");
    let choices = match lanes(shuffle.first().ty()) {
        Some(Dimension::Fixed(count)) => count.saturating_mul(2),
        _ => 1,
    };
    let wrong = shuffle.mask().integers().find(|&lane| lane < -1 || (lane >= 0 && lane as u64 >= choices));
    ensure!(shuffle, wrong.is_none(), "picks lane {}, but can pick only from {choices}", wrong.unwrap_or_default());
    Ok(())
}

fn check_switch(switch: Switch<'_>) -> Verdict {
    let mut seen = FxHashSet::default();
    match switch.cases().find(|value| !seen.insert(value.clone())) {
        Some(value) => bail!(switch, "has two cases for {value}"),
        None => Ok(()),
    }
}

/// The size of a number or a vector of them.
#[derive(PartialEq)]
struct Size {
    bits: u128,
    /// Whether the target multiplies it.
    is_scalable: bool,
}

fn size_of_numbers(ty: Type) -> Option<Size> {
    let width = scalar_width(scalar(ty))?;
    let count = lanes(ty).and_then(Dimension::size).unwrap_or(1);
    let is_scalable = matches!(lanes(ty), Some(Dimension::Scalable(_)));
    Some(Size { bits: u128::from(width) * u128::from(count), is_scalable })
}

fn check_bitcast(op: Op<'_>, from: Type, to: Type) -> Verdict {
    ensure!(op, !is_abstract(from) && !is_abstract(to), "cannot cast a token or metadata");
    let count = |ty| lanes(ty).unwrap_or(Dimension::Fixed(1));
    let same_size = match address_space(from) {
        // The size of a pointer depends on the target, so only the lanes can be compared.
        Some(_) if !scalar(to).is::<ByteType>() => count(from) == count(to),
        _ => size_of_numbers(from).zip(size_of_numbers(to)).is_none_or(|(from, to)| from == to),
    };
    ensure!(op, same_size, "cannot make a '{to}' of a '{from}', which has another size");
    Ok(())
}
