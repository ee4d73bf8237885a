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
