// RUN: --run=main
func.func @main() -> (vector<6xf32>, vector<6xf32>, vector<6xf32>, f128, vector<6xi8>, vector<3xi8>, vector<3xi8>, f64, f16, vector<4xi1>, f64) {
  // Ties and signed zeros: [-0, 1, 2, 3, -3, 0], then [-0, 0, 2, 2, -2, 0], then [-0, 1, 2, 3, -2, 1].
  %ties = arith.constant dense<[-0.25, 0.5, 1.5, 2.5, -2.5, 0.49999997]> : vector<6xf32>
  %round = math.round %ties : vector<6xf32>
  %even = math.roundeven %ties : vector<6xf32>
  %ceil = math.ceil %ties : vector<6xf32>
  %wide = arith.constant -2.5 : f128
  %floor = math.floor %wide : f128
  // [81, 1, 0, -1, 1, 0]. The last has wrapped.
  %bases = arith.constant dense<[-3, 0, 2, -1, -1, 2]> : vector<6xi8>
  %exponents = arith.constant dense<[4, 0, -1, -3, -128, 8]> : vector<6xi8>
  %powers = math.ipowi %bases, %exponents : vector<6xi8>
  // [8, 4, 0] and [8, 2, 7].
  %bits = arith.constant dense<[0, 12, -128]> : vector<3xi8>
  %leading = math.ctlz %bits : vector<3xi8>
  %trailing = math.cttz %bits : vector<3xi8>
  // 0.125 and 3.
  %two = arith.constant 2.0 : f64
  %minus_three = arith.constant -3 : i32
  %eighth = math.fpowi %two, %minus_three : f64, i32
  %nine = arith.constant 9.0 : f16
  %three = math.sqrt %nine : f16
  // Only the first is normal.
  %classes = arith.constant dense<[1.0, 0.0, 1.0e-40, 0x7F800000]> : vector<4xf32>
  %is_normal = math.isnormal %classes : vector<4xf32>
  // 2.
  %ten = arith.constant 10.0 : f64
  %clamped = math.clampf %ten to [%eighth, %two] : f64
  return %round, %even, %ceil, %floor, %powers, %leading, %trailing, %eighth, %three, %is_normal, %clamped
    : vector<6xf32>, vector<6xf32>, vector<6xf32>, f128, vector<6xi8>, vector<3xi8>, vector<3xi8>, f64, f16, vector<4xi1>, f64
}
