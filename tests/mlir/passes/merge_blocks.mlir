// RUN: --canonicalize=region-simplify=aggressive --allow-unregistered-dialect

// The value in which the blocks differ becomes one argument.
func.func @differing(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  %l = "t.work"(%a, %a, %c) : (i32, i32, i1) -> i32
  return %l : i32
^right:
  %r = "t.work"(%b, %b, %c) : (i32, i32, i1) -> i32
  return %r : i32
}

func.func @other_attribute(%c: i1) {
  cf.cond_br %c, ^left, ^right
^left:
  "t.work"() {side = 0} : () -> ()
  return
^right:
  "t.work"() {side = 1} : () -> ()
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
