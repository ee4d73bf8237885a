// RUN: --llvm-request-c-wrappers --lower-to-llvm --emit=llvm
func.func private @in_c(i32) -> i32

func.func @from_c(%x: i32) -> i32 {
  %y = call @in_c(%x) : (i32) -> i32
  return %y : i32
}
