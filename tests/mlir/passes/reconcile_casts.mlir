// RUN: --reconcile-unrealized-casts

func.func @chain(%x: i32) -> (i32, f32) {
  %a = builtin.unrealized_conversion_cast %x : i32 to f32
  %b = builtin.unrealized_conversion_cast %a : f32 to i64
  %c = builtin.unrealized_conversion_cast %b : i64 to i32
  return %c, %a : i32, f32
}
