// RUN: --lower-to-llvm --split-input-file --verify-diagnostics

func.func private @make() -> !gc.ptr<tracked>

// expected-error @below {{live across a safepoint without roots}}
func.func @only_types() -> !gc.ptr<tracked> {
  %first = call @make() : () -> !gc.ptr<tracked>
  // expected-note @below {{a root is needed here}}
  %second = call @make() : () -> !gc.ptr<tracked>
  return %first : !gc.ptr<tracked>
}

// -----

func.func private @make() -> !gc.ptr<tracked>

func.func @needs_none(%code: (!gc.ptr<tracked>) -> index, %closure: !gc.ptr<tracked>) -> !gc.ptr<tracked> {
  gc.store %code, %closure : (!gc.ptr<tracked>) -> index, !gc.ptr<tracked>
  %first = call_indirect %code(%closure) : (!gc.ptr<tracked>) -> index
  %second = call @make() : () -> !gc.ptr<tracked>
  gc.store %first, %second : index, !gc.ptr<tracked>
  return %second : !gc.ptr<tracked>
}

// -----

gc.runtime

func.func @no_allocator(%size: i64) {
  // expected-error @below {{names no function for `alloc`}}
  %object = gc.alloc %size : i64
  return
}
