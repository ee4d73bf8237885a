//! Sizes and alignments. The numbers for x86-64 and i386 are those of their System V ABIs.

use isogloss::layout::{DataLayout, Layouts};
use isogloss::{Ir, Type};
use isogloss_tests::context;

const X86_64: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";
const I386: &str = "e-m:e-p:32:32-i128:128-f64:32:64-f80:32-n8:16:32-S128";

fn layout_of_module(attributes: &str) -> Result<DataLayout, String> {
    let ir = Ir::parse(&context(), format!("module attributes {{{attributes}}} {{ module {{}} }}").as_str()).unwrap();
    DataLayout::of(ir.root().children().next().unwrap()).map_err(|error| error.to_string())
}

fn layouts(target: &str) -> Layouts {
    Layouts::new(layout_of_module(&format!("llvm.data_layout = \"{target}\"")).unwrap())
}

fn ty(text: &str) -> Type {
    Type::parse(&context(), text).unwrap()
}

/// The size, the stride and the required alignment.
fn measured(target: &str, text: &str) -> Option<[u64; 3]> {
    let layout = layouts(target).of(ty(text))?;
    Some([layout.size(), layout.stride(), layout.alignment().required()])
}

#[test]
fn types_are_measured_as_the_target_says() {
    for (text, on_x86_64, on_i386) in [
        ("i1", [1, 1, 1], [1, 1, 1]),
        ("i24", [3, 4, 4], [3, 4, 4]),
        ("i64", [8, 8, 8], [8, 8, 4]),
        ("i200", [25, 32, 16], [25, 32, 16]),
        ("f64", [8, 8, 8], [8, 8, 4]),
        ("f80", [10, 16, 16], [10, 12, 4]),
        ("complex<f32>", [8, 8, 4], [8, 8, 4]),
        ("vector<3xi32>", [12, 16, 16], [12, 16, 16]),
        ("vector<8xi1>", [1, 1, 1], [1, 1, 1]),
        ("vector<2x3xi32>", [32, 32, 16], [32, 32, 16]),
        ("!llvm.ptr", [8, 8, 8], [4, 4, 4]),
        ("!llvm.ptr<270>", [4, 4, 4], [4, 4, 4]),
        ("!gc.ptr<tracked>", [8, 8, 8], [4, 4, 4]),
        ("!arc.ref", [8, 8, 8], [4, 4, 4]),
        ("!llvm.array<3 x i24>", [12, 12, 4], [12, 12, 4]),
        ("!llvm.struct<(i8, f64, i8)>", [24, 24, 8], [16, 16, 4]),
        ("!llvm.struct<packed (i8, f64)>", [9, 9, 1], [9, 9, 1]),
        ("!llvm.struct<()>", [0, 0, 1], [0, 0, 1]),
    ] {
        assert_eq!(measured(X86_64, text), Some(on_x86_64), "{text}");
        assert_eq!(measured(I386, text), Some(on_i386), "{text}");
    }
}

#[test]
fn fields_start_where_their_alignment_allows() {
    let record = ty("!llvm.struct<(i8, f64, i16, array<2 x i32>)>");
    assert_eq!(layouts(X86_64).field_offsets(record), Some(&[0, 8, 16, 20][..]));
    assert_eq!(layouts(I386).field_offsets(record), Some(&[0, 4, 12, 16][..]));
    assert_eq!(layouts(I386).field_offsets(Type::i8()), None);
}

#[test]
fn some_types_have_no_size() {
    for text in [
        "tensor<2xi8>",
        "vector<[4]xi32>",
        "!t.unknown",
        "!llvm.struct<\"hidden\", opaque>",
        "!llvm.struct<\"endless\", (i8, struct<\"endless\">)>",
        "!llvm.array<4611686018427387904 x i64>",
    ] {
        assert_eq!(measured(X86_64, text), None, "{text}");
    }
}

#[test]
fn a_layout_is_stated_by_an_op_around_or_else_is_the_default() {
    assert_eq!(layout_of_module(""), Ok(DataLayout::default()));
    let stated = layout_of_module("llvm.data_layout = \"E-A5\"").unwrap();
    assert!(stated.is_stated && stated.is_big_endian && stated.stack_address_space == 5);
    for wrong in ["i64:24", "p:32", "x", "e--", "i64:64:32"] {
        let error = layout_of_module(&format!("llvm.data_layout = \"{wrong}\"")).unwrap_err();
        assert!(error.contains("is no valid entry of a data layout"), "{error}");
    }
}
