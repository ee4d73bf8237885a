; The part of Sprig's runtime that is compiled with each program, so that the optimiser can inline it: the fast paths of
; allocation and of the write barrier, and the way out of a run that has failed. The rest is in src/runtime.

; The compiler supplies these.
declare ptr @host.allocate(ptr, ptr, i64)
declare void @host.remember(ptr)
declare i1 @host.print(i64)
declare void @host.fail(i64, i64, i64, i64)

declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn

; The free part of the nursery: its first address, and the one after its last. It is all zeros.
@sprig.free = internal global { ptr, ptr } zeroinitializer
; The newest frame of roots.
@sprig.frames = internal global ptr null
; The address below which the stack must not grow.
@sprig.stack_limit = internal global ptr null
; Room for C's `jmp_buf`.
@sprig.exit = internal global [64 x i64] zeroinitializer, align 16

; What `gc.alloc` calls. src/runtime/heap.rs describes the header.
define internal ptr @sprig.allocate(i64 %check, i64 %bytes, i64 %scanned_words) alwaysinline {
  %size_bits = shl i64 %bytes, 29
  %scanned_bits = shl i64 %scanned_words, 2
  %header = or i64 %size_bits, %scanned_bits
  %object = load ptr, ptr @sprig.free
  %limit = load ptr, ptr getelementptr (ptr, ptr @sprig.free, i64 1)
  %next = getelementptr i8, ptr %object, i64 %bytes
  %fits = icmp ule ptr %next, %limit
  br i1 %fits, label %fast, label %slow
fast:
  store ptr %next, ptr @sprig.free
  store i64 %header, ptr %object
  ret ptr %object
slow:
  %made = call ptr @sprig.allocate_slowly(i64 %check, i64 %header)
  ret ptr %made
}

define internal ptr @sprig.allocate_slowly(i64 %check, i64 %header) noinline cold {
  %frames = load ptr, ptr @sprig.frames
  %object = call ptr @host.allocate(ptr @sprig.free, ptr %frames, i64 %header)
  %has_failed = icmp eq ptr %object, null
  br i1 %has_failed, label %fail, label %done
fail:
  call void @sprig.fail(i64 %check, i64 0, i64 0, i64 0)
  unreachable
done:
  ret ptr %object
}

; What `gc.write_barrier` calls. Only the first write to an old object after a collection has to be recorded.
define internal void @sprig.write_barrier(ptr %object) alwaysinline {
  %header = load i64, ptr %object
  %watched_bit = and i64 %header, 2
  %is_watched = icmp ne i64 %watched_bit, 0
  br i1 %is_watched, label %remember, label %done
remember:
  call void @host.remember(ptr %object) cold
  br label %done
done:
  ret void
}

define internal i1 @sprig.stack_has_room() alwaysinline {
  %here = alloca i8
  %limit = load ptr, ptr @sprig.stack_limit
  %has_room = icmp ugt ptr %here, %limit
  ret i1 %has_room
}

define internal void @sprig.print(i64 %number) noinline {
  %is_printed = call i1 @host.print(i64 %number)
  br i1 %is_printed, label %done, label %stop
stop:
  call void @sprig.stop()
  unreachable
done:
  ret void
}

define internal void @sprig.fail(i64 %check, i64 %first, i64 %second, i64 %third) noinline noreturn cold {
  call void @host.fail(i64 %check, i64 %first, i64 %second, i64 %third)
  call void @sprig.stop()
  unreachable
}

; Leaves the program. The host knows why, and no frame of Rust lies in between.
define internal void @sprig.stop() noreturn cold {
  call void @_longjmp(ptr @sprig.exit, i32 1)
  unreachable
}

; Runs the program, whose calls may take that many bytes of the stack.
define void @sprig.start(ptr %main, i64 %stack_bytes) {
  %here = alloca i8
  %downward = sub i64 0, %stack_bytes
  %limit = getelementptr i8, ptr %here, i64 %downward
  store ptr %limit, ptr @sprig.stack_limit
  %has_stopped = call i32 @_setjmp(ptr @sprig.exit)
  %is_first_return = icmp eq i32 %has_stopped, 0
  br i1 %is_first_return, label %run, label %done
run:
  call void %main(ptr addrspace(10) null)
  br label %done
done:
  ret void
}
