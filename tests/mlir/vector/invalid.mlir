// RUN: --split-input-file --verify-diagnostics
// Each rule has a case that breaks it, then a near miss.

func.func @f(%x: f32) {
  // expected-error @below {{needs 'f32' and 'vector<4xi32>' to have one element type}}
  vector.broadcast %x : f32 to vector<4xi32>
  return
}

// -----

func.func @f(%x: f32) {
  vector.broadcast %x : f32 to vector<4xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  // expected-error @below {{cannot stretch 'vector<2x4xf32>' to 'vector<4xf32>'}}
  vector.broadcast %m : vector<2x4xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.broadcast %v : vector<4xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>) {
  // expected-error @below {{cannot stretch 'vector<2xf32>' to 'vector<4xf32>'}}
  vector.broadcast %p : vector<2xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%o: vector<1xf32>) {
  vector.broadcast %o : vector<1xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%so: vector<[1]xf32>) {
  // expected-error @below {{cannot stretch 'vector<[1]xf32>' to 'vector<[4]xf32>'}}
  vector.broadcast %so : vector<[1]xf32> to vector<[4]xf32>
  return
}

// -----

func.func @f(%o: vector<1xf32>) {
  vector.broadcast %o : vector<1xf32> to vector<[4]xf32>
  return
}

// -----

func.func @f(%t4: tensor<4xf32>) {
  // expected-error @below {{needs a scalar or a vector, not 'tensor<4xf32>'}}
  vector.broadcast %t4 : tensor<4xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.broadcast %v : vector<4xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{has the index 4, which is outside dimension 0 of 'vector<4xf32>'}}
  vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.extract %v[3] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{has the index -2, which is outside dimension 0 of 'vector<4xf32>'}}
  vector.extract %v[-2] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.extract %v[-1] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{has a position in 2 dimensions, but 'vector<4xf32>' has 1}}
  vector.extract %v[0, 0] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.extract %v[0] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{needs 'vector<4xf32>' and 'i32' to have one element type}}
  vector.extract %v[0] : i32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.extract %v[0] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{needs a scalar or a vector with dimensions, not 'vector<f32>'}}
  vector.extract %v[0] : vector<f32> from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.extract %v[0] : vector<1xf32> from vector<4xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  // expected-error @below {{cannot give 'vector<2xf32>' from this position in 'vector<2x4xf32>'}}
  vector.extract %m[0] : vector<2xf32> from vector<2x4xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  vector.extract %m[0] : vector<4xf32> from vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %i: index) {
  // expected-error @below {{needs 0 operands for `position`, not 1}}
  "vector.extract"(%v, %i) <{static_position = array<i64: 0>}> : (vector<4xf32>, index) -> f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %i: index) {
  "vector.extract"(%v, %i) <{static_position = array<i64: -9223372036854775808>}> : (vector<4xf32>, index) -> f32
  return
}

// -----

func.func @f(%x: f32, %v: vector<4xf32>) {
  // expected-error @below {{has the index 4, which is outside dimension 0 of 'vector<4xf32>'}}
  vector.insert %x, %v[4] : f32 into vector<4xf32>
  return
}

// -----

func.func @f(%x: f32, %v: vector<4xf32>) {
  vector.insert %x, %v[3] : f32 into vector<4xf32>
  return
}

// -----

func.func @f(%x: f32, %m: vector<2x4xf32>) {
  // expected-error @below {{cannot put 'f32' at this position in 'vector<2x4xf32>'}}
  vector.insert %x, %m[0] : f32 into vector<2x4xf32>
  return
}

// -----

func.func @f(%x: f32, %m: vector<2x4xf32>) {
  vector.insert %x, %m[0, 0] : f32 into vector<2x4xf32>
  return
}

// -----

func.func @f(%n: i32, %v: vector<4xf32>) {
  // expected-error @below {{needs 'i32' and 'vector<4xf32>' to have one element type}}
  vector.insert %n, %v[0] : i32 into vector<4xf32>
  return
}

// -----

func.func @f(%x: f32, %v: vector<4xf32>) {
  vector.insert %x, %v[0] : f32 into vector<4xf32>
  return
}

// -----

func.func @f(%z: vector<f32>, %v: vector<4xf32>) {
  // expected-error @below {{needs a scalar or a vector with dimensions, not 'vector<f32>'}}
  vector.insert %z, %v[0] : vector<f32> into vector<4xf32>
  return
}

// -----

func.func @f(%x: f32, %v: vector<4xf32>) {
  vector.insert %x, %v[0] : f32 into vector<4xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{needs `elements` to have the types (f32, f32, f32), not (f32, f32)}}
  "vector.from_elements"(%x, %x) : (f32, f32) -> vector<3xf32>
  return
}

// -----

func.func @f(%x: f32) {
  "vector.from_elements"(%x, %x) : (f32, f32) -> vector<2xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{needs its result `dest` to be a vector of a fixed size, not 'vector<[1]xf32>'}}
  vector.from_elements %x : vector<[1]xf32>
  return
}

// -----

func.func @f(%x: f32) {
  vector.from_elements %x : vector<1xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>) {
  // expected-error @below {{needs `elements` to have the types (f32, f32), not (f32, i32)}}
  "vector.to_elements"(%p) : (vector<2xf32>) -> (f32, i32)
  return
}

// -----

func.func @f(%p: vector<2xf32>) {
  "vector.to_elements"(%p) : (vector<2xf32>) -> (f32, f32)
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs its result `result` to be a vector of index with one dimension, not 'vector<4xi64>'}}
  vector.step : vector<4xi64>
  return
}

// -----

func.func @f() {
  vector.step : vector<4xindex>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %p: vector<2xf32>) {
  // expected-error @below {{picks number 6 of only 6}}
  vector.shuffle %v, %p [6] : vector<4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %p: vector<2xf32>) {
  vector.shuffle %v, %p [5] : vector<4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<4xi32>) {
  // expected-error @below {{needs 'vector<4xf32>' and 'vector<4xi32>' to have one element type}}
  vector.shuffle %v, %w [0] : vector<4xf32>, vector<4xi32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.shuffle %v, %v [0] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %mt: vector<4x2xf32>) {
  // expected-error @below {{needs 'vector<2x4xf32>' and 'vector<4x2xf32>' to differ in at most the size of their first dimension}}
  vector.shuffle %m, %mt [0] : vector<2x4xf32>, vector<4x2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  vector.shuffle %m, %m [0] : vector<2x4xf32>, vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %z: vector<f32>) {
  // expected-error @below {{needs 'vector<4xf32>' and 'vector<f32>' to differ in at most the size of their first dimension}}
  vector.shuffle %v, %z [0] : vector<4xf32>, vector<f32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %o: vector<1xf32>) {
  vector.shuffle %v, %o [0] : vector<4xf32>, vector<1xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{the type of `result` cannot follow from the rest of this 'vector.shuffle'}}
  vector.shuffle %v, %v [] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.shuffle %v, %v [0] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%s: vector<[4]xf32>) {
  // expected-error @below {{needs `result` to have the types (vector<[8]xf32>), not (vector<8xf32>)}}
  vector.interleave %s, %s : vector<[4]xf32> -> vector<8xf32>
  return
}

// -----

func.func @f(%s: vector<[4]xf32>) {
  vector.interleave %s, %s : vector<[4]xf32> -> vector<[8]xf32>
  return
}

// -----

func.func @f(%v3: vector<3xf32>) {
  // expected-error @below {{has types from which that of `res1` cannot follow}}
  vector.deinterleave %v3 : vector<3xf32> -> vector<1xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>) {
  vector.deinterleave %p : vector<2xf32> -> vector<1xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  // expected-error @below {{needs a permutation of 2 dimensions}}
  vector.transpose %m, [1, 1] : vector<2x4xf32> to vector<4x2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  vector.transpose %m, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  // expected-error @below {{needs a permutation of 2 dimensions}}
  vector.transpose %m, [2, 0] : vector<2x4xf32> to vector<4x2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  vector.transpose %m, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  // expected-error @below {{does not turn 'vector<2x4xf32>' into 'vector<2x4xf32>' by its permutation}}
  vector.transpose %m, [1, 0] : vector<2x4xf32> to vector<2x4xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  vector.transpose %m, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  // expected-error @below {{needs 'vector<2x4xf32>' and 'vector<6xf32>' to have one number of elements}}
  vector.shape_cast %m : vector<2x4xf32> to vector<6xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  vector.shape_cast %m : vector<2x4xf32> to vector<8xf32>
  return
}

// -----

func.func @f(%sm: vector<2x[4]xf32>) {
  // expected-error @below {{needs 'vector<2x[4]xf32>' and 'vector<8xf32>' to have one number of scalable dimensions}}
  vector.shape_cast %sm : vector<2x[4]xf32> to vector<8xf32>
  return
}

// -----

func.func @f(%sm: vector<2x[4]xf32>) {
  vector.shape_cast %sm : vector<2x[4]xf32> to vector<[8]xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{needs 'vector<4xf32>' and 'vector<4xi32>' to have one element type}}
  vector.shape_cast %v : vector<4xf32> to vector<4xi32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.shape_cast %v : vector<4xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  // expected-error @below {{needs 'vector<2x4xf32>' and 'vector<4x2xi32>' to differ in at most the size of their last dimension}}
  vector.bitcast %m : vector<2x4xf32> to vector<4x2xi32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  vector.bitcast %m : vector<2x4xf32> to vector<2x4xi32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{turns rows of 128 bits into rows of 64}}
  vector.bitcast %v : vector<4xf32> to vector<4xi16>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.bitcast %v : vector<4xf32> to vector<8xi16>
  return
}

// -----

func.func @f(%bl: memref<2x4xf32, strided<[8, 1]>>) {
  // expected-error @below {{needs a source in row-major order from offset 0, not 'memref<2x4xf32, strided<[8, 1]>>'}}
  vector.type_cast %bl : memref<2x4xf32, strided<[8, 1]>> to memref<vector<2x4xf32>>
  return
}

// -----

func.func @f(%b8: memref<2x4xf32>) {
  vector.type_cast %b8 : memref<2x4xf32> to memref<vector<2x4xf32>>
  return
}

// -----

func.func @f(%b8: memref<2x4xf32>) {
  // expected-error @below {{needs a result without a layout, not 'memref<2xvector<4xf32>, strided<[2]>>'}}
  vector.type_cast %b8 : memref<2x4xf32> to memref<2xvector<4xf32>, strided<[2]>>
  return
}

// -----

func.func @f(%b8: memref<2x4xf32>) {
  vector.type_cast %b8 : memref<2x4xf32> to memref<2xvector<4xf32>>
  return
}

// -----

func.func @f(%b8: memref<2x4xf32>) {
  // expected-error @below {{cannot change the memory space}}
  vector.type_cast %b8 : memref<2x4xf32> to memref<vector<2x4xf32>, 1>
  return
}

// -----

func.func @f(%b8: memref<2x4xf32>) {
  vector.type_cast %b8 : memref<2x4xf32> to memref<vector<2x4xf32>>
  return
}

// -----

func.func @f(%b8: memref<2x4xf32>) {
  // expected-error @below {{needs 'f32' and 'vector<4xi32>' to have one element type}}
  vector.type_cast %b8 : memref<2x4xf32> to memref<2xvector<4xi32>>
  return
}

// -----

func.func @f(%b8: memref<2x4xf32>) {
  vector.type_cast %b8 : memref<2x4xf32> to memref<2xvector<4xf32>>
  return
}

// -----

func.func @f(%b8: memref<2x4xf32>) {
  // expected-error @below {{needs 'memref<2x4xf32>' and 'memref<vector<4x2xf32>>' to have the same sizes, with those of their vectors}}
  vector.type_cast %b8 : memref<2x4xf32> to memref<vector<4x2xf32>>
  return
}

// -----

func.func @f(%b8: memref<2x4xf32>) {
  vector.type_cast %b8 : memref<2x4xf32> to memref<vector<2x4xf32>>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{has a slice of size 2 at 3, which is not in dimension 0 of 'vector<4xf32>'}}
  vector.extract_strided_slice %v {offsets = [3], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.extract_strided_slice %v {offsets = [2], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{has a slice of size 2 at -1, which is not in dimension 0 of 'vector<4xf32>'}}
  vector.extract_strided_slice %v {offsets = [-1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{allows only strides of 1}}
  vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [2]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{needs as many sizes and strides as offsets}}
  vector.extract_strided_slice %v {offsets = [0], sizes = [2, 1], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{has 2 offsets, which is too many for 'vector<4xf32>'}}
  vector.extract_strided_slice %v {offsets = [0, 0], sizes = [2, 1], strides = [1, 1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{cannot give 'vector<2xf32>' for this slice of 'vector<4xf32>'}}
  vector.extract_strided_slice %v {offsets = [0], sizes = [1], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%s: vector<[4]xf32>) {
  // expected-error @below {{must take the whole of the scalable dimension 0}}
  vector.extract_strided_slice %s {offsets = [0], sizes = [2], strides = [1]} : vector<[4]xf32> to vector<[2]xf32>
  return
}

// -----

func.func @f(%s: vector<[4]xf32>) {
  vector.extract_strided_slice %s {offsets = [0], sizes = [4], strides = [1]} : vector<[4]xf32> to vector<[4]xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>, %m: vector<2x4xf32>) {
  // expected-error @below {{has a slice of size 2 at 3, which is not in dimension 1 of 'vector<2x4xf32>'}}
  vector.insert_strided_slice %p, %m {offsets = [1, 3], strides = [1]} : vector<2xf32> into vector<2x4xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>, %m: vector<2x4xf32>) {
  vector.insert_strided_slice %p, %m {offsets = [1, 2], strides = [1]} : vector<2xf32> into vector<2x4xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>, %m: vector<2x4xf32>) {
  // expected-error @below {{needs an offset for each dimension of 'vector<2x4xf32>'}}
  vector.insert_strided_slice %p, %m {offsets = [2], strides = [1]} : vector<2xf32> into vector<2x4xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>, %m: vector<2x4xf32>) {
  vector.insert_strided_slice %p, %m {offsets = [1, 2], strides = [1]} : vector<2xf32> into vector<2x4xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>, %m: vector<2x4xf32>) {
  // expected-error @below {{needs a stride for each dimension of 'vector<2xf32>'}}
  vector.insert_strided_slice %p, %m {offsets = [1, 2], strides = [1, 1]} : vector<2xf32> into vector<2x4xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>, %m: vector<2x4xf32>) {
  vector.insert_strided_slice %p, %m {offsets = [1, 2], strides = [1]} : vector<2xf32> into vector<2x4xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<4xf32>) {
  // expected-error @below {{cannot put 'vector<2x4xf32>' into 'vector<4xf32>', which has fewer dimensions}}
  vector.insert_strided_slice %m, %v {offsets = [0], strides = [1, 1]} : vector<2x4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  vector.insert_strided_slice %m, %m {offsets = [0, 0], strides = [1, 1]} : vector<2x4xf32> into vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %sm: vector<2x[4]xf32>) {
  // expected-error @below {{needs 'vector<4xf32>' and 'vector<2x[4]xf32>' to have the same scalable dimensions}}
  vector.insert_strided_slice %v, %sm {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<2x[4]xf32>
  return
}

// -----

func.func @f(%s: vector<[4]xf32>, %sm: vector<2x[4]xf32>) {
  vector.insert_strided_slice %s, %sm {offsets = [1, 0], strides = [1]} : vector<[4]xf32> into vector<2x[4]xf32>
  return
}

// -----

func.func @f(%s: vector<[4]xf32>) {
  // expected-error @below {{needs a position that is a multiple of 2, not 1}}
  vector.scalable.extract %s[1] : vector<2xf32> from vector<[4]xf32>
  return
}

// -----

func.func @f(%s: vector<[4]xf32>) {
  vector.scalable.extract %s[2] : vector<2xf32> from vector<[4]xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>, %s: vector<[4]xf32>) {
  // expected-error @below {{needs a position that is a multiple of 2, not 3}}
  vector.scalable.insert %p, %s[3] : vector<2xf32> into vector<[4]xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>, %s: vector<[4]xf32>) {
  vector.scalable.insert %p, %s[2] : vector<2xf32> into vector<[4]xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>, %v: vector<4xf32>) {
  // expected-error @below {{needs its operand `dest` to be a scalable vector with one dimension, not 'vector<4xf32>'}}
  vector.scalable.insert %p, %v[0] : vector<2xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%p: vector<2xf32>, %s: vector<[4]xf32>) {
  vector.scalable.insert %p, %s[0] : vector<2xf32> into vector<[4]xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>) {
  // expected-error @below {{needs a vector with at most one dimension, not 'vector<2x4xf32>'}}
  vector.reduction <add>, %m : vector<2x4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.reduction <add>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{cannot combine values of type 'f32' by `xor`}}
  vector.reduction <xor>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.reduction <mul>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%w: vector<4xi32>) {
  // expected-error @below {{cannot combine values of type 'i32' by `minnumf`}}
  vector.reduction <minnumf>, %w : vector<4xi32> into i32
  return
}

// -----

func.func @f(%w: vector<4xi32>) {
  vector.reduction <minsi>, %w : vector<4xi32> into i32
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{needs `dest` to have the types (f32), not (f64)}}
  vector.reduction <add>, %v : vector<4xf32> into f64
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.reduction <add>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %p: vector<2xf32>) {
  // expected-error @below {{cannot give 'vector<2xf32>' by reducing these dimensions of 'vector<2x4xf32>'}}
  vector.multi_reduction <add>, %m, %p [0] : vector<2x4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %p: vector<2xf32>) {
  vector.multi_reduction <add>, %m, %p [1] : vector<2x4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %z: vector<f32>) {
  // expected-error @below {{cannot give 'vector<f32>' by reducing these dimensions of 'vector<4xf32>'}}
  vector.multi_reduction <add>, %v, %z [0] : vector<4xf32> to vector<f32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.multi_reduction <add>, %v, %x [0] : vector<4xf32> to f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %z: vector<f32>) {
  // expected-error @below {{scans along dimension 1, which 'vector<4xf32>' lacks}}
  vector.scan <add>, %v, %z {inclusive = true, reduction_dim = 1} : vector<4xf32>, vector<f32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %z: vector<f32>) {
  vector.scan <add>, %v, %z {inclusive = true, reduction_dim = 0} : vector<4xf32>, vector<f32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %p: vector<2xf32>) {
  // expected-error @below {{needs an initial value with the other sizes of 'vector<2x4xf32>', not 'vector<2xf32>'}}
  vector.scan <add>, %m, %p {inclusive = true, reduction_dim = 0} : vector<2x4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %p: vector<2xf32>) {
  vector.scan <add>, %m, %p {inclusive = true, reduction_dim = 1} : vector<2x4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %z: vector<f32>) {
  // expected-error @below {{cannot combine values of type 'f32' by `or`}}
  vector.scan <or>, %v, %z {inclusive = true, reduction_dim = 0} : vector<4xf32>, vector<f32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %z: vector<f32>) {
  vector.scan <mul>, %v, %z {inclusive = true, reduction_dim = 0} : vector<4xf32>, vector<f32>
  return
}

// -----

func.func @f(%w: vector<4xi32>) {
  // expected-error @below {{needs its operand `lhs` to be a vector of floats, not 'vector<4xi32>'}}
  vector.fma %w, %w, %w : vector<4xi32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.fma %v, %v, %v : vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %m: vector<2x4xf32>) {
  // expected-error @below {{needs `rhs` to be a scalar or a vector with one dimension, not 'vector<2x4xf32>'}}
  vector.outerproduct %v, %m : vector<4xf32>, vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %p: vector<2xf32>) {
  vector.outerproduct %v, %p : vector<4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%s: vector<[4]xf32>, %v: vector<4xf32>) {
  // expected-error @below {{needs `rhs` to be scalable, since `lhs` is}}
  vector.outerproduct %s, %v : vector<[4]xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %s: vector<[4]xf32>) {
  vector.outerproduct %v, %s : vector<4xf32>, vector<[4]xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %n: i32) {
  // expected-error @below {{needs 'vector<4xf32>' and 'i32' to have one element type}}
  vector.outerproduct %v, %n : vector<4xf32>, i32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.outerproduct %v, %x : vector<4xf32>, f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{cannot combine values of type 'f32' by `and`}}
  vector.outerproduct %v, %x, %v {kind = #vector.kind<and>} : vector<4xf32>, f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.outerproduct %v, %x, %v {kind = #vector.kind<mul>} : vector<4xf32>, f32
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{an outer product has 2 or 3 operands, not 1}}
  vector.outerproduct %v : vector<4xf32>, f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.outerproduct %v, %x : vector<4xf32>, f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{needs 3 indexing maps, not 2}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>], iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{needs indexing map 0 to take just 2 dimensions}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction", "parallel"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{needs indexing map 2 to have a result for each dimension of 'f32'}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> (k)>], iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{needs the results of indexing map 0 to be distinct dimensions}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k + 1)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{needs a reduction iterator that runs along both factors}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["parallel"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{an iterator type is "parallel" or "reduction"}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["serial"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %p: vector<2xf32>, %x: f32) {
  // expected-error @below {{gives the iterator 0 both the size 4 and the size 2}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %p, %x : vector<4xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%u: vector<4xui8>, %n: i32) {
  // expected-error @below {{needs its integers to be signless}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %u, %u, %n : vector<4xui8>, vector<4xui8> into i32
  return
}

// -----

func.func @f(%w: vector<4xi32>, %n: i32) {
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %w, %w, %n : vector<4xi32>, vector<4xi32> into i32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %z: vector<f32>) {
  // expected-error @below {{contracts all dimensions, so it must give a scalar and not 'vector<f32>'}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %z : vector<4xf32>, vector<4xf32> into vector<f32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{cannot combine values of type 'f32' by `xor`}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<xor>} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<mul>} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<4xf32>, %x: f32) {
  // expected-error @below {{leaves dimensions, so it must give a vector and not 'f32'}}
  vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> ()>], iterator_types = ["parallel", "reduction"]} %m, %v, %x : vector<2x4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<4xf32>, %p: vector<2xf32>) {
  vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %m, %v, %p : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %p: vector<2xf32>) {
  // expected-error @below {{has the iterator 0, which runs along neither factor}}
  vector.contract {indexing_maps = [affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %v, %v, %p : vector<4xf32>, vector<4xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<4xf32>, %p: vector<2xf32>) {
  vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %m, %v, %p : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @below {{needs 2 bounds for 'vector<2x4xi1>', not 1}}
  vector.create_mask %i : vector<2x4xi1>
  return
}

// -----

func.func @f(%i: index) {
  vector.create_mask %i, %i : vector<2x4xi1>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs 1 bound for 'vector<i1>', not 0}}
  vector.constant_mask [] : vector<i1>
  return
}

// -----

func.func @f() {
  vector.constant_mask [1] : vector<i1>
  return
}

// -----

func.func @f() {
  // expected-error @below {{has the bound 5 for a dimension of size 4}}
  vector.constant_mask [5] : vector<4xi1>
  return
}

// -----

func.func @f() {
  vector.constant_mask [4] : vector<4xi1>
  return
}

// -----

func.func @f() {
  // expected-error @below {{must set all or nothing of a scalable dimension}}
  vector.constant_mask [2] : vector<[4]xi1>
  return
}

// -----

func.func @f() {
  vector.constant_mask [4] : vector<[4]xi1>
  return
}

// -----

func.func @f() {
  // expected-error @below {{has a bound of 0, so all its bounds must be 0}}
  vector.constant_mask [0, 2] : vector<2x4xi1>
  return
}

// -----

func.func @f() {
  vector.constant_mask [0, 0] : vector<2x4xi1>
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @below {{cannot mask 'arith.addf'}}
  vector.mask %k { arith.addf %v, %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>, %x: f32) {
  vector.mask %k { vector.outerproduct %v, %x : vector<4xf32>, f32 } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%k2: vector<2xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs a mask of type 'vector<4xi1>' for its op, not 'vector<2xi1>'}}
  vector.mask %k2 { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<2xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %x: f32, %v: vector<4xf32>) {
  // expected-error @below {{cannot have a `passthru` for 'vector.reduction'}}
  vector.mask %k, %x { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @below {{must have the result types of the op that it masks}}
  vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> i32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @below {{has 0 results, but yields 1}}
  vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1>
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>, %x: f32) {
  // expected-error @below {{must yield just the results of the op that it masks}}
  vector.mask %k { %0 = vector.reduction <add>, %v : vector<4xf32> into f32  vector.yield %x : f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  vector.mask %k { %0 = vector.reduction <add>, %v : vector<4xf32> into f32  vector.yield %0 : f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @below {{can mask only one op}}
  vector.mask %k { vector.vscale  %0 = vector.reduction <add>, %v : vector<4xf32> into f32  vector.yield %0 : f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  vector.mask %k { %0 = vector.reduction <add>, %v : vector<4xf32> into f32  vector.yield %0 : f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %x: f32, %b: memref<?xf32>, %i: index) {
  // expected-error @below {{needs its `passthru` to have the type of its result}}
  "vector.mask"(%k, %x) ({ %0 = vector.transfer_read %b[%i], %x : memref<?xf32>, vector<4xf32>  vector.yield %0 : vector<4xf32> }) : (vector<4xi1>, f32) -> vector<4xf32>
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>, %b: memref<?xf32>, %i: index, %x: f32) {
  "vector.mask"(%k, %v) ({ %0 = vector.transfer_read %b[%i], %x : memref<?xf32>, vector<4xf32>  vector.yield %0 : vector<4xf32> }) : (vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  return
}

// -----

func.func @f(%bb: memref<?x?xf32>, %i: index) {
  // expected-error @below {{needs an index for each of 2 dimensions, not 1}}
  vector.load %bb[%i] : memref<?x?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%bb: memref<?x?xf32>, %i: index) {
  vector.load %bb[%i, %i] : memref<?x?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%bs: memref<?xf32, strided<[2]>>, %i: index) {
  // expected-error @below {{needs the last stride of 'memref<?xf32, strided<[2]>>' to be 1}}
  vector.load %bs[%i] : memref<?xf32, strided<[2]>>, vector<4xf32>
  return
}

// -----

func.func @f(%bs: memref<?xf32, strided<[2]>>, %i: index) {
  vector.load %bs[%i] : memref<?xf32, strided<[2]>>, vector<1xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index) {
  // expected-error @below {{needs 'memref<?xf32>' to have at least the dimensions of 'vector<2x4xf32>'}}
  vector.load %b[%i] : memref<?xf32>, vector<2x4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index) {
  vector.load %b[%i] : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index) {
  // expected-error @below {{needs 'memref<?xf32>' and 'vector<4xi32>' to have one element type}}
  vector.load %b[%i] : memref<?xf32>, vector<4xi32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index) {
  vector.load %b[%i] : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%bv: memref<?xvector<4xf32>>, %i: index) {
  // expected-error @below {{accesses a memref of 'vector<4xf32>' as 'vector<2xf32>'}}
  vector.load %bv[%i] : memref<?xvector<4xf32>>, vector<2xf32>
  return
}

// -----

func.func @f(%bv: memref<?xvector<4xf32>>, %i: index) {
  vector.load %bv[%i] : memref<?xvector<4xf32>>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index) {
  // expected-error @below {{needs `alignment` to be an i64 that is a power of two, not 6 : i64}}
  vector.load %b[%i] {alignment = 6} : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index) {
  vector.load %b[%i] {alignment = 8} : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %bi: memref<?xi32>, %i: index) {
  // expected-error @below {{needs 'memref<?xi32>' and 'vector<4xf32>' to have one element type}}
  vector.store %v, %bi[%i] : memref<?xi32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %b: memref<?xf32>, %i: index) {
  vector.store %v, %b[%i] : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k2: vector<2xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs 'vector<2xi1>' and 'vector<4xf32>' to have the same sizes}}
  vector.maskedload %b[%i], %k2, %v : memref<?xf32>, vector<2xi1>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  vector.maskedload %b[%i], %k, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k: vector<4xi1>, %w: vector<4xi32>) {
  // expected-error @below {{needs one type for `pass_thru`, `result`, not 'vector<4xi32>', 'vector<4xf32>'}}
  vector.maskedload %b[%i], %k, %w : memref<?xf32>, vector<4xi1>, vector<4xi32> into vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  vector.maskedload %b[%i], %k, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%bb: memref<?x?xf32>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs an index for each of 2 dimensions, not 1}}
  vector.maskedstore %bb[%i], %k, %v : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%bb: memref<?x?xf32>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  vector.maskedstore %bb[%i, %i], %k, %v : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k2: vector<2xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs 'vector<2xi1>' and 'vector<4xf32>' to have the same sizes}}
  vector.maskedstore %b[%i], %k2, %v : memref<?xf32>, vector<2xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  vector.maskedstore %b[%i], %k, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %w2: vector<2xi32>, %k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs 'vector<2xi32>' and 'vector<4xf32>' to have the same sizes}}
  vector.gather %b[%i][%w2], %k, %v : memref<?xf32>, vector<2xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %w: vector<4xi32>, %k: vector<4xi1>, %v: vector<4xf32>) {
  vector.gather %b[%i][%w], %k, %v : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %w: vector<4xi32>, %k2: vector<2xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs 'vector<2xi1>' and 'vector<4xf32>' to have the same sizes}}
  vector.gather %b[%i][%w], %k2, %v : memref<?xf32>, vector<4xi32>, vector<2xi1>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %w: vector<4xi32>, %k: vector<4xi1>, %v: vector<4xf32>) {
  vector.gather %b[%i][%w], %k, %v : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%bi: memref<?xi32>, %i: index, %w: vector<4xi32>, %k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs 'memref<?xi32>' and 'vector<4xf32>' to have one element type}}
  vector.scatter %bi[%i][%w], %k, %v : memref<?xi32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %w: vector<4xi32>, %k: vector<4xi1>, %v: vector<4xf32>) {
  vector.scatter %b[%i][%w], %k, %v : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %w2: vector<2xi32>, %k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs 'vector<2xi32>' and 'vector<4xf32>' to have the same sizes}}
  vector.scatter %b[%i][%w2], %k, %v : memref<?xf32>, vector<2xi32>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %w: vector<4xi32>, %k: vector<4xi1>, %v: vector<4xf32>) {
  vector.scatter %b[%i][%w], %k, %v : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k2: vector<2xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs the first dimensions of 'vector<2xi1>' and 'vector<4xf32>' to have one size}}
  vector.expandload %b[%i], %k2, %v : memref<?xf32>, vector<2xi1>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  vector.expandload %b[%i], %k, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %ks: vector<[4]xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs its operand `mask` to be a vector of i1 with at least one dimension and a fixed size, not 'vector<[4]xi1>'}}
  vector.compressstore %b[%i], %ks, %v : memref<?xf32>, vector<[4]xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  vector.compressstore %b[%i], %k, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k2: vector<2xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs the first dimensions of 'vector<2xi1>' and 'vector<4xf32>' to have one size}}
  vector.compressstore %b[%i], %k2, %v : memref<?xf32>, vector<2xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  vector.compressstore %b[%i], %k, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%bb: memref<?x?xf32>, %i: index, %x: f32) {
  // expected-error @below {{needs an index for each of 2 dimensions, not 1}}
  vector.transfer_read %bb[%i], %x : memref<?x?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%bb: memref<?x?xf32>, %i: index, %x: f32) {
  vector.transfer_read %bb[%i, %i], %x : memref<?x?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %i: index, %x: f32) {
  // expected-error @below {{a transfer needs a ranked memref or tensor and a vector, not 'vector<4xf32>' and 'vector<4xf32>'}}
  vector.transfer_read %v[%i], %x : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  vector.transfer_read %b[%i], %x : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  // expected-error @below {{a transfer between 'memref<?xf32>' and 'vector<2x4xf32>' needs a `permutation_map`}}
  vector.transfer_read %b[%i], %x : memref<?xf32>, vector<2x4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  vector.transfer_read %b[%i], %x {permutation_map = affine_map<(i) -> (0, i)>} : memref<?xf32>, vector<2x4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  // expected-error @below {{needs its permutation map to take just 1 dimension}}
  vector.transfer_read %b[%i], %x {permutation_map = affine_map<(i, j) -> (i)>} : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  vector.transfer_read %b[%i], %x {permutation_map = affine_map<(i) -> (i)>} : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  // expected-error @below {{needs its permutation map to have 1 result}}
  vector.transfer_read %b[%i], %x {permutation_map = affine_map<(i) -> (i, 0)>} : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  vector.transfer_read %b[%i], %x {permutation_map = affine_map<(i) -> (i)>} : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  // expected-error @below {{needs each result of its permutation map to be 0, or a dimension that no other is}}
  vector.transfer_read %b[%i], %x {permutation_map = affine_map<(i) -> (1)>} : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  vector.transfer_read %b[%i], %x {permutation_map = affine_map<(i) -> (0)>} : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%bb: memref<?x?xf32>, %i: index, %x: f32) {
  // expected-error @below {{needs each result of its permutation map to be 0, or a dimension that no other is}}
  vector.transfer_read %bb[%i, %i], %x {permutation_map = affine_map<(i, j) -> (j, j)>} : memref<?x?xf32>, vector<2x4xf32>
  return
}

// -----

func.func @f(%bb: memref<?x?xf32>, %i: index, %x: f32) {
  vector.transfer_read %bb[%i, %i], %x {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x?xf32>, vector<2x4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  // expected-error @below {{needs 1 flag in `in_bounds`}}
  vector.transfer_read %b[%i], %x {in_bounds = [true, true]} : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  vector.transfer_read %b[%i], %x {in_bounds = [true]} : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  // expected-error @below {{has `masked`, which `in_bounds` has replaced}}
  vector.transfer_read %b[%i], %x {masked = [false]} : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  vector.transfer_read %b[%i], %x {in_bounds = [false]} : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%bv: memref<?xvector<4xf32>>, %i: index, %v: vector<4xf32>) {
  // expected-error @below {{needs 'vector<f32>' to have at least the dimensions of the elements of 'memref<?xvector<4xf32>>'}}
  vector.transfer_read %bv[%i], %v {permutation_map = affine_map<(i) -> ()>} : memref<?xvector<4xf32>>, vector<f32>
  return
}

// -----

func.func @f(%bv: memref<?xvector<4xf32>>, %i: index, %v: vector<4xf32>) {
  vector.transfer_read %bv[%i], %v {permutation_map = affine_map<(i) -> ()>} : memref<?xvector<4xf32>>, vector<4xf32>
  return
}

// -----

func.func @f(%bc: memref<?xcomplex<f32>>, %i: index, %c: complex<f32>) {
  // expected-error @below {{cannot pad a vector with 'complex<f32>'}}
  vector.transfer_read %bc[%i], %c : memref<?xcomplex<f32>>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  vector.transfer_read %b[%i], %x : memref<?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %n: i32) {
  // expected-error @below {{needs `padding` to have the types (f32), not (i32)}}
  "vector.transfer_read"(%b, %i, %n) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> (i)>}> : (memref<?xf32>, index, i32) -> vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32) {
  "vector.transfer_read"(%b, %i, %x) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> (i)>}> : (memref<?xf32>, index, f32) -> vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32, %k2: vector<2xi1>) {
  // expected-error @below {{needs a mask of type 'vector<4xi1>', not 'vector<2xi1>'}}
  "vector.transfer_read"(%b, %i, %x, %k2) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 1>, permutation_map = affine_map<(i) -> (i)>}> : (memref<?xf32>, index, f32, vector<2xi1>) -> vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %x: f32, %k: vector<4xi1>) {
  "vector.transfer_read"(%b, %i, %x, %k) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 1>, permutation_map = affine_map<(i) -> (i)>}> : (memref<?xf32>, index, f32, vector<4xi1>) -> vector<4xf32>
  return
}

// -----

func.func @f(%v3: vector<3xf32>, %bd: memref<?xf64>, %i: index) {
  // expected-error @below {{needs a row of 'vector<3xf32>' to have the bits of whole elements of 'memref<?xf64>'}}
  vector.transfer_write %v3, %bd[%i] : vector<3xf32>, memref<?xf64>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %bd: memref<?xf64>, %i: index) {
  vector.transfer_write %v, %bd[%i] : vector<4xf32>, memref<?xf64>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %bv: memref<?xvector<4xf32>>, %i: index, %k2: vector<2xi1>) {
  // expected-error @below {{cannot have a mask, since the elements of 'memref<?xvector<4xf32>>' are vectors}}
  vector.transfer_write %m, %bv[%i], %k2 : vector<2x4xf32>, memref<?xvector<4xf32>>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %bv: memref<?xvector<4xf32>>, %i: index) {
  vector.transfer_write %m, %bv[%i] : vector<2x4xf32>, memref<?xvector<4xf32>>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %b: memref<?xf32>, %i: index) {
  // expected-error @below {{cannot repeat along a dimension}}
  vector.transfer_write %v, %b[%i] {permutation_map = affine_map<(i) -> (0)>} : vector<4xf32>, memref<?xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %b: memref<?xf32>, %i: index) {
  vector.transfer_write %v, %b[%i] {permutation_map = affine_map<(i) -> (i)>} : vector<4xf32>, memref<?xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %t: tensor<?xf32>, %i: index) {
  // expected-error @below {{needs `result` to have the types (tensor<?xf32>), not ()}}
  "vector.transfer_write"(%v, %t, %i) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> (i)>}> : (vector<4xf32>, tensor<?xf32>, index) -> ()
  return
}

// -----

func.func @f(%v: vector<4xf32>, %t: tensor<?xf32>, %i: index) {
  "vector.transfer_write"(%v, %t, %i) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> (i)>}> : (vector<4xf32>, tensor<?xf32>, index) -> (tensor<?xf32>)
  return
}

// -----

func.func @f(%b: memref<?xf32>) {
  // expected-error @below {{needs its operand `source` to be an integer, an index, a float or a vector, not 'memref<?xf32>'}}
  vector.print %b : memref<?xf32>
  return
}

// -----

func.func @f(%x: f32) {
  vector.print %x : f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{prints a string, so it can have no operand or punctuation}}
  vector.print %x : f32 str "x"
  return
}

// -----

func.func @f() {
  vector.print str "x"
  return
}
