// RUN: --canonicalize --allow-unregistered-dialect
func.func @constant_sizes_move_into_the_type(%n: index, %x: f32) -> (f32, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloc(%c4, %n) {alignment = 64} : memref<?x?xf32>
  memref.store %x, %m[%c1, %c0] : memref<?x?xf32>
  %y = memref.load %m[%c0, %c0] : memref<?x?xf32>
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %columns = memref.dim %m, %c1 : memref<?x?xf32>
  memref.dealloc %m : memref<?x?xf32>
  return %y, %rows, %columns : f32, index, index
}

// Each constant would make its op invalid, though that may never run.
func.func @bad_constants_stay_operands(%m: memref<4xf32>) -> (memref<?xf32>, memref<?xf32, strided<[1]>>) {
  %minus = arith.constant -1 : index
  %c9 = arith.constant 9 : index
  %new = memref.alloc(%minus) : memref<?xf32>
  %view = memref.subview %m[0] [%c9] [1] : memref<4xf32> to memref<?xf32, strided<[1]>>
  return %new, %view : memref<?xf32>, memref<?xf32, strided<[1]>>
}

func.func @unread_buffers_go(%m: memref<4xf32>, %i: index, %x: f32, %holder: memref<memref<f32>>) {
  %unread = memref.alloc() : memref<4xf32>
  memref.store %x, %unread[%i] : memref<4xf32>
  memref.copy %m, %unread : memref<4xf32> to memref<4xf32>
  memref.dealloc %unread : memref<4xf32>
  memref.copy %m, %m : memref<4xf32> to memref<4xf32>
  %kept = memref.alloc() : memref<f32>
  memref.store %kept, %holder[] : memref<memref<f32>>
  return
}

func.func @subview_of_cast(%m: memref<4x8xf32>, %i: index) -> (f32, index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %any = memref.cast %m : memref<4x8xf32> to memref<?x?xf32>
  %row = memref.subview %any[%c2, %c0] [1, %i] [1, 1] : memref<?x?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %x = memref.load %row[%c0] : memref<?xf32, strided<[1], offset: ?>>
  %size = memref.dim %row, %c0 : memref<?xf32, strided<[1], offset: ?>>
  return %x, %size : f32, index
}

func.func @inverse_views(%m: memref<4x8xf32>) -> (memref<4x8xf32>, memref<4x8xf32>, memref<4x8xf32>, memref<4x8xf32>) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<32xf32>
  %a = memref.expand_shape %flat [[0, 1]] output_shape [4, 8] : memref<32xf32> into memref<4x8xf32>
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>
  %b = memref.transpose %turned (i, j) -> (j, i) : memref<8x4xf32, strided<[1, 8]>> to memref<4x8xf32>
  %any = memref.cast %m : memref<4x8xf32> to memref<*xf32>
  %c = memref.cast %any : memref<*xf32> to memref<4x8xf32>
  %d = memref.subview %m[0, 0] [4, 8] [1, 1] : memref<4x8xf32> to memref<4x8xf32>
  return %a, %b, %c, %d : memref<4x8xf32>, memref<4x8xf32>, memref<4x8xf32>, memref<4x8xf32>
}

// The new sizes may differ from the old ones.
func.func @two_unknown_sizes_stay(%m: memref<?x?xf32>, %i: index, %j: index) -> memref<?x?xf32> {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %new = memref.expand_shape %flat [[0, 1]] output_shape [%i, %j] : memref<?xf32> into memref<?x?xf32>
  return %new : memref<?x?xf32>
}

func.func @reshapes_merge(%m: memref<2x3x4xf32>) -> memref<24xf32> {
  %a = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
  %b = memref.collapse_shape %a [[0, 1]] : memref<6x4xf32> into memref<24xf32>
  return %b : memref<24xf32>
}

func.func @metadata(%m: memref<?x8xf32>) -> (index, index, index, index) {
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
      : memref<?x8xf32> -> memref<f32>, index, index, index, index, index
  %rank = memref.rank %m : memref<?x8xf32>
  return %offset, %sizes#0, %strides#0, %rank : index, index, index, index
}

func.func @scopes(%m: memref<f32>) -> f32 {
  %x = memref.alloca_scope -> f32 {
    %y = memref.load %m[] : memref<f32>
    memref.alloca_scope.return %y : f32
  }
  memref.alloca_scope {
    %slot = memref.alloca() : memref<f32>
    "t.use"(%slot) : (memref<f32>) -> ()
  }
  return %x : f32
}

func.func @static_sizes_pass_an_expansion(%m: memref<8xf32>, %n: memref<?xf32>, %i: index) -> (f32, f32, memref<?x?xf32>) {
  %c2 = arith.constant 2 : index
  %any = memref.cast %m : memref<8xf32> to memref<?xf32>
  %a = memref.expand_shape %any [[0, 1]] output_shape [%c2, 4] : memref<?xf32> into memref<?x4xf32>
  %x = memref.load %a[%i, %i] : memref<?x4xf32>
  // The size of the source stays unknown while one in its group is.
  %b = memref.expand_shape %n [[0, 1]] output_shape [%c2, %i] : memref<?xf32> into memref<?x?xf32>
  %y = memref.load %b[%i, %i] : memref<?x?xf32>
  %minus = arith.constant -1 : index
  %c = memref.expand_shape %n [[0, 1]] output_shape [%minus, %i] : memref<?xf32> into memref<?x?xf32>
  return %x, %y, %c : f32, f32, memref<?x?xf32>
}

func.func @sizes_of_views(%m: memref<?x?x?xf32>) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %aligned = memref.assume_alignment %m, 16 : memref<?x?x?xf32>
  %turned = memref.transpose %aligned (i, j, k) -> (j, k, i) : memref<?x?x?xf32> to memref<?x?x?xf32, strided<[?, 1, ?]>>
  %second = memref.dim %turned, %c0 : memref<?x?x?xf32, strided<[?, 1, ?]>>
  %flat = memref.collapse_shape %m [[0, 1], [2]] : memref<?x?x?xf32> into memref<?x?xf32>
  %third = memref.dim %flat, %c1 : memref<?x?xf32>
  %product = memref.dim %flat, %c0 : memref<?x?xf32>
  return %second, %third, %product : index, index, index
}

func.func @whole_subviews(%m: memref<?x?xf32>) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %columns = memref.dim %m, %c1 : memref<?x?xf32>
  %all = memref.subview %m[0, 0] [%rows, %columns] [1, 1] : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1]>>
  %x = memref.load %all[%c0, %c1] : memref<?x?xf32, strided<[?, 1]>>
  %square = memref.subview %m[0, 0] [%rows, %rows] [1, 1] : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1]>>
  %y = memref.load %square[%c0, %c1] : memref<?x?xf32, strided<[?, 1]>>
  return %x, %y : f32, f32
}

func.func @needless_reinterpretations(%m: memref<4xf32>, %n: memref<?xf32>) -> (memref<4xf32>, memref<?xf32>) {
  %same = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<4xf32> to memref<4xf32>
  %other = memref.reinterpret_cast %n to offset: [0], sizes: [4], strides: [1] : memref<?xf32> to memref<?xf32>
  return %same, %other : memref<4xf32>, memref<?xf32>
}

func.func @view_of_cast(%bytes: memref<64xi8>, %shift: index) -> memref<4xf32> {
  %any = memref.cast %bytes : memref<64xi8> to memref<?xi8>
  %floats = memref.view %any[%shift][] : memref<?xi8> to memref<4xf32>
  return %floats : memref<4xf32>
}
