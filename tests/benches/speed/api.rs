//! Building, verifying, walking, rewriting and dropping a million ops through the API, on one thread.

use std::hint::black_box;
use std::time::Duration;

use isogloss::arith::ops::{AddI, MulI, SubI};
use isogloss::func::ops::{Func, Return};
use isogloss::passes::rewrite::{Patterns, Rewrite, Rewriter};
use isogloss::types::FunctionType;
use isogloss::{Context, InsertPoint, Ir, Op, Type};

use crate::{Outcome, timed};

const FUNCTIONS: usize = 1000;
const PAIRS_EACH: usize = 500;
const ROUNDS: usize = 5;

fn build(context: &Context) -> Ir {
    let mut ir = Ir::new(context);
    for number in 0..FUNCTIONS {
        let mut builder = ir.builder_at_end();
        let signature = FunctionType::new([Type::i64(); 2], [Type::i64()]);
        let (_, entry) = Func::define(&mut builder, format!("f{number}"), signature);
        let [mut x, mut y] = [0, 1].map(|position| builder.block(entry).argument(position).id());
        builder.move_to(InsertPoint::End(entry));
        for _ in 0..PAIRS_EACH {
            x = AddI::build(&mut builder, x, y);
            y = MulI::build(&mut builder, y, x);
        }
        Return::build(&mut builder, &[y]);
    }
    ir
}

fn add_to_subtract(add: AddI<'_>) -> Option<Rewrite> {
    let (lhs, rhs) = (add.lhs().id(), add.rhs().id());
    Rewrite::replace(move |builder| SubI::build(builder, lhs, rhs))
}

pub(crate) fn run() -> Outcome {
    let (context, patterns) =
        (Context::with_linked_dialects()?.threading(false), Patterns::new().with(add_to_subtract));
    let mut times = [Duration::MAX; 5];
    for _ in 0..ROUNDS {
        let [building, verifying, walking, rewriting, dropping] = &mut times;
        let mut ir = timed(building, || build(&context));
        timed(verifying, || isogloss::verify(ir.root()))?;
        let uses =
            || ir.root().walk().filter_map(Op::cast::<AddI>).map(|add| add.result().uses().count()).sum::<usize>();
        black_box(timed(walking, uses));
        let root = ir.root().id();
        timed(rewriting, || Rewriter::new(&patterns).fold(false).apply(&mut ir, root))?;
        assert!(!ir.root().walk().any(Op::is::<AddI>), "the pattern was applied");
        timed(dropping, || drop(ir));
    }
    let [build, verify, walk, rewrite, drop] = times.map(|time| time.as_millis());
    println!("api: build {build} ms, verify {verify} ms, walk {walk} ms, rewrite half {rewrite} ms, drop {drop} ms");
    Ok(())
}
