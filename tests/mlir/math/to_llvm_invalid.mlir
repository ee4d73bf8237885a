// RUN: --lower-to-llvm --split-input-file --verify-diagnostics
// expected-note @below {{rename this, or make it private}}
func.func @sin(%x: f64) -> f64 {
  // expected-error @below {{needs `sin` of the C library, but the module has another symbol of that name}}
  %y = math.sin %x : f64
  return %y : f64
}

// -----

// A declaration of the same function is no other symbol, and a square root needs no call.
func.func private @erf(f64) -> f64
func.func @sqrt(%x: f64) -> f64 {
  %y = math.erf %x : f64
  %z = math.sqrt %y : f64
  return %z : f64
}

// -----

func.func @f(%x: vector<[4]xf32>) {
  %0 = math.exp %x : vector<[4]xf32>
  // expected-error @below {{a call for each element of a scalable vector}}
  %1 = math.erf %x : vector<[4]xf32>
  return
}
