// RUN: --run=main --split-input-file --verify-diagnostics
func.func @main() {
  // expected-error @below {{is reached, which is undefined behaviour}}
  ub.unreachable
}

// -----

func.func @main() {
  // expected-note @below {{poison}}
  %condition = ub.poison : i1
  // expected-error @below {{poison}}
  scf.if %condition {}
  return
}
