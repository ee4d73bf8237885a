%x = mach.imm 128 : !mach.reg<8>
