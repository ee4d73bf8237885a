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
