// RUN: --convert-scf-to-cf --allow-unregistered-dialect
func.func @conditionals(%c: i1, %x: i32, %y: i32) -> i32 {
  %r = scf.if %c -> i32 {
    scf.if %c { "t.inner"() : () -> () }
    scf.yield %x : i32
  } else { scf.yield %y : i32 }
  return %r : i32
}

func.func @counted(%m: i8, %n: i8, %x: i32) -> i32 {
  %r = scf.for %i = %m to %n step %m iter_args(%a = %x) -> i32 : i8 {
    scf.for unsigned %j = %i to %n step %m : i8 {}
    %v = "t.step"(%a) : (i32) -> i32
    scf.yield %v : i32
  }
  return %r : i32
}

func.func @tested(%x: i32) -> i64 {
  %r = scf.while (%a = %x) : (i32) -> i64 {
    %more, %v = "t.test"(%a) : (i32) -> (i1, i64)
    scf.condition(%more) %v : i64
  } do {
  ^bb0(%b: i64):
    %v = "t.step"(%b) : (i64) -> i32
    scf.yield %v : i32
  }
  return %r : i64
}

func.func @switches(%n: index, %c: i1, %x: i32, %y: i32) -> i32 {
  scf.index_switch %n default {}
  %r = scf.index_switch %n -> i32
  case 4294967296 { scf.yield %x : i32 }
  default {
    %v = scf.execute_region -> i32 no_inline {
      cf.cond_br %c, ^yes, ^no
    ^yes:
      scf.yield %x : i32
    ^no:
      scf.yield %y : i32
    }
    scf.yield %v : i32
  }
  return %r : i32
}

func.func @grids(%m: index, %n: index) -> index {
  scf.forall (%i) in (%n) { "t.point"(%i) : (index) -> () }
  %r = scf.parallel (%i, %j) = (%m, %m) to (%n, %n) step (%m, %n) init (%m) -> index {
    scf.reduce(%j : index) {
    ^bb0(%total: index, %value: index):
      %sum = arith.addi %total, %value : index
      scf.reduce.return %sum : index
    }
  }
  return %r : index
}
