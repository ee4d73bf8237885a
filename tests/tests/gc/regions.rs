//! Placing roots in functions with structured control flow.

use isogloss_tests::run;

use crate::output;

/// Sums a list that a loop builds, with a derived pointer that lives across the loop.
const LIST: &str = "
    func.func @main() -> i64 {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %five = arith.constant 5 : index
      %size = arith.constant 16 : i64
      %total = gc.alloc %size : i64
      %sum = gc.field %total[8] : !gc.ptr<tracked>
      %null = gc.null : !gc.ptr<tracked>
      %list = scf.for %i = %zero to %five step %one iter_args(%rest = %null) -> !gc.ptr<tracked> {
        %cell = gc.alloc %size : i64
        gc.store %rest, %cell : !gc.ptr<tracked>, !gc.ptr<tracked>
        %item = gc.field %cell[8] : !gc.ptr<tracked>
        %number = arith.index_cast %i : index to i64
        gc.store %number, %item : i64, !gc.ptr<derived>
        scf.yield %cell : !gc.ptr<tracked>
      }
      %end = scf.for %i = %zero to %five step %one iter_args(%cell = %list) -> !gc.ptr<tracked> {
        %item = gc.field %cell[8] : !gc.ptr<tracked>
        gc.safepoint
        %number = gc.load %item : !gc.ptr<derived> -> i64
        %old = gc.load %sum : !gc.ptr<derived> -> i64
        %new = arith.addi %old, %number : i64
        gc.store %new, %sum : i64, !gc.ptr<derived>
        %rest = gc.load %cell : !gc.ptr<tracked> -> !gc.ptr<tracked>
        scf.yield %rest : !gc.ptr<tracked>
      }
      %result = gc.load %sum : !gc.ptr<derived> -> i64
      return %result : i64
    }";

const WITHOUT_SAFEPOINT_INSIDE: &str = "
    func.func @other(%c: i1, %object: !gc.ptr<tracked>) {
      gc.safepoint
      scf.if %c {
        gc.store %c, %object : i1, !gc.ptr<tracked>
      }
      return
    }";

#[test]
fn loops_with_safepoints_get_their_roots() {
    for place in ["--gc-place-roots", "--gc-place-roots=moving"] {
        assert_eq!(output(&[place, "--gc-check-roots", "--run=main"], LIST).trim(), "10");
    }
}

#[test]
fn only_the_functions_that_need_it_lose_their_regions() {
    let text = format!("{LIST}{WITHOUT_SAFEPOINT_INSIDE}");
    for place in ["--gc-place-roots=moving", "--pass-pipeline=builtin.module(func.func(gc-place-roots))"] {
        let placed = output(&[place], &text);
        assert!(!placed.contains("scf.for") && placed.contains("scf.if"), "{placed}");
    }
}

/// Reads, after a safepoint, through a pointer of the type `ty` that has gone through an `scf.if`.
fn reads_chosen(ty: &str, chosen: &str) -> String {
    format!(
        "func.func @main() -> i64 {{
          %size = arith.constant 16 : i64
          %c = arith.constant true
          %object = gc.alloc %size : i64
          %field = gc.field %object[8] : !gc.ptr<tracked>
          %raw = gc.address %field : !gc.ptr<derived>
          gc.store %size, %field : i64, !gc.ptr<derived>
          %pointer = scf.if %c -> {ty} {{ scf.yield {chosen} : {ty} }} else {{ scf.yield {chosen} : {ty} }}
          gc.safepoint
          %result = gc.load %pointer : {ty} -> i64
          return %result : i64
        }}"
    )
}

#[test]
fn an_address_is_followed_out_of_a_region() {
    let flags = ["--gc-place-roots=moving", "--gc-check-roots", "--run=main"];
    assert_eq!(output(&flags, &reads_chosen("!gc.ptr<derived>", "%field")).trim(), "16");
    let errors = run(&flags, reads_chosen("!gc.ptr<untracked>", "%raw")).errors;
    assert!(errors.starts_with("<stdin>:10:") && errors.contains("cannot be relocated"), "{errors}");
}
