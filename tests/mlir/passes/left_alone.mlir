// A call that control never reaches stays, and so does a region that an unknown op may leave.
// RUN: --allow-unregistered-dialect --inline=default-pipeline=cse --canonicalize='region-simplify=disabled'
module {
  func.func @same(%arg0: i32) -> i32 {
    return %arg0 : i32
  }
  func.func @unreachable_cycle() {
    return
  ^bb1:  // no predecessors
    %0 = call @same(%0) : (i32) -> i32
    "t.use"(%0) : (i32) -> ()
    return
  }
  func.func @unknown_exit(%arg0: i1) {
    scf.execute_region {
      cf.cond_br %arg0, ^bb1, ^bb2
    ^bb1:  // pred: ^bb0
      scf.yield
    ^bb2:  // pred: ^bb0
      "t.leave"() : () -> ()
    }
    return
  }
}
