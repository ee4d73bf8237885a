// RUN: --allow-unregistered-dialect
// Spellings that MLIR accepts, and what becomes of them.
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.array<2 x i8> = dense<64> : vector<1xi64>>} {
  llvm.func @f(%n: i32, %v: vector<2xi32>) {
    %1 = llvm.alloca %n x i32 {alignment = 0 : i64} : (i32) -> !llvm.ptr
    %2 = "llvm.shufflevector"(%v, %v) <{mask = array<i32: 0>}> : (vector<2xi32>, vector<2xi32>) -> vector<3xi32>
    "t.types"() {a = !llvm.struct<(ppc_fp128)>, b = !llvm.target<"t", ptr, 1>} : () -> ()
    llvm.return
  }
}
