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

// -----
"builtin.module"() ({
  "gc.runtime"() <{alloc = @allocate, frames = @top, globals = "table", safepoint = @poll, write_barrier = @remember}> : () -> ()
  "func.func"() <{function_type = (i64) -> !gc.ptr<tracked>, sym_name = "allocate", sym_visibility = "private"}> ({
  }) : () -> ()
  "func.func"() <{function_type = () -> (), sym_name = "poll", sym_visibility = "private"}> ({
  }) : () -> ()
  "func.func"() <{function_type = (!gc.ptr<tracked>) -> (), sym_name = "remember", sym_visibility = "private"}> ({
  }) {gc.leaf} : () -> ()
  "gc.global"() <{content = !gc.ptr<untracked>, sym_name = "top"}> : () -> ()
  "gc.global"() <{content = tuple<!gc.ptr<tracked>, i64>, sym_name = "cache", sym_visibility = "private"}> : () -> ()
  "func.func"() <{function_type = (!gc.ptr<untracked>, i64) -> i1, sym_name = "heap"}> ({
  ^bb0(%arg2: !gc.ptr<untracked>, %arg3: i64):
    %5 = "gc.alloc"(%arg3) <{operandSegmentSizes = array<i32: 0, 1, 0>}> : (i64) -> !gc.ptr<tracked>
    %6 = "gc.alloc"(%arg2, %arg3, %5) <{operandSegmentSizes = array<i32: 1, 1, 1>, uninitialized}> : (!gc.ptr<untracked>, i64, !gc.ptr<tracked>) -> !gc.ptr<tracked>
    "gc.safepoint"() : () -> ()
    "gc.safepoint"(%arg2) : (!gc.ptr<untracked>) -> ()
    %7 = "gc.field"(%6) <{offset = 8 : i64}> : (!gc.ptr<tracked>) -> !gc.ptr<derived>
    "gc.write_barrier"(%6, %7, %5) <{operandSegmentSizes = array<i32: 1, 1, 1>}> : (!gc.ptr<tracked>, !gc.ptr<derived>, !gc.ptr<tracked>) -> ()
    %8 = "gc.preserve_begin"(%5, %6) : (!gc.ptr<tracked>, !gc.ptr<tracked>) -> !gc.token
    %9 = "gc.address"(%7) : (!gc.ptr<derived>) -> !gc.ptr<untracked>
    %10 = "gc.loaded"(%6, %9) : (!gc.ptr<tracked>, !gc.ptr<untracked>) -> !gc.ptr<loaded>
    "gc.preserve_end"(%8) : (!gc.token) -> ()
    %11 = "gc.alloca"() <{content = vector<2x!gc.ptr<tracked>>}> : () -> !gc.ptr<untracked>
    %12 = "gc.address_of"() <{global = @cache}> : () -> !gc.ptr<untracked>
    %13 = "gc.global_roots"() : () -> !gc.ptr<untracked>
    %14 = "gc.load"(%12) <{immutable}> : (!gc.ptr<untracked>) -> tuple<!gc.ptr<tracked>, i64>
    %15 = "gc.null"() : () -> !gc.ptr<tracked>
    %16 = "gc.insert"(%14, %15) <{position = 0 : i64}> : (tuple<!gc.ptr<tracked>, i64>, !gc.ptr<tracked>) -> tuple<!gc.ptr<tracked>, i64>
    %17 = "gc.extract"(%16) <{position = 0 : i64}> : (tuple<!gc.ptr<tracked>, i64>) -> !gc.ptr<tracked>
    %18 = "gc.same"(%17, %5) : (!gc.ptr<tracked>, !gc.ptr<tracked>) -> i1
    "func.return"(%18) : (i1) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (!gc.ptr<tracked>, !gc.ptr<derived>) -> (), sym_name = "frames"}> ({
  ^bb0(%arg0: !gc.ptr<tracked>, %arg1: !gc.ptr<derived>):
    %0 = "gc.frame"() <{slots = 3 : i64}> : () -> !gc.ptr<untracked>
    "gc.frame_push"(%0) : (!gc.ptr<untracked>) -> ()
    %1 = "gc.slot"(%0) <{count = 2 : i64, slot = 1 : i64}> : (!gc.ptr<untracked>) -> !gc.ptr<untracked>
    "gc.root"(%arg0, %0) <{slot = 0 : i64}> : (!gc.ptr<tracked>, !gc.ptr<untracked>) -> ()
    %2 = "gc.reload"(%0, %arg0) <{slot = 0 : i64}> : (!gc.ptr<untracked>, !gc.ptr<tracked>) -> !gc.ptr<tracked>
    %3 = "gc.distance"(%arg1, %arg0) : (!gc.ptr<derived>, !gc.ptr<tracked>) -> i64
    %4 = "gc.derive"(%2, %3) : (!gc.ptr<tracked>, i64) -> !gc.ptr<derived>
    "gc.frame_pop"(%0) : (!gc.ptr<untracked>) -> ()
    "func.return"() : () -> ()
  }) {gc.roots = "moving"} : () -> ()
}) : () -> ()

