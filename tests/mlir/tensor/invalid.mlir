// RUN: --split-input-file --verify-diagnostics
// Each rule has a case that breaks it, then a near miss.

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{needs one element type in 'tensor<4xf32>' and 'tensor<4xi32>'}}
  %r = tensor.cast %a : tensor<4xf32> to tensor<4xi32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = tensor.cast %a : tensor<4xf32> to tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{cannot cast 'tensor<4xf32>' to 'tensor<5xf32>', whose shape is another}}
  %r = tensor.cast %a : tensor<4xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = tensor.cast %a : tensor<4xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{cannot read 'f32' as 'i16', whose width is another}}
  %r = tensor.bitcast %a : tensor<4xf32> to tensor<4xi16>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = tensor.bitcast %a : tensor<4xf32> to tensor<4xi32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{cannot cast 'tensor<4xf32>' to 'tensor<2x2xi32>', whose shape is another}}
  %r = tensor.bitcast %a : tensor<4xf32> to tensor<2x2xi32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = tensor.bitcast %a : tensor<4xf32> to tensor<*xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs at least one input}}
  %r = tensor.concat dim(0) : () -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = tensor.concat dim(0) %a : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{joins along dimension 1, which 'tensor<4xf32>' does not have}}
  %r = tensor.concat dim(1) %a : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = tensor.concat dim(0) %a : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{needs one rank in 'tensor<4xf32>' and 'tensor<4x1xf32>'}}
  %r = tensor.concat dim(0) %a : (tensor<4xf32>) -> tensor<4x1xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = tensor.concat dim(0) %a : (tensor<4xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{needs one element type in 'tensor<4xf32>' and 'tensor<4xf16>'}}
  %r = tensor.concat dim(0) %a : (tensor<4xf32>) -> tensor<4xf16>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = tensor.concat dim(0) %a : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{gives a 'tensor<8xf32>', not a 'tensor<7xf32>'}}
  %r = tensor.concat dim(0) %a, %a : (tensor<4xf32>, tensor<4xf32>) -> tensor<7xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = tensor.concat dim(0) %a, %a : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<2x3xf32>) {
  // expected-error @below {{needs its inputs to have one size in dimension 1}}
  %r = tensor.concat dim(0) %a, %b : (tensor<2x4xf32>, tensor<2x3xf32>) -> tensor<?x?xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<2x3xf32>) {
  %r = tensor.concat dim(1) %a, %b : (tensor<2x4xf32>, tensor<2x3xf32>) -> tensor<?x?xf32>
  return
}

// -----

func.func @f(%a: tensor<f32>, %i: index) {
  // expected-error @below {{needs its operand `source` to be a tensor whose rank is not 0, not 'tensor<f32>'}}
  %r = tensor.dim %a, %i : tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<1xf32>, %i: index) {
  %r = tensor.dim %a, %i : tensor<1xf32>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @below {{needs 0 dynamic sizes for 'tensor<4xf32>', not 1}}
  %r = tensor.empty(%i) : tensor<4xf32>
  return
}

// -----

func.func @f(%i: index) {
  %r = tensor.empty(%i) : tensor<?xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{needs 1 dynamic size for 'tensor<?xf32>', not 0}}
  %r = tensor.splat %x : tensor<?xf32>
  return
}

// -----

func.func @f(%x: f32) {
  %r = tensor.splat %x : tensor<4xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{cannot make a 'tensor<3xf32>' of 2 elements}}
  %r = tensor.from_elements %x, %x : tensor<3xf32>
  return
}

// -----

func.func @f(%x: f32) {
  %r = tensor.from_elements %x, %x : tensor<2xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{cannot put a 'f32' in a 'tensor<1xi32>'}}
  %r = "tensor.from_elements"(%x) : (f32) -> tensor<1xi32>
  return
}

// -----

func.func @f(%x: f32) {
  %r = "tensor.from_elements"(%x) : (f32) -> tensor<1xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs 1 dynamic size for 'tensor<?xindex>', not 0}}
  %r = tensor.generate {^bb0(%j: index): tensor.yield %j : index} : tensor<?xindex>
  return
}

// -----

func.func @f() {
  %r = tensor.generate {^bb0(%j: index): tensor.yield %j : index} : tensor<2xindex>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs its body to take 2 arguments of type index}}
  %r = tensor.generate {^bb0(%j: index): tensor.yield %j : index} : tensor<2x2xindex>
  return
}

// -----

func.func @f() {
  %r = tensor.generate {^bb0(%j: index): tensor.yield %j : index} : tensor<2xindex>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs its body to yield a 'i64', not a 'index'}}
  %r = tensor.generate {^bb0(%j: index): tensor.yield %j : index} : tensor<2xi64>
  return
}

// -----

func.func @f() {
  %r = tensor.generate {^bb0(%j: index): tensor.yield %j : index} : tensor<2xindex>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %i: index) {
  // expected-error @below {{needs 2 operands as indices into 'tensor<2x2xf32>', not 1}}
  %r = tensor.extract %a[%i] : tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %i: index) {
  %r = tensor.extract %a[%i, %i] : tensor<2x2xf32>
  return
}

// -----

func.func @f(%x: f32, %a: tensor<2xf32>, %i: index) {
  // expected-error @below {{needs 1 operand as indices into 'tensor<2xf32>', not 2}}
  %r = tensor.insert %x into %a[%i, %i] : tensor<2xf32>
  return
}

// -----

func.func @f(%x: f32, %a: tensor<2xf32>, %i: index) {
  %r = tensor.insert %x into %a[%i] : tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4x4xf32>) {
  // expected-error @below {{needs the slice to be a 'tensor<2x1xf32>', or that without sizes of 1, and not a 'tensor<1x2xf32>'}}
  %r = tensor.extract_slice %a[0, 0] [2, 1] [1, 1] : tensor<4x4xf32> to tensor<1x2xf32>
  return
}

// -----

func.func @f(%a: tensor<4x4xf32>) {
  %r = tensor.extract_slice %a[0, 0] [2, 1] [1, 1] : tensor<4x4xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{needs one element type in 'tensor<4xf32>' and 'tensor<2xf16>'}}
  %r = tensor.extract_slice %a[0] [2] [1] : tensor<4xf32> to tensor<2xf16>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = tensor.extract_slice %a[0] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{reaches index 4 of dimension 0, whose size is 4}}
  %r = tensor.extract_slice %a[1] [2] [3] : tensor<4xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = tensor.extract_slice %a[1] [2] [2] : tensor<4xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%b: tensor<2xf32>, %a: tensor<4xf32>) {
  // expected-error @below {{needs the slice to be a 'tensor<3xf32>', or that without sizes of 1, and not a 'tensor<2xf32>'}}
  %r = tensor.insert_slice %b into %a[0] [3] [1] : tensor<2xf32> into tensor<4xf32>
  return
}

// -----

func.func @f(%b: tensor<2xf32>, %a: tensor<4xf32>) {
  %r = tensor.insert_slice %b into %a[0] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = scf.forall (%j) in (2) shared_outs(%o = %a) -> (tensor<4xf32>) {
    scf.forall.in_parallel {
      // expected-error @below {{can write only a shared tensor, which is an argument of its loop's body}}
      tensor.parallel_insert_slice %a into %a[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = scf.forall (%j) in (2) shared_outs(%o = %a) -> (tensor<4xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %o[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{must stand in the terminator of a parallel loop}}
  tensor.parallel_insert_slice %a into %a[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = tensor.insert_slice %a into %a[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<9x4xf32>, %b: tensor<5x2xindex>) {
  // expected-error @below {{needs its dimensions in ascending order, each once}}
  %r = tensor.gather %a[%b] gather_dims([1, 0]) : (tensor<9x4xf32>, tensor<5x2xindex>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<9x4xf32>, %b: tensor<5x2xindex>) {
  %r = tensor.gather %a[%b] gather_dims([0, 1]) : (tensor<9x4xf32>, tensor<5x2xindex>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<9x4xf32>, %b: tensor<5x2xindex>) {
  // expected-error @below {{indexes dimension 2, which 'tensor<9x4xf32>' does not have}}
  %r = tensor.gather %a[%b] gather_dims([0, 2]) : (tensor<9x4xf32>, tensor<5x2xindex>) -> tensor<5x1x1xf32>
  return
}

// -----

func.func @f(%a: tensor<9x4xf32>, %b: tensor<5x2xindex>) {
  %r = tensor.gather %a[%b] gather_dims([0, 1]) : (tensor<9x4xf32>, tensor<5x2xindex>) -> tensor<5x1x1xf32>
  return
}

// -----

func.func @f(%a: tensor<9x4xf32>, %b: tensor<5x2xindex>) {
  // expected-error @below {{needs 1 coordinate in the last dimension of 'tensor<5x2xindex>'}}
  %r = tensor.gather %a[%b] gather_dims([0]) : (tensor<9x4xf32>, tensor<5x2xindex>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<9x4xf32>, %b: tensor<5x2xindex>) {
  %r = tensor.gather %a[%b] gather_dims([0, 1]) : (tensor<9x4xf32>, tensor<5x2xindex>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<9xf32>, %b: tensor<1xindex>) {
  // expected-error @below {{needs at least one dimension to index}}
  %r = tensor.gather %a[%b] gather_dims([]) : (tensor<9xf32>, tensor<1xindex>) -> tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<9xf32>, %b: tensor<1xindex>) {
  %r = tensor.gather %a[%b] gather_dims([0]) : (tensor<9xf32>, tensor<1xindex>) -> tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<9x4xf32>, %b: tensor<5x2xindex>) {
  // expected-error @below {{needs the parts to be a 'tensor<5x1x1xf32>' or a 'tensor<5xf32>', not a 'tensor<5x1xf32>'}}
  %r = tensor.gather %a[%b] gather_dims([0, 1]) : (tensor<9x4xf32>, tensor<5x2xindex>) -> tensor<5x1xf32>
  return
}

// -----

func.func @f(%a: tensor<9x4xf32>, %b: tensor<5x2xindex>) {
  %r = tensor.gather %a[%b] gather_dims([0, 1]) : (tensor<9x4xf32>, tensor<5x2xindex>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%c: tensor<5xf32>, %a: tensor<9xf32>, %b: tensor<5x1xi32>) {
  // expected-error @below {{needs `unique`, since it is undefined to write an element twice}}
  %r = tensor.scatter %c into %a[%b] scatter_dims([0]) : (tensor<5xf32>, tensor<9xf32>, tensor<5x1xi32>) -> tensor<9xf32>
  return
}

// -----

func.func @f(%c: tensor<5xf32>, %a: tensor<9xf32>, %b: tensor<5x1xi32>) {
  %r = tensor.scatter %c into %a[%b] scatter_dims([0]) unique : (tensor<5xf32>, tensor<9xf32>, tensor<5x1xi32>) -> tensor<9xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %x: f32) {
  // expected-error @below {{gives the size 5 in dimension 0, unlike 'tensor<?xf32>'}}
  %r = tensor.pad %a low[1] high[2] {^bb0(%j: index): tensor.yield %x : f32} : tensor<2xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %x: f32) {
  %r = tensor.pad %a low[1] high[2] {^bb0(%j: index): tensor.yield %x : f32} : tensor<2xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %i: index, %x: f32) {
  // expected-error @below {{has 1 dimension, but 2 in `low`}}
  %r = tensor.pad %a low[1, 0] high[%i] {^bb0(%j: index): tensor.yield %x : f32} : tensor<2xf32> to tensor<9xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %i: index, %x: f32) {
  %r = tensor.pad %a low[1] high[%i] {^bb0(%j: index): tensor.yield %x : f32} : tensor<2xf32> to tensor<9xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %x: f32) {
  // expected-error @below {{needs its body to take 1 argument of type index}}
  %r = tensor.pad %a low[1] high[2] {^bb0(%j: i32): tensor.yield %x : f32} : tensor<2xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %x: f32) {
  %r = tensor.pad %a low[1] high[2] {^bb0(%j: index): tensor.yield %x : f32} : tensor<2xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<2x6xf32>, %b: tensor<2xi32>) {
  // expected-error @below {{needs one number of elements in 'tensor<2x6xf32>' and 'tensor<3x5xf32>'}}
  %r = tensor.reshape %a(%b) : (tensor<2x6xf32>, tensor<2xi32>) -> tensor<3x5xf32>
  return
}

// -----

func.func @f(%a: tensor<2x6xf32>, %b: tensor<2xi32>) {
  %r = tensor.reshape %a(%b) : (tensor<2x6xf32>, tensor<2xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @f(%a: tensor<2x6xf32>, %b: tensor<?xi32>) {
  // expected-error @below {{needs a shape of static length 1 for 'tensor<?xf32>', not a 'tensor<?xi32>'}}
  %r = tensor.reshape %a(%b) : (tensor<2x6xf32>, tensor<?xi32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<2x6xf32>, %b: tensor<?xi32>) {
  %r = tensor.reshape %a(%b) : (tensor<2x6xf32>, tensor<?xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{needs dimension 0 of 'tensor<?xf32>' to be 6, the product of its group in 'tensor<2x3xf32>'}}
  %r = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  %r = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{needs one element type in 'tensor<6xf16>' and 'tensor<2x3xf32>'}}
  %r = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<6xf16>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  %r = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{has 2 dimensions, but 1 in `output_shape`}}
  %r = tensor.expand_shape %a [[0, 1]] output_shape [2] : tensor<6xf32> into tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<6xf32>) {
  %r = tensor.expand_shape %a [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{needs its groups to list each dimension of 'tensor<2x3xf32>' once, in order}}
  %r = tensor.expand_shape %a [[1, 0]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<6xf32>) {
  %r = tensor.expand_shape %a [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<2x1xf32>) {
  // expected-error @below {{cannot have an empty group}}
  %r = tensor.collapse_shape %a [[0, 1], []] : tensor<2x1xf32> into tensor<2x1xf32>
  return
}

// -----

func.func @f(%a: tensor<2x1xf32>) {
  %r = tensor.collapse_shape %a [[0], [1]] : tensor<2x1xf32> into tensor<2x1xf32>
  return
}

// -----

func.func @f(%a: tensor<?xf32>) {
  // expected-error @below {{has 1 group, but 'tensor<f32>' has rank 0}}
  %r = tensor.collapse_shape %a [[0]] : tensor<?xf32> into tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<?xf32>) {
  %r = tensor.collapse_shape %a [] : tensor<?xf32> into tensor<f32>
  return
}
