// RUN: --jit=main --verify-diagnostics --split-input-file

// expected-error @+1 {{the symbol "no_such_function" is not defined}}
llvm.func @no_such_function()
llvm.func @unused_and_missing()

llvm.func @main() {
  llvm.call @no_such_function() : () -> ()
  llvm.return
}

// -----

// expected-error @+1 {{cannot be run, since it takes arguments}}
llvm.func @main(%x: i32) {
  llvm.return
}

// -----

// expected-error @+1 {{has no function "main"}}
module {}
