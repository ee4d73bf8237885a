!tuple = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i2>
#distinct = distinct[0]<1 : i8>
#map = affine_map<(d0)[s0] -> (d0 + s0)>
#map1 = affine_map<(d0, d1)[s0] -> (d1 - d0 * 2 + s0 - 1, d0 floordiv 4, (d0 + d1) mod 3, -(d0 ceildiv s0))>
#set = affine_set<(d0)[s0] : (d0 >= 0, -d0 + s0 == 0)>
module {
  module {
    "t.integers"() {a = (i0, i1, si7, ui16777215, index) -> none} : () -> ()
    "t.floats"() {a = tuple<f4E2M1FN, f6E2M3FN, f6E3M2FN, f8E3M4, f8E4M3, f8E4M3FN, f8E4M3FNUZ, f8E4M3B11FNUZ, f8E5M2>, b = tuple<f8E5M2FNUZ, f8E8M0FNU, bf16, f16, tf32, f32, f64, f80, f128>} : () -> ()
    "t.aggregates"() {a = complex<i8>, b = tuple<>, c = () -> (() -> i1), d = (i1) -> (i1, i1)} : () -> ()
    "t.vectors"() {a = vector<f32>, b = vector<2x[4]xindex>} : () -> ()
    "t.tensors"() {a = tensor<*xcomplex<f32>>, b = tensor<0x?x9223372036854775807xvector<2xi1>, 3 : i64>, c = tensor<!t.x>} : () -> ()
    "t.memrefs"() {a = memref<*xf32, "space">, b = memref<4x?xmemref<i1>, strided<[?, -1], offset: 3>, 1>, c = memref<2xi8, #map, 2 : i8>} : () -> ()
    %0 = "t.long"() : () -> !tuple
  }
  module {
    "t.integers"() {a = true, b = -1 : si1, c = 255 : ui8, d = -9223372036854775808 : i64, e = 18446744073709551615 : ui64, f = -170141183460469231731687303715884105728 : i128, g = 0 : i0, h = -5 : i1000} : () -> ()
    "t.floats"() {a = 1.500000e+00 : f64, b = -0.000000e+00 : f32, c = 0.333333343 : f32, d = 0x7FF8000000000001 : f64, e = 1.000000e+22 : f64, f = 4.940660e-324 : f64, g = 0.100000000000000005551115123125782702 : f128, h = 6.000000e+00 : f4E2M1FN, i = 0x80 : f8E5M2FNUZ, j = 0x4B800000 : f32, k = 123456789.125 : f64, l = 2.500000e+00 : f80} : () -> ()
    "t.strings"() {a = "\00\FF\22\\\0A", b = "typed" : i8, c = "", "odd key" = @"odd name"::@inner} : () -> ()
    "t.lists"() {a = [1, 2.500000e+00, 0x7FF0000000000000 : f64, 1 : i32, unit, [], {flag}], b = array<i1: true>, c = array<f32: 1.500000e+00, -2.000000e+00>, d = array<i64>} : () -> ()
    "t.dense"() {a = dense<[[1, 2], [3, -4]]> : tensor<2x2xi7>, b = dense<(1.000000e+00,2.000000e+00)> : tensor<9xcomplex<f16>>, c = dense<> : tensor<0x3xi1>, d = dense<["a", "b"]> : tensor<2x!t.s>, e = dense<7> : tensor<1000000000000xindex>} : () -> ()
    "t.hex"() {bits = dense<"0x0123456789ABCDEF0123456709"> : tensor<101xi1>} : () -> ()
    "t.sparse"() {a = sparse<[[0, 1], [1, 0]], [5, 6]> : tensor<2x2xi32>, b = sparse<> : tensor<2xf32>, c = sparse<1, "x"> : tensor<2x2x!t.s>} : () -> ()
    "t.sparse"() {same_indices = sparse<1, [5, 6]> : tensor<2xi8>} : () -> ()
    "t.affine"() {a = #map1, b = #set, c = strided<[]>} : () -> ()
    "t.distinct"() {a = distinct[1]<>, b = #distinct, c = distinct[1]<>} : () -> ()
    "t.resources"() {a = dense_resource<blob> : tensor<1xi32>, b = dense_resource<"left out"> : tensor<1xi32>} : () -> ()
  }
  module @outer attributes {sym_visibility = "private", t.flag} {
    module {
    }
    %0:2 = unrealized_conversion_cast to i1, i8
    %1 = unrealized_conversion_cast %0#1, %0#0 : i8, i1 to f32 {t.why}
  }
}

// -----
!tuple = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i2>
#distinct = distinct[0]<1 : i8>
#map = affine_map<(d0)[s0] -> (d0 + s0)>
#map1 = affine_map<(d0, d1)[s0] -> (d1 - d0 * 2 + s0 - 1, d0 floordiv 4, (d0 + d1) mod 3, -(d0 ceildiv s0))>
#set = affine_set<(d0)[s0] : (d0 >= 0, -d0 + s0 == 0)>
"builtin.module"() ({
  "builtin.module"() ({
    "t.integers"() {a = (i0, i1, si7, ui16777215, index) -> none} : () -> ()
    "t.floats"() {a = tuple<f4E2M1FN, f6E2M3FN, f6E3M2FN, f8E3M4, f8E4M3, f8E4M3FN, f8E4M3FNUZ, f8E4M3B11FNUZ, f8E5M2>, b = tuple<f8E5M2FNUZ, f8E8M0FNU, bf16, f16, tf32, f32, f64, f80, f128>} : () -> ()
    "t.aggregates"() {a = complex<i8>, b = tuple<>, c = () -> (() -> i1), d = (i1) -> (i1, i1)} : () -> ()
    "t.vectors"() {a = vector<f32>, b = vector<2x[4]xindex>} : () -> ()
    "t.tensors"() {a = tensor<*xcomplex<f32>>, b = tensor<0x?x9223372036854775807xvector<2xi1>, 3 : i64>, c = tensor<!t.x>} : () -> ()
    "t.memrefs"() {a = memref<*xf32, "space">, b = memref<4x?xmemref<i1>, strided<[?, -1], offset: 3>, 1>, c = memref<2xi8, #map, 2 : i8>} : () -> ()
    %2 = "t.long"() : () -> !tuple
  }) : () -> ()
  "builtin.module"() ({
    "t.integers"() {a = true, b = -1 : si1, c = 255 : ui8, d = -9223372036854775808 : i64, e = 18446744073709551615 : ui64, f = -170141183460469231731687303715884105728 : i128, g = 0 : i0, h = -5 : i1000} : () -> ()
    "t.floats"() {a = 1.500000e+00 : f64, b = -0.000000e+00 : f32, c = 0.333333343 : f32, d = 0x7FF8000000000001 : f64, e = 1.000000e+22 : f64, f = 4.940660e-324 : f64, g = 0.100000000000000005551115123125782702 : f128, h = 6.000000e+00 : f4E2M1FN, i = 0x80 : f8E5M2FNUZ, j = 0x4B800000 : f32, k = 123456789.125 : f64, l = 2.500000e+00 : f80} : () -> ()
    "t.strings"() {a = "\00\FF\22\\\0A", b = "typed" : i8, c = "", "odd key" = @"odd name"::@inner} : () -> ()
    "t.lists"() {a = [1, 2.500000e+00, 0x7FF0000000000000 : f64, 1 : i32, unit, [], {flag}], b = array<i1: true>, c = array<f32: 1.500000e+00, -2.000000e+00>, d = array<i64>} : () -> ()
    "t.dense"() {a = dense<[[1, 2], [3, -4]]> : tensor<2x2xi7>, b = dense<(1.000000e+00,2.000000e+00)> : tensor<9xcomplex<f16>>, c = dense<> : tensor<0x3xi1>, d = dense<["a", "b"]> : tensor<2x!t.s>, e = dense<7> : tensor<1000000000000xindex>} : () -> ()
    "t.hex"() {bits = dense<"0x0123456789ABCDEF0123456709"> : tensor<101xi1>} : () -> ()
    "t.sparse"() {a = sparse<[[0, 1], [1, 0]], [5, 6]> : tensor<2x2xi32>, b = sparse<> : tensor<2xf32>, c = sparse<1, "x"> : tensor<2x2x!t.s>} : () -> ()
    "t.sparse"() {same_indices = sparse<1, [5, 6]> : tensor<2xi8>} : () -> ()
    "t.affine"() {a = #map1, b = #set, c = strided<[]>} : () -> ()
    "t.distinct"() {a = distinct[1]<>, b = #distinct, c = distinct[1]<>} : () -> ()
    "t.resources"() {a = dense_resource<blob> : tensor<1xi32>, b = dense_resource<"left out"> : tensor<1xi32>} : () -> ()
  }) : () -> ()
  "builtin.module"() <{sym_name = "outer", sym_visibility = "private"}> ({
    "builtin.module"() ({
    ^bb0:
    }) : () -> ()
    %0:2 = "builtin.unrealized_conversion_cast"() : () -> (i1, i8)
    %1 = "builtin.unrealized_conversion_cast"(%0#1, %0#0) {t.why} : (i8, i1) -> f32
  }) {t.flag} : () -> ()
}) : () -> ()

