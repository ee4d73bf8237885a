// RUN: --loop-invariant-code-motion --allow-unregistered-dialect

// Each op leaves just the loops that define none of its operands, also from inside a conditional.
func.func @nested(%n: index, %x: index, %flag: i1) {
  scf.for %i = %x to %n step %n {
    scf.for %j = %x to %n step %n {
      %both = arith.addi %x, %n : index
      %inner = arith.muli %both, %i : index
      %neither = arith.addi %inner, %j : index
      scf.if %flag {
        %guarded = arith.subi %both, %x : index
        "t.use"(%guarded, %neither) : (index, index) -> ()
      }
    }
  }
  return
}

func.func @other_loops(%n: index, %flag: i1) {
  scf.while : () -> () {
    %first = arith.addi %n, %n : index
    scf.condition(%flag)
  } do {
    %second = arith.muli %n, %n : index
    scf.yield
  }
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    %third = arith.subi %n, %n : index
  }
  scf.forall (%i) in (%n) {
    %fourth = arith.xori %n, %n : index
  }
  return
}

// The ops that are marked `stays` are undefined for some operands.
func.func @divisions(%n: index, %x: i32, %v: vector<2xi32>) {
  %zero = arith.constant 0 : i32
  %minus_one = arith.constant -1 : i32
  %lanes = arith.constant dense<[2, 3]> : vector<2xi32>
  %one_zero = arith.constant dense<[2, 0]> : vector<2xi32>
  %zero_if_narrow = arith.constant 0x100000000 : index
  scf.for %i = %n to %n step %n {
    %seven = arith.constant 7 : i32
    %0 = arith.divsi %x, %seven : i32
    %1 = arith.divui %x, %minus_one : i32
    %2 = arith.remsi %x, %minus_one : i32
    %3 = arith.floordivsi %v, %lanes : vector<2xi32>
    %4 = arith.divsi %x, %minus_one {stays} : i32
    %5 = arith.ceildivsi %x, %minus_one {stays} : i32
    %6 = arith.remui %x, %zero {stays} : i32
    %7 = arith.ceildivui %x, %x {stays} : i32
    %8 = arith.divui %v, %one_zero {stays} : vector<2xi32>
    %9 = arith.divui %n, %zero_if_narrow {stays} : index
  }
  return
}

// Nothing leaves the region of an unknown op, but a loop in there is a loop.
func.func @unknown_region(%n: index) {
  scf.for %i = %n to %n step %n {
    "t.closure"() ({
      %0 = arith.addi %n, %n {stays} : index
      scf.for %j = %n to %n step %n {
        %1 = arith.muli %n, %n : index
      }
      "t.end"() : () -> ()
    }) : () -> ()
  }
  return
}

// The second loop is entered straight from the first, so it gets a block before it. It may use the first one's values.
func.func @branches(%x: i32, %flag: i1) -> i32 {
  cf.br ^first(%x : i32)
^first(%a: i32):
  %0 = arith.muli %x, %x : i32
  %1 = arith.addi %a, %0 : i32
  cf.cond_br %flag, ^first(%1 : i32), ^second(%1 : i32)
^second(%b: i32):
  %2 = arith.muli %1, %1 : i32
  %3 = arith.addi %b, %2 : i32
  cf.cond_br %flag, ^second(%3 : i32), ^end
^end:
  return %3 : i32
}

// A cycle with two entries is no loop.
func.func @irreducible(%x: i32, %flag: i1) {
  cf.cond_br %flag, ^left, ^right
^left:
  %0 = arith.muli %x, %x {stays} : i32
  cf.br ^right
^right:
  cf.br ^left
}
