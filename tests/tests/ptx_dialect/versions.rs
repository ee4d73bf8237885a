//! What each version of PTX adds, and files of a version that is later than the dialect knows.

use isogloss::opt::Status;
use isogloss_tests::run;

use crate::{for_target, read};

/// Each line has the first version of an instruction, a target that has it, one that does not, and the instruction.
const INSTRUCTIONS: &str = "
    8.8 sm_103f sm_100a tcgen05.ld.red.sync.aligned.32x32b.x2.min.f32 {r, s}, a0, [r]
    8.8 sm_100f sm_120a tcgen05.mma.cta_group::1.kind::mxf4nvf4.block_scale.block16 [r], d, d, r, [r], [r], p
    9.0 sm_100 sm_90a st.bulk [d], r, 0
    9.1 sm_100f sm_100 cvt.rn.satfinite.e2m1x2.f16x2 b, r
    9.1 sm_120a sm_120f cvt.rn.satfinite.scaled::n2::ue8m0.s2f6x2.f32 h, r, r, h
    9.1 sm_90 sm_89 multimem.cp.async.bulk.global.shared::cta.bulk_group [d], [r], r
    9.2 sm_120f sm_100a add.sat.s8x4 r, r, r
    9.2 sm_101a sm_110 cvt.rn.bf16x2.e4m3x2 r, h
    9.2 sm_90 sm_89 st.async.mbarrier::complete_tx::bytes.b128 [d], q, [d]
    9.3 sm_80 sm_75 clmad.hi.u64 d, d, d, d
    9.3 sm_90 sm_88 mbarrier.try_wait.phase_type::primary.b64 p|p, b, [d], d
    9.3 sm_100 sm_90a fence.proxy.generic::fabric.alias.acquire.sys
    9.3 sm_100 sm_90a fabric.try_get.async.shared::cta.mbarrier::complete_tx::bytes.mbarrier::report::fabric.relaxed.sys.b128 [r], [r, d], r, [r]
    9.4 sm_90 sm_89 atom.add.noftz.f32 r, [d], r
    9.4 sm_103a sm_107a fma.rn.satfinite.e4m3x4.e2m1x4.ue8m0x4 r, h, r, r
    9.4 sm_107f sm_107 add.f32x2.f16x2.f32x2 d, r, d
    9.4 sm_107f sm_110a cvt.rz.pzo.bf16.f32 h, r
    9.4 sm_107f sm_103a tcgen05.mma.cta_group::1.kind::f8f6f4.decompress::lut::b [r], d, d, [r], r, p
    9.4 sm_107a sm_107f spdecompress.b8.b2.sp::2:4.x1 {r}, {r}, {r}";

#[test]
fn an_instruction_needs_its_version_and_target() {
    let versions = ["8.7", "8.8", "9.0", "9.1", "9.2", "9.3", "9.4"];
    for line in INSTRUCTIONS.trim().lines() {
        let [first, having, lacking, instruction] = line.trim().splitn(4, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let outcome = |version, target| read(&for_target(version, target, &format!("{instruction};"))).map(drop);
        assert_eq!(outcome(first, having), Ok(()), "{line}");
        assert!(outcome("9.4", lacking).is_err_and(|error| error.contains(lacking)), "{line}");
        let earlier = versions[versions.iter().position(|&version| version == first).unwrap() - 1];
        assert!(outcome(earlier, having).is_err_and(|error| error.contains(&format!(".version {first}"))), "{line}");
    }
}

#[test]
fn a_later_version_gets_one_warning_and_is_kept() {
    for (version, target) in [("9.5", "sm_100a"), ("10.0", "sm_130f")] {
        let text = for_target(version, target, "tcgen05.fence::after_thread_sync; clmad.lo.u64 d, d, d, d;");
        let run = run(&["--from=ptx", "--verify-roundtrip", "--emit=ptx"], &text);
        assert_eq!((run.status, run.errors.matches("warning: ").count()), (Status::Success, 1), "{}", run.errors);
        assert!(run.errors.starts_with(&format!("<stdin>:1:10: warning: PTX {version} is read as 9.4")));
        assert!(run.output.starts_with(&format!(".version {version}\n.target {target}\n")), "{}", run.output);
    }
}

#[test]
fn a_later_version_is_checked_all_the_same() {
    let error = |version, target, text| read(&for_target(version, target, text)).unwrap_err();
    assert!(error("9.5", "sm_80", "teleport r;").contains("no instruction `teleport`"));
    assert!(error("9.5", "sm_130", "tcgen05.fence::after_thread_sync;").contains("which sm_130 lacks"));
    assert!(error("9.4", "sm_130", "").contains("expected an architecture"));
}

#[test]
fn a_nul_may_end_the_file_only() {
    let text = for_target("9.0", "sm_80", "ret;");
    let plain = read(&text).unwrap();
    assert_eq!(read(&format!("{text}\n\0")), Ok(plain.clone()));
    assert_eq!(read(&format!("{text}\0\0\n")), Ok(plain));
    assert!(read(&format!("{text}\0 .func f();")).is_err());
}

#[test]
fn embedded_source_is_read_by_lines() {
    let read_source = |version: &str, source: &str| {
        let block = format!(".code_block {{ .ir_name: \"TileIR\" .sourceFileName: 1 .source_begin{source} }}");
        read(&format!(".version {version} .target sm_80 .nv_intermediate_source_section {{ {block} }}"))
    };
    let source = "\n\"a\n b\n .source_end\n";
    assert!(read_source("9.4", source).unwrap().contains(r#""TileIR" 1 "\22a\0A b""#));
    assert_eq!(read_source("9.4", &source.replace('\n', "\r\n")), read_source("9.4", source));
    assert!(read_source("9.3", source).unwrap_err().contains("needs `.version 9.4`"));
    assert!(read_source("9.4", " a\n.source_end\n").unwrap_err().contains("must end its line"));
    assert!(read_source("9.4", "\na .source_end\n").unwrap_err().contains("no line with just `.source_end`"));
}

#[test]
fn a_scaled_product_may_keep_old_values_as_release_0_1_wrote_it() {
    let text = r#"ptx.module <"8.8", sm_120a> { ptx.func @f <(reg b32 "r")> { ^bb0(%r: i32):
        %d:4 = ptx.mma<"sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0">({*, *, *, *},
            {%r, %r, %r, %r}, {%r, %r}, {0, 0, 0, %r}, %r, {0, 0}, %r, {0, 0}) else(%r, %r, %r, %r)
            : (i32, i32, i32, i32, i32, i32, i32, i32, i32) -> (i32, i32, i32, i32)
        ptx.ret } }"#;
    let run = run(&[], text);
    assert_eq!((run.status, run.errors.as_str()), (Status::Success, ""));
}
