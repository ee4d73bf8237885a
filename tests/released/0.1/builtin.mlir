!tuple = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i2>
#map = affine_map<(d0)[s0] -> (d0 + s0)>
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
  module @outer attributes {sym_visibility = "private", t.flag} {
    module {
    }
    %0:2 = unrealized_conversion_cast to i1, i8
    %1 = unrealized_conversion_cast %0#1, %0#0 : i8, i1 to f32 {t.why}
  }
}

// -----
!tuple = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i2>
#map = affine_map<(d0)[s0] -> (d0 + s0)>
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
  "builtin.module"() <{sym_name = "outer", sym_visibility = "private"}> ({
    "builtin.module"() ({
    ^bb0:
    }) : () -> ()
    %0:2 = "builtin.unrealized_conversion_cast"() : () -> (i1, i8)
    %1 = "builtin.unrealized_conversion_cast"(%0#1, %0#0) {t.why} : (i8, i1) -> f32
  }) {t.flag} : () -> ()
}) : () -> ()

