; RUN: --from=llvm --jit=main
; What a front end emits besides arithmetic. Each function gives one line of the output.

%pair = type { i64, i8 }
%large = type { i64, i64, i64, i64, double }

@text = private constant [6 x i8] c"%d %g\00"
@numbers = constant [3 x i16] [i16 5, i16 -6, i16 7]
@second = alias i16, getelementptr (i16, ptr @numbers, i64 1)
@offsets = constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @numbers to i64), i64 ptrtoint (ptr @offsets to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @offsets to i64)) to i32)]
@labels = constant [2 x ptr] [ptr blockaddress(@computed_goto, %again), ptr blockaddress(@computed_goto, %done)]
@exit = global [64 x i64] zeroinitializer, align 16
@absent = extern_weak global i8

declare i32 @snprintf(ptr, i64, ptr, ...)
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32)

; -6, through a table of distances and an alias
define i16 @relative() {
  %address = call ptr @llvm.load.relative.i32(ptr @offsets, i32 4)
  %number = load i16, ptr %address
  ret i16 %number
}

; 8, since the loop doubles until it gets there
define i32 @computed_goto() {
  br label %again
again:
  %old = phi i32 [ 1, %0 ], [ %new, %again ]
  %new = shl i32 %old, 1
  %index = lshr i32 %new, 3
  %entry = getelementptr ptr, ptr @labels, i32 %index
  %label = load ptr, ptr %entry
  indirectbr ptr %label, [label %again, label %done]
done:
  ret i32 %new
}

; The sum of pairs of an integer and a double
define double @sum(i32 %count, ...) {
  %list = alloca [32 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  br label %next
next:
  %left = phi i32 [ %count, %0 ], [ %fewer, %next ]
  %total = phi double [ 0.0, %0 ], [ %more, %next ]
  %integer = va_arg ptr %list, i32
  %double = va_arg ptr %list, double
  %converted = sitofp i32 %integer to double
  %both = fadd double %converted, %double
  %more = fadd double %total, %both
  %fewer = sub i32 %left, 1
  %is_done = icmp eq i32 %fewer, 0
  br i1 %is_done, label %done, label %next
done:
  call void @llvm.va_end.p0(ptr %list)
  ret double %more
}

; 5, the length of "7 2.5"
define i32 @formatted() {
  %length = call i32 (ptr, i64, ptr, ...) @snprintf(ptr null, i64 0, ptr @text, i32 7, double 2.5)
  ret i32 %length
}

; It changes only its copy.
define void @changed(ptr sret(%pair) %result, ptr byval(%pair) %copy) {
  store i64 9, ptr %copy
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %copy, i64 16, i1 false)
  ret void
}

define %large @too_large_for_registers(i64 %x) {
  %result = insertvalue %large { i64 1, i64 2, i64 3, i64 0, double 0.5 }, i64 %x, 3
  ret %large %result
}

; 3 + 9: the caller's struct is unchanged
define i64 @structs() {
  %original = alloca %pair
  %result = alloca %pair, align 64
  store %pair { i64 3, i8 4 }, ptr %original
  call void @changed(ptr sret(%pair) %result, ptr byval(%pair) %original)
  %kept = load i64, ptr %original
  %returned = load i64, ptr %result
  %sum = add i64 %kept, %returned
  %large = call %large @too_large_for_registers(i64 %sum)
  %field = extractvalue %large %large, 3
  ret i64 %field
}

; 42, from a value that only the second return needs
define i32 @jumps(i32 %x) {
  %kept = mul i32 %x, 7
  %second = call i32 @_setjmp(ptr @exit)
  %is_first = icmp eq i32 %second, 0
  br i1 %is_first, label %jump, label %done
jump:
  call void @_longjmp(ptr @exit, i32 1)
  unreachable
done:
  ret i32 %kept
}

; 1: each turn of a loop gets a slot of its own
define i64 @slots_in_a_loop() {
  br label %turn
turn:
  %number = phi i64 [ 1, %0 ], [ 2, %turn ]
  %previous = phi ptr [ null, %0 ], [ %slot, %turn ]
  %slot = alloca i64
  store i64 %number, ptr %slot
  %is_first = icmp eq i64 %number, 1
  br i1 %is_first, label %turn, label %done
done:
  %first = load i64, ptr %previous
  ret i64 %first
}

; 6.5, after a swap that fails, one that succeeds, and an addition of floats
define float @atomics() {
  %cell = alloca i32
  store atomic i32 1, ptr %cell release, align 4
  %failed = cmpxchg ptr %cell, i32 2, i32 0 seq_cst monotonic
  %old = extractvalue { i32, i1 } %failed, 0
  %swapped = cmpxchg ptr %cell, i32 %old, i32 u0x40800000 seq_cst monotonic
  %before = atomicrmw fadd ptr %cell, float 2.5 acq_rel
  fence seq_cst
  %after = load atomic float, ptr %cell acquire, align 4
  ret float %after
}

; [5, 1, 7]: the lane that the mask leaves out is not read
define <3 x i16> @masked() {
  %lanes = call <3 x i16> @llvm.masked.load.v3i16.p0(ptr @numbers, <3 x i1> <i1 true, i1 false, i1 true>, <3 x i16> splat (i16 1))
  ret <3 x i16> %lanes
}

; 1.0078125: a tie would round down to the even 1.0, and this is just above one
define bfloat @rounded(double %x) {
  %narrow = fptrunc double %x to bfloat
  ret bfloat %narrow
}

%all = type { i16, i32, double, i32, i64, i32, i64, float, <3 x i16>, bfloat, i1 }

define %all @main() {
  %r0 = call i16 @relative()
  %r1 = call i32 @computed_goto()
  %r2 = call double (i32, ...) @sum(i32 9, i32 1, double 0.5, i32 2, double 0.5, i32 3, double 0.5, i32 4, double 0.5,
    i32 5, double 0.5, i32 6, double 0.5, i32 7, double 0.5, i32 8, double 0.5, i32 9, double 0.5)
  %r3 = call i32 @formatted()
  %r4 = call i64 @structs()
  %r5 = call i32 @jumps(i32 6)
  %r6 = call i64 @slots_in_a_loop()
  %r7 = call float @atomics()
  %r8 = call <3 x i16> @masked()
  %r9 = call bfloat @rounded(double 0x3FF0100000000001)
  %r10 = icmp ne ptr @absent, null
  %a0 = insertvalue %all poison, i16 %r0, 0
  %a1 = insertvalue %all %a0, i32 %r1, 1
  %a2 = insertvalue %all %a1, double %r2, 2
  %a3 = insertvalue %all %a2, i32 %r3, 3
  %a4 = insertvalue %all %a3, i64 %r4, 4
  %a5 = insertvalue %all %a4, i32 %r5, 5
  %a6 = insertvalue %all %a5, i64 %r6, 6
  %a7 = insertvalue %all %a6, float %r7, 7
  %a8 = insertvalue %all %a7, <3 x i16> %r8, 8
  %a9 = insertvalue %all %a8, bfloat %r9, 9
  %a10 = insertvalue %all %a9, i1 %r10, 10
  ret %all %a10
}
