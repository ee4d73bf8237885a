// RUN: --split-input-file --verify-diagnostics
// Each rule has a case that breaks it, then a near miss.

func.func @f(%z0: tensor<2xf32>, %z1: memref<2xf32>) {
  // expected-error @below {{needs either tensors or memrefs among its operands, and not both}}
  linalg.copy ins(%z0 : tensor<2xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2xf32>) {
  linalg.copy ins(%z0 : memref<2xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: tensor<2xf32>, %z1: tensor<2xf32>) {
  // expected-error @below {{writes 1 tensor, but returns 0}}
  linalg.copy ins(%z0 : tensor<2xf32>) outs(%z1 : tensor<2xf32>)
  return
}

// -----

func.func @f(%z0: tensor<2xf32>, %z1: tensor<2xf32>) {
  %r = linalg.copy ins(%z0 : tensor<2xf32>) outs(%z1 : tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%z0: tensor<2xf32>, %z1: tensor<2xf32>) {
  // expected-error @below {{writes a 'tensor<2xf32>', but returns it as 'tensor<?xf32>'}}
  %r = linalg.copy ins(%z0 : tensor<2xf32>) outs(%z1 : tensor<2xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%z0: tensor<2xf32>, %z1: tensor<2xf32>) {
  %r = linalg.copy ins(%z0 : tensor<2xf32>) outs(%z1 : tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%z0: memref<*xf32>, %z1: memref<2xf32>) {
  // expected-error @below {{needs its operand `inputs` to be a ranked tensor or memref, or one element, not 'memref<*xf32>'}}
  linalg.copy ins(%z0 : memref<*xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<?xf32>, %z1: memref<2xf32>) {
  linalg.copy ins(%z0 : memref<?xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<3xf32>, %z1: memref<2xf32>) {
  // expected-error @below {{needs dimension 0 of operand #1 to have size 3, as loop 0 does, not 2}}
  linalg.copy ins(%z0 : memref<3xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<?xf32>, %z1: memref<2xf32>) {
  linalg.copy ins(%z0 : memref<?xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2x2xf32>, %z1: memref<2xf32>) {
  // expected-error @below {{needs operand #0 to have rank 1, not 'memref<2x2xf32>'}}
  linalg.copy ins(%z0 : memref<2x2xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<f32>, %z1: memref<2xf32>) {
  linalg.copy ins(%z0 : memref<f32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xbf16>, %z1: memref<2xf16>) {
  // expected-error @below {{cannot convert 'bf16' to 'f16'}}
  linalg.copy ins(%z0 : memref<2xbf16>) outs(%z1 : memref<2xf16>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2xf16>) {
  linalg.copy ins(%z0 : memref<2xf32>) outs(%z1 : memref<2xf16>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2xf32>) {
  // expected-error @below {{has the attribute `linalg.note`, which the dialect 'linalg' does not define}}
  linalg.copy {linalg.note} ins(%z0 : memref<2xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2xf32>) {
  linalg.copy {note} ins(%z0 : memref<2xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2xf32>) {
  // expected-error @below {{takes 2 inputs and 1 output, not 1 and 1}}
  linalg.add ins(%z0 : memref<2xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: f32, %z2: memref<2xf32>) {
  linalg.add ins(%z0, %z1 : memref<2xf32>, f32) outs(%z2 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: f16, %z2: memref<2xf32>) {
  // expected-error @below {{cannot apply `add` to 'f32' and 'f16'}}
  linalg.add ins(%z0, %z1 : memref<2xf32>, f16) outs(%z2 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: f32, %z2: memref<2xf32>) {
  linalg.add ins(%z0, %z1 : memref<2xf32>, f32) outs(%z2 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: f32, %z2: memref<2xf16>) {
  // expected-error @below {{computes a 'f32', but the elements of its output are 'f16'}}
  linalg.add ins(%z0, %z1 : memref<2xf32>, f32) outs(%z2 : memref<2xf16>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: f32, %z2: memref<2xf32>) {
  linalg.add ins(%z0, %z1 : memref<2xf32>, f32) outs(%z2 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xi1>, %z1: i1, %z2: memref<2xi1>) {
  // expected-error @below {{cannot apply `sub` to 'i1' and 'i1'}}
  linalg.sub ins(%z0, %z1 : memref<2xi1>, i1) outs(%z2 : memref<2xi1>)
  return
}

// -----

func.func @f(%z0: memref<2xi1>, %z1: i1, %z2: memref<2xi1>) {
  linalg.mul ins(%z0, %z1 : memref<2xi1>, i1) outs(%z2 : memref<2xi1>)
  return
}

// -----

func.func @f(%z0: memref<2xi32>, %z1: memref<2xi32>) {
  // expected-error @below {{can apply `exp` only to floats, not to 'i32'}}
  linalg.exp ins(%z0 : memref<2xi32>) outs(%z1 : memref<2xi32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2xf32>) {
  linalg.exp ins(%z0 : memref<2xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<f32>, %z1: memref<2xf32>) {
  // expected-error @below {{needs one element of 'memref<2xf32>' as its input, not a 'memref<f32>'}}
  linalg.fill ins(%z0 : memref<f32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: f32, %z1: memref<2xf32>) {
  linalg.fill ins(%z0 : f32) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  // expected-error @below {{expected `iterator_types`, an array of "parallel" and "reduction"}}
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["window"]} outs(%z0 : memref<2xf32>) {
  ^bb0(%o: f32):
    linalg.yield %o : f32
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["reduction"]} outs(%z0 : memref<2xf32>) {
  ^bb0(%o: f32):
    linalg.yield %o : f32
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  // expected-error @below {{has 1 operand, but 0 indexing maps}}
  linalg.generic {indexing_maps = [], iterator_types = ["parallel"]} outs(%z0 : memref<2xf32>) {
  ^bb0(%o: f32):
    linalg.yield %o : f32
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["parallel"]} outs(%z0 : memref<2xf32>) {
  ^bb0(%o: f32):
    linalg.yield %o : f32
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  // expected-error @below {{cannot have symbols in the map of operand #0}}
  linalg.generic {indexing_maps = [affine_map<(i)[s]->(i)>], iterator_types = ["parallel"]} outs(%z0 : memref<2xf32>) {
  ^bb0(%o: f32):
    linalg.yield %o : f32
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["parallel"]} outs(%z0 : memref<2xf32>) {
  ^bb0(%o: f32):
    linalg.yield %o : f32
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  // expected-error @below {{has 2 loops, but the map of operand #0 takes 1}}
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["parallel", "parallel"]} outs(%z0 : memref<2xf32>) {
  ^bb0(%o: f32):
    linalg.yield %o : f32
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["parallel"]} outs(%z0 : memref<2xf32>) {
  ^bb0(%o: f32):
    linalg.yield %o : f32
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  // expected-error @below {{cannot tell how often loop 0 runs, since no map has the result d0}}
  linalg.generic {indexing_maps = [affine_map<(i)->(i + 1)>], iterator_types = ["parallel"]} outs(%z0 : memref<2xf32>) {
  ^bb0(%o: f32):
    linalg.yield %o : f32
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["parallel"]} outs(%z0 : memref<2xf32>) {
  ^bb0(%o: f32):
    linalg.yield %o : f32
  }
  return
}

// -----

func.func @f(%z0: memref<3xf32>, %z1: memref<3xf32>) {
  // expected-error @below {{reaches index -1 in dimension 0 of operand #0, whose size is 3}}
  linalg.generic {indexing_maps = [affine_map<(i)->(1 - i)>, affine_map<(i)->(i)>], iterator_types = ["parallel"]} ins(%z0 : memref<3xf32>) outs(%z1 : memref<3xf32>) {
  ^bb0(%x: f32, %o: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%z0: memref<3xf32>, %z1: memref<3xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i)->(2 - i)>, affine_map<(i)->(i)>], iterator_types = ["parallel"]} ins(%z0 : memref<3xf32>) outs(%z1 : memref<3xf32>) {
  ^bb0(%x: f32, %o: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  // expected-error @below {{needs its body to take (f32)}}
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["parallel"]} ins(%z0 : memref<2xf32>) {
  ^bb0(%x: i32):
    linalg.yield
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["parallel"]} ins(%z0 : memref<2xf32>) {
  ^bb0(%x: f32):
    linalg.yield
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["parallel"]} outs(%z0 : memref<2xf32>) {
  ^bb0(%o: f32):
    // expected-error @below {{must yield an element for each output: (f32)}}
    linalg.yield
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["parallel"]} outs(%z0 : memref<2xf32>) {
  ^bb0(%o: f32):
    linalg.yield %o : f32
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["parallel"]} ins(%z0 : memref<2xf32>) {
  ^bb0(%x: f32):
    // expected-error @below {{asks for loop 1, but there are only 1}}
    %i = linalg.index 1 : index
    linalg.yield
  }
  return
}

// -----

func.func @f(%z0: memref<2xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i)->(i)>], iterator_types = ["parallel"]} ins(%z0 : memref<2xf32>) {
  ^bb0(%x: f32):
    %i = linalg.index 0 : index
    linalg.yield
  }
  return
}

// -----

func.func @f(%z0: memref<2xindex>) {
  linalg.map outs(%z0 : memref<2xindex>) (%o: index) {
    // expected-error @below {{must stand directly in a structured op, such as 'linalg.generic'}}
    scf.execute_region { %i = linalg.index 0 : index scf.yield }
    linalg.yield %o : index
  }
  return
}

// -----

func.func @f(%z0: memref<2xindex>) {
  linalg.map outs(%z0 : memref<2xindex>) (%o: index) {
    %i = linalg.index 0 : index
    linalg.yield %o : index
  }
  return
}

// -----

func.func @f(%z0: memref<?xf32>, %z1: memref<2xf32>) {
  // expected-error @below {{needs one shape in 'memref<?xf32>' and 'memref<2xf32>'}}
  linalg.map {math.exp} ins(%z0 : memref<?xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2xf32>) {
  linalg.map {math.exp} ins(%z0 : memref<2xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2x3xf32>, %z1: memref<f32>) {
  // expected-error @below {{needs its dimensions in ascending order}}
  linalg.reduce {arith.addf} ins(%z0 : memref<2x3xf32>) outs(%z1 : memref<f32>) dimensions = [1, 0]
  return
}

// -----

func.func @f(%z0: memref<2x3xf32>, %z1: memref<f32>) {
  linalg.reduce {arith.addf} ins(%z0 : memref<2x3xf32>) outs(%z1 : memref<f32>) dimensions = [0, 1]
  return
}

// -----

func.func @f(%z0: memref<2x3xf32>, %z1: memref<2xf32>) {
  // expected-error @below {{needs `dimensions` to list dimensions of 'memref<2x3xf32>', each at most once}}
  linalg.reduce {arith.addf} ins(%z0 : memref<2x3xf32>) outs(%z1 : memref<2xf32>) dimensions = [2]
  return
}

// -----

func.func @f(%z0: memref<2x3xf32>, %z1: memref<2xf32>) {
  linalg.reduce {arith.addf} ins(%z0 : memref<2x3xf32>) outs(%z1 : memref<2xf32>) dimensions = [1]
  return
}

// -----

func.func @f(%z0: memref<2x3xf32>, %z1: memref<2xf32>) {
  // expected-error @below {{needs 'memref<2xf32>' to have the sizes of 'memref<2x3xf32>' without `dimensions`}}
  linalg.reduce {arith.addf} ins(%z0 : memref<2x3xf32>) outs(%z1 : memref<2xf32>) dimensions = [0]
  return
}

// -----

func.func @f(%z0: memref<2x3xf32>, %z1: memref<2xf32>) {
  linalg.reduce {arith.addf} ins(%z0 : memref<2x3xf32>) outs(%z1 : memref<2xf32>) dimensions = [1]
  return
}

// -----

func.func @f(%z0: memref<2x2xf32>, %z1: memref<2x2xf32>) {
  // expected-error @below {{needs a permutation that lists each dimension of 'memref<2x2xf32>' once}}
  linalg.transpose ins(%z0 : memref<2x2xf32>) outs(%z1 : memref<2x2xf32>) permutation = [1, 1]
  return
}

// -----

func.func @f(%z0: memref<2x2xf32>, %z1: memref<2x2xf32>) {
  linalg.transpose ins(%z0 : memref<2x2xf32>) outs(%z1 : memref<2x2xf32>) permutation = [1, 0]
  return
}

// -----

func.func @f(%z0: memref<2x3xf32>, %z1: memref<?x2xf32>) {
  // expected-error @below {{needs 'memref<?x2xf32>' to have the sizes of 'memref<2x3xf32>', in the order of the permutation}}
  linalg.transpose ins(%z0 : memref<2x3xf32>) outs(%z1 : memref<?x2xf32>) permutation = [1, 0]
  return
}

// -----

func.func @f(%z0: memref<2x3xf32>, %z1: memref<3x2xf32>) {
  linalg.transpose ins(%z0 : memref<2x3xf32>) outs(%z1 : memref<3x2xf32>) permutation = [1, 0]
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<3x2xf32>) {
  // expected-error @below {{needs 'memref<2xf32>' to have the sizes of 'memref<3x2xf32>' without `dimensions`}}
  linalg.broadcast ins(%z0 : memref<2xf32>) outs(%z1 : memref<3x2xf32>) dimensions = [1]
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<3x2xf32>) {
  linalg.broadcast ins(%z0 : memref<2xf32>) outs(%z1 : memref<3x2xf32>) dimensions = [0]
  return
}

// -----

func.func @f(%z0: memref<2x2xf32>, %z1: memref<2xf32>, %z2: memref<2xf32>) {
  // expected-error @below {{needs loop 1 to index the output or both inputs}}
  linalg.contract indexing_maps = [affine_map<(m,k)->(m,k)>, affine_map<(m,k)->(m)>, affine_map<(m,k)->(m)>] ins(%z0, %z1 : memref<2x2xf32>, memref<2xf32>) outs(%z2 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2x2xf32>, %z1: memref<2xf32>, %z2: memref<2xf32>) {
  linalg.contract indexing_maps = [affine_map<(m,k)->(m,k)>, affine_map<(m,k)->(k)>, affine_map<(m,k)->(m)>] ins(%z0, %z1 : memref<2x2xf32>, memref<2xf32>) outs(%z2 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2xf32>, %z2: memref<2xf32>) {
  // expected-error @below {{needs a loop that indexes both inputs and not the output}}
  linalg.contract indexing_maps = [affine_map<(k)->(k)>, affine_map<(k)->(k)>, affine_map<(k)->(k)>] ins(%z0, %z1 : memref<2xf32>, memref<2xf32>) outs(%z2 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2xf32>, %z2: memref<f32>) {
  linalg.contract indexing_maps = [affine_map<(k)->(k)>, affine_map<(k)->(k)>, affine_map<(k)->()>] ins(%z0, %z1 : memref<2xf32>, memref<2xf32>) outs(%z2 : memref<f32>)
  return
}

// -----

func.func @f(%z0: memref<?xf32>, %z1: memref<?xf32>, %z2: memref<f32>) {
  // expected-error @below {{needs maps whose results are counters of loops, each at most once}}
  linalg.contract indexing_maps = [affine_map<(k)->(k)>, affine_map<(k)->(k * 2)>, affine_map<(k)->()>] ins(%z0, %z1 : memref<?xf32>, memref<?xf32>) outs(%z2 : memref<f32>)
  return
}

// -----

func.func @f(%z0: memref<?xf32>, %z1: memref<?xf32>, %z2: memref<f32>) {
  linalg.contract indexing_maps = [affine_map<(k)->(k)>, affine_map<(k)->(k)>, affine_map<(k)->()>] ins(%z0, %z1 : memref<?xf32>, memref<?xf32>) outs(%z2 : memref<f32>)
  return
}

// -----

func.func @f(%a: memref<2xf32>, %b: memref<f32>) {
  // expected-error @below {{needs a body that adds the product of its inputs to its output}}
  "linalg.dot"(%a, %a, %b) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32, %o: f32):
    %p = arith.subf %y, %x : f32
    %s = arith.addf %p, %o : f32
    linalg.yield %s : f32
  }) : (memref<2xf32>, memref<2xf32>, memref<f32>) -> ()
  return
}

// -----

func.func @f(%a: memref<2xf32>, %b: memref<f32>) {
  "linalg.dot"(%a, %a, %b) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32, %o: f32):
    %p = arith.mulf %y, %x : f32
    %s = arith.addf %p, %o : f32
    linalg.yield %s : f32
  }) : (memref<2xf32>, memref<2xf32>, memref<f32>) -> ()
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2x2xf32>, %z2: memref<2x2xf32>) {
  // expected-error @below {{cannot index operand #0 with affine_map<(d0, d1, d2) -> (d0)>}}
  linalg.matmul indexing_maps = [affine_map<(m,n,k)->(m)>, affine_map<(m,n,k)->(k,n)>, affine_map<(m,n,k)->(m,n)>] ins(%z0, %z1 : memref<2xf32>, memref<2x2xf32>) outs(%z2 : memref<2x2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2x2xf32>, %z2: memref<2x2xf32>) {
  linalg.matmul indexing_maps = [affine_map<(m,n,k)->(k)>, affine_map<(m,n,k)->(k,n)>, affine_map<(m,n,k)->(m,n)>] ins(%z0, %z1 : memref<2xf32>, memref<2x2xf32>) outs(%z2 : memref<2x2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2x2xf32>, %z1: memref<2x2xf32>, %z2: memref<2x2xf32>) {
  // expected-error @below {{cannot index operand #0 with affine_map<(d0, d1, d2) -> (d2, d1)>}}
  linalg.matmul indexing_maps = [affine_map<(m,n,k)->(k,n)>, affine_map<(m,n,k)->(k,n)>, affine_map<(m,n,k)->(m,n)>] ins(%z0, %z1 : memref<2x2xf32>, memref<2x2xf32>) outs(%z2 : memref<2x2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2x2xf32>, %z1: memref<2x2xf32>, %z2: memref<2x2xf32>) {
  linalg.matmul indexing_maps = [affine_map<(m,n,k)->(k,m)>, affine_map<(m,n,k)->(k,n)>, affine_map<(m,n,k)->(m,n)>] ins(%z0, %z1 : memref<2x2xf32>, memref<2x2xf32>) outs(%z2 : memref<2x2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2x2x2xf32>, %z1: memref<2xf32>, %z2: memref<2x2x2xf32>) {
  // expected-error @below {{cannot index operand #0 with affine_map<(d0, d1, d2, d3) -> (d1, d0, d3)>}}
  linalg.batch_matmul indexing_maps = [affine_map<(b,m,n,k)->(m,b,k)>, affine_map<(b,m,n,k)->(k)>, affine_map<(b,m,n,k)->(b,m,n)>] ins(%z0, %z1 : memref<2x2x2xf32>, memref<2xf32>) outs(%z2 : memref<2x2x2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2x2x2xf32>, %z1: memref<2xf32>, %z2: memref<2x2x2xf32>) {
  linalg.batch_matmul indexing_maps = [affine_map<(b,m,n,k)->(b,k,m)>, affine_map<(b,m,n,k)->(k)>, affine_map<(b,m,n,k)->(b,m,n)>] ins(%z0, %z1 : memref<2x2x2xf32>, memref<2xf32>) outs(%z2 : memref<2x2x2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2x2xf32>, %z1: memref<2xf32>, %z2: memref<2x2xf32>) {
  // expected-error @below {{cannot index operand #2 with affine_map<(d0, d1, d2, d3) -> (d2, d1)>}}
  linalg.batch_reduce_matmul indexing_maps = [affine_map<(b,m,n,k)->(b,k)>, affine_map<(b,m,n,k)->(k)>, affine_map<(b,m,n,k)->(n,m)>] ins(%z0, %z1 : memref<2x2xf32>, memref<2xf32>) outs(%z2 : memref<2x2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2x2xf32>, %z1: memref<2xf32>, %z2: memref<2x2xf32>) {
  linalg.batch_reduce_matmul indexing_maps = [affine_map<(b,m,n,k)->(b,k)>, affine_map<(b,m,n,k)->(k)>, affine_map<(b,m,n,k)->(m,n)>] ins(%z0, %z1 : memref<2x2xf32>, memref<2xf32>) outs(%z2 : memref<2x2xf32>)
  return
}

// -----

func.func @f(%z0: memref<3xf32>, %z1: memref<2xf32>, %z2: memref<3xf32>) {
  // expected-error @below {{reaches index 3 in dimension 0 of operand #0, whose size is 3}}
  linalg.conv_1d ins(%z0, %z1 : memref<3xf32>, memref<2xf32>) outs(%z2 : memref<3xf32>)
  return
}

// -----

func.func @f(%z0: memref<4xf32>, %z1: memref<2xf32>, %z2: memref<3xf32>) {
  linalg.conv_1d ins(%z0, %z1 : memref<4xf32>, memref<2xf32>) outs(%z2 : memref<3xf32>)
  return
}

// -----

func.func @f(%z0: memref<1x?x1xf32>, %z1: memref<2xf32>, %z2: memref<1x3x1xf32>) {
  // expected-error @below {{cannot have 0 in `strides`}}
  linalg.pooling_nwc_sum {strides = dense<0> : tensor<1xi64>} ins(%z0, %z1 : memref<1x?x1xf32>, memref<2xf32>) outs(%z2 : memref<1x3x1xf32>)
  return
}

// -----

// Cached maps take the place of the strides.
#maps = [affine_map<(n, w, c, k) -> (n, w + k, c)>, affine_map<(n, w, c, k) -> (k)>, affine_map<(n, w, c, k) -> (n, w, c)>]
func.func @f(%z0: memref<1x?x1xf32>, %z1: memref<2xf32>, %z2: memref<1x3x1xf32>) {
  linalg.pooling_nwc_sum {strides = dense<0> : tensor<1xi64>, linalg.memoized_indexing_maps = #maps}
    ins(%z0, %z1 : memref<1x?x1xf32>, memref<2xf32>) outs(%z2 : memref<1x3x1xf32>)
  return
}

// -----

func.func @f(%z0: memref<1x?x1xf32>, %z1: memref<2xf32>, %z2: memref<1x3x1xf32>) {
  linalg.pooling_nwc_sum {strides = dense<2> : tensor<1xi64>} ins(%z0, %z1 : memref<1x?x1xf32>, memref<2xf32>) outs(%z2 : memref<1x3x1xf32>)
  return
}

// -----

func.func @f(%z0: memref<1x?x1xf32>, %z1: memref<2xf32>, %z2: memref<1x3x1xf32>) {
  // expected-error @below {{needs `dilations` to have the type 'tensor<1xi64>' or 'vector<1xi64>', not 'tensor<2xi64>'}}
  linalg.pooling_nwc_sum {dilations = dense<2> : tensor<2xi64>} ins(%z0, %z1 : memref<1x?x1xf32>, memref<2xf32>) outs(%z2 : memref<1x3x1xf32>)
  return
}

// -----

func.func @f(%z0: memref<1x?x1xf32>, %z1: memref<2xf32>, %z2: memref<1x3x1xf32>) {
  linalg.pooling_nwc_sum {dilations = dense<2> : tensor<1xi64>} ins(%z0, %z1 : memref<1x?x1xf32>, memref<2xf32>) outs(%z2 : memref<1x3x1xf32>)
  return
}

// -----

func.func @f(%a: tensor<7xf32>, %b: tensor<4x2xf32>) {
  // expected-error @below {{needs a padding value, since dimension 0 does not fill its tiles}}
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<7xf32> -> tensor<4x2xf32>
  return
}

// -----

func.func @f(%a: tensor<7xf32>, %x: f32, %b: tensor<4x2xf32>) {
  %r = linalg.pack %a padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<7xf32> -> tensor<4x2xf32>
  return
}

// -----

func.func @f(%a: tensor<7xf32>, %x: i32, %b: tensor<4x2xf32>) {
  // expected-error @below {{cannot pad a 'tensor<7xf32>' with a 'i32'}}
  %r = linalg.pack %a padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<7xf32> -> tensor<4x2xf32>
  return
}

// -----

func.func @f(%a: tensor<7xf32>, %x: f32, %b: tensor<4x2xf32>) {
  %r = linalg.pack %a padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<7xf32> -> tensor<4x2xf32>
  return
}

// -----

func.func @f(%a: tensor<8xf32>, %b: tensor<4x2xf32>) {
  // expected-error @below {{needs `inner_dims_pos` to list dimensions of 'tensor<8xf32>', each at most once}}
  %r = linalg.pack %a inner_dims_pos = [1] inner_tiles = [2] into %b : tensor<8xf32> -> tensor<4x2xf32>
  return
}

// -----

func.func @f(%a: tensor<8xf32>, %b: tensor<4x2xf32>) {
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<8xf32> -> tensor<4x2xf32>
  return
}

// -----

func.func @f(%a: tensor<8xf32>, %b: tensor<4x2xf32>) {
  // expected-error @below {{needs the sizes of its tiles to be positive}}
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [0] into %b : tensor<8xf32> -> tensor<4x2xf32>
  return
}

// -----

func.func @f(%a: tensor<8xf32>, %b: tensor<4x2xf32>) {
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<8xf32> -> tensor<4x2xf32>
  return
}

// -----

func.func @f(%a: tensor<8xf32>, %b: tensor<4x2xf32>) {
  // expected-error @below {{tiles 1 dimension, but has 2 in `inner_tiles`}}
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2, 1] into %b : tensor<8xf32> -> tensor<4x2xf32>
  return
}

// -----

func.func @f(%a: tensor<8xf32>, %b: tensor<4x2xf32>) {
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<8xf32> -> tensor<4x2xf32>
  return
}

// -----

func.func @f(%a: tensor<4x2xf32>, %b: tensor<8xf32>) {
  // expected-error @below {{needs `outer_dims_perm` to list each dimension of 'tensor<8xf32>' once}}
  %r = linalg.unpack %a outer_dims_perm = [1] inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4x2xf32> -> tensor<8xf32>
  return
}

// -----

func.func @f(%a: tensor<4x2xf32>, %b: tensor<8xf32>) {
  %r = linalg.unpack %a outer_dims_perm = [0] inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4x2xf32> -> tensor<8xf32>
  return
}

// -----

func.func @f(%a: tensor<4x2xf32>, %b: tensor<6xf32>) {
  // expected-error @below {{needs the packed tensor to have the shape of 'tensor<3x2xf32>', not that of 'tensor<4x2xf32>'}}
  %r = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4x2xf32> -> tensor<6xf32>
  return
}

// -----

func.func @f(%a: tensor<4x2xf32>, %b: tensor<7xf32>) {
  %r = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4x2xf32> -> tensor<7xf32>
  return
}

// -----

func.func @f(%a: tensor<4x?xf32>, %b: tensor<8xf32>) {
  // expected-error @below {{needs the packed tensor to have the shape of 'tensor<4x2xf32>', not that of 'tensor<4x?xf32>'}}
  %r = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4x?xf32> -> tensor<8xf32>
  return
}

// -----

func.func @f(%a: tensor<4x?xf32>, %i: index, %b: tensor<8xf32>) {
  %r = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [%i] into %b : tensor<4x?xf32> -> tensor<8xf32>
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2xf32>) {
  // expected-error @below {{works along dimension 1, which 'memref<2xf32>' does not have}}
  linalg.softmax dimension(1) ins(%z0 : memref<2xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<2xf32>, %z1: memref<2xf32>) {
  linalg.softmax dimension(0) ins(%z0 : memref<2xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<3xf32>, %z1: memref<2xf32>) {
  // expected-error @below {{needs one shape and element type in 'memref<3xf32>' and 'memref<2xf32>'}}
  linalg.softmax dimension(0) ins(%z0 : memref<3xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: memref<?xf32>, %z1: memref<2xf32>) {
  linalg.softmax dimension(0) ins(%z0 : memref<?xf32>) outs(%z1 : memref<2xf32>)
  return
}

// -----

func.func @f(%z0: tensor<2x1x1x5xf32>, %z1: tensor<?x1x5x2xf32>) {
  // expected-error @below {{needs a filter of 3 by 3, 3 by 1, or 1 by 3}}
  %r = linalg.winograd_filter_transform fmr(F_4_3) ins(%z0 : tensor<2x1x1x5xf32>) outs(%z1 : tensor<?x1x5x2xf32>) -> tensor<?x1x5x2xf32>
  return
}

// -----

func.func @f(%z0: tensor<2x3x1x5xf32>, %z1: tensor<?x1x5x2xf32>) {
  %r = linalg.winograd_filter_transform fmr(F_4_3) ins(%z0 : tensor<2x3x1x5xf32>) outs(%z1 : tensor<?x1x5x2xf32>) -> tensor<?x1x5x2xf32>
  return
}

// -----

func.func @f(%z0: tensor<2x3x1x5xf32>, %z1: tensor<6x1x5x2xf32>) {
  // expected-error @below {{needs an output like 'tensor<4x1x5x2xf32>', not 'tensor<6x1x5x2xf32>'}}
  %r = linalg.winograd_filter_transform fmr(F_2_3) ins(%z0 : tensor<2x3x1x5xf32>) outs(%z1 : tensor<6x1x5x2xf32>) -> tensor<6x1x5x2xf32>
  return
}

// -----

func.func @f(%z0: tensor<2x3x1x5xf32>, %z1: tensor<6x1x5x2xf32>) {
  %r = linalg.winograd_filter_transform fmr(F_4_3) ins(%z0 : tensor<2x3x1x5xf32>) outs(%z1 : tensor<6x1x5x2xf32>) -> tensor<6x1x5x2xf32>
  return
}

// -----

func.func @f(%z0: tensor<2x6x10x5xf32>, %z1: tensor<4x4x2x3x2x5xf32>) {
  // expected-error @below {{needs an output like 'tensor<4x4x2x4x2x5xf32>', not 'tensor<4x4x2x3x2x5xf32>'}}
  %r = linalg.winograd_input_transform fmr(F_2_3) ins(%z0 : tensor<2x6x10x5xf32>) outs(%z1 : tensor<4x4x2x3x2x5xf32>) -> tensor<4x4x2x3x2x5xf32>
  return
}

// -----

func.func @f(%z0: tensor<2x6x8x5xf32>, %z1: tensor<4x4x2x3x2x5xf32>) {
  %r = linalg.winograd_input_transform fmr(F_2_3) ins(%z0 : tensor<2x6x8x5xf32>) outs(%z1 : tensor<4x4x2x3x2x5xf32>) -> tensor<4x4x2x3x2x5xf32>
  return
}

// -----

func.func @f(%z0: tensor<4x1x3x7x2x5xf32>, %z1: tensor<2x6x7x5xf32>) {
  // expected-error @below {{needs tiles whose side is 6 or 1, not 4}}
  %r = linalg.winograd_output_transform fmr(F_2_5) ins(%z0 : tensor<4x1x3x7x2x5xf32>) outs(%z1 : tensor<2x6x7x5xf32>) -> tensor<2x6x7x5xf32>
  return
}

// -----

func.func @f(%z0: tensor<6x1x3x7x2x5xf32>, %z1: tensor<2x6x7x5xf32>) {
  %r = linalg.winograd_output_transform fmr(F_2_5) ins(%z0 : tensor<6x1x3x7x2x5xf32>) outs(%z1 : tensor<2x6x7x5xf32>) -> tensor<2x6x7x5xf32>
  return
}
