//! Misplaced barriers of each kind, each beside a correct one that looks like it.

use isogloss::ptx::analysis::Uniformity;

use crate::read;

/// `t` holds the thread's index and `u` the block's; `pt` and `pu` are predicates of those.
const START: &str = ".reg .b32 t, u, x, y; .reg .b64 a, b, c; .reg .pred pt, pu, p;
    mov.u32 t, %tid.x; mov.u32 u, %ctaid.x; setp.eq.u32 pt, t, 0; setp.eq.u32 pu, u, 0;";

/// A module. In its text, `TEST` is a barrier under a condition on `x`, `MEET` is a barrier that threads may meet at
/// different instructions, and `WORK` has an effect.
pub(crate) fn kernel(functions: &str, head: &str, body: &str) -> String {
    let text = format!(
        ".version 8.0\n.target sm_90\n.address_size 64\n.global .b32 g;\n{functions}\n.entry k() {head} {{ START {body} WORK }}"
    );
    let text = text.replace("START", START).replace("TEST", "setp.eq.u32 p, x, 0; @p bar.sync 0;");
    text.replace("MEET", "barrier.sync 0;").replace("WORK", "st.global.b32 [g], 1;")
}

pub(crate) fn is_reported(functions: &str, head: &str, body: &str) -> bool {
    Uniformity::new(read(&kernel(functions, head, body)).root()).divergent_barriers().len() > 0
}

/// Each case is a text with a `#`, what makes it wrong there, and what makes it right.
#[track_caller]
pub(crate) fn check(cases: &[(&str, &str, &str)]) {
    for (text, wrong, right) in cases {
        for (filling, expected) in [(wrong, true), (right, false)] {
            let text = text.replace('#', filling);
            let (functions, body) = text.rsplit_once("KERNEL").unwrap_or(("", &text));
            assert_eq!(is_reported(functions, "", body), expected, "{text}");
        }
    }
}

#[test]
fn sources_of_divergence() {
    check(&[
        ("mov.u32 x, #; TEST", "%laneid", "%nctaid.y"),
        ("mov.u32 x, #; TEST", "%warpid", "%smid"),
        ("mov.u32 x, #; TEST", "%clock", "%cluster_ctarank"),
        ("# TEST", "atom.global.add.u32 x, [g], 1;", "ld.volatile.global.u32 x, [g];"),
        ("cvt.u64.u32 a, #; ld.u32 x, [a]; TEST", "t", "u"),
        ("shfl.sync.idx.b32 x, #, 0, 31, -1; TEST", "t", "u"),
        ("vote.sync.any.pred p, #, -1; @p bar.sync 0;", "pt", "pu"),
        ("bar.red.popc.u32 x, 0, # pt; TEST", "64,", ""),
        ("mov.u32 x, 0; @# mov.u32 x, 1; TEST", "pt", "pu"),
        ("add.cc.u32 y, #, 1; addc.u32 x, 0, 0; TEST", "t", "u"),
    ]);
    let on_row = "mov.u32 x, %tid.y; TEST";
    assert!(is_reported("", ".reqntid 32, 2", on_row) && !is_reported("", ".reqntid 64", on_row));
}

#[test]
fn kinds_of_barrier() {
    check(&[
        ("@pt bar.sync 1#;", "", ", 32"),
        ("@pt #;", "barrier.sync 0", "bar.warp.sync 1"),
        ("@pt #;", "bar.red.or.pred p, 0, pu", "bar.arrive 1, 64"),
        ("@# barrier.cluster.arrive;", "pt", "pu"),
        ("bar.sync #;", "t", "u"),
    ]);
}

#[test]
fn branches_and_loops() {
    check(&[
        ("@# bra.uni B; bar.sync 0; bra C; B: bar.sync 0; C:", "pt", "pu"),
        ("L: .branchtargets A, B; brx.idx #, L; A: bar.sync 0; B:", "t", "u"),
        ("@pt bra A; add.u32 x, u, 1; WORK bra B; A: add.u32 x, u, #; B: TEST", "2", "1"),
        ("mov.u32 x, 0; A: add.u32 x, x, 1; setp.lt.u32 p, x, #; @p bra A; TEST", "t", "u"),
        ("A: ld.volatile.global.u32 x, [g]; setp.lt.u32 p, x, #; @p bra A; TEST", "t", "u"),
        ("A: @# bra B; bar.sync 0; @pu bra A; B:", "pt", "pu"),
        ("@# bra B; A: bar.sync 0; B: WORK @pu bra A;", "pt", "pu"),
        ("A: bar.sync 0; @pu ret; @pt bra A; # bra A;", "bar.sync 1;", "WORK"),
    ]);
}

#[test]
fn threads_that_only_end() {
    check(&[
        ("@!pt bra A; # ret; A: bar.sync 0;", "WORK", "add.u32 x, t, 1;"),
        ("@!pt bra A; WORK #; A: bar.sync 0;", "exit", "trap"),
        ("@pt bar.sync 0; # ret;", "WORK", ""),
        ("A: bar.sync 0; @pt bra A; # ret;", "WORK", ""),
        (".func f() { START @pt #; bar.sync 0; } KERNEL call f;", "ret", "exit"),
        (".func f() { START @pt ret; bar.sync 0; } KERNEL call f; # ret;", "call f;", ""),
        (".extern .func #(); KERNEL @!pt bra A; call #; exit; A: bar.sync 0;", "report", "__assertfail"),
    ]);
}

#[test]
fn threads_that_end_at_a_second_test() {
    let kept_in_a_bool = ".reg .b16 h; selp.u16 h, 1, 0, pt; @!pt bra A; bar.sync 0;
        A: and.b16 h, h, 255; setp.#.s16 p, h, 0; not.pred p, p; @p ret;";
    check(&[
        ("@pt bar.sync 0; @#pt exit;", "", "!"),
        ("@pt bar.sync 0; # @!pt exit;", "WORK", "@pt WORK @pt bar.sync 1;"),
        ("@!pt bra A; bar.sync 0; A: @#pt ret;", "", "!"),
        ("setp.lt.u32 p, t, u; @p bar.sync 0; setp.#.u32 p, u, t; @p exit;", "lt", "le"),
        ("setp.lt.u32 p, t, 32; @p bar.sync 0; setp.gt.u32 p, t, #; @p exit;", "32", "31"),
        ("setp.lt.s32 p, t, u; @p bar.sync 0; setp.ge.#32 p, t, u; @p exit;", "u", "s"),
        (kept_in_a_bool, "eq", "ne"),
    ]);
}

#[test]
fn a_return_ends_the_thread_however_long_the_way_to_the_end_is() {
    let epilogue = "add.u32 x, t, 1; ".repeat(200);
    let text = format!(".func f() {{ START @pt ret; bar.sync 0; }} .func idle() {{}} KERNEL call f; {epilogue} # ret;");
    check(&[(&text, "WORK", "call idle;")]);
}

#[test]
fn tests_that_all_threads_of_a_block_pass() {
    check(&[
        ("setp.lt.u32 p, t, #; @p bar.sync 0;", "1023", "1024"),
        ("div.u32 x, t, #; TEST", "512", "1024"),
        ("mov.u32 x, %laneid; shr.u32 x, x, #; TEST", "4", "5"),
        ("sub.u32 x, t, 1; setp.lt.#32 p, x, 1024; @p bar.sync 0;", "u", "s"),
        ("mul.lo.u32 x, t, #; setp.ge.s32 p, x, 0; @p bar.sync 0;", "0x400000", "0x200000"),
    ]);
    let on_warp = "shr.u32 x, t, 5; TEST";
    assert!(is_reported("", ".maxntid 32, 2", on_warp) && !is_reported("", ".maxntid 32", on_warp));
    assert!(!is_reported("", ".reqntid 32, 2", on_warp));
}

#[test]
fn calls() {
    let test = ".func f(.reg .b32 v) { START mov.b32 x, v; TEST }";
    let same = ".func (.reg .b32 r) same(.reg .b32 v) { add.u32 r, v, 1; }";
    let pair = ".func f(.param .align 4 .b8 s[8]) { START ld.param.b32 x, [s+4]; TEST }";
    let deep = ".func f(.reg .b32 v, .reg .b32 w) { START setp.eq.u32 p, v, 0; @p ret; bar.sync 0; call f, (v, w); }";
    check(&[
        (".func f() { bar.sync 0; } KERNEL @# call f;", "pt", "pu"),
        (&format!("{test} KERNEL call f, (u); call f, (#);"), "t", "u"),
        (&format!("{same} KERNEL call (y), same, (t); call (x), same, (#); TEST"), "t", "u"),
        (".func (.reg .b32 r) f() { START mov.u32 r, 0; @# ret; mov.u32 r, 1; } KERNEL call (x), f; TEST", "pt", "pu"),
        (&format!("{pair} KERNEL .param .align 4 .b8 s[8]; st.param.v2.b32 [s], {{#}}; call f, (s);"), "u, t", "t, u"),
        (&format!("{deep} KERNEL call f, (#);"), "t, u", "u, t"),
        (&format!("{test} KERNEL mov.u64 a, f; L: .calltargets f; call a, (#), L;"), "t", "u"),
        (
            &format!(
                "{test} KERNEL mov.u64 a, f; selp.b64 a, a, 0, #; L: .callprototype _ (.reg .b32 _); call a, (u), L;"
            ),
            "pt",
            "pu",
        ),
        (&format!("{test} .func other(.reg .b32 v); .alias other, f; KERNEL call other, (#);"), "t", "u"),
    ]);
}

#[test]
fn memory_of_a_thread() {
    let frame = ".local .align 4 .b8 __local_depot0[32]; mov.u64 a, __local_depot0; cvta.local.u64 a, a;";
    let set = ".func set(.reg .b64 to, .reg .b32 v) { st.b32 [to+4], v; }";
    let get = ".func get(.reg .b64 from) { START ld.b32 x, [from]; TEST }";
    check(&[
        (&format!("{frame} st.b32 [a], t; st.b32 [a+#], u; ld.b32 x, [a]; TEST"), "4", "0"),
        (&format!("{frame} st.b32 [a], 0; @# bra A; st.b32 [a], 1; A: ld.b32 x, [a]; TEST"), "pt", "pu"),
        (
            &format!(
                "{frame} add.u64 b, a, 0; add.u64 c, a, 16; mad.wide.u32 b, t, 4, b; st.b32 [b], 1; ld.b32 x, [#]; TEST"
            ),
            "a+8",
            "c",
        ),
        (&format!("{frame} st.b32 [a], u; st.b64 [b], #; ld.b32 x, [a]; TEST"), "a", "b"),
        (&format!("{set} KERNEL {frame} call set, (a, t); ld.b32 x, [a+#]; TEST"), "4", "0"),
        (&format!("{get} KERNEL {frame} st.b32 [a], #; call get, (a);"), "t", "u"),
    ]);
}
