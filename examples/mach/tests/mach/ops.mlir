module {
  func.func private @callee(!mach.reg<8>, !mach.reg<16>) -> (!mach.reg<32>, !mach.reg<64>)
  func.func private @leaf()
  func.func @all(%arg0: !mach.reg<8>, %arg1: !mach.reg<16>, %arg2: !mach.reg<64>) {
    %imm-1 = mach.imm -1 {note} : !mach.reg<32>
    mach.push %imm-1 {note} : !mach.reg<32>
    %0 = mach.pop {note} : !mach.reg<32>
    mach.adjust_sp -8 {note}
    mach.store_arg %arg2 at 0 {note} : !mach.reg<64>
    %1:2 = mach.call @callee(%arg0, %arg1) stack 8 {note} : (!mach.reg<8>, !mach.reg<16>) -> (!mach.reg<32>, !mach.reg<64>)
    mach.adjust_sp 8
    mach.call @leaf() : () -> ()
    mach.jz %arg0 : !mach.reg<8>, ^bb1(%0 : !mach.reg<32>), ^bb1(%1#0 : !mach.reg<32>) {note}
  ^bb1(%2: !mach.reg<32>):  // 3 preds: ^bb0, ^bb0, ^bb2
    mach.jz %2 : !mach.reg<32>, ^bb2, ^bb3
  ^bb2:  // pred: ^bb1
    mach.jmp ^bb1(%2 : !mach.reg<32>) {note}
  ^bb3:  // pred: ^bb1
    mach.jmp ^bb4
  ^bb4:  // pred: ^bb3
    return
  }
}
