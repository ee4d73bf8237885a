// RUN: --convert-math-to-libm
func.func @f(%x: f64, %wide: f80, %n: i32) -> (f64, f80, i32) {
  %0 = math.atan2 %x, %x : f64
  %1 = math.sqrt %wide : f80
  %2 = math.ctpop %n : i32
  return %0, %1, %2 : f64, f80, i32
}
