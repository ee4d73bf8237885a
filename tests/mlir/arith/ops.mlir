// RUN: --allow-unregistered-dialect
// Each op of the arith dialect, with each optional part.
module {
  func.func @constants() {
    %c-5_i32 = arith.constant -5 : i32
    %c-5_i32_0 = arith.constant -5 : i32
    %c7 = arith.constant 7 : index
    %true = arith.constant true
    %false = arith.constant false
    %c0_i0 = arith.constant 0 : i0
    %c36893488147419103232_i128 = arith.constant 36893488147419103232 : i128
    %cst = arith.constant 1.500000e+00 : f32
    %cst_1 = arith.constant {t.note} dense<1> : vector<[4]xi32>
    %cst_2 = arith.constant dense<[1, 2]> : tensor<2xui8>
    %cst_3 = arith.constant sparse<1, 5> : tensor<4xi8>
    return
  }
  func.func @integers(%arg0: i32, %arg1: vector<[4]xi8>, %arg2: tensor<?xindex>) {
    %0 = arith.addi %arg0, %arg0 : i32
    %1 = arith.subi %arg0, %arg0 : i32
    %2 = arith.muli %arg0, %arg0 : i32
    %3 = arith.shli %arg0, %arg0 : i32
    %4 = arith.divui %arg0, %arg0 : i32
    %5 = arith.divsi %arg0, %arg0 : i32
    %6 = arith.shrui %arg0, %arg0 : i32
    %7 = arith.shrsi %arg0, %arg0 : i32
    %8 = arith.ceildivui %arg0, %arg0 : i32
    %9 = arith.ceildivsi %arg0, %arg0 : i32
    %10 = arith.floordivsi %arg0, %arg0 : i32
    %11 = arith.remui %arg0, %arg0 : i32
    %12 = arith.remsi %arg0, %arg0 : i32
    %13 = arith.andi %arg0, %arg0 : i32
    %14 = arith.ori %arg0, %arg0 : i32
    %15 = arith.xori %arg0, %arg0 : i32
    %16 = arith.maxsi %arg0, %arg0 : i32
    %17 = arith.maxui %arg0, %arg0 : i32
    %18 = arith.minsi %arg0, %arg0 : i32
    %19 = arith.minui %arg0, %arg0 : i32
    %20 = arith.addi %arg1, %arg1 overflow<nsw> : vector<[4]xi8>
    %21 = arith.subi %arg2, %arg2 overflow<nuw> {t.note} : tensor<?xindex>
    %22 = arith.shli %arg0, %arg0 overflow<nsw, nuw> : i32
    %23 = arith.divsi %arg0, %arg0 exact : i32
    %24 = arith.shrui %arg0, %arg0 exact : i32
    %sum, %overflow = arith.addui_extended %arg1, %arg1 : vector<[4]xi8>, vector<[4]xi1>
    %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
    %low_0, %high_1 = arith.mului_extended %arg0, %arg0 : i32
    return
  }
  func.func @floats(%arg0: f32, %arg1: tensor<*xbf16>) {
    %0 = arith.addf %arg0, %arg0 : f32
    %1 = arith.subf %arg0, %arg0 : f32
    %2 = arith.mulf %arg0, %arg0 : f32
    %3 = arith.divf %arg0, %arg0 : f32
    %4 = arith.remf %arg0, %arg0 : f32
    %5 = arith.maximumf %arg0, %arg0 : f32
    %6 = arith.minimumf %arg0, %arg0 : f32
    %7 = arith.maxnumf %arg0, %arg0 : f32
    %8 = arith.minnumf %arg0, %arg0 : f32
    %9 = arith.negf %arg0 : f32
    %10 = arith.negf %arg0 fastmath<fast> : f32
    %11 = arith.addf %arg1, %arg1 fastmath<reassoc,nnan,ninf,nsz,arcp,contract> : tensor<*xbf16>
    return
  }
  func.func @casts(%arg0: i32, %arg1: f32, %arg2: vector<[4]xi8>, %arg3: tensor<?xf32, "e">, %arg4: memref<?xindex>) {
    %0 = arith.extui %arg0 : i32 to i33
    %1 = arith.extsi %arg2 : vector<[4]xi8> to vector<[4]xi16>
    %2 = arith.trunci %arg0 : i32 to i31
    %3 = arith.trunci %arg0 overflow<nsw> : i32 to i0
    %4 = arith.extf %arg1 : f32 to f64
    %5 = arith.extf %arg1 fastmath<none> : f32 to f80
    %6 = arith.truncf %arg1 : f32 to f16
    %7 = arith.truncf %arg1 toward_zero fastmath<contract> : f32 to bf16
    %8 = arith.scaling_extf %arg1, %arg1 fastmath<afn> : f32, f32 to f64
    %9 = arith.scaling_truncf %arg3, %arg1 upward : tensor<?xf32, "e">, f32 to tensor<?xf4E2M1FN, "e">
    %10 = arith.uitofp %arg0 : i32 to f16
    %11 = arith.sitofp %arg0 : i32 to f64
    %12 = arith.fptoui %arg1 : f32 to i1
    %13 = arith.fptosi %arg3 : tensor<?xf32, "e"> to tensor<?xi8, "e">
    %14 = arith.index_cast %arg0 : i32 to index
    %15 = arith.index_castui %arg4 : memref<?xindex> to memref<4xi8>
    %16 = arith.bitcast %arg1 : f32 to i32
    %17 = arith.extui %arg0 nneg : i32 to i33
    %18 = arith.uitofp %arg0 nneg : i32 to f16
    %19 = arith.index_castui %arg0 nneg : i32 to index
    return
  }
  func.func @choices(%arg0: i1, %arg1: index, %arg2: vector<2xf32>, %arg3: !t.any) {
    %0 = arith.cmpi eq, %arg1, %arg1 : index
    %1 = arith.cmpi ne, %arg1, %arg1 : index
    %2 = arith.cmpi slt, %arg1, %arg1 : index
    %3 = arith.cmpi sle, %arg1, %arg1 : index
    %4 = arith.cmpi sgt, %arg1, %arg1 : index
    %5 = arith.cmpi sge, %arg1, %arg1 : index
    %6 = arith.cmpi ult, %arg1, %arg1 : index
    %7 = arith.cmpi ule, %arg1, %arg1 : index
    %8 = arith.cmpi ugt, %arg1, %arg1 : index
    %9 = arith.cmpi uge, %arg1, %arg1 : index
    %10 = arith.cmpf false, %arg2, %arg2 : vector<2xf32>
    %11 = arith.cmpf oeq, %arg2, %arg2 : vector<2xf32>
    %12 = arith.cmpf ogt, %arg2, %arg2 : vector<2xf32>
    %13 = arith.cmpf oge, %arg2, %arg2 : vector<2xf32>
    %14 = arith.cmpf olt, %arg2, %arg2 : vector<2xf32>
    %15 = arith.cmpf ole, %arg2, %arg2 : vector<2xf32>
    %16 = arith.cmpf one, %arg2, %arg2 : vector<2xf32>
    %17 = arith.cmpf ord, %arg2, %arg2 : vector<2xf32>
    %18 = arith.cmpf ueq, %arg2, %arg2 : vector<2xf32>
    %19 = arith.cmpf ugt, %arg2, %arg2 : vector<2xf32>
    %20 = arith.cmpf uge, %arg2, %arg2 : vector<2xf32>
    %21 = arith.cmpf ult, %arg2, %arg2 : vector<2xf32>
    %22 = arith.cmpf ule, %arg2, %arg2 : vector<2xf32>
    %23 = arith.cmpf une, %arg2, %arg2 : vector<2xf32>
    %24 = arith.cmpf uno, %arg2, %arg2 : vector<2xf32>
    %25 = arith.cmpf true, %arg2, %arg2 : vector<2xf32>
    %26 = arith.cmpf oeq, %arg2, %arg2 fastmath<nnan> : vector<2xf32>
    %27 = arith.select %arg0, %arg2, %arg2 : vector<2xf32>
    %28 = arith.select %26, %arg2, %arg2 {t.note} : vector<2xi1>, vector<2xf32>
    %29 = arith.select %arg0, %arg3, %arg3 : !t.any
    return
  }
}

