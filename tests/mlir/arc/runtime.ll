; RUN: --from=llvm --convert-llvm-to-arc --convert-arc-to-llvm --emit=llvm
; Raising and lowering give the module back.
define void @all(ptr %0, i32 %1) {
  %3 = tail call ptr @swift_retain(ptr nonnull returned %0) #0
  call void @swift_retain_noresult(ptr %3)
  %4 = call ptr @swift_nonatomic_bridgeObjectRetain_n(ptr %0, i32 1)
  call preserve_mostcc void @swift_unknownObjectRelease(ptr %0)
  call void @swift_release_n(ptr %0, i32 %1)
  call void @llvm.objc.release(ptr %0)
  %5 = call zeroext i1 @swift_isUniquelyReferencedNonObjC_nonNull(ptr %0)
  %6 = call noalias ptr @swift_allocObject(ptr %0, i64 32, i64 7)
  call void @swift_fixLifetime(ptr %6)
  ret void
}

declare ptr @swift_retain(ptr)
declare void @swift_retain_noresult(ptr)
declare ptr @swift_nonatomic_bridgeObjectRetain_n(ptr, i32)
declare preserve_mostcc void @swift_unknownObjectRelease(ptr)
declare void @swift_release_n(ptr, i32)
declare void @llvm.objc.release(ptr)
declare i1 @swift_isUniquelyReferencedNonObjC_nonNull(ptr)
declare ptr @swift_allocObject(ptr, i64, i64)
declare void @swift_fixLifetime(ptr)

attributes #0 = { nounwind }
