// RUN: --canonicalize
// A rule keeps `nneg` only where it is still said of the same number.

func.func @inner_promise(%x: i8, %y: i8) -> (i32, i32, i16, index, f16, i64) {
  %wide = arith.extui %x nneg : i8 to i16
  %0 = arith.extui %wide : i16 to i32
  %1 = arith.extsi %wide : i16 to i32
  %wider = arith.extui %x nneg : i8 to i64
  %2 = arith.trunci %wider : i64 to i16
  %3 = arith.index_castui %wide : i16 to index
  %float = arith.uitofp %x nneg : i8 to f32
  %4 = arith.truncf %float : f32 to f16
  %other = arith.extui %y nneg : i8 to i64
  %5 = arith.ori %wider, %other : i64
  return %0, %1, %2, %3, %4, %5 : i32, i32, i16, index, f16, i64
}

func.func @outer_promise(%x: i8, %y: i8) -> (i32, index, i16) {
  %wide = arith.extui %x : i8 to i16
  %0 = arith.extui %wide nneg : i16 to i32
  %1 = arith.index_castui %wide nneg : i16 to index
  %other = arith.extui %y nneg : i8 to i16
  %2 = arith.ori %wide, %other : i16
  return %0, %1, %2 : i32, index, i16
}
