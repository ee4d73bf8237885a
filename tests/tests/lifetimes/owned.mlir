func.func @valid(%c: i1, %given: !res.t) -> !res.t {
  res.owned %given
  %a = res.make
  %none = res.null
  res.drop %none
  res.drop %none
  res.bits %none
  %both = res.pack %a, %none, %given
  cf.cond_br %c, ^loop(%both : !res.t), ^fail
^loop(%x: !res.t):
  res.owned %x
  %y = res.pack %x
  cf.cond_br %c, ^loop(%y : !res.t), ^end
^end:
  return %y : !res.t
^fail:
  cf.cond_br %c, ^halt, ^forever
^halt:
  res.halt
^forever:
  %again = res.make
  cf.br ^forever
}

// -----

func.func @use_after_move(%c: i1) {
  %a = res.make {name = "a"} // expected-note {{it is defined here}}
  cf.cond_br %c, ^move, ^join
^move:
  // expected-note @+2 {{from here, by the path ^bb1 (line 33) -> ^bb2 (line 36)}}
  // expected-note @+1 {{it is consumed here}}
  res.drop %a
  cf.br ^join
^join:
  res.read %a // expected-error {{'a' is used after it was consumed}}
  res.read %a
  res.halt
}

// -----

func.func @twice_in_one_op() -> !res.t {
  %a = res.make // expected-note {{it is defined here}}
  %b = res.pack %a, %a // expected-error {{the value is consumed twice}}
  return %b : !res.t
}

// -----

func.func @consumed_while_held() {
  %a = res.make // expected-note {{it is defined here}}
  res.send %a, %a // expected-error {{the value is consumed by an operation that still needs it}}
  return
}

// -----

func.func @in_a_loop(%c: i1) {
  %a = res.make // expected-note {{it is defined here}}
  cf.br ^loop
^loop:
  // expected-note @+2 {{it is consumed here, in an earlier round of the loop}}
  // expected-note @+1 {{by the path ^bb1}}
  res.drop %a // expected-error {{the value is consumed twice}}
  cf.cond_br %c, ^loop, ^end
^end:
  return
}

// -----

func.func @leak(%c: i1) {
  // expected-note @+1 {{by the path ^bb0 (line 75) -> ^bb2}}
  %a = res.make // expected-error {{the value is not consumed on every path}}
  cf.cond_br %c, ^drop, ^end
^drop:
  res.drop %a // expected-note {{on another path it is consumed here}}
  cf.br ^end
^end:
  return // expected-note {{the function is left here while it is alive}}
}

// -----

func.func @leak_in_a_loop(%c: i1) {
  cf.br ^loop
^loop:
  // expected-note @+2 {{the loop comes back here}}
  // expected-note @+1 {{by the path ^bb1}}
  %a = res.make // expected-error {{the value is not consumed on every path}}
  cf.cond_br %c, ^loop, ^end
^end:
  res.drop %a // expected-note {{on another path}}
  return
}

// -----

// expected-note @+3 {{it is defined here}}
// expected-note @+2 {{the value is defined here}}
// expected-note @+1 {{this value is guaranteed}}
func.func @wrong_ownership(%g: !res.t) {
  res.lent %g
  res.drop %g // expected-error {{the value is guaranteed, so it cannot be consumed}}
  %w = res.weak // expected-note {{it is defined here}}
  res.drop %w // expected-error {{the value is unowned, so it cannot be consumed}}
  %a = res.make // expected-note {{this value is owned}}
  %b = res.pack %a, %g // expected-error {{owned and guaranteed values cannot be combined}}
  %c = res.make // expected-note {{it is defined here}}
  res.bits %c // expected-error {{takes only a value without ownership}}
  cf.br ^next(%g : !res.t) // expected-error {{the value is guaranteed, but goes to an argument that is owned}}
^next(%x: !res.t): // expected-note {{the argument}}
  res.owned %x
  res.drop %x
  return
}

// -----

// Nothing is known of these ops, arguments and regions, so any reading that makes the function valid may be right.
func.func @unknown(%u: !res.t) {
  res.drop %u
  res.drop %u
  %a = res.make
  %b = "t.cast"(%a) : (!res.t) -> !res.t
  %c = res.make
  "t.maybe"(%c) : (!res.t) -> ()
  res.drop %c
  %d = res.make
  "t.once"() ({
    res.drop %d
    res.halt
  }) : () -> ()
  %e = res.make
  cf.br ^next(%e : !res.t)
^next(%x: !res.t):
  %f = res.make
  "t.stop"() : () -> ()
}

// -----

func.func @around_and_in_a_region() {
  %a = res.make // expected-note {{it is defined here}}
  res.drop %a // expected-note {{it is consumed here}}
  "t.once"() ({ // expected-error {{the value is used after it was consumed}}
    res.read %a
    %b = res.make // expected-note {{it is defined here}}
    res.drop %b // expected-note {{it is consumed here}}
    res.drop %b // expected-error {{the value is consumed twice}}
    cf.br ^end
  ^end:
    res.halt
  }) : () -> ()
  return
}
