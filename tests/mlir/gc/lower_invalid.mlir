// RUN: --convert-gc-to-llvm --verify-each=false --verify-diagnostics

func.func @f(%p: !gc.ptr<derived>) {
  %aligned = gc.load %p atomic unordered {alignment = 8 : i64} : !gc.ptr<derived> -> i64
  // expected-error @below {{is atomic, so it needs an alignment}}
  %unaligned = gc.load %p atomic unordered : !gc.ptr<derived> -> i64
  return
}
