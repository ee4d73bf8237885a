// An op is printed in generic form where MLIR could not read its custom form back, or would lose a part of it.
#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<() -> (0)>
module {
  func.func @f(%arg0: memref<4x4xf32>, %arg1: memref<1xi32>, %arg2: index) {
    %0:2 = affine.delinearize_index %arg2 into (4) : index, index
    %1 = "affine.load"(%arg0, %0#0, %0#1) <{map = #map}> : (memref<4x4xf32>, index, index) -> f32
    %2 = affine.load %arg0[%0#1, %arg2] : memref<4x4xf32>
    "affine.dma_wait"(%arg1, %arg2) {t.note, tag_map = #map1} : (memref<1xi32>, index) -> ()
    return
  }
}
