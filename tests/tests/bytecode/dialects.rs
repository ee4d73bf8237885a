//! What dialects decide: the layout of properties, their own encodings, and their versions.

use isogloss::bytecode::{Encodings, LATEST_VERSION, PropertyEncoding, PropertyLayout, WriteOptions};
use isogloss::define::{Arity, AttributeSet, OpDescription, ParametricDescription, ParametricType, Presence, TypeSet};
use isogloss::{Attribute, Context, Ir, Registry, Type};
use isogloss_tests::{context, read};

use crate::{PROPERTIES, assert_same, by_mlir, decode, encode, try_decode};

const TEXT: &str = r#"%0 = "t.value"() : () -> !lab.cell<i8>
    "lab.mix"(%0, %0) <{zeal = 3 : i32, alpha = "a", operandSegmentSizes = array<i32: 2, 0>}> : (!lab.cell<i8>, !lab.cell<i8>) -> ()"#;

/// A context with a dialect that is defined at run time. `encodings` makes its encodings from the constructor of its type.
fn lab(encodings: impl FnOnce(isogloss::define::TypeName) -> Encodings) -> Context {
    let mut cell = ParametricDescription::new("lab.cell");
    cell.parameter("content", AttributeSet::of::<Type>());
    let cell = cell.finish_type().unwrap();
    let mut mix = OpDescription::new("lab.mix");
    for name in ["first", "second"] {
        mix.add_operand(name, Arity::Many, TypeSet::new("any type", |_| true));
    }
    mix.add_property("zeal", Presence::Required, AttributeSet::of::<i32>());
    mix.add_property("level", Presence::Default(1.into()), AttributeSet::of::<i32>());
    mix.add_property("alpha", Presence::Optional, AttributeSet::of::<Attribute>());
    let mut registry = Registry::new("lab");
    registry.type_named(cell).op_named(mix.finish()).provide(encodings(cell));
    let mut context = context();
    context.add_dialect(registry).unwrap();
    context
}

fn written_with(context: &Context) -> Vec<u8> {
    encode(&Ir::parse(context, TEXT).unwrap(), LATEST_VERSION)
}

#[track_caller]
fn assert_reads_back(context: &Context) {
    let ir = Ir::parse(context, TEXT).unwrap();
    for version in 0..=LATEST_VERSION {
        assert_same(&ir, &try_decode(context, &encode(&ir, version)).unwrap());
    }
}

fn binary_cells(cell: isogloss::define::TypeName) -> Encodings {
    Encodings::new().types(
        move |decoder| Ok(cell.make(vec![decoder.attribute()?])?),
        |encoder, ty| ty.get::<ParametricType>().map(|cell| encoder.attribute(&cell.parameters()[0])).is_some(),
    )
}

#[test]
fn attributes_are_sorted_by_name_and_native_properties_follow() {
    use PropertyEncoding::{Attribute, OptionalAttribute};
    let layout_in = |context: &Context| {
        assert_reads_back(context);
        let layout = PropertyLayout::of(context, context.op_name("lab.mix").unwrap());
        layout.properties().map(|(name, encoding)| (name.to_owned(), encoding.clone())).collect::<Vec<_>>()
    };
    let plain = layout_in(&lab(|_| Encodings::new()));
    assert_eq!(
        plain,
        [("alpha".into(), OptionalAttribute), ("level".into(), OptionalAttribute), ("zeal".into(), Attribute)]
    );

    let number = || PropertyEncoding::Native(isogloss::define::NativeEncoding::Integer(Type::i32()));
    let adjusted = layout_in(&lab(|_| {
        Encodings::new().properties(move |_, layout| _ = layout.set("level", number()).remove("alpha"))
    }));
    assert_eq!(adjusted, [("zeal".into(), Attribute), ("level".into(), number())]);
}

#[test]
fn properties_of_a_dialect_that_is_not_loaded_are_an_error_that_names_it() {
    let error = try_decode(&context(), &written_with(&lab(|_| Encodings::new()))).unwrap_err();
    assert!(
        error.contains("the properties of 'lab.mix' of the dialect 'lab'") && error.contains("is not loaded"),
        "{error}"
    );
}

#[test]
fn properties_that_are_stored_by_name_need_no_dialect() {
    let by_name = lab(|_| Encodings::new().properties_by_name());
    assert_reads_back(&by_name);
    assert!(
        decode(&written_with(&by_name)).to_string().contains(r#"<{alpha = "a", level = 1 : i32, operandSegmentSizes"#)
    );
}

#[test]
fn an_op_that_was_written_unregistered_gets_its_properties_once_it_is_known() {
    let known = lab(|_| Encodings::new());
    assert_same(&Ir::parse(&known, TEXT).unwrap(), &try_decode(&known, &written_with(&context())).unwrap());
}

#[test]
fn properties_with_another_layout_are_an_error() {
    let shorter = lab(|_| Encodings::new().properties(|_, layout| _ = layout.remove("operandSegmentSizes")));
    let error = try_decode(&shorter, &written_with(&lab(|_| Encodings::new()))).unwrap_err();
    assert!(error.contains("of the dialect 'lab'") && error.contains("bytes left"), "{error}");
}

#[test]
fn a_type_in_its_own_encoding_needs_that_encoding() {
    let binary = lab(binary_cells);
    assert_reads_back(&binary);
    let bytes = written_with(&binary);
    assert!(!bytes.windows(4).any(|window| window == b"cell"));
    for (context, cause) in
        [(context(), "the dialect is not loaded"), (lab(|_| Encodings::new()), "that encoding is not known")]
    {
        let error = try_decode(&context, &bytes).unwrap_err();
        assert!(error.contains("a type of the dialect 'lab'") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_file_of_another_version_of_a_dialect_is_upgraded() {
    let versioned = |version: &[u64]| {
        lab(|_| {
            Encodings::new().version(version, |ir, old| {
                ir.set_attribute(ir.root().id(), "lab.upgraded_from", format!("{old:?}").as_str());
                Ok(())
            })
        })
    };
    let bytes = written_with(&versioned(&[1, 4]));
    assert!(!try_decode(&versioned(&[1, 4]), &bytes).unwrap().to_string().contains("upgraded"));
    assert!(try_decode(&versioned(&[2, 0]), &bytes).unwrap().to_string().contains(r#"lab.upgraded_from = "[1, 4]""#));
    assert!(try_decode(&lab(|_| Encodings::new()), &bytes).unwrap_err().contains("the dialect 'lab' has a version"));
}

#[test]
fn an_op_of_a_dialect_that_is_not_loaded_must_be_allowed() {
    let error = try_decode(&context().allow_unregistered(false), &by_mlir("properties", LATEST_VERSION)).unwrap_err();
    assert!(error.contains("'t.unregistered' is of no loaded dialect"), "{error}");
}

#[test]
fn an_early_version_refuses_properties_that_it_would_lose() {
    let error = WriteOptions::new().version(4).write_to(read(PROPERTIES).root(), &mut Vec::new()).unwrap_err();
    assert!(error.to_string().contains("needs bytecode of version 5"), "{error}");
}

#[test]
fn a_field_that_the_llvm_encoding_lacks_is_kept() {
    let ir = read(
        r#""t.op"() {a = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = <"a" in "b">, isOptimized = false,
                                             emissionKind = Full, splitDebugFilename = "a.dwo">} : () -> ()"#,
    );
    assert_same(&ir, &decode(&encode(&ir, LATEST_VERSION)));
}
