// RUN: --split-input-file --verify-diagnostics --allow-unregistered-dialect
// Each rule has a case that breaks it, then a near miss.

// expected-error @below {{has no body, so it cannot be public}}
func.func @f()

// -----

func.func private @f()

// -----

// expected-error @below {{has no body, so it cannot be public}}
func.func public @f()

// -----

func.func nested @f()

// -----

// expected-error @below {{the body of a function cannot be empty; a declaration has no braces}}
func.func @f() {}

// -----

func.func @f() { return }

// -----

// expected-error @below {{expected a value, such as `%0`, found 'i32'}}
func.func private @f(%a: i32, i32)

// -----

func.func private @f(%a: i32, %b: i32)

// -----

// expected-error @below {{expected a type, found '%'}}
func.func private @f(i32, %b: i32)

// -----

func.func private @f(i32, i32)

// -----

// expected-error @below {{takes (i32), but its entry block takes ()}}
func.func @f(i32) { return }

// -----

func.func @f(%a: i32) { return }

// -----

// expected-error @below {{takes (i32), but its entry block takes (i64)}}
func.func @f(i32) { ^a(%z: i64): return }

// -----

func.func @f(i32) { ^a(%z: i32): return }

// -----

// expected-error @below {{the entry block takes its arguments from the op, so it cannot have a label}}
func.func @f(%a: i32) { ^a: return }

// -----

func.func @f(%a: i32) { return }

// -----

// expected-error @below {{`%a` is defined twice}}
// expected-note @below {{first defined here}}
func.func @f(%a: i32, %a: i32) { return }

// -----

func.func @f(%a: i32, %b: i32) { return }

// -----

// expected-error @below {{has the argument attribute `a`, which lacks a dialect's prefix}}
func.func private @f(i32 {a})

// -----

func.func private @f(i32 {t.a})

// -----

// expected-error @below {{has the result attribute `a`, which lacks a dialect's prefix}}
func.func private @f() -> (i32 {a})

// -----

func.func private @f() -> (i32 {t.a})

// -----

// expected-error @below {{`sym_name` is given twice for this op}}
func.func private @f() attributes {sym_name = "g"}

// -----

func.func private @f() attributes {t.name = "g"}

// -----

// expected-error @below {{`function_type` is given twice for this op}}
func.func private @f() attributes {function_type = () -> ()}

// -----

func.func private @f() attributes {t.type = () -> ()}

// -----

// expected-error @below {{the visibility of a function stands before its name, not among its attributes}}
func.func @f() attributes {sym_visibility = "private"} { return }

// -----

func.func @f() attributes {t.visibility = "private"} { return }

// -----

// expected-error @below {{has 1 argument, but attributes for 2}}
func.func private @f(i32) attributes {arg_attrs = [{t.a}, {}]}

// -----

func.func private @f(i32) attributes {arg_attrs = [{t.a}]}

// -----

// expected-error @below {{needs `res_attrs` to be an array of dictionaries, not [1]}}
func.func private @f() -> i32 attributes {res_attrs = [1]}

// -----

func.func private @f() -> i32 attributes {res_attrs = [{t.a}]}

// -----

// expected-error @below {{has the visibility "hidden", which is not "public", "private" or "nested"}}
"func.func"() <{sym_name = "f", sym_visibility = "hidden", function_type = () -> ()}> ({}) : () -> ()

// -----

"func.func"() <{sym_name = "f", sym_visibility = "private", function_type = () -> ()}> ({}) : () -> ()

// -----

// expected-error @below {{needs `function_type` to be a function type, not i32}}
"func.func"() <{sym_name = "f", sym_visibility = "private", function_type = i32}> ({}) : () -> ()

// -----

"func.func"() <{sym_name = "f", sym_visibility = "private", function_type = () -> i32}> ({}) : () -> ()

// -----

// expected-error @below {{lacks the property `sym_name`}}
"func.func"() <{sym_visibility = "private", function_type = () -> ()}> ({}) : () -> ()

// -----

"func.func"() <{sym_name = "f", sym_visibility = "private", function_type = () -> ()}> ({}) : () -> ()

// -----

// expected-note @below {{first defined here}}
func.func private @f()
// expected-error @below {{defines the symbol @f again}}
func.func private @f()

// -----

func.func private @f()
func.func private @g()

// -----

func.func @f() {
  // expected-error @below {{defines a symbol, so it must stand directly in a symbol table}}
  func.func private @g()
  return
}

// -----

func.func @f() {
  builtin.module { func.func private @g() }
  return
}

// -----

// expected-note @below {{@f is declared here}}
func.func @f(%a: i32) -> i32 {
  // expected-error @below {{returns (), but @f returns (i32)}}
  return
}

// -----

func.func @f(%a: i32) -> i32 {
  return %a : i32
}

// -----

// expected-note @below {{@f is declared here}}
func.func @f(%a: i32) -> i64 {
  // expected-error @below {{returns (i32), but @f returns (i64)}}
  return %a : i32
}

// -----

func.func @f(%a: i32) -> i32 {
  return %a : i32
}

// -----

func.func @f() {
  // expected-error @below {{must stand directly in 'func.func'}}
  scf.execute_region { func.return }
  return
}

// -----

func.func @f() {
  scf.execute_region { scf.yield }
  return
}

// -----

func.func @f() {
  // expected-error @below {{refers to @g, which its symbol table does not define}}
  call @g() : () -> ()
  return
}

// -----

func.func @f() {
  call @f() : () -> ()
  return
}

// -----

// expected-note @below {{defined here}}
module @m { func.func private @g() }
func.func @f() {
  // expected-error @below {{refers to @m, which is a 'builtin.module' and not a 'func.func'}}
  call @m() : () -> ()
  return
}

// -----

module @m { func.func private @g() }
func.func @f() {
  call @f() : () -> ()
  return
}

// -----

module @m { func.func private @g() }
func.func @f() {
  // expected-error @below {{needs `callee` to be a reference to one symbol, not @m::@g}}
  call @m::@g() : () -> ()
  return
}

// -----

module @m { func.func private @g() }
func.func @f() {
  call @f() : () -> ()
  return
}

// -----

// expected-note @below {{@f is declared here}}
func.func @f(%a: i32) {
  // expected-error @below {{passes (), but @f takes (i32)}}
  call @f() : () -> ()
  return
}

// -----

func.func @f(%a: i32) {
  call @f(%a) : (i32) -> ()
  return
}

// -----

// expected-note @below {{@f is declared here}}
func.func @f(%a: i32, %b: i64) {
  // expected-error @below {{passes (i64, i32), but @f takes (i32, i64)}}
  call @f(%b, %a) : (i64, i32) -> ()
  return
}

// -----

func.func @f(%a: i32, %b: i64) {
  call @f(%a, %b) : (i32, i64) -> ()
  return
}

// -----

// expected-note @below {{@g is declared here}}
func.func private @g() -> i32
func.func @f() {
  // expected-error @below {{expects (i64), but @g returns (i32)}}
  %r = call @g() : () -> i64
  return
}

// -----

func.func private @g() -> i32
func.func @f() {
  %r = call @g() : () -> i32
  return
}

// -----

func.func @f(%g: (i32) -> (), %a: i32) {
  // expected-error @below {{needs `arguments` to have the types (i32), not ()}}
  "func.call_indirect"(%g) : ((i32) -> ()) -> ()
  return
}

// -----

func.func @f(%g: (i32) -> (), %a: i32) {
  "func.call_indirect"(%g, %a) : ((i32) -> (), i32) -> ()
  return
}

// -----

func.func @f(%g: () -> i32) {
  // expected-error @below {{needs `returned` to have the types (i32), not (i64)}}
  %r = "func.call_indirect"(%g) : (() -> i32) -> i64
  return
}

// -----

func.func @f(%g: () -> i32) {
  %r = "func.call_indirect"(%g) : (() -> i32) -> i32
  return
}

// -----

func.func @f(%g: i32) {
  // expected-error @below {{needs its operand `callee` to be a function, not 'i32'}}
  "func.call_indirect"(%g) : (i32) -> ()
  return
}

// -----

func.func @f(%g: () -> ()) {
  "func.call_indirect"(%g) : (() -> ()) -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{refers to @g, which its symbol table does not define}}
  %g = constant @g : () -> ()
  return
}

// -----

func.func @f() {
  %g = constant @f : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{has the type '(i32) -> ()', but @f is a '() -> ()'}}
  %g = constant @f : (i32) -> ()
  return
}

// -----

func.func @f() {
  %g = constant @f : () -> ()
  return
}
