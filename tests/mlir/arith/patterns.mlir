// RUN: --canonicalize
// Each canonicalization pattern. What is called `kept` is a near miss, and stays.

func.func @offsets(%x: i8) -> (i8, i8, i8, i8, i8, i8, i8, i8, i8) {
  %c10_i8 = arith.constant 10 : i8
  %c3_i8 = arith.constant 3 : i8
  %plus = arith.addi %x, %c10_i8 : i8
  %minus = arith.subi %x, %c10_i8 : i8
  %from = arith.subi %c10_i8, %x : i8
  %0 = arith.addi %plus, %c3_i8 : i8
  %1 = arith.addi %minus, %c3_i8 : i8
  %2 = arith.addi %from, %c3_i8 : i8
  %3 = arith.subi %plus, %c3_i8 : i8
  %4 = arith.subi %minus, %c3_i8 : i8
  %5 = arith.subi %from, %c3_i8 : i8
  %6 = arith.subi %c3_i8, %plus : i8
  %7 = arith.subi %c3_i8, %minus : i8
  %8 = arith.subi %c3_i8, %from : i8
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : i8, i8, i8, i8, i8, i8, i8, i8, i8
}

func.func @flags_stay_unless_the_constants_wrap(%x: i8) -> (i8, i8, i8) {
  %c100_i8 = arith.constant 100 : i8
  %c1_i8 = arith.constant 1 : i8
  %cm2_i8 = arith.constant -2 : i8
  %c3_i8 = arith.constant 3 : i8
  %sum = arith.addi %x, %c100_i8 overflow<nsw, nuw> : i8
  %0 = arith.addi %sum, %c1_i8 overflow<nsw> : i8
  %1 = arith.addi %sum, %c100_i8 overflow<nsw, nuw> : i8
  %product = arith.muli %x, %cm2_i8 overflow<nsw, nuw> : i8
  %2 = arith.muli %product, %c3_i8 overflow<nsw, nuw> : i8
  return %0, %1, %2 : i8, i8, i8
}

func.func @negations(%x: i8, %y: i8) -> (i8, i8, i8) {
  %cm1_i8 = arith.constant -1 : i8
  %negated = arith.muli %y, %cm1_i8 : i8
  %0 = arith.addi %x, %negated : i8
  %1 = arith.addi %negated, %x : i8
  %difference = arith.subi %x, %y : i8
  %2 = arith.subi %difference, %x : i8
  return %0, %1, %2 : i8, i8, i8
}

func.func @masks(%x: i8) -> (i8, i8, i8, i8, i8) {
  %c12_i8 = arith.constant 12 : i8
  %c10_i8 = arith.constant 10 : i8
  %c7_i8 = arith.constant 7 : i8
  %and = arith.andi %x, %c12_i8 : i8
  %0 = arith.andi %and, %c10_i8 : i8
  %or = arith.ori %x, %c12_i8 : i8
  %1 = arith.ori %or, %c10_i8 : i8
  %xor = arith.xori %x, %c12_i8 : i8
  %2 = arith.xori %xor, %c10_i8 : i8
  %shared = arith.andi %x, %c7_i8 : i8
  %kept = arith.andi %shared, %c10_i8 : i8
  return %0, %1, %2, %shared, %kept : i8, i8, i8, i8, i8
}

func.func @bitwise_of_extensions(%x: i8, %y: i8) -> (i16, i16, i16) {
  %sx = arith.extsi %x : i8 to i16
  %sy = arith.extsi %y : i8 to i16
  %0 = arith.andi %sx, %sy : i16
  %ux = arith.extui %x : i8 to i16
  %uy = arith.extui %y : i8 to i16
  %1 = arith.xori %ux, %uy : i16
  %kept = arith.ori %sx, %ux : i16
  return %0, %1, %kept : i16, i16, i16
}

func.func @two_results(%x: i8, %y: i8, %b: i1) -> (i8, i8, i8, i1, i1) {
  %c1_i8 = arith.constant 1 : i8
  %true = arith.constant true
  %0, %unused = arith.addui_extended %x, %y : i8, i1
  %1, %2 = arith.mulsi_extended %x, %c1_i8 : i8
  %kept0, %kept1 = arith.mulsi_extended %b, %true : i1
  return %0, %1, %2, %kept0, %kept1 : i8, i8, i8, i1, i1
}

func.func @low_half(%x: i8, %y: i8) -> (i8) {
  %0, %unused = arith.mului_extended %x, %y : i8
  return %0 : i8
}

func.func @float_signs(%x: f32, %y: f32) -> (f32, f32) {
  %nx = arith.negf %x : f32
  %ny = arith.negf %y : f32
  %0 = arith.mulf %nx, %ny fastmath<arcp> : f32
  %1 = arith.divf %nx, %ny : f32
  return %0, %1 : f32, f32
}

func.func @integers_as_floats(%x: i16) -> (i1, i1, i1, i1, i1, i1) {
  %c2_5_f16 = arith.constant 2.5 : f16
  %cm2_5_f16 = arith.constant -2.5 : f16
  %c4096_0_f32 = arith.constant 4096.0 : f32
  %cm1_0_f32 = arith.constant -1.0 : f32
  %c4096_0_f16 = arith.constant 4096.0 : f16
  %signed = arith.sitofp %x : i16 to f16
  %unsigned = arith.uitofp %x : i16 to f32
  %0 = arith.cmpf olt, %signed, %c2_5_f16 : f16
  %1 = arith.cmpf uge, %signed, %cm2_5_f16 : f16
  %2 = arith.cmpf oeq, %signed, %c2_5_f16 : f16
  %3 = arith.cmpf one, %unsigned, %c4096_0_f32 : f32
  %4 = arith.cmpf ogt, %unsigned, %cm1_0_f32 : f32
  // Several integers round to this.
  %kept = arith.cmpf oeq, %signed, %c4096_0_f16 : f16
  return %0, %1, %2, %3, %4, %kept : i1, i1, i1, i1, i1, i1
}

func.func @comparisons(%x: i8, %y: i8) -> (i1, i1, i1, i1, i1) {
  %true = arith.constant true
  %c3_i8 = arith.constant 3 : i8
  %less = arith.cmpi slt, %x, %y : i8
  %0 = arith.xori %less, %true : i1
  %1 = arith.cmpi ult, %c3_i8, %x : i8
  %ux = arith.extui %x : i8 to i16
  %uy = arith.extui %y : i8 to i16
  %2 = arith.cmpi eq, %ux, %uy : i16
  %3 = arith.cmpi ult, %ux, %uy : i16
  %kept = arith.cmpi slt, %ux, %uy : i16
  return %0, %1, %2, %3, %kept : i1, i1, i1, i1, i1
}

func.func @selects(%c: i1, %x: i8, %y: i8, %z: i8) -> (i8, i8, i8, i8, i8, i1, index) {
  %true = arith.constant true
  %c1_i8 = arith.constant 1 : i8
  %c0_i8 = arith.constant 0 : i8
  %false = arith.constant false
  %c1_index = arith.constant 1 : index
  %c0_index = arith.constant 0 : index
  %not = arith.xori %c, %true : i1
  %0 = arith.select %not, %x, %y : i8
  %inner = arith.select %c, %x, %y : i8
  %1 = arith.select %c, %inner, %z : i8
  %2 = arith.select %c, %z, %inner : i8
  %3 = arith.select %c, %c1_i8, %c0_i8 : i8
  %4 = arith.select %c, %c0_i8, %c1_i8 : i8
  %5 = arith.select %c, %false, %true : i1
  %kept = arith.select %c, %c1_index, %c0_index : index
  return %0, %1, %2, %3, %4, %5, %kept : i8, i8, i8, i8, i8, i1, index
}

func.func @integer_casts(%x: i8) -> (i32, i32, i32, i12, i4, i2, i3, index, index, i32, index) {
  %c5_i8 = arith.constant 5 : i8
  %signed = arith.extsi %x : i8 to i16
  %unsigned = arith.extui %x : i8 to i16
  %0 = arith.extsi %signed : i16 to i32
  %1 = arith.extsi %unsigned : i16 to i32
  %2 = arith.extui %unsigned : i16 to i32
  %3 = arith.trunci %signed : i16 to i12
  %4 = arith.trunci %unsigned : i16 to i4
  %nibble = arith.trunci %x overflow<nsw, nuw> : i8 to i4
  %5 = arith.trunci %nibble overflow<nuw> : i4 to i2
  %top = arith.shrsi %x, %c5_i8 : i8
  %6 = arith.trunci %top : i8 to i3
  %7 = arith.index_cast %signed : i16 to index
  %8 = arith.index_castui %unsigned : i16 to index
  %kept0 = arith.extui %signed : i16 to i32
  %kept1 = arith.index_castui %signed : i16 to index
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %kept0, %kept1 : i32, i32, i32, i12, i4, i2, i3, index, index, i32, index
}

func.func @float_casts(%f: f32, %x: i16, %y: i64) -> (bf16, f16, f16, f32) {
  %half = arith.bitcast %x : i16 to f16
  %0 = arith.bitcast %half : f16 to bf16
  %double = arith.extf %f : f32 to f64
  %1 = arith.truncf %double upward : f64 to f16
  %exact = arith.uitofp %x : i16 to f32
  %2 = arith.truncf %exact : f32 to f16
  %rounded = arith.sitofp %y : i64 to f64
  %kept = arith.truncf %rounded : f64 to f32
  return %0, %1, %2, %kept : bf16, f16, f16, f32
}
