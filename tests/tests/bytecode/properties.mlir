// Properties that only versions 5 and later can hold.
llvm.func @f(%x: i32, %p: !llvm.ptr) {
  %0 = llvm.add %x, %x overflow<nsw, nuw> : i32
  %1 = llvm.getelementptr inbounds %p[%0] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  llvm.call @f(%0, %1) : (i32, !llvm.ptr) -> ()
  "t.unregistered"() <{key = 1 : i8}> : () -> ()
  llvm.return
}
