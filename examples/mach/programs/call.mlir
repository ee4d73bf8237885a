func.func private @plot()
func.func @draw(%x: !mach.reg<64>) {
  mach.adjust_sp -16
  mach.store_arg %x at 0 : !mach.reg<64>
  %colour = mach.imm 3 : !mach.reg<32>
  mach.store_arg %colour at 8 : !mach.reg<32>
  mach.call @plot() stack 12 : () -> ()
  mach.adjust_sp 16
  return
}
