//! The rules of what came with Swift 6.1 and later, and of automatic differentiation: `{{near miss|mistake}}`.

use super::check_twins;

const SHORT: [(&str, &str); 7] = [
    ("MODIFY", "$@yield_once_2 THIN () -> @yields @inout Node"),
    ("LEND", "$@convention(method) (@guaranteed Node) -> @guaranteed Node"),
    ("DERIVATIVE", "(Float, Int) -> (Float, @owned CLOSURE (Float) -> Float)"),
    ("POWER", "(Float, Int) -> Float"),
    ("THIN", "@convention(thin)"),
    ("CLOSURE", "@callee_guaranteed"),
    ("; ", "\n"),
];

fn module(text: &str) -> String {
    let declarations = "import Swift; class Node {}; struct Window : ~Escapable { var start: Int }; \
        sil @modify : MODIFY; sil @lend : LEND; sil @power : $THIN POWER; sil @derivative : $THIN DERIVATIVE; ";
    SHORT.iter().fold(format!("{declarations}{text}"), |text, (short, long)| text.replace(short, long))
}

/// Checks the twins of some bodies, which get `%owned`, `%lent` and `%number`, and end by destroying the first.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let function = |body| {
        module(&format!(
            "sil [ossa] @f : $THIN (@owned Node, @guaranteed Node, Int) -> () {{; \
             bb0(%owned : @owned $Node, %lent : @guaranteed $Node, %number : $Int):; \
             {body}; destroy_value %owned; %end = tuple (); return %end; }}"
        ))
    };
    check_twins(cases.iter().map(|&(body, message)| (function(body), message)));
}

#[test]
fn the_result_of_borrowed_stands_for_its_argument() {
    let reborrow = |rest: &str| format!("%0 = begin_borrow %owned; br bb1(%0); bb1(%1 : @reborrow $Node):; {rest}");
    let listed = |rest: &str| reborrow(&format!("%2 = borrowed %1 from (%owned); {rest}"));
    let onward = "br bb2(%2); bb2(%3 : @reborrow $Node):; %4 = borrowed %3 from (%owned)";
    check(&[
        (&listed("{{end_borrow %2|}}"), "the borrow is never ended"),
        (&listed("end_borrow %2; {{|end_borrow %2}}"), "the borrow is ended twice"),
        (&listed("end_borrow %2; {{|fix_lifetime %2}}"), "used after it was ended"),
        (&listed("{{end_borrow|destroy_value}} %2"), "cannot be consumed"),
        (&listed("end_borrow {{%2|%1}}"), "in the place of the result of its `borrowed`"),
        (&listed("{{|%3 = borrowed %1 from (%owned)}}; end_borrow %2"), "another `borrowed` has taken"),
        (&listed(&format!("{onward}; {{{{end_borrow %4|}}}}")), "the borrow is never ended"),
        (&listed(&format!("{onward}; end_borrow %4; {{{{|fix_lifetime %2}}}}")), "used after it was ended"),
        (&reborrow("%2 = borrowed %1 from ({{%owned|%lent}}); end_borrow %2"), "does not list a value"),
    ]);
}

#[test]
fn borrowed_takes_a_guaranteed_argument_that_its_enclosing_values_outlive() {
    let passed = "br bb1(%lent); bb1(%1 : @guaranteed $Node):";
    let adjacent =
        "%0 = copy_value %lent; %1 = begin_borrow %0; br bb1(%0, %1); bb1(%2 : @owned $Node, %3 : @reborrow $Node):";
    check(&[
        (&format!("{passed}; %2 = borrowed {{{{%1|%lent}}}} from ()"), "a block argument that branches pass"),
        (&format!("{passed}; %2 = borrowed %1 from (%lent); {{{{|end_borrow %2}}}}"), "begins no borrow"),
        (
            &format!(
                "%0 = copy_value %lent; {passed}; %2 = borrowed %1 from (%lent{{{{|, %0}}}}); destroy_value %0; fix_lifetime %2"
            ),
            "used after it was consumed",
        ),
        (
            &format!(
                "{adjacent}; %4 = borrowed %3 from (%2); {{{{end_borrow %4; destroy_value %2|destroy_value %2; end_borrow %4}}}}"
            ),
            "used after it was consumed",
        ),
        (&format!("{adjacent}; %4 = borrowed %3 from ({{{{%2|}}}}); end_borrow %4; destroy_value %2"), "does not list"),
        (
            "%0 = copy_value %lent; br bb1(%0); bb1(%1 : @owned $Node):; {{|%2 = borrowed %1 from ()}}; destroy_value %1",
            "a guaranteed argument or a reborrow",
        ),
    ]);
    let plain = "sil {{[ossa]|}} @f : $THIN () -> () {; bb0:; br bb1(undef : $Node); bb1(%0 : @guaranteed $Node):; \
                 %1 = borrowed %0 from (); unreachable; }";
    check_twins([(module(plain), "only in a function with ownership")]);
}

#[test]
fn variables_of_trivial_types_are_marked() {
    let imported = "%0 = move_value [var_decl] undef : $Imported";
    check(&[
        ("%0 = move_value {{[var_decl]|}} %number; extend_lifetime %0", "needs a type that is not trivial"),
        (
            "%0 = copy_value %lent; %1 = move_value [var_decl] %0; {{destroy_value|extend_lifetime}} %1",
            "never consumed",
        ),
        (&format!("{imported}; {{{{extend_lifetime %0|destroy_value %0; destroy_value %0}}}}"), "consumed twice"),
        ("%0 = copy_value %lent; destroy_value %0; {{end_formal_scope|ignored_use}} %0", "used after it was consumed"),
        ("%0 = struct $Window (%number); %1 = copy_value %0; {{destroy_value %1|}}", "never consumed"),
    ]);
}

#[test]
fn coroutines_and_allocations_that_are_not_nested() {
    let begin = "%0 = function_ref @modify : MODIFY; (%1, %2, %3) = begin_apply %0() : MODIFY";
    check(&[
        (&format!("{begin}; end_apply %2 as $(); {{{{dealloc_stack %3|}}}}"), "never ended"),
        (&format!("{begin}; end_apply %2 as $(); dealloc_stack {{{{%3|%1}}}}"), "the result of an `alloc_stack`"),
        (&format!("{begin}; end_apply %2 as ${{{{()|Int}}}}; dealloc_stack %3"), "needs its result to be"),
        (
            "%0 = alloc_stack {{[non_nested]|}} $Int; %1 = alloc_stack $Int; dealloc_stack %0; dealloc_stack %1",
            "before a later",
        ),
        ("%0 = alloc_stack [non_nested] $Int; {{dealloc_stack %0|}}", "never ended"),
        ("%0 = {{alloc_pack_metadata|alloc_stack}} $(); dealloc_pack_metadata %0", "an `alloc_pack_metadata`"),
    ]);
}

#[test]
fn results_that_are_borrowed() {
    let call = "%0 = function_ref @lend : LEND; %1 = copy_value %lent; %2 = apply %0(%1) : LEND";
    check(&[(&format!("{call}; destroy_value %1; {{{{|fix_lifetime %2}}}}"), "used after it was consumed")]);
    let accessor = |result: &str, body: &str| {
        module(&format!(
            "sil [ossa] @f : $THIN (@guaranteed Node) -> {result} Node {{; bb0(%0 : @guaranteed $Node):; {body}; }}"
        ))
    };
    check_twins([
        (accessor("@guaranteed", "%1 = {{unchecked_ownership|copy_value}} %0; return %1"), "must be borrowed"),
        (accessor("@guaranteed", "%1 = begin_borrow %0; return_borrow %1 from_scopes ({{%1|}})"), "never ended"),
        (accessor("{{@guaranteed|@owned}}", "return_borrow %0 from_scopes ()"), "whose result is `guaranteed`"),
        (accessor("{{@guaranteed|@guaranteed_address}}", "return %0"), "needs the returned value to be"),
    ]);
}

#[test]
fn bundles_of_functions() {
    let bundle = |indices: &str| format!("%0 = differentiable_function {indices} undef : $THIN POWER");
    let plain = bundle("[parameters 0] [results 0]");
    let linear = "%0 = linear_function [parameters 0] undef : $THIN POWER";
    let closure = "%0 = function_ref @power : $THIN POWER; %1 = partial_apply [callee_guaranteed] %0() : $THIN POWER; \
                   %2 = differentiable_function [parameters 0] [results 0] %1";
    check(&[
        (&bundle("[parameters {{1|2}}] [results 0]"), "names parameter #2"),
        (&bundle("[parameters 0] [results {{0|1}}]"), "names result #1"),
        (&bundle("[parameters {{0 1|1 0}}] [results 0]"), "in rising order"),
        (&bundle("[parameters {{0|}}] [results 0]"), "at least one parameter"),
        (
            &format!("{plain} with_derivative {{undef : $THIN DERIVATIVE, undef : $THIN {{{{DERIVATIVE|POWER}}}} }}"),
            "needs its VJP to be",
        ),
        (&format!("{plain}; {{{{|linear_function [parameters 0] %0}}}}"), "a function without derivatives"),
        (&format!("{plain}; differentiable_function_extract [{{{{vjp|transpose}}}}] %0"), "cannot extract"),
        (&format!("{linear}; linear_function_extract [{{{{transpose|jvp}}}}] %0"), "cannot extract"),
        (
            &format!("{linear}; {{{{linear|differentiable}}}}_function_extract [original] %0"),
            "a differentiable function",
        ),
        (&format!("{plain}; differentiable_function_extract [jvp] %0 as $THIN {{{{DERIVATIVE|POWER}}}}"), "its result"),
        (&format!("{plain}; fix_lifetime %0 : ${{{{@differentiable(reverse)|}}}} THIN POWER"), "`%0` is a"),
        (&format!("{closure}; {{{{destroy_value %2|}}}}"), "never consumed"),
        (&format!("{closure}; destroy_value %2; {{{{|destroy_value %1}}}}"), "consumed twice"),
        (
            &format!("{closure}; {{{{|differentiable_function_extract [jvp] %2}}}}; destroy_value %2"),
            "must be borrowed",
        ),
    ]);
}

#[test]
fn differentiability_witnesses() {
    let witness = "sil_differentiability_witness [reverse] [parameters 0] [results 0] @power : $THIN POWER";
    let user = |start: &str, end: &str| {
        module(&format!(
            "{witness}; sil @f : $THIN () -> () {{; bb0:; \
             differentiability_witness_function {start} [results 0] @power : $THIN POWER {end}; unreachable; }}"
        ))
    };
    check_twins([
        (module(&witness.replace("@power", "@{{power|gone}}")), "@gone"),
        (module(&witness.replace("parameters 0", "parameters {{0|5}}")), "names parameter #5"),
        (
            module(&format!("{witness} {{; vjp: @{{{{derivative|power}}}} : $THIN DERIVATIVE; }}")),
            "needs its VJP to have",
        ),
        (user("[vjp] [reverse] [parameters {{0|1}}]", ""), "needs a witness"),
        (user("[{{vjp|original}}] [reverse] [parameters 0]", ""), "can give only"),
        (user("[jvp] [reverse] [parameters 0]", "as $THIN {{DERIVATIVE|POWER}}"), "2 parameters and 2 results"),
    ]);
}
