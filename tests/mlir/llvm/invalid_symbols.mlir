// RUN: --verify-diagnostics --split-input-file
// The rules of functions, globals and the other ops of a module. Each accepts the op before the one that it rejects.

llvm.func @a() attributes {no_inline, optimize_none}
// expected-error@+1 {{so it needs `no_inline`}}
llvm.func @b() attributes {optimize_none}
// expected-error@+1 {{both `no_inline` and `always_inline`}}
llvm.func @c() attributes {always_inline, no_inline}
llvm.func @d(!llvm.ptr {llvm.align = 8, llvm.byval = i8, llvm.nonnull}, i8 {llvm.signext}) -> (i8 {llvm.noundef})
// expected-error@+1 {{cannot have `llvm.nonnull` on a 'i8'}}
llvm.func @e(i8 {llvm.nonnull})
// expected-error@+1 {{cannot have `llvm.signext` on a 'f32'}}
llvm.func @f(f32 {llvm.signext})
// expected-error@+1 {{that takes none}}
llvm.func @g(i8 {llvm.noundef = 1})
// expected-error@+1 {{needs an integer for `llvm.align`}}
llvm.func @h(!llvm.ptr {llvm.align})
// expected-error@+1 {{needs a type for `llvm.byval`}}
llvm.func @i(!llvm.ptr {llvm.byval = 8})
// expected-error@+1 {{cannot have `llvm.readonly` on its result}}
llvm.func @j() -> (!llvm.ptr {llvm.readonly})

// -----

llvm.func @personality(...) -> i32
llvm.func @exceptions(%x: i8, %y: i16) attributes {personality = @personality} {
  llvm.resume %x : i8
^same:
  llvm.resume %x : i8
^other:
  // expected-error@+1 {{an earlier one in its function is a 'i8'}}
  llvm.resume %y : i16
}
llvm.func @tags() {
  llvm.br ^a
^a:
  llvm.blocktag <id = 0>
  llvm.br ^b
^b:
  llvm.blocktag <id = 1>
  llvm.br ^c
^c:
  // expected-error@+1 {{another tag of its function has}}
  llvm.blocktag <id = 0>
  llvm.return
}

// -----

llvm.mlir.global @a("ab") {alignment = 2} : !llvm.array<2 x i8>
// expected-error@+1 {{a string of 2 bytes}}
llvm.mlir.global @b("ab") : !llvm.array<2 x i16>
// expected-error@+1 {{the alignment 3}}
llvm.mlir.global @c() {alignment = 3} : i8
// expected-error@+1 {{negative address space}}
llvm.mlir.global @d() {addr_space = -1 : i32} : i8
llvm.mlir.global common @e(0 : i8) : i8
// expected-error@+1 {{must start as zero}}
llvm.mlir.global common @f(1 : i8) : i8
llvm.mlir.global @g() : !llvm.target<"spirv.Event">
// expected-error@+1 {{cannot hold a '!llvm.target<"unknown">'}}
llvm.mlir.global @h() : !llvm.target<"unknown">
// expected-error@+1 {{cannot hold a 'index'}}
llvm.mlir.global @i() : index
llvm.mlir.global @j() : i8 {
  %0 = llvm.mlir.addressof @e : !llvm.ptr
  // expected-error@+1 {{may have effects}}
  %1 = llvm.load %0 : !llvm.ptr -> i8
  llvm.return %1 : i8
}
llvm.func @k() {
  // expected-error@+1 {{must stand directly in a module}}
  llvm.linker_options ["-lm"]
  llvm.return
}
llvm.comdat @keys {
  llvm.comdat_selector @key any
  // expected-error@+1 {{holds only selectors}}
  llvm.func @l()
}

// -----

llvm.func @declared() -> !llvm.ptr
llvm.func extern_weak @weak()
llvm.mlir.global @data() : i8
llvm.func @plain() {
  %0 = llvm.dso_local_equivalent @declared : !llvm.ptr
  %1 = llvm.dso_local_equivalent @weak : !llvm.ptr
  // expected-error@+1 {{and no function}}
  %2 = llvm.dso_local_equivalent @data : !llvm.ptr
  // expected-error@+1 {{and no function}}
  %3 = llvm.blockaddress <function = @data, tag = <id = 0>> : !llvm.ptr
  llvm.return
}
// expected-error@+1 {{a function with a body as its resolver}}
llvm.mlir.ifunc @a : !llvm.func<void ()>, !llvm.ptr @declared
// expected-error@+1 {{a resolver that returns a pointer}}
llvm.mlir.ifunc @b : !llvm.func<void ()>, !llvm.ptr @plain
// expected-error@+1 {{a pointer as the type of its resolver}}
llvm.mlir.ifunc @c : !llvm.func<void ()>, i8 @plain
llvm.mlir.global_ctors ctors = [@plain], priorities = [0 : i32], data = [@data]
// expected-error@+1 {{no 'llvm.func' with a body}}
llvm.mlir.global_ctors ctors = [@declared], priorities = [0 : i32], data = [#llvm.zero]
// expected-error@+1 {{one priority and one entry}}
llvm.mlir.global_dtors dtors = [@plain], priorities = [], data = [#llvm.zero]
// expected-error@+1 {{each priority to be an i32}}
llvm.mlir.global_dtors dtors = [@plain], priorities = [0], data = [#llvm.zero]
// expected-error@+1 {{a symbol or `#llvm.zero`}}
llvm.mlir.global_dtors dtors = [@plain], priorities = [0 : i32], data = [0]
// expected-error@+1 {{each function to be a symbol}}
llvm.mlir.global_dtors dtors = ["plain"], priorities = [0 : i32], data = [#llvm.zero]
// expected-error@+1 {{no `#llvm.mlir.module_flag`}}
llvm.module_flags [1]

// -----

// expected-error@+1 {{needs an integer or a string}}
llvm.module_flags [#llvm.mlir.module_flag<error, "a", 1.0>]

// -----

// expected-error@+1 {{needs an array of `#llvm.cgprofile_entry`}}
llvm.module_flags [#llvm.mlir.module_flag<error, "CG Profile", 1>]

// -----

// expected-error@+1 {{must start with `+` or `-`}}
llvm.func @f() attributes {target_features = #llvm.target_features<["sse"]>}
