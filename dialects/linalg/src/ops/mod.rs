//! The ops. Each of the named ops is a [`Named`] of some [`NamedKind`].
//!
//! The functions `define` and `create` find the result types from the outputs. `define` returns an empty body for you to
//! fill, and `create` makes the body that the op implies.

mod contract;
mod elementwise;
mod generic;
mod implied;
mod inside;
mod map_reduce;
mod named;
mod pack;
mod rearrange;
mod softmax;
mod syntax;
mod winograd;

use std::ops::Range;

pub use contract::{Contract, ContractBuilder};
pub use elementwise::{Elementwise, ElementwiseBuilder};
pub use generic::{Generic, GenericBuilder};
pub use inside::{Index, Yield};
use isogloss_ir::interfaces::{Effect, MemoryEffects};
use isogloss_ir::types::TensorType;
use isogloss_ir::{AsOp, BlockId, Builder, Ir, Op, OpId, ResultNames, Type, ValueId};
use isogloss_passes::interpreter::{Exit, Interpret, Machine, Outcome};
use isogloss_shaped::DestinationStyle;
pub use map_reduce::{Map, Reduce};
use named::AnyNamed;
pub use named::{Named, NamedBuilder, NamedKind};
pub use pack::{Pack, PackBuilder, Tiling, Unpack, UnpackBuilder};
pub use rearrange::{Broadcast, Transpose};
pub use softmax::Softmax;
pub use winograd::{WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform};

use crate::types::element_of;

/// Implements [`DestinationStyle`] for ops whose second operand field holds the outputs.
macro_rules! destinations {
    ($($view:ident),*) => {$(
        impl<'a> DestinationStyle<'a> for $view<'a> {
            fn destination_positions(&self) -> Range<usize> {
                self.op().operand_group_range(1)
            }
        }
    )*};
}

/// Implements the interfaces that follow from [`Structured`](crate::Structured).
macro_rules! structured {
    ($($view:ident),*) => {$(
        destinations!($view);

        impl<'a> MemoryEffects<'a> for $view<'a> {
            fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
                crate::structured::visit_effects(self.op(), visit);
            }
        }

        impl<'a> Interpret<'a> for $view<'a> {
            fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
                crate::interpret::start_nest(self.op(), machine)
            }

            fn resume(&self, machine: &mut Machine<'a>, exit: Exit<'a>) -> Outcome<'a> {
                crate::interpret::continue_nest(self.op(), machine, exit)
            }
        }
    )*};
}

structured!(AnyNamed, Broadcast, Contract, Elementwise, Generic, Map, Reduce, Transpose);
destinations!(Pack, Softmax, Unpack, WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform);

/// The hook that calls the results of an op `name`, if it has any.
fn results_named(name: &'static str) -> impl Fn(Op<'_>, &mut ResultNames<'_>) {
    move |op, names| {
        if let Some(first) = op.results().next() {
            names.suggest(first, name);
        }
    }
}

/// Calls the arguments of the body `in`, but those for the outputs `output_name`.
fn name_arguments(op: Op<'_>, output_name: &str, names: &mut ResultNames<'_>) {
    let input_count = op.operand_group(0).len();
    for (position, argument) in op.region(0).entry().iter().flat_map(|body| body.arguments()).enumerate() {
        names.suggest(argument, if position < input_count { "in" } else { output_name });
    }
}

/// The types of the results of an op that writes `outputs`.
fn result_types(ir: &Ir, outputs: &[ValueId]) -> Vec<Type> {
    outputs.iter().map(|&output| ir.value(output).ty()).filter(|ty| ty.is::<TensorType>()).collect()
}

/// Gives the new `op` an empty body that takes an element of each operand, and returns both.
fn with_empty_body(builder: &mut Builder<'_>, op: OpId) -> (OpId, BlockId) {
    let elements: Vec<Type> = builder.op(op).operand_types().map(element_of).collect();
    let region = builder.op(op).region(0).id();
    (op, builder.add_block(region, &elements))
}
