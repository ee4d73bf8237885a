//! Seeded programs whose blocks branch to any others, so that many have irreducible cycles.

use isogloss::passes::analysis::Loops;
use isogloss_tests::random::Random;
use isogloss_tests::read;

use crate::output;

const INNER: &str = "!gc.ptr<derived>";

/// The ops that make an object, and the derived pointer `name` into it.
fn allocation(name: &str) -> String {
    format!("{name}_object = gc.alloc %size : i64\n{name} = gc.field {name}_object[8] : !gc.ptr<tracked>\n")
}

/// Each block mixes a field into a hash, and passes a derived pointer on. It goes to the next block or to a random one, and
/// only to the next once enough blocks have run.
fn program(seed: u64) -> String {
    let random = &mut Random::new(seed);
    let last = 4 + random.below(6);
    let mut text = format!(
        "func.func @main() -> i64 {{
        %size = arith.constant 16 : i64\n%one = arith.constant 1 : i64\n%three = arith.constant 3 : i64
        %limit = arith.constant 40 : i64\n{}{}cf.br ^b0(%first, %one, %one : {INNER}, i64, i64)\n",
        allocation("%first"),
        allocation("%second"),
    );
    for n in 0..last {
        text += &format!("^b{n}(%given{n}: {INNER}, %hash{n}: i64, %count{n}: i64):\n");
        let mut pointers = vec!["%first".to_owned(), "%second".to_owned(), format!("%given{n}")];
        if random.one_in(3) {
            pointers.push(format!("%new{n}"));
            text += &allocation(&format!("%new{n}"));
        }
        let used = random.pick(&pointers);
        let [next, other] = [n + 1, random.below(last)]
            .map(|target| format!("^b{target}({}, %sum{n}, %next{n} : {INNER}, i64, i64)", random.pick(&pointers)));
        text += &format!(
            "%field{n} = gc.load {used} : {INNER} -> i64
            %scaled{n} = arith.muli %hash{n}, %three : i64
            %sum{n} = arith.addi %scaled{n}, %field{n} : i64
            gc.store %sum{n}, {used} : i64, {INNER}
            %next{n} = arith.addi %count{n}, %one : i64
            %phase{n} = arith.remui %count{n}, %three : i64
            %is_turn{n} = arith.cmpi eq, %phase{n}, %one : i64
            %is_early{n} = arith.cmpi slt, %count{n}, %limit : i64
            %jumps{n} = arith.andi %is_turn{n}, %is_early{n} : i1
            cf.cond_br %jumps{n}, {other}, {next}\n"
        );
    }
    text + &format!("^b{last}(%unused: {INNER}, %hash: i64, %count: i64):\nreturn %hash : i64\n}}")
}

#[test]
fn any_graph_survives_both_collectors() {
    let mut irreducible = 0;
    for seed in 0..20 {
        let text = program(seed);
        irreducible += usize::from(!Loops::new(read(&text).root()).is_reducible());
        let wanted = output(&["--run=main"], &text);
        for place in ["--gc-place-roots", "--gc-place-roots=moving"] {
            assert_eq!(output(&[place, "--gc-check-roots", "--run=main"], &text), wanted, "seed {seed}");
        }
    }
    assert!(irreducible >= 4, "only {irreducible} graphs are irreducible");
}
