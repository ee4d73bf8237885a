// RUN: --gc-place-roots=moving --gc-check-roots --run=main

// The vectors that `gc` loads, stores and takes apart are those that other dialects compute with.
func.func @main() -> i32 {
  %size = arith.constant 16 : i64
  %numbers = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %first = gc.alloc %size : i64
  %second = gc.alloc %size : i64
  gc.store %numbers, %second : vector<4xi32>, !gc.ptr<tracked>
  %both = vector.from_elements %first, %second : vector<2x!gc.ptr<tracked>>
  gc.safepoint
  %moved = vector.extract %both[1] : !gc.ptr<tracked> from vector<2x!gc.ptr<tracked>>
  %loaded = gc.load %moved : !gc.ptr<tracked> -> vector<4xi32>
  %squares = arith.muli %loaded, %loaded : vector<4xi32>
  %result = gc.extract %squares[2] : vector<4xi32>
  return %result : i32
}
