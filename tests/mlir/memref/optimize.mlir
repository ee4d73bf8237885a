// RUN: --optimize
memref.global "private" constant @primes : memref<2x2xi32> = dense<[[2, 3], [5, 7]]>
func.func private @unknown()

func.func @cell_becomes_a_carried_value(%m: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %sum = memref.alloca() : memref<i32>
  memref.store %zero, %sum[] : memref<i32>
  scf.for %i = %c0 to %n step %c1 {
    %old = memref.load %sum[] : memref<i32>
    %x = memref.load %m[%i] : memref<?xi32>
    %new = arith.addi %old, %x : i32
    memref.store %new, %sum[] : memref<i32>
  }
  %total = memref.load %sum[] : memref<i32>
  return %total : i32
}

func.func @array_is_split_through_a_view(%x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<2x2xi32>
  %row = memref.subview %m[1, 0] [1, 2] [1, 1] : memref<2x2xi32> to memref<2xi32, strided<[1], offset: 2>>
  memref.store %x, %m[%c1, %c1] : memref<2x2xi32>
  memref.store %y, %row[%c0] : memref<2xi32, strided<[1], offset: 2>>
  %z = memref.load %row[%c1] : memref<2xi32, strided<[1], offset: 2>>
  return %z : i32
}

func.func @own_buffer_is_out_of_reach(%other: memref<?xi32>, %i: index, %x: i32, %y: i32) -> i32 {
  %m = memref.alloc(%i) : memref<?xi32>
  memref.store %x, %m[%i] : memref<?xi32>
  memref.store %y, %other[%i] : memref<?xi32>
  call @unknown() : () -> ()
  %z = memref.load %m[%i] : memref<?xi32>
  memref.dealloc %m : memref<?xi32>
  return %z : i32
}

func.func @parameters_may_overlap(%a: memref<4xi32>, %b: memref<4xi32>, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %a[%c0] : memref<4xi32>
  memref.store %y, %b[%c1] : memref<4xi32>
  %z = memref.load %a[%c0] : memref<4xi32>
  return %z : i32
}

func.func @constant_global() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %primes = memref.get_global @primes : memref<2x2xi32>
  %five = memref.load %primes[%c1, %c0] : memref<2x2xi32>
  return %five : i32
}

func.func @invariant_load_leaves_the_loop(%factor: memref<i32>, %m: memref<?x?xi32>) -> memref<8xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %new = memref.alloc() : memref<8xindex>
  scf.for %i = %c0 to %c8 step %c1 {
    %x = memref.load %factor[] : memref<i32>
    %wide = arith.index_cast %x : i32 to index
    %size = memref.dim %m, %c1 : memref<?x?xi32>
    %sum = arith.addi %wide, %size : index
    memref.store %sum, %new[%i] : memref<8xindex>
  }
  return %new : memref<8xindex>
}

func.func private @use(memref<4xi32>)
func.func private @with_scratch() {
  %scratch = memref.alloca() : memref<4xi32>
  call @use(%scratch) : (memref<4xi32>) -> ()
  return
}

// The iterations of a parallel loop cannot share the buffer of an inlined function, but those of another can.
func.func @inlined_buffers(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    func.call @with_scratch() : () -> ()
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    func.call @with_scratch() : () -> ()
  }
  return
}
