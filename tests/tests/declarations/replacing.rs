//! Rebuilding types, attributes and locations with their parts replaced.

use isogloss::types::TupleType;
use isogloss::{
    Attribute, Invalid, NESTING_LIMIT, Part, Payload, Printer, Replacer, Substitution, SymbolRef, Type, TypeDef,
    type_def,
};
use isogloss_tests::context;

fn ty(text: &str) -> Type {
    Type::parse(&context(), text).unwrap()
}

fn narrowing() -> Substitution<'static> {
    Substitution::new(|ty| (ty == Type::i64()).then(Type::i8))
}

#[test]
fn a_substitution_reaches_into_each_kind_of_type() {
    for text in [
        "(i64, f32) -> (i64, i1)",
        "tuple<i64, tuple<i64>>",
        "complex<i64>",
        "vector<2x[4]xi64>",
        "tensor<?xi64, [i64]>",
        "memref<4xi64, strided<[2]>, {a = i64}>",
        "!llvm.struct<\"named\", packed (i64, array<2 x i64>)>",
        "!llvm.func<i64 (i64, ...)>",
        "!sil.tuple<i64, \"label\": i64>",
    ] {
        assert_eq!(narrowing().ty(ty(text)), Ok(ty(&text.replace("i64", "i8"))), "{text}");
    }
}

#[test]
fn a_substitution_reaches_into_attributes_and_locations() {
    let attribute = |text: &str| Attribute::parse(&context(), text).unwrap();
    for text in ["[i64, {a = 3 : i64}]", "\"text\" : i64", "loc(callsite(fused<i64>[\"a\"] at \"b\"))", "#t.x<1> : i64"]
    {
        assert_eq!(narrowing().attribute(&attribute(text)), Ok(attribute(&text.replace("i64", "i8"))), "{text}");
    }
    // Their values would change.
    assert!(narrowing().attribute(&attribute("300 : i64")).is_err());
    assert!(narrowing().attribute(&attribute("dense<1> : tensor<2xi64>")).is_err());
}

#[test]
fn replacing_parts_goes_one_level_deep_and_may_swap() {
    let mut swap = |part: Type| if part == Type::i8() { Type::f32() } else { Type::i8() };
    assert_eq!(ty("tuple<i8, f32, tuple<i8>>").replace_parts(&mut swap), Ok(ty("tuple<f32, i8, i8>")));
}

#[test]
fn an_invalid_result_is_an_error() {
    let error = ty("vector<2xi8>").replace_parts(&mut |_| Type::none()).unwrap_err();
    assert!(error.to_string().contains("cannot hold elements"), "{error}");
}

#[type_def("replaced.object")]
struct Object {
    class: SymbolRef,
    fields: Vec<Type>,
}

#[test]
fn a_declared_type_has_its_symbols_replaced() {
    struct Rename;
    impl Replacer for Rename {
        fn symbol(&mut self, _: &SymbolRef) -> Result<SymbolRef, Invalid> {
            Ok(SymbolRef::new("new"))
        }
    }
    let object = |class: &str| Type::new(Object::new(SymbolRef::new(class), vec![Type::i8()]));
    assert_eq!(object("old").replace_parts(&mut Rename), Ok(object("new")));
}

/// It shows two parts, but replaces only the first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Forgetful(Type, Type);

impl Payload for Forgetful {
    fn print(&self, p: &mut Printer<'_>) {
        p.text("!replaced.forgetful");
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.0));
        visit(Part::Type(self.1));
    }

    fn replace_parts(&self, new: &mut isogloss::NewParts) -> Option<Self> {
        let mut copy = self.clone();
        new.ty(&mut copy.0);
        Some(copy)
    }
}

impl TypeDef for Forgetful {}

#[test]
fn a_payload_that_forgets_a_part_is_not_half_rebuilt() {
    let made = |first, second| Type::new(Forgetful(first, second));
    assert_eq!(narrowing().ty(made(Type::i64(), Type::f32())), Ok(made(Type::i8(), Type::f32())));
    assert!(narrowing().ty(made(Type::i64(), Type::i64())).is_err());
}

#[test]
fn a_deep_type_with_shared_parts_is_rebuilt_once_for_each_part() {
    let doubled = |mut ty: Type| {
        for _ in 1..NESTING_LIMIT {
            ty = Type::new(TupleType::new([ty, ty]));
        }
        ty
    };
    assert!(narrowing().ty(doubled(Type::i64())) == Ok(doubled(Type::i8())));
}
