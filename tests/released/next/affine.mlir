#map = affine_map<(d0)[s0] -> ((d0 + s0) floordiv 8)>
#map1 = affine_map<(d0)[s0] -> (32, -d0 + s0)>
#map2 = affine_map<(d0) -> (d0, 0)>
#map3 = affine_map<(d0)[s0] -> (d0 + 4, s0)>
#set = affine_set<(d0)[s0] : (d0 - 1 >= 0, d0 - s0 == 0)>
#set1 = affine_set<(d0) : (d0 mod 2 == 0)>
module {
  func.func @maps(%arg0: index, %arg1: index) -> (index, index, index) {
    %0 = affine.apply #map(%arg1)[%arg0] {t.note}
    %1 = affine.min #map1(%arg1)[%arg0]
    %2 = affine.max #map2(%arg1)
    %3:3 = affine.delinearize_index %0 into (%arg0, 4) : index, index, index
    %4 = affine.linearize_index disjoint [%3#0, %3#1] by (2, %arg0) : index
    %5 = affine.linearize_index [%1, %2] by (8) : index
    return %3#2, %4, %5 : index, index, index
  }
  func.func @loops(%arg0: memref<?x?xf32>, %arg1: index, %arg2: f32) -> (f32, f32) {
    %0 = affine.for %arg3 = -2 to %arg1 step 4 iter_args(%arg4 = %arg2) -> (f32) {
      affine.for %arg5 = max #map2(%arg3) to min #map3(%arg3)[%arg1] {
        affine.if #set(%arg5)[%arg1] {
          affine.store %arg4, %arg0[%arg3 + 2, -%arg5 + symbol(%arg1)] : memref<?x?xf32>
        }
      } {t.unroll}
      %2 = affine.if #set1(%arg3) -> f32 {
        affine.yield %arg4 : f32
      } else {
        affine.yield %arg2 : f32
      }
      affine.yield %2 : f32
    }
    %1 = affine.parallel (%arg3, %arg4) = (0, max(%arg1 - 8, 0)) to (8, symbol(%arg1)) step (2, 1) reduce ("addf") -> (f32) {
      %2 = affine.load %arg0[%arg3 floordiv 2, %arg4] : memref<?x?xf32>
      affine.yield %2 : f32
    }
    affine.parallel () = () to () {
    }
    return %0, %1 : f32, f32
  }
  func.func @transfers(%arg0: memref<256xf32>, %arg1: memref<64xf32, 1>, %arg2: memref<1xi32>, %arg3: index, %arg4: index) {
    %0 = affine.vector_load %arg0[%arg3 * 4] : memref<256xf32>, vector<4xf32>
    affine.vector_store %0, %arg1[0] : memref<64xf32, 1>, vector<4xf32>
    affine.prefetch %arg0[%arg3 + 16], read, locality<3>, data : memref<256xf32>
    affine.prefetch %arg0[%arg3], write, locality<0>, instr : memref<256xf32>
    affine.dma_start %arg0[%arg3 * 64], %arg1[0], %arg2[0], %arg4 : memref<256xf32>, memref<64xf32, 1>, memref<1xi32>
    affine.dma_start %arg0[%arg3], %arg1[symbol(%arg4)], %arg2[0], %arg4, %arg3, %arg4 : memref<256xf32>, memref<64xf32, 1>, memref<1xi32>
    affine.dma_wait %arg2[0], %arg4 : memref<1xi32>
    return
  }
}

// -----
#map = affine_map<(d0)[s0] -> ((d0 + s0) floordiv 8)>
#map1 = affine_map<(d0)[s0] -> (32, -d0 + s0)>
#map2 = affine_map<(d0) -> (d0, 0)>
#map3 = affine_map<(d0, d1)[s0] -> (d0 + 2, -d1 + s0)>
#map4 = affine_map<(d0)[s0] -> (d0 + 4, s0)>
#map5 = affine_map<() -> (-2)>
#map6 = affine_map<()[s0] -> (s0)>
#map7 = affine_map<(d0, d1) -> (d0 floordiv 2, d1)>
#map8 = affine_map<(d0) -> (0, d0 - 8, 0)>
#map9 = affine_map<()[s0] -> (8, s0)>
#map10 = affine_map<() -> ()>
#map11 = affine_map<(d0) -> (d0 * 4)>
#map12 = affine_map<() -> (0)>
#map13 = affine_map<(d0) -> (d0 + 16)>
#map14 = affine_map<(d0) -> (d0)>
#map15 = affine_map<(d0) -> (d0 * 64)>
#set = affine_set<(d0)[s0] : (d0 - 1 >= 0, d0 - s0 == 0)>
#set1 = affine_set<(d0) : (d0 mod 2 == 0)>
"builtin.module"() ({
  "func.func"() <{function_type = (index, index) -> (index, index, index), sym_name = "maps"}> ({
  ^bb0(%arg13: index, %arg14: index):
    %5 = "affine.apply"(%arg14, %arg13) <{map = #map}> {t.note} : (index, index) -> index
    %6 = "affine.min"(%arg14, %arg13) <{map = #map1}> : (index, index) -> index
    %7 = "affine.max"(%arg14) <{map = #map2}> : (index) -> index
    %8:3 = "affine.delinearize_index"(%5, %arg13) <{static_basis = array<i64: -9223372036854775808, 4>}> : (index, index) -> (index, index, index)
    %9 = "affine.linearize_index"(%8#0, %8#1, %arg13) <{disjoint, operandSegmentSizes = array<i32: 2, 1>, static_basis = array<i64: 2, -9223372036854775808>}> : (index, index, index) -> index
    %10 = "affine.linearize_index"(%6, %7) <{disjoint = false, operandSegmentSizes = array<i32: 2, 0>, static_basis = array<i64: 8>}> : (index, index) -> index
    "func.return"(%8#2, %9, %10) : (index, index, index) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?x?xf32>, index, f32) -> (f32, f32), sym_name = "loops"}> ({
  ^bb0(%arg5: memref<?x?xf32>, %arg6: index, %arg7: f32):
    %1 = "affine.for"(%arg6, %arg7) <{lowerBoundMap = #map5, operandSegmentSizes = array<i32: 0, 1, 1>, step = 4 : index, upperBoundMap = #map6}> ({
    ^bb0(%arg10: index, %arg11: f32):
      "affine.for"(%arg10, %arg10, %arg6) <{lowerBoundMap = #map2, operandSegmentSizes = array<i32: 1, 2, 0>, step = 1 : index, upperBoundMap = #map4}> ({
      ^bb0(%arg12: index):
        "affine.if"(%arg12, %arg6) <{condition = #set}> ({
          "affine.store"(%arg11, %arg5, %arg10, %arg12, %arg6) <{map = #map3}> : (f32, memref<?x?xf32>, index, index, index) -> ()
          "affine.yield"() : () -> ()
        }, {
        }) : (index, index) -> ()
        "affine.yield"() : () -> ()
      }) {t.unroll} : (index, index, index) -> ()
      %4 = "affine.if"(%arg10) <{condition = #set1}> ({
        "affine.yield"(%arg11) : (f32) -> ()
      }, {
        "affine.yield"(%arg7) : (f32) -> ()
      }) : (index) -> f32
      "affine.yield"(%4) : (f32) -> ()
    }) : (index, f32) -> f32
    %2 = "affine.parallel"(%arg6, %arg6) <{lowerBoundsGroups = dense<[1, 2]> : tensor<2xi32>, lowerBoundsMap = #map8, reductions = [0], steps = [2, 1], upperBoundsGroups = dense<1> : tensor<2xi32>, upperBoundsMap = #map9}> ({
    ^bb0(%arg8: index, %arg9: index):
      %3 = "affine.load"(%arg5, %arg8, %arg9) <{map = #map7}> : (memref<?x?xf32>, index, index) -> f32
      "affine.yield"(%3) : (f32) -> ()
    }) : (index, index) -> f32
    "affine.parallel"() <{lowerBoundsGroups = dense<> : tensor<0xi32>, lowerBoundsMap = #map10, reductions = [], steps = [], upperBoundsGroups = dense<> : tensor<0xi32>, upperBoundsMap = #map10}> ({
      "affine.yield"() : () -> ()
    }) : () -> ()
    "func.return"(%1, %2) : (f32, f32) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<256xf32>, memref<64xf32, 1>, memref<1xi32>, index, index) -> (), sym_name = "transfers"}> ({
  ^bb0(%arg0: memref<256xf32>, %arg1: memref<64xf32, 1>, %arg2: memref<1xi32>, %arg3: index, %arg4: index):
    %0 = "affine.vector_load"(%arg0, %arg3) <{map = #map11}> : (memref<256xf32>, index) -> vector<4xf32>
    "affine.vector_store"(%0, %arg1) <{map = #map12}> : (vector<4xf32>, memref<64xf32, 1>) -> ()
    "affine.prefetch"(%arg0, %arg3) <{isDataCache = true, isWrite = false, localityHint = 3 : i32, map = #map13}> : (memref<256xf32>, index) -> ()
    "affine.prefetch"(%arg0, %arg3) <{isDataCache = false, isWrite = true, localityHint = 0 : i32, map = #map14}> : (memref<256xf32>, index) -> ()
    "affine.dma_start"(%arg0, %arg3, %arg1, %arg2, %arg4) {dst_map = #map12, src_map = #map15, tag_map = #map12} : (memref<256xf32>, index, memref<64xf32, 1>, memref<1xi32>, index) -> ()
    "affine.dma_start"(%arg0, %arg3, %arg1, %arg4, %arg2, %arg4, %arg3, %arg4) {dst_map = #map6, src_map = #map14, tag_map = #map12} : (memref<256xf32>, index, memref<64xf32, 1>, index, memref<1xi32>, index, index, index) -> ()
    "affine.dma_wait"(%arg2, %arg4) {tag_map = #map12} : (memref<1xi32>, index) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
