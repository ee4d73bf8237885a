// A named op whose body is not that of its formula stays in generic form.
#map = affine_map<(d0, d1) -> (d0)>
#map1 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @f(%arg0: memref<2xf32>) {
    "linalg.exp"(%arg0, %arg0) <{operandSegmentSizes = array<i32: 1, 1>}> ({
    ^bb0(%arg1: f32, %arg2: f32):
      %0 = math.log %arg1 : f32
      linalg.yield %0 : f32
    }) : (memref<2xf32>, memref<2xf32>) -> ()
    return
  }
  // So does one whose cached maps are not those of its formula.
  func.func @g(%arg0: memref<2xi8>) {
    "linalg.conv_1d"(%arg0, %arg0, %arg0) <{operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%arg1: i8, %arg2: i8, %arg3: i8):
      %0 = arith.muli %arg1, %arg2 : i8
      %1 = arith.addi %arg3, %0 : i8
      linalg.yield %1 : i8
    }) {linalg.memoized_indexing_maps = [#map, #map1, #map]} : (memref<2xi8>, memref<2xi8>, memref<2xi8>) -> ()
    return
  }
}
