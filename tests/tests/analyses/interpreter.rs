//! The machine itself. The dialects test what their ops do.

use std::cell::RefCell;
use std::fmt;

use isogloss::constraints::AnyType;
use isogloss::define::FlatSymbol;
use isogloss::passes::interpreter::{
    Activation, Datum, Exit, Interpret, Machine, Outcome, RunError, State, Step, Trap, TrapKind, run,
};
use isogloss::{Diagnostic, Ir, Location, Verdict, dialect, op};
use isogloss_tests::read;

/// Objects with destructors, to show that a dialect can have values and state of its own.
#[dialect("heap", ops(New, Free, Frame, Check))]
pub(crate) struct HeapDialect;

/// Where each object was made, until it is freed.
#[derive(Default)]
struct Heap(Vec<Option<Location>>, Vec<Activation>);

impl State for Heap {
    fn finish(&mut self) -> Verdict {
        let leaks = self.0.iter().flatten().map(|made| Diagnostic::error(made.clone(), "leak"));
        leaks.collect::<isogloss::Diagnostics>().into_verdict()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Pointer(usize);

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "object #{}", self.0)
    }
}

#[op("heap.new", interfaces(Interpret), syntax = "attr-dict `:` type($object)")]
pub(crate) struct New {
    object: Output<AnyType>,
}

impl<'a> Interpret<'a> for New<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let Heap(objects, _) = machine.state();
        objects.push(Some(self.location().clone()));
        Ok(Step::result(Datum::object(Pointer(objects.len() - 1))))
    }
}

/// Runs a destructor, then frees the object.
#[op("heap.free", interfaces(Interpret), syntax = "$object `by` $destructor attr-dict `:` type($object)")]
pub(crate) struct Free {
    object: Operand<AnyType>,
    destructor: Property<FlatSymbol>,
}

impl<'a> Interpret<'a> for Free<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let object = Datum::object(*machine.object::<Pointer>(self.object())?);
        Ok(Step::call(machine.function(*self, self.destructor())?, [object.clone()]).with_memo(object))
    }

    fn resume(&self, machine: &mut Machine<'a>, exit: Exit<'a>) -> Outcome<'a> {
        let &Pointer(number) = exit.memo().and_then(Datum::as_object).unwrap();
        machine.state::<Heap>().0[number].take().map(|_| Step::done()).ok_or_else(|| Trap::undefined("frees twice"))
    }
}

/// Notes the running call.
#[op("heap.frame", interfaces(Interpret), syntax = "attr-dict")]
pub(crate) struct Frame {}

impl<'a> Interpret<'a> for Frame<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let call = machine.activation();
        machine.state::<Heap>().1.push(call);
        Ok(Step::done())
    }
}

/// For each call that was noted, whether it has yet to return.
#[op("heap.check", interfaces(Interpret), syntax = "attr-dict `:` type($active)")]
pub(crate) struct Check {
    active: Vec<Output<AnyType>>,
}

impl<'a> Interpret<'a> for Check<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let calls = machine.state::<Heap>().1.clone();
        Ok(Step::results(calls.into_iter().map(|call| machine.is_active(call).into())))
    }
}

fn failure(ir: &Ir, arguments: impl IntoIterator<Item = Datum>) -> RunError {
    Machine::new(ir.root()).call("main", arguments).unwrap_err()
}

/// The line and the message of the error and of each note.
fn lines(error: &Diagnostic) -> Vec<(u32, &str)> {
    let all = [error].into_iter().chain(error.notes());
    all.map(|each| (each.location().position().unwrap().line(), each.message())).collect()
}

const COUNT_DOWN: &str = "func.func @main(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %more = arith.cmpi ne, %n, %zero : i64
  %depth = scf.if %more -> i64 {
    %less = arith.subi %n, %one : i64
    %inner = func.call @main(%less) : (i64) -> i64
    %sum = arith.addi %inner, %one : i64
    scf.yield %sum : i64
  } else {
    scf.yield %zero : i64
  }
  return %depth : i64
}";

#[test]
fn endless_recursion_meets_the_limit_and_not_the_end_of_the_stack() {
    let error = failure(&read("func.func @main() {\n call @main() : () -> () return }"), []);
    let lines = lines(error.diagnostic());
    assert_eq!(lines[0], (2, "'func.call' op recurses too deep: the limit is 100000 nested calls"));
    assert_eq!((lines.len(), lines[1], lines[9]), (18, (2, "in this call of @main"), (2, "in 99983 more calls")));
    assert_eq!(error.kind(), TrapKind::Limit);
}

#[test]
fn recursion_goes_up_to_either_limit_also_after_an_error() {
    let ir = read(COUNT_DOWN);
    let by_depth = (Machine::new(ir.root()).with_depth_limit(11), "the limit is 11 nested calls");
    // Each call that waits has 5 values, and is in 2 regions.
    let by_size = (Machine::new(ir.root()).with_stack_limit(70), "the limit is 70 values on the stack");
    for (mut machine, message) in [by_depth, by_size] {
        assert!(machine.call("main", [11i64.into()]).unwrap_err().to_string().contains(message));
        assert_eq!(machine.call("main", [10i64.into()]), Ok(vec![10i64.into()]));
    }
}

#[test]
fn a_step_limit_stops_an_endless_loop() {
    let ir = read("func.func @main() {\n cf.br ^spin\n ^spin: cf.br ^spin }");
    let mut machine = Machine::new(ir.root()).with_step_limit(50);
    let error = machine.call("main", []).unwrap_err();
    assert_eq!(lines(error.diagnostic()), [(3, "'cf.br' op passes the limit of 50 steps")]);
    assert_eq!((error.kind(), machine.steps()), (TrapKind::Limit, 50));
}

#[test]
fn an_op_without_semantics_is_named_with_the_calls_around_it() {
    let ir = read(
        r#"func.func @inner() { "t.mystery"() : () -> () return }
           func.func @outer() { call @inner() : () -> () return }
           func.func @main() { call @outer() : () -> () return }"#,
    );
    let error = failure(&ir, []);
    let message = "'t.mystery' op has no semantics in the interpreter";
    assert_eq!(lines(error.diagnostic()), [(1, message), (2, "in this call of @inner"), (3, "in this call of @outer")]);
    assert_eq!(error.kind(), TrapKind::Unsupported);
}

#[test]
fn the_hosts_arguments_must_fit() {
    let ir = read(COUNT_DOWN);
    for (arguments, given) in [
        (vec![], "()"),
        (vec![1i32.into()], "(1 : i32)"),
        (vec![1.5f64.into()], "(1.500000e+00 : f64)"),
        (vec![Datum::object(Pointer(0))], "(object #0)"),
        (vec![1i64.into(), true.into()], "(1 : i64, -1 : i1)"),
    ] {
        let error = failure(&ir, arguments);
        assert_eq!(error.diagnostic().message(), format!("'func.func' op @main takes (i64), but is given {given}"));
        assert_eq!(error.kind(), TrapKind::Mismatch);
    }
    assert!(run(ir.root(), "other").unwrap_err().to_string().contains("there is no function @other to run"));
    assert!(run(read("module { module @main {} }").root(), "main").unwrap_err().to_string().contains("not a function"));
}

#[test]
fn the_host_supplies_external_functions() {
    let ir = read(
        "func.func private @host(i32) -> i32
         func.func @negate(%x: i32) -> i32 { %m = arith.constant -1 : i32 %r = arith.muli %x, %m : i32 return %r : i32 }
         func.func @main(%x: i32) -> i32 { %r = call @host(%x) : (i32) -> i32 return %r : i32 }",
    );
    assert!(
        failure(&ir, [1.into()]).to_string().contains("calls @host, which has no body, and the host supplies none")
    );
    let mut machine = Machine::new(ir.root());
    machine.supply("host", |machine, arguments| match arguments[0].as_i64() {
        Some(0) => Ok(vec![true.into()]),
        Some(1) => Ok(machine.call("main", arguments.to_vec())?),
        Some(2) => Err(Trap::aborted("is refused")),
        _ => Ok(machine.call("negate", arguments.to_vec())?),
    });
    for (argument, message) in
        [(0, "returns (i32), but the host gives (-1 : i1)"), (1, "the host is running already"), (2, "op is refused")]
    {
        let error = machine.call("main", [argument.into()]).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(machine.call("main", [7.into()]), Ok(vec![(-7).into()]));
    }
}

#[test]
fn results_are_printed_one_to_a_line() {
    let ir = read(
        "func.func @main() -> (i8, i128, f32, () -> ()) {
           %byte = arith.constant 255 : i8
           %wide = arith.constant 18446744073709551616 : i128
           %half = arith.constant 0.5 : f32
           %f = constant @other : () -> ()
           return %byte, %wide, %half, %f : i8, i128, f32, () -> ()
         }
         func.func private @other()",
    );
    assert_eq!(run(ir.root(), "@main").unwrap(), "-1\n18446744073709551616\n5.000000e-01\n@other\n");
}

#[test]
fn poison_is_harmless_until_something_depends_on_it() {
    let program = |end: &str| {
        read(&format!(
            "func.func @main() -> i8 {{
               %c = arith.constant 100 : i8
               %poison = arith.addi %c, %c overflow<nsw> : i8
               %more = arith.xori %poison, %c : i8
               %flag = arith.trunci %more : i8 to i1
               {end} }}"
        ))
    };
    assert_eq!(run(program("return %c : i8").root(), "main").unwrap(), "100\n");
    let error = failure(&program("scf.if %flag {} return %c : i8"), []);
    let wanted =
        [(6, "'scf.if' op depends on poison, which is undefined behaviour"), (3, "'arith.addi' gave the poison")];
    assert_eq!(lines(error.diagnostic()), wanted);
    assert!(run(program("return %more : i8").root(), "main").unwrap_err().to_string().contains("poison"));
}

#[test]
fn a_dialect_keeps_a_heap_and_runs_destructors() {
    let program = |frees: usize| {
        let frees = "heap.free %object by @deinit : !t.ref\n".repeat(frees);
        read(&format!(
            "func.func private @deinit(!t.ref)
             func.func @main() {{
               %object = heap.new : !t.ref
               {frees} return }}"
        ))
    };
    let (log, programs) = (RefCell::new(Vec::new()), [0, 1, 2].map(program));
    let [leaks, sound, frees_twice] = programs.each_ref().map(|ir| {
        let mut machine = Machine::new(ir.root());
        machine.supply("deinit", |_, arguments| {
            log.borrow_mut().push(arguments[0].clone());
            Ok(Vec::new())
        });
        machine.call("main", [])?;
        machine.finish()
    });
    assert_eq!(lines(leaks.unwrap_err().iter().next().unwrap()), [(3, "leak")]);
    assert_eq!(sound, Ok(()));
    let errors = frees_twice.unwrap_err();
    assert_eq!(lines(errors.iter().next().unwrap()), [(5, "'heap.free' op frees twice, which is undefined behaviour")]);
    assert_eq!(*log.borrow(), vec![Datum::object(Pointer(0)); 3]);
}

#[test]
fn a_call_is_active_until_it_returns() {
    let ir = read(
        "func.func @ends() { heap.frame return }
         func.func @asks() -> (i1, i1, i1) { heap.frame %r:3 = heap.check : i1, i1, i1 return %r#0, %r#1, %r#2 : i1, i1, i1 }
         func.func @main() -> (i1, i1, i1) {
           heap.frame
           call @ends() : () -> ()
           %r:3 = call @asks() : () -> (i1, i1, i1)
           return %r#0, %r#1, %r#2 : i1, i1, i1
         }",
    );
    assert_eq!(run(ir.root(), "main").unwrap(), "-1\n0\n-1\n");
    assert!(run(ir.root(), "asks").unwrap_err().to_string().contains("'heap.check' op gives 1 value for 3 results"));
}
