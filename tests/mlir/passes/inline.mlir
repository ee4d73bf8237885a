// RUN: --inline --allow-unregistered-dialect --split-input-file

// Callees come first, and a call that simplifying makes direct is inlined too.
func.func @main(%x: i32) -> i32 {
  %f = constant @square : (i32) -> i32
  %y = call @apply(%f, %x) : ((i32) -> i32, i32) -> i32
  return %y : i32
}
func.func private @apply(%f: (i32) -> i32, %x: i32) -> i32 {
  %y = call_indirect %f(%x) : (i32) -> i32
  %z = call @square(%y) : (i32) -> i32
  return %z : i32
}
func.func private @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}

// -----

// Several blocks fit a function, but not the one block of an `scf.if`.
func.func private @log(i32)
func.func private @choose(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^early, ^late
^early:
  return %x : i32
^late:
  call @log(%x) : (i32) -> ()
  %y = arith.muli %x, %x : i32
  return %y : i32
}
func.func @main(%c: i1, %d: i1, %x: i32) -> i32 {
  %y = call @choose(%c, %x) : (i1, i32) -> i32
  scf.if %d {
    %z = func.call @choose(%c, %y) : (i1, i32) -> i32
  }
  return %y : i32
}

// -----

// None of these calls is inlined.
func.func @main() {
  call @ping() : () -> ()
  call @marked() : () -> ()
  call @plain() {no_inline} : () -> ()
  call @unknown_inside() : () -> ()
  "t.regions"() ({
    func.call @plain() : () -> ()
  }, {}) : () -> ()
  return
}
func.func private @ping() {
  call @pong() : () -> ()
  return
}
func.func private @pong() {
  call @ping() : () -> ()
  return
}
func.func private @marked() attributes {no_inline} {
  return
}
func.func private @plain() {
  return
}
func.func private @unknown_inside() {
  "t.op"() : () -> ()
  return
}
func.func private @unused_declaration()
