//! Running IR: an op says what it does by implementing [`Interpret`], and a [`Machine`] does it.
//!
//! ```
//! use isogloss_ir::constraints::{AnyType, I64};
//! use isogloss_ir::traits::{Pure, ReturnLike, Terminator};
//! use isogloss_ir::op;
//! use isogloss_passes::interpreter::{Interpret, Machine, Outcome, Step};
//!
//! /// Doubles an integer.
//! #[op("demo.twice", traits(Pure), interfaces(Interpret))]
//! pub struct Twice { input: Operand<I64>, result: Output<I64> }
//!
//! impl<'a> Interpret<'a> for Twice<'a> {
//!     fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
//!         Ok(Step::result(machine.i64(self.input())?.wrapping_mul(2)))
//!     }
//! }
//!
//! /// Leaves a region.
//! #[op("demo.yield", traits(Terminator, ReturnLike), interfaces(Interpret))]
//! pub struct Yield { values: Vec<Operand<AnyType>> }
//!
//! impl<'a> Interpret<'a> for Yield<'a> {
//!     fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
//!         Ok(Step::leave(machine.all(self.values())?))
//!     }
//! }
//! ```

mod counters;
mod datum;
mod error;
mod execute;
mod host;
mod machine;
mod step;
mod vectors;

pub use counters::{CounterRange, IterationSpace};
pub use datum::{Datum, Function, Object};
pub use error::{RunError, Trap, TrapKind};
pub use host::{run, run_to};
use isogloss_ir::interface;
pub use machine::{Activation, Machine, State};
pub use step::{Exit, Step};
pub use vectors::{ELEMENT_LIMIT, element_count};

/// What an op does next, or why the program stops.
pub type Outcome<'a> = Result<Step<'a>, Trap>;

/// An op that can be run.
///
/// An op never runs a region or a function itself. It asks for that with a [`Step`], and is resumed afterwards.
/// The [module](self) has an example.
#[interface]
pub trait Interpret<'a> {
    /// Starts the op.
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a>;

    /// Goes on after a region that the op entered, or a function that it called, has ended. By default, the values
    /// that came back are the op's results.
    fn resume(&self, _machine: &mut Machine<'a>, exit: Exit<'a>) -> Outcome<'a> {
        Ok(Step::results(exit.into_values()))
    }
}
