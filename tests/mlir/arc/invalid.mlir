// RUN: --verify-diagnostics --split-input-file --allow-unregistered-dialect
func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  arc.retain %x by 1 : !arc.ref
  // expected-error @below {{needs a count of at least 1}}
  arc.retain %x by 0 : !arc.ref
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  arc.release %x by 2147483647 : !arc.ref
  // expected-error @below {{needs a count of at least 1}}
  arc.release %x by -1 : !arc.ref
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  arc.release bridge %x by 2 : !arc.ref
  // expected-error @below {{only by 1}}
  arc.release objc %x by 2 : !arc.ref
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  arc.retain unknown nonatomic %x : !arc.ref
  // expected-error @below {{cannot be `nonatomic`}}
  arc.retain objc nonatomic %x : !arc.ref
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  %1 = arc.retain %x : !arc.ref -> !arc.ref
  // expected-error @below {{returns its operand}}
  %0 = arc.retain %x : !arc.ref -> !t.pointer
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  // expected-error @below {{a pointer of another dialect}}
  arc.retain %n : i64
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  arc.fix_lifetime %x : !arc.ref
  // expected-error @below {{a pointer of another dialect}}
  arc.fix_lifetime %p : !arc.address
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  %1:3 = arc.retain_and_return_three %x, %n, %x, %n : !arc.ref, i64, !arc.ref, i64
  // expected-error @below {{an i64}}
  %0:3 = arc.retain_and_return_three %x, %n, %p, %n : !arc.ref, i64, !arc.address, i64
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  %1 = arc.is_unique unknown %x : !arc.ref
  // expected-error @below {{use `unknown`}}
  %0 = arc.is_unique objc %x : !arc.ref
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  %1 = arc.alloc 0
  // expected-error @below {{cannot have -1 words}}
  %0 = arc.alloc -1
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  %1 = arc.slot 0
  // expected-error @below {{cannot have -1 words}}
  %0 = arc.slot -1
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  %1 = arc.field %x[0] : !arc.ref
  // expected-error @below {{negative index}}
  %0 = arc.field %x[-1] : !arc.ref
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  %1 = arc.load %p : i64
  // expected-error @below {{at most 64 bits}}
  %0 = arc.load %p : i65
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  // expected-error @below {{does not define}}
  %0 = arc.alloc 0 destructor @missing
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  // expected-error @below {{takes an '!arc.ref' and returns nothing}}
  %0 = arc.alloc 0 destructor @f
  return
}

// -----

func.func @f(%x: !arc.ref, %p: !arc.address, %n: i64) {
  // expected-error @below {{and no global}}
  %0 = arc.address_of @f
  return
}

// -----

arc.global @empty 0
// expected-error @below {{cannot have -2 words}}
arc.global @g -2

// -----

func.func private @fits(!arc.ref)
func.func private @returns(!arc.ref) -> i1
func.func @f() {
  %0 = arc.alloc 0 destructor @fits
  // expected-error @below {{returns nothing}}
  %1 = arc.alloc 0 destructor @returns
  return
}
