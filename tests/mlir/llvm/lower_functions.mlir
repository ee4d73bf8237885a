// RUN: --convert-to-llvm --emit=llvm
// The attributes by which MLIR's front ends steer the lowering of functions and calls.

func.func private @print(!llvm.ptr) -> i32 attributes {func.varargs = true}
func.func private @fixed() attributes {func.varargs = false, llvm.linkage = #llvm.linkage<extern_weak>}

func.func private @hook(%copy: !llvm.ptr {llvm.byval = index}, %x: i8 {llvm.range = #llvm.constant_range<i8, -3, 10>})
    attributes {llvm.linkage = #llvm.linkage<weak>, CConv = #llvm.cconv<fastcc>, llvm.readnone, section = "hot"} {
  return
}

func.func @caller(%p: !llvm.ptr, %x: i8) {
  %0 = call @print(%p) : (!llvm.ptr) -> i32
  %print = constant @print : (!llvm.ptr) -> i32
  %1 = call_indirect %print(%p) : (!llvm.ptr) -> i32
  call @hook(%p, %x) {no_inline, arg_attrs = [{llvm.byval = index}, {}]} : (!llvm.ptr, i8) -> ()
  return
}

func.func private @one(%x: i8 {llvm.signext}) -> (i8 {llvm.zeroext}) attributes {llvm.emit_c_interface} {
  return %x : i8
}

func.func @two(%x: i8 {llvm.signext}) -> (i8, i8) attributes {llvm.emit_c_interface, llvm.readnone} {
  return %x, %x : i8, i8
}

func.func private @one_in_c(i8) -> i8 attributes {llvm.emit_c_interface, visibility_ = 1}
func.func private @two_in_c(i8 {llvm.signext}) -> (i8, index) attributes {llvm.emit_c_interface}
