module {
  func.func @floats(%arg0: f32, %arg1: vector<4xf64>, %arg2: tensor<?xf16>, %arg3: i32) {
    %0 = math.absf %arg0 : f32
    %1 = math.ceil %arg0 : f32
    %2 = math.floor %arg0 : f32
    %3 = math.round %arg0 : f32
    %4 = math.roundeven %arg0 : f32
    %5 = math.trunc %arg0 : f32
    %6 = math.sqrt %arg0 : f32
    %7 = math.rsqrt %arg0 : f32
    %8 = math.cbrt %arg0 : f32
    %9 = math.exp %arg0 : f32
    %10 = math.exp2 %arg0 : f32
    %11 = math.expm1 %arg0 : f32
    %12 = math.log %arg0 : f32
    %13 = math.log2 %arg0 : f32
    %14 = math.log10 %arg0 : f32
    %15 = math.log1p %arg0 : f32
    %16 = math.sin %arg0 : f32
    %17 = math.cos %arg0 : f32
    %18 = math.tan %arg0 : f32
    %19 = math.asin %arg0 : f32
    %20 = math.acos %arg0 : f32
    %21 = math.atan %arg0 : f32
    %22 = math.sinh %arg0 : f32
    %23 = math.cosh %arg0 : f32
    %24 = math.tanh %arg0 : f32
    %25 = math.asinh %arg0 : f32
    %26 = math.acosh %arg0 : f32
    %27 = math.atanh %arg0 : f32
    %28 = math.erf %arg0 : f32
    %29 = math.erfc %arg0 : f32
    %30 = math.isfinite %arg0 : f32
    %31 = math.isinf %arg0 : f32
    %32 = math.isnan %arg0 : f32
    %33 = math.isnormal %arg0 : f32
    %34 = math.sqrt %arg1 fastmath<nnan,afn> : vector<4xf64>
    %35 = math.isnan %arg2 : tensor<?xf16>
    %36 = math.atan2 %arg0, %arg0 : f32
    %37 = math.copysign %arg2, %arg2 : tensor<?xf16>
    %38 = math.powf %arg0, %arg0 fastmath<fast> : f32
    %39 = math.fma %arg1, %arg1, %arg1 : vector<4xf64>
    %40 = math.clampf %arg0 to [%arg0, %arg0] : f32
    %sin, %cos = math.sincos %arg0 : f32
    %41 = math.fpowi %arg0, %arg3 : f32, i32
    return
  }
  func.func @integers(%arg0: i32, %arg1: index, %arg2: vector<2xi8>) {
    %0 = math.absi %arg0 : i32
    %1 = math.ctlz %arg1 : index
    %2 = math.cttz %arg2 : vector<2xi8>
    %3 = math.ctpop %arg0 : i32
    %4 = math.ipowi %arg0, %arg0 : i32
    return
  }
}

// -----
"builtin.module"() ({
  "func.func"() <{function_type = (f32, vector<4xf64>, tensor<?xf16>, i32) -> (), sym_name = "floats"}> ({
  ^bb0(%arg3: f32, %arg4: vector<4xf64>, %arg5: tensor<?xf16>, %arg6: i32):
    %5 = "math.absf"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %6 = "math.ceil"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %7 = "math.floor"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %8 = "math.round"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %9 = "math.roundeven"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %10 = "math.trunc"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %11 = "math.sqrt"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %12 = "math.rsqrt"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %13 = "math.cbrt"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %14 = "math.exp"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %15 = "math.exp2"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %16 = "math.expm1"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %17 = "math.log"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %18 = "math.log2"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %19 = "math.log10"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %20 = "math.log1p"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %21 = "math.sin"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %22 = "math.cos"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %23 = "math.tan"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %24 = "math.asin"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %25 = "math.acos"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %26 = "math.atan"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %27 = "math.sinh"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %28 = "math.cosh"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %29 = "math.tanh"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %30 = "math.asinh"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %31 = "math.acosh"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %32 = "math.atanh"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %33 = "math.erf"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %34 = "math.erfc"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
    %35 = "math.isfinite"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> i1
    %36 = "math.isinf"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> i1
    %37 = "math.isnan"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> i1
    %38 = "math.isnormal"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> i1
    %39 = "math.sqrt"(%arg4) <{fastmath = #arith.fastmath<nnan,afn>}> : (vector<4xf64>) -> vector<4xf64>
    %40 = "math.isnan"(%arg5) <{fastmath = #arith.fastmath<none>}> : (tensor<?xf16>) -> tensor<?xi1>
    %41 = "math.atan2"(%arg3, %arg3) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    %42 = "math.copysign"(%arg5, %arg5) <{fastmath = #arith.fastmath<none>}> : (tensor<?xf16>, tensor<?xf16>) -> tensor<?xf16>
    %43 = "math.powf"(%arg3, %arg3) <{fastmath = #arith.fastmath<fast>}> : (f32, f32) -> f32
    %44 = "math.fma"(%arg4, %arg4, %arg4) <{fastmath = #arith.fastmath<none>}> : (vector<4xf64>, vector<4xf64>, vector<4xf64>) -> vector<4xf64>
    %45 = "math.clampf"(%arg3, %arg3, %arg3) <{fastmath = #arith.fastmath<none>}> : (f32, f32, f32) -> f32
    %46:2 = "math.sincos"(%arg3) <{fastmath = #arith.fastmath<none>}> : (f32) -> (f32, f32)
    %47 = "math.fpowi"(%arg3, %arg6) <{fastmath = #arith.fastmath<none>}> : (f32, i32) -> f32
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (i32, index, vector<2xi8>) -> (), sym_name = "integers"}> ({
  ^bb0(%arg0: i32, %arg1: index, %arg2: vector<2xi8>):
    %0 = "math.absi"(%arg0) : (i32) -> i32
    %1 = "math.ctlz"(%arg1) : (index) -> index
    %2 = "math.cttz"(%arg2) : (vector<2xi8>) -> vector<2xi8>
    %3 = "math.ctpop"(%arg0) : (i32) -> i32
    %4 = "math.ipowi"(%arg0, %arg0) : (i32, i32) -> i32
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
