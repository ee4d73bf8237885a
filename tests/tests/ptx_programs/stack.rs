//! Divergence that flows through a thread's stack, as it does in unoptimised code.

use isogloss::ptx::analysis::{CauseKind, Uniformity};

use crate::cases::{check, kernel};
use crate::read;

/// `a`, `b` and `c` point to three objects of 64 bytes. The first holds `u` and the second `t`.
const FRAME: &str = ".local .align 8 .b8 __local_depot0[192]; .reg .b64 sp, d, e;
    mov.u64 sp, __local_depot0; cvta.local.u64 sp, sp; add.u64 a, sp, 0; add.u64 b, sp, 64; add.u64 c, sp, 128;
    st.b32 [a], u; st.b32 [b], t;";

const FUNCTIONS: &str = "
    .func (.reg .b32 r) captured(.reg .b64 closure) { .reg .b64 to; ld.b64 to, [closure]; ld.b32 r, [to]; }
    .func (.reg .b32 r) nested(.reg .b64 closure) { .reg .b64 to; ld.b64 to, [closure]; call (r), captured, (to); }
    .func assign(.reg .b64 closure, .reg .b32 v) { .reg .b64 to; ld.b64 to, [closure]; st.b32 [to], v; }
    .func (.reg .b64 r) least(.reg .b64 first, .reg .b64 second) {
      .reg .b32 v, w; .reg .pred p; ld.b32 v, [first]; ld.b32 w, [second]; setp.lt.u32 p, v, w; selp.b64 r, first, second, p;
    }
    .func (.param .b64 r) second(.param .align 8 .b8 pair[16]) { .reg .b64 v; ld.param.b64 v, [pair+8]; st.param.b64 [r], v; }
    .func (.reg .b64 r) at(.reg .b64 array, .param .b32 i) { .reg .b32 v; ld.param.b32 v, [i]; mad.wide.s32 r, v, 4, array; }
    .func advance(.reg .b64 it, .reg .b32 by) { .reg .b32 v; ld.b32 v, [it]; add.u32 v, v, by; st.b32 [it], v; }
    .func (.reg .b32 r) overwrite(.reg .b64 to, .reg .b64 from, .reg .b32 v) { st.b32 [to], v; ld.b32 r, [from]; }
    .func recursive(.reg .b64 to, .reg .b32 v) { .reg .pred p; st.b32 [to], v; setp.eq.u32 p, v, 0; @p call recursive, (to, v); }
    .extern .func vprintf(.reg .b64 arguments);
    .extern .func unknown(.reg .b64 arguments);";

/// As [`check`], with the frame and the functions. Each case leaves in `x` what a barrier then depends on.
#[track_caller]
fn check_stack(cases: &[(&str, &str, &str)]) {
    for (body, wrong, right) in cases {
        check(&[(&format!("{FUNCTIONS} KERNEL {FRAME} {body} TEST"), wrong, right)]);
    }
}

#[test]
fn captures() {
    check_stack(&[
        ("st.b64 [c], #; call (x), captured, (c);", "b", "a"),
        (
            "st.b64 [c], b; st.b64 [c+8], a; call (y), captured, (c); add.u64 d, c, #; call (x), captured, (d);",
            "0",
            "8",
        ),
        ("st.b64 [c+8], #; add.u64 d, c, 8; st.b64 [c], d; call (x), nested, (c);", "b", "a"),
        ("st.b64 [c], a; call assign, (c, #); ld.b32 x, [a];", "t", "u"),
        ("st.b64 [c], b; # call assign, (c, u); ld.b32 x, [b];", "@pu", ""),
        ("st.b64 [c], a; @# call assign, (c, 1); ld.b32 x, [a];", "pt", "pu"),
        ("st.b64 [c], a; @# bra A; call assign, (c, 1); A: ld.b32 x, [a];", "pt", "pu"),
        ("call (x), overwrite, (#, a, t);", "a", "c"),
    ]);
}

#[test]
fn returned_references() {
    let in_struct = ".param .align 8 .b8 pair[16]; .param .b64 r; st.param.v2.b64 [pair], {#};
        call (r), second, (pair); ld.param.b64 d, [r]; ld.b32 x, [d];";
    check_stack(&[
        ("st.b32 [c], 7; call (e), least, (b, c); call (d), least, (#, c); ld.b32 x, [d];", "b", "a"),
        ("st.b32 [c], 7; call (d), least, (a, c); st.b32 [d], #; ld.b32 x, [c];", "t", "u"),
        ("selp.b64 d, a, c, #; st.b32 [d], 1; ld.b32 x, [a];", "pt", "pu"),
        ("mov.u64 e, g; selp.b64 d, b, #, pu; st.b32 [d], 1; ld.b32 x, [b];", "e", "b"),
        (in_struct, "a, b", "b, a"),
        (
            "st.b32 [a+16], t; .param .b32 i; and.b32 y, u, #; st.param.b32 [i], y; call (d), at, (a, i); ld.b32 x, [d];",
            "7",
            "3",
        ),
    ]);
}

#[test]
fn iterators_and_arrays() {
    let walk = |step: usize, end: &str| {
        format!(
            "mov.u32 x, 0; mov.b64 d, a; add.u64 e, a, {end};
            A: setp.eq.u64 p, d, e; @p bra B; ld.b32 y, [d]; add.u32 x, x, y; add.u64 d, d, {step}; bra A; B:"
        )
    };
    let count = "mov.u32 x, 0; mov.u32 y, 0;
        A: setp.ge.s32 p, y, #; @p bra B; mad.wide.s32 d, y, 4, a; ld.b32 x, [d]; add.s32 y, y, 1; bra A; B:";
    check_stack(&[
        ("A: call advance, (a, #); ld.b32 x, [a]; setp.lt.u32 p, x, 99; @p bra A;", "t", "1"),
        (&format!("st.b32 [a+12], t; {}", walk(4, "#")), "16", "12"),
        (&format!("st.b32 [a+#], t; {}", walk(8, "64")), "16", "20"),
        (&format!("st.b32 [a+12], t; {count}"), "4", "3"),
        ("st.b32 [a+16], t; and.b32 y, u, #; mad.wide.u32 d, y, 4, a; ld.b32 x, [d];", "7", "3"),
    ]);
}

#[test]
fn copies_keep_fields_apart() {
    let copy = "mov.u64 e, 0; A: add.u64 d, a, e; ld.u8 y, [d]; add.u64 d, c, e; st.u8 [d], y;
        add.u64 e, e, 1; setp.lt.u64 p, e, 32; @p bra A;";
    check_stack(&[
        ("st.b32 [a+4], t; ld.b64 d, [a]; st.b64 [c], d; ld.b32 x, [c+#];", "4", "0"),
        (&format!("st.b32 [a+4], t; {copy} ld.b32 x, [c+#];"), "4", "0"),
        (&format!("st.b64 [a+8], b; st.b64 [a+16], a; {copy} ld.b64 d, [c+#]; ld.b32 x, [d];"), "8", "16"),
        ("st.u8 [a+1], t; ld.b32 y, [a]; st.b32 [c], y; ld.b64 d, [c]; st.b64 [c+8], d; ld.u8 x, [c+#];", "9", "10"),
        ("mov.b64 d, {u, t}; mov.b64 {#}, d;", "y, x", "x, y"),
        ("mov.b64 d, {t, u}; shr.u64 d, d, #; cvt.u32.u64 x, d;", "31", "32"),
        ("cvt.u64.u32 d, t; shl.b64 d, d, #; cvt.u64.u32 e, u; or.b64 d, d, e; cvt.u32.u64 x, d;", "16", "32"),
    ]);
}

#[test]
fn an_address_that_escapes_takes_all_that_it_leads_to() {
    check_stack(&[
        ("st.b64 [c], #; call unknown, (c); ld.b32 x, [a];", "a", "b"),
        ("call unknown, (c); st.b64 [c], #; ld.b32 x, [a];", "a", "b"),
        ("call #, (a); ld.b32 x, [a];", "unknown", "vprintf"),
        ("call recursive, (#, t); ld.b32 x, [a];", "a", "c"),
        ("atom.add.u32 y, [#], t; ld.b32 x, [a];", "a", "c"),
        (".shared .b64 slot; st.shared.b64 [slot], #; ld.shared.b64 d, [slot]; ld.b32 x, [d];", "b", "0"),
        ("mov.b64 {x, y}, #; mov.b64 d, {x, y}; st.b32 [d], t; ld.b32 x, [a];", "a", "c"),
    ]);
}

#[test]
fn debug_information_tells_where_an_array_ends() {
    let count = |target: &str, start: u8| {
        let body = format!("{FRAME} st.b32 [sp+160], t; mad.wide.u32 d, u, 4, c; ld.b32 x, [d]; TEST");
        let text = kernel("", "", &body).replace("sm_90", target)
            + &format!("\n.section .debug_info {{ .b8 3 .b64 __local_depot0 .b8 35, {start}, 1 }}");
        Uniformity::new(read(&text).root()).divergent_barriers().len()
    };
    assert_eq!([count("sm_90, debug", 160), count("sm_90, debug", 164), count("sm_90", 160)], [0, 1, 1]);
}

/// The kinds of the steps that explain the first barrier that is reported.
fn explanation(functions: &str, body: &str) -> Vec<CauseKind> {
    let ir = read(&kernel(functions, "", body));
    let uniformity = Uniformity::new(ir.root());
    let first = uniformity.divergent_barriers().next();
    first.into_iter().flat_map(|barrier| uniformity.explain_barrier(barrier)).map(|step| step.kind()).collect()
}

#[test]
fn an_exponential_tree_of_calls_is_still_followed() {
    let link = |number: usize| {
        format!(".func f{}(.reg .b64 p, .reg .b32 v) {{ call f{number}, (p, v); call f{number}, (p, v); }}", number + 1)
    };
    let functions =
        format!(".func f0(.reg .b64 p, .reg .b32 v) {{ st.b32 [p], v; }} {}", (0..40).map(link).collect::<String>());
    let storing =
        |value: &str| explanation(&functions, &format!("{FRAME} call f40, (a, {value}); ld.b32 x, [a]; TEST"));
    assert_eq!(storing("u"), []);
    assert!(storing("t").contains(&CauseKind::Limit));
}

#[test]
fn a_warning_that_rests_on_a_limit_says_so() {
    let fields = |count: usize| {
        let stores: String = (1..count).map(|field| format!("st.local.b32 [big+{}], t;", 4 * field)).collect();
        let indexed = "mov.u64 a, big; mad.wide.u32 a, u, 4, a; ld.local.b32 y, [a];";
        explanation("", &format!(".local .b32 big[2000]; {stores} {indexed} ld.local.b32 x, [big]; TEST"))
    };
    assert_eq!(fields(500), []);
    assert!(fields(1500).contains(&CauseKind::Limit));

    let inputs = |count: usize| {
        let loads: String = (1..count).map(|field| format!("ld.param.b32 r, [s+{}];", 4 * field)).collect();
        let first = format!(".func (.reg .b32 r) first(.param .b32 s[600]) {{ {loads} ld.param.b32 r, [s]; }}");
        explanation(&first, ".param .b32 s[600]; st.param.v2.b32 [s], {u, t}; call (x), first, (s); TEST")
    };
    assert_eq!(inputs(500), []);
    assert!(inputs(600).contains(&CauseKind::Limit));
}
