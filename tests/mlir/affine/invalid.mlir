// RUN: --split-input-file --verify-diagnostics
func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  "affine.apply"(%n) <{map = affine_map<(d0) -> (d0)>}> : (index) -> index
  // expected-error @below {{needs a map with one result, not 2}}
  "affine.apply"(%n) <{map = affine_map<(d0) -> (d0, d0)>}> : (index) -> index
  // expected-error @below {{needs 1 operand for its map, not 2}}
  "affine.apply"(%n, %n) <{map = affine_map<(d0) -> (d0)>}> : (index, index) -> index
  affine.min affine_map<() -> (1)>()
  // expected-error @below {{needs a map with a result}}
  affine.min affine_map<() -> ()>()
  affine.max affine_map<(d0)[s0] -> (d0)>(%n, %n)
  // expected-error @below {{needs 2 operands for its map, not 1}}
  affine.max affine_map<(d0)[s0] -> (d0)>(%n)
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-error @below {{expected values for 1 dimension and 1 symbol}}
  affine.apply affine_map<(d0)[s0] -> (d0)>(%n, %n)
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-error @below {{one side of '*' must be free of dimensions}}
  affine.load %m[%n * %n] : memref<?xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  affine.load %m[symbol(%n) * %n floordiv 2] : memref<?xf32>
  // expected-error @below {{needs a subscript for each of 1 dimension, not 2}}
  affine.load %m[%n, 0] : memref<?xf32>
  // expected-error @below {{needs 1 operand for its map, not 0}}
  "affine.load"(%m) <{map = affine_map<(d0) -> (d0)>}> : (memref<?xf32>) -> f32
  // expected-error @below {{needs `value` to have}}
  "affine.store"(%w, %m) <{map = affine_map<() -> (0)>}> : (i32, memref<?xf32>) -> ()
  affine.vector_load %m[0] : memref<?xf32>, vector<1xf32>
  // expected-error @below {{a vector with at least one dimension}}
  affine.vector_load %m[0] : memref<?xf32>, vector<f32>
  // expected-error @below {{to have one element type}}
  affine.vector_load %m[0] : memref<?xf32>, vector<1xi32>
  affine.prefetch %m[0], read, locality<3>, data : memref<?xf32>
  // expected-error @below {{needs a locality from 0 to 3}}
  affine.prefetch %m[0], read, locality<4>, data : memref<?xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-error @below {{expected 'data' or 'instr'}}
  affine.prefetch %m[0], read, locality<3>, code : memref<?xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  "affine.dma_wait"(%m, %n) {tag_map = affine_map<() -> (0)>} : (memref<?xf32>, index) -> ()
  // expected-error @below {{needs an affine map in the attribute `tag_map`}}
  "affine.dma_wait"(%m, %n) : (memref<?xf32>, index) -> ()
  // expected-error @below {{needs a ranked memref as operand #0}}
  "affine.dma_wait"(%n, %n) {tag_map = affine_map<() -> (0)>} : (index, index) -> ()
  // expected-error @below {{needs just a number of elements}}
  affine.dma_wait %m[0], %n, %n : memref<?xf32>
  affine.dma_start %m[0], %m[1], %m[2], %n, %n, %n : memref<?xf32>, memref<?xf32>, memref<?xf32>
  // expected-error @below {{needs both a stride and}}
  affine.dma_start %m[0], %m[1], %m[2], %n, %n : memref<?xf32>, memref<?xf32>, memref<?xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  affine.delinearize_index %n into (1, 2) : index, index, index
  // expected-error @below {{has the radix 0}}
  affine.delinearize_index %n into (0, 2) : index, index, index
  // expected-error @below {{its basis must be as long or one shorter}}
  affine.delinearize_index %n into (1, 2) : index
  affine.linearize_index [%n, %n] by (%n) : index
  // expected-error @below {{its basis must be as long or one shorter}}
  affine.linearize_index [%n, %n, %n] by (%n) : index
  // expected-error @below {{needs 0 operands for `static_basis`}}
  "affine.delinearize_index"(%n, %n) <{static_basis = array<i64: 2>}> : (index, index) -> index
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<() -> (4)>, step = 1 : index, operandSegmentSizes = array<i32: 0, 0, 0>}> ({ ^bb0(%i: index): affine.yield }) : () -> ()
  // expected-error @below {{needs a map with a result for its lower bound}}
  "affine.for"() <{lowerBoundMap = affine_map<() -> ()>, upperBoundMap = affine_map<() -> (4)>, step = 1 : index, operandSegmentSizes = array<i32: 0, 0, 0>}> ({ ^bb0(%i: index): affine.yield }) : () -> ()
  // expected-error @below {{needs 1 operand for its lower bound, not 0}}
  "affine.for"() <{lowerBoundMap = affine_map<(d0) -> (d0)>, upperBoundMap = affine_map<() -> (4)>, step = 1 : index, operandSegmentSizes = array<i32: 0, 0, 0>}> ({ ^bb0(%i: index): affine.yield }) : () -> ()
  // expected-error @below {{to take a counter of type 'index'}}
  "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<() -> (4)>, step = 1 : index, operandSegmentSizes = array<i32: 0, 0, 0>}> ({ ^bb0(%i: i32): affine.yield }) : () -> ()
  // expected-error @below {{carries 1 value, but has 0 results}}
  "affine.for"(%x) <{lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<() -> (4)>, step = 1 : index, operandSegmentSizes = array<i32: 0, 0, 1>}> ({ ^bb0(%i: index): affine.yield }) : (f32) -> ()
  // expected-error @below {{passes 0 values from its operands to region #0, not 1}}
  "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<() -> (4)>, step = 1 : index, operandSegmentSizes = array<i32: 0, 0, 0>}> ({ ^bb0(%i: index, %j: index): affine.yield }) : () -> ()
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-error @below {{expected 'max' before a bound with several results}}
  affine.for %i = affine_map<() -> (0, 1)>() to 4 {}
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-error @below {{expected a positive number as the step}}
  affine.for %i = 0 to 4 step -1 {}
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  affine.parallel (%i) = (0) to (4) reduce ("addf") -> f32 {
    // expected-error @below {{yields (i32), but its 'affine.parallel' gives (f32)}}
    affine.yield %w : i32
  }
  scf.execute_region {
    // expected-error @below {{must stand directly in 'affine.for'}}
    affine.yield
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  affine.if affine_set<() : (0 == 0)>() -> f32 { affine.yield %x : f32 } else { affine.yield %x : f32 }
  // expected-error @below {{needs an 'else' region}}
  affine.if affine_set<() : (0 == 0)>() -> f32 { affine.yield %x : f32 }
  // expected-error @below {{needs 1 operand for its set, not 0}}
  "affine.if"() <{condition = affine_set<(d0) : (d0 == 0)>}> ({ affine.yield }, {}) : () -> ()
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  "affine.parallel"() <{lowerBoundsGroups = dense<1> : tensor<1xi32>, lowerBoundsMap = affine_map<() -> (0)>, reductions = [], steps = [1], upperBoundsGroups = dense<1> : tensor<1xi32>, upperBoundsMap = affine_map<() -> (4)>}> ({ ^bb0(%i: index): affine.yield }) : () -> ()
  // expected-error @below {{counters of type 'index'}}
  "affine.parallel"() <{lowerBoundsGroups = dense<1> : tensor<1xi32>, lowerBoundsMap = affine_map<() -> (0)>, reductions = [], steps = [1], upperBoundsGroups = dense<1> : tensor<1xi32>, upperBoundsMap = affine_map<() -> (4)>}> ({ ^bb0(%i: i32): affine.yield }) : () -> ()
  // expected-error @below {{has 1 counter, but 2 steps}}
  "affine.parallel"() <{lowerBoundsGroups = dense<1> : tensor<1xi32>, lowerBoundsMap = affine_map<() -> (0)>, reductions = [], steps = [1, 1], upperBoundsGroups = dense<1> : tensor<1xi32>, upperBoundsMap = affine_map<() -> (4)>}> ({ ^bb0(%i: index): affine.yield }) : () -> ()
  // expected-error @below {{to hold numbers of type 'i32'}}
  "affine.parallel"() <{lowerBoundsGroups = dense<1> : tensor<1xi64>, lowerBoundsMap = affine_map<() -> (0)>, reductions = [], steps = [1], upperBoundsGroups = dense<1> : tensor<1xi32>, upperBoundsMap = affine_map<() -> (4)>}> ({ ^bb0(%i: index): affine.yield }) : () -> ()
  // expected-error @below {{but lower bounds for 2}}
  "affine.parallel"() <{lowerBoundsGroups = dense<1> : tensor<2xi32>, lowerBoundsMap = affine_map<() -> (0)>, reductions = [], steps = [1], upperBoundsGroups = dense<1> : tensor<1xi32>, upperBoundsMap = affine_map<() -> (4)>}> ({ ^bb0(%i: index): affine.yield }) : () -> ()
  // expected-error @below {{has 1 lower bounds in its groups, but 2 in its map}}
  "affine.parallel"() <{lowerBoundsGroups = dense<1> : tensor<1xi32>, lowerBoundsMap = affine_map<() -> (0, 1)>, reductions = [], steps = [1], upperBoundsGroups = dense<1> : tensor<1xi32>, upperBoundsMap = affine_map<() -> (4)>}> ({ ^bb0(%i: index): affine.yield }) : () -> ()
  // expected-error @below {{needs 1 operand for its maps, not 0}}
  "affine.parallel"() <{lowerBoundsGroups = dense<1> : tensor<1xi32>, lowerBoundsMap = affine_map<(d0) -> (d0)>, reductions = [], steps = [1], upperBoundsGroups = dense<1> : tensor<1xi32>, upperBoundsMap = affine_map<() -> (4)>}> ({ ^bb0(%i: index): affine.yield }) : () -> ()
  // expected-error @below {{needs at least one lower bound for each counter}}
  affine.parallel (%i) = (max()) to (4) {}
  // expected-error @below {{has 0 results, but 1 reduction}}
  affine.parallel (%i) = (0) to (4) reduce ("addi") {}
  affine.parallel (%i) = (0) to (4) reduce ("addi") -> i32 { affine.yield %w : i32 }
  // expected-error @below {{cannot reduce values of type 'i32' by `maxs`}}
  affine.parallel (%i) = (0) to (4) reduce ("maxs") -> i32 { affine.yield %w : i32 }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-error @below {{expected a number as the step}}
  affine.parallel (%i) = (0) to (4) step (%n) {}
  return
}
