// An object has a number in word 0 and a child in word 1. All that is printed depends on all that was read before.
func.func private @print(i64)
// Code that the optimiser cannot see. It calls @clear.
func.func private @outside()
arc.global @sum 1
arc.global @cells 2

func.func private @mix(%value: i64) {
  %address = arc.address_of @sum
  %old = arc.load %address : i64
  %factor = arith.constant 1000003 : i64
  %scaled = arith.muli %old, %factor : i64
  %new = arith.addi %scaled, %value : i64
  arc.store %new, %address : i64
  return
}

func.func private @flip() -> i1 {
  %address = arc.address_of @sum
  %seven = arith.constant 7 : i64
  call @mix(%seven) : (i64) -> ()
  %sum = arc.load %address : i64
  %high = arith.constant 29 : i64
  %shifted = arith.shrui %sum, %high : i64
  %bit = arith.trunci %shifted : i64 to i1
  return %bit : i1
}

func.func private @show(%self: !arc.ref) {
  %address = arc.field %self[0] : !arc.ref
  %number = arc.load %address : i64
  call @mix(%number) : (i64) -> ()
  call @announce(%number) : (i64) -> ()
  return
}

func.func @announce(%number: i64) {
  %address = arc.address_of @sum
  %sum = arc.load %address : i64
  call @print(%number) : (i64) -> ()
  call @print(%sum) : (i64) -> ()
  return
}

func.func private @empty(%address: !arc.address) {
  %old = arc.load %address : !arc.ref
  %null = arc.null
  arc.store %null, %address : !arc.ref
  arc.release %old : !arc.ref
  return
}

func.func @clear() {
  %cells = arc.address_of @cells
  call @empty(%cells) : (!arc.address) -> ()
  return
}

func.func @clear_all() {
  %cells = arc.address_of @cells
  %second = arc.field %cells[1] : !arc.address
  call @empty(%second) : (!arc.address) -> ()
  call @clear() : () -> ()
  return
}

func.func private @loud(%self: !arc.ref) {
  call @show(%self) : (!arc.ref) -> ()
  %child = arc.field %self[1] : !arc.ref
  call @empty(%child) : (!arc.address) -> ()
  call @show(%self) : (!arc.ref) -> ()
  return
}

func.func private @clearing(%self: !arc.ref) {
  arc.retain %self : !arc.ref
  call @clear() : () -> ()
  call @loud(%self) : (!arc.ref) -> ()
  arc.release %self : !arc.ref
  return
}

func.func private @testing(%self: !arc.ref) {
  %address = arc.field %self[1] : !arc.ref
  %child = arc.load %address : !arc.ref
  %unique = arc.is_unique %child : !arc.ref
  %number = arith.extui %unique : i1 to i64
  call @mix(%number) : (i64) -> ()
  call @loud(%self) : (!arc.ref) -> ()
  return
}

func.func private @scrubbing(%self: !arc.ref) {
  %address = arc.field %self[0] : !arc.ref
  %zero = arith.constant 0 : i64
  arc.store %zero, %address : i64
  return
}

func.func private @tallying(%self: !arc.ref) {
  %one = arith.constant 1 : i64
  call @mix(%one) : (i64) -> ()
  return
}

// Lends what a word holds, under a name that shows nothing.
func.func private @fetch(%address: !arc.address) -> !arc.ref {
  %object = arc.load %address : !arc.ref
  return %object : !arc.ref
}

// Its caller keeps the object alive.
func.func private @probe(%address: !arc.address) {
  %object = arc.load %address : !arc.ref
  call @empty(%address) : (!arc.address) -> ()
  %unique = arc.is_unique %object : !arc.ref
  %number = arith.extui %unique : i1 to i64
  call @mix(%number) : (i64) -> ()
  return
}

// It may point to an object, but holds no reference to it.
arc.global @stash 1
// Code that the optimiser cannot see. It calls @dip_stashed.
func.func private @dip_outside()

func.func private @give_up_two(%object: !arc.ref) {
  arc.release %object : !arc.ref
  arc.release %object : !arc.ref
  return
}

func.func private @take_two(%object: !arc.ref) {
  arc.retain %object : !arc.ref
  arc.retain %object : !arc.ref
  return
}

// It leaves the count as it was, but needs three references to be there.
func.func private @dip(%object: !arc.ref) {
  call @give_up_two(%object) : (!arc.ref) -> ()
  call @show(%object) : (!arc.ref) -> ()
  call @take_two(%object) : (!arc.ref) -> ()
  return
}

func.func @dip_stashed() {
  %stash = arc.address_of @stash
  %object = arc.load %stash : !arc.ref
  call @dip(%object) : (!arc.ref) -> ()
  return
}

func.func private @dipping(%self: !arc.ref) {
  call @dip_stashed() : () -> ()
  return
}
