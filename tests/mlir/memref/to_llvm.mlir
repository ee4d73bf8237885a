// RUN: --lower-to-llvm --canonicalize --cse
memref.global "private" constant @sizes : memref<2xindex> = dense<[3, 4]>
memref.global @elsewhere : memref<2x2xf32, 1>

// The attributes of a memref go to its aligned pointer.
func.func @load(%m: memref<?xf32, strided<[2], offset: ?>> {llvm.noalias, llvm.align = 16}, %i: index {llvm.noundef}) -> f32 {
  %x = memref.load %m[%i] : memref<?xf32, strided<[2], offset: ?>>
  return %x : f32
}

// This one frees the buffer through the other pointer, so it loses `llvm.noalias`.
func.func @free_it(%m: memref<f32> {llvm.noalias}) {
  memref.dealloc %m : memref<f32>
  return
}

func.func private @other_elements(memref<ui8>, memref<complex<f32>>)
func.func private @several_results() -> (memref<?xf32>, i32, memref<*xf32>)

// Vectors get the alignment that their loads assume.
func.func @vectors() -> memref<vector<8xf32>> {
  %m = memref.alloc() : memref<vector<8xf32>>
  return %m : memref<vector<8xf32>>
}

// Neither the buffer nor the descriptor makes the stack grow in the loop.
func.func private @use(memref<*xf32>)
func.func @loop(%start: index, %end: index, %step: index) {
  scf.for %i = %start to %end step %step {
    %m = memref.alloca() : memref<f32>
    %any = memref.cast %m : memref<f32> to memref<*xf32>
    func.call @use(%any) : (memref<*xf32>) -> ()
  }
  return
}
