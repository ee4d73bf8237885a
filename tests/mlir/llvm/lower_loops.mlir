// RUN: --convert-scf-to-cf --convert-to-llvm --emit=llvm
// A loop's annotation reaches its back edge, whether it is spelled out or has aliases.

#unroll = #llvm.loop_unroll<disable = false, count = 4 : i32, full = false>
#rest = #llvm.loop_annotation<unroll = #unroll, isVectorized = true>
#vectorize = #llvm.loop_annotation<
  // The rest, which is short, is unrolled.
  vectorize = <disable = false, width = 8, followupEpilogue = #rest>, mustProgress = true>

func.func @loops(%n: index, %goes_on: i1) {
  scf.for %i = %n to %n step %n {
  } {loop_annotation = #vectorize}
  scf.while : () -> () {
    scf.condition(%goes_on)
  } do {
    scf.yield
  } attributes {llvm.loop_annotation = #rest}
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
    scf.reduce
  } {loop_annotation = #llvm.loop_annotation<licm = #llvm.loop_licm<disable = true>>}
  return
}
