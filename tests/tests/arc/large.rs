//! Shapes that a quadratic or recursive optimiser would not get through. `ARC_SIZE=100000` makes them larger.

use isogloss::Ir;
use isogloss::arc::ops::{Release, Retain};
use isogloss_tests::read;

use crate::transform;

fn size() -> usize {
    std::env::var("ARC_SIZE").map_or(1_000, |size| size.parse().expect("ARC_SIZE is a count"))
}

fn repeated(line: impl Fn(usize) -> String) -> String {
    (0..size()).map(|number| line(number) + "\n").collect()
}

/// How many retains and releases are left of a function with this body, which is then expanded too.
fn left(body: &str) -> usize {
    let head = "func.func private @unknown()\nfunc.func @f(%x: !arc.ref, %p: !arc.address, %c: i1)";
    let mut ir: Ir = read(&format!("{head} {{\n{body}\nreturn\n}}"));
    transform(&mut ir, "arc-optimize, arc-expand");
    ir.root().walk().filter(|op| op.is::<Retain>() || op.is::<Release>()).count()
}

const RETAIN: &str = "arc.retain %x : !arc.ref";
const RELEASE: &str = "arc.release %x : !arc.ref";
const CALL: &str = "func.call @unknown() : () -> ()";

#[test]
fn one_object_in_one_block() {
    let (retains, releases) = (repeated(|_| RETAIN.into()), repeated(|_| RELEASE.into()));
    assert_eq!(left(&retains), 1);
    assert_eq!(left(&format!("{retains}{releases}")), 0);
    assert_eq!(left(&format!("{retains}{CALL}\n{releases}")), 2);
    assert_eq!(left(&repeated(|_| format!("{RETAIN}\n{CALL}"))), size());
}

#[test]
fn pairs_that_overlap_in_a_chain() {
    let load = |number| {
        format!("%o{number} = arc.load %p : !arc.ref\narc.store %c, %p : i1\narc.retain %o{number} : !arc.ref")
    };
    let chain = repeated(|number| format!("{}\narc.release %o{number} : !arc.ref", load(number + 1)));
    let last = format!("arc.release %o{} : !arc.ref", size());
    assert_eq!(left(&format!("{}\n{chain}{last}", load(0))), 0);
    assert_eq!(left(&format!("{}\n{CALL}\n{chain}{last}", load(0))), 2 * size() + 2);
}

#[test]
fn a_pair_round_many_diamonds() {
    let diamond = |n| {
        format!(
            "cf.cond_br %c, ^a{n}, ^b{n}\n^a{n}:\n{RETAIN}\n{CALL}\n{RELEASE}\ncf.br ^b{n}\n^b{n}:\n{RETAIN}\n{RELEASE}"
        )
    };
    assert_eq!(left(&format!("{RETAIN}\n{}{RELEASE}", repeated(diamond))), 2);
}

#[test]
fn many_objects_live_across_many_blocks() {
    let retains =
        repeated(|n| format!("%o{n} = arc.load %p : !arc.ref\narc.store %c, %p : i1\narc.retain %o{n} : !arc.ref"));
    let blocks = repeated(|n| format!("cf.br ^b{n}\n^b{n}:"));
    let releases = repeated(|n| format!("arc.release %o{n} : !arc.ref"));
    assert_eq!(left(&format!("{retains}{blocks}{CALL}\n{releases}")), 2 * size());
}

#[test]
fn loops_in_loops() {
    let heads = repeated(|n| format!("cf.br ^head{n}\n^head{n}:"));
    let latches = repeated(|n| format!("cf.cond_br %c, ^head{0}, ^exit{0}\n^exit{0}:", size() - 1 - n));
    assert_eq!(left(&format!("{RETAIN}\n{heads}{RETAIN}\n{RELEASE}\n{latches}{RELEASE}")), 0);
}

#[test]
fn many_nested_regions() {
    assert_eq!(left(&repeated(|_| format!("scf.if %c {{\n{RETAIN}\n{CALL}\n{RELEASE}\n}}"))), 2 * size());
}

#[test]
fn a_long_cycle_of_calls() {
    let call = |n| format!("func.call @g{}(%x) : (!arc.ref) -> ()", (n + 1) % size());
    let mut ir =
        read(&repeated(|n| format!("func.func @g{n}(%x: !arc.ref) {{\n{RETAIN}\n{}\n{RELEASE}\nreturn\n}}", call(n))));
    transform(&mut ir, "arc-optimize");
    assert!(!ir.root().walk().any(|op| op.is::<Release>()));
}
