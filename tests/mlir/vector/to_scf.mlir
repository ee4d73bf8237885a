// RUN: --lower-vector-mask --lower-vector-multi-reduction --convert-vector-to-scf --canonicalize --cse

func.func @run(%m: memref<?xf32>, %i: index, %mask: vector<4xi1>, %pad: f32, %others: vector<4xf32>) -> vector<4xf32> {
  %v = vector.mask %mask, %others { vector.transfer_read %m[%i], %pad : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %v : vector<4xf32>
}

func.func @rows(%m: memref<?x?xf32>, %i: index, %v: vector<2x4xf32>) {
  vector.transfer_write %v, %m[%i, %i] : vector<2x4xf32>, memref<?x?xf32>
  return
}

func.func @column(%m: memref<?x?xf32>, %i: index, %pad: f32) -> vector<[4]xf32> {
  %v = vector.transfer_read %m[%i, %i], %pad {permutation_map = affine_map<(i, j) -> (i)>} : memref<?x?xf32>, vector<[4]xf32>
  return %v : vector<[4]xf32>
}

func.func @tensor(%t: tensor<?x?xf32>, %i: index, %pad: f32) -> vector<2x4xf32> {
  %v = vector.transfer_read %t[%i, %i], %pad : tensor<?x?xf32>, vector<2x4xf32>
  return %v : vector<2x4xf32>
}

func.func @sums(%m: vector<3x2xi32>, %start: vector<3xi32>) -> vector<3xi32> {
  %sums = vector.multi_reduction <add>, %m, %start [1] : vector<3x2xi32> to vector<3xi32>
  return %sums : vector<3xi32>
}
