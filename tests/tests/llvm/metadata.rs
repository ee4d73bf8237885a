//! MLIR's attributes for metadata: their rules, what the writer makes of them, and when the reader gives them.

use crate::{assert_refused, output, rewritten};

const EVERY_KIND: &str = include_str!("../../mlir/llvm/metadata.mlir");

const SCOPES: &str = r#"#file = #llvm.di_file<"a.c" in "">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false, emissionKind = Full>
#f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", file = #file, subprogramFlags = Definition>
#g = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, name = "g", file = #file, subprogramFlags = Definition>
#x = #llvm.di_local_variable<scope = #f, name = "x", type = #llvm.di_basic_type<name = "long", sizeInBits = 64>>
"#;

/// A module whose line 7 is `body`, in a function with the subprogram `#f`.
fn in_function(body: &str) -> String {
    format!("{SCOPES}llvm.func @f(%p: !llvm.ptr) {{\n{body}\nllvm.return }} loc(fused<#f>[\"a.c\":1:1])\n")
}

fn written(text: &str) -> String {
    output(&["--emit=llvm"], text)
}

fn read(text: &str) -> String {
    output(&["--from=llvm"], text)
}

/// The lines of `text` without the numbers of nodes, in no order.
fn shape(text: &str) -> Vec<String> {
    let unnumbered = |line: &str| {
        let pieces = line.split('!').map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()));
        pieces.collect::<Vec<_>>().join("!")
    };
    let mut lines: Vec<String> = text.lines().filter(|line| !line.is_empty()).map(unnumbered).collect();
    lines.sort();
    lines
}

#[test]
fn each_kind_is_written() {
    let path = isogloss_tests::in_repository("tests/tests/llvm/metadata.ll");
    isogloss_tests::compare_with_file(&path, &written(EVERY_KIND)).unwrap_or_else(|why| panic!("{why}"));
}

#[test]
fn each_kind_is_read_as_an_attribute_and_comes_back() {
    let first = written(EVERY_KIND);
    let module = read(&first);
    let in_table = |line: &&str| line.contains("llvm.metadata ") && !line.contains("Debug Info Version");
    assert_eq!(module.lines().find(in_table), None);
    assert!(!module.contains("llvm.attached") && !module.contains("llvm.dbg_record"), "{module}");
    assert_eq!(shape(&written(&module)), shape(&first));
}

#[test]
fn each_rule_of_an_attribute_rejects_one_and_accepts_its_neighbour() {
    let with = |attribute: &str| format!("{SCOPES}module attributes {{llvm.test = {attribute}}} {{}}");
    for (template, wrong, right, words) in [
        ("#llvm.alias_scope<id = @, domain = <id = 1>>", "1", "\"s\"", "a distinct attribute or a string"),
        ("#llvm.loop_annotation<startLoc = loc(@)>", "\"a\":1:1", "fused<#f>[\"a\":1:1]", "a fused location"),
        ("#llvm.loop_unroll<count = @>", "1.0", "1 : i8", "an integer"),
        ("#llvm.di_label<scope = @>", "#x", "#file", "a scope"),
        ("#llvm.di_derived_type<baseType = @>", "#file", "#llvm.di_null_type", "a type"),
        ("#llvm.di_derived_type<extraData = @>", "#llvm.di_expression<>", "#x", "an entry"),
        ("#llvm.di_string_type<name = \"s\", stringLength = @>", "#f", "#x", "a variable"),
        ("#llvm.di_derived_type<tag = @>", "DW_ATE_float", "DW_TAG_member", "DW_TAG_*"),
        ("#llvm.di_subprogram<file = @>", "#unit", "<\"b\" in \"c\">", "a #llvm.di_file"),
        ("#llvm.di_basic_type<@>", "sizeInBits = 8", "name = \"b\"", "`name` is missing"),
        ("#llvm.di_expression<[@(8, DW_ATE_signed)]>", "DW_OP_plus", "DW_OP_LLVM_convert", "expected"),
        ("#llvm.tbaa_member<@, 0>", "#file", "#llvm.tbaa_root", "a TBAA type or root"),
    ] {
        assert_refused(&[], &with(&template.replace('@', wrong)), 6, words);
        output(&[], &with(&template.replace('@', right)));
    }
}

#[test]
fn a_property_takes_only_its_own_kind_of_attribute() {
    let load = |property: &str| in_function(&format!("%0 = llvm.load %p {{{property}}} : !llvm.ptr -> i8"));
    let group = "[#llvm.access_group<id = distinct[9]<>>]";
    output(&[], &load(&format!("access_groups = {group}")));
    for property in ["tbaa", "alias_scopes", "noalias_scopes"] {
        assert_refused(&[], &load(&format!("{property} = {group}")), 7, property);
    }
}

#[test]
fn a_call_between_functions_with_subprograms_needs_a_location() {
    let calling = |callee: &str| {
        in_function("llvm.call @g() : () -> () loc(unknown)")
            + &format!("llvm.func @g() {callee} loc(fused<#g>[\"a.c\":9:1])")
    };
    assert!(isogloss_tests::run(&[], calling("{ llvm.return }")).errors.contains("needs a location"));
    let text = written(&calling(""));
    assert!(text.contains("!DILocation(line: 0") && text.contains("; Left out, 1 time: the subprogram"), "{text}");
}

#[test]
fn the_writer_says_what_it_leaves_out() {
    let tag = |root: &str| {
        let ty = format!("<id = \"t\", members = {{<#llvm.tbaa_root<id = \"{root}\">, 0>}}>");
        format!("#llvm.tbaa_tag<base_type = {ty}, access_type = {ty}, offset = 0>")
    };
    let part = |bits: &str| {
        format!("llvm.intr.dbg.value #x #llvm.di_expression<[DW_OP_LLVM_fragment({bits})]> = %p : !llvm.ptr")
    };
    for (module, words) in [
        (
            in_function(&format!("llvm.store %p, %p {{tbaa = [{}, {}]}} : !llvm.ptr, !llvm.ptr", tag("a"), tag("b"))),
            "TBAA",
        ),
        (in_function(&part("32, 64")), "bits outside"),
        (in_function("llvm.intr.dbg.value #x = %p : !llvm.ptr loc(fused<#g>[\"a.c\":2:1])"), "not in the function"),
        (in_function(&part("0, 8")).replace("loc(fused<#f>[\"a.c\":1:1])", ""), "without a subprogram"),
        (in_function("") + "llvm.func @h() { llvm.return } loc(fused<#f>[\"a.c\":1:1])", "an earlier one"),
    ] {
        let text = written(&module);
        assert!(
            text.lines().last().is_some_and(|last| last.starts_with("; Left out") && last.contains(words)),
            "{text}"
        );
        assert!(!text.contains("#dbg_value") && !text.contains("!tbaa"), "{text}");
    }
    assert!(written(&in_function(&part("32, 32"))).contains("!DIExpression(DW_OP_LLVM_fragment, 32, 32)"));
    assert!(written(&in_function(&part("0, 64"))).contains("!DIExpression()"));
}

#[test]
fn the_writer_refuses_what_has_no_meaning() {
    let typed = |ty: &str| {
        in_function(&format!("llvm.intr.dbg.value #llvm.di_local_variable<scope = #f, type = {ty}> = %p : !llvm.ptr"))
    };
    for (module, line, words) in [
        (typed("#llvm.di_composite_type<recId = distinct[9]<>, isRecSelf = true>"), 7, "outside of the one"),
        (typed("#llvm.di_composite_type<elements = #llvm.di_subrange<count = \"n\">>"), 7, "the bound of a subrange"),
        (
            in_function("llvm.br ^b {loop_annotation = #llvm.loop_annotation<peeled = <count = 4294967296>>}\n^b:"),
            7,
            "32 bits",
        ),
    ] {
        assert_refused(&["--emit=llvm"], &module, line, words);
    }
    let declared = in_function("").replace("name = \"f\", file = #file, subprogramFlags = Definition", "name = \"f\"");
    assert!(isogloss_tests::run(&["--emit=llvm"], declared).errors.contains("a `Definition`"));
}

#[test]
fn a_static_member_gets_the_flag_that_llvm_requires() {
    let with_tag = |tag: &str| {
        let variable = format!("#llvm.di_local_variable<scope = #f, type = #llvm.di_derived_type<tag = {tag}>>");
        written(&in_function(&format!("llvm.intr.dbg.value {variable} = %p : !llvm.ptr")))
    };
    assert!(with_tag("DW_TAG_variable").contains("flags: DIFlagStaticMember"));
    assert!(!with_tag("DW_TAG_member").contains("DIFlagStaticMember"));
}

#[test]
fn a_deep_type_with_shared_parts_is_written_and_read_once_for_each_part() {
    let mut aliases = "#t0 = #llvm.di_basic_type<name = \"t\">\n".to_owned();
    for level in 1..=900 {
        aliases += &format!("#t{level} = #llvm.di_subroutine_type<types = #t{0}, #t{0}>\n", level - 1);
    }
    let body = "llvm.intr.dbg.value #llvm.di_local_variable<scope = #f, type = #t900> = %p : !llvm.ptr";
    let text = written(&(aliases + &in_function(body)));
    assert_eq!(text.matches("!DISubroutineType").count(), 900);
    assert!(read(&text).contains("#di_subroutine_type899 ="));
}

/// A module whose variable has the first of `count` structs, each of which points to those that `targets` gives.
fn linked_structs(count: usize, targets: impl Fn(usize) -> Vec<usize>) -> String {
    let mut text = written(&in_function("llvm.intr.dbg.value #x = %p : !llvm.ptr"));
    let basic = text.lines().find(|line| line.contains("!DIBasicType")).unwrap().to_owned();
    text = text.replace(
        &basic,
        &format!("{} = !DIDerivedType(tag: DW_TAG_typedef, baseType: !1000)", basic.split(' ').next().unwrap()),
    );
    for at in 0..count {
        let members: Vec<String> = targets(at).iter().map(|target| format!("!{}", 2000 + target)).collect();
        let (id, pointer, list) = (1000 + at, 2000 + at, 3000 + at);
        text += &format!(
            "!{id} = distinct !DICompositeType(tag: DW_TAG_structure_type, name: \"s{at}\", elements: !{list})\n"
        );
        text += &format!("!{pointer} = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !{id})\n");
        text += &format!("!{list} = !{{{}}}\n", members.join(", "));
    }
    text
}

#[test]
fn recursive_types_become_attributes_unless_they_unroll_too_far() {
    let ring = linked_structs(5, |at| vec![(at + 1) % 5]);
    let complete = |count| linked_structs(count, |_| (0..count).collect());
    for (text, is_raised) in [(ring, true), (complete(3), true), (complete(40), false)] {
        let module = read(&text);
        assert_eq!(module.contains("isRecSelf = true"), is_raised);
        assert_eq!(module.contains("DICompositeType"), !is_raised);
        let structs = |text: &str| text.matches("!DICompositeType").count();
        assert_eq!(structs(&written(&module)), structs(&text));
    }
}

#[test]
fn debug_information_with_one_thing_that_mlir_lacks_stays_whole_in_the_table() {
    let exact = written(&in_function("llvm.intr.dbg.value #x = %p : !llvm.ptr loc(\"a.c\":2:3)"));
    assert!(read(&exact).contains("llvm.intr.dbg.value"));
    for (old, new) in [
        ("directory: \"\"", "directory: \"\", checksumkind: CSK_MD5, checksum: \"00000000000000000000000000000000\""),
        ("runtimeVersion: 0", "runtimeVersion: 1"),
        ("= !DILocation(line: 2", "= distinct !DILocation(line: 2"),
        ("#dbg_value(ptr %0", "#dbg_value(!DIArgList(ptr %0)"),
        ("Debug Info Version", "Other"),
    ] {
        let text = exact.replace(old, new);
        let module = read(&text);
        assert!(text != exact && !module.contains("#llvm.di_"), "{module}");
        assert_eq!(shape(&written(&module)), shape(&text));
    }
}

#[test]
fn a_distinct_node_is_not_split_between_the_table_and_an_attribute() {
    let module = |other: &str| {
        format!(
            "define void @f(ptr %p) {{\n  store i8 0, ptr %p, !alias.scope !0, !tbaa !3\n  ret void{other}\n}}\n\
             !0 = !{{!1}}\n!1 = distinct !{{!1, !2}}\n!2 = distinct !{{!2}}\n\
             !3 = !{{!4, !4, i64 0}}\n!4 = !{{!\"char\", !5, i64 0}}\n!5 = !{{!\"root\"}}\n"
        )
    };
    assert!(!read(&module("")).contains("llvm.metadata"));
    let pinned = read(&module(", !mine !2, !yours !5"));
    assert!(pinned.contains("alias.scope: !0") && pinned.contains("tbaa = [#tbaa_tag]"), "{pinned}");
    assert_eq!(written(&pinned).matches("distinct").count(), 2);
}

#[test]
fn loops_with_equal_hints_keep_their_own_nodes() {
    let text = |option: &str| {
        format!(
            "define void @f() {{\n  br label %a\na:\n  br i1 true, label %a, label %b, !llvm.loop !0\n\
             b:\n  br label %b, !llvm.loop !1\n}}\n\
             !0 = distinct !{{!0, !2, !3}}\n!1 = distinct !{{!1, !3, !2}}\n\
             !2 = !{{!\"llvm.loop.mustprogress\"}}\n!3 = !{{!\"{option}\"}}\n"
        )
    };
    let module = read(&text("llvm.loop.unroll.disable"));
    assert_eq!(module.matches("loop_annotation = #loop_annotation}").count(), 2, "{module}");
    assert_eq!(written(&module).matches("distinct").count(), 2);
    assert!(!read(&text("llvm.loop.unknown")).contains("loop_annotation"));
    assert!(rewritten(&text("llvm.loop.unknown")).contains("llvm.loop.unknown"));
}
