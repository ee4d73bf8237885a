// RUN: --run=main
// It prints 6 iterations, the greatest product 8, the initial value 1 of a loop that never runs, and the last counter 3.
func.func @main() -> (index, index, index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %five = arith.constant 5 : index
  %count, %greatest = scf.parallel (%i, %j) = (%one, %zero) to (%three, %five) step (%one, %two) init (%zero, %zero) -> (index, index) {
    %product = arith.muli %i, %j : index
    scf.reduce(%one, %product : index, index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }, {
    ^bb0(%a: index, %b: index):
      %max = arith.maxsi %a, %b : index
      scf.reduce.return %max : index
    }
  }
  %never = scf.parallel (%i, %j) = (%zero, %two) to (%five, %two) step (%one, %one) init (%one) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %b : index
    }
  }
  %counters = memref.alloca() : memref<5xindex>
  scf.forall (%i) = (1) to (%five) step (2) { memref.store %i, %counters[%i] : memref<5xindex> }
  %last = memref.load %counters[%three] : memref<5xindex>
  return %count, %greatest, %never, %last : index, index, index, index
}
