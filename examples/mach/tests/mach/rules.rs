//! Each rule, with a program that breaks it and a near miss that does not.

use crate::{opt, program};

/// Checks that `template` has one error, which says `why`, with `wrong` in place of its `$`, and none with `right`.
#[track_caller]
fn rule(template: &str, [wrong, right]: [&str; 2], why: &str) {
    let run = |choice| opt(&["--allow-unregistered-dialect"], &program(&template.replace('$', choice)));
    let errors = run(wrong).expect_err("the program breaks the rule");
    assert!(errors.contains(why) && errors.matches("error:").count() == 1, "{errors}");
    assert_eq!(run(right).err(), None);
}

#[test]
fn a_register_has_a_machine_width() {
    rule("mach.imm 0 : !mach.reg<$>", ["24", "32"], "a register has 8, 16, 32 or 64 bits, not 24");
    rule("mach.imm 0 : !mach.reg<$>", ["128", "64"], "not 128");
}

#[test]
fn an_immediate_fits_its_register() {
    rule("mach.imm $ : r8", ["128", "127"], "cannot fit 128 in 8 bits");
    rule("mach.imm $ : r8", ["-129", "-128"], "cannot fit -129 in 8 bits");
    rule("mach.imm -9223372036854775808 : $", ["r32", "r64"], "in 32 bits");
    rule("mach.imm 0 : $", ["i8", "r8"], "to be a !mach.reg, not 'i8'");
}

#[test]
fn the_stack_pointer_stays_aligned() {
    let why = "to be a multiple of 4 bytes, not 2";
    rule("mach.push $; mach.pop : r32", ["%h : r16", "%w : r32"], why);
    rule("mach.push %w : r32; mach.pop : $", ["r16", "r32"], why);
    rule("mach.adjust_sp -4; mach.adjust_sp $", ["2", "4"], why);
}

#[test]
fn stack_ops_and_jumps_stand_directly_in_a_function() {
    let ops = [
        "mach.push %a : r64; mach.adjust_sp 8",
        "mach.adjust_sp -8; mach.pop : r64",
        "mach.adjust_sp -8; mach.store_arg %a at 0 : r64; mach.adjust_sp 8",
        "mach.call @g() : () -> ()",
        "mach.jmp ^x; ^x: mach.jz %a : r64, ^x, ^y; ^y:",
    ];
    for ops in ops {
        let run = |body: &str| opt(&["--allow-unregistered-dialect"], &program(body));
        let errors = run(&format!(r#""t.scope"() ({{ {ops}; "t.end"() : () -> () }}) : () -> ()"#)).unwrap_err();
        assert_eq!(errors.matches("must stand directly in 'func.func'").count(), ops.matches("mach.").count());
        assert_eq!(run(ops).err(), None);
    }
}

#[test]
fn an_argument_is_stored_in_the_frame() {
    let store = "mach.adjust_sp -12; mach.store_arg $; mach.adjust_sp 12";
    rule(store, ["%a at -4 : r64", "%a at 0 : r64"], "cannot store below the stack pointer");
    rule(store, ["%a at 2 : r64", "%a at 4 : r64"], "needs its offset to be a multiple of 4 bytes");
    rule(store, ["%h at 0 : r16", "%w at 0 : r32"], "needs its register to be a multiple of 4 bytes");
    rule(store, ["%a at 8 : r64", "%w at 8 : r32"], "needs 16 bytes of the frame, which has 12");
}

#[test]
fn a_call_takes_its_stack_arguments_from_the_frame() {
    let call = "mach.push %a : r64; mach.call @g() stack $ : () -> (); mach.pop : r64";
    rule(call, ["-4", "0"], "cannot pass a negative number of bytes");
    rule(call, ["6", "4"], "needs its stack arguments to be a multiple of 4 bytes");
    rule(call, ["12", "8"], "needs 12 bytes of the frame, which has 8");
}

#[test]
fn a_call_matches_its_callee() {
    rule("mach.call $() : () -> ()", ["@absent", "@g"], "@absent");
    rule("mach.call @g$", ["(%a) : ( r64) -> ()", "() : () -> ()"], "as '(!mach.reg<64>) -> ()', but it is '() -> ()'");
    rule("mach.call @g() : () -> $", ["r8", "()"], "as '() -> !mach.reg<8>'");
    let calling = |symbol: &str| opt(&[], &format!("{symbol}\n{}", program("mach.call @s() : () -> ()")));
    assert!(calling("module @s {}").unwrap_err().contains("calls @s, which is no valid function"));
    assert_eq!(calling("func.func private @s()").err(), None);
}

#[test]
fn a_jump_passes_the_registers_that_its_block_takes() {
    rule("mach.jmp ^x$; ^x(%x: r64):", ["", "(%a : r64)"], "passes 0 values to successor #0");
    rule("mach.jz %h : r16, ^y, ^x($); ^x(%x: r64): return; ^y:", ["%w : r32", "%a : r64"], "of successor #1");
    let value = r#"%v = "t.value"() : () -> $"#;
    rule(&format!("{value}; mach.jmp ^x(%v : $); ^x(%x: $):"), ["i8", "r8"], "`arguments` to be a !mach.reg");
    rule(&format!("{value}; mach.jz %v : $, ^x, ^x; ^x:"), ["i1", "r8"], "`tested` to be a !mach.reg");
}

#[test]
fn a_function_removes_all_that_it_puts_on_the_stack_and_no_more() {
    rule("mach.push %a : r64; mach.pop : $", ["r32", "r64"], "'func.return' op leaves 4 bytes on the stack");
    rule("mach.push $; mach.pop : r64", ["%w : r32", "%a : r64"], "needs 8 bytes of the frame, which has 4");
    rule("mach.adjust_sp -4; mach.adjust_sp $", ["8", "4"], "needs 8 bytes of the frame, which has 4");
}

#[test]
fn paths_that_meet_agree_on_the_frame() {
    let diamond = "mach.jz %a : r64, ^left, ^right; ^left: mach.push %a : r64; mach.jmp ^join;
        ^right: mach.adjust_sp $; mach.jmp ^join; ^join: mach.pop : r64";
    rule(diamond, ["-12", "-8"], "'mach.pop' op is reached with a frame of 8 bytes on one path, and of 12 on another");
    let cycle = "mach.jmp ^loop; ^loop: mach.push %w : r32; $; mach.jz %a : r64, ^exit, ^loop; ^exit:";
    rule(cycle, ["", "mach.pop : r32"], "'mach.push' op is reached with a frame of 0 bytes on one path, and of 4");
}

#[test]
fn a_block_that_no_path_reaches_has_no_frame() {
    rule("mach.jmp ^$; ^early: mach.pop : r64; mach.jmp ^late; ^late:", ["early", "late"], "which has 0");
}

#[test]
fn an_invalid_op_in_a_nested_function_is_only_reported_itself() {
    let nested = r#"mach.adjust_sp 0; builtin.module { func.func @h() { "mach.adjust_sp"() $ : () -> (); return } }"#;
    rule(nested, ["", "<{bytes = 0 : i32}>"], "lacks the property `bytes`");
}
