// RUN: --canonicalize=region-simplify=aggressive --allow-unregistered-dialect

func.func private @work(i32, i32, i1) -> i32
func.func private @rest()

// The value in which the blocks differ becomes one argument.
func.func @differing(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  %l = func.call @work(%a, %a, %c) : (i32, i32, i1) -> i32
  return %l : i32
^right:
  %r = func.call @work(%b, %b, %c) : (i32, i32, i1) -> i32
  return %r : i32
}

func.func @other_attribute(%c: i1) {
  cf.cond_br %c, ^left, ^right
^left:
  func.call @rest() {side = 0} : () -> ()
  return
^right:
  func.call @rest() {side = 1} : () -> ()
  return
}

// An unknown branch cannot be given more to pass.
func.func @unknown_branch(%a: i32, %b: i32) -> i32 {
  "t.branch"()[^left, ^right] : () -> ()
^left:
  return %a : i32
^right:
  return %b : i32
}

// Nothing is known of this op: its operand may have to be a constant.
func.func @unknown_op(%c: i1, %a: i32, %b: i32) {
  cf.cond_br %c, ^left, ^right
^left:
  "t.work"(%a) : (i32) -> ()
  return
^right:
  "t.work"(%b) : (i32) -> ()
  return
}

// Two slots are two places.
func.func @slots(%c: i1) -> !arc.address {
  cf.cond_br %c, ^left, ^right
^left:
  %l = arc.slot 1
  return %l : !arc.address
^right:
  %r = arc.slot 1
  return %r : !arc.address
}

// Each case passes its own value, after those that it passed before. Then the blocks before them are alike too.
func.func @cases(%flag: i8, %a: i32, %b: i32, %c: i1) -> i32 {
  cf.switch %flag : i8, [default: ^first(%a : i32), 1: ^second(%b : i32), 2: ^third, 3: ^fourth]
^first(%x: i32):
  %0 = func.call @work(%x, %b, %c) : (i32, i32, i1) -> i32
  return %0 : i32
^second(%y: i32):
  %1 = func.call @work(%y, %a, %c) : (i32, i32, i1) -> i32
  return %1 : i32
^third:
  func.call @rest() : () -> ()
  cf.br ^first(%b : i32)
^fourth:
  func.call @rest() : () -> ()
  cf.br ^second(%a : i32)
}
