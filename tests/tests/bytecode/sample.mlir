// Each kind of builtin attribute, type and location, and each attribute for which the llvm dialect has an encoding.
#file = #llvm.di_file<"main.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, producer = "cc", isOptimized = true, emissionKind = Full, nameTableKind = None>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#pointer = #llvm.di_derived_type<tag = DW_TAG_pointer_type, name = "p", baseType = #int, sizeInBits = 64, alignInBits = 8, offsetInBits = 16, dwarfAddressSpace = 0>
#expression = #llvm.di_expression<[DW_OP_deref, DW_OP_LLVM_fragment(0, 32)]>
#array = #llvm.di_composite_type<tag = DW_TAG_array_type, name = "a", file = #file, line = 2, scope = #file, baseType = #int, flags = Vector, sizeInBits = 128, alignInBits = 32, rank = #expression, elements = #llvm.di_subrange<count = 4 : i64, lowerBound = 1 : i64>>
#space = #llvm.di_namespace<name = "n", scope = #file, exportSymbols = true>
#signature = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #llvm.di_null_type, #pointer, #array>
#import = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #file, entity = #space, file = #file, line = 3, name = "m">
#function = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #space, name = "f", linkageName = "_f", file = #file, line = 4, scopeLine = 5, subprogramFlags = "Definition|Optimized", type = #signature, retainedNodes = #import>
#block = #llvm.di_lexical_block<scope = #function, file = #file, line = 6, column = 7>
#local = #llvm.di_local_variable<scope = #llvm.di_lexical_block_file<scope = #block, file = #file, discriminator = 2>, name = "x", file = #file, line = 8, arg = 1, alignInBits = 32, type = #int, flags = Artificial>
#global = #llvm.di_global_variable<scope = #unit, name = "g", linkageName = "_g", file = #file, line = 9, type = #int, isLocalToUnit = true, isDefined = true, alignInBits = 64>
module @sample {
  "t.numbers"() {a = true, b = -1 : i8, c = -300 : si16, d = 4000000000 : ui32, e = -9223372036854775808, f = -1 : i65, g = 0 : i128, h = 7 : index, i = 0 : i0, j = 1.5 : bf16, k = -2.0 : f16, l = 0.1 : f32, m = -0.0, n = 3.0 : f80, o = -4.0 : f128, p = 0.5 : f8E5M2, q = 2.0 : tf32} : () -> ()
  "t.others"() {a, b = "x\00y", c = "typed" : i8, d = @flat, e = @outer::@middle::@inner, f = [1, [], {k = i1}], g = distinct[2]<7 : i8>, h = affine_map<(d0)[s0] -> (d0 + s0)>, i = #t.unknown<1> : i8} : () -> ()
  "t.elements"() {a = array<i1: true, false>, b = array<f32: 1.0>, c = array<i64>, d = dense<true> : vector<9xi1>, e = dense<[true, false, true, true, false, false, true, false, true]> : vector<9xi1>, f = dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>, g = dense<[1, -2]> : tensor<2xi4>, h = dense<["a", "b"]> : tensor<2x!t.string>, i = dense<"same"> : tensor<3x!t.string>, j = sparse<[[0, 1]], [5]> : tensor<2x2xi8>, k = dense_resource<weights> : tensor<2xi16>, l = dense<> : tensor<0xi8>, m = dense<[1.0, 2.0]> : tensor<2xtf32>} : () -> ()
  %types:14 = "t.types"() : () -> (none, complex<f64>, tuple<i1, tuple<>>, (i1) -> (), tensor<?x2xi8>, tensor<1xi8, "encoding">, tensor<*xi8>, memref<?x3xi8>, memref<2xi8, strided<[2]>, 1>, memref<*xi8>, memref<*xi8, 2>, vector<2xi8>, vector<2x[4]xi8>, !t.unknown<2>)
  "t.range"() : () -> () loc("a.src":1:2 to 3:4)
  "t.short_range"() : () -> () loc("a.src":1:2 to :9)
  "t.line"() : () -> () loc("a.src":5)
  "t.nested"() : () -> () loc(callsite("name"("a.src":1:1) at fused<"why">["b.src":2:2, "c.src":3:3]))
  "t.fused"() : () -> () loc(fused["b.src":2:2, "bare"])
  "t.unknown"() : () -> () loc(unknown)
  "t.graph"() ({
    %0 = "t.uses_later"(%1, %1) : (i8, i8) -> i8
    %1 = "t.uses_earlier"(%0, %1) : (i8, i8) -> i8
  }, {
  }) : () -> ()
  func.func private @declared(i32)
  func.func @branches(%flag: i1, %x: i32 loc(unknown)) -> i32 {
    %sum = arith.addi %x, %x overflow<nsw> : i32
    %chosen = scf.if %flag -> i32 {
      scf.yield %sum : i32
    } else {
      scf.yield %x : i32
    }
    cf.cond_br %flag, ^exit(%chosen : i32), ^other
  ^other:
    cf.br ^exit(%sum : i32)
  ^exit(%result: i32):
    return %result : i32
  }
  llvm.mlir.global internal @g() {dbg_exprs = [#llvm.di_global_variable_expression<var = #global, expr = #expression>]} : i32
  llvm.func @f(%x: i32) {
    llvm.intr.dbg.value #local = %x : i32 loc(fused<#function>["main.c":8:1])
    llvm.intr.dbg.label #llvm.di_label<scope = #block, name = "again", file = #file, line = 10>
    llvm.br ^again
  ^again:
    llvm.br ^again {loop_annotation = #llvm.loop_annotation<disableNonforced = false, unroll = <count = 2 : i32>, mustProgress = true, startLoc = loc(fused<#block>["main.c":11:1])>}
  }
}
{-#
  dialect_resources: { builtin: { weights: "0x1000000001000200" } }
#-}
