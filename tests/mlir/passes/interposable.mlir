// RUN: --inline --sccp --arc-optimize
// The linker may pick another body for a weak function, so nothing is learnt from this one.
module {
  func.func @hook(%arg0: !arc.ref) -> i32 attributes {llvm.linkage = #llvm.linkage<weak>} {
    %c1_i32 = arith.constant 1 : i32
    return %c1_i32 : i32
  }
  func.func @caller(%arg0: !arc.ref) -> i32 {
    arc.retain %arg0 : !arc.ref
    %0 = call @hook(%arg0) : (!arc.ref) -> i32
    arc.release %arg0 : !arc.ref
    return %0 : i32
  }
}
