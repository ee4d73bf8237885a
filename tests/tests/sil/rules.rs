//! Each rule of an op, in Swift's text: `{{near miss|mistake}}`.

use super::check_twins;

const DECLARATIONS: &str = "
    import Swift
    class Node { var bit: Builtin.Int1 }
    class Leaf : Node {}
    class Other {}
    struct Plain { var bit: Builtin.Int1 }
    enum Slot { case empty, full(Node) }
    protocol Tool {}
    protocol Shared : AnyObject {}
    sil_global @word : $Builtin.Word
    sil @plain : $@convention(thin) () -> ()
";

const SHORT: [(&str, &str); 7] = [
    ("BIT", "Builtin.Int1"),
    ("WORD", "Builtin.Word"),
    ("POINTER", "Builtin.RawPointer"),
    ("THIN", "@convention(thin)"),
    ("CLOSURE", "@callee_guaranteed"),
    ("OPENED", "@opened(\"A\", any Tool) Self"),
    ("; ", "\n"),
];

fn module(text: &str) -> String {
    SHORT.iter().fold(format!("{DECLARATIONS}{text}"), |text, (short, long)| text.replace(short, long))
}

/// Checks the twins of some bodies. The operand `undef` spares them arguments.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let function = |body| module(&format!("sil @f : $THIN () -> () {{; bb0:; {body}; unreachable; }}"));
    check_twins(cases.iter().map(|&(body, message)| (function(body), message)));
}

#[test]
fn types_are_legal() {
    let open = "%0 = open_existential_addr immutable_access undef : $*any Tool to $*OPENED";
    check(&[
        ("alloc_stack $(BIT, {{@thin|}} Node.Type)", "has no representation"),
        ("alloc_stack $THIN () {{|throws}} -> ()", "`throws`"),
        ("alloc_stack $CLOSURE <A> (@in {{A|τ_0_1}}) -> ()", "is in scope"),
        ("alloc_stack $THIN ({{@in|@out}} Node) -> ()", "only a result can be passed as `out`"),
        ("alloc_stack $THIN () -> {{@out|@in}} Node", "a result cannot be passed as `in`"),
        ("alloc_stack ${{@yield_once|}} THIN () -> @yields BIT", "only a coroutine can yield"),
        ("alloc_stack ${{@thick|@thin}} any Tool.Type", "cannot be thin"),
        ("alloc_box ${ var {{@thick|}} Node.Type }", "has no representation"),
        ("metatype $@thick {{|@dynamic_self}} Node.Type", "uses dynamic `Self`"),
        (&format!("{{{{{open}|}}}}; alloc_stack $OPENED"), "which nothing in its function opens"),
        (&format!("{open}; {{{{|{}}}}}", open.replace("%0", "%1")), "opens the archetype \"A\" again"),
        (&format!("{{{{|alloc_stack $OPENED}}}}; {open}"), "where its opening does not dominate"),
        (
            &format!(
                "cond_br undef, bb1, bb2; bb1:; {open}; br bb3(undef : $OPENED); bb2:; {{{{unreachable|br bb3(undef : $OPENED)}}}}; bb3(%1 : $OPENED):"
            ),
            "starts a block with an argument that uses",
        ),
    ]);
}

#[test]
fn objects_and_memory() {
    check(&[
        ("alloc_ref ${{Node|Plain}}", "needs its result to be a class"),
        ("alloc_ref [objc] ${{Node|Plain}}", "needs its result to be a reference"),
        ("alloc_ref [tail_elems $BIT * undef : ${{WORD|Plain}}] $Node", "to be a builtin integer"),
        ("alloc_ref {{|[objc]}} [tail_elems $BIT * undef : $WORD] $Node", "tail elements"),
        ("alloc_ref_dynamic undef : ${{@thick|@thin}} Node.Type, $Node", "a thick metatype"),
        ("alloc_ref_dynamic [objc] undef : ${{@objc_metatype|@thick}} Node.Type, $Node", "an Objective-C metatype"),
        ("dealloc_ref undef : ${{Node|AnyObject}}", "to be a class"),
        ("%0 = alloc_ref {{[stack]|}} $Node; dealloc_stack_ref %0 : $Node", "that is marked `stack`"),
        (
            "%0 = {{alloc_stack $|global_addr @word : $*}}WORD; dealloc_stack %0 : $*WORD",
            "the result of an `alloc_stack`",
        ),
        (
            "%0 = {{begin_access [read] [static] undef : $*|alloc_stack $}}BIT; end_access %0 : $*BIT",
            "a `begin_access`",
        ),
        ("ref_element_addr undef : ${{Node|Leaf}}, #Node.bit", "no stored field"),
        ("class_method undef : ${{Node|Plain}}, #Node.f, $@convention(method) (Node) -> ()", "an instance or a class"),
        ("%0 = tuple (); store %0 to undef : $*{{()|BIT}}", "the stored value"),
        ("%0 = alloc_stack $BIT; copy_addr %0 to undef : $*{{BIT|WORD}}", "needs its source"),
        ("load undef : $*any {{Shared|Tool}}", "exists only in memory"),
        ("br bb1(undef : ${{|*}}BIT); bb1(%0 : ${{|*}}BIT):", "cannot pass an address"),
        ("integer_literal $Builtin.Int8, {{255|256}}", "is not a value of"),
        ("load undef : ${{*|}}BIT", "to be an address"),
        ("tuple_addr_constructor [init] undef : $*{{()|BIT}} with ()", "to be a tuple"),
        ("global_addr @word : $*{{WORD|BIT}}", "the type of @word"),
        ("function_ref @plain : $THIN ({{|BIT}}) -> ()", "the type of @plain"),
        ("function_ref @{{plain|word}} : $THIN () -> ()", "not a 'sil.func'"),
        ("integer_literal ${{WORD|Plain}}, 1", "a builtin integer"),
        ("metatype $@thick {{(any Tool)|any Tool}}.Type", "the metatype of one type"),
    ]);
}

#[test]
fn references() {
    check(&[
        ("strong_retain undef : ${{{ var BIT } |Slot}}", "to be a reference"),
        ("strong_release undef : ${{any Shared|any Tool}}", "to be a reference"),
        ("strong_release undef : ${{CLOSURE|THIN}} () -> ()", "to be a reference"),
        ("ref_to_unowned undef : ${{Node|Plain}} to $@sil_unowned {{Node|Plain}}", "a reference to an object"),
        ("ref_to_unowned undef : $Node to $@sil_unowned {{Node|Leaf}}", "the strong value"),
        ("unowned_retain undef : ${{@sil_unowned|@sil_unmanaged}} Node", "needs unowned storage"),
        ("load_weak undef : $*@sil_weak {{Optional<Node>|Node}}", "to be optional"),
        ("upcast undef : ${{Leaf|Other}} to $Node", "no superclass"),
        ("upcast undef : ${{Leaf|Node}} to $Node", "the type that its operand has"),
        ("upcast undef : $Leaf to ${{Node|Plain}}", "to be a class"),
        ("unchecked_ref_cast undef : ${{Optional<Leaf>|WORD}} to $Node", "its operand"),
        ("raw_pointer_to_ref undef : $POINTER to ${{Node|CLOSURE () -> ()}}", "its result"),
        ("ref_to_raw_pointer undef : ${{Node|Plain}} to $POINTER", "its operand"),
        ("unchecked_trivial_bit_cast undef : $WORD to ${{Plain|Slot}}", "to be trivial"),
    ]);
}

#[test]
fn aggregates_and_existentials() {
    check(&[
        ("struct $Plain (undef : ${{BIT|WORD}})", "field #0"),
        ("struct ${{Plain|Node}} (undef : $BIT)", "works on a struct"),
        ("%0 = struct_extract undef : $Plain, #Plain.bit; fix_lifetime %0 : ${{BIT|WORD}}", "is a 'i1'"),
        ("tuple_extract undef : $(BIT, BIT), {{1|2}}", "the element #2"),
        ("%0 = tuple (); tuple $({{()|BIT}}, ()) (%0, %0)", "element #0"),
        ("enum $Slot, #Slot.{{empty|full}}!enumelt", "lacks the payload"),
        ("enum $Slot, #Slot.{{full|empty}}!enumelt, undef : $Node", "takes none"),
        ("inject_enum_addr undef : $*Slot, #Slot.{{empty|other}}!enumelt", "no case"),
        ("unchecked_enum_data undef : $Slot, #Slot.{{full|empty}}!enumelt", "has no payload"),
        ("%0 = tuple (); select_enum undef : $Slot, default %0 : ${{()|BIT}}", "each choice"),
        ("switch_enum undef : $Slot, case #Slot.empty!enumelt: bb1{{, default bb1|}}; bb1:", "needs a default"),
        ("switch_enum undef : $Slot, case #Slot.empty: bb1, case #Slot.{{full|empty}}: bb1; bb1:", "twice"),
        (
            "switch_enum undef : $Optional<BIT>, case #Optional.some: bb1, default bb2; bb1(%0 : ${{BIT|WORD}}):; br bb2; bb2:",
            "successor #0",
        ),
        ("%0 = tuple (); switch_value undef : ${{()|BIT}}, case %0: bb1; bb1:", "each case"),
        ("cond_br undef, bb1, {{bb2|bb1}}; bb1:; br bb2; bb2:", "two different successors"),
        (
            "checked_cast_br Node in undef : $Node to Leaf, bb1, bb2; bb1(%0 : ${{Leaf|Node}}):; br bb2; bb2:",
            "first successor",
        ),
        ("init_existential_addr undef : $*{{any Tool|Plain}}, $Plain", "an existential"),
        ("init_existential_ref undef : $Node : $Node, $any {{Shared|Tool}}", "only classes can be"),
        ("open_existential_addr immutable_access undef : $*any Tool to $*{{OPENED|Plain}}", "an opened archetype"),
        ("open_existential_addr immutable_access undef : $*{{any Tool|Any}} to $*OPENED", "what it opens"),
        ("alloc_pack ${{Pack{BIT} |BIT}}", "to be a pack"),
    ]);
}

#[test]
fn calls() {
    let (throwing, blocks) = ("$THIN () -> (BIT, @error any Error), normal bb1, error bb2", "unreachable; bb2");
    check(&[
        ("apply undef({{|undef}}) : $THIN () -> ()", "needs 0 arguments"),
        ("%0 = alloc_ref ${{Node|Leaf}}; apply undef(%0) : $THIN (Node) -> ()", "argument #0"),
        ("%0 = alloc_stack $BIT; apply undef<{{BIT, WORD|WORD, BIT}}>(%0) : $THIN <A, B> () -> @out A", "argument #0"),
        ("apply undef{{<BIT>|}}() : $THIN <A> () -> ()", "has 1 generic parameter, but is given 0"),
        ("apply undef{{|<BIT>}}() : $THIN () -> ()", "has 0 generic parameters"),
        ("apply undef<{{Leaf|Plain}}>() : $THIN <A where A : AnyObject> () -> ()", "only a class"),
        ("apply {{[nothrow]|}} undef() : $THIN () -> @error any Error", "takes a `try_apply`"),
        ("apply {{|[nothrow]}} undef() : $THIN () -> ()", "is marked `nothrow`"),
        ("apply {{[noasync]|}} undef() : $THIN @async () -> ()", "asynchronous"),
        ("{{begin_apply|apply}} undef() : $@yield_once THIN () -> ()", "takes a `begin_apply`"),
        ("{{apply|begin_apply}} undef() : $THIN () -> ()", "no coroutine"),
        ("(%0, %1) = begin_apply undef() : $@yield_once THIN () -> @yields BIT; end_apply {{%1|%0}}", "its token"),
        (
            &format!("try_apply undef() : {throwing}; bb1(%0 : ${{{{BIT|()}}}}):; {blocks}(%1 : $any Error):"),
            "normal successor",
        ),
        (
            &format!("try_apply undef() : {throwing}; bb1(%0 : $BIT):; {blocks}{{{{(%1 : $any Error)|}}}}:"),
            "error successor",
        ),
        (
            "try_apply undef() : $THIN () -> {{@error BIT|()}}, normal bb1, error bb2; bb1(%0 : $()):; unreachable; bb2(%1 : $BIT):",
            "no error result",
        ),
        ("partial_apply undef(undef{{|, undef}}) : $THIN (BIT) -> ()", "binds 2 arguments"),
        ("%0 = tuple (); partial_apply undef(%0) : $THIN ({{BIT, ()|(), BIT}}) -> ()", "argument #0"),
        (
            "%0 = partial_apply undef() : $THIN () -> (); strong_release %0 : $@callee_{{owned|guaranteed}} () -> ()",
            "`%0` is a",
        ),
        (
            "witness_method $Plain, #Tool.f : $@convention({{witness_method: Tool|method}}) <A> () -> ()",
            "a generic witness method",
        ),
        (
            "%0 = integer_literal $WORD, 8; br bb1(%0 : $WORD); bb1(%1 : $WORD):; builtin \"int_lifetime_end_RawPointer\"({{%0|%1}} : $WORD) : $()",
            "its size",
        ),
    ]);
}

#[test]
fn functions_convert_only_to_what_is_called_alike() {
    let conversions = [
        ("THIN () -> ()", "@convention({{thin|c}}) () -> ()", "representations"),
        ("CLOSURE () -> ()", "{{@Sendable|@async}} CLOSURE () -> ()", "asynchronous"),
        ("CLOSURE () -> ()", "{{|@noescape}} CLOSURE () -> ()", "may escape"),
        ("THIN (BIT) -> ()", "THIN (BIT{{|, BIT}}) -> ()", "1 and 2 parameters"),
        ("THIN (@owned Node) -> ()", "THIN ({{@owned|@guaranteed}} Leaf) -> ()", "pass parameter #0"),
        ("THIN (Node) -> ()", "THIN (Optional<{{Other|Plain}}>) -> ()", "parameter #0 is"),
        ("THIN (Node) -> ()", "THIN ({{AnyObject|any Shared}}) -> ()", "parameter #0 is"),
        ("THIN ((Node, BIT)) -> ()", "THIN ((Leaf, {{BIT|WORD}})) -> ()", "parameter #0 is"),
        ("THIN (CLOSURE (Node) -> ()) -> ()", "THIN (CLOSURE ({{Leaf|BIT}}) -> ()) -> ()", "parameter #0 is"),
        ("THIN () -> @thick Node.Type", "THIN () -> {{@thick|@thin}} Leaf.Type", "result #0 is"),
        ("THIN () -> @out Node", "THIN () -> {{@out|@owned}} Plain", "pass result #0"),
        ("THIN () -> @error Node", "THIN () -> {{()|@error Plain}}", "error #0 is"),
    ];
    for (from, to, message) in conversions {
        check(&[(&format!("convert_function undef : ${from} to ${to}"), message)]);
    }
    check(&[
        ("thin_to_thick_function undef : $THIN () -> Leaf to $CLOSURE () -> {{Leaf|Node}}", "the same results"),
        ("thin_to_thick_function undef : $THIN () -> () to $CLOSURE ({{|BIT}}) -> ()", "the same parameters"),
        ("thin_to_thick_function undef : ${{THIN|CLOSURE}} () -> () to $CLOSURE () -> ()", "to be thin"),
        (
            "convert_escape_to_noescape undef : $CLOSURE () -> () to ${{@noescape|}} CLOSURE () -> ()",
            "one that may not",
        ),
    ]);
}

#[test]
fn a_body_fits_the_type_of_its_function() {
    let cases = [
        ("THIN (BIT) -> @out WORD", "bb0({{%1 : $*WORD, |}}%0 : $BIT):; unreachable", "needs 2 entry arguments"),
        ("{{THIN|CLOSURE}} () -> ()", "unreachable", "has no context"),
        ("THIN () -> (BIT, WORD)", "return undef : ${{(BIT, WORD)|BIT}}", "the returned value"),
        ("THIN () -> {{@error BIT|()}}", "throw undef : $BIT", "no error result"),
        ("THIN () -> @error BIT", "{{throw undef : $BIT|throw_addr}}", "throws directly"),
        ("{{@yield_once|}} THIN () -> ()", "unwind", "only in a coroutine"),
        (
            "@yield_once THIN () -> @yields BIT",
            "yield undef : ${{BIT|WORD}}, resume bb1, unwind bb2; bb1:; unreachable; bb2:; unwind",
            "yielded value #0",
        ),
        ("THIN {{@async|}} () -> ()", "get_async_continuation BIT; unreachable", "only in an asynchronous function"),
        (
            "THIN ({{Node|Plain}}) -> ()",
            "bb0(%0 : ${{Node|Plain}}):; metatype $@thick @dynamic_self Node.Type; unreachable",
            "dynamic `Self`",
        ),
    ];
    check_twins(cases.map(|(ty, body, message)| (module(&format!("sil @f : ${ty} {{; {body}; }}")), message)));
}
