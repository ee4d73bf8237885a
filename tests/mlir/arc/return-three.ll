; RUN: --from=llvm --convert-llvm-to-arc --arc-optimize --arc-expand=return-three --convert-arc-to-llvm --emit=llvm
declare ptr @swift_retain(ptr)
declare i64 @llvm.smax.i64(i64, i64)

define { i64, i64, ptr } @constant_word(ptr %x, i64 %n) {
  %kept = call ptr @swift_retain(ptr %x)
  %two = insertvalue { i64, i64, ptr } { i64 7, i64 undef, ptr undef }, i64 %n, 1
  %all = insertvalue { i64, i64, ptr } %two, ptr %x, 2
  ret { i64, i64, ptr } %all
}

define { i64, i64, ptr } @twice_and_a_block_before(ptr %x, i64 %n) {
  %once = call ptr @swift_retain(ptr %x)
  %twice = call ptr @swift_retain(ptr %x)
  %most = call i64 @llvm.smax.i64(i64 %n, i64 0)
  br label %end
end:
  %one = insertvalue { i64, i64, ptr } undef, i64 %most, 0
  %two = insertvalue { i64, i64, ptr } %one, i64 %n, 1
  %all = insertvalue { i64, i64, ptr } %two, ptr %x, 2
  ret { i64, i64, ptr } %all
}
