#map = affine_map<(d0)[s0] -> (d0 + s0)>
#map1 = affine_map<(d0, d1) -> (d0 + d1 * 4)>
module {
  memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>
  memref.global @scratch : memref<8xf32, 1> = uninitialized {alignment = 32 : i64}
  memref.global @elsewhere : memref<i64>
  memref.global @mostly_zero : memref<2x2xi8> = sparse<[[0, 1]], 7>
  func.func @ops(%arg0: index, %arg1: f32, %arg2: memref<f32>, %arg3: memref<4xf32>, %arg4: memref<?xf32>, %arg5: memref<4x4xf32>, %arg6: memref<*xf32>, %arg7: memref<2xi32>, %arg8: memref<64xi8>, %arg9: memref<2x2x2xf32, strided<[9, 2, 1]>>) {
    %alloc = memref.alloc(%arg0) : memref<?xf32>
    %alloc_0 = memref.alloc()[%arg0, %arg0] : memref<4xf32, strided<[?], offset: ?>>
    %alloca = memref.alloca()[%arg0] : memref<4xf32, #map>
    %alloc_1 = memref.alloc() {alignment = 16 : i64} : memref<f32>
    %alloca_2 = memref.alloca() {alignment = 1 : i64} : memref<f32>
    %alloc_3 = memref.alloc() : memref<f32>
    %0 = memref.realloc %arg3 : memref<4xf32> to memref<8xf32, strided<[1]>>
    %1 = memref.realloc %arg3 : memref<4xf32> to memref<8xf32>
    %2 = memref.realloc %arg3 : memref<4xf32> to memref<2xf32>
    %3 = memref.load %arg5[%arg0, %arg0] : memref<4x4xf32>
    memref.store %arg1, %arg3[%arg0] : memref<4xf32>
    %4 = memref.load %arg3[%arg0] {alignment = 4 : i64} : memref<4xf32>
    memref.store %arg1, %arg3[%arg0] {alignment = 4 : i64} : memref<4xf32>
    memref.copy %arg3, %arg6 : memref<4xf32> to memref<*xf32>
    memref.copy %arg3, %arg4 : memref<4xf32> to memref<?xf32>
    memref.prefetch %arg3[%arg0], read, locality<3>, data : memref<4xf32>
    memref.prefetch %arg3[%arg0], write, locality<0>, instr : memref<4xf32>
    %5 = memref.atomic_rmw addf %arg1, %arg3[%arg0] : (f32, memref<4xf32>) -> f32
    %6 = memref.atomic_rmw assign %arg1, %arg3[%arg0] : (f32, memref<4xf32>) -> f32
    %7 = memref.atomic_rmw mulf %arg1, %arg3[%arg0] : (f32, memref<4xf32>) -> f32
    %8 = memref.generic_atomic_rmw %arg3[%arg0] : memref<4xf32> {
    ^bb0(%arg10: f32):
      memref.atomic_yield %arg1 : f32
    }
    %9 = memref.generic_atomic_rmw %arg3[%arg0] : memref<4xf32> {
    ^bb0(%arg10: f32):
      memref.atomic_yield %arg10 : f32
    }
    %10 = memref.generic_atomic_rmw %arg3[%arg0] : memref<4xf32> {
    ^bb0(%arg10: f32):
      %15 = arith.negf %arg10 : f32
      memref.atomic_yield %15 : f32
    }
    %cast = memref.cast %arg6 : memref<*xf32> to memref<f32>
    %cast_4 = memref.cast %arg3 : memref<4xf32> to memref<?xf32>
    %cast_5 = memref.cast %arg3 : memref<4xf32> to memref<4xf32, strided<[?], offset: ?>>
    %memspacecast = memref.memory_space_cast %arg3 : memref<4xf32> to memref<4xf32, 1>
    %memspacecast_6 = memref.memory_space_cast %arg6 : memref<*xf32> to memref<*xf32, 1>
    %memspacecast_7 = memref.memory_space_cast %arg3 : memref<4xf32> to memref<4xf32>
    %assume_align = memref.assume_alignment %arg3, 8 : memref<4xf32>
    %11 = memref.distinct_objects %arg3 : memref<4xf32>
    memref.dma_start %arg3[%arg0], %arg5[%arg0, %arg0], %arg0, %arg7[%arg0] : memref<4xf32>, memref<4x4xf32>, memref<2xi32>
    memref.dma_start %arg3[%arg0], %arg3[%arg0], %arg0, %arg7[%arg0], %arg0, %arg0 : memref<4xf32>, memref<4xf32>, memref<2xi32>
    memref.dma_wait %arg7[%arg0], %arg0 : memref<2xi32>
    %dim = memref.dim %arg6, %arg0 : memref<*xf32>
    %base_buffer, %offset = memref.extract_strided_metadata %arg2 : memref<f32> -> memref<f32>, index
    %base_buffer_8, %offset_9, %sizes, %strides = memref.extract_strided_metadata %arg3 : memref<4xf32> -> memref<f32>, index, index, index
    %subview = memref.subview %arg5[0, 0] [4, 4] [1, 1] : memref<4x4xf32> to memref<4x4xf32>
    %subview_10 = memref.subview %arg3[1] [2] [-1] : memref<4xf32> to memref<2xf32, strided<[-1], offset: 1>>
    %subview_11 = memref.subview %arg3[0] [0] [1] : memref<4xf32> to memref<0xf32>
    %reinterpret_cast = memref.reinterpret_cast %arg3 to offset: [0], sizes: [2, 2], strides: [2, 1] : memref<4xf32> to memref<2x2xf32>
    %reinterpret_cast_12 = memref.reinterpret_cast %arg6 to offset: [0], sizes: [4], strides: [1] : memref<*xf32> to memref<?xf32>
    %reinterpret_cast_13 = memref.reinterpret_cast %arg3 to offset: [1], sizes: [], strides: [] : memref<4xf32> to memref<f32, strided<[], offset: ?>>
    %transpose = memref.transpose %arg5 (d0, d1) -> (d0, d1) : memref<4x4xf32> to memref<4x4xf32>
    %transpose_14 = memref.transpose %arg5 (d0, d1) -> (d1, d0) : memref<4x4xf32> to memref<4x4xf32, #map1>
    %view = memref.view %arg8[%arg0][%arg0] : memref<64xi8> to memref<?xf32>
    %view_15 = memref.view %arg8[%arg0][] : memref<64xi8> to memref<2xf32>
    %view_16 = memref.view %arg8[%arg0][] : memref<64xi8> to memref<f32>
    %collapse_shape = memref.collapse_shape %arg5 [[0], [1]] : memref<4x4xf32> into memref<4x4xf32>
    %collapse_shape_17 = memref.collapse_shape %arg5 [[0, 1]] : memref<4x4xf32> into memref<16xf32>
    %expand_shape = memref.expand_shape %arg4 [[0, 1]] output_shape [%arg0, 4] : memref<?xf32> into memref<?x4xf32>
    %expand_shape_18 = memref.expand_shape %arg3 [[0, 1]] output_shape [2, 2] : memref<4xf32> into memref<2x2xf32>
    %collapse_shape_19 = memref.collapse_shape %arg9 [[0], [1, 2]] : memref<2x2x2xf32, strided<[9, 2, 1]>> into memref<2x4xf32, strided<[9, 1]>>
    %expand_shape_20 = memref.expand_shape %arg2 [] output_shape [1, 1] : memref<f32> into memref<1x1xf32>
    %reshape = memref.reshape %arg3(%arg7) : (memref<4xf32>, memref<2xi32>) -> memref<?x?xf32>
    %reshape_21 = memref.reshape %arg5(%arg7) : (memref<4x4xf32>, memref<2xi32>) -> memref<*xf32>
    %12 = memref.alloca_scope  -> (index) {
      memref.alloca_scope.return %arg0 : index
    }
    %13 = memref.rank %arg6 : memref<*xf32>
    memref.dealloc %arg6 : memref<*xf32>
    %intptr = memref.extract_aligned_pointer_as_index %arg3 : memref<4xf32> -> index
    %14 = memref.get_global @primes : memref<3xi32>
    memref.alloca_scope  {
      %15 = memref.load %arg3[%arg0] {nontemporal = true} : memref<4xf32>
    }
    return
  }
}

// -----
#map = affine_map<(d0)[s0] -> (d0 + s0)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d0 + d1 * 4)>
#map3 = affine_map<(d0, d1) -> (d1, d0)>
"builtin.module"() ({
  "memref.global"() <{constant, initial_value = dense<[2, 3, 5]> : tensor<3xi32>, sym_name = "primes", sym_visibility = "private", type = memref<3xi32>}> : () -> ()
  "memref.global"() <{alignment = 32 : i64, initial_value, sym_name = "scratch", type = memref<8xf32, 1>}> : () -> ()
  "memref.global"() <{sym_name = "elsewhere", type = memref<i64>}> : () -> ()
  "memref.global"() <{initial_value = sparse<[[0, 1]], 7> : tensor<2x2xi8>, sym_name = "mostly_zero", type = memref<2x2xi8>}> : () -> ()
  "func.func"() <{function_type = (index, f32, memref<f32>, memref<4xf32>, memref<?xf32>, memref<4x4xf32>, memref<*xf32>, memref<2xi32>, memref<64xi8>, memref<2x2x2xf32, strided<[9, 2, 1]>>) -> (), sym_name = "ops"}> ({
  ^bb0(%arg0: index, %arg1: f32, %arg2: memref<f32>, %arg3: memref<4xf32>, %arg4: memref<?xf32>, %arg5: memref<4x4xf32>, %arg6: memref<*xf32>, %arg7: memref<2xi32>, %arg8: memref<64xi8>, %arg9: memref<2x2x2xf32, strided<[9, 2, 1]>>):
    %0 = "memref.alloc"(%arg0) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?xf32>
    %1 = "memref.alloc"(%arg0, %arg0) <{operandSegmentSizes = array<i32: 0, 2>}> : (index, index) -> memref<4xf32, strided<[?], offset: ?>>
    %2 = "memref.alloca"(%arg0) <{operandSegmentSizes = array<i32: 0, 1>}> : (index) -> memref<4xf32, #map>
    %3 = "memref.alloc"() <{alignment = 16 : i64, operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<f32>
    %4 = "memref.alloca"() <{alignment = 1 : i64, operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<f32>
    %5 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<f32>
    %6 = "memref.realloc"(%arg3) : (memref<4xf32>) -> memref<8xf32, strided<[1]>>
    %7 = "memref.realloc"(%arg3) : (memref<4xf32>) -> memref<8xf32>
    %8 = "memref.realloc"(%arg3) : (memref<4xf32>) -> memref<2xf32>
    %9 = "memref.load"(%arg5, %arg0, %arg0) : (memref<4x4xf32>, index, index) -> f32
    "memref.store"(%arg1, %arg3, %arg0) : (f32, memref<4xf32>, index) -> ()
    %10 = "memref.load"(%arg3, %arg0) <{alignment = 4 : i64}> : (memref<4xf32>, index) -> f32
    "memref.store"(%arg1, %arg3, %arg0) <{alignment = 4 : i64}> : (f32, memref<4xf32>, index) -> ()
    "memref.copy"(%arg3, %arg6) : (memref<4xf32>, memref<*xf32>) -> ()
    "memref.copy"(%arg3, %arg4) : (memref<4xf32>, memref<?xf32>) -> ()
    "memref.prefetch"(%arg3, %arg0) <{isDataCache = true, isWrite = false, localityHint = 3 : i32}> : (memref<4xf32>, index) -> ()
    "memref.prefetch"(%arg3, %arg0) <{isDataCache = false, isWrite = true, localityHint = 0 : i32}> : (memref<4xf32>, index) -> ()
    %11 = "memref.atomic_rmw"(%arg1, %arg3, %arg0) <{kind = 0 : i64}> : (f32, memref<4xf32>, index) -> f32
    %12 = "memref.atomic_rmw"(%arg1, %arg3, %arg0) <{kind = 3 : i64}> : (f32, memref<4xf32>, index) -> f32
    %13 = "memref.atomic_rmw"(%arg1, %arg3, %arg0) <{kind = 12 : i64}> : (f32, memref<4xf32>, index) -> f32
    %14 = "memref.generic_atomic_rmw"(%arg3, %arg0) ({
    ^bb0(%arg12: f32):
      "memref.atomic_yield"(%arg1) : (f32) -> ()
    }) : (memref<4xf32>, index) -> f32
    %15 = "memref.generic_atomic_rmw"(%arg3, %arg0) ({
    ^bb0(%arg11: f32):
      "memref.atomic_yield"(%arg11) : (f32) -> ()
    }) : (memref<4xf32>, index) -> f32
    %16 = "memref.generic_atomic_rmw"(%arg3, %arg0) ({
    ^bb0(%arg10: f32):
      %52 = "arith.negf"(%arg10) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
      "memref.atomic_yield"(%52) : (f32) -> ()
    }) : (memref<4xf32>, index) -> f32
    %17 = "memref.cast"(%arg6) : (memref<*xf32>) -> memref<f32>
    %18 = "memref.cast"(%arg3) : (memref<4xf32>) -> memref<?xf32>
    %19 = "memref.cast"(%arg3) : (memref<4xf32>) -> memref<4xf32, strided<[?], offset: ?>>
    %20 = "memref.memory_space_cast"(%arg3) : (memref<4xf32>) -> memref<4xf32, 1>
    %21 = "memref.memory_space_cast"(%arg6) : (memref<*xf32>) -> memref<*xf32, 1>
    %22 = "memref.memory_space_cast"(%arg3) : (memref<4xf32>) -> memref<4xf32>
    %23 = "memref.assume_alignment"(%arg3) <{alignment = 8 : i32}> : (memref<4xf32>) -> memref<4xf32>
    %24 = "memref.distinct_objects"(%arg3) : (memref<4xf32>) -> memref<4xf32>
    "memref.dma_start"(%arg3, %arg0, %arg5, %arg0, %arg0, %arg0, %arg7, %arg0) : (memref<4xf32>, index, memref<4x4xf32>, index, index, index, memref<2xi32>, index) -> ()
    "memref.dma_start"(%arg3, %arg0, %arg3, %arg0, %arg0, %arg7, %arg0, %arg0, %arg0) : (memref<4xf32>, index, memref<4xf32>, index, index, memref<2xi32>, index, index, index) -> ()
    "memref.dma_wait"(%arg7, %arg0, %arg0) : (memref<2xi32>, index, index) -> ()
    %25 = "memref.dim"(%arg6, %arg0) : (memref<*xf32>, index) -> index
    %26:2 = "memref.extract_strided_metadata"(%arg2) : (memref<f32>) -> (memref<f32>, index)
    %27:4 = "memref.extract_strided_metadata"(%arg3) : (memref<4xf32>) -> (memref<f32>, index, index, index)
    %28 = "memref.subview"(%arg5) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 0>, static_sizes = array<i64: 4, 4>, static_strides = array<i64: 1, 1>}> : (memref<4x4xf32>) -> memref<4x4xf32>
    %29 = "memref.subview"(%arg3) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1>, static_sizes = array<i64: 2>, static_strides = array<i64: -1>}> : (memref<4xf32>) -> memref<2xf32, strided<[-1], offset: 1>>
    %30 = "memref.subview"(%arg3) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 0>, static_strides = array<i64: 1>}> : (memref<4xf32>) -> memref<0xf32>
    %31 = "memref.reinterpret_cast"(%arg3) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 2, 2>, static_strides = array<i64: 2, 1>}> : (memref<4xf32>) -> memref<2x2xf32>
    %32 = "memref.reinterpret_cast"(%arg6) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (memref<*xf32>) -> memref<?xf32>
    %33 = "memref.reinterpret_cast"(%arg3) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1>, static_sizes = array<i64>, static_strides = array<i64>}> : (memref<4xf32>) -> memref<f32, strided<[], offset: ?>>
    %34 = "memref.transpose"(%arg5) <{permutation = #map1}> : (memref<4x4xf32>) -> memref<4x4xf32>
    %35 = "memref.transpose"(%arg5) <{permutation = #map3}> : (memref<4x4xf32>) -> memref<4x4xf32, #map2>
    %36 = "memref.view"(%arg8, %arg0, %arg0) : (memref<64xi8>, index, index) -> memref<?xf32>
    %37 = "memref.view"(%arg8, %arg0) : (memref<64xi8>, index) -> memref<2xf32>
    %38 = "memref.view"(%arg8, %arg0) : (memref<64xi8>, index) -> memref<f32>
    %39 = "memref.collapse_shape"(%arg5) <{reassociation = [[0], [1]]}> : (memref<4x4xf32>) -> memref<4x4xf32>
    %40 = "memref.collapse_shape"(%arg5) <{reassociation = [[0, 1]]}> : (memref<4x4xf32>) -> memref<16xf32>
    %41 = "memref.expand_shape"(%arg4, %arg0) <{reassociation = [[0, 1]], static_output_shape = array<i64: -9223372036854775808, 4>}> : (memref<?xf32>, index) -> memref<?x4xf32>
    %42 = "memref.expand_shape"(%arg3) <{reassociation = [[0, 1]], static_output_shape = array<i64: 2, 2>}> : (memref<4xf32>) -> memref<2x2xf32>
    %43 = "memref.collapse_shape"(%arg9) <{reassociation = [[0], [1, 2]]}> : (memref<2x2x2xf32, strided<[9, 2, 1]>>) -> memref<2x4xf32, strided<[9, 1]>>
    %44 = "memref.expand_shape"(%arg2) <{reassociation = [], static_output_shape = array<i64: 1, 1>}> : (memref<f32>) -> memref<1x1xf32>
    %45 = "memref.reshape"(%arg3, %arg7) : (memref<4xf32>, memref<2xi32>) -> memref<?x?xf32>
    %46 = "memref.reshape"(%arg5, %arg7) : (memref<4x4xf32>, memref<2xi32>) -> memref<*xf32>
    %47 = "memref.alloca_scope"() ({
      "memref.alloca_scope.return"(%arg0) : (index) -> ()
    }) : () -> index
    %48 = "memref.rank"(%arg6) : (memref<*xf32>) -> index
    "memref.dealloc"(%arg6) : (memref<*xf32>) -> ()
    %49 = "memref.extract_aligned_pointer_as_index"(%arg3) : (memref<4xf32>) -> index
    %50 = "memref.get_global"() <{name = @primes}> : () -> memref<3xi32>
    "memref.alloca_scope"() ({
      %51 = "memref.load"(%arg3, %arg0) <{nontemporal = true}> : (memref<4xf32>, index) -> f32
      "memref.alloca_scope.return"() : () -> ()
    }) : () -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

