// RUN: --convert-ub-to-llvm
func.func @f(%stops: i1) -> (index, vector<4xf32>) {
  %0 = ub.poison : index
  %1 = ub.poison : vector<4xf32>
  cf.cond_br %stops, ^never, ^end
^never:
  ub.unreachable
^end:
  return %0, %1 : index, vector<4xf32>
}
