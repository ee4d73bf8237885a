// RUN: --convert-to-llvm --emit=llvm

func.func private @both(%x: index, %y: i8) -> (index, i8) {
  %wide = arith.index_castui %y : i8 to index
  %sum = arith.addi %x, %wide overflow<nuw> : index
  %low, %high = arith.mulsi_extended %y, %y : i8
  %floor = arith.floordivsi %low, %high : i8
  %most = arith.maxui %floor, %y : i8
  return %sum, %most : index, i8
}

func.func @main(%flag: i1, %f: f32) -> i8 {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : i8
  %code = func.constant @both : (index, i8) -> (index, i8)
  %pair:2 = func.call_indirect %code(%one, %two) : (index, i8) -> (index, i8)
  %g = arith.maximumf %f, %f fastmath<reassoc,nnan> : f32
  %less = arith.cmpf olt, %f, %g : f32
  cf.assert %less, "not \"less\""
  cf.cond_br %flag weights([3, 1]), ^join(%two : i8), ^join(%pair#1 : i8)
^join(%x: i8):
  cf.switch %x : i8, [default: ^done(%one : index), 3: ^join(%x : i8)]
^done(%i: index):
  %result = arith.index_cast %i : index to i8
  return %result : i8
}
