//! Destination-passing style: an op is given the arrays that it writes.

use std::ops::Range;

use isogloss_ir::types::{MemRefType, TensorType};
use isogloss_ir::{Definition, Value, Values, Verdict, counted, ensure, interface};

/// An op with *destinations*, which MLIR calls inits: operands that say where it writes.
///
/// A destination that is a memref is written in place. One that is a tensor gives the shape and the initial contents of
/// the result that is *tied* to it. Such results have the order and the types of their destinations, and the op has no
/// other tensor as a result. The interface checks that.
///
/// ```
/// use isogloss_ir::constraints::AnyType;
/// use isogloss_ir::{Context, Ir, dialect, op};
/// use isogloss_shaped::{DestinationStyle, DestinationStyleOp};
///
/// #[dialect("image", ops(Blur))]
/// pub struct Image;
///
/// #[op("image.blur", interfaces(DestinationStyle))]
/// pub struct Blur { source: Operand<AnyType>, target: Operand<AnyType>, blurred: Option<Output<AnyType>> }
///
/// impl<'a> DestinationStyle<'a> for Blur<'a> {
///     fn destination_positions(&self) -> std::ops::Range<usize> {
///         1..2
///     }
/// }
///
/// let text = r#"%a, %b = "t.images"() : () -> (tensor<8xi8>, tensor<8xi8>)
///               %c = "image.blur"(%a, %b) : (tensor<8xi8>, tensor<8xi8>) -> tensor<8xi8>"#;
/// let ir = Ir::parse(&Context::new().with::<Image>()?.allow_unregistered(true), text)?;
/// let blur: DestinationStyleOp = ir.root().children().last().unwrap().cast().unwrap();
/// assert_eq!(blur.tied_destination(blur.result(0)), Some(blur.operand(1)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[interface(verify = verify_destinations)]
pub trait DestinationStyle<'a> {
    /// The positions of the destinations among all operands.
    fn destination_positions(&self) -> Range<usize>;
}

fn is_tensor(value: &Value<'_>) -> bool {
    value.ty().is::<TensorType>()
}

fn is_memref(value: &Value<'_>) -> bool {
    value.ty().is::<MemRefType>()
}

impl<'a> DestinationStyleOp<'a> {
    /// The operands that it writes.
    pub fn destinations(self) -> Values<'a> {
        self.operands().slice(self.destination_positions())
    }

    /// All other operands.
    pub fn inputs(self) -> impl Iterator<Item = Value<'a>> + Clone {
        let Range { start, end } = self.destination_positions();
        self.operands().slice(..start).chain(self.operands().slice(end..))
    }

    /// Each destination that is a tensor, with the result that is tied to it.
    pub fn tied_pairs(self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> + Clone {
        self.destinations().filter(is_tensor).zip(self.results().filter(is_tensor))
    }

    /// The destination that `result` is tied to. The two have one shape, also where the type does not state it.
    pub fn tied_destination(self, result: Value<'a>) -> Option<Value<'a>> {
        if !matches!(result.definition(), Definition::Result(op, _) if op == *self) {
            return None;
        }
        self.tied_pairs().find(|&(_, tied)| tied == result).map(|(destination, _)| destination)
    }

    /// Whether some operand is a tensor, and none is a memref.
    pub fn is_on_tensors(self) -> bool {
        self.operands().any(|it| is_tensor(&it)) && !self.operands().any(|it| is_memref(&it))
    }

    /// Whether some operand is a memref, and none is a tensor.
    pub fn is_on_buffers(self) -> bool {
        self.operands().any(|it| is_memref(&it)) && !self.operands().any(|it| is_tensor(&it))
    }
}

fn verify_destinations(op: DestinationStyleOp<'_>) -> Verdict {
    for destination in op.destinations() {
        let is_array = is_tensor(&destination) || is_memref(&destination);
        ensure!(op, is_array, "can write only a tensor or a memref, not '{}'", destination.ty());
    }
    let (written, returned) = (op.destinations().filter(is_tensor).count(), op.results().filter(is_tensor).count());
    ensure!(op, written == returned, "writes {}, but returns {returned}", counted(written, "tensor"));
    for (destination, result) in op.tied_pairs() {
        let (written, returned) = (destination.ty(), result.ty());
        ensure!(op, written == returned, "writes a '{written}', but returns it as '{returned}'");
    }
    Ok(())
}
