module {
  func.func private @apply(i64, !gc.ptr<tracked>) -> !gc.ptr<tracked>
  func.func @host(%arg0: !gc.ptr<tracked>, %arg1: i64) -> !gc.ptr<tracked> {
    %0 = gc.cast %arg0 : !gc.ptr<tracked> to !gc.ptr<derived>
    %1 = gc.offset %0[%arg1] : (!gc.ptr<derived>, i64) -> !gc.ptr<derived>, i8
    %2 = gc.load %1 atomic unordered {alignment = 8 : i64} : !gc.ptr<derived> -> !gc.ptr<tracked>
    gc.store volatile %2, %0 : !gc.ptr<tracked>, !gc.ptr<derived>
    %3:2 = gc.cmpxchg %1, %2, %arg0 seq_cst monotonic : !gc.ptr<derived>, !gc.ptr<tracked>
    %4 = gc.atomicrmw "xchg" %1, %3#0 acq_rel : !gc.ptr<derived>, !gc.ptr<tracked>
    %5 = gc.int_to_ptr %arg1 : i64 to !gc.ptr<untracked>
    %6 = gc.ptr_to_int %5 : !gc.ptr<untracked> to i64
    gc.call via %5 : !gc.ptr<untracked>(%1) roots(%arg0 : !gc.ptr<tracked>) : (!gc.ptr<derived>) -> ()
    %7 = gc.call @apply(%6, %4) boxed_from 1 : (i64, !gc.ptr<tracked>) -> !gc.ptr<tracked>
    gc.return %7 : !gc.ptr<tracked>
  }
}

// -----
"builtin.module"() ({
  "func.func"() <{function_type = (i64, !gc.ptr<tracked>) -> !gc.ptr<tracked>, sym_name = "apply", sym_visibility = "private"}> ({
  }) : () -> ()
  "func.func"() <{function_type = (!gc.ptr<tracked>, i64) -> !gc.ptr<tracked>, sym_name = "host"}> ({
  ^bb0(%arg0: !gc.ptr<tracked>, %arg1: i64):
    %0 = "gc.cast"(%arg0) : (!gc.ptr<tracked>) -> !gc.ptr<derived>
    %1 = "gc.offset"(%0, %arg1) <{elem_type = i8}> : (!gc.ptr<derived>, i64) -> !gc.ptr<derived>
    %2 = "gc.load"(%1) <{alignment = 8 : i64, ordering = 1 : i64}> : (!gc.ptr<derived>) -> !gc.ptr<tracked>
    "gc.store"(%2, %0) <{volatile_}> : (!gc.ptr<tracked>, !gc.ptr<derived>) -> ()
    %3:2 = "gc.cmpxchg"(%1, %2, %arg0) <{failure_ordering = 2 : i64, success_ordering = 7 : i64}> : (!gc.ptr<derived>, !gc.ptr<tracked>, !gc.ptr<tracked>) -> (!gc.ptr<tracked>, i1)
    %4 = "gc.atomicrmw"(%1, %3#0) <{operation = "xchg", ordering = 6 : i64}> : (!gc.ptr<derived>, !gc.ptr<tracked>) -> !gc.ptr<tracked>
    %5 = "gc.int_to_ptr"(%arg1) : (i64) -> !gc.ptr<untracked>
    %6 = "gc.ptr_to_int"(%5) : (!gc.ptr<untracked>) -> i64
    "gc.call"(%5, %1, %arg0) <{operandSegmentSizes = array<i32: 1, 1, 1>}> : (!gc.ptr<untracked>, !gc.ptr<derived>, !gc.ptr<tracked>) -> ()
    %7 = "gc.call"(%6, %4) <{boxed_from = 1 : i32, callee = @apply, operandSegmentSizes = array<i32: 0, 2, 0>}> : (i64, !gc.ptr<tracked>) -> !gc.ptr<tracked>
    "gc.return"(%7) : (!gc.ptr<tracked>) -> ()
  }) : () -> ()
}) : () -> ()

