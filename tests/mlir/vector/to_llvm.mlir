// RUN: --lower-to-llvm --canonicalize --cse --emit=llvm

func.func @shapes(%m: vector<2x3xf32>, %i: index, %z: vector<f32>) -> vector<3x2xf32> {
  %x = vector.extract %z[] : f32 from vector<f32>
  %new = vector.insert %x, %m[%i, 1] : f32 into vector<2x3xf32>
  %t = vector.transpose %new, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %half = arith.constant dense<0.5> : vector<3x2xf32>
  %scaled = arith.mulf %t, %half : vector<3x2xf32>
  return %scaled : vector<3x2xf32>
}

func.func @scalable(%m: memref<?xf32>, %i: index, %pad: f32, %part: vector<4xf32>) -> f32 {
  %v = vector.transfer_read %m[%i], %pad : memref<?xf32>, vector<[4]xf32>
  %new = vector.scalable.insert %part, %v[0] : vector<4xf32> into vector<[4]xf32>
  %scale = vector.vscale
  %mask = vector.create_mask %scale : vector<[4]xi1>
  %sum = vector.mask %mask { vector.reduction <add>, %new fastmath<reassoc> : vector<[4]xf32> into f32 } : vector<[4]xi1> -> f32
  return %sum : f32
}

func.func @swap_neighbours(%v: vector<[4]xf32>) -> vector<[4]xf32> {
  %even, %odd = vector.deinterleave %v : vector<[4]xf32> -> vector<[2]xf32>
  %swapped = vector.interleave %odd, %even : vector<[2]xf32> -> vector<[4]xf32>
  return %swapped : vector<[4]xf32>
}

func.func @masked(%m: memref<8xi32>, %s: memref<8xi32, strided<[3]>>, %i: index, %mask: vector<4xi1>, %v: vector<4xi32>) {
  %g = vector.gather %s[%i][%v], %mask, %v : memref<8xi32, strided<[3]>>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.compressstore %m[%i], %mask, %g {alignment = 16} : memref<8xi32>, vector<4xi1>, vector<4xi32>
  return
}

func.func @cast(%m: memref<2x4xf32>) -> vector<2x4xf32> {
  %whole = vector.type_cast %m : memref<2x4xf32> to memref<vector<2x4xf32>>
  %v = memref.load %whole[] : memref<vector<2x4xf32>>
  return %v : vector<2x4xf32>
}

// The module's own `printf` gets another name.
func.func private @printf(%x: i8) {
  vector.print %x : i8 punctuation <comma>
  return
}

func.func @print(%x: i8) {
  func.call @printf(%x) : (i8) -> ()
  vector.print str "100%"
  return
}

func.func @high_halves(%a: vector<2xi32>) -> vector<2xi32> {
  %low, %high = arith.mulsi_extended %a, %a : vector<2xi32>
  return %high : vector<2xi32>
}
