// RUN: --split-input-file --verify-diagnostics

// expected-note @below {{the address is defined here}}
func.func @slots(%object: !gc.ptr<tracked>, %raw: !gc.ptr<untracked>, %rooted: !gc.ptr<callee_rooted>) {
  %frame = gc.frame 2
  // expected-error @below {{needs from 0 to}}
  %negative = gc.frame -1
  gc.root %object, %frame[1] : !gc.ptr<tracked>
  // expected-error @below {{goes outside its frame, which has 2 slots}}
  gc.root %object, %frame[2] : !gc.ptr<tracked>
  %both = gc.slot %frame[0] count 2 -> !gc.ptr<untracked>
  // expected-error @below {{goes outside its frame}}
  %past = gc.slot %frame[1] count 2 -> !gc.ptr<untracked>
  // expected-error @below {{needs the result of a 'gc.frame'}}
  gc.frame_push %raw
  %tracked = gc.alloca !gc.ptr<tracked>
  // expected-error @below {{which the collector cannot follow in memory}}
  %derived = gc.alloca !gc.ptr<derived>
  // expected-error @below {{cannot make a token}}
  %token = gc.null : !gc.token
  // expected-error @below {{breaks the rule `address`}}
  %field = gc.field %rooted[8] : !gc.ptr<callee_rooted>
  // expected-error @below {{which is no 'gc.global'}}
  %address = gc.address_of @slots
  // expected-error @below {{must stand directly in a module}}
  gc.runtime
  return
}

// -----

func.func @tracked(%object: !gc.ptr<tracked>) -> !gc.ptr<tracked> {
  return %object : !gc.ptr<tracked>
}

// expected-note @below {{is defined here}}
func.func @derived(%inner: !gc.ptr<derived>) -> !gc.ptr<derived> {
  // expected-error @below {{breaks the rule `return`}}
  return %inner : !gc.ptr<derived>
}

// -----

gc.global @top : !gc.ptr<untracked>
// expected-error @below {{refers to @top, which is no function}}
gc.runtime alloc @top
// expected-error @below {{is the second of its module}}
gc.runtime frames @top
// expected-error @below {{needs "marking" or "moving"}}
func.func private @f() attributes {gc.roots = "copying"}
