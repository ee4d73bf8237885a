// RUN: --split-input-file --verify-diagnostics --convert-vector-to-llvm
// What cannot be lowered is an error at its op.

func.func @f(%t: tensor<?xf32>, %i: index, %x: f32) {
  // expected-error @below {{tensor<?xf32>}}
  %0 = vector.transfer_read %t[%i], %x : tensor<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<2x[4]xf32>) {
  // expected-error @below {{vector<2x[4]xf32>}}
  %0 = vector.extract %v[0] : vector<[4]xf32> from vector<2x[4]xf32>
  return
}

// -----

func.func @f(%v: vector<[4]xf32>) {
  // expected-error @below {{this needs a fixed size}}
  %0 = vector.extract_strided_slice %v {offsets = [0], sizes = [4], strides = [1]} : vector<[4]xf32> to vector<[4]xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{past the limit of 65536 elements}}
  %0 = vector.broadcast %x : f32 to vector<65537xf32>
  return
}

// -----

func.func @f(%m: memref<?xi8>, %i: index, %x: i8) {
  // expected-error @below {{other elements than its memref}}
  %0 = vector.transfer_read %m[%i], %x : memref<?xi8>, vector<4xi32>
  return
}

// -----

func.func @f(%m: memref<8xf32, strided<[2]>>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs a last stride of 1}}
  vector.compressstore %m[%i], %k, %v : memref<8xf32, strided<[2]>>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32>) {
  // expected-error @below {{are padded}}
  %0 = vector.type_cast %m : memref<2x3xf32> to memref<2xvector<3xf32>>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<3xf32>) {
  // expected-error @below {{does not fit its vector}}
  %0 = vector.insert %v, %m[0] : vector<3xf32> into vector<2x4xf32>
  return
}

// -----

func.func @f(%x: i128) {
  // expected-error @below {{at most 64 bits}}
  vector.print %x : i128
  return
}

// -----

func.func @f(%v: vector<[4]xf32>, %x: f32, %k: vector<[4]xi1>) {
  // expected-error @below {{this needs a fixed size}}
  %0 = vector.mask %k {
    // expected-error @below {{the mask around it cannot be}}
    vector.outerproduct %v, %x : vector<[4]xf32>, f32
  } : vector<[4]xi1> -> vector<[4]xf32>
  return
}
