// The ops that autodiff.sil reads as.
module attributes {sil.current_rules, sil.stage = #sil.stage<raw>} {
  sil.declare struct Int opaque trivial
  sil.declare struct Float opaque trivial
  sil.source "import Builtin"
  sil.source "import Swift"
  sil.differentiability_witness @power {differentiability = #sil.differentiability<reverse>, jvp = @derivative, linkage = #sil.linkage<hidden>, parameter_indices = [0], result_indices = [0], sil.options = ["serialized"], vjp = @derivative}
  sil.differentiability_witness @same {differentiability = #sil.differentiability<linear>, parameter_indices = [0], result_indices = [0], signature = "<T where T : Differentiable>"}
  sil.func @power : !sil.function<thin (!sil.named<Float>, !sil.named<Int>) -> (!sil.named<Float>)>
  sil.func @derivative : !sil.function<thin (!sil.named<Float>, !sil.named<Int>) -> (!sil.named<Float>, owned !sil.function<callee_guaranteed (!sil.named<Float>) -> (!sil.named<Float>)>)>
  sil.func @same : !sil.function<thin <1> (in_guaranteed !sil.parameter<0>) -> (out !sil.parameter<0>)>
  sil.func ossa @witnesses : !sil.function<thin () -> ()> {
    %0 = sil.function_ref {function = @power} -> !sil.function<thin (!sil.named<Float>, !sil.named<Int>) -> (!sil.named<Float>)>
    %1 = sil.differentiability_witness_function [jvp] [reverse] {original = @power, parameter_indices = [0], result_indices = [0]} -> !sil.function<thin (!sil.named<Float>, !sil.named<Int>) -> (!sil.named<Float>, owned !sil.function<callee_guaranteed (!sil.named<Float>) -> (!sil.named<Float>)>)>
    %2 = sil.differentiability_witness_function [vjp] [reverse] {original = @power, parameter_indices = [0], result_indices = [0]} -> !sil.function<thin (!sil.named<Float>, !sil.named<Int>) -> (!sil.named<Float>, owned !sil.function<callee_guaranteed (!sil.named<Float>) -> (!sil.named<Float>)>)>
    %3 = sil.differentiable_function %0, %1, %2 {parameter_indices = [0], result_indices = [0]} : !sil.function<thin (!sil.named<Float>, !sil.named<Int>) -> (!sil.named<Float>)>, !sil.function<thin (!sil.named<Float>, !sil.named<Int>) -> (!sil.named<Float>, owned !sil.function<callee_guaranteed (!sil.named<Float>) -> (!sil.named<Float>)>)>, !sil.function<thin (!sil.named<Float>, !sil.named<Int>) -> (!sil.named<Float>, owned !sil.function<callee_guaranteed (!sil.named<Float>) -> (!sil.named<Float>)>)> -> !sil.function<thin ["differentiable(reverse)"] (!sil.named<Float>, [noDerivative] !sil.named<Int>) -> (!sil.named<Float>)>
    %4 = sil.differentiable_function_extract [vjp] %3 {sil.forwarding = #sil.ownership<guaranteed>} : !sil.function<thin ["differentiable(reverse)"] (!sil.named<Float>, [noDerivative] !sil.named<Int>) -> (!sil.named<Float>)> -> !sil.function<thin (!sil.named<Float>, !sil.named<Int>) -> (!sil.named<Float>, owned !sil.unknown)>
    %5 = sil.differentiability_witness_function [transpose] [linear] {original = @same, parameter_indices = [0], result_indices = [0], signature = "<T where T : Differentiable>"} -> !sil.unknown
    sil.unreachable
  }
  sil.func ossa @bundles : !sil.function<thin (owned !sil.function<callee_guaranteed (!sil.named<Float>) -> (!sil.named<Float>)>) -> (owned !sil.function<callee_guaranteed ["differentiable(_linear)"] (!sil.named<Float>) -> (!sil.named<Float>)>)> {
  ^bb0(%arg0: !sil.function<callee_guaranteed (!sil.named<Float>) -> (!sil.named<Float>)>):
    sil.argument [owned] %arg0 : !sil.function<callee_guaranteed (!sil.named<Float>) -> (!sil.named<Float>)>
    %0 = sil.differentiable_function %arg0 {parameter_indices = [0], result_indices = [0]} : !sil.function<callee_guaranteed (!sil.named<Float>) -> (!sil.named<Float>)> -> !sil.function<callee_guaranteed ["differentiable(reverse)"] (!sil.named<Float>) -> (!sil.named<Float>)>
    %1 = sil.begin_borrow %0 : !sil.function<callee_guaranteed ["differentiable(reverse)"] (!sil.named<Float>) -> (!sil.named<Float>)> -> !sil.function<callee_guaranteed ["differentiable(reverse)"] (!sil.named<Float>) -> (!sil.named<Float>)>
    %2 = sil.differentiable_function_extract [original] %1 : !sil.function<callee_guaranteed ["differentiable(reverse)"] (!sil.named<Float>) -> (!sil.named<Float>)> -> !sil.function<callee_guaranteed (!sil.named<Float>) -> (!sil.named<Float>)>
    %3 = sil.linear_function %2, %2 {parameter_indices = [0]} : !sil.function<callee_guaranteed (!sil.named<Float>) -> (!sil.named<Float>)>, !sil.function<callee_guaranteed (!sil.named<Float>) -> (!sil.named<Float>)> -> !sil.function<callee_guaranteed ["differentiable(_linear)"] (!sil.named<Float>) -> (!sil.named<Float>)>
    %4 = sil.linear_function_extract [transpose] %3 : !sil.function<callee_guaranteed ["differentiable(_linear)"] (!sil.named<Float>) -> (!sil.named<Float>)> -> !sil.unknown
    %5 = sil.copy_value %3 : !sil.function<callee_guaranteed ["differentiable(_linear)"] (!sil.named<Float>) -> (!sil.named<Float>)> -> !sil.function<callee_guaranteed ["differentiable(_linear)"] (!sil.named<Float>) -> (!sil.named<Float>)>
    sil.end_borrow %1 : !sil.function<callee_guaranteed ["differentiable(reverse)"] (!sil.named<Float>) -> (!sil.named<Float>)>
    sil.destroy_value %0 : !sil.function<callee_guaranteed ["differentiable(reverse)"] (!sil.named<Float>) -> (!sil.named<Float>)>
    sil.return %5 : !sil.function<callee_guaranteed ["differentiable(_linear)"] (!sil.named<Float>) -> (!sil.named<Float>)>
  }
}

