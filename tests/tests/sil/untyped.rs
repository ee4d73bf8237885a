//! Operands without types, as Swift prints them since 6.1.

use super::{check_twins, read};

/// The length of the type at the start of `text`.
fn type_length(text: &str) -> usize {
    const ENDS: [&str; 11] = [",", " to ", " on ", " of ", " as ", " into ", " with ", " : ", " //", " !", "\n"];
    let mut depth = 0;
    for (at, sign) in text.char_indices() {
        let closes = ")]>}".contains(sign) && !text[..at].ends_with('-');
        if depth == 0 && (closes || ENDS.iter().any(|end| text[at..].starts_with(end))) {
            return at;
        }
        depth = depth + usize::from("([<{".contains(sign)) - usize::from(closes);
    }
    text.len()
}

/// `text` without the type of any operand that is a named value.
fn without_operand_types(text: &str) -> String {
    let typed = regex::Regex::new(r"%\w+( : )\$").unwrap();
    let mut result = String::new();
    for mut line in text.split_inclusive('\n') {
        let is_instruction = line.starts_with("  ");
        while let Some(colon) = typed.captures(line).and_then(|it| it.get(1)).filter(|_| is_instruction) {
            let (before, after) = (&line[..colon.start()], &line[colon.end()..]);
            // After the last choice of a select stands the type of its result.
            if before.contains("case #") {
                break;
            }
            result += before;
            line = &after[type_length(after)..];
        }
        result += line;
    }
    result
}

fn op_names(printed: &str) -> Vec<&str> {
    regex::Regex::new(r"(?m)(^ +|= )sil\.\w+").unwrap().find_iter(printed).map(|it| it.as_str()).collect()
}

#[test]
fn each_instruction_is_read_without_them() {
    let typed = include_str!("../../mlir/sil/instructions.sil");
    let untyped = without_operand_types(typed);
    assert!(untyped.contains("copy_addr [take] %4 to [init] %0\n") && untyped.len() < typed.len() - 2000);
    assert_eq!(op_names(&read(&untyped).unwrap()), op_names(&read(typed).unwrap()));
}

fn function(signature: &str, arguments: &str, body: &str) -> String {
    format!(
        "import Swift
         class Node {{ var next: Node? }}
         struct Pair {{ var node: Node\n var labelled: (a: Node, b: Int) }}
         sil @look : $@convention(thin) (@guaranteed Node) -> ()
         sil [ossa] @f : $@convention(thin) {signature} {{\nbb0({arguments}):\n{}\n}}",
        body.replace("; ", "\n")
    )
}

#[test]
fn a_value_may_be_used_above_its_definition() {
    let body = |uses: &str| {
        let rest =
            "bb2:; %1 = struct_element_addr %2, #Pair.node; br bb1; bb3:; %2 = begin_access [read] [static] %0; br bb2";
        function(
            "(@inout Pair) -> ()",
            "%0 : $*Pair",
            &format!("br bb3; bb1:; {uses}; end_access %2; %9 = tuple (); return %9; {rest}"),
        )
    };
    let printed = read(&body("%3 = load [copy] %1; %4 = move_value %3; destroy_value %4")).unwrap();
    assert!(!printed.contains("unknown"), "{printed}");
    check_twins([
        (body("%3 = load [copy] %1; {{destroy_value %3|}}"), "never consumed"),
        (body("%3 = load [{{copy|trivial}}] %1; {{destroy_value %3|}}"), "needs a type that is trivial"),
        (body("%3 = load_borrow %1; %4 = ref_element_addr %3, #Node.{{next|last}}; end_borrow %3"), "no stored field"),
        (body("%3 = load_borrow %1; end_borrow %3 : ${{Node|Pair}}"), "Pair"),
    ]);
}

#[test]
fn a_type_flows_back_from_a_use_and_on_to_the_other_uses() {
    let look = "%l = function_ref @look : $@convention(thin) (@guaranteed Node) -> ()";
    let body = |rest: &str| {
        let start = "%1 = struct_element_addr %0, #Imported.field; %2 = load_borrow %1; %3 = begin_borrow %2";
        function("(@inout Imported) -> ()", "%0 : $*Imported", &format!("{start}; {look}; {rest}; unreachable"))
    };
    let printed = read(&body("apply %l(%3)")).unwrap();
    assert!(!printed.contains("unknown"), "{printed}");
    check_twins([
        (body("apply %l(%3); ref_element_addr %2, #Node.{{next|last}}"), "no stored field"),
        (body("{{|apply %l(%3)}}; %4 = load [trivial] %1"), "needs a type that is trivial"),
    ]);
}

#[test]
fn what_goes_to_a_block_gets_the_very_type_of_its_argument() {
    let weak = "%1 = struct_element_addr %0, #Imported.field; %2 = load_weak %1; br bb1(%2); bb1(%3 : @owned $Node?):";
    let printed =
        read(&function("(@inout Imported) -> ()", "%0 : $*Imported", &format!("{weak}; unreachable"))).unwrap();
    assert!(printed.contains("-> !sil.address<!sil.storage<weak, !sil.optional<!sil.named<Node>>>>"), "{printed}");
    let tuple = "%1 = tuple (%0, %0); %2 = copy_value %1; br bb1(%2); bb1(%3 : @owned $(a: Node, b: {{Node|Int}})):; unreachable";
    check_twins([(function("(@guaranteed Node) -> ()", "%0 : @guaranteed $Node", tuple), "as argument #0")]);
}

#[test]
fn the_numbers_of_the_library_get_their_types() {
    let body = "%2 = struct_extract %0, #Int._value; %3 = builtin \"cmp_eq_Int32\"(%2, %2) : $Builtin.Int1; \
                %4 = struct_extract %1, #UInt8._value; unreachable";
    let printed = read(&function("(Int, UInt8) -> ()", "%0 : $Int, %1 : $UInt8", body)).unwrap();
    assert!(printed.contains("!sil.named<Int> -> i32") && printed.contains("!sil.named<UInt8> -> i8"), "{printed}");
}

#[test]
fn values_that_define_each_other_do_not_hang() {
    let cycle = "unreachable; bb1:; %1 = copyable_to_moveonlywrapper [owned] %2; %2 = tuple (%1, %0); br bb1";
    assert_eq!(read(&function("(Int) -> ()", "%0 : $Int", cycle)).err(), None);
}
