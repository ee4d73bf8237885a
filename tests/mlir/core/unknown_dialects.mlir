// Unknown bodies are kept as they are, and what they name stays defined under that name.
// RUN: --allow-unregistered-dialect
!word = i24
#map = affine_map<(d0) -> (d0 + 1)>
#map1 = affine_map<(d0) -> (d0 * 2)>
#root = #t.root<id = "a > b">
#leaf = #t.leaf<#root, (x) -> [y]>
module {
  %0:2 = "t.types"() : () -> (!t.struct<(!word, ptr)>, vector<2x!t<"old style">>)
  "t.attributes"() {a = #map, b = #t.uses<#map1, #leaf>, c = #t.typed<1> : i32, d = memref<2xi8, #t.layout, #t.space>} : () -> ()
  "t.dashes"() {a = #t.bar-, b = !t.bar-} : () -> ()
  "t.identities"() {a = distinct[0]<>, b = #t.group<distinct[7]<>>, c = distinct[7]<>, d = #t.weights<dense_resource<w> : tensor<1xi8>>} : () -> ()
}
{-#
  dialect_resources: {
    builtin: {
      w: "0x0100000007"
    },
    t: {
      own: "kept"
    }
  }
#-}
