; RUN: --from=llvm --emit=llvm
; A summary with each kind of entry.
source_filename = "count.c"

@table = global ptr @next

define i32 @next(i32 %0) {
  ret i32 %0
}

^0 = module: (path: "a \22b\22; (c.o", hash: (1, 2, 3, 4, 4294967295))
^1 = gv: (name: "next", summaries: (function: (module: ^0, flags: (linkage: external, live: 0), insts: 1, params: ((param: 0, offset: [-1, 3])), refs: (readonly ^2))))
^2 = gv: (guid: 18446744073709551615)
^3 = typeid: (name: "kind", summary: (typeTestRes: (kind: single, sizeM1BitWidth: 0)))
^4 = typeidCompatibleVTable: (name: "kind", summary: ((offset: 16, ^2)))
^5 = flags: 8
^6 = blockcount: 0
