// RUN: --convert-arc-to-llvm --verify-diagnostics --split-input-file
// expected-note @below {{the name is taken here}}
func.func private @swift_retain(i64)
func.func @f(%x: !arc.ref) {
  // expected-error @below {{it needs @swift_retain to be a '!llvm.func<ptr (ptr)>'}}
  arc.retain %x : !arc.ref
  return
}

// -----

func.func @f(%x: !llvm.ptr<1>, %p: !arc.address, %o: !arc.ref) {
  // expected-error @below {{`swift_release` takes a '!llvm.ptr', not a '!llvm.ptr<1>'}}
  arc.release %x : !llvm.ptr<1>
  // expected-error @below {{has no counterpart}}
  %small = arc.load %p : f8E5M2
  // expected-error @below {{limit}}
  %far = arc.field %o[2147483647] : !arc.ref
  return
}
