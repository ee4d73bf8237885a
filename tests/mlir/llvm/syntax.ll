; RUN: --from=llvm --emit=llvm
; Each kind of definition and instruction, spelled as the writer spells it.
source_filename = "a \22name\22"
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"

%pair = type { i32, [2 x %"in ner"] }
%"in ner" = type <{ i8, ptr addrspace(3) }>
%0 = type opaque

$key = comdat largest

@0 = private unnamed_addr constant [3 x i8] c"a\0A\00", align 1
@nested = dso_local global %pair { i32 -1, [2 x %"in ner"] [%"in ner" <{ i8 1, ptr addrspace(3) @far }>, %"in ner" undef] }, section "s", comdat($key), !note !0
@far = internal thread_local(initialexec) addrspace(3) externally_initialized global i128 170141183460469231731687303715884105727
@hidden = external dllimport global %0, partition "p", code_model "large", no_sanitize_address #0
@"7" = weak_odr protected local_unnamed_addr global { half, bfloat, float, float, double, x86_fp80, fp128, ppc_fp128 } { half 0xH3C00, bfloat 0xR3F80, float 1.5, float 0x7FF0000020000000, double 0x3FD5555555555555, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000001 }
@relative = constant i32 trunc (i64 sub nsw (i64 ptrtoint (ptr dso_local_equivalent @any to i64), i64 ptrtoint (ptr getelementptr inbounds nuw inrange(-8, 8) (i8, ptr @nested, i64 8) to i64)) to i32)
@place = constant ptr blockaddress(@control, %tag.0)

@other = alias i8, ptr getelementptr (i8, ptr @nested, i64 4)

@picked = ifunc void (), ptr @resolver

declare !note !0 extern_weak cc 37 noundef range(i32 0, 9) i32 @any(ptr align 8 dereferenceable(8) nocapture "k"="v", ...) #1
declare void @sink(ptr sret(%pair))
declare i32 @llvm.read_register.i32(metadata)

define internal fastcc ptr @resolver() unnamed_addr #1 section "t" align 16 gc "shadow-stack" prefix i32 1 prologue i8 -112 {
  ret ptr null
}

define void @numbers(i32 %0, float %1, <2 x i32> %2, <vscale x 2 x i64> %3, target("spirv.Image", i32, 0) %4) {
  %6 = add nsw nuw i32 %0, 1
  %7 = sub i32 %6, %0
  %8 = mul nsw i32 %7, 1
  %9 = shl i32 %8, 2
  %10 = udiv exact i32 %9, %0
  %11 = sdiv i32 %10, %0
  %12 = urem i32 %11, %0
  %13 = srem i32 %12, %0
  %14 = lshr i32 %13, %0
  %15 = ashr exact i32 %14, %0
  %16 = and i32 %15, %0
  %17 = or disjoint i32 %16, %0
  %18 = xor <2 x i32> %2, splat (i32 -1)
  %19 = fadd fast float %1, 0.5
  %20 = fsub nnan reassoc float %19, %1
  %21 = fmul float %20, %1
  %22 = fdiv float %21, %1
  %23 = frem float %22, %1
  %24 = fneg nsz float %23
  %25 = icmp samesign ult i32 %0, 7
  %26 = fcmp ninf true float %1, %24
  %27 = select nnan i1 %25, float %1, float poison
  %28 = freeze i32 undef
  %29 = trunc nuw i32 %0 to i8
  %30 = zext nneg i8 %29 to i64
  %31 = sext i8 %29 to i64
  %32 = fpext contract float %1 to double
  %33 = fptrunc double %32 to half
  %34 = fptoui float %1 to i8
  %35 = fptosi float %1 to i8
  %36 = uitofp nneg i8 %34 to float
  %37 = sitofp i8 %35 to float
  %38 = inttoptr i64 %30 to ptr
  %39 = ptrtoint ptr %38 to i64
  %40 = ptrtoaddr ptr %38 to i64
  %41 = bitcast <2 x i32> %2 to double
  %42 = addrspacecast ptr %38 to ptr addrspace(1)
  %43 = extractelement <2 x i32> %2, i8 1
  %44 = insertelement <2 x i32> <i32 1, i32 poison>, i32 %43, i64 1
  %45 = shufflevector <2 x i32> %2, <2 x i32> %44, <3 x i32> <i32 3, i32 poison, i32 0>
  %46 = shufflevector <vscale x 2 x i64> %3, <vscale x 2 x i64> poison, <vscale x 4 x i32> zeroinitializer
  %47 = insertvalue %pair zeroinitializer, i8 %29, 1, 0, 0
  %48 = extractvalue %pair %47, 0, !note !0
  ret void
}

define void @memory(ptr %0, <2 x i64> %1, ...) {
  %3 = alloca %pair, align 8
  %4 = alloca i8, i64 1, align 1, addrspace(5)
  %5 = alloca swifterror ptr, align 8
  %6 = getelementptr inbounds %pair, ptr %3, i64 0, i32 1, i32 -2147483648
  %7 = getelementptr nusw i8, ptr %0, <2 x i64> %1
  %8 = load atomic volatile i32, ptr %0 syncscope("singlethread") acquire, align 4, !zebra !0, !note !1
  store i32 %8, ptr %6, align 4
  store atomic i32 %8, ptr %0 release, align 4
  %9 = cmpxchg weak volatile ptr %0, i32 0, i32 %8 acq_rel monotonic, align 4
  %10 = atomicrmw volatile and ptr %0, i32 1 syncscope("agent") seq_cst, align 4
  fence acq_rel
  %11 = va_arg ptr %0, i32
  %12 = tail call cc 37 noundef i32 (ptr, ...) @any(ptr nonnull %0, i8 signext 1) #1 [ "deopt"(i32 %11), "empty"() ]
  %13 = notail call nnan float %0()
  call void @sink(i8 1)
  %14 = call i32 @llvm.read_register.i32(metadata !{!"sp"})
  call void asm sideeffect inteldialect "nop", "~{memory}"()
  musttail call void (ptr, <2 x i64>, ...) @memory(ptr %0, <2 x i64> %1, ...)
  ret void
}

define float @control(i8 %0, ptr %1) personality ptr @any {
  switch i8 %0, label %3 [
    i8 1, label %7
    i8 -1, label %7
  ]

3:
  %4 = invoke float %1()
          to label %7 unwind label %5

5:
  %6 = landingpad { ptr, i32 } cleanup catch ptr @nested filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %6

7:
  %8 = phi nnan float [ 1.0, %2 ], [ %4, %3 ], [ %9, %tag.0 ], [ 1.0, %2 ], !note !0
  indirectbr ptr %1, [label %tag.0, label %10]

tag.0:
  %9 = fadd float %8, %8
  br i1 true, label %7, label %10

10:
  %11 = callbr i32 asm "", "=r,!i"()
          to label %12 [label %14]

12:
  %13 = phi i32 [ %11, %10 ]
  br label %14

14:
  unreachable
}

define void @funclets() personality ptr getelementptr (i8, ptr @any, i64 1) {
  invoke void @funclets()
          to label %7 unwind label %1

1:
  %2 = catchswitch within none [label %3] unwind label %5

3:
  %4 = catchpad within %2 [ptr null, i32 64]
  catchret from %4 to label %7

5:
  %6 = cleanuppad within none []
  cleanupret from %6 unwind to caller

7:
  ret void
}

define i32 @debugged(i32 %0) !dbg !4 {
    #dbg_value(i32 %0, !6, !DIExpression(DW_OP_plus_uconst, 18446744073709551615, DW_OP_stack_value), !7)
    #dbg_value(!DIArgList(i32 %2, i32 3), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !7)
  %2 = add i32 %0, 1, !dbg !7
  ret i32 %2
}

!llvm.module.flags = !{!8}
!llvm.dbg.cu = !{!2}
!\31\20odd = !{!9}

!0 = !{}
!1 = distinct !{!1, !"te\22xt", null, ptr @nested, !{double 2.5}}
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, isOptimized: false, emissionKind: FullDebug)
!3 = !DIFile(filename: "a.c", directory: "/")
!4 = distinct !DISubprogram(name: "debugged", file: !3, type: !5, thisAdjustment: -8, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !2)
!5 = !DISubroutineType(types: !0)
!6 = !DILocalVariable(name: "x", scope: !4)
!7 = !DILocation(line: 3, column: 1, scope: !4)
!8 = !{i32 2, !"Debug Info Version", i32 3}
!9 = !GenericDINode(tag: DW_TAG_entry_point, operands: {!0, !"x"})

attributes #0 = { "bss-section"="b" }
attributes #1 = { nounwind memory(read, argmem: readwrite) alignstack=8 "flag" }
