// RUN: --convert-to-llvm --emit=llvm
// Ops whose nearest instruction would not do for all values.

func.func @remainders(%x: i8, %y: i8, %bit: i1, %lanes: vector<2xi8>) {
  %three = arith.constant 3 : i8
  %minus_one = arith.constant -1 : i8
  %0 = arith.remsi %x, %y : i8
  %1 = arith.remsi %x, %three : i8
  %2 = arith.remsi %x, %minus_one : i8
  %3 = arith.remsi %bit, %bit : i1
  %4 = arith.remsi %lanes, %lanes : vector<2xi8>
  return
}

func.func @extremes(%x: f32, %y: f32, %a: f128, %b: f128) {
  %0 = arith.maxnumf %x, %y : f32
  %1 = arith.minnumf %a, %b : f128
  %2 = arith.maximumf %a, %b : f128
  return
}

func.func @non_negative(%x: i8, %wide: i64) {
  %0 = arith.extui %x nneg : i8 to i64
  %1 = arith.uitofp %x nneg : i8 to f32
  %2 = arith.index_castui %x nneg : i8 to index
  %plain = arith.extui %x : i8 to i64
  %3 = arith.index_castui %plain nneg : i64 to index
  return
}

func.func @rounded_once(%short: i24, %long: i32) {
  %0 = arith.sitofp %short : i24 to bf16
  %1 = arith.sitofp %long : i32 to bf16
  %2 = arith.uitofp %long : i32 to bf16
  return
}
