// RUN: --split-input-file --verify-diagnostics --allow-unregistered-dialect
func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-note @below {{defined here}}
  affine.for %i = 0 to 4 {
    affine.load %m[%i + symbol(%n)] : memref<?xf32>
    affine.min affine_map<()[s0] -> (s0)>()[%i]
    affine.prefetch %m[symbol(%i)], read, locality<0>, data : memref<?xf32>
    // expected-error @below {{gives the symbol s0 a value that follows the counter of a loop}}
    affine.load %m[symbol(%i)] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-note @below {{defined here}}
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {}
    // expected-error @below {{can only be a dimension}}
    affine.for %j = 0 to %i {}
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-note @below {{defined here}}
  affine.for %i = 0 to 4 {
    affine.parallel (%j) = (%i) to (4) {}
    // expected-error @below {{can only be a dimension}}
    affine.parallel (%j) = (0) to (symbol(%i)) {}
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-note @below {{defined here}}
  affine.for %i = 0 to 4 {
    affine.if affine_set<(d0) : (d0 == 0)>(%i) {}
    // expected-error @below {{can only be a dimension}}
    affine.if affine_set<()[s0] : (s0 == 0)>()[%i] {}
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-note @below {{defined here}}
  affine.for %i = 0 to 4 {
    %other = arith.addi %i, %i : index
    affine.apply affine_map<()[s0] -> (s0)>()[%other]
    // expected-error @below {{can only be a dimension}}
    affine.apply affine_map<()[s0] -> (s0)>()[%i]
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  affine.for %i = 0 to 4 {
    %a = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %b:2 = affine.delinearize_index %a into (2) : index, index
    %c = affine.linearize_index [%b#0, %i] by (2) : index
    affine.load %m[%c] : memref<?xf32>
    // expected-note @below {{defined here}}
    %d = arith.addi %i, %n : index
    // expected-error @below {{gives the dimension d0 a value that is not a valid dimension}}
    affine.load %m[%d] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  affine.for %i = 0 to 4 {
    %two = arith.constant 2 : index
    %a = arith.divsi %n, %two : index
    %b = arith.remsi %a, %n : index
    affine.load %m[symbol(%b)] : memref<?xf32>
    // expected-note @below {{defined here}}
    %c = arith.divsi %n, %n : index
    // expected-error @below {{a value that is not a valid symbol}}
    affine.load %m[symbol(%c)] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  affine.for %i = 0 to 4 {
    // expected-note @below {{defined here}}
    %a = arith.index_cast %w : i32 to index
    affine.dma_wait %m[%i], %a : memref<?xf32>
    // expected-error @below {{a value that is not a valid dimension}}
    affine.dma_wait %m[%a], %n : memref<?xf32>
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  affine.for %i = 0 to 4 {
    %zero = arith.constant 0 : index
    %a = memref.dim %m, %i : memref<?xf32>
    affine.load %m[symbol(%a)] : memref<?xf32>
    %sized = memref.alloc(%n) : memref<?xf32>
    %b = memref.dim %sized, %zero : memref<?xf32>
    affine.load %m[symbol(%b)] : memref<?xf32>
    %growing = memref.alloc(%i) : memref<?xf32>
    // expected-note @below {{defined here}}
    %c = memref.dim %growing, %zero : memref<?xf32>
    // expected-error @below {{a value that is not a valid dimension}}
    affine.load %m[%c] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-note @below {{defined here}}
  scf.for %i = %n to %n step %n {
    affine.load %m[%n] : memref<?xf32>
    // expected-error @below {{a value that is not a valid dimension}}
    affine.load %m[%i] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // expected-note @below {{defined here}}
  affine.for %i = 0 to 4 iter_args(%carried = %n) -> index {
    // expected-error @below {{a value that is not a valid dimension}}
    affine.load %m[%carried] : memref<?xf32>
    affine.yield %i : index
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>, %x: f32, %w: i32) {
  // An unregistered op may be pure, or a scope.
  affine.for %i = 0 to 4 {
    %a = "t.value"() : () -> index
    affine.load %m[symbol(%a)] : memref<?xf32>
    "t.scope"() ({ ^bb0(%j: index): affine.load %m[symbol(%j) + symbol(%i)] : memref<?xf32> }) : () -> ()
    %b = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %a)
    affine.apply affine_map<()[s0] -> (s0)>()[%b]
  }
  return
}
