// RUN: --scf-forall-to-for --allow-unregistered-dialect
func.func @f(%n: index) {
  scf.forall (%i, %j) = (0, %n) to (%n, 8) step (1, 2) {
    "t.work"(%i, %j) : (index, index) -> ()
  } {mapping = [#t.rows, #t.columns]}
  scf.forall () in () {
    "t.once"() : () -> ()
  }
  return
}
