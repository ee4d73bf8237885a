// One instruction of each opcode.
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
  ptx.module <"9.4", sm_107a, address_size 64> {
    ptx.func @all <(reg b32 "b32", reg u64 "u64")> attributes {sym_visibility = "private"} {
    ^bb0(%arg0: i32, %arg1: ui64):
      ptx.clusterlaunchcontrol<"try_cancel.async.mbarrier::complete_tx::bytes.b128">([%arg1], [%arg1]) : (ui64, ui64) -> ()
      ptx.tcgen05<"alloc.cta_group::1.sync.aligned.b32">([%arg1], %arg0) : (ui64, i32) -> ()
      ptx.fabric<submit>()
      %0 = ptx.clmad<lo.u64>(%arg1, %arg1, %arg1) : (ui64, ui64, ui64) -> ui64
      %1:2 = ptx.spcompress<"b8.b2.sp::2:4.x1">({*}, {*}, {%arg0, %arg0}, %arg0) : (i32, i32, i32) -> (i32, i32)
      %2 = ptx.spdecompress<"b8.b2.sp::2:4.x1">({*}, {%1#0}, {%1#1}) : (i32, i32) -> i32
      ptx.ret implicit
    }
  }
}
