// RUN: --convert-vector-to-llvm=reassociate-fp-reductions

func.func @sum(%v: vector<4xf32>, %bytes: vector<2xui8>) -> f32 {
  %sum = vector.reduction <add>, %v : vector<4xf32> into f32
  %byte = vector.reduction <maxui>, %bytes : vector<2xui8> into ui8
  vector.print %byte : ui8
  return %sum : f32
}
