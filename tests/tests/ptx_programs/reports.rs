//! How many warnings the check of barriers gives, and what it says when it has nothing to check.

use isogloss::opt::Status;
use isogloss_tests::run;

/// What is said of a kernel in which `p` is divergent. It starts at line 10 of file 1, and file 2 is a header.
fn said(functions: &str, body: &str) -> String {
    let text = format!(
        ".version 8.0\n.target sm_90\n{functions}\n.entry k() {{ .reg .b32 t; .reg .pred p;
        .loc 1 10 0
        mov.u32 t, %tid.x; setp.eq.u32 p, t, 0;\n{body}\nmembar.cta; }}
        .file 1 \"kernel.cu\"\n.file 2 \"header.h\"\n.section .debug_str {{ name: .b8 0 }}"
    );
    let checked = run(&["--from=ptx", "--ptx-check-barriers"], text);
    assert_eq!(checked.status, Status::Success, "{}", checked.errors);
    checked.errors
}

/// A barrier under a divergent branch. Each has a chain of places, from the outermost call inwards.
fn guarded(branch: &[&str], barrier: &[&str]) -> String {
    let lines = |places: &[&str]| {
        let inlined =
            places.windows(2).map(|pair| format!(".loc {}, function_name name, inlined_at {}\n", pair[1], pair[0]));
        format!(".loc {}\n{}", places[0], inlined.collect::<String>())
    };
    format!("{{\n{}@p bra Skip;\n{}bar.sync 0;\nSkip: }}\n", lines(branch), lines(barrier))
}

fn warnings(parts: &[String]) -> usize {
    said("", &parts.concat()).matches("warning:").count()
}

#[test]
fn unrolled_copies_get_one_warning_and_a_note_each() {
    let errors = said("", &guarded(&["1 11 3"], &["1 12 5"]).repeat(3));
    assert_eq!((errors.matches("warning:").count(), errors.matches("this copy of the barrier").count()), (1, 2));
    assert_eq!(warnings(&[guarded(&["1 11 3"], &["1 12 5"]), guarded(&["1 11 3"], &["1 12 25"])]), 2);
    assert_eq!(warnings(&[guarded(&["1 11 3"], &["1 12 5"]), guarded(&["1 13 3"], &["1 12 5"])]), 1);
}

#[test]
fn nothing_is_a_copy_without_a_line() {
    assert_eq!(warnings(&[guarded(&["1 11 3"], &["1 0 5"]).repeat(2)]), 2);
    let text = ".version 8.0 .target sm_80 .entry k() { .reg .b32 t; mov.u32 t, %tid.x; bar.sync t; bar.sync t; }";
    assert_eq!(run(&["--from=ptx", "--ptx-check-barriers"], text).errors.matches("warning:").count(), 2);
}

#[test]
fn an_inlined_mistake_is_one_but_each_use_of_a_wrapper_is_its_own() {
    let mistake = |call: &str| guarded(&[call, "1 2 3"], &[call, "1 3 5", "2 7 1"]);
    assert_eq!(warnings(&[mistake("1 11 3"), mistake("1 12 3")]), 1);
    let wrapped = |call: &str| guarded(&["1 11 3"], &[call, "2 20 1", "2 7 1"]);
    assert_eq!(warnings(&[wrapped("1 12 5"), wrapped("1 13 5")]), 2);
    assert_eq!(warnings(&[wrapped("1 12 5"), wrapped("1 12 5")]), 1);
    for wrapper in ["2 70 1", "1 2 1"] {
        let with_no_call = |branch: &str| guarded(&[branch], &[wrapper]);
        assert_eq!(warnings(&[with_no_call("1 11 3"), with_no_call("1 14 3")]), 2);
        assert_eq!(warnings(&[with_no_call("1 11 3"), with_no_call("1 11 3")]), 1);
    }
}

#[test]
fn calls_are_told_apart_at_any_depth_of_inlining() {
    let levels: Vec<String> = (1..40).map(|line| format!("2 {line} 1")).collect();
    let deep =
        |call| guarded(&["1 11 3"], &[call].into_iter().chain(levels.iter().map(String::as_str)).collect::<Vec<_>>());
    let errors = said("", &(deep("1 12 5") + &deep("1 13 5")));
    assert_eq!(errors.matches("warning:").count(), 2);
    assert!(errors.contains("kernel.cu:13:5: note: inlined from here, through 27 more calls"), "{errors}");
}

#[test]
fn each_divergent_call_of_a_wrapper_is_named() {
    for barrier in ["bar.sync 0;", "barrier.sync 0;"] {
        let calls = ".loc 1 11 1\n@p call wait;\n.loc 1 12 1\ncall wait;\n.loc 1 13 1\n@p call wait;";
        let errors = said(&format!(".func wait() {{ {barrier} }}"), calls);
        let named = [11, 12, 13].map(|line| errors.contains(&format!("kernel.cu:{line}:1: note: the call")));
        assert_eq!((errors.matches("warning:").count(), named), (1, [true, false, true]), "{errors}");
    }
}

#[test]
fn a_barrier_that_whole_blocks_skip_is_said_to_be_of_the_cluster() {
    let errors = said("", "mov.u32 t, %cluster_ctarank; setp.eq.u32 p, t, 0; @p barrier.cluster.arrive;");
    assert!(
        errors.contains("only part of a cluster") && errors.contains("between the blocks of a cluster"),
        "{errors}"
    );
}

#[test]
fn a_pass_that_finds_nothing_to_look_at_says_so() {
    let no_code = r#"ptx.module <"8.0", sm_80> {}"#;
    for (text, why) in [("module {}", "it was given no PTX"), (no_code, "defines no kernel and no function")] {
        for pass in ["check-barriers", "print-barriers", "print-side-effects", "print-uniformity"] {
            let ran = run(&[&format!("--ptx-{pass}")], text);
            assert_eq!((ran.status, ran.errors.matches("warning:").count()), (Status::Success, 1));
            assert!(ran.errors.contains(why), "{}", ran.errors);
        }
        for flag in
            ["--ptx-check-barriers=deny", "--pass-pipeline=builtin.module(ptx.module(ptx-check-barriers{deny}))"]
        {
            let denied = run(&[flag], text);
            assert!(denied.status == Status::Failure && denied.errors.contains(why), "{}", denied.errors);
        }
    }
    let beside_other_ops = r#"module {} ptx.module <"8.0", sm_80> { ptx.func kernel @k <()> { ptx.ret } }"#;
    assert_eq!(run(&["--ptx-check-barriers=deny"], beside_other_ops).errors, "");
}
