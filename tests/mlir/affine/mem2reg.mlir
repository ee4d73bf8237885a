// RUN: --mem2reg --mlir-print-local-scope
func.func @sum(%n: index) -> index {
  %cell = memref.alloca() : memref<index>
  affine.store %n, %cell[] : memref<index>
  affine.for %i = 0 to %n {
    affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%i) {
      %old = affine.load %cell[] : memref<index>
      %new = arith.addi %old, %i : index
      affine.store %new, %cell[] : memref<index>
    }
  }
  %total = affine.load %cell[] : memref<index>
  return %total : index
}

// The loaded value turns out to be a counter, which cannot be a symbol. The first map takes it as a dimension instead.
// The second would then not be affine, and is lowered.
func.func @repair(%m: memref<?xindex>) {
  %cell = memref.alloca() : memref<index>
  affine.for %i = 0 to 4 {
    affine.store %i, %cell[] : memref<index>
    %same = affine.load %cell[] : memref<index>
    %next = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%same]
    %square = affine.apply affine_map<(d0)[s0] -> (d0 * s0)>(%i)[%same]
    memref.store %next, %m[%square] : memref<?xindex>
  }
  return
}
