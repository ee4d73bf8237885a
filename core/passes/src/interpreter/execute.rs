//! The loop that runs ops.
//!
//! An op never runs a region or a callee itself. It returns a [`Step`] that asks for that, and the loop pushes a frame
//! and resumes the op once the region ends. So the depth of a program costs no Rust stack, and each limit is checked in
//! one place.

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::traits::{NoEffects, Pure, Terminator};
use isogloss_ir::{Block, Op, Region, Values, counted};

use super::machine::Scope;
use super::step::{Action, Data};
use super::{Datum, Exit, Function, InterpretOp, Machine, Outcome, RunError, Step, Trap, TrapKind};

/// How deep calls may nest, unless [`Machine::with_depth_limit`] says otherwise.
pub(super) const CALL_DEPTH_LIMIT: usize = 100_000;

/// How many values and open regions the calls that wait for another may hold together, unless
/// [`Machine::with_stack_limit`] says otherwise.
pub(super) const STACK_VALUE_LIMIT: usize = 4_000_000;

/// An op that waits for a region or a function to end.
pub(super) struct Frame<'a> {
    /// `None` for the host.
    waiting: Option<InterpretOp<'a>>,
    region: Region<'a>,
    is_call: bool,
    memo: Option<Datum>,
}

/// What the loop does next.
#[expect(clippy::large_enum_variant, reason = "only one exists at a time, and a box would cost each return")]
enum Next<'a> {
    Start(Op<'a>),
    Resume(Option<InterpretOp<'a>>, Exit<'a>),
}

impl<'a> Machine<'a> {
    /// Runs `function` to its end. The stack is as before afterwards, also after an error.
    pub(super) fn execute(&mut self, function: CallableOp<'a>, arguments: Data) -> Result<Data, RunError> {
        let base = self.frames.len();
        // The op to blame for a trap.
        let mut at = *function;
        let mut next = self.start_call(None, function, arguments, None);
        let trap = loop {
            next = match next {
                Ok(Next::Start(op)) => {
                    at = op;
                    self.start(op)
                }
                Ok(Next::Resume(Some(op), exit)) => {
                    at = *op;
                    self.advance(op, |machine| op.resume(machine, exit))
                }
                Ok(Next::Resume(None, exit)) => return Ok(exit.values),
                Err(trap) => break trap,
            };
        };
        // The backtrace: each call that is under way, innermost first, with the name of its callee.
        let mut calls = Vec::new();
        for frame in self.frames.iter().rev() {
            if frame.is_call
                && let Some(call) = frame.waiting
            {
                calls.push((*call, Function::new(frame.region.parent()).to_string()));
            }
        }
        let error = trap.at(at, &calls);
        while self.frames.len() > base {
            self.leave(None, Data::new());
        }
        Err(error)
    }

    fn start(&mut self, op: Op<'a>) -> Result<Next<'a>, Trap> {
        let op = op.cast::<InterpretOp>().ok_or_else(|| Trap::unsupported("has no semantics in the interpreter"))?;
        self.advance(op, |machine| op.interpret(machine))
    }

    fn advance(&mut self, op: InterpretOp<'a>, ask: impl FnOnce(&mut Self) -> Outcome<'a>) -> Result<Next<'a>, Trap> {
        if self.steps >= self.step_limit {
            return Err(Trap::new(TrapKind::Limit, format_args!("passes the limit of {} steps", self.step_limit)));
        }
        self.steps += 1;
        let Step { action, values, memo } = ask(self).or_else(|trap| spread_poison(*op, trap))?;
        match action {
            Action::Finish => {
                self.bind(op.results(), values, "result")?;
                Ok(self.go_to(op.next()))
            }
            Action::Branch(block) => self.enter_block(block, values),
            Action::Leave => Ok(self.leave(Some(*op), values)),
            Action::Enter(region) => {
                self.frames.push(Frame { waiting: Some(op), region, is_call: false, memo });
                self.enter_region(region, values)
            }
            Action::Call(function) => {
                let callee = op.ir().try_op(function.op()).and_then(Op::cast::<CallableOp>);
                let foreign = || Trap::new(TrapKind::Mismatch, format_args!("calls {function} of another program"));
                self.start_call(Some(op), callee.ok_or_else(foreign)?, values, memo)
            }
        }
    }

    fn start_call(
        &mut self,
        waiting: Option<InterpretOp<'a>>,
        callee: CallableOp<'a>,
        arguments: Data,
        memo: Option<Datum>,
    ) -> Result<Next<'a>, Trap> {
        let Some(region) = callee.callable_region() else {
            let values = self.call_external(callee, arguments)?;
            return Ok(Next::Resume(waiting, Exit { region: None, terminator: None, values, memo }));
        };
        let too_deep = |limit, what| {
            Err(Trap::new(TrapKind::Limit, format_args!("recurses too deep: the limit is {limit} {what}")))
        };
        if self.callers.len() >= self.depth_limit {
            return too_deep(self.depth_limit, "nested calls");
        }
        if self.held_values + self.scope.values.len() + self.frames.len() > self.stack_limit {
            return too_deep(self.stack_limit, "values on the stack");
        }
        self.calls_made += 1;
        self.held_values += self.scope.values.len();
        self.callers.push(std::mem::replace(&mut self.scope, Scope { number: self.calls_made, ..Scope::default() }));
        self.frames.push(Frame { waiting, region, is_call: true, memo });
        self.enter_region(region, arguments)
    }

    fn enter_region(&mut self, region: Region<'a>, arguments: Data) -> Result<Next<'a>, Trap> {
        match region.entry() {
            Some(entry) => self.enter_block(entry, arguments),
            None => Ok(self.go_to(None)),
        }
    }

    fn enter_block(&mut self, block: Block<'a>, arguments: Data) -> Result<Next<'a>, Trap> {
        self.bind(block.arguments(), arguments, "argument")?;
        Ok(self.go_to(block.first_op()))
    }

    /// A block that needs no terminator leaves its region by running out of ops.
    fn go_to(&mut self, op: Option<Op<'a>>) -> Next<'a> {
        op.map_or_else(|| self.leave(None, Data::new()), Next::Start)
    }

    fn leave(&mut self, terminator: Option<Op<'a>>, values: Data) -> Next<'a> {
        let Frame { waiting, region, is_call, memo } = self.frames.pop().expect("a running op is in a frame");
        if is_call {
            self.scope = self.callers.pop().expect("a call has a caller");
            self.held_values -= self.scope.values.len();
        }
        Next::Resume(waiting, Exit { region: Some(region), terminator, values, memo })
    }

    fn bind(&mut self, values: Values<'a>, data: Data, noun: &str) -> Result<(), Trap> {
        if values.len() != data.len() {
            let (given, wanted) = (counted(data.len(), "value"), counted(values.len(), noun));
            return Err(Trap::new(TrapKind::Mismatch, format_args!("gives {given} for {wanted}")));
        }
        self.scope.values.extend(values.map(|value| value.id()).zip(data));
        Ok(())
    }
}

/// An op that only computes passes poison on. For any other, to depend on it is undefined.
fn spread_poison(op: Op<'_>, trap: Trap) -> Outcome<'_> {
    let is_plain = !op.has_regions() && !op.has_trait::<Terminator>();
    match trap.poison_source() {
        Some(source) if is_plain && (op.has_trait::<Pure>() || op.has_trait::<NoEffects>()) => {
            Ok(Step::results(op.results().map(|_| Datum::Poison(source))))
        }
        _ => Err(trap),
    }
}
