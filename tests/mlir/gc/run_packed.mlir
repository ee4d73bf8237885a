// RUN: --run=main --verify-diagnostics

func.func @main() {
  %size = arith.constant 16 : i64
  %object = gc.alloc %size : i64
  %bytes = gc.load %object : !gc.ptr<tracked> -> vector<8xi8>
  // expected-error @below {{cannot keep the packed lanes}}
  %bits = gc.load %object : !gc.ptr<tracked> -> vector<8xi1>
  return
}
