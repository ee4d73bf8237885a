// RUN: --split-input-file --run=main
// What the ops compute and print.

// Numbers are printed as by C's `%g`, `%lld` and `%llu`.
func.func @main() {
  %floats = arith.constant dense<[1.5, 1.0e10, 0x7FC00000, 0xFFC00000, 0xFF800000, -0.0, 1.0e-5, 123456.7, 999999.7, 0.0001]> : vector<10xf32>
  vector.print %floats : vector<10xf32>
  %bits = arith.constant dense<[[true, false], [false, true]]> : vector<2x2xi1>
  vector.print %bits : vector<2x2xi1>
  %index = arith.constant dense<-1> : vector<index>
  vector.print %index : vector<index>
  %nibbles = arith.constant dense<-1> : vector<2xi4>
  vector.print %nibbles : vector<2xi4> punctuation <comma>
  %half = arith.constant 1.1 : f16
  vector.print %half : f16 punctuation <no_punctuation>
  vector.print str " 100%d\00 and no more"
  vector.print punctuation <newline>
  return
}

// -----

// The ops of `arith` and `math` work element by element, and poison stays in its element.
func.func @main() -> vector<3xi32> {
  %a = arith.constant dense<[7, -8, 9]> : vector<3xi32>
  %counts = arith.constant dense<[1, 2, 40]> : vector<3xi32>
  %shifted = arith.shli %a, %counts : vector<3xi32>
  %is_small = arith.cmpi ult, %counts, %a : vector<3xi32>
  vector.print %is_small : vector<3xi1>
  %low, %high = arith.mulsi_extended %a, %a : vector<3xi32>
  %floats = arith.sitofp %low : vector<3xi32> to vector<3xf32>
  %roots = math.sqrt %floats : vector<3xf32>
  vector.print %roots : vector<3xf32>
  %defined = arith.select %is_small, %shifted, %a : vector<3xi1>, vector<3xi32>
  return %defined : vector<3xi32>
}

// -----

// Moving elements.
func.func @main() {
  %m = arith.constant dense<[[0, 1, 2, 3], [4, 5, 6, 7]]> : vector<2x4xi8>
  %one = arith.constant 1 : index
  %t = vector.transpose %m, [1, 0] : vector<2x4xi8> to vector<4x2xi8>
  vector.print %t : vector<4x2xi8>
  %pair = vector.extract %t[%one] : vector<2xi8> from vector<4x2xi8>
  %new = vector.insert_strided_slice %pair, %m {offsets = [1, 1], strides = [1]} : vector<2xi8> into vector<2x4xi8>
  vector.print %new : vector<2x4xi8>
  %column = vector.extract_strided_slice %m {offsets = [0, 3], sizes = [2, 1], strides = [1, 1]} : vector<2x4xi8> to vector<2x1xi8>
  %wide = vector.broadcast %column : vector<2x1xi8> to vector<2x2xi8>
  %picked = vector.shuffle %t, %wide [5, 0] : vector<4x2xi8>, vector<2x2xi8>
  vector.print %picked : vector<2x2xi8>
  %even, %odd = vector.deinterleave %m : vector<2x4xi8> -> vector<2x2xi8>
  %swapped = vector.interleave %odd, %even : vector<2x2xi8> -> vector<2x4xi8>
  vector.print %swapped : vector<2x4xi8>
  %halves = vector.bitcast %m : vector<2x4xi8> to vector<2x2xi16>
  vector.print %halves : vector<2x2xi16>
  return
}

// -----

// Combining elements.
func.func @main() {
  %m = arith.constant dense<[[1, 2, 3], [-4, 5, 100]]> : vector<2x3xi8>
  %v = arith.constant dense<[1, 10, 100]> : vector<3xi8>
  %start = arith.constant dense<1> : vector<2xi32>
  %product = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
                              iterator_types = ["parallel", "reduction"]} %m, %v, %start : vector<2x3xi8>, vector<3xi8> into vector<2xi32>
  vector.print %product : vector<2xi32>
  %corner = vector.constant_mask [2, 2] : vector<2x3xi1>
  %least = vector.mask %corner { vector.multi_reduction <minsi>, %m, %v [0] : vector<2x3xi8> to vector<3xi8> } : vector<2x3xi1> -> vector<3xi8>
  vector.print %least : vector<3xi8>
  %seven = arith.constant dense<7> : vector<i8>
  %before:2 = vector.scan <add>, %v, %seven {inclusive = false, reduction_dim = 0} : vector<3xi8>, vector<i8>
  %up_to:2 = vector.scan <add>, %v, %seven {inclusive = true, reduction_dim = 0} : vector<3xi8>, vector<i8>
  vector.print %before#0 : vector<3xi8>
  vector.print %up_to#0 : vector<3xi8>
  // A sum of floats goes from left to right, and a product is not rounded before it is added.
  %floats = arith.constant dense<[1.0e8, 1.0, -1.0e8, 1.0]> : vector<4xf32>
  %sum = vector.reduction <add>, %floats : vector<4xf32> into f32
  vector.print %sum : f32
  %x = arith.constant dense<4097.0> : vector<1xf32>
  %rounded = arith.constant dense<-16785408.0> : vector<1xf32>
  %error = vector.fma %x, %x, %rounded : vector<1xf32>
  vector.print %error : vector<1xf32>
  return
}

// -----

// Memory.
memref.global @cells : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
func.func @main() {
  %m = memref.get_global @cells : memref<2x3xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -1 : i32
  %past_end = vector.transfer_read %m[%c1, %c1], %pad : memref<2x3xi32>, vector<2x3xi32>
  vector.print %past_end : vector<2x3xi32>
  %corner = vector.constant_mask [1, 2] : vector<2x3xi1>
  %columns = vector.transfer_read %m[%c0, %c0], %pad, %corner {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<2x3xi32>, vector<3x2xi32>
  vector.print %columns : vector<3x2xi32>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %others = arith.constant dense<[10, 20, 30, 40]> : vector<4xi32>
  %masked = vector.maskedload %m[%c1, %c0], %mask, %others : memref<2x3xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %masked : vector<4xi32>
  %spread = vector.expandload %m[%c1, %c0], %mask, %others : memref<2x3xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %spread : vector<4xi32>
  %offsets = arith.constant dense<[1, 99, -1, 99]> : vector<4xi8>
  %gathered = vector.gather %m[%c1, %c1][%offsets], %mask, %others : memref<2x3xi32>, vector<4xi8>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %gathered : vector<4xi32>
  vector.compressstore %m[%c0, %c0], %mask, %others : memref<2x3xi32>, vector<4xi1>, vector<4xi32>
  vector.transfer_write %others, %m[%c1, %c1] : vector<4xi32>, memref<2x3xi32>
  %all = vector.load %m[%c0, %c0] : memref<2x3xi32>, vector<2x3xi32>
  vector.print %all : vector<2x3xi32>

  // A memref of vectors, and one of bits.
  %rows = memref.alloca() : memref<1xvector<4xi32>>
  vector.store %others, %rows[%c0] : memref<1xvector<4xi32>>, vector<4xi32>
  %two = vector.transfer_read %rows[%c0], %masked : memref<1xvector<4xi32>>, vector<2x4xi32>
  vector.print %two : vector<2x4xi32>
  %flags = memref.alloca() : memref<4xi1>
  vector.store %mask, %flags[%c0] : memref<4xi1>, vector<4xi1>
  %tail = vector.load %flags[%c1] : memref<4xi1>, vector<3xi1>
  vector.print %tail : vector<3xi1>
  return
}

// -----

// A scalable dimension has the size that is written.
func.func @main() {
  %scale = vector.vscale
  vector.print %scale : index
  %steps = vector.step : vector<[4]xindex>
  %pair = vector.scalable.extract %steps[2] : vector<2xindex> from vector<[4]xindex>
  %new = vector.scalable.insert %pair, %steps[0] : vector<2xindex> into vector<[4]xindex>
  vector.print %new : vector<[4]xindex>
  return
}
