//! Neither the passes nor the writer may touch the registers of `wgmma.mma_async` between its fence and its wait.

use isogloss::opt::Status;
use isogloss_tests::run;

use crate::{for_target, optimized};

const PRODUCT: &str = "mma_async.sync.aligned.m64n8k16.f16.f16.f16";

/// The instructions of `ptx`, each by its first word, or for `wgmma` by its second.
fn outline(ptx: &str) -> String {
    let mut words = Vec::new();
    for line in ptx.lines().filter(|line| line.starts_with('\t') && !line.starts_with("\t.")) {
        let name = line.split_whitespace().find(|word| !word.starts_with('@')).unwrap();
        words.push(name.trim_start_matches("wgmma.").split(['.', ';']).next().unwrap());
    }
    words.join(" ")
}

#[test]
fn what_fills_the_registers_is_not_merged() {
    let text = format!(
        "mov.b32 r, 0; mov.b32 s, 0; mov.b32 a0, 0; mov.b32 a1, 0; mov.b32 a2, 0; mov.b32 a3, 0;
         wgmma.fence.sync.aligned;
         AGAIN: wgmma.{PRODUCT} {{r, s}}, {{a0, a1, a2, a3}}, d, 1, 1, 1, 0;
         @p bra AGAIN;
         wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; st.v2.b32 [d], {{r, s}};"
    );
    let written = optimized(&for_target("9.0", "sm_90a", &text));
    assert_eq!(outline(&written), "mov mov mov mov mov mov fence mma_async bra commit_group wait_group st");
    assert_eq!(written.matches(", 0;").count(), 7, "{written}");
}

#[test]
fn what_fills_other_registers_of_a_loop_is_merged() {
    let text = "not.b32 r, a0; not.b32 s, a0; AGAIN: add.s32 r, r, s; st.b32 [d], r; @p bra AGAIN;";
    assert_eq!(optimized(&for_target("9.0", "sm_90a", text)).matches("not.b32").count(), 1);
}

/// Writes a function of these ops. `FENCE`, `COMMIT`, `WAIT(n)` and `PRODUCT(x, y) TYPE` are short for those of `wgmma`.
fn write(body: &str) -> Result<String, String> {
    let product = format!("ptx.wgmma<{PRODUCT}>({{*, *}}, {{%a, %a, %a, %a}}, %d, 1, 1, 1, 0) else");
    let body = body
        .replace("FENCE", "ptx.wgmma<fence.sync.aligned>()")
        .replace("COMMIT", "ptx.wgmma<commit_group.sync.aligned>()")
        .replace("WAIT", "ptx.wgmma<wait_group.sync.aligned>")
        .replace("PRODUCT", &product)
        .replace("TYPE", ": (i32, i32, i32, i32, i64) -> (i32, i32)");
    let text = format!(
        r#"ptx.module <"8.0", sm_90a> {{ ptx.func @f <(reg b32 "x", reg b32 "z", reg b64 "d", reg pred "p")> {{
           ^entry(%x: i32, %z: i32, %d: i64, %p: i1): {body} }} }}"#
    );
    let run = run(&["--emit=ptx"], &text);
    if run.status == Status::Success { Ok(run.output) } else { Err(run.errors) }
}

const FRAGMENT: &str = "%a = ptx.not<b32>(%x) : (i32) -> i32";

#[test]
fn moves_go_above_the_fence() {
    let body =
        format!("{FRAGMENT} FENCE %c:2 = PRODUCT(%z, %z) TYPE %e:2 = PRODUCT(%z, %z) TYPE COMMIT WAIT(0) ptx.ret");
    assert_eq!(
        outline(&write(&body).unwrap()),
        "not mov mov mov mov fence mma_async mma_async commit_group wait_group ret"
    );
}

#[test]
fn moves_that_cannot_go_above_the_fence_get_another() {
    let late = format!("{FRAGMENT} FENCE %y = ptx.not<b32>(%z) : (i32) -> i32 %c:2 = PRODUCT(%y, %y) TYPE ptx.ret");
    assert_eq!(outline(&write(&late).unwrap()), "not fence not mov fence mma_async ret");
    let on_edge = format!(
        "{FRAGMENT} FENCE ptx.bra ^next(%z, %z : i32, i32) ^next(%u: i32, %v: i32): %c:2 = PRODUCT(%u, %v) TYPE ptx.ret"
    );
    assert_eq!(outline(&write(&on_edge).unwrap()), "not fence mov bra fence mma_async ret");
}

#[test]
fn the_register_of_a_fragment_is_not_reused_before_the_wait() {
    let outline_with = |first: &str, second: &str| {
        let body = format!(
            "ptx.bra implicit ^loop(%x : i32)
             ^loop(%a: i32): %u = ptx.undef : i32 FENCE %c:2 = PRODUCT(%u, %u) TYPE COMMIT {first} {second}
             ptx.bra ^loop(%next : i32)"
        );
        outline(&write(&body).unwrap())
    };
    let load = "%next = ptx.ld<b32>([%d]) : (i64) -> i32";
    assert_eq!(outline_with(load, "WAIT(0)"), "fence mma_async commit_group ld wait_group mov bra");
    assert_eq!(outline_with("WAIT(0)", load), "fence mma_async commit_group wait_group ld bra");
}

#[test]
fn an_accumulator_cannot_be_copied_before_its_group_is_waited_for() {
    let write_after = |between: &str| {
        write(&format!(
            "{FRAGMENT} FENCE %c:2 = PRODUCT(%x, %z) TYPE {between} FENCE %e:2 = PRODUCT(%c#0, %c#0) TYPE ptx.ret"
        ))
    };
    for too_early in ["", "WAIT(0)", "COMMIT WAIT(1)", "COMMIT WAIT(0) if %p"] {
        assert!(write_after(too_early).unwrap_err().contains("`wgmma.mma_async` is still using"), "{too_early}");
    }
    for in_time in ["COMMIT WAIT(0)", "COMMIT COMMIT WAIT(1)"] {
        assert!(outline(&write_after(in_time).unwrap()).ends_with("wait_group mov fence mma_async ret"), "{in_time}");
    }
}

#[test]
fn accumulators_that_start_as_one_value_are_copied_before_their_loop() {
    let (mut arguments, mut products, mut passed) = (Vec::new(), String::new(), Vec::new());
    for at in 0..8 {
        arguments.push(format!("%u{at}: i32, %v{at}: i32"));
        products += &format!("%c{at}:2 = PRODUCT(%u{at}, %v{at}) TYPE %e{at}:2 = PRODUCT(%c{at}#0, %c{at}#1) TYPE ");
        passed.push(format!("%e{at}#0, %e{at}#1"));
    }
    let (zeros, types) = (["%z"; 16].join(", "), ["i32"; 16].join(", "));
    let (arguments, passed) = (arguments.join(", "), passed.join(", "));
    let body = format!(
        "{FRAGMENT} ptx.bra ^loop({zeros} : {types})
         ^loop({arguments}): FENCE {products} COMMIT WAIT(1) ptx.bra ^loop({passed} : {types})"
    );
    let wanted = format!("not {}bra fence {}commit_group wait_group bra", "mov ".repeat(16), "mma_async ".repeat(16));
    assert_eq!(outline(&write(&body).unwrap()), wanted);
}
