#di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#di_file = #llvm.di_file<"main.c" in "/src">
#di_null_type = #llvm.di_null_type
#distinct = distinct[0]<7 : i8>
#loc = loc("main.c":11:1)
#loop_unroll = #llvm.loop_unroll<count = 2 : i32>
#map = affine_map<(d0)[s0] -> (d0 + s0)>
#di_compile_unit = #llvm.di_compile_unit<id = distinct[1]<>, sourceLanguage = DW_LANG_C, file = #di_file, producer = "cc", isOptimized = true, emissionKind = Full, nameTableKind = None>
#di_composite_type = #llvm.di_composite_type<tag = DW_TAG_array_type, name = "a", file = #di_file, line = 2, scope = #di_file, baseType = #di_basic_type, flags = Vector, sizeInBits = 128, alignInBits = 32, rank = <[DW_OP_deref, DW_OP_LLVM_fragment(0, 32)]>, elements = #llvm.di_subrange<count = 4 : i64, lowerBound = 1 : i64>>
#di_derived_type = #llvm.di_derived_type<tag = DW_TAG_pointer_type, name = "p", baseType = #di_basic_type, sizeInBits = 64, alignInBits = 8, offsetInBits = 16, dwarfAddressSpace = 0>
#di_namespace = #llvm.di_namespace<name = "n", scope = #di_file, exportSymbols = true>
#di_global_variable = #llvm.di_global_variable<scope = #di_compile_unit, name = "g", linkageName = "_g", file = #di_file, line = 9, type = #di_basic_type, isLocalToUnit = true, isDefined = true, alignInBits = 64>
#di_imported_entity = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #di_file, entity = #di_namespace, file = #di_file, line = 3, name = "m">
#di_subroutine_type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #di_null_type, #di_derived_type, #di_composite_type>
#di_global_variable_expression = #llvm.di_global_variable_expression<var = #di_global_variable, expr = <[DW_OP_deref, DW_OP_LLVM_fragment(0, 32)]>>
#di_subprogram = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #di_compile_unit, scope = #di_namespace, name = "f", linkageName = "_f", file = #di_file, line = 4, scopeLine = 5, subprogramFlags = "Definition|Optimized", type = #di_subroutine_type, retainedNodes = #di_imported_entity>
#di_lexical_block = #llvm.di_lexical_block<scope = #di_subprogram, file = #di_file, line = 6, column = 7>
#di_label = #llvm.di_label<scope = #di_lexical_block, name = "again", file = #di_file, line = 10>
#di_lexical_block_file = #llvm.di_lexical_block_file<scope = #di_lexical_block, file = #di_file, discriminator = 2>
#loc1 = loc(fused<#di_lexical_block>[#loc])
#di_local_variable = #llvm.di_local_variable<scope = #di_lexical_block_file, name = "x", file = #di_file, line = 8, arg = 1, alignInBits = 32, type = #di_basic_type, flags = Artificial>
#loop_annotation = #llvm.loop_annotation<disableNonforced = false, unroll = #loop_unroll, mustProgress = true, startLoc = #loc1>
module {
  module @sample {
    "t.numbers"() {a = true, b = -1 : i8, c = -300 : si16, d = 4000000000 : ui32, e = -9223372036854775808 : i64, f = -1 : i65, g = 0 : i128, h = 7 : index, i = 0 : i0, j = 1.500000e+00 : bf16, k = -2.000000e+00 : f16, l = 1.000000e-01 : f32, m = -0.000000e+00 : f64, n = 3.000000e+00 : f80, o = -4.000000e+00 : f128, p = 5.000000e-01 : f8E5M2, q = 2.000000e+00 : tf32} : () -> ()
    "t.others"() {a, b = "x\00y", c = "typed" : i8, d = @flat, e = @outer::@middle::@inner, f = [1, [], {k = i1}], g = #distinct, h = #map, i = #t.unknown<1> : i8} : () -> ()
    "t.elements"() {a = array<i1: true, false>, b = array<f32: 1.000000e+00>, c = array<i64>, d = dense<true> : vector<9xi1>, e = dense<[true, false, true, true, false, false, true, false, true]> : vector<9xi1>, f = dense<[(1.000000e+00,2.000000e+00), (3.000000e+00,4.000000e+00)]> : tensor<2xcomplex<f32>>, g = dense<[1, -2]> : tensor<2xi4>, h = dense<["a", "b"]> : tensor<2x!t.string>, i = dense<"same"> : tensor<3x!t.string>, j = sparse<[[0, 1]], 5> : tensor<2x2xi8>, k = dense_resource<weights> : tensor<2xi16>, l = dense<> : tensor<0xi8>, m = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xtf32>} : () -> ()
    %0:14 = "t.types"() : () -> (none, complex<f64>, tuple<i1, tuple<>>, (i1) -> (), tensor<?x2xi8>, tensor<1xi8, "encoding">, tensor<*xi8>, memref<?x3xi8>, memref<2xi8, strided<[2]>, 1>, memref<*xi8>, memref<*xi8, 2>, vector<2xi8>, vector<2x[4]xi8>, !t.unknown<2>)
    "t.range"() : () -> ()
    "t.short_range"() : () -> ()
    "t.line"() : () -> ()
    "t.nested"() : () -> ()
    "t.fused"() : () -> ()
    "t.unknown"() : () -> ()
    "t.graph"() ({
      %1 = "t.uses_later"(%2, %2) : (i8, i8) -> i8
      %2 = "t.uses_earlier"(%1, %2) : (i8, i8) -> i8
    }, {
    }) : () -> ()
    func.func private @declared(i32)
    func.func @branches(%arg0: i1, %arg1: i32) -> i32 {
      %1 = arith.addi %arg1, %arg1 overflow<nsw> : i32
      %2 = scf.if %arg0 -> (i32) {
        scf.yield %1 : i32
      } else {
        scf.yield %arg1 : i32
      }
      cf.cond_br %arg0, ^bb2(%2 : i32), ^bb1
    ^bb1:  // pred: ^bb0
      cf.br ^bb2(%1 : i32)
    ^bb2(%3: i32):  // 2 preds: ^bb0, ^bb1
      return %3 : i32
    }
    llvm.mlir.global internal @g() {addr_space = 0 : i32, dbg_exprs = [#di_global_variable_expression]} : i32
    llvm.func @f(%arg0: i32) {
      llvm.intr.dbg.value #di_local_variable = %arg0 : i32
      llvm.intr.dbg.label #di_label
      llvm.br ^bb1
    ^bb1:  // 2 preds: ^bb0, ^bb1
      llvm.br ^bb1 {loop_annotation = #loop_annotation}
    }
  }
  llvm.func @h(%arg0: i32, %arg1: !llvm.ptr) {
    %0 = llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
    %1 = llvm.getelementptr inbounds %arg1[%0] : (!llvm.ptr, i32) -> !llvm.ptr, i8
    llvm.call @h(%0, %1) : (i32, !llvm.ptr) -> ()
    "t.unregistered"() <{key = 1 : i8}> : () -> ()
    llvm.return
  }
}

{-#
  dialect_resources: {
    builtin: {
      weights: "0x1000000001000200"
    }
  }
#-}

// -----
#di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#di_file = #llvm.di_file<"main.c" in "/src">
#di_null_type = #llvm.di_null_type
#distinct = distinct[0]<7 : i8>
#loc = loc("main.c":11:1)
#loop_unroll = #llvm.loop_unroll<count = 2 : i32>
#map = affine_map<(d0)[s0] -> (d0 + s0)>
#di_compile_unit = #llvm.di_compile_unit<id = distinct[1]<>, sourceLanguage = DW_LANG_C, file = #di_file, producer = "cc", isOptimized = true, emissionKind = Full, nameTableKind = None>
#di_composite_type = #llvm.di_composite_type<tag = DW_TAG_array_type, name = "a", file = #di_file, line = 2, scope = #di_file, baseType = #di_basic_type, flags = Vector, sizeInBits = 128, alignInBits = 32, rank = <[DW_OP_deref, DW_OP_LLVM_fragment(0, 32)]>, elements = #llvm.di_subrange<count = 4 : i64, lowerBound = 1 : i64>>
#di_derived_type = #llvm.di_derived_type<tag = DW_TAG_pointer_type, name = "p", baseType = #di_basic_type, sizeInBits = 64, alignInBits = 8, offsetInBits = 16, dwarfAddressSpace = 0>
#di_namespace = #llvm.di_namespace<name = "n", scope = #di_file, exportSymbols = true>
#di_global_variable = #llvm.di_global_variable<scope = #di_compile_unit, name = "g", linkageName = "_g", file = #di_file, line = 9, type = #di_basic_type, isLocalToUnit = true, isDefined = true, alignInBits = 64>
#di_imported_entity = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #di_file, entity = #di_namespace, file = #di_file, line = 3, name = "m">
#di_subroutine_type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #di_null_type, #di_derived_type, #di_composite_type>
#di_global_variable_expression = #llvm.di_global_variable_expression<var = #di_global_variable, expr = <[DW_OP_deref, DW_OP_LLVM_fragment(0, 32)]>>
#di_subprogram = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #di_compile_unit, scope = #di_namespace, name = "f", linkageName = "_f", file = #di_file, line = 4, scopeLine = 5, subprogramFlags = "Definition|Optimized", type = #di_subroutine_type, retainedNodes = #di_imported_entity>
#di_lexical_block = #llvm.di_lexical_block<scope = #di_subprogram, file = #di_file, line = 6, column = 7>
#di_label = #llvm.di_label<scope = #di_lexical_block, name = "again", file = #di_file, line = 10>
#di_lexical_block_file = #llvm.di_lexical_block_file<scope = #di_lexical_block, file = #di_file, discriminator = 2>
#loc1 = loc(fused<#di_lexical_block>[#loc])
#di_local_variable = #llvm.di_local_variable<scope = #di_lexical_block_file, name = "x", file = #di_file, line = 8, arg = 1, alignInBits = 32, type = #di_basic_type, flags = Artificial>
#loop_annotation = #llvm.loop_annotation<disableNonforced = false, unroll = #loop_unroll, mustProgress = true, startLoc = #loc1>
"builtin.module"() ({
  "builtin.module"() <{sym_name = "sample"}> ({
    "t.numbers"() {a = true, b = -1 : i8, c = -300 : si16, d = 4000000000 : ui32, e = -9223372036854775808 : i64, f = -1 : i65, g = 0 : i128, h = 7 : index, i = 0 : i0, j = 1.500000e+00 : bf16, k = -2.000000e+00 : f16, l = 1.000000e-01 : f32, m = -0.000000e+00 : f64, n = 3.000000e+00 : f80, o = -4.000000e+00 : f128, p = 5.000000e-01 : f8E5M2, q = 2.000000e+00 : tf32} : () -> ()
    "t.others"() {a, b = "x\00y", c = "typed" : i8, d = @flat, e = @outer::@middle::@inner, f = [1, [], {k = i1}], g = #distinct, h = #map, i = #t.unknown<1> : i8} : () -> ()
    "t.elements"() {a = array<i1: true, false>, b = array<f32: 1.000000e+00>, c = array<i64>, d = dense<true> : vector<9xi1>, e = dense<[true, false, true, true, false, false, true, false, true]> : vector<9xi1>, f = dense<[(1.000000e+00,2.000000e+00), (3.000000e+00,4.000000e+00)]> : tensor<2xcomplex<f32>>, g = dense<[1, -2]> : tensor<2xi4>, h = dense<["a", "b"]> : tensor<2x!t.string>, i = dense<"same"> : tensor<3x!t.string>, j = sparse<[[0, 1]], 5> : tensor<2x2xi8>, k = dense_resource<weights> : tensor<2xi16>, l = dense<> : tensor<0xi8>, m = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xtf32>} : () -> ()
    %2:14 = "t.types"() : () -> (none, complex<f64>, tuple<i1, tuple<>>, (i1) -> (), tensor<?x2xi8>, tensor<1xi8, "encoding">, tensor<*xi8>, memref<?x3xi8>, memref<2xi8, strided<[2]>, 1>, memref<*xi8>, memref<*xi8, 2>, vector<2xi8>, vector<2x[4]xi8>, !t.unknown<2>)
    "t.range"() : () -> ()
    "t.short_range"() : () -> ()
    "t.line"() : () -> ()
    "t.nested"() : () -> ()
    "t.fused"() : () -> ()
    "t.unknown"() : () -> ()
    "t.graph"() ({
      %6 = "t.uses_later"(%7, %7) : (i8, i8) -> i8
      %7 = "t.uses_earlier"(%6, %7) : (i8, i8) -> i8
    }, {
    }) : () -> ()
    "func.func"() <{function_type = (i32) -> (), sym_name = "declared", sym_visibility = "private"}> ({
    }) : () -> ()
    "func.func"() <{function_type = (i1, i32) -> i32, sym_name = "branches"}> ({
    ^bb0(%arg3: i1, %arg4: i32):
      %3 = "arith.addi"(%arg4, %arg4) <{overflowFlags = #arith.overflow<nsw>}> : (i32, i32) -> i32
      %4 = "scf.if"(%arg3) ({
        "scf.yield"(%3) : (i32) -> ()
      }, {
        "scf.yield"(%arg4) : (i32) -> ()
      }) : (i1) -> i32
      "cf.cond_br"(%arg3, %4)[^bb2, ^bb1] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, i32) -> ()
    ^bb1:  // pred: ^bb0
      "cf.br"(%3)[^bb2] : (i32) -> ()
    ^bb2(%5: i32):  // 2 preds: ^bb0, ^bb1
      "func.return"(%5) : (i32) -> ()
    }) : () -> ()
    "llvm.mlir.global"() <{addr_space = 0 : i32, dbg_exprs = [#di_global_variable_expression], global_type = i32, linkage = #llvm.linkage<internal>, sym_name = "g", unnamed_addr = 0 : i64, visibility_ = 0 : i64}> ({
    }) : () -> ()
    "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<void (i32)>, linkage = #llvm.linkage<external>, sym_name = "f", unnamed_addr = 0 : i64, visibility_ = 0 : i64}> ({
    ^bb0(%arg2: i32):
      "llvm.intr.dbg.value"(%arg2) <{locationExpr = #llvm.di_expression<>, varInfo = #di_local_variable}> : (i32) -> ()
      "llvm.intr.dbg.label"() <{label = #di_label}> : () -> ()
      "llvm.br"()[^bb1] : () -> ()
    ^bb1:  // 2 preds: ^bb0, ^bb1
      "llvm.br"()[^bb1] <{loop_annotation = #loop_annotation}> : () -> ()
    }) : () -> ()
  }) : () -> ()
  "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<void (i32, ptr)>, linkage = #llvm.linkage<external>, sym_name = "h", unnamed_addr = 0 : i64, visibility_ = 0 : i64}> ({
  ^bb0(%arg0: i32, %arg1: !llvm.ptr):
    %0 = "llvm.add"(%arg0, %arg0) <{overflowFlags = 3 : i32}> : (i32, i32) -> i32
    %1 = "llvm.getelementptr"(%arg1, %0) <{elem_type = i8, noWrapFlags = 3 : i32, rawConstantIndices = array<i32: -2147483648>}> : (!llvm.ptr, i32) -> !llvm.ptr
    "llvm.call"(%0, %1) <{CConv = #llvm.cconv<ccc>, TailCallKind = #llvm.tailcallkind<none>, callee = @h, fastmathFlags = #llvm.fastmath<none>, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 2, 0>}> : (i32, !llvm.ptr) -> ()
    "t.unregistered"() <{key = 1 : i8}> : () -> ()
    "llvm.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

{-#
  dialect_resources: {
    builtin: {
      weights: "0x1000000001000200"
    }
  }
#-}

