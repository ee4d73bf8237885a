// RUN: --loop-invariant-code-motion --mlir-print-local-scope
// A division by a symbol may be undefined, so it stays in a loop that may not run.
func.func @f(%m: memref<?xindex>, %n: index, %k: index) {
  affine.for %i = 0 to %n {
    affine.parallel (%j) = (0) to (4) {
      %row = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%i)
      %size = affine.min affine_map<()[s0] -> (s0, 8)>()[%k]
      %part = affine.apply affine_map<()[s0, s1] -> (s0 floordiv s1)>()[%k, %n]
      affine.store %part, %m[%row + %j + symbol(%size)] : memref<?xindex>
    }
  }
  return
}
