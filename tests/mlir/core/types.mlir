// Each builtin type.
// RUN: --allow-unregistered-dialect
!tuple = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i2>
#map = affine_map<(d0)[s0] -> (d0 + s0)>
module {
  "t.integers"() {a = (i0, i1, si7, ui16777215, index) -> none} : () -> ()
  "t.floats"() {a = tuple<f4E2M1FN, f6E2M3FN, f6E3M2FN, f8E3M4, f8E4M3, f8E4M3FN, f8E4M3FNUZ, f8E4M3B11FNUZ, f8E5M2>, b = tuple<f8E5M2FNUZ, f8E8M0FNU, bf16, f16, tf32, f32, f64, f80, f128>} : () -> ()
  "t.aggregates"() {a = complex<i8>, b = tuple<>, c = () -> (() -> i1), d = (i1) -> (i1, i1)} : () -> ()
  "t.vectors"() {a = vector<f32>, b = vector<2x[4]xindex>} : () -> ()
  "t.tensors"() {a = tensor<*xcomplex<f32>>, b = tensor<0x?x9223372036854775807xvector<2xi1>, 3 : i64>, c = tensor<!t.x>} : () -> ()
  "t.memrefs"() {a = memref<*xf32, "space">, b = memref<4x?xmemref<i1>, strided<[?, -1], offset: 3>, 1>, c = memref<2xi8, #map, 2 : i8>} : () -> ()
  %0 = "t.long"() : () -> !tuple
}
