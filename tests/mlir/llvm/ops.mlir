// Each op, as the reader makes it from syntax.ll, and `llvm.call_intrinsic`.
#attrs = #llvm.attrs<{llvm.passthrough = [["bss-section", "b"]]}>
#attrs1 = #llvm.attrs<{llvm.alignstack = 8 : i64, llvm.memory = "read, argmem: readwrite", llvm.nounwind, llvm.passthrough = ["flag"]}>
module attributes {llvm.data_layout = "e-m:e-i64:64-n8:16:32:64-S128", llvm.module_asm = ["nop"], llvm.source_filename = "a \22name\22", llvm.target_triple = "x86_64-unknown-linux-gnu"} {
  llvm.comdat @__llvm_global_comdat {
    llvm.comdat_selector @key largest
  }
  llvm.mlir.global private unnamed_addr constant @"\00nameless.0"("a\0A\00") {addr_space = 0 : i32, alignment = 1 : i64}
  llvm.mlir.global external @nested([-1 : i32, [[1 : i8, @far], #llvm.undef]]) comdat(@__llvm_global_comdat::@key) {addr_space = 0 : i32, dso_local, llvm.attached = #llvm.md<(note: !0)>, section = "s"} : !llvm.struct<"pair", (i32, array<2 x struct<"in ner", packed (i8, ptr<3>)>>)>
  llvm.mlir.global internal thread_local @far(170141183460469231731687303715884105727 : i128) {addr_space = 3 : i32, externally_initialized, tls_model = #llvm.tls_model<initialexec>} : i128
  llvm.mlir.global external @hidden() {addr_space = 0 : i32, attrs = #attrs, code_model = "large", dll_storage = #llvm.dll_storage<dllimport>, partition = "p", sanitizers = #llvm.sanitizers<no_sanitize_address>} : !llvm.struct<"\00nameless.0", opaque>
  llvm.mlir.global weak_odr protected local_unnamed_addr @"7"([1.000000e+00 : f16, 1.000000e+00 : bf16, 1.500000e+00 : f32, 0x7F800001 : f32, 0.33333333333333331, 1.000000e+00 : f80, 0x3FFF0000000000000000000000000001 : f128, 23053926492509569024 : i128]) {addr_space = 0 : i32} : !llvm.struct<(f16, bf16, f32, f32, f64, f80, f128, !llvm.ppc_fp128)>
  llvm.mlir.global external constant @relative(#llvm.expr<trunc [i64 = #llvm.expr<sub with [nsw] [i64 = #llvm.expr<ptrtoint [!llvm.ptr = #llvm.expr<dso_local_equivalent [!llvm.ptr = @any]>]>, i64 = #llvm.expr<ptrtoint [!llvm.ptr = #llvm.expr<getelementptr with [inbounds, nuw] inrange [-8, 8] of i8 [!llvm.ptr = @nested, i64 = 8]>]>]>]>) {addr_space = 0 : i32} : i32
  llvm.mlir.global external constant @place(#llvm.expr<blockaddress [!llvm.ptr = @control, i32 = 0]>) {addr_space = 0 : i32} : !llvm.ptr
  llvm.mlir.alias external @other : i8 {
    %0 = llvm.mlir.constant(#llvm.expr<getelementptr of i8 [!llvm.ptr = @nested, i64 = 4]>) : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.ifunc external @picked : !llvm.func<void ()>, !llvm.ptr @resolver
  llvm.func extern_weak cc_37 @any(!llvm.ptr {llvm.align = 8 : i64, llvm.captures = "none", llvm.dereferenceable = 8 : i64, llvm.passthrough = [["k", "v"]]}, ...) -> (i32 {llvm.noundef, llvm.range = "i32 0, 9"}) attributes {attrs = #attrs1, llvm.attached = #llvm.md<(note: !0)>}
  llvm.func @sink(!llvm.ptr {llvm.sret = !llvm.struct<"pair", (i32, array<2 x struct<"in ner", packed (i8, ptr<3>)>>)>})
  llvm.func @llvm.read_register.i32(!llvm.metadata) -> i32
  llvm.func internal unnamed_addr fastcc @resolver() -> !llvm.ptr attributes {alignment = 16 : i64, attrs = #attrs1, garbageCollector = "shadow-stack", prefix = #llvm.typed<i32 = 1>, prologue = #llvm.typed<i8 = -112>, section = "t"} {
    %0 = llvm.mlir.zero : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.func @numbers(%arg0: i32, %arg1: f32, %arg2: vector<2xi32>, %arg3: vector<[2]xi64>, %arg4: !llvm.target<"spirv.Image", i32, 0>) {
    %0 = llvm.mlir.constant(1 : i32) : i32
    %1 = llvm.mlir.constant(2 : i32) : i32
    %2 = llvm.mlir.constant(#llvm.expr<splat [i32 = -1]>) : vector<2xi32>
    %3 = llvm.mlir.constant(5.000000e-01 : f32) : f32
    %4 = llvm.mlir.constant(7 : i32) : i32
    %5 = llvm.mlir.poison : f32
    %6 = llvm.mlir.undef : i32
    %7 = llvm.mlir.constant(1 : i8) : i8
    %8 = llvm.mlir.constant([1 : i32, #llvm.poison]) : vector<2xi32>
    %9 = llvm.mlir.constant(1 : i64) : i64
    %10 = llvm.mlir.poison : vector<[2]xi64>
    %11 = llvm.mlir.zero : !llvm.struct<"pair", (i32, array<2 x struct<"in ner", packed (i8, ptr<3>)>>)>
    %12 = llvm.add %arg0, %0 overflow<nsw, nuw> : i32
    %13 = llvm.sub %12, %arg0 : i32
    %14 = llvm.mul %13, %0 overflow<nsw> : i32
    %15 = llvm.shl %14, %1 : i32
    %16 = llvm.udiv exact %15, %arg0 : i32
    %17 = llvm.sdiv %16, %arg0 : i32
    %18 = llvm.urem %17, %arg0 : i32
    %19 = llvm.srem %18, %arg0 : i32
    %20 = llvm.lshr %19, %arg0 : i32
    %21 = llvm.ashr exact %20, %arg0 : i32
    %22 = llvm.and %21, %arg0 : i32
    %23 = llvm.or disjoint %22, %arg0 : i32
    %24 = llvm.xor %arg2, %2 : vector<2xi32>
    %25 = llvm.fadd %arg1, %3 {fastmathFlags = #llvm.fastmath<fast>} : f32
    %26 = llvm.fsub %25, %arg1 {fastmathFlags = #llvm.fastmath<nnan, reassoc>} : f32
    %27 = llvm.fmul %26, %arg1 : f32
    %28 = llvm.fdiv %27, %arg1 : f32
    %29 = llvm.frem %28, %arg1 : f32
    %30 = llvm.fneg %29 {fastmathFlags = #llvm.fastmath<nsz>} : f32
    %31 = llvm.icmp "ult" %arg0, %4 {same_sign} : i32
    %32 = llvm.fcmp "_true" %arg1, %30 {fastmathFlags = #llvm.fastmath<ninf>} : f32
    %33 = llvm.select %31, %arg1, %5 {fastmathFlags = #llvm.fastmath<nnan>} : i1, f32
    %34 = llvm.freeze %6 : i32
    %35 = llvm.trunc %arg0 overflow<nuw> : i32 to i8
    %36 = llvm.zext nneg %35 : i8 to i64
    %37 = llvm.sext %35 : i8 to i64
    %38 = llvm.fpext %arg1 {fastmathFlags = #llvm.fastmath<contract>} : f32 to f64
    %39 = llvm.fptrunc %38 : f64 to f16
    %40 = llvm.fptoui %arg1 : f32 to i8
    %41 = llvm.fptosi %arg1 : f32 to i8
    %42 = llvm.uitofp nneg %40 : i8 to f32
    %43 = llvm.sitofp %41 : i8 to f32
    %44 = llvm.inttoptr %36 : i64 to !llvm.ptr
    %45 = llvm.ptrtoint %44 : !llvm.ptr to i64
    %46 = llvm.ptrtoaddr %44 : !llvm.ptr to i64
    %47 = llvm.bitcast %arg2 : vector<2xi32> to f64
    %48 = llvm.addrspacecast %44 : !llvm.ptr to !llvm.ptr<1>
    %49 = llvm.extractelement %arg2[%7 : i8] : vector<2xi32>
    %50 = llvm.insertelement %49, %8[%9 : i64] : vector<2xi32>
    %51 = llvm.shufflevector %arg2, %50 [3, -1, 0] : vector<2xi32>
    %52 = llvm.shufflevector %arg3, %10 [0, 0, 0, 0] : vector<[2]xi64>
    %53 = llvm.insertvalue %35, %11[1, 0, 0] : !llvm.struct<"pair", (i32, array<2 x struct<"in ner", packed (i8, ptr<3>)>>)>
    %54 = llvm.extractvalue %53[0] {llvm.attached = #llvm.md<(note: !0)>} : !llvm.struct<"pair", (i32, array<2 x struct<"in ner", packed (i8, ptr<3>)>>)>
    llvm.return
  }
  llvm.func @memory(%arg0: !llvm.ptr, %arg1: vector<2xi64>, ...) {
    %0 = llvm.mlir.constant(1 : i32) : i32
    %1 = llvm.mlir.constant(1 : i64) : i64
    %2 = llvm.mlir.constant(0 : i64) : i64
    %3 = llvm.mlir.constant(-2147483648 : i32) : i32
    %4 = llvm.mlir.constant(0 : i32) : i32
    %5 = llvm.mlir.constant(1 : i8) : i8
    %6 = llvm.mlir.addressof @sink : !llvm.ptr
    %7 = llvm.mlir.constant(#llvm.expr<asm with [sideeffect, inteldialect] [none = "nop", none = "~{memory}"]>) : !llvm.ptr
    %8 = llvm.alloca %0 x !llvm.struct<"pair", (i32, array<2 x struct<"in ner", packed (i8, ptr<3>)>>)> {alignment = 8 : i64} : (i32) -> !llvm.ptr
    %9 = llvm.alloca %1 x i8 {alignment = 1 : i64} : (i64) -> !llvm.ptr<5>
    %10 = llvm.alloca %0 x !llvm.ptr {alignment = 8 : i64, swifterror} : (i32) -> !llvm.ptr
    %11 = llvm.getelementptr inbounds %8[%2, 1, %3] : (!llvm.ptr, i64, i32) -> !llvm.ptr, !llvm.struct<"pair", (i32, array<2 x struct<"in ner", packed (i8, ptr<3>)>>)>
    %12 = llvm.getelementptr nusw %arg0[%arg1] : (!llvm.ptr, vector<2xi64>) -> vector<2x!llvm.ptr>, i8
    %13 = llvm.load volatile %arg0 atomic syncscope("singlethread") acquire {alignment = 4 : i64, llvm.attached = #llvm.md<(zebra: !0, note: !1)>} : !llvm.ptr -> i32
    llvm.store %13, %11 {alignment = 4 : i64} : i32, !llvm.ptr
    llvm.store %13, %arg0 atomic release {alignment = 4 : i64} : i32, !llvm.ptr
    %14 = llvm.cmpxchg weak volatile %arg0, %4, %13 acq_rel monotonic {alignment = 4 : i64} : !llvm.ptr, i32
    %15 = llvm.atomicrmw volatile _and %arg0, %0 syncscope("agent") seq_cst {alignment = 4 : i64} : !llvm.ptr, i32
    llvm.fence acq_rel
    llvm.call_intrinsic "llvm.trap"() : () -> ()
    %16 = llvm.va_arg %arg0 : (!llvm.ptr) -> i32
    %17 = llvm.call cc_37 tail @any(%arg0, %5) vararg(!llvm.func<i32 (ptr, ...)>) ["deopt"(%16 : i32), "empty"()] {attrs = #attrs1} : (!llvm.ptr {llvm.nonnull}, i8 {llvm.signext}) -> (i32 {llvm.noundef})
    %18 = llvm.call notail %arg0() {fastmathFlags = #llvm.fastmath<nnan>} : !llvm.ptr, () -> f32
    llvm.call %6(%5) : !llvm.ptr, (i8) -> ()
    %19 = llvm.mlir.metadata <(#llvm.md<(!"sp")>)>
    %20 = llvm.call @llvm.read_register.i32(%19) : (!llvm.metadata) -> i32
    llvm.call %7() : !llvm.ptr, () -> ()
    llvm.call musttail @memory(%arg0, %arg1) vararg(!llvm.func<void (ptr, vector<2xi64>, ...)>) : (!llvm.ptr, vector<2xi64>) -> ()
    llvm.return
  }
  llvm.func @control(%arg0: i8, %arg1: !llvm.ptr) -> f32 attributes {personality = @any} {
    %0 = llvm.mlir.addressof @nested : !llvm.ptr
    %1 = llvm.mlir.zero : !llvm.array<0 x ptr>
    %2 = llvm.mlir.constant(1.000000e+00 : f32) : f32
    %3 = llvm.mlir.constant(true) : i1
    %4 = llvm.mlir.constant(#llvm.expr<asm [none = "", none = "=r,!i"]>) : !llvm.ptr
    llvm.switch %arg0 : i8, ^bb1 [
      1: ^bb4(%2 : f32),
      -1: ^bb4(%2 : f32)
    ]
  ^bb1:  // pred: ^bb0
    %5 = llvm.invoke %arg1() to ^bb2 unwind ^bb3 : !llvm.ptr, () -> f32
  ^bb2:  // pred: ^bb1
    llvm.br ^bb4(%5 : f32) {llvm.edge}
  ^bb3:  // pred: ^bb1
    %6 = llvm.landingpad cleanup (catch %0 : !llvm.ptr) (filter %1 : !llvm.array<0 x ptr>) : !llvm.struct<(ptr, i32)>
    llvm.resume %6 : !llvm.struct<(ptr, i32)>
  ^bb4(%7: f32):  // 4 preds: ^bb0, ^bb0, ^bb2, ^bb5
    llvm.phi %7 {fastmathFlags = #llvm.fastmath<nnan>, llvm.attached = #llvm.md<(note: !0)>, order = array<i32: 0, 2, 3, 1>} : f32
    llvm.indirectbr %arg1 : !llvm.ptr, [
    ^bb5,
    ^bb6
    ]
  ^bb5:  // pred: ^bb4
    llvm.blocktag <id = 0>
    %8 = llvm.fadd %7, %7 : f32
    llvm.cond_br %3, ^bb4(%8 : f32), ^bb6
  ^bb6:  // 2 preds: ^bb4, ^bb5
    %9 = "llvm.callbr"(%4)[^bb7, ^bb9] <{CConv = #llvm.cconv<ccc>, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 1, 0, 0>, target_segments = array<i32: 0, 0>}> : (!llvm.ptr) -> i32
  ^bb7:  // pred: ^bb6
    llvm.br ^bb8(%9 : i32) {llvm.edge}
  ^bb8(%10: i32):  // pred: ^bb7
    llvm.br ^bb9
  ^bb9:  // 2 preds: ^bb6, ^bb8
    llvm.unreachable
  }
  llvm.func @funclets() attributes {personality_value = #llvm.typed<!llvm.ptr = #llvm.expr<getelementptr of i8 [!llvm.ptr = @any, i64 = 1]>>} {
    %0 = llvm.mlir.none : !llvm.token
    %1 = llvm.mlir.zero : !llvm.ptr
    %2 = llvm.mlir.constant(64 : i32) : i32
    llvm.invoke @funclets() to ^bb4 unwind ^bb1 : () -> ()
  ^bb1:  // pred: ^bb0
    %3 = "llvm.catchswitch"(%0)[^bb2, ^bb3] <{has_unwind, target_segments = array<i32: 0, 0>}> : (!llvm.token) -> !llvm.token
  ^bb2:  // pred: ^bb1
    %4 = "llvm.catchpad"(%3, %1, %2) : (!llvm.token, !llvm.ptr, i32) -> !llvm.token
    "llvm.catchret"(%4)[^bb4] : (!llvm.token) -> ()
  ^bb3:  // pred: ^bb1
    %5 = "llvm.cleanuppad"(%0) : (!llvm.token) -> !llvm.token
    "llvm.cleanupret"(%5) <{target_segments = array<i32>}> : (!llvm.token) -> ()
  ^bb4:  // 2 preds: ^bb0, ^bb2
    llvm.return
  }
  llvm.func @debugged(%arg0: i32) -> i32 attributes {llvm.dbg = 4 : i64} {
    %0 = llvm.mlir.constant(1 : i32) : i32
    llvm.dbg_record <dbg_value(%0, !6, #llvm.md<DIExpression(DW_OP_plus_uconst, +"18446744073709551615", DW_OP_stack_value)>, !7)>(%arg0 : i32)
    llvm.dbg_record <dbg_value(#llvm.md<DIArgList(^0, <i32 = 3>)>, !6, #llvm.md<DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus)>, !7)>
    %1 = llvm.add %arg0, %0 {llvm.dbg = 7 : i64} : i32
    llvm.dbg_tag 0 = %1 : i32
    llvm.return %1 : i32
  }
  llvm.named_metadata "llvm.module.flags" = <(!8)>
  llvm.named_metadata "llvm.dbg.cu" = <(!2)>
  llvm.named_metadata "1 odd" = <(!9)>
  llvm.summary ["^0 = flags: 8", "^1 = blockcount: 0"] for -7
  llvm.metadata 0 = <()>
  llvm.metadata 1 = <distinct (!1, !"te\22xt", null, <!llvm.ptr = @nested>, #llvm.md<(<f64 = 2.500000e+00>)>)>
  llvm.metadata 2 = <distinct DICompileUnit(language: DW_LANG_C11, file: !3, isOptimized: false, emissionKind: FullDebug)>
  llvm.metadata 3 = <DIFile(filename: "a.c", directory: "/")>
  llvm.metadata 4 = <distinct DISubprogram(name: "debugged", file: !3, type: !5, thisAdjustment: -8, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !2)>
  llvm.metadata 5 = <DISubroutineType(types: !0)>
  llvm.metadata 6 = <DILocalVariable(name: "x", scope: !4)>
  llvm.metadata 7 = <DILocation(line: 3, column: 1, scope: !4)>
  llvm.metadata 8 = <(<i32 = 2>, !"Debug Info Version", <i32 = 3>)>
  llvm.metadata 9 = <GenericDINode(tag: DW_TAG_entry_point, operands: #llvm.md<(!0, !"x")>)>
}
