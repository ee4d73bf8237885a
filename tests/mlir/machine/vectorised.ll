; RUN: --from=llvm --jit=main
; The intrinsics that LLVM's vectorisers emit around searches and sums.

%all = type { i64, i8, i16, i16, i32, <4 x i8> }

define %all @main() {
  ; CHECK: {{^}}2{{$}}
  %r0 = call i64 @llvm.experimental.cttz.elts.i64.v4i1(<4 x i1> <i1 false, i1 false, i1 true, i1 true>, i1 true)
  ; CHECK-NEXT: {{^}}4{{$}}
  %r1 = call i8 @llvm.experimental.cttz.elts.i8.v4i32(<4 x i32> zeroinitializer, i1 false)
  ; CHECK-NEXT: {{^}}8{{$}}
  %r2 = call i16 @llvm.experimental.vector.extract.last.active.v3i16(<3 x i16> <i16 7, i16 8, i16 9>, <3 x i1> <i1 true, i1 true, i1 false>, i16 -1)
  ; CHECK-NEXT: {{^}}-1{{$}}
  %r3 = call i16 @llvm.experimental.vector.extract.last.active.v3i16(<3 x i16> <i16 7, i16 8, i16 9>, <3 x i1> zeroinitializer, i16 -1)
  ; CHECK-NEXT: {{^}}310{{$}}
  %partial = call <2 x i32> @llvm.vector.partial.reduce.add.v2i32.v4i32(<2 x i32> <i32 100, i32 200>, <4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %r4 = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %partial)
  ; CHECK-NEXT: [1, 3, 2, 4]
  %r5 = call <4 x i8> @llvm.vector.interleave2.v4i8(<2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>)
  %a0 = insertvalue %all poison, i64 %r0, 0
  %a1 = insertvalue %all %a0, i8 %r1, 1
  %a2 = insertvalue %all %a1, i16 %r2, 2
  %a3 = insertvalue %all %a2, i16 %r3, 3
  %a4 = insertvalue %all %a3, i32 %r4, 4
  %a5 = insertvalue %all %a4, <4 x i8> %r5, 5
  ret %all %a5
}
