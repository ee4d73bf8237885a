// RUN: --split-input-file --verify-diagnostics --allow-unregistered-dialect
// Each rule has a case that breaks it, then a near miss.

func.func @f(%x: i32) {
  // expected-error @below {{needs its operand `condition` to be i1, not 'i32'}}
  "cf.assert"(%x) <{msg = "no"}> : (i32) -> ()
  return
}

// -----

func.func @f(%c: i1) {
  "cf.assert"(%c) <{msg = "no"}> : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{needs `msg` to be a string, not 1 : i64}}
  "cf.assert"(%c) <{msg = 1}> : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1) {
  "cf.assert"(%c) <{msg = "1"}> : (i1) -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{passes 0 values to successor #0, which takes 1}}
  cf.br ^a
^a(%z: i32):
  return
}

// -----

func.func @f(%x: i32) {
  cf.br ^a(%x : i32)
^a(%z: i32):
  return
}

// -----

func.func @f(%y: i64) {
  // expected-error @below {{passes 'i64' as argument #0 of successor #0, which takes 'i32'}}
  cf.br ^a(%y : i64)
// expected-note @below {{the argument}}
^a(%z: i32):
  return
}

// -----

func.func @f(%x: i32) {
  cf.br ^a(%x : i32)
^a(%z: i32):
  return
}

// -----

func.func @f() {
  // expected-error @below {{must have 1 successor, not 2}}
  "cf.br"()[^a, ^a] : () -> ()
^a:
  return
}

// -----

func.func @f() {
  "cf.br"()[^a] : () -> ()
^a:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{needs its operand `condition` to be i1, not 'i32'}}
  "cf.cond_br"(%x)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @f(%c: i1) {
  "cf.cond_br"(%c)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
^a:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{has 1 operand, but `operandSegmentSizes` counts 2}}
  "cf.cond_br"(%c)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1) -> ()
^a:
  return
}

// -----

func.func @f(%c: i1) {
  "cf.cond_br"(%c)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
^a:
  return
}

// -----

func.func @f(%c: i1, %x: i32, %y: i64) {
  // expected-error @below {{passes 'i64' as argument #0 of successor #1, which takes 'i32'}}
  cf.cond_br %c, ^a(%x : i32), ^a(%y : i64)
// expected-note @below {{the argument}}
^a(%z: i32):
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  cf.cond_br %c, ^a(%x : i32), ^a(%x : i32)
^a(%z: i32):
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{has 2 successors, but 1 weight}}
  cf.cond_br %c weights([1]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%c: i1) {
  cf.cond_br %c weights([1, 2]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{has 2 successors, but 3 weights}}
  cf.cond_br %c weights([1, 2, 3]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%c: i1) {
  cf.cond_br %c weights([]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{needs a weight that is not zero}}
  cf.cond_br %c weights([0, 0]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%c: i1) {
  cf.cond_br %c weights([0, 1]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{a switch needs an integer, not 'index'}}
  cf.switch %n : index, [default: ^a]
^a:
  return
}

// -----

func.func @f(%x: i32) {
  cf.switch %x : i32, [default: ^a]
^a:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{expected 'default', found '1'}}
  cf.switch %x : i32, [1: ^a, 1: ^a]
^a:
  return
}

// -----

func.func @f(%x: i32) {
  cf.switch %x : i32, [default: ^a, 1: ^a, 1: ^a]
^a:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{this number is not a value of 'i32'}}
  cf.switch %x : i32, [default: ^a, 4294967296: ^a, -1: ^a]
^a:
  return
}

// -----

func.func @f(%x: i32) {
  cf.switch %x : i32, [default: ^a, 4294967295: ^a, -1: ^a]
^a:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{this number is not a value of 'i1'}}
  cf.switch %c : i1, [default: ^a, 2: ^a, -1: ^a]
^a:
  return
}

// -----

func.func @f(%c: i1) {
  cf.switch %c : i1, [default: ^a, 1: ^a, -1: ^a]
^a:
  return
}

// -----

func.func @f(%s: si8) {
  // expected-error @below {{this number is not a value of 'i8'}}
  cf.switch %s : si8, [default: ^a, 300: ^a, -3: ^a]
^a:
  return
}

// -----

func.func @f(%s: si8) {
  cf.switch %s : si8, [default: ^a, 200: ^a, -3: ^a]
^a:
  return
}

// -----

func.func @f(%y: i64) {
  // expected-error @below {{this number is not a value of 'i64'}}
  cf.switch %y : i64, [default: ^a, 18446744073709551616: ^a, -3: ^a]
^a:
  return
}

// -----

func.func @f(%y: i64) {
  cf.switch %y : i64, [default: ^a, 9223372036854775807: ^a, -3: ^a]
^a:
  return
}

// -----

func.func @f(%x: i32, %y: i64) {
  // expected-error @below {{passes 'i64' as argument #0 of successor #1, which takes 'i32'}}
  cf.switch %x : i32, [default: ^a(%x : i32), 1: ^a(%y : i64)]
// expected-note @below {{the argument}}
^a(%z: i32):
  return
}

// -----

func.func @f(%x: i32) {
  cf.switch %x : i32, [default: ^a(%x : i32), 1: ^a(%x : i32)]
^a(%z: i32):
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{each operand of a case needs one type}}
  cf.switch %x : i32, [default: ^a(%x : i32, i32)]
^a(%z: i32):
  return
}

// -----

func.func @f(%x: i32) {
  cf.switch %x : i32, [default: ^a(%x : i32)]
^a(%z: i32):
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{has 1 case, but values for 2}}
  "cf.switch"(%x)[^a, ^a] <{case_values = dense<1> : vector<2xi32>, case_operand_segments = array<i32: 0>,
      operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @f(%x: i32) {
  "cf.switch"(%x)[^a, ^a] <{case_values = dense<1> : vector<1xi32>, case_operand_segments = array<i32: 0>,
      operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{compares a flag of type 'i32' with cases of type 'i64'}}
  "cf.switch"(%x)[^a, ^a] <{case_values = dense<1> : vector<1xi64>, case_operand_segments = array<i32: 0>,
      operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @f(%x: i32) {
  "cf.switch"(%x)[^a, ^a] <{case_values = dense<1> : vector<1xi32>, case_operand_segments = array<i32: 0>,
      operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{has 1 case, but operands for 0}}
  "cf.switch"(%x)[^a, ^a] <{case_values = dense<1> : vector<1xi32>, case_operand_segments = array<i32>,
      operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @f(%x: i32) {
  "cf.switch"(%x)[^a, ^a] <{case_values = dense<1> : vector<1xi32>, case_operand_segments = array<i32: 0>,
      operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{has 1 case, but operands for 2}}
  "cf.switch"(%x)[^a, ^a] <{case_values = dense<1> : vector<1xi32>, case_operand_segments = array<i32: 0, 0>,
      operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @f(%x: i32) {
  "cf.switch"(%x)[^a, ^a] <{case_values = dense<1> : vector<1xi32>, case_operand_segments = array<i32: 0>,
      operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{has 1 case, but values for 0}}
  "cf.switch"(%x)[^a, ^a] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @f(%x: i32) {
  "cf.switch"(%x)[^a] <{case_operand_segments = array<i32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}
