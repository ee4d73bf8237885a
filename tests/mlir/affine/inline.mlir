// RUN: --inline=default-pipeline= --mlir-print-local-scope
func.func @fill(%m: memref<?xindex>, %n: index) {
  affine.for %i = 0 to %n { affine.store %i, %m[%i] : memref<?xindex> }
  return
}

func.func @set(%m: memref<?xindex>, %i: index) {
  affine.store %i, %m[%i] : memref<?xindex>
  return
}

// Only the two calls marked `t.stays` would give a map an operand that it may not have.
func.func @caller(%m: memref<?xindex>, %n: index) {
  affine.for %i = 0 to 4 {
    func.call @fill(%m, %n) : (memref<?xindex>, index) -> ()
    func.call @fill(%m, %i) {t.stays} : (memref<?xindex>, index) -> ()
    func.call @set(%m, %i) : (memref<?xindex>, index) -> ()
  }
  scf.for %i = %n to %n step %n {
    func.call @set(%m, %i) {t.stays} : (memref<?xindex>, index) -> ()
  }
  return
}
