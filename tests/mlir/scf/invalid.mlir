// RUN: --split-input-file --verify-diagnostics --allow-unregistered-dialect
// Each rule has a case that breaks it, then a near miss.

func.func @f() {
  "t.holder"() ({
    // expected-error @below {{must stand directly in 'scf.execute_region' or 'scf.for' or 'scf.if' or 'scf.index_switch' or 'scf.while'}}
    scf.yield
  }) : () -> ()
  return
}

// -----

func.func @f() {
  "t.holder"() ({
    scf.execute_region { scf.yield }
  }) : () -> ()
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{needs its operand `condition` to be i1, not 'i32'}}
  "scf.if"(%x) ({ scf.yield }, {}) : (i32) -> ()
  return
}

// -----

func.func @f(%c: i1) {
  "scf.if"(%c) ({ scf.yield }, {}) : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{has results, so it needs an `else` region}}
  %r = scf.if %c -> i32 {
    scf.yield %x : i32
  }
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  %r = scf.if %c -> i32 {
    scf.yield %x : i32
  } else { scf.yield %x : i32 }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{needs exactly one block in its region `then_region`}}
  "scf.if"(%c) ({}, { scf.yield }) : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1) {
  "scf.if"(%c) ({ scf.yield }, {}) : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{does not allow its regions to take arguments}}
  "scf.if"(%c) ({ ^a(%z: i32): scf.yield }, {}) : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1) {
  "scf.if"(%c) ({ ^a: scf.yield }, {}) : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{allows at most one block in its region `else_region`}}
  "scf.if"(%c) ({ scf.yield }, { scf.yield ^b: scf.yield }) : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1) {
  "scf.if"(%c) ({ scf.yield }, { scf.yield }) : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{must end its regions with 'scf.yield'}}
  "scf.if"(%c) ({
    // expected-note @below {{this is 't.end'}}
    "t.end"() : () -> ()
  }, {}) : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1) {
  "scf.if"(%c) ({
    scf.yield
  }, {}) : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1, %x: i32, %y: i64) {
  // expected-error @below {{passes 'i64' as value #0 from 'scf.yield' to its results, not 'i32'}}
  %r = scf.if %c -> i32 {
    scf.yield %x : i32
  } else {
    // expected-note @below {{passed here}}
    scf.yield %y : i64
  }
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  %r = scf.if %c -> i32 {
    scf.yield %x : i32
  } else {
    scf.yield %x : i32
  }
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{passes 1 value from 'scf.yield' to its results, not 0}}
  scf.if %c {
    // expected-note @below {{passed here}}
    scf.yield %x : i32
  }
  return
}

// -----

func.func @f(%c: i1) {
  scf.if %c {
    scf.yield
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{has the case 1 twice}}
  scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default {}
  return
}

// -----

func.func @f(%n: index) {
  scf.index_switch %n case 1 { scf.yield } case -1 { scf.yield } default {}
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{has 1 case, but regions for 0}}
  "scf.index_switch"(%n) <{cases = array<i64: 1>}> ({ scf.yield }) : (index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  "scf.index_switch"(%n) <{cases = array<i64>}> ({ scf.yield }) : (index) -> ()
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{needs its operand `index` to be index, not 'i32'}}
  "scf.index_switch"(%x) <{cases = array<i64>}> ({ scf.yield }) : (i32) -> ()
  return
}

// -----

func.func @f(%n: index) {
  "scf.index_switch"(%n) <{cases = array<i64>}> ({ scf.yield }) : (index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{needs `cases` to be a dense array of i64, not array<i32>}}
  "scf.index_switch"(%n) <{cases = array<i32>}> ({ scf.yield }) : (index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  "scf.index_switch"(%n) <{cases = array<i64>}> ({ scf.yield }) : (index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{needs exactly one block in its region `case_regions`}}
  scf.index_switch %n case 1 { } default {}
  return
}

// -----

func.func @f(%n: index) {
  scf.index_switch %n case 1 { scf.yield } default {}
  return
}

// -----

func.func @f(%n: index, %x: i32, %y: i64) {
  // expected-error @below {{passes 'i64' as value #0 from 'scf.yield' to its results, not 'i32'}}
  %r = scf.index_switch %n -> i32
  // expected-note @below {{passed here}}
  case 0 { scf.yield %y : i64 }
  default { scf.yield %x : i32 }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.index_switch %n -> i32
  case 0 { scf.yield %x : i32 }
  default { scf.yield %x : i32 }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @below {{passes 0 values from 'scf.yield' to its results, not 1}}
  // expected-note @below {{passed here}}
  %r = scf.index_switch %n -> i32
  case 0 { scf.yield %x : i32 }
  default { }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.index_switch %n -> i32
  case 0 { scf.yield %x : i32 }
  default { scf.yield %x : i32 }
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs a block in its region}}
  scf.execute_region {}
  return
}

// -----

func.func @f() {
  scf.execute_region { scf.yield }
  return
}

// -----

func.func @f() {
  // expected-error @below {{does not allow its regions to take arguments}}
  scf.execute_region { ^a(%z: i32): scf.yield }
  return
}

// -----

func.func @f() {
  scf.execute_region { ^a: scf.yield }
  return
}

// -----

func.func @f(%c: i1, %y: i64) {
  // expected-error @below {{passes 'i64' as value #0 from 'scf.yield' to its results, not 'i32'}}
  %r = scf.execute_region -> i32 {
    cf.cond_br %c, ^a, ^b
^a:
    "t.abort"() : () -> ()
^b:
    // expected-note @below {{passed here}}
    scf.yield %y : i64
  }
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  %r = scf.execute_region -> i32 {
    cf.cond_br %c, ^a, ^b
^a:
    "t.abort"() : () -> ()
^b:
    scf.yield %x : i32
  }
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @below {{needs its operand `lower_bound` to be a signless integer or index, not 'f32'}}
  scf.for %i = %f to %f step %f : f32 {}
  return
}

// -----

func.func @f(%x: i32) {
  scf.for %i = %x to %x step %x : i32 {}
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @below {{needs one type for `lower_bound`, `upper_bound`, `step`, not 'index', 'index', 'i32'}}
  "scf.for"(%n, %n, %x) ({ ^a(%i: index): scf.yield }) : (index, index, i32) -> ()
  return
}

// -----

func.func @f(%n: index) {
  "scf.for"(%n, %n, %n) ({ ^a(%i: index): scf.yield }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{needs its body to take a counter of type 'index' first}}
  "scf.for"(%n, %n, %n) ({ ^a(%i: i32): scf.yield }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  "scf.for"(%n, %n, %n) ({ ^a(%i: index): scf.yield }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{passes 0 values from its operands to region #0, not 1}}
  "scf.for"(%n, %n, %n) ({ ^a(%i: index, %j: index): scf.yield }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  "scf.for"(%n, %n, %n) ({ ^a(%i: index): scf.yield }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @below {{carries 1 value, but has 0 results}}
  "scf.for"(%n, %n, %n, %x) ({ ^a(%i: index, %j: i32): scf.yield %j : i32 }) : (index, index, index, i32) -> ()
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = "scf.for"(%n, %n, %n, %x) ({ ^a(%i: index, %j: i32): scf.yield %j : i32 }) : (index, index, index, i32) -> (i32)
  return
}

// -----

func.func @f(%n: index, %y: i64) {
  // expected-error @below {{passes 'i64' as value #0 from its operands to region #0, not 'i32'}}
  %r = "scf.for"(%n, %n, %n, %y) ({ ^a(%i: index, %j: i32): scf.yield %j : i32 }) : (index, index, index, i64) -> i32
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = "scf.for"(%n, %n, %n, %x) ({ ^a(%i: index, %j: i32): scf.yield %j : i32 }) : (index, index, index, i32) -> i32
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @below {{passes 'i32' as value #0 from its operands to its results, not 'i64'}}
  %r = "scf.for"(%n, %n, %n, %x) ({ ^a(%i: index, %j: i32): scf.yield %j : i32 }) : (index, index, index, i32) -> i64
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = "scf.for"(%n, %n, %n, %x) ({ ^a(%i: index, %j: i32): scf.yield %j : i32 }) : (index, index, index, i32) -> i32
  return
}

// -----

func.func @f(%n: index, %x: i32, %y: i64) {
  // expected-error @below {{passes 'i64' as value #0 from 'scf.yield' to region #0, not 'i32'}}
  %r = scf.for %i = %n to %n step %n iter_args(%j = %x) -> i32 {
    // expected-note @below {{passed here}}
    scf.yield %y : i64
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.for %i = %n to %n step %n iter_args(%j = %x) -> i32 {
    scf.yield %x : i32
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @below {{passes 0 values from 'scf.yield' to region #0, not 1}}
  %r = scf.for %i = %n to %n step %n iter_args(%j = %x) -> i32 {
    // expected-note @below {{passed here}}
    scf.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.for %i = %n to %n step %n iter_args(%j = %x) -> i32 {
    scf.yield %j : i32
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @below {{this loop starts with 2 values, but gives 1 type for them}}
  %r = scf.for %i = %n to %n step %n iter_args(%j = %x, %k = %x) -> i32 { scf.yield %j : i32 }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.for %i = %n to %n step %n iter_args(%j = %x) -> i32 { scf.yield %j : i32 }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{must end its regions with 'scf.yield'}}
  // expected-note @below {{this is 't.end'}}
  "scf.for"(%n, %n, %n) ({ ^a(%i: index): "t.end"() : () -> () }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  "scf.for"(%n, %n, %n) ({ ^a(%i: index): scf.yield }) : (index, index, index) -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{must end its first region with 'scf.condition'}}
  scf.while : () -> () {
    // expected-note @below {{this is 'scf.yield'}}
    scf.yield
  } do { scf.yield }
  return
}

// -----

func.func @f(%c: i1) {
  scf.while : () -> () {
    scf.condition(%c)
  } do { scf.yield }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{must end its second region with 'scf.yield'}}
  scf.while : () -> () { scf.condition(%c) } do {
    // expected-note @below {{this is 'scf.condition'}}
    scf.condition(%c)
  }
  return
}

// -----

func.func @f(%c: i1) {
  scf.while : () -> () { scf.condition(%c) } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{needs its operand `condition` to be i1, not 'i32'}}
  scf.while : () -> () { "scf.condition"(%x) : (i32) -> () } do { scf.yield }
  return
}

// -----

func.func @f(%c: i1) {
  scf.while : () -> () { "scf.condition"(%c) : (i1) -> () } do { scf.yield }
  return
}

// -----

func.func @f(%c: i1) {
  scf.execute_region {
    // expected-error @below {{must stand directly in 'scf.while'}}
    scf.condition(%c)
  }
  return
}

// -----

func.func @f(%c: i1) {
  scf.while : () -> () {
    scf.condition(%c)
  } do { scf.yield }
  return
}

// -----

func.func @f(%c: i1, %x: i32, %y: i64) {
  // expected-error @below {{passes 'i64' as value #0 from its operands to region #0, not 'i32'}}
  "scf.while"(%y) ({ ^a(%z: i32): scf.condition(%c) }, { scf.yield %x : i32 }) : (i64) -> ()
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  "scf.while"(%x) ({ ^a(%z: i32): scf.condition(%c) }, { scf.yield %x : i32 }) : (i32) -> ()
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{passes 'i32' as value #0 from 'scf.condition' to region #1, not 'i64'}}
  %r = scf.while : () -> i32 {
    // expected-note @below {{passed here}}
    scf.condition(%c) %x : i32
  } do { ^a(%z: i64): scf.yield }
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  %r = scf.while : () -> i32 {
    scf.condition(%c) %x : i32
  } do { ^a(%z: i32): scf.yield }
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{passes 'i32' as value #0 from 'scf.condition' to its results, not 'i64'}}
  %r = scf.while : () -> i64 {
    // expected-note @below {{passed here}}
    scf.condition(%c) %x : i32
  } do { ^a(%z: i32): scf.yield }
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  %r = scf.while : () -> i32 {
    scf.condition(%c) %x : i32
  } do { ^a(%z: i32): scf.yield }
  return
}

// -----

func.func @f(%c: i1, %x: i32, %y: i64) {
  // expected-error @below {{passes 'i64' as value #0 from 'scf.yield' to region #0, not 'i32'}}
  scf.while (%z = %x) : (i32) -> () { scf.condition(%c) } do {
    // expected-note @below {{passed here}}
    scf.yield %y : i64
  }
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  scf.while (%z = %x) : (i32) -> () { scf.condition(%c) } do {
    scf.yield %x : i32
  }
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{this loop starts with 1 value, but gives 2 types for them}}
  scf.while (%z = %x) : (i32, i32) -> () { scf.condition(%c) } do { scf.yield %x : i32 }
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  scf.while (%z = %x) : (i32) -> () { scf.condition(%c) } do { scf.yield %x : i32 }
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs at least one dimension}}
  scf.parallel () = () to () step () {}
  return
}

// -----

func.func @f(%n: index) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {}
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected 1 value}}
  scf.parallel (%i) = (%n) to (%n, %n) step (%n) {}
  return
}

// -----

func.func @f(%n: index) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {}
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{has 1 step, but 0 lower and 1 upper bounds}}
  "scf.parallel"(%n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 0>}> ({
^a(%i: index): scf.reduce
  }) : (index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
^a(%i: index): scf.reduce
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{needs its body to take 1 counter of type 'index'}}
  "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
^a(%i: i32): scf.reduce
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
^a(%i: index): scf.reduce
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{must end its regions with 'scf.reduce'}}
  "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
// expected-note @below {{this is 't.end'}}
^a(%i: index): "t.end"() : () -> ()
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
^a(%i: index): scf.reduce
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @below {{starts with (), but gives (i32)}}
  %r = "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
^a(%i: index): scf.reduce(%x : i32) { ^b(%p: i32, %q: i32): scf.reduce.return %p : i32 }
  }) : (index, index, index) -> i32
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = "scf.parallel"(%n, %n, %n, %x) <{operandSegmentSizes = array<i32: 1, 1, 1, 1>}> ({
^a(%i: index): scf.reduce(%x : i32) { ^b(%p: i32, %q: i32): scf.reduce.return %p : i32 }
  }) : (index, index, index, i32) -> i32
  return
}

// -----

func.func @f(%n: index, %x: i32, %y: i64) {
  // expected-error @below {{starts with (i64), but gives (i32)}}
  %r = "scf.parallel"(%n, %n, %n, %y) <{operandSegmentSizes = array<i32: 1, 1, 1, 1>}> ({
^a(%i: index): scf.reduce(%x : i32) { ^b(%p: i32, %q: i32): scf.reduce.return %p : i32 }
  }) : (index, index, index, i64) -> i32
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = "scf.parallel"(%n, %n, %n, %x) <{operandSegmentSizes = array<i32: 1, 1, 1, 1>}> ({
^a(%i: index): scf.reduce(%x : i32) { ^b(%p: i32, %q: i32): scf.reduce.return %p : i32 }
  }) : (index, index, index, i32) -> i32
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @below {{has 1 result, but reduces 0}}
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) { ^b(%p: i32, %q: i32): scf.reduce.return %p : i32 }
  }
  return
}

// -----

func.func @f(%n: index, %x: i32, %y: i64) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%y) -> i64 {
    // expected-error @below {{reduces 'i32' for result #0 of its loop, which is 'i64'}}
    scf.reduce(%x : i32) { ^b(%p: i32, %q: i32): scf.reduce.return %p : i32 }
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) { ^b(%p: i32, %q: i32): scf.reduce.return %p : i32 }
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    // expected-error @below {{has 1 operand, but 0 regions}}
    scf.reduce(%x : i32)
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) { ^b(%p: i32, %q: i32): scf.reduce.return %p : i32 }
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    // expected-error @below {{needs region #0 to take two values of type 'i32'}}
    scf.reduce(%x : i32) { ^b(%p: i32, %q: i64): scf.reduce.return %p : i32 }
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) { ^b(%p: i32, %q: i32): scf.reduce.return %p : i32 }
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    // expected-error @below {{must end its regions with 'scf.reduce.return'}}
    // expected-note @below {{this is 't.end'}}
    scf.reduce(%x : i32) { ^b(%p: i32, %q: i32): "t.end"() : () -> () }
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) { ^b(%p: i32, %q: i32): scf.reduce.return %p : i32 }
  }
  return
}

// -----

func.func @f(%n: index, %x: i32, %y: i64) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) { ^b(%p: i32, %q: i32):
      // expected-error @below {{returns 'i64', but its region combines values of type 'i32'}}
      scf.reduce.return %y : i64
    }
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) { ^b(%p: i32, %q: i32):
      scf.reduce.return %x : i32
    }
  }
  return
}

// -----

func.func @f() {
  scf.execute_region {
    // expected-error @below {{must stand directly in 'scf.parallel'}}
    scf.reduce
  }
  return
}

// -----

func.func @f(%n: index) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    scf.reduce
  }
  return
}

// -----

func.func @f(%x: i32) {
  scf.execute_region {
    // expected-error @below {{must stand directly in 'scf.reduce'}}
    scf.reduce.return %x : i32
  }
  return
}

// -----

func.func @f() {
  scf.execute_region {
    scf.yield
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected 1 value}}
  scf.forall (%i) in (%n, 2) {}
  return
}

// -----

func.func @f(%n: index) {
  scf.forall (%i) in (%n) {}
  return
}

// -----

func.func @f() {
  // expected-error @below {{has 1 dimension, but 2 in `staticStep`}}
  "scf.forall"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticUpperBound = array<i64: 4>,
      staticStep = array<i64: 1, 1>}> ({ ^a(%i: index): scf.forall.in_parallel {} }) : () -> ()
  return
}

// -----

func.func @f() {
  "scf.forall"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticUpperBound = array<i64: 4>,
      staticStep = array<i64: 1>}> ({ ^a(%i: index): scf.forall.in_parallel {} }) : () -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{needs 0 operands for `staticUpperBound`, not 1}}
  "scf.forall"(%n) <{operandSegmentSizes = array<i32: 0, 1, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>,
      staticUpperBound = array<i64: 4>}> ({ ^a(%i: index): scf.forall.in_parallel {} }) : (index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  "scf.forall"(%n) <{operandSegmentSizes = array<i32: 0, 1, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>,
      staticUpperBound = array<i64: -9223372036854775808>}> ({ ^a(%i: index): scf.forall.in_parallel {} }) : (index) -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs its body to take (index)}}
  "scf.forall"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticUpperBound = array<i64: 4>,
      staticStep = array<i64: 1>}> ({ ^a(%i: i32): scf.forall.in_parallel {} }) : () -> ()
  return
}

// -----

func.func @f() {
  "scf.forall"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticUpperBound = array<i64: 4>,
      staticStep = array<i64: 1>}> ({ ^a(%i: index): scf.forall.in_parallel {} }) : () -> ()
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @below {{needs results of the types of its outputs, (tensor<4xf32>)}}
  %r = "scf.forall"(%t) <{operandSegmentSizes = array<i32: 0, 0, 0, 1>, staticLowerBound = array<i64>, staticUpperBound = array<i64>,
      staticStep = array<i64>}> ({ ^a(%o: tensor<4xf32>): scf.forall.in_parallel {} }) : (tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  %r = "scf.forall"(%t) <{operandSegmentSizes = array<i32: 0, 0, 0, 1>, staticLowerBound = array<i64>, staticUpperBound = array<i64>,
      staticStep = array<i64>}> ({ ^a(%o: tensor<4xf32>): scf.forall.in_parallel {} }) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%u: tensor<*xf32>) {
  // expected-error @below {{needs its operand `outputs` to be a ranked tensor, not 'tensor<*xf32>'}}
  %r = scf.forall (%i) in (4) shared_outs(%o = %u) -> tensor<*xf32> {}
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {}
  return
}

// -----

func.func @f() {
  // expected-error @below {{maps a dimension to 1 : i64, which is not an attribute of a device's dialect}}
  scf.forall (%i) in (4) {} {mapping = [1]}
  return
}

// -----

func.func @f() {
  scf.forall (%i) in (4) {} {mapping = [#gpu.thread<x>]}
  return
}

// -----

func.func @f() {
  // expected-error @below {{has 2 dimensions, but maps 1}}
  scf.forall (%i, %j) in (4, 4) {} {mapping = [#gpu.thread<x>]}
  return
}

// -----

func.func @f() {
  scf.forall (%i, %j) in (4, 4) {} {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
  return
}

// -----

func.func @f() {
  scf.execute_region {
    // expected-error @below {{must stand directly in 'scf.forall'}}
    scf.forall.in_parallel {}
  }
  return
}

// -----

func.func @f() {
  scf.forall (%i) in (4) {
    scf.forall.in_parallel {}
  }
  return
}

// -----

func.func @f(%c: i1) {
  scf.forall (%i) in (4) {
    // expected-error @below {{holds a 'cf.assert', which writes no part of a shared tensor}}
    scf.forall.in_parallel {
      // expected-note @below {{this one}}
      cf.assert %c, "no"
    }
  }
  return
}

// -----

func.func @f() {
  scf.forall (%i) in (4) {
    scf.forall.in_parallel {
      "t.insert"() : () -> ()
    }
  }
  return
}

// -----

func.func @f(%n: index) {
  %z = arith.constant 0 : index
  // expected-error @below {{has the step 0, which is not positive}}
  scf.parallel (%i) = (%n) to (%n) step (%z) {}
  return
}

// -----

func.func @f(%n: index) {
  %z = arith.constant 1 : index
  scf.parallel (%i) = (%n) to (%n) step (%z) {}
  return
}

// -----

// The check of a step must not trust the op that defines it.
func.func @f(%n: index) {
  // expected-error @below {{lacks the property `value`}}
  %step = "arith.constant"() : () -> index
  scf.parallel (%i) = (%n) to (%n) step (%step) {}
  return
}
