// The rules of the builtin types. Each error follows its near miss.
// RUN: --allow-unregistered-dialect --split-input-file --verify-diagnostics

"t.a"() {a = i16777215} : () -> ()

// -----

// expected-error @+1 {{past the limit of 16777215 bits}}
"t.a"() {a = i16777216} : () -> ()

// -----

"t.a"() {a = f32} : () -> ()

// -----

// expected-error @+1 {{expected an attribute}}
"t.a"() {a = f33} : () -> ()

// -----

"t.a"() {a = complex<i1>} : () -> ()

// -----

// expected-error @+1 {{parts of a complex number}}
"t.a"() {a = complex<index>} : () -> ()

// -----

"t.a"() {a = vector<1xf32>} : () -> ()

// -----

// expected-error @+1 {{positive constants}}
"t.a"() {a = vector<0xf32>} : () -> ()

// -----

"t.a"() {a = vector<[2]xf32>} : () -> ()

// -----

// expected-error @+1 {{positive constants}}
"t.a"() {a = vector<?xf32>} : () -> ()

// -----

"t.a"() {a = vector<2xindex>} : () -> ()

// -----

// expected-error @+1 {{a vector cannot hold}}
"t.a"() {a = vector<2xcomplex<f32>>} : () -> ()

// -----

"t.a"() {a = tensor<2xvector<2xf32>>} : () -> ()

// -----

// expected-error @+1 {{a tensor cannot hold}}
"t.a"() {a = tensor<2xtensor<2xf32>>} : () -> ()

// -----

"t.a"() {a = tensor<2xf32>} : () -> ()

// -----

// expected-error @+1 {{cannot be scalable}}
"t.a"() {a = tensor<[2]xf32>} : () -> ()

// -----

"t.a"() {a = tensor<9223372036854775807xi1>} : () -> ()

// -----

// expected-error @+1 {{past the limit}}
"t.a"() {a = tensor<9223372036854775808xi1>} : () -> ()

// -----

"t.a"() {a = tensor<2xf32, 1>} : () -> ()

// -----

// expected-error @+1 {{has no encoding}}
"t.a"() {a = tensor<*xf32, 1>} : () -> ()

// -----

"t.a"() {a = tensor<2xf32>} : () -> ()

// -----

// expected-error @+1 {{expected 'x'}}
"t.a"() {a = tensor<2f32>} : () -> ()

// -----

"t.a"() {a = memref<2xmemref<f32>>} : () -> ()

// -----

// expected-error @+1 {{a memref cannot hold}}
"t.a"() {a = memref<2xtuple<>>} : () -> ()

// -----

"t.a"() {a = memref<2xf32, strided<[1]>>} : () -> ()

// -----

// expected-error @+1 {{covers 2 dimensions}}
"t.a"() {a = memref<2xf32, strided<[1, 1]>>} : () -> ()

// -----

"t.a"() {a = memref<*xf32, 1>} : () -> ()

// -----

// expected-error @+1 {{has no layout}}
"t.a"() {a = memref<*xf32, strided<[]>>} : () -> ()

// -----

"t.a"() {a = memref<2xf32, "a">} : () -> ()

// -----

// expected-error @+1 {{cannot name a memory space}}
"t.a"() {a = memref<2xf32, [1]>} : () -> ()

// -----

"t.a"() {a = memref<2xf32, strided<[1]>, 1>} : () -> ()

// -----

// expected-error @+1 {{is not a layout}}
"t.a"() {a = memref<2xf32, 1, strided<[1]>>} : () -> ()

// -----

"t.a"() {a = !t.a<[]>} : () -> ()

// -----

// expected-error @+1 {{do not pair up}}
"t.a"() {a = !t.a<]>} : () -> ()

// -----

"t.a"() {a = !t.a} : () -> ()

// -----

// expected-error @+1 {{has no type 'func.a'}}
"t.a"() {a = !func.a} : () -> ()

// -----

"t.a"() {a = !t.undefined} : () -> ()

// -----

// expected-error @+1 {{is not defined}}
"t.a"() {a = !undefined} : () -> ()
