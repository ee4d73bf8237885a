func.func @valid(%c: i1) {
  %lock = res.lock
  %s = res.slot
  %escapes = res.slot
  res.read %escapes
  res.peek %escapes
  res.free %escapes
  %first = res.first %s
  %second = res.second %s
  res.fill %first
  %view = res.view %first
  res.fill %second
  res.read %view
  res.peek %s
  cf.cond_br %c, ^halt, ^more
^more:
  %t = res.slot
  cf.cond_br %c, ^halt, ^end
^end:
  res.clear %s
  res.unlock %lock
  res.read %lock
  res.free %t
  res.free %s
  return
^halt:
  res.halt
}

// -----

func.func @half_initialised() {
  %s = res.slot // expected-note {{it is defined here}}
  %first = res.first %s
  res.fill %first
  res.peek %s // expected-error {{the memory must hold a value here, but is not initialised}}
  res.halt
}

// -----

func.func @destroyed_twice() {
  %s = res.slot // expected-note {{it is defined here}}
  res.fill %s
  res.clear %s // expected-note {{the value goes here}}
  res.clear %s // expected-error {{the memory is destroyed when it no longer holds a value}}
  res.free %s
  return
}

// -----

func.func @half_destroyed() {
  %s = res.slot // expected-note {{it is defined here}}
  res.fill %s // expected-note {{it gets that value here}}
  %first = res.first %s
  res.clear %first
  res.free %s // expected-error {{the memory still holds a value here, which is not destroyed}}
  return
}

// -----

func.func @overwritten() {
  %s = res.slot // expected-note {{it is defined here}}
  res.fill %s // expected-note {{it gets that value here}}
  res.fill %s // expected-error {{the memory is initialised while it still holds a value}}
  res.clear %s
  res.free %s
  return
}

// -----

func.func @after_free() {
  %s = res.slot // expected-note {{it is allocated here}}
  res.free %s // expected-note {{it is freed here}}
  res.read %s // expected-error {{the stack allocation is used after it was freed}}
  return
}

// -----

func.func @out_of_order() {
  %s = res.slot // expected-note {{it is allocated here}}
  %t = res.slot // expected-note {{this one is later}}
  res.free %s // expected-error {{the stack allocation is freed before a later allocation}}
  res.free %t
  return
}

// -----

func.func @freed_twice() {
  %s = res.slot // expected-note {{it is allocated here}}
  res.free %s // expected-note {{it is first freed here}}
  res.free %s // expected-error {{the stack allocation is freed twice}}
  return
}

// -----

func.func @stack_grows(%c: i1) {
  cf.br ^loop
^loop:
  %s = res.slot // expected-error {{the stack allocation is not freed on every path}}
  cf.cond_br %c, ^loop, ^end // expected-note {{it is still allocated here}}
^end:
  res.free %s
  return
}

// -----

func.func @left_open() {
  %s = res.slot // expected-error {{the stack allocation is not freed on every path}}
  %lock = res.lock // expected-error {{the scope is never ended}}
  // expected-note @+1 {{the function is left here while it is alive}}
  return // expected-note {{the function is left here}}
}

// -----

func.func @changed_under_a_view(%whole: !res.t) {
  %first = res.first %whole
  %of_part = res.view %first // expected-note {{it is borrowed here}}
  res.clear %whole // expected-note {{it is changed here}}
  res.read %of_part // expected-error {{the memory is still borrowed here, after it was changed}}
  %of_whole = res.view %whole // expected-note {{it is borrowed here}}
  res.clear %first // expected-note {{it is changed here}}
  res.read %of_whole // expected-error {{the memory is still borrowed here}}
  return
}
