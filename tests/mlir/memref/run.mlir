// RUN: --run=main
// It also runs lowered and compiled, in tests/tests/buffers. Each check is an assertion, and it prints their number.
memref.global "private" @checks : memref<i64> = dense<0>
memref.global "private" constant @sparse : memref<2x3xi64> = sparse<[[0, 1], [1, 2]], [5, 8]>
memref.global "private" constant @shape : memref<3xi32> = dense<[2, 1, 3]>
memref.global "private" constant @indices : memref<2xindex> = dense<[4, 2]>
memref.global "private" @scratch : memref<2xf32> = uninitialized {alignment = 64}

func.func private @check(%found: i64, %wanted: i64) {
  %is_right = arith.cmpi eq, %found, %wanted : i64
  cf.assert %is_right, "a check fails"
  %checks = memref.get_global @checks : memref<i64>
  %one = arith.constant 1 : i64
  memref.atomic_rmw addi %one, %checks[] : (i64, memref<i64>) -> i64
  return
}

func.func private @check_index(%found: index, %wanted: i64) {
  %wide = arith.index_cast %found : index to i64
  call @check(%wide, %wanted) : (i64, i64) -> ()
  return
}

// The library's function of this name is still reached.
func.func private @free(%any: memref<*xi64>) -> memref<*xi64> attributes {no_inline} {
  %shape = memref.get_global @shape : memref<3xi32>
  %dynamic = memref.cast %shape : memref<3xi32> to memref<?xi32>
  %reshaped = memref.reshape %any(%dynamic) : (memref<*xi64>, memref<?xi32>) -> memref<*xi64>
  %same = memref.memory_space_cast %reshaped : memref<*xi64> to memref<*xi64>
  return %same : memref<*xi64>
}

func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %0 = arith.constant 0 : i64
  %2 = arith.constant 2 : i64
  %3 = arith.constant 3 : i64
  %5 = arith.constant 5 : i64
  %8 = arith.constant 8 : i64

  // An unranked result, reshaped to 2x1x3.
  %sparse = memref.get_global @sparse : memref<2x3xi64>
  %any = memref.cast %sparse : memref<2x3xi64> to memref<*xi64>
  %reshaped = call @free(%any) : (memref<*xi64>) -> memref<*xi64>
  %rank = memref.rank %reshaped : memref<*xi64>
  call @check_index(%rank, %3) : (index, i64) -> ()
  %outer = memref.dim %reshaped, %c0 : memref<*xi64>
  call @check_index(%outer, %2) : (index, i64) -> ()
  %cube = memref.cast %reshaped : memref<*xi64> to memref<?x?x?xi64>
  %last = memref.load %cube[%c1, %c0, %c2] : memref<?x?x?xi64>
  call @check(%last, %8) : (i64, i64) -> ()

  // A row backwards, copied into a buffer with gaps.
  %backwards = memref.subview %sparse[1, 2] [1, 3] [1, -1] : memref<2x3xi64> to memref<3xi64, strided<[-1], offset: 5>>
  %spaced = memref.alloc()[%c1, %c4] : memref<3xi64, strided<[?], offset: ?>>
  memref.copy %backwards, %spaced : memref<3xi64, strided<[-1], offset: 5>> to memref<3xi64, strided<[?], offset: ?>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %spaced
      : memref<3xi64, strided<[?], offset: ?>> -> memref<i64>, index, index, index
  %raw = memref.reinterpret_cast %base to offset: [0], sizes: [10], strides: [1] : memref<i64> to memref<10xi64>
  %first = memref.load %raw[%offset] : memref<10xi64>
  call @check(%first, %8) : (i64, i64) -> ()
  memref.dealloc %base : memref<i64>

  // The stride of a dimension that turns out to have the size 1 plays no part in a collapse.
  %indices = memref.get_global @indices : memref<2xindex>
  %two = memref.load %indices[%c1] : memref<2xindex>
  %one = arith.subi %two, %c1 : index
  %column = memref.subview %sparse[0, 2] [%two, %one] [1, %one] : memref<2x3xi64> to memref<?x?xi64, strided<[3, ?], offset: 2>>
  %flat = memref.collapse_shape %column [[0, 1]] : memref<?x?xi64, strided<[3, ?], offset: 2>> into memref<?xi64, strided<[?], offset: 2>>
  %second = memref.load %flat[%c1] : memref<?xi64, strided<[?], offset: 2>>
  call @check(%second, %8) : (i64, i64) -> ()

  // Bytes, seen as a float and as an integer. 0x40A00000 is 5.0.
  %bytes = memref.alloca() {alignment = 8} : memref<16xi8>
  %words = memref.view %bytes[%c4][%c2] : memref<16xi8> to memref<?xi32>
  %floats = memref.view %bytes[%c0][] : memref<16xi8> to memref<2x2xf32>
  %bits = arith.constant 0x40A00000 : i32
  memref.store %bits, %words[%c1] : memref<?xi32>
  %five = memref.load %floats[%c1, %c0] : memref<2x2xf32>
  %whole = arith.fptosi %five : f32 to i64
  call @check(%whole, %5) : (i64, i64) -> ()

  // max(5 * 5 + 5, 5) is 30.
  %scratch = memref.get_global @scratch : memref<2xf32>
  %aligned = memref.assume_alignment %scratch, 64 : memref<2xf32>
  %apart:2 = memref.distinct_objects %aligned, %floats : memref<2xf32>, memref<2x2xf32>
  memref.store %five, %apart#0[%c1] {nontemporal = true} : memref<2xf32>
  memref.prefetch %scratch[%c1], write, locality<3>, data : memref<2xf32>
  memref.atomic_rmw mulf %five, %apart#0[%c1] : (f32, memref<2xf32>) -> f32
  memref.atomic_rmw addf %five, %apart#0[%c1] : (f32, memref<2xf32>) -> f32
  memref.atomic_rmw maximumf %five, %apart#0[%c1] : (f32, memref<2xf32>) -> f32
  %thirty = memref.atomic_rmw assign %five, %apart#0[%c1] : (f32, memref<2xf32>) -> f32
  %rounded = arith.fptosi %thirty : f32 to i64
  %30 = arith.constant 30 : i64
  call @check(%rounded, %30) : (i64, i64) -> ()
  %address = memref.extract_aligned_pointer_as_index %scratch : memref<2xf32> -> index
  %c64 = arith.constant 64 : index
  %misalignment = arith.remui %address, %c64 : index
  call @check_index(%misalignment, %0) : (index, i64) -> ()

  // A transfer into a buffer that is kept in another, and that then grows.
  %small = memref.alloc() : memref<2xi64>
  %holder = memref.alloca() : memref<memref<2xi64>>
  %tag = memref.alloca() : memref<1xi32>
  memref.store %small, %holder[] : memref<memref<2xi64>>
  memref.dma_start %sparse[%c0, %c0], %small[%c0], %c2, %tag[%c0] : memref<2x3xi64>, memref<2xi64>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c2 : memref<1xi32>
  %held = memref.load %holder[] : memref<memref<2xi64>>
  %large = memref.realloc %held : memref<2xi64> to memref<100xi64>
  %kept = memref.alloca_scope -> i64 {
    %cell = memref.alloca(%two) : memref<?xi64>
    %x = memref.load %large[%c1] : memref<100xi64>
    memref.store %x, %cell[%one] : memref<?xi64>
    %y = memref.load %cell[%c1] : memref<?xi64>
    memref.alloca_scope.return %y : i64
  }
  call @check(%kept, %5) : (i64, i64) -> ()
  memref.dealloc %large : memref<100xi64>

  %checks = memref.get_global @checks : memref<i64>
  %count = memref.load %checks[] : memref<i64>
  return %count : i64
}
