// RUN: --gc-place-roots=moving --gc-check-roots

// The path that returns at once gets no frame, and the field is computed again from the reloaded object.
func.func @sunk(%c: i1, %object: !gc.ptr<tracked>, %zero: i64) -> i64 {
  %field = gc.field %object[8] : !gc.ptr<tracked>
  cf.cond_br %c, ^slow, ^fast
^fast:
  return %zero : i64
^slow:
  gc.safepoint
  gc.safepoint
  %number = gc.load %field : !gc.ptr<derived> -> i64
  return %number : i64
}

// The cursor gets a block argument for its base, and keeps its distance from that.
func.func @walk(%c: i1, %object: !gc.ptr<tracked>) {
  %start = gc.field %object[0] : !gc.ptr<tracked>
  cf.br ^loop(%start : !gc.ptr<derived>)
^loop(%cursor: !gc.ptr<derived>):
  gc.safepoint
  %next = gc.field %cursor[8] : !gc.ptr<derived>
  cf.cond_br %c, ^loop(%next : !gc.ptr<derived>), ^end
^end:
  return
}

// The store comes before the loop, and a region without a safepoint uses the reloaded pointer.
func.func @invariant(%c: i1, %object: !gc.ptr<tracked>, %zero: i64) {
  cf.br ^loop
^loop:
  gc.safepoint
  scf.if %c {
    gc.store %zero, %object : i64, !gc.ptr<tracked>
  }
  cf.cond_br %c, ^loop, ^end
^end:
  return
}
