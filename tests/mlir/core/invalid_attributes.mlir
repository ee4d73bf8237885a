// The rules of the builtin attributes. Each error follows its near miss.
// RUN: --allow-unregistered-dialect --split-input-file --verify-diagnostics

"t.a"() {a = 255 : i8} : () -> ()

// -----

// expected-error @+1 {{not a value of 'i8'}}
"t.a"() {a = 256 : i8} : () -> ()

// -----

"t.a"() {a = -128 : i8} : () -> ()

// -----

// expected-error @+1 {{not a value of 'i8'}}
"t.a"() {a = -129 : i8} : () -> ()

// -----

"t.a"() {a = 127 : si8} : () -> ()

// -----

// expected-error @+1 {{not a value of 'si8'}}
"t.a"() {a = 128 : si8} : () -> ()

// -----

"t.a"() {a = 1 : ui8} : () -> ()

// -----

// expected-error @+1 {{not a value of 'ui8'}}
"t.a"() {a = -1 : ui8} : () -> ()

// -----

"t.a"() {a = 18446744073709551615 : i64} : () -> ()

// -----

// expected-error @+1 {{not a value of 'i64'}}
"t.a"() {a = 18446744073709551616 : i64} : () -> ()

// -----

"t.a"() {a = 9223372036854775807 : index} : () -> ()

// -----

// expected-error @+1 {{not a value of 'index'}}
"t.a"() {a = 9223372036854775808 : index} : () -> ()

// -----

"t.a"() {a = 1 : i32} : () -> ()

// -----

// expected-error @+1 {{a number with a point}}
"t.a"() {a = 1.0 : i32} : () -> ()

// -----

"t.a"() {a = 1. : f32} : () -> ()

// -----

// expected-error @+1 {{needs a decimal point}}
"t.a"() {a = 1 : f32} : () -> ()

// -----

"t.a"() {a = 0xFFFF : f16} : () -> ()

// -----

// expected-error @+1 {{too many bits}}
"t.a"() {a = 0x1FFFF : f16} : () -> ()

// -----

"t.a"() {a = 0x1 : f16} : () -> ()

// -----

// expected-error @+1 {{cannot have a minus}}
"t.a"() {a = -0x1 : f16} : () -> ()

// -----

"t.a"() {a = 1.0 : f8E8M0FNU} : () -> ()

// -----

// expected-error @+1 {{cannot be negative}}
"t.a"() {a = -1.0 : f8E8M0FNU} : () -> ()

// -----

"t.a"() {a = "\2A"} : () -> ()

// -----

// expected-error @+1 {{an escape is}}
"t.a"() {a = "\2"} : () -> ()

// -----

"t.a"() {a = {a, b}} : () -> ()

// -----

// expected-error @+1 {{has the key `a` twice}}
"t.a"() {a = {a, a}} : () -> ()

// -----

"t.a"() {a = {" "}} : () -> ()

// -----

// expected-error @+1 {{cannot be empty}}
"t.a"() {a = {""}} : () -> ()

// -----

"t.a"() {a = array<i8: 1>} : () -> ()

// -----

// expected-error @+1 {{whole bytes}}
"t.a"() {a = array<i7: 1>} : () -> ()

// -----

"t.a"() {a = array<i1: true>} : () -> ()

// -----

// expected-error @+1 {{expected 'true' or 'false'}}
"t.a"() {a = array<i1: 1>} : () -> ()

// -----

"t.a"() {a = dense<[1, 2]> : tensor<2xi8>} : () -> ()

// -----

// expected-error @+1 {{a literal of shape [2]}}
"t.a"() {a = dense<[1, 2]> : tensor<3xi8>} : () -> ()

// -----

"t.a"() {a = dense<[[1], [2]]> : tensor<2x1xi8>} : () -> ()

// -----

// expected-error @+1 {{differ in length or depth}}
"t.a"() {a = dense<[[1], 2]> : tensor<2x1xi8>} : () -> ()

// -----

"t.a"() {a = dense<1> : tensor<2xi8>} : () -> ()

// -----

// expected-error @+1 {{static shape}}
"t.a"() {a = dense<1> : tensor<?xi8>} : () -> ()

// -----

"t.a"() {a = dense<> : tensor<0xi8>} : () -> ()

// -----

// expected-error @+1 {{has 2 elements, not 0}}
"t.a"() {a = dense<> : tensor<2xi8>} : () -> ()

// -----

"t.a"() {a = dense<"0x0102"> : tensor<2xi8>} : () -> ()

// -----

// expected-error @+1 {{has 2 elements, not 3}}
"t.a"() {a = dense<"0x010203"> : tensor<2xi8>} : () -> ()

// -----

"t.a"() {a = dense<"0x01"> : tensor<2xi8>} : () -> ()

// -----

// expected-error @+1 {{pairs of hex digits}}
"t.a"() {a = dense<"0xZZ"> : tensor<2xi8>} : () -> ()

// -----

"t.a"() {a = dense<(1, 2)> : tensor<complex<i8>>} : () -> ()

// -----

// expected-error @+1 {{expected '('}}
"t.a"() {a = dense<1> : tensor<complex<i8>>} : () -> ()

// -----

"t.a"() {a = sparse<[[0, 1]], [5]> : tensor<2x2xi8>} : () -> ()

// -----

// expected-error @+1 {{index #0 lies outside}}
"t.a"() {a = sparse<[[0, 2]], [5]> : tensor<2x2xi8>} : () -> ()

// -----

"t.a"() {a = sparse<[[0], [1]], [5, 6]> : tensor<2xi8>} : () -> ()

// -----

// expected-error @+1 {{need indices of shape [2, 1]}}
"t.a"() {a = sparse<[[0]], [5, 6]> : tensor<2xi8>} : () -> ()

// -----

"t.a"() {a = dense_resource<a> : tensor<?xi8>} : () -> ()

// -----

// expected-error @+1 {{needs a shaped type}}
"t.a"() {a = dense_resource<a> : i8} : () -> ()

// -----

"t.a"() {a = affine_map<(i, j) -> (j)>} : () -> ()

// -----

// expected-error @+1 {{declared twice}}
"t.a"() {a = affine_map<(i, i) -> (i)>} : () -> ()

// -----

"t.a"() {a = affine_map<(i)[j] -> (j)>} : () -> ()

// -----

// expected-error @+1 {{not a dimension or symbol}}
"t.a"() {a = affine_map<(i) -> (j)>} : () -> ()

// -----

"t.a"() {a = affine_map<(i)[n] -> (n * i)>} : () -> ()

// -----

// expected-error @+1 {{free of dimensions}}
"t.a"() {a = affine_map<(i, n) -> (n * i)>} : () -> ()

// -----

"t.a"() {a = affine_map<(i)[n] -> (i mod n)>} : () -> ()

// -----

// expected-error @+1 {{free of dimensions}}
"t.a"() {a = affine_map<(i)[n] -> (n mod i)>} : () -> ()

// -----

"t.a"() {a = affine_set<(i) : (i >= 0)>} : () -> ()

// -----

// expected-error @+1 {{expected '>='}}
"t.a"() {a = affine_set<(i) : (i > 0)>} : () -> ()

// -----

"t.a"() {a = [distinct[0]<1>, distinct[0]<1>]} : () -> ()

// -----

// expected-error @+1 {{held another attribute}}
"t.a"() {a = [distinct[0]<1>, distinct[0]<2>]} : () -> ()

// -----

"t.a"() {a = loc("a":1:4294967295)} : () -> ()

// -----

// expected-error @+1 {{fits u32}}
"t.a"() {a = loc("a":1:4294967296)} : () -> ()
