// The ops other than instructions, and each part of an instruction's syntax.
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
  ptx.module <"9.4", sm_100, address_size 64> {
    ptx.func @f <() abi_preserve 8 abi_preserve_control 2> directives<language(3, 5)> {
      ptx.loc_intermediate 1 2 3
      ptx.ret
    }
    ptx.intermediate_source "TileIR" 1 "a\0Ab"
  }
}
