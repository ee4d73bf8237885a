// RUN: --convert-sil-to-arc
!Node = !sil.named<Node>
!Link = !sil.optional<!Node>
!Pair = !sil.named<Pair>
!Shape = !sil.named<Shape>
!Edit = !sil.function<thin (inout !Node) -> ()>
!Take = !sil.function<thin (in !Node) -> ()>
module attributes {sil.current_rules, sil.stage = #sil.stage<canonical>} {
sil.declare class Node members [value: i64, pair: !Pair]
sil.declare struct Pair members [size: index, link: !Link]
sil.declare enum Shape members [point, circle: i8, group: !Node]
sil.func @edit : !Edit
sil.func @take : !Take
// Nothing calls it, so its type does not matter.
sil.func @unused : !sil.function<thin (f32) -> ()>

// The class has no deallocator, so it gets a destructor that releases its fields.
sil.func ossa @make : !sil.function<thin (guaranteed !Pair) -> (owned !Node)> {
^entry(%pair: !Pair):
  %node = sil.alloc_ref -> !Node
  %borrowed = sil.begin_borrow %node : !Node -> !Node
  %field = sil.ref_element_addr %borrowed {field = "pair"} : !Node -> !sil.address<!Pair>
  %copy = sil.copy_value %pair : !Pair -> !Pair
  sil.store [init] %copy, %field : !Pair, !sil.address<!Pair>
  sil.end_borrow %borrowed : !Node
  sil.return %node : !Node
}

// The old value is released after the new one is in its place.
sil.func ossa @assign : !sil.function<thin (inout !Pair, owned !Link) -> (index)> {
^entry(%pair: !sil.address<!Pair>, %link: !Link):
  %field = sil.struct_element_addr %pair {field = "link"} : !sil.address<!Pair> -> !sil.address<!Link>
  sil.store [assign] %link, %field : !Link, !sil.address<!Link>
  %size = sil.integer_literal {value = -1 : index} -> index
  sil.return %size : index
}

sil.func ossa @cases : !sil.function<thin (owned !Shape) -> (owned !Link)> {
^entry(%shape: !Shape):
  sil.switch_enum %shape, ^group, ^circle, ^other {cases = ["group", "circle"]} : !Shape
^group(%node: !Node):
  %some = sil.enum %node {case = "some"} : !Node -> !Link
  sil.return %some : !Link
^circle(%radius: i8):
  sil.unreachable
^other(%rest: !Shape):
  sil.destroy_value %rest : !Shape
  sil.unreachable
}

// A slot that is passed on stays in memory, and holds null while it has no value.
sil.func ossa @slot : !sil.function<thin (owned !Node, i1) -> (i1)> {
^entry(%node: !Node, %moves: i1):
  %slot = sil.alloc_stack -> !sil.address<!Node>
  sil.store [init] %node, %slot : !Node, !sil.address<!Node>
  sil.cond_br %moves, ^move, ^edit
^move:
  %take = sil.function_ref {function = @take} -> !Take
  %0 = sil.apply %take, %slot : !Take, !sil.address<!Node> -> !sil.tuple<>
  sil.br ^end
^edit:
  %edit = sil.function_ref {function = @edit} -> !Edit
  %1 = sil.apply %edit, %slot : !Edit, !sil.address<!Node> -> !sil.tuple<>
  sil.br ^end
^end:
  sil.destroy_addr [if_initialized] %slot : !sil.address<!Node>
  sil.dealloc_stack %slot : !sil.address<!Node>
  sil.return %moves : i1
}
}
