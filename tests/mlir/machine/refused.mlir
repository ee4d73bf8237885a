// RUN: --emit=object --target=x86_64-linux-gnu --verify-diagnostics
// What cannot be compiled is an error at its op.

llvm.func @assembly() {
  // expected-error @+1 {{inline assembly is not supported}}
  llvm.inline_asm has_side_effects "nop", "" : () -> ()
  llvm.return
}

llvm.func @instruction_after_a_directive() {
  // expected-error @+1 {{inline assembly is not supported}}
  llvm.inline_asm has_side_effects "# comment\0A.p2align 4; nop", "" : () -> ()
  llvm.return
}

llvm.func @named_register() {
  // expected-error @+1 {{reads a register by its name}}
  %x = llvm.inline_asm "", "={rsp}" : () -> i64
  llvm.return
}

llvm.func @overaligned_copy(%p: !llvm.ptr, %code: !llvm.ptr) {
  // expected-error @+1 {{a `byval` argument can be aligned to at most}}
  llvm.call %code(%p) : !llvm.ptr, (!llvm.ptr {llvm.byval = i64, llvm.align = 8192 : i64}) -> ()
  llvm.return
}

// expected-error @+1 {{x86_fp80}}
llvm.func @long_double(%x: f80) {
  llvm.return
}

llvm.func @wide(%p: !llvm.ptr) {
  // expected-error @+1 {{the type 'i129' does not have from 1 to 128 bits}}
  %x = llvm.load %p : !llvm.ptr -> i129
  llvm.return
}

llvm.func @scalable(%p: !llvm.ptr) {
  // expected-error @+1 {{is scalable}}
  %x = llvm.load %p : !llvm.ptr -> vector<[4]xi32>
  llvm.return
}

llvm.func @huge_value(%p: !llvm.ptr) {
  // expected-error @+1 {{past the limit of 4096 members}}
  %x = llvm.load %p : !llvm.ptr -> !llvm.array<1000000000 x array<0 x i8>>
  llvm.return
}

llvm.func @huge_frame() {
  %count = llvm.mlir.constant(4000000000 : i64) : i64
  // expected-error @+1 {{the stack slots of its function are past the limit}}
  %slot = llvm.alloca %count x i8 : (i64) -> !llvm.ptr
  llvm.return
}

llvm.func @unknown_intrinsic() {
  // expected-error @+1 {{the intrinsic "llvm.x86.rdtsc" is not supported}}
  %time = llvm.call_intrinsic "llvm.x86.rdtsc"() : () -> i64
  llvm.return
}

llvm.func @mistyped_intrinsic(%x: i32, %y: i64) {
  // expected-error @+1 {{must have one type}}
  %z = llvm.call_intrinsic "llvm.smax.i32"(%x, %y) : (i32, i64) -> i32
  llvm.return
}

llvm.func @mistyped_result(%x: i32) {
  // expected-error @+1 {{its result does not fit its operands}}
  %z = llvm.call_intrinsic "llvm.ctpop.i32"(%x) : (i32) -> f32
  llvm.return
}

llvm.func @wide_atomic(%p: !llvm.ptr) {
  // expected-error @+1 {{must have 8, 16, 32 or 64 bits}}
  %x = llvm.load %p atomic acquire {alignment = 16} : !llvm.ptr -> i128
  llvm.return
}

llvm.func @misaligned_atomic(%p: !llvm.ptr) {
  // expected-error @+1 {{must be aligned to its size}}
  %x = llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i64
  llvm.return
}

// expected-error @+1 {{the calling convention win64cc is not supported}}
llvm.func win64cc @other_convention() {
  llvm.return
}

// expected-error @+1 {{`llvm.nest` is not supported}}
llvm.func @special_register(%chain: !llvm.ptr {llvm.nest}) {
  llvm.return
}

// expected-error @+1 {{is no plain pointer}}
llvm.func @segment(%p: !llvm.ptr<256>) {
  llvm.return
}

llvm.func @bundle(%code: !llvm.ptr) {
  // expected-error @+1 {{the operand bundle "deopt" is not supported}}
  llvm.call %code() ["deopt"()] : !llvm.ptr, () -> ()
  llvm.return
}

llvm.func @not_variadic(%list: !llvm.ptr) {
  // expected-error @+1 {{its function is not variadic}}
  llvm.intr.vastart %list : !llvm.ptr
  llvm.return
}

// expected-error @+1 {{the globals are past the limit}}
llvm.mlir.global constant @huge(dense<1> : tensor<1000000000xi32>) : !llvm.array<1000000000 x i32>
