//! Functions of shapes on which a careless pass takes quadratic time.

use crate::after;

const SIZE: usize = 1500;

fn repeated(part: impl Fn(usize) -> String) -> String {
    (0..SIZE).map(part).collect()
}

#[test]
fn a_chain_of_slots_that_hold_each_other_s_address_goes() {
    let slots = repeated(|n| format!("%s{} = alloca ptr  store ptr %s{n}, ptr %s{0}\n", n + 1));
    let loads = repeated(|n| format!("%p{} = load ptr, ptr %p{}\n", SIZE - n - 1, SIZE - n));
    let last = format!("%p{SIZE} = getelementptr i8, ptr %s{SIZE}, i64 0");
    let text = format!(
        "define i8 @f() {{ %s0 = alloca i8  store i8 7, ptr %s0 {slots} {last} {loads} %r = load i8, ptr %p0  ret i8 %r }}"
    );
    assert!(after("--sroa", &text).ends_with("{\n  ret i8 7\n}\n"));
}

#[test]
fn a_chain_of_copies_between_slots_goes() {
    let copies = repeated(|n| {
        format!(
            "%s{} = alloca {{ i32, i32 }}  call void @llvm.memcpy.p0.p0.i64(ptr %s{0}, ptr %s{n}, i64 8, i1 false)\n",
            n + 1
        )
    });
    let text = format!(
        "define i32 @f() {{ %s0 = alloca {{ i32, i32 }}  store i32 7, ptr %s0 {copies} %r = load i32, ptr %s{SIZE}  ret i32 %r }}"
    );
    assert!(after("--sroa --canonicalize", &text).contains("{\n  ret i32 7\n}"));
}

#[test]
fn a_chain_of_branches_on_a_variable_folds() {
    let steps = repeated(|n| {
        format!(
            "b{n}: %v{n} = load i32, ptr %s  %t{n} = icmp eq i32 %v{n}, {n}  br i1 %t{n}, label %y{n}, label %b{0}
             y{n}: store i32 {0}, ptr %s  br label %b{0}\n",
            n + 1
        )
    });
    let text = format!(
        "define i32 @f() {{ %s = alloca i32  store i32 0, ptr %s  br label %b0 {steps} b{SIZE}: %r = load i32, ptr %s  ret i32 %r }}"
    );
    assert!(after("--optimize", &text).contains(&format!("{{\n  ret i32 {SIZE}\n}}")));
}

#[test]
fn a_wide_switch_and_many_stores_are_optimised() {
    let cases = repeated(|n| format!("i32 {n}, label %c{n} "));
    let arms = repeated(|n| format!("c{n}: store i32 {n}, ptr %s  br label %end\n"));
    let stores = repeated(|n| format!("%e{n} = getelementptr i32, ptr %p, i32 {n}  store i32 %r, ptr %e{n}\n"));
    let text = format!(
        "define void @f(i32 %x, ptr %p) {{ %s = alloca i32  switch i32 %x, label %end [ {cases} ] {arms} end: %r = load i32, ptr %s {stores} ret void }}"
    );
    let output = after("--optimize", &text);
    assert!(!output.contains("alloca") && output.matches("store i32").count() == SIZE);
}
