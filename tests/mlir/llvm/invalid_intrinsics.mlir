// RUN: --verify-diagnostics --split-input-file
// The rules of intrinsics and constants. Each accepts an op in intrinsics.mlir or module.mlir, or the one before it.

llvm.func @intrinsics(%f: f32, %i: i32, %l: i64, %p: !llvm.ptr, %v: vector<4xi32>, %s: vector<[4]xi32>,
                      %m: vector<4xi1>, %ps: vector<2x!llvm.ptr>, %huge: vector<8192xi32>) {
  // expected-error@+1 {{an LLVM float}}
  llvm.intr.sqrt(%i) : (i32) -> i32
  // expected-error@+1 {{type}}
  llvm.intr.smax(%i, %l) : (i32, i64) -> i32
  // expected-error@+1 {{a struct of two 'f32'}}
  llvm.intr.sincos(%f) : (f32) -> !llvm.struct<(f32, f64)>
  // expected-error@+1 {{operands of one type}}
  "llvm.intr.sadd.with.overflow"(%i, %l) : (i32, i64) -> !llvm.struct<(i32, i1)>
  // expected-error@+1 {{isVolatile}}
  "llvm.intr.memcpy"(%p, %p, %l) <{isVolatile = 0 : i8}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  // expected-error@+1 {{cannot reduce}}
  "llvm.intr.vector.reduce.add"(%v) : (vector<4xi32>) -> i64
  // expected-error@+1 {{cannot take the scalable}}
  llvm.intr.vector.insert %s, %v[0] : vector<[4]xi32> into vector<4xi32>
  // expected-error@+1 {{past the limit}}
  llvm.intr.vector.extract %huge[0] : vector<4xi32> from vector<8192xi32>
  // expected-error@+1 {{twice the lanes}}
  "llvm.intr.vector.interleave2"(%v, %v) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
  // expected-error@+1 {{an address for each lane}}
  llvm.intr.masked.gather %ps, %m {alignment = 4 : i32} : (vector<2x!llvm.ptr>, vector<4xi1>) -> vector<4xi32>
  // expected-error@+1 {{an address for each lane}}
  llvm.intr.masked.scatter %v, %ps, %m {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into vector<2x!llvm.ptr>
  // expected-error@+1 {{`musttail`}}
  llvm.inline_asm tail_call_kind = <musttail> "", "" : () -> ()
  // expected-error@+1 {{and no pointer}}
  llvm.load %p dereferenceable<bytes = 4> : !llvm.ptr -> i32
  // expected-error@+1 {{which has no size}}
  llvm.alloca %i x !llvm.target<"unknown"> : (i32) -> !llvm.ptr
  // expected-error@+1 {{which has other lanes}}
  llvm.bitcast %ps : vector<2x!llvm.ptr> to !llvm.ptr
  llvm.return
}

// -----

llvm.func @constants() {
  llvm.mlir.constant(1.0 : f8E5M2) : i8
  // expected-error@+1 {{no 'i16'}}
  llvm.mlir.constant(1.0 : f8E5M2) : i16
  // expected-error@+1 {{no 'f32'}}
  llvm.mlir.constant(1.0 : f64) : f32
  llvm.mlir.constant(dense<1> : tensor<2x3xi8>) : !llvm.array<2 x vector<3xi8>>
  // expected-error@+1 {{no 'vector<3xi8>'}}
  llvm.mlir.constant(dense<1> : tensor<2xi8>) : vector<3xi8>
  // expected-error@+1 {{no 'vector<2xf32>'}}
  llvm.mlir.constant(dense<1> : tensor<2xi32>) : vector<2xf32>
  llvm.mlir.constant(dense<1> : vector<2xi8>) : vector<[2]xi8>
  // expected-error@+1 {{no 'vector<[2]xi8>'}}
  llvm.mlir.constant(dense<[1, 2]> : vector<2xi8>) : vector<[2]xi8>
  // expected-error@+1 {{no '!llvm.ptr'}}
  llvm.mlir.constant(@constants) : !llvm.ptr
  llvm.return
}
