// RUN: --optimize

func.func private @get(%object: !gc.ptr<tracked>) -> i64 {
  %field = gc.field %object[8] : !gc.ptr<tracked>
  %number = gc.load %field : !gc.ptr<derived> -> i64
  return %number : i64
}

// The call is inlined, the stack slot is promoted, the unused object goes, and the load takes the stored value.
func.func @forwards(%size: i64) -> i64 {
  %slot = gc.alloca !gc.ptr<tracked>
  %object = gc.alloc %size : i64
  gc.store %object, %slot : !gc.ptr<tracked>, !gc.ptr<untracked>
  %field = gc.field %object[8] : !gc.ptr<tracked>
  gc.store %size, %field : i64, !gc.ptr<derived>
  %unused = gc.alloc %size : i64
  %same = gc.load %slot : !gc.ptr<untracked> -> !gc.ptr<tracked>
  %number = call @get(%same) : (!gc.ptr<tracked>) -> i64
  return %number : i64
}

// An address from before a safepoint is not reused after it.
func.func @addresses(%object: !gc.ptr<tracked>) -> i1 {
  %before = gc.address %object : !gc.ptr<tracked>
  gc.safepoint
  %after = gc.address %object : !gc.ptr<tracked>
  %same = gc.same %before, %after : !gc.ptr<untracked>
  return %same : i1
}
