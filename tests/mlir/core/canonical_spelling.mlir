// Other spellings of a value print as MLIR prints them.
// RUN: --allow-unregistered-dialect --mlir-print-local-scope
#one = 1 : i8
!pair = tuple<i1, i1>
"t.numbers"() {a = 0xFF : i8, b = 1 : i1, c = 1. : f32, d = 1.0e39 : f32, e = 1.0e9 : f8E4M3FN, f = 1.0e9 : f4E2M1FN, g = 3.0 : f8E8M0FNU, h = -0.0 : f8E5M2FNUZ} : () -> ()
"t.aliases"() {b = [#one, !pair], a = "café" : none} : () -> ()
"t.dense"() {a = dense<[3, 3]> : tensor<2xi8>, b = dense<"0x0100FFFF"> : tensor<2xi16>, c = dense<[1, 0]> : vector<2xi1>, d = dense<[[], []]> : tensor<2x0xi8>} : () -> ()
"t.memrefs"() {a = memref<4xf32, affine_map<(i) -> (i)>, 0>, b = tensor<0 x 0 x f32>} : () -> ()
"t.affine"() {a = affine_map<(i, j)[n] -> (4 + j + i + i, n + i, i - (i floordiv 8) * 8, (i * 4 + 2) mod 2, -7 floordiv 2, (i * 6) ceildiv 3)>, b = affine_set<(i) : (i <= 3)>, c = affine_set<() : ()>} : () -> ()
"t.locations"() {a = loc(fused[]), b = loc(fused["a", unknown, "a"]), c = loc("a.c":3), d = #t<a<b>>} : () -> ()
"func.func"() ({}) {function_type = () -> (), sym_name = "properties_as_attributes", sym_visibility = "private"} : () -> ()
