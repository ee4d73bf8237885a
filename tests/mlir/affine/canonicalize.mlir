// RUN: --canonicalize=test-convergence=true --mlir-print-local-scope
func.func @compose(%m: memref<?x?xf32>, %n: index, %x: f32) {
  %three = arith.constant 3 : index
  affine.for %i = %three to %n {
    %a = affine.apply affine_map<(d0)[s0] -> (d0 * s0 + 1)>(%i)[%three]
    %b = affine.apply affine_map<(d0, d1) -> (d0 - d1 * 2)>(%a, %i)
    %high = affine.apply affine_map<(d0) -> (d0 floordiv 8)>(%i)
    %low = affine.apply affine_map<(d0) -> (d0 mod 8)>(%i)
    affine.store %x, %m[%b, %high * 8 + %low] : memref<?x?xf32>
  }
  return
}

// The product of two dimensions would not be affine, and a divisor of 0 could not be lowered.
func.func @kept_apart(%i: index, %j: index) -> (index, index) {
  %zero = arith.constant 0 : index
  %a = affine.apply affine_map<(d0) -> (d0 + 1)>(%j)
  %b = affine.apply affine_map<(d0)[s0] -> (d0 * s0)>(%i)[%a]
  %c = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>(%i)[%zero]
  return %b, %c : index, index
}

func.func @ranges(%m: memref<?x?xindex>) {
  affine.for %i = 8 to 16 {
    %size = affine.min affine_map<(d0) -> (4, 32 - d0)>(%i)
    affine.store %size, %m[%i floordiv 8, %i mod 8] : memref<?x?xindex>
    affine.if affine_set<(d0) : (d0 - 8 >= 0, 12 - d0 >= 0)>(%i) {
      affine.store %i, %m[%i mod 4, 0] : memref<?x?xindex>
    } else {
    }
    affine.if affine_set<(d0) : (d0 - 16 >= 0)>(%i) {
      affine.store %i, %m[0, 0] : memref<?x?xindex>
    }
  }
  return
}

func.func @extremes(%i: index, %j: index) -> (index, index) {
  %inner = affine.min affine_map<(d0) -> (d0, 10)>(%i)
  %outer = affine.min affine_map<(d0, d1) -> (d0, d1, 20)>(%inner, %j)
  %single = affine.max affine_map<(d0) -> (d0 + 1, d0 - 1)>(%i)
  return %outer, %single : index, index
}

func.func @trips(%m: memref<?xindex>, %n: index, %k: index) -> (index, index, index, index) {
  %never = affine.for %i = %n to %n iter_args(%a = %k) -> index { affine.yield %i : index }
  %once = affine.for %i = %n to affine_map<()[s0] -> (s0 + 2)>()[%n] step 2 iter_args(%a = %k) -> index {
    affine.store %a, %m[%i] : memref<?xindex>
    affine.yield %i : index
  }
  %sure, %unused = affine.for %i = 0 to 8 iter_args(%a = %k, %b = %k) -> (index, index) {
    affine.store %a, %m[%i] : memref<?xindex>
    affine.yield %n, %i : index, index
  }
  %perhaps = affine.for %i = 0 to %n iter_args(%a = %k) -> index { affine.yield %n : index }
  affine.parallel (%i, %j) = (0, 4) to (%n, 4) { affine.store %i, %m[%j] : memref<?xindex> }
  return %never, %once, %sure, %perhaps : index, index, index, index
}

func.func @digits(%i: index, %j: index) -> (index, index, index, index, index) {
  %four = arith.constant 4 : index
  %minus_five = arith.constant -5 : index
  %known:2 = affine.delinearize_index %minus_five into (%four) : index, index
  %split:2 = affine.delinearize_index %i into (%four) : index, index
  %same = affine.linearize_index [%split#0, %split#1] by (9, 4) : index
  %disjoint = affine.linearize_index disjoint [%i, %j] by (4) : index
  %back:2 = affine.delinearize_index %disjoint into (4) : index, index
  // Without `disjoint`, %j may spill into the first digit.
  %loose = affine.linearize_index [%i, %j] by (%four) : index
  %other:2 = affine.delinearize_index %loose into (4) : index, index
  return %known#0, %known#1, %same, %back#1, %other#1 : index, index, index, index, index
}
