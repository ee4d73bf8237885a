//! Records that leave a part of their meaning to C++: typed attributes, inferred results, defaults, and symbols.

use isogloss::{Attribute, Context, Type};

use crate::{context_of, in_function, read, tool_with};

/// Checks that `body` is printed as `printed`, which reads back as the same IR.
#[track_caller]
fn prints_as(context: &Context, body: &str, printed: &str) {
    for text in [body, printed] {
        assert_eq!(read(context, &in_function(text)).unwrap().to_string().trim_end(), in_function(printed).trim_end());
    }
}

const CONSTANTS: &str = r#"
    class AttributeSelfTypeParameter { string cppType = "::mlir::Type"; }
    class Bracketed<string stem, string word> : AttrDef<D, stem, word> { let assemblyFormat = "`<` $n `>`"; }
    def Num : Bracketed<"Num", "num"> { let parameters = (ins AttributeSelfTypeParameter<>:$type, "int":$n); }
    def Plain : Bracketed<"Plain", "plain"> { let parameters = (ins "int":$n); }
    def Zero : AttrDef<D, "Zero", "zero"> { list<Trait> traits = [InterfaceTrait<"TypedAttr">]; }
    def Raw : AttrDef<D, "Raw", "raw"> { let hasCustomAssemblyFormat = 1; }
    def Link : Bracketed<"Link", "link"> { let parameters = (ins "other::TargetAttr":$n); }
    def ConstOp : Op<D, "const", [AllTypesMatch<["value", "out"]>]> {
      let arguments = (ins Num:$value); let results = (outs AnyType:$out); let assemblyFormat = "$value attr-dict";
    }
    def WireOp : Op<D, "wire"> {
      let arguments = (ins Raw:$name, UnitAttr:$slow); let results = (outs AnyType:$out);
      let assemblyFormat = "$name (`slow` $slow^)? attr-dict `:` type($out)";
    }"#;

#[test]
fn a_typed_attribute_keeps_the_type_that_follows_it() {
    let context = context_of(CONSTANTS);
    for (text, printed) in [("#d.num<0x10> : i8", "#d.num<16> : i8"), ("#d.zero : i8", "#d.zero : i8")] {
        let attribute = Attribute::parse(&context, text).unwrap();
        assert_eq!((attribute.to_string().as_str(), attribute.ty()), (printed, Some(Type::i8())));
        assert_ne!(attribute, Attribute::parse(&context, &text.replace("i8", "i16")).unwrap());
    }
    assert!(Attribute::parse(&context, "#d.plain<1> : i8").is_err());
    let constant = "%0 = d.const #d.num<1> : tensor<2xi8>";
    prints_as(&context, r#"%0 = "d.const"() <{value = #d.num<1> : tensor<2xi8>}> : () -> tensor<2xi8>"#, constant);
}

#[test]
fn an_op_is_generic_if_its_attribute_would_take_the_type_after_it() {
    let context = context_of(CONSTANTS);
    let generic = r#"%0 = "d.wire"() <{name = #d<raw@a>}> : () -> i1"#;
    prints_as(&context, generic, generic);
    prints_as(&context, &generic.replace("#d<raw@a>", "#d.raw<@a>"), "%0 = d.wire <@a> : i1");
}

#[test]
fn an_attribute_that_holds_one_of_an_unknown_class_is_carried() {
    assert_eq!(Attribute::parse(&context_of(CONSTANTS), "#d.link<<@a>>").unwrap().to_string(), "#d.link<<@a>>");
}

#[test]
fn a_base_class_of_types_can_be_a_parameter() {
    let context = context_of(
        r#"def Bit : TypeDef<D, "Bit", "bit"> { string cppBaseClassName = "::d::Packed"; }
        def Row : TypeDef<D, "Row", "row"> { let parameters = (ins "Packed":$of); let assemblyFormat = "`<` $of `>`"; }"#,
    );
    assert_eq!(Type::parse(&context, "!d.row< !d.bit >").unwrap().to_string(), "!d.row<!d.bit>");
}

/// A context with the op `d.mix`, whose `inferReturnTypes` has this body.
fn inferring(body: &str) -> Context {
    context_of(&format!(
        r#"def MixOp : Op<D, "mix", [InterfaceTrait<"InferTypeOpInterface">]> {{
          let arguments = (ins AnyType:$a, AnyType:$b); let results = (outs AnyType:$x, AnyType:$y);
          let assemblyFormat = "operands attr-dict `:` type(operands)";
          let extraClassDeclaration = [{{
            static LogicalResult inferReturnTypes(MLIRContext *c, std::optional<Location>, ValueRange in,
                DictionaryAttr, OpaqueProperties, RegionRange, SmallVectorImpl<Type> &out) {{ {body} }}
          }}];
        }}"#
    ))
}

#[test]
fn results_are_inferred_by_simple_cpp() {
    let custom = "%x, %y = d.mix %arg0, %arg4 : f32, i64";
    let bodies = [
        "out.assign({in[1].getType(), IntegerType::get(c, 1)}); return ::mlir::success();",
        "auto last = in.back().getType(); // not; the first\n out.push_back(last); out.emplace_back(IntegerType::get(c, 1)); return success();",
    ];
    for body in bodies {
        let context = inferring(body);
        prints_as(&context, r#"%0:2 = "d.mix"(%arg0, %arg4) : (f32, i64) -> (i64, i1)"#, custom);
        let other = r#"%0:2 = "d.mix"(%arg0, %arg4) : (f32, i64) -> (f32, i1)"#;
        prints_as(&context, other, other);
    }
    let hard = [
        "if (in.size() > 1) out.push_back(in[0].getType()); out.push_back(in[1].getType()); return success();",
        "out.assign({widen(in[0].getType()), in[1].getType()}); return success();",
    ];
    for body in hard {
        assert!(read(&inferring(body), &in_function(custom)).unwrap_err().contains("no hook supplies the inference"));
    }
}

#[test]
fn a_default_may_have_an_exponent() {
    let context = context_of(
        r#"def F64Attr : Attr<Is<"::mlir::FloatAttr">, "a float", "::mlir::FloatAttr"> { let constBuilderCall = "$_builder.getF64FloatAttr($0)"; }
        def NormOp : Op<D, "norm"> { let arguments = (ins DefaultValuedAttr<F64Attr, "1e-5">:$eps); let assemblyFormat = "attr-dict"; }"#,
    );
    prints_as(&context, "d.norm {eps = 0.00001 : f64}", "d.norm");
}

#[test]
fn a_symbol_stays_if_cpp_decides_whether_it_may_go() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("more.td");
    let source = r#"include "toy/ToyBase.td"
        class Named<string word, code more> : Toy_Op<word, [Symbol, Pure]> {
          let arguments = (ins SymbolNameAttr:$sym_name); let assemblyFormat = "$sym_name attr-dict"; let extraClassDeclaration = more;
        }
        def Toy_PinOp : Named<"pin", [{ bool canDiscardOnUseEmpty() { return isSpare(); } }]>;
        def Toy_SpareOp : Named<"spare", [{ bool canDiscardOnUseEmpty() { return true; } }]>;"#;
    std::fs::write(&path, source).unwrap();
    let text = r#"toy.pin @a {sym_visibility = "private"} toy.spare @b {sym_visibility = "private"}"#;
    let output = tool_with(&path, &["--canonicalize", "--symbol-dce"], text).unwrap();
    assert!(output.contains("toy.pin") && !output.contains("toy.spare"), "{output}");
    assert!(tool_with(&path, &[], text.replacen("private", "secret", 1)).unwrap_err().contains("has the visibility"));
}
