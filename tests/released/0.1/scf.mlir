module {
  func.func @f(%arg0: index, %arg1: i1, %arg2: i32, %arg3: tensor<4xf32>) {
    %0 = scf.for unsigned %arg4 = %arg2 to %arg2 step %arg2 iter_args(%arg5 = %arg0) -> (index)  : i32 {
      scf.yield %arg5 : index
    } {t.a}
    scf.for %arg4 = %arg2 to %arg2 step %arg2  : i32 {
      scf.yield {t.x}
    }
    scf.if %arg1 {
    } else {
    } {t.a}
    scf.execute_region no_inline {
      scf.yield
    } {t.a}
    %1 = scf.execute_region -> i32 no_inline {
      scf.yield %arg2 : i32
    }
    %2 = scf.execute_region -> (() -> ()) {
      %7 = "t.x"() : () -> (() -> ())
      scf.yield %7 : () -> ()
    }
    scf.forall (%arg4, %arg5) in (%arg0, 4) {
    } {mapping = []}
    %3 = scf.forall (%arg4, %arg5) = (0, %arg0) to (%arg0, 4) step (1, 2) shared_outs(%arg6 = %arg3) -> (tensor<4xf32>) {
      scf.forall.in_parallel {
      } {t.a}
    }
    scf.forall () in () {
    }
    scf.parallel (%arg4) = (%arg0) to (%arg0) step (%arg0) {
      scf.reduce 
    } {t.a}
    %4:2 = scf.parallel (%arg4) = (%arg0) to (%arg0) step (%arg0) init (%arg2, %arg2) -> (i32, i32) {
      scf.reduce(%arg2, %arg2 : i32, i32) {
      ^bb0(%arg5: i32, %arg6: i32):
        scf.reduce.return %arg5 {t.a} : i32
      }, {
      ^bb0(%arg5: i32, %arg6: i32):
        scf.reduce.return %arg5 : i32
      } {t.a}
    } {t.a}
    scf.while : () -> () {
      scf.condition(%arg1) {t.a}
    } do {
      scf.yield
    } attributes {t.a}
    %5 = scf.while (%arg4 = %arg2) : (i32) -> i32 {
      scf.condition(%arg1) {t.a} %arg4 : i32
    } do {
    ^bb0(%arg4: i32):
      scf.yield %arg4 : i32
    }
    %6 = scf.index_switch %arg0 {t.a} -> i32 
    case -1 {
      scf.yield %arg2 : i32
    }
    case 3 {
      scf.yield %arg2 : i32
    }
    default {
      scf.yield %arg2 : i32
    }
    scf.index_switch %arg0 
    case 1 {
      scf.yield
    }
    default {
    }
    scf.index_switch %arg0 
    default {
    }
    return
  }
}

// -----
"builtin.module"() ({
  "func.func"() <{function_type = (index, i1, i32, tensor<4xf32>) -> (), sym_name = "f"}> ({
  ^bb0(%arg0: index, %arg1: i1, %arg2: i32, %arg3: tensor<4xf32>):
    %0 = "scf.for"(%arg2, %arg2, %arg2, %arg0) <{unsignedCmp}> ({
    ^bb0(%arg18: i32, %arg19: index):
      "scf.yield"(%arg19) : (index) -> ()
    }) {t.a} : (i32, i32, i32, index) -> index
    "scf.for"(%arg2, %arg2, %arg2) ({
    ^bb0(%arg17: i32):
      "scf.yield"() {t.x} : () -> ()
    }) : (i32, i32, i32) -> ()
    "scf.if"(%arg1) ({
      "scf.yield"() : () -> ()
    }, {
      "scf.yield"() : () -> ()
    }) {t.a} : (i1) -> ()
    "scf.execute_region"() <{no_inline}> ({
      "scf.yield"() : () -> ()
    }) {t.a} : () -> ()
    %1 = "scf.execute_region"() <{no_inline}> ({
      "scf.yield"(%arg2) : (i32) -> ()
    }) : () -> i32
    %2 = "scf.execute_region"() ({
      %7 = "t.x"() : () -> (() -> ())
      "scf.yield"(%7) : (() -> ()) -> ()
    }) : () -> (() -> ())
    "scf.forall"(%arg0) <{mapping = [], operandSegmentSizes = array<i32: 0, 1, 0, 0>, staticLowerBound = array<i64: 0, 0>, staticStep = array<i64: 1, 1>, staticUpperBound = array<i64: -9223372036854775808, 4>}> ({
    ^bb0(%arg15: index, %arg16: index):
      "scf.forall.in_parallel"() ({
      ^bb0:
      }) : () -> ()
    }) : (index) -> ()
    %3 = "scf.forall"(%arg0, %arg0, %arg3) <{operandSegmentSizes = array<i32: 1, 1, 0, 1>, staticLowerBound = array<i64: 0, -9223372036854775808>, staticStep = array<i64: 1, 2>, staticUpperBound = array<i64: -9223372036854775808, 4>}> ({
    ^bb0(%arg12: index, %arg13: index, %arg14: tensor<4xf32>):
      "scf.forall.in_parallel"() ({
      ^bb0:
      }) {t.a} : () -> ()
    }) : (index, index, tensor<4xf32>) -> tensor<4xf32>
    "scf.forall"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64>, staticStep = array<i64>, staticUpperBound = array<i64>}> ({
      "scf.forall.in_parallel"() ({
      ^bb0:
      }) : () -> ()
    }) : () -> ()
    "scf.parallel"(%arg0, %arg0, %arg0) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
    ^bb0(%arg11: index):
      "scf.reduce"() : () -> ()
    }) {t.a} : (index, index, index) -> ()
    %4:2 = "scf.parallel"(%arg0, %arg0, %arg0, %arg2, %arg2) <{operandSegmentSizes = array<i32: 1, 1, 1, 2>}> ({
    ^bb0(%arg6: index):
      "scf.reduce"(%arg2, %arg2) ({
      ^bb0(%arg9: i32, %arg10: i32):
        "scf.reduce.return"(%arg9) {t.a} : (i32) -> ()
      }, {
      ^bb0(%arg7: i32, %arg8: i32):
        "scf.reduce.return"(%arg7) : (i32) -> ()
      }) {t.a} : (i32, i32) -> ()
    }) {t.a} : (index, index, index, i32, i32) -> (i32, i32)
    "scf.while"() ({
      "scf.condition"(%arg1) {t.a} : (i1) -> ()
    }, {
      "scf.yield"() : () -> ()
    }) {t.a} : () -> ()
    %5 = "scf.while"(%arg2) ({
    ^bb0(%arg5: i32):
      "scf.condition"(%arg1, %arg5) {t.a} : (i1, i32) -> ()
    }, {
    ^bb0(%arg4: i32):
      "scf.yield"(%arg4) : (i32) -> ()
    }) : (i32) -> i32
    %6 = "scf.index_switch"(%arg0) <{cases = array<i64: -1, 3>}> ({
      "scf.yield"(%arg2) : (i32) -> ()
    }, {
      "scf.yield"(%arg2) : (i32) -> ()
    }, {
      "scf.yield"(%arg2) : (i32) -> ()
    }) {t.a} : (index) -> i32
    "scf.index_switch"(%arg0) <{cases = array<i64: 1>}> ({
      "scf.yield"() : () -> ()
    }, {
      "scf.yield"() : () -> ()
    }) : (index) -> ()
    "scf.index_switch"(%arg0) <{cases = array<i64>}> ({
      "scf.yield"() : () -> ()
    }) : (index) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

