//! The passes keep the trace of a generated program. `ARC_PROGRAMS=20000` tries more, and `ARC_FIRST` skips some.

use std::cell::RefCell;

use isogloss::Ir;
use isogloss::arc::passes::{Expand, Optimize};
use isogloss::passes::interpreter::{Datum, Machine};
use isogloss::passes::{Pass, Report};
use isogloss_tests::read;

use crate::programs::program;
use crate::transform;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |number| number.parse().expect("the setting is a number"))
}

/// What the program prints in a few runs, and whether it leaks, as one with a cycle does.
fn behaviour(ir: &Ir) -> Result<(Vec<i64>, bool), String> {
    let trace = RefCell::new(Vec::new());
    let mut machine = Machine::new(ir.root());
    machine.supply("print", |_, printed| {
        trace.borrow_mut().extend(printed[0].as_i64());
        Ok(Vec::new())
    });
    machine.supply("outside", |machine, _| Ok(machine.call("clear", [])?));
    machine.supply("dip_outside", |machine, _| Ok(machine.call("dip_stashed", [])?));
    for start in [1_i64, 0x1234_5678_9abc, -77] {
        machine.call("main", [Datum::from(start)]).map_err(|why| why.to_string())?;
        machine.call("announce", [Datum::from(0_i64)]).map_err(|why| why.to_string())?;
    }
    machine.call("clear_all", []).map_err(|why| why.to_string())?;
    let leaks = machine.finish().is_err();
    Ok((trace.into_inner(), leaks))
}

#[test]
fn the_passes_keep_what_a_program_does() {
    let pipelines =
        ["arc-optimize", "arc-expand{return-three}", "convert-scf-to-cf, inline{size-limit=60}, cse, arc-optimize"];
    let statistics = [Optimize::statistics(), vec![Expand::EXPANDED]].concat();
    let (mut counts, first) = (vec![0; statistics.len()], setting("ARC_FIRST", 0));
    for seed in first..first + setting("ARC_PROGRAMS", 30) {
        let text = program(seed);
        let mut ir = read(&text);
        let (trace, leaks) = behaviour(&ir).unwrap_or_else(|why| panic!("program {seed} is wrong: {why}\n{text}"));
        // Each works on what the one before left.
        for passes in pipelines {
            let before = ir.clone();
            let report: Report = transform(&mut ir, passes);
            counts.iter_mut().zip(&statistics).for_each(|(count, &statistic)| *count += report.count(statistic));
            let fault = match behaviour(&ir) {
                Ok((found, _)) if found != trace => "the trace differs".into(),
                Ok((_, true)) if !leaks => "it leaks".into(),
                Ok(_) => continue,
                Err(why) => why,
            };
            panic!("program {seed} after {passes}: {fault}\n// before\n{before}\n// after\n{ir}");
        }
    }
    for (statistic, count) in statistics.iter().zip(counts) {
        println!("{count:>9} {}", statistic.name());
        assert!(count > 0, "no program has a case of {}", statistic.name());
    }
}
