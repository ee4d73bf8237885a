// RUN: --canonicalize --allow-unregistered-dialect --split-input-file

// One of each constant stands at the top, but none leaves an op that may be isolated.
func.func @constants(%c: i1) {
  "t.first"() : () -> ()
  %a = arith.constant 1 : i32
  scf.if %c {
    %b = arith.constant 1 : i32
    %wide = arith.constant 1 : i64
    "t.use"(%a, %b, %wide) : (i32, i32, i64) -> ()
  }
  "t.region"() ({
    "t.first"() : () -> ()
    %b = arith.constant 1 : i32
    "t.use"(%b) : (i32) -> ()
  }) : () -> ()
  return
}

// -----

// A value that only feeds itself around a loop is dead. An unknown branch may need every argument.
func.func @dead_arguments(%x: i32, %flag: i8) {
  cf.br ^loop(%x, %x : i32, i32)
^loop(%dead: i32, %live: i32):
  %next = arith.muli %dead, %live : i32
  %more = "t.step"(%live) : (i32) -> i32
  cf.switch %flag : i8, [default: ^end(%next : i32), 1: ^loop(%next, %more : i32, i32), 2: ^loop(%x, %x : i32, i32)]
^end(%unused: i32):
  "t.branch"(%x)[^other] : (i32) -> ()
^other(%kept: i32):
  return
}

// -----

// Unreachable blocks go before anything in them is folded.
func.func @unreachable(%x: i32) -> i32 {
  return %x : i32
^island:
  %zero = arith.constant 0 : i32
  %self = arith.addi %self, %zero : i32
  "t.use"(%self) : (i32) -> ()
  cf.br ^island
}

// -----

// In a graph region, dead ops may use each other, and an op may fold to itself.
%a = arith.muli %b, %b : i32
%b = arith.muli %a, %a : i32
%self = builtin.unrealized_conversion_cast %self : i32 to i32
"t.use"(%self) : (i32) -> ()

// -----

func.func @casts(%x: i32, %y: f32) -> (i32, i32, f32, f32) {
  %same = builtin.unrealized_conversion_cast %x : i32 to i32
  %pair:2 = builtin.unrealized_conversion_cast %x, %y : i32, f32 to i8, i8
  %back:2 = builtin.unrealized_conversion_cast %pair#0, %pair#1 : i8, i8 to i32, f32
  %swapped:2 = builtin.unrealized_conversion_cast %pair#1, %pair#0 : i8, i8 to i32, f32
  return %same, %back#0, %back#1, %swapped#1 : i32, i32, f32, f32
}
