// Each intrinsic that has an op.
module {
  llvm.mlir.global external thread_local @own() {addr_space = 0 : i32} : i32
  llvm.func @floats(%arg0: f32, %arg1: vector<4xf32>, %arg2: f64, %arg3: i32) {
    %0 = llvm.intr.acos(%arg0) : (f32) -> f32
    %1 = llvm.intr.asin(%arg0) : (f32) -> f32
    %2 = llvm.intr.atan(%arg0) : (f32) -> f32
    %3 = llvm.intr.ceil(%arg0) : (f32) -> f32
    %4 = llvm.intr.cos(%arg0) : (f32) -> f32
    %5 = llvm.intr.cosh(%arg0) : (f32) -> f32
    %6 = llvm.intr.exp(%arg0) : (f32) -> f32
    %7 = llvm.intr.exp10(%arg0) : (f32) -> f32
    %8 = llvm.intr.exp2(%arg0) : (f32) -> f32
    %9 = llvm.intr.fabs(%arg0) : (f32) -> f32
    %10 = llvm.intr.floor(%arg0) : (f32) -> f32
    %11 = llvm.intr.log(%arg0) : (f32) -> f32
    %12 = llvm.intr.log10(%arg0) : (f32) -> f32
    %13 = llvm.intr.log2(%arg0) : (f32) -> f32
    %14 = llvm.intr.nearbyint(%arg0) : (f32) -> f32
    %15 = llvm.intr.rint(%arg0) : (f32) -> f32
    %16 = llvm.intr.round(%arg0) : (f32) -> f32
    %17 = llvm.intr.roundeven(%arg0) : (f32) -> f32
    %18 = llvm.intr.sin(%arg0) : (f32) -> f32
    %19 = llvm.intr.sinh(%arg0) : (f32) -> f32
    %20 = llvm.intr.sqrt(%arg0) : (f32) -> f32
    %21 = llvm.intr.tan(%arg0) : (f32) -> f32
    %22 = llvm.intr.tanh(%arg0) : (f32) -> f32
    %23 = llvm.intr.trunc(%arg0) : (f32) -> f32
    %24 = llvm.intr.atan2(%arg1, %arg1) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %25 = llvm.intr.copysign(%arg1, %arg1) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %26 = llvm.intr.maximum(%arg1, %arg1) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %27 = llvm.intr.maxnum(%arg1, %arg1) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %28 = llvm.intr.minimum(%arg1, %arg1) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %29 = llvm.intr.minnum(%arg1, %arg1) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %30 = llvm.intr.pow(%arg1, %arg1) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %31 = llvm.intr.fma(%arg2, %arg2, %arg2) {fastmathFlags = #llvm.fastmath<contract>} : (f64, f64, f64) -> f64
    %32 = llvm.intr.fmuladd(%arg2, %arg2, %arg2) {fastmathFlags = #llvm.fastmath<contract>} : (f64, f64, f64) -> f64
    %33 = llvm.intr.ldexp(%arg0, %arg3) : (f32, i32) -> f32
    %34 = llvm.intr.powi(%arg0, %arg3) : (f32, i32) -> f32
    %35 = llvm.intr.frexp(%arg0) : (f32) -> !llvm.struct<(f32, i32)>
    %36 = llvm.intr.sincos(%arg0) : (f32) -> !llvm.struct<(f32, f32)>
    %37 = llvm.intr.llrint(%arg2) : (f64) -> i64
    %38 = llvm.intr.lrint(%arg2) : (f64) -> i64
    %39 = llvm.intr.lround(%arg2) : (f64) -> i64
    %40 = llvm.intr.llround(%arg2) : (f64) -> i64
    %41 = "llvm.intr.is.fpclass"(%arg0) <{bit = 3 : i32}> : (f32) -> i1
    %42 = llvm.intr.experimental.constrained.fptrunc %arg2 towardzero maytrap : f64 to f32
    %43 = llvm.intr.experimental.constrained.sitofp %arg3 dynamic strict : i32 to f32
    %44 = llvm.intr.experimental.constrained.uitofp %arg3 dynamic strict : i32 to f32
    %45 = llvm.intr.experimental.constrained.fpext %arg0 ignore : f32 to f64
    llvm.return
  }
  llvm.func @integers(%arg0: i32, %arg1: vector<4xi32>, %arg2: i64) {
    %0 = llvm.intr.bitreverse(%arg0) : (i32) -> i32
    %1 = llvm.intr.bswap(%arg0) : (i32) -> i32
    %2 = llvm.intr.ctpop(%arg0) : (i32) -> i32
    %3 = "llvm.intr.ctlz"(%arg1) <{is_zero_poison = true}> : (vector<4xi32>) -> vector<4xi32>
    %4 = "llvm.intr.cttz"(%arg1) <{is_zero_poison = true}> : (vector<4xi32>) -> vector<4xi32>
    %5 = "llvm.intr.abs"(%arg0) <{is_int_min_poison = false}> : (i32) -> i32
    %6 = llvm.intr.smax(%arg2, %arg2) : (i64, i64) -> i64
    %7 = llvm.intr.smin(%arg2, %arg2) : (i64, i64) -> i64
    %8 = llvm.intr.umax(%arg2, %arg2) : (i64, i64) -> i64
    %9 = llvm.intr.umin(%arg2, %arg2) : (i64, i64) -> i64
    %10 = llvm.intr.sadd.sat(%arg2, %arg2) : (i64, i64) -> i64
    %11 = llvm.intr.sshl.sat(%arg2, %arg2) : (i64, i64) -> i64
    %12 = llvm.intr.ssub.sat(%arg2, %arg2) : (i64, i64) -> i64
    %13 = llvm.intr.uadd.sat(%arg2, %arg2) : (i64, i64) -> i64
    %14 = llvm.intr.ushl.sat(%arg2, %arg2) : (i64, i64) -> i64
    %15 = llvm.intr.usub.sat(%arg2, %arg2) : (i64, i64) -> i64
    %16 = llvm.intr.fshl(%arg0, %arg0, %arg0) : (i32, i32, i32) -> i32
    %17 = llvm.intr.fshr(%arg0, %arg0, %arg0) : (i32, i32, i32) -> i32
    %18 = llvm.intr.scmp(%arg0, %arg0) : (i32, i32) -> i8
    %19 = llvm.intr.ucmp(%arg0, %arg0) : (i32, i32) -> i8
    %20 = "llvm.intr.sadd.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %21 = "llvm.intr.smul.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %22 = "llvm.intr.ssub.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %23 = "llvm.intr.uadd.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %24 = "llvm.intr.umul.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %25 = "llvm.intr.usub.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    llvm.return
  }
  llvm.func @memory(%arg0: !llvm.ptr, %arg1: i64, %arg2: i8, %arg3: i32, ...) {
    %0 = llvm.mlir.constant(1 : i32) : i32
    %1 = llvm.alloca %0 x i64 {alignment = 8 : i64} : (i32) -> !llvm.ptr
    %2 = llvm.mlir.addressof @own : !llvm.ptr
    "llvm.intr.memcpy"(%arg0, %arg0, %arg1) <{arg_attrs = [{llvm.align = 8 : i64}, {}, {}], isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
    "llvm.intr.memmove"(%arg0, %arg0, %arg1) <{arg_attrs = [{llvm.align = 8 : i64}, {}, {}], isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
    "llvm.intr.memcpy.inline"(%arg0, %arg0) <{isVolatile = true, len = 16 : i64}> : (!llvm.ptr, !llvm.ptr) -> ()
    "llvm.intr.memset"(%arg0, %arg2, %arg3) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
    "llvm.intr.memset.inline"(%arg0, %arg2) <{isVolatile = false, len = 4 : i32}> : (!llvm.ptr, i8) -> ()
    llvm.intr.lifetime.start %1 : !llvm.ptr
    llvm.intr.lifetime.end %1 : !llvm.ptr
    %3 = llvm.intr.invariant.start 8, %arg0 : !llvm.ptr
    llvm.intr.invariant.end %arg0, 8, %arg0 : !llvm.ptr
    %4 = llvm.intr.launder.invariant.group %arg0 : !llvm.ptr
    %5 = llvm.intr.strip.invariant.group %arg0 : !llvm.ptr
    %6 = llvm.intr.ptrmask %arg0, %arg1 : (!llvm.ptr, i64) -> !llvm.ptr
    "llvm.intr.prefetch"(%arg0) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
    %7 = "llvm.intr.threadlocal.address"(%2) : (!llvm.ptr) -> !llvm.ptr
    %8 = llvm.intr.stacksave : !llvm.ptr
    llvm.intr.stackrestore %arg0 : !llvm.ptr
    llvm.intr.vastart %arg0 : !llvm.ptr
    llvm.intr.vaend %arg0 : !llvm.ptr
    llvm.intr.vacopy %arg0 to %arg0 : !llvm.ptr, !llvm.ptr
    llvm.return
  }
  llvm.func @hints(%arg0: !llvm.ptr, %arg1: i64, %arg2: i32, %arg3: f32) {
    %0 = llvm.mlir.constant(true) : i1
    llvm.intr.assume %0 ["align"(%arg0, %arg1 : !llvm.ptr, i64)] : i1
    %1 = llvm.intr.expect %arg2, %arg2 : i32
    %2 = llvm.intr.expect.with.probability %arg2, %arg2, 5.000000e-01 : i32
    %3 = "llvm.intr.is.constant"(%arg2) : (i32) -> i1
    %4 = llvm.intr.ssa.copy %arg3 : f32
    %5 = "llvm.intr.annotation"(%arg1, %arg0, %arg0, %arg2) : (i64, !llvm.ptr, !llvm.ptr, i32) -> i64
    %6 = "llvm.intr.ptr.annotation"(%arg0, %arg0, %arg0, %arg2, %arg0) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> !llvm.ptr
    "llvm.intr.var.annotation"(%arg0, %arg0, %arg0, %arg2, %arg0) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
    llvm.intr.debugtrap
    llvm.intr.trap
    llvm.intr.ubsantrap <{failureKind = 3 : i8}>
    %7 = llvm.intr.eh.typeid.for %arg0 : (!llvm.ptr) -> i32
    llvm.return
  }
  llvm.func @coroutines(%arg0: !llvm.ptr) {
    %0 = llvm.mlir.constant(0 : i32) : i32
    %1 = llvm.mlir.zero : !llvm.ptr
    %2 = llvm.mlir.none : !llvm.token
    %3 = llvm.mlir.constant(false) : i1
    %4 = llvm.intr.coro.id %0, %1, %1, %1 : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
    %5 = llvm.intr.coro.begin %2, %arg0 : (!llvm.token, !llvm.ptr) -> !llvm.ptr
    %6 = llvm.intr.coro.align : i64
    %7 = llvm.intr.coro.size : i64
    %8 = llvm.intr.coro.save %arg0 : (!llvm.ptr) -> !llvm.token
    %9 = llvm.intr.coro.suspend %2, %3 : i8
    %10 = llvm.intr.coro.end %arg0, %3, %2 : (!llvm.ptr, i1, !llvm.token) -> !llvm.void
    %11 = llvm.intr.coro.free %2, %arg0 : (!llvm.token, !llvm.ptr) -> !llvm.ptr
    llvm.intr.coro.resume %arg0 : !llvm.ptr
    %12 = llvm.intr.coro.promise %arg0, %0, %3 : (!llvm.ptr, i32, i1) -> !llvm.ptr
    llvm.return
  }
  llvm.func @vectors(%arg0: vector<4xi32>, %arg1: vector<4xf32>, %arg2: f32, %arg3: vector<[4]xi32>, %arg4: vector<8xi32>, %arg5: i64, %arg6: !llvm.ptr, %arg7: vector<4xi1>, %arg8: vector<4x!llvm.ptr>) {
    %0 = "llvm.intr.vector.reduce.add"(%arg0) : (vector<4xi32>) -> i32
    %1 = "llvm.intr.vector.reduce.and"(%arg0) : (vector<4xi32>) -> i32
    %2 = "llvm.intr.vector.reduce.mul"(%arg0) : (vector<4xi32>) -> i32
    %3 = "llvm.intr.vector.reduce.or"(%arg0) : (vector<4xi32>) -> i32
    %4 = "llvm.intr.vector.reduce.smax"(%arg0) : (vector<4xi32>) -> i32
    %5 = "llvm.intr.vector.reduce.smin"(%arg0) : (vector<4xi32>) -> i32
    %6 = "llvm.intr.vector.reduce.umax"(%arg0) : (vector<4xi32>) -> i32
    %7 = "llvm.intr.vector.reduce.umin"(%arg0) : (vector<4xi32>) -> i32
    %8 = "llvm.intr.vector.reduce.xor"(%arg0) : (vector<4xi32>) -> i32
    %9 = llvm.intr.vector.reduce.fmax(%arg1) : (vector<4xf32>) -> f32
    %10 = llvm.intr.vector.reduce.fmaximum(%arg1) : (vector<4xf32>) -> f32
    %11 = llvm.intr.vector.reduce.fmin(%arg1) : (vector<4xf32>) -> f32
    %12 = llvm.intr.vector.reduce.fminimum(%arg1) : (vector<4xf32>) -> f32
    %13 = "llvm.intr.vector.reduce.fadd"(%arg2, %arg1) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
    %14 = "llvm.intr.vector.reduce.fmul"(%arg2, %arg1) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
    %15 = llvm.intr.vector.extract %arg3[0] : vector<4xi32> from vector<[4]xi32>
    %16 = llvm.intr.vector.insert %arg0, %arg3[0] : vector<4xi32> into vector<[4]xi32>
    %17 = "llvm.intr.vector.interleave2"(%arg0, %arg0) : (vector<4xi32>, vector<4xi32>) -> vector<8xi32>
    %18 = "llvm.intr.vector.deinterleave2"(%arg4) : (vector<8xi32>) -> !llvm.struct<(vector<4xi32>, vector<4xi32>)>
    %19 = "llvm.intr.vscale"() : () -> i64
    %20 = llvm.intr.stepvector : vector<[4]xi32>
    %21 = llvm.intr.get.active.lane.mask %arg5, %arg5 : i64, i64 to vector<4xi1>
    %22 = llvm.intr.masked.load %arg6, %arg7 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xi32>
    llvm.intr.masked.store %arg0, %arg6, %arg7 {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into !llvm.ptr
    %23 = llvm.intr.masked.gather %arg8, %arg7, %arg0 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
    llvm.intr.masked.scatter %arg0, %arg8, %arg7 {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into vector<4x!llvm.ptr>
    %24 = "llvm.intr.masked.expandload"(%arg6, %arg7, %arg0) : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
    "llvm.intr.masked.compressstore"(%arg0, %arg6, %arg7) : (vector<4xi32>, !llvm.ptr, vector<4xi1>) -> ()
    %25 = llvm.intr.matrix.column.major.load %arg6, <stride = %arg5> {columns = 2 : i32, isVolatile = false, rows = 2 : i32} : vector<4xf32> from !llvm.ptr stride i64
    llvm.intr.matrix.column.major.store %arg1, %arg6, <stride = %arg5> {columns = 2 : i32, isVolatile = false, rows = 2 : i32} : vector<4xf32> to !llvm.ptr stride i64
    %26 = llvm.intr.matrix.multiply %arg1, %arg1 {lhs_columns = 2 : i32, lhs_rows = 2 : i32, rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %27 = llvm.intr.matrix.transpose %arg1 {columns = 2 : i32, rows = 2 : i32} : vector<4xf32> into vector<4xf32>
    llvm.return
  }
  llvm.func @predicated(%arg0: vector<4xi32>, %arg1: vector<4xi1>, %arg2: i32, %arg3: vector<4xf32>, %arg4: f32, %arg5: vector<4xf64>, %arg6: vector<4x!llvm.ptr>, %arg7: !llvm.ptr, %arg8: i64) {
    %0 = "llvm.intr.vp.add"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %1 = "llvm.intr.vp.and"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %2 = "llvm.intr.vp.ashr"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %3 = "llvm.intr.vp.lshr"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %4 = "llvm.intr.vp.mul"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %5 = "llvm.intr.vp.or"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %6 = "llvm.intr.vp.shl"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %7 = "llvm.intr.vp.smax"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %8 = "llvm.intr.vp.smin"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %9 = "llvm.intr.vp.sub"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %10 = "llvm.intr.vp.umax"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %11 = "llvm.intr.vp.umin"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %12 = "llvm.intr.vp.xor"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %13 = "llvm.intr.vp.sdiv"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %14 = "llvm.intr.vp.srem"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %15 = "llvm.intr.vp.udiv"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %16 = "llvm.intr.vp.urem"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %17 = "llvm.intr.vp.fadd"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %18 = "llvm.intr.vp.fdiv"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %19 = "llvm.intr.vp.fmul"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %20 = "llvm.intr.vp.frem"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %21 = "llvm.intr.vp.fsub"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %22 = "llvm.intr.vp.fneg"(%arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %23 = "llvm.intr.vp.fma"(%arg3, %arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %24 = "llvm.intr.vp.fmuladd"(%arg3, %arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %25 = "llvm.intr.vp.reduce.add"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %26 = "llvm.intr.vp.reduce.and"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %27 = "llvm.intr.vp.reduce.mul"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %28 = "llvm.intr.vp.reduce.or"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %29 = "llvm.intr.vp.reduce.smax"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %30 = "llvm.intr.vp.reduce.smin"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %31 = "llvm.intr.vp.reduce.umax"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %32 = "llvm.intr.vp.reduce.umin"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %33 = "llvm.intr.vp.reduce.xor"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %34 = "llvm.intr.vp.reduce.fadd"(%arg4, %arg3, %arg1, %arg2) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
    %35 = "llvm.intr.vp.reduce.fmax"(%arg4, %arg3, %arg1, %arg2) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
    %36 = "llvm.intr.vp.reduce.fmin"(%arg4, %arg3, %arg1, %arg2) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
    %37 = "llvm.intr.vp.reduce.fmul"(%arg4, %arg3, %arg1, %arg2) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
    %38 = "llvm.intr.vp.merge"(%arg1, %arg0, %arg0, %arg2) : (vector<4xi1>, vector<4xi32>, vector<4xi32>, i32) -> vector<4xi32>
    %39 = "llvm.intr.vp.select"(%arg1, %arg0, %arg0, %arg2) : (vector<4xi1>, vector<4xi32>, vector<4xi32>, i32) -> vector<4xi32>
    %40 = "llvm.intr.vp.inttoptr"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4x!llvm.ptr>
    %41 = "llvm.intr.vp.sext"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi64>
    %42 = "llvm.intr.vp.zext"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi64>
    %43 = "llvm.intr.vp.trunc"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi16>
    %44 = "llvm.intr.vp.sitofp"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xf32>
    %45 = "llvm.intr.vp.uitofp"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xf32>
    %46 = "llvm.intr.vp.fpext"(%arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf64>
    %47 = "llvm.intr.vp.fptrunc"(%arg5, %arg1, %arg2) : (vector<4xf64>, vector<4xi1>, i32) -> vector<4xf32>
    %48 = "llvm.intr.vp.fptosi"(%arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi32>
    %49 = "llvm.intr.vp.fptoui"(%arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi32>
    %50 = "llvm.intr.vp.ptrtoint"(%arg6, %arg1, %arg2) : (vector<4x!llvm.ptr>, vector<4xi1>, i32) -> vector<4xi64>
    %51 = "llvm.intr.vp.load"(%arg7, %arg1, %arg2) : (!llvm.ptr, vector<4xi1>, i32) -> vector<4xi32>
    "llvm.intr.vp.store"(%arg0, %arg7, %arg1, %arg2) : (vector<4xi32>, !llvm.ptr, vector<4xi1>, i32) -> ()
    %52 = "llvm.intr.experimental.vp.strided.load"(%arg7, %arg8, %arg1, %arg2) : (!llvm.ptr, i64, vector<4xi1>, i32) -> vector<4xi32>
    "llvm.intr.experimental.vp.strided.store"(%arg0, %arg7, %arg8, %arg1, %arg2) : (vector<4xi32>, !llvm.ptr, i64, vector<4xi1>, i32) -> ()
    llvm.return
  }
}
