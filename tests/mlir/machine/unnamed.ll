; RUN: --from=llvm --jit=main
; CHECK: {{^}}42{{$}}

@0 = private constant i32 42
@1 = private constant ptr @0

define internal ptr @2() {
  %address = load ptr, ptr @1
  ret ptr %address
}

define i32 @main() {
  %address = call ptr @2()
  %number = load i32, ptr %address
  ret i32 %number
}
