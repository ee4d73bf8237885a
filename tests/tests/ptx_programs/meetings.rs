//! Barriers at which threads may meet although they run different instructions.

use isogloss::ptx::analysis::{CauseKind, Uniformity};

use crate::cases::{check, is_reported, kernel};
use crate::graph::{Dice, cases};
use crate::machine::{self, Event};
use crate::read;

/// A kernel whose first thread runs `first`, and whose other threads run `others`.
fn roles(first: &str, others: &str) -> String {
    format!("@pt bra First; {others} bra Both; First: {first} Both:")
}

/// A loop that runs `body` while its counter is less than `bound`.
fn repeat(name: &str, bound: &str, body: &str) -> String {
    format!(
        "{{ .reg .b32 i; mov.u32 i, 0;
        {name}: setp.ge.s32 p, i, {bound}; @p bra {name}End; {body} add.s32 i, i, 1; bra {name}; {name}End: }}"
    )
}

#[test]
fn each_way_must_pass_the_same_barriers() {
    check(&[
        (&roles("MEET", "#"), "WORK", "MEET"),
        (&roles("MEET", "#"), "MEET MEET", "WORK MEET WORK"),
        (&roles("MEET", "barrier.sync #;"), "1", "0"),
        (&roles("MEET barrier.sync 1;", "#"), "barrier.sync 1; MEET", "MEET barrier.sync 1;"),
        (&roles("MEET", "mov.u32 x, #; barrier.sync x;"), "1", "0"),
        (&roles("MEET", "barrier.sync #;"), "t", "u"),
        (&roles("MEET", ".local .b32 n; st.local.b32 [n], #; ld.local.b32 x, [n]; barrier.sync x;"), "1", "0"),
        (&roles("MEET", ".local .b32 n; ld.local.b32 x, [n]; st.local.b32 [n], x; barrier.sync #;"), "1", "x"),
        (&roles("MEET", "#"), "barrier.sync.aligned 0;", "barrier.cta.sync 0;"),
        (&roles("MEET", "# 0;"), "bar.sync", "barrier.sync"),
        (&roles("barrier.red.or.pred p, 0, pu;", "#"), "MEET", "barrier.red.or.pred p, 0, pt;"),
        (&roles("MEET", "@# MEET"), "pu", "!pt"),
        (&roles("@pu MEET", "#"), "WORK", "@pu MEET"),
        ("L: .branchtargets A, B, C; brx.idx t, L; A: MEET bra D; B: MEET bra D; C: # D:", "WORK", "MEET"),
    ]);
}

#[test]
fn a_thread_that_only_ends_need_not_meet() {
    check(&[
        (&roles("MEET # exit;", "MEET WORK MEET"), "WORK", ""),
        (&roles("# MEET", "MEET"), "@pu bra Both;", "@pu exit;"),
    ]);
}

#[test]
fn before_sm_70_all_threads_must_run_the_same_barrier() {
    let count = |target: &str| {
        let text = kernel("", "", &roles("MEET", "MEET")).replace("sm_90", target);
        Uniformity::new(read(&text).root()).divergent_barriers().len()
    };
    assert_eq!((count("sm_62"), count("sm_70")), (2, 0));
}

#[test]
fn a_barrier_that_counts_the_whole_block_meets_one_that_has_no_count() {
    let body = roles("MEET", "barrier.arrive 0, 64;");
    assert!(is_reported("", ".reqntid 128", &body) && !is_reported("", ".reqntid 64", &body));
}

#[test]
fn loops_match_unless_they_can_be_shown_to_differ() {
    let against = |bound: &str| roles(&repeat("A", bound, "MEET"), &repeat("B", "#", "MEET"));
    check(&[
        (&against("u"), "t", "u"),
        (&against("4"), "5", "4"),
        (
            &roles(
                "MEET MEET",
                "mov.u64 a, 0; A: MEET add.s64 a, a, 4; cvt.u32.u64 x, a; setp.ne.b32 p, x, #; @p bra A;",
            ),
            "12",
            "8",
        ),
        (&format!("add.s32 x, u, 1; {}", against("u")), "x", "u"),
        (&roles(&repeat("A", "u", "MEET MEET"), &repeat("B", "u", "MEET #")), "", "MEET"),
        (&roles(&repeat("A", "3", "MEET"), "MEET MEET #"), "", "MEET"),
        (&roles(&repeat("A", "2", &repeat("C", "3", "MEET")), &repeat("B", "#", "MEET")), "5", "6"),
        (&roles(&repeat("A", "u", "MEET"), "#"), "", &repeat("B", "u", "MEET")),
        (&repeat("A", "u", &roles("MEET", "#")), "", "MEET"),
        (&roles("A: MEET WORK bra A;", "B: WORK barrier.sync #; bra B;"), "1", "0"),
        (
            &roles("A: MEET @pu bra A;", "B: MEET ld.volatile.global.u32 x, [g]; setp.eq.u32 p, x, #; @p bra B;"),
            "t",
            "u",
        ),
    ]);
}

#[test]
fn calls_are_followed_with_their_arguments() {
    let meet = ".func meet(.reg .b32 number) { barrier.sync number; }
        .func named(.param .b32 number) { .reg .b32 n; ld.param.b32 n, [number]; call meet, (n); }";
    let call = |number: &str| format!("{{ .param .b32 q; st.param.b32 [q], {number}; call named, (q); }}");
    let indirect = ".func f() { MEET } KERNEL mov.u64 a, f; L: .callprototype _ (); @# call a, L;";
    check(&[
        (&format!("{meet} KERNEL {}", roles(&call("1"), &call("#"))), "2", "1"),
        (&format!("{meet} KERNEL {}", roles(&call("0"), "#")), "", "MEET"),
        (&format!(".func f() {{ START {} }} KERNEL @# call f;", roles("MEET", "MEET")), "pt", "pu"),
        (".func f() { START @pt bra A; MEET ret; A: # } KERNEL call f;", "", "MEET"),
        (indirect, "pt", "pu"),
        (".func f() { MEET } .func other(); .alias other, f; KERNEL call f; @# call other;", "pt", "pu"),
        (".func f() { MEET } KERNEL call f; mov.u64 a, 0; L: .calltargets f; @# call a, L;", "pt", "pu"),
    ]);
}

#[test]
fn a_later_branch_can_make_up_for_an_earlier_one() {
    let by_warp =
        "shr.u32 x, t, 5; setp.lt.u32 p, t, 32; @p MEET WORK setp.eq.u32 p, x, 1; @p MEET setp.gt.u32 p, x, #; @p MEET";
    let by_data = "cvt.u64.u32 a, t; ld.u32 x, [a]; setp.lt.s32 p, x, u; @p MEET WORK setp.#.s32 p, u, x; @p MEET";
    check(&[
        ("@pt MEET WORK @#pt MEET", "", "!"),
        ("@pt MEET @!pt MEET #", "@pt MEET", ""),
        ("@pt MEET # @!pt MEET", "barrier.sync 1;", "WORK"),
        ("# @pt MEET A: @!pt MEET", "@pu bra A;", ""),
        ("@pt MEET A: @!pt MEET WORK #", "@pu bra A;", ""),
        (by_warp, "2", "1"),
        (by_data, "lt", "le"),
    ]);
}

/// One group of warps gives commands to another, which has a slot for each warp.
const DISPATCH: &str = ".shared .b8 slots[32]; shr.u32 y, t, 5; setp.eq.u32 p, y, 0; @!p bra Work;
    st.shared.u32 [slots], 0; MEET MEET WORK MEET st.shared.u32 [slots], 0x01010101; MEET MEET MEET
    st.shared.u32 [slots], 0x02020202; MEET barrier.sync 1; bra Done;
  Work: MEET mov.u32 x, slots; add.u32 x, x, y; ld.shared.u8 x, [x];
    setp.eq.u32 p, x, 0; @p bra First; setp.eq.u32 p, x, 1; @p bra Second;
    barrier.sync LAST; bra Done;
  First: MEET WORK MEET bra Work;
  Second: MEET SECOND bra Work;
  Done:";

#[test]
fn warps_that_wait_for_commands_meet_those_that_give_them() {
    check(&[
        (&DISPATCH.replace("LAST", "#").replace("SECOND", "MEET"), "2", "1"),
        (&DISPATCH.replace("LAST", "1").replace("SECOND", "#"), "WORK", "MEET"),
        (
            ".shared .b8 s[1024]; A: MEET mov.u32 x, s; add.u32 x, x, #; ld.shared.u8 x, [x]; setp.eq.u32 p, x, 0; @p bra A;",
            "t",
            "u",
        ),
    ]);
}

#[test]
fn a_barrier_of_the_cluster_needs_all_its_blocks() {
    let (plain, aligned) = ("barrier.cluster.arrive; barrier.cluster.wait;", "barrier.cluster.arrive.aligned;");
    let rank = ".func (.reg .b32 r) rank() { mov.u32 r, %cluster_ctarank; }";
    check(&[
        (&format!("mov.u32 x, #; setp.eq.u32 pt, x, 0; {}", roles(plain, "")), "%cluster_ctarank", "%clusterid.x"),
        (&format!("{rank} KERNEL call (x), rank; setp.eq.u32 pt, x, 0; {}", roles(aligned, "#")), "", aligned),
        (&roles(plain, "#"), "barrier.cluster.wait; barrier.cluster.arrive;", plain),
        (&format!("setp.lt.u32 pt, t, #; {}", roles(aligned, aligned)), "48", "64"),
    ]);
}

#[test]
fn only_the_barriers_that_are_not_met_are_reported() {
    let body = format!("{} @pt barrier.sync 2; barrier.sync 3;", roles("MEET barrier.sync 1;", "MEET barrier.sync 4;"));
    let ir = read(&kernel("", "", &body));
    let uniformity = Uniformity::new(ir.root());
    let first_steps = uniformity.divergent_barriers().map(|it| uniformity.explain_barrier(it).next().unwrap().kind());
    assert_eq!(first_steps.collect::<Vec<_>>(), [CauseKind::OtherBarrier, CauseKind::OtherBarrier, CauseKind::Guard]);
}

#[test]
fn a_check_that_runs_out_of_steps_reports_the_barrier_and_says_so() {
    let link = |number: usize| format!(".func f{}() {{ call f{number}; call f{number}; }}", number + 1);
    let functions = format!(".func f0() {{ MEET }} {}", (0..40).map(link).collect::<String>());
    let ir = read(&kernel(&functions, "", &roles("call f40;", "call f40;")));
    let uniformity = Uniformity::new(ir.root());
    let barrier = uniformity.divergent_barriers().next().unwrap();
    assert_eq!(uniformity.explain_barrier(barrier).next().unwrap().kind(), CauseKind::Limit);
}

/// Nested branches on the thread's index, with barriers among them.
fn random_block(dice: &mut Dice, depth: usize, labels: &mut usize) -> String {
    let mut text = String::new();
    for _ in 0..dice.roll(3) {
        if depth == 0 || dice.roll(3) == 0 {
            text += &format!("barrier.sync {};\n", dice.roll(8) / 7);
            continue;
        }
        *labels += 1;
        let (label, bound, negation) = (*labels, 2 + 3 * dice.roll(2), dice.pick(&["", "!"]));
        let (first, second) = (random_block(dice, depth - 1, labels), random_block(dice, depth - 1, labels));
        text += &format!(
            "setp.lt.u32 p, t, {bound};\n@{negation}p bra A{label};\n{first}bra B{label};\nA{label}:\n{second}B{label}:\n"
        );
    }
    text
}

#[test]
fn threads_pass_the_same_numbers_where_nothing_is_reported() {
    let (mut matched, mut reported) = (0, 0);
    for mut dice in cases(600) {
        let body = random_block(&mut dice, 2, &mut 0);
        let text = format!(
            ".version 8.0\n.target sm_80\n.global .b32 out;\n.entry k()\n{{\n.reg .b32 t;\n.reg .pred p;\nmov.u32 t, %tid.x;\n{body}st.global.b32 [out], 0;\n}}\n"
        );
        if Uniformity::new(read(&text).root()).divergent_barriers().len() > 0 {
            reported += 1;
            continue;
        }
        let lines: Vec<&str> = text.lines().collect();
        let barrier = |event: &Event| if let Event::Barrier(line) = event { Some(lines[line - 1]) } else { None };
        let traces: Vec<Vec<Event>> = (0..8).map(|thread| machine::run(&text, thread)).collect();
        for trace in &traces {
            assert!(trace.iter().filter_map(barrier).eq(traces[0].iter().filter_map(barrier)), "{text}");
        }
        matched += usize::from(traces.iter().any(|trace| *trace != traces[0]));
    }
    assert!(matched > 8 && reported > 80, "{matched} programs met at different barriers, and {reported} were reported");
}
