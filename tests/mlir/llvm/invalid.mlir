// RUN: --verify-diagnostics --split-input-file
// Each rule of the llvm dialect rejects one op here, and accepts the op beside it or one in ops.mlir.

// expected-note@+1 {{declared here}}
llvm.func @casts(%i: i32, %v: vector<2xi32>, %f: f32, %p: !llvm.ptr, %s: !llvm.struct<(i32)>, %c: vector<2xi1>) {
  // expected-error@+1 {{which has other lanes}}
  %3 = llvm.sext %v : vector<2xi32> to i64
  %4 = llvm.bitcast %v : vector<2xi32> to i64
  // expected-error@+1 {{a pointer stays a pointer}}
  %6 = llvm.bitcast %p : !llvm.ptr to !llvm.ptr<1>
  // expected-error@+1 {{cannot cast a struct}}
  %7 = llvm.bitcast %s : !llvm.struct<(i32)> to i32
  // expected-error@+1 {{a value that is no 'f32'}}
  %12 = llvm.mlir.constant(1 : i32) : f32
  // expected-error@+1 {{a value that is no '!llvm.array<3 x i8>'}}
  %13 = llvm.mlir.constant("ab") : !llvm.array<3 x i8>
  // expected-error@+1 {{returns 'i32', but @casts returns '!llvm.void'}}
  llvm.return %i : i32
}

// -----

llvm.func @memory(%p: !llvm.ptr, %i: i32, %f: f32, %s: !llvm.struct<(i32)>, %v: vector<2xi64>) {
  %2 = llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i32
  // expected-error@+1 {{the ordering `release`}}
  %3 = llvm.load %p atomic release : !llvm.ptr -> i32
  // expected-error@+1 {{the ordering `acquire`}}
  llvm.store %i, %p atomic acquire : i32, !llvm.ptr
  // expected-error@+1 {{atomically}}
  llvm.store %s, %p atomic release : !llvm.struct<(i32)>, !llvm.ptr
  // expected-error@+1 {{needs an alignment}}
  llvm.store %i, %p atomic release : i32, !llvm.ptr
  // expected-error@+1 {{but is not atomic}}
  llvm.store %i, %p {syncscope = "agent"} : i32, !llvm.ptr
  // expected-error@+1 {{the ordering `acq_rel`}}
  %4 = llvm.cmpxchg %p, %i, %i acq_rel acq_rel : !llvm.ptr, i32
  // expected-error@+1 {{the ordering `unordered`}}
  %5 = llvm.atomicrmw add %p, %i unordered : !llvm.ptr, i32
  %6 = llvm.atomicrmw fadd %p, %f monotonic : !llvm.ptr, f32
  // expected-error@+1 {{cannot apply `add` to a 'f32'}}
  %7 = llvm.atomicrmw add %p, %f monotonic : !llvm.ptr, f32
  // expected-error@+1 {{the ordering `monotonic`}}
  llvm.fence monotonic
  %8 = llvm.getelementptr %p[%i, 0] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32)>
  // expected-error@+1 {{no such field}}
  %9 = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32)>
  // expected-error@+1 {{needs an i32 constant as index #1}}
  %10 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32)>
  // expected-error@+1 {{which has no members}}
  %11 = llvm.getelementptr %p[0, 0] : (!llvm.ptr) -> !llvm.ptr, i8
  // expected-error@+1 {{has no operand %1}}
  llvm.dbg_record <dbg_value(%1)>(%i : i32)
  // expected-error@+1 {{starts with `dbg_`}}
  llvm.dbg_record <DIFile()>
  // expected-error@+1 {{exactly one field}}
  %13 = llvm.mlir.metadata <()>
  llvm.return
}

// -----

llvm.func @one(i32) -> i32
llvm.func @many(i32, ...)
"llvm.mlir.global"() <{addr_space = 1 : i32, global_type = i8, linkage = #llvm.linkage<external>, sym_name = "g"}> ({}) : () -> ()
// expected-error@+1 {{has no body, so its linkage cannot be `internal`}}
llvm.func internal @missing()
// expected-error@+1 {{must be an array}}
"llvm.mlir.global"() <{global_type = i8, linkage = #llvm.linkage<appending>, sym_name = "h"}> ({}) : () -> ()
// expected-error@+1 {{needs its region to return a pointer}}
"llvm.mlir.alias"() <{alias_type = i8, linkage = #llvm.linkage<external>, sym_name = "a"}> ({ llvm.return }) : () -> ()
// expected-error@+1 {{needs an id from 0}}
llvm.metadata -1 = <()>

llvm.func @calls(%i: i32, %f: f32) {
  %0 = llvm.call @one(%i) : (i32) -> i32
  // expected-error@+1 {{passes (f32) to a function that takes (i32)}}
  %1 = llvm.call @one(%f) : (f32) -> i32
  // expected-error@+1 {{expects () of a function that returns (i32)}}
  llvm.call @one(%i) : (i32) -> ()
  llvm.call @many(%i, %f) vararg(!llvm.func<void (i32, ...)>) : (i32, f32) -> ()
  // expected-error@+1 {{with `vararg`}}
  llvm.call @many(%i, %f) : (i32, f32) -> ()
  // expected-error@+1 {{cannot be called}}
  llvm.call @g() : () -> ()
  // expected-error@+1 {{a pointer as its first operand}}
  llvm.call %i() : i32, () -> ()
  %2 = llvm.mlir.addressof @g : !llvm.ptr<1>
  // expected-error@+1 {{is in address space 1}}
  %3 = llvm.mlir.addressof @g : !llvm.ptr
  // expected-error@+1 {{needs a function with a personality}}
  %4 = "llvm.landingpad"() <{cleanup}> : () -> i32
  // expected-error@+1 {{needs a clause or `cleanup`}}
  %5 = "llvm.landingpad"() : () -> i32
  // expected-error@+1 {{must unwind to a block that starts with a landingpad}}
  %6 = "llvm.invoke"(%i)[^bb1, ^bb1] <{callee = @one, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 1, 0, 0, 0>}> : (i32) -> i32
^bb1:
  llvm.return
}
