; RUN: --from=llvm --convert-llvm-to-arc
define i64 @raised(ptr %x) {
  %y = call ptr @swift_nonatomic_retain_n(ptr %x, i32 3)
  call void @swift_bridgeObjectRelease(ptr %y)
  %z = call ptr @objc_retain(ptr %x)
  %u = call i1 @swift_isUniquelyReferenced_nonNull_native(ptr %x)
  %o = call ptr @swift_allocObject(ptr null, i64 16, i64 7)
  call void @__swift_fixLifetime(ptr %o)
  %t = call { i64, i64, i64 } @swift_retainAndReturnThree(ptr %x, i64 1, i64 2, i64 3)
  %w = extractvalue { i64, i64, i64 } %t, 1
  ret i64 %w
}

; A count that is unknown or zero, a bundle, another signature, a function of the module, and a call that must be last.
define void @left(ptr %x, i32 %n) {
  %a = call ptr @swift_nonatomic_retain_n(ptr %x, i32 %n)
  %b = call ptr @swift_nonatomic_retain_n(ptr %x, i32 0)
  call void @swift_bridgeObjectRelease(ptr %x) [ "tag"() ]
  call void @swift_retain(ptr %x)
  call void @swift_release(ptr %x)
  ret void
}

define void @swift_release(ptr %x) {
  musttail call void @swift_bridgeObjectRelease(ptr %x)
  ret void
}

define private void @__swift_fixLifetime(ptr %x) {
  ret void
}

declare ptr @swift_nonatomic_retain_n(ptr, i32)
declare void @swift_bridgeObjectRelease(ptr)
declare ptr @objc_retain(ptr)
declare i1 @swift_isUniquelyReferenced_nonNull_native(ptr)
declare ptr @swift_allocObject(ptr, i64, i64)
declare { i64, i64, i64 } @swift_retainAndReturnThree(ptr, i64, i64, i64)
declare void @swift_retain(ptr)
