//! The writer and the analyses of the `ptx` dialect, against a small simulator that runs generated programs.

mod barriers;
mod cases;
#[allow(dead_code, reason = "only the dice are needed here")]
#[path = "../analyses/graph.rs"]
mod graph;
mod machine;
mod meetings;
mod programs;
mod reports;
mod stack;
mod writer;

use isogloss::{Ir, Source};

fn read(text: &str) -> Ir {
    let reader = isogloss::ptx::read;
    let reading = reader(&isogloss_tests::context(), &Source::new("test.ptx", text));
    let ir = reading.unwrap_or_else(|errors| panic!("{errors}\n{text}")).into_ir();
    isogloss::verify(ir.root()).unwrap_or_else(|errors| panic!("{errors}\n{text}"));
    ir
}
