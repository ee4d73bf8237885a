//! The methods of the machine for the *host*, which is the Rust program that runs it: setting limits, supplying
//! external functions, and calling into the IR.

use std::io::{self, Write};

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::types::Types;
use isogloss_ir::{Diagnostic, Diagnostics, Op, SymbolRef, Text, Verdict, separated};

use super::step::Data;
use super::{Datum, Function, Machine, RunError, Trap, TrapKind};

pub(super) type External<'a> = Box<dyn FnMut(&mut Machine<'a>, &[Datum]) -> Result<Vec<Datum>, Trap> + 'a>;

/// Runs the function `name` of `root` with no arguments. It gives what the program printed, and then each of its results
/// on a line.
///
/// `name` may start with `@`. A result that is poison is an error.
pub fn run(root: Op<'_>, name: &str) -> Result<String, Diagnostics> {
    let mut output = Vec::new();
    run_to(root, name, &mut output)?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}

/// The same as [`run`], but the text goes to `output` as it arises. What a program prints before it fails is not lost.
pub fn run_to(root: Op<'_>, name: &str, output: &mut dyn Write) -> Verdict {
    let mut machine = Machine::new(root).with_output(output);
    let function = machine.find(name.strip_prefix('@').unwrap_or(name))?;
    let results = machine.call_function(function, [])?;
    machine.reject_poison(&results).map_err(|trap| trap.at(function, &[]))?;
    let mut output = std::mem::replace(&mut machine.output, Box::new(io::sink()));
    machine.finish()?;
    for result in results {
        match writeln!(output, "{result}") {
            // The program has run to its end, so a reader that has gone is no error.
            Err(why) if why.kind() == io::ErrorKind::BrokenPipe => break,
            written => written.map_err(|why| function.error(format_args!("cannot write its results: {why}")))?,
        }
    }
    Ok(())
}

impl<'a> Machine<'a> {
    /// Stops with an error after `limit` steps in all. To start an op is a step, and so is to resume one.
    #[must_use]
    pub fn with_step_limit(self, limit: u64) -> Self {
        Self { step_limit: limit, ..self }
    }

    /// Stops with an error where calls would nest deeper than `limit`, which is 100,000 by default.
    #[must_use]
    pub fn with_depth_limit(self, limit: usize) -> Self {
        Self { depth_limit: limit, ..self }
    }

    /// Stops with an error where the calls that wait would hold more than `limit` values and open regions, which
    /// is 4,000,000 by default.
    #[must_use]
    pub fn with_stack_limit(self, limit: usize) -> Self {
        Self { stack_limit: limit, ..self }
    }

    /// Sends what the program prints to `output`, and not to standard output.
    #[must_use]
    pub fn with_output(self, output: impl Write + 'a) -> Self {
        Self { output: Box::new(output), ..self }
    }

    /// How many steps it has taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Supplies the body of each function called `name` that the IR only declares.
    ///
    /// What it returns is checked against the declaration. It may call into the IR, but not so as to reach itself.
    pub fn supply(
        &mut self,
        name: impl Into<Text>,
        function: impl FnMut(&mut Machine<'a>, &[Datum]) -> Result<Vec<Datum>, Trap> + 'a,
    ) -> &mut Self {
        self.externals.insert(name.into(), Some(Box::new(function)));
        self
    }

    /// Calls the function `name` of the root, and gives its results.
    pub fn call(&mut self, name: &str, arguments: impl IntoIterator<Item = Datum>) -> Result<Vec<Datum>, RunError> {
        self.call_function(self.find(name)?, arguments)
    }

    /// Calls the function that the op `function` defines, wherever that stands.
    pub fn call_function(
        &mut self,
        function: Op<'a>,
        arguments: impl IntoIterator<Item = Datum>,
    ) -> Result<Vec<Datum>, RunError> {
        let refuse = |message: &str| RunError::new(TrapKind::Mismatch, function.error(message));
        let callable = function.cast::<CallableOp>().ok_or_else(|| refuse("is not a function, so it cannot be run"))?;
        let arguments: Data = arguments.into_iter().collect();
        let parameters = callable.parameter_types();
        if let Err(given) = self.check_types(&arguments, &parameters) {
            return Err(refuse(&format!("{} takes {parameters}, but is given {given}", Function::new(function))));
        }
        self.execute(callable, arguments).map(Data::into_vec)
    }

    /// Ends the program, and lets each [`State`](super::State) report what is wrong with it now.
    pub fn finish(mut self) -> Verdict {
        let mut found = Diagnostics::new();
        for (_, state) in &mut self.states {
            found.record(state.finish());
        }
        found.into_verdict()
    }

    /// The function called `name`: the root itself, or a symbol in it.
    fn find(&self, name: &str) -> Result<Op<'a>, RunError> {
        let name = Text::from(name);
        if self.root.is::<CallableOp>() && self.root.symbol_name() == Some(&name) {
            return Ok(self.root);
        }
        self.tables.lookup(self.root, &name).ok_or_else(|| {
            let message = format!("there is no function {} to run", SymbolRef::new(name));
            RunError::new(TrapKind::Mismatch, Diagnostic::error(self.root.location().clone(), message))
        })
    }

    /// Checks that `values` have `types`. The error is a description of the values, for a message.
    fn check_types(&self, values: &[Datum], types: &Types<'_>) -> Result<(), String> {
        let ir = self.root.ir();
        if values.len() == types.len() && values.iter().zip(types.clone()).all(|(value, ty)| value.fits(ty, ir)) {
            return Ok(());
        }
        Err(format!("({})", separated(values.iter().map(Datum::describe), ", ")))
    }

    /// Calls the function that the host has supplied for the declaration `callee`.
    pub(super) fn call_external(&mut self, callee: CallableOp<'a>, arguments: Data) -> Result<Data, Trap> {
        let refuse = |kind, why: &str| {
            let trap = Trap::new(kind, format_args!("calls {}, which {why}", Function::new(*callee)));
            trap.with_note(callee.location().clone(), "declared here")
        };
        let missing = || refuse(TrapKind::Unsupported, "has no body, and the host supplies none");
        let name = callee.symbol_name().ok_or_else(missing)?;
        let slot = self.externals.get_mut(name).ok_or_else(missing)?;

        // The function is given the whole machine, so it is taken out of it while it runs.
        let mut function = slot.take().ok_or_else(|| refuse(TrapKind::Unsupported, "the host is running already"))?;
        let results = self.reject_poison(&arguments).and_then(|()| function(self, &arguments));
        // It goes back even after a trap, unless it has supplied another function under its own name.
        self.externals.entry(name.clone()).or_default().get_or_insert(function);

        let results = results?;
        let declared = callee.return_types();
        if let Err(given) = self.check_types(&results, &declared) {
            return Err(refuse(TrapKind::Mismatch, &format!("returns {declared}, but the host gives {given}")));
        }
        Ok(results.into())
    }

    /// Traps if any of `values` is or holds poison, which must not reach the host.
    fn reject_poison(&self, values: &[Datum]) -> Result<(), Trap> {
        for value in values {
            if let Datum::Vector(elements) = self.inspect(value, "any value", Some)? {
                self.reject_poison(elements)?;
            }
        }
        Ok(())
    }
}
