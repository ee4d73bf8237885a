//! Generated programs, before against after, under the checker and under the interpreter's collectors.

use isogloss::gc::attributes::Collector::{self, Marking, Moving};
use isogloss::gc::interpreter::Heap;
use isogloss::gc::ops;
use isogloss::gc::passes::{PlaceRoots, RemoveBarriers};
use isogloss::gc::roots::check_roots;
use isogloss::passes::interpreter::{Datum, Machine, RunError};
use isogloss::passes::{Optimize, Pass, Pipeline};
use isogloss::{Ir, Op, OpId};
use isogloss_tests::random::Random;
use isogloss_tests::read;

use crate::output;
use crate::programs::program;

fn result(ir: &Ir) -> Result<Vec<Datum>, RunError> {
    let mut machine = Machine::new(ir.root()).with_step_limit(1_000_000);
    machine.state::<Heap>().check_barriers();
    machine.call("start", [])
}

fn after(mut ir: Ir, pass: impl Pass) -> Ir {
    Pipeline::new().with(pass).run(&mut ir).unwrap_or_else(|errors| panic!("{errors}"));
    ir
}

fn placed(ir: Ir, collector: Collector) -> Ir {
    after(ir, PlaceRoots::default().moving(collector == Moving))
}

#[track_caller]
fn assert_sound(ir: &Ir, collector: Collector, wanted: &[Datum], seed: u64) {
    assert_eq!(result(ir).unwrap_or_else(|error| panic!("seed {seed}, {collector}: {error}")), wanted, "seed {seed}");
    check_roots(ir.root(), collector).unwrap_or_else(|errors| panic!("seed {seed}, {collector}: {errors}"));
}

fn count(ir: &Ir, is_wanted: impl Fn(Op<'_>) -> bool) -> usize {
    ir.root().walk().filter(|&op| is_wanted(op)).count()
}

#[test]
fn placed_programs_survive_both_collectors() {
    for seed in 0..16 {
        let original = read(&program(seed));
        let wanted = result(&original).unwrap();
        for collector in [Marking, Moving] {
            assert_sound(&placed(original.clone(), collector), collector, &wanted, seed);
        }
    }
}

#[test]
fn the_optimiser_is_right_before_and_after_placement() {
    for seed in 100..108 {
        let original = read(&program(seed));
        let wanted = result(&original).unwrap();
        let optimised = after(original.clone(), Optimize::default());
        for collector in [Marking, Moving] {
            assert_sound(&placed(optimised.clone(), collector), collector, &wanted, seed);
            assert_sound(&after(placed(original.clone(), collector), Optimize::default()), collector, &wanted, seed);
        }
    }
}

#[test]
fn only_needless_barriers_are_removed() {
    let (mut before, mut left, mut missed) = (0, 0, 0);
    for seed in 200..212 {
        let original = read(&program(seed));
        let fewer = after(original.clone(), RemoveBarriers::default());
        before += count(&original, |op| op.is::<ops::WriteBarrier>());
        left += count(&fewer, |op| op.is::<ops::WriteBarrier>());
        let mut ir = placed(fewer, Moving);
        assert_eq!(result(&ir).unwrap_or_else(|error| panic!("seed {seed}: {error}")), result(&original).unwrap());

        // The interpreter does notice where barriers are missing.
        let all: Vec<OpId> = ir.root().walk().filter(|op| op.is::<ops::WriteBarrier>()).map(Op::id).collect();
        ir.erase_ops(&all).unwrap();
        missed += usize::from(result(&ir).is_err_and(|error| error.to_string().contains("no write barrier")));
    }
    assert!(0 < left && left < before && missed > 0, "{left} of {before} are left, and {missed} programs need them");
}

#[test]
fn programs_without_roots_dangle() {
    for seed in 0..4 {
        let ir = read(&program(seed));
        for collector in [Marking, Moving] {
            let mut machine = Machine::new(ir.root());
            machine.state::<Heap>().collect_always(collector);
            assert!(machine.call("start", []).unwrap_err().to_string().contains("dangling"), "seed {seed}");
            assert!(check_roots(ir.root(), collector).is_err(), "seed {seed}");
        }
    }
}

/// Spoils the placement at `op`, which is a `gc.root`, a `gc.reload` or a `gc.frame_push`.
fn plant_fault(ir: &mut Ir, op: OpId, random: &mut Random) {
    if let Some(reload) = ir.op(op).cast::<ops::Reload>() {
        let stale = reload.original().expect("only such reloads are picked").id();
        ir.replace_op(op, &[stale]).unwrap();
    } else if let Some(root) = ir.op(op).cast::<ops::Root>().filter(|_| random.one_in(2)) {
        let slots = root.frame().defined_by::<ops::Frame>().unwrap().slots();
        let other = (root.slot() + 1) % slots;
        ops::Root::set_slot(ir, op, other);
    } else {
        ir.erase_op(op).unwrap();
    }
}

#[test]
fn the_checker_finds_each_planted_fault_that_a_run_meets() {
    let (mut planted, mut met, mut found) = (0, 0, 0);
    for seed in 300..306 {
        let (original, random) = (read(&program(seed)), &mut Random::new(seed));
        let wanted = result(&original).unwrap();
        for collector in [Marking, Moving] {
            let sound = placed(original.clone(), collector);
            for _ in 0..6 {
                let mut ir = sound.clone();
                // The first three slots belong to the stack slots, where a wrong store only changes what the program means.
                let can_spoil = |op: &Op<'_>| {
                    op.cast::<ops::Root>().is_some_and(|root| root.slot() >= 3)
                        || op.cast::<ops::Reload>().is_some_and(|reload| reload.original().is_some())
                        || op.is::<ops::FramePush>()
                };
                let places: Vec<OpId> = ir.root().walk().filter(can_spoil).map(Op::id).collect();
                let place = *random.pick(&places);
                plant_fault(&mut ir, place, random);
                let (is_found, outcome) = (check_roots(ir.root(), collector).is_err(), result(&ir));
                let is_met = outcome.as_ref().is_err_and(|error| error.to_string().contains("dangling"));
                assert!(is_found || !is_met, "seed {seed}, {collector}: {outcome:?}\n{ir}");
                planted += 1;
                met += usize::from(is_met || outcome.is_ok_and(|values| values != wanted));
                found += usize::from(is_found);
            }
        }
    }
    assert!(
        met > planted / 4 && found > planted * 3 / 4,
        "of {planted} faults, runs met {met} and the checker found {found}"
    );
}

#[test]
fn placed_programs_become_llvm_ir_without_julia() {
    let runtime = "gc.runtime alloc @alloc safepoint @poll write_barrier @remember frames @top
        func.func private @alloc(i64) -> !gc.ptr<tracked>
        func.func private @poll()
        func.func private @remember(!gc.ptr<tracked>, !gc.ptr<tracked>)
        gc.global @top : !gc.ptr<untracked>\n";
    for (seed, place) in [(400, "--gc-place-roots"), (401, "--gc-place-roots=moving")] {
        let written = output(&[place, "--lower-to-llvm", "--emit=llvm"], &format!("{runtime}{}", program(seed)));
        assert!(written.contains("@gc_globals = global [2 x ptr] [ptr @global, ptr null]"), "{written}");
        assert!(written.contains("ptr @top") && !written.contains("julia"), "{written}");
        output(&["--from=llvm", "--emit=llvm"], &written);
    }
}
