// RUN: '--inline=size-limit=2 default-pipeline=' --mlir-print-debuginfo --mlir-print-local-scope

// Past the size limit, only the one use of a private function is inlined. The copies say where they were called.
func.func @main(%x: i32) -> i32 {
  %a = call @once(%x) : (i32) -> i32 loc("call")
  %b = call @public(%a) : (i32) -> i32
  return %b : i32
}
func.func private @once(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32 loc("square")
  %z = arith.muli %y, %y : i32 loc("fourth")
  return %z : i32
}
func.func @public(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  %z = arith.muli %y, %y : i32
  return %z : i32
}
