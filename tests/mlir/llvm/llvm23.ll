; RUN: --from=llvm --emit=llvm
; What LLVM 23 added, spelled as the writer spells it.
module asm(target_features: "+sse2", target_cpu: "generic") "nop"
module asm "pause"

@bytes = global [2 x b8] c"ab"
@word = global { b1, b64, <2 x b8> } { b1 -1, b64 7, <2 x b8> splat (b8 3) }

define ptr @bits(b64 %0, ptr dead_on_return(8) %1) #0 align 4 prefalign(16) {
  store atomic b64 %0, ptr %1 monotonic, align 8
  %3 = bitcast ptr %1 to <8 x b8>
  %4 = bitcast b64 %0 to ptr
  ret ptr %4
}

define void @lanes(ptr %0, <2 x i32> %1, i32 %2) #1 {
  %4 = load atomic volatile elementwise <2 x float>, ptr %0 monotonic, align 8
  %5 = atomicrmw volatile elementwise add ptr %0, <2 x i32> %1 acquire, align 8
  %6 = atomicrmw xchg ptr %0, <2 x i32> %1 monotonic, align 8
  %7 = sitofp nsz i32 %2 to float
  %8 = uitofp nnan ninf nneg i32 %2 to float
  %9 = atomicrmw fmaximumnum ptr %0, float %7 monotonic, align 4
  %10 = atomicrmw fminimumnum ptr %0, float %8 monotonic, align 4
  ret void
}

attributes #0 = { denormal_fpenv(preservesign|dynamic, float: ieee|positivezero) flatten noipa nooutline }
attributes #1 = { denormal_fpenv(float: dynamic) memory(argmem: readwrite, target_mem: read) }
