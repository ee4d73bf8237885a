module {
  gc.runtime alloc @allocate safepoint @poll write_barrier @remember frames @top globals "table"
  func.func private @allocate(i64) -> !gc.ptr<tracked>
  func.func private @poll()
  func.func private @remember(!gc.ptr<tracked>) attributes {gc.leaf}
  gc.global @top : !gc.ptr<untracked>
  gc.global "private" @cache : tuple<!gc.ptr<tracked>, i64>
  func.func @heap(%arg0: !gc.ptr<untracked>, %arg1: i64) -> i1 {
    %0 = gc.alloc %arg1 : i64
    %1 = gc.alloc uninitialized %arg1 : i64 tag %0 : !gc.ptr<tracked> context %arg0 : !gc.ptr<untracked>
    gc.safepoint
    gc.safepoint context %arg0 : !gc.ptr<untracked>
    %2 = gc.field %1[8] : !gc.ptr<tracked>
    gc.write_barrier %1 : !gc.ptr<tracked> at %2 : !gc.ptr<derived> stores %0 : !gc.ptr<tracked>
    %3 = gc.preserve_begin(%0, %1 : !gc.ptr<tracked>, !gc.ptr<tracked>)
    %4 = gc.address %2 : !gc.ptr<derived>
    %5 = gc.loaded %1, %4 : !gc.ptr<tracked>, !gc.ptr<untracked>
    gc.preserve_end %3
    %6 = gc.alloca vector<2x!gc.ptr<tracked>>
    %7 = gc.address_of @cache
    %8 = gc.global_roots
    %9 = gc.load immutable %7 : !gc.ptr<untracked> -> tuple<!gc.ptr<tracked>, i64>
    %10 = gc.null : !gc.ptr<tracked>
    %11 = gc.insert %10, %9[0] : tuple<!gc.ptr<tracked>, i64>
    %12 = gc.extract %11[0] : tuple<!gc.ptr<tracked>, i64>
    %13 = gc.same %12, %0 : !gc.ptr<tracked>
    return %13 : i1
  }
  func.func @frames(%arg0: !gc.ptr<tracked>, %arg1: !gc.ptr<derived>) attributes {gc.roots = "moving"} {
    %0 = gc.frame 3
    gc.frame_push %0
    %1 = gc.slot %0[1] count 2 -> !gc.ptr<untracked>
    gc.root %arg0, %0[0] : !gc.ptr<tracked>
    %2 = gc.reload %0[0] for %arg0 : !gc.ptr<tracked> -> !gc.ptr<tracked>
    %3 = gc.distance %arg1 from %arg0 : !gc.ptr<derived>, !gc.ptr<tracked>
    %4 = gc.derive %2[%3] : !gc.ptr<tracked> to !gc.ptr<derived>
    gc.frame_pop %0
    return
  }
}
