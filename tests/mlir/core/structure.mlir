// The first phase of the verifier. Each error stands beside its near miss, and one run finds them all.
// RUN: --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func @may_be_a_terminator() {
  "t.end"() : () -> ()
}
func.func @no_terminator() {
  // expected-error @+1 {{ends its block, but is not a terminator}}
  call @no_terminator() : () -> ()
}
func.func @early_terminator() {
  // expected-error @+1 {{must be the last op of its block}}
  return
  call @no_terminator() : () -> ()
}
"t.one_empty_block"() ({ ^a: }) : () -> ()
// expected-error @+1 {{has an empty block, which needs a terminator}}
"t.two_blocks"() ({ ^a: "t.end"() : () -> () ^b: }) : () -> ()

// -----

"t.region"() ({
  // expected-error @+1 {{has successors, so it must be the last op of its block}}
  "t.jump"()[^b] : () -> ()
  "t.jump"()[^b] : () -> ()
^b:
  "t.jump"()[^b] : () -> ()
}) : () -> ()
// expected-error @+1 {{has an edge into the entry block of region #1}}
"t.regions"() ({}, {
^entry:
  // expected-note @+1 {{this op branches there}}
  "t.jump"()[^entry] : () -> ()
}) : () -> ()

// -----

// expected-note @+1 {{the value is defined here}}
%x = "t.a"() : () -> i1
"t.open"() ({ "t.use"(%x) : (i1) -> () }) : () -> ()
// expected-note @+1 {{this 'func.func' is isolated from above}}
func.func @closed() {
  // expected-error @+1 {{uses operand #0 across the boundary of an isolated op}}
  "t.use"(%x) : (i1) -> ()
}

// -----

// expected-note @+1 {{first defined here}}
func.func private @f()
module { func.func private @f() }
// expected-error @+1 {{defines the symbol @f again}}
"t.symbol"() {sym_name = "f"} : () -> ()
// expected-error @+1 {{has the visibility "secret"}}
module @m attributes {sym_visibility = "secret"} {}
func.func @holder() {
  builtin.module {}
  // expected-error @+1 {{must stand directly in a symbol table}}
  func.func private @inner()
  return
}

// -----

// An unregistered op may be a symbol table, or not.
func.func private @outer()
"t.table"() ({
  func.func @inner() {
    call @inner() : () -> ()
    call @outer() : () -> ()
    // expected-error @+1 {{refers to @nowhere}}
    call @nowhere() : () -> ()
    return
  }
}) : () -> ()
module {
  func.func @walled() {
    // expected-error @+1 {{refers to @outer}}
    call @outer() : () -> ()
    return
  }
}

// -----

module attributes {t.prefixed} {}
// expected-error @+1 {{which `bare` lacks}}
module attributes {bare} {}
// expected-error @+1 {{needs exactly one block in its region `body`}}
"builtin.module"() ({}) : () -> ()
// expected-error @+1 {{does not allow its regions to take arguments}}
"builtin.module"() ({ ^a(%x: i1): }) : () -> ()
// expected-error @+1 {{must have 1 region, not 0}}
"builtin.module"() : () -> ()
"builtin.unrealized_conversion_cast"() : () -> i1
// expected-error @+1 {{must have a result}}
"builtin.unrealized_conversion_cast"() : () -> ()

// -----

// An invalid function gives no noise in the ops that look at it, and hides no error of theirs.
// expected-error @+1 {{lacks the property `function_type`}}
"func.func"() <{sym_name = "untyped"}> ({
  "func.call"() <{callee = @untyped}> : () -> ()
  // expected-error @+1 {{lacks the property `callee`}}
  "func.call"() : () -> ()
  "func.return"() : () -> ()
}) : () -> ()
