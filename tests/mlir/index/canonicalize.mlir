// RUN: --canonicalize=test-convergence=true
func.func @constants() -> (index, index, index, index, i1, i8) {
  %a = index.constant -7
  %b = index.constant 2
  %0 = index.floordivs %a, %b
  %1 = index.ceildivs %a, %b
  %2 = index.rems %a, %b
  %3 = index.shl %a, %b
  %4 = index.cmp ult(%b, %a)
  %5 = index.casts %a : index to i8
  return %0, %1, %2, %3, %4, %5 : index, index, index, index, i1, i8
}

// Each of these depends on the width of an index, or is undefined.
func.func @unknown() -> (index, index, i1, i64, index) {
  %zero = index.constant 0
  %negative = index.constant -7
  %wide = index.constant 4294967296
  %forty = index.constant 40
  %0 = index.divu %negative, %forty
  %1 = index.shl %negative, %forty
  %2 = index.cmp eq(%wide, %zero)
  %3 = index.castu %negative : index to i64
  %4 = index.divs %forty, %zero
  return %0, %1, %2, %3, %4 : index, index, i1, i64, index
}

func.func @identities(%x: index, %y: index) -> (index, index, i1, i1, i1) {
  %zero = index.constant 0
  %one = index.constant 1
  %0 = index.mul %one, %x
  %1 = index.add %0, %one
  %2 = index.add %one, %1
  %3 = index.and %x, %zero
  %difference = index.sub %x, %y
  %4 = index.cmp ne(%difference, %zero)
  %5 = index.cmp slt(%difference, %zero)
  %6 = index.cmp sle(%x, %x)
  return %2, %3, %4, %5, %6 : index, index, i1, i1, i1
}
