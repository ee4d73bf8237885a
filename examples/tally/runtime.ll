; What a compiled Tally program needs: the counting that the arc dialect calls by Swift's names, and a way out of a run
; whose check has failed. It is for one thread. The compiler adds it to each program.
;
; An object starts with the address of its class's metadata, and then its count. The fields follow.

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @abort()
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn
declare void @tally_main()

define internal ptr @swift_allocObject(ptr %metadata, i64 %size, i64 %alignment_mask) {
  %object = call ptr @malloc(i64 %size)
  %has_failed = icmp eq ptr %object, null
  br i1 %has_failed, label %fail, label %fill
fail:
  call void @abort()
  unreachable
fill:
  store ptr %metadata, ptr %object
  %count = getelementptr i64, ptr %object, i64 1
  store i64 1, ptr %count
  ret ptr %object
}

define internal void @swift_deallocObject(ptr %object, i64 %size, i64 %alignment_mask) {
  call void @free(ptr %object)
  ret void
}

; Adds to the count of an object, and returns the new count. Null counts as an object that never dies.
define internal i64 @tally.add_to_count(ptr %object, i64 %change) {
  %is_null = icmp eq ptr %object, null
  br i1 %is_null, label %null, label %add
null:
  ret i64 1
add:
  %count = getelementptr i64, ptr %object, i64 1
  %old = load i64, ptr %count
  %new = add i64 %old, %change
  store i64 %new, ptr %count
  ret i64 %new
}

define internal ptr @swift_retain_n(ptr %object, i32 %references) {
  %change = zext i32 %references to i64
  call i64 @tally.add_to_count(ptr %object, i64 %change)
  ret ptr %object
}

define internal void @swift_release_n(ptr %object, i32 %references) {
  %released = zext i32 %references to i64
  %change = sub i64 0, %released
  %left = call i64 @tally.add_to_count(ptr %object, i64 %change)
  %is_alive = icmp sgt i64 %left, 0
  br i1 %is_alive, label %done, label %dead
dead:
  ; A destructor may retain and release its object, which must not destroy it again.
  call i64 @tally.add_to_count(ptr %object, i64 4611686018427387904)
  %metadata = load ptr, ptr %object
  %entry = getelementptr ptr, ptr %metadata, i64 -3
  %destructor = load ptr, ptr %entry
  %has_destructor = icmp ne ptr %destructor, null
  br i1 %has_destructor, label %destroy, label %free
destroy:
  call void %destructor(ptr %object)
  br label %free
free:
  call void @free(ptr %object)
  br label %done
done:
  ret void
}

define internal ptr @swift_retain(ptr %object) {
  %same = call ptr @swift_retain_n(ptr %object, i32 1)
  ret ptr %same
}

define internal void @swift_release(ptr %object) {
  call void @swift_release_n(ptr %object, i32 1)
  ret void
}

define internal i1 @swift_isUniquelyReferenced_native(ptr %object) {
  %count = call i64 @tally.add_to_count(ptr %object, i64 0)
  %is_one = icmp eq i64 %count, 1
  %is_object = icmp ne ptr %object, null
  %is_unique = and i1 %is_one, %is_object
  ret i1 %is_unique
}

; Room for C's `jmp_buf`.
@tally.exit = internal global [64 x i64] zeroinitializer, align 16

; Runs the program for the JIT. It returns 0, or the number of the check that failed.
define i32 @tally.start() {
  %failed_check = call i32 @_setjmp(ptr @tally.exit)
  %is_first_return = icmp eq i32 %failed_check, 0
  br i1 %is_first_return, label %run, label %done
run:
  call void @tally_main()
  br label %done
done:
  ret i32 %failed_check
}

define internal void @tally.check(i1 %holds, i32 %number) alwaysinline {
  br i1 %holds, label %done, label %fail
fail:
  call void @_longjmp(ptr @tally.exit, i32 %number)
  unreachable
done:
  ret void
}
