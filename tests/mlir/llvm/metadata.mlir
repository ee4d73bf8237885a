// RUN: --mlir-print-debuginfo
// Each of MLIR's attributes and ops for metadata, with the aliases that mlir-opt gives them.
#access_group = #llvm.access_group<id = distinct[0]<>>
#access_group1 = #llvm.access_group<id = distinct[1]<>>
#alias_scope_domain = #llvm.alias_scope_domain<id = distinct[2]<>, description = "dom">
#alias_scope_domain1 = #llvm.alias_scope_domain<id = "named", description = "x">
#alias_scope_domain2 = #llvm.alias_scope_domain<id = distinct[3]<>>
#di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#di_basic_type1 = #llvm.di_basic_type<tag = DW_TAG_unspecified_type, name = "">
#di_composite_type = #llvm.di_composite_type<recId = distinct[4]<>, isRecSelf = true>
#di_composite_type1 = #llvm.di_composite_type<tag = DW_TAG_enumeration_type, name = "e">
#di_composite_type2 = #llvm.di_composite_type<tag = DW_TAG_class_type, flags = FwdDecl>
#di_composite_type3 = #llvm.di_composite_type<tag = DW_TAG_union_type>
#di_derived_type = #llvm.di_derived_type<tag = DW_TAG_pointer_type>
#di_file = #llvm.di_file<"a.c" in "/d">
#di_file1 = #llvm.di_file<"b.h" in "">
#di_namespace = #llvm.di_namespace<exportSymbols = true>
#di_null_type = #llvm.di_null_type
#di_subprogram = #llvm.di_subprogram<recId = distinct[5]<>, isRecSelf = true>
#loc = loc(unknown)
#loc15 = loc("a.c":1:2)
#loc16 = loc("a.c":3:4)
#loop_annotation = #llvm.loop_annotation<disableNonforced = true>
#loop_interleave = #llvm.loop_interleave<count = 2 : i64>
#loop_licm = #llvm.loop_licm<disable = true, versioningDisable = true>
#loop_peeled = #llvm.loop_peeled<count = 1 : i64>
#loop_pipeline = #llvm.loop_pipeline<disable = false, initiationinterval = 2 : i64>
#loop_unswitch = #llvm.loop_unswitch<partialDisable = true>
#mmra_tag = #llvm.mmra_tag<"a":"b">
#mmra_tag1 = #llvm.mmra_tag<"c":"b">
#tbaa_root = #llvm.tbaa_root
#tbaa_root1 = #llvm.tbaa_root<id = "r">
#alias_scope = #llvm.alias_scope<id = distinct[6]<>, domain = #alias_scope_domain>
#alias_scope1 = #llvm.alias_scope<id = "s", domain = #alias_scope_domain1, description = "d">
#alias_scope2 = #llvm.alias_scope<id = "t", domain = #alias_scope_domain2>
#di_compile_unit = #llvm.di_compile_unit<id = distinct[7]<>, sourceLanguage = DW_LANG_Fortran95, file = #di_file, producer = "p", isOptimized = false, emissionKind = Full, nameTableKind = GNU, splitDebugFilename = "x.dwo">
#di_derived_type1 = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #di_composite_type, sizeInBits = 64, alignInBits = 8, offsetInBits = 4, dwarfAddressSpace = 0, extraData = #di_basic_type1>
#di_global_variable = #llvm.di_global_variable<name = "n", file = #di_file, line = 1, type = #di_basic_type>
#loop_distribute = #llvm.loop_distribute<disable = true, followupCoincident = #loop_annotation, followupSequential = #loop_annotation, followupFallback = #loop_annotation, followupAll = #loop_annotation>
#loop_unroll = #llvm.loop_unroll<disable = false, count = 1 : i64, runtimeDisable = true, full = true, followupUnrolled = #loop_annotation, followupRemainder = #loop_annotation, followupAll = #loop_annotation>
#loop_unroll_and_jam = #llvm.loop_unroll_and_jam<disable = true, count = 2 : i64, followupOuter = #loop_annotation, followupInner = #loop_annotation, followupRemainderOuter = #loop_annotation, followupRemainderInner = #loop_annotation, followupAll = #loop_annotation>
#loop_vectorize = #llvm.loop_vectorize<disable = false, predicateEnable = false, scalableEnable = true, width = 16 : i32, followupVectorized = #loop_annotation, followupEpilogue = #loop_annotation, followupAll = #loop_annotation>
#di_composite_type4 = #llvm.di_composite_type<recId = distinct[4]<>, tag = DW_TAG_structure_type, name = "s", file = #di_file, line = 3, scope = #di_namespace, flags = "Public|NonTrivial", sizeInBits = 64, alignInBits = 8, elements = #di_derived_type1, #di_derived_type>
#di_module = #llvm.di_module<file = #di_file, scope = #di_compile_unit, name = "m", configMacros = "c", includePath = "i", apinotes = "a", line = 3, isDecl = true>
#di_string_type = #llvm.di_string_type<tag = DW_TAG_string_type, name = "c", sizeInBits = 8, alignInBits = 8, stringLength = #di_global_variable, stringLengthExp = <[DW_OP_deref]>, stringLocationExp = <[DW_OP_deref]>, encoding = DW_ATE_ASCII>
#tbaa_type_desc = #llvm.tbaa_type_desc<id = "i", members = {<#tbaa_root, 0>}>
#tbaa_type_desc1 = #llvm.tbaa_type_desc<id = "j", members = {<#tbaa_root1, 0>}>
#di_composite_type5 = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #di_basic_type, dataLocation = <[DW_OP_push_object_address, DW_OP_deref]>, rank = <[DW_OP_lit0]>, allocated = <[DW_OP_lit0]>, associated = <>, elements = #llvm.di_subrange<count = 0 : i64, lowerBound = -1 : i32, stride = #di_global_variable>, #llvm.di_subrange<upperBound = #llvm.di_expression<[DW_OP_constu(3), DW_OP_deref]>>, #llvm.di_subrange<>, #llvm.di_generic_subrange<count = #di_global_variable, lowerBound = #llvm.di_expression<[DW_OP_consts(18446744073709551615)]>, stride = #llvm.di_expression<[DW_OP_deref]>>>
#di_global_variable1 = #llvm.di_global_variable<scope = #di_module, name = "g", linkageName = "gl", file = #di_file, line = 0, type = #di_basic_type, isLocalToUnit = true, isDefined = true, alignInBits = 8>
#tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc, access_type = #tbaa_type_desc, offset = 0, constant = true>
#tbaa_tag1 = #llvm.tbaa_tag<base_type = #tbaa_type_desc1, access_type = #tbaa_type_desc1, offset = 0>
#di_global_variable_expression = #llvm.di_global_variable_expression<var = #di_global_variable1, expr = <>>
#di_imported_entity = #llvm.di_imported_entity<tag = DW_TAG_imported_declaration, scope = #di_subprogram, entity = #di_global_variable1>
#di_subroutine_type1 = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #di_null_type, #di_composite_type4, #di_composite_type5, #di_string_type, #di_composite_type1, #di_composite_type2, #di_composite_type3>
#di_imported_entity1 = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #di_subprogram, entity = #di_module, file = #di_file, line = 1, name = "i", elements = #di_imported_entity>
#di_subprogram3 = #llvm.di_subprogram<recId = distinct[5]<>, id = distinct[8]<>, compileUnit = #di_compile_unit, scope = #di_file, name = "f", linkageName = "fl", file = #di_file, line = 2, scopeLine = 3, subprogramFlags = "Definition|Pure|MainSubprogram", type = #di_subroutine_type1, retainedNodes = #di_imported_entity1>
#di_common_block = #llvm.di_common_block<scope = #di_subprogram3, decl = #di_global_variable, name = "cb", file = #di_file, line = 2>
#di_label = #llvm.di_label<scope = #di_subprogram3, name = "l", file = #di_file, line = 2>
#di_lexical_block = #llvm.di_lexical_block<scope = #di_subprogram3>
#di_local_variable = #llvm.di_local_variable<scope = #di_subprogram3>
#loc26 = loc(fused<#di_subprogram3>[#loc15])
#di_global_variable2 = #llvm.di_global_variable<scope = #di_common_block, name = "c", file = #di_file, line = 1, type = #di_basic_type, isDefined = true>
#di_lexical_block_file = #llvm.di_lexical_block_file<scope = #di_lexical_block, file = #di_file1, discriminator = 0>
#loc28 = loc(fused<#di_lexical_block>[#loc16])
#di_global_variable_expression1 = #llvm.di_global_variable_expression<var = #di_global_variable2, expr = <[DW_OP_plus_uconst(4)]>>
#di_local_variable1 = #llvm.di_local_variable<scope = #di_lexical_block_file, name = "v", file = #di_file, line = 1, arg = 1, alignInBits = 8, type = #di_basic_type, flags = Artificial>
#loop_annotation1 = #llvm.loop_annotation<disableNonforced = true, vectorize = #loop_vectorize, interleave = #loop_interleave, unroll = #loop_unroll, unrollAndJam = #loop_unroll_and_jam, licm = #loop_licm, distribute = #loop_distribute, pipeline = #loop_pipeline, peeled = #loop_peeled, unswitch = #loop_unswitch, mustProgress = true, isVectorized = true, startLoc = #loc26, endLoc = #loc28, parallelAccesses = #access_group, #access_group1>
module {
  llvm.mlir.global external @g(1 : i32) {addr_space = 0 : i32, dbg_exprs = [#di_global_variable_expression, #di_global_variable_expression1]} : i32 loc(#loc)
  llvm.func @declared() loc(#loc18)
  llvm.func @f(%arg0: !llvm.ptr loc(unknown), %arg1: i1 loc(unknown)) attributes {function_entry_count = 7 : i64} {
    llvm.intr.dbg.declare #di_local_variable1 = %arg0 : !llvm.ptr loc(#loc27)
    llvm.intr.dbg.value #di_local_variable #llvm.di_expression<[DW_OP_LLVM_convert(16, DW_ATE_signed), DW_OP_stack_value]> = %arg0 : !llvm.ptr loc(#loc4)
    llvm.intr.dbg.label #di_label loc(#loc4)
    llvm.intr.experimental.noalias.scope.decl #alias_scope loc(#loc)
    %0 = llvm.load %arg0 {access_groups = [#access_group], alias_scopes = [#alias_scope], llvm.mmra = #mmra_tag, noalias_scopes = [#alias_scope1, #alias_scope2], nontemporal, tbaa = [#tbaa_tag]} : !llvm.ptr -> !llvm.ptr loc(#loc19)
    llvm.store %arg0, %arg0 {access_groups = [#access_group, #access_group1], llvm.mmra = [#mmra_tag, #mmra_tag1], tbaa = [#tbaa_tag1]} : !llvm.ptr, !llvm.ptr loc(#loc24)
    llvm.store %arg0, %arg0 : !llvm.ptr, !llvm.ptr loc(#loc20)
    llvm.store %arg0, %arg0 : !llvm.ptr, !llvm.ptr loc(#loc21)
    llvm.store %arg0, %arg0 : !llvm.ptr, !llvm.ptr loc(#loc22)
    llvm.br ^bb1 loc(#loc13)
  ^bb1:  // 2 preds: ^bb0, ^bb1
    llvm.cond_br %arg1 weights([3, 4]), ^bb1, ^bb2 {loop_annotation = #loop_annotation1} loc(#loc14)
  ^bb2:  // pred: ^bb1
    llvm.return loc(#loc17)
  } loc(#loc25)
} loc(#loc)
#di_subprogram1 = #llvm.di_subprogram<name = "d", subprogramFlags = Virtual>
#di_subroutine_type = #llvm.di_subroutine_type<>
#loc1 = loc("a.c":1:1)
#loc2 = loc("a.c":2:1)
#loc3 = loc("a.c":5:6)
#loc4 = loc("a.c":5:7)
#loc5 = loc("a.c":6:70000)
#loc6 = loc("b.h":1:1)
#loc7 = loc("a.c":7:1)
#loc8 = loc("a.c":8:1)
#loc9 = loc("a.c":9:1)
#loc10 = loc("a.c":9:4)
#loc11 = loc("a.c":10:1)
#loc12 = loc("a.c":11:4)
#loc13 = loc("a.c":12:1 to 13:2)
#loc14 = loc("a.c":14:1)
#loc17 = loc("a.c":15:1)
#di_compile_unit1 = #llvm.di_compile_unit<id = distinct[9]<>, sourceLanguage = DW_LANG_C, file = #di_file, isOptimized = true, emissionKind = LineTablesOnly>
#loc18 = loc(fused<#di_subprogram1>[#loc1])
#loc19 = loc("n"(#loc5))
#loc20 = loc(callsite(#loc6 at #loc8))
#loc21 = loc(fused[#loc9, #loc10])
#loc22 = loc(fused[#loc11, #loc12])
#di_subprogram2 = #llvm.di_subprogram<id = distinct[10]<>, compileUnit = #di_compile_unit1, name = "in", file = #di_file1, subprogramFlags = Definition, type = #di_subroutine_type, annotations = #llvm.di_annotation<name = "note", value = "hot">>
#loc23 = loc(fused<#di_subprogram2>[#loc6])
#loc24 = loc(callsite(#loc23 at #loc7))
#loc25 = loc(fused<#di_subprogram3>[#loc2])
#loc27 = loc(fused<#di_lexical_block>[#loc3])

