//! Each line of a table is a rule: a text, and what its error says. In the text, `«wrong¦right»` gives the mistake and
//! the near miss that is accepted.

use crate::{for_target, in_kernel, in_module, read};

fn check(wrap: fn(&str) -> String, line: usize, table: &str) {
    let mut faults = Vec::new();
    for rule in table.lines().map(str::trim).filter(|rule| !rule.is_empty()) {
        let (text, message) = rule.split_once(" => ").expect("a rule has a message");
        let (before, rest) = text.split_once('«').expect("a rule has a mistake");
        let (choices, after) = rest.split_once('»').expect("the mistake ends");
        let (wrong, right) = choices.split_once('¦').expect("a rule has a near miss");
        match read(&wrap(&format!("{before}{wrong}{after}"))) {
            Err(error) if error.contains(message) && error.starts_with(&format!("<stdin>:{line}:")) => {}
            outcome => faults.push(format!("{rule}\n  the mistake gives {:?}", outcome.err())),
        }
        faults.extend(read(&wrap(&format!("{before}{right}{after}"))).err().map(|why| format!("{rule}\n  {why}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn modifiers() {
    check(
        in_kernel,
        2,
        r"
        «load¦ld».u32 r, [d]; => no instruction `load`
        ld.«far¦global».u32 r, [d]; => no modifier `.far`
        and.«u32¦b32» r, r, r; => cannot have the type `.u32`
        st.«const¦local».u32 [d], r; => cannot have the state space `.const`
        mul«¦.lo».s32 r, r, r; => needs one of `.lo`, `.hi`, `.wide`
        mad«.s32.lo¦.lo.s32» r, r, r, r; => cannot have `.lo` with
        add«.sat.u64¦.s32.sat» r, r, r; => cannot have `.sat` with
        fma«¦.rz».f32 f, f, f, f; => needs one of `.rn`
        cvt«.rn¦».f64.f32 g, f; => cannot have `.rn` with
        cvt.«rn¦rni».s32.f32 r, f; => cannot have `.rn` with
        setp.lt.«b32¦u32» p, r, r; => cannot have `.lt` with
        ld.relaxed«¦.gpu».u32 r, [d]; => needs one of `.cta`
        ld.«v4¦v2».b64 {d, d}, [d]; => but needs one of 4
        «elect.sync r|p, 1¦activemask.b32 r»; => needs `.target sm_90` or later, but the module has sm_80
        ld.shared«::cluster¦::cta».u32 r, [r]; => needs, for `.shared::cluster`, `.target sm_90`
        «wgmma.fence.sync.aligned¦fence.gpu»; => the features of sm_90a, which sm_80 lacks
        vote«.all.pred p, p¦.sync.all.pred p, p, -1»; => is gone from PTX 8.8 for sm_80
    ",
    );
}

#[test]
fn operands() {
    check(
        in_kernel,
        2,
        r"
        add.s32 r, r«¦, r»; => takes 3 operands, not 2
        setp.eq«¦.or».u32 p, r, r, !p; => takes 3 operands, not 4
        add.s32 r, r, «f¦u»; => operand 3 a `.f32` register, but needs a `.s32`
        add.f32 f, f, «u¦r»; => a `.u32` register, but needs a `.f32`
        add.s64 d, d, «r¦d»; => a `.b32` register, but needs a `.s64`
        add.f32 f, f, «2¦2.0»; => the integer 2, but needs a `.f32`
        and.b32 r, r, «1.0¦0f3F800000»; => a float, but needs a `.b32`
        mul.wide.u32 «r¦d», r, r; => but needs a `.u64`
        ld.u32 «h¦d», [d]; => a `.b16` register, but needs a `.u32`
        cvt.rn.bf16.f32 «r¦h», f; => but needs a `.bf16`
        add.s32 «1¦r», r, r; => needs a register to write
        «add.u32 _, r, r¦atom.add.u32 _, [d], r»; => `_`, but needs
        add.s64 d, d, «G¦G+4»; => the `.global` variable `G`
        add.s32 r, «-r¦r», r; => a negation
        add.s32 r, r«.h0¦», r; => a part of a register
        add.s32 r, «[d]¦r», r; => an address in brackets
        «add.s32 r|p, r, r¦shfl.sync.up.b32 r|p, r, 1, 0, -1»; => a pair
        setp.eq.u32 p|«r¦_», r, r; => a predicate after `|`
        st.v2.u32 [d], {r«¦, 1»}; => a vector of 1, but needs one of 2
        st.v2.f32 [d], {f, «u¦r»}; => mixes `.f32` and `.u32`
        ld.v2.u32 {_, «_¦r»}, [d]; => no register in it
        mov.b64 d, {«h, h¦h, h, h, h»}; => but needs a `.b32`
        mov.b64 d, {r, r«, r¦»}; => no vector of 2 or 4
        mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {r, r}, {r, r}, {r«, r¦»}, {r, r}; => operand 3 a vector of 2
        lop3.b32 r, r, r, r, «256¦255»; => a constant: 0 to 255
        cp.async.wait_group «r¦1»; => an integer constant
        bar.sync «16¦15»; => the number of a barrier
        bar.sync 0, «48¦64»; => multiple of 32
        bar.arrive 0, «0¦r»; => multiple of 32
        «add.u32 r, 1,¦mov.u32 r,» %tid.x; => cannot read %tid.x
        mov.u32 «%laneid¦r», r; => cannot be written
        mov.u64 d, %clock«¦64»; => a `.u32` register, but needs a `.u64`
        mov.u32 r, «%cluster_ctarank¦%envreg31»; => which needs `.target sm_90`
        @«r¦!p» exit; => a guard must be a predicate
    ",
    );
}

#[test]
fn addresses() {
    check(
        in_kernel,
        2,
        r"
        ld.u32 r, «d¦[d]»; => no address in brackets
        ld.u32 r, [«f¦d+-4»]; => but needs an address
        ld.«global¦shared».u32 r, [r]; => an address of 32 bits
        mov.u32 r, «G¦S»; => an address of 32 bits
        ld.«shared¦local».u32 r, [16]; => a constant address
        ld.«global¦const».u32 r, [C]; => needs an address in `.global`
        ld.u32 r, [«C¦S»]; => one that has a generic address
        cvta.«local¦shared».u64 d, S; => in the state space that it names
        ld.global.u32 r, G[«f¦r+1»]; => an integer as an index
        «st.param.u64 [P], d¦ld.param.u64 d, [P]»; => cannot be written
        .param .b32 a; «@p¦» st.param.b32 [a], r; => allows no guard
        .«param¦local» .b32 a; mov.u64 d, a; => only a call can use
        tex.1d.v4.f32.s32 {f, f, f, f}, [«G¦T», {r}]; => needs a `.texref`
        tex.1d.v4.f32.s32 {f, f, f, f}, [d«¦, r»]; => wrong number of items
    ",
    );
}

#[test]
fn names_and_syntax() {
    check(
        in_kernel,
        2,
        r"
        .reg .b32 a<4>; mov.b32 «a4¦a3», 0; => `a4` is not declared
        «{ .reg .b32 a; }¦.reg .b32 a;» mov.b32 a, 0; => `a` is not declared
        .reg .b32 a<4>; .reg .b32 «a3¦a4»; => `a3` is defined twice
        .reg .b32 a3; .reg .b32 a<«4¦3»>; => `a` is defined twice
        .reg .b32 a<4>; «.reg .b32 a<2>;¦{ .reg .b64 a<2>; mov.b32 a3, 0; mov.b64 a1, 0; }» => `a` is defined twice
        X: «X:¦{ X: }» => `X` is defined twice
        «bra X; { X: }¦{ bra X; } X:» => `X` is no label
        X: «mov.u64 d,¦bra» X; => `X` is a label
        «¦W: .branchtargets X;» brx.idx r, W; X: => an earlier `.branchtargets`
        W: .branchtargets X<1>; brx.idx «d¦0», W; X0: => an index of 32 bits
        ret«¦;» => expected `;`, not `}`
        mov.f32 f, 0f0000000«¦0»; => expected a number
        mov.u32 r, 4 / «0¦2»; => divides by zero
        mov.f32 f, 1.0 + «2¦2.0»; => cannot take these kinds of numbers
        /* «¦*/» => never closed
    ",
    );
}

#[test]
fn calls() {
    check(
        in_kernel,
        2,
        r"
        call «Later¦F»; => not declared as a function yet
        call «K¦F»; => which is a kernel
        call (r), P1, (r«, r¦»); => passes 2 arguments, but the function takes 1
        call «¦(_),» P1, (1); => expects 0 return values
        call (r), P1, («d¦f»); => a `.b64` register for `.param .b32 x`
        .param .«b64¦u32» a; call (r), P1, (a); => `.param .b64 a` for
        .«local¦param» .b32 a; call (r), P1, (a); => no register and not in `.param`
        .param .align 4 .b8 a[«12¦8»]; call A1, (a); => for `.param .align 4 .b8 x[8]`
        .param .align «8¦4» .b8 a[8]; call A1, (a); => for `.param .align 4 .b8 x[8]`
        call (r), P1, («P¦r»); => the variables that its function's body declares
        call (r), P1, («G¦0»); => can pass only registers, constants
        call («1¦r»), P1, (r); => return into a constant
        W: .callprototype _ (); call d«¦, W»; => needs a `.callprototype`
        W: .callprototype _ (); call «F¦d», W; => only a call through a register
        W: .callprototype _ (); call «f¦d», W; => which is no address
        W: .callprototype _ («.param .b32 _¦»); call d, W; => passes 0 arguments
        W: .calltargets F«, P1¦»; call d, W; => passes 0 arguments
        W: .calltargets F; call d, «G¦W»; => needs as its table
    ",
    );
}

#[test]
fn variables() {
    check(
        in_module,
        2,
        r#"
        .global .b32 «G¦H»; => `G` is defined twice
        .extern .global .b32 a; «¦.visible» .global .b32 a; => `a` is defined twice
        .global .«bf16¦b16» a; => only instructions can name
        .global .«pred¦b8» a; => must be a register
        .«shared¦global» .texref a; => must be in `.global`
        .global .«samplerref¦surfref» a; => needs `texmode_independent`
        .global .v4 .«f64¦f32» a; => more than 128 bits
        .global .align «3¦4» .b32 a; => not a power of two
        .«const¦global» .attribute(.managed) .b32 a; => shared with the host
        .common .«const¦global» .b32 a; => is `.common`
        .«local¦shared» .b32 a; => must be declared in a function
        .«reg¦shared» .b32 a; => must be declared in a function
        .«tex¦global» .u32 a; => gone since PTX 1.5
        .const«[1]¦» .u32 a; => names a bank
        «¦.extern» .shared .b32 a[]; => without a size
        .global .b32 a[2][«¦2»]; => its first dimension only
        «.extern¦» .global .b32 a = 1; => is `.extern`
        .«shared¦const» .b32 a = 1; => cannot have an initial value
        .global .b32 a[2] = {1, 2«, 3¦»}; => 3 initial values where it has room for 2
        .global .v2 .b32 a = {1«¦, 2»}; => room for 2
        .global .b32 a[2] = «1¦{1}»; => in braces
        .global .f32 a = 1«¦.0»; => cannot start as `1`
        .global .«u16¦u64» a = G; => cannot start as `G`
        .global .u64 a = «S¦F»; => has an address then
        .global .u64 a = «a¦generic(C)»; => not declared in the module yet
        .global .u8 a = «0xF¦0xFF»(G); => does not pick one byte
        .global .texref a = {«¦width =» 4}; => needs `name = value`
        .entry z() { .reg .b32 a«[2]¦»; } => cannot be an array
        .entry z() { .global .«texref¦b32» a; } => only a module or a kernel's head
        .file 1 "a" .file «1¦2» "b" => the number 1 again
        .section .debug_str { .b8 «256¦255» } => cannot hold `.b8 256`
    "#,
    );
}

#[test]
fn functions() {
    check(
        in_module,
        2,
        r"
        .func z()«{ }¦;» .func z() { } => `z` is defined twice
        .func z(.param .b32 a); .func z(.param .«b64¦b32» b) { } => does not agree
        «¦.visible» .func z(); .visible .func z() { } => does not agree
        .«extern¦weak» .func z() { } => cannot have a body
        .«common¦visible» .func z() { } => cannot be `.common`
        .func z(.reg .b32 a, .reg .b32 «a¦b») { } => `a` is defined twice
        .func z(.«global¦reg» .b32 a) { } => must be in `.param` or `.reg`
        .func z(.«param¦reg» .v2 .b32 a) { } => cannot be a vector
        .func (.reg .b32 a, .«param¦reg» .b32 b) z() { } => must all be registers
        .func «(.reg .b32 a)¦» z() .noreturn { } => has no return value
        .func z(.param .b8 a[]«, .reg .b32 b¦») { } => its last parameter only
        .«func¦entry» z(.param .u64 .ptr a) { } => only a kernel's parameter
        .«func¦entry» z() .maxntid 1 { } => only a kernel can
        .«entry¦func» z() .noreturn { } => says nothing of returning
        .«entry¦func» z(.reg .b32 a) { } => must be in `.param`
        .«entry¦func» z(.param .b8 a[]) { } => needs a size
        .entry z(.param .b8 a[«32765¦32764»]) { } => past the limit
        .entry z() .maxntid «0¦1» { } => cannot be zero
        .entry z() .maxntid 1, 1, 1«, 1¦» { } => one to three numbers
        .entry z() .maxntid 1 .«reqntid¦maxnreg» 32 { } => cannot have both
        .entry z() «.explicitcluster¦» { } => needs `.target sm_90`
        .entry z() .«maxnctapersm¦minnctapersm» 1 { } => gone since PTX 2.1
        .func (.param .b32 a) z(.param .b32 b) { .reg .b32 r; ld.param.b32 r, [«a¦b»]; } => cannot be read
        .func z(«.reg .b32 a¦»); .alias z, F; => signatures differ
        .func z(); .alias z, «K¦F»; => no kernels
        .func z()«{ }¦;» .alias z, F; => but it has a body
        .func z(); .func y()«;¦{ }» .alias z, y; => which has no body
    ",
    );
}

#[test]
fn versions_and_targets() {
    check(
        str::to_owned,
        1,
        r"
        .version «8.9¦8.8» .target sm_80 => a version of PTX
        .version 8.8 .target «sm_81¦compute_80» => an architecture
        .version 8.8 .target sm_80, «fast¦texmode_unified» => an option of `.target`
        .version 8.8 .target sm_80, texmode_unified«, texmode_independent¦» => only one texture mode
        .version «6.5¦7.0» .target sm_80 => needs `.version 7.0`
        .version 1.4 .target «sm_13¦sm_12», map_f64_to_f32 => has doubles
        .version «2.2¦2.3» .target sm_20 .address_size 64 => needs `.version 2.3`
        .version 8.8 .target sm_80 .address_size «16¦32» => 32 or 64 bits
        .version 8.8 .target «sm_90¦sm_89» .address_size 32 => addresses of 32 bits
        .version «6.1¦6.2» .target sm_70 .entry k { .reg .b32 r; activemask.b32 r; } => needs `.version 6.2`
        .version 1.4 .target sm_10 .entry k { .reg .b32 r; ld«¦.global».u32 r, [r]; } => a generic address
        .version «5.0¦6.0» .target sm_50 .entry k { W: .branchtargets X; X: brx.idx 0, W; } => an indexed branch
        .version 8.8 .target «sm_100¦sm_103f» .entry k { tcgen05.fence::after_thread_sync; } => which sm_100 lacks
        .version 2.3 .target sm_20 .reg .b32 a<2>; .«func¦entry» k { mov.b32 a1, 0; } => a register of the module
        .version «8.2¦8.3» .target sm_70 .global .b128 a; => needs `.version 8.3`
        .version «8.0¦8.1» .target sm_70 .entry k(.param .b8 a[5000]) { } => more than 4352 bytes
        .version «1.4¦2.0» .target sm_20 .func f(.param .b32 a) { } => needs `.version 2.0`
    ",
    );
}

#[test]
fn directives_of_ptx_9() {
    check(
        |text| format!(".version 9.4 .target sm_90 .address_size 64 {text}"),
        1,
        r#"
        .entry k() .reqntid 32 «¦.reqnctapercluster 2» .blocksareclusters { } => needs `.reqntid` and
        .«func¦entry» k() .minperctamemory 0 { } => only a kernel can
        .entry k() «¦.minperctamemory 8» { .reg .b32 r; mov.u32 r, %perctamemorysize; } => needs `.minperctamemory`
        .«entry¦func» k() .abi_preserve 16 { } => preserves no registers
        .func f() .abi_preserve 16 .abi_preserve«¦_control» 2 { } => is given twice
        .func f() «¦.abi_preserve 16»; .func f() .abi_preserve 16 { } => does not agree
        .func f() .language «11¦10» { } => at most 10
        .func f() .language "«cobol¦Fortran»" { } => is no language
        .func f() .language 3«;¦{ }» => needs a body
        .«func¦entry» f() .language 3 .language 4 { } => only once
    "#,
    );
}

#[test]
fn versions_and_targets_of_ptx_9() {
    check(
        str::to_owned,
        1,
        r#"
        .version «8.8¦9.0» .target sm_88 => needs `.version 9.0`
        .version «8.8¦9.0» .target sm_110f => needs `.version 9.0`
        .version «9.3¦9.4» .target sm_107 => needs `.version 9.4`
        .version «8.8¦9.0» .target sm_80 .func f() .abi_preserve 16 { } => needs `.version 9.0`
        .version 9.0 .target «sm_75¦sm_80» .func f(.reg .b32 a) { P: .callprototype _ () .abi_preserve 16; call a, P; } => sm_80
        .version «9.1¦9.2» .target sm_75 .func f() .language 3 { } => needs `.version 9.2`
        .version 9.4 .target «sm_75¦sm_80» .entry k() .minperctamemory 8 { } => needs `.target sm_80`
        .version «8.8¦9.0» .target sm_90 .entry k() .reqntid 1 .reqnctapercluster 1 .blocksareclusters { } => 9.0
        .version «9.3¦9.4» .target sm_80 .entry k() { .loc_intermediate 1 1 1 } => needs `.version 9.4`
        .version «9.2¦9.3» .target sm_80 .entry k() { .pragma "mma_throughput"; } => needs `.version 9.3`
        .version «8.6¦8.7» .target sm_80 .entry k() { .pragma "enable_smem_spilling"; } => needs `.version 8.7`
        .version «8.2¦8.3» .target sm_80 .entry k() { .pragma "used_bytes_mask 1"; } => needs `.version 8.3`
    "#,
    );
}

#[test]
fn operands_of_ptx_9() {
    check(
        |text| for_target("9.4", "sm_107a", text),
        2,
        r"
        tcgen05.ld.sync«¦.aligned».32x32b.x1.b32 {r}, [r]; => needs `.aligned` since PTX 9.0
        tcgen05.st.sync.aligned.32x32b.x1.b32 [«d¦r»], {r}; => of 32 bits in tensor memory
        tcgen05.alloc«¦.exclusive».cta_group::1.sync.aligned.b32 [r], 96; => a constant: 32, 64, 128, 256, 512
        tcgen05.mma.cta_group::«2¦1».kind::f16 [r], d, d, r, {r, r, r, r}, p; => but needs one of 8
        tcgen05.mma.cta_group::1.kind::f16.ashift [r], «d¦[r]», d, r, p; => operand 2 no address
        tcgen05.mma.sp.cta_group::1.kind::tf32 [r], d, d, [r], r, p, «16¦15»; => a constant: 0 to 15
        tcgen05.mma.cta_group::1.kind::mxf4.block_scale.block«16¦32» [r], d, d, r, [r], [r], p; => cannot have
        tcgen05.shift.cta_group::1.down [r]; tcgen05.shift.cta_group::«2¦1».down [r]; => also uses `.cta_group::1`
        ld.«shared¦global».b32 r, [d].unified; => cannot have
        ld«.unified¦».b32 r, [d]; => no modifier `.unified`
        mbarrier.arrive.shared::cluster.b64 «d¦_», [r]; => but needs `_`
        cp.async.bulk.prefetch.L2.global [d], «24¦32»; => a multiple of 16
        cp.async.bulk.prefetch.tensor.2d.L2.global.override::global_address [d, «¦d,» {r, r}]; => number of items
        cp.async.bulk.prefetch.tensor.4d.L2.global.im2col [d, {r, r, r, r}], {h«¦, h»}; => but needs one of 2
        createpolicy.range.fabric.L2::evict_last.b64 d, [«¦r,» d], r, r; => number of items
        spcompress.b16.b2.sp::2:4.x2 {r«, s¦»}, {a0, a1}, {r, r, r, r}, r; => needs a single value
        «mbarrier.inval¦cp.async.mbarrier.arrive».b64 [r]; => an address of 32 bits
    ",
    );
}

#[test]
fn operands_of_sparse_and_scaled_products() {
    check(
        |text| for_target("8.8", "sm_90a", text),
        2,
        r"
        wgmma.mma_async.sp.sync.aligned.m64n8k32.f16.f16.f16 {r, s}, d, d, r, «2¦1», p, 1, 1, 0, 0; => 0 to 1
        wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.«bf16¦f16» {r, s}, d, d, p, 1, 1, 0, 0; => cannot have
    ",
    );
    let product = "mma.sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0";
    check(
        |text| for_target("8.8", "sm_120a", text),
        2,
        &format!(
            "{product} {{r, s, a0, a1}}, {{r, r, r, r}}, {{r, r}}, {{r, r, r, r}}, r, {{h, h}}, r, {{«4¦3», h}}; => 0 to 3"
        ),
    );
}
