// RUN: --canonicalize=test-convergence=true --allow-unregistered-dialect
func.func @trip_counts(%n: i8, %x: i32) -> i32 {
  %zero = arith.constant 0 : i8
  %five = arith.constant 5 : i8
  %high = arith.constant -100 : i8
  %never = scf.for %i = %zero to %high step %five iter_args(%a = %x) -> i32 : i8 {
    %v = "t.never"(%a) : (i32) -> i32
    scf.yield %v : i32
  }
  scf.for unsigned %i = %zero to %high step %five : i8 { "t.often"(%i) : (i8) -> () }
  %once = scf.for %i = %zero to %five step %five iter_args(%a = %never) -> i32 : i8 {
    %v = "t.once"(%i, %a) : (i8, i32) -> i32
    scf.yield %v : i32
  }
  %exact = arith.addi %n, %five overflow<nsw> : i8
  scf.for %i = %n to %exact step %five : i8 { "t.once"(%i) : (i8) -> () }
  %wrapping = arith.addi %n, %five : i8
  scf.for %i = %n to %wrapping step %five : i8 { "t.perhaps"(%i) : (i8) -> () }
  return %once : i32
}

func.func @carried_values(%m: index, %n: index, %x: i32, %y: i32) -> (i32, i32, i32, i32, i32) {
  %r:6 = scf.for %i = %m to %n step %m iter_args(%a = %x, %b = %x, %c = %x, %d = %y, %e = %y, %unused = %y)
      -> (i32, i32, i32, i32, i32, i32) {
    %v = "t.step"(%a, %c, %e) : (i32, i32, i32) -> i32
    scf.yield %b, %a, %y, %v, %v, %x : i32, i32, i32, i32, i32, i32
  }
  return %r#0, %r#1, %r#2, %r#3, %r#4 : i32, i32, i32, i32, i32
}

func.func @sure_to_run(%x: i32, %y: i32) -> i32 {
  %one = arith.constant 1 : index
  %ten = arith.constant 10 : index
  %r = scf.for %i = %one to %ten step %one iter_args(%a = %x) -> i32 { scf.yield %y : i32 }
  return %r : i32
}

func.func @while_false(%x: i32) -> i32 {
  %false = arith.constant false
  %r = scf.while (%a = %x) : (i32) -> i32 {
    %v = "t.before"(%a) : (i32) -> i32
    scf.condition(%false) %v : i32
  } do {
  ^bb0(%b: i32):
    scf.yield %b : i32
  }
  return %r : i32
}

func.func @while_known_conditions(%x: i32, %end: i32) {
  %r:2 = scf.while (%a = %x) : (i32) -> (i32, i1) {
    %more = arith.cmpi slt, %a, %end : i32
    scf.condition(%more) %a, %more : i32, i1
  } do {
  ^bb0(%b: i32, %passed: i1):
    %same = arith.cmpi slt, %b, %end : i32
    %opposite = arith.cmpi sge, %b, %end : i32
    %other = arith.cmpi ult, %b, %end : i32
    %v = "t.step"(%passed, %same, %opposite, %other) : (i1, i1, i1, i1) -> i32
    scf.yield %v : i32
  }
  return
}

func.func @while_selection(%x: i32, %y: i32) -> (i32, i32) {
  %r:3 = scf.while : () -> (i32, i32, i32) {
    %more = "t.more"() : () -> i1
    %s = arith.select %more, %x, %y : i32
    %t = arith.select %more, %y, %x : i32
    %zero = arith.constant 0 : i32
    %u = arith.select %more, %x, %zero : i32
    scf.condition(%more) %s, %t, %u : i32, i32, i32
  } do {
  ^bb0(%a: i32, %b: i32, %c: i32):
    "t.use"(%a, %c) : (i32, i32) -> ()
    scf.yield
  }
  return %r#1, %r#2 : i32, i32
}

func.func @while_guarded_work(%x: i32) -> i32 {
  %r = scf.while (%a = %x) : (i32) -> i32 {
    %more, %item = "t.next"(%a) : (i32) -> (i1, i64)
    %s = scf.if %more -> i32 {
      %v = "t.work"(%item) : (i64) -> i32
      scf.yield %v : i32
    } else { scf.yield %a : i32 }
    scf.condition(%more) %s : i32
  } do {
  ^bb0(%b: i32):
    scf.yield %b : i32
  }
  return %r : i32
}

func.func @while_shuffled(%x: i8, %y: i16, %z: i32) -> (i32, i8, i16) {
  %r:3 = scf.while (%a = %x, %b = %y, %c = %z) : (i8, i16, i32) -> (i32, i8, i16) {
    %more = "t.more"() : () -> i1
    scf.condition(%more) %c, %a, %b : i32, i8, i16
  } do {
  ^bb0(%f: i32, %d: i8, %e: i16):
    %v:3 = "t.step"(%d, %e, %f) : (i8, i16, i32) -> (i8, i16, i32)
    scf.yield %v#0, %v#1, %v#2 : i8, i16, i32
  }
  return %r#0, %r#1, %r#2 : i32, i8, i16
}

func.func @parallel_dimensions(%m: index, %n: index) -> index {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.parallel (%i, %j) = (%m, %two) to (%n, %one) step (%one, %one) { "t.never"() : () -> () }
  scf.parallel (%i, %j) = (%one, %m) to (%two, %n) step (%one, %one) { "t.row"(%i, %j) : (index, index) -> () }
  %r = scf.parallel (%i) = (%one) to (%two) step (%two) init (%m) -> index {
    scf.reduce(%i : index) {
    ^bb0(%total: index, %value: index):
      %v = "t.combine"(%total, %value) : (index, index) -> index
      scf.reduce.return %v : index
    }
  }
  return %r : index
}

func.func @nested_parallel(%m: index, %n: index) {
  %one = arith.constant 1 : index
  %nine = arith.constant 9 : index
  scf.parallel (%i) = (%m) to (%n) step (%m) {
    scf.parallel (%j) = (%one) to (%nine) step (%one) {
      scf.parallel (%k) = (%i) to (%n) step (%m) { "t.point"(%i, %j, %k) : (index, index, index) -> () }
    }
  }
  return
}

func.func @forall_dimensions(%n: index) {
  %one = arith.constant 1 : index
  scf.forall (%i, %j) in (%n, 0) { "t.never"() : () -> () }
  scf.forall (%i, %j) in (%one, %n) { "t.row"(%i, %j) : (index, index) -> () }
  scf.forall (%i) = (3) to (5) step (2) { "t.once"(%i) : (index) -> () }
  scf.forall (%i) in (%one) { "t.mapped"(%i) : (index) -> () } {mapping = [#t.thread]}
  return
}

func.func @forall_outputs(%x: tensor<2xi8>, %y: tensor<4xi8>) -> (tensor<2xi8>, tensor<4xi8>) {
  %r:2 = scf.forall (%i) in (4) shared_outs(%read = %x, %written = %y) -> (tensor<2xi8>, tensor<4xi8>) {
    %v = "t.read"(%read) : (tensor<2xi8>) -> i8
    scf.forall.in_parallel { "t.write"(%v, %written, %i) : (i8, tensor<4xi8>, index) -> () }
  }
  return %r#0, %r#1 : tensor<2xi8>, tensor<4xi8>
}
