func.func @save() -> !mach.reg<64> {
  %x = mach.imm 7 : !mach.reg<64>
  mach.push %x : !mach.reg<64>
  %y = mach.pop : !mach.reg<64>
  return %y : !mach.reg<64>
}
