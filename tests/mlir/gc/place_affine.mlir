// RUN: --gc-place-roots=moving --gc-check-roots --run=main

// The `scf.if` can become branches only after the loop around it has been lowered.
func.func @main() -> i64 {
  %size = arith.constant 8 : i64
  %true = arith.constant true
  %counter = gc.alloc %size : i64
  affine.for %i = 0 to 3 {
    scf.if %true {
      gc.safepoint
    }
    %old = gc.load %counter : !gc.ptr<tracked> -> i64
    %new = arith.addi %old, %size : i64
    gc.store %new, %counter : i64, !gc.ptr<tracked>
  }
  %result = gc.load %counter : !gc.ptr<tracked> -> i64
  return %result : i64
}
