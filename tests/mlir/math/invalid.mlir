// RUN: --split-input-file --verify-diagnostics
func.func @f(%x: f32, %n: i32, %v: vector<4xf32>, %k: vector<4xi32>) {
  math.sqrt %v : vector<4xf32>
  // expected-error @below {{a float}}
  math.sqrt %n : i32
  math.ctpop %k : vector<4xi32>
  // expected-error @below {{a signless integer}}
  math.ctpop %x : f32
  // expected-error @below {{type}}
  "math.exp"(%x) : (f32) -> f64
  math.fpowi %v, %k : vector<4xf32>, vector<4xi32>
  // expected-error @below {{must have one shape}}
  math.fpowi %v, %n : vector<4xf32>, i32
  "math.isnan"(%v) : (vector<4xf32>) -> vector<4xi1>
  // expected-error @below {{needs `result` to have}}
  "math.isnan"(%v) : (vector<4xf32>) -> i1
  return
}
