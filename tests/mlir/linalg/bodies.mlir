// RUN: --linalg-generalize-named-ops --mlir-print-local-scope
func.func @booleans(%a: memref<2xi1>, %b: memref<i1>) {
  linalg.dot {note} ins(%a, %a : memref<2xi1>, memref<2xi1>) outs(%b : memref<i1>)
  return
}

func.func @casts(%i8: memref<i8>, %i32: memref<i32>, %f32: memref<f32>, %f64: memref<f64>, %index: memref<index>) {
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%i8 : memref<i8>) outs(%i32 : memref<i32>)
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%f32 : memref<f32>) outs(%i8 : memref<i8>)
  linalg.copy ins(%i32 : memref<i32>) outs(%i8 : memref<i8>)
  linalg.copy ins(%i32 : memref<i32>) outs(%f64 : memref<f64>)
  linalg.copy ins(%f64 : memref<f64>) outs(%f32 : memref<f32>)
  linalg.copy ins(%index : memref<index>) outs(%i8 : memref<i8>)
  return
}

func.func @complex(%a: tensor<2xf32>, %b: tensor<2xcomplex<f32>>, %c: tensor<1xcomplex<f64>>) -> tensor<1xcomplex<f64>> {
  %r = linalg.conv_1d ins(%a, %b : tensor<2xf32>, tensor<2xcomplex<f32>>) outs(%c : tensor<1xcomplex<f64>>) -> tensor<1xcomplex<f64>>
  return %r : tensor<1xcomplex<f64>>
}

func.func @window(%image: memref<1x?x1xf32>, %window: memref<2xf32>, %out: memref<1x?x1xf32>) {
  linalg.pooling_nwc_min {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
    ins(%image, %window : memref<1x?x1xf32>, memref<2xf32>) outs(%out : memref<1x?x1xf32>)
  return
}
