// The ops that later-instructions.sil reads as.
module attributes {sil.current_rules, sil.stage = #sil.stage<raw>} {
  sil.declare struct Int opaque trivial
  sil.declare protocol Tool
  sil.declare class Node : [!sil.named<Tool>, !sil.unknown<Sendable>] members ["left child": i64]
  sil.declare struct Row<2> members [cells: !sil.named<Builtin.FixedArray, [!sil.parameter<0>, !sil.parameter<1>]>]
  sil.declare struct Shelf members [node: !sil.named<Node>, slots: !sil.named<InlineArray, [!sil.unknown<"0x10">, !sil.named<Int>]>, task: !sil.function<formal async ["nonisolated(nonsending)", Sendable] () -> (!sil.tuple<>)>]
  sil.declare struct Window : [!sil.named<"~Escapable">] members [start: !sil.builtin<RawPointer>]
  sil.source "import Builtin"
  sil.source "import Swift"
  sil.source "protocol Tool {\0A}"
  sil.source "class Node : nonisolated Tool, @unchecked Sendable {\0A  @_hasStorage var `left child`: Builtin.Int64 { get set }\0A  isolated deinit\0A}"
  sil.source "struct Row<let count : Int, Element> {\0A  @_hasStorage var cells: Builtin.FixedArray<count, Element> { get set }\0A}"
  sil.source "struct Shelf {\0A  @_hasStorage var node: Node { get set }\0A  @_hasStorage var slots: [0x10 of Int] { get set }\0A  @_hasStorage var task: nonisolated(nonsending) @Sendable () async -> () { get set }\0A}"
  sil.source "struct Window : ~Escapable {\0A  @_hasStorage let start: Builtin.RawPointer { get }\0A}"
  sil.global let @primes : !sil.named<Builtin.FixedArray, [!sil.value<2>, i64]> {
    %0 = sil.integer_literal {value = 2 : i64} -> i64
    %1 = sil.vector %0, %0 : i64, i64 -> !sil.unknown
    sil.initial_value %1 : !sil.unknown
  }
  sil.func @window : !sil.function<thin ["lifetime(borrow 0)"] (guaranteed !sil.named<Node>, ["lifetime(copy 1)"] inout !sil.named<Window>) -> (owned !sil.named<Window>)>
  sil.func @foreign : !sil.function<c (in_cxx !sil.named<Shelf>, !sil.named<Row, [!sil.value<-1>, !sil.named<Int>]>) -> ()>
  sil.func @modify : !sil.function<method yield_once_2 (inout !sil.named<Shelf>) -> () yields (inout !sil.named<Node>)>
  sil.func ossa @variables : !sil.function<thin (i64, guaranteed !sil.named<Node>, inout !sil.named<Shelf>) -> ()> attributes {sil.options = ["!function_entry_count(7)"]} {
  ^bb0(%arg0: i64, %arg1: !sil.named<Node>, %arg2: !sil.address<!sil.named<Shelf>>):
    sil.argument [none] %arg0 : i64
    sil.argument [guaranteed] %arg1 : !sil.named<Node>
    %0 = sil.move_value [var_decl] %arg0 : i64 -> i64
    sil.debug_value %0 {variable = #sil.variable<name = "n">} : i64
    sil.debug_value_list %arg0, %0 {sil.options = ["transform {\0Abb0(%0 : $Builtin.Int64, %1 : $Builtin.Int64):\0Areturn %0\0A}"], variable = #sil.variable<name = "sum">} : i64, i64
    sil.ignored_use %0 : i64
    sil.diagnose %arg1 {sil.options = ["unpermitted_copy"]} : !sil.named<Node>
    sil.merge_isolation_region %arg1, %arg2 : !sil.named<Node>, !sil.address<!sil.named<Shelf>>
    sil.mark_dependence_addr [nonescaping] %arg2, %arg1 : !sil.address<!sil.named<Shelf>>, !sil.named<Node>
    sil.end_cow_mutation_addr %arg2 : !sil.address<!sil.named<Shelf>>
    %1 = sil.ref_element_addr %arg1 {field = "left child"} : !sil.named<Node> -> !sil.address<i64>
    %2 = sil.function_ref {function = @modify} -> !sil.function<method yield_once_2 (inout !sil.named<Shelf>) -> () yields (inout !sil.named<Node>)>
    %3:3 = sil.begin_apply %2, %arg2 : !sil.function<method yield_once_2 (inout !sil.named<Shelf>) -> () yields (inout !sil.named<Node>)>, !sil.address<!sil.named<Shelf>> -> !sil.address<!sil.named<Node>>, !sil.address<!sil.builtin<SILToken>>, !sil.builtin<SILToken>
    %4 = sil.load_borrow %3#0 {sil.options = ["unchecked"]} : !sil.address<!sil.named<Node>> -> !sil.named<Node>
    sil.end_borrow %4 : !sil.named<Node>
    %5 = sil.end_apply %3#2 : !sil.builtin<SILToken> -> !sil.tuple<>
    sil.dealloc_stack %3#1 : !sil.address<!sil.builtin<SILToken>>
    %6 = sil.has_symbol {declaration = "Node.init"} -> i1
    %7 = sil.base_addr_for_offset -> !sil.address<!sil.named<Shelf>>
    %8 = sil.alloc_box -> !sil.box<!sil.named<Node>>
    %9 = sil.mark_unresolved_reference_binding %8 {sil.options = ["inout"]} : !sil.box<!sil.named<Node>> -> !sil.box<!sil.named<Node>>
    sil.dealloc_box %9 {sil.options = ["dead_end"]} : !sil.box<!sil.named<Node>>
    sil.end_formal_scope %9 : !sil.box<!sil.named<Node>>
    sil.extend_lifetime %0 : i64
    sil.return %5 : !sil.tuple<>
  }
  sil.func ossa @arrays : !sil.function<thin <1> (inout !sil.named<Row, [!sil.parameter<0>, !sil.named<Node>]>, index) -> (!sil.named<Int>)> {
  ^bb0(%arg0: !sil.address<!sil.named<Row, [!sil.parameter<0>, !sil.named<Node>]>>, %arg1: index):
    sil.argument [none] %arg1 : index
    %0 = sil.struct_element_addr %arg0 {field = "cells"} : !sil.address<!sil.named<Row, [!sil.parameter<0>, !sil.named<Node>]>> -> !sil.address<!sil.named<Builtin.FixedArray, [!sil.parameter<0>, !sil.named<Node>]>>
    %1 = sil.vector_base_addr %0 : !sil.address<!sil.named<Builtin.FixedArray, [!sil.parameter<0>, !sil.named<Node>]>> -> !sil.address<!sil.named<Node>>
    %2 = sil.alloc_stack {sil.options = ["non_nested"]} -> !sil.address<!sil.named<Int>>
    %3 = sil.alloc_vector %arg1 : index -> !sil.address<!sil.named<Node>>
    %4 = sil.alloc_pack_metadata -> !sil.address<!sil.tuple<>>
    sil.dealloc_stack %2 : !sil.address<!sil.named<Int>>
    sil.dealloc_pack_metadata %4 : !sil.address<!sil.tuple<>>
    sil.dealloc_stack %3 : !sil.address<!sil.named<Node>>
    %5 = sil.type_value {parameter = !sil.parameter<0>} -> !sil.named<Int>
    sil.return %5 : !sil.named<Int>
  }
  sil.func ossa @references : !sil.function<thin (guaranteed !sil.named<Node>, in_guaranteed !sil.named<Node>) -> ()> {
  ^bb0(%arg0: !sil.named<Node>, %arg1: !sil.address<!sil.named<Node>>):
    sil.argument [guaranteed] %arg0 : !sil.named<Node>
    %0 = sil.make_borrow %arg0 : !sil.named<Node> -> !sil.named<Builtin.Borrow, [!sil.named<Node>]>
    %1 = sil.dereference_borrow %0 : !sil.named<Builtin.Borrow, [!sil.named<Node>]> -> !sil.named<Node>
    %2 = sil.make_addr_borrow %arg1 : !sil.address<!sil.named<Node>> -> !sil.named<Builtin.Borrow, [!sil.named<Node>]>
    %3 = sil.dereference_addr_borrow %2 : !sil.named<Builtin.Borrow, [!sil.named<Node>]> -> !sil.address<!sil.named<Node>>
    %4 = sil.alloc_stack -> !sil.address<!sil.named<Builtin.Borrow, [!sil.named<Node>]>>
    sil.init_borrow_addr %4, %arg1 : !sil.address<!sil.named<Builtin.Borrow, [!sil.named<Node>]>>, !sil.address<!sil.named<Node>>
    %5 = sil.dereference_borrow_addr %4 : !sil.address<!sil.named<Builtin.Borrow, [!sil.named<Node>]>> -> !sil.address<!sil.named<Node>>
    sil.unreachable
  }
  sil.func ossa @reborrow : !sil.function<thin (owned !sil.named<Node>) -> ()> {
  ^bb0(%arg0: !sil.named<Node>):
    sil.argument [owned] %arg0 : !sil.named<Node>
    %0 = sil.begin_borrow %arg0 : !sil.named<Node> -> !sil.named<Node>
    sil.br ^bb1(%arg0, %0 : !sil.named<Node>, !sil.named<Node>)
  ^bb1(%1: !sil.named<Node>, %2: !sil.named<Node>):  // pred: ^bb0
    sil.argument [owned] %1 : !sil.named<Node>
    sil.argument [guaranteed] %2 {sil.options = ["reborrow"]} : !sil.named<Node>
    %3 = sil.borrowed %2, %1 : !sil.named<Node>, !sil.named<Node> -> !sil.named<Node>
    %4 = sil.unchecked_ownership %3 : !sil.named<Node> -> !sil.named<Node>
    sil.end_borrow %3 : !sil.named<Node>
    sil.destroy_value %1 {sil.options = ["dead_end"]} : !sil.named<Node>
    sil.unreachable
  }
  sil.func ossa @lend : !sil.function<method (in_guaranteed !sil.named<Shelf>) -> (guaranteed !sil.named<Node>)> {
  ^bb0(%arg0: !sil.address<!sil.named<Shelf>>):
    %0 = sil.struct_element_addr %arg0 {field = "node"} : !sil.address<!sil.named<Shelf>> -> !sil.address<!sil.named<Node>>
    %1 = sil.load_borrow %0 : !sil.address<!sil.named<Node>> -> !sil.named<Node>
    sil.return_borrow %1, %1 : !sil.named<Node>, !sil.named<Node>
  }
  sil.func ossa @lend_address : !sil.function<method (in_guaranteed !sil.named<Shelf>) -> (guaranteed_address !sil.named<Node>)> {
  ^bb0(%arg0: !sil.address<!sil.named<Shelf>>):
    %0 = sil.function_ref {function = @lend_address} -> !sil.function<method (in_guaranteed !sil.named<Shelf>) -> (guaranteed_address !sil.named<Node>)>
    %1 = sil.apply %0, %arg0 : !sil.function<method (in_guaranteed !sil.named<Shelf>) -> (guaranteed_address !sil.named<Node>)>, !sil.address<!sil.named<Shelf>> -> !sil.address<!sil.named<Node>>
    sil.return %1 : !sil.address<!sil.named<Node>>
  }
  sil.func ossa @closures : !sil.function<thin async ([sil_isolated, sil_implicit_leading_param] guaranteed !sil.builtin<ImplicitActor>, owned !sil.function<callee_guaranteed () -> ()>) -> ()> {
  ^bb0(%arg0: !sil.builtin<ImplicitActor>, %arg1: !sil.function<callee_guaranteed () -> ()>):
    sil.argument [guaranteed] %arg0 : !sil.builtin<ImplicitActor>
    sil.argument [owned] %arg1 : !sil.function<callee_guaranteed () -> ()>
    %0 = sil.implicitactor_to_opaqueisolation_cast %arg0 : !sil.builtin<ImplicitActor> -> !sil.optional<!sil.existential<[!sil.named<Actor>]>>
    sil.hop_to_executor %0 : !sil.optional<!sil.existential<[!sil.named<Actor>]>>
    %1 = sil.thunk %arg1 {sil.options = ["identity"]} : !sil.function<callee_guaranteed () -> ()> -> !sil.unknown
    %2 = sil.destroy_not_escaped_closure %1 : !sil.unknown -> i1
    sil.unreachable
  }
  sil.func ossa @payloads : !sil.function<thin (in_guaranteed !sil.optional<!sil.existential<[!sil.named<Tool>]>>) -> ()> {
  ^bb0(%arg0: !sil.address<!sil.optional<!sil.existential<[!sil.named<Tool>]>>>):
    %0 = sil.unchecked_inplace_enum_data_addr %arg0 {case = "some"} : !sil.address<!sil.optional<!sil.existential<[!sil.named<Tool>]>>> -> !sil.address<!sil.existential<[!sil.named<Tool>]>>
    %1 = sil.open_existential_addr [immutable_access] %0 : !sil.address<!sil.existential<[!sil.named<Tool>]>> -> !sil.address<!sil.opened<"1", !sil.existential<[!sil.named<Tool>]>>>
    %2 = sil.alloc_stack -> !sil.address<!sil.optional<!sil.existential<[!sil.named<Tool>]>>>
    %3 = sil.unchecked_borrow_enum_data_addr %arg0, %2 {case = "some"} : !sil.address<!sil.optional<!sil.existential<[!sil.named<Tool>]>>>, !sil.address<!sil.optional<!sil.existential<[!sil.named<Tool>]>>> -> !sil.address<!sil.existential<[!sil.named<Tool>]>>
    sil.checked_cast_addr_test %3, ^bb1, ^bb2 {sil.options = ["prohibit_isolated_conformances"], source_type = !sil.existential<[!sil.named<Tool>]>, target_type = !sil.named<Node>} : !sil.address<!sil.existential<[!sil.named<Tool>]>>
  ^bb1:  // pred: ^bb0
    sil.unreachable
  ^bb2:  // pred: ^bb0
    sil.unreachable
  }
  sil.table <vtable> "Node" {
    sil.entry "no_conformance" {detail = "Tool"}
  }
  sil.table <witness_table> "Node: Tool module main" attributes {sil.options = ["shared", "specialized"]} {
  }
  sil.table <default_override_table> "Node" {
    sil.entry "Node.item!read2" @modify {detail = "#Node.item!read: (Node) -> () -> ()"}
  }
}

