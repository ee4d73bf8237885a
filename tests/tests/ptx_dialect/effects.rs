//! Which instructions the generic passes may merge or erase.

use crate::{for_target, optimized};

/// How many of two equal instructions are left if both results are used, and how many if neither is.
fn survivors(instruction: &str) -> (usize, usize) {
    let (name, _) = instruction.split_once(' ').unwrap();
    let twice = format!("{}; {};", instruction.replace("OUT", "a0"), instruction.replace("OUT", "a1"));
    let count = |text: &str| optimized(&for_target("9.4", "sm_107a", text)).matches(&format!("\t{name} ")).count();
    (count(&format!("{twice} st.v2.b32 [d], {{a0, a1}};")), count(&twice))
}

#[test]
fn what_must_be_repeated_is_neither_merged_nor_erased() {
    let instructions = "
        ld.cv.b32 OUT, [d]
        ld.global.cv.L2::cache_hint.b32 OUT, [d], d
        ld.shared.cv.b32 OUT, [r]
        ld.volatile.b32 OUT, [d]
        ld.volatile.local.b32 OUT, [d]
        ld.volatile.v8.b32 {OUT, _, _, _, _, _, _, _}, [d]
        ld.relaxed.cta.shared.b32 OUT, [r]
        ld.acquire.gpu.b32 OUT, [d]
        ld.mmio.relaxed.sys.b32 OUT, [d]
        ld.mmio.acquire.sys.b32 OUT, [d]
        suld.b.1d.cv.b32.zero {OUT}, [d, {r}]
        suld.b.2d.cv.b32.trap {OUT}, [d, {r, r}]
        suld.b.a2d.cv.b32.clamp {OUT}, [d, {r, r, r, r}]
        suld.b.1d.b32.trap {OUT}, [d, {r}]
        multimem.ld_reduce.add.u32 OUT, [d]
        atom.add.u32 OUT, [d], 0
        activemask.b32 OUT
        shfl.sync.idx.b32 OUT, r, 0, 31, -1
        tcgen05.ld.sync.aligned.32x32b.x1.b32 {OUT}, [r]
        stacksave.u32 OUT
        mov.u32 OUT, %clock
        mov.u32 OUT, %globaltimer_lo
        mov.u32 OUT, %pm0
        mov.u32 OUT, %smid
        mov.u32 OUT, %warpid";
    for instruction in instructions.trim().lines().map(str::trim) {
        assert_eq!(survivors(instruction), (2, 2), "{instruction}");
    }
}

#[test]
fn plain_loads_and_arithmetic_are_merged_and_erased() {
    let instructions = [
        "ld.b32 OUT, [d]",
        "ld.global.nc.b32 OUT, [d]",
        "ld.proxy::readonly.b32 OUT, [d]",
        "suld.b.1d.cg.b32.zero {OUT}, [d, {r}]",
        "mov.u32 OUT, %tid.x",
        "add.u8x4 OUT, r, r",
    ];
    for instruction in instructions {
        assert_eq!(survivors(instruction), (1, 0), "{instruction}");
    }
}

#[test]
fn a_load_of_some_bytes_stays_with_its_pragma() {
    let loads = |pragma: &str, stored: &str| {
        let text = format!(".pragma \"{pragma}\"; ld.b32 a0, [d]; ld.b32 a1, [d]; st.v2.b32 [d], {{{stored}, a1}};");
        optimized(&for_target("9.0", "sm_90", &text)).matches("ld.b32").count()
    };
    assert_eq!(loads("used_bytes_mask 0x1", "a0"), 2);
    assert_eq!(loads("used_bytes_mask 0x1", "a1"), 2);
    assert_eq!(loads("nounroll", "a0"), 1);
}

#[test]
fn a_read_after_a_wait_is_not_replaced_by_one_before_it() {
    let reads = |load: &str| {
        let text = format!(
            "AGAIN: not.b32 a0, r; tcgen05.wait::ld.sync.aligned; not.b32 a1, r; st.v2.b32 [d], {{a0, a1}};
             {load}; @p bra AGAIN;"
        );
        optimized(&for_target("9.0", "sm_100a", &text)).matches("not.b32").count()
    };
    assert_eq!(reads("tcgen05.ld.sync.aligned.32x32b.x1.b32 {r}, [s]"), 2);
    assert_eq!(reads("ld.b32 r, [d]"), 1);
}
