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

// -----
"builtin.module"() ({
  "func.func"() <{function_type = () -> (), sym_name = "constants"}> ({
    %87 = "arith.constant"() <{value = -5 : i32}> : () -> i32
    %88 = "arith.constant"() <{value = -5 : i32}> : () -> i32
    %89 = "arith.constant"() <{value = 7 : index}> : () -> index
    %90 = "arith.constant"() <{value = true}> : () -> i1
    %91 = "arith.constant"() <{value = false}> : () -> i1
    %92 = "arith.constant"() <{value = 0 : i0}> : () -> i0
    %93 = "arith.constant"() <{value = 36893488147419103232 : i128}> : () -> i128
    %94 = "arith.constant"() <{value = 1.500000e+00 : f32}> : () -> f32
    %95 = "arith.constant"() <{value = dense<1> : vector<[4]xi32>}> {t.note} : () -> vector<[4]xi32>
    %96 = "arith.constant"() <{value = dense<[1, 2]> : tensor<2xui8>}> : () -> tensor<2xui8>
    %97 = "arith.constant"() <{value = sparse<1, 5> : tensor<4xi8>}> : () -> tensor<4xi8>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (i32, vector<[4]xi8>, tensor<?xindex>) -> (), sym_name = "integers"}> ({
  ^bb0(%arg11: i32, %arg12: vector<[4]xi8>, %arg13: tensor<?xindex>):
    %59 = "arith.addi"(%arg11, %arg11) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    %60 = "arith.subi"(%arg11, %arg11) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    %61 = "arith.muli"(%arg11, %arg11) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    %62 = "arith.shli"(%arg11, %arg11) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    %63 = "arith.divui"(%arg11, %arg11) : (i32, i32) -> i32
    %64 = "arith.divsi"(%arg11, %arg11) : (i32, i32) -> i32
    %65 = "arith.shrui"(%arg11, %arg11) : (i32, i32) -> i32
    %66 = "arith.shrsi"(%arg11, %arg11) : (i32, i32) -> i32
    %67 = "arith.ceildivui"(%arg11, %arg11) : (i32, i32) -> i32
    %68 = "arith.ceildivsi"(%arg11, %arg11) : (i32, i32) -> i32
    %69 = "arith.floordivsi"(%arg11, %arg11) : (i32, i32) -> i32
    %70 = "arith.remui"(%arg11, %arg11) : (i32, i32) -> i32
    %71 = "arith.remsi"(%arg11, %arg11) : (i32, i32) -> i32
    %72 = "arith.andi"(%arg11, %arg11) : (i32, i32) -> i32
    %73 = "arith.ori"(%arg11, %arg11) : (i32, i32) -> i32
    %74 = "arith.xori"(%arg11, %arg11) : (i32, i32) -> i32
    %75 = "arith.maxsi"(%arg11, %arg11) : (i32, i32) -> i32
    %76 = "arith.maxui"(%arg11, %arg11) : (i32, i32) -> i32
    %77 = "arith.minsi"(%arg11, %arg11) : (i32, i32) -> i32
    %78 = "arith.minui"(%arg11, %arg11) : (i32, i32) -> i32
    %79 = "arith.addi"(%arg12, %arg12) <{overflowFlags = #arith.overflow<nsw>}> : (vector<[4]xi8>, vector<[4]xi8>) -> vector<[4]xi8>
    %80 = "arith.subi"(%arg13, %arg13) <{overflowFlags = #arith.overflow<nuw>}> {t.note} : (tensor<?xindex>, tensor<?xindex>) -> tensor<?xindex>
    %81 = "arith.shli"(%arg11, %arg11) <{overflowFlags = #arith.overflow<nsw, nuw>}> : (i32, i32) -> i32
    %82 = "arith.divsi"(%arg11, %arg11) <{isExact}> : (i32, i32) -> i32
    %83 = "arith.shrui"(%arg11, %arg11) <{isExact}> : (i32, i32) -> i32
    %84:2 = "arith.addui_extended"(%arg12, %arg12) : (vector<[4]xi8>, vector<[4]xi8>) -> (vector<[4]xi8>, vector<[4]xi1>)
    %85:2 = "arith.mulsi_extended"(%arg11, %arg11) : (i32, i32) -> (i32, i32)
    %86:2 = "arith.mului_extended"(%arg11, %arg11) : (i32, i32) -> (i32, i32)
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (f32, tensor<*xbf16>) -> (), sym_name = "floats"}> ({
  ^bb0(%arg9: f32, %arg10: tensor<*xbf16>):
    %47 = "arith.addf"(%arg9, %arg9) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    %48 = "arith.subf"(%arg9, %arg9) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    %49 = "arith.mulf"(%arg9, %arg9) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    %50 = "arith.divf"(%arg9, %arg9) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    %51 = "arith.remf"(%arg9, %arg9) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    %52 = "arith.maximumf"(%arg9, %arg9) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    %53 = "arith.minimumf"(%arg9, %arg9) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    %54 = "arith.maxnumf"(%arg9, %arg9) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    %55 = "arith.minnumf"(%arg9, %arg9) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    %56 = "arith.negf"(%arg9) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %57 = "arith.negf"(%arg9) <{fastmath = #arith.fastmath<fast>}> : (f32) -> f32
    %58 = "arith.addf"(%arg10, %arg10) <{fastmath = #arith.fastmath<reassoc,nnan,ninf,nsz,arcp,contract>}> : (tensor<*xbf16>, tensor<*xbf16>) -> tensor<*xbf16>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (i32, f32, vector<[4]xi8>, tensor<?xf32, "e">, memref<?xindex>) -> (), sym_name = "casts"}> ({
  ^bb0(%arg4: i32, %arg5: f32, %arg6: vector<[4]xi8>, %arg7: tensor<?xf32, "e">, %arg8: memref<?xindex>):
    %30 = "arith.extui"(%arg4) : (i32) -> i33
    %31 = "arith.extsi"(%arg6) : (vector<[4]xi8>) -> vector<[4]xi16>
    %32 = "arith.trunci"(%arg4) <{overflowFlags = #arith.overflow<none>}> : (i32) -> i31
    %33 = "arith.trunci"(%arg4) <{overflowFlags = #arith.overflow<nsw>}> : (i32) -> i0
    %34 = "arith.extf"(%arg5) : (f32) -> f64
    %35 = "arith.extf"(%arg5) <{fastmath = #arith.fastmath<none>}> : (f32) -> f80
    %36 = "arith.truncf"(%arg5) : (f32) -> f16
    %37 = "arith.truncf"(%arg5) <{fastmath = #arith.fastmath<contract>, roundingmode = 3 : i32}> : (f32) -> bf16
    %38 = "arith.scaling_extf"(%arg5, %arg5) <{fastmath = #arith.fastmath<afn>}> : (f32, f32) -> f64
    %39 = "arith.scaling_truncf"(%arg7, %arg5) <{roundingmode = 2 : i32}> : (tensor<?xf32, "e">, f32) -> tensor<?xf4E2M1FN, "e">
    %40 = "arith.uitofp"(%arg4) : (i32) -> f16
    %41 = "arith.sitofp"(%arg4) : (i32) -> f64
    %42 = "arith.fptoui"(%arg5) : (f32) -> i1
    %43 = "arith.fptosi"(%arg7) : (tensor<?xf32, "e">) -> tensor<?xi8, "e">
    %44 = "arith.index_cast"(%arg4) : (i32) -> index
    %45 = "arith.index_castui"(%arg8) : (memref<?xindex>) -> memref<4xi8>
    %46 = "arith.bitcast"(%arg5) : (f32) -> i32
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (i1, index, vector<2xf32>, !t.any) -> (), sym_name = "choices"}> ({
  ^bb0(%arg0: i1, %arg1: index, %arg2: vector<2xf32>, %arg3: !t.any):
    %0 = "arith.cmpi"(%arg1, %arg1) <{predicate = 0 : i64}> : (index, index) -> i1
    %1 = "arith.cmpi"(%arg1, %arg1) <{predicate = 1 : i64}> : (index, index) -> i1
    %2 = "arith.cmpi"(%arg1, %arg1) <{predicate = 2 : i64}> : (index, index) -> i1
    %3 = "arith.cmpi"(%arg1, %arg1) <{predicate = 3 : i64}> : (index, index) -> i1
    %4 = "arith.cmpi"(%arg1, %arg1) <{predicate = 4 : i64}> : (index, index) -> i1
    %5 = "arith.cmpi"(%arg1, %arg1) <{predicate = 5 : i64}> : (index, index) -> i1
    %6 = "arith.cmpi"(%arg1, %arg1) <{predicate = 6 : i64}> : (index, index) -> i1
    %7 = "arith.cmpi"(%arg1, %arg1) <{predicate = 7 : i64}> : (index, index) -> i1
    %8 = "arith.cmpi"(%arg1, %arg1) <{predicate = 8 : i64}> : (index, index) -> i1
    %9 = "arith.cmpi"(%arg1, %arg1) <{predicate = 9 : i64}> : (index, index) -> i1
    %10 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 0 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %11 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 1 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %12 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 2 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %13 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 3 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %14 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 4 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %15 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 5 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %16 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 6 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %17 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 7 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %18 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 8 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %19 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 9 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %20 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 10 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %21 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 11 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %22 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 12 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %23 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 13 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %24 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 14 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %25 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>, predicate = 15 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %26 = "arith.cmpf"(%arg2, %arg2) <{fastmath = #arith.fastmath<nnan>, predicate = 1 : i64}> : (vector<2xf32>, vector<2xf32>) -> vector<2xi1>
    %27 = "arith.select"(%arg0, %arg2, %arg2) : (i1, vector<2xf32>, vector<2xf32>) -> vector<2xf32>
    %28 = "arith.select"(%26, %arg2, %arg2) {t.note} : (vector<2xi1>, vector<2xf32>, vector<2xf32>) -> vector<2xf32>
    %29 = "arith.select"(%arg0, %arg3, %arg3) : (i1, !t.any, !t.any) -> !t.any
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

