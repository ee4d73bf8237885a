func.func @uneven(%x: !mach.reg<64>) {
  mach.jz %x : !mach.reg<64>, ^done, ^save
^save:
  mach.push %x : !mach.reg<64>
  mach.jmp ^done
^done:
  return
}
