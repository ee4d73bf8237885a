//! The verifier on a region that it spreads over threads.

use isogloss::{Ir, verify};
use isogloss_tests::context;

const BLOCKS: usize = 1500;

/// A chain of blocks on one line each, from line 2 on. Each defines `%vN` and then has `more(N)`.
fn chain(more: impl Fn(usize) -> String) -> String {
    let block = |at| format!("^b{at}: %v{at} = arith.constant true {} cf.br ^b{}\n", more(at), at + 1);
    format!("func.func @f() {{\n{}^b{BLOCKS}: return\n}}", (0..BLOCKS).map(block).collect::<String>())
}

/// The block of each error.
fn faulty_blocks(text: &str) -> Vec<usize> {
    let [threaded, alone] = [true, false].map(|threading| {
        verify(Ir::parse(&context().threading(threading), text).unwrap().root()).err().unwrap_or_default()
    });
    assert_eq!(threaded.to_string(), alone.to_string());
    threaded.iter().map(|error| error.location().position().unwrap().line() as usize - 2).collect()
}

#[test]
fn a_fault_is_found_in_any_block_at_any_depth() {
    let faults = [
        "%x = arith.andi %v1499, %v0 : i1",
        "scf.if %v0 { %x = arith.andi %v1499, %v0 : i1 }",
        "%x = arith.addf %v0, %v0 : i1",
        "scf.if %v0 { %x = arith.addf %v0, %v0 : i1 }",
        "builtin.module { func.func @g() { func.call @none() : () -> () return } }",
    ];
    for (fault, block) in faults.into_iter().flat_map(|fault| [0, 255, 256, 1498].map(|block| (fault, block))) {
        let text = chain(|at| if at == block { fault.into() } else { String::new() });
        assert_eq!(faulty_blocks(&text), [block], "{fault}");
    }
}

#[test]
fn uses_may_cross_from_one_task_to_another() {
    let text = chain(|at| format!("scf.if %v{} {{ %x = arith.andi %v{at}, %v0 : i1 }}", at / 2));
    assert!(faulty_blocks(&text).is_empty());
}

#[test]
fn errors_keep_the_order_of_the_blocks() {
    let text = chain(|at| if at % 400 == 0 { format!("%x{at} = arith.addf %v0, %v0 : i1") } else { String::new() });
    assert_eq!(faulty_blocks(&text), [0, 400, 800, 1200]);
}
