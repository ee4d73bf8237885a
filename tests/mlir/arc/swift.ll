; RUN: --from=llvm --convert-llvm-to-arc --arc-optimize --arc-expand=return-three --convert-arc-to-llvm --emit=llvm
%metadata = type { ptr, ptr, i64 }
%object = type <{ { ptr, i64 }, i64, i64 }>
@fixed = private constant %metadata { ptr @destroy, ptr null, i64 1024 }
@changeable = private global %metadata { ptr @destroy, ptr null, i64 1024 }
@replaceable = weak constant %metadata { ptr @destroy, ptr null, i64 1024 }

define private swiftcc void @destroy(ptr swiftself %self) {
  call void @swift_deallocObject(ptr %self, i64 32, i64 7)
  ret void
}

; Only the first object goes: the others may get another destructor, or are written by a volatile store.
define void @objects(ptr %other) {
  %a = call ptr @swift_allocObject(ptr getelementptr (%metadata, ptr @fixed, i32 0, i32 2), i64 32, i64 7)
  %a.field = getelementptr %object, ptr %a, i32 0, i32 1
  call void @llvm.memset.p0.i64(ptr %a.field, i8 0, i64 16, i1 false)
  call void @swift_release(ptr %a)
  %b = call ptr @swift_allocObject(ptr getelementptr (%metadata, ptr @changeable, i32 0, i32 2), i64 32, i64 7)
  call void @swift_release(ptr %b)
  %c = call ptr @swift_allocObject(ptr getelementptr (%metadata, ptr @replaceable, i32 0, i32 2), i64 32, i64 7)
  call void @swift_release(ptr %c)
  %d = call ptr @swift_allocObject(ptr getelementptr (i8, ptr @fixed, i64 16), i64 32, i64 7)
  store ptr %other, ptr %d
  call void @swift_release(ptr %d)
  %e = call ptr @swift_allocObject(ptr null, i64 32, i64 7)
  %e.field = getelementptr i8, ptr %e, i64 16
  store volatile i64 1, ptr %e.field
  call void @swift_release(ptr %e)
  ret void
}

; The pair goes: casts hide nothing, a small string is no object, and a trap needs no reference.
define void @optional(i64 %bits, i1 %overflows) {
  %x = inttoptr i64 %bits to ptr
  %kept = call ptr @swift_retain(ptr %x)
  call void @swift_bridgeObjectRelease(ptr inttoptr (i64 -2305843009213693952 to ptr))
  %is_nil = icmp eq i64 %bits, 0
  br i1 %is_nil, label %none, label %some
some:
  br i1 %overflows, label %trap, label %done
done:
  %again = inttoptr i64 %bits to ptr
  call void @swift_release(ptr %again)
  ret void
none:
  ret void
trap:
  call void asm sideeffect "", "n"(i32 0)
  call void @llvm.trap()
  unreachable
}

define weak void @may_be_replaced() {
  ret void
}

; These pairs stay.
define void @barriers(ptr %x, ptr %y, ptr %z, ptr %flag) {
  %1 = call ptr @swift_retain(ptr %x)
  call void @may_be_replaced()
  call void @swift_release(ptr %x)
  %2 = call ptr @swift_retain(ptr %y)
  store atomic i64 1, ptr %flag release, align 8
  call void @swift_release(ptr %y)
  %3 = call ptr @swift_retain(ptr %z)
  %4 = call ptr @swift_retain(ptr %z)
  %count = call i64 @swift_retainCount(ptr %x)
  call void @swift_release(ptr %z)
  call void @swift_release(ptr %z)
  ret void
}

; The two stores overlap, so the word is not known to be null.
define void @overlap(ptr %p) {
  store ptr null, ptr %p
  %half = getelementptr i8, ptr %p, i64 4
  store i64 1, ptr %half
  %old = load ptr, ptr %p
  call void @swift_release(ptr %old)
  ret void
}

define { i64, i64, ptr } @three(ptr %x, i64 %n) {
  %kept = call ptr @swift_retain(ptr %x)
  %1 = insertvalue { i64, i64, ptr } undef, ptr %x, 2
  %m = add i64 %n, 1
  %2 = insertvalue { i64, i64, ptr } %1, i64 %n, 0
  %3 = insertvalue { i64, i64, ptr } %2, i64 %m, 1
  ret { i64, i64, ptr } %3
}

declare ptr @swift_allocObject(ptr, i64, i64)
declare void @swift_deallocObject(ptr, i64, i64)
declare ptr @swift_retain(ptr)
declare void @swift_release(ptr)
declare void @swift_bridgeObjectRelease(ptr)
declare i64 @swift_retainCount(ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.trap()
