// RUN: --canonicalize --cse

func.func @extract_of_inserts(%v: vector<4xf32>, %a: f32, %b: f32) -> (f32, f32) {
  %0 = vector.insert %a, %v[1] : f32 into vector<4xf32>
  %1 = vector.insert %b, %0[2] : f32 into vector<4xf32>
  %inserted = vector.extract %1[1] : f32 from vector<4xf32>
  %untouched = vector.extract %1[3] : f32 from vector<4xf32>
  return %inserted, %untouched : f32, f32
}

// The insert may have replaced any element.
func.func @extract_of_unknown_insert(%v: vector<4xf32>, %a: f32, %i: index) -> f32 {
  %0 = vector.insert %a, %v[%i] : f32 into vector<4xf32>
  %1 = vector.extract %0[1] : f32 from vector<4xf32>
  return %1 : f32
}

func.func @inserts_fill_a_vector(%v: vector<2xf32>, %a: f32, %b: f32) -> (vector<2xf32>, vector<2xf32>) {
  %0 = vector.insert %a, %v[0] : f32 into vector<2xf32>
  %different = vector.insert %b, %0[1] : f32 into vector<2xf32>
  %same = vector.insert %a, %0[1] : f32 into vector<2xf32>
  return %different, %same : vector<2xf32>, vector<2xf32>
}

func.func @round_trips(%m: vector<2x2xi32>) -> (vector<2x2xi32>, vector<2x2xi32>, vector<2x2xi32>, vector<4xi32>) {
  %once = vector.transpose %m, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
  %twice = vector.transpose %once, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
  %even, %odd = vector.deinterleave %m : vector<2x2xi32> -> vector<2x1xi32>
  %both = vector.interleave %even, %odd : vector<2x1xi32> -> vector<2x2xi32>
  %all:4 = vector.to_elements %m : vector<2x2xi32>
  %flat = vector.from_elements %all#0, %all#1, %all#2, %all#3 : vector<4xi32>
  return %once, %twice, %both, %flat : vector<2x2xi32>, vector<2x2xi32>, vector<2x2xi32>, vector<4xi32>
}

func.func @scalable_broadcasts(%x: f32, %i: index) -> (f32, vector<[4]x2xf32>) {
  %0 = vector.broadcast %x : f32 to vector<[4]xf32>
  %1 = vector.broadcast %0 : vector<[4]xf32> to vector<2x[4]xf32>
  %2 = vector.transpose %1, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  %3 = vector.extract %0[%i] : f32 from vector<[4]xf32>
  return %3, %2 : f32, vector<[4]x2xf32>
}

func.func @constants(%v: vector<4xi32>) -> (vector<3xi32>, i32, vector<2xf32>, vector<1xi64>, i32, i32) {
  %c = arith.constant dense<[1, 2]> : vector<2xi32>
  %two = arith.constant 2 : index
  %0 = vector.shuffle %c, %c [1, -1, 2] : vector<2xi32>, vector<2xi32>
  %1 = vector.reduction <add>, %c : vector<2xi32> into i32
  %2 = vector.bitcast %c : vector<2xi32> to vector<2xf32>
  // This depends on the byte order of the target.
  %3 = vector.bitcast %c : vector<2xi32> to vector<1xi64>
  %4 = vector.extract %v[%two] : i32 from vector<4xi32>
  %5 = vector.extract %v[-1] : i32 from vector<4xi32>
  return %0, %1, %2, %3, %4, %5 : vector<3xi32>, i32, vector<2xf32>, vector<1xi64>, i32, i32
}

func.func @masks(%n: index) -> (vector<4xi1>, vector<2xi1>, vector<2x[4]xi1>, vector<[2]xi1>) {
  %zero = arith.constant 0 : index
  %three = arith.constant 3 : index
  %some = vector.create_mask %three : vector<4xi1>
  %all = vector.create_mask %three : vector<2xi1>
  %none = vector.create_mask %zero, %n : vector<2x[4]xi1>
  %unknown = vector.create_mask %three : vector<[2]xi1>
  return %some, %all, %none, %unknown : vector<4xi1>, vector<2xi1>, vector<2x[4]xi1>, vector<[2]xi1>
}

// An op under a mask is neither folded nor merged with one outside.
func.func @under_a_mask(%mask: vector<2xi1>, %v: vector<2xi32>) -> (i32, i32, i32, i32) {
  %c = arith.constant dense<[1, 2]> : vector<2xi32>
  %all = arith.constant dense<true> : vector<2xi1>
  %0 = vector.reduction <add>, %v : vector<2xi32> into i32
  %1 = vector.mask %mask { vector.reduction <add>, %v : vector<2xi32> into i32 } : vector<2xi1> -> i32
  %2 = vector.mask %mask { vector.reduction <add>, %c : vector<2xi32> into i32 } : vector<2xi1> -> i32
  %3 = vector.mask %all { vector.reduction <add>, %v : vector<2xi32> into i32 } : vector<2xi1> -> i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

func.func @known_masks(%m: memref<8xf32>, %strided: memref<8xf32, strided<[2]>>, %i: index, %v: vector<4xf32>) -> vector<4xf32> {
  %all = vector.constant_mask [4] : vector<4xi1>
  %none = vector.constant_mask [0] : vector<4xi1>
  %0 = vector.maskedload %m[%i], %all, %v : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %1 = vector.expandload %m[%i], %none, %0 : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i], %none, %v : memref<8xf32>, vector<4xi1>, vector<4xf32>
  vector.compressstore %m[%i], %all, %v : memref<8xf32>, vector<4xi1>, vector<4xf32>
  vector.maskedstore %strided[%i], %all, %v : memref<8xf32, strided<[2]>>, vector<4xi1>, vector<4xf32>
  vector.transfer_write %v, %m[%i], %all : vector<4xf32>, memref<8xf32>
  return %1 : vector<4xf32>
}

func.func @transfers(%t: tensor<8xf32>, %v: vector<4xf32>, %pad: f32) -> (vector<4xf32>, vector<4xf32>) {
  %four = arith.constant 4 : index
  %five = arith.constant 5 : index
  %new = vector.transfer_write %v, %t[%four] : vector<4xf32>, tensor<8xf32>
  %same = vector.transfer_read %new[%four], %pad : tensor<8xf32>, vector<4xf32>
  %past_end = vector.transfer_read %new[%five], %pad : tensor<8xf32>, vector<4xf32>
  return %same, %past_end : vector<4xf32>, vector<4xf32>
}
