// RUN: --split-input-file --verify-diagnostics
// expected-error @+1 {{'func.func' has no property `extra`; --allow-unregistered-dialect carries it}}
"func.func"() <{extra, function_type = () -> (), sym_name = "f", sym_visibility = "private"}> ({}) : () -> ()

// -----

// As an attribute it is anybody's.
"func.func"() <{function_type = () -> (), sym_name = "f", sym_visibility = "private"}> ({}) {extra} : () -> ()

// -----

func.func @f(%x: i1) {
  // expected-error @+1 {{'arith.andi' has no property `lanes`}}
  %y = "arith.andi"(%x, %x) <{lanes = 2}> : (i1, i1) -> i1
  return
}
