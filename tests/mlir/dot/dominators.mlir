// RUN: --emit=dot-dominators
func.func @diamond_in_loop(%c: i1) {
  cf.br ^head
^head:
  cf.cond_br %c, ^left, ^right
^left:
  cf.br ^join
^right:
  cf.br ^join
^join:
  cf.cond_br %c, ^head, ^end
^unreachable:
  cf.br ^end
^end:
  return
}
