// The generic form numbers values across the whole file, from the last region to the first.
// RUN: --allow-unregistered-dialect --mlir-print-op-generic
"builtin.module"() ({
  "func.func"() <{function_type = (i1) -> (), sym_name = "first"}> ({
  ^bb0(%arg1: i1):
    %1:2 = "t.pair"(%arg1) <[1]> ({
    }, {
    ^bb0:
    }) {z} : (i1) -> (i1, i8)
    "t.jump"(%1#1)[^bb1, ^bb1] <{p = 1 : i64}> : (i8) -> ()
  ^bb1(%2: i8):  // 2 preds: ^bb0, ^bb0
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (i1) -> (), sym_name = "second"}> ({
  ^bb0(%arg0: i1):
    %0 = "nodot"() : () -> (() -> ())
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
