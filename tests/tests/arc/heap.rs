//! The interpreter's heap reports each fault where it happens.

use isogloss::opt::Status;
use isogloss_tests::run;

/// Runs a `@main` whose body starts on line 2, with `rest` after it.
fn outcome(body: &str, rest: &str) -> Result<String, String> {
    let run = run(&["--run=main"], format!("func.func @main() -> i64 {{\n{body}\n}}\n{rest}"));
    if run.status == Status::Success { Ok(run.output) } else { Err(run.errors) }
}

#[track_caller]
fn check_fault(body: &str, rest: &str, line: usize, words: &str) {
    let errors = outcome(&format!("{body}\n%end = arith.constant 0 : i64\nreturn %end : i64"), rest).unwrap_err();
    let first = errors.lines().next().unwrap();
    assert!(first.contains(&format!(":{line}:")) && first.contains(words), "{errors}");
}

const FREED: &str = "%o = arc.alloc 1\n%a = arc.field %o[0] : !arc.ref\narc.release %o : !arc.ref";

#[test]
fn a_use_after_free_is_located() {
    let uses = [
        "%v = arc.load %a : i64",
        "arc.store %o, %a : !arc.ref",
        "arc.retain %o : !arc.ref",
        "%u = arc.is_unique %o : !arc.ref",
        "arc.fix_lifetime %o : !arc.ref",
    ];
    uses.into_iter().for_each(|op| check_fault(&format!("{FREED}\n{op}"), "", 5, "use after free"));
}

#[test]
fn a_double_free_is_located() {
    check_fault(&format!("{FREED}\narc.release %o : !arc.ref"), "", 5, "double free");
    check_fault("%o = arc.alloc 0\narc.release %o by 2 : !arc.ref", "", 3, "double free");
    let again = "func.func @d(%o: !arc.ref) {\narc.release %o : !arc.ref\nreturn }";
    check_fault("%o = arc.alloc 0 destructor @d\narc.release %o : !arc.ref", again, 8, "double free");
}

#[test]
fn a_leak_is_reported_at_its_allocation() {
    check_fault("%kept = arc.alloc 0\narc.retain %kept : !arc.ref", "", 2, "2 references: a leak");
    let many: String = (0..25).map(|number| format!("%o{number} = arc.alloc 0\n")).collect();
    let errors = outcome(&format!("{many}%end = arith.constant 0 : i64\nreturn %end : i64"), "").unwrap_err();
    assert!(errors.matches("a leak").count() == 10 && errors.contains("15 leaks more"), "{errors}");
}

#[test]
fn other_misuse_of_memory_is_undefined() {
    check_fault("%s = arc.slot 1\n%v = arc.load %s : i64", "", 3, "before it is written");
    check_fault("%s = arc.slot 0\narc.store %s, %s : !arc.address", "", 3, "which has 0 words");
    check_fault("%s = arc.slot 1\narc.store %s, %s : !arc.address\n%v = arc.load %s : i64", "", 4, "though it holds");
    check_fault("%n = arc.null\n%a = arc.field %n[0] : !arc.ref\n%v = arc.load %a : i64", "", 4, "word 0 of null");
    check_fault("%n = arc.null\n%u = arc.is_unique non_null %n : !arc.ref", "", 3, "is given null");
    let escapes = "func.func @slot() -> !arc.address { %s = arc.slot 1  return %s : !arc.address }";
    check_fault("%s = call @slot() : () -> !arc.address\n%v = arc.load %s : i64", escapes, 3, "has returned");
}

#[test]
fn a_destructor_runs_once_at_the_last_release() {
    let rest = "arc.global @deaths 1
        func.func @d(%self: !arc.ref) {
          arc.retain %self : !arc.ref
          arc.release %self : !arc.ref
          %deaths = arc.address_of @deaths
          %old = arc.load %deaths : i64
          %one = arith.constant 1 : i64
          %new = arith.addi %old, %one : i64
          arc.store %new, %deaths : i64
          return
        }";
    let body = |count| {
        format!(
            "%o = arc.alloc 2147483647 destructor @d
             %same = arc.retain %o by 2 : !arc.ref -> !arc.ref
             arc.release %same by {count} : !arc.ref
             %deaths = arc.address_of @deaths
             %seen = arc.load %deaths : i64
             {}
             return %seen : i64",
            if count < 3 { "arc.release %o : !arc.ref" } else { "" }
        )
    };
    assert_eq!([2, 3].map(|count| outcome(&body(count), rest).unwrap()), ["0\n", "1\n"]);
}

#[test]
fn only_an_object_with_one_reference_is_unique() {
    let body = |object: &str, retain: &str, count: usize| {
        format!(
            "%o = {object}\n{retain}\n%u = arc.is_unique %o : !arc.ref\narc.release %o by {count} : !arc.ref
             %r = arith.extui %u : i1 to i64\nreturn %r : i64"
        )
    };
    let bodies =
        [body("arc.alloc 0", "", 1), body("arc.alloc 0", "arc.retain %o : !arc.ref", 2), body("arc.null", "", 1)];
    assert_eq!(bodies.map(|body| outcome(&body, "").unwrap()), ["1\n", "0\n", "0\n"]);
}
