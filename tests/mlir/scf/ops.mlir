// RUN: --allow-unregistered-dialect
// Each op of the scf dialect, with each optional part.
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

