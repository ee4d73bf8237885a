//! The three transforms of Winograd's convolution.
//!
//! With `F(m, r)`, the image is cut into overlapping tiles whose side is `t = m + r - 1`. The tiles and the filter are
//! transformed, multiplied, and transformed back. An axis along which the filter has size 1 is not transformed.

use isogloss_ir::traits::NoEffects;
use isogloss_ir::{Op, Verdict, bail, ensure, op};
use isogloss_shaped::{DestinationStyle, Extent, extent, have_compatible_shapes, sizes_of};
use isogloss_tensor::types::with_sizes;

use crate::attributes::WinogradSize;
use crate::types::{Tensor4, Tensor6};

/// Transforms the filter of a Winograd convolution `F(m, r)`, from the shape `F x r x r x C` to `t x t x C x F`, where `t`
/// is `m + r - 1`. One of the two sizes `r` may be 1, and stays so.
#[op(
    "linalg.winograd_filter_transform",
    traits(NoEffects),
    interfaces(DestinationStyle),
    syntax = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $filter `:` type($filter) `)`
              `outs` `(` $output `:` type($output) `)` `->` type($result)",
    verify = verify_filter
)]
pub struct WinogradFilterTransform {
    filter: Operand<Tensor4>,
    output: Operand<Tensor4>,
    fmr: Property<WinogradSize>,
    #[infer(output)]
    result: Output<Tensor4>,
}

fn verify_filter(op: WinogradFilterTransform<'_>) -> Verdict {
    let (sizes, side) = (sizes_of(op.filter().ty()), op.fmr().filter());
    let [height, width] = [sizes[1], sizes[2]].map(|size| size.filter(|&size| size == side || size == 1));
    let is_filter = height.is_some() && width.is_some() && (height != Some(1) || width != Some(1));
    ensure!(op, is_filter, "needs a filter of {side} by {side}, {side} by 1, or 1 by {side}");
    let transformed = |size| Some(if size == Some(1) { 1 } else { op.fmr().tile() });
    verify_output(*op, &[transformed(height), transformed(width), sizes[3], sizes[0]])
}

/// Cuts the image of a Winograd convolution `F(m, r)` into tiles and transforms them, from the shape `N x H x W x C` to
/// `t x t x rows x columns x N x C`, where `t` is `m + r - 1`. An axis whose `t` is 1 is not transformed.
#[op(
    "linalg.winograd_input_transform",
    traits(NoEffects),
    interfaces(DestinationStyle),
    syntax = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $input `:` type($input) `)`
              `outs` `(` $output `:` type($output) `)` `->` type($result)",
    verify = verify_input
)]
pub struct WinogradInputTransform {
    input: Operand<Tensor4>,
    output: Operand<Tensor6>,
    fmr: Property<WinogradSize>,
    #[infer(output)]
    result: Output<Tensor6>,
}

fn verify_input(op: WinogradInputTransform<'_>) -> Verdict {
    let (image, stated, fmr) = (sizes_of(op.input().ty()), sizes_of(op.output().ty()), op.fmr());
    let mut wanted = [Some(fmr.tile()), Some(fmr.tile()), None, None, image[0], image[3]];
    for axis in 0..2 {
        let Some(size) = image[axis + 1] else { continue };
        if stated[axis] == Some(1) {
            wanted[axis] = Some(1);
            wanted[axis + 2] = Some(size);
        } else {
            let tiles = (size - (fmr.filter() - 1)) / fmr.output();
            ensure!(op, tiles >= 0, "has an image that is smaller than its filter");
            wanted[axis + 2] = Some(tiles);
        }
    }
    verify_output(*op, &wanted)
}

/// Transforms the products of a Winograd convolution `F(m, r)` back, from the shape `t x t x rows x columns x N x F` to
/// `N x H x W x F`, where `t` is `m + r - 1`. An axis whose `t` is 1 is not transformed.
#[op(
    "linalg.winograd_output_transform",
    traits(NoEffects),
    interfaces(DestinationStyle),
    syntax = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $value `:` type($value) `)`
              `outs` `(` $output `:` type($output) `)` `->` type($result)",
    verify = verify_products
)]
pub struct WinogradOutputTransform {
    value: Operand<Tensor6>,
    output: Operand<Tensor4>,
    fmr: Property<WinogradSize>,
    #[infer(output)]
    result: Output<Tensor4>,
}

fn verify_products(op: WinogradOutputTransform<'_>) -> Verdict {
    let (sizes, fmr) = (sizes_of(op.value().ty()), op.fmr());
    let mut wanted = [sizes[4], None, None, sizes[5]];
    for axis in 0..2 {
        wanted[axis + 1] = match (sizes[axis], sizes[axis + 2]) {
            (None, _) | (_, None) => None,
            (Some(1), tiles) => tiles,
            (Some(side), tiles) if side == fmr.tile() => extent::product(tiles, Some(fmr.output())),
            (Some(side), _) => bail!(op, "needs tiles whose side is {} or 1, not {side}", fmr.tile()),
        };
    }
    verify_output(*op, &wanted)
}

/// Checks that the output has the element type of the input, and can have the `wanted` sizes.
fn verify_output(op: Op<'_>, wanted: &[Extent]) -> Verdict {
    let (wanted, output) = (with_sizes(op.operand(0).ty(), wanted.iter().copied()), op.operand(1).ty());
    let fits = wanted.element_or_self() == output.element_or_self() && have_compatible_shapes(wanted, output);
    ensure!(op, fits, "needs an output like '{wanted}', not '{output}'");
    Ok(())
}
