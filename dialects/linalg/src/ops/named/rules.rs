//! The rules of the families of named ops, beyond those of every structured op.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::{Attribute, Type, Verdict, bail, counted, ensure};
use isogloss_shaped::sizes_of;

use super::{Family, Named, NamedKind};
use crate::types::is_array;

pub(super) fn verify(op: Named<'_>) -> Verdict {
    let (needed, inputs, outputs) = (op.kind.input_count(), op.inputs().len(), op.operand_group(1).len());
    let fits = inputs == needed && outputs == 1;
    ensure!(op, fits, "takes {} and 1 output, not {inputs} and {outputs}", counted(needed, "input"));
    match op.kind.family() {
        Family::Fill => verify_fill(op),
        Family::Matmul => verify_matmul_maps(op),
        Family::Window => verify_axes(op, "strides").and_then(|()| verify_axes(op, "dilations")),
        Family::Plain | Family::Copy | Family::Contraction => Ok(()),
    }
}

fn verify_fill(op: Named<'_>) -> Verdict {
    let (value, output) = (op.operand(0).ty(), op.output().ty());
    let is_element = !is_array(value) && value == output.element_or_self();
    ensure!(op, is_element, "needs one element of '{output}' as its input, not a '{value}'");
    Ok(())
}

/// Checks the strides or the dilations.
fn verify_axes(op: Named<'_>, property: &str) -> Verdict {
    let Some(entries) = op.attribute(property).and_then(Attribute::get::<DenseElements>) else { return Ok(()) };
    let (ty, axes) = (entries.ty(), op.kind.axis_count());
    let fits = ty.element_or_self() == Type::i64() && *sizes_of(ty) == [Some(axes as i64)];
    ensure!(op, fits, "needs `{property}` to have the type 'tensor<{axes}xi64>' or 'vector<{axes}xi64>', not '{ty}'");
    // The entries play no part if the op has cached maps.
    let has_zero = op.cached_maps().is_none() && entries.scalars().any(|entry| entry.as_i64() == Some(0));
    ensure!(op, !has_zero, "cannot have 0 in `{property}`");
    Ok(())
}

/// The loops that the results of `map` are, if each is a loop.
fn counters_of(map: &AffineMap) -> Option<Vec<usize>> {
    map.results().map(|index| index.as_dimension()).collect()
}

fn verify_matmul_maps(op: Named<'_>) -> Verdict {
    let is_default = op.attribute("indexing_maps") == Some(op.kind.default_maps_property());
    let Some(maps) = op.stated_maps().filter(|_| !is_default) else { return Ok(()) };
    ensure!(op, maps.iter().len() == 3, "needs 3 indexing maps, not {}", maps.iter().len());
    let defaults = op.kind.default_maps().expect("a product of matrices has a fixed rank");
    for (operand, (map, default)) in maps.iter().zip(&defaults).enumerate() {
        let Some(counters) = counters_of(map) else { bail!(op, "needs maps whose results are counters of loops") };
        let usual = counters_of(default).expect("the formula has only counters");
        let is_allowed = match (op.kind, operand) {
            (NamedKind::Matmul, 2) => true,
            (_, 2) => counters == usual,
            _ => is_allowed_input(&counters, &usual, op.kind != NamedKind::Matmul),
        };
        ensure!(op, is_allowed, "cannot index operand #{operand} with {}", Attribute::new(map.clone()));
    }
    Ok(())
}

/// Whether an input that the `usual` loops index may be indexed by `counters` instead.
///
/// With all its dimensions, it may be transposed, but a batch stays first. With fewer it is broadcast, and must keep the
/// loop that is summed over, which is the innermost, and the order of the others.
fn is_allowed_input(counters: &[usize], usual: &[usize], has_batch: bool) -> bool {
    if counters.len() >= usual.len() {
        let is_transposed = counters.len() == usual.len() && counters.iter().all(|counter| usual.contains(counter));
        return is_transposed && (!has_batch || counters[0] == usual[0]);
    }
    let mut rest = usual.iter();
    let keeps_order = counters.iter().all(|counter| rest.any(|other| other == counter));
    keeps_order && usual.iter().max().is_some_and(|summed| counters.contains(summed))
}
