// RUN: --allow-unregistered-dialect
// The attributes that no op of module.mlir has.
module {
  "t.holder"() {buffer = #llvm.mlir.workgroup_attribution<512 : i64, i16>, comdat = #llvm<comdat largest>, libraries = #llvm.dependent_libraries<"m", "z">, near = #llvm<dso_local_equivalent @f>, overflow = #llvm.overflow<nsw, nuw>, range = #llvm.vscale_range<minRange = 1 : i32, maxRange = 2 : i32>, space = #llvm.address_space<3>, target = #llvm.target<triple = "x86_64", chip = "generic", features = <["+avx"]>>, without = #llvm.target_features<[]>} : () -> ()
}
