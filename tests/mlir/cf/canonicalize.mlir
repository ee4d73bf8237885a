// RUN: --canonicalize=test-convergence=true --allow-unregistered-dialect
func.func @assertions(%c: i1) {
  %true = arith.constant true
  %false = arith.constant false
  cf.assert %true, "goes"
  cf.assert %false, "stays"
  cf.assert %c, "stays too"
  return
}

func.func @chain_merges(%x: i32) -> i32 {
  cf.br ^first(%x : i32)
^last(%z: i32):
  return %z : i32
^first(%y: i32):
  %next = "t.step"(%y) : (i32) -> i32
  cf.br ^last(%next : i32)
}

func.func @constant_condition() {
  %false = arith.constant false
  cf.cond_br %false, ^no, ^yes
^no:
  "t.no"() : () -> ()
  cf.br ^yes
^yes:
  "t.yes"() : () -> ()
  return
}

// Merging the blocks of the dead loop would make the sum use itself.
func.func @abandoned_loop(%x: i32, %c: i1) {
  %false = arith.constant false
  %one = arith.constant 1 : i32
  cf.cond_br %false, ^loop(%x : i32), ^end
^loop(%i: i32):
  cf.cond_br %c, ^latch, ^end
^latch:
  %next = arith.addi %i, %one : i32
  cf.br ^loop(%next : i32)
^end:
  return
}

func.func @empty_blocks_are_bypassed(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  cf.cond_br %c weights([1, 9]), ^swap(%x, %y : i32, i32), ^work
^work:
  "t.work"() : () -> ()
  cf.br ^on(%x, %x : i32, i32)
^swap(%a: i32, %b: i32):
  cf.br ^on(%b, %a : i32, i32)
^on(%d: i32, %e: i32):
  cf.br ^end(%d, %e : i32, i32)
^end(%f: i32, %g: i32):
  return %f, %g : i32, i32
}

func.func @argument_is_used_later(%c: i1, %d: i1, %x: i32, %y: i32) {
  cf.cond_br %c, ^keep(%x : i32), ^other
^other:
  "t.work"() : () -> ()
  cf.br ^keep(%y : i32)
^keep(%a: i32):
  cf.br ^loop
^loop:
  "t.use"(%a) : (i32) -> ()
  cf.br ^loop
}

func.func @cycle_of_empty_blocks(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  cf.br ^b
^b:
  cf.br ^c
^c:
  cf.br ^a
}

func.func @same_target(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  cf.cond_br %c, ^end(%x, %x : i32, i32), ^end(%x, %y : i32, i32)
^end(%a: i32, %b: i32):
  return %a, %b : i32, i32
}

func.func @same_target_with_another_way_in(%c: i1, %x: i32, %y: i32) {
  cf.cond_br %c, ^loop(%x : i32), ^loop(%y : i32)
^loop(%a: i32):
  "t.use"(%a) : (i32) -> ()
  cf.br ^loop(%a : i32)
}

func.func @known_condition(%c: i1) {
  cf.cond_br %c, ^yes, ^no
^yes:
  cf.cond_br %c, ^again, ^join
^again:
  "t.again"(%c) : (i1) -> ()
  cf.br ^join
^no:
  "t.no"(%c) : (i1) -> ()
  cf.br ^join
^join:
  "t.join"(%c) : (i1) -> ()
  return
}

func.func @constant_flag() {
  %flag = arith.constant -1 : i8
  cf.switch %flag : i8, [default: ^other, 1: ^other, 255: ^hit]
^hit:
  "t.hit"() : () -> ()
  cf.switch %flag : i8, [default: ^end, 1: ^other]
^other:
  "t.other"() : () -> ()
  return
^end:
  return
}

func.func @needless_cases(%flag: i8, %x: i32, %y: i32) -> i32 {
  cf.switch %flag : i8, [default: ^end(%x : i32), 1: ^on, 2: ^end(%y : i32), 2: ^other, 1: ^other]
^on:
  cf.br ^end(%x : i32)
^other:
  "t.other"() : () -> ()
  cf.br ^on
^end(%a: i32):
  cf.switch %flag : i8, [default: ^last, 3: ^last]
^last:
  return %a : i32
}

func.func @switch_after_switch(%flag: i8) {
  cf.switch %flag : i8, [default: ^rest, 1: ^one]
^one:
  "t.one"() : () -> ()
  cf.switch %flag : i8, [default: ^never, 1: ^end]
^rest:
  cf.switch %flag : i8, [default: ^end, 1: ^never, 2: ^two]
^never:
  "t.never"() : () -> ()
  return
^two:
  "t.two"() : () -> ()
  return
^end:
  return
}
