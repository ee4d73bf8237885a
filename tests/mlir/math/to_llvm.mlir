// RUN: --lower-to-llvm
// This function must make way for that of the library.
func.func private @erff(%x: f32) -> f32 {
  %y = math.rsqrt %x fastmath<afn> : f32
  return %y : f32
}

func.func @f(%x: f32, %v: vector<2xf16>, %n: i32) -> (i1, vector<2xf16>, i32) {
  %0 = call @erff(%x) : (f32) -> f32
  %1 = math.fpowi %0, %n : f32, i32
  %2 = math.powf %1, %x : f32
  %3 = math.isinf %2 : f32
  %4 = math.erf %v : vector<2xf16>
  %5 = math.ctlz %n : i32
  return %3, %4, %5 : i1, vector<2xf16>, i32
}
