// RUN: --verify-diagnostics --split-input-file
// The mistakes that Swift's text cannot spell. Their near misses are in ops.mlir.

// expected-note @below {{first declared here}}
sil.declare class Node
// expected-error @below {{declares `Node` again}}
sil.declare struct Node

// -----
// expected-error @below {{has two members called `x`}}
sil.declare struct Point members [x: i8, x: i8]

// -----
// expected-error @below {{`x` is no member that a struct can have}}
sil.declare struct Point members [x]

// -----
// expected-error @below {{needs exactly one of `parent_scope` and `function`}}
sil.scope 1

// -----
// expected-error @below {{an address cannot point to an address}}
sil.global @g : !sil.address<!sil.address<i8>>

// -----
// expected-error @below {{needs its initial value to be 'i8', not 'i1'}}
sil.global @g : i8 {
  %0 = sil.undef -> i1
  sil.initial_value %0 : i1
}

// -----
// expected-error @below {{needs a lowered function type}}
sil.func @f : !sil.function<formal () -> ()>

// -----
sil.table <vtable> "Node" {
  // expected-error @below {{which its symbol table does not define}}
  sil.entry "Node.f" @missing
}

// -----
// expected-error @below {{needs `sil.stage` to be a #sil.stage}}
module attributes {sil.stage = 1} {}

// -----
module attributes {sil.current_rules} {
  sil.func @f : !sil.function<thin <1> () -> ()> {
    %0 = sil.undef -> !sil.address<!sil.parameter<0>>
    // expected-error @below {{the generic parameter #1 is out of scope}}
    %1 = sil.undef -> !sil.address<!sil.parameter<1>>
    %2 = sil.undef -> !sil.named<Array, [!sil.function<formal () -> ()>]>
    // expected-error @below {{is not lowered}}
    %3 = sil.undef -> !sil.optional<!sil.function<formal () -> ()>>
    // expected-error @below {{stands inside another type}}
    %4 = sil.undef -> !sil.tuple<!sil.address<i8>>
    sil.unreachable
  }
}

// -----
sil.func ossa @f : !sil.function<thin (i8) -> ()> {
^bb0(%x: i8):
  %0 = sil.undef -> i8
  // expected-error @below {{must stand before all other ops of its block}}
  sil.argument [none] %x : i8
  // expected-error @below {{has 0 tail types, but 1 count}}
  %1 = sil.alloc_ref %x : i8 -> !sil.named<Node>
  // expected-error @below {{needs its result to be '!sil.tuple<>', not 'i8'}}
  %2 = sil.apply %f : !sil.function<thin () -> ()> -> i8
  %f = sil.undef -> !sil.function<thin () -> ()>
  sil.unreachable
}

// -----
sil.func @f : !sil.function<thin () -> ()> {
  // expected-error @below {{cannot be marked `copy` here}}
  sil.debug_step [copy]
}

// -----
// By the early rules, only a literal will do for an intrinsic, and a closure throws what its function does.
sil.func @f : !sil.function<thin () -> ()> {
  %0 = sil.integer_literal {value = true} -> i1
  %1 = sil.builtin %0, %0 {operation = "int_ctlz_Int1"} : i1, i1 -> i1
  // expected-error @below {{its flag for a zero operand, to be an integer literal}}
  %2 = sil.builtin %0, %1 {operation = "int_ctlz_Int1"} : i1, i1 -> i1
  %3 = sil.undef -> !sil.function<thin () -> () throws owned i8>
  // expected-error @below {{to have the same error}}
  %4 = sil.thin_to_thick_function %3 : !sil.function<thin () -> () throws owned i8> -> !sil.function<callee_owned () -> ()>
  sil.unreachable
}
