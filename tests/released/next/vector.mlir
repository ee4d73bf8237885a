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

// -----
#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> (d1)>
#map2 = affine_map<(d0, d1) -> (d0)>
#map3 = affine_map<(d0, d1) -> (0, d0)>
#map4 = affine_map<() -> (0)>
#map5 = affine_map<(d0) -> (d0)>
"builtin.module"() ({
  "func.func"() <{function_type = (f32, index, vector<f32>, vector<4xf32>, vector<2x4xf32>, vector<[4]xf32>) -> (), sym_name = "elements"}> ({
  ^bb0(%arg30: f32, %arg31: index, %arg32: vector<f32>, %arg33: vector<4xf32>, %arg34: vector<2x4xf32>, %arg35: vector<[4]xf32>):
    %33 = "vector.broadcast"(%arg30) : (f32) -> vector<f32>
    %34 = "vector.broadcast"(%arg33) : (vector<4xf32>) -> vector<[2]x4xf32>
    %35 = "vector.extract"(%arg32) <{static_position = array<i64>}> : (vector<f32>) -> f32
    %36 = "vector.extract"(%arg34, %arg31) <{static_position = array<i64: -9223372036854775808, -1>}> : (vector<2x4xf32>, index) -> f32
    %37 = "vector.extract"(%arg34) <{static_position = array<i64: 1>}> : (vector<2x4xf32>) -> vector<4xf32>
    %38 = "vector.insert"(%arg30, %arg34, %arg31) <{static_position = array<i64: 1, -9223372036854775808>}> : (f32, vector<2x4xf32>, index) -> vector<2x4xf32>
    %39:4 = "vector.to_elements"(%arg33) : (vector<4xf32>) -> (f32, f32, f32, f32)
    %40 = "vector.from_elements"(%39#3, %arg30) : (f32, f32) -> vector<1x2xf32>
    %41 = "vector.step"() : () -> vector<[4]xindex>
    %42 = "vector.vscale"() : () -> index
    %43 = "vector.extract_strided_slice"(%arg34) <{offsets = [0, 1], sizes = [2, 2], strides = [1, 1]}> : (vector<2x4xf32>) -> vector<2x2xf32>
    %44 = "vector.insert_strided_slice"(%arg33, %arg34) <{offsets = [1, 0], strides = [1]}> : (vector<4xf32>, vector<2x4xf32>) -> vector<2x4xf32>
    %45 = "vector.scalable.extract"(%arg35) <{pos = 2 : i64}> : (vector<[4]xf32>) -> vector<2xf32>
    %46 = "vector.scalable.insert"(%arg33, %arg35) <{pos = 0 : i64}> : (vector<4xf32>, vector<[4]xf32>) -> vector<[4]xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (vector<f32>, vector<4xf32>, vector<2x4xf32>, vector<[4]xf32>, memref<2x4xf32>) -> (), sym_name = "shapes"}> ({
  ^bb0(%arg25: vector<f32>, %arg26: vector<4xf32>, %arg27: vector<2x4xf32>, %arg28: vector<[4]xf32>, %arg29: memref<2x4xf32>):
    %25 = "vector.shuffle"(%arg26, %arg26) <{mask = array<i64: 7, -1, 0>}> : (vector<4xf32>, vector<4xf32>) -> vector<3xf32>
    %26 = "vector.shuffle"(%arg25, %arg25) <{mask = array<i64: 1, 0>}> : (vector<f32>, vector<f32>) -> vector<2xf32>
    %27 = "vector.interleave"(%arg28, %arg28) : (vector<[4]xf32>, vector<[4]xf32>) -> vector<[8]xf32>
    %28:2 = "vector.deinterleave"(%arg27) : (vector<2x4xf32>) -> (vector<2x2xf32>, vector<2x2xf32>)
    %29 = "vector.transpose"(%arg27) <{permutation = array<i64: 1, 0>}> : (vector<2x4xf32>) -> vector<4x2xf32>
    %30 = "vector.shape_cast"(%arg27) : (vector<2x4xf32>) -> vector<8xf32>
    %31 = "vector.bitcast"(%arg27) : (vector<2x4xf32>) -> vector<2x16xi8>
    %32 = "vector.type_cast"(%arg29) : (memref<2x4xf32>) -> memref<vector<2x4xf32>>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (f32, vector<f32>, vector<2xf32>, vector<4xf32>, vector<2x4xf32>) -> (), sym_name = "arithmetic"}> ({
  ^bb0(%arg20: f32, %arg21: vector<f32>, %arg22: vector<2xf32>, %arg23: vector<4xf32>, %arg24: vector<2x4xf32>):
    %17 = "vector.fma"(%arg24, %arg24, %arg24) : (vector<2x4xf32>, vector<2x4xf32>, vector<2x4xf32>) -> vector<2x4xf32>
    %18 = "vector.reduction"(%arg23) <{fastmath = #arith.fastmath<none>, kind = #vector.kind<maxnumf>}> : (vector<4xf32>) -> f32
    %19 = "vector.reduction"(%arg23, %arg20) <{fastmath = #arith.fastmath<reassoc>, kind = #vector.kind<add>}> : (vector<4xf32>, f32) -> f32
    %20 = "vector.multi_reduction"(%arg24, %arg22) <{kind = #vector.kind<mul>, reduction_dims = array<i64: 1>}> : (vector<2x4xf32>, vector<2xf32>) -> vector<2xf32>
    %21:2 = "vector.scan"(%arg23, %arg21) <{inclusive = false, kind = #vector.kind<add>, reduction_dim = 0 : i64}> : (vector<4xf32>, vector<f32>) -> (vector<4xf32>, vector<f32>)
    %22 = "vector.outerproduct"(%arg22, %arg23) <{kind = #vector.kind<add>}> : (vector<2xf32>, vector<4xf32>) -> vector<2x4xf32>
    %23 = "vector.outerproduct"(%arg23, %arg20, %arg23) <{kind = #vector.kind<add>}> : (vector<4xf32>, f32, vector<4xf32>) -> vector<4xf32>
    %24 = "vector.contract"(%arg24, %arg23, %arg22) <{indexing_maps = [#map, #map1, #map2], iterator_types = [#vector.iterator_type<parallel>, #vector.iterator_type<reduction>], kind = #vector.kind<add>}> {note} : (vector<2x4xf32>, vector<4xf32>, vector<2xf32>) -> vector<2xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?x?xf32>, tensor<?xf32>, index, vector<4xi1>, vector<4xi32>, vector<4xf32>) -> (), sym_name = "memory"}> ({
  ^bb0(%arg14: memref<?x?xf32>, %arg15: tensor<?xf32>, %arg16: index, %arg17: vector<4xi1>, %arg18: vector<4xi32>, %arg19: vector<4xf32>):
    %12 = "vector.load"(%arg14, %arg16, %arg16) <{alignment = 16 : i64, nontemporal = true}> : (memref<?x?xf32>, index, index) -> vector<4xf32>
    "vector.store"(%arg19, %arg14, %arg16, %arg16) : (vector<4xf32>, memref<?x?xf32>, index, index) -> ()
    %13 = "vector.maskedload"(%arg14, %arg16, %arg16, %arg17, %arg19) : (memref<?x?xf32>, index, index, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "vector.maskedstore"(%arg14, %arg16, %arg16, %arg17, %arg19) : (memref<?x?xf32>, index, index, vector<4xi1>, vector<4xf32>) -> ()
    %14 = "vector.gather"(%arg15, %arg16, %arg18, %arg17, %arg19) : (tensor<?xf32>, index, vector<4xi32>, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "vector.scatter"(%arg14, %arg16, %arg16, %arg18, %arg17, %arg19) : (memref<?x?xf32>, index, index, vector<4xi32>, vector<4xi1>, vector<4xf32>) -> ()
    %15 = "vector.scatter"(%arg15, %arg16, %arg18, %arg17, %arg19) : (tensor<?xf32>, index, vector<4xi32>, vector<4xi1>, vector<4xf32>) -> tensor<?xf32>
    %16 = "vector.expandload"(%arg14, %arg16, %arg16, %arg17, %arg19) : (memref<?x?xf32>, index, index, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "vector.compressstore"(%arg14, %arg16, %arg16, %arg17, %arg19) <{alignment = 4 : i64}> : (memref<?x?xf32>, index, index, vector<4xi1>, vector<4xf32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?x?xf32>, memref<f32>, memref<?xvector<4xf32>>, tensor<?xf32>, index, f32, vector<4xi1>, vector<4xf32>) -> (), sym_name = "transfers"}> ({
  ^bb0(%arg6: memref<?x?xf32>, %arg7: memref<f32>, %arg8: memref<?xvector<4xf32>>, %arg9: tensor<?xf32>, %arg10: index, %arg11: f32, %arg12: vector<4xi1>, %arg13: vector<4xf32>):
    %7 = "vector.transfer_read"(%arg6, %arg10, %arg10, %arg11) <{in_bounds = [false, false], operandSegmentSizes = array<i32: 1, 2, 1, 0>, permutation_map = #map}> : (memref<?x?xf32>, index, index, f32) -> vector<2x4xf32>
    %8 = "vector.transfer_read"(%arg6, %arg10, %arg10, %arg11, %arg12) <{in_bounds = [true, false], operandSegmentSizes = array<i32: 1, 2, 1, 1>, permutation_map = #map3}> : (memref<?x?xf32>, index, index, f32, vector<4xi1>) -> vector<2x4xf32>
    %9 = "vector.transfer_read"(%arg7, %arg11) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 0, 1, 0>, permutation_map = #map4}> : (memref<f32>, f32) -> vector<1xf32>
    %10 = "vector.transfer_read"(%arg8, %arg10, %arg13) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = #map5}> : (memref<?xvector<4xf32>>, index, vector<4xf32>) -> vector<2x4xf32>
    "vector.transfer_write"(%arg13, %arg6, %arg10, %arg10, %arg12) <{in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 2, 1>, permutation_map = #map1}> : (vector<4xf32>, memref<?x?xf32>, index, index, vector<4xi1>) -> ()
    %11 = "vector.transfer_write"(%arg13, %arg9, %arg10) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = #map5}> : (vector<4xf32>, tensor<?xf32>, index) -> tensor<?xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?xf32>, index, f32, vector<4xf32>) -> (), sym_name = "masks"}> ({
  ^bb0(%arg2: memref<?xf32>, %arg3: index, %arg4: f32, %arg5: vector<4xf32>):
    %0 = "vector.create_mask"(%arg3) : (index) -> vector<4xi1>
    %1 = "vector.constant_mask"() <{mask_dim_sizes = array<i64: 2, 3>}> : () -> vector<[2]x4xi1>
    %2 = "vector.mask"(%0) ({
      %6 = "vector.reduction"(%arg5) <{fastmath = #arith.fastmath<none>, kind = #vector.kind<add>}> : (vector<4xf32>) -> f32
      "vector.yield"(%6) : (f32) -> ()
    }) : (vector<4xi1>) -> f32
    %3 = "vector.mask"(%0, %arg5) ({
      %5 = "vector.transfer_read"(%arg2, %arg3, %arg4) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = #map5}> : (memref<?xf32>, index, f32) -> vector<4xf32>
      "vector.yield"(%5) : (vector<4xf32>) -> ()
    }) {note} : (vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "vector.mask"(%0) ({
      "vector.transfer_write"(%arg5, %arg2, %arg3) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = #map5}> : (vector<4xf32>, memref<?xf32>, index) -> ()
      "vector.yield"() : () -> ()
    }) : (vector<4xi1>) -> ()
    %4 = "vector.mask"(%0) ({
      "vector.yield"(%arg5) : (vector<4xf32>) -> ()
    }) : (vector<4xi1>) -> vector<4xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (f32, vector<4xf32>) -> (), sym_name = "print"}> ({
  ^bb0(%arg0: f32, %arg1: vector<4xf32>):
    "vector.print"(%arg1) <{punctuation = #vector.punctuation<newline>}> : (vector<4xf32>) -> ()
    "vector.print"(%arg0) <{punctuation = #vector.punctuation<comma>}> : (f32) -> ()
    "vector.print"() <{punctuation = #vector.punctuation<close>}> : () -> ()
    "vector.print"() <{punctuation = #vector.punctuation<newline>, stringLiteral = "done\0A"}> : () -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

