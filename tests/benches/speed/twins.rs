//! The time for each op to be read, verified and printed on one thread, for a declared op and for its twin written by
//! hand.

use std::sync::LazyLock;
use std::time::Duration;

use isogloss::constraints::SignlessInteger;
use isogloss::define::{Arity, OpDescription};
use isogloss::traits::{Pure, SameType};
use isogloss::{AsOp, Context, Ir, Op, OpDef, OpName, OpState, Parsed, Parser, PrintOptions, Printer, dialect, op};

use crate::{Outcome, timed};

const FUNCTIONS: usize = 2000;
const OPS_EACH: usize = 100;
const ROUNDS: usize = 15;

#[dialect("bench", ops(Declared, ByHand))]
struct Bench;

#[op("bench.decl", traits(Pure, SameType), syntax = "$lhs `,` $rhs attr-dict `:` type($sum)")]
struct Declared {
    lhs: Operand<SignlessInteger>,
    rhs: Operand<SignlessInteger>,
    sum: Output<SignlessInteger>,
}

#[derive(Clone, Copy)]
struct ByHand<'a>(Op<'a>);

impl<'a> AsOp<'a> for ByHand<'a> {
    fn op(&self) -> Op<'a> {
        self.0
    }
}

impl<'a> OpDef<'a> for ByHand<'a> {
    type View<'b> = ByHand<'b>;

    fn op_name() -> OpName {
        static NAME: LazyLock<OpName> = LazyLock::new(|| {
            let mut op = OpDescription::new("bench.hand");
            op.operand::<SignlessInteger>("lhs", Arity::One).operand::<SignlessInteger>("rhs", Arity::One);
            op.result::<SignlessInteger>("sum", Arity::One).with_trait::<Pure>().with_trait::<SameType>();
            op.syntax(parse, print);
            op.finish()
        });
        *NAME
    }

    fn wrap(op: Op<'a>) -> Self {
        Self(op)
    }
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let lhs = p.value_name()?;
    p.expect(",")?;
    let rhs = p.value_name()?;
    p.attributes(state)?;
    p.expect(":")?;
    let ty = p.ty()?;
    p.add_operands_of(state.add_result(ty), &[lhs, rhs], ty)
}

fn print(op: Op<'_>, p: &mut Printer<'_>) {
    p.text(" ").print(op.operand(0)).text(",").soft_break().print(op.operand(1)).attributes(op, &[]);
    p.soft_break().text(": ").print(op.result(0).ty());
}

fn program(op: &str) -> String {
    let body: String = (1..=OPS_EACH).map(|n| format!("  %{n} = {op} %{}, %{} : i64\n", n - 1, n / 2)).collect();
    (0..FUNCTIONS).map(|n| format!("func.func @f{n}(%0: i64) {{\n{body}  return\n}}\n")).collect()
}

pub(crate) fn run() -> Outcome {
    let context = Context::with_linked_dialects()?.threading(false);
    let mut runs = ["bench.decl", "bench.hand"].map(|op| (op, program(op), [Duration::MAX; 3]));
    for _ in 0..ROUNDS {
        for (_, text, [read, verify, print]) in &mut runs {
            let ir = timed(read, || Ir::parse(&context, text))?;
            timed(verify, || isogloss::verify(ir.root()))?;
            timed(print, || PrintOptions::new().assume_verified(true).write(ir.root(), &mut std::io::sink()))?;
        }
    }
    for (op, _, times) in runs {
        let [read, verify, print] = times.map(|time| time.as_nanos() as usize / (FUNCTIONS * OPS_EACH));
        println!("{op}: read {read} ns, verify {verify} ns, print {print} ns");
    }
    Ok(())
}
