//! Supplying from Rust what a dialect writes in C++.

use isogloss::define::{ArgumentKind, Directive};
use isogloss::ensure;
use isogloss::ods::{GapKind, LoadedDialect};

use crate::{context_with, in_function, library, read};

const SHARE: &str = "%0 = toy.share 50 percent of %arg4 : i64";

fn percent(kinds: &'static [ArgumentKind<'static>]) -> Directive {
    let directive = Directive::by_arguments(
        |p, arguments| {
            arguments.set_property(0, Some(p.integer::<i64>()?.into()));
            p.expect("percent")
        },
        |fields, p| _ = p.list(fields.property(0).and_then(|share| share.as_i64())).text(" percent"),
    );
    directive.taking(move |found| found == kinds)
}

#[test]
fn a_custom_form_without_its_hook_is_an_error_that_names_the_hook() {
    let error = read(&context_with(&library()), &in_function(SHARE)).unwrap_err();
    assert!(
        error.contains("'toy.share' can only be read in generic form: no hook supplies the directive `Percent`"),
        "{error}"
    );
}

#[test]
fn a_directive_for_other_arguments_is_not_used() {
    let mut library = library();
    library.hooks().directive("toy", "Percent", percent(&[ArgumentKind::Operands]));
    assert!(
        read(&context_with(&library), &in_function(SHARE))
            .unwrap_err()
            .contains("`Percent` that takes these arguments")
    );
}

#[test]
fn hooks_supply_a_directive_a_function_and_a_verifier() {
    let mut library = library();
    let hooks = library.hooks();
    hooks.directive("toy", "Percent", percent(&[ArgumentKind::Property]));
    hooks.function("toy::isShareable", |arguments| Some((!arguments[0].as_type()?.is_bool()).into()));
    hooks.op("toy.share").verifier(|op| {
        ensure!(op, op.attribute("share").and_then(|share| share.as_i64()) <= Some(100), "asks for more than all");
        Ok(())
    });
    let context = context_with(&library);
    assert!(read(&context, &in_function(SHARE)).unwrap().to_string().contains(SHARE));
    assert!(read(&context, &in_function(&SHARE.replace("50", "101"))).unwrap_err().contains("more than all"));
    assert!(
        read(&context, &in_function(&SHARE.replace("%arg4 : i64", "%arg3 : i1"))).unwrap_err().contains("shareable")
    );
    let gaps = LoadedDialect::of(&context, "toy").unwrap().gaps().iter().filter(|gap| gap.subject == "toy.share");
    assert_eq!(gaps.map(|gap| gap.kind).collect::<Vec<_>>(), [GapKind::Effects]);
}

#[test]
fn hooks_supply_the_syntax_of_an_op_with_an_inference_and_that_of_a_type() {
    let mut library = library();
    let hooks = library.hooks();
    hooks
        .op("toy.share")
        .syntax_string("$value `by` $share attr-dict")
        .inference("value", &["share"], |inputs| Some([inputs[0].property()?.ty()?].into_iter().collect()));
    hooks.payload("!toy.blob").syntax_string("`<` custom<Bytes>($bytes) `>`").directive(
        "Bytes",
        |p| Ok(vec![p.integer::<i64>()?.into()]),
        |bytes, p| _ = p.list(bytes[0].as_i64()),
    );
    let printed = read(&context_with(&library), &in_function("%0 = toy.share %arg4 by 5 {of = !toy.blob<0x10>}"))
        .unwrap()
        .to_string();
    assert!(printed.contains("%0 = toy.share %arg4 by 5 {of = !toy.blob<16>}"), "{printed}");
}
