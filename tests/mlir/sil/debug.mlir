// RUN: --split-input-file --verify-diagnostics
// Debug information, and the rules that hold without `sil.current_rules`. Each `_wrong` function differs a little from the valid one before it.

!C = !sil.named<C>
!U = !sil.tuple<>
!Token = !sil.builtin<SILToken>
!Never = !sil.named<Never>
!Co = !sil.function<thin yield_once (guaranteed !C) -> () yields (guaranteed !C)>
!Stop = !sil.function<thin () -> (!Never)>
!PI = !sil.address<i64>
module attributes {sil.stage = #sil.stage<canonical>} {
sil.declare class C members [next: !sil.named<C>, count: i64]
sil.declare enum Never

sil.scope 1 {function = @no_return}
sil.func ossa @no_return : !sil.function<thin (!Stop) -> ()> attributes {sil.scope = 1} {
^entry(%f: !Stop):
  %r = sil.apply %f : !Stop -> !Never
  sil.unreachable
}

sil.scope 2 {function = @no_return_wrong}
sil.func ossa @no_return_wrong : !sil.function<thin (!Stop) -> ()> attributes {sil.scope = 2} {
^entry(%f: !Stop):
  // expected-error @below {{never returns, so an `unreachable` must follow it}}
  %r = sil.apply %f : !Stop -> !Never
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.scope 3 {function = @freed}
sil.func @freed : !sil.function<thin () -> ()> attributes {sil.scope = 3} {
  %a = sil.alloc_stack -> !PI
  %n = sil.load %a : !PI -> i64
  sil.dealloc_stack %a : !PI
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.scope 4 {function = @freed_wrong}
sil.func @freed_wrong : !sil.function<thin () -> ()> attributes {sil.scope = 4} {
  // expected-note @below {{it is allocated here}}
  %a = sil.alloc_stack -> !PI
  // expected-note @below {{it is freed here}}
  sil.dealloc_stack %a : !PI
  // expected-error @below {{the stack allocation is used after it was freed}}
  %n = sil.load %a : !PI -> i64
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.scope 5 {function = @yielded}
sil.func ossa @yielded : !sil.function<thin (!Co, guaranteed !C) -> ()> attributes {sil.scope = 5} {
^entry(%f: !Co, %g: !C):
  %y, %t = sil.begin_apply %f, %g : !Co, !C -> !C, !Token
  sil.fix_lifetime %y : !C
  sil.end_apply %t : !Token
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.scope 6 {function = @yielded_wrong}
sil.func ossa @yielded_wrong : !sil.function<thin (!Co, guaranteed !C) -> ()> attributes {sil.scope = 6} {
^entry(%f: !Co, %g: !C):
  // expected-note @below {{this depends on it}}
  // expected-note @below {{it begins here}}
  %y, %t = sil.begin_apply %f, %g : !Co, !C -> !C, !Token
  // expected-note @below {{it is ended here}}
  sil.end_apply %t : !Token
  // expected-error @below {{the coroutine is used after it was ended, through a value that depends on it}}
  sil.fix_lifetime %y : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.scope 7 {function = @loose}
sil.func ossa @loose : !sil.function<thin (i1, owned !C) -> ()> attributes {sil.scope = 7} {
^entry(%c: i1, %o: !C):
  %u = sil.tuple -> !U
  sil.cond_br %c, ^left(%o : !C), ^end(%o : !C)
^left(%x: !C):
  sil.br ^end(%x : !C)
^end(%y: !C):
  sil.destroy_value %y : !C
  sil.return %u : !U
}

sil.scope 9 {function = @return_location}
sil.func ossa @return_location : !sil.function<thin () -> ()> attributes {sil.scope = 9} {
  %u = sil.tuple -> !U
  sil.return %u {sil.location_kind = #sil.location_kind<implicit_return>} : !U
}

sil.scope 10 {function = @return_location_wrong}
sil.func ossa @return_location_wrong : !sil.function<thin () -> ()> attributes {sil.scope = 10} {
  // expected-error @below {{has the location of a return, which only a `br`, `return` or `unreachable` may have}}
  %u = sil.tuple {sil.location_kind = #sil.location_kind<return>} -> !U
  sil.return %u {sil.location_kind = #sil.location_kind<implicit_return>} : !U
}

sil.scope 11 {function = @artificial_location}
sil.func ossa @artificial_location : !sil.function<thin () -> ()> attributes {sil.scope = 11} {
  sil.br ^end
^end:
  sil.unreachable {sil.location_kind = #sil.location_kind<artificial_unreachable>}
}

sil.scope 12 {function = @artificial_location_wrong}
sil.func ossa @artificial_location_wrong : !sil.function<thin () -> ()> attributes {sil.scope = 12} {
  // expected-error @below {{has an artificial location, which only an `unreachable` may have}}
  sil.br ^end {sil.location_kind = #sil.location_kind<artificial_unreachable>}
^end:
  sil.unreachable {sil.location_kind = #sil.location_kind<artificial_unreachable>}
}
}

// -----

!Never = !sil.named<Never>
!Stop = !sil.function<thin () -> (!Never)>
module {
sil.declare enum Never
sil.scope 1 {function = @scoped}
// expected-note @below {{the scope}}
sil.scope 2 {parent_scope = 1}
sil.scope 3 {function = @inlined}
sil.scope 4 {inlined_at = 3, parent_scope = 1}
sil.scope 5 {function = @declared}
sil.scope 6 {function = @arguments}
sil.scope 7 {function = @gone, inlined_at = 6}
sil.scope 8 {function = @arguments_wrong}

sil.func ossa @scoped : !sil.function<thin (!Stop) -> ()> {
^entry(%f: !Stop):
  %r = sil.apply %f {sil.scope = 1} : !Stop -> !Never
  sil.unreachable {sil.scope = 2}
}

sil.func ossa @scoped_wrong : !sil.function<thin (!Stop) -> ()> {
^entry(%f: !Stop):
  // expected-error @below {{needs a scope, and neither it nor its function has the attribute `sil.scope`}}
  %r = sil.apply %f : !Stop -> !Never
  sil.unreachable
}

sil.func ossa @inlined : !sil.function<thin () -> ()> {
  sil.unreachable {sil.scope = 4}
}

sil.func ossa @inlined_wrong : !sil.function<thin () -> ()> {
  // expected-error @below {{is in the scope 2, which belongs to the function @scoped}}
  sil.unreachable {sil.scope = 2}
}

sil.func ossa @declared : !sil.function<thin () -> ()> {
  sil.unreachable {sil.scope = 5}
}

sil.func ossa @declared_wrong : !sil.function<thin () -> ()> {
  // expected-error @below {{is in the scope 99, which is not declared}}
  sil.unreachable {sil.scope = 99}
}

sil.func ossa @arguments : !sil.function<thin (i64) -> ()> {
^entry(%n: i64):
  sil.debug_value %n {variable = #sil.variable<name = "x", argument = 1>, sil.scope = 6} : i64
  sil.debug_value %n {variable = #sil.variable<name = "y", argument = 1>, sil.scope = 7} : i64
  sil.unreachable {sil.scope = 6}
}

sil.func ossa @arguments_wrong : !sil.function<thin (i64) -> ()> {
^entry(%n: i64):
  // expected-note @below {{here it is `x`}}
  sil.debug_value %n {variable = #sil.variable<name = "x", argument = 1>, sil.scope = 8} : i64
  // expected-error @below {{gives argument 1 a second name, `y`}}
  sil.debug_value %n {variable = #sil.variable<name = "y", argument = 1>, sil.scope = 8} : i64
  sil.unreachable {sil.scope = 8}
}
}

// -----

!U = !sil.tuple<>
module attributes {sil.current_rules} {

sil.func ossa @raw : !sil.function<thin (i64) -> ()> {
^entry(%n: i64):
  sil.debug_value %n {variable = #sil.variable<name = "x", argument = 1>} : i64
  sil.debug_value %n {variable = #sil.variable<name = "x", argument = 1>} : i64
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @raw_wrong : !sil.function<thin (i64) -> ()> {
^entry(%n: i64):
  // expected-note @below {{here it is `x`}}
  sil.debug_value %n {variable = #sil.variable<name = "x", argument = 1>} : i64
  // expected-error @below {{gives argument 1 a second name, `y`}}
  sil.debug_value %n {variable = #sil.variable<name = "y", argument = 1>} : i64
  %u = sil.tuple -> !U
  sil.return %u : !U
}
}

// -----

!U = !sil.tuple<>
module attributes {sil.current_rules, sil.stage = #sil.stage<canonical>} {

sil.func ossa @may_be_inlined : !sil.function<thin (i64) -> ()> {
^entry(%n: i64):
  sil.debug_value %n {variable = #sil.variable<name = "x", argument = 1>} : i64
  sil.debug_value %n {variable = #sil.variable<name = "y", argument = 1>} : i64
  %u = sil.tuple -> !U
  sil.return %u : !U
}
}

// -----

!U = !sil.tuple<>
module attributes {sil.current_rules} {
// expected-error @below {{needs the scope 2 to be declared before it}}
sil.scope 1 {parent_scope = 2}
// expected-note @below {{first declared here}}
sil.scope 2 {function = @scopes}
// expected-error @below {{declares the scope 2 again}}
sil.scope 2 {function = @scopes}

sil.func ossa @scopes : !sil.function<thin () -> ()> {
  %u = sil.tuple -> !U
  sil.return %u : !U
}
}
