#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> (d1)>
#map2 = affine_map<(d0, d1) -> (d0)>
#map3 = affine_map<(d0, d1) -> (0, d0)>
#map4 = affine_map<() -> (0)>
module {
  func.func @elements(%arg0: f32, %arg1: index, %arg2: vector<f32>, %arg3: vector<4xf32>, %arg4: vector<2x4xf32>, %arg5: vector<[4]xf32>) {
    %0 = vector.broadcast %arg0 : f32 to vector<f32>
    %1 = vector.broadcast %arg3 : vector<4xf32> to vector<[2]x4xf32>
    %2 = vector.extract %arg2[] : f32 from vector<f32>
    %3 = vector.extract %arg4[%arg1, -1] : f32 from vector<2x4xf32>
    %4 = vector.extract %arg4[1] : vector<4xf32> from vector<2x4xf32>
    %5 = vector.insert %arg0, %arg4 [1, %arg1] : f32 into vector<2x4xf32>
    %6:4 = vector.to_elements %arg3 : vector<4xf32>
    %7 = vector.from_elements %6#3, %arg0 : vector<1x2xf32>
    %8 = vector.step : vector<[4]xindex>
    %vscale = vector.vscale
    %9 = vector.extract_strided_slice %arg4 {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x4xf32> to vector<2x2xf32>
    %10 = vector.insert_strided_slice %arg3, %arg4 {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<2x4xf32>
    %11 = vector.scalable.extract %arg5[2] : vector<2xf32> from vector<[4]xf32>
    %12 = vector.scalable.insert %arg3, %arg5[0] : vector<4xf32> into vector<[4]xf32>
    return
  }
  func.func @shapes(%arg0: vector<f32>, %arg1: vector<4xf32>, %arg2: vector<2x4xf32>, %arg3: vector<[4]xf32>, %arg4: memref<2x4xf32>) {
    %0 = vector.shuffle %arg1, %arg1 [7, -1, 0] : vector<4xf32>, vector<4xf32>
    %1 = vector.shuffle %arg0, %arg0 [1, 0] : vector<f32>, vector<f32>
    %2 = vector.interleave %arg3, %arg3 : vector<[4]xf32> -> vector<[8]xf32>
    %res1, %res2 = vector.deinterleave %arg2 : vector<2x4xf32> -> vector<2x2xf32>
    %3 = vector.transpose %arg2, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
    %4 = vector.shape_cast %arg2 : vector<2x4xf32> to vector<8xf32>
    %5 = vector.bitcast %arg2 : vector<2x4xf32> to vector<2x16xi8>
    %6 = vector.type_cast %arg4 : memref<2x4xf32> to memref<vector<2x4xf32>>
    return
  }
  func.func @arithmetic(%arg0: f32, %arg1: vector<f32>, %arg2: vector<2xf32>, %arg3: vector<4xf32>, %arg4: vector<2x4xf32>) {
    %0 = vector.fma %arg4, %arg4, %arg4 : vector<2x4xf32>
    %1 = vector.reduction <maxnumf>, %arg3 : vector<4xf32> into f32
    %2 = vector.reduction <add>, %arg3, %arg0 fastmath<reassoc> : vector<4xf32> into f32
    %3 = vector.multi_reduction <mul>, %arg4, %arg2 [1] : vector<2x4xf32> to vector<2xf32>
    %dest, %accumulated_value = vector.scan <add>, %arg3, %arg1 {inclusive = false, reduction_dim = 0 : i64} : vector<4xf32>, vector<f32>
    %4 = vector.outerproduct %arg2, %arg3 : vector<2xf32>, vector<4xf32>
    %5 = vector.outerproduct %arg3, %arg0, %arg3 {kind = #vector.kind<add>} : vector<4xf32>, f32
    %6 = vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %arg4, %arg3, %arg2 {note} : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
    return
  }
  func.func @memory(%arg0: memref<?x?xf32>, %arg1: tensor<?xf32>, %arg2: index, %arg3: vector<4xi1>, %arg4: vector<4xi32>, %arg5: vector<4xf32>) {
    %0 = vector.load %arg0[%arg2, %arg2] {alignment = 16 : i64, nontemporal = true} : memref<?x?xf32>, vector<4xf32>
    vector.store %arg5, %arg0[%arg2, %arg2] : memref<?x?xf32>, vector<4xf32>
    %1 = vector.maskedload %arg0[%arg2, %arg2], %arg3, %arg5 : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.maskedstore %arg0[%arg2, %arg2], %arg3, %arg5 : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
    %2 = vector.gather %arg1[%arg2] [%arg4], %arg3, %arg5 : tensor<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.scatter %arg0[%arg2, %arg2] [%arg4], %arg3, %arg5 : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
    %3 = vector.scatter %arg1[%arg2] [%arg4], %arg3, %arg5 : tensor<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<?xf32>
    %4 = vector.expandload %arg0[%arg2, %arg2], %arg3, %arg5 : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.compressstore %arg0[%arg2, %arg2], %arg3, %arg5 {alignment = 4 : i64} : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
    return
  }
  func.func @transfers(%arg0: memref<?x?xf32>, %arg1: memref<f32>, %arg2: memref<?xvector<4xf32>>, %arg3: tensor<?xf32>, %arg4: index, %arg5: f32, %arg6: vector<4xi1>, %arg7: vector<4xf32>) {
    %0 = vector.transfer_read %arg0[%arg4, %arg4], %arg5 : memref<?x?xf32>, vector<2x4xf32>
    %1 = vector.transfer_read %arg0[%arg4, %arg4], %arg5, %arg6 {in_bounds = [true, false], permutation_map = #map3} : memref<?x?xf32>, vector<2x4xf32>
    %2 = vector.transfer_read %arg1[], %arg5 {permutation_map = #map4} : memref<f32>, vector<1xf32>
    %3 = vector.transfer_read %arg2[%arg4], %arg7 : memref<?xvector<4xf32>>, vector<2x4xf32>
    vector.transfer_write %arg7, %arg0[%arg4, %arg4], %arg6 {in_bounds = [true]} : vector<4xf32>, memref<?x?xf32>
    %4 = vector.transfer_write %arg7, %arg3[%arg4] : vector<4xf32>, tensor<?xf32>
    return
  }
  func.func @masks(%arg0: memref<?xf32>, %arg1: index, %arg2: f32, %arg3: vector<4xf32>) {
    %0 = vector.create_mask %arg1 : vector<4xi1>
    %1 = vector.constant_mask [2, 3] : vector<[2]x4xi1>
    %2 = vector.mask %0 { vector.reduction <add>, %arg3 : vector<4xf32> into f32 } : vector<4xi1> -> f32
    %3 = vector.mask %0, %arg3 { vector.transfer_read %arg0[%arg1], %arg2 : memref<?xf32>, vector<4xf32> } {note} : vector<4xi1> -> vector<4xf32>
    vector.mask %0 { vector.transfer_write %arg3, %arg0[%arg1] : vector<4xf32>, memref<?xf32> } : vector<4xi1>
    %4 = vector.mask %0 { vector.yield %arg3 : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
    return
  }
  func.func @print(%arg0: f32, %arg1: vector<4xf32>) {
    vector.print %arg1 : vector<4xf32>
    vector.print %arg0 : f32 punctuation <comma>
    vector.print punctuation <close>
    vector.print str "done\0A"
    return
  }
}

