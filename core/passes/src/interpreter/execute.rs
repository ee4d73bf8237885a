//! The loop that runs ops.
//!
//! An op never runs a region or a callee itself. It returns a [`Step`] that asks for that, and the loop pushes a frame
//! and resumes the op once the region ends. So the depth of a program costs no Rust stack, and each limit is checked in
//! one place.
//!
//! There are two stacks. `Machine::frames` has an entry for each region that is running, whether an op entered it or
//! called it. `Machine::callers` has one only for each call, and holds the values of the calling function. A nested
//! region shares the values of its function, since it may use them.

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::traits::{NoEffects, Pure, Terminator};
use isogloss_ir::{Block, Op, Region, Values, counted};

use super::error::CallSite;
use super::machine::Scope;
use super::step::{Action, Data};
use super::{Datum, Exit, Function, InterpretOp, Machine, Outcome, RunError, Step, Trap, TrapKind};

/// How deep calls may nest, unless [`Machine::with_depth_limit`] says otherwise.
pub(super) const CALL_DEPTH_LIMIT: usize = 100_000;

/// How many values and open regions the calls that wait for another may hold together, unless
/// [`Machine::with_stack_limit`] says otherwise.
pub(super) const STACK_VALUE_LIMIT: usize = 4_000_000;

/// A region that is running.
pub(super) struct Frame<'a> {
    /// The op to resume when the region ends. It is `None` if the host made the call.
    waiting: Option<InterpretOp<'a>>,
    region: Region<'a>,
    /// Whether the region is the body of a called function, so that it has a [`Scope`] of its own.
    is_call: bool,
    /// What the waiting op asked to keep with [`Step::with_memo`].
    memo: Option<Datum>,
}

/// What the loop does next.
#[expect(clippy::large_enum_variant, reason = "only one exists at a time, and a box would cost each return")]
enum Next<'a> {
    Start(Op<'a>),
    /// A region or function has ended. Its values go to the waiting op, or without one to the host.
    Resume(Option<InterpretOp<'a>>, Exit<'a>),
}

impl<'a> Machine<'a> {
    /// Runs `function` to its end. The stack is as before afterwards, also after an error.
    pub(super) fn execute(&mut self, function: CallableOp<'a>, arguments: Data) -> Result<Data, RunError> {
        // An external function may call back into the IR, so the stack need not be empty.
        let base = self.frames.len();
        // The op at which a trap is reported.
        let mut current = *function;
        let mut next = self.start_call(None, function, arguments, None);
        let trap = loop {
            next = match next {
                Ok(Next::Start(op)) => {
                    current = op;
                    self.start(op)
                }
                Ok(Next::Resume(Some(op), exit)) => {
                    current = *op;
                    self.advance(op, |machine| op.resume(machine, exit))
                }
                Ok(Next::Resume(None, exit)) => return Ok(exit.values),
                Err(trap) => break trap,
            };
        };
        let error = trap.at(current, &self.backtrace());
        while self.frames.len() > base {
            self.leave(None, Data::new());
        }
        Err(error)
    }

    /// The calls that have not returned, innermost first.
    fn backtrace(&self) -> Vec<CallSite<'a>> {
        let mut calls = Vec::new();
        for frame in self.frames.iter().rev() {
            if frame.is_call
                && let Some(call) = frame.waiting
            {
                calls.push(CallSite { call: *call, callee: Function::new(frame.region.parent()) });
            }
        }
        calls
    }

    fn start(&mut self, op: Op<'a>) -> Result<Next<'a>, Trap> {
        let op = op.cast::<InterpretOp>().ok_or_else(|| Trap::unsupported("has no semantics in the interpreter"))?;
        self.advance(op, |machine| op.interpret(machine))
    }

    /// Takes one step: `ask` starts or resumes `op`, and the machine does what the op then asks for.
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
        let callee_scope = Scope { number: self.calls_made, values: Default::default() };
        let caller_scope = std::mem::replace(&mut self.scope, callee_scope);
        self.callers.push(caller_scope);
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

    /// Continues at `op`. If there is none, a block without a terminator has run out of ops, which leaves its region.
    fn go_to(&mut self, op: Option<Op<'a>>) -> Next<'a> {
        match op {
            Some(op) => Next::Start(op),
            None => self.leave(None, Data::new()),
        }
    }

    /// Ends the innermost region, and passes `values` to the op that waits for it.
    fn leave(&mut self, terminator: Option<Op<'a>>, values: Data) -> Next<'a> {
        let Frame { waiting, region, is_call, memo } = self.frames.pop().expect("a running op is in a frame");
        if is_call {
            self.scope = self.callers.pop().expect("a call has a caller");
            self.held_values -= self.scope.values.len();
        }
        Next::Resume(waiting, Exit { region: Some(region), terminator, values, memo })
    }

    /// Assigns `data` to `values`, which are results or block arguments. `noun` says which, for the error.
    fn bind(&mut self, values: Values<'a>, data: Data, noun: &str) -> Result<(), Trap> {
        if values.len() != data.len() {
            let (given, wanted) = (counted(data.len(), "value"), counted(values.len(), noun));
            return Err(Trap::new(TrapKind::Mismatch, format_args!("gives {given} for {wanted}")));
        }
        self.scope.values.extend(values.map(|value| value.id()).zip(data));
        Ok(())
    }
}

/// If `op` has trapped on a poison operand but only computes values, gives it poison results instead. Any other trap
/// stands. In this way no op has to handle poison itself.
pub(super) fn spread_poison(op: Op<'_>, trap: Trap) -> Outcome<'_> {
    let Some(source) = trap.poison_source() else { return Err(trap) };
    let affects_control_flow = op.has_regions() || op.has_trait::<Terminator>();
    let is_free_of_effects = op.has_trait::<Pure>() || op.has_trait::<NoEffects>();
    if affects_control_flow || !is_free_of_effects {
        return Err(trap);
    }
    Ok(Step::results(op.results().map(|_| Datum::Poison(source))))
}
