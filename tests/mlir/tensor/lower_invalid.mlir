// RUN: --lower-to-llvm --split-input-file --verify-diagnostics
func.func @first_in_each_function(%i: index) -> f32 {
  // expected-error @below {{works on tensors, so it needs bufferization before it can be lowered}}
  %t = tensor.empty() : tensor<4xf32>
  %x = tensor.extract %t[%i] : tensor<4xf32>
  return %x : f32
}

func.func @other(%t: tensor<4xf32>, %i: index) -> f32 {
  // expected-error @below {{needs bufferization}}
  %x = tensor.extract %t[%i] : tensor<4xf32>
  return %x : f32
}

// -----

func.func @linalg(%t: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{needs bufferization}}
  %r = linalg.exp ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
