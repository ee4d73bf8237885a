// RUN: --convert-to-llvm=locate-assertions --emit=llvm
func.func @check(%holds: i1) {
  cf.assert %holds, "located" loc("check.src":3:7)
  cf.assert %holds, "from nowhere" loc(unknown)
  return
}
