//! Ops that change only the type of a tensor.

use isogloss_ir::constraints::AnyTensor;
use isogloss_ir::traits::Pure;
use isogloss_ir::{Builder, InsertPoint, Op, Type, ValueId, Verdict, ensure, op};
use isogloss_passes::rewrite::Fold;
use isogloss_shaped::have_compatible_shapes;

use super::{result_named, verify_same_element};
use crate::types::NumberTensor;

/// The same tensor, with a type that states more or less of its shape. It is undefined to state a wrong size or rank.
///
/// ```mlir
/// %known = tensor.cast %t : tensor<?x?xf32> to tensor<4x?xf32>
/// ```
#[op(
    "tensor.cast",
    traits(Pure),
    interfaces(Fold),
    syntax = "$source attr-dict `:` type($source) `to` type($dest)",
    verify = verify_cast,
    names = result_named("cast")
)]
pub struct Cast {
    source: Operand<AnyTensor>,
    dest: Output<AnyTensor>,
}

impl Cast<'_> {
    /// `source` as a value of type `ty`. It makes a cast only if the type is another.
    pub fn if_needed(builder: &mut Builder<'_>, source: ValueId, ty: Type) -> ValueId {
        if builder.value(source).ty() == ty { source } else { Self::build(builder, source, ty) }
    }

    /// Changes the type of `result`, the result of an op, to `ty`. Its users get a cast back to the type that it had.
    ///
    /// # Panics
    /// If `result` is a block argument.
    pub fn retype_result(builder: &mut Builder<'_>, result: ValueId, ty: Type) {
        let old = builder.value(result).ty();
        if old == ty {
            return;
        }
        let op = builder.value(result).defining_op().expect("the value is a result").id();
        builder.set_type(result, ty);
        let cast = Self::builder(result, old).build(&mut builder.fork(InsertPoint::After(op)));
        builder.replace_uses_if(result, cast.result(), |used| used.op().id() != cast.id());
    }
}

fn verify_shapes(op: Op<'_>) -> Verdict {
    let (from, to) = (op.operand(0).ty(), op.result(0).ty());
    ensure!(op, have_compatible_shapes(from, to), "cannot cast '{from}' to '{to}', whose shape is another");
    Ok(())
}

fn verify_cast(op: Cast<'_>) -> Verdict {
    verify_same_element(*op, op.source().ty(), op.dest().ty())?;
    verify_shapes(*op)
}

/// Reads the bits of each element as another type of the same width.
#[op(
    "tensor.bitcast",
    traits(Pure),
    interfaces(Fold),
    syntax = "$source attr-dict `:` type($source) `to` type($dest)",
    verify = verify_bitcast
)]
pub struct Bitcast {
    source: Operand<NumberTensor>,
    dest: Output<NumberTensor>,
}

fn verify_bitcast(op: Bitcast<'_>) -> Verdict {
    let (from, to) = (op.source().ty().element_or_self(), op.dest().ty().element_or_self());
    ensure!(op, from.bit_width() == to.bit_width(), "cannot read '{from}' as '{to}', whose width is another");
    verify_shapes(*op)
}
