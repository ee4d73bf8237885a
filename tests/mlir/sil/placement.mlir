// RUN: --split-input-file --verify-diagnostics
// What may stand where. Each `_wrong` function differs a little from the valid one before it.

!C = !sil.named<C>
!O = !sil.optional<!C>
!U = !sil.tuple<>
!PC = !sil.address<!C>
!PO = !sil.address<!O>
!PI = !sil.address<i64>
module attributes {sil.current_rules} {
sil.declare class C members [next: !sil.named<C>, count: i64]

sil.func ossa @copy : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  %c = sil.copy_value %g : !C -> !C
  sil.unreachable
}

sil.func @copy_wrong : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  // expected-error @below {{can stand only in a function with ownership}}
  %c = sil.copy_value %g : !C -> !C
  sil.unreachable
}

sil.func @retain : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  sil.strong_retain %g : !C
  sil.unreachable
}

sil.func ossa @retain_wrong : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  // expected-error @below {{cannot stand in a function with ownership}}
  sil.strong_retain %g : !C
  sil.unreachable
}

sil.func ossa @qualified : !sil.function<thin (inout !C) -> ()> {
^entry(%p: !PC):
  %c = sil.load [copy] %p : !PC -> !C
  sil.unreachable
}

sil.func @qualified_wrong : !sil.function<thin (inout !C) -> ()> {
^entry(%p: !PC):
  // expected-error @below {{can have a qualifier only in a function with ownership}}
  %c = sil.load [copy] %p : !PC -> !C
  sil.unreachable
}

sil.func @unqualified : !sil.function<thin (inout i64, i64) -> ()> {
^entry(%p: !PI, %n: i64):
  sil.store %n, %p : i64, !PI
  sil.unreachable
}

sil.func ossa @unqualified_wrong : !sil.function<thin (inout i64, i64) -> ()> {
^entry(%p: !PI, %n: i64):
  // expected-error @below {{needs a qualifier in a function with ownership}}
  sil.store %n, %p : i64, !PI
  sil.unreachable
}

sil.func ossa @trivial_copy : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%x: !C):
  %c = sil.copy_value %x : !C -> !C
  sil.unreachable
}

sil.func ossa @trivial_copy_wrong : !sil.function<thin (i64) -> ()> {
^entry(%x: i64):
  // expected-error @below {{needs a type that is not trivial, not 'i64'}}
  %c = sil.copy_value %x : i64 -> i64
  sil.unreachable
}

sil.func ossa @trivial_load : !sil.function<thin (inout !C) -> ()> {
^entry(%p: !PC):
  %c = sil.load [copy] %p : !PC -> !C
  sil.unreachable
}

sil.func ossa @trivial_load_wrong : !sil.function<thin (inout !C) -> ()> {
^entry(%p: !PC):
  // expected-error @below {{with this qualifier needs a type that is trivial, not '!sil.named<C>'}}
  %c = sil.load [trivial] %p : !PC -> !C
  sil.unreachable
}

sil.func ossa @owning_load : !sil.function<thin (inout i64) -> ()> {
^entry(%p: !PI):
  %c = sil.load [trivial] %p : !PI -> i64
  sil.unreachable
}

sil.func ossa @owning_load_wrong : !sil.function<thin (inout i64) -> ()> {
^entry(%p: !PI):
  // expected-error @below {{with this qualifier needs a type that is not trivial, not 'i64'}}
  %c = sil.load [take] %p : !PI -> i64
  sil.unreachable
}

sil.func ossa @owning_store : !sil.function<thin (inout i64, i64) -> ()> {
^entry(%p: !PI, %n: i64):
  sil.store [trivial] %n, %p : i64, !PI
  sil.unreachable
}

sil.func ossa @owning_store_wrong : !sil.function<thin (inout i64, i64) -> ()> {
^entry(%p: !PI, %n: i64):
  // expected-error @below {{with this qualifier needs a type that is not trivial, not 'i64'}}
  sil.store [assign] %n, %p : i64, !PI
  sil.unreachable
}

sil.func ossa @trivial_store : !sil.function<thin (inout !O, owned !O) -> ()> {
^entry(%p: !PO, %e: !O):
  %none = sil.enum {case = "none"} -> !O
  sil.store [trivial] %none, %p : !O, !PO
  sil.unreachable
}

sil.func ossa @trivial_store_wrong : !sil.function<thin (inout !O, owned !O) -> ()> {
// expected-note @below {{it is defined here}}
^entry(%p: !PO, %e: !O):
  %none = sil.enum {case = "none"} -> !O
  // expected-error @below {{the value is owned, but this use takes only a value without ownership}}
  sil.store [trivial] %e, %p : !O, !PO
  sil.unreachable
}

sil.func ossa @mark : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  sil.argument [guaranteed] %g : !C
  sil.unreachable
}

sil.func ossa @mark_wrong : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  // expected-error @below {{says `owned` of an argument that is passed as `guaranteed`}}
  sil.argument [owned] %g : !C
  sil.unreachable
}

sil.func @idle_mark : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  sil.argument [none] %g : !C
  sil.unreachable
}

sil.func ossa @trivial_mark : !sil.function<thin (i64) -> ()> {
^entry(%n: i64):
  sil.argument [none] %n : i64
  sil.unreachable
}

sil.func ossa @trivial_mark_wrong : !sil.function<thin (i64) -> ()> {
^entry(%n: i64):
  // expected-error @below {{says `owned` of an argument that has no ownership}}
  sil.argument [owned] %n : i64
  sil.unreachable
}

sil.func @critical : !sil.function<thin (i1) -> ()> {
^entry(%c: i1):
  sil.cond_br %c, ^left, ^end
^left:
  sil.br ^end
^end:
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @critical_wrong : !sil.function<thin (i1) -> ()> {
^entry(%c: i1):
  // expected-error @below {{has a critical edge to successor #1, which a function with ownership cannot have}}
  sil.cond_br %c, ^left, ^end
^left:
  sil.br ^end
^end:
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @passed : !sil.function<thin (i1, i64) -> ()> {
^entry(%c: i1, %x: i64):
  sil.cond_br %c, ^left(%x : i64), ^right
^left(%y: i64):
  sil.unreachable
^right:
  sil.unreachable
}

sil.func ossa @passed_wrong : !sil.function<thin (i1, owned !C) -> ()> {
^entry(%c: i1, %x: !C):
  // expected-error @below {{can pass only trivial values in a function with ownership}}
  sil.cond_br %c, ^left(%x : !C), ^right
^left(%y: !C):
  sil.unreachable
^right:
  sil.unreachable
}

sil.func ossa @returns : !sil.function<thin (i1) -> ()> {
^entry(%c: i1):
  %u = sil.tuple -> !U
  sil.cond_br %c, ^left, ^right
^left:
  sil.return %u : !U
^right:
  sil.unreachable
}

sil.func ossa @returns_wrong : !sil.function<thin (i1) -> ()> {
^entry(%c: i1):
  %u = sil.tuple -> !U
  sil.cond_br %c, ^left, ^right
^left:
  sil.return %u : !U
^right:
  // expected-error @below {{stands twice in its function}}
  sil.return %u : !U
}

sil.func ossa @raw : !sil.function<thin (owned !C, inout !C) -> ()> {
^entry(%o: !C, %p: !PC):
  %a = sil.begin_access [modify] [unknown] %p : !PC -> !PC
  sil.assign %o, %a : !C, !PC
  sil.unreachable
}
}

// -----

!C = !sil.named<C>
!U = !sil.tuple<>
!Never = !sil.named<Never>
!Stop = !sil.function<thin () -> (!Never)>
!PC = !sil.address<!C>
module attributes {sil.current_rules, sil.stage = #sil.stage<canonical>} {
sil.declare class C members [next: !sil.named<C>, count: i64]
sil.declare enum Never

sil.func ossa @assign : !sil.function<thin (owned !C, inout !C) -> ()> {
^entry(%o: !C, %p: !PC):
  sil.store [assign] %o, %p : !C, !PC
  sil.unreachable
}

sil.func ossa @assign_wrong : !sil.function<thin (owned !C, inout !C) -> ()> {
^entry(%o: !C, %p: !PC):
  // expected-error @below {{can stand only in raw SIL}}
  sil.assign %o, %p : !C, !PC
  sil.unreachable
}

sil.func ossa @enforcement : !sil.function<thin (inout !C) -> ()> {
^entry(%p: !PC):
  %a = sil.begin_access [modify] [static] %p : !PC -> !PC
  sil.unreachable
}

sil.func ossa @enforcement_wrong : !sil.function<thin (inout !C) -> ()> {
^entry(%p: !PC):
  // expected-error @below {{needs a known enforcement outside raw SIL}}
  %a = sil.begin_access [modify] [unknown] %p : !PC -> !PC
  sil.unreachable
}

sil.func ossa @no_return : !sil.function<thin (!Stop) -> ()> {
^entry(%f: !Stop):
  %r = sil.apply %f : !Stop -> !Never
  %u = sil.tuple -> !U
  sil.return %u : !U
}
}
