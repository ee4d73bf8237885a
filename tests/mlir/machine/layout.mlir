// RUN: --jit=main
// A module without a data layout has that of the machine, as the optimiser also takes it: an i64 is aligned to 8 bytes.

llvm.func @main() -> i64 {
  %null = llvm.mlir.zero : !llvm.ptr
  %field = llvm.getelementptr %null[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i64)>
  %offset = llvm.ptrtoint %field : !llvm.ptr to i64
  llvm.return %offset : i64
}
