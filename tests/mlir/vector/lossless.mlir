// Where mlir-opt prints text that loses something, or that it cannot read back.
module {
  func.func @f(%arg0: f32, %arg1: vector<4xf32>, %arg2: vector<4xi1>, %arg3: index, %arg4: memref<?xf32>) {
    %0 = vector.outerproduct %arg1, %arg0 {kind = #vector.kind<mul>, note} : vector<4xf32>, f32
    %1 = "vector.insert"(%arg0, %arg1, %arg3) <{static_position = array<i64: 0>}> : (f32, vector<4xf32>, index) -> vector<4xf32>
    %2:2 = vector.mask %arg2 { vector.yield %arg0, %arg1 : f32, vector<4xf32> } : vector<4xi1> -> (f32, vector<4xf32>)
    %3 = vector.mask %arg2 {
      %5 = vector.reduction <add>, %arg1 : vector<4xf32> into f32
      vector.yield {note} %5 : f32
    } : vector<4xi1> -> f32
    %4 = vector.load %arg4[%arg3] {nontemporal = false} : memref<?xf32>, vector<4xf32>
    return
  }
}
