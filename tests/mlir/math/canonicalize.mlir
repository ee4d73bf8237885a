// RUN: --canonicalize
func.func @folded() -> (tensor<2xf32>, f64, f64, f64, i32) {
  %squares = arith.constant dense<[4.0, 0.25]> : tensor<2xf32>
  %zero = arith.constant 0.0 : f64
  %three = arith.constant 3.0 : f64
  %least = arith.constant -2147483648 : i32
  %0 = math.rsqrt %squares : tensor<2xf32>
  %sin, %cos = math.sincos %zero : f64
  %1 = math.fma %three, %three, %cos : f64
  %2 = math.erfc %zero : f64
  %3 = math.absi %least : i32
  return %0, %sin, %1, %2, %3 : tensor<2xf32>, f64, f64, f64, i32
}

// The host has no exponential of this width, and the power is poison.
func.func @kept() -> (f128, i8) {
  %one = arith.constant 1.0 : f128
  %zero = arith.constant 0 : i8
  %minus_one = arith.constant -1 : i8
  %0 = math.exp %one : f128
  %1 = math.ipowi %zero, %minus_one : i8
  return %0, %1 : f128, i8
}
