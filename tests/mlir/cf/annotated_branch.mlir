// RUN: --canonicalize --allow-unregistered-dialect
// A block that only branches on is not skipped if its branch has something to say.
module {
  func.func @latch() {
    cf.br ^bb1
  ^bb1:  // 2 preds: ^bb0, ^bb2
    %0 = "t.more"() : () -> i1
    cf.cond_br %0, ^bb2, ^bb3
  ^bb2:  // pred: ^bb1
    cf.br ^bb1 {t.unroll = 4 : i64}
  ^bb3:  // pred: ^bb1
    return
  }
}
