// RUN: --convert-to-llvm --emit=llvm
// The module's own `write` and `fmodf` are not those of the C library.

func.func private @write(%file: i32, %text: !llvm.ptr, %length: i64) -> i64 {
  return %length : i64
}

func.func private @fmodf(%x: f32, %y: f32) -> f32 {
  %rest = arith.remf %x, %y : f32
  return %rest : f32
}

func.func @check(%holds: i1) {
  cf.assert %holds, "100%\00"
  return
}
