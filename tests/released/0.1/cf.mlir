module {
  func.func @branches(%arg0: i1, %arg1: i8, %arg2: f32) {
    cf.assert %arg0, "must \22hold\22"
    cf.br ^bb1(%arg1, %arg2 : i8, f32)
  ^bb1(%0: i8, %1: f32):  // 3 preds: ^bb0, ^bb1, ^bb3
    cf.cond_br %arg0 weights([9, 1]), ^bb2, ^bb1(%0, %1 : i8, f32)
  ^bb2:  // pred: ^bb1
    cf.cond_br %arg0, ^bb3(%arg1 : i8), ^bb4 {t.note}
  ^bb3(%2: i8):  // 2 preds: ^bb2, ^bb3
    cf.switch %2 : i8, [
      default: ^bb3(%arg1 : i8),
      1: ^bb4,
      254: ^bb1(%arg1, %arg2 : i8, f32)
    ]
  ^bb4:  // 2 preds: ^bb2, ^bb3
    cf.switch %arg1 : i8, [
      default: ^bb5]
  ^bb5:  // 2 preds: ^bb4, ^bb5
    cf.br ^bb5
  }
}

// -----
"builtin.module"() ({
  "func.func"() <{function_type = (i1, i8, f32) -> (), sym_name = "branches"}> ({
  ^bb0(%arg0: i1, %arg1: i8, %arg2: f32):
    "cf.assert"(%arg0) <{msg = "must \22hold\22"}> : (i1) -> ()
    "cf.br"(%arg1, %arg2)[^bb1] : (i8, f32) -> ()
  ^bb1(%0: i8, %1: f32):  // 3 preds: ^bb0, ^bb1, ^bb3
    "cf.cond_br"(%arg0, %0, %1)[^bb2, ^bb1] <{branch_weights = array<i32: 9, 1>, operandSegmentSizes = array<i32: 1, 0, 2>}> : (i1, i8, f32) -> ()
  ^bb2:  // pred: ^bb1
    "cf.cond_br"(%arg0, %arg1)[^bb3, ^bb4] <{operandSegmentSizes = array<i32: 1, 1, 0>}> {t.note} : (i1, i8) -> ()
  ^bb3(%2: i8):  // 2 preds: ^bb2, ^bb3
    "cf.switch"(%2, %arg1, %arg1, %arg2)[^bb3, ^bb4, ^bb1] <{case_operand_segments = array<i32: 0, 2>, case_values = dense<[1, -2]> : vector<2xi8>, operandSegmentSizes = array<i32: 1, 1, 2>}> : (i8, i8, i8, f32) -> ()
  ^bb4:  // 2 preds: ^bb2, ^bb3
    "cf.switch"(%arg1)[^bb5] <{case_operand_segments = array<i32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
  ^bb5:  // 2 preds: ^bb4, ^bb5
    "cf.br"()[^bb5] : () -> ()
  }) : () -> ()
}) : () -> ()

