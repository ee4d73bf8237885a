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
