// RUN: --run=main --split-input-file
// The weights of [0, ln 3] are 1/4 and 3/4.
memref.global @logits : memref<2xf32> = dense<[0.0, 1.09861231]>
func.func @main() -> f32 {
  %one = arith.constant 1 : index
  %m = memref.get_global @logits : memref<2xf32>
  linalg.softmax dimension(0) ins(%m : memref<2xf32>) outs(%m : memref<2xf32>)
  %x = memref.load %m[%one] : memref<2xf32>
  return %x : f32
}

// -----

// A body that calls its own function keeps its place in the loop: f(n) = sum of (i + f(i)) for i < n.
func.func @f(%n: index) -> index {
  %zero = arith.constant 0 : index
  %range = memref.alloca(%n) : memref<?xindex>
  %sum = memref.alloca() : memref<index>
  linalg.fill ins(%zero : index) outs(%sum : memref<index>)
  linalg.reduce ins(%range : memref<?xindex>) outs(%sum : memref<index>) dimensions = [0] (%unused: index, %old: index) {
    %before = linalg.index 0 : index
    %inner = func.call @f(%before) : (index) -> index
    %after = linalg.index 0 : index
    %term = arith.addi %inner, %after : index
    %new = arith.addi %old, %term : index
    linalg.yield %new : index
  }
  %result = memref.load %sum[] : memref<index>
  return %result : index
}

func.func @main() -> index {
  %four = arith.constant 4 : index
  %result = call @f(%four) : (index) -> index
  return %result : index
}
