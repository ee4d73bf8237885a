//! The check of barriers: against threads that run, and as its user sees it.

use isogloss::opt::Status;
use isogloss::ptx::analysis::Uniformity;
use isogloss_tests::run;

use crate::graph::cases;
use crate::machine::{self, Event};
use crate::{programs, read};

#[test]
fn all_threads_come_to_the_barriers_that_are_not_reported() {
    let (mut passed, mut reported) = (0, 0);
    for mut dice in cases(120) {
        let text = programs::random(&mut dice);
        let ir = read(&text);
        let line = |barrier| ir.op(barrier).location().position().unwrap().line() as usize;
        let divergent: Vec<_> = Uniformity::new(ir.root()).divergent_barriers().map(line).collect();
        let is_trusted = |event: &Event| matches!(event, Event::Barrier(line) if !divergent.contains(line));
        let traces: Vec<Vec<_>> = (0..8).map(|thread| machine::run(&text, thread)).collect();
        let trusted = |trace: &Vec<Event>| trace.iter().copied().filter(is_trusted).collect::<Vec<_>>();
        let longest = traces.iter().map(trusted).max_by_key(Vec::len).unwrap();
        for trace in traces.iter().map(trusted) {
            let may_end_early = text.contains("exit") && longest.starts_with(&trace);
            assert!(trace == longest || may_end_early, "{trace:?} is not {longest:?} in\n{text}");
        }
        (passed, reported) = (passed + longest.len(), reported + divergent.len());
    }
    assert!(passed > 80 && reported > 30, "{passed} barriers were passed, and {reported} reported");
}

const WITH_SOURCE_LINES: &str = ".version 8.0
.target sm_80
.entry k() {
  .reg .b32 t;
  .reg .pred p;
  .loc 1 10 3
  mov.u32 t, %tid.x;
  setp.eq.u32 p, t, 0;
  .loc 1 11 3
  @p bra Skip;
  .loc 1 12 5
  .loc 2 4 1, function_name name, inlined_at 1 12 5
  bar.sync 0;
Skip:
  membar.cta;
}
.file 1 \"kernel.cu\"
.file 2 \"helper.h\"
.section .debug_str { name: .b8 0 }
";

#[test]
fn notes_give_the_lines_of_the_source() {
    let checked = run(&["--from=ptx", "--ptx-check-barriers"], WITH_SOURCE_LINES);
    let said: Vec<_> = checked.errors.lines().filter(|line| !line.starts_with(' ') && line.contains(": ")).collect();
    let expected = [
        ":13:3: warning: only part of a thread block may reach this barrier",
        "helper.h:4:1: note: the barrier in the source",
        "kernel.cu:12:5: note: inlined from here",
        ":10:3: note: threads go different ways at this branch",
        "kernel.cu:11:3: note: the branch in the source",
        ":7:3: note: the condition becomes thread-dependent here: `%tid.x` differs between threads",
        "kernel.cu:10:3: note: where it comes from in the source",
    ];
    assert!(said.len() == expected.len() && said.iter().zip(expected).all(|(a, b)| a.ends_with(b)), "{said:#?}");
    assert_eq!(checked.status, Status::Success);
}

#[test]
fn deny_fails_only_if_a_barrier_is_divergent() {
    let denied = run(&["--from=ptx", "--ptx-check-barriers=deny"], WITH_SOURCE_LINES);
    assert!(denied.status == Status::Failure && denied.errors.contains("error: only part of a thread block"));
    let uniform = run(&["--from=ptx", "--ptx-check-barriers=deny"], WITH_SOURCE_LINES.replace("%tid", "%ctaid"));
    assert_eq!((uniform.status, uniform.errors.as_str()), (Status::Success, ""));
}

#[test]
fn a_branch_of_another_dialect_may_be_divergent() {
    let text = r#"ptx.module <"8.0", sm_80> { ptx.func kernel @k <()> {
        "t.branch"()[^some, ^all] : () -> ()
        ^some: ptx.bar<sync>(0) : () -> ()  ptx.bra ^all
        ^all: ptx.bar<sync>(1) : () -> ()  ptx.ret
    } }"#;
    assert_eq!(Uniformity::new(isogloss_tests::read(text).root()).divergent_barriers().len(), 1);
}

#[test]
fn a_long_chain_of_calls_needs_no_stack_and_gets_few_notes() {
    let link = |number: usize| format!(".func f{}() {{ call f{number}; }}\n", number + 1);
    let text = format!(
        ".version 8.0\n.target sm_80\n.func f0() {{ bar.sync 0; }}\n{}
        .entry k() {{ .reg .b32 t; .reg .pred p; mov.u32 t, %laneid; setp.eq.u32 p, t, 0; @p call f3000; membar.cta; }}",
        (0..3000).map(link).collect::<String>()
    );
    let errors = run(&["--from=ptx", "--ptx-check-barriers"], text).errors;
    assert!(errors.matches("note:").count() < 30 && errors.contains("`%laneid` differs"), "{errors}");
}

const THREE_QUESTIONS: &str = ".version 8.0
.target sm_80
.global .b32 counter;
.const .b32 scale;
.extern .func _Z_intrinsic_pseudo_tex2D();
.func quiet() { .local .b32 slot; .reg .b32 r; ld.const.b32 r, [scale]; st.local.b32 [slot], r; call quiet; }
.func reads() { .reg .b32 r; ld.global.b32 r, [counter]; }
.func through() { call quiet; call reads; }
.entry k() {
  .reg .b32 t, n;
  .reg .pred p;
  mov.u32 t, %tid.x;
  mov.u32 n, %ntid.x;
  setp.lt.u32 p, t, n;
  call quiet;
  bar.warp.sync 1;
  @p bra.uni Join;
  bar.sync 1, 32;
  call through;
  mov.u32 n, 0;
Join:
  call _Z_intrinsic_pseudo_tex2D;
  @p exit;
  st.global.b32 [counter], n;
}
";

fn printed(pass: &str) -> String {
    run(&["--from=ptx", pass], THREE_QUESTIONS).errors
}

#[test]
fn blocks_with_barriers_are_printed() {
    let expected = "@k ^bb1: bar.sync (line 18)\n@k ^bb2: call @_Z_intrinsic_pseudo_tex2D (line 22)\n";
    assert_eq!(printed("--ptx-print-barriers"), expected);
}

#[test]
fn only_calls_that_can_observe_side_effects_are_printed() {
    let expected = "@through ^bb0: call @reads (line 8)
@k ^bb1: call @through (line 19)
@k ^bb2: call @_Z_intrinsic_pseudo_tex2D (line 22)\n";
    assert_eq!(printed("--ptx-print-side-effects"), expected);
}

#[test]
fn uniformity_is_printed_and_trusts_neither_barriers_nor_uni() {
    let expected = "@k ^bb0: convergent
  %tid.x (line 12): divergent
  mov.u32 (line 12): divergent
  %ntid.x (line 13): uniform
  mov.u32 (line 13): uniform
  setp.lt.u32 (line 14): divergent
  cond_bra (line 17): divergent
@k ^bb1: divergent
  mov.u32 (line 20): uniform
@k ^bb2: convergent
  arguments: divergent
  cond_bra (line 23): divergent
@k ^bb3: divergent
@k ^bb4: convergent but for early exits\n";
    let all = printed("--ptx-print-uniformity");
    assert_eq!(&all[all.find("@k").unwrap()..], expected);
    assert!(all.contains("@reads ^bb0: divergent"), "{all}");
}

/// Whether a barrier that depends on `x` gets a warning after `code`, in which `t` and `few` differ between threads.
fn warns_after(code: &str) -> bool {
    let text = format!(
        ".version 8.0 .target sm_80 .shared .u32 cell; .func die() {{ trap; }} .func pause() {{ membar.cta; }}
        .entry k(.param .u32 size) {{
          .reg .b32 t, n, x; .reg .pred few, none; .reg .v2 .b32 pair;
          ld.param.u32 n, [size]; mov.u32 x, n; mov.u32 t, %tid.x; setp.lt.u32 few, t, n;
          {code}
          setp.eq.u32 none, x, 0; @none bra End; bar.sync 0;
        End: st.shared.u32 [cell], t; ret;
        Die: call die; ret;
        Pause: call pause; ret;
        }}"
    );
    let checked = run(&["--from=ptx", "--ptx-check-barriers"], text);
    assert_eq!(checked.status, Status::Success, "{}", checked.errors);
    checked.errors.contains("warning:")
}

#[test]
fn each_harmless_form_is_told_from_its_near_miss() {
    let load = "ld.shared.u32 x, [cell];";
    let twins = [
        ("@few bra Die;", "@few bra Pause;"),
        ("@few mov.u32 x, n;", "@few mov.u32 x, 1;"),
        ("selp.b32 x, n, n, few;", "selp.b32 x, n, 1, few;"),
        ("mov.v2.b32 pair, {t, n}; mov.b32 x, pair.y;", "mov.v2.b32 pair, {t, n}; mov.b32 x, pair.x;"),
        (&format!("{load} @few bra Join; {load} Join:"), &format!("{load} bar.sync 0; @few bra Join; {load} Join:")),
    ];
    for (harmless, divergent) in twins {
        assert!(!warns_after(harmless), "{harmless}");
        assert!(warns_after(divergent), "{divergent}");
    }
}
