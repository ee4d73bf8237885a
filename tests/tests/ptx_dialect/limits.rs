//! Small inputs that ask for much.

use isogloss::NESTING_LIMIT;

use crate::{in_kernel, in_module, read};

#[test]
fn what_nests_too_deep_is_refused() {
    let nest = |open: &str, inside: &str, close: &str, depth| open.repeat(depth) + inside + &close.repeat(depth);
    let texts = |depth| {
        let operand = |text: String| in_kernel(&format!("mov.u32 r, {text};"));
        [in_kernel(&nest("{", "", "}", depth)), operand(nest("(", "1", ")", depth)), operand(nest("-", "1", "", depth))]
    };
    texts(NESTING_LIMIT - 2).iter().for_each(|text| assert_eq!(read(text).err(), None));
    let value = in_module(&format!(".global .b32 a[1] = {};", nest("{", "1", "}", 100_000)));
    for text in texts(100_000).iter().chain([&value]) {
        assert!(read(text).unwrap_err().contains("limit"));
    }
}

#[test]
fn a_range_of_registers_costs_only_what_is_used() {
    let ir = read(&in_kernel(".reg .b32 a<4000000000>; mov.b32 a3999999999, 7;")).unwrap();
    assert!(ir.contains("ptx.mov<b32>(7)"));
}

#[test]
fn what_expands_too_far_is_refused() {
    let long = "a".repeat(10_000);
    let reused = format!("W: .branchtargets {}X; X: {}", "X, ".repeat(1000), "@p brx.idx r, W;".repeat(1000));
    let called = format!(
        "{{ .func f(); .reg .b64 to; T: .calltargets {}f; {} }}",
        "f, ".repeat(1000),
        "call to, T;".repeat(1000)
    );
    let texts = [
        ".local .b8 a<4000000000>;",
        "W: .branchtargets X<4000000000>;",
        &format!(".local .b8 {long}<9000>;"),
        &reused,
        &called,
    ];
    texts.iter().for_each(|text| assert!(read(&in_kernel(text)).unwrap_err().contains("limit")));
}

#[test]
fn registers_times_branches_to_one_label_are_limited() {
    let merging = |count: usize| {
        let each = |text: &str| (0..count).map(|at| text.replace('#', &at.to_string())).collect::<String>();
        in_kernel(&format!(".reg .b32 v<{count}>; {} X: {}", each("mov.b32 v#, 1; @p bra X;"), each("mov.b32 r, v#;")))
    };
    assert_eq!(read(&merging(50)).err(), None);
    assert!(read(&merging(1200)).unwrap_err().contains("limit"));
}
