// RUN: --run=start --verify-diagnostics

func.func @start() -> i64 attributes {gc.roots = "marking"} {
  %size = arith.constant 8 : i64
  %object = gc.alloc %size : i64
  // expected-note @below {{it was freed at this safepoint}}
  gc.safepoint
  // expected-error @below {{uses a dangling pointer: the collector has freed its object}}
  %number = gc.load %object : !gc.ptr<tracked> -> i64
  return %number : i64
}
