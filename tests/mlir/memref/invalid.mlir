// RUN: --allow-unregistered-dialect --split-input-file --verify-diagnostics
// Each op that is rejected follows a similar one that is accepted.
func.func @f(%i: index) {
  memref.alloc(%i) : memref<?xf32>
  // expected-error @below {{needs 1 dynamic size for 'memref<?xf32>', not 0}}
  memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f(%i: index) {
  memref.alloc()[%i, %i] : memref<4xf32, strided<[?], offset: ?>>
  // expected-error @below {{needs 2 symbols for the layout}}
  memref.alloc()[%i] : memref<4xf32, strided<[?], offset: ?>>
  return
}

// -----

func.func @f(%i: index) {
  memref.alloca()[%i] : memref<4xf32, affine_map<(i)[s] -> (i + s)>>
  // expected-error @below {{needs 1 symbol for the layout}}
  memref.alloca() : memref<4xf32, affine_map<(i)[s] -> (i + s)>>
  return
}

// -----

func.func @f() {
  memref.alloc() {alignment = 16} : memref<f32>
  // expected-error @below {{has the alignment 12, which is not a power of two}}
  memref.alloc() {alignment = 12} : memref<f32>
  return
}

// -----

func.func @f() {
  memref.alloca() {alignment = 1} : memref<f32>
  // expected-error @below {{has the alignment 0}}
  memref.alloca() {alignment = 0} : memref<f32>
  return
}

// -----

func.func @f() {
  memref.alloc() : memref<f32>
  // expected-error @below {{to be a ranked memref}}
  memref.alloc() : memref<*xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.realloc %row : memref<4xf32> to memref<8xf32, strided<[1]>>
  // expected-error @below {{to have the identity layout}}
  memref.realloc %row : memref<4xf32> to memref<8xf32, strided<[2]>>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.realloc %row : memref<4xf32> to memref<8xf32, 0>
  // expected-error @below {{to be in one memory space}}
  memref.realloc %row : memref<4xf32> to memref<8xf32, 1>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.realloc %row : memref<4xf32> to memref<2xf32>
  // expected-error @below {{to have one element type}}
  memref.realloc %row : memref<4xf32> to memref<8xi32>
  return
}

// -----

func.func @f(%i: index, %row: memref<4xf32>) {
  memref.realloc %row(%i) : memref<4xf32> to memref<?xf32>
  // expected-error @below {{needs 0 dynamic sizes}}
  memref.realloc %row(%i) : memref<4xf32> to memref<8xf32>
  return
}

// -----

func.func @f(%i: index, %square: memref<4x4xf32>) {
  memref.load %square[%i, %i] : memref<4x4xf32>
  // expected-error @below {{needs 2 indices for}}
  memref.load %square[%i] : memref<4x4xf32>
  return
}

// -----

func.func @f(%i: index, %x: f32, %row: memref<4xf32>) {
  memref.store %x, %row[%i] : memref<4xf32>
  // expected-error @below {{needs 1 index for}}
  memref.store %x, %row[] : memref<4xf32>
  return
}

// -----

func.func @f(%i: index, %row: memref<4xf32>) {
  memref.load %row[%i] {alignment = 4} : memref<4xf32>
  // expected-error @below {{has the alignment 3}}
  memref.load %row[%i] {alignment = 3} : memref<4xf32>
  return
}

// -----

func.func @f(%i: index, %x: f32, %row: memref<4xf32>) {
  memref.store %x, %row[%i] {alignment = 4} : memref<4xf32>
  // expected-error @below {{has the alignment -4}}
  memref.store %x, %row[%i] {alignment = -4} : memref<4xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>, %square: memref<4x4xf32>, %any: memref<*xf32>) {
  memref.copy %row, %any : memref<4xf32> to memref<*xf32>
  // expected-error @below {{to have one shape}}
  memref.copy %row, %square : memref<4xf32> to memref<4x4xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>, %unknown: memref<?xf32>, %shape: memref<2xi32>) {
  memref.copy %row, %unknown : memref<4xf32> to memref<?xf32>
  // expected-error @below {{to have one element type}}
  memref.copy %row, %shape : memref<4xf32> to memref<2xi32>
  return
}

// -----

func.func @f(%i: index, %row: memref<4xf32>) {
  memref.prefetch %row[%i], read, locality<3>, data : memref<4xf32>
  // expected-error @below {{needs a locality from 0 to 3, not 4}}
  memref.prefetch %row[%i], read, locality<4>, data : memref<4xf32>
  return
}

// -----

func.func @f(%i: index, %row: memref<4xf32>) {
  memref.prefetch %row[%i], write, locality<0>, instr : memref<4xf32>
  // expected-error @below {{needs 1 index for}}
  memref.prefetch %row[], write, locality<0>, instr : memref<4xf32>
  return
}

// -----

func.func @f(%i: index, %x: f32, %row: memref<4xf32>) {
  memref.atomic_rmw addf %x, %row[%i] : (f32, memref<4xf32>) -> f32
  // expected-error @below {{cannot apply `addi` to a 'f32'}}
  memref.atomic_rmw addi %x, %row[%i] : (f32, memref<4xf32>) -> f32
  return
}

// -----

func.func @f(%i: index, %x: f32, %row: memref<4xf32>, %shape: memref<2xi32>) {
  memref.atomic_rmw assign %x, %row[%i] : (f32, memref<4xf32>) -> f32
  // expected-error @below {{cannot update an element of}}
  memref.atomic_rmw assign %x, %shape[%i] : (f32, memref<2xi32>) -> f32
  return
}

// -----

func.func @f(%i: index, %x: f32, %row: memref<4xf32>) {
  memref.atomic_rmw mulf %x, %row[%i] : (f32, memref<4xf32>) -> f32
  // expected-error @below {{needs 1 index for}}
  memref.atomic_rmw mulf %x, %row[] : (f32, memref<4xf32>) -> f32
  return
}

// -----

func.func @f(%i: index, %x: f32, %row: memref<4xf32>) {
  memref.generic_atomic_rmw %row[%i] : memref<4xf32> { ^body(%old: f32): memref.atomic_yield %x : f32 }
  // expected-error @below {{needs its body to take one 'f32'}}
  memref.generic_atomic_rmw %row[%i] : memref<4xf32> { ^body(%old: i32): memref.atomic_yield %x : f32 }
  return
}

// -----

func.func @f(%i: index, %row: memref<4xf32>) {
  memref.generic_atomic_rmw %row[%i] : memref<4xf32> { ^body(%old: f32): memref.atomic_yield %old : f32 }
  // expected-error @below {{gives a 'index', but the element is a 'f32'}}
  memref.generic_atomic_rmw %row[%i] : memref<4xf32> { ^body(%old: f32): memref.atomic_yield %i : index }
  return
}

// -----

func.func @f(%i: index, %row: memref<4xf32>) {
  memref.generic_atomic_rmw %row[%i] : memref<4xf32> { ^body(%old: f32): %new = arith.negf %old : f32 memref.atomic_yield %new : f32 }
  // expected-error @below {{has an effect, but the body}}
  memref.generic_atomic_rmw %row[%i] : memref<4xf32> { ^body(%old: f32): %new = memref.load %row[%i] : memref<4xf32> memref.atomic_yield %new : f32 }
  return
}

// -----

func.func @f(%any: memref<*xf32>) {
  memref.cast %any : memref<*xf32> to memref<f32>
  // expected-error @below {{needs one of its two types to be ranked}}
  memref.cast %any : memref<*xf32> to memref<*xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.cast %row : memref<4xf32> to memref<?xf32>
  // expected-error @below {{whose shape differs}}
  memref.cast %row : memref<4xf32> to memref<5xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.cast %row : memref<4xf32> to memref<4xf32, strided<[?], offset: ?>>
  // expected-error @below {{whose layout differs}}
  memref.cast %row : memref<4xf32> to memref<4xf32, strided<[1], offset: 1>>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.memory_space_cast %row : memref<4xf32> to memref<4xf32, 1>
  // expected-error @below {{to be in one memory space}}
  memref.cast %row : memref<4xf32> to memref<*xf32, 1>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.cast %row : memref<4xf32> to memref<*xf32>
  // expected-error @below {{to have one element type}}
  memref.cast %row : memref<4xf32> to memref<*xi32>
  return
}

// -----

func.func @f(%row: memref<4xf32>, %any: memref<*xf32>) {
  memref.memory_space_cast %any : memref<*xf32> to memref<*xf32, 1>
  // expected-error @below {{to have one shape}}
  memref.memory_space_cast %row : memref<4xf32> to memref<?xf32, 1>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.memory_space_cast %row : memref<4xf32> to memref<4xf32>
  // expected-error @below {{to have one layout}}
  memref.memory_space_cast %row : memref<4xf32> to memref<4xf32, strided<[1]>, 1>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.assume_alignment %row, 8 : memref<4xf32>
  // expected-error @below {{has the alignment 6}}
  memref.assume_alignment %row, 6 : memref<4xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.distinct_objects %row : memref<4xf32>
  // expected-error @below {{needs at least one operand}}
  "memref.distinct_objects"() : () -> ()
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  "memref.distinct_objects"(%row) : (memref<4xf32>) -> memref<4xf32>
  // expected-error @below {{needs results of the types of its operands}}
  "memref.distinct_objects"(%row) : (memref<4xf32>) -> memref<?xf32>
  return
}

// -----

func.func @f(%i: index, %row: memref<4xf32>, %square: memref<4x4xf32>, %shape: memref<2xi32>) {
  memref.dma_start %row[%i], %square[%i, %i], %i, %shape[%i] : memref<4xf32>, memref<4x4xf32>, memref<2xi32>
  // expected-error @below {{needs a source, a target, a count and a tag}}
  memref.dma_start %row[%i], %square[%i], %i, %shape[%i] : memref<4xf32>, memref<4x4xf32>, memref<2xi32>
  return
}

// -----

func.func @f(%i: index, %row: memref<4xf32>, %shape: memref<2xi32>) {
  memref.dma_start %row[%i], %row[%i], %i, %shape[%i], %i, %i : memref<4xf32>, memref<4xf32>, memref<2xi32>
  // expected-error @below {{needs both a stride and a number}}
  memref.dma_start %row[%i], %row[%i], %i, %shape[%i], %i : memref<4xf32>, memref<4xf32>, memref<2xi32>
  return
}

// -----

func.func @f(%i: index, %x: f32, %cell: memref<f32>) {
  "memref.dma_start"(%cell, %cell, %i, %cell) : (memref<f32>, memref<f32>, index, memref<f32>) -> ()
  // expected-error @below {{to be of type index, not 'f32'}}
  "memref.dma_start"(%cell, %cell, %x, %cell) : (memref<f32>, memref<f32>, f32, memref<f32>) -> ()
  return
}

// -----

func.func @f(%i: index, %shape: memref<2xi32>) {
  memref.dma_wait %shape[%i], %i : memref<2xi32>
  // expected-error @below {{needs 1 index for}}
  memref.dma_wait %shape[], %i : memref<2xi32>
  return
}

// -----

func.func @f(%i: index, %cell: memref<f32>, %any: memref<*xf32>) {
  memref.dim %any, %i : memref<*xf32>
  // expected-error @below {{a memref that is not of rank 0}}
  memref.dim %cell, %i : memref<f32>
  return
}

// -----

func.func @f(%cell: memref<f32>) {
  memref.extract_strided_metadata %cell : memref<f32> -> memref<f32>, index
  // expected-error @below {{needs its first result to be a 'memref<f32>'}}
  memref.extract_strided_metadata %cell : memref<f32> -> memref<i32>, index
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.extract_strided_metadata %row : memref<4xf32> -> memref<f32>, index, index, index
  // expected-error @below {{needs to give a size and a stride}}
  memref.extract_strided_metadata %row : memref<4xf32> -> memref<f32>, index, index
  return
}

// -----

func.func @f(%square: memref<4x4xf32>) {
  memref.subview %square[0, 0] [4, 4] [1, 1] : memref<4x4xf32> to memref<4x4xf32>
  // expected-error @below {{has 2 dimensions, but 1 in `offsets`}}
  memref.subview %square[0] [4, 4] [1, 1] : memref<4x4xf32> to memref<4x4xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.subview %row[1] [2] [-1] : memref<4xf32> to memref<2xf32, strided<[-1], offset: 1>>
  // expected-error @below {{has the negative number -1 in `offsets`}}
  memref.subview %row[-1] [1] [1] : memref<4xf32> to memref<1xf32, strided<[1], offset: -1>>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.subview %row[0] [0] [1] : memref<4xf32> to memref<0xf32>
  // expected-error @below {{has the negative number -1 in `sizes`}}
  memref.subview %row[0] [-1] [1] : memref<4xf32> to memref<?xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.subview %row[1] [2] [2] : memref<4xf32> to memref<2xf32, strided<[2], offset: 1>>
  // expected-error @below {{reaches index 4 of dimension 0, whose size is 4}}
  memref.subview %row[0] [3] [2] : memref<4xf32> to memref<3xf32, strided<[2]>>
  return
}

// -----

func.func @f(%i: index, %row: memref<4xf32>) {
  memref.subview %row[%i] [1] [1] : memref<4xf32> to memref<1xf32, strided<[1], offset: ?>>
  // expected-error @below {{needs 1 operand for `offsets`, not 0}}
  memref.subview %row[-9223372036854775808] [1] [1] : memref<4xf32> to memref<1xf32, strided<[1], offset: ?>>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.subview %row[0] [2] [1] : memref<4xf32> to memref<2xf32>
  // expected-error @below {{but not a 'memref<2xf32>'}}
  memref.subview %row[1] [2] [1] : memref<4xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%square: memref<4x4xf32>) {
  memref.subview %square[0, 0] [1, 4] [1, 1] : memref<4x4xf32> to memref<4xf32>
  // expected-error @below {{but not a 'memref<4xf32>'}}
  memref.subview %square[0, 0] [4, 1] [1, 1] : memref<4x4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%i: index, %row: memref<4xf32>, %square: memref<4x4xf32>) {
  memref.subview %square[0, 0] [1, %i] [%i, %i] : memref<4x4xf32> to memref<?xf32, strided<[?]>>
  // expected-error @below {{but not a 'memref<?xf32>'}}
  memref.subview %row[0] [2] [1] : memref<4xf32> to memref<?xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.subview %row[0] [2] [1] : memref<4xf32> to memref<2xf32, #t.layout, 0>
  // expected-error @below {{to be in one memory space}}
  memref.subview %row[0] [2] [1] : memref<4xf32> to memref<2xf32, 1>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.reinterpret_cast %row to offset: [0], sizes: [2, 2], strides: [2, 1] : memref<4xf32> to memref<2x2xf32>
  // expected-error @below {{needs one offset, not 2}}
  memref.reinterpret_cast %row to offset: [0, 0], sizes: [2, 2], strides: [2, 1] : memref<4xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%i: index, %any: memref<*xf32>) {
  memref.reinterpret_cast %any to offset: [0], sizes: [4], strides: [1] : memref<*xf32> to memref<?xf32>
  // expected-error @below {{has the size ?, where 'memref<4xf32>' has 4}}
  memref.reinterpret_cast %any to offset: [0], sizes: [%i], strides: [1] : memref<*xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.reinterpret_cast %row to offset: [1], sizes: [], strides: [] : memref<4xf32> to memref<f32, strided<[], offset: ?>>
  // expected-error @below {{has the offset 1, where}}
  memref.reinterpret_cast %row to offset: [1], sizes: [], strides: [] : memref<4xf32> to memref<f32>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.reinterpret_cast %row to offset: [0], sizes: [2], strides: [2] : memref<4xf32> to memref<2xf32, strided<[2]>>
  // expected-error @below {{has the stride 2, where}}
  memref.reinterpret_cast %row to offset: [0], sizes: [2], strides: [2] : memref<4xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%square: memref<4x4xf32>) {
  memref.transpose %square (i, j) -> (i, j) : memref<4x4xf32> to memref<4x4xf32>
  // expected-error @below {{needs a permutation of the dimensions}}
  memref.transpose %square (i, j) -> (i, i) : memref<4x4xf32> to memref<4x4xf32>
  return
}

// -----

func.func @f(%square: memref<4x4xf32>) {
  memref.transpose %square (i, j) -> (j, i) : memref<4x4xf32> to memref<4x4xf32, affine_map<(i, j) -> (i + 4 * j)>>
  // expected-error @below {{gives a 'memref<4x4xf32, strided<[1, 4]>>', not}}
  memref.transpose %square (i, j) -> (j, i) : memref<4x4xf32> to memref<4x4xf32>
  return
}

// -----

func.func @f(%i: index, %bytes: memref<64xi8>) {
  memref.view %bytes[%i][%i] : memref<64xi8> to memref<?xf32>
  // expected-error @below {{needs 1 dynamic size}}
  memref.view %bytes[%i][] : memref<64xi8> to memref<?xf32>
  return
}

// -----

func.func @f(%i: index, %bytes: memref<64xi8>) {
  memref.view %bytes[%i][] : memref<64xi8> to memref<2xf32>
  // expected-error @below {{to have the identity layout}}
  memref.view %bytes[%i][] : memref<64xi8> to memref<2xf32, strided<[2]>>
  return
}

// -----

func.func @f(%i: index, %row: memref<4xf32>, %bytes: memref<64xi8>) {
  memref.view %bytes[%i][] : memref<64xi8> to memref<f32>
  // expected-error @below {{a memref of rank 1 that holds i8}}
  memref.view %row[%i][] : memref<4xf32> to memref<f32>
  return
}

// -----

func.func @f(%square: memref<4x4xf32>) {
  memref.collapse_shape %square [[0], [1]] : memref<4x4xf32> into memref<4x4xf32>
  // expected-error @below {{has 2 groups, but 'memref<16xf32>' has rank 1}}
  memref.collapse_shape %square [[0], [1]] : memref<4x4xf32> into memref<16xf32>
  return
}

// -----

func.func @f(%square: memref<4x4xf32>) {
  memref.collapse_shape %square [[0, 1]] : memref<4x4xf32> into memref<16xf32>
  // expected-error @below {{once, in order}}
  memref.collapse_shape %square [[1, 0]] : memref<4x4xf32> into memref<16xf32>
  return
}

// -----

func.func @f(%i: index, %unknown: memref<?xf32>, %square: memref<4x4xf32>) {
  memref.expand_shape %unknown [[0, 1]] output_shape [%i, 4] : memref<?xf32> into memref<?x4xf32>
  // expected-error @below {{to be 16, the product of its group}}
  memref.collapse_shape %square [[0, 1]] : memref<4x4xf32> into memref<?xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.expand_shape %row [[0, 1]] output_shape [2, 2] : memref<4xf32> into memref<2x2xf32>
  // expected-error @below {{into the more of}}
  memref.collapse_shape %row [[0], [1]] : memref<4xf32> into memref<2x2xf32>
  return
}

// -----

func.func @f(%spaced: memref<2x2x2xf32, strided<[9, 2, 1]>>) {
  memref.collapse_shape %spaced [[0], [1, 2]] : memref<2x2x2xf32, strided<[9, 2, 1]>> into memref<2x4xf32, strided<[9, 1]>>
  // expected-error @below {{that are not contiguous}}
  memref.collapse_shape %spaced [[0, 1], [2]] : memref<2x2x2xf32, strided<[9, 2, 1]>> into memref<4x2xf32, strided<[2, 1]>>
  return
}

// -----

func.func @f(%square: memref<4x4xf32>) {
  memref.collapse_shape %square [[0, 1]] : memref<4x4xf32> into memref<16xf32, affine_map<(i) -> (i)>>
  // expected-error @below {{gives a 'memref<16xf32>', not}}
  memref.collapse_shape %square [[0, 1]] : memref<4x4xf32> into memref<16xf32, strided<[1]>>
  return
}

// -----

func.func @f(%cell: memref<f32>) {
  memref.expand_shape %cell [] output_shape [1, 1] : memref<f32> into memref<1x1xf32>
  // expected-error @below {{needs all sizes of 'memref<1x2xf32>' to be 1}}
  memref.expand_shape %cell [] output_shape [1, 2] : memref<f32> into memref<1x2xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>) {
  memref.expand_shape %row [[0, 1]] output_shape [4, 1] : memref<4xf32> into memref<4x1xf32>
  // expected-error @below {{gives a 'memref<2x2xf32>', not}}
  memref.expand_shape %row [[0, 1]] output_shape [2, 2] : memref<4xf32> into memref<2x2xf32, 1>
  return
}

// -----

func.func @f(%i: index, %unknown: memref<?xf32>) {
  memref.expand_shape %unknown [[0, 1]] output_shape [3, 4] : memref<?xf32> into memref<?x4xf32>
  // expected-error @below {{has the size 3 in `output_shape`}}
  memref.expand_shape %unknown [[0, 1]] output_shape [%i, 3] : memref<?xf32> into memref<?x4xf32>
  return
}

// -----

func.func @f(%i: index, %unknown: memref<?xf32>) {
  memref.expand_shape %unknown [[0, 1]] output_shape [%i, %i] : memref<?xf32> into memref<?x?xf32>
  // expected-error @below {{has 2 dimensions, but 1 in `output_shape`}}
  memref.expand_shape %unknown [[0, 1]] output_shape [%i] : memref<?xf32> into memref<?x?xf32>
  return
}

// -----

func.func @f(%row: memref<4xf32>, %shape: memref<2xi32>) {
  memref.reshape %row(%shape) : (memref<4xf32>, memref<2xi32>) -> memref<?x?xf32>
  // expected-error @below {{needs a shape of 1 element}}
  memref.reshape %row(%shape) : (memref<4xf32>, memref<2xi32>) -> memref<?xf32>
  return
}

// -----

func.func @f(%square: memref<4x4xf32>, %shape: memref<2xi32>, %spaced: memref<2x2x2xf32, strided<[9, 2, 1]>>) {
  memref.reshape %square(%shape) : (memref<4x4xf32>, memref<2xi32>) -> memref<*xf32>
  // expected-error @below {{to have the identity layout}}
  memref.reshape %spaced(%shape) : (memref<2x2x2xf32, strided<[9, 2, 1]>>, memref<2xi32>) -> memref<*xf32>
  return
}

// -----

memref.global @good : memref<2xf32> = dense<1.0>
// expected-error @below {{needs a memref of static shape}}
memref.global @bad : memref<?xf32>

// -----

memref.global @good : memref<2xf32> = dense<1.0>
// expected-error @below {{has the alignment 3}}
memref.global @bad : memref<2xf32> {alignment = 3}

// -----

memref.global @good : memref<2xf32> = dense<1.0>
// expected-error @below {{needs elements or `uninitialized`}}
memref.global @bad : memref<2xf32> = "text"

// -----

memref.global @good : memref<2xf32> = dense<1.0>
// expected-error @below {{cannot fill a 'memref<2xf32>' with a 'tensor<3xf32>'}}
"memref.global"() <{sym_name = "bad", type = memref<2xf32>, initial_value = dense<1.0> : tensor<3xf32>}> : () -> ()

// -----

memref.global @good : memref<2xf32> = dense<1.0>
// expected-error @below {{gives a 'memref<3xf32>', but @good is a 'memref<2xf32>'}}
%bad = memref.get_global @good : memref<3xf32>

// -----

memref.global @good : memref<2xf32> = dense<1.0>
// expected-error @below {{which its symbol table does not define}}
%bad = memref.get_global @other : memref<2xf32>

// -----

memref.global @good : memref<2xf32> = dense<1.0>
// expected-error @below {{must be in a function}}
%bad = memref.alloca() : memref<f32>

// -----

func.func @f() {
  // expected-error @below {{which is not a 'memref.global'}}
  memref.get_global @f : memref<f32>
  return
}

// -----

func.func @f(%i: index) {
  memref.alloca_scope -> index { memref.alloca_scope.return %i : index }
  // expected-error @below {{passes 0 values}}
  memref.alloca_scope -> index {
    // expected-note @below {{passed here}}
    memref.alloca_scope.return
  }
  return
}
