// RUN: --lower-affine --cse
func.func @loops(%m: memref<?xf32>, %n: index, %x: f32) -> f32 {
  %sum = affine.for %i = 0 to min affine_map<()[s0] -> (s0, 64)>()[%n] step 2 iter_args(%a = %x) -> f32 {
    affine.if affine_set<(d0) : (d0 mod 3 == 0, d0 ceildiv 5 - 1 >= 0)>(%i) {
      affine.store %a, %m[%i floordiv 4 + %i mod 8] : memref<?xf32>
    }
    %y = affine.load %m[%i floordiv 3] : memref<?xf32>
    affine.yield %y : f32
  } {t.note}
  return %sum : f32
}

func.func @reductions(%x: f32, %u: ui8) -> (f32, ui8, f32) {
  %r:2 = affine.parallel (%i) = (0) to (4) reduce ("maximumf", "minu") -> (f32, ui8) { affine.yield %x, %u : f32, ui8 }
  %once = affine.parallel () = () to () reduce ("assign") -> f32 { affine.yield %x : f32 }
  return %r#0, %r#1, %once : f32, ui8, f32
}

func.func @transfers(%m: memref<?xf32>, %tag: memref<1xi32>, %i: index, %n: index) {
  %v = affine.vector_load %m[%i] : memref<?xf32>, vector<4xf32>
  affine.vector_store %v, %m[0] : memref<?xf32>, vector<4xf32>
  affine.prefetch %m[%i], write, locality<2>, data : memref<?xf32>
  affine.dma_start %m[%i], %m[1], %tag[0], %n, %i, %n : memref<?xf32>, memref<?xf32>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  return
}
