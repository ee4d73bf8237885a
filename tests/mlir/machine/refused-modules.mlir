// RUN: --jit=main --verify-diagnostics --split-input-file
// What is wrong with a module as a whole.

llvm.mlir.global @target(0 : i32) : i32

// expected-error @+1 {{the linker cannot compute its value}}
llvm.mlir.global @truncated() : i16 {
  %address = llvm.mlir.addressof @target : !llvm.ptr
  %bits = llvm.ptrtoint %address : !llvm.ptr to i16
  llvm.return %bits : i16
}

llvm.func @main() {
  llvm.return
}

// -----

// expected-error @+1 {{--lower-to-llvm must come first}}
func.func @not_lowered() {
  return
}

llvm.func @main() {
  llvm.return
}

// -----

// expected-error @+1 {{it is for the target "riscv64-unknown-linux-gnu"}}
module attributes {llvm.target_triple = "riscv64-unknown-linux-gnu"} {
  llvm.func @main() {
    llvm.return
  }
}

// -----

// expected-error @+1 {{not little-endian with pointers of 64 bits}}
module attributes {llvm.data_layout = "e-p:32:32"} {
  llvm.func @main() {
    llvm.return
  }
}

// -----

// expected-error @+1 {{module-level inline assembly}}
module attributes {llvm.module_asm = ["nop"]} {
  llvm.func @main() {
    llvm.return
  }
}
