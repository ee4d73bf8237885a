// What MLIR's dialect has besides the instructions of ops.mlir and the intrinsics.
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64, !llvm.ptr = dense<64> : vector<4xi64>, !llvm.ptr<1> = dense<[32, 32, 64]> : vector<3xi64>, i64 = dense<[32, 64]> : vector<2xi64>, f80 = dense<128> : vector<2xi64>, "dlti.endianness" = "little", "dlti.mangling_mode" = "e", "dlti.stack_alignment" = 128 : i64, "dlti.global_memory_space" = 0 : ui64, "dlti.legal_int_widths" = array<i32: 8, 16>, "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = true>>} {
  llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>, #llvm.mlir.module_flag<override, "probe-stack", "inline-asm">, #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @start, to = @pick, count = 9>, #llvm.cgprofile_entry<from = @start, count = 2>]>, #llvm.mlir.module_flag<error, "ProfileSummary", #llvm.profile_summary<format = InstrProf, total_count = 1, max_count = 2, max_internal_count = 3, max_function_count = 4, num_counts = 5, num_functions = 6, is_partial_profile = 0, partial_profile_ratio = 5.000000e-01 : f64, detailed_summary = <cut_off = 1, min_count = 2, num_counts = 3>, <cut_off = 4, min_count = 5, num_counts = 6>>>]
  llvm.linker_options ["-lm", "-lz"]
  llvm.comdat @keys {
    llvm.comdat_selector @shared any
  }
  llvm.mlir.global weak_odr hidden thread_local unnamed_addr @shared(1 : i32) comdat(@keys::@shared) {addr_space = 0 : i32, alignment = 4 : i64, target_specific_attrs = [["bss-section", "b"]]} : i32
  llvm.mlir.global private constant @text("hi\00") {addr_space = 0 : i32}
  llvm.mlir.global external @grid(dense<[[1, 2], [3, 4]]> : tensor<2x2xi16>) {addr_space = 0 : i32} : !llvm.array<2 x array<2 x i16>>
  llvm.mlir.global external @few(sparse<1, 5> : tensor<3xi32>) {addr_space = 0 : i32} : !llvm.array<3 x i32>
  llvm.mlir.global external @roots(dense<(1.000000e+00,2.000000e+00)> : tensor<2xcomplex<f32>>) {addr_space = 0 : i32} : !llvm.array<2 x struct<(f32, f32)>>
  llvm.mlir.global internal constant @slice() {addr_space = 0 : i32} : !llvm.struct<(ptr, array<2 x i64>)> {
    %0 = llvm.mlir.zero : !llvm.struct<(ptr, array<2 x i64>)>
    %1 = llvm.mlir.addressof @text : !llvm.ptr
    %2 = llvm.getelementptr inbounds %1[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %3 = llvm.insertvalue %2, %0[0] : !llvm.struct<(ptr, array<2 x i64>)>
    %4 = llvm.ptrtoint %1 : !llvm.ptr to i64
    %5 = llvm.insertvalue %4, %3[1, 1] : !llvm.struct<(ptr, array<2 x i64>)>
    llvm.return %5 : !llvm.struct<(ptr, array<2 x i64>)>
  }
  llvm.mlir.alias weak hidden @other {dso_local} : i16 {
    %0 = llvm.mlir.addressof @grid : !llvm.ptr
    %1 = llvm.getelementptr %0[2] : (!llvm.ptr) -> !llvm.ptr, i8
    llvm.return %1 : !llvm.ptr
  }
  llvm.mlir.ifunc weak hidden @picked : !llvm.func<void ()>, !llvm.ptr @pick {dso_local}
  llvm.mlir.global_ctors ctors = [@start], priorities = [7 : i32], data = [#llvm.zero]
  llvm.mlir.global_dtors dtors = [@start], priorities = [9 : i32], data = [@grid]
  llvm.func @allocate(i64 {llvm.noundef, llvm.range = #llvm.constant_range<i64, 1, -1>}) -> (!llvm.ptr {llvm.noalias}) attributes {memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = readwrite, errnoMem = write, targetMem0 = none, targetMem1 = none>, no_unwind, passthrough = [["allocsize", "4294967295"], ["allockind", "17"], ["alloc-family", "own"], "nofree", "plain"]}
  llvm.func @personality(...) -> i32
  llvm.func weak_odr @start() vscale_range(1, 4) comdat(@keys::@shared) attributes {arm_new_za, frame_pointer = #llvm.framePointerKind<"non-leaf">, function_entry_count = 3 : i64, intel_reqd_sub_group_size = 4 : i32, no_infs_fp_math = true, reqd_work_group_size = array<i32: 1, 2, 3>, target_cpu = "generic", target_features = #llvm.target_features<["+sve", "-neon"]>, uwtable_kind = #llvm.uwtableKind<sync>, vec_type_hint = #llvm.vec_type_hint<hint = vector<4xi32>, is_signed = true>} {
    llvm.return
  }
  llvm.func @pick() -> !llvm.ptr {
    %0 = llvm.dso_local_equivalent @start : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.func @control(%arg0: i64, %arg1: !llvm.ptr, %arg2: i1) attributes {personality = @personality} {
    %0 = llvm.mlir.addressof @text : !llvm.ptr
    %1 = llvm.mlir.zero : !llvm.array<0 x ptr>
    %2 = llvm.blockaddress <function = @control, tag = <id = 1>> : !llvm.ptr
    llvm.switch %arg0 : i64, ^bb1(%arg0 : i64) [
      -1: ^bb1(%arg0 : i64),
      7: ^bb2
    ] {branch_weights = array<i32: 1, 2, 3>}
  ^bb1(%3: i64):  // 3 preds: ^bb0, ^bb0, ^bb2
    llvm.switch %arg2 : i1, ^bb2 [
      -1: ^bb3
    ]
  ^bb2:  // 3 preds: ^bb0, ^bb1, ^bb4
    llvm.blocktag <id = 1>
    llvm.indirectbr %2 : !llvm.ptr, [
    ^bb1(%arg0 : i64),
    ^bb3
    ]
  ^bb3:  // 2 preds: ^bb1, ^bb2
    %4 = llvm.invoke @allocate(%arg0) to ^bb5 unwind ^bb4 ["deopt"(%arg0 : i64)] : (i64 {llvm.noundef}) -> (!llvm.ptr {llvm.nonnull})
  ^bb4:  // 2 preds: ^bb3, ^bb4
    %5 = llvm.landingpad cleanup (catch %0 : !llvm.ptr) (filter %1 : !llvm.array<0 x ptr>) : !llvm.struct<(ptr, i32)>
    llvm.invoke fastcc %arg1(%arg0) to ^bb2 unwind ^bb4 vararg(!llvm.func<void (...)>) : !llvm.ptr, (i64) -> ()
  ^bb5:  // pred: ^bb3
    %6 = llvm.call @allocate(%arg0) {no_unwind} : (i64 {llvm.noundef}) -> !llvm.ptr
    %7 = llvm.call_intrinsic "llvm.readcyclecounter"() : () -> i64
    %8 = llvm.inline_asm has_side_effects is_align_stack tail_call_kind = <tail> asm_dialect = intel operand_attrs = [{elementtype = i32}] "mov $0, $1", "=r,*m" %arg1 : (!llvm.ptr) -> i32
    llvm.inline_asm "nop", ""  : () -> ()
    %9 = llvm.load %arg1 invariant invariant_group dereferenceable<bytes = 4, mayBeNull = true> {alignment = 8 : i64, nontemporal} : !llvm.ptr -> !llvm.ptr
    llvm.store %arg0, %9 invariant_group {alignment = 8 : i64} : i64, !llvm.ptr
    %10 = llvm.inttoptr %arg0 dereferenceable<bytes = 8> : i64 to !llvm.ptr
    llvm.return
  }
}
