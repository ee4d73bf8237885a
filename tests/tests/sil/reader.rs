//! The reader of Swift's text.

use isogloss::{Context, NESTING_LIMIT, Source, verify};
use isogloss_tests::{compare, run, without_comments};

use super::{check_twins, read};

const INSTRUCTIONS: &str = include_str!("../../mlir/sil/instructions.sil");
const LATER_INSTRUCTIONS: &str = include_str!("../../mlir/sil/later-instructions.sil");
const AUTODIFF: &str = include_str!("../../mlir/sil/autodiff.sil");

#[test]
fn each_instruction_is_read_as_its_op() {
    let files = [
        (INSTRUCTIONS, include_str!("../../mlir/sil/ops.mlir")),
        (LATER_INSTRUCTIONS, include_str!("../../mlir/sil/later-ops.mlir")),
        (AUTODIFF, include_str!("../../mlir/sil/autodiff-ops.mlir")),
    ];
    for (swift, wanted) in files {
        let found = without_comments(&read(swift).unwrap());
        compare(&without_comments(wanted), &found).unwrap_or_else(|why| panic!("{why}"));
    }
}

#[test]
fn an_existential_may_lack_its_any_where_the_protocol_is_not_declared() {
    let open = |operand: &str| {
        format!(
            "import Swift\nprotocol Error {{}}\nclass Plain {{}}\nsil @f : $@convention(thin) () -> () {{\nbb0:\n\
             open_existential_box undef : ${operand} to $*@opened(\"A\", any Error) Self\nunreachable\n}}"
        )
    };
    check_twins([(open("{{Error|Plain}}"), "to be an existential"), (open("{{Error|Imported}}"), "what it opens")]);
}

#[test]
fn line_endings_tabs_and_a_byte_order_mark_change_nothing() {
    for text in [INSTRUCTIONS, LATER_INSTRUCTIONS, AUTODIFF] {
        let indented = text.replace("\n  %", "\n\t%").replace("\n  return", "\n\treturn");
        assert_eq!(read(&format!("\u{feff}{}", indented.replace('\n', "\r\n"))), read(text));
    }
}

#[test]
fn ownership_is_checked_though_the_context_lacks_the_dialect() {
    for destroys in [1, 2] {
        let text = format!(
            "sil [ossa] @f : $@convention(thin) (@owned Builtin.NativeObject) -> () {{\n\
             bb0(%0 : @owned $Builtin.NativeObject):\n{}%1 = tuple ()\nreturn %1 : $()\n}}",
            "destroy_value %0 : $Builtin.NativeObject\n".repeat(destroys)
        );
        let ir = isogloss::sil::read(&Context::new(), &Source::new("f.sil", text)).unwrap().into_ir();
        assert_eq!(verify(ir.root()).is_ok(), destroys == 1);
    }
}

#[test]
fn a_file_that_is_cut_short_never_panics() {
    for text in [INSTRUCTIONS, LATER_INSTRUCTIONS, AUTODIFF] {
        for end in (0..text.len()).step_by(211) {
            let run = run(&["--from=sil"], &text.as_bytes()[..end]);
            assert!(!run.output.is_empty() || run.errors.contains(": error: "), "cut at {end}");
        }
    }
}

#[test]
fn mistakes_in_the_text_are_named() {
    let body = |lines: &str| {
        format!(
            "sil @f : $@convention(thin) (Builtin.Int1) -> () {{\nbb0(%0 : $Builtin.Int1):\n{lines}\nunreachable\n}}"
        )
    };
    check_twins([
        (body("cond_fail {{%0|%1}} : $Builtin.Int1"), "the value `%1` is not defined"),
        (body("fix_lifetime %0 : $Builtin.{{Int1|Int8}}"), "`%0` is a 'i1', not a 'i8'"),
        (body("{{%1|%0}} = tuple ()"), "`%0` is defined twice"),
        (body("{{|%1 =}} debug_step"), "has 0 results here, not 1"),
        (body("br {{bb1|bb2}}\nbb1:"), "the block `bb2` is not defined"),
        (body("unreachable\n{{bb1|bb0}}:"), "the block `bb0` is defined twice"),
        (body("unreachable\nbb1:\n{{|bb2:}}"), "the block `bb1` is empty"),
        (body("debug_step {{|now}}"), "expected the end of the line, not `now`"),
        (body("has_symbol #item {{|: Int}}"), "expected the end of the line, not `:`"),
        (body("%1 = string_literal utf8 \"a{{\"|}}"), "this string is never closed"),
        (body("debug_step{{|, scope 1}}"), "no scope 1 is declared before this"),
        (
            body(
                "br bb2\nbb1:\nfix_lifetime %1 : ${{()|Builtin.Word}}\nunreachable\nbb2:\n%1 = tuple ()\nbr bb1\nbb3:",
            ),
            "`%1` is a",
        ),
        ("// note{{\n|\r}}sil_stage raw".into(), "carriage return alone"),
        ("sil_stage {{raw|cooked}}".into(), "expected `raw`"),
        ("{{func|funk}} f()".into(), "expected a declaration"),
        ("sil_global @g : ${{Builtin.Word|Imported}}".into(), "no type or generic parameter `Imported`"),
        ("import Swift\nsil_global @g : ${{Imported|T}}".into(), "no type or generic parameter `T`"),
        ("import Swift\nsil_global @g : $({{|inout}} Int, Int)".into(), "but no element of a tuple"),
    ]);
}

#[test]
fn what_cannot_be_known_of_a_type_is_no_error() {
    let text = r#"
        import Swift
        struct Point {
          @_hasStorage var x: CInt { get set }
        }
        class Local {
        }
        sil @generic : $@convention(thin) <T where T : Sequence> (@in_guaranteed T) -> @owned Array<T.Element>
        sil @$s1m1fyyF5LocalL_V1yvg : $@convention(thin) (Point, Local, @in_guaranteed String) -> () {
        bb0(%0 : $Point, %1 : $Local, %2 : $*String):
          %3 = struct_extract %0 : $Point, #Point.x
          %4 = struct_extract %3 : $Int32, #Int32._value
          fix_lifetime %4 : $Builtin.Int32
          %5 = struct_extract %1 : $Local, #Local.y
          %6 = function_ref @generic : $@convention(thin) <τ_0_0 where τ_0_0 : Sequence> (@in_guaranteed τ_0_0) -> @owned Array<τ_0_0.Element>
          %7 = apply %6<StringLiteralType>(%2) : $@convention(thin) <τ_0_0 where τ_0_0 : Sequence> (@in_guaranteed τ_0_0) -> @owned Array<τ_0_0.Element>
          release_value %7 : $Array<Character>
          unreachable
        }"#;
    let printed = read(text).unwrap();
    // Each result has the type with which it is used.
    assert!(printed.contains("!sil.named<Int32> -> i32"), "{printed}");
    assert!(printed.contains("-> !sil.named<Array, [!sil.named<Character>]>"), "{printed}");
    assert!(printed.contains("!sil.named<Local> -> !sil.unknown"), "{printed}");
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested =
        |depth: usize| format!("sil_global @g : ${}Builtin.Word{}", "Optional<".repeat(depth), ">".repeat(depth));
    assert!(read(&nested(NESTING_LIMIT / 4)).is_ok());
    let doubling: String = (1..64).map(|at| format!("typealias A{at} = (A{0}, A{0})\n", at - 1)).collect();
    let types = "struct S {\n".repeat(NESTING_LIMIT + 1);
    let suffixes = format!("typealias A = Builtin.Word{}", "?".repeat(NESTING_LIMIT + 1));
    for text in [nested(NESTING_LIMIT + 1), doubling, types, suffixes] {
        assert!(read(&text).unwrap_err().contains("limit"));
    }
    assert!(read("typealias A = (B, B)\ntypealias B = [A]\nstruct S {\n  var s: S\n}\nclass C : C {}").is_ok());
}

#[test]
fn what_the_text_does_not_spell_out_is_limited_in_all() {
    let functions = |count: usize, instruction: &str| {
        let function = |at| {
            format!("sil @f{at} : $@convention(thin) (S) -> () {{\nbb0(%0 : $S):\n{instruction}\nunreachable\n}}\n")
        };
        let doubling: String = (1..12).map(|at| format!("typealias A{at} = (A{0}, A{0})\n", at - 1)).collect();
        format!(
            "typealias A0 = Builtin.Word\n{doubling}struct S {{\nvar a: A11\n}}\n{}",
            (0..count).map(function).collect::<String>()
        )
    };
    for instruction in ["struct_extract %0 : $S, #S.a", "destructure_struct %0 : $S", "fix_lifetime undef : $A11"] {
        assert_eq!(read(&functions(2, instruction)).err(), None);
        let [parallel, serial] = ["=false", ""].map(|value| {
            run(&["--from=sil", &format!("--mlir-disable-threading{value}")], functions(400, instruction)).errors
        });
        assert!(parallel.contains("limit") && parallel.matches("error:").count() == 1, "{parallel}");
        assert_eq!(parallel, serial);
    }
}

#[test]
fn generic_signatures_are_limited() {
    let function = |parameters: usize, requirements: usize| {
        let names: String = (1..parameters).map(|at| format!(", T{at}")).collect();
        let all = vec!["T : AnyObject"; requirements].join(", ");
        read(&format!("sil @f : $@convention(thin) <T{names} where {all}> () -> ()"))
    };
    assert_eq!(function(256, 1024).err(), None);
    assert!(function(257, 1).unwrap_err().contains("limit of 256"));
    assert!(function(1, 1025).unwrap_err().contains("limit of 1024"));
}

#[test]
fn the_initial_value_of_a_global_is_not_dead_code() {
    let text = "sil_global @g : $Builtin.Int64 = {\n%initval = integer_literal $Builtin.Int64, 7\n}";
    let run = run(&["--from=sil", "--canonicalize", "--cse"], text);
    assert!(run.output.contains("value = 7") && run.output.contains("sil.initial_value %0"), "{}", run.errors);
}

#[test]
fn operands_without_a_type_count_toward_the_limit() {
    let tuple = format!("({}Builtin.Word)", "Builtin.Word, ".repeat(5000));
    let function = |uses: usize| {
        let ty = format!("$@convention(thin) ({tuple}) -> ()");
        format!("sil @f : {ty} {{\nbb0(%0 : ${tuple}):\nmystery {}\nunreachable\n}}", "%0 ".repeat(uses))
    };
    let errors = |uses| run(&["--from=sil"], function(uses)).errors;
    assert!(!errors(2).contains("error:") && errors(5000).contains("limit"));
}
