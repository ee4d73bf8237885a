//! The placement of roots in one function with many safepoints, in several shapes and at two sizes.

use std::fmt::Write;
use std::time::Duration;

use isogloss::gc::passes::PlaceRoots;
use isogloss::passes::Pipeline;

use crate::{Outcome, timed};

const SAFEPOINTS: [usize; 2] = [10_000, 100_000];
const RUNS: usize = 3;

/// What lies between one allocation and the next.
#[derive(Clone, Copy, Debug)]
enum Between {
    Nothing,
    /// A safepoint on one of two paths that meet again.
    Diamond,
    /// A loop with a safepoint, through which a derived pointer walks.
    Loop,
    /// A path that leaves the function after a safepoint.
    Exit,
}

/// A function with that many safepoints. Each object is read after the next is made or, if they are `long_lived`, at the end.
fn function(safepoints: usize, between: Between, long_lived: bool) -> Result<String, std::fmt::Error> {
    const OBJECT: &str = "!gc.ptr<tracked>";
    const INNER: &str = "!gc.ptr<derived>";
    let objects = if matches!(between, Between::Nothing) { safepoints } else { safepoints / 2 };
    let mut out = String::from("func.func @f(%c: i1, %size: i64) {\n");
    for n in 0..objects {
        writeln!(out, "  %o{n} = gc.alloc %size : i64")?;
        if n > 0 && !long_lived {
            writeln!(out, "  %r{n} = gc.load %o{} : {OBJECT} -> i64", n - 1)?;
        }
        match between {
            Between::Nothing => {}
            Between::Diamond => {
                writeln!(out, "  cf.cond_br %c, ^a{n}, ^b{n}\n^a{n}:\n  gc.safepoint\n  cf.br ^b{n}\n^b{n}:")?
            }
            Between::Exit => writeln!(out, "  cf.cond_br %c, ^a{n}, ^b{n}\n^a{n}:\n  gc.safepoint\n  return\n^b{n}:")?,
            Between::Loop => writeln!(
                out,
                "  %s{n} = gc.field %o{n}[0] : {OBJECT}
  cf.br ^a{n}(%s{n} : {INNER})
^a{n}(%p{n}: {INNER}):
  gc.safepoint
  gc.store %size, %p{n} : i64, {INNER}
  %q{n} = gc.field %p{n}[8] : {INNER}
  cf.cond_br %c, ^a{n}(%q{n} : {INNER}), ^b{n}
^b{n}:"
            )?,
        }
    }
    for n in (0..objects).filter(|_| long_lived) {
        writeln!(out, "  %r{n} = gc.load %o{n} : {OBJECT} -> i64")?;
    }
    Ok(out + "  return\n}\n")
}

pub(crate) fn run() -> Outcome {
    for between in [Between::Nothing, Between::Diamond, Between::Loop, Between::Exit] {
        for long_lived in [false, true] {
            print!("roots, {between:?} between, {}-lived:", if long_lived { "long" } else { "short" });
            for safepoints in SAFEPOINTS {
                let input = isogloss_tests::read(&function(safepoints, between, long_lived)?);
                print!("  {safepoints} safepoints");
                for (name, moving) in [("marking", false), ("moving", true)] {
                    let pipeline = Pipeline::new().with(PlaceRoots::default().moving(moving)).verify_each(false);
                    let mut best = Duration::MAX;
                    for _ in 0..RUNS {
                        let mut ir = input.clone();
                        timed(&mut best, || pipeline.run(&mut ir))?;
                    }
                    print!(", {name} {:.3} s", best.as_secs_f64());
                }
            }
            println!();
        }
    }
    Ok(())
}
