// A suggested name keeps clear of those around it, also across isolated ops, but not of those beside it.
// RUN: --allow-unregistered-dialect
module {
  %c1_i8 = arith.constant 1 : i8
  "t.a"() ({
    %c2_i8 = arith.constant 2 : i8
    builtin.module {
      %c1_i8_0 = arith.constant 1 : i8
      %c2_i8_1 = arith.constant 2 : i8
      %c3_i8 = arith.constant 3 : i8
    }
  }, {
    %c3_i8 = arith.constant 3 : i8
    builtin.module {
      %c2_i8 = arith.constant 2 : i8
      module {
        %c3_i8_0 = arith.constant 3 : i8
        %c2_i8_1 = arith.constant 2 : i8
      }
    }
  }) : () -> ()
}

