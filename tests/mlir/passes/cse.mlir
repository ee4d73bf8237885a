// RUN: --cse --allow-unregistered-dialect

func.func @operands(%a: i32, %b: i32) {
  %sum = arith.addi %a, %b : i32
  %commuted = arith.addi %b, %a : i32
  %flagged = arith.addi %a, %b overflow<nsw> : i32
  %difference = arith.subi %a, %b : i32
  %reversed = arith.subi %b, %a : i32
  %dead = arith.muli %a, %b : i32
  %unknown = "t.op"(%a) : (i32) -> i32
  %again = "t.op"(%a) : (i32) -> i32
  "t.use"(%sum, %commuted, %flagged, %difference, %reversed, %unknown, %again) : (i32, i32, i32, i32, i32, i32, i32) -> ()
  return
}

// Only an op that dominates replaces another.
func.func @dominance(%c: i1, %a: i32) {
  %top = arith.addi %a, %a : i32
  cf.cond_br %c, ^left, ^right
^join:
  %late = arith.muli %a, %a : i32
  "t.use"(%late, %top) : (i32, i32) -> ()
  return
^left:
  %twin = arith.addi %a, %a : i32
  %side = arith.muli %a, %a : i32
  "t.use"(%twin, %side) : (i32, i32) -> ()
  cf.br ^join
^right:
  %other = arith.muli %a, %a : i32
  "t.use"(%other) : (i32) -> ()
  cf.br ^join
}

// Values enter the regions of known ops only, and leave none.
func.func @nesting(%c: i1, %a: i32) {
  %top = arith.addi %a, %a : i32
  scf.if %c {
    %twin = arith.addi %a, %a : i32
    %inner = arith.muli %a, %a : i32
    "t.use"(%twin, %inner) : (i32, i32) -> ()
  }
  "t.region"() ({
    %twin = arith.addi %a, %a : i32
    "t.use"(%twin) : (i32) -> ()
  }) : () -> ()
  %after = arith.muli %a, %a : i32
  "t.use"(%top, %after) : (i32, i32) -> ()
  return
}

func.func @regions(%n: index, %a: i32) -> (i32, i32, i32) {
  %first = scf.for %i = %n to %n step %n iter_args(%x = %a) -> i32 {
    %y = arith.subi %x, %a : i32
    scf.yield %y : i32
  }
  %twin = scf.for %i = %n to %n step %n iter_args(%x = %a) -> i32 {
    %y = arith.subi %x, %a : i32
    scf.yield %y : i32
  }
  %other = scf.for %i = %n to %n step %n iter_args(%x = %a) -> i32 {
    %y = arith.subi %a, %x : i32
    scf.yield %y : i32
  }
  return %first, %twin, %other : i32, i32, i32
}
