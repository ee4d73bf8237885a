module {
  module {
    ptx.module <"8.8", sm_90a, debug, address_size 64> {
      ptx.file 1 "a.cu" {size = 2 : i64, timestamp = 1 : i64}
      ptx.pragma ["nounroll"]
      ptx.forward "f"
      ptx.global @table <global u64 "table"[] align 8 managed> = <[@f, @f]> linkage<visible>
      ptx.global @bytes <const b8 "bytes"[2][2]> = <[[1, -1], [mask 255(generic(@table) + 8)]]> {sym_visibility = "private"}
      ptx.global @pair <global f32 "pair" vector 2 unified(1, 2)> = <[f32(1.000000e+00), f64(0x7FF8000000000000)]>
      ptx.global @image <global texref "image"> = <["filter_mode" = "nearest", "width" = 4]>
      ptx.func @g <(reg f32 "x") -> (reg f32 "y")>
      ptx.func @stop <(param b8 "rest"[] align 8) noreturn> linkage<extern>
      ptx.func @h <() -> (param b32 "r")> linkage<extern>
      ptx.func @f <(reg f32 "x") -> (reg f32 "y")> {
      ^bb0(%arg0: f32):
        ptx.ret uni %arg0 : f32
      }
      ptx.alias @g = @f
      ptx.func kernel @k <(param u64 "p" ptr(generic align 4))> linkage<visible> directives<reqntid(32, 2), explicitcluster()> attributes {pragmas = ["nounroll"]} {
      ^bb0(%arg0: !ptx.variable):
        %0 = ptx.variable <const u32 "seven"[1]> = <[7]>
        %1 = ptx.special tid.x : ui32
        %2 = ptx.undef : f32
        ptx.label "start"
        ptx.loc 1 2 3 {function_name = "name", inlined_at = array<i64: 1, 4, 5>}
        %3 = ptx.ld<"param::entry.u64">([%arg0]) {ptx.names = ["%rd1"]} : (!ptx.variable) -> i64
        %4:2 = ptx.setp<eq.u32>(* | *, %1, -1) : (ui32) -> (i1, i1)
        %5 = ptx.ld<const.u32>(%0[%1 + 1]) : (!ptx.variable, ui32) -> i32
        %6 = ptx.ld<v2.f32>({_, *}, [@pair + -4]) if !%4#0 else(%2) : () -> f32
        %7:2 = ptx.add<cc.u32>(%1, %5) : (ui32, i32) -> (i32, !ptx.carry)
        %8 = ptx.addc<u32>(%1, 0) carry(%7#1) : (ui32) -> i32
        %9 = ptx.vmad<s32.s32.s32>(minus(%5 part h0), %8, %8) : (i32, i32, i32) -> i32
        %10 = ptx.selp<f32>(%6, f32(5.000000e-01), !%4#1) : (f32, i1) -> f32
        ptx.atom<inc.u32>(_, [%3], 1) : (i64) -> ()
        %11 = ptx.variable <param b32 "r">
        ptx.call uni @h() into(%11)
        %12 = ptx.call %3 : i64(%10 : f32) if !%4#0 else(%2 : f32) prototype<(reg f32 "_") -> (reg f32 "_")> -> f32
        %13 = ptx.call %3 : i64(%12 : f32) {targets = [@f, @g]} -> f32
        %14 = ptx.call %3 : i64(%13 : f32) {table = @table} -> f32
        ptx.cond_bra uni inline !%4#1, ^bb1, ^bb2(%9 : i32)
      ^bb1:  // pred: ^bb0
        ptx.exit
      ^bb2(%15: i32):  // 2 preds: ^bb0, ^bb2
        ptx.brx uni %15 : i32 [^bb2(%8 : i32), ^bb3]
      ^bb3:  // pred: ^bb2
        ptx.bra implicit ^bb4(%14 : f32)
      ^bb4(%16: f32):  // pred: ^bb3
        ptx.ret implicit
      }
      ptx.section ".debug_info" <label "name", b8 1, 2, b32 "name" - "start", b64 ".debug_loc" + 4>
    }
  }
  module {
    ptx.module <"8.8", sm_90a, address_size 64> {
      ptx.global @TEX <global texref "TEX">
      ptx.global @SURF <global surfref "SURF">
      ptx.func @all <(reg pred "pred", reg b8 "b8", reg b16 "b16", reg b32 "b32", reg b64 "b64", reg u16 "u16", reg u32 "u32", reg u64 "u64", reg s8 "s8", reg s16 "s16", reg s32 "s32", reg s64 "s64", reg f32 "f32")> attributes {sym_visibility = "private"} {
      ^bb0(%arg0: i1, %arg1: i8, %arg2: i16, %arg3: i32, %arg4: i64, %arg5: ui16, %arg6: ui32, %arg7: ui64, %arg8: si8, %arg9: si16, %arg10: si32, %arg11: si64, %arg12: f32):
        %0 = ptx.undef : !ptx.carry
        %1 = ptx.add<u16>(%arg5, %arg5) : (ui16, ui16) -> ui16
        %2 = ptx.sub<u16>(%1, %1) : (ui16, ui16) -> ui16
        %3 = ptx.addc<u32>(%arg6, %arg6) carry(%0) : (ui32, ui32) -> ui32
        %4 = ptx.subc<u32>(%3, %3) carry(%0) : (ui32, ui32) -> ui32
        %5 = ptx.mul<hi.u16>(%2, %2) : (ui16, ui16) -> ui16
        %6 = ptx.mad<hi.s32>(%arg10, %arg10, %arg10) : (si32, si32, si32) -> si32
        %7 = ptx.madc<hi.u64>(%arg7, %arg7, %arg7) carry(%0) : (ui64, ui64, ui64) -> ui64
        %8 = ptx.mul24<hi.u32>(%4, %4) : (ui32, ui32) -> ui32
        %9 = ptx.mad24<hi.s32>(%6, %6, %6) : (si32, si32, si32) -> si32
        %10 = ptx.fma<rz.f32>(%arg12, %arg12, %arg12) : (f32, f32, f32) -> f32
        %11 = ptx.sad<u16>(%5, %5, %5) : (ui16, ui16, ui16) -> ui16
        %12 = ptx.div<s64>(%arg11, %arg11) : (si64, si64) -> si64
        %13 = ptx.rem<s64>(%12, %12) : (si64, si64) -> si64
        %14 = ptx.abs<s32>(%9) : (si32) -> si32
        %15 = ptx.neg<s16>(%arg9) : (si16) -> si16
        %16 = ptx.min<s16x2>(%arg3, %arg3) : (i32, i32) -> i32
        %17 = ptx.max<s64>(%13, %13) : (si64, si64) -> si64
        %18 = ptx.dp4a<u32.u32>(%8, %8, %8) : (ui32, ui32, ui32) -> ui32
        %19 = ptx.dp2a<lo.s32.u32>(%14, %18, %18) : (si32, ui32, ui32) -> ui32
        %20 = ptx.testp<subnormal.f32>(%10) : (f32) -> i1
        %21 = ptx.copysign<f32>(%10, %10) : (f32, f32) -> f32
        %22 = ptx.rcp<rn.f32>(%21) : (f32) -> f32
        %23 = ptx.sqrt<rp.f32>(%22) : (f32) -> f32
        %24 = ptx.rsqrt<approx.f32>(%23) : (f32) -> f32
        %25 = ptx.sin<approx.f32>(%24) : (f32) -> f32
        %26 = ptx.cos<approx.f32>(%25) : (f32) -> f32
        %27 = ptx.lg2<approx.f32>(%26) : (f32) -> f32
        %28 = ptx.ex2<approx.f32>(%27) : (f32) -> f32
        %29 = ptx.tanh<approx.f16x2>(%16) : (i32) -> i32
        %30 = ptx.set<ne.u32.b64>(%arg4, %arg4) : (i64, i64) -> ui32
        %31 = ptx.setp<eq.b16>(%arg2, %arg2) : (i16, i16) -> i1
        %32 = ptx.selp<s64>(%17, %17, %31) : (si64, si64, i1) -> si64
        %33 = ptx.slct<b16.s32>(%arg2, %arg2, %14) : (i16, i16, si32) -> i16
        %34 = ptx.and<b16>(%33, %33) : (i16, i16) -> i16
        %35 = ptx.or<b16>(%34, %34) : (i16, i16) -> i16
        %36 = ptx.xor<b32>(%29, %29) : (i32, i32) -> i32
        %37 = ptx.not<b32>(%36) : (i32) -> i32
        %38 = ptx.cnot<b64>(%arg4) : (i64) -> i64
        %39 = ptx.lop3<b32>(%37, %37, %37, 0) : (i32, i32, i32) -> i32
        %40 = ptx.shf<r.clamp.b32>(%39, %39, %30) : (i32, i32, ui32) -> i32
        %41 = ptx.shl<b16>(%35, %30) : (i16, ui32) -> i16
        %42 = ptx.shr<s16>(%15, %30) : (si16, ui32) -> si16
        %43 = ptx.popc<b64>(%38) : (i64) -> ui32
        %44 = ptx.clz<b64>(%38) : (i64) -> ui32
        %45 = ptx.bfind<s64>(%32) : (si64) -> ui32
        %46 = ptx.fns<b32>(%40, %40, %14) : (i32, i32, si32) -> i32
        %47 = ptx.brev<b32>(%46) : (i32) -> i32
        %48 = ptx.bfe<u32>(%45, %45, %45) : (ui32, ui32, ui32) -> ui32
        %49 = ptx.bfi<b64>(%38, %38, %48, %48) : (i64, i64, ui32, ui32) -> i64
        %50 = ptx.szext<wrap.u32>(%48, %48) : (ui32, ui32) -> ui32
        %51 = ptx.bmsk<wrap.b32>(%47, %47) : (i32, i32) -> i32
        %52 = ptx.prmt<b32>(%51, %51, %51) : (i32, i32, i32) -> i32
        %53 = ptx.vadd<u32.s32.s32>(%50, %50, %50) : (ui32, ui32, ui32) -> ui32
        %54 = ptx.vsub<u32.s32.s32>(%53, %53, %53) : (ui32, ui32, ui32) -> ui32
        %55 = ptx.vabsdiff<u32.s32.u32>(%54, %54, %54) : (ui32, ui32, ui32) -> ui32
        %56 = ptx.vmin<u32.u32.s32>(%55, %55, %55) : (ui32, ui32, ui32) -> ui32
        %57 = ptx.vmax<u32.u32.u32>(%56, %56) : (ui32, ui32) -> ui32
        %58 = ptx.vshl<u32.u32.u32.clamp>(%57, %57) : (ui32, ui32) -> ui32
        %59 = ptx.vshr<s32.u32.u32.wrap>(%58, %58, %58) : (ui32, ui32, ui32) -> ui32
        %60 = ptx.vmad<s32.u32.s32>(%59, %59, %59) : (ui32, ui32, ui32) -> ui32
        %61 = ptx.vset<s32.u32.le>(%60, %60, %60) : (ui32, ui32, ui32) -> ui32
        %62 = ptx.vadd2<s32.u32.s32>(%61, %61, %61) : (ui32, ui32, ui32) -> ui32
        %63 = ptx.vsub2<u32.u32.u32>(%62, %62, %62) : (ui32, ui32, ui32) -> ui32
        %64 = ptx.vabsdiff2<s32.s32.u32>(%63, %63, %63) : (ui32, ui32, ui32) -> ui32
        %65 = ptx.vmin2<u32.u32.s32>(%64, %64, %64) : (ui32, ui32, ui32) -> ui32
        %66 = ptx.vmax2<u32.u32.u32>(%65, %65, %65) : (ui32, ui32, ui32) -> ui32
        %67 = ptx.vavrg2<s32.s32.u32>(%66, %66, %66) : (ui32, ui32, ui32) -> ui32
        %68 = ptx.vset2<s32.u32.ne>(%67, %67, %67) : (ui32, ui32, ui32) -> ui32
        %69 = ptx.vadd4<u32.u32.s32>(%68, %68, %68) : (ui32, ui32, ui32) -> ui32
        %70 = ptx.vsub4<s32.s32.s32>(%69, %69, %69) : (ui32, ui32, ui32) -> ui32
        %71 = ptx.vabsdiff4<u32.u32.s32>(%70, %70, %70) : (ui32, ui32, ui32) -> ui32
        %72 = ptx.vmin4<u32.u32.u32>(%71, %71, %71) : (ui32, ui32, ui32) -> ui32
        %73 = ptx.vmax4<s32.u32.u32>(%72, %72, %72) : (ui32, ui32, ui32) -> ui32
        %74 = ptx.vavrg4<s32.s32.s32>(%73, %73, %73) : (ui32, ui32, ui32) -> ui32
        %75 = ptx.vset4<u32.s32.gt>(%74, %74, %74) : (ui32, ui32, ui32) -> ui32
        %76 = ptx.mov<s16>(%42) : (si16) -> si16
        %77 = ptx.cvt<s8.s8>(%arg8) : (si8) -> si8
        %78 = ptx.cvta<local.u64>(%7) : (ui64) -> ui64
        %79 = ptx.isspacep<"shared::cluster">(%78) : (ui64) -> i1
        %80 = ptx.mapa<u32>(%75, %75) : (ui32, ui32) -> ui32
        %81 = ptx.getctarank<u64>(%78) : (ui64) -> ui32
        %82 = ptx.istypep<surfref>(%78) : (ui64) -> i1
        %83 = ptx.createpolicy<"fractional.L2::evict_unchanged.b64">(%28) : (f32) -> i64
        %84 = ptx.alloca<u64>(%78, 4) : (ui64) -> ui64
        %85 = ptx.stacksave<u32>() : () -> ui32
        ptx.stackrestore<u64>(%84) : (ui64) -> ()
        %86 = ptx.ld<"param::entry.b64">([%84]) : (ui64) -> i64
        %87 = ptx.ldu<f32>([%84]) : (ui64) -> f32
        ptx.st<"shared::cta.s64">([%84], %32) : (ui64, si64) -> ()
        ptx.prefetch<L1>([%84]) : (ui64) -> ()
        ptx.prefetchu<L1>([%84]) : (ui64) -> ()
        ptx.applypriority<"L2::evict_normal">([%84], 128) : (ui64) -> ()
        ptx.discard<L2>([%84], 128) : (ui64) -> ()
        %88 = ptx.atom<or.b64>([%84], %86) : (ui64, i64) -> i64
        ptx.red<or.b64>([%84], %88) : (ui64, i64) -> ()
        %89 = ptx.multimem<ld_reduce.xor.b64>([%84]) : (ui64) -> i64
        ptx.cp<async.ca.shared.global>([%84], [%84], 4, %85) : (ui64, ui64, ui32) -> ()
        ptx.tensormap<replace.tile.global_address.b1024.b64>([%84], %89) : (ui64, i64) -> ()
        %90:5 = ptx.tex<"1d.v4.f32.f32">({*, *, *, *} | *, [@TEX, {%87, %87}]) : (f32, f32) -> (f32, f32, f32, f32, i1)
        %91:4 = ptx.tld4<r.2d.v4.f32.f32>({*, *, *, *}, [@TEX, {%90#3, %90#3}]) : (f32, f32) -> (f32, f32, f32, f32)
        %92 = ptx.txq<width.b32>([@TEX]) : () -> i32
        %93 = ptx.suld<b.1d.b8.zero>([@SURF, {%14, %14}]) : (si32, si32) -> i8
        ptx.sust<b.1d.b16.zero>([@SURF, {%14, %14, %14, %14}], %41) : (si32, si32, si32, si32, i16) -> ()
        ptx.sured<b.add.1d.u64.trap>([@SURF, {%14, %14}], %84) : (si32, si32, ui64) -> ()
        %94 = ptx.suq<depth.b32>([@SURF]) : () -> i32
        ptx.bar<sync>(1)
        ptx.barrier<sync>(1)
        ptx.membar<sys>()
        ptx.fence<sys>()
        ptx.mbarrier<init.b64>([%84], %85) : (ui64, ui32) -> ()
        %95 = ptx.shfl<sync.bfly.b32>(%94, %94, %94, %85) : (i32, i32, i32, ui32) -> i32
        %96 = ptx.vote<sync.uni.pred>(%82, %85) : (i1, ui32) -> i1
        %97 = ptx.match<any.sync.b32>(%95, %85) : (i32, ui32) -> i32
        %98 = ptx.activemask<b32>() : () -> i32
        %99 = ptx.redux<sync.max.s32>(%14, %85) : (si32, ui32) -> si32
        %100:2 = ptx.elect<sync>(* | *, %85) : (ui32) -> (i32, i1)
        ptx.griddepcontrol<launch_dependents>()
        ptx.setmaxnreg<inc.sync.aligned.u32>(24)
        ptx.nanosleep<u32>(%85) : (ui32) -> ()
        ptx.pmevent(0)
        ptx.brkpt()
        ptx.trap()
        %101:8 = ptx.wmma<load.b.sync.aligned.col.m32n8k16.f16>({*, *, *, *, *, *, *, *}, [%84], %85) : (ui64, ui32) -> (i32, i32, i32, i32, i32, i32, i32, i32)
        %102:4 = ptx.mma<sync.aligned.m8n8k4.row.row.f16.f16.f16.f16>({*, *, *, *}, {%100#0, %100#0}, {%100#0, %100#0}, {%100#0, %100#0, %100#0, %100#0}) : (i32, i32, i32, i32, i32, i32, i32, i32) -> (i32, i32, i32, i32)
        %103 = ptx.ldmatrix<sync.aligned.m8n8.x1.b16>({*}, [%84]) : (ui64) -> i32
        ptx.stmatrix<sync.aligned.m8n8.x1.b16>([%84], {%103}) : (ui64, i32) -> ()
        %104 = ptx.movmatrix<sync.aligned.m8n8.trans.b16>(%103) : (i32) -> i32
        ptx.wgmma<fence.sync.aligned>()
        ptx.ret implicit
      }
    }
    ptx.module <"8.8", sm_100a, address_size 64> {
      ptx.func @all <(reg b32 "b32", reg u64 "u64")> attributes {sym_visibility = "private"} {
      ^bb0(%arg0: i32, %arg1: ui64):
        ptx.clusterlaunchcontrol<"try_cancel.async.mbarrier::complete_tx::bytes.b128">([%arg1], [%arg1]) : (ui64, ui64) -> ()
        ptx.tcgen05<"alloc.cta_group::1.sync.aligned.b32">([%arg1], %arg0) : (ui64, i32) -> ()
        ptx.ret implicit
      }
    }
  }
}

// -----
"builtin.module"() ({
  "builtin.module"() ({
    "ptx.module"() <{target = #ptx.target<"8.8", sm_90a, debug, address_size 64>}> ({
      "ptx.file"() <{number = 1 : i64, path = "a.cu", size = 2 : i64, timestamp = 1 : i64}> : () -> ()
      "ptx.pragma"() <{strings = ["nounroll"]}> : () -> ()
      "ptx.forward"() <{function = "f"}> : () -> ()
      "ptx.global"() <{declaration = #ptx.declaration<global u64 "table"[] align 8 managed>, initializer = #ptx.initializer<[@f, @f]>, linkage = #ptx.linkage<visible>, sym_name = "table"}> : () -> ()
      "ptx.global"() <{declaration = #ptx.declaration<const b8 "bytes"[2][2]>, initializer = #ptx.initializer<[[1, -1], [mask 255(generic(@table) + 8)]]>, sym_name = "bytes", sym_visibility = "private"}> : () -> ()
      "ptx.global"() <{declaration = #ptx.declaration<global f32 "pair" vector 2 unified(1, 2)>, initializer = #ptx.initializer<[f32(1.000000e+00), f64(0x7FF8000000000000)]>, sym_name = "pair"}> : () -> ()
      "ptx.global"() <{declaration = #ptx.declaration<global texref "image">, initializer = #ptx.initializer<["filter_mode" = "nearest", "width" = 4]>, sym_name = "image"}> : () -> ()
      "ptx.func"() <{signature = #ptx.signature<(reg f32 "x") -> (reg f32 "y")>, sym_name = "g"}> ({
      }) : () -> ()
      "ptx.func"() <{linkage = #ptx.linkage<extern>, signature = #ptx.signature<(param b8 "rest"[] align 8) noreturn>, sym_name = "stop"}> ({
      }) : () -> ()
      "ptx.func"() <{linkage = #ptx.linkage<extern>, signature = #ptx.signature<() -> (param b32 "r")>, sym_name = "h"}> ({
      }) : () -> ()
      "ptx.func"() <{signature = #ptx.signature<(reg f32 "x") -> (reg f32 "y")>, sym_name = "f"}> ({
      ^bb0(%arg16: f32):
        "ptx.ret"(%arg16) <{uni}> : (f32) -> ()
      }) : () -> ()
      "ptx.alias"() <{alias = @g, original = @f}> : () -> ()
      "ptx.func"() <{directives = #ptx.directives<reqntid(32, 2), explicitcluster()>, kernel, linkage = #ptx.linkage<visible>, pragmas = ["nounroll"], signature = #ptx.signature<(param u64 "p" ptr(generic align 4))>, sym_name = "k"}> ({
      ^bb0(%arg15: !ptx.variable):
        %105 = "ptx.variable"() <{declaration = #ptx.declaration<const u32 "seven"[1]>, initializer = #ptx.initializer<[7]>}> : () -> !ptx.variable
        %106 = "ptx.special"() <{register = "tid.x"}> : () -> ui32
        %107 = "ptx.undef"() : () -> f32
        "ptx.label"() <{text = "start"}> : () -> ()
        "ptx.loc"() <{column = 3 : i64, file = 1 : i64, function_name = "name", inlined_at = array<i64: 1, 4, 5>, line = 2 : i64}> : () -> ()
        %108 = "ptx.ld"(%arg15) <{arguments = #ptx.arguments<*, [?]>, modifiers = #ptx.modifiers<"param::entry.u64">}> {ptx.names = ["%rd1"]} : (!ptx.variable) -> i64
        %109:2 = "ptx.setp"(%106) <{arguments = #ptx.arguments<* | *, ?, -1>, modifiers = #ptx.modifiers<eq.u32>}> : (ui32) -> (i1, i1)
        %110 = "ptx.ld"(%105, %106) <{arguments = #ptx.arguments<*, ?[? + 1]>, modifiers = #ptx.modifiers<const.u32>}> : (!ptx.variable, ui32) -> i32
        %111 = "ptx.ld"(%109#0, %107) <{arguments = #ptx.arguments<{_, *}, [@pair + -4]>, guard = false, modifiers = #ptx.modifiers<v2.f32>}> : (i1, f32) -> f32
        %112:2 = "ptx.add"(%106, %110) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<cc.u32>}> : (ui32, i32) -> (i32, !ptx.carry)
        %113 = "ptx.addc"(%106, %112#1) <{arguments = #ptx.arguments<*, ?, 0>, modifiers = #ptx.modifiers<u32>}> : (ui32, !ptx.carry) -> i32
        %114 = "ptx.vmad"(%110, %113, %113) <{arguments = #ptx.arguments<*, minus(? part h0), ?, ?>, modifiers = #ptx.modifiers<s32.s32.s32>}> : (i32, i32, i32) -> i32
        %115 = "ptx.selp"(%111, %109#1) <{arguments = #ptx.arguments<*, ?, f32(5.000000e-01), !?>, modifiers = #ptx.modifiers<f32>}> : (f32, i1) -> f32
        "ptx.atom"(%108) <{arguments = #ptx.arguments<_, [?], 1>, modifiers = #ptx.modifiers<inc.u32>}> : (i64) -> ()
        %116 = "ptx.variable"() <{declaration = #ptx.declaration<param b32 "r">}> : () -> !ptx.variable
        "ptx.call"(%116) <{callee = @h, operandSegmentSizes = array<i32: 0, 0, 1, 0, 0>, uni}> : (!ptx.variable) -> ()
        %117 = "ptx.call"(%108, %115, %109#0, %107) <{negated, operandSegmentSizes = array<i32: 1, 1, 0, 1, 1>, prototype = #ptx.signature<(reg f32 "_") -> (reg f32 "_")>}> : (i64, f32, i1, f32) -> f32
        %118 = "ptx.call"(%108, %117) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0>, targets = [@f, @g]}> : (i64, f32) -> f32
        %119 = "ptx.call"(%108, %118) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0>, table = @table}> : (i64, f32) -> f32
        "ptx.cond_bra"(%109#1, %114)[^bb1, ^bb2] <{inline, negated, operandSegmentSizes = array<i32: 1, 0, 1>, uni}> : (i1, i32) -> ()
      ^bb1:  // pred: ^bb0
        "ptx.exit"() : () -> ()
      ^bb2(%120: i32):  // 2 preds: ^bb0, ^bb2
        "ptx.brx"(%120, %113)[^bb2, ^bb3] <{argument_segments = array<i32: 1, 0>, uni}> : (i32, i32) -> ()
      ^bb3:  // pred: ^bb2
        "ptx.bra"(%119)[^bb4] <{implicit}> : (f32) -> ()
      ^bb4(%121: f32):  // pred: ^bb3
        "ptx.ret"() <{implicit}> : () -> ()
      }) : () -> ()
      "ptx.section"() <{data = #ptx.data<label "name", b8 1, 2, b32 "name" - "start", b64 ".debug_loc" + 4>, title = ".debug_info"}> : () -> ()
    }) : () -> ()
  }) : () -> ()
  "builtin.module"() ({
    "ptx.module"() <{target = #ptx.target<"8.8", sm_90a, address_size 64>}> ({
      "ptx.global"() <{declaration = #ptx.declaration<global texref "TEX">, sym_name = "TEX"}> : () -> ()
      "ptx.global"() <{declaration = #ptx.declaration<global surfref "SURF">, sym_name = "SURF"}> : () -> ()
      "ptx.func"() <{signature = #ptx.signature<(reg pred "pred", reg b8 "b8", reg b16 "b16", reg b32 "b32", reg b64 "b64", reg u16 "u16", reg u32 "u32", reg u64 "u64", reg s8 "s8", reg s16 "s16", reg s32 "s32", reg s64 "s64", reg f32 "f32")>, sym_name = "all", sym_visibility = "private"}> ({
      ^bb0(%arg2: i1, %arg3: i8, %arg4: i16, %arg5: i32, %arg6: i64, %arg7: ui16, %arg8: ui32, %arg9: ui64, %arg10: si8, %arg11: si16, %arg12: si32, %arg13: si64, %arg14: f32):
        %0 = "ptx.undef"() : () -> !ptx.carry
        %1 = "ptx.add"(%arg7, %arg7) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<u16>}> : (ui16, ui16) -> ui16
        %2 = "ptx.sub"(%1, %1) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<u16>}> : (ui16, ui16) -> ui16
        %3 = "ptx.addc"(%arg8, %arg8, %0) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<u32>}> : (ui32, ui32, !ptx.carry) -> ui32
        %4 = "ptx.subc"(%3, %3, %0) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<u32>}> : (ui32, ui32, !ptx.carry) -> ui32
        %5 = "ptx.mul"(%2, %2) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<hi.u16>}> : (ui16, ui16) -> ui16
        %6 = "ptx.mad"(%arg12, %arg12, %arg12) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<hi.s32>}> : (si32, si32, si32) -> si32
        %7 = "ptx.madc"(%arg9, %arg9, %arg9, %0) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<hi.u64>}> : (ui64, ui64, ui64, !ptx.carry) -> ui64
        %8 = "ptx.mul24"(%4, %4) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<hi.u32>}> : (ui32, ui32) -> ui32
        %9 = "ptx.mad24"(%6, %6, %6) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<hi.s32>}> : (si32, si32, si32) -> si32
        %10 = "ptx.fma"(%arg14, %arg14, %arg14) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<rz.f32>}> : (f32, f32, f32) -> f32
        %11 = "ptx.sad"(%5, %5, %5) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u16>}> : (ui16, ui16, ui16) -> ui16
        %12 = "ptx.div"(%arg13, %arg13) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<s64>}> : (si64, si64) -> si64
        %13 = "ptx.rem"(%12, %12) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<s64>}> : (si64, si64) -> si64
        %14 = "ptx.abs"(%9) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<s32>}> : (si32) -> si32
        %15 = "ptx.neg"(%arg11) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<s16>}> : (si16) -> si16
        %16 = "ptx.min"(%arg5, %arg5) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<s16x2>}> : (i32, i32) -> i32
        %17 = "ptx.max"(%13, %13) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<s64>}> : (si64, si64) -> si64
        %18 = "ptx.dp4a"(%8, %8, %8) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32.u32>}> : (ui32, ui32, ui32) -> ui32
        %19 = "ptx.dp2a"(%14, %18, %18) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<lo.s32.u32>}> : (si32, ui32, ui32) -> ui32
        %20 = "ptx.testp"(%10) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<subnormal.f32>}> : (f32) -> i1
        %21 = "ptx.copysign"(%10, %10) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<f32>}> : (f32, f32) -> f32
        %22 = "ptx.rcp"(%21) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<rn.f32>}> : (f32) -> f32
        %23 = "ptx.sqrt"(%22) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<rp.f32>}> : (f32) -> f32
        %24 = "ptx.rsqrt"(%23) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<approx.f32>}> : (f32) -> f32
        %25 = "ptx.sin"(%24) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<approx.f32>}> : (f32) -> f32
        %26 = "ptx.cos"(%25) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<approx.f32>}> : (f32) -> f32
        %27 = "ptx.lg2"(%26) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<approx.f32>}> : (f32) -> f32
        %28 = "ptx.ex2"(%27) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<approx.f32>}> : (f32) -> f32
        %29 = "ptx.tanh"(%16) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<approx.f16x2>}> : (i32) -> i32
        %30 = "ptx.set"(%arg6, %arg6) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<ne.u32.b64>}> : (i64, i64) -> ui32
        %31 = "ptx.setp"(%arg4, %arg4) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<eq.b16>}> : (i16, i16) -> i1
        %32 = "ptx.selp"(%17, %17, %31) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<s64>}> : (si64, si64, i1) -> si64
        %33 = "ptx.slct"(%arg4, %arg4, %14) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<b16.s32>}> : (i16, i16, si32) -> i16
        %34 = "ptx.and"(%33, %33) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<b16>}> : (i16, i16) -> i16
        %35 = "ptx.or"(%34, %34) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<b16>}> : (i16, i16) -> i16
        %36 = "ptx.xor"(%29, %29) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<b32>}> : (i32, i32) -> i32
        %37 = "ptx.not"(%36) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<b32>}> : (i32) -> i32
        %38 = "ptx.cnot"(%arg6) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<b64>}> : (i64) -> i64
        %39 = "ptx.lop3"(%37, %37, %37) <{arguments = #ptx.arguments<*, ?, ?, ?, 0>, modifiers = #ptx.modifiers<b32>}> : (i32, i32, i32) -> i32
        %40 = "ptx.shf"(%39, %39, %30) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<r.clamp.b32>}> : (i32, i32, ui32) -> i32
        %41 = "ptx.shl"(%35, %30) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<b16>}> : (i16, ui32) -> i16
        %42 = "ptx.shr"(%15, %30) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<s16>}> : (si16, ui32) -> si16
        %43 = "ptx.popc"(%38) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<b64>}> : (i64) -> ui32
        %44 = "ptx.clz"(%38) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<b64>}> : (i64) -> ui32
        %45 = "ptx.bfind"(%32) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<s64>}> : (si64) -> ui32
        %46 = "ptx.fns"(%40, %40, %14) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<b32>}> : (i32, i32, si32) -> i32
        %47 = "ptx.brev"(%46) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<b32>}> : (i32) -> i32
        %48 = "ptx.bfe"(%45, %45, %45) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32>}> : (ui32, ui32, ui32) -> ui32
        %49 = "ptx.bfi"(%38, %38, %48, %48) <{arguments = #ptx.arguments<*, ?, ?, ?, ?>, modifiers = #ptx.modifiers<b64>}> : (i64, i64, ui32, ui32) -> i64
        %50 = "ptx.szext"(%48, %48) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<wrap.u32>}> : (ui32, ui32) -> ui32
        %51 = "ptx.bmsk"(%47, %47) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<wrap.b32>}> : (i32, i32) -> i32
        %52 = "ptx.prmt"(%51, %51, %51) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<b32>}> : (i32, i32, i32) -> i32
        %53 = "ptx.vadd"(%50, %50, %50) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32.s32.s32>}> : (ui32, ui32, ui32) -> ui32
        %54 = "ptx.vsub"(%53, %53, %53) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32.s32.s32>}> : (ui32, ui32, ui32) -> ui32
        %55 = "ptx.vabsdiff"(%54, %54, %54) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32.s32.u32>}> : (ui32, ui32, ui32) -> ui32
        %56 = "ptx.vmin"(%55, %55, %55) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32.u32.s32>}> : (ui32, ui32, ui32) -> ui32
        %57 = "ptx.vmax"(%56, %56) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<u32.u32.u32>}> : (ui32, ui32) -> ui32
        %58 = "ptx.vshl"(%57, %57) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<u32.u32.u32.clamp>}> : (ui32, ui32) -> ui32
        %59 = "ptx.vshr"(%58, %58, %58) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<s32.u32.u32.wrap>}> : (ui32, ui32, ui32) -> ui32
        %60 = "ptx.vmad"(%59, %59, %59) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<s32.u32.s32>}> : (ui32, ui32, ui32) -> ui32
        %61 = "ptx.vset"(%60, %60, %60) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<s32.u32.le>}> : (ui32, ui32, ui32) -> ui32
        %62 = "ptx.vadd2"(%61, %61, %61) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<s32.u32.s32>}> : (ui32, ui32, ui32) -> ui32
        %63 = "ptx.vsub2"(%62, %62, %62) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32.u32.u32>}> : (ui32, ui32, ui32) -> ui32
        %64 = "ptx.vabsdiff2"(%63, %63, %63) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<s32.s32.u32>}> : (ui32, ui32, ui32) -> ui32
        %65 = "ptx.vmin2"(%64, %64, %64) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32.u32.s32>}> : (ui32, ui32, ui32) -> ui32
        %66 = "ptx.vmax2"(%65, %65, %65) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32.u32.u32>}> : (ui32, ui32, ui32) -> ui32
        %67 = "ptx.vavrg2"(%66, %66, %66) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<s32.s32.u32>}> : (ui32, ui32, ui32) -> ui32
        %68 = "ptx.vset2"(%67, %67, %67) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<s32.u32.ne>}> : (ui32, ui32, ui32) -> ui32
        %69 = "ptx.vadd4"(%68, %68, %68) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32.u32.s32>}> : (ui32, ui32, ui32) -> ui32
        %70 = "ptx.vsub4"(%69, %69, %69) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<s32.s32.s32>}> : (ui32, ui32, ui32) -> ui32
        %71 = "ptx.vabsdiff4"(%70, %70, %70) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32.u32.s32>}> : (ui32, ui32, ui32) -> ui32
        %72 = "ptx.vmin4"(%71, %71, %71) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32.u32.u32>}> : (ui32, ui32, ui32) -> ui32
        %73 = "ptx.vmax4"(%72, %72, %72) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<s32.u32.u32>}> : (ui32, ui32, ui32) -> ui32
        %74 = "ptx.vavrg4"(%73, %73, %73) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<s32.s32.s32>}> : (ui32, ui32, ui32) -> ui32
        %75 = "ptx.vset4"(%74, %74, %74) <{arguments = #ptx.arguments<*, ?, ?, ?>, modifiers = #ptx.modifiers<u32.s32.gt>}> : (ui32, ui32, ui32) -> ui32
        %76 = "ptx.mov"(%42) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<s16>}> : (si16) -> si16
        %77 = "ptx.cvt"(%arg10) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<s8.s8>}> : (si8) -> si8
        %78 = "ptx.cvta"(%7) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<local.u64>}> : (ui64) -> ui64
        %79 = "ptx.isspacep"(%78) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<"shared::cluster">}> : (ui64) -> i1
        %80 = "ptx.mapa"(%75, %75) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<u32>}> : (ui32, ui32) -> ui32
        %81 = "ptx.getctarank"(%78) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<u64>}> : (ui64) -> ui32
        %82 = "ptx.istypep"(%78) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<surfref>}> : (ui64) -> i1
        %83 = "ptx.createpolicy"(%28) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<"fractional.L2::evict_unchanged.b64">}> : (f32) -> i64
        %84 = "ptx.alloca"(%78) <{arguments = #ptx.arguments<*, ?, 4>, modifiers = #ptx.modifiers<u64>}> : (ui64) -> ui64
        %85 = "ptx.stacksave"() <{arguments = #ptx.arguments<*>, modifiers = #ptx.modifiers<u32>}> : () -> ui32
        "ptx.stackrestore"(%84) <{arguments = #ptx.arguments<?>, modifiers = #ptx.modifiers<u64>}> : (ui64) -> ()
        %86 = "ptx.ld"(%84) <{arguments = #ptx.arguments<*, [?]>, modifiers = #ptx.modifiers<"param::entry.b64">}> : (ui64) -> i64
        %87 = "ptx.ldu"(%84) <{arguments = #ptx.arguments<*, [?]>, modifiers = #ptx.modifiers<f32>}> : (ui64) -> f32
        "ptx.st"(%84, %32) <{arguments = #ptx.arguments<[?], ?>, modifiers = #ptx.modifiers<"shared::cta.s64">}> : (ui64, si64) -> ()
        "ptx.prefetch"(%84) <{arguments = #ptx.arguments<[?]>, modifiers = #ptx.modifiers<L1>}> : (ui64) -> ()
        "ptx.prefetchu"(%84) <{arguments = #ptx.arguments<[?]>, modifiers = #ptx.modifiers<L1>}> : (ui64) -> ()
        "ptx.applypriority"(%84) <{arguments = #ptx.arguments<[?], 128>, modifiers = #ptx.modifiers<"L2::evict_normal">}> : (ui64) -> ()
        "ptx.discard"(%84) <{arguments = #ptx.arguments<[?], 128>, modifiers = #ptx.modifiers<L2>}> : (ui64) -> ()
        %88 = "ptx.atom"(%84, %86) <{arguments = #ptx.arguments<*, [?], ?>, modifiers = #ptx.modifiers<or.b64>}> : (ui64, i64) -> i64
        "ptx.red"(%84, %88) <{arguments = #ptx.arguments<[?], ?>, modifiers = #ptx.modifiers<or.b64>}> : (ui64, i64) -> ()
        %89 = "ptx.multimem"(%84) <{arguments = #ptx.arguments<*, [?]>, modifiers = #ptx.modifiers<ld_reduce.xor.b64>}> : (ui64) -> i64
        "ptx.cp"(%84, %84, %85) <{arguments = #ptx.arguments<[?], [?], 4, ?>, modifiers = #ptx.modifiers<async.ca.shared.global>}> : (ui64, ui64, ui32) -> ()
        "ptx.tensormap"(%84, %89) <{arguments = #ptx.arguments<[?], ?>, modifiers = #ptx.modifiers<replace.tile.global_address.b1024.b64>}> : (ui64, i64) -> ()
        %90:5 = "ptx.tex"(%87, %87) <{arguments = #ptx.arguments<{*, *, *, *} | *, [@TEX, {?, ?}]>, modifiers = #ptx.modifiers<"1d.v4.f32.f32">}> : (f32, f32) -> (f32, f32, f32, f32, i1)
        %91:4 = "ptx.tld4"(%90#3, %90#3) <{arguments = #ptx.arguments<{*, *, *, *}, [@TEX, {?, ?}]>, modifiers = #ptx.modifiers<r.2d.v4.f32.f32>}> : (f32, f32) -> (f32, f32, f32, f32)
        %92 = "ptx.txq"() <{arguments = #ptx.arguments<*, [@TEX]>, modifiers = #ptx.modifiers<width.b32>}> : () -> i32
        %93 = "ptx.suld"(%14, %14) <{arguments = #ptx.arguments<*, [@SURF, {?, ?}]>, modifiers = #ptx.modifiers<b.1d.b8.zero>}> : (si32, si32) -> i8
        "ptx.sust"(%14, %14, %14, %14, %41) <{arguments = #ptx.arguments<[@SURF, {?, ?, ?, ?}], ?>, modifiers = #ptx.modifiers<b.1d.b16.zero>}> : (si32, si32, si32, si32, i16) -> ()
        "ptx.sured"(%14, %14, %84) <{arguments = #ptx.arguments<[@SURF, {?, ?}], ?>, modifiers = #ptx.modifiers<b.add.1d.u64.trap>}> : (si32, si32, ui64) -> ()
        %94 = "ptx.suq"() <{arguments = #ptx.arguments<*, [@SURF]>, modifiers = #ptx.modifiers<depth.b32>}> : () -> i32
        "ptx.bar"() <{arguments = #ptx.arguments<1>, modifiers = #ptx.modifiers<sync>}> : () -> ()
        "ptx.barrier"() <{arguments = #ptx.arguments<1>, modifiers = #ptx.modifiers<sync>}> : () -> ()
        "ptx.membar"() <{arguments = #ptx.arguments<>, modifiers = #ptx.modifiers<sys>}> : () -> ()
        "ptx.fence"() <{arguments = #ptx.arguments<>, modifiers = #ptx.modifiers<sys>}> : () -> ()
        "ptx.mbarrier"(%84, %85) <{arguments = #ptx.arguments<[?], ?>, modifiers = #ptx.modifiers<init.b64>}> : (ui64, ui32) -> ()
        %95 = "ptx.shfl"(%94, %94, %94, %85) <{arguments = #ptx.arguments<*, ?, ?, ?, ?>, modifiers = #ptx.modifiers<sync.bfly.b32>}> : (i32, i32, i32, ui32) -> i32
        %96 = "ptx.vote"(%82, %85) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<sync.uni.pred>}> : (i1, ui32) -> i1
        %97 = "ptx.match"(%95, %85) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<any.sync.b32>}> : (i32, ui32) -> i32
        %98 = "ptx.activemask"() <{arguments = #ptx.arguments<*>, modifiers = #ptx.modifiers<b32>}> : () -> i32
        %99 = "ptx.redux"(%14, %85) <{arguments = #ptx.arguments<*, ?, ?>, modifiers = #ptx.modifiers<sync.max.s32>}> : (si32, ui32) -> si32
        %100:2 = "ptx.elect"(%85) <{arguments = #ptx.arguments<* | *, ?>, modifiers = #ptx.modifiers<sync>}> : (ui32) -> (i32, i1)
        "ptx.griddepcontrol"() <{arguments = #ptx.arguments<>, modifiers = #ptx.modifiers<launch_dependents>}> : () -> ()
        "ptx.setmaxnreg"() <{arguments = #ptx.arguments<24>, modifiers = #ptx.modifiers<inc.sync.aligned.u32>}> : () -> ()
        "ptx.nanosleep"(%85) <{arguments = #ptx.arguments<?>, modifiers = #ptx.modifiers<u32>}> : (ui32) -> ()
        "ptx.pmevent"() <{arguments = #ptx.arguments<0>, modifiers = #ptx.modifiers<>}> : () -> ()
        "ptx.brkpt"() <{arguments = #ptx.arguments<>, modifiers = #ptx.modifiers<>}> : () -> ()
        "ptx.trap"() <{arguments = #ptx.arguments<>, modifiers = #ptx.modifiers<>}> : () -> ()
        %101:8 = "ptx.wmma"(%84, %85) <{arguments = #ptx.arguments<{*, *, *, *, *, *, *, *}, [?], ?>, modifiers = #ptx.modifiers<load.b.sync.aligned.col.m32n8k16.f16>}> : (ui64, ui32) -> (i32, i32, i32, i32, i32, i32, i32, i32)
        %102:4 = "ptx.mma"(%100#0, %100#0, %100#0, %100#0, %100#0, %100#0, %100#0, %100#0) <{arguments = #ptx.arguments<{*, *, *, *}, {?, ?}, {?, ?}, {?, ?, ?, ?}>, modifiers = #ptx.modifiers<sync.aligned.m8n8k4.row.row.f16.f16.f16.f16>}> : (i32, i32, i32, i32, i32, i32, i32, i32) -> (i32, i32, i32, i32)
        %103 = "ptx.ldmatrix"(%84) <{arguments = #ptx.arguments<{*}, [?]>, modifiers = #ptx.modifiers<sync.aligned.m8n8.x1.b16>}> : (ui64) -> i32
        "ptx.stmatrix"(%84, %103) <{arguments = #ptx.arguments<[?], {?}>, modifiers = #ptx.modifiers<sync.aligned.m8n8.x1.b16>}> : (ui64, i32) -> ()
        %104 = "ptx.movmatrix"(%103) <{arguments = #ptx.arguments<*, ?>, modifiers = #ptx.modifiers<sync.aligned.m8n8.trans.b16>}> : (i32) -> i32
        "ptx.wgmma"() <{arguments = #ptx.arguments<>, modifiers = #ptx.modifiers<fence.sync.aligned>}> : () -> ()
        "ptx.ret"() <{implicit}> : () -> ()
      }) : () -> ()
    }) : () -> ()
    "ptx.module"() <{target = #ptx.target<"8.8", sm_100a, address_size 64>}> ({
      "ptx.func"() <{signature = #ptx.signature<(reg b32 "b32", reg u64 "u64")>, sym_name = "all", sym_visibility = "private"}> ({
      ^bb0(%arg0: i32, %arg1: ui64):
        "ptx.clusterlaunchcontrol"(%arg1, %arg1) <{arguments = #ptx.arguments<[?], [?]>, modifiers = #ptx.modifiers<"try_cancel.async.mbarrier::complete_tx::bytes.b128">}> : (ui64, ui64) -> ()
        "ptx.tcgen05"(%arg1, %arg0) <{arguments = #ptx.arguments<[?], ?>, modifiers = #ptx.modifiers<"alloc.cta_group::1.sync.aligned.b32">}> : (ui64, i32) -> ()
        "ptx.ret"() <{implicit}> : () -> ()
      }) : () -> ()
    }) : () -> ()
  }) : () -> ()
}) : () -> ()

