// RUN: --optimize

// The load is forwarded from the store, and the first store is overwritten.
func.func @forward(%m: memref<?xf32>, %i: index, %a: vector<4xf32>, %b: vector<4xf32>, %pad: f32) -> vector<4xf32> {
  vector.store %a, %m[%i] : memref<?xf32>, vector<4xf32>
  vector.transfer_write %b, %m[%i] {in_bounds = [true]} : vector<4xf32>, memref<?xf32>
  %v = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
  return %v : vector<4xf32>
}

// These vectors have as many bytes as each other, but not the same elements of memory.
func.func @other_elements(%m: memref<?x?xf32>, %bits: memref<?xi1>, %i: index, %a: vector<4xf32>, %b: vector<2x2xf32>,
                          %flags: vector<8xi1>, %flag: i1) {
  vector.store %a, %m[%i, %i] : memref<?x?xf32>, vector<4xf32>
  vector.store %b, %m[%i, %i] : memref<?x?xf32>, vector<2x2xf32>
  vector.store %flags, %bits[%i] : memref<?xi1>, vector<8xi1>
  memref.store %flag, %bits[%i] : memref<?xi1>
  return
}

func.func private @twice(%x: f32) -> vector<4xf32> {
  %v = vector.broadcast %x : f32 to vector<4xf32>
  %sum = arith.addf %v, %v : vector<4xf32>
  return %sum : vector<4xf32>
}

// The call is inlined, and it and the load leave the loop. The masked reduction stays whole.
func.func @hoist(%m: memref<?xf32>, %x: f32, %mask: vector<4xi1>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %start = vector.broadcast %x : f32 to vector<4xf32>
  %end = scf.for %i = %c0 to %c9 step %c1 iter_args(%sum = %start) -> vector<4xf32> {
    %loaded = vector.load %m[%c0] : memref<?xf32>, vector<4xf32>
    %factor = func.call @twice(%x) : (f32) -> vector<4xf32>
    %total = vector.mask %mask { vector.reduction <add>, %start : vector<4xf32> into f32 } : vector<4xi1> -> f32
    %next = vector.fma %loaded, %factor, %sum : vector<4xf32>
    %marked = vector.insert %total, %next[0] : f32 into vector<4xf32>
    scf.yield %marked : vector<4xf32>
  }
  return %end : vector<4xf32>
}

// Constant indices show that the two stores do not overlap.
func.func @apart(%m: memref<8xf32>, %a: vector<4xf32>, %b: vector<4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  vector.store %a, %m[%c0] : memref<8xf32>, vector<4xf32>
  vector.store %b, %m[%c4] : memref<8xf32>, vector<4xf32>
  %v = vector.load %m[%c0] : memref<8xf32>, vector<4xf32>
  return %v : vector<4xf32>
}
