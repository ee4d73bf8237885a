; RUN: --from=llvm --convert-llvm-to-gc=strong --convert-gc-to-llvm --emit=llvm
; Raising and lowering changes nothing.
declare ptr addrspace(10) @julia.call(ptr, ptr addrspace(10), ...)

define ptr addrspace(10) @f(ptr addrspace(10) %0, ptr %1, <2 x ptr addrspace(10)> %2, ptr addrspace(1) %3) {
  %5 = addrspacecast ptr addrspace(10) %0 to ptr addrspace(11)
  %6 = getelementptr inbounds { i64, ptr }, ptr addrspace(11) %5, i64 0, i32 1
  %7 = load atomic ptr addrspace(10), ptr addrspace(11) %6 syncscope("singlethread") unordered, align 8, !note !0
  store volatile ptr addrspace(10) %7, ptr addrspace(1) %3, align 8
  %8 = cmpxchg weak ptr addrspace(11) %6, ptr addrspace(10) null, ptr addrspace(10) %7 seq_cst acquire, align 8
  %9 = extractvalue { ptr addrspace(10), i1 } %8, 0
  %10 = atomicrmw or ptr addrspace(11) %6, i64 1 monotonic, align 8
  %11 = addrspacecast <2 x ptr addrspace(10)> %2 to <2 x ptr addrspace(12)>
  %12 = tail call nonnull ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr %1, ptr addrspace(10) %0, ptr addrspace(10) %9) [ "jl_roots"(ptr addrspace(11) %5) ]
  ret ptr addrspace(10) %12
}

!0 = !{}
