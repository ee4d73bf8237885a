//! The custom forms of the transfers. They leave out the type of the mask, a permutation map that keeps to the last
//! dimensions, and an `in_bounds` that promises nothing.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::define::PropertyValue;
use isogloss_ir::types::VectorType;
use isogloss_ir::{Attribute, Op, OpState, Parsed, Parser, Printer, ShortList, Type, ValueName};
use isogloss_shaped::rank_of;

use super::transfers::{default_map, mask_type, written_type};
use super::{Transfer, TransferRead, TransferWrite};
use crate::attributes::BoolList;

const MAP: &str = "permutation_map";
const IN_BOUNDS: &str = "in_bounds";

fn parse_indices<'s>(p: &mut Parser<'s>) -> Parsed<ShortList<ValueName<'s>>> {
    p.delimited("[", "]", Parser::value_name)
}

/// Reads `, %mask {..} : first, second`, where the mask and the attributes are optional.
fn parse_tail<'s>(p: &mut Parser<'s>, state: &mut OpState) -> Parsed<(Option<ValueName<'s>>, [Type; 2])> {
    let mask = if p.eat(",") { Some(p.value_name()?) } else { None };
    p.attributes(state)?;
    p.expect(":")?;
    let first = p.ty()?;
    p.expect(",")?;
    Ok((mask, [first, p.ty()?]))
}

/// Gives `state` the properties that were left out, and the mask as its last operand.
fn complete<'s>(
    p: &mut Parser<'s>,
    state: &mut OpState,
    base: Type,
    vector: Type,
    mask: Option<ValueName<'s>>,
) -> Parsed<()> {
    if rank_of(base).is_none() || base.is::<VectorType>() || !vector.is::<VectorType>() {
        let message =
            format_args!("a transfer needs a ranked memref or tensor and a vector, not '{base}' and '{vector}'");
        return Err(p.op_error(message));
    }
    if state.property(MAP).is_none() {
        let unfit = || p.op_error(format_args!("a transfer between '{base}' and '{vector}' needs a `{MAP}`"));
        state.set_property(MAP, Attribute::new(default_map(base, vector).ok_or_else(unfit)?));
    }
    let Some(map) = state.property(MAP).and_then(Attribute::get::<AffineMap>) else {
        return Err(p.op_error(format_args!("`{MAP}` must be an affine map")));
    };
    let results = map.result_count();
    if let Some(mask) = mask {
        let unfit = || p.op_error(format_args!("`{MAP}` has too many results for '{vector}'"));
        let ty = mask_type(map, vector).ok_or_else(unfit)?;
        state.add_operand(p.resolve(mask, ty)?);
    }
    if state.property(IN_BOUNDS).is_none() {
        state.set_property(IN_BOUNDS, BoolList::write(vec![false; results]));
    }
    Ok(())
}

pub(super) fn parse_read(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let base_name = p.value_name()?;
    let indices = parse_indices(p)?;
    p.expect(",")?;
    let padding = p.value_name()?;
    let (mask, [base, vector]) = parse_tail(p, state)?;
    state.add_result(vector).add_operand(p.resolve(base_name, base)?);
    p.add_operands_of(state, &indices, Type::index())?;
    state.add_operand(p.resolve(padding, base.element_or_self())?);
    state.set_operand_sizes(&[1, indices.len(), 1, mask.is_some().into()]);
    complete(p, state, base, vector, mask)
}

pub(super) fn parse_write(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let value = p.value_name()?;
    p.expect(",")?;
    let base_name = p.value_name()?;
    let indices = parse_indices(p)?;
    let (mask, [vector, base]) = parse_tail(p, state)?;
    p.add_operands(state.add_results(written_type(base)), &[value, base_name], &[vector, base])?;
    p.add_operands_of(state, &indices, Type::index())?;
    state.set_operand_sizes(&[1, 1, indices.len(), mask.is_some().into()]);
    complete(p, state, base, vector, mask)
}

/// Prints from the base to the colon.
fn print_access(op: Op<'_>, transfer: &Transfer<'_>, p: &mut Printer<'_>) {
    p.print(transfer.base).text("[").list(transfer.indices.clone()).text("]");
    for value in transfer.padding.into_iter().chain(transfer.mask) {
        p.text(", ").print(value);
    }
    let mut elided = ShortList::from_iter(["operandSegmentSizes"]);
    if transfer.map.is_minor_identity() {
        elided.push(MAP);
    }
    if !transfer.in_bounds.contains(&true) {
        elided.push(IN_BOUNDS);
    }
    p.attributes(op, &elided).soft_break().text(": ");
}

pub(super) fn print_read(op: TransferRead<'_>, p: &mut Printer<'_>) {
    print_access(*op, &op.into(), p.text(" "));
    p.print(op.base().ty()).text(", ").print(op.vector().ty());
}

pub(super) fn print_write(op: TransferWrite<'_>, p: &mut Printer<'_>) {
    print_access(*op, &op.into(), p.text(" ").print(op.value()).text(", "));
    p.print(op.value().ty()).text(", ").print(op.base().ty());
}
