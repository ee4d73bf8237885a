// RUN: --canonicalize
// Each identity by which an op folds. What is called `kept` is a near miss, and stays.

func.func @neutral_operands(%x: i8) -> (i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8) {
  %c0_i8 = arith.constant 0 : i8
  %c1_i8 = arith.constant 1 : i8
  %cm1_i8 = arith.constant -1 : i8
  %cm128_i8 = arith.constant -128 : i8
  %c127_i8 = arith.constant 127 : i8
  %addi = arith.addi %x, %c0_i8 : i8
  %subi = arith.subi %x, %c0_i8 : i8
  %shli = arith.shli %x, %c0_i8 : i8
  %shrui = arith.shrui %x, %c0_i8 : i8
  %shrsi = arith.shrsi %x, %c0_i8 : i8
  %ori = arith.ori %x, %c0_i8 : i8
  %xori = arith.xori %x, %c0_i8 : i8
  %maxui = arith.maxui %x, %c0_i8 : i8
  %muli = arith.muli %x, %c1_i8 : i8
  %divui = arith.divui %x, %c1_i8 : i8
  %divsi = arith.divsi %x, %c1_i8 : i8
  %ceildivui = arith.ceildivui %x, %c1_i8 : i8
  %ceildivsi = arith.ceildivsi %x, %c1_i8 : i8
  %floordivsi = arith.floordivsi %x, %c1_i8 : i8
  %andi = arith.andi %cm1_i8, %x : i8
  %minui = arith.minui %cm1_i8, %x : i8
  %maxsi = arith.maxsi %x, %cm128_i8 : i8
  %minsi = arith.minsi %x, %c127_i8 : i8
  %kept = arith.subi %c0_i8, %x : i8
  return %addi, %subi, %shli, %shrui, %shrsi, %ori, %xori, %maxui, %muli, %divui, %divsi, %ceildivui, %ceildivsi, %floordivsi, %andi, %minui, %maxsi, %minsi, %kept : i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8
}

func.func @gives_zero(%x: i8) -> (i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8) {
  %c0_i8 = arith.constant 0 : i8
  %c1_i8 = arith.constant 1 : i8
  %cm1_i8 = arith.constant -1 : i8
  %muli = arith.muli %c0_i8, %x : i8
  %andi = arith.andi %c0_i8, %x : i8
  %minui = arith.minui %c0_i8, %x : i8
  %shli = arith.shli %c0_i8, %x : i8
  %shrui = arith.shrui %c0_i8, %x : i8
  %shrsi = arith.shrsi %c0_i8, %x : i8
  %subi = arith.subi %x, %x : i8
  %xori = arith.xori %x, %x : i8
  %remui = arith.remui %x, %c1_i8 : i8
  %remsi = arith.remsi %x, %cm1_i8 : i8
  %kept = arith.remui %x, %cm1_i8 : i8
  return %muli, %andi, %minui, %shli, %shrui, %shrsi, %subi, %xori, %remui, %remsi, %kept : i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8
}

func.func @gives_an_end(%x: i8) -> (i8, i8, i8, i8, i8, i8) {
  %cm1_i8 = arith.constant -1 : i8
  %c127_i8 = arith.constant 127 : i8
  %cm128_i8 = arith.constant -128 : i8
  %ori = arith.ori %x, %cm1_i8 : i8
  %maxui = arith.maxui %x, %cm1_i8 : i8
  %maxsi = arith.maxsi %x, %c127_i8 : i8
  %minsi = arith.minsi %x, %cm128_i8 : i8
  %not = arith.xori %x, %cm1_i8 : i8
  %none = arith.andi %x, %not : i8
  %all = arith.ori %not, %x : i8
  return %ori, %maxui, %maxsi, %minsi, %none, %all : i8, i8, i8, i8, i8, i8
}

func.func @idempotent(%x: i8, %y: i8) -> (i8, i8, i8, i8, i8, i8, i8) {
  %andi = arith.andi %x, %x : i8
  %ori = arith.ori %x, %x : i8
  %maxsi = arith.maxsi %x, %x : i8
  %maxui = arith.maxui %x, %x : i8
  %minsi = arith.minsi %x, %x : i8
  %minui = arith.minui %x, %x : i8
  %both = arith.andi %x, %y : i8
  %again = arith.andi %y, %both : i8
  return %andi, %ori, %maxsi, %maxui, %minsi, %minui, %again : i8, i8, i8, i8, i8, i8, i8
}

func.func @undone(%x: i8, %y: i8) -> (i8, i8, i8, i8, i8, i8) {
  %difference = arith.subi %x, %y : i8
  %0 = arith.addi %y, %difference : i8
  %1 = arith.subi %x, %difference : i8
  %sum = arith.addi %x, %y : i8
  %2 = arith.subi %sum, %x : i8
  %mixed = arith.xori %x, %y : i8
  %3 = arith.xori %y, %mixed : i8
  %product = arith.muli %x, %y overflow<nuw> : i8
  %4 = arith.divui %product, %x : i8
  %kept = arith.divsi %product, %x : i8
  return %0, %1, %2, %3, %4, %kept : i8, i8, i8, i8, i8, i8
}

func.func @two_results(%x: i8) -> (i8, i1, i8, i8, i8, i8, i8, i8) {
  %c0_i8 = arith.constant 0 : i8
  %c1_i8 = arith.constant 1 : i8
  %0, %1 = arith.addui_extended %c0_i8, %x : i8, i1
  %2, %3 = arith.mulsi_extended %x, %c0_i8 : i8
  %4, %5 = arith.mului_extended %x, %c0_i8 : i8
  %6, %7 = arith.mului_extended %x, %c1_i8 : i8
  return %0, %1, %2, %3, %4, %5, %6, %7 : i8, i1, i8, i8, i8, i8, i8, i8
}

func.func @floats(%x: f32) -> (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32) {
  %cm0_0_f32 = arith.constant -0.0 : f32
  %c0_0_f32 = arith.constant 0.0 : f32
  %c1_0_f32 = arith.constant 1.0 : f32
  %c0x7FC00000_f32 = arith.constant 0x7FC00000 : f32
  %c0xFF800000_f32 = arith.constant 0xFF800000 : f32
  %c0x7F800000_f32 = arith.constant 0x7F800000 : f32
  %negated = arith.negf %x : f32
  %negf = arith.negf %negated : f32
  %addf = arith.addf %x, %cm0_0_f32 : f32
  %subf = arith.subf %x, %c0_0_f32 : f32
  %loose = arith.addf %x, %c0_0_f32 fastmath<nsz> : f32
  %mulf = arith.mulf %x, %c1_0_f32 : f32
  %divf = arith.divf %x, %c1_0_f32 : f32
  %maximumf = arith.maximumf %x, %x : f32
  %minimumf = arith.minimumf %x, %x : f32
  %maxnumf = arith.maxnumf %x, %x : f32
  %minnumf = arith.minnumf %x, %x : f32
  %maxnumf2 = arith.maxnumf %x, %c0x7FC00000_f32 : f32
  %minnumf2 = arith.minnumf %x, %c0x7FC00000_f32 : f32
  %above = arith.maximumf %x, %c0xFF800000_f32 : f32
  %below = arith.minimumf %x, %c0x7F800000_f32 : f32
  %zero = arith.mulf %x, %c0_0_f32 fastmath<nnan,nsz> : f32
  %kept0 = arith.addf %x, %c0_0_f32 : f32
  %kept1 = arith.mulf %x, %c0_0_f32 fastmath<nnan> : f32
  %kept2 = arith.maxnumf %x, %c0xFF800000_f32 : f32
  return %negf, %addf, %subf, %loose, %mulf, %divf, %maximumf, %minimumf, %maxnumf, %minnumf, %maxnumf2, %minnumf2, %above, %below, %zero, %kept0, %kept1, %kept2 : f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32
}

func.func @comparisons(%x: i8, %b: i1, %f: f32) -> (i1, i1, i1, i1, i1, i1, i1, i1, i1, i1) {
  %c0_i8 = arith.constant 0 : i8
  %c127_i8 = arith.constant 127 : i8
  %true = arith.constant true
  %false = arith.constant false
  %c0x7FC00000_f32 = arith.constant 0x7FC00000 : f32
  %0 = arith.cmpi sle, %x, %x : i8
  %1 = arith.cmpi ult, %x, %c0_i8 : i8
  %2 = arith.cmpi sle, %x, %c127_i8 : i8
  %wide = arith.extsi %b : i1 to i8
  %3 = arith.cmpi ne, %wide, %c0_i8 : i8
  %4 = arith.cmpi eq, %b, %true : i1
  %5 = arith.cmpi ne, %b, %false : i1
  %6 = arith.cmpf ult, %f, %c0x7FC00000_f32 : f32
  %7 = arith.cmpf false, %f, %f : f32
  %kept0 = arith.cmpi ule, %x, %c0_i8 : i8
  %kept1 = arith.cmpf oeq, %f, %f : f32
  return %0, %1, %2, %3, %4, %5, %6, %7, %kept0, %kept1 : i1, i1, i1, i1, i1, i1, i1, i1, i1, i1
}

func.func @selects(%x: i8, %y: i8, %b: i1) -> (i8, i8, i8, i1, i8, i8) {
  %true = arith.constant true
  %false = arith.constant false
  %0 = arith.select %b, %x, %x : i8
  %1 = arith.select %true, %x, %y : i8
  %2 = arith.select %false, %x, %y : i8
  %3 = arith.select %b, %true, %false : i1
  %same = arith.cmpi eq, %y, %x : i8
  %4 = arith.select %same, %x, %y : i8
  %differ = arith.cmpi ne, %x, %y : i8
  %5 = arith.select %differ, %x, %y : i8
  return %0, %1, %2, %3, %4, %5 : i8, i8, i8, i1, i8, i8
}

func.func @round_trips(%x: i8, %i: index, %f: f32, %tiny: f8E8M0FNU) -> (i8, i8, i8, f32, f32, f32, index, f8E8M0FNU) {
  %wide = arith.extui %x : i8 to i32
  %0 = arith.trunci %wide : i32 to i8
  %index = arith.index_cast %x : i8 to index
  %1 = arith.index_castui %index : index to i8
  %2 = arith.bitcast %x : i8 to i8
  %double = arith.extf %f : f32 to f64
  %3 = arith.truncf %double : f64 to f32
  %half = arith.truncf %f fastmath<contract> : f32 to f16
  %4 = arith.extf %half fastmath<contract> : f16 to f32
  %kept0 = arith.extf %half : f16 to f32
  %byte = arith.index_cast %i : index to i8
  %kept1 = arith.index_cast %byte : i8 to index
  %short_range = arith.extf %tiny : f8E8M0FNU to f16
  %kept2 = arith.truncf %short_range : f16 to f8E8M0FNU
  return %0, %1, %2, %3, %4, %kept0, %kept1, %kept2 : i8, i8, i8, f32, f32, f32, index, f8E8M0FNU
}

func.func @left_to_run_time() -> (i8, i8, i8, f4E2M1FN, vector<2xi8>) {
  %c1_i8 = arith.constant 1 : i8
  %c0_i8 = arith.constant 0 : i8
  %c8_i8 = arith.constant 8 : i8
  %c200_0_f32 = arith.constant 200.0 : f32
  %c4_v2xi8 = arith.constant dense<4> : vector<2xi8>
  %c2_0_v2xi8 = arith.constant dense<[2, 0]> : vector<2xi8>
  %kept0 = arith.divsi %c1_i8, %c0_i8 : i8
  %kept1 = arith.shli %c1_i8, %c8_i8 : i8
  %kept2 = arith.fptosi %c200_0_f32 : f32 to i8
  %kept3 = arith.truncf %c200_0_f32 : f32 to f4E2M1FN
  %kept4 = arith.divui %c4_v2xi8, %c2_0_v2xi8 : vector<2xi8>
  return %kept0, %kept1, %kept2, %kept3, %kept4 : i8, i8, i8, f4E2M1FN, vector<2xi8>
}

func.func @elements(%t: tensor<?xi8>, %v: vector<[2]xi8>) -> (vector<2xi8>, vector<2xi8>, vector<2xi1>, vector<2xf16>, vector<2xi8>, tensor<1000000000000xf32>, vector<[2]xi8>, tensor<?xi8>) {
  %c1_2_v2xi8 = arith.constant dense<[1, 2]> : vector<2xi8>
  %c4_v2xi8 = arith.constant dense<4> : vector<2xi8>
  %cm2_v2xi8 = arith.constant dense<-2> : vector<2xi8>
  %ctrue_false_v2xi1 = arith.constant dense<[true, false]> : vector<2xi1>
  %c2_0_t1000000000000xf32 = arith.constant dense<2.0> : tensor<1000000000000xf32>
  %0 = arith.addi %c1_2_v2xi8, %c4_v2xi8 : vector<2xi8>
  %1, %2 = arith.addui_extended %c1_2_v2xi8, %cm2_v2xi8 : vector<2xi8>, vector<2xi1>
  %3 = arith.sitofp %c1_2_v2xi8 : vector<2xi8> to vector<2xf16>
  %4 = arith.select %ctrue_false_v2xi1, %c4_v2xi8, %cm2_v2xi8 : vector<2xi1>, vector<2xi8>
  %5 = arith.negf %c2_0_t1000000000000xf32 : tensor<1000000000000xf32>
  %6 = arith.subi %v, %v : vector<[2]xi8>
  %kept = arith.subi %t, %t : tensor<?xi8>
  return %0, %1, %2, %3, %4, %5, %6, %kept : vector<2xi8>, vector<2xi8>, vector<2xi1>, vector<2xf16>, vector<2xi8>, tensor<1000000000000xf32>, vector<[2]xi8>, tensor<?xi8>
}
