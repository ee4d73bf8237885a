; RUN: --from=llvm --convert-llvm-to-gc --convert-gc-to-llvm --emit=llvm
; Julia's intrinsics are raised and lowered back.
declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare void @julia.safepoint(ptr)
declare void @julia.write_barrier(ptr addrspace(10), ...)
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare ptr @julia.pointer_from_objref(ptr addrspace(11))
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)

define void @f(ptr %0, ptr addrspace(10) %1, ptr addrspace(11) %2) {
  %4 = call noalias ptr addrspace(10) @julia.gc_alloc_obj(ptr nonnull %0, i64 8, ptr addrspace(10) %1)
  call void @julia.safepoint(ptr %0)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %4, ptr addrspace(10) %1)
  %5 = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %4)
  %6 = call ptr @julia.pointer_from_objref(ptr addrspace(11) %2)
  %7 = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %4, ptr %6)
  call void @llvm.julia.gc_preserve_end(token %5)
  ret void
}
