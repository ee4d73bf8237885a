#loc = loc("a.swift":1:1)
#loc1 = loc("a.swift":2:1)
#loc2 = loc("a.swift":2:3)
#loc3 = loc("a.swift":1:8)
#loc4 = loc("a.swift":3:1)
module attributes {sil.current_rules, sil.stage = #sil.stage<raw>} {
  sil.declare struct Int opaque trivial
  sil.declare struct Array<1> opaque nontrivial
  sil.declare struct Dictionary<2> opaque nontrivial
  sil.declare enum Never
  sil.declare class KeyPath<2> opaque nontrivial
  sil.declare protocol Error
  sil.declare protocol Tool
  sil.declare protocol Shared : [!sil.named<AnyObject>]
  sil.declare class Node members [size: i64, up: !sil.storage<weak, !sil.optional<!sil.named<Node>>>]
  sil.declare class Leaf : [!sil.named<Node>, !sil.named<Shared>]
  sil.declare struct Pair<2> : [!sil.named<Tool>] members [first: !sil.parameter<0>, second: !sil.parameter<1>]
  sil.declare struct Pair.Inner<2> members [all: !sil.named<Dictionary, [!sil.parameter<0>, !sil.parameter<1>]>]
  sil.declare enum Slot members [empty, full: !sil.named<Node>, chain: indirect !sil.tuple<"next": !sil.named<Slot>>]
  sil.declare struct Token : [!sil.named<"~Copyable">] noncopyable
  sil.source "import Builtin"
  sil.source "import Swift"
  sil.source "protocol Tool {\0A  func use()\0A}"
  sil.source "protocol Shared : AnyObject {\0A}"
  sil.source "class Node {\0A  @_hasStorage var size: Builtin.Int64 { get set }\0A  @_hasStorage weak var up: @sil_weak Node? { get set }\0A  class func make() -> Self\0A}"
  sil.source "final class Leaf : Node, Shared {\0A}"
  sil.source "struct Pair<A, B> : Tool {\0A  @_hasStorage var first: A { get set }\0A  @_hasStorage let second: B { get }\0A  var computed: Int { get }\0A  struct Inner {\0A    @_hasStorage var all: [A : B] { get set }\0A  }\0A}"
  sil.source "enum Slot {\0A  case empty, full(Node)\0A  indirect case chain(next: Slot)\0A}"
  sil.source "struct Token : ~Copyable {\0A}"
  sil.source "typealias Twice<T> = Pair<T, T>"
  sil.global <private> @count : i64
  sil.global let <hidden> @origin : !sil.named<Node> {
    %0 = sil.integer_literal {value = 1 : i64} -> i64
    %1 = sil.object %0, %0 {field_count = 1 : i64} : i64, i64 -> !sil.named<Node>
    sil.initial_value %1 : !sil.named<Node>
  }
  sil.func @plain : !sil.function<thin () -> ()> attributes {sil.options = ["readnone", "global:"]}
  sil.func @generic : !sil.function<thin <2 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>, i1) -> (out !sil.parameter<1>) throws owned !sil.existential<[!sil.named<Error>]>>
  sil.scope 1 {function = @literals, sil.loc = #loc}
  sil.scope 2 {function = @gone, inlined_at = 1 : i64, sil.generated, sil.loc = #loc1, sil.options = ["$@convention(thin) () -> ()"]}
  sil.scope 3 {parent_scope = 1 : i64}
  sil.func <hidden> @literals : !sil.function<thin (i1) -> ()> attributes {sil.options = ["_semantics \22a]b\22"]} {
  ^bb0(%arg0: i1):
    %0 = sil.integer_literal {sil.generated, sil.loc = #loc2, sil.scope = 2 : i64, value = -100000000000000000000 : i85} -> !sil.builtin<IntLiteral>
    %1 = sil.float_literal {value = 2.500000e+00 : f64} -> f64
    %2 = sil.string_literal {value = "\C3\A9 // \22\01\0A"} -> !sil.builtin<RawPointer>
    %3 = sil.string_literal {encoding = "bytes", value = "00FF"} -> !sil.builtin<RawPointer>
    %4 = sil.function_ref {function = @plain} -> !sil.function<thin () -> ()>
    %5 = sil.dynamic_function_ref {function = @plain} -> !sil.function<thin () -> ()>
    %6 = sil.prev_dynamic_function_ref {function = @plain} -> !sil.function<thin () -> ()>
    sil.alloc_global {global = @count}
    %7 = sil.builtin %2 {operation = "once", substitutions = [!sil.named<Pair, [!sil.named<Int>, !sil.named<Int>]>]} : !sil.builtin<RawPointer> -> !sil.builtin<SILToken>
    %8 = sil.global_addr %7 {global = @count} : !sil.builtin<SILToken> -> !sil.address<i64>
    %9 = sil.global_value {global = @origin} -> !sil.named<Node>
    %10 = sil.metatype -> !sil.metatype<!sil.named<Pair.Inner, [!sil.named<Int>, !sil.function<formal async (inout !sil.named<Int>) -> (!sil.optional<!sil.named<Int>>) throws owned !sil.existential<[!sil.named<Error>]>>]>, thin>
    %11 = sil.keypath %1 {functions = [@plain], pattern = "(root $Node; gettable_property $Int, id @plain : $@convention(thin) () -> ())"} : f64 -> !sil.named<KeyPath, [!sil.named<Node>, !sil.named<Int>]>
    sil.debug_value %arg0 {sil.loc = #loc3, sil.scope = 1 : i64, variable = #sil.variable<name = "flag", argument = 1>} : i1
    %12 = sil.undef -> !sil.address<!sil.named<Int>>
    sil.debug_value %12 {sil.scope = 3 : i64, variable = #sil.variable<name = "x", mutable = true, type = !sil.named<Int>, scope = 3, location = #loc4, expression = "op_deref">} : !sil.address<!sil.named<Int>>
    sil.debug_step
    sil.increment_profiler_counter {checksum = 0 : i64, count = 1 : i64, function = "a.swift:literals", index = 0 : i64}
    sil.cond_fail %arg0 {message = "no"} : i1
    %13 = sil.unmodelled %arg0, %1 {text = "mystery [odd] %0 : $Builtin.Int1, %2"} : i1, f64 -> !sil.named<Int>
    sil.cond_br %arg0, ^bb1(%13 : !sil.named<Int>), ^bb2 {sil.options = ["!true_count(3)"]}
  ^bb1(%14: !sil.named<Int>):  // pred: ^bb0
    sil.br ^bb2
  ^bb2:  // 2 preds: ^bb0, ^bb1
    %15 = sil.integer_literal {value = true} -> i1
    sil.switch_value %arg0, %15, ^bb3, ^bb4 : i1, i1
  ^bb3:  // pred: ^bb2
    sil.unmodelled_terminator %arg0, ^bb4 {text = "leap %0, bb4"} : i1
  ^bb4:  // 2 preds: ^bb2, ^bb3
    %16 = sil.tuple -> !sil.tuple<>
    sil.return %16 : !sil.tuple<>
  }
  sil.func @memory : !sil.function<thin (inout !sil.named<Node>, index, !sil.builtin<RawPointer>, inout !sil.builtin<UnsafeValueBuffer>, guaranteed !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>) -> ()> {
  ^bb0(%arg0: !sil.address<!sil.named<Node>>, %arg1: index, %arg2: !sil.builtin<RawPointer>, %arg3: !sil.address<!sil.builtin<UnsafeValueBuffer>>, %arg4: !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>):
    sil.argument [none] %arg3 {sil.options = ["closureCapture"]} : !sil.address<!sil.builtin<UnsafeValueBuffer>>
    %0 = sil.alloc_stack [lexical] [var_decl] {variable = #sil.variable<name = "n", mutable = true>} -> !sil.address<!sil.named<Node>>
    %1 = sil.begin_access [read] [static] %arg0 : !sil.address<!sil.named<Node>> -> !sil.address<!sil.named<Node>>
    %2 = sil.load %1 : !sil.address<!sil.named<Node>> -> !sil.named<Node>
    sil.end_access %1 : !sil.address<!sil.named<Node>>
    sil.store %2, %0 : !sil.named<Node>, !sil.address<!sil.named<Node>>
    sil.copy_addr [init] [take] %0, %arg0 : !sil.address<!sil.named<Node>>, !sil.address<!sil.named<Node>>
    sil.mark_unresolved_move_addr %arg0, %0 : !sil.address<!sil.named<Node>>, !sil.address<!sil.named<Node>>
    sil.destroy_addr %0 : !sil.address<!sil.named<Node>>
    sil.dealloc_stack %0 : !sil.address<!sil.named<Node>>
    %3 = sil.alloc_box -> !sil.box<!sil.named<Node>>
    %4 = sil.project_box %3 : !sil.box<!sil.named<Node>> -> !sil.address<!sil.named<Node>>
    %5 = sil.mark_uninitialized [var] %4 : !sil.address<!sil.named<Node>> -> !sil.address<!sil.named<Node>>
    sil.mark_function_escape %5 : !sil.address<!sil.named<Node>>
    sil.assign %2, %5 : !sil.named<Node>, !sil.address<!sil.named<Node>>
    sil.assign_by_wrapper %2, %5, %arg4, %arg4 : !sil.named<Node>, !sil.address<!sil.named<Node>>, !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>, !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>
    %6 = sil.undef -> !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>
    sil.assign_or_init %2, %2, %arg4, %6 {field = "size"} : !sil.named<Node>, !sil.named<Node>, !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>, !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>
    sil.dealloc_box %3 : !sil.box<!sil.named<Node>>
    sil.begin_unpaired_access [modify] [dynamic] %arg0, %arg3 : !sil.address<!sil.named<Node>>, !sil.address<!sil.builtin<UnsafeValueBuffer>>
    sil.end_unpaired_access [dynamic] %arg3 : !sil.address<!sil.builtin<UnsafeValueBuffer>>
    %7 = sil.index_addr %arg0, %arg1 {sil.options = ["stack_protection"]} : !sil.address<!sil.named<Node>>, index -> !sil.address<!sil.named<Node>>
    %8 = sil.tail_addr %arg0, %arg1 : !sil.address<!sil.named<Node>>, index -> !sil.address<!sil.named<Int>>
    %9 = sil.index_raw_pointer %arg2, %arg1 : !sil.builtin<RawPointer>, index -> !sil.builtin<RawPointer>
    %10 = sil.bind_memory %arg2, %arg1 {bound_type = !sil.address<!sil.named<Int>>} : !sil.builtin<RawPointer>, index -> index
    %11 = sil.rebind_memory %arg2, %10 : !sil.builtin<RawPointer>, index -> index
    %12 = sil.is_unique %arg0 : !sil.address<!sil.named<Node>> -> i1
    sil.retain_value_addr %arg0 : !sil.address<!sil.named<Node>>
    sil.release_value_addr %arg0 : !sil.address<!sil.named<Node>>
    sil.unreachable
  }
  sil.func @objects : !sil.function<method (index, inout !sil.storage<unowned, !sil.named<Node>>, !sil.metatype<!sil.named<Node>, thick>) -> ()> {
  ^bb0(%arg0: index, %arg1: !sil.address<!sil.storage<unowned, !sil.named<Node>>>, %arg2: !sil.metatype<!sil.named<Node>, thick>):
    %0 = sil.alloc_ref [stack] %arg0 {tail_types = [!sil.named<Int>]} : index -> !sil.named<Leaf>
    %1 = sil.alloc_ref_dynamic %arg2 : !sil.metatype<!sil.named<Node>, thick> -> !sil.named<Node>
    %2 = sil.end_init_let_ref %1 : !sil.named<Node> -> !sil.named<Node>
    %3 = sil.ref_element_addr [immutable] %2 {field = "up"} : !sil.named<Node> -> !sil.address<!sil.storage<weak, !sil.optional<!sil.named<Node>>>>
    %4 = sil.ref_tail_addr %0 : !sil.named<Leaf> -> !sil.address<!sil.named<Int>>
    %5 = sil.class_method %arg2 {formal_type = "(Node.Type) -> () -> @dynamic_self Node", method = "Node.make"} : !sil.metatype<!sil.named<Node>, thick> -> !sil.function<method (!sil.metatype<!sil.named<Node>, thick>) -> (owned !sil.named<Node>)>
    %6 = sil.super_method %0 {formal_type = "(Node) -> () -> Builtin.Int64", method = "Node.size!getter"} : !sil.named<Leaf> -> !sil.function<method (guaranteed !sil.named<Node>) -> (i64)>
    %7 = sil.value_metatype %2 : !sil.named<Node> -> !sil.metatype<!sil.named<Node>, thick>
    %8 = sil.metatype -> !sil.metatype<!sil.dynamic_self<!sil.named<Node>>, thick>
    %9:2 = sil.begin_cow_mutation %2 : !sil.named<Node> -> i1, !sil.named<Node>
    %10 = sil.end_cow_mutation %9#1 {sil.options = ["keep_unique"]} : !sil.named<Node> -> !sil.named<Node>
    sil.strong_retain %10 : !sil.named<Node>
    sil.strong_release %10 : !sil.named<Node>
    sil.retain_value %10 : !sil.named<Node>
    sil.release_value %10 : !sil.named<Node>
    %11 = sil.ref_to_unowned %10 : !sil.named<Node> -> !sil.storage<unowned, !sil.named<Node>>
    %12 = sil.unowned_to_ref %11 : !sil.storage<unowned, !sil.named<Node>> -> !sil.named<Node>
    %13 = sil.strong_copy_unowned_value %11 : !sil.storage<unowned, !sil.named<Node>> -> !sil.named<Node>
    sil.strong_retain_unowned %11 : !sil.storage<unowned, !sil.named<Node>>
    sil.unowned_retain %11 : !sil.storage<unowned, !sil.named<Node>>
    sil.unowned_release %11 : !sil.storage<unowned, !sil.named<Node>>
    %14 = sil.ref_to_unmanaged %10 : !sil.named<Node> -> !sil.storage<unmanaged, !sil.named<Node>>
    %15 = sil.unmanaged_to_ref %14 : !sil.storage<unmanaged, !sil.named<Node>> -> !sil.named<Node>
    %16 = sil.strong_copy_unmanaged_value %14 : !sil.storage<unmanaged, !sil.named<Node>> -> !sil.named<Node>
    %17 = sil.load_weak [take] %3 : !sil.address<!sil.storage<weak, !sil.optional<!sil.named<Node>>>> -> !sil.optional<!sil.named<Node>>
    sil.store_weak [init] %17, %3 : !sil.optional<!sil.named<Node>>, !sil.address<!sil.storage<weak, !sil.optional<!sil.named<Node>>>>
    %18 = sil.load_unowned %arg1 : !sil.address<!sil.storage<unowned, !sil.named<Node>>> -> !sil.named<Node>
    sil.store_unowned %18, %arg1 : !sil.named<Node>, !sil.address<!sil.storage<unowned, !sil.named<Node>>>
    %19 = sil.begin_dealloc_ref %2, %1 : !sil.named<Node>, !sil.named<Node> -> !sil.named<Node>
    sil.dealloc_partial_ref %19, %arg2 : !sil.named<Node>, !sil.metatype<!sil.named<Node>, thick>
    sil.dealloc_ref %0 : !sil.named<Leaf>
    sil.dealloc_stack_ref %0 : !sil.named<Leaf>
    sil.unreachable
  }
  sil.func @aggregates : !sil.function<thin (i1, guaranteed !sil.named<Node>, inout !sil.named<Slot>, inout !sil.named<Pair, [!sil.named<Int>, !sil.tuple<!sil.named<Int>, !sil.named<Int>>]>) -> ()> {
  ^bb0(%arg0: i1, %arg1: !sil.named<Node>, %arg2: !sil.address<!sil.named<Slot>>, %arg3: !sil.address<!sil.named<Pair, [!sil.named<Int>, !sil.tuple<!sil.named<Int>, !sil.named<Int>>]>>):
    %0 = sil.struct %arg0, %arg1 : i1, !sil.named<Node> -> !sil.named<Pair, [i1, !sil.named<Node>]>
    %1 = sil.struct_extract %0 {field = "second"} : !sil.named<Pair, [i1, !sil.named<Node>]> -> !sil.named<Node>
    %2:2 = sil.destructure_struct %0 : !sil.named<Pair, [i1, !sil.named<Node>]> -> i1, !sil.named<Node>
    %3 = sil.struct_element_addr %arg3 {field = "second"} : !sil.address<!sil.named<Pair, [!sil.named<Int>, !sil.tuple<!sil.named<Int>, !sil.named<Int>>]>> -> !sil.address<!sil.tuple<!sil.named<Int>, !sil.named<Int>>>
    %4 = sil.tuple_element_addr %3 {index = 1 : i64} : !sil.address<!sil.tuple<!sil.named<Int>, !sil.named<Int>>> -> !sil.address<!sil.named<Int>>
    %5 = sil.undef -> !sil.named<Int>
    sil.tuple_addr_constructor [assign] %3, %4, %5 : !sil.address<!sil.tuple<!sil.named<Int>, !sil.named<Int>>>, !sil.address<!sil.named<Int>>, !sil.named<Int>
    %6 = sil.tuple %arg0, %arg1 : i1, !sil.named<Node> -> !sil.tuple<"flag": i1, !sil.named<Node>>
    %7 = sil.tuple_extract %6 {index = 0 : i64} : !sil.tuple<"flag": i1, !sil.named<Node>> -> i1
    %8:2 = sil.destructure_tuple %6 : !sil.tuple<"flag": i1, !sil.named<Node>> -> i1, !sil.named<Node>
    %9 = sil.enum %arg1 {case = "full"} : !sil.named<Node> -> !sil.named<Slot>
    %10 = sil.unchecked_enum_data %9 {case = "chain"} : !sil.named<Slot> -> !sil.box<!sil.tuple<"next": !sil.named<Slot>>>
    %11 = sil.init_enum_data_addr %arg2 {case = "full"} : !sil.address<!sil.named<Slot>> -> !sil.address<!sil.named<Node>>
    sil.inject_enum_addr %arg2 {case = "full"} : !sil.address<!sil.named<Slot>>
    %12 = sil.unchecked_take_enum_data_addr %arg2 {case = "full"} : !sil.address<!sil.named<Slot>> -> !sil.address<!sil.named<Node>>
    %13 = sil.select_enum %9, %arg0, %2#0 {cases = ["empty"]} : !sil.named<Slot>, i1, i1 -> i1
    %14 = sil.select_enum_addr %arg2, %arg0, %2#0 {cases = ["empty"]} : !sil.address<!sil.named<Slot>>, i1, i1 -> i1
    sil.switch_enum %9, ^bb1, ^bb2 {cases = ["full"]} : !sil.named<Slot>
  ^bb1(%15: !sil.named<Node>):  // pred: ^bb0
    sil.switch_enum_addr %arg2, ^bb2, ^bb3 {cases = ["full"]} : !sil.address<!sil.named<Slot>>
  ^bb2:  // 2 preds: ^bb0, ^bb1
    sil.unreachable
  ^bb3:  // pred: ^bb1
    sil.unreachable
  }
  sil.func @casts : !sil.function<thin (guaranteed !sil.named<Leaf>, inout !sil.existential<[]>, inout !sil.named<Node>) -> ()> {
  ^bb0(%arg0: !sil.named<Leaf>, %arg1: !sil.address<!sil.existential<[]>>, %arg2: !sil.address<!sil.named<Node>>):
    %0 = sil.upcast %arg0 : !sil.named<Leaf> -> !sil.named<Node>
    %1 = sil.unchecked_ref_cast %0 : !sil.named<Node> -> !sil.builtin<NativeObject>
    %2 = sil.unchecked_addr_cast %arg2 : !sil.address<!sil.named<Node>> -> !sil.address<!sil.named<Leaf>>
    sil.unchecked_ref_cast_addr %arg2, %2 {source_type = !sil.named<Node>, target_type = !sil.named<Leaf>} : !sil.address<!sil.named<Node>>, !sil.address<!sil.named<Leaf>>
    %3 = sil.unchecked_trivial_bit_cast %arg0 : !sil.named<Leaf> -> index
    %4 = sil.unchecked_bitwise_cast %3 : index -> !sil.named<Leaf>
    %5 = sil.unchecked_value_cast %arg0 : !sil.named<Leaf> -> !sil.named<Node>
    %6 = sil.address_to_pointer %arg2 : !sil.address<!sil.named<Node>> -> !sil.builtin<RawPointer>
    %7 = sil.pointer_to_address [strict] %6 {sil.options = ["align=8"]} : !sil.builtin<RawPointer> -> !sil.address<!sil.named<Int>>
    %8 = sil.ref_to_raw_pointer %arg0 : !sil.named<Leaf> -> !sil.builtin<RawPointer>
    %9 = sil.raw_pointer_to_ref %8 : !sil.builtin<RawPointer> -> !sil.named<Leaf>
    %10 = sil.ref_to_bridge_object %arg0, %3 : !sil.named<Leaf>, index -> !sil.builtin<BridgeObject>
    %11 = sil.bridge_object_to_ref %10 : !sil.builtin<BridgeObject> -> !sil.named<Leaf>
    %12 = sil.bridge_object_to_word %10 : !sil.builtin<BridgeObject> -> index
    %13 = sil.classify_bridge_object %10 : !sil.builtin<BridgeObject> -> !sil.tuple<i1, i1>
    %14 = sil.value_to_bridge_object %3 : index -> !sil.builtin<BridgeObject>
    %15 = sil.unconditional_checked_cast %0 {target_type = !sil.named<Leaf>} : !sil.named<Node> -> !sil.named<Leaf>
    sil.unconditional_checked_cast_addr %arg1, %arg2 {source_type = !sil.existential<[]>, target_type = !sil.named<Node>} : !sil.address<!sil.existential<[]>>, !sil.address<!sil.named<Node>>
    sil.checked_cast_br [exact] %0, ^bb1, ^bb2 {source_type = !sil.named<Node>, target_type = !sil.named<Leaf>} : !sil.named<Node>
  ^bb1(%16: !sil.named<Leaf>):  // pred: ^bb0
    sil.checked_cast_addr_br [copy_on_success] %arg1, %arg2, ^bb2, ^bb3 {source_type = !sil.existential<[]>, target_type = !sil.named<Node>} : !sil.address<!sil.existential<[]>>, !sil.address<!sil.named<Node>>
  ^bb2:  // 2 preds: ^bb0, ^bb1
    sil.unreachable
  ^bb3:  // pred: ^bb1
    sil.unreachable
  }
  sil.func @existentials : !sil.function<thin (inout !sil.existential<[!sil.named<Tool>]>, guaranteed !sil.named<Leaf>, !sil.metatype<!sil.named<Leaf>, thick>) -> () throws owned !sil.existential<[!sil.named<Error>]>> {
  ^bb0(%arg0: !sil.address<!sil.existential<[!sil.named<Tool>]>>, %arg1: !sil.named<Leaf>, %arg2: !sil.metatype<!sil.named<Leaf>, thick>):
    %0 = sil.init_existential_addr %arg0 {concrete_type = !sil.named<Pair, [!sil.named<Int>, !sil.named<Int>]>} : !sil.address<!sil.existential<[!sil.named<Tool>]>> -> !sil.address<!sil.named<Pair, [!sil.named<Int>, !sil.named<Int>]>>
    sil.deinit_existential_addr %arg0 : !sil.address<!sil.existential<[!sil.named<Tool>]>>
    %1 = sil.open_existential_addr [mutable_access] %arg0 : !sil.address<!sil.existential<[!sil.named<Tool>]>> -> !sil.address<!sil.opened<A, !sil.existential<[!sil.named<Tool>]>>>
    %2 = sil.witness_method %1 {formal_type = "<Self where Self : Tool> (Self) -> () -> ()", lookup_type = !sil.opened<A, !sil.existential<[!sil.named<Tool>]>>, method = "Tool.use"} : !sil.address<!sil.opened<A, !sil.existential<[!sil.named<Tool>]>>> -> !sil.function<witness_method ["convention(witness_method: Tool)"] <1 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>) -> ()>
    %3 = sil.apply %2, %1 {substitutions = [!sil.opened<A, !sil.existential<[!sil.named<Tool>]>>]} : !sil.function<witness_method ["convention(witness_method: Tool)"] <1 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>) -> ()>, !sil.address<!sil.opened<A, !sil.existential<[!sil.named<Tool>]>>> -> !sil.tuple<>
    %4 = sil.init_existential_ref %arg1 {concrete_type = !sil.named<Leaf>} : !sil.named<Leaf> -> !sil.existential<[!sil.named<Node>, !sil.named<Shared>]>
    %5 = sil.open_existential_ref %4 : !sil.existential<[!sil.named<Node>, !sil.named<Shared>]> -> !sil.opened<B, !sil.existential<[!sil.named<Node>, !sil.named<Shared>]>>
    %6 = sil.init_existential_metatype %arg2 : !sil.metatype<!sil.named<Leaf>, thick> -> !sil.metatype<!sil.existential<[!sil.named<Shared>]>, thick any = true>
    %7 = sil.open_existential_metatype %6 : !sil.metatype<!sil.existential<[!sil.named<Shared>]>, thick any = true> -> !sil.metatype<!sil.opened<C, !sil.existential<[!sil.named<Shared>]>>, thick>
    %8 = sil.existential_metatype %arg0 : !sil.address<!sil.existential<[!sil.named<Tool>]>> -> !sil.metatype<!sil.existential<[!sil.named<Tool>]>, thick any = true>
    %9 = sil.alloc_existential_box {concrete_type = !sil.named<Never>} -> !sil.existential<[!sil.named<Error>]>
    %10 = sil.project_existential_box %9 : !sil.existential<[!sil.named<Error>]> -> !sil.address<!sil.named<Never>>
    %11 = sil.open_existential_box %9 : !sil.existential<[!sil.named<Error>]> -> !sil.address<!sil.opened<D, !sil.existential<[!sil.named<Error>]>>>
    sil.dealloc_existential_box %9 {concrete_type = !sil.named<Never>} : !sil.existential<[!sil.named<Error>]>
    sil.throw %9 : !sil.existential<[!sil.named<Error>]>
  }
  sil.func @calls : !sil.function<thin yield_once <1 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>, i1, inout !sil.named<"@block_storage", [!sil.named<Int>]>) -> () yields (i1) throws out !sil.parameter<0>> {
  ^bb0(%arg0: !sil.address<!sil.parameter<0>>, %arg1: !sil.address<!sil.parameter<0>>, %arg2: i1, %arg3: !sil.address<!sil.named<"@block_storage", [!sil.named<Int>]>>):
    %0 = sil.function_ref {function = @generic} -> !sil.function<thin <2 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>, i1) -> (out !sil.parameter<1>) throws owned !sil.existential<[!sil.named<Error>]>>
    %1 = sil.partial_apply [callee_guaranteed] %0, %arg2 {substitutions = [!sil.parameter<0>, !sil.named<Array, [!sil.named<Int>]>]} : !sil.function<thin <2 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>, i1) -> (out !sil.parameter<1>) throws owned !sil.existential<[!sil.named<Error>]>>, i1 -> !sil.function<callee_guaranteed (in_guaranteed !sil.parameter<0>) -> (out !sil.named<Array, [!sil.named<Int>]>) throws owned !sil.existential<[!sil.named<Error>]>>
    %2 = sil.function_ref {function = @plain} -> !sil.function<thin () -> ()>
    %3 = sil.thin_to_thick_function %2 : !sil.function<thin () -> ()> -> !sil.function<callee_guaranteed () -> ()>
    %4 = sil.convert_function %3 : !sil.function<callee_guaranteed () -> ()> -> !sil.function<callee_guaranteed [Sendable] pattern <1> for [!sil.named<Never>] () -> () throws owned !sil.parameter<0>>
    %5 = sil.convert_escape_to_noescape %3 : !sil.function<callee_guaranteed () -> ()> -> !sil.function<callee_guaranteed noescape () -> ()>
    %6 = sil.is_escaping_closure %3 : !sil.function<callee_guaranteed () -> ()> -> i1
    %7 = sil.project_block_storage %arg3 : !sil.address<!sil.named<"@block_storage", [!sil.named<Int>]>> -> !sil.address<!sil.named<Int>>
    %8 = sil.undef -> !sil.function<c (inout_aliasable !sil.named<"@block_storage", [!sil.named<Int>]>) -> ()>
    %9 = sil.init_block_storage_header %arg3, %8 : !sil.address<!sil.named<"@block_storage", [!sil.named<Int>]>>, !sil.function<c (inout_aliasable !sil.named<"@block_storage", [!sil.named<Int>]>) -> ()> -> !sil.function<block () -> ()>
    %10 = sil.copy_block %9 : !sil.function<block () -> ()> -> !sil.function<block () -> ()>
    %11 = sil.undef -> !sil.function<thin yield_once () -> () yields (i1)>
    %12:2 = sil.begin_apply %11 : !sil.function<thin yield_once () -> () yields (i1)> -> i1, !sil.builtin<SILToken>
    sil.yield %12#0, ^bb1, ^bb2 : i1
  ^bb1:  // pred: ^bb0
    sil.end_apply %12#1 : !sil.builtin<SILToken>
    sil.try_apply %0, %7, %arg1, %arg2, ^bb3, ^bb4 {substitutions = [!sil.parameter<0>, !sil.named<Int>]} : !sil.function<thin <2 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>, i1) -> (out !sil.parameter<1>) throws owned !sil.existential<[!sil.named<Error>]>>, !sil.address<!sil.named<Int>>, !sil.address<!sil.parameter<0>>, i1
  ^bb2:  // pred: ^bb0
    sil.abort_apply %12#1 : !sil.builtin<SILToken>
    sil.unwind
  ^bb3(%13: !sil.tuple<>):  // pred: ^bb1
    sil.unreachable
  ^bb4(%14: !sil.existential<[!sil.named<Error>]>):  // pred: ^bb1
    sil.throw_addr
  }
  sil.func @concurrency : !sil.function<thin async ([sil_isolated] guaranteed !sil.named<Node>, inout !sil.named<Int>, guaranteed !sil.function<callee_guaranteed ["isolated(any)"] () -> ()>) -> ()> {
  ^bb0(%arg0: !sil.named<Node>, %arg1: !sil.address<!sil.named<Int>>, %arg2: !sil.function<callee_guaranteed ["isolated(any)"] () -> ()>):
    sil.hop_to_executor %arg0 : !sil.named<Node>
    %0 = sil.extract_executor %arg0 : !sil.named<Node> -> !sil.builtin<Executor>
    %1 = sil.function_extract_isolation %arg2 : !sil.function<callee_guaranteed ["isolated(any)"] () -> ()> -> !sil.optional<!sil.existential<[!sil.named<Actor>]>>
    %2 = sil.get_async_continuation {resume_type = !sil.named<Int>} -> !sil.builtin<RawUnsafeContinuation>
    sil.await_async_continuation %2, ^bb1 : !sil.builtin<RawUnsafeContinuation>
  ^bb1(%3: !sil.named<Int>):  // pred: ^bb0
    %4 = sil.get_async_continuation_addr [throws] %arg1 {resume_type = !sil.named<Int>} : !sil.address<!sil.named<Int>> -> !sil.builtin<RawUnsafeContinuation>
    sil.await_async_continuation %4, ^bb2, ^bb3 : !sil.builtin<RawUnsafeContinuation>
  ^bb2:  // pred: ^bb1
    sil.unreachable
  ^bb3(%5: !sil.existential<[!sil.named<Error>]>):  // pred: ^bb1
    sil.unreachable
  }
  sil.func @packs : !sil.function<thin <1> (inout !sil.tuple<!sil.expansion<!sil.parameter<0>>>, inout !sil.member<!sil.opaque_result<f, 0, [!sil.named<Int>]>, Element>) -> ()> {
  ^bb0(%arg0: !sil.address<!sil.tuple<!sil.expansion<!sil.parameter<0>>>>, %arg1: !sil.address<!sil.member<!sil.opaque_result<f, 0, [!sil.named<Int>]>, Element>>):
    %0 = sil.alloc_pack -> !sil.address<!sil.pack<[!sil.expansion<!sil.parameter<0>>]>>
    %1 = sil.pack_length {pack_type = !sil.pack<[!sil.expansion<!sil.parameter<0>>]>} -> index
    %2 = sil.dynamic_pack_index %1 {pack_type = !sil.pack<[!sil.expansion<!sil.parameter<0>>]>} : index -> !sil.builtin<PackIndex>
    %3 = sil.scalar_pack_index {component = 0 : i64, pack_type = !sil.pack<[!sil.named<Int>, !sil.expansion<!sil.parameter<0>>]>} -> !sil.builtin<PackIndex>
    %4 = sil.pack_pack_index %2 {component = 1 : i64, pack_type = !sil.pack<[!sil.named<Int>, !sil.expansion<!sil.parameter<0>>]>} : !sil.builtin<PackIndex> -> !sil.builtin<PackIndex>
    %5 = sil.open_pack_element %2 {archetype = "E", signature = "<each U>, shape $each U", substitutions = [!sil.pack<[!sil.expansion<!sil.parameter<0>>]>]} : !sil.builtin<PackIndex> -> !sil.builtin<SILToken>
    %6 = sil.tuple_pack_element_addr %2, %arg0 : !sil.builtin<PackIndex>, !sil.address<!sil.tuple<!sil.expansion<!sil.parameter<0>>>> -> !sil.address<!sil.opened<E, !sil.unknown<U>>>
    sil.pack_element_set %6, %2, %0 : !sil.address<!sil.opened<E, !sil.unknown<U>>>, !sil.builtin<PackIndex>, !sil.address<!sil.pack<[!sil.expansion<!sil.parameter<0>>]>>
    %7 = sil.pack_element_get %2, %0 : !sil.builtin<PackIndex>, !sil.address<!sil.pack<[!sil.expansion<!sil.parameter<0>>]>> -> !sil.address<!sil.opened<E, !sil.unknown<U>>>
    %8 = sil.unchecked_addr_cast %7 : !sil.address<!sil.opened<E, !sil.unknown<U>>> -> !sil.address<!sil.member<!sil.opened<E, !sil.unknown<U>>, Element>>
    sil.dealloc_pack %0 : !sil.address<!sil.pack<[!sil.expansion<!sil.parameter<0>>]>>
    sil.unreachable
  }
  sil.func ossa @ownership : !sil.function<thin (owned !sil.named<Node>, owned !sil.named<Token>, inout !sil.named<Node>, guaranteed !sil.box<!sil.move_only<!sil.named<Node>>>) -> ()> {
  ^bb0(%arg0: !sil.named<Node>, %arg1: !sil.named<Token>, %arg2: !sil.address<!sil.named<Node>>, %arg3: !sil.box<!sil.move_only<!sil.named<Node>>>):
    sil.argument [owned] %arg0 {sil.options = ["noImplicitCopy"]} : !sil.named<Node>
    sil.argument [owned] %arg1 : !sil.named<Token>
    sil.argument [guaranteed] %arg3 : !sil.box<!sil.move_only<!sil.named<Node>>>
    %0 = sil.move_value [lexical] %arg0 : !sil.named<Node> -> !sil.named<Node>
    %1 = sil.begin_borrow %0 : !sil.named<Node> -> !sil.named<Node>
    %2 = sil.copy_value %1 : !sil.named<Node> -> !sil.named<Node>
    %3 = sil.explicit_copy_value %1 : !sil.named<Node> -> !sil.named<Node>
    %4 = sil.unchecked_ownership_conversion [guaranteed] [owned] %1 : !sil.named<Node> -> !sil.named<Node>
    %5 = sil.alloc_stack -> !sil.address<!sil.named<Node>>
    %6 = sil.store_borrow %1, %5 : !sil.named<Node>, !sil.address<!sil.named<Node>> -> !sil.address<!sil.named<Node>>
    sil.end_borrow %6 : !sil.address<!sil.named<Node>>
    sil.end_borrow %1 : !sil.named<Node>
    sil.explicit_copy_addr [init] %arg2, %5 : !sil.address<!sil.named<Node>>, !sil.address<!sil.named<Node>>
    %7 = sil.load [take] %5 : !sil.address<!sil.named<Node>> -> !sil.named<Node>
    sil.store [assign] %7, %arg2 : !sil.named<Node>, !sil.address<!sil.named<Node>>
    %8 = sil.load_borrow %arg2 : !sil.address<!sil.named<Node>> -> !sil.named<Node>
    sil.unmanaged_retain_value %8 : !sil.named<Node>
    sil.unmanaged_release_value %8 : !sil.named<Node>
    sil.fix_lifetime %8 : !sil.named<Node>
    sil.end_borrow %8 : !sil.named<Node>
    %9 = sil.mark_dependence %2, %0 {sil.forwarding = #sil.ownership<owned>} : !sil.named<Node>, !sil.named<Node> -> !sil.named<Node>
    %10 = sil.copyable_to_moveonlywrapper [owned] %3 : !sil.named<Node> -> !sil.move_only<!sil.named<Node>>
    %11 = sil.moveonlywrapper_to_copyable [owned] %10 : !sil.move_only<!sil.named<Node>> -> !sil.named<Node>
    %12 = sil.copyable_to_moveonlywrapper_addr %arg2 : !sil.address<!sil.named<Node>> -> !sil.address<!sil.move_only<!sil.named<Node>>>
    %13 = sil.moveonlywrapper_to_copyable_addr %12 : !sil.address<!sil.move_only<!sil.named<Node>>> -> !sil.address<!sil.named<Node>>
    %14 = sil.moveonlywrapper_to_copyable_box %arg3 : !sil.box<!sil.move_only<!sil.named<Node>>> -> !sil.box<!sil.named<Node>>
    %15 = sil.mark_unresolved_non_copyable_value [consumable_and_assignable] %arg1 : !sil.named<Token> -> !sil.named<Token>
    %16 = sil.drop_deinit %15 : !sil.named<Token> -> !sil.named<Token>
    sil.destroy_value %16 : !sil.named<Token>
    sil.end_lifetime %4 : !sil.named<Node>
    sil.unreachable
  }
  sil.table <vtable> "Leaf" attributes {sil.options = ["serialized"]} {
    sil.entry "Node.make" @plain {detail = "(Node.Type) -> () -> @dynamic_self Node [inherited]"}
    sil.entry "Leaf.deinit!deallocator" @plain
  }
  sil.table <witness_table> "<A, B> Pair<A, B>: Tool module main" attributes {sil.options = ["hidden"]} {
    sil.entry "associated_type" {detail = "Item: @convention(c) () -> ()"}
    sil.entry "Tool.use" @plain {detail = "<Self where Self : Tool> (Self) -> () -> ()"}
  }
  sil.table <default_witness_table> "Tool" {
    sil.entry "no_default"
  }
  sil.table <moveonlydeinit> "Token" {
    sil.entry "deinit" @plain
  }
  sil.source "sil_property #Node.size ()"
}

// -----
#loc = loc("a.swift":1:1)
#loc1 = loc("a.swift":2:1)
#loc2 = loc("a.swift":2:3)
#loc3 = loc("a.swift":1:8)
#loc4 = loc("a.swift":3:1)
"builtin.module"() ({
  "sil.declare"() <{declaration = #sil.declaration<struct Int opaque trivial>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<struct Array<1> opaque nontrivial>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<struct Dictionary<2> opaque nontrivial>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<enum Never>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<class KeyPath<2> opaque nontrivial>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<protocol Error>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<protocol Tool>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<protocol Shared : [!sil.named<AnyObject>]>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<class Node members [size: i64, up: !sil.storage<weak, !sil.optional<!sil.named<Node>>>]>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<class Leaf : [!sil.named<Node>, !sil.named<Shared>]>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<struct Pair<2> : [!sil.named<Tool>] members [first: !sil.parameter<0>, second: !sil.parameter<1>]>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<struct Pair.Inner<2> members [all: !sil.named<Dictionary, [!sil.parameter<0>, !sil.parameter<1>]>]>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<enum Slot members [empty, full: !sil.named<Node>, chain: indirect !sil.tuple<"next": !sil.named<Slot>>]>}> : () -> ()
  "sil.declare"() <{declaration = #sil.declaration<struct Token : [!sil.named<"~Copyable">] noncopyable>}> : () -> ()
  "sil.source"() <{text = "import Builtin"}> : () -> ()
  "sil.source"() <{text = "import Swift"}> : () -> ()
  "sil.source"() <{text = "protocol Tool {\0A  func use()\0A}"}> : () -> ()
  "sil.source"() <{text = "protocol Shared : AnyObject {\0A}"}> : () -> ()
  "sil.source"() <{text = "class Node {\0A  @_hasStorage var size: Builtin.Int64 { get set }\0A  @_hasStorage weak var up: @sil_weak Node? { get set }\0A  class func make() -> Self\0A}"}> : () -> ()
  "sil.source"() <{text = "final class Leaf : Node, Shared {\0A}"}> : () -> ()
  "sil.source"() <{text = "struct Pair<A, B> : Tool {\0A  @_hasStorage var first: A { get set }\0A  @_hasStorage let second: B { get }\0A  var computed: Int { get }\0A  struct Inner {\0A    @_hasStorage var all: [A : B] { get set }\0A  }\0A}"}> : () -> ()
  "sil.source"() <{text = "enum Slot {\0A  case empty, full(Node)\0A  indirect case chain(next: Slot)\0A}"}> : () -> ()
  "sil.source"() <{text = "struct Token : ~Copyable {\0A}"}> : () -> ()
  "sil.source"() <{text = "typealias Twice<T> = Pair<T, T>"}> : () -> ()
  "sil.global"() <{linkage = #sil.linkage<private>, sym_name = "count", value_type = i64}> ({
  }) : () -> ()
  "sil.global"() <{is_constant, linkage = #sil.linkage<hidden>, sym_name = "origin", value_type = !sil.named<Node>}> ({
    %142 = "sil.integer_literal"() <{value = 1 : i64}> : () -> i64
    %143 = "sil.object"(%142, %142) <{field_count = 1 : i64}> : (i64, i64) -> !sil.named<Node>
    "sil.initial_value"(%143) : (!sil.named<Node>) -> ()
  }) : () -> ()
  "sil.func"() <{function_type = !sil.function<thin () -> ()>, sym_name = "plain"}> ({
  }) {sil.options = ["readnone", "global:"]} : () -> ()
  "sil.func"() <{function_type = !sil.function<thin <2 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>, i1) -> (out !sil.parameter<1>) throws owned !sil.existential<[!sil.named<Error>]>>, sym_name = "generic"}> ({
  }) : () -> ()
  "sil.scope"() <{function = @literals, number = 1 : i64}> {sil.loc = #loc} : () -> ()
  "sil.scope"() <{function = @gone, inlined_at = 1 : i64, number = 2 : i64}> {sil.generated, sil.loc = #loc1, sil.options = ["$@convention(thin) () -> ()"]} : () -> ()
  "sil.scope"() <{number = 3 : i64, parent_scope = 1 : i64}> : () -> ()
  "sil.func"() <{function_type = !sil.function<thin (i1) -> ()>, linkage = #sil.linkage<hidden>, sym_name = "literals"}> ({
  ^bb0(%arg31: i1):
    %125 = "sil.integer_literal"() <{value = -100000000000000000000 : i85}> {sil.generated, sil.loc = #loc2, sil.scope = 2 : i64} : () -> !sil.builtin<IntLiteral>
    %126 = "sil.float_literal"() <{value = 2.500000e+00 : f64}> : () -> f64
    %127 = "sil.string_literal"() <{value = "\C3\A9 // \22\01\0A"}> : () -> !sil.builtin<RawPointer>
    %128 = "sil.string_literal"() <{encoding = "bytes", value = "00FF"}> : () -> !sil.builtin<RawPointer>
    %129 = "sil.function_ref"() <{function = @plain}> : () -> !sil.function<thin () -> ()>
    %130 = "sil.dynamic_function_ref"() <{function = @plain}> : () -> !sil.function<thin () -> ()>
    %131 = "sil.prev_dynamic_function_ref"() <{function = @plain}> : () -> !sil.function<thin () -> ()>
    "sil.alloc_global"() <{global = @count}> : () -> ()
    %132 = "sil.builtin"(%127) <{operation = "once", substitutions = [!sil.named<Pair, [!sil.named<Int>, !sil.named<Int>]>]}> : (!sil.builtin<RawPointer>) -> !sil.builtin<SILToken>
    %133 = "sil.global_addr"(%132) <{global = @count}> : (!sil.builtin<SILToken>) -> !sil.address<i64>
    %134 = "sil.global_value"() <{global = @origin}> : () -> !sil.named<Node>
    %135 = "sil.metatype"() : () -> !sil.metatype<!sil.named<Pair.Inner, [!sil.named<Int>, !sil.function<formal async (inout !sil.named<Int>) -> (!sil.optional<!sil.named<Int>>) throws owned !sil.existential<[!sil.named<Error>]>>]>, thin>
    %136 = "sil.keypath"(%126) <{functions = [@plain], pattern = "(root $Node; gettable_property $Int, id @plain : $@convention(thin) () -> ())"}> : (f64) -> !sil.named<KeyPath, [!sil.named<Node>, !sil.named<Int>]>
    "sil.debug_value"(%arg31) <{variable = #sil.variable<name = "flag", argument = 1>}> {sil.loc = #loc3, sil.scope = 1 : i64} : (i1) -> ()
    %137 = "sil.undef"() : () -> !sil.address<!sil.named<Int>>
    "sil.debug_value"(%137) <{variable = #sil.variable<name = "x", mutable = true, type = !sil.named<Int>, scope = 3, location = #loc4, expression = "op_deref">}> {sil.scope = 3 : i64} : (!sil.address<!sil.named<Int>>) -> ()
    "sil.debug_step"() : () -> ()
    "sil.increment_profiler_counter"() <{checksum = 0 : i64, count = 1 : i64, function = "a.swift:literals", index = 0 : i64}> : () -> ()
    "sil.cond_fail"(%arg31) <{message = "no"}> : (i1) -> ()
    %138 = "sil.unmodelled"(%arg31, %126) <{text = "mystery [odd] %0 : $Builtin.Int1, %2"}> : (i1, f64) -> !sil.named<Int>
    "sil.cond_br"(%arg31, %138)[^bb1, ^bb2] <{operandSegmentSizes = array<i32: 1, 1, 0>}> {sil.options = ["!true_count(3)"]} : (i1, !sil.named<Int>) -> ()
  ^bb1(%139: !sil.named<Int>):  // pred: ^bb0
    "sil.br"()[^bb2] : () -> ()
  ^bb2:  // 2 preds: ^bb0, ^bb1
    %140 = "sil.integer_literal"() <{value = true}> : () -> i1
    "sil.switch_value"(%arg31, %140)[^bb3, ^bb4] : (i1, i1) -> ()
  ^bb3:  // pred: ^bb2
    "sil.unmodelled_terminator"(%arg31)[^bb4] <{text = "leap %0, bb4"}> : (i1) -> ()
  ^bb4:  // 2 preds: ^bb2, ^bb3
    %141 = "sil.tuple"() : () -> !sil.tuple<>
    "sil.return"(%141) : (!sil.tuple<>) -> ()
  }) {sil.options = ["_semantics \22a]b\22"]} : () -> ()
  "sil.func"() <{function_type = !sil.function<thin (inout !sil.named<Node>, index, !sil.builtin<RawPointer>, inout !sil.builtin<UnsafeValueBuffer>, guaranteed !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>) -> ()>, sym_name = "memory"}> ({
  ^bb0(%arg26: !sil.address<!sil.named<Node>>, %arg27: index, %arg28: !sil.builtin<RawPointer>, %arg29: !sil.address<!sil.builtin<UnsafeValueBuffer>>, %arg30: !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>):
    "sil.argument"(%arg29) <{ownership = #sil.ownership<none>}> {sil.options = ["closureCapture"]} : (!sil.address<!sil.builtin<UnsafeValueBuffer>>) -> ()
    %112 = "sil.alloc_stack"() <{lexical, var_decl, variable = #sil.variable<name = "n", mutable = true>}> : () -> !sil.address<!sil.named<Node>>
    %113 = "sil.begin_access"(%arg26) <{access_kind = #sil.access_kind<read>, enforcement = #sil.enforcement<static>}> : (!sil.address<!sil.named<Node>>) -> !sil.address<!sil.named<Node>>
    %114 = "sil.load"(%113) : (!sil.address<!sil.named<Node>>) -> !sil.named<Node>
    "sil.end_access"(%113) : (!sil.address<!sil.named<Node>>) -> ()
    "sil.store"(%114, %112) : (!sil.named<Node>, !sil.address<!sil.named<Node>>) -> ()
    "sil.copy_addr"(%112, %arg26) <{init, take}> : (!sil.address<!sil.named<Node>>, !sil.address<!sil.named<Node>>) -> ()
    "sil.mark_unresolved_move_addr"(%arg26, %112) : (!sil.address<!sil.named<Node>>, !sil.address<!sil.named<Node>>) -> ()
    "sil.destroy_addr"(%112) : (!sil.address<!sil.named<Node>>) -> ()
    "sil.dealloc_stack"(%112) : (!sil.address<!sil.named<Node>>) -> ()
    %115 = "sil.alloc_box"() : () -> !sil.box<!sil.named<Node>>
    %116 = "sil.project_box"(%115) : (!sil.box<!sil.named<Node>>) -> !sil.address<!sil.named<Node>>
    %117 = "sil.mark_uninitialized"(%116) <{role = #sil.uninitialized<var>}> : (!sil.address<!sil.named<Node>>) -> !sil.address<!sil.named<Node>>
    "sil.mark_function_escape"(%117) : (!sil.address<!sil.named<Node>>) -> ()
    "sil.assign"(%114, %117) : (!sil.named<Node>, !sil.address<!sil.named<Node>>) -> ()
    "sil.assign_by_wrapper"(%114, %117, %arg30, %arg30) : (!sil.named<Node>, !sil.address<!sil.named<Node>>, !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>, !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>) -> ()
    %118 = "sil.undef"() : () -> !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>
    "sil.assign_or_init"(%114, %114, %arg30, %118) <{field = "size"}> : (!sil.named<Node>, !sil.named<Node>, !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>, !sil.function<callee_guaranteed (!sil.named<Node>) -> ()>) -> ()
    "sil.dealloc_box"(%115) : (!sil.box<!sil.named<Node>>) -> ()
    "sil.begin_unpaired_access"(%arg26, %arg29) <{access_kind = #sil.access_kind<modify>, enforcement = #sil.enforcement<dynamic>}> : (!sil.address<!sil.named<Node>>, !sil.address<!sil.builtin<UnsafeValueBuffer>>) -> ()
    "sil.end_unpaired_access"(%arg29) <{enforcement = #sil.enforcement<dynamic>}> : (!sil.address<!sil.builtin<UnsafeValueBuffer>>) -> ()
    %119 = "sil.index_addr"(%arg26, %arg27) {sil.options = ["stack_protection"]} : (!sil.address<!sil.named<Node>>, index) -> !sil.address<!sil.named<Node>>
    %120 = "sil.tail_addr"(%arg26, %arg27) : (!sil.address<!sil.named<Node>>, index) -> !sil.address<!sil.named<Int>>
    %121 = "sil.index_raw_pointer"(%arg28, %arg27) : (!sil.builtin<RawPointer>, index) -> !sil.builtin<RawPointer>
    %122 = "sil.bind_memory"(%arg28, %arg27) <{bound_type = !sil.address<!sil.named<Int>>}> : (!sil.builtin<RawPointer>, index) -> index
    %123 = "sil.rebind_memory"(%arg28, %122) : (!sil.builtin<RawPointer>, index) -> index
    %124 = "sil.is_unique"(%arg26) : (!sil.address<!sil.named<Node>>) -> i1
    "sil.retain_value_addr"(%arg26) : (!sil.address<!sil.named<Node>>) -> ()
    "sil.release_value_addr"(%arg26) : (!sil.address<!sil.named<Node>>) -> ()
    "sil.unreachable"() : () -> ()
  }) : () -> ()
  "sil.func"() <{function_type = !sil.function<method (index, inout !sil.storage<unowned, !sil.named<Node>>, !sil.metatype<!sil.named<Node>, thick>) -> ()>, sym_name = "objects"}> ({
  ^bb0(%arg23: index, %arg24: !sil.address<!sil.storage<unowned, !sil.named<Node>>>, %arg25: !sil.metatype<!sil.named<Node>, thick>):
    %92 = "sil.alloc_ref"(%arg23) <{stack, tail_types = [!sil.named<Int>]}> : (index) -> !sil.named<Leaf>
    %93 = "sil.alloc_ref_dynamic"(%arg25) : (!sil.metatype<!sil.named<Node>, thick>) -> !sil.named<Node>
    %94 = "sil.end_init_let_ref"(%93) : (!sil.named<Node>) -> !sil.named<Node>
    %95 = "sil.ref_element_addr"(%94) <{field = "up", immutable}> : (!sil.named<Node>) -> !sil.address<!sil.storage<weak, !sil.optional<!sil.named<Node>>>>
    %96 = "sil.ref_tail_addr"(%92) : (!sil.named<Leaf>) -> !sil.address<!sil.named<Int>>
    %97 = "sil.class_method"(%arg25) <{formal_type = "(Node.Type) -> () -> @dynamic_self Node", method = "Node.make"}> : (!sil.metatype<!sil.named<Node>, thick>) -> !sil.function<method (!sil.metatype<!sil.named<Node>, thick>) -> (owned !sil.named<Node>)>
    %98 = "sil.super_method"(%92) <{formal_type = "(Node) -> () -> Builtin.Int64", method = "Node.size!getter"}> : (!sil.named<Leaf>) -> !sil.function<method (guaranteed !sil.named<Node>) -> (i64)>
    %99 = "sil.value_metatype"(%94) : (!sil.named<Node>) -> !sil.metatype<!sil.named<Node>, thick>
    %100 = "sil.metatype"() : () -> !sil.metatype<!sil.dynamic_self<!sil.named<Node>>, thick>
    %101:2 = "sil.begin_cow_mutation"(%94) : (!sil.named<Node>) -> (i1, !sil.named<Node>)
    %102 = "sil.end_cow_mutation"(%101#1) {sil.options = ["keep_unique"]} : (!sil.named<Node>) -> !sil.named<Node>
    "sil.strong_retain"(%102) : (!sil.named<Node>) -> ()
    "sil.strong_release"(%102) : (!sil.named<Node>) -> ()
    "sil.retain_value"(%102) : (!sil.named<Node>) -> ()
    "sil.release_value"(%102) : (!sil.named<Node>) -> ()
    %103 = "sil.ref_to_unowned"(%102) : (!sil.named<Node>) -> !sil.storage<unowned, !sil.named<Node>>
    %104 = "sil.unowned_to_ref"(%103) : (!sil.storage<unowned, !sil.named<Node>>) -> !sil.named<Node>
    %105 = "sil.strong_copy_unowned_value"(%103) : (!sil.storage<unowned, !sil.named<Node>>) -> !sil.named<Node>
    "sil.strong_retain_unowned"(%103) : (!sil.storage<unowned, !sil.named<Node>>) -> ()
    "sil.unowned_retain"(%103) : (!sil.storage<unowned, !sil.named<Node>>) -> ()
    "sil.unowned_release"(%103) : (!sil.storage<unowned, !sil.named<Node>>) -> ()
    %106 = "sil.ref_to_unmanaged"(%102) : (!sil.named<Node>) -> !sil.storage<unmanaged, !sil.named<Node>>
    %107 = "sil.unmanaged_to_ref"(%106) : (!sil.storage<unmanaged, !sil.named<Node>>) -> !sil.named<Node>
    %108 = "sil.strong_copy_unmanaged_value"(%106) : (!sil.storage<unmanaged, !sil.named<Node>>) -> !sil.named<Node>
    %109 = "sil.load_weak"(%95) <{take}> : (!sil.address<!sil.storage<weak, !sil.optional<!sil.named<Node>>>>) -> !sil.optional<!sil.named<Node>>
    "sil.store_weak"(%109, %95) <{init}> : (!sil.optional<!sil.named<Node>>, !sil.address<!sil.storage<weak, !sil.optional<!sil.named<Node>>>>) -> ()
    %110 = "sil.load_unowned"(%arg24) : (!sil.address<!sil.storage<unowned, !sil.named<Node>>>) -> !sil.named<Node>
    "sil.store_unowned"(%110, %arg24) : (!sil.named<Node>, !sil.address<!sil.storage<unowned, !sil.named<Node>>>) -> ()
    %111 = "sil.begin_dealloc_ref"(%94, %93) : (!sil.named<Node>, !sil.named<Node>) -> !sil.named<Node>
    "sil.dealloc_partial_ref"(%111, %arg25) : (!sil.named<Node>, !sil.metatype<!sil.named<Node>, thick>) -> ()
    "sil.dealloc_ref"(%92) : (!sil.named<Leaf>) -> ()
    "sil.dealloc_stack_ref"(%92) : (!sil.named<Leaf>) -> ()
    "sil.unreachable"() : () -> ()
  }) : () -> ()
  "sil.func"() <{function_type = !sil.function<thin (i1, guaranteed !sil.named<Node>, inout !sil.named<Slot>, inout !sil.named<Pair, [!sil.named<Int>, !sil.tuple<!sil.named<Int>, !sil.named<Int>>]>) -> ()>, sym_name = "aggregates"}> ({
  ^bb0(%arg19: i1, %arg20: !sil.named<Node>, %arg21: !sil.address<!sil.named<Slot>>, %arg22: !sil.address<!sil.named<Pair, [!sil.named<Int>, !sil.tuple<!sil.named<Int>, !sil.named<Int>>]>>):
    %76 = "sil.struct"(%arg19, %arg20) : (i1, !sil.named<Node>) -> !sil.named<Pair, [i1, !sil.named<Node>]>
    %77 = "sil.struct_extract"(%76) <{field = "second"}> : (!sil.named<Pair, [i1, !sil.named<Node>]>) -> !sil.named<Node>
    %78:2 = "sil.destructure_struct"(%76) : (!sil.named<Pair, [i1, !sil.named<Node>]>) -> (i1, !sil.named<Node>)
    %79 = "sil.struct_element_addr"(%arg22) <{field = "second"}> : (!sil.address<!sil.named<Pair, [!sil.named<Int>, !sil.tuple<!sil.named<Int>, !sil.named<Int>>]>>) -> !sil.address<!sil.tuple<!sil.named<Int>, !sil.named<Int>>>
    %80 = "sil.tuple_element_addr"(%79) <{index = 1 : i64}> : (!sil.address<!sil.tuple<!sil.named<Int>, !sil.named<Int>>>) -> !sil.address<!sil.named<Int>>
    %81 = "sil.undef"() : () -> !sil.named<Int>
    "sil.tuple_addr_constructor"(%79, %80, %81) <{store_kind = #sil.store_kind<assign>}> : (!sil.address<!sil.tuple<!sil.named<Int>, !sil.named<Int>>>, !sil.address<!sil.named<Int>>, !sil.named<Int>) -> ()
    %82 = "sil.tuple"(%arg19, %arg20) : (i1, !sil.named<Node>) -> !sil.tuple<"flag": i1, !sil.named<Node>>
    %83 = "sil.tuple_extract"(%82) <{index = 0 : i64}> : (!sil.tuple<"flag": i1, !sil.named<Node>>) -> i1
    %84:2 = "sil.destructure_tuple"(%82) : (!sil.tuple<"flag": i1, !sil.named<Node>>) -> (i1, !sil.named<Node>)
    %85 = "sil.enum"(%arg20) <{case = "full"}> : (!sil.named<Node>) -> !sil.named<Slot>
    %86 = "sil.unchecked_enum_data"(%85) <{case = "chain"}> : (!sil.named<Slot>) -> !sil.box<!sil.tuple<"next": !sil.named<Slot>>>
    %87 = "sil.init_enum_data_addr"(%arg21) <{case = "full"}> : (!sil.address<!sil.named<Slot>>) -> !sil.address<!sil.named<Node>>
    "sil.inject_enum_addr"(%arg21) <{case = "full"}> : (!sil.address<!sil.named<Slot>>) -> ()
    %88 = "sil.unchecked_take_enum_data_addr"(%arg21) <{case = "full"}> : (!sil.address<!sil.named<Slot>>) -> !sil.address<!sil.named<Node>>
    %89 = "sil.select_enum"(%85, %arg19, %78#0) <{cases = ["empty"]}> : (!sil.named<Slot>, i1, i1) -> i1
    %90 = "sil.select_enum_addr"(%arg21, %arg19, %78#0) <{cases = ["empty"]}> : (!sil.address<!sil.named<Slot>>, i1, i1) -> i1
    "sil.switch_enum"(%85)[^bb1, ^bb2] <{cases = ["full"]}> : (!sil.named<Slot>) -> ()
  ^bb1(%91: !sil.named<Node>):  // pred: ^bb0
    "sil.switch_enum_addr"(%arg21)[^bb2, ^bb3] <{cases = ["full"]}> : (!sil.address<!sil.named<Slot>>) -> ()
  ^bb2:  // 2 preds: ^bb0, ^bb1
    "sil.unreachable"() : () -> ()
  ^bb3:  // pred: ^bb1
    "sil.unreachable"() : () -> ()
  }) : () -> ()
  "sil.func"() <{function_type = !sil.function<thin (guaranteed !sil.named<Leaf>, inout !sil.existential<[]>, inout !sil.named<Node>) -> ()>, sym_name = "casts"}> ({
  ^bb0(%arg16: !sil.named<Leaf>, %arg17: !sil.address<!sil.existential<[]>>, %arg18: !sil.address<!sil.named<Node>>):
    %59 = "sil.upcast"(%arg16) : (!sil.named<Leaf>) -> !sil.named<Node>
    %60 = "sil.unchecked_ref_cast"(%59) : (!sil.named<Node>) -> !sil.builtin<NativeObject>
    %61 = "sil.unchecked_addr_cast"(%arg18) : (!sil.address<!sil.named<Node>>) -> !sil.address<!sil.named<Leaf>>
    "sil.unchecked_ref_cast_addr"(%arg18, %61) <{source_type = !sil.named<Node>, target_type = !sil.named<Leaf>}> : (!sil.address<!sil.named<Node>>, !sil.address<!sil.named<Leaf>>) -> ()
    %62 = "sil.unchecked_trivial_bit_cast"(%arg16) : (!sil.named<Leaf>) -> index
    %63 = "sil.unchecked_bitwise_cast"(%62) : (index) -> !sil.named<Leaf>
    %64 = "sil.unchecked_value_cast"(%arg16) : (!sil.named<Leaf>) -> !sil.named<Node>
    %65 = "sil.address_to_pointer"(%arg18) : (!sil.address<!sil.named<Node>>) -> !sil.builtin<RawPointer>
    %66 = "sil.pointer_to_address"(%65) <{strict}> {sil.options = ["align=8"]} : (!sil.builtin<RawPointer>) -> !sil.address<!sil.named<Int>>
    %67 = "sil.ref_to_raw_pointer"(%arg16) : (!sil.named<Leaf>) -> !sil.builtin<RawPointer>
    %68 = "sil.raw_pointer_to_ref"(%67) : (!sil.builtin<RawPointer>) -> !sil.named<Leaf>
    %69 = "sil.ref_to_bridge_object"(%arg16, %62) : (!sil.named<Leaf>, index) -> !sil.builtin<BridgeObject>
    %70 = "sil.bridge_object_to_ref"(%69) : (!sil.builtin<BridgeObject>) -> !sil.named<Leaf>
    %71 = "sil.bridge_object_to_word"(%69) : (!sil.builtin<BridgeObject>) -> index
    %72 = "sil.classify_bridge_object"(%69) : (!sil.builtin<BridgeObject>) -> !sil.tuple<i1, i1>
    %73 = "sil.value_to_bridge_object"(%62) : (index) -> !sil.builtin<BridgeObject>
    %74 = "sil.unconditional_checked_cast"(%59) <{target_type = !sil.named<Leaf>}> : (!sil.named<Node>) -> !sil.named<Leaf>
    "sil.unconditional_checked_cast_addr"(%arg17, %arg18) <{source_type = !sil.existential<[]>, target_type = !sil.named<Node>}> : (!sil.address<!sil.existential<[]>>, !sil.address<!sil.named<Node>>) -> ()
    "sil.checked_cast_br"(%59)[^bb1, ^bb2] <{exact, source_type = !sil.named<Node>, target_type = !sil.named<Leaf>}> : (!sil.named<Node>) -> ()
  ^bb1(%75: !sil.named<Leaf>):  // pred: ^bb0
    "sil.checked_cast_addr_br"(%arg17, %arg18)[^bb2, ^bb3] <{consumption = #sil.cast_consumption<copy_on_success>, source_type = !sil.existential<[]>, target_type = !sil.named<Node>}> : (!sil.address<!sil.existential<[]>>, !sil.address<!sil.named<Node>>) -> ()
  ^bb2:  // 2 preds: ^bb0, ^bb1
    "sil.unreachable"() : () -> ()
  ^bb3:  // pred: ^bb1
    "sil.unreachable"() : () -> ()
  }) : () -> ()
  "sil.func"() <{function_type = !sil.function<thin (inout !sil.existential<[!sil.named<Tool>]>, guaranteed !sil.named<Leaf>, !sil.metatype<!sil.named<Leaf>, thick>) -> () throws owned !sil.existential<[!sil.named<Error>]>>, sym_name = "existentials"}> ({
  ^bb0(%arg13: !sil.address<!sil.existential<[!sil.named<Tool>]>>, %arg14: !sil.named<Leaf>, %arg15: !sil.metatype<!sil.named<Leaf>, thick>):
    %47 = "sil.init_existential_addr"(%arg13) <{concrete_type = !sil.named<Pair, [!sil.named<Int>, !sil.named<Int>]>}> : (!sil.address<!sil.existential<[!sil.named<Tool>]>>) -> !sil.address<!sil.named<Pair, [!sil.named<Int>, !sil.named<Int>]>>
    "sil.deinit_existential_addr"(%arg13) : (!sil.address<!sil.existential<[!sil.named<Tool>]>>) -> ()
    %48 = "sil.open_existential_addr"(%arg13) <{access = #sil.opened_access<mutable_access>}> : (!sil.address<!sil.existential<[!sil.named<Tool>]>>) -> !sil.address<!sil.opened<A, !sil.existential<[!sil.named<Tool>]>>>
    %49 = "sil.witness_method"(%48) <{formal_type = "<Self where Self : Tool> (Self) -> () -> ()", lookup_type = !sil.opened<A, !sil.existential<[!sil.named<Tool>]>>, method = "Tool.use"}> : (!sil.address<!sil.opened<A, !sil.existential<[!sil.named<Tool>]>>>) -> !sil.function<witness_method ["convention(witness_method: Tool)"] <1 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>) -> ()>
    %50 = "sil.apply"(%49, %48) <{substitutions = [!sil.opened<A, !sil.existential<[!sil.named<Tool>]>>]}> : (!sil.function<witness_method ["convention(witness_method: Tool)"] <1 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>) -> ()>, !sil.address<!sil.opened<A, !sil.existential<[!sil.named<Tool>]>>>) -> !sil.tuple<>
    %51 = "sil.init_existential_ref"(%arg14) <{concrete_type = !sil.named<Leaf>}> : (!sil.named<Leaf>) -> !sil.existential<[!sil.named<Node>, !sil.named<Shared>]>
    %52 = "sil.open_existential_ref"(%51) : (!sil.existential<[!sil.named<Node>, !sil.named<Shared>]>) -> !sil.opened<B, !sil.existential<[!sil.named<Node>, !sil.named<Shared>]>>
    %53 = "sil.init_existential_metatype"(%arg15) : (!sil.metatype<!sil.named<Leaf>, thick>) -> !sil.metatype<!sil.existential<[!sil.named<Shared>]>, thick any = true>
    %54 = "sil.open_existential_metatype"(%53) : (!sil.metatype<!sil.existential<[!sil.named<Shared>]>, thick any = true>) -> !sil.metatype<!sil.opened<C, !sil.existential<[!sil.named<Shared>]>>, thick>
    %55 = "sil.existential_metatype"(%arg13) : (!sil.address<!sil.existential<[!sil.named<Tool>]>>) -> !sil.metatype<!sil.existential<[!sil.named<Tool>]>, thick any = true>
    %56 = "sil.alloc_existential_box"() <{concrete_type = !sil.named<Never>}> : () -> !sil.existential<[!sil.named<Error>]>
    %57 = "sil.project_existential_box"(%56) : (!sil.existential<[!sil.named<Error>]>) -> !sil.address<!sil.named<Never>>
    %58 = "sil.open_existential_box"(%56) : (!sil.existential<[!sil.named<Error>]>) -> !sil.address<!sil.opened<D, !sil.existential<[!sil.named<Error>]>>>
    "sil.dealloc_existential_box"(%56) <{concrete_type = !sil.named<Never>}> : (!sil.existential<[!sil.named<Error>]>) -> ()
    "sil.throw"(%56) : (!sil.existential<[!sil.named<Error>]>) -> ()
  }) : () -> ()
  "sil.func"() <{function_type = !sil.function<thin yield_once <1 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>, i1, inout !sil.named<"@block_storage", [!sil.named<Int>]>) -> () yields (i1) throws out !sil.parameter<0>>, sym_name = "calls"}> ({
  ^bb0(%arg9: !sil.address<!sil.parameter<0>>, %arg10: !sil.address<!sil.parameter<0>>, %arg11: i1, %arg12: !sil.address<!sil.named<"@block_storage", [!sil.named<Int>]>>):
    %32 = "sil.function_ref"() <{function = @generic}> : () -> !sil.function<thin <2 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>, i1) -> (out !sil.parameter<1>) throws owned !sil.existential<[!sil.named<Error>]>>
    %33 = "sil.partial_apply"(%32, %arg11) <{callee_guaranteed, substitutions = [!sil.parameter<0>, !sil.named<Array, [!sil.named<Int>]>]}> : (!sil.function<thin <2 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>, i1) -> (out !sil.parameter<1>) throws owned !sil.existential<[!sil.named<Error>]>>, i1) -> !sil.function<callee_guaranteed (in_guaranteed !sil.parameter<0>) -> (out !sil.named<Array, [!sil.named<Int>]>) throws owned !sil.existential<[!sil.named<Error>]>>
    %34 = "sil.function_ref"() <{function = @plain}> : () -> !sil.function<thin () -> ()>
    %35 = "sil.thin_to_thick_function"(%34) : (!sil.function<thin () -> ()>) -> !sil.function<callee_guaranteed () -> ()>
    %36 = "sil.convert_function"(%35) : (!sil.function<callee_guaranteed () -> ()>) -> !sil.function<callee_guaranteed [Sendable] pattern <1> for [!sil.named<Never>] () -> () throws owned !sil.parameter<0>>
    %37 = "sil.convert_escape_to_noescape"(%35) : (!sil.function<callee_guaranteed () -> ()>) -> !sil.function<callee_guaranteed noescape () -> ()>
    %38 = "sil.is_escaping_closure"(%35) : (!sil.function<callee_guaranteed () -> ()>) -> i1
    %39 = "sil.project_block_storage"(%arg12) : (!sil.address<!sil.named<"@block_storage", [!sil.named<Int>]>>) -> !sil.address<!sil.named<Int>>
    %40 = "sil.undef"() : () -> !sil.function<c (inout_aliasable !sil.named<"@block_storage", [!sil.named<Int>]>) -> ()>
    %41 = "sil.init_block_storage_header"(%arg12, %40) : (!sil.address<!sil.named<"@block_storage", [!sil.named<Int>]>>, !sil.function<c (inout_aliasable !sil.named<"@block_storage", [!sil.named<Int>]>) -> ()>) -> !sil.function<block () -> ()>
    %42 = "sil.copy_block"(%41) : (!sil.function<block () -> ()>) -> !sil.function<block () -> ()>
    %43 = "sil.undef"() : () -> !sil.function<thin yield_once () -> () yields (i1)>
    %44:2 = "sil.begin_apply"(%43) : (!sil.function<thin yield_once () -> () yields (i1)>) -> (i1, !sil.builtin<SILToken>)
    "sil.yield"(%44#0)[^bb1, ^bb2] : (i1) -> ()
  ^bb1:  // pred: ^bb0
    "sil.end_apply"(%44#1) : (!sil.builtin<SILToken>) -> ()
    "sil.try_apply"(%32, %39, %arg10, %arg11)[^bb3, ^bb4] <{substitutions = [!sil.parameter<0>, !sil.named<Int>]}> : (!sil.function<thin <2 where !sil.parameter<0> : !sil.named<Tool>> (in_guaranteed !sil.parameter<0>, i1) -> (out !sil.parameter<1>) throws owned !sil.existential<[!sil.named<Error>]>>, !sil.address<!sil.named<Int>>, !sil.address<!sil.parameter<0>>, i1) -> ()
  ^bb2:  // pred: ^bb0
    "sil.abort_apply"(%44#1) : (!sil.builtin<SILToken>) -> ()
    "sil.unwind"() : () -> ()
  ^bb3(%45: !sil.tuple<>):  // pred: ^bb1
    "sil.unreachable"() : () -> ()
  ^bb4(%46: !sil.existential<[!sil.named<Error>]>):  // pred: ^bb1
    "sil.throw_addr"() : () -> ()
  }) : () -> ()
  "sil.func"() <{function_type = !sil.function<thin async ([sil_isolated] guaranteed !sil.named<Node>, inout !sil.named<Int>, guaranteed !sil.function<callee_guaranteed ["isolated(any)"] () -> ()>) -> ()>, sym_name = "concurrency"}> ({
  ^bb0(%arg6: !sil.named<Node>, %arg7: !sil.address<!sil.named<Int>>, %arg8: !sil.function<callee_guaranteed ["isolated(any)"] () -> ()>):
    "sil.hop_to_executor"(%arg6) : (!sil.named<Node>) -> ()
    %26 = "sil.extract_executor"(%arg6) : (!sil.named<Node>) -> !sil.builtin<Executor>
    %27 = "sil.function_extract_isolation"(%arg8) : (!sil.function<callee_guaranteed ["isolated(any)"] () -> ()>) -> !sil.optional<!sil.existential<[!sil.named<Actor>]>>
    %28 = "sil.get_async_continuation"() <{resume_type = !sil.named<Int>}> : () -> !sil.builtin<RawUnsafeContinuation>
    "sil.await_async_continuation"(%28)[^bb1] : (!sil.builtin<RawUnsafeContinuation>) -> ()
  ^bb1(%29: !sil.named<Int>):  // pred: ^bb0
    %30 = "sil.get_async_continuation_addr"(%arg7) <{resume_type = !sil.named<Int>, throws}> : (!sil.address<!sil.named<Int>>) -> !sil.builtin<RawUnsafeContinuation>
    "sil.await_async_continuation"(%30)[^bb2, ^bb3] : (!sil.builtin<RawUnsafeContinuation>) -> ()
  ^bb2:  // pred: ^bb1
    "sil.unreachable"() : () -> ()
  ^bb3(%31: !sil.existential<[!sil.named<Error>]>):  // pred: ^bb1
    "sil.unreachable"() : () -> ()
  }) : () -> ()
  "sil.func"() <{function_type = !sil.function<thin <1> (inout !sil.tuple<!sil.expansion<!sil.parameter<0>>>, inout !sil.member<!sil.opaque_result<f, 0, [!sil.named<Int>]>, Element>) -> ()>, sym_name = "packs"}> ({
  ^bb0(%arg4: !sil.address<!sil.tuple<!sil.expansion<!sil.parameter<0>>>>, %arg5: !sil.address<!sil.member<!sil.opaque_result<f, 0, [!sil.named<Int>]>, Element>>):
    %17 = "sil.alloc_pack"() : () -> !sil.address<!sil.pack<[!sil.expansion<!sil.parameter<0>>]>>
    %18 = "sil.pack_length"() <{pack_type = !sil.pack<[!sil.expansion<!sil.parameter<0>>]>}> : () -> index
    %19 = "sil.dynamic_pack_index"(%18) <{pack_type = !sil.pack<[!sil.expansion<!sil.parameter<0>>]>}> : (index) -> !sil.builtin<PackIndex>
    %20 = "sil.scalar_pack_index"() <{component = 0 : i64, pack_type = !sil.pack<[!sil.named<Int>, !sil.expansion<!sil.parameter<0>>]>}> : () -> !sil.builtin<PackIndex>
    %21 = "sil.pack_pack_index"(%19) <{component = 1 : i64, pack_type = !sil.pack<[!sil.named<Int>, !sil.expansion<!sil.parameter<0>>]>}> : (!sil.builtin<PackIndex>) -> !sil.builtin<PackIndex>
    %22 = "sil.open_pack_element"(%19) <{archetype = "E", signature = "<each U>, shape $each U", substitutions = [!sil.pack<[!sil.expansion<!sil.parameter<0>>]>]}> : (!sil.builtin<PackIndex>) -> !sil.builtin<SILToken>
    %23 = "sil.tuple_pack_element_addr"(%19, %arg4) : (!sil.builtin<PackIndex>, !sil.address<!sil.tuple<!sil.expansion<!sil.parameter<0>>>>) -> !sil.address<!sil.opened<E, !sil.unknown<U>>>
    "sil.pack_element_set"(%23, %19, %17) : (!sil.address<!sil.opened<E, !sil.unknown<U>>>, !sil.builtin<PackIndex>, !sil.address<!sil.pack<[!sil.expansion<!sil.parameter<0>>]>>) -> ()
    %24 = "sil.pack_element_get"(%19, %17) : (!sil.builtin<PackIndex>, !sil.address<!sil.pack<[!sil.expansion<!sil.parameter<0>>]>>) -> !sil.address<!sil.opened<E, !sil.unknown<U>>>
    %25 = "sil.unchecked_addr_cast"(%24) : (!sil.address<!sil.opened<E, !sil.unknown<U>>>) -> !sil.address<!sil.member<!sil.opened<E, !sil.unknown<U>>, Element>>
    "sil.dealloc_pack"(%17) : (!sil.address<!sil.pack<[!sil.expansion<!sil.parameter<0>>]>>) -> ()
    "sil.unreachable"() : () -> ()
  }) : () -> ()
  "sil.func"() <{function_type = !sil.function<thin (owned !sil.named<Node>, owned !sil.named<Token>, inout !sil.named<Node>, guaranteed !sil.box<!sil.move_only<!sil.named<Node>>>) -> ()>, ossa, sym_name = "ownership"}> ({
  ^bb0(%arg0: !sil.named<Node>, %arg1: !sil.named<Token>, %arg2: !sil.address<!sil.named<Node>>, %arg3: !sil.box<!sil.move_only<!sil.named<Node>>>):
    "sil.argument"(%arg0) <{ownership = #sil.ownership<owned>}> {sil.options = ["noImplicitCopy"]} : (!sil.named<Node>) -> ()
    "sil.argument"(%arg1) <{ownership = #sil.ownership<owned>}> : (!sil.named<Token>) -> ()
    "sil.argument"(%arg3) <{ownership = #sil.ownership<guaranteed>}> : (!sil.box<!sil.move_only<!sil.named<Node>>>) -> ()
    %0 = "sil.move_value"(%arg0) <{lexical}> : (!sil.named<Node>) -> !sil.named<Node>
    %1 = "sil.begin_borrow"(%0) : (!sil.named<Node>) -> !sil.named<Node>
    %2 = "sil.copy_value"(%1) : (!sil.named<Node>) -> !sil.named<Node>
    %3 = "sil.explicit_copy_value"(%1) : (!sil.named<Node>) -> !sil.named<Node>
    %4 = "sil.unchecked_ownership_conversion"(%1) <{from = #sil.ownership<guaranteed>, to = #sil.ownership<owned>}> : (!sil.named<Node>) -> !sil.named<Node>
    %5 = "sil.alloc_stack"() : () -> !sil.address<!sil.named<Node>>
    %6 = "sil.store_borrow"(%1, %5) : (!sil.named<Node>, !sil.address<!sil.named<Node>>) -> !sil.address<!sil.named<Node>>
    "sil.end_borrow"(%6) : (!sil.address<!sil.named<Node>>) -> ()
    "sil.end_borrow"(%1) : (!sil.named<Node>) -> ()
    "sil.explicit_copy_addr"(%arg2, %5) <{init}> : (!sil.address<!sil.named<Node>>, !sil.address<!sil.named<Node>>) -> ()
    %7 = "sil.load"(%5) <{load_kind = #sil.load_kind<take>}> : (!sil.address<!sil.named<Node>>) -> !sil.named<Node>
    "sil.store"(%7, %arg2) <{store_kind = #sil.store_kind<assign>}> : (!sil.named<Node>, !sil.address<!sil.named<Node>>) -> ()
    %8 = "sil.load_borrow"(%arg2) : (!sil.address<!sil.named<Node>>) -> !sil.named<Node>
    "sil.unmanaged_retain_value"(%8) : (!sil.named<Node>) -> ()
    "sil.unmanaged_release_value"(%8) : (!sil.named<Node>) -> ()
    "sil.fix_lifetime"(%8) : (!sil.named<Node>) -> ()
    "sil.end_borrow"(%8) : (!sil.named<Node>) -> ()
    %9 = "sil.mark_dependence"(%2, %0) {sil.forwarding = #sil.ownership<owned>} : (!sil.named<Node>, !sil.named<Node>) -> !sil.named<Node>
    %10 = "sil.copyable_to_moveonlywrapper"(%3) <{ownership = #sil.ownership<owned>}> : (!sil.named<Node>) -> !sil.move_only<!sil.named<Node>>
    %11 = "sil.moveonlywrapper_to_copyable"(%10) <{ownership = #sil.ownership<owned>}> : (!sil.move_only<!sil.named<Node>>) -> !sil.named<Node>
    %12 = "sil.copyable_to_moveonlywrapper_addr"(%arg2) : (!sil.address<!sil.named<Node>>) -> !sil.address<!sil.move_only<!sil.named<Node>>>
    %13 = "sil.moveonlywrapper_to_copyable_addr"(%12) : (!sil.address<!sil.move_only<!sil.named<Node>>>) -> !sil.address<!sil.named<Node>>
    %14 = "sil.moveonlywrapper_to_copyable_box"(%arg3) : (!sil.box<!sil.move_only<!sil.named<Node>>>) -> !sil.box<!sil.named<Node>>
    %15 = "sil.mark_unresolved_non_copyable_value"(%arg1) <{allows = #sil.move_check<consumable_and_assignable>}> : (!sil.named<Token>) -> !sil.named<Token>
    %16 = "sil.drop_deinit"(%15) : (!sil.named<Token>) -> !sil.named<Token>
    "sil.destroy_value"(%16) : (!sil.named<Token>) -> ()
    "sil.end_lifetime"(%4) : (!sil.named<Node>) -> ()
    "sil.unreachable"() : () -> ()
  }) : () -> ()
  "sil.table"() <{kind = #sil.table_kind<vtable>, subject = "Leaf"}> ({
    "sil.entry"() <{detail = "(Node.Type) -> () -> @dynamic_self Node [inherited]", function = @plain, key = "Node.make"}> : () -> ()
    "sil.entry"() <{function = @plain, key = "Leaf.deinit!deallocator"}> : () -> ()
  }) {sil.options = ["serialized"]} : () -> ()
  "sil.table"() <{kind = #sil.table_kind<witness_table>, subject = "<A, B> Pair<A, B>: Tool module main"}> ({
    "sil.entry"() <{detail = "Item: @convention(c) () -> ()", key = "associated_type"}> : () -> ()
    "sil.entry"() <{detail = "<Self where Self : Tool> (Self) -> () -> ()", function = @plain, key = "Tool.use"}> : () -> ()
  }) {sil.options = ["hidden"]} : () -> ()
  "sil.table"() <{kind = #sil.table_kind<default_witness_table>, subject = "Tool"}> ({
    "sil.entry"() <{key = "no_default"}> : () -> ()
  }) : () -> ()
  "sil.table"() <{kind = #sil.table_kind<moveonlydeinit>, subject = "Token"}> ({
    "sil.entry"() <{function = @plain, key = "deinit"}> : () -> ()
  }) : () -> ()
  "sil.source"() <{text = "sil_property #Node.size ()"}> : () -> ()
}) {sil.current_rules, sil.stage = #sil.stage<raw>} : () -> ()

