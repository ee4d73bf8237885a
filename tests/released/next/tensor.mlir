module {
  func.func @cast(%arg0: tensor<?x4xf32>) {
    %cast = tensor.cast %arg0 : tensor<?x4xf32> to tensor<*xf32>
    return
  }
  func.func @bitcast(%arg0: tensor<?x4xf32>) {
    %0 = tensor.bitcast %arg0 : tensor<?x4xf32> to tensor<2x4xui32>
    return
  }
  func.func @concat(%arg0: tensor<?x4xf32>, %arg1: tensor<2x3xf32>) {
    %concat = tensor.concat dim(1) %arg0, %arg1 : (tensor<?x4xf32>, tensor<2x3xf32>) -> tensor<2x7xf32>
    return
  }
  func.func @dim(%arg0: tensor<*xf32>, %arg1: index) {
    %dim = tensor.dim %arg0, %arg1 : tensor<*xf32>
    return
  }
  func.func @rank(%arg0: tensor<*xf32>) {
    %rank = tensor.rank %arg0 : tensor<*xf32>
    return
  }
  func.func @empty(%arg0: index) {
    %0 = tensor.empty(%arg0) {note} : tensor<?x4xf32, "sparse">
    return
  }
  func.func @splat(%arg0: f32, %arg1: index) {
    %splat = tensor.splat %arg0[%arg1] : tensor<?x4xf32>
    return
  }
  func.func @from_elements(%arg0: f32) {
    %from_elements = tensor.from_elements %arg0, %arg0 : tensor<2x1xf32>
    return
  }
  func.func @generate(%arg0: index) {
    %generated = tensor.generate %arg0 {
    ^bb0(%arg1: index, %arg2: index):
      tensor.yield %arg2 : index
    } : tensor<?x2xindex>
    return
  }
  func.func @extract(%arg0: tensor<?x4xf32>, %arg1: index) {
    %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<?x4xf32>
    return
  }
  func.func @insert(%arg0: f32, %arg1: tensor<?x4xf32>, %arg2: index) {
    %inserted = tensor.insert %arg0 into %arg1[%arg2, %arg2] : tensor<?x4xf32>
    return
  }
  func.func @extract_slice(%arg0: tensor<?x4xf32>, %arg1: index) {
    %extracted_slice = tensor.extract_slice %arg0[%arg1, 1] [1, 2] [1, 2] : tensor<?x4xf32> to tensor<2xf32>
    return
  }
  func.func @insert_slice(%arg0: tensor<?x3xf32>, %arg1: tensor<?x4xf32>, %arg2: index) {
    %inserted_slice = tensor.insert_slice %arg0 into %arg1[0, 1] [%arg2, 3] [%arg2, 1] : tensor<?x3xf32> into tensor<?x4xf32>
    return
  }
  func.func @parallel_insert_slice(%arg0: tensor<2x4xf32>, %arg1: tensor<4xf32>) {
    %0 = scf.forall (%arg2) in (2) shared_outs(%arg3 = %arg0) -> (tensor<2x4xf32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %arg1 into %arg3[%arg2, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<2x4xf32>
      }
    }
    return
  }
  func.func @gather(%arg0: tensor<9x4xf32>, %arg1: tensor<5x1xindex>) {
    %gather = tensor.gather %arg0[%arg1] gather_dims([0]) unique : (tensor<9x4xf32>, tensor<5x1xindex>) -> tensor<5x4xf32>
    return
  }
  func.func @scatter(%arg0: tensor<5x1x1xf32>, %arg1: tensor<9x4xf32>, %arg2: tensor<5x2xi32>) {
    %scatter = tensor.scatter %arg0 into %arg1[%arg2] scatter_dims([0, 1]) unique : (tensor<5x1x1xf32>, tensor<9x4xf32>, tensor<5x2xi32>) -> tensor<9x4xf32>
    return
  }
  func.func @pad(%arg0: tensor<2x4xf32>, %arg1: index, %arg2: f32) {
    %padded = tensor.pad %arg0 nofold low[1, %arg1] high[2, 0] {
    ^bb0(%arg3: index, %arg4: index):
      tensor.yield %arg2 : f32
    } : tensor<2x4xf32> to tensor<5x?xf32>
    return
  }
  func.func @reshape(%arg0: tensor<2x6xf32>, %arg1: tensor<2xi32>) {
    %reshape = tensor.reshape %arg0(%arg1) : (tensor<2x6xf32>, tensor<2xi32>) -> tensor<3x4xf32>
    return
  }
  func.func @collapse_shape(%arg0: tensor<2x3x?xf32>) {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x3x?xf32> into tensor<6x?xf32>
    return
  }
  func.func @expand_shape(%arg0: tensor<?x6xf32>, %arg1: index) {
    %expanded = tensor.expand_shape %arg0 [[0], [1, 2]] output_shape [%arg1, 2, 3] : tensor<?x6xf32> into tensor<?x2x3xf32>
    return
  }
}

// -----
"builtin.module"() ({
  "func.func"() <{function_type = (tensor<?x4xf32>) -> (), sym_name = "cast"}> ({
  ^bb0(%arg42: tensor<?x4xf32>):
    %19 = "tensor.cast"(%arg42) : (tensor<?x4xf32>) -> tensor<*xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x4xf32>) -> (), sym_name = "bitcast"}> ({
  ^bb0(%arg41: tensor<?x4xf32>):
    %18 = "tensor.bitcast"(%arg41) : (tensor<?x4xf32>) -> tensor<2x4xui32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x4xf32>, tensor<2x3xf32>) -> (), sym_name = "concat"}> ({
  ^bb0(%arg39: tensor<?x4xf32>, %arg40: tensor<2x3xf32>):
    %17 = "tensor.concat"(%arg39, %arg40) <{dim = 1 : i64}> : (tensor<?x4xf32>, tensor<2x3xf32>) -> tensor<2x7xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<*xf32>, index) -> (), sym_name = "dim"}> ({
  ^bb0(%arg37: tensor<*xf32>, %arg38: index):
    %16 = "tensor.dim"(%arg37, %arg38) : (tensor<*xf32>, index) -> index
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<*xf32>) -> (), sym_name = "rank"}> ({
  ^bb0(%arg36: tensor<*xf32>):
    %15 = "tensor.rank"(%arg36) : (tensor<*xf32>) -> index
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (index) -> (), sym_name = "empty"}> ({
  ^bb0(%arg35: index):
    %14 = "tensor.empty"(%arg35) {note} : (index) -> tensor<?x4xf32, "sparse">
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (f32, index) -> (), sym_name = "splat"}> ({
  ^bb0(%arg33: f32, %arg34: index):
    %13 = "tensor.splat"(%arg33, %arg34) : (f32, index) -> tensor<?x4xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (f32) -> (), sym_name = "from_elements"}> ({
  ^bb0(%arg32: f32):
    %12 = "tensor.from_elements"(%arg32, %arg32) : (f32, f32) -> tensor<2x1xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (index) -> (), sym_name = "generate"}> ({
  ^bb0(%arg29: index):
    %11 = "tensor.generate"(%arg29) ({
    ^bb0(%arg30: index, %arg31: index):
      "tensor.yield"(%arg31) : (index) -> ()
    }) : (index) -> tensor<?x2xindex>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x4xf32>, index) -> (), sym_name = "extract"}> ({
  ^bb0(%arg27: tensor<?x4xf32>, %arg28: index):
    %10 = "tensor.extract"(%arg27, %arg28, %arg28) : (tensor<?x4xf32>, index, index) -> f32
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (f32, tensor<?x4xf32>, index) -> (), sym_name = "insert"}> ({
  ^bb0(%arg24: f32, %arg25: tensor<?x4xf32>, %arg26: index):
    %9 = "tensor.insert"(%arg24, %arg25, %arg26, %arg26) : (f32, tensor<?x4xf32>, index, index) -> tensor<?x4xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x4xf32>, index) -> (), sym_name = "extract_slice"}> ({
  ^bb0(%arg22: tensor<?x4xf32>, %arg23: index):
    %8 = "tensor.extract_slice"(%arg22, %arg23) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = array<i64: -9223372036854775808, 1>, static_sizes = array<i64: 1, 2>, static_strides = array<i64: 1, 2>}> : (tensor<?x4xf32>, index) -> tensor<2xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x3xf32>, tensor<?x4xf32>, index) -> (), sym_name = "insert_slice"}> ({
  ^bb0(%arg19: tensor<?x3xf32>, %arg20: tensor<?x4xf32>, %arg21: index):
    %7 = "tensor.insert_slice"(%arg19, %arg20, %arg21, %arg21) <{operandSegmentSizes = array<i32: 1, 1, 0, 1, 1>, static_offsets = array<i64: 0, 1>, static_sizes = array<i64: -9223372036854775808, 3>, static_strides = array<i64: -9223372036854775808, 1>}> : (tensor<?x3xf32>, tensor<?x4xf32>, index, index) -> tensor<?x4xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x4xf32>, tensor<4xf32>) -> (), sym_name = "parallel_insert_slice"}> ({
  ^bb0(%arg15: tensor<2x4xf32>, %arg16: tensor<4xf32>):
    %6 = "scf.forall"(%arg15) <{operandSegmentSizes = array<i32: 0, 0, 0, 1>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: 2>}> ({
    ^bb0(%arg17: index, %arg18: tensor<2x4xf32>):
      "scf.forall.in_parallel"() ({
        "tensor.parallel_insert_slice"(%arg16, %arg18, %arg17) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>, static_offsets = array<i64: -9223372036854775808, 0>, static_sizes = array<i64: 1, 4>, static_strides = array<i64: 1, 1>}> : (tensor<4xf32>, tensor<2x4xf32>, index) -> ()
      }) : () -> ()
    }) : (tensor<2x4xf32>) -> tensor<2x4xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<9x4xf32>, tensor<5x1xindex>) -> (), sym_name = "gather"}> ({
  ^bb0(%arg13: tensor<9x4xf32>, %arg14: tensor<5x1xindex>):
    %5 = "tensor.gather"(%arg13, %arg14) <{gather_dims = array<i64: 0>, unique}> : (tensor<9x4xf32>, tensor<5x1xindex>) -> tensor<5x4xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<5x1x1xf32>, tensor<9x4xf32>, tensor<5x2xi32>) -> (), sym_name = "scatter"}> ({
  ^bb0(%arg10: tensor<5x1x1xf32>, %arg11: tensor<9x4xf32>, %arg12: tensor<5x2xi32>):
    %4 = "tensor.scatter"(%arg10, %arg11, %arg12) <{scatter_dims = array<i64: 0, 1>, unique}> : (tensor<5x1x1xf32>, tensor<9x4xf32>, tensor<5x2xi32>) -> tensor<9x4xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x4xf32>, index, f32) -> (), sym_name = "pad"}> ({
  ^bb0(%arg5: tensor<2x4xf32>, %arg6: index, %arg7: f32):
    %3 = "tensor.pad"(%arg5, %arg6) <{nofold, operandSegmentSizes = array<i32: 1, 1, 0>, static_high = array<i64: 2, 0>, static_low = array<i64: 1, -9223372036854775808>}> ({
    ^bb0(%arg8: index, %arg9: index):
      "tensor.yield"(%arg7) : (f32) -> ()
    }) : (tensor<2x4xf32>, index) -> tensor<5x?xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x6xf32>, tensor<2xi32>) -> (), sym_name = "reshape"}> ({
  ^bb0(%arg3: tensor<2x6xf32>, %arg4: tensor<2xi32>):
    %2 = "tensor.reshape"(%arg3, %arg4) : (tensor<2x6xf32>, tensor<2xi32>) -> tensor<3x4xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x3x?xf32>) -> (), sym_name = "collapse_shape"}> ({
  ^bb0(%arg2: tensor<2x3x?xf32>):
    %1 = "tensor.collapse_shape"(%arg2) <{reassociation = [[0, 1], [2]]}> : (tensor<2x3x?xf32>) -> tensor<6x?xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?x6xf32>, index) -> (), sym_name = "expand_shape"}> ({
  ^bb0(%arg0: tensor<?x6xf32>, %arg1: index):
    %0 = "tensor.expand_shape"(%arg0, %arg1) <{reassociation = [[0], [1, 2]], static_output_shape = array<i64: -9223372036854775808, 2, 3>}> : (tensor<?x6xf32>, index) -> tensor<?x2x3xf32>
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

