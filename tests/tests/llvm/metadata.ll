@g = global i32 1, !dbg !5, !dbg !32

declare !dbg !33 void @declared()

define void @f(ptr %0, i1 %1) !dbg !6 !prof !34 {
    #dbg_declare(ptr %0, !39, !DIExpression(), !36)
    #dbg_value(ptr %0, !41, !DIExpression(DW_OP_LLVM_convert, 16, DW_ATE_signed, DW_OP_stack_value), !40)
    #dbg_label(!42, !40)
  call void @llvm.experimental.noalias.scope.decl(metadata !45)
  %3 = load ptr, ptr %0, !dbg !46, !tbaa !49, !alias.scope !45, !noalias !54, !nontemporal !55, !llvm.access.group !56, !mmra !57
  store ptr %0, ptr %0, !dbg !65, !tbaa !68, !llvm.access.group !70, !mmra !72
  store ptr %0, ptr %0, !dbg !73
  store ptr %0, ptr %0, !dbg !74
  store ptr %0, ptr %0, !dbg !75
  br label %4, !dbg !76

4:
  br i1 %1, label %4, label %5, !dbg !77, !prof !78, !llvm.loop !119

5:
  ret void, !dbg !120
}

declare void @llvm.experimental.noalias.scope.decl(metadata)

!llvm.dbg.cu = !{!1, !62}

!llvm.module.flags = !{!122}

!0 = !DIFile(filename: "a.c", directory: "/d")
!1 = distinct !DICompileUnit(language: DW_LANG_Fortran95, file: !0, producer: "p", isOptimized: false, runtimeVersion: 0, splitDebugFilename: "x.dwo", emissionKind: FullDebug, nameTableKind: GNU, globals: !121)
!2 = !DIModule(scope: !1, name: "m", configMacros: "c", includePath: "i", apinotes: "a", file: !0, line: 3, isDecl: true)
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DIGlobalVariable(name: "g", linkageName: "gl", scope: !2, file: !0, type: !3, isLocal: true, isDefinition: true, align: 8)
!5 = !DIGlobalVariableExpression(var: !4, expr: !DIExpression())
!6 = distinct !DISubprogram(name: "f", linkageName: "fl", scope: !0, file: !0, line: 2, type: !25, scopeLine: 3, spFlags: DISPFlagDefinition | DISPFlagPure | DISPFlagMainSubprogram, unit: !1, retainedNodes: !29)
!7 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "s", scope: !8, file: !0, line: 3, size: 64, align: 8, flags: DIFlagPublic | DIFlagNonTrivial, elements: !12)
!8 = !DINamespace(scope: null, exportSymbols: true)
!9 = !DIBasicType(tag: DW_TAG_unspecified_type)
!10 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !7, size: 64, align: 8, offset: 4, extraData: !9, dwarfAddressSpace: 0)
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null)
!12 = !{!10, !11}
!13 = distinct !DIGlobalVariable(name: "n", scope: null, file: !0, line: 1, type: !3, isLocal: false, isDefinition: false)
!14 = !DISubrange(count: 0, lowerBound: -1, stride: !13)
!15 = !DISubrange(upperBound: !DIExpression(DW_OP_constu, 3, DW_OP_deref))
!16 = !DISubrange()
!17 = !DIGenericSubrange(count: !13, lowerBound: !DIExpression(DW_OP_consts, 18446744073709551615), stride: !DIExpression(DW_OP_deref))
!18 = !{!14, !15, !16, !17}
!19 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, elements: !18, dataLocation: !DIExpression(DW_OP_push_object_address, DW_OP_deref), associated: !DIExpression(), allocated: !DIExpression(DW_OP_lit0), rank: !DIExpression(DW_OP_lit0))
!20 = !DIStringType(name: "c", stringLength: !13, stringLengthExpression: !DIExpression(DW_OP_deref), stringLocationExpression: !DIExpression(DW_OP_deref), size: 8, align: 8, encoding: DW_ATE_ASCII)
!21 = distinct !DICompositeType(tag: DW_TAG_enumeration_type, name: "e")
!22 = distinct !DICompositeType(tag: DW_TAG_class_type, flags: DIFlagFwdDecl)
!23 = distinct !DICompositeType(tag: DW_TAG_union_type)
!24 = !{null, !7, !19, !20, !21, !22, !23}
!25 = !DISubroutineType(cc: DW_CC_normal, types: !24)
!26 = !DIImportedEntity(tag: DW_TAG_imported_declaration, scope: !6, entity: !4)
!27 = !{!26}
!28 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "i", scope: !6, entity: !2, file: !0, line: 1, elements: !27)
!29 = !{!28}
!30 = !DICommonBlock(scope: !6, declaration: !13, name: "cb", file: !0, line: 2)
!31 = distinct !DIGlobalVariable(name: "c", scope: !30, file: !0, line: 1, type: !3, isLocal: false, isDefinition: true)
!32 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression(DW_OP_plus_uconst, 4))
!33 = !DISubprogram(name: "d", scope: null, virtualIndex: 0, spFlags: DISPFlagVirtual)
!34 = !{!"function_entry_count", i64 7}
!35 = distinct !DILexicalBlock(scope: !6)
!36 = !DILocation(line: 5, column: 6, scope: !35)
!37 = !DIFile(filename: "b.h", directory: "")
!38 = distinct !DILexicalBlockFile(scope: !35, file: !37, discriminator: 0)
!39 = !DILocalVariable(name: "v", arg: 1, scope: !38, file: !0, line: 1, type: !3, flags: DIFlagArtificial, align: 8)
!40 = !DILocation(line: 5, column: 7, scope: !6)
!41 = !DILocalVariable(scope: !6)
!42 = !DILabel(scope: !6, name: "l", file: !0, line: 2)
!43 = distinct !{!43, !"dom"}
!44 = distinct !{!44, !43}
!45 = !{!44}
!46 = !DILocation(line: 6, scope: !6)
!47 = distinct !{!47}
!48 = !{!"i", !47, i64 0}
!49 = !{!48, !48, i64 0, i64 1}
!50 = !{!"named", !"x"}
!51 = !{!"s", !50, !"d"}
!52 = distinct !{!52}
!53 = !{!"t", !52}
!54 = !{!51, !53}
!55 = !{i32 1}
!56 = distinct !{}
!57 = !{!"a", !"b"}
!58 = !DILocation(line: 7, column: 1, scope: !6)
!59 = distinct !DISubprogram(name: "in", scope: null, file: !37, type: !61, spFlags: DISPFlagDefinition, unit: !62, annotations: !64)
!60 = !{}
!61 = !DISubroutineType(types: !60)
!62 = distinct !DICompileUnit(language: DW_LANG_C, file: !0, isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!63 = !{!"note", !"hot"}
!64 = !{!63}
!65 = !DILocation(line: 1, column: 1, scope: !59, inlinedAt: !58)
!66 = !{!"r"}
!67 = !{!"j", !66, i64 0}
!68 = !{!67, !67, i64 0}
!69 = distinct !{}
!70 = !{!56, !69}
!71 = !{!"c", !"b"}
!72 = !{!57, !71}
!73 = !DILocation(line: 8, column: 1, scope: !6)
!74 = !DILocation(line: 9, scope: !6)
!75 = !DILocation(line: 0, scope: !6)
!76 = !DILocation(line: 12, column: 1, scope: !6)
!77 = !DILocation(line: 14, column: 1, scope: !6)
!78 = !{!"branch_weights", i32 3, i32 4}
!79 = !DILocation(line: 1, column: 2, scope: !6)
!80 = !DILocation(line: 3, column: 4, scope: !35)
!81 = !{!"llvm.loop.disable_nonforced"}
!82 = !{!"llvm.loop.mustprogress"}
!83 = !{!"llvm.loop.isvectorized", i32 1}
!84 = !{!"llvm.loop.vectorize.enable", i1 true}
!85 = !{!"llvm.loop.vectorize.predicate.enable", i1 false}
!86 = !{!"llvm.loop.vectorize.scalable.enable", i1 true}
!87 = !{!"llvm.loop.vectorize.width", i32 16}
!88 = distinct !{!88, !81}
!89 = !{!"llvm.loop.vectorize.followup_vectorized", !88}
!90 = !{!"llvm.loop.vectorize.followup_epilogue", !88}
!91 = !{!"llvm.loop.vectorize.followup_all", !88}
!92 = !{!"llvm.loop.interleave.count", i32 2}
!93 = !{!"llvm.loop.unroll.enable"}
!94 = !{!"llvm.loop.unroll.count", i32 1}
!95 = !{!"llvm.loop.unroll.runtime.disable", i1 true}
!96 = !{!"llvm.loop.unroll.full"}
!97 = !{!"llvm.loop.unroll.followup_unrolled", !88}
!98 = !{!"llvm.loop.unroll.followup_remainder", !88}
!99 = !{!"llvm.loop.unroll.followup_all", !88}
!100 = !{!"llvm.loop.unroll_and_jam.disable"}
!101 = !{!"llvm.loop.unroll_and_jam.count", i32 2}
!102 = !{!"llvm.loop.unroll_and_jam.followup_outer", !88}
!103 = !{!"llvm.loop.unroll_and_jam.followup_inner", !88}
!104 = !{!"llvm.loop.unroll_and_jam.followup_remainder_outer", !88}
!105 = !{!"llvm.loop.unroll_and_jam.followup_remainder_inner", !88}
!106 = !{!"llvm.loop.unroll_and_jam.followup_all", !88}
!107 = !{!"llvm.licm.disable"}
!108 = !{!"llvm.loop.licm_versioning.disable"}
!109 = !{!"llvm.loop.distribute.enable", i1 false}
!110 = !{!"llvm.loop.distribute.followup_coincident", !88}
!111 = !{!"llvm.loop.distribute.followup_sequential", !88}
!112 = !{!"llvm.loop.distribute.followup_fallback", !88}
!113 = !{!"llvm.loop.distribute.followup_all", !88}
!114 = !{!"llvm.loop.pipeline.disable", i1 false}
!115 = !{!"llvm.loop.pipeline.initiationinterval", i32 2}
!116 = !{!"llvm.loop.peeled.count", i32 1}
!117 = !{!"llvm.loop.unswitch.partial.disable"}
!118 = !{!"llvm.loop.parallel_accesses", !56, !69}
!119 = distinct !{!119, !79, !80, !81, !82, !83, !84, !85, !86, !87, !89, !90, !91, !92, !93, !94, !95, !96, !97, !98, !99, !100, !101, !102, !103, !104, !105, !106, !107, !108, !109, !110, !111, !112, !113, !114, !115, !116, !117, !118}
!120 = !DILocation(line: 15, column: 1, scope: !6)
!121 = !{!5, !32}
!122 = !{i32 2, !"Debug Info Version", i32 3}
