// RUN: --canonicalize
func.func @casts(%t: tensor<4x?xf32>, %u: tensor<?xf32>) -> (tensor<4x?xf32>, tensor<?xf32>, tensor<?xui32>) {
  %0 = tensor.cast %t : tensor<4x?xf32> to tensor<*xf32>
  %1 = tensor.cast %0 : tensor<*xf32> to tensor<4x?xf32>
  // The type in the middle states a size, so these stay.
  %2 = tensor.cast %u : tensor<?xf32> to tensor<8xf32>
  %3 = tensor.cast %2 : tensor<8xf32> to tensor<?xf32>
  %4 = tensor.bitcast %u : tensor<?xf32> to tensor<?xi32>
  %5 = tensor.bitcast %4 : tensor<?xi32> to tensor<?xui32>
  return %1, %3, %5 : tensor<4x?xf32>, tensor<?xf32>, tensor<?xui32>
}

func.func @sizes(%t: tensor<4x?xf32>, %m: index, %n: index, %x: f32) -> (index, index, index, index, index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %rank = tensor.rank %t : tensor<4x?xf32>
  %static = tensor.dim %t, %zero : tensor<4x?xf32>
  %empty = tensor.empty(%m, %n) : tensor<?x3x?xf32>
  %made = tensor.dim %empty, %two : tensor<?x3x?xf32>
  %row = tensor.extract_slice %t[0, 0] [1, %m] [1, 1] : tensor<4x?xf32> to tensor<?xf32>
  %sliced = tensor.dim %row, %zero : tensor<?xf32>
  %new = tensor.insert %x into %t[%m, %n] : tensor<4x?xf32>
  %tied = tensor.dim %new, %one : tensor<4x?xf32>
  %missing = tensor.dim %t, %two : tensor<4x?xf32>
  return %rank, %static, %made, %sliced, %tied, %missing : index, index, index, index, index, index
}

func.func @elements(%t: tensor<4xindex>, %i: index, %j: index) -> (index, index, index, index, index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %table = arith.constant dense<[[3, 4], [5, 6]]> : tensor<2x2xindex>
  %known = tensor.extract %table[%one, %zero] : tensor<2x2xindex>
  %outside = tensor.extract %table[%zero, %two] : tensor<2x2xindex>
  %pair = tensor.from_elements %i, %j : tensor<2xindex>
  %second = tensor.extract %pair[%one] : tensor<2xindex>
  %new = tensor.insert %j into %t[%i] : tensor<4xindex>
  %same = tensor.extract %new[%i] : tensor<4xindex>
  %other = tensor.extract %new[%j] : tensor<4xindex>
  %squares = tensor.generate {
  ^bb0(%k: index):
    %square = arith.muli %k, %k : index
    tensor.yield %square : index
  } : tensor<9xindex>
  %computed = tensor.extract %squares[%i] : tensor<9xindex>
  return %known, %outside, %second, %same, %other, %computed : index, index, index, index, index, index
}

func.func @constants() -> (tensor<2x1xi8>, tensor<3xi8>, tensor<2xi8, "sparse">) {
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %pair = tensor.from_elements %one, %two : tensor<2xi8>
  %column = tensor.expand_shape %pair [[0, 1]] output_shape [2, 1] : tensor<2xi8> into tensor<2x1xi8>
  %all = tensor.splat %two : tensor<8xi8>
  %part = tensor.extract_slice %all[1] [3] [2] : tensor<8xi8> to tensor<3xi8>
  %encoded = tensor.splat %two : tensor<2xi8, "sparse">
  return %column, %part, %encoded : tensor<2x1xi8>, tensor<3xi8>, tensor<2xi8, "sparse">
}

func.func @constant_operands(%t: tensor<8xf32>, %u: tensor<?xf32>, %x: f32)
    -> (tensor<?x?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<8xf32>, tensor<?xf32>) {
  %negative = arith.constant -1 : index
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : index
  %empty = tensor.empty(%two, %negative) : tensor<?x?xf32>
  %part = tensor.extract_slice %t[%two] [%two] [%two] : tensor<8xf32> to tensor<?xf32>
  // With the numbers in it, this op would be invalid.
  %outside = tensor.extract_slice %t[0] [%nine] [1] : tensor<8xf32> to tensor<?xf32>
  %new = tensor.insert_slice %u into %t[0] [%two] [1] : tensor<?xf32> into tensor<8xf32>
  %padded = tensor.pad %t low[%two] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<8xf32> to tensor<?xf32>
  return %empty, %part, %outside, %new, %padded : tensor<?x?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<8xf32>, tensor<?xf32>
}

func.func @slices(%t: tensor<8xf32>, %a: tensor<2xf32>, %b: tensor<2xf32>, %i: index)
    -> (tensor<8xf32>, tensor<2xf32>, tensor<2xf32>, tensor<8xf32>, tensor<8xf32>) {
  %whole = tensor.extract_slice %t[0] [8] [1] : tensor<8xf32> to tensor<8xf32>
  %first = tensor.insert_slice %a into %t[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %same = tensor.extract_slice %first[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %other = tensor.extract_slice %first[%i] [2] [2] : tensor<8xf32> to tensor<2xf32>
  %second = tensor.insert_slice %b into %first[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %part = tensor.extract_slice %t[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %back = tensor.insert_slice %part into %t[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %whole, %same, %other, %second, %back : tensor<8xf32>, tensor<2xf32>, tensor<2xf32>, tensor<8xf32>, tensor<8xf32>
}

func.func @reshapes(%t: tensor<2x3x4xf32>, %u: tensor<?x?xf32>, %m: index, %n: index)
    -> (tensor<24xf32>, tensor<2x3x4xf32>, tensor<?x?xf32>) {
  %matrix = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %flat = tensor.collapse_shape %matrix [[0, 1]] : tensor<6x4xf32> into tensor<24xf32>
  %rows = tensor.expand_shape %flat [[0, 1]] output_shape [2, 12] : tensor<24xf32> into tensor<2x12xf32>
  %back = tensor.expand_shape %rows [[0], [1, 2]] output_shape [2, 3, 4] : tensor<2x12xf32> into tensor<2x3x4xf32>
  // Two dynamic sizes need not be the old ones.
  %list = tensor.collapse_shape %u [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %other = tensor.expand_shape %list [[0, 1]] output_shape [%m, %n] : tensor<?xf32> into tensor<?x?xf32>
  return %flat, %back, %other : tensor<24xf32>, tensor<2x3x4xf32>, tensor<?x?xf32>
}

func.func @padding(%t: tensor<2xf32>, %x: f32) -> (tensor<2xf32>, tensor<2xf32>) {
  %none = tensor.pad %t low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<2xf32> to tensor<2xf32>
  %kept = tensor.pad %t nofold low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<2xf32> to tensor<2xf32>
  return %none, %kept : tensor<2xf32>, tensor<2xf32>
}

func.func @parallel(%t: tensor<8xf32>, %u: tensor<?xf32>) -> tensor<8xf32> {
  %two = arith.constant 2 : index
  %r = scf.forall (%i) in (4) shared_outs(%shared = %t) -> (tensor<8xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %shared[%i] [%two] [4] : tensor<?xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}

func.func @opposite_reshapes(%t: tensor<2x3x4xf32>, %u: tensor<?x6xf32>, %n: index)
    -> (tensor<2x12xf32>, tensor<2x3x2x2xf32>, tensor<4x6xf32>, tensor<?xf32>) {
  %flat = tensor.collapse_shape %t [[0, 1, 2]] : tensor<2x3x4xf32> into tensor<24xf32>
  %fewer = tensor.expand_shape %flat [[0, 1]] output_shape [2, 12] : tensor<24xf32> into tensor<2x12xf32>
  %more = tensor.expand_shape %flat [[0, 1, 2, 3]] output_shape [2, 3, 2, 2] : tensor<24xf32> into tensor<2x3x2x2xf32>
  // No one op leads from 2x3x4 to 4x6.
  %other = tensor.expand_shape %flat [[0, 1]] output_shape [4, 6] : tensor<24xf32> into tensor<4x6xf32>
  %split = tensor.expand_shape %u [[0], [1, 2]] output_shape [%n, 2, 3] : tensor<?x6xf32> into tensor<?x2x3xf32>
  %list = tensor.collapse_shape %split [[0, 1, 2]] : tensor<?x2x3xf32> into tensor<?xf32>
  return %fewer, %more, %other, %list : tensor<2x12xf32>, tensor<2x3x2x2xf32>, tensor<4x6xf32>, tensor<?xf32>
}

func.func @reshaped_elements(%x: f32, %y: f32) -> (tensor<2x2xf32>, tensor<3xf32>, tensor<2x1xf32>) {
  %splat = tensor.splat %x : tensor<4xf32>
  %square = tensor.expand_shape %splat [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
  %part = tensor.extract_slice %splat[1] [3] [1] : tensor<4xf32> to tensor<3xf32>
  %pair = tensor.from_elements %x, %y : tensor<2xf32>
  %column = tensor.expand_shape %pair [[0, 1]] output_shape [2, 1] : tensor<2xf32> into tensor<2x1xf32>
  return %square, %part, %column : tensor<2x2xf32>, tensor<3xf32>, tensor<2x1xf32>
}

func.func @static_sizes_pass_a_chain(%t: tensor<2x3xf32>, %part: tensor<2xf32>, %x: f32) -> tensor<?x2xf32> {
  %four = arith.constant 4 : index
  %any = tensor.cast %t : tensor<2x3xf32> to tensor<?x?xf32>
  %flat = tensor.collapse_shape %any [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %padded = tensor.pad %flat low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  %new = tensor.insert_slice %part into %padded[6] [2] [1] : tensor<2xf32> into tensor<?xf32>
  %rows = tensor.expand_shape %new [[0, 1]] output_shape [%four, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %rows : tensor<?x2xf32>
}

// With the static size, the op would be invalid, though it may never run.
func.func @slice_past_the_cast(%t: tensor<4xf32>, %part: tensor<2xf32>) -> tensor<?xf32> {
  %any = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %new = tensor.insert_slice %part into %any[3] [2] [1] : tensor<2xf32> into tensor<?xf32>
  return %new : tensor<?xf32>
}

func.func @whole_slices(%t: tensor<?xf32>, %u: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %zero = arith.constant 0 : index
  %size = tensor.dim %t, %zero : tensor<?xf32>
  %all = tensor.extract_slice %t[0] [%size] [1] : tensor<?xf32> to tensor<?xf32>
  %some = tensor.extract_slice %u[0] [%size] [1] : tensor<?xf32> to tensor<?xf32>
  return %all, %some : tensor<?xf32>, tensor<?xf32>
}
