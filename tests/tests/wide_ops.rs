//! Loops, switches and chains of casts on which a quadratic pass would not finish. `WIDTH=100000` makes them larger.

use isogloss::opt::Status;
use isogloss_tests::random::Random;
use isogloss_tests::run;

fn width() -> usize {
    std::env::var("WIDTH").map_or(2_000, |width| width.parse().expect("WIDTH is a count"))
}

fn joined(separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..width()).map(item).collect::<Vec<_>>().join(separator)
}

fn after(flag: &str, text: &str) -> String {
    let outcome = run(&[flag], text);
    assert_eq!((outcome.status, outcome.errors.as_str()), (Status::Success, ""));
    outcome.output
}

/// A loop whose carried values `%a0`, `%a1` and so on start from `initial`.
struct Loop {
    initial: &'static str,
    /// Defines `%v` and the number, which is carried into the next turn.
    step: fn(usize) -> String,
    /// Whether the function uses all results, or only the first.
    uses_all: bool,
}

impl Loop {
    /// What is left of it as an `scf.for`, and as an `scf.while`.
    fn canonicalized(&self) -> [String; 2] {
        let types = joined(", ", |_| "i32".into());
        let body = format!("{}\nscf.yield {} : {types}", joined("\n", self.step), joined(", ", |n| format!("%v{n}")));
        let starts = |name: &str| joined(", ", |n| format!("%{name}{n} = {}", self.initial));
        let counted =
            format!("scf.for %i = %x to %y step %one iter_args({}) -> ({types}) : i32 {{ {body} }}", starts("a"));
        let tested = format!(
            "scf.while ({}) : ({types}) -> ({types}) {{ scf.condition(%c) {} : {types} }} do {{ ^body({}): {body} }}",
            starts("b"),
            joined(", ", |n| format!("%b{n}")),
            joined(", ", |n| format!("%a{n}: i32")),
        );
        let (returned, results) = match self.uses_all {
            true => (joined(", ", |n| format!("%r#{n}")), types.as_str()),
            false => ("%r#0".into(), "i32"),
        };
        [counted, tested].map(|op| {
            let text = format!(
                "func.func private @work()
                 func.func @f(%x: i32, %y: i32, %c: i1) -> ({results}) {{
                   %zero = arith.constant 0 : i32
                   %one = arith.constant 1 : i32
                   %r:{} = {op}
                   return {returned} : {results}
                 }}",
                width()
            );
            after("--canonicalize=test-convergence", &text)
        })
    }
}

fn previous(n: usize) -> String {
    format!("%a{}", n.saturating_sub(1))
}

#[test]
fn each_unused_carried_value_frees_the_one_before() {
    let step = |n| format!("%v{n} = arith.addi {}, %y : i32", previous(n));
    for output in (Loop { initial: "%x", step, uses_all: false }).canonicalized() {
        assert_eq!(output.matches("arith.addi").count(), 1, "{output}");
    }
}

#[test]
fn it_does_so_through_conditionals_that_must_stay() {
    let step = |n| {
        let then = format!("%t = arith.addi {}, %y : i32\nscf.yield %t : i32", previous(n));
        let work = "func.call @work() : () -> ()";
        format!("%v{n} = scf.if %c -> i32 {{ {then} }} else {{ {work}\nscf.yield %y : i32 }}\n{work}")
    };
    for output in (Loop { initial: "%x", step, uses_all: false }).canonicalized() {
        assert!(output.matches("arith.addi").count() <= 1);
        assert!(output.matches("call @work").count() >= width());
    }
}

#[test]
fn each_invariant_carried_value_makes_the_next_one_fold() {
    let step = |n| format!("%v{n} = arith.addi %a{n}, {} : i32", if n == 0 { "%zero".into() } else { previous(n) });
    for output in (Loop { initial: "%zero", step, uses_all: true }).canonicalized() {
        assert!(!output.contains("scf."));
    }
}

#[test]
fn each_pair_of_equal_carried_values_makes_the_next_pair_equal() {
    let step = |n: usize| match n.checked_sub(2) {
        Some(earlier) => format!("%v{n} = arith.maxsi %a{earlier}, %a{} : i32", earlier ^ 1),
        None => format!("%v{n} = arith.addi %y, %zero : i32"),
    };
    for output in (Loop { initial: "%x", step, uses_all: true }).canonicalized() {
        assert!(!output.contains("arith.maxsi") && output.contains(&format!("%0:{} = scf.", width() / 2)));
    }
}

/// A program whose loop carries 24 values that are wired at random, so that many are unused, invariant or equal.
fn random_loop(random: &mut Random) -> String {
    const CARRIED: usize = 24;
    let list = |item: &mut dyn FnMut(usize) -> String| (0..CARRIED).map(item).collect::<Vec<_>>().join(", ");
    let types = list(&mut |_| "i32".into());
    let outer = |random: &mut Random| ["%zero", "%zero", "%x", "%x", "%one"][random.below(5)].to_owned();
    let near = |random: &mut Random, n: usize| match random.below(5) {
        0 => outer(random),
        _ => format!("%a{}", (n + CARRIED - random.below(3)) % CARRIED),
    };
    let mut body = String::new();
    for n in 0..CARRIED {
        let (first, second) = (near(random, n), near(random, n));
        body += &match random.below(6) {
            0 => format!(
                "%v{n} = scf.if %c -> i32 {{ func.call @keep({first}) : (i32) -> ()  scf.yield {first} : i32 }}
                 else {{ %t = arith.subi {first}, {second} : i32  scf.yield %t : i32 }}\n"
            ),
            kind => {
                let op = ["addi", "maxsi", "muli", "ori", "xori"][kind - 1];
                format!("%v{n} = arith.{op} {first}, {second} : i32\n")
            }
        };
    }
    let yielded = list(&mut |n| if random.below(3) == 0 { near(random, n) } else { format!("%v{n}") });
    let op = if random.below(2) == 0 {
        let starts = list(&mut |n| format!("%a{n} = {}", outer(random)));
        format!(
            "%r:{CARRIED} = scf.for %i = %zero to %x step %one iter_args({starts}) -> ({types}) : i32 {{
               {body} scf.yield {yielded} : {types} }}"
        )
    } else {
        let (starts, arguments) =
            (list(&mut |n| format!("%b{n} = {}", outer(random))), list(&mut |n| format!("%a{n}: i32")));
        let passed = list(&mut |n| format!("%b{}", (n + random.below(8) / 7) % CARRIED));
        format!(
            "%r:{} = scf.while ({starts}, %i = %zero) : ({types}, i32) -> ({types}, i32) {{
               %more = arith.cmpi slt, %i, %x : i32
               scf.condition(%more) {passed}, %i : {types}, i32
             }} do {{
             ^body({arguments}, %j: i32):
               {body} %next = arith.addi %j, %one : i32
               scf.yield {yielded}, %next : {types}, i32 }}",
            CARRIED + 1
        )
    };
    let returned = [(); 3].map(|()| format!("%r#{}", random.below(CARRIED))).join(", ");
    format!(
        "func.func @keep(%x: i32) {{ return }}
         func.func @f(%x: i32, %c: i1) -> (i32, i32, i32) {{
           %zero = arith.constant 0 : i32
           %one = arith.constant 1 : i32
           {op}
           return {returned} : i32, i32, i32
         }}
         func.func @main() -> (i32, i32, i32) {{
           %x = arith.constant {} : i32
           %c = arith.constant {}
           %r:3 = call @f(%x, %c) : (i32, i1) -> (i32, i32, i32)
           return %r#0, %r#1, %r#2 : i32, i32, i32
         }}",
        random.below(12),
        random.below(2) == 0,
    )
}

#[test]
fn a_wide_loop_computes_the_same_afterwards() {
    for seed in 0..width() as u64 / 20 {
        let text = random_loop(&mut Random::new(seed));
        let simplified = after("--canonicalize=test-convergence", &text);
        assert_eq!(after("--run=main", &simplified), after("--run=main", &text), "{text}");
    }
}

/// A function that switches on `%v`, and has `target` as the block of each case.
fn switch(target: impl Fn(usize) -> String) -> String {
    format!(
        "func.func @f(%v: i32) -> i32 {{
           {}
           cf.switch %v : i32, [default: ^other, {}]
         ^other:
           return %v : i32
         ^end(%result: i32):
           %twice = arith.addi %result, %result : i32
           return %twice : i32
           {}
         }}
         func.func @main() -> i32 {{
           %v = arith.constant 7 : i32
           %result = call @f(%v) : (i32) -> i32
           return %result : i32
         }}",
        joined("\n", |n| format!("%k{n} = arith.constant {} : i32", n + 100)),
        joined(", ", |n| format!("{n}: ^case{n}")),
        joined("\n", |n| format!("^case{n}:\n{}", target(n))),
    )
}

#[test]
fn the_cases_of_a_switch_know_its_flag() {
    let text = switch(|n| format!("cf.switch %v : i32, [default: ^other, {n}: ^end(%k{n} : i32)]"));
    let output = after("--canonicalize", &text);
    assert_eq!(output.matches("cf.switch").count(), 1);
    assert_eq!(after("--run=main", &output).trim(), "214");
}

#[test]
fn the_cases_of_a_switch_merge_in_pairs() {
    let text = switch(|n| format!("%p{n} = arith.muli %v, %k{n} {{pair = {}}} : i32\nreturn %p{n} : i32", n / 2));
    let output = after("--canonicalize=region-simplify=aggressive", &text);
    assert_eq!(output.matches("arith.muli").count(), width() / 2);
    assert_eq!(after("--run=main", &output).trim(), "749");
}

#[test]
fn a_chain_of_casts_cancels_at_any_length() {
    let chain = |last: usize| {
        let ty = |n: usize| if n == width() { last } else { n + 1 };
        let cast = |n| format!("%v{} = builtin.unrealized_conversion_cast %v{n} : i{} to i{}", n + 1, ty(n), ty(n + 1));
        let text =
            format!("func.func @f(%v0: i1) -> i{last} {{ {}\nreturn %v{} : i{last} }}", joined("\n", cast), width());
        after("--reconcile-unrealized-casts", &text).matches("unrealized").count()
    };
    assert_eq!([chain(1), chain(3), chain(width() + 1)], [0, 2, width()]);
}
