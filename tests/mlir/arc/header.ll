; RUN: --from=llvm --convert-llvm-to-arc --arc-optimize
declare ptr @swift_allocObject(ptr, i64, i64)
declare ptr @swift_initStackObject(ptr, ptr)
declare ptr @swift_retain(ptr)
declare void @swift_release(ptr)

; With the index -2 the store gives the object other metadata, and so a destructor. The object stays.
define void @any_index(i64 %index, ptr %metadata) {
  %object = call ptr @swift_allocObject(ptr null, i64 48, i64 7)
  %fields = getelementptr inbounds i8, ptr %object, i64 16
  %word = getelementptr inbounds ptr, ptr %fields, i64 %index
  store ptr %metadata, ptr %word
  call void @swift_release(ptr %object)
  ret void
}

; This index only counts up from zero. The object goes.
define void @counter(i64 %length) {
entry:
  %object = call ptr @swift_allocObject(ptr null, i64 48, i64 7)
  %fields = getelementptr inbounds i8, ptr %object, i64 16
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %word = getelementptr inbounds i64, ptr %fields, i64 %index
  store i64 %index, ptr %word
  %next = add nsw i64 %index, 1
  %more = icmp slt i64 %next, %length
  br i1 %more, label %loop, label %end
end:
  call void @swift_release(ptr %object)
  ret void
}

; The retain is of a new object in the same place, so it does not cancel the release.
define void @place_used_again(ptr %metadata) {
  %place = alloca [4 x i64]
  %first = call ptr @swift_initStackObject(ptr %metadata, ptr %place)
  call void @swift_release(ptr %place)
  %second = call ptr @swift_initStackObject(ptr %metadata, ptr %place)
  %kept = call ptr @swift_retain(ptr %place)
  ret void
}
