//! What the passes do, and what they leave alone.

use crate::{opt, program};

const CALL: &str = "mach.call @g() stack 16 : () -> ()";

/// Checks that the ops `before`, followed by `rest`, become `after`.
#[track_caller]
fn becomes(before: &str, after: &str, rest: &str) {
    let run = |flags: &[&str], ops| opt(flags, &program(&format!("{ops}; {rest}"))).unwrap();
    assert_eq!(run(&["--mach-push-arguments"], before), run(&[], after));
}

#[track_caller]
fn stays(ops: &str, rest: &str) {
    becomes(ops, ops, rest);
}

#[test]
fn stores_become_pushes_from_the_highest_offset_down() {
    let rest = format!("{CALL}; mach.adjust_sp 16");
    let pushes = "mach.push %b : r64; mach.push %a : r64";
    becomes("mach.adjust_sp -16; mach.store_arg %a at 0 : r64; mach.store_arg %b at 8 : r64", pushes, &rest);
    becomes("mach.adjust_sp -16; mach.store_arg %b at 8 : r64; mach.store_arg %a at 0 : r64", pushes, &rest);
}

#[test]
fn padding_and_ops_without_effects_remain() {
    becomes(
        "mach.adjust_sp -24; mach.store_arg %w at 12 : r32; %k = mach.imm 1 : r32; mach.store_arg %k at 0 : r32;
         mach.store_arg %a at 4 : r64",
        "%k = mach.imm 1 : r32; mach.adjust_sp -8; mach.push %w : r32; mach.push %a : r64; mach.push %k : r32",
        &format!("{CALL}; mach.adjust_sp 24"),
    );
}

#[test]
fn each_call_gets_its_own_pushes() {
    let call = "mach.call @g() stack 8 : () -> (); mach.adjust_sp 8;";
    let stored = |value| format!("mach.adjust_sp -8; mach.store_arg {value} at 0 : r64; {call}");
    let pushed = |value| format!("mach.push {value} : r64; {call}");
    becomes(&["%a", "%b"].map(stored).concat(), &["%a", "%b"].map(pushed).concat(), "");
}

#[test]
fn stores_that_do_not_fill_the_arguments_exactly_stay() {
    let rest = format!("{CALL}; mach.adjust_sp 24");
    for stores in [
        "",
        "mach.store_arg %a at 0 : r64",
        "mach.store_arg %w at 0 : r32; mach.store_arg %b at 8 : r64",
        "mach.store_arg %a at 0 : r64; mach.store_arg %b at 4 : r64",
        "mach.store_arg %a at 0 : r64; mach.store_arg %b at 0 : r64; mach.store_arg %b at 8 : r64",
        "mach.store_arg %a at 0 : r64; mach.store_arg %b at 8 : r64; mach.store_arg %b at 16 : r64",
    ] {
        stays(&format!("mach.adjust_sp -24; {stores}"), &rest);
    }
    stays("mach.adjust_sp -8; mach.call @g() : () -> ()", "mach.adjust_sp 8");
}

#[test]
fn stores_stay_unless_the_op_before_them_made_all_their_room() {
    let rest = format!("mach.store_arg %b at 8 : r64; {CALL}; mach.adjust_sp 16");
    for start in [
        "mach.push %a : r64; mach.adjust_sp -8; mach.store_arg %a at 0 : r64",
        "mach.adjust_sp -16; mach.store_arg %a at 0 : r64; mach.call @g() : () -> ()",
        "mach.adjust_sp -16; mach.jmp ^next; ^next: mach.store_arg %a at 0 : r64",
    ] {
        stays(start, &rest);
    }
}

#[test]
fn the_frame_size_is_the_largest_on_any_path() {
    let paths = "mach.push %w : r32; mach.jz %a : r64, ^deep, ^end;
        ^deep: mach.adjust_sp -32; mach.adjust_sp 32; mach.jmp ^end; ^end: mach.pop : r32";
    let printed = opt(&["--mach-frame-size"], &program(paths)).unwrap();
    assert!(printed.contains("@g()\n") && printed.contains("attributes {mach.frame_size = 36 : i64}"), "{printed}");
}

#[test]
fn generic_passes_keep_the_stack_ops_and_the_callees() {
    let ops = "mach.push %a : r64; mach.push %a : r64; mach.call @g() : () -> (); mach.pop : r64; mach.pop : r64";
    let flags = ["--inline", "--canonicalize", "--cse", "--symbol-dce"];
    assert_eq!(opt(&flags, &program(&format!("mach.imm 1 : r8; {ops}"))), opt(&[], &program(ops)));
}
