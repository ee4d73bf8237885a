func.func @valid(%c: i1) {
  %a = res.make
  %outer = res.make
  %b = res.borrow %a
  %k = res.borrow %outer
  %part = res.pack %b, %k
  cf.br ^loop(%a, %b, %part : !res.t, !res.t, !res.t)
^loop(%owner: !res.t, %reborrow: !res.t, %view: !res.t):
  res.owned %owner
  res.lent %reborrow
  res.lent %view
  %address = res.inside %view
  res.read %address
  cf.cond_br %c, ^loop(%owner, %reborrow, %view : !res.t, !res.t, !res.t), ^end
^end:
  res.end %reborrow
  res.end %k
  res.drop %owner
  res.drop %outer
  return
}

// -----

func.func @owner_goes_first() {
  %a = res.make // expected-note {{it is defined here}}
  %b = res.borrow %a // expected-note {{this depends on it}}
  res.drop %a // expected-note {{it is consumed here}}
  res.end %b // expected-error {{the value is used after it was consumed, through a value that depends on it}}
  return
}

// -----

func.func @address_outlives(%g: !res.t) {
  res.lent %g
  %b = res.borrow %g {name = "g"} // expected-note {{it begins here}}
  %address = res.inside %b // expected-note {{this depends on it}}
  res.end %b // expected-note {{it is ended here}}
  res.read %address // expected-error {{the borrow of 'g' is used after it was ended}}
  return
}

// -----

func.func @misuse(%g: !res.t) { // expected-note {{it is defined here}}
  res.lent %g
  res.end %g // expected-error {{the value is guaranteed and begins no borrow}}
  %a = res.make // expected-note {{it is defined here}}
  %address = res.inside %a // expected-error {{the value is owned, and must be borrowed for this use}}
  res.drop %a
  %w = res.weak // expected-note {{it is defined here}}
  %of_weak = res.borrow %w // expected-error {{the value is unowned, and must be copied for this use}}
  res.end %of_weak
  %b = res.borrow %g // expected-error {{the borrow is never ended}}
  return // expected-note {{the function is left here}}
}

// -----

func.func @reborrow_outlives() {
  %a = res.make
  %b = res.borrow %a
  cf.br ^next(%a, %b : !res.t, !res.t)
^next(%owner: !res.t, // expected-note {{it is defined here}}
      %reborrow: !res.t): // expected-note {{this depends on it}}
  res.owned %owner
  res.lent %reborrow
  res.drop %owner // expected-note {{it is consumed here}}
  res.end %reborrow // expected-error {{used after it was consumed}}
  return
}

// -----

func.func @guaranteed_argument_outlives(%c: i1, %g: !res.t) {
  res.lent %g
  %b = res.borrow %g // expected-note {{it begins here}}
  %part = res.pack %b
  cf.cond_br %c, ^join(%g : !res.t), ^join(%part : !res.t)
^join(%either: !res.t): // expected-note {{this depends on it}}
  res.lent %either
  res.end %b // expected-note {{it is ended here}}
  res.read %either // expected-error {{the borrow is used after it was ended}}
  return
}

// -----

func.func @ended_under_other_names() {
  %a = res.make
  %b = res.borrow %a
  %c = res.rename %b
  %d = res.rename %c
  res.end %d
  %e = res.rename %a
  res.drop %e
  return
}

// -----

func.func @read_under_another_name() {
  %a = res.make // expected-note {{it is defined here}}
  %b = res.rename %a
  res.drop %a // expected-note {{it is consumed here}}
  res.read %b // expected-error {{the value is used after it was consumed}}
  return
}
